"""Gravity, collision and crossing, without a window."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import enfilade as ef
from enfilade import museum, sdf
from enfilade.interface.state import assign
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.walking import steering
from enfilade.walking.aiming import aim
from enfilade.walking.visitor import Visitor

AHEAD, STILL = np.array([0.0, 0, 1]), np.zeros(3)
MUSEUM = PortalGraph(museum.scene("museum"), 16 / 9)


def visit(scene, eye, target, *, flying=False, solid=True, space=0):
    graph = scene if isinstance(scene, PortalGraph) else PortalGraph(scene, 1)
    pose = Pose(
        np.array(eye, float), np.array(target, float), np.array([0.0, 1, 0]), 60, None, space
    )
    return Visitor(graph, pose, is_flying=flying, is_solid=solid)


def go(visitor, pace, seconds, frames=1, start=0.0, values=None):
    for frame in range(1, frames + 1):
        moment = visitor.graph.values(start + seconds * frame / frames, values or {})
        visitor.advance(np.asarray(pace, float), seconds / frames, moment)
    return visitor.pose.position


def is_in_the_building(pose, graph=MUSEUM):
    """Clear of its room's walls, floor and ceiling, or else in a doorway or a recess."""
    if not isinstance(room := graph.scenes[pose.space], ef.Room):
        return True  # Hoth is out of doors
    size = np.array(room.size)
    if (np.abs(pose.position - size * (0, 0.5, 0)) < size / 2 - 0.05).all():
        return True
    for recess in room.recesses:
        low, high = recess.box(room.size)
        depth = np.where(low == high, getattr(recess, "depth", 0.36), 0)
        if ((low - depth < pose.position) & (pose.position < high + depth)).all():
            return True
    links = graph.links(pose.space, graph.values(0, {}))
    return any(g.covers(pose.position) and 0 <= g.to_local(pose.position)[2] < 0.4 for g in links)


LEGS = st.tuples(
    st.floats(-180, 180),
    st.sampled_from([0.5, 2.4, 10, 60, 5000]),
    st.sampled_from([0.001, 0.016, 0.1, 0.25, 3]),
    st.sampled_from([0, 0, 1, -1]),
)


@given(
    st.integers(0, len(MUSEUM.scenes) - 1), st.booleans(), st.lists(LEGS, min_size=3, max_size=8)
)
@pytest.mark.slow
@settings(max_examples=16)
def test_no_walk_leaves_the_museum_or_ends_in_a_wall(space, flying, legs):
    start = MUSEUM.camera(MUSEUM.values(0, {}), space)
    visitor = visit(MUSEUM, start.position, start.target, flying=flying, space=space)
    for turn, speed, seconds, rise in legs:
        visitor.pose = steering.turned(visitor.pose, turn, 0)
        # 200 m is several times the longest room, and any more only slides along its walls.
        go(visitor, (0, rise * speed, speed), min(seconds, 200 / speed))
        assert is_in_the_building(visitor.pose)


@given(st.floats(-0.65, 0.65), st.sampled_from([1, 2.4, 40, 1e4]), st.integers(1, 30))
@pytest.mark.slow
@settings(max_examples=16)
def test_no_crossing_is_missed_at_any_speed(aside, speed, frames):
    visitor = visit(MUSEUM, (aside, 1.65, -4.8), (aside, 1.65, -9))
    place = go(visitor, speed * AHEAD, 3.5 / speed, frames)
    # The doorway is 0.56 m deep, and the next room's wall is at z = 4, with its door at x = −2.7.
    assert MUSEUM.scenes[visitor.pose.space].name == "Ray tracing"
    assert place == approx((aside - 2.7, 1.65, 4 - (3.5 - 2 - 0.56)), abs=0.01)


ANGLES = st.tuples(*[st.floats(-180, 180)] * 3)
PLACES = st.tuples(*[st.floats(-20, 20)] * 3)


@given(PLACES, ANGLES, PLACES, ANGLES, st.floats(0.1, 10), st.floats(-0.4, 0.4))
def test_through_and_back_is_the_identity(here, turn, there, other_turn, growth, aside):
    far = ef.Scene()
    ends = ef.Opening(1, here, turn), ef.Opening(growth, there, other_turn, far)
    graph = PortalGraph(ef.Scene(ef.Portal(*ends)), 1)
    (link,) = graph.links(0, {})
    eye = link.center + link.rotation @ (aside, 0.1, 1)
    visitor = visit(graph, eye, eye + (0.3, 0.2, -1), flying=True, solid=False)
    before = visitor.view

    def fly(step):
        side, ahead = steering.level_axes(visitor.pose)
        go(visitor, np.array([side, (0, 1, 0), ahead]) @ step / visitor.scale / 1e-12, 1e-12)

    fly(-1.5 * link.normal)
    assert (visitor.pose.space, visitor.scale) == (1, approx(growth))
    assert graph.links(1, {})[0].to_local(visitor.pose.position) == approx(
        growth * np.array([-aside, 0.1, 0.5]), abs=1e-6
    )
    fly(-1.5 * growth * link.exit[:3, 2])
    assert (visitor.pose.space, visitor.scale) == (0, approx(1))
    assert visitor.view.position == approx(before.position, abs=1e-6)
    # A roll of under a milliradian is dropped at once, and each of the two crossings may leave one.
    assert np.array(visitor.view.axes()) == approx(np.array(before.axes()), abs=2e-3)


def test_one_can_stop_on_the_plane_and_go_either_way():
    visitor = visit(MUSEUM, (0, 1.65, -6.58), (0, 1.65, -9))
    spaces = []
    for step in (0.5, 0, 1e-6, -2e-6, 2e-6, -0.5):
        go(visitor, step * AHEAD, 1)
        spaces.append(visitor.pose.space)
    assert spaces[2:] == [1, 0, 1, 0]


def test_a_wall_is_slid_along():
    visitor = visit(ef.Room(), (0, 1.65, -4), (1, 1.65, -5))
    assert go(visitor, AHEAD * 2**0.5, 3, 30) == approx((3, 1.65, -4.7), abs=0.03)


@pytest.mark.parametrize(
    ("thing", "stop"),
    [
        (ef.Object(ef.Box((2, 0.8, 2)), position=(0, 0.4, 0)), 1.3),
        (ef.Object(ef.Sphere(1), position=(0, 1.3, 0)), 1.31),
        (ef.Object(sdf.box((2, 4, 2)), position=(0, 2, 0)), 1.3),
        (ef.Object(ef.Box(2), position=(0, 1 + 0.01 * ef.time, 0)), 1.3),
        (ef.Object(ef.Box((2, 0.3, 2)), position=(0, 0.15, 0)), -2),  # a step
    ],
)
def test_exhibits_are_in_the_way(thing, stop):
    visitor = visit(ef.Room(thing), (0, 1.65, 4), (0, 1.65, 0))
    assert go(visitor, 3 * AHEAD, 2, 20)[2] == approx(stop, abs=0.04)


def test_a_fall_follows_galileo_and_ends_standing():
    visitor = visit(ef.Scene(ef.Object(ef.Plane())), (0, 20, 0), (0, 20, -1))
    assert go(visitor, STILL, 1, 7)[1] == approx(20 - 9.81 / 2)
    assert go(visitor, STILL, 3, 7)[1] == approx(1.65)
    visitor.is_flying = True
    assert go(visitor, (0, 2, 0), 1)[1] == go(visitor, STILL, 1)[1] == approx(3.65)


def test_stairs_and_slopes_are_climbed():
    stairs = [
        ef.Object(ef.Box((2, 0.2, 9)), position=(0, 0.2 * n + 0.1, -4.5 - 0.3 * n))
        for n in range(10)
    ]
    visitor = visit(ef.Scene(stairs, ef.Object(ef.Plane())), (0, 1.65, 1), (0, 1.65, 0))
    assert go(visitor, 2 * AHEAD, 3, 45) == approx((0, 3.65, -5), abs=0.25)


def test_a_fall_through_the_floor_comes_out_of_the_wall_at_speed_and_is_righted():
    ends = ef.Opening(2, (0, 0, 0), (-90, 0, 0)), ef.Opening(2, (-15, 9, 0), (0, 90, 0))
    visitor = visit(ef.Room(ef.Portal(*ends), size=(30, 12, 30)), (0, 5, 0), (1, 5, -0.2))
    while visitor.pose.position[0] == 0:
        go(visitor, STILL, 0.01)
    assert visitor.velocity == approx(((2 * 9.81 * 5) ** 0.5, 0, 0), abs=0.15)
    rolls = [visitor.roll] + [(go(visitor, STILL, 0.02), visitor.roll)[1] for _ in range(100)]
    assert abs(rolls[0]) == approx(np.pi / 2) and rolls[-1] == 0
    assert np.abs(np.diff(rolls)).max() < 0.2
    assert visitor.pose.position[1] == approx(1.65, abs=0.01)


def test_a_larger_exit_makes_a_larger_visitor():
    ends = ef.Opening((1, 2), (0, 1, -5)), ef.Opening((2, 4), (0, 2, 5), (0, 180, 0))
    visitor = visit(ef.Room(ef.Portal(*ends)), (0, 1.65, -4), (0, 1.65, -5))
    assert go(visitor, AHEAD, 2, 10) == approx((0, 3.3, 3))


def test_an_exit_that_is_sunk_in_the_floor_lets_nobody_out_of_the_room():
    ends = ef.Opening(3, (0, 2.5, -5)), ef.Opening(3, (0, 0, 5), (0, 180, 0))
    visitor = visit(ef.Room(ef.Portal(*ends)), (0, 1.65, -4), (0, 1.65, -5))
    assert go(visitor, AHEAD, 3, 30)[1:] == approx((1.65, -4.7), abs=0.03)


def test_a_portal_that_sweeps_over_the_visitor_is_crossed():
    ends = ef.Opening(3, (0, 0, ef.time - 1)), ef.Opening(3, (50, 0, 0))
    visitor = visit(ef.Scene(ef.Portal(*ends)), (0, 0, 0), (0, 0, -1), flying=True, solid=False)
    assert go(visitor, STILL, 1.05, 10) == approx((50, 0, 0.05), abs=0.01)


def test_an_outdoor_world_has_a_door_on_its_ground():
    ground = ef.Object(ef.Plane(), position=(0, -3, 0))
    park = ef.Scene(ground, name="Park", camera=ef.Camera((0, 0, 8), (0, 0, 0)))
    visitor = visit(ef.Museum(ef.Room(name="Hall"), park), (0, 1.65, 0), (0, 1.65, -1))
    assert go(visitor, 3 * AHEAD, 4, 20)[1] == approx(-3 + 1.65, abs=0.01)
    assert visitor.pose.space == 1
    go(visitor, -3 * AHEAD, 4, 20)
    assert (visitor.pose.space, visitor.pose.position) == (0, approx((0, 1.65, 0), abs=0.01))


@pytest.mark.parametrize(
    ("target", "position", "normal"),
    [
        ((0.5, 2.5, 4.5), (0.5, 2.5, 4.5), (0, 0, -1)),
        ((-3.4, 0.5, 4.5), (0.804 - 3.5, 1.26, 4.5), (0, 0, -1)),  # moved clear of the corner
        ((0, 0, -1), (0, 0, -1), (0, 1, 0)),
    ],
)
def test_a_key_puts_a_portal_on_the_surface_under_the_crosshair(target, position, normal):
    graph = PortalGraph(museum.scene("portals"), 1)
    values = graph.values(0, {})
    pose = visit(graph, (-1, 3, 2) if target[2] == 4.5 else (0, 2, 0), target).pose
    key = next(key for key in graph.scene.keys if key.key == "z")
    change = assign(dict(zip(key.variables, key.values, strict=True)))
    numbers = change.tape.run_joined(values | aim(graph, pose, values))
    blue, *_ = graph.links(0, values | dict(zip(change.targets, numbers, strict=True)))
    assert blue.normal == approx(normal)
    assert blue.center == approx(position, abs=0.25)


def test_a_floor_portal_whose_exit_is_barred_is_a_floor():
    ends = ef.Opening(3, (0, 0, 0), (-90, 0, 0)), ef.Opening(3, (0, 0, -5))
    visitor = visit(ef.Room(ef.Portal(*ends)), (0, 1.65, 1), (0, 1.65, 5))
    assert go(visitor, STILL, 2, 20) == approx((0, 1.65, 1))
    assert go(visitor, AHEAD, 2, 20) == approx((0, 1.65, 3))
