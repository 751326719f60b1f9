"""ShadowCatcher and transparent backgrounds in the two tracers, against closed forms."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from tests.support.optics import flat_on

LOOKING_DOWN = ef.Camera((0, 0.2, 0), (0, 0, 0), 0.5)
CATCHER = ef.Object(ef.Plane(), ef.ShadowCatcher())


@pytest.fixture(params=["whitted", "path"])
def tracer(request):
    return request.param


def ball(position, radius=0.5, material=None, **options):
    return ef.Object(ef.Sphere(radius), material or ef.Diffuse(), position=position, **options)


def transparent(scene, tracer, size=4, samples=128):
    return ef.render(scene, (size, size), renderer=tracer, samples=samples, transparent=True)


@pytest.mark.parametrize("place", [(0, 1, 0), (0.8, 0.6, 0)])
@pytest.mark.parametrize("sky", [1, lambda d: 1 + 0 * d], ids=["plain", "sampled"])
def test_a_ball_hides_its_form_factor_of_the_sky(tracer, place, sky):
    scene = ef.Scene(CATCHER, ball(place), camera=LOOKING_DOWN, background=sky, ambient=1)
    picture = transparent(scene, tracer)
    assert picture.alpha.mean() == approx(0.5**2 * place[1], abs=0.012)
    assert not picture.linear.any()


def test_each_light_counts_by_its_share(tracer, traversal):
    lamps = [ef.SunLight(intensity=2), ef.SunLight((1, -1, 0), intensity=2**0.5)]
    lamps.append(ef.SunLight(shadows=False))
    faint = ef.Object(ef.Plane(), ef.ShadowCatcher(opacity=0.5))
    card = ef.Object(ef.Plane(), ef.Unlit((1, 0.5, 0)), position=(0, -1, 0))
    ghost = ball((-1, 1, 0), 0.1, shadows=False)
    scene = ef.Scene(faint, card, ghost, ball((0, 1, 0), 0.1), lamps, camera=LOOKING_DOWN)
    light = ef.render(scene, (4, 4), renderer=tracer, samples=64).linear
    assert light.mean(axis=(0, 1)) == approx(0.75 * np.array((1, 0.5, 0)), abs=0.015)


def test_with_nothing_in_the_way_it_is_exactly_invisible(tracer):
    lamp = ef.SunLight((1, -2, 0), spread=30)
    scene = ef.Scene(CATCHER, lamp, camera=LOOKING_DOWN, background=lambda d: 1 + d, ambient=1)
    assert transparent(scene, tracer, samples=2).alpha.max() < 1e-5


def test_it_shows_no_shadow_from_behind_and_casts_none(tracer):
    ceiling = ef.Object(ef.Plane(), ef.ShadowCatcher(), position=(0, 0.1, 0), rotation=(180, 0, 0))
    floor = ef.Object(ef.Plane(), ef.Diffuse(0.5))
    scene = ef.Scene(ceiling, floor, ef.SunLight(), ef.SunLight((0, 1, 0)), camera=LOOKING_DOWN)
    assert ef.render(scene, (4, 4), renderer=tracer, samples=16).linear == approx(0.5, abs=1e-4)


def test_laid_over_its_background_a_transparent_picture_is_the_opaque_one(tracer):
    things = [
        ball((-0.5, 0.5, 0), 0.4, ef.Pbr((1, 0.3, 0.3), 0, 0, transmission=1)),
        ball((0.5, 0.5, 0), 0.4, ef.Diffuse(opacity=0.5)),
        ball((0, -0.5, 0), 0.4, ef.Glass()),
    ]
    wall = ef.Object(ef.Rectangle(9), ef.ShadowCatcher(), position=(0, 0, -0.5))
    scene = ef.Scene(things, wall, camera=flat_on(), background=(0.2, 0.5, 0.9))
    cut_out = transparent(scene, tracer, 16, 16)
    opaque = ef.render(scene, (16, 16), renderer=tracer, samples=16).linear
    laid = cut_out.linear + (1 - cut_out.alpha[..., None]) * (0.2, 0.5, 0.9)
    assert np.abs(laid - opaque).mean() < 0.002
    assert cut_out.alpha[12, 8] == 1 and 0.7 < cut_out.alpha[4, 12] < 0.95
