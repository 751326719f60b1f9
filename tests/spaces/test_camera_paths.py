"""Cameras that go through portals, against places worked out on paper and against doorways."""

import pickle

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade.offline.job import RenderJob
from enfilade.spaces.crossings import Motion
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.walking import steering
from enfilade.window.navigator import Navigator
from tests.spaces.test_portals import BEYOND, DOOR, rigid, unlit
from tests.support.journeys import JOURNEYS, aside, corridor, looking_ahead, tilted_through_a_portal
from tests.support.optics import levels_apart

RENDERERS = ["live", "whitted", "path"]


@pytest.mark.parametrize("name", JOURNEYS)
def test_a_camera_is_where_the_portals_put_it(name):
    scene, expected = JOURNEYS[name]
    graph = PortalGraph(scene, 1)
    for time, changes, space, position in expected:
        pose = graph.camera(graph.values(time, changes))
        assert (pose.space, *pose.position) == approx((space, *position), abs=1e-5), time


def test_a_frame_does_not_depend_on_those_before_it():
    scene = corridor(looking_ahead(3 * ef.maths.sin(ef.time) - ef.time % 11.3, x=0.4), roll=35)
    times, graph = np.random.default_rng(0).uniform(-60, 60, 12), PortalGraph(scene, 1)
    for time in times:
        alone, in_turn = (each.camera({"time": time}) for each in (PortalGraph(scene, 1), graph))
        assert (*alone.position, *alone.up) == (*in_turn.position, *in_turn.up)


def test_the_work_for_a_frame_does_not_grow_with_its_time(monkeypatch):
    counts, samples = [], Motion.samples
    monkeypatch.setattr(
        Motion, "samples", lambda self, at: counts.append(len(at)) or samples(self, at)
    )
    graph = PortalGraph(corridor(looking_ahead(-ef.time)), 1)

    def work(times):
        counts.clear()
        for time in times:
            graph.camera({"time": time})
        return sum(counts)

    first = work(np.arange(1, 161) / 2)
    assert work(80 + np.arange(1, 161) / 2) <= first
    assert work([1e6]) < 100_000 and work([1e9]) < 10


def test_a_camera_that_grows_without_end_is_an_error_only_from_then_on():
    ends = ef.Opening(2, (0, 0, -2)), ef.Opening(4, (0, 0, 2), (0, 180, 0))
    graph = PortalGraph(ef.Scene(ef.Portal(*ends), camera=looking_ahead(-ef.time)), 1)
    with pytest.raises(ef.SceneError, match="By time 7 the camera has gone through too many"):
        graph.camera({"time": 7})
    assert graph.camera({"time": 4.5}).scale == approx(4)


def doorway_and_portal(growth, **lens):
    """The camera reaches the plane at time 1."""
    eye = ef.maths.vec3(0.3 - 0.2 * ef.time, 0.1, 0.5 - 0.5 * ef.time)
    view = {"camera": ef.Camera(eye, eye + (-0.3, 0, -2), 50, **lens), "background": 0.1}
    exit = ((3, -2, 1), (20, 70, -40))
    there = rigid(*exit, growth) @ rigid(0, (0, 180, 0))
    far = ef.Scene(ef.Group(BEYOND, matrix=there), background=0.1)
    portal = ef.Portal(ef.Opening(DOOR), ef.Opening(np.multiply(DOOR, growth), *exit, far))
    return ef.Scene(BEYOND, **view), ef.Scene(portal, **view)


def assert_alike(scenes, times, **options):
    films = (ef.frames(scene, times, (48, 32), **options) for scene in scenes)
    for plain, carried in zip(*films, strict=True):
        assert plain.pixels.std() > 10 and (levels_apart(plain, carried) > 3).mean() < 0.01


@pytest.mark.parametrize("renderer", RENDERERS)
@pytest.mark.parametrize("growth", [1 / 32, 40])
def test_a_film_through_a_portal_is_one_through_a_doorway(renderer, growth):
    times = [2, 0.9, 1, 1 + 1e-7, 1.01]
    assert_alike(doorway_and_portal(growth), times, renderer=renderer, samples=1)


@pytest.mark.parametrize("samples", [None, 2])
def test_frames_that_are_begun_ahead_are_those_drawn_in_turn(samples):
    scene, times = doorway_and_portal(2)[1], [0, 2, 2, 0.9]
    ahead, in_turn = (
        [p.linear for p in ef.frames(scene, each, (48, 32), renderer="live", samples=samples)]
        for each in (times, iter(times))
    )
    assert np.array_equal(ahead, in_turn) and not np.array_equal(ahead[0], ahead[1])


@pytest.mark.parametrize("lens", [{"aperture": 0.3, "focus": 3}, {"orthographic": True}])
@pytest.mark.slow
def test_the_lens_changes_size_with_the_camera(lens):
    assert_alike(doorway_and_portal(0.2, **lens), [1.9], samples=16)


def test_no_part_of_a_lens_is_behind_the_opening():
    far = ef.Scene(background=1)
    camera = ef.Camera((0, 0, 1 - ef.time), (2, 0, -3 - ef.time), 10, aperture=0.4)
    scene = ef.Scene(ef.Portal(ef.Opening(9), ef.Opening(9, room=far)), camera=camera, background=0)
    for picture in ef.frames(scene, [0.98, 1, 1.02], (4, 4), samples=16):
        assert picture.linear == approx(1)


def test_a_corridor_fades_into_the_default_backdrop(renderer):
    ends = ef.Opening(2, (0, 0, -2)), ef.Opening(2, (0, 0, 2), (0, 180, 0))
    a, b = (
        ef.render(ef.Scene(nodes, camera=looking_ahead(1, fov=1)), (2, 2), renderer=renderer)
        for nodes in ([], ef.Portal(*ends))
    )
    assert a.linear.min() > 0.1 and b.linear == approx(a.linear, abs=0.005)


def test_a_shutter_may_be_open_during_a_crossing():
    assert_alike(doorway_and_portal(3), [1], samples=8, shutter=0.5)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_the_visitor_is_the_carried_eye_on_any_worker(renderer):
    portal = aside(None).portals
    scene = ef.Scene(portal, camera=looking_ahead(2 - ef.time), background=ef.visitor / 100)
    job = pickle.loads(pickle.dumps(RenderJob(scene, (2, 2), {"renderer": renderer, "samples": 1})))
    assert job.picture(12).linear[0, 0] == approx((0.5, 0, 0.1), abs=1e-3)


@pytest.mark.parametrize(("growth", "size"), [(1 / 64, 10), (1, 3000), (50, 3000)])
def test_the_near_plane_suits_whoever_comes_out_of_a_portal(growth, size):
    """The far scene's own camera looks at things of a `size` that has nothing to do with ours."""
    wall = unlit(ef.Rectangle(9 * growth), (0, 1, 0), 0, 0, 0.15 * growth)
    far = ef.Scene(wall, camera=ef.Camera((0, 0, size), (0, 0, 0)), background=0)
    z = 0.05 - ef.time
    scene = aside(ef.Camera((0, 0, z), (0, 0, z - 20)), exit=ef.Opening(2 * growth, room=far))
    for picture in ef.frames(scene, [0, 0.05, 0.1], (8, 8), renderer="live", samples=1):
        assert picture.linear[..., 1] == approx(1)


def test_the_window_follows_a_camera_through_and_takes_over_at_its_size():
    graph = PortalGraph(JOURNEYS["in a row"][0], 1)
    navigator = Navigator(graph, {"time": 0}, is_orbiting=False)
    navigator.follow_camera({"time": 4})
    assert (navigator.pose.space, navigator.pose.height) == (1, approx(1))
    navigator.move(np.array([0, 0, 1.0]), 1, {"time": 4})
    navigator.follow_camera({"time": 4})
    pose = navigator.pose
    assert (pose.space, pose.height, *pose.position) == approx((1, 1, 11.5, 0.1, 0))


def test_an_orbit_goes_through_a_portal_and_back():
    graph = PortalGraph(aside(ef.Camera((0, 0, 2), (0, 0, -2)), exit=ef.Opening(1, (50, 0, 0))), 1)
    navigator = Navigator(graph, {"time": 0}, is_orbiting=True)
    navigator.steer(steering.zoomed, 0.25, 4)
    assert (*navigator.pose.position, *navigator.pose.target) == approx(
        (50, 0, 0.5, 50, 0, 1), abs=1e-6
    )
    navigator.steer(steering.zoomed, 4, 4)
    assert navigator.pose.position == approx((0, 0, 2), abs=1e-6)


@pytest.mark.parametrize("dip", [0, 0.5])
def test_an_orthographic_view_goes_through_whole(renderer, dip):
    times = [1.5, 1.9, 1.99, 2, 2.01, 2.1, 2.5]
    for picture in ef.frames(tilted_through_a_portal(dip), times, (8, 8), renderer=renderer):
        assert np.abs(picture.linear - (0, 1, 0)).max() < 0.01
