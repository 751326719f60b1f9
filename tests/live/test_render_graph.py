"""What the render graph derives from small graphs, and what the executor then runs."""

from dataclasses import replace

import numpy as np
import pytest

import enfilade as ef
from enfilade import maths
from enfilade.gpu.descriptors import Buffer, ComputePipeline, Dispatch, RenderPass, Texture, View
from enfilade.gpu.shaders import generated, shader
from enfilade.live.compiler import compile_scene
from enfilade.live.passes import blit
from enfilade.live.player import Player
from enfilade.live.program import Task
from enfilade.live.render_graph import RenderGraph
from enfilade.live.targets import DRAWN_AND_READ, LIGHT_FORMAT, RenderTargets
from enfilade.live.time_slicing import TimeSlicer
from enfilade.spaces.portal_graph import PortalGraph


def images(count, size=(4, 4, 1)):
    return [View(Texture(LIGHT_FORMAT, DRAWN_AND_READ, size)) for _ in range(count)]


@pytest.fixture
def graph():
    return RenderGraph(RenderTargets.of(1))


def compiled(graph, *shown, cluster_of=None):
    """The tasks that it takes to show some images, less the last, which shows them."""
    output = [blit(image, *images(1)) for image in shown]
    clusters = dict(zip((each.draws[0] for each in output), cluster_of or (), strict=False))
    (tasks,) = graph.compile([output], clusters)
    assert tasks[-1].commands == tuple(output)
    return tasks[:-1]


def test_passes_are_put_in_order_and_those_that_nothing_reads_are_dropped(graph):
    a, b, c, d, unused = images(5)
    last, middle, first = blit(c, d), blit(b, c), blit(a, b)
    for command in (last, blit(b, unused), first, middle):
        graph.add([command])
    assert [task.commands for task in compiled(graph, d)] == [(first,), (middle,), (last,)]


def test_inputs_flow_forward_through_images_and_clusters_flow_back(graph):
    a, shared, left, right = images(4)
    graph.add([blit(a, shared)], ["time"])
    graph.add([blit(shared, left)], ["slider"])
    graph.add([blit(shared, right)])
    tasks = compiled(graph, left, right, cluster_of=[3, 5])
    assert [(task.inputs, task.clusters) for task in tasks] == [
        (("time",), (3, 5)),
        (("slider", "time"), (3,)),
        (("time",), (5,)),
    ]
    assert compiled(graph, left, right, cluster_of=[3])[0].clusters is None


def test_a_buffer_orders_its_readers_without_making_them_stale(graph):
    filling = shader(generated("@group(0) @binding(0) var<storage, read_write> rows: array<u32>;"))
    rows, (a, b) = Buffer("STORAGE|VERTEX", 16), images(2)
    draw = replace(blit(a, b).draws[0], vertices=(rows,))
    graph.add([RenderPass((draw,), b)], ["slider"])
    for name in ("time", "visitor"):  # each fills its own part
        graph.add([Dispatch(ComputePipeline(filling), (filling.bind(rows=rows),), 1)], [name])
    assert [task.inputs for task in compiled(graph, b)] == [("time",), ("visitor",), ("slider",)]


def test_an_image_of_the_pictures_size_is_drawn_for_every_view_and_so_are_its_readers(graph):
    (a, c), (b,) = images(2), images(1, size=None)
    graph.add([blit(a, b)])
    graph.add([blit(b, c)])
    assert [task.inputs for task in compiled(graph, c)] == [None, None]


def test_transients_are_shared_between_passes_but_not_within_one(graph):
    source, *results = images(3)
    used = []
    for result in results:
        one, two = (graph.transient(LIGHT_FORMAT, 4) for _ in range(2))
        graph.add([blit(source, one), blit(one, two), blit(two, result)], can_wait=True)
        used.append((one, two))
    assert used[0] == used[1] and one is not two
    # The second does not depend on the first, and no frame may end while a transient is live.
    assert [len(task.commands) for task in compiled(graph, results[1])] == [3]


def test_time_slicing_runs_every_task_in_turn_at_the_rate_that_a_view_has_earned():
    tasks = [Task(n, (None,) * (1 + n % 3), can_wait=True) for n in range(6)]  # 12 commands
    slicer, always = TimeSlicer(), Task(6, (None,))
    frames = [slicer.slice([*tasks, always], range(7), coverage=1 / 48) for _ in range(120)]
    assert all(frame[-1] is always for frame in frames)
    assert [task for frame in frames for task in frame[:-1]] == tasks * 10
    assert slicer.slice(tasks, [], coverage=0) == tasks  # what has never been drawn cannot wait


def test_a_probe_is_drawn_only_while_its_moving_mirror_ball_is_in_view():
    ball = ef.Object(ef.Sphere(), ef.Mirror(), position=(40 * maths.floor(ef.time), 0, 0))
    camera = ef.Camera((0, 0, 4), (0, 0, 0))
    graph = PortalGraph(ef.Scene(ball, ef.PointLight((0, 3, 3), shadows=False), camera=camera), 1)
    player, runs = Player(graph, RenderTargets.of(1)), []
    player.runner.run = runs.append
    for time in (1, 0):
        values = graph.values(time, {})
        player.draw(values, graph.camera(values), (8, 8))
    hidden, seen = runs
    assert len(hidden) == 1 and not hidden[0].draws and len(seen) > 12


@pytest.mark.parametrize("steps", [1, None])
def test_a_warm_up_changes_no_picture_even_if_it_is_abandoned(steps):
    things = ef.Object(ef.Sphere(), ef.Mirror()), ef.Object(ef.Box(5), position=(0, -3.2, 0))
    graph, targets = PortalGraph(ef.Scene(things, ef.SunLight()), 1), RenderTargets.of(1)
    values, program = graph.values(0, {}), compile_scene(graph.render_scene(0), targets)

    def picture(player):
        player.draw(values, graph.camera(values), (16, 16))
        return player.runner.read_texture(targets.picture.texture)

    cold, warm = (Player(graph, targets, lambda _: program) for _ in range(2))
    expected = picture(cold)
    for player in (warm, cold):
        for step, _ in enumerate(player.warm_up(0, program, values), start=1):
            if step == steps:
                break
    assert np.array_equal(cold.runner.read_texture(targets.picture.texture), expected)
    assert expected.std() > 0.01 and np.array_equal(picture(warm), expected)
