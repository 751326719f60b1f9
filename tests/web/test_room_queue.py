"""When a page prepares each room, on a simulated device in Node.js."""

import json
import subprocess
from pathlib import Path

import pytest

import enfilade as ef
from enfilade.bake.lit_graph import LitGraph
from enfilade.web.archive import Archive
from enfilade.web.contents import contents_3d
from tests.support.back_ends import node_command

pytestmark = pytest.mark.slow
STARTING = {"frames": 1}


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """After each phase of a visit: the rooms that are ready, and the most warmings in a frame."""
    command = node_command(Path(__file__).with_name("rooms.js"), tmp_path_factory.mktemp("node"))
    looks = {"A": ef.Unlit(1), "B": ef.Phong(), "C": ef.Pbr()}
    rooms = [ef.Room(ef.Object(ef.Box(), look), name=name) for name, look in looks.items()]
    archive = Archive()
    graph = LitGraph(ef.Museum(rooms, plan=[["A", "B", "C"]], start="C"), 16 / 9, {})
    root = contents_3d(graph, {}, archive)
    texts = [archive.index(root), "".join(archive.blobs())]

    def run(warming_seconds, *phases):
        given = json.dumps([*texts, warming_seconds, phases])
        found = json.loads(subprocess.check_output(command, input=given, text=True))
        return [(each["ready"], each["most"]) for each in found]

    return run


def test_a_fast_device_prepares_the_nearest_first_a_step_in_each_frame(visit):
    walking = {"frames": 100, "isWalking": True}
    first, tracing, later = visit(0.002, STARTING, walking | {"isTracing": True}, walking)
    assert first[0] == [2] and tracing == ([2], 0) and later == ([2, 1, 0], 1)


def test_a_slow_device_holds_up_no_frame_of_a_walk(visit):
    walking, standing = {"frames": 300, "isWalking": True}, {"frames": 300}
    _, *found = visit(1, STARTING, walking, standing | {"isAnimating": True}, standing)
    assert found == [([2], 0), ([2, 1], 1), ([2, 1, 0], 1)]
