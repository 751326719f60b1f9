"""A room's architecture: windows, niches, ceilings and the axis of its doors."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import museum
from enfilade.spaces.portal_graph import PortalGraph


def depth(*nodes, target, **options):
    camera = ef.Camera((0, 1.5, 0), target, up=(0, 1, 0.01), fov=0.01)
    return ef.render(ef.Room(*nodes, camera=camera, **options), (1, 1), show="depth").linear[
        0, 0, 0
    ]


@pytest.mark.parametrize("place", [(5, 1, 0), (-5, 1, 0), (0, 1, 5), (0, 1, -5)])
@pytest.mark.parametrize("arched", [True, False])
def test_a_niche_goes_into_its_wall(place, arched):
    niche = ef.Niche(place, depth=0.7, arched=arched)
    assert depth(niche, target=np.add(place, (0, 0.5, 0))) == approx(5.7, abs=1e-3)


def test_a_vault_is_as_high_as_the_room_at_its_crown():
    assert depth(target=(0, 9, 0), size=(8, 7, 9), ceiling="vaulted") == approx(5.5, abs=1e-3)


def test_the_sun_comes_in_only_by_a_window(renderer):
    """At 45 degrees: from the sill's edge, 1 m up and 0.09 m in, to the top of the glass."""
    camera = ef.Camera(
        (0, 1, 0.3), (0, 0, 0.3), up=(0, 0, -1), fov=2 * np.degrees(np.arctan(0.005))
    )
    window, sun = ef.Window((-5, 1, 0.3), (0.6, 2), arched=False), ef.SunLight((1, -1, 0))
    room = ef.Room(
        window, sun, floor=ef.Diffuse(1), ceiling="coffered", daylight=0, ambient=0, camera=camera
    )
    is_lit = ef.render(room, (1000, 1), renderer=renderer).linear[0, :, 0] > 0.5
    x = (np.flatnonzero(is_lit) + 0.5) / 100
    assert (x.min(), x.max()) == approx((1.09, 2.57), abs=0.05)


@pytest.mark.parametrize(
    ("recesses", "words"),
    [
        ([ef.Window((4, 1, 0))], "not on a wall. They are at x = ±5"),
        ([ef.Window((5, 3, 0))], "does not fit the east wall"),
        ([ef.Niche((4.8, 1, -5))], "does not fit the north wall"),
        ([ef.Window((5, 1, 0)), ef.Niche((5, 2, 1))], "overlap"),
    ],
)
def test_a_misplaced_recess_is_named(recesses, words):
    with pytest.raises(ef.SceneError, match=words):
        ef.Room(recesses)


def test_a_shading_model_of_one_s_own_gets_a_lamp(renderer):
    red_where_lit = ef.Shaded(lambda s, light: light.color * (1, 0, 0))
    room = ef.Room(
        ef.Object(ef.Sphere(), red_where_lit, position=(0, 1.5, 0)),
        camera=ef.Camera((0, 3, 2), (0, 1.5, 0)),
    )
    assert ef.render(room, (9, 9), renderer=renderer).linear[4, 4] @ (1, -1, 0) > 0.1


def test_a_door_keeps_to_the_axis_and_clear_of_a_window():
    rooms = ef.Room(name="A", axis=(2, 0)), ef.Room(ef.Window((0, 1, 5)), name="B")
    (in_a,), (in_b,) = ef.Museum(rooms, plan=[["B"], ["A"]]).doors
    assert in_a.foot == (2, 0, -5)
    assert abs(in_b.foot[0]) > 0.75 + 1.24


def test_from_the_start_one_sees_through_four_doors():
    scene = museum.scene("museum")
    graph, point = PortalGraph(scene, 1), np.array(scene.rooms[0].camera.position)
    space, names = 0, []
    for _ in range(4):
        links = graph.links(space, graph.values(0, {}))
        (link,) = (each for each in links if each.normal[2] > 0.9)
        assert point[0] == approx(link.center[0])
        space, point = link.to, link.exit[:3, 3]
        names.append(graph.scenes[space].name)
    assert names == ["Ray tracing", "Mirror ball", "Path tracing", "Julia sphere"]
