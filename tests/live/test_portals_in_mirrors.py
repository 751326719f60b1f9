"""Portals in flat and curved mirrors, against Whitted's tracer, which follows each ray through."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths
from enfilade.live.player import Player
from enfilade.live.stills import LiveStills
from enfilade.live.targets import RenderTargets
from enfilade.spaces.portal_graph import PortalGraph
from tests.support.optics import light_of

AHEAD = ef.Camera((0.2, 0.1, 1), (0, 0, -2), fov=50)
MIRROR = ef.Object(ef.Box((3, 3, 0.1)), ef.Mirror(0.8), position=(0, 0, -2))
BALL = ef.Object(ef.Sphere(0.5), ef.Mirror(0.8), position=(0, 0, -0.3))


def card(color, *position):
    """It has no back, so it shows only if a mirrored view culls the right side."""
    paint = ef.Unlit(color)
    sheet = ef.Object(ef.Rectangle(2), paint, sides="front")
    return ef.Group(sheet, position=position, rotation=(0, 180, 0))


def door_behind_the_eye(*things):
    beyond = ef.Scene(card((1, 0, 0), 1, 0.5, 1), *things, background=(0, 0, 1))
    return ef.Portal(ef.Opening(4, (0, 0, 2), (0, 180, 0)), ef.Opening(4, room=beyond))


def both(scene, **options):
    return (light_of(scene, 48, renderer=r, samples=1, **options) for r in ("live", "whitted"))


def differing(a, b):
    return (np.abs(a - b).max(axis=-1) > 0.03).mean()


@pytest.mark.parametrize("orthographic", [False, True])
def test_a_flat_mirror_shows_the_space_beyond_a_portal(orthographic):
    camera = ef.Camera((0.2, 0.1, 1), (0, 0, -2), fov=50, orthographic=orthographic)
    live, traced = both(ef.Scene(MIRROR, door_behind_the_eye(), camera=camera, background=0.1))
    assert min((traced[..., channel] > 0.7).mean() for channel in (0, 2)) > 0.04
    assert differing(live, traced) < 0.005


def test_a_polished_floor_shows_a_corridor_to_its_full_depth_in_every_view():
    ends = ef.Opening((3, 4), (0, 2, -2)), ef.Opening((3, 4), (0, 2, 2), (0, 180, 0))
    paint = ef.Unlit(lambda s: maths.where(s.reflected, (0, 1, 0), (1, 0, 0)))
    scene = ef.Scene(
        ef.Portal(*ends),
        ef.Object(ef.Plane(), ef.Mirror(0.7)),
        ef.Object(ef.Box((0.4, 3, 0.2)), paint, position=(0.9, 1.5, -1)),
        camera=ef.Camera((-0.5, 1, 1.5), (0.3, 0.2, -2), fov=50),
        background=0.3,
    )
    assert differing(*both(scene)) < 0.005


def test_mirrors_and_portals_take_turns_and_an_effect_is_applied_once():
    """The eye sees a mirror, a portal, a second mirror and a second portal."""
    last = ef.Scene(background=(0, 1, 0))
    onward = ef.Portal(ef.Opening(4, (4, 0, 3), (0, -90, 0)), ef.Opening(4, room=last))
    turning = ef.Object(ef.Rectangle(4), ef.Mirror(0.5), position=(0, 0, 3), rotation=(0, 135, 0))
    door = door_behind_the_eye(turning, onward)
    scene = ef.Scene(MIRROR, door, camera=AHEAD, background=0.1, effect=lambda p: p.color.gbr)
    live, traced = both(scene)
    assert np.isclose(traced, (0.4, 0, 0), atol=0.01).all(axis=-1).sum() > 20
    assert differing(live, traced) < 0.005


def test_a_mirror_ball_shows_the_space_beyond_as_it_is_in_each_frame():
    rising = card((0, 1, 0), -1, 100 * (1 - ef.time), 1)
    scene = ef.Scene(BALL, door_behind_the_eye(rising), camera=AHEAD, background=0.1)
    graph = PortalGraph(scene, 1)
    film = LiveStills(graph, (48, 48), 1)
    for time in (0, 1):
        values = graph.values(time, {})
        live = film.render(values, graph.camera(values), lambda _: None).picture.linear
        traced = light_of(scene, 48, renderer="whitted", samples=1, time=time)
        areas = [(light > 0.4).sum(axis=(0, 1)) for light in (live, traced)]
        assert areas[0] == approx(areas[1], rel=0.25) and (areas[1][1] > 10) == time


def ball_and_far_door(beyond, camera=AHEAD):
    far_door = ef.Portal(ef.Opening(6, (0, 0, 12), (0, 180, 0)), ef.Opening(6, room=beyond))
    return ef.Scene(BALL, far_door, camera=camera, background=0.1)


def test_a_small_portal_in_a_mirror_ball_is_as_at_the_last_whole_second():
    scene = ball_and_far_door(ef.Scene(background=maths.mix((0, 1, 0), (1, 0, 0), ef.time)))
    options = {"size": (96, 96), "renderer": "live", "samples": 1}
    start, soon, later, back = (p.linear for p in ef.frames(scene, [0, 0.9, 1.5, 0.5], **options))
    assert (start[..., 1] > 0.4).sum() == (later[..., 0] > 0.4).sum() > 4
    assert (soon == start).all() and (back == start).all()
    assert (later == ef.render(scene, time=1.5, **options).linear).all()


@pytest.mark.parametrize("changing", ["portal", "visitor"])
def test_a_far_room_in_a_mirror_ball_does_not_depend_on_the_frames_before(changing):
    blue = ef.Opening(6, room=ef.Scene(background=(0, 0, 1)))
    sliding = ef.Portal(ef.Opening(6, (8 * ef.time - 4, 0, 3), (0, 180, 0)), blue)
    beyond = {
        "portal": ef.Scene(sliding, background=(0, 1, 0)),
        "visitor": ef.Scene(background=maths.vec3(0, 1, maths.abs(ef.visitor.x))),
    }[changing]
    scene = ball_and_far_door(beyond, ef.Camera((ef.time, 0.1, 1), (0, 0, -2), fov=50))
    options = {"size": (96, 96), "renderer": "live", "samples": 1}
    _, later = ef.frames(scene, [0, 0.5], **options)
    assert (later.linear.max(axis=-1) > 0.4).sum() > 4
    assert (later.linear == ef.render(scene, time=0.5, **options).linear).all()


def test_a_series_in_a_mirror_ball_is_asked_only_for_its_present_frame():
    """No other is sent to a cluster's workers."""
    asked = []
    points = ef.Points(ef.Series(lambda n: asked.append(n) or np.array([[n % 2, 0, 2.0]]), 30), 0.5)
    scene = ball_and_far_door(ef.Scene(ef.Object(points), ambient=0.2))
    ef.render(scene, (32, 32), renderer="live", samples=1, time=100.5)
    assert {n for n in asked if n >= 3000} == {3015}


def test_a_mirror_that_sees_no_portal_opens_no_other_space():
    ahead = ef.Opening(1, (9, 0, -2), (0, 180, 0))
    portal = ef.Portal(ahead, ef.Opening(1, room=ef.Scene()))
    graph = PortalGraph(ef.Scene(MIRROR, BALL, portal, camera=AHEAD), 1)
    player, values = Player(graph, RenderTargets.of(1)), graph.values(0, {})
    player.runner.run = lambda _: None
    player.draw(values, graph.camera(values), (8, 8))
    assert player.visible_spaces == {0}
