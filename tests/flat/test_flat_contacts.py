"""In 2D, things that touch exactly behave as things that nearly touch, however they are placed."""

from dataclasses import dataclass, replace
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import flat, sdf

GLASS, BLACK = flat.Glass(1.5), flat.Material(0)
GAP = 0.002  # metres: plainly to one side, and yet near


@dataclass(frozen=True)
class Placing:
    """Turns, scales and moves a whole experiment, which should change nothing."""

    angle: float = 0
    scale: float = 1
    offset: tuple = (0, 0)

    def scene(self, *things, **options):
        return flat.Scene(map(self.thing, things), height=2 * self.scale, **options)

    def thing(self, thing):
        place = (complex(*thing.position) * self._turn + complex(*self.offset)) * self.scale
        size = {flat.Object: "scale", flat.Beam: "width", flat.Detector: "length"}[type(thing)]
        grown = {size: getattr(thing, size) * self.scale}
        turned = thing.rotation + self.angle
        return replace(thing, position=(place.real, place.imag), rotation=turned, **grown)

    def watts(self, *things, at, length=1, rotation=0, **options):
        detector = self.thing(flat.Detector(at, rotation, length))
        return flat.measure(self.scene(*things, **options), detector, (1, 1), samples=4).total

    def rays(self, *things, count=1):
        """Each one's last point and heading, as complex numbers with no placing; and its power."""
        ends = []
        for ray in flat.trace(self.scene(*things), count):
            point = (complex(*ray.points[-1]) / self.scale - complex(*self.offset)) / self._turn
            ends.append((point, complex(*ray.directions[-1]) / self._turn, ray.powers[-1]))
        return ends

    @property
    def _turn(self):
        return heading(self.angle)


def heading(degrees):
    return np.exp(1j * np.radians(degrees))


PLACINGS = [
    Placing(),
    Placing(45, 1, (3.3, -0.7)),
    Placing(-137.3, 1e-6, (-4e5, 1e6)),
    Placing(90, 3e3, (3.3, -0.7)),
]
placed = pytest.mark.parametrize("placing", PLACINGS, ids=lambda placing: f"{placing.angle}°")


def block(material, low, high):
    low, high = np.array(low, float), np.array(high, float)
    return flat.Object(sdf.rectangle(tuple(high - low)), material, tuple((low + high) / 2))


def slab(material, left=0, right=0.6):
    return block(material, (left, -0.8), (right, 0.8))


def ray_to(point, degrees, distance=0.7, aside=0):
    start = complex(*point) + (aside * 1j - distance) * heading(degrees)
    return flat.Beam((start.real, start.imag), degrees, 0, power=1)


def reflectance(first, second, degrees=0):
    """Fresnel's, for unpolarised light."""
    here = np.cos(np.radians(degrees))
    there = np.sqrt(1 - (first / second) ** 2 * (1 - here**2))
    s = (first * here - second * there) / (first * here + second * there)
    p = (second * here - first * there) / (second * here + first * there)
    return (s * s + p * p) / 2


BEAM = flat.Beam((-1, 0), width=0.5, power=1)
SLAB_REFLECTS = 2 * 0.04 / 1.04


# Detectors.


@placed
def test_a_detector_on_either_face_of_glass_is_just_outside_it(placing):
    for x, expected in ((0, 1 + SLAB_REFLECTS), (0.6, 1 - SLAB_REFLECTS)):
        assert placing.watts(slab(GLASS), BEAM, at=(x, 0)) == approx(expected, abs=0.003)
    assert placing.watts(slab(GLASS), BEAM, at=(GAP, 0)) == approx(1, abs=0.003)


@placed
def test_a_detector_on_a_wall_or_a_mirror_reads_what_falls_on_it(placing):
    for material, expected in ((BLACK, 1), (flat.Mirror(0.7), 1.7), (flat.Material(0.5), 1.5)):
        found = placing.watts(slab(material), replace(BEAM, rotation=10), at=(0, 0), length=1.6)
        assert found == approx(expected, abs=0.002)
    assert placing.watts(slab(BLACK), BEAM, at=(0.6, 0)) == 0


@placed
def test_a_detector_on_a_slit_reads_the_beam(placing):
    assert placing.watts(BEAM, at=(-1, 0), length=0.5) == approx(1, abs=0.001)
    point = flat.Beam((0.3, 0.2), width=0, power=1, spread=360)
    for rotation in (0, 40, 90):
        assert placing.watts(point, at=(0.3, 0.2), rotation=rotation) == approx(0.5, abs=0.002)


@placed
def test_a_detector_on_a_lamp_reads_its_radiance(placing):
    found = placing.watts(slab(flat.Emissive(1, 3)), at=(0, 0))
    assert found / placing.scale == approx(2 * 3, rel=0.03)


@placed
def test_a_detector_on_a_black_wall_reads_half_of_the_ambient_light(placing):
    found = placing.watts(slab(BLACK), at=(0, 0), ambient=1)
    assert found / placing.scale == approx(2, rel=0.03)


@placed
def test_a_detector_between_two_media_is_in_the_larger(placing):
    things = slab(GLASS, -2, 0), slab(flat.Glass(2.5), 0, 0.6), slab(BLACK, 0.6, 1)
    absorber = slab(BLACK, -2.5, -2)
    found = placing.watts(*things, absorber, BEAM, at=(0, 0))
    assert found == approx(1 + reflectance(1.5, 2.5), abs=0.002)


def test_two_detectors_in_one_place_read_the_same():
    first, second = flat.Detector((0, 0)), flat.Detector((0, 0), 180)
    scene = flat.Scene(slab(GLASS), BEAM, first, second)
    readings = [flat.measure(scene, each, samples=4).total for each in (first, second)]
    assert readings == approx([1 + SLAB_REFLECTS] * 2, abs=0.003)


# Beams.


@placed
def test_a_beam_on_a_wall_or_a_mirror_is_just_outside_it(placing):
    away, into = (flat.Beam((0, 0), turn, 0.5, power=1) for turn in (180, 0))
    for material in (BLACK, flat.Mirror(0.7)):
        assert placing.watts(slab(material), away, at=(-1, 0)) == approx(1, abs=0.001)
        assert placing.watts(slab(material), away, at=(0, 0)) == approx(1, abs=0.001)
    assert placing.watts(slab(flat.Mirror(0.7)), into, at=(-1, 0)) == approx(0.7, abs=0.001)


@placed
def test_a_beam_on_glass_is_just_outside_it(placing):
    away, into = (flat.Beam((0, 0), turn, 0.5, power=1) for turn in (180, 0))
    assert placing.watts(slab(GLASS), away, at=(-1, 0)) == approx(1, abs=0.001)
    assert placing.watts(slab(GLASS), into, at=(1, 0)) == approx(1 - SLAB_REFLECTS, abs=0.003)
    ((_, way, power),) = placing.rays(slab(GLASS), flat.Beam((0, -0.3), 50, 0))
    assert way == approx(heading(50), abs=0.002)
    assert power == approx((1 - reflectance(1, 1.5, 50)) ** 2, abs=0.001)


@placed
def test_a_beam_between_a_wall_and_glass_shines_in_the_glass(placing):
    things = slab(BLACK, -0.3, 0), slab(GLASS), flat.Beam((0, 0), width=0.5, power=1)
    assert placing.watts(*things, at=(1, 0)) == approx(0.96, abs=0.002)


@placed
def test_a_point_source_in_a_corner_shines_out_of_it(placing):
    walls = block(flat.Mirror(), (-1, -1), (0, 3)), block(flat.Mirror(), (0, -1), (3, 0))
    source = flat.Beam((0, 0), 17, 0, power=1, spread=360)
    found = placing.watts(*walls, source, at=(0.5, 0.5), rotation=45, length=2**0.5)
    assert found == approx(1, abs=0.002)


@placed
def test_a_ray_along_a_face_passes_by(placing):
    beams = [flat.Beam((x, y), 0, 0, power=1) for x in (-1, 0, 0.2) for y in (0.8, -0.8)]
    for material in (BLACK, GLASS, flat.Mirror(0.5)):
        rays = placing.rays(slab(material), *beams)
        assert np.array(rays)[:, 1:] == approx(np.ones((6, 2)), abs=1e-6)
    assert placing.watts(slab(BLACK), *beams, at=(1, 0), length=2) == approx(6, abs=0.01)


@placed
def test_a_ray_along_the_inside_of_a_thin_box_stays_in_it(placing):
    box = flat.Object(sdf.rectangle(2.002) - sdf.rectangle(2), BLACK)
    for y in (-1, 1, 0.9999):
        ((end, _, _),) = placing.rays(box, flat.Beam((-0.9, y), 0, 0))
        assert end == approx(complex(1, y), abs=0.003)


# Corners.

ELL = [(0, 0), (0, -1), (0.1, -1), (0.1, 0.1), (-1, 0.1), (-1, 0)]
SQUARE_CORNERS = {
    "one polygon": [flat.Object(flat.polygon(ELL), flat.Mirror())],
    "a cut": [flat.Object(sdf.rectangle(1) - sdf.rectangle(2).moved((-1, -1)), flat.Mirror())],
    "two that touch": [
        block(flat.Mirror(), (0, -1), (0.1, 0)),
        block(flat.Mirror(), (-1, 0), (0, 0.1)),
    ],
    "one on another": [
        block(flat.Mirror(), (0, -1), (0.1, 0)),
        block(flat.Mirror(), (-1, 0), (1, 0.1)),
    ],
}


@pytest.mark.parametrize("name", SQUARE_CORNERS)
@placed
def test_a_square_corner_sends_every_ray_back(name, placing):
    angles = [3, 30, 45, 71]
    rays = placing.rays(*SQUARE_CORNERS[name], *(ray_to((0, 0), a, 0.4) for a in angles))
    for angle, (end, way, power) in zip(angles, rays, strict=True):
        assert (way, power) == approx((-heading(angle), 1), abs=0.004)
        assert abs(end) < 0.05


PRISM = flat.Object(flat.prism(60), GLASS, (0, -(3**-0.5)))
RIM = 1 - (1 - 0.4**2) ** 0.5  # the sag of a face of radius 1, at 0.4 from the axis
WEDGE = [(0, 0), (-1, 0.2), (-1, 0.4), (0.3, 0.4), (0.3, -0.4), (-1, -0.4), (-1, -0.2)]
CORNERS = {  # each at the origin, with the headings of some rays that meet it
    "a mirror's": ([block(flat.Mirror(0.8), (0, 0), (1, 0.7))], [10, 45, 70, -30]),
    "a wall's": ([block(BLACK, (0, 0), (1, 0.7))], [10, 45, -30]),
    "a block's": ([block(GLASS, (0, 0), (1, 0.7))], [10, 45, 70, -30]),
    "a block's from within": ([block(GLASS, (-1, -1.3), (0, 0))], [20, 30, 60]),
    "a prism's apex": ([PRISM], [-90, -75, 0, -20, 90, 100]),
    "a lens's rim": (
        [flat.Object(flat.lens(1, -1, 0.3, 0.8), GLASS, (0.15 - RIM, -0.4))],
        [-10, -30, -80],
    ),
    "a lens's knife edge": (
        [flat.Object(flat.lens(1, -1, 2 * RIM, 0.8), GLASS, (0, -0.4))],
        [0, -20, 30],
    ),
    "a sharp notch": ([flat.Object(flat.polygon(WEDGE), flat.Mirror(0.9))], [0, 4]),
    "of two glasses": (
        [block(GLASS, (0, 0), (1, 2)), block(flat.Glass(1.9), (0, -2), (1, 0))],
        [0, 20, -35],
    ),
    "of glass and a mirror": (
        [block(GLASS, (0, 0), (1, 2)), block(flat.Mirror(0.8), (0, -2), (1, 0))],
        [0, 20, -35],
    ),
    "of two mirrors": (
        [block(flat.Mirror(), (0, 0), (1, 2)), block(flat.Mirror(0.8), (0, -2), (1, 0))],
        [0, 20],
    ),
    "of a glass union": (
        [flat.Object(sdf.rectangle(1).moved((0.5, 0.5)).mirrored("y"), GLASS)],
        [0, 20],
    ),
}


@pytest.mark.parametrize("name", CORNERS)
@placed
@pytest.mark.slow
def test_a_ray_on_a_corner_does_what_its_neighbour_on_one_side_does(name, placing):
    things, angles = CORNERS[name]
    beams = [ray_to((0, 0), angle, 0.5, aside) for angle in angles for aside in (0, 7e-4, -7e-4)]
    rays = np.reshape(placing.rays(*things, *beams), (len(angles), 3, 3))
    for angle, (exact, *beside) in zip(angles, rays, strict=True):
        assert any(exact[1:] == approx(each[1:], abs=0.012) for each in beside), (angle, rays)


# Media and lamps.


@placed
def test_a_cemented_lens_has_no_air_in_it(placing):
    crown = flat.Object(flat.lens(1, -0.7, 0.3, 0.6), GLASS, (-0.15, 0))
    flint = flat.Object(flat.lens(-0.7, None, 0.1, 0.6), flat.Glass(1.7), (0.05, 0))
    rays = placing.rays(crown, flint, flat.Beam((-1, 0), width=0.06), count=3)
    passed = (1 - reflectance(1, 1.5)) * (1 - reflectance(1.5, 1.7)) * (1 - reflectance(1.7, 1))
    assert [power for *_, power in rays] == approx([passed] * 3, abs=1e-4)
    # The paraxial ray, by its height and its slope times the index.
    height, slope = 0.02, 0
    for bending, reduced_thickness in ((0.5 / 1, 0.3 / 1.5), (0.2 / -0.7, 0.1 / 1.7)):
        slope -= height * bending
        height += slope * reduced_thickness
    assert rays[2][1].imag == approx(slope, abs=3e-4)


@placed
def test_light_crosses_between_touching_glasses_beyond_the_critical_angle_of_air(placing):
    hole = sdf.circle(0.1).moved((0.8, 0))
    pairs = [
        (slab(GLASS, -1, 0.8), slab(GLASS, 0.8, 2)),
        (
            flat.Object(sdf.rectangle(3) - hole, GLASS),
            flat.Object(sdf.circle(0.1), GLASS, (0.8, 0)),
        ),
    ]
    for things, angle in zip(pairs, (55, 0), strict=True):
        beam = ray_to((0.8, 0), angle, 0.4, 0.09)
        ray = flat.trace(placing.scene(*things, beam), 1)[0]
        crossed = np.hypot(*(ray.points - ray.points[0]).T) < 0.7 * placing.scale
        assert ray.powers[crossed] == approx(1, abs=1e-5)
        assert np.ptp(ray.directions[crossed], axis=0) == approx(0, abs=1e-5)


@placed
def test_a_lamp_that_touches_a_wall_or_glass_shines_as_if_joined_to_it(placing):
    lamp = block(flat.Emissive(), (-0.2, -0.2), (0, 0.2))
    flush, behind = slab(BLACK, -0.6, 0), slab(BLACK, -0.6, -0.2)
    for other in (flush, behind, slab(flat.Glass(1.5, absorption=3 / placing.scale))):
        found = placing.watts(lamp, other, at=(1e-3, 0), length=0.42)
        assert found / placing.scale == approx(2 * 0.4, rel=0.04)


# Pictures.


@pytest.mark.parametrize("angle", [0, 30])
@pytest.mark.parametrize("method", ["gather", "scatter"])
def test_pictures_of_lamps_that_touch_are_those_of_lamps_that_overlap(method, angle):
    def light(overlap):
        scene = Placing(angle).scene(
            block(flat.Emissive(), (-0.5, -0.2), (-0.3 + overlap, 0.2)),
            block(BLACK, (-0.7, -0.6), (-0.3, 0.6)),
            block(flat.Emissive(), (0.3, -0.5), (0.6, -0.3 + overlap)),
            block(GLASS, (0.2, -0.3), (0.8, 0.3)),
        )
        samples = {"gather": 64, "scatter": 8}[method]
        return ef.render(scene, (24, 24), renderer=method, samples=samples).linear

    exact, near = light(0), light(2e-4)
    assert np.abs(exact - near).mean() < 0.02 * near.mean()


@pytest.mark.parametrize("angle", [0, 30])
def test_no_light_leaks_into_a_box_of_walls_that_touch(angle):
    paint = flat.Material(0.5, reflectivity=0.5)
    walls = [
        Placing(turn).thing(block(paint, (0.6, -0.6), (0.7, 0.6))) for turn in range(0, 360, 90)
    ]
    lamp = flat.Object(sdf.circle(1.2).onion(0.05), flat.Emissive(1, 100))
    seam = flat.Beam((0.6, 0.9), -90, 0)
    for method, beams, samples in (("gather", [], 256), ("scatter", [seam], 4)):
        scene = Placing(angle).scene(*walls, lamp, *beams)
        found = ef.render(scene, (16, 16), renderer=method, samples=samples).linear
        assert found[5:11, 5:11].max() == 0 < found[0, 8, 0]


def test_a_picture_of_a_beam_on_a_wall_has_all_its_light(traversal):
    scene = Placing(30).scene(slab(BLACK, -1.2, -0.6), flat.Beam((-0.6, 0), width=0.8, power=2))
    found = ef.render(scene, (32, 32), samples=2).linear[13:19, 13:19]
    assert found.mean() == approx(2 / (2 * np.pi * 0.8), rel=0.01)


def test_a_diagram_has_every_ray_of_a_beam_on_a_wall(tmp_path):
    scene = Placing(30).scene(slab(BLACK, -0.6, 0), flat.Beam(width=0.5))
    flat.diagram(scene, tmp_path / "rays.svg", (200, 200))
    assert len(ElementTree.parse(tmp_path / "rays.svg").findall("{*}polyline")) == 9
