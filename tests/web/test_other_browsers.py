"""Pages in Firefox, and with the habits of browsers and GPUs that are not here."""

import base64
import json
import shutil
import subprocess
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import enfilade as ef
from enfilade import flat, museum
from tests.support.browser import CHROMIUM, Tab, chromium
from tests.support.firefox import FIREFOX, in_firefox
from tests.support.needs import require

SIZE = (128, 72)
PICTURE = """
    await until(() => document.body.dataset.state === "ready");
    return document.getElementById("view").toDataURL();
"""


@pytest.fixture
def published(tmp_path, monkeypatch):
    monkeypatch.setattr("enfilade.web.page.sections_3d", lambda *_: "")  # which are slow
    return lambda scene: (ef.publish(scene, path := tmp_path / "page.html"), path)[1]


@pytest.mark.parametrize("name", ["mirror", "prism"])
def test_firefox_draws_the_live_still(name, published, tmp_path):
    require(FIREFOX, "Firefox")
    scene = museum.scene(name)
    address = in_firefox(published(scene), "time=1.5&hud=0", PICTURE, SIZE, tmp_path / "profile")
    shown = Image.open(BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")
    renderer = None if isinstance(scene, flat.Scene) else "live"
    still = ef.render(scene, SIZE, time=1.5, renderer=renderer).pixels
    assert np.abs(np.asarray(shown, int) - still).mean() < 3


@pytest.mark.slow
def test_firefox_traces_the_paths_of_a_still(published, tmp_path):
    require(FIREFOX, "Firefox")
    scene, link = museum.scene("cornell"), "hud=0&renderer=path&samples=4"
    address = in_firefox(published(scene), link, PICTURE, SIZE, tmp_path / "profile")
    shown = Image.open(BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")
    still = ef.render(scene, SIZE, renderer="path", samples=4).pixels
    assert np.abs(np.asarray(shown, int) - still).mean() < 0.5


def test_firefox_draws_in_every_animation_frame(published, tmp_path):
    """A page that awaited the GPU would draw in one of six. The longest run is what counts."""
    require(FIREFOX, "Firefox")
    script = """
        const take = GPUCanvasContext.prototype.getCurrentTexture;
        let [drawn, run] = [0, 0];
        GPUCanvasContext.prototype.getCurrentTexture = function () {
          drawn++;
          return take.call(this);
        };
        await until(() => drawn);
        for (let n = 0; n < 900 && run < 20; n++) {
          const before = drawn;
          await frame();
          run = drawn > before ? run + 1 : 0;
        }
        return run;
    """
    page = published(ef.Scene(ef.Object(ef.Box(), ef.Unlit(0.5), rotation=(0, 90 * ef.time, 0))))
    assert in_firefox(page, "hud=0", script, SIZE, tmp_path / "profile") == 20


def paced(cost, *, word_every=0.001, display=60, cost_at_first=None):
    """The frames a second, scale and longest lag in the last ten of twenty simulated seconds."""
    require(shutil.which("node"), "Node.js")
    given = json.dumps([cost, word_every, display, cost_at_first or cost])
    command = ["node", Path(__file__).with_name("pacing.js"), given]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


@pytest.mark.parametrize("word_every", [0.001, 0.1], ids=["chromium", "firefox"])
def test_the_pace_follows_the_gpu_however_late_its_word_comes(word_every):
    for display in (60, 144):
        rate, scale, _ = paced(0.003, word_every=word_every, display=display, cost_at_first=0.3)
        assert rate > 0.95 * display and scale == 1
    rate, scale, lag = paced(0.15, word_every=word_every)
    assert rate > 20 and 0.3 < scale < 0.55 and lag < 0.3
    rate, scale, lag = paced(2, word_every=word_every)
    assert scale == 0.3 and lag < 0.6


def test_a_slow_display_costs_no_pixels():
    assert paced(0.003, display=20)[:2] == [20, 1]


def test_an_error_is_shown_without_the_attribute_that_safari_lacks(published):
    require(CHROMIUM, "Chromium")
    path = published(ef.Scene(ef.Object(ef.Box())))
    with chromium() as browser:
        page = Tab(browser, SIZE).page
        page.add_init_script("""
            delete GPUDevice.prototype.onuncapturederror;
            const create = GPUDevice.prototype.createCommandEncoder;
            GPUDevice.prototype.createCommandEncoder = function () {
              this.createBuffer({ size: 4, usage: 0 });
              return create.call(this);
            };
        """)
        page.goto(path.as_uri())
        page.wait_for_selector("#why:has-text('could not be drawn')")
