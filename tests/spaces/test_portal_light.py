"""Light through a portal, against light through the same plain doorway."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths

GREY = ef.Diffuse(0.6)


def half(side, *, has_hole):
    """A room 3 m each way, on one side of a wall at z = 0 that may have a doorway."""

    def sheet(size, position, rotation=(0, 0, 0)):
        return ef.Object(ef.Rectangle(size), GREY, position=position, rotation=rotation)

    z = 1.5 * side
    sheets = [sheet(3, (0, 0, z), (90, 0, 0))]
    if side > 0:  # the far side is a yard, with only a floor
        sheets += [sheet(3, (0, 3, z), (90, 0, 0)), sheet(3, (0, 1.5, 2 * z))]
        sheets += [sheet(3, (x, 1.5, z), (0, 90, 0)) for x in (-1.5, 1.5)]
    if not has_hole:
        return [*sheets, sheet(3, (0, 1.5, 0))]
    return [*sheets, sheet((1, 1), (0, 2.5, 0)), *(sheet((1, 3), (x, 1.5, 0)) for x in (-1, 1))]


def sunny(direction):
    return 0.3 + 400 * maths.exp(400 * (maths.dot(direction, (0.196, 0.588, -0.784)) - 1))


LIGHTS = {
    "lamp": lambda k: ([ef.PointLight((0.4, 2.4, -1.6), intensity=9 * k * k, radius=0.1 * k)], 0),
    "sun": lambda k: ([ef.SunLight((-0.2, -0.7, 1), intensity=3)], 0),
    "ball": lambda k: (
        [ef.Object(ef.Sphere(0.1), ef.Emissive(1, 900), position=(0.4, 2.4, -1.6))],
        0,
    ),
    "sheet": lambda k: (
        [ef.Object(ef.Rectangle(2), ef.Emissive(1, 9), position=(0, 1.8, -1.5))],
        0,
    ),
    "sky": lambda k: ([], sunny),
}
CAMERA = ef.Camera((1.2, 2.4, 0.3), (-0.3, 0.2, 2), 70)
POST = ef.Object(ef.Box((0.15, 1.5, 0.15)), GREY, position=(0.1, 0.75, -0.4))


def pictures(scene):
    options = {"renderer": "path", "samples": 32, "bounces": 5}
    return np.array(
        [ef.render(scene, (32, 32), seed=n, **options).linear[..., 0] for n in range(8)]
    )


def assert_same_light(plain, through):
    runs = np.array([pictures(plain), pictures(through)])
    assert runs[0].mean() > 0.03
    assert runs[1].mean() == approx(runs[0].mean(), rel=0.015)
    blocks = runs.reshape(2, 8, 8, 4, 8, 4).mean(axis=(3, 5))
    noise = np.sqrt(blocks.var(axis=1, ddof=1).sum(axis=0) / 8) + 0.005 * blocks[0].mean(axis=0)
    assert np.abs((blocks[0] - blocks[1]).mean(axis=0) / noise).max() < 5
    assert runs[1].var(axis=0).mean() < 2 * runs[0].var(axis=0).mean()


@pytest.mark.parametrize("kind", LIGHTS)
@pytest.mark.slow
def test_light_through_a_portal_is_light_through_a_doorway(kind):
    things, sky = LIGHTS[kind](1)
    rooms = half(1, has_hole=True), half(-1, has_hole=False)[:1]
    plain = ef.Scene(*rooms, POST, things, camera=CAMERA, background=sky)

    # The far side is elsewhere and larger; and turned, unless its sky would have to turn too.
    scale, turn = 2.5, 0 if kind == "sky" else 70
    yard = ef.Group(half(-1, has_hole=False), POST, LIGHTS[kind](scale)[0], scale=scale)
    far = ef.Scene(
        ef.Group(yard, position=(9, 0, 0), rotation=(0, turn, 0)), background=sky, camera=CAMERA
    )
    exit = ef.Opening((scale, 2 * scale), (9, scale, 0), (0, 180 + turn, 0), far)
    portal = ef.Portal(ef.Opening((1, 2), (0, 1, 0)), exit)
    assert_same_light(plain, ef.Scene(half(1, has_hole=False), portal, camera=CAMERA, background=0))


@pytest.mark.parametrize("kind", ["lamp", "ball"])
@pytest.mark.slow
def test_light_passes_two_portals_in_a_row(kind):
    things, _ = LIGHTS[kind](1)
    plain = ef.Scene(half(1, has_hole=True), things, camera=CAMERA, background=0)

    far = ef.Scene(things, half(-1, has_hole=False)[1:], camera=CAMERA, background=0)
    onward = ef.Portal(
        ef.Opening((1.1, 2.2), (0, 1, -0.001)),
        ef.Opening((1.1, 2.2), (0, 1, -0.001), (0, 180, 0), far),
    )
    between = ef.Scene(onward, camera=CAMERA, background=0)
    portal = ef.Portal(
        ef.Opening((1, 2), (0, 1, 0)), ef.Opening((1, 2), (0, 1, 0), (0, 180, 0), between)
    )
    assert_same_light(plain, ef.Scene(half(1, has_hole=False), portal, camera=CAMERA, background=0))


@pytest.mark.parametrize("shadows", [True, False])
def test_a_portal_hides_the_lamp_behind_it_and_shows_one_in_its_own_room(shadows):
    floor, camera = ef.Object(ef.Plane(), ef.Diffuse(1)), ef.Camera((0, 0.2, 0), (0, 0, 0), 0.5)
    portal = ef.Portal(ef.Opening(1, (0, 1, 0), (90, 0, 0)), ef.Opening(1, (50, 1, 0), (-90, 0, 0)))
    lamps = (
        ef.PointLight((0, 2, 0), (4, 0, 0)),
        ef.SpotLight((50, 3, 0), (0, 9, 0), shadows=shadows),
    )
    scene = ef.Scene(floor, portal, lamps, camera=camera, background=0)
    light = ef.render(scene, (4, 4), renderer="path", samples=16, bounces=1).linear
    assert light.mean(axis=(0, 1)) == approx((0, 1, 0), abs=0.01)


@pytest.mark.parametrize("lamps", [1, 6])
def test_lamps_shine_down_a_row_of_portals_among_many_others(lamps):
    # Each portal takes 100 m out of the way along z, and moves it a little to the side.
    row = [
        ef.Portal(
            ef.Opening(2, (0.5 * n, 0, 101 * n + 1), (0, 180, 0)),
            ef.Opening(2, (0.5 * n + 0.5, 0, 101 * n + 101)),
        )
        for n in range(4)
    ]
    others = [ef.Portal(*(ef.Opening(1, (x, y, 0)) for x in (20, 30))) for y in (0, 5, 10)]
    lights = [ef.PointLight((2 + 0.1 * n, 0, 405), intensity=25) for n in range(lamps)]
    lights += [ef.SunLight((0, 0, -1), (1, 0, 0)), ef.PointLight((9, 0, 405), intensity=99)]
    lids = [ef.Object(ef.Rectangle(40), GREY, position=(0, 0, 101 * n + 2)) for n in range(4)]
    camera = ef.Camera((0, 0, 0.5), (0, 0, 0), 0.1)
    paper = ef.Object(ef.Rectangle(0.5), ef.Diffuse(1))
    scene = ef.Scene(paper, lids, row, others, lights, camera=camera, portal_depth=8)
    light = ef.render(scene, (4, 4), renderer="path", samples=4096, bounces=1).linear
    expected = sum(125 / (25 + (0.1 * n) ** 2) ** 1.5 for n in range(lamps))
    assert light.mean(axis=(0, 1)) == approx((expected + 1, expected, expected), rel=0.02)
