"""The rasteriser against the ray tracer, and the shape of its program."""

import dataclasses

import numpy as np
import pytest

import enfilade as ef
from enfilade import maths, museum
from enfilade.extract.render_scene import RenderScene
from enfilade.live.compiler import compile_scene
from enfilade.live.player import Player
from enfilade.live.render_graph import draws_in
from enfilade.live.targets import RenderTargets
from enfilade.spaces.portal_graph import PortalGraph
from tests.support.optics import interior, levels_apart, light_of

ROOM = ef.Scene(
    ef.Object(ef.Box((8, 4, 8)), ef.Diffuse((0.7, 0.6, 0.5)), position=(0, 2, 0)),
    ef.Object(ef.Cylinder(0.4, 1.5), ef.BlinnPhong("teal", 0.4, 20), position=(-1.2, 0.76, 0)),
    ef.Object(ef.Sphere(), ef.Phong("tomato", 0.5, 20), position=(0.2, 0.8, 0), scale=(1, 1.5, 1)),
    ef.Object(ef.Box(0.8), ef.Diffuse("gold"), position=(1.5, 0.6, 0), rotation=(20, 30, 0)),
    ef.PointLight((-2, 3, 2), intensity=5),
    ef.PointLight((1, 1.5, 1.5), "skyblue", 1.5),
    camera=ef.Camera((0, 1.7, 3.8), (0, 0.8, 0)),
    ambient=0.1,
)


@pytest.mark.parametrize("name", ["triangle", "spheres", "cube", "room"])
def test_live_agrees_with_whitted_away_from_edges_and_shadow_borders(name):
    scene = ROOM if name == "room" else museum.scene(name)
    live, traced = (
        ef.render(scene, (480, 270), renderer=r, samples=1) for r in ("live", "whitted")
    )
    # Edges and shadow borders are where the traced picture bends sharply.
    levels = np.pad(traced.pixels.astype(int), ((1, 1), (1, 1), (0, 0)), mode="edge")
    around = levels[2:, 1:-1] + levels[:-2, 1:-1] + levels[1:-1, 2:] + levels[1:-1, :-2]
    is_smooth = np.abs(around - 4 * levels[1:-1, 1:-1]).max(axis=-1) <= 4
    away = is_smooth & interior(is_smooth, 2)
    assert away.mean() > 0.75
    assert (levels_apart(live, traced)[away] > 1).mean() < 0.002
    assert ef.compare(live, traced).error < 0.4


@pytest.mark.parametrize(
    ("name", "error"), [("soft-shadows", 1.5), ("teapot", 1.5), ("reflections", 6)]
)
@pytest.mark.slow
def test_what_live_approximates_is_near_the_traced_picture(name, error):
    live, traced = (
        ef.render(museum.scene(name), (192, 108), renderer=r) for r in ("live", "whitted")
    )
    assert ef.compare(live, traced).error < error


@pytest.mark.slow
def test_a_rough_metal_reflects_its_surroundings_blurred():
    ball = ef.Object(ef.Sphere(), ef.Pbr(0.9, 1, 0.35))
    wall = ef.Object(ef.Rectangle(4), ef.Unlit((1, 0, 0)), position=(-2, 0, 0), rotation=(0, 90, 0))
    scene = ef.Scene(
        ball,
        wall,
        camera=ef.Camera((0, 0, 3), (0, 0, 0), 20),
        background=lambda d: maths.vec3(0, d.y > 0, 0.3),
    )
    live, traced = (light_of(scene, 48, renderer=r, samples=16) for r in ("live", "whitted"))
    assert np.abs(live - traced).mean() < 0.02


def test_shadows_stay_sharp_near_the_visitor_on_a_vast_floor():
    floor = ef.Object(ef.Box((400, 1, 400)), position=(0, -0.5, 0))
    post = ef.Object(ef.Box((0.1, 1, 0.1)), position=(0, 0.5, 0))
    scene = ef.Scene(
        floor, post, ef.SunLight((1, -1, 0)), camera=ef.Camera((0.5, 2, 2), (0.5, 0, 0))
    )
    live, traced = (
        ef.render(scene, (128, 128), renderer=r, samples=4) for r in ("live", "whitted")
    )
    assert ef.compare(live, traced).error < 0.5


def test_a_picture_larger_than_one_tile_has_no_seams():
    ramp = ef.Scene(
        ef.Object(
            ef.Rectangle(9), ef.Unlit(lambda s: maths.vec3(maths.fract(s.position.xy * 9) / 2, 0))
        ),
        camera=ef.Camera((0, 0, 1), (0, 0, 0), 0.5),
    )
    live, traced = (light_of(ramp, (4101, 6), renderer=r) for r in ("live", "whitted"))
    assert (np.abs(live - traced) > 0.002).mean() < 0.002


def swarm(count, speed=ef.time):
    cubes = [
        ef.Object(
            ef.Box(), ef.Phong((n / count, 0, 1)), position=(n, 0, 0), rotation=(n * speed, 0, 0)
        )
        for n in range(1, count + 1)
    ]
    return PortalGraph(ef.Scene(cubes, ef.SunLight(), background=0), 1)


def test_the_program_does_not_grow_with_the_number_of_moving_objects():
    def summary(program):
        tasks = program.schedules[0][0].before
        draws = draws_in(command for task in tasks for command in task.commands)
        return len(tasks), [draw.pipeline.shader.code for draw in dict.fromkeys(draws)]

    few, many = (
        summary(compile_scene(swarm(count).render_scene(0), RenderTargets.of(4)))
        for count in (3, 300)
    )
    assert few == many
    assert len(few[1]) == 2  # one draw for the shadow map, and one for the picture


def test_shadow_maps_are_drawn_again_only_when_something_moved():
    graph = swarm(3, ef.Slider("turn", 0, min=0, max=90))
    player = Player(graph, RenderTargets.of(4))
    counts, run = [], player.runner.run
    player.runner.run = lambda commands: run(counts.append(list(commands)) or counts[-1])
    for time, turn in [(0, 0), (1, 0), (2, 45)]:
        values = graph.values(time, {"turn": turn})
        player.draw(values, graph.camera(values), (8, 8))
    assert [len(commands) for commands in counts] == [4, 1, 4]


def test_a_program_is_plain_data():
    def kinds(value, seen):
        if id(value) in seen:
            return
        seen[id(value)] = value
        yield type(value)
        parts = value
        if dataclasses.is_dataclass(value):
            parts = [getattr(value, field.name) for field in dataclasses.fields(value)]
        if isinstance(parts, dict | list | tuple | frozenset):
            for part in parts.values() if isinstance(parts, dict) else parts:
                yield from kinds(part, seen)

    scene = ef.Scene(
        ef.Object(ef.Box(), ef.Glass(), position=(ef.time, 0, 0)), *museum.scene("teapot").nodes
    )
    found = set(kinds(compile_scene(RenderScene(scene, 1), RenderTargets.of(4)), {}))
    plain = (dict, list, tuple, frozenset, str, int, float, type(None), np.ndarray)
    assert {
        kind for kind in found if not (dataclasses.is_dataclass(kind) or issubclass(kind, plain))
    } == set()
    assert not any(
        kind.__module__.startswith(("wgpu", "enfilade.scene.materials")) for kind in found
    )


def test_a_closed_room_lets_in_neither_the_sun_nor_the_sky():
    things = (
        ef.Object(ef.Box((6, 3, 8))),
        ef.Object(ef.Sphere(), ef.Pbr(1, 1, 0.5), position=(0, 0, -2)),
    )
    camera = ef.Camera((0.5, 0, 3), (0, 0.2, 0), 70)
    scene = ef.Scene(things, ef.SunLight((-1, -1, 0.3)), camera=camera, background=1, ambient=0)
    assert light_of(scene, 128, renderer="live", samples=None).mean() < 1e-4
