"""The page's player, run in Node.js, asks the same of the GPU as Python's does."""

import json
import subprocess
from dataclasses import astuple
from pathlib import Path

import numpy as np
from pytest import approx

import enfilade as ef
from enfilade import maths
from enfilade.bake.lit_graph import LitGraph
from enfilade.live.player import Player
from enfilade.live.targets import RenderTargets
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.web.archive import Archive
from enfilade.web.contents import contents_3d
from tests.support.back_ends import node_command

SIZE = (320, 180)


def two_spaces():
    """With things to cull, coarsen, sort and redraw, and portals that see each other in mirrors."""
    beyond = ef.Scene(
        ef.Object(ef.Sphere(0.4), ef.Mirror(), position=(maths.sin(ef.time), 1, -1)),
        ef.Object(ef.Box(), position=(2, 0.5, 0)),
        ef.SunLight(),
        effect=lambda pixel: pixel.color.bgr,
    )
    return ef.Scene(
        [ef.Object(ef.Box(0.5), ef.Glass(), position=(x, 1, ef.time - x)) for x in (-1, 0, 1)],
        ef.Object(ef.Sphere(0.3), ef.Glass(), position=(0.5, 1, 0)),
        ef.Object(ef.Box((2, 2, 0.1)), ef.Mirror(), position=(0, 1.5, 3)),
        ef.Portal(
            ef.Opening((2, 3), (0, 1.5, -3)), ef.Opening((2.4, 3.6), (0, 1, -3), room=beyond)
        ),
        ef.Portal(ef.Opening(3, (-3, 1, 0), (0, 90, 0)), ef.Opening(3, (3, 1, 0), (0, -80, 0))),
    )


def numbers_of(item):
    for name in ("value", "count", "first", "instances", "first_instance"):
        yield from [getattr(item, name)] if hasattr(item, name) else ()
    yield from getattr(item, "scissor", None) or ()
    for draw in getattr(item, "draws", ()):
        yield from numbers_of(draw)


def test_both_players_write_the_same_numbers_and_run_the_same_commands(tmp_path):
    command = node_command(Path(__file__).with_name("frames.js"), tmp_path)
    scene, random, archive = two_spaces(), np.random.default_rng(1), Archive()
    graph, frames, expected = PortalGraph(scene, 16 / 9), [], []
    player = Player(graph, RenderTargets.of(4))
    player.runner.write = lambda _, numbers: expected[-1].extend(numbers.ravel().tolist())
    player.runner.run = lambda commands: expected[-1].extend(
        [len(commands), *(number for each in commands for number in numbers_of(each))]
    )
    for n in range(36):
        eye, target = random.uniform((-2.5, 0.5, -2.5), (2.5, 3, 2.5), (2, 3))
        up, height = random.normal((0, 1, 0), 0.3), 3 if n < 6 else None
        lengths = {"scale": (1, 1 / 32, 8)[n % 3], "setback": 0.7 * (n < 2)}
        pose = Pose(eye, target, up, 70, height, n % 2, **lengths)
        values, is_interactive = graph.values(n // 2 / 9, {}), n % 5 > 0
        frames.append((values, astuple(pose), is_interactive))
        expected.append([])
        player.draw(values, pose, SIZE, is_interactive=is_interactive, max_views=48)

    root = contents_3d(LitGraph(scene, 16 / 9, {}), {}, archive) | archive.plain(
        {"frames": frames, "size": SIZE}
    )
    texts = json.dumps([archive.index(root), "".join(archive.blobs())])
    found = json.loads(subprocess.check_output(command, input=texts, text=True))
    assert max(map(len, expected)) > 1000
    for theirs, ours in zip(found, expected, strict=True):
        assert theirs == approx(ours, rel=1e-5, abs=1e-4)
