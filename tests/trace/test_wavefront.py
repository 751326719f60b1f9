"""The wavefront runs with no host between its passes, in tiles that no driver's watchdog minds."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade.cpu.runner import CpuRunner
from enfilade.gpu.runner import Runner
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace import tiles
from enfilade.trace.whitted import Whitted


@pytest.fixture
def calls(monkeypatch):
    """Each time that the host ran a list, wrote to a buffer or read from one; with its size."""
    noted = []

    def note(kind, name, size_of):
        real = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda *a: noted.append((name, size_of(*a))) or real(*a))

    for kind in (Runner, CpuRunner):
        note(kind, "run", lambda _, commands: len(commands))
        note(kind, "write", lambda _, buffer, data: data.nbytes)
        note(kind, "read", lambda _, buffer, kind, count: count * np.dtype(kind).itemsize)
    monkeypatch.setattr(Runner, "wait", None)
    return noted


def test_all_of_a_paths_bounces_are_one_list_of_commands(traversal, calls):
    """In a closed room the light is a geometric series, so every bounce is seen to be taken."""
    walls = ef.Phong(0.6, 0, emission=0.2)
    scene = ef.Scene(ef.Object(ef.Sphere(5), walls), camera=ef.Camera((0, 0, 1)), background=0)
    picture = ef.render(scene, (4, 4), renderer="path", samples=16, bounces=3)
    assert picture.linear == approx(0.2 * sum(0.6**n for n in range(4)), rel=1e-3)
    names = [name for name, _ in calls]
    assert names[names.index("run") :] == ["run", "read", "read"]  # counters, then radiance


@pytest.mark.parametrize("renderer", ["whitted", "path"])
def test_rays_cross_portals_without_visiting_the_host(traversal, calls, renderer):
    beyond = ef.Scene(ef.Object(ef.Rectangle(50), ef.Unlit(0.25), position=(0, 0, 3)), background=0)
    portal = ef.Portal(ef.Opening(4), ef.Opening(4, room=beyond))
    scene = ef.Scene(portal, camera=ef.Camera((0, 0, 2), (0, 0, 0)), background=1)
    picture = ef.render(scene, (16, 16), renderer=renderer, samples=1)
    assert picture.linear == approx(0.25) and picture.stats.rays["portal"] == 256
    *counters, radiance = (size for name, size in calls if name == "read")
    assert max(counters) < 64 and radiance == 16 * 256
    assert max(size for name, size in calls if name == "write") < 32 * 256  # a ray has 32 bytes


def test_a_scene_that_needs_no_shadow_rays_is_not_held_to_their_queue(calls):
    ef.render(ef.Scene(ef.Object(ef.Sphere()), ambient=1), (8, 8), samples=4)
    assert [name for name, _ in calls].count("run") == 1


def test_rays_that_do_not_fit_a_rooms_shadow_queue_wait_their_turn():
    """The first room has no lamps, so its tile is far larger than the second's can be."""
    lamps = [ef.PointLight((0, 0, 1), intensity=0.002, falloff=False) for _ in range(200)]
    wall = ef.Object(ef.Rectangle(50), ef.Diffuse(1), position=(0, 0, 3))
    portal = ef.Portal(ef.Opening(4), ef.Opening(4, room=ef.Scene(wall, *lamps, ambient=0)))
    through = ef.Scene(portal, camera=ef.Camera((0, 0, 2), (0, 0, 0)), background=0)
    direct = ef.Scene(wall, *lamps, camera=ef.Camera((0, 0, -2), (0, 0, 0)), ambient=0)
    found, expected = (ef.render(s, (48, 48), samples=1).linear for s in (through, direct))
    assert expected.min() > 0.1 and found == approx(expected, rel=1e-3)


@pytest.mark.parametrize("renderer", ["whitted", "path"])
def test_a_picture_does_not_depend_on_its_tiles(renderer, monkeypatch):
    monkeypatch.setenv("ENFILADE_TRAVERSAL", "gpu")
    scene = ef.Scene(ef.Object(ef.Sphere(), ef.Glass()), ef.Object(ef.Plane(), position=(0, -1, 0)))
    usual = ef.render(scene, (80, 60), renderer=renderer, samples=1).linear
    monkeypatch.setattr(tiles, "_FIRST_RAYS", 1000)
    monkeypatch.setattr(tiles, "SECONDS", 0)
    assert (ef.render(scene, (80, 60), renderer=renderer, samples=1).linear == usual).all()


def test_a_window_hears_from_the_processor_often_however_dear_its_rays(monkeypatch):
    spent = [0.0]
    monkeypatch.setattr(tiles, "perf_counter", lambda: sum(spent))
    run = tiles.CpuTiles(is_interactive=True).run
    steps = run(1 << 17, 1, 1 << 15, lambda _, part: spent.append(2e-5 * (part.stop - part.start)))
    gaps = np.diff([sum(spent) for _ in steps])
    assert sum(spent) == approx(2e-5 * (1 << 17)) and 0.1 < gaps.max() < 0.25


@pytest.mark.parametrize(("dearest", "max_tiles"), [(1e-9, 10), (3e-5, 200)])
def test_no_tile_is_long_though_the_cost_differs_from_place_to_place(dearest, max_tiles):
    """On a pretended clock: the upper half of the picture is cheap sky, and the rest a fractal."""
    costs = np.repeat([1e-9, dearest], 1 << 19)
    visits, spent = np.zeros(len(costs)), []

    def trace(_, tile):
        visits[tile] += 1
        spent.append(costs[tile].sum())
        return spent[-1]

    fractions = list(tiles.GpuTiles().run(len(costs), 1, 1 << 19, trace))
    assert (visits == 1).all() and fractions[-1] == 1
    assert max(spent) <= tiles.SECONDS and len(spent) <= max_tiles


def test_refining_for_the_window_converges_on_the_still(traversal):
    scene = ef.Scene(ef.Object(ef.Sphere()), ef.Object(ef.Plane(), position=(0, -1, 0)))
    graph, light = PortalGraph(scene, 1), np.full((12, 12, 3), 5, np.float32)
    values = graph.values(0, {})
    steps = list(Whitted(graph, (12, 12), 1, space=0).refine(values, graph.camera(values), light))
    assert steps == sorted(steps) and steps[-1] == 64
    assert light == approx(ef.render(scene, (12, 12), samples=64).linear, abs=0.04)
