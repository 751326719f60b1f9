"""Cameras with any `up`, orthographic ones, and views of what is far away."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths, sdf
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.walking import steering
from enfilade.window.navigator import Navigator
from tests.support.optics import levels_apart

RENDERERS = ["live", "whitted", "path"]
RED = ef.Unlit((1, 0, 0))


def turn_to(up):
    """The smallest rotation from +y, by SciPy; a half turn about z for −y."""
    from scipy.spatial.transform import Rotation

    if tuple(up) == (0, -1, 0):
        return np.diag([-1.0, -1, 1])
    return Rotation.align_vectors([up], [(0, 1, 0)])[0].as_matrix()


@pytest.mark.parametrize("renderer", RENDERERS)
@pytest.mark.parametrize("up", [(0, 0, 2), (0, -1, 0), (1, 2, -3)])
@pytest.mark.slow
def test_a_world_that_is_turned_with_its_camera_looks_the_same(renderer, up):
    things = [
        ef.Object(ef.Box((1, 2, 0.5)), ef.Diffuse(0.8), position=(-1, 0, 0)),
        ef.Object(ef.Sphere(0.9), ef.Mirror(), position=(1, 0, 0)),
    ]
    matrix = np.eye(4)
    matrix[:3, :3] = turn_to(up)
    turned = ef.Scene(ef.Group(things, matrix=matrix), camera=ef.Camera(up=up))
    samples = 64 if renderer == "path" else 4
    a, b = (
        ef.render(scene, (32, 20), renderer=renderer, samples=samples)
        for scene in (ef.Scene(things, camera=ef.Camera()), turned)
    )
    assert levels_apart(a, b).mean() < 1.5


def test_a_plan_view_of_a_floor_is_lit_from_above(renderer):
    a, b = (
        ef.render(ef.Scene(ef.Object(ef.Plane()), camera=camera), (1, 1), renderer=renderer).linear
        for camera in (ef.Camera((0, 5, 0), (0, 0, 0), up=up) for up in ((0, 0, -1), (0, 1, 0)))
    )
    assert a == approx(b)


def test_a_portals_scene_stands_as_the_camera_does(renderer):
    far = ef.Opening(9, rotation=(90, 0, 180), room=ef.Scene())
    portal = ef.Portal(ef.Opening(9, (0, 1, 0), (90, 0, 0)), far)
    camera = ef.Camera((0, 0, 0), (0, 1, 0.3), up=(0, 0, 1))
    a, b = (
        ef.render(ef.Scene(nodes, camera=camera), (8, 8), renderer=renderer)
        for nodes in ([], portal)
    )
    assert a.pixels.std() > 10 and levels_apart(a, b).max() <= 1


@pytest.mark.parametrize("up", [(0, 0, 1), (1, 1, 0)])
def test_orbit_and_flight_keep_to_the_cameras_up(up):
    graph = PortalGraph(ef.Scene(ef.Object(ef.Box()), camera=ef.Camera(up=up)), 1)
    navigator, up = Navigator(graph, {"time": 0}, is_orbiting=True), up / np.linalg.norm(up)
    height = navigator.pose.position @ up
    navigator.steer(steering.circled, 100, 0)
    assert navigator.pose.position @ up == approx(height)
    navigator.toggle_orbiting()
    navigator.move(np.array([1.0, 2, 3]), 1, {"time": 0})
    assert navigator.pose.position @ up == approx(height + 2)


@pytest.mark.parametrize("renderer", RENDERERS)
@pytest.mark.parametrize(
    ("floor", "camera"),
    [
        (ef.Plane(), ef.Camera(orthographic=True, fov=120)),
        (ef.Plane(), ef.Camera((2, 1, 3), (0, 0, 0), orthographic=True, height=8)),
        (ef.Box((99, 0.1, 99)), ef.Camera((2, 1, 3), (0, 0, 0), orthographic=True, height=8)),
    ],
)
def test_an_orthographic_camera_does_not_cut_the_floor(renderer, floor, camera):
    pole = ef.Object(ef.Box((0.3, 4, 0.3)), RED, position=(0, 1, 0))
    scene = ef.Scene(ef.Object(floor, RED), pole, camera=camera, background=0)
    assert ef.render(scene, (12, 12), renderer=renderer, samples=1).linear[..., 0] == approx(1)


@pytest.mark.parametrize("shape", [ef.Sphere(1), sdf.sphere(1)])
def test_an_orthographic_camera_shows_all_of_what_is_beside_it(renderer, shape):
    ball = ef.Object(shape, ef.Unlit(lambda s: s.local.z), position=(2, 0, 0.5))
    camera = ef.Camera((0, 0, 0), (0, 0, -1), orthographic=True, height=1)
    light = ef.render(ef.Scene(ball, camera=camera), (7, 1), renderer=renderer, samples=1).linear
    assert light[0, 5] == approx(1, abs=0.05)


def test_an_orthographic_camera_stays_indoors(renderer):
    camera = ef.Camera((0, 2, 2), (0, 1, 0), orthographic=True, height=6)
    room = ef.Room(ef.Object(ef.Box(), RED, position=(0, 1, 0)), size=(6, 3, 6), camera=camera)
    assert ef.render(room, (9, 9), renderer=renderer).linear[4, 4] == approx((1, 0, 0))


@pytest.mark.parametrize(
    ("lamp", "velocity", "time", "is_followed"),
    [
        (ef.SunLight((0.6, -1, 0)), (10, 0, 0), 200, True),
        (ef.SunLight((0.6, -1, 0)), (0, 0, 10), -200, True),
        (ef.SunLight((0.6, -1, 0)), (0.001, 0, 0), 1e6, True),
        (ef.SunLight((0.6, -1, 0)), (10, 0, 0), 100, False),
        (ef.PointLight((0, 600, 0), falloff=False), (10, 0, 0), 40, True),
    ],
)
def test_a_thing_that_has_gone_far_keeps_its_shadow(lamp, velocity, time, is_followed):
    place = ef.time * maths.vec3(velocity)
    eye = place * is_followed + (0, 5, 0.1)
    ball = ef.Object(ef.Sphere(0.6), ef.Unlit(1), position=place + (-1, 2, 0))
    camera = ef.Camera(eye, place, 60)
    if not is_followed:  # it stays above the start, and zooms in
        height = 5 + 10 * ef.time
        camera = ef.Camera((0, height, 0.1), place, 250 / height)
    scene = ef.Scene(ef.Object(ef.Plane(), ef.Diffuse(1)), ball, lamp, camera=camera)
    live, traced = (
        ef.render(scene, (32, 32), renderer=r, time=time, samples=1).linear[..., 0] < 0.3
        for r in ("live", "whitted")
    )
    assert traced.sum() > 15 and (live != traced).sum() < 0.4 * traced.sum()


def test_a_rocket_shades_the_ground_from_far_above():
    rocket = ef.Object(ef.Box(), position=(0, 3 + 10 * ef.time, 0))
    floor, camera = ef.Object(ef.Plane(), ef.Diffuse(1)), ef.Camera((0, 2, 2), (0, 0, 0))
    scene = ef.Scene(floor, rocket, ef.SunLight((0, -1, 0), spread=0), camera=camera)
    light = ef.render(scene, (9, 9), renderer="live", time=200).linear
    assert light[4, 4] == approx(0) and light[0, 0] == approx(1, abs=0.01)


def test_what_moves_far_from_the_origin_is_as_exact_as_near_it():
    def scene(offset):
        x = ef.Slider("x", offset + 0.1, min=offset - 1, max=offset + 1)
        sway = maths.vec3(offset + 0.3 * maths.sin(ef.time), 0, -offset)
        return ef.Scene(
            ef.Object(ef.Box(0.4), position=sway, rotation=(0, 20 * ef.time, 0)),
            ef.Object(ef.Sphere(0.2), ef.Mirror(), position=(x, 0.5, -offset)),
            ef.Object(ef.Box(0.1), position=ef.visitor + (0.3, -0.5, -1)),
            ef.Object(ef.Plane(), position=(0, -0.3, 0)),
            ef.PointLight(sway + (1, 2, 1), intensity=4),
            camera=ef.Camera((offset, 1, 2 - offset), (offset, 0, -offset)),
        )

    films = (ef.frames(scene(x), [1, 2], (48, 32), renderer="live") for x in (0, 3e7))
    for near, far in zip(*films, strict=True):
        assert near.pixels.std() > 10 and (levels_apart(near, far) > 3).mean() < 0.003
