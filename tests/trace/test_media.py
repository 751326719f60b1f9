"""Glass within glass, and glass that touches glass, against Snell's, Fresnel's and Beer's laws."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths, sdf

OUTER, INNER = (ef.Slider(name, 1.5, min=1, max=3) for name in ("outer", "inner"))


@pytest.fixture(params=["whitted", "path"])
def tracer(request):
    return request.param


def sky(d):  # red over green tells the direction, whatever is lost by reflection
    return maths.where(d.z < -0.3, maths.vec3(1 + d.x, 1, 1), 0)


def seen(things, tracer, x=0.0, camera=None, **values):
    camera = camera or ef.Camera((x, 0, 5), (x, 0, 0), orthographic=True, height=0.002)
    scene = ef.Scene(things, camera=camera, background=sky)
    options = {"samples": 1024 if tracer == "path" else 1, "bounces": 32, "values": values}
    return ef.render(scene, (4, 4), renderer=tracer, **options).linear.mean(axis=(0, 1))


def slab(near, far, material, width=8):
    return ef.Object(
        ef.Box((width, width, near - far)), material, position=(0, 0, (near + far) / 2)
    )


def through(*indices):
    """What gets through parallel faces head on, after all its reflections (Stokes, 1862)."""
    reflectances = (np.diff(indices) / np.add(indices[1:], indices[:-1])) ** 2
    return 1 / (1 + (reflectances / (1 - reflectances)).sum())


@pytest.mark.parametrize("ball", [ef.Sphere(0.5), sdf.sphere(0.5)], ids=["sphere", "field"])
def test_a_ball_in_a_slab_bends_light_by_the_ratio_of_their_indices(tracer, ball):
    things = [
        slab(1, -1, ef.Glass(OUTER)),
        ef.Object(ball, ef.Pbr(1, 0, 0, transmission=1, thickness=1, ior=INNER)),
    ]
    for outer, inner in [(1.5, 1.5), (1.33, 1), (1.33, 1.31), (1.2, 1.8)]:
        red, green, _ = seen(things, tracer, 0.2, outer=outer, inner=inner)
        expected = outer * np.sin(2 * (np.arcsin(0.4 * outer / inner) - np.arcsin(0.4)))
        assert red / green - 1 == approx(expected, abs=0.012)


@pytest.mark.parametrize("reach", [0, 0.3], ids=["touching", "overlapping"])
@pytest.mark.parametrize("side", [1, -1])
def test_there_is_no_air_between_solids_that_meet(tracer, traversal, reach, side):
    large = ef.Glass(OUTER, absorption=(0, 0, 1))
    small = ef.Glass(INNER, absorption=(0, 0, 0.2))
    things = ef.Group(slab(1, -reach, large), slab(0, -1, small, width=4), scale=(1, 1, side))
    _, green, blue = seen(things, tracer, outer=2, inner=1.6)
    assert green == approx(through(1, 2, 1.6, 1), abs=0.006)
    assert blue / green == approx(np.exp(-1.2), abs=0.008)  # the smaller has the overlap


def test_light_at_a_grazing_angle_is_not_trapped_between_solids_that_touch():
    # The camera is in the near one. Air between them would reflect all of this ray.
    things = [slab(1, 0, ef.Glass(1.5), 60), slab(0, -1, ef.Glass(1.52), 50)]
    card = ef.Object(ef.Rectangle(40), ef.Unlit(1), position=(0, 0, -0.5))
    camera = ef.Camera((-3, 0, 0.5), (0, 0, 0), fov=0.1, up=(0, 0, 1))
    assert seen([*things, card], "whitted", camera=camera)[1] > 0.97


def test_media_nest_five_deep(tracer):
    indices = [1.3, 2.0, 1.1, 1.7, 1.2]
    things = [slab(1 - n / 6, n / 6 - 1, ef.Glass(ior), 8 - n) for n, ior in enumerate(indices)]
    expected = through(1, *indices, *indices[-2::-1], 1)
    assert seen(things, tracer)[1] == approx(expected, abs=0.012)


def test_things_in_a_medium_are_dimmed_by_it(tracer):
    card = ef.Object(ef.Rectangle(1), ef.Unlit(1))
    light = seen([slab(2, -1, ef.Glass(1, absorption=(0, 0.5, 1))), card], tracer)
    assert light == approx(np.exp([0, -1, -2]), abs=0.002)


@pytest.mark.parametrize(
    "water",
    [
        lambda glass: slab(3, -1, glass),
        lambda glass: ef.Object(sdf.box((8, 8, 4)), glass, position=(0, 0, 1)),
        lambda glass: ef.Object(ef.Plane(), glass, position=(0, 0, -1), rotation=(-90, 0, 0)),
    ],
    ids=["mesh", "field", "plane"],
)
def test_a_camera_under_water_sees_a_bubble_spread_light(water):
    things = [water(ef.Glass(1.33)), ef.Object(ef.Sphere(0.5), ef.Glass(1))]
    red, green, _ = seen(things, "whitted", camera=ef.Camera((0.2, 0, 2), (0.2, 0, 0), fov=0.01))
    expected = 1.33 * np.sin(2 * (np.arcsin(0.4 * 1.33) - np.arcsin(0.4)))
    assert red / green - 1 == approx(expected, abs=0.012)


def test_a_solid_may_be_made_of_several_objects(tracer):
    box, glass = ef.Box().mesh.placed(np.diag([8.0, 8, 1, 1])), ef.Glass()
    facing = box.face_vectors() @ (1, 1, 1)
    halves = (ef.Mesh(box.vertices, box.faces[side * facing > 0]) for side in (1, -1))
    things = [*(ef.Object(half, glass) for half in halves), slab(-2, -3, glass)]
    assert seen(things, tracer)[1] == approx(through(1, 1.5, 1, 1.5, 1), abs=0.006)


def test_glass_elsewhere_does_not_brighten_an_emitter():
    floor = ef.Object(ef.Plane(), ef.Diffuse(1))
    lamp = ef.Object(ef.Sphere(0.8), ef.Emissive(), position=(0, 1, 0))
    far_off = ef.Object(ef.Sphere(), ef.Glass(), position=(0, -5, 0))
    camera = ef.Camera((0, 0.1, 0), (0, 0, 0), 0.5)
    scene = ef.Scene(floor, lamp, far_off, camera=camera)
    light = ef.render(scene, (4, 4), renderer="path", samples=256).linear
    assert light.mean() == approx(0.8**2, rel=0.01)
