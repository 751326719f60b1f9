"""Ambient light where it is shut out, and lamps that are fractals."""

import numpy as np
import pytest
from pytest import approx

from enfilade import flat, maths, sdf
from tests.flat.test_flat import both, light, points, radii
from tests.flat.test_flat_contacts import BLACK, GLASS, Placing, block

WALLS = [Placing(turn).thing(block(BLACK, (0.6, -0.7), (0.7, 0.7))) for turn in range(0, 360, 90)]
# Discs that overlap. With the first left out, there is a window between the two beside it.
POSTS = [
    Placing(turn).thing(flat.Object(sdf.circle(0.2), BLACK, (0.7, 0))) for turn in range(0, 360, 30)
]
ENCLOSURES = {
    "walls round a lens": [*WALLS, flat.Object(sdf.circle(0.2), GLASS)],
    "posts": POSTS,
    "a mirror": [flat.Object(sdf.circle(0.6).onion(0.05), flat.Mirror(0.5))],
    "black glass": [flat.Object(sdf.circle(0.6).onion(0.05), flat.Glass(1.5, 0))],
}


@both
@pytest.mark.parametrize("name", ENCLOSURES)
@pytest.mark.slow
def test_no_ambient_light_is_seen_where_it_is_shut_out(name, method):
    found = light(flat.Scene(ENCLOSURES[name], ambient=1), method, samples=4)
    assert found[radii() < 0.4].max() == 0
    assert found[0, 0, 0] > 0.3


@both
@pytest.mark.slow
def test_a_box_is_dark_right_up_to_its_walls(method, traversal):
    found = light(flat.Scene(WALLS, ambient=1), method, samples=4)
    assert found[np.abs(points()).max(axis=-1) < 0.66].max() == 0


@both
@pytest.mark.slow
def test_a_window_lets_in_the_ambient_light_of_the_angle_that_it_fills(method):
    edge = 0.7 * np.exp(1j * np.pi / 6) - points() @ (1, 1j)
    above = np.angle(edge) - np.arcsin(0.2 / np.abs(edge).clip(0.2))
    expected, inside = (above + above[::-1]) / (2 * np.pi), radii() < 0.25
    found = light(flat.Scene(POSTS[1:], ambient=1), method)[..., 0]
    assert found[inside].mean() == approx(expected[inside].mean(), rel=0.02)


def test_a_detector_reads_no_ambient_light_where_it_is_shut_out():
    scene = flat.Scene(POSTS, ambient=1)
    assert not flat.measure(scene, flat.Detector(length=0.8), samples=1).power.any()
    through_the_wall = flat.measure(scene, flat.Detector((0, 1), length=2), (4, 1), samples=1)
    assert through_the_wall.power[0] == 0 < through_the_wall.power[3]


def test_a_detector_reads_the_ambient_light_of_a_window():
    """Each metre of it reads the difference between the sines of the window's two sides."""
    to_post = 0.7 * np.exp(1j * np.pi / 6) - 1j * np.linspace(-0.3, 0.3, 101)
    side = np.angle(to_post) - np.arcsin(0.2 / np.abs(to_post))
    reading = flat.measure(flat.Scene(POSTS[1:], ambient=1), flat.Detector(length=0.6), samples=16)
    assert reading.total == approx(0.6 * 2 * np.sin(side).mean(), rel=0.06)


def mandelbrot(material):
    return flat.Scene(flat.Object(sdf.mandelbrot(48), material, (0.45, 0), scale=0.62))


@both
@pytest.mark.slow
def test_a_fractal_lamp_lights_by_the_angle_that_it_fills(method, monkeypatch):
    """The set is connected, so from outside it fills the angle between its outermost points."""
    monkeypatch.setenv("ENFILADE_TRAVERSAL", "cpu")
    grid = np.mgrid[-2.05:0.55:500j, 0:1.2:250j].reshape(2, -1).T
    half = 0.62 * grid[sdf.mandelbrot(48).distance(grid) < 2e-3] @ (1, 1j) + 0.45
    eyes = points(8)[[0, -1], :2] @ (1, 1j)
    angles = np.angle(1 - np.append(half, half.conj()) / eyes[..., None])
    found = light(mandelbrot(flat.Emissive()), method, 8, 512 if method == "gather" else 16)
    assert found[[0, -1], :2].mean() == approx(
        np.ptp(angles, axis=-1).mean() / (2 * np.pi), rel=0.02
    )


@pytest.mark.parametrize(("albedo", "tolerance"), [(0, 0.01), (0.5, 0.06)])
@pytest.mark.slow
def test_both_renderers_agree_on_a_fractal_lamp_and_its_crevices(albedo, tolerance, monkeypatch):
    monkeypatch.setenv("ENFILADE_TRAVERSAL", "cpu")
    scene = mandelbrot(flat.Material(albedo, emission=1))
    gathered, scattered = light(scene, "gather", 8, 512), light(scene, "scatter", 8, 16)
    assert scattered.mean() == approx(gathered.mean(), rel=tolerance)
    is_near = gathered > np.median(gathered)
    assert scattered[is_near].mean() == approx(gathered[is_near].mean(), rel=1.5 * tolerance)


@both
def test_a_glowing_line_with_no_inside_lights_by_the_angle_that_it_fills(method):
    line = sdf.field(lambda p: maths.abs(p.y), ((-0.5, -0.1), (0.5, 0.1)), dimensions=2)
    eyes = points(8)[:3] @ (1, 1j)
    found = light(flat.Scene(flat.Object(line, flat.Emissive())), method, 8, 64)[:3]
    assert found.mean() == approx(
        np.angle((eyes - 0.5) / (eyes + 0.5)).mean() / (2 * np.pi), rel=0.02
    )
