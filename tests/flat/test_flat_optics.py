"""The laws of optics, read off the rays of the real renderer."""

from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import flat, museum, sdf


def heading(direction):
    return np.degrees(np.arctan2(direction[1], direction[0]))


def crossing_of_axis(ray):
    (x, y), (dx, dy) = ray.points[-1], ray.directions[-1]
    return x - y * dx / dy


def slab(material):
    return flat.Object(sdf.rectangle((1, 8)), material, (0.5, 0))


def test_snells_law_and_total_internal_reflection():
    angles = [10, 30, 60]
    beams = [flat.Beam((-0.5, 0), angle, 0) for angle in angles]
    *entering, trapped = flat.trace(
        flat.Scene(slab(flat.Glass(1.5)), beams, flat.Beam((0.5, 0), 45, 0)), 1
    )
    for angle, ray in zip(angles, entering, strict=True):
        inside = np.degrees(np.arcsin(np.sin(np.radians(angle)) / 1.5))
        assert list(map(heading, ray.directions)) == approx([angle, inside, angle], abs=0.03)
    assert heading(trapped.directions[1]) == approx(135, abs=0.03)
    assert trapped.powers[1] == approx(1)


@pytest.mark.parametrize(("front", "back"), [(0.8, -1.2), (0.7, None), (-1, 1)])
def test_a_thick_lens_has_the_lensmakers_focal_length(front, back):
    n, thickness = 1.6, 0.3
    first, second = 1 / front, 1 / back if back else 0
    focal = 1 / ((n - 1) * (first - second + (n - 1) * thickness * first * second / n))
    lens = flat.Object(flat.lens(front, back, thickness), flat.Glass(n))
    (ray,) = flat.trace(flat.Scene(lens, flat.Beam((-1, 0.04), 0, 0)), 1)
    assert -0.04 / np.tan(np.radians(heading(ray.directions[-1]))) == approx(focal, rel=0.01)


def test_a_parabolic_mirror_has_one_focus():
    mirror = flat.Object(flat.curved_mirror(0.5, parabolic=True), flat.Mirror())
    rays = flat.trace(flat.Scene(mirror, flat.Beam((-2, 0), 0, 0.9)), 8)
    assert list(map(crossing_of_axis, rays)) == approx([-0.5] * 8, abs=0.003)


def test_a_prisms_least_deviation_gives_its_index_and_abbe_number():
    fan = [
        flat.Beam((-0.25 - np.cos(a), 0.14 - np.sin(a)), np.degrees(a), 0)
        for a in np.radians(np.arange(18, 31))
    ]
    scene = flat.Scene(flat.Object(flat.prism(60), flat.Glass("flint")), fan)

    def index(wavelength):
        rays = flat.trace(scene, 1, [wavelength])
        least = min(heading(ray.directions[0]) - heading(ray.directions[-1]) for ray in rays)
        return np.sin(np.radians(least + 60) / 2) / 0.5

    blue, yellow, red = map(index, (486.1, 587.6, 656.3))
    assert yellow == approx(1.62, abs=0.001)
    assert (yellow - 1) / (blue - red) == approx(36.37, rel=0.02)


def test_the_rainbow_is_at_42_degrees_with_red_outside():
    drop = flat.Object(sdf.circle(0.01), flat.Glass("water"))
    screen = flat.Detector((-10, -9), length=3)
    scene = flat.Scene(drop, flat.Beam((-1, 0.005), 0, 0.01), screen)
    reading = flat.measure(scene, bins=(100, 7), samples=48)
    angles = np.degrees(np.arctan2(9 - reading.positions, 10))
    blue, red = (angles[reading.power[:, band].argmax()] for band in (1, 5))
    assert (reading.wavelengths[1], reading.wavelengths[5]) == (455, 655)
    assert red == approx(42.3, abs=0.3)
    assert blue == approx(41.1, abs=0.3)


def test_a_detector_counts_what_fresnel_lets_through():
    beam, behind = flat.Beam((-1, 0.2), width=0.1, power=3), flat.Detector((2, 0))
    reading = flat.measure(flat.Scene(slab(flat.Glass(1.5)), beam, behind), bins=(10, 5), samples=8)
    assert reading.total == approx(3 * (1 - 0.04) / (1 + 0.04), rel=0.005)
    assert np.average(reading.positions, weights=reading.power.sum(axis=1)) == approx(
        0.2, abs=0.002
    )


def test_each_share_of_a_material_goes_its_own_way():
    def sent_back(length, **shares):
        scene = flat.Scene(
            slab(flat.Material(0.8, **shares)), flat.Beam((-0.5, 0), width=0, power=1)
        )
        return flat.measure(scene, flat.Detector((-1, 0), length=length), samples=4).total

    assert sent_back(2) == approx(0.8 * np.sin(np.pi / 4), rel=0.01)
    assert sent_back(0.002, reflectivity=0.25) == approx(0.8 * 0.25, rel=0.02)
    assert sent_back(0.1, reflectivity=1, roughness=0.4) < 0.3 * sent_back(0.1, reflectivity=1)


def test_a_glowing_disc_and_the_ambient_light_have_their_power():
    lamp = flat.Object(sdf.circle(0.1), flat.Emissive(1, 5))
    reading = flat.measure(flat.Scene(lamp), flat.Detector((1, 0), length=2), samples=8)
    assert reading.total == approx(2 * 5 * 2 * np.pi * 0.1 / 4, rel=0.01)
    assert flat.measure(flat.Scene(flat.Detector(), ambient=0.5), samples=1).total == approx(2)


def test_a_diagram_has_the_outlines_and_the_rays(tmp_path):
    flat.diagram(museum.scene("prism"), tmp_path / "prism.svg", (400, 200), rays=1)
    drawing = ElementTree.parse(tmp_path / "prism.svg").getroot()
    (outline,), rays = drawing.findall("{*}path"), drawing.findall("{*}polyline")
    corners = np.array([p.split(",") for p in outline.get("d").split() if "," in p], float)
    assert np.ptp(corners, axis=0) == approx((105, 105 * np.sin(np.pi / 3)), abs=1)
    assert len({ray.get("stroke") for ray in rays}) == len(rays) == 5
    with pytest.raises(ef.FileError, match="svg"):
        flat.diagram(museum.scene("prism"), tmp_path / "prism.bmp")


def test_a_fibre_guides_light_through_many_bounces():
    core = flat.Object(sdf.rectangle((4.1, 0.02)), flat.Glass(1.5))
    cladding = flat.Object(sdf.rectangle((4, 0.3)), flat.Glass(1.3))
    beam, end = flat.Beam((-1.9, 0), 25, 0, power=1), flat.Detector((1.9, 0), length=0.02)
    assert 1 <= flat.measure(flat.Scene(core, cladding, beam, end), samples=1).total < 1.1


def test_endless_water_reflects_as_fresnel_says():
    sea = flat.Object(sdf.plane((0, 1)), flat.Glass(1.33), (25, 0))
    scene = flat.Scene(sea, flat.Beam((0, 0.5), -90, power=1), flat.Detector((0, 0.8), 90))
    assert flat.measure(scene, samples=2).total == approx((0.33 / 2.33) ** 2, rel=0.02)
    assert flat.trace(scene, 1)[0].points[1] == approx((0, 0), abs=5e-4)
