"""What is drawn over a rendered 2D picture: outlines, symbols and labels."""

import pickle

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import flat, sdf
from enfilade.building.outlines import signed_area
from tests.flat.test_flat import light, points, radii
from tests.interface.test_actions import Host
from tests.support.browser import CHROMIUM, Tab, chromium
from tests.support.needs import require

FORMULA = r"$\frac{1}{f}$ Bö8"


def centroid(amounts):
    return (points(len(amounts)) * amounts[..., None]).sum(axis=(0, 1)) / amounts.sum()


@pytest.mark.slow
@pytest.mark.parametrize("ambient", [0, 1])
def test_lenses_and_mirrors_show_by_default_and_change_no_other_pixel(ambient):
    things = [
        flat.Object(sdf.circle(0.3), flat.Glass()),
        flat.Object(sdf.rectangle((1e-4, 1)), flat.Mirror(), (0.6, 0)),
        flat.ThinLens(5, 1, (-0.6, 0)),
    ]
    shown, bare = (
        ef.render(flat.Scene(things, ambient=ambient, outlines=outlines), (180, 180), samples=1)
        for outlines in (None, 0)
    )
    change = np.abs(shown.pixels.astype(int) - bare.pixels).max(axis=-1)
    x = points(180)[..., 0]
    gaps = [np.abs(radii(180) - 0.3), np.abs(x - 0.6), np.abs(x + 0.6)]
    assert all(change[70:110][gap[70:110] < 0.006].mean() > 50 for gap in gaps)
    is_away = np.min(gaps, axis=0) > 0.05
    assert (shown.linear[is_away] == bare.linear[is_away]).all()


def test_a_label_inks_the_area_of_its_outlines_and_follows_the_time(traversal):
    label = flat.Label("Bö8", (0.5 * ef.time, 0.2), 0.3, color=1, rotation=90 * ef.time)
    area = 0.3**2 * sum(map(signed_area, label.typeset.outline.polygons()))
    scene = pickle.loads(pickle.dumps(flat.Scene(label)))
    before, after = (light(scene, "gather", 64, 1, time=time)[..., 0] for time in (0, 1))
    assert [each.sum() * (2 / 64) ** 2 for each in (before, after)] == approx([area] * 2, rel=0.01)
    x, y = centroid(before) - (0, 0.2)
    assert max(abs(x), abs(y)) < 0.02 and centroid(after) == approx((0.5 - y, 0.2 + x), abs=2e-3)


def test_a_label_can_be_read_in_a_beam_and_stops_none_of_it():
    beam = flat.Beam((-2, 0), 0, 1, power=2 * np.pi)
    scene = flat.Scene(beam, flat.Label(FORMULA, size=0.4), flat.Detector((0.9, 0), length=2))
    found = light(scene, "scatter", 64, 4)[20:44, :, 0]
    assert found[:, 16:48].min() < 0.2 and found[:, 54:58] == approx(1, abs=0.02)
    assert flat.measure(scene, samples=1).total == approx(2 * np.pi, rel=0.01)


def test_an_arrow_s_light_comes_to_its_image():
    scene = flat.Scene(flat.Arrow((-0.9, 0), 0.3), flat.ThinLens(0.36, 0.8))
    found = light(scene, "scatter", 64, 4)[..., 0] * (points(64)[..., 0] > 0.42)
    assert points(64).reshape(-1, 2)[found.argmax()] == approx((0.6, -0.2), abs=0.04)


def test_lenses_arrows_and_labels_are_picked_up():
    things = flat.ThinLens(1, 1), flat.Arrow((-1, 0), 0.5), flat.Label("some words", (1, 0), 0.2)
    host = Host(flat.Scene(things))
    for place in ((2, -45), (-100, -45), (135, 3), (-100, 45), (50, -60)):  # the last two miss
        host.point("press", place), host.point("drag", delta=(0, -10)), host.point("release")
    reported = np.array([call[1:] for call in host.calls])
    assert reported == approx(np.array([(0, 0.1, 0), (-1, 0.1, 0), (1, 0.1, 0)]))


@pytest.mark.slow
def test_the_page_shows_the_still_and_its_lens_can_be_dragged(tmp_path):
    require(CHROMIUM, "Chromium")

    def scene(x):
        label = flat.Label(FORMULA, (1, 0.6), 0.4)
        return flat.Scene(flat.Arrow((-1.5, 0), 0.4), flat.ThinLens(0.5, 1.2, (x, 0)), label)

    ef.publish(scene(0), tmp_path / "a.html")
    with chromium() as browser:
        opened = Tab(browser, (160, 90)).open(tmp_path / "a.html")
        mouse = opened.page.mouse
        mouse.move(80, 45), mouse.down(), mouse.move(62, 45), mouse.up()
        opened.page.wait_for_timeout(300)
        shown = opened.settle().pixels()
    assert np.abs(shown - ef.render(scene(-0.4), (160, 90)).pixels).mean() < 1
