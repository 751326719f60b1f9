"""What exists in both Python and JavaScript gives the same numbers for the same test vectors."""

import json
import shutil
import subprocess
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from conftest import require
from pytest import approx

import enfilade as ef
from enfilade import animation, maths
from enfilade.building.suite import Suite
from enfilade.live.canvas import Canvas
from enfilade.live.compiler import compile_stage
from enfilade.live.sights import Planner
from enfilade.maths.operations import OPERATIONS
from enfilade.maths.table import Table
from enfilade.outputs.web.archive import Archive
from enfilade.outputs.web.contents import layout_of
from enfilade.scene.camera import Pose
from enfilade.scene.nodes import leaves
from enfilade.walking import steering
from enfilade.walking.aiming import aim
from enfilade.walking.visitor import Visitor

UP = np.array([0.0, 1, 0])


def in_javascript(archive, **given):
    require(shutil.which("node"), "Node.js")
    command, texts = (
        ["node", Path(__file__).with_name("twins.js")],
        json.dumps(archive.texts(given)),
    )
    return json.loads(subprocess.check_output(command, input=texts, text=True))


@pytest.fixture(scope="module")
def suite():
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
    return Suite(ef.Museum(hall, shop, plan=[["Shop"], ["Hall"]], portals=portals), 16 / 9)


def test_walks_agree(suite):
    random, walks, expected, archive = np.random.default_rng(0), [], [], Archive()
    for number, angle in enumerate(np.radians(np.arange(3, 360, 15))):
        eye = np.array([0.1, 1.65, 0.2])
        pose = Pose(eye, eye + (np.sin(angle), 0, np.cos(angle)), UP, 60)
        visitor, moves = Visitor(suite, pose, is_flying=number % 5 == 4, is_solid=True), []
        for step in range(14):
            move = (
                random.normal() * 6,
                random.normal((0, 0, 3.5), 0.5),
                random.uniform(0.02, 0.25),
                step / 7,
            )
            visitor.pose = steering.turned(visitor.pose, move[0], 0)
            visitor.advance(move[1], move[2], suite.values(move[3], {}))
            view = visitor.view
            expected.append([view.space, visitor.scale, *view.position, *view.target, *view.up])
            moves.append(move)
        walks.append({"pose": asdict(pose), "isFlying": visitor.is_flying, "moves": moves})
    found = in_javascript(archive, layout=layout_of(suite, {}, archive), walks=archive.plain(walks))
    assert {(row[0], round(row[1], 1)) for row in expected} >= {(0, 1), (1, 1), (1, 1.2)}
    assert np.concatenate(found["walks"]) == approx(np.array(expected), abs=2e-3)


def test_views_through_portals_agree(suite):
    random, values, archive = np.random.default_rng(1), suite.values(0, {}), Archive()
    programs = [compile_stage(suite.stage(space), Canvas.of(4)) for space in range(2)]
    poses = [
        Pose(
            *random.uniform((-2.5, 0.5, -2.5), (2.5, 3, 2.5), (2, 3)),
            random.normal(UP, 0.3),
            70,
            3 if n < 4 else None,
            n % 2,
        )
        for n in range(30)
    ]

    def numbers_of(sight):
        yield from (sight.pose.space, *sight.window.flat, *sight.lens.matrix.flat)
        for outline in sight.outlines:
            yield from (outline.fade, *outline.triangles.flat)
            yield from numbers_of(outline.through) if outline.through else ()

    given = archive.plain({"programs": programs, "views": list(map(asdict, poses))})
    found = in_javascript(archive, layout=layout_of(suite, {}, archive), **given)["views"]
    planner = Planner(
        programs.__getitem__,
        lambda n: suite.gates(n, values),
        suite.depth,
        48,
        (320, 180),
        16 / 9,
        np.eye(4),
    )
    assert max(map(len, found)) > 150
    for pose, theirs in zip(poses, found, strict=True):
        visitors = [
            x for space, eye in sorted(suite.visitors(pose, values).items()) for x in (space, *eye)
        ]
        aimed = np.concatenate([[], *(aim(suite, pose, values) or {}).values()])
        assert theirs == approx([*numbers_of(planner.plan(pose)), *visitors, *aimed], abs=1e-4)


def test_every_operation_agrees():
    t = ef.time
    v, limb = (
        maths.vec3(t, -2.5 * t, 0.3),
        ef.Object(ef.Box(), rotation=(t, 20 * t, -50), scale=t + 9),
    )
    for n in range(6):
        limb = animation.joint(limb, angle=n * t, axis=(1, n, 0), pivot=(n, 0, 1))
    ((_, matrix),) = leaves([limb])
    unary = "abs sign floor ceil round exp sin cos tan atan"
    values = [getattr(maths, name)(v) for name in unary.split()]
    values += [
        maths.sqrt(abs(v)),
        maths.log(abs(v)),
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
            ef.maths.matrices.move_point(matrix, v).xyzz,
        ]
    )
    assert set(OPERATIONS) <= {step.op for family in table.families for step in family.tape.steps}
    archive, times = Archive(), [-1.3, 0.5, 1, 2.5]
    found = in_javascript(archive, tables=archive.plain([(table, time) for time in times]))[
        "tables"
    ]
    assert np.array(found) == approx(np.array([table.evaluate({"time": time}) for time in times]))
