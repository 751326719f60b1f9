"""The page's JavaScript, translated or hand-written, gives Python's numbers for the same input."""

import json
import subprocess
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import animation, maths
from enfilade.maths.operations import OPERATIONS
from enfilade.maths.table import Table
from enfilade.scene.camera import Pose
from enfilade.scene.nodes import leaves
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.walking import steering
from enfilade.walking.aiming import aim
from enfilade.walking.visitor import Visitor
from enfilade.web.archive import Archive
from enfilade.web.contents import layout_of
from enfilade.window.navigator import Navigator
from tests.support.back_ends import node_command
from tests.support.journeys import JOURNEYS, tilted_through_a_portal

UP = np.array([0.0, 1, 0])


@pytest.fixture(scope="module")
def in_javascript(tmp_path_factory):
    command = node_command(Path(__file__).with_name("twins.js"), tmp_path_factory.mktemp("twins"))

    def run(archive, **given):
        texts = json.dumps([archive.index(given), "".join(archive.blobs())])
        return json.loads(subprocess.check_output(command, input=texts, text=True))

    return run


@pytest.fixture(scope="module")
def graph():
    hall = ef.Room(
        ef.Object(ef.Box((1.5, 0.25, 1.5)), position=(1.5, 0.125, 1.5)),
        ef.Object(ef.Box(1), position=(-1.5, 0.5, 1.2), rotation=(0, 25, 0)),
        ef.Object(ef.Sphere(0.4), position=(maths.sin(ef.time), 1, -1)),
        name="Hall",
        size=(7, 4, 7),
    )
    portals = [
        ef.Portal(
            ef.Opening((2, 3), (3.5, 1.5, 0), (0, -90, 0), "Hall"),
            ef.Opening((2.4, 3.6), (0, 1.8, -3), room="Shop"),
        ),
        ef.Portal(
            ef.Opening(2, (-1.8, 0, -1.8), (-90, 0, 0), "Hall"),
            ef.Opening(2, (1, 4, 1), (90, 30, 0), "Shop"),
        ),
    ]
    shop = ef.Room(name="Shop", size=(6, 4, 6))
    return PortalGraph(ef.Museum(hall, shop, plan=[["Shop"], ["Hall"]], portals=portals), 16 / 9)


@pytest.mark.slow
def test_walks_agree(in_javascript, graph):
    random, walks, expected, archive = np.random.default_rng(0), [], [], Archive()
    for number, angle in enumerate(np.radians(np.arange(3, 360, 15))):
        eye = np.array([0.1, 1.65, 0.2])
        pose = Pose(eye, eye + (np.sin(angle), 0, np.cos(angle)), UP, 60)
        visitor, moves = Visitor(graph, pose, is_flying=number % 5 == 4, is_solid=True), []
        for step in range(14):
            move = (
                random.normal() * 6,
                random.normal((0, 0, 3.5), 0.5),
                random.uniform(0.02, 0.25),
                step / 7,
            )
            visitor.pose = steering.turned(visitor.pose, move[0], 0)
            visitor.advance(move[1], move[2], graph.values(move[3], {}))
            view = visitor.view
            expected.append([view.space, visitor.scale, *view.position, *view.target, *view.up])
            moves.append(move)
        walks.append({"pose": asdict(pose), "isFlying": visitor.is_flying, "moves": moves})
    found = in_javascript(archive, layout=layout_of(graph, {}, archive), walks=archive.plain(walks))
    assert {(row[0], round(row[1], 1)) for row in expected} >= {(0, 1), (1, 1), (1, 1.2)}
    assert np.concatenate(found["walks"]) == approx(np.array(expected), abs=2e-3)


def test_eyes_and_crosshairs_agree(in_javascript, graph):
    random, values, archive = np.random.default_rng(1), graph.values(0, {}), Archive()
    ends = random.uniform((-2.5, 0.5, -2.5), (2.5, 3, 2.5), (30, 2, 3))
    poses = [Pose(*ends[n], random.normal(UP, 0.3), 70, space=n % 2) for n in range(30)]
    views = archive.plain(list(map(asdict, poses)))
    found = in_javascript(archive, layout=layout_of(graph, {}, archive), views=views)["views"]
    for pose, theirs in zip(poses, found, strict=True):
        eyes = sorted(graph.visitors(pose, values).items())
        aimed = np.concatenate([[], *(aim(graph, pose, values) or {}).values()])
        assert theirs == approx([*(x for n, eye in eyes for x in (n, *eye)), *aimed], abs=1e-4)


def numbers_of_pose(graph, pose):
    pose = graph.cleared(pose, {}, 16 / 9)
    lengths = pose.scale, pose.height or 0, pose.setback
    return [pose.space, *lengths, *pose.position, *pose.target, *pose.up]


@pytest.mark.parametrize("name", JOURNEYS)
@pytest.mark.slow
def test_cameras_are_carried_alike(in_javascript, name):
    scene, expected = JOURNEYS[name]
    graph, archive = PortalGraph(scene, 16 / 9), Archive()
    moments = [graph.values(time, changes) for time, changes, *_ in expected]
    layout = layout_of(graph, {}, archive)
    found = in_javascript(archive, layout=layout, moments=moments)["cameras"]
    ours = [numbers_of_pose(graph, graph.camera(values)) for values in moments]
    assert np.array(found) == approx(np.array(ours), abs=1e-5)


@pytest.mark.parametrize("orthographic", [False, True])
def test_orbits_through_a_portal_agree(in_javascript, orthographic):
    far = ef.Scene(ef.Object(ef.Plane(), position=(0, -2, 0)), ef.Object(ef.Box((1, 9, 1))))
    portal = ef.Portal(ef.Opening(9, (0, 0, 3)), ef.Opening(4.5, (0, 1, 0), (10, 40, 0), far))
    things = ef.Object(ef.Plane(), position=(0, -3, 0)), ef.Object(ef.Box(2), position=(3, 0, 6))
    camera = ef.Camera((0, 2, 6), (0, 0, 0), 70, (1, 2, 0), orthographic=orthographic)
    graph, archive = PortalGraph(ef.Scene(portal, things, camera=camera), 16 / 9), Archive()
    values, expected = graph.values(0, {}), []
    navigator = Navigator(graph, values, is_orbiting=True)
    drags = [(4, 3, 0.8)] * 6 + [(-9, -2, 1.25)] * 7
    for right, up, zoom in drags:
        navigator.steer(steering.circled, right, up)
        navigator.steer(steering.zoomed, zoom, 5)
        navigator.follow_camera(values)
        expected.append(numbers_of_pose(graph, navigator.pose))
    assert {(row[0], round(row[1], 3)) for row in expected} == {(0, 1), (1, 0.5)}
    assert any(row[3] for row in expected) == orthographic
    orbits = [{"values": values, "drags": drags}]
    found = in_javascript(archive, layout=layout_of(graph, {}, archive), orbits=orbits)["orbits"]
    assert np.array(found[0]) == approx(np.array(expected), abs=1e-6)


def test_walks_with_z_up_agree(in_javascript):
    floor = ef.Object(ef.Box((6, 6, 1)), position=(0, 0, -0.5))
    step = ef.Object(ef.Box((1, 1, 0.3)), position=(0, 1.5, 0.15))
    graph, archive = PortalGraph(ef.Scene(floor, step), 1), Archive()
    pose = Pose(np.array([0.1, 0, 3]), np.array([0.1, 1, 3]), np.array([0.0, 0, 1]), 60)
    visitor, expected = Visitor(graph, pose, is_flying=False, is_solid=True), []
    moves = [(0, np.array([0, 0, 1.0]), 0.25, 0)] * 18
    for _, pace, seconds, time in moves:
        visitor.advance(pace, seconds, graph.values(time, {}))
        view = visitor.view
        expected.append([view.space, visitor.scale, *view.position, *view.target, *view.up])
    # On the floor, on the step, and past the floor's edge as low as its underside.
    assert [expected[n][4] for n in (2, 6, 17)] == approx([1.65, 1.95, 0.65], abs=0.02)
    walks = archive.plain([{"pose": asdict(pose), "isFlying": False, "moves": moves}])
    found = in_javascript(archive, layout=layout_of(graph, {}, archive), walks=walks)["walks"]
    assert np.array(found[0]) == approx(np.array(expected), abs=2e-3)


def test_every_operation_agrees(in_javascript):
    t = ef.time
    v, limb = (
        maths.vec3(t, -2.5 * t, 0.3),
        ef.Object(ef.Box(), rotation=(t, 20 * t, -50), scale=t + 9),
    )
    for n in range(6):
        limb = animation.joint(limb, angle=n * t, axis=(1, n, 0), pivot=(n, 0, 1))
    ((_, matrix),) = leaves([limb])
    unary = "abs sign floor ceil round fract exp sin cos tan atan sinh tanh"
    values = [getattr(maths, name)(v) for name in unary.split()]
    values += [
        maths.sqrt(abs(v)),
        maths.log(abs(v)),
        maths.log2(abs(v)),
        maths.asin(v / 9),
        maths.acos(v / 9),
        v % 0.7,
        -v,
        v ** (t + 0.5),
    ]
    values += [
        maths.atan2(v, t),
        maths.min(v, t),
        maths.max(v, t),
        maths.where(v < t, v <= 0.3, v == t),
    ]
    values += [
        maths.cross(v, v.yzx) * maths.dot(v, v),
        (*maths.vec2(maths.random(v), maths.noise(v)), t),
    ]
    values += [maths.loop(lambda z: z * 1.5 + 1, v, 20, until=lambda z: maths.length(z) > 30)]
    values += [animation.keyframes({0: (n, 0, 1), 1: (2, n, 3), 3: (0, 0, n)}) for n in range(2)]
    table = Table.of(
        [
            *(maths.vec4(value, 1) for value in values),
            matrix,
            ef.maths.matrices.transform_point(matrix, v).xyzz,
        ]
    )
    assert set(OPERATIONS) <= {step.op for family in table.families for step in family.tape.steps}
    archive, times = Archive(), [-1.3, 0.5, 1, 2.5]
    found = in_javascript(archive, tables=archive.plain([(table, time) for time in times]))[
        "tables"
    ]
    assert np.array(found) == approx(np.array([table.evaluate({"time": time}) for time in times]))


def test_orthographic_views_half_way_through_a_portal_agree(in_javascript):
    graph, archive = PortalGraph(tilted_through_a_portal(0.5), 16 / 9), Archive()
    moments = [graph.values(time, {}) for time in (1, 1.9, 2, 2.1, 3)]
    found = in_javascript(archive, layout=layout_of(graph, {}, archive), moments=moments)["cameras"]
    ours = [numbers_of_pose(graph, graph.carried_camera(values, 0)) for values in moments]
    assert np.array(found) == approx(np.array(ours), abs=1e-5)
    assert [numbers[3] > 0 for numbers in ours] == [False, True, True, True, False]
