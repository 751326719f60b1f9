"""Fog, against exp(−distance / its own) along lines of sight that are worked out by hand."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from tests.support.optics import flat_on, pixel_directions

every = pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
EYE = ef.Camera((0, 0, 0), (0, 0, -1), 30)
BLUE, RED, GREEN = np.eye(3)[[2, 0, 1]]


def card(z, material, x=0.0, width=40.0):
    return ef.Object(ef.Rectangle((width, 40)), material, position=(x, 0, z))


def through(light, metres, fog=BLUE, distance=4):
    left = np.exp(-np.asarray(metres) / distance)[..., None]
    return left * light + (1 - left) * fog


def slants(width, height):
    """How much longer each pixel's ray is than the middle one."""
    return -1 / pixel_directions(width, height, EYE.fov)[..., 2]


def seen(scene, renderer, size=(12, 4), **options):
    samples = 256 if renderer == "path" else None
    return ef.render(scene, size, renderer=renderer, samples=samples, **options)


@every
def test_it_leaves_one_over_e_and_hides_the_background(renderer):
    fog = ef.Fog(BLUE, ef.Slider("distance", 9, min=1, max=9))
    scene = ef.Scene(card(-4, ef.Unlit(RED), x=-20), camera=EYE, background=GREEN, fog=fog)
    light = seen(scene, renderer, (13, 5), values={"distance": 4}).linear
    expected = through(RED, 4 * slants(13, 5))
    assert light[:, :6] == approx(expected[:, :6], abs=0.003)
    assert light[:, 6] == approx((expected[:, 6] + BLUE) / 2, abs=0.005)  # half covered: no halo
    assert light[:, 7:] == approx(0 * light[:, 7:] + BLUE, abs=1e-3)


@every
def test_each_space_has_its_own_in_a_mirror_too(renderer):
    """The left half looks through a portal, and the right half sees one in a mirror."""
    far = ef.Scene(card(-3, ef.Unlit(RED)), camera=EYE, fog=ef.Fog(GREEN, 6))
    ahead = ef.Opening((4, 4), position=(-2, 0, -2))
    behind = ef.Opening((20, 9), position=(0, 0, 1), rotation=(0, 180, 0))
    exits = (
        ef.Opening(size, rotation=(0, 180, 0), position=(0, 0, z), room=far)
        for size, z in (((4, 4), 0), ((20, 9), -1))
    )
    portals = map(ef.Portal, (ahead, behind), exits)
    near = ef.Scene(card(-2, ef.Mirror(1), x=2, width=4), portals, camera=EYE, fog=ef.Fog(BLUE, 4))
    light, slant = seen(near, renderer).linear, slants(12, 4)
    assert light[:, 7:] == approx(
        through(through(RED, 2 * slant, GREEN, 6), 5 * slant)[:, 7:], abs=0.006
    )
    assert light[:, :5] == approx(
        through(through(RED, 3 * slant, GREEN, 6), 2 * slant)[:, :5], abs=0.006
    )


@every
def test_mirrors_and_clear_things_add_up_their_distances(renderer):
    veil = ef.Unlit(GREEN, opacity=0.5)
    tinted = ef.Pbr((0.5, 1, 1), roughness=0, transmission=1, specular=0)
    fronts = [card(-1, m, x, 1) for x, m in ((-1, veil), (0, tinted), (1, ef.Mirror(1)))]
    walls = card(-3, ef.Unlit(RED)), card(6, ef.Unlit(RED))
    scene = ef.Scene(fronts, walls, camera=flat_on(1), ambient=0, fog=ef.Fog(BLUE, 12))
    left, middle, right = seen(scene, renderer, (9, 3)).linear[1, 1::3]
    behind = through(RED, 2, distance=12)
    assert left == approx(through((GREEN + behind) / 2, 6, distance=12), abs=0.01)
    assert middle == approx(through(behind * (0.5, 1, 1), 6, distance=12), abs=0.01)
    assert right == approx(through(RED, 13, distance=12), abs=0.01)


@every
def test_a_transparent_background_stays_clear(renderer):
    things = card(-4, ef.Unlit(RED, opacity=0.5), x=-20), card(-90, ef.ShadowCatcher(), width=400)
    scene = ef.Scene(things, camera=EYE, ambient=0, fog=ef.Fog(BLUE, 4))
    picture = seen(scene, renderer, transparent=True)
    assert picture.alpha[:, :6] == approx(0.5, abs=0.01)
    assert picture.linear[:, :6] == approx(through(RED, 4 * slants(12, 4))[:, :6] / 2, abs=0.01)
    assert np.dstack([picture.linear, picture.alpha])[:, 6:] == approx(0, abs=0.002)


def test_it_does_not_dim_the_lighting_and_may_vary_with_direction():
    fog = ef.Fog(lambda direction: -direction.z * BLUE, 4)
    scene = ef.Scene(card(-4, ef.Diffuse(RED)), camera=EYE, background=1, fog=fog)
    slant = slants(12, 4)
    assert seen(scene, "path").linear == approx(
        through(RED, 4 * slant, BLUE / slant[..., None]), abs=0.01
    )


def test_a_museums_fog_fills_the_rooms_that_have_none():
    def room(name, **options):
        return ef.Scene(card(-4, ef.Unlit(RED)), camera=EYE, name=name, **options)

    for options, color in (({}, BLUE), ({"fog": ef.Fog(GREEN, 4)}, GREEN)):
        museum = ef.Museum(room("Hall", **options), fog=ef.Fog(BLUE, 4))
        assert ef.render(museum, (1, 1), samples=1).linear[0, 0] == approx(
            through(RED, 4, color), abs=1e-3
        )


def test_mistakes_are_named():
    with pytest.raises(ef.SceneError, match="Fog distance must be a positive"):
        ef.Fog("white", 0)
    with pytest.raises(ef.SceneError, match=r"fog must be a Fog\(color, distance\)"):
        ef.Room(fog=20)
