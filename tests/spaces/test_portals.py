"""Portals against second routes to the same picture: plain doorways, and rooms laid in a row."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths, sdf
from enfilade.live.player import Player
from enfilade.live.targets import RenderTargets
from enfilade.spaces.portal_graph import PortalGraph
from tests.support.optics import levels_apart

SIZE = (96, 64)
DOOR = (1.6, 2.0)


def rigid(position, rotation, scale=1.0):
    """A placement, built here from three plain turns."""
    matrix = np.eye(4)
    for axis, angle in enumerate(np.radians(rotation)):
        turn, (i, j) = np.eye(4), ((axis + 1) % 3, (axis + 2) % 3)
        turn[[i, i, j, j], [i, j, i, j]] = (
            np.cos(angle),
            -np.sin(angle),
            np.sin(angle),
            np.cos(angle),
        )
        matrix = turn @ matrix
    matrix[:3, :3] *= scale
    matrix[:3, 3] = position
    return matrix


def unlit(shape, color, *position):
    return ef.Object(shape, ef.Unlit(color), position=position)


def wall(*, has_hole):
    """In the plane z = 0, and so wide that nothing is seen round it."""
    if not has_hole:
        return [unlit(ef.Box((400, 400, 0.5)), 0.3, 0, 0, -0.25)]
    x, y = np.divide(DOOR, 2) + 100
    return [unlit(ef.Rectangle(200), 0.3, *at, 0) for at in ((x, 0), (-x, 0), (0, y), (0, -y))]


def checks(s):
    return maths.fract(maths.floor(s.local * 1.3 + 0.11) * (0.37, 0.61, 0.83))


# What is seen through the doorway, in the space of its frame.
BEYOND = [
    unlit(ef.Rectangle(30), checks, 0, 0, -6),
    unlit(ef.Box((0.8, 1.2, 0.6)), checks, -0.6, -0.2, -1.5),
    unlit(ef.Box(0.5), "gold", 0.5, 0.4, -0.3),
    unlit(ef.Box((0.3, 0.3, 3)), "teal", 0.6, -0.7, -2),
]


def doorway_and_portal(random, eye, target, growth=1.0, **lens):
    entry = (random.uniform(-3, 3, 3), random.uniform(-180, 180, 3))
    exit = (random.uniform(-3, 3, 3), random.uniform(-180, 180, 3))
    here, there = rigid(*entry), rigid(*exit, growth) @ rigid(0, (0, 180, 0))
    eye, target = ((here @ (*point, 1))[:3] for point in (eye, target))
    camera = ef.Camera(eye, target, 60, random.normal(size=3), **lens)
    post = unlit(ef.Box((0.15, 3, 0.15)), "tomato", -0.3, 0, 0.6)
    plain = ef.Scene(
        ef.Group(wall(has_hole=True), post, BEYOND, matrix=here), camera=camera, background=0.1
    )
    # Behind the exit, where the carried camera is, are a wall and an obstacle.
    behind = [unlit(ef.Box((400, 400, 0.1)), "red", 0, 0, 0.05), unlit(ef.Box(1), "red", 0, 0, 0.7)]
    far = ef.Scene(ef.Group(BEYOND, behind, matrix=there), background=0.1)
    portal = ef.Portal(ef.Opening(DOOR, *entry), ef.Opening(np.multiply(DOOR, growth), *exit, far))
    near = ef.Group(wall(has_hole=False), post, matrix=here)
    return plain, ef.Scene(near, portal, camera=camera, background=0.1)


def differing(a, b, renderer, size=SIZE, samples=1):
    """The share of pixels in which two scenes differ."""
    pictures = [ef.render(scene, size, renderer=renderer, samples=samples) for scene in (a, b)]
    assert len(np.unique(pictures[0].pixels.reshape(-1, 3), axis=0)) > 2
    return (levels_apart(*pictures) > 2).mean()


@pytest.mark.parametrize("seed", range(3))
def test_a_portal_shows_what_a_doorway_would(renderer, seed):
    random = np.random.default_rng(seed)
    eye, target = random.uniform((-2, -1.5, 1), (2, 1.5, 3.5)), random.uniform(-0.5, 0.5, 3)
    scenes = doorway_and_portal(random, eye, target, growth=(1, 2.5, 0.3)[seed])
    assert differing(*scenes, renderer) < 0.002


@pytest.mark.parametrize("height", [0, 1e-7, 1e-4, 3e-3, 0.02])
@pytest.mark.parametrize("ahead", [(0.2, 0.1, -1), (1, 0, -0.6)])
@pytest.mark.slow
def test_an_eye_on_the_plane_sees_the_same(renderer, height, ahead):
    eye = np.array([0.1, 0.05, height])
    plain, portal = doorway_and_portal(np.random.default_rng(7), eye, eye + 2 * np.array(ahead))
    assert differing(plain, portal, renderer) < 0.004


def test_an_orthographic_camera_sees_through(renderer):
    random = np.random.default_rng(3)
    scenes = doorway_and_portal(random, (1, 0.6, 5), (0, 0, 0), 2, orthographic=True, height=3)
    assert differing(*scenes, renderer) < 0.002


def test_multisampled_edges_of_a_portal_are_those_of_a_doorway():
    scenes = doorway_and_portal(np.random.default_rng(1), (1, 0.5, 3), (0, 0, 0))
    assert differing(*scenes, "live", samples=None) < 0.01


def corridor(*things, **options):
    ends = ef.Opening(DOOR, (0, 0, -2)), ef.Opening(DOOR, (0, 0, 2), (0, 180, 0))
    options = {"camera": ef.Camera((0, 0, 1), (0, 0, 0), 50), "background": 0} | options
    return ef.Scene(ef.Portal(*ends), *things, **options)


@pytest.mark.parametrize(
    ("depth", "left"), [(1, [1, 1, 0]), (2, [1, 1, 1 / 2, 0]), (4, [1, 1, 1, 2 / 3, 1 / 3, 0])]
)
def test_the_corridor_fades_at_its_depth(renderer, depth, left):
    focus = 430  # pixels; a strip across the middle of the picture is enough
    camera = ef.Camera((0, 0, 1), (0, 0, 0), 2 * np.degrees(np.arctan(10.5 / focus)))
    scene = corridor(unlit(ef.Rectangle(0.12), 1, 0.5, 0, -1), camera=camera)
    light = ef.render(scene, (240, 21), renderer=renderer, samples=1, portal_depth=depth).linear
    columns = [int(120 + focus * 0.5 / (2 + 4 * n)) for n in range(len(left))]
    assert light[10, columns, 0] == approx(left, abs=0.01)


@pytest.mark.slow
def test_the_renderers_agree_on_the_endless_corridor():
    ends = ef.Opening(DOOR, (0, 1, -3)), ef.Opening(DOOR, (0, 1, 3), (0, 180, 0))
    room = ef.Room(
        ef.Portal(*ends),
        ef.Object(ef.Cone(0.3, 0.8), ef.Phong("teal"), position=(0.6, 0.4, -1)),
        ef.Object(ef.Box(0.4), ef.Diffuse("gold", opacity=0.5), position=(-0.1, 1.2, 0)),
        ef.Object(ef.Sphere(0.25), ef.Toon("tomato"), position=(-0.6, 1, -2)),
        ef.Object(sdf.torus(0.2, 0.06), position=(0.5, 1.6, 1.5), rotation=(70, 0, 0)),
        size=(5, 3, 6),
        camera=ef.Camera((0.2, 1.3, 1), (0, 1, -3), 40),
    )
    live, traced = (ef.render(room, (240, 160), renderer=r, samples=4) for r in ("live", "whitted"))
    assert ef.compare(live, traced).error < 1
    assert levels_apart(live, traced)[60:100, 100:140].mean() < 2


@pytest.mark.slow
def test_the_fade_does_not_jump_as_one_steps_through(renderer):
    def scene(z):
        camera = ef.Camera((0, 0, z), (0, 0, z - 1), 12)
        return corridor(unlit(ef.Box(0.3), 1, 0.3, 0, 0), camera=camera)

    assert differing(scene(-2 + 1e-4), scene(2 - 1e-4), renderer, (300, 100)) < 0.002


def test_from_behind_a_portal_does_not_exist(renderer):
    things, camera = ef.Group(BEYOND), ef.Camera((0, 0, 3), (0, 0, 0))
    portal = ef.Portal(ef.Opening(DOOR, (0, 0, 1), (0, 180, 0)), ef.Opening(DOOR, (50, 0, 0)))
    with_it, without = (ef.Scene(things, *p, camera=camera, background=0) for p in ([portal], []))
    assert differing(with_it, without, renderer) == 0


@pytest.mark.parametrize("seconds", [0, 0.3, 0.6])
@pytest.mark.slow
def test_a_thing_half_way_through_shows_on_both_sides(renderer, seconds):
    z = 0.3 - seconds - 0.5 * ef.time
    parts = (
        unlit(ef.Box((0.3, 0.3, 1.4)), checks, 0, 0, 0),
        unlit(ef.Box(0.2), "red", 0, 0.3, -0.55),
    )
    facing_each_other = (
        ef.Opening(DOOR, (-1.5, 0, 0), (0, 90, 0)),
        ef.Opening(DOOR, (1.5, 0, 0), (0, -90, 0)),
    )
    view = {"camera": ef.Camera((0, 0, 4), (0, 0, 0), 60), "background": 0}
    rod = ef.Group(parts, position=(z - 1.5, 0, 0), rotation=(0, 90, 0))
    scene = ef.Scene(ef.Portal(*facing_each_other), rod, **view)
    whole_rods = ef.Scene(rod, ef.Group(rod, position=(3, 0, 0)), **view)
    cut, whole = (
        ef.render(s, (192, 128), renderer=renderer, samples=1) for s in (scene, whole_rods)
    )

    # Between the openings, and through them, it looks whole; behind them there is nothing.
    assert (levels_apart(cut, whole)[:, 46:146] > 2).mean() < 0.001
    assert cut.linear[:, 60:96].any() and cut.linear[:, 96:132].any()
    assert not cut.linear[:, :42].any() and not cut.linear[:, 150:].any()


def test_a_mirror_shows_the_view_through_a_portal_when_traced():
    far = ef.Scene(background=(0, 1, 0))
    portal = ef.Portal(ef.Opening(DOOR, (0, 0, 3), (0, 180, 0)), ef.Opening(DOOR, room=far))
    glass = ef.Object(ef.Rectangle(2), ef.Glass(), position=(0, 0, 1))
    mirror = ef.Object(ef.Rectangle(2), ef.Mirror(0.5))
    camera = ef.Camera((0, 0, 2), (0, 0, 0), 1)
    alone, behind_glass = (
        ef.render(ef.Scene(portal, things, camera=camera, background=0), (2, 2), bounces=30)
        for things in (mirror, [mirror, glass])
    )
    assert alone.linear[0, 0] == approx((0, 0.5, 0))
    # Each trip to the mirror and back is one more term of a geometric series.
    assert behind_glass.linear[0, 0, 1] == approx(0.04 + 0.96**2 * 0.5 / (1 - 0.02), abs=2e-3)


def test_depth_is_measured_in_the_visitors_metres():
    far = ef.Scene(unlit(ef.Rectangle(9), 1, 0, 0, 6))
    portal = ef.Portal(ef.Opening(1), ef.Opening(3, room=far))
    scene = ef.Scene(portal, camera=ef.Camera((0, 0, 5), (0, 0, 0), 1))
    assert ef.render(scene, (1, 1), show="depth").linear[0, 0, 0] == approx(5 + 6 / 3, abs=1e-3)


def test_the_visitor_is_where_the_door_would_put_them(renderer):
    far = ef.Scene(background=(ef.visitor + 10) / 20)
    portal = ef.Portal(ef.Opening(1), ef.Opening(2, (1, 2, 3), (0, 90, 0), far))
    scene = ef.Scene(portal, camera=ef.Camera((0.1, 0, 4), (0, 0, 0), 1))
    light = ef.render(scene, (2, 2), renderer=renderer).linear[0, 0]
    assert 20 * light - 10 == approx((1 - 8, 2, 3 + 0.2), abs=0.02)


def test_only_what_can_be_seen_is_compiled_and_drawn(monkeypatch):
    box = unlit(ef.Box(), 1, 0, 0, 3)
    aside = unlit(ef.Cone(), 1, 9, 0, 3)
    ahead, behind = ef.Scene(box, aside), ef.Scene(box)
    scene = ef.Scene(
        ef.Portal(ef.Opening(0.5), ef.Opening(0.5, room=ahead)),
        ef.Portal(ef.Opening(1, (0, 0, 9), (0, 180, 0)), ef.Opening(1, room=behind)),
        camera=ef.Camera((0, 0, 4), (0, 0, 0)),
    )
    extracted, render_scene = set(), PortalGraph.render_scene
    monkeypatch.setattr(
        PortalGraph, "render_scene", lambda graph, n: extracted.add(n) or render_scene(graph, n)
    )
    graph = PortalGraph(scene, 1)
    player, passes = Player(graph, RenderTargets.of(1)), []
    player.runner.run = passes.extend
    values = graph.values(0, {})
    player.draw(values, graph.camera(values), (100, 100))
    assert len(extracted) == 2
    (inner,) = (command for command in passes if getattr(command, "scissor", None))
    assert inner.scissor[2] == approx(100 * 0.25 / 4 / np.tan(np.radians(25)), abs=4)
    bundles = [draw for draw in inner.draws if hasattr(draw, "draws")]
    assert [draw.count for bundle in bundles for draw in bundle.draws] == [36]


@pytest.mark.slow
def test_many_portals_that_all_see_each_other_end(renderer):
    spots = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
    portals = [
        ef.Portal(ef.Opening(0.95, (*at, -1)), ef.Opening(0.95, (*at, 1), (0, 180, 0)))
        for at in spots
    ]
    scene = ef.Scene(
        portals, camera=ef.Camera((0, 0, 0.9), (0, 0, 0)), background=0.5, portal_depth=8
    )
    assert ef.render(scene, (64, 64), renderer=renderer).linear == approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ef.Opening((0, 2)), "Opening size must be positive"),
        (lambda: ef.Opening(1, ef.visitor), "cannot depend on `visitor`"),
        (lambda: ef.Portal(ef.Opening((1, 2)), ef.Opening(1)), "same shape"),
        (lambda: ef.Portal(ef.Opening(), (1, 2)), "must be an Opening"),
        (lambda: ef.Group(corridor().portals), "straight into a Scene"),
        (lambda: ef.Scene(ef.Opening()), "Join two"),
        (lambda: corridor(portal_depth=0), "from 1 to 64"),
        (lambda: ef.render(ef.Scene(ef.Portal(ef.Opening(), ef.Opening(room="x")))), "no Museum"),
    ],
)
def test_mistakes_are_named(make, words):
    with pytest.raises(ef.SceneError, match=words):
        make()


@pytest.mark.parametrize(
    ("place", "values"),
    [
        ({"position": ef.Variable("spot", (0, 0, 9))}, {"spot": (0, 0, 0)}),
        ({"rotation": (0, ef.Slider("turn", 90, min=-90, max=90), 0)}, {"turn": 0}),
        ({"position": ef.visitor - (-3, 3, -4)}, {}),
    ],
)
@pytest.mark.slow
def test_anything_that_puts_a_thing_half_way_cuts_it(place, values):
    portal = ef.Portal(ef.Opening(1), ef.Opening(1, (3, 0, 0)))
    pictures = []
    for where, given in (({}, {}), (place, values)):
        rod = ef.Object(ef.Box((0.4, 0.4, 2)), ef.Unlit(), **where)
        scene = ef.Scene(portal, rod, camera=ef.Camera((-3, 3, -4), (1.5, 0, 0)), background=0)
        pictures.append(ef.render(scene, SIZE, samples=1, values=given))
    assert pictures[0].linear.any() and (levels_apart(*pictures) > 2).mean() < 0.001


def test_a_portal_may_grow_from_nothing(renderer):
    ends = ef.Opening(ef.time), ef.Opening(ef.time, room=ef.Scene(background=1))
    scene = ef.Scene(
        ef.Portal(*ends),
        unlit(ef.Sphere(0.1), 0, 0.5, 0, 0),
        camera=ef.Camera((0, 0, 3), (0, 0, 0)),
        background=0,
    )
    shut, ajar = ef.frames(scene, [0, 2], (9, 9), renderer=renderer)
    assert not shut.linear.any() and ajar.linear[4, 4] == approx(1)


def test_a_portal_on_a_ceiling_hides_the_skylight(renderer):
    ends = ef.Opening(2, (0, 5, 0), (90, 0, 0)), ef.Opening(2, room=ef.Scene(background=(0, 1, 0)))
    room = ef.Room(ef.Portal(*ends), camera=ef.Camera((0, 1, 0), (0, 5, 0), 10))
    assert ef.render(room, (2, 2), renderer=renderer).linear[0, 0] == approx((0, 1, 0))


def test_an_assembled_space_keeps_its_scenes_options():
    sky = ef.Environment(np.ones((2, 4, 3)), intensity=2)
    options = {"ambient": 0.25, "display": "filmic", "name": "Yard", "duration": 3.0}
    portal = ef.Portal(ef.Opening(), ef.Opening(position=(5, 0, 0)))
    scene = ef.Scene(portal, background=sky, effect=lambda pixel: 1 - pixel.color, **options)
    whole = PortalGraph(scene, 1).render_scene(0).scene
    assert {name: getattr(whole, name) for name in options} == options
    assert whole.environment is sky and whole.effect is scene.effect and not whole.portals


def test_the_nearest_rooms_are_counted_in_doors():
    rooms = [ef.Room(name=name) for name in "ABCDE"]
    graph = PortalGraph(ef.Museum(rooms, plan=[list("ABCDE")]), 1)
    assert graph.nearest(1, 9, [2]) == [1, 2, 0, 3, 4]
    assert graph.nearest(1, 2, [0]) == [1, 0]
