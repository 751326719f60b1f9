"""The ray tracers of a page, which are held to those of `ef.render`, sample for sample."""

import numpy as np
import pytest

import enfilade as ef
from enfilade import maths

pytestmark = pytest.mark.slow

SIZE = (96, 54)
TOLD = "document.getElementById('traced').textContent"
# Counts the compute pipelines that a page makes.
WATCH = """
    window.kernels = 0;
    const create = GPUDevice.prototype.createComputePipelineAsync;
    GPUDevice.prototype.createComputePipelineAsync = function (description) {
      window.kernels++;
      return create.call(this, description);
    };
"""


def things_that_the_page_builds():
    """One of each kind of table that a page fills in by itself, seen through a lens."""
    random = np.random.default_rng(1)
    places = random.uniform(-1, 1, (20, 3)) + (0, 1.2, 0)
    cubes = ef.Object(ef.Box(0.25))
    flag = ef.Surface(lambda u, v: (u, 0.3 + 0.2 * maths.sin(6 * u + ef.time), v))
    return ef.Scene(
        ef.Object(ef.Plane(), ef.Diffuse(ef.Texture(random.random((8, 8, 3))))),
        ef.Object(ef.Sphere(0.6), ef.Glass(), position=(-2, 0.7, 0)),
        ef.Instances(cubes, ef.Series([places, places + 0.3], fps=1), colors=places % 1),
        ef.Object(ef.Lines(places[:5] + (2, 0, -1), 0.06), ef.Emissive((1, 5, 9))),
        ef.Object(ef.Torus(0.4, 0.1), ef.Emissive((1, 4, 1)), position=(-1, 0.5, 2)),
        ef.Object(flag, position=(1.2, 0, 1.5)),
        ef.PointLight((-2, 3, 0), intensity=20),
        camera=ef.Camera((0, 2.5, 6), (0, 0.7, 0), aperture=0.2),
    )


def two_spaces():
    """The only lamp is beyond the portal, where an effect turns what is near green."""
    beyond = ef.Scene(
        ef.Object(ef.Plane()),
        ef.Object(ef.Sphere(0.5), position=(0, 0.5, -2)),
        ef.PointLight((0, 1.5, -0.6), intensity=20),
        effect=lambda pixel: pixel.color * maths.vec3(pixel.depth / 9, 1, 0.2),
    )
    here = ef.Opening((2, 2), position=(0, 1, 0))
    there = ef.Opening((2, 2), position=(0, 1, 0), rotation=(0, 180, 0), room=beyond)
    camera = ef.Camera((0.5, 1.5, 4), (0, 0.6, 0))
    return ef.Scene(ef.Object(ef.Plane()), ef.Portal(here, there), camera=camera, ambient=0)


@pytest.fixture
def published(tmp_path, monkeypatch):
    monkeypatch.setattr("enfilade.web.page.sections_3d", lambda *_: "")  # which are slow
    return lambda scene: (ef.publish(scene, path := tmp_path / "page.html"), path)[1]


@pytest.mark.parametrize("make", [things_that_the_page_builds, two_spaces])
def test_a_link_gives_the_picture_of_render(make, published, tab):
    scene = make()
    shown, path = tab(SIZE), published(scene)
    for renderer in ("whitted", "path"):
        shown.open(path, f"time=1.5&hud=0&renderer={renderer}&samples=3")
        still = ef.render(scene, SIZE, time=1.5, renderer=renderer, samples=3).pixels
        assert np.abs(shown.pixels() - still).mean() < 0.5


def test_keys_trace_and_a_step_goes_back_to_walking(published, tab):
    lamp = ef.Object(ef.Rectangle(1), ef.Emissive(9), position=(0, 2, 0), rotation=(90, 0, 0))
    ball = ef.Object(ef.Sphere(0.5), ef.Mirror((1, 0.2, 0.2)), position=(0, 0.5, 0))
    camera = ef.Camera((0, 1.2, 3), (0, 0.5, 0))
    scene = ef.Scene(ef.Object(ef.Plane()), lamp, ball, camera=camera, ambient=0, background=0)
    shown = tab(SIZE)
    page = shown.page
    page.add_init_script(WATCH)
    live = shown.open(path := published(scene)).pixels()
    assert page.evaluate("() => kernels") == 0

    def has_samples(count):
        page.wait_for_function(f"() => {TOLD}.match(/with (\\d+)/)?.[1] >= {count}")
        return shown.pixels()

    page.keyboard.press("t")
    expected = ef.render(scene, SIZE, renderer="whitted").pixels
    assert np.abs(has_samples(16) - expected).mean() < 1 < np.abs(live - expected).mean()

    page.keyboard.press("t")
    page.wait_for_function(f"() => !{TOLD}")
    assert (shown.settle().pixels() == live).all()

    page.keyboard.press("Shift+T")
    noisy = ef.render(scene, SIZE, renderer="path", samples=8).pixels
    floors = (picture[-10:].astype(int) for picture in (has_samples(8), noisy))
    grain, plain_grain = (np.abs(np.diff(floor, 2, axis=1)).mean() for floor in floors)
    assert grain < plain_grain / 2

    page.keyboard.press("s", delay=200)
    page.wait_for_function(f"() => !{TOLD}")
    page.keyboard.press("r")

    # With no count of samples a link gives the default still, which is denoised.
    shown.open(path, "time=0&hud=0&renderer=path")
    assert np.abs(shown.pixels() - ef.render(scene, SIZE, renderer="path").pixels).mean() < 0.3
    assert page.evaluate("() => kernels") > 0
