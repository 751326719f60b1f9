"""The denoiser, against pictures of many more samples and against exact ones."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths, museum
from enfilade.post import dispatches
from tests.support.optics import flat_on, srgb

CORNELL = museum.scene("cornell")


def traced(scene, samples, denoise, size=(64, 48), **options):
    return ef.render(scene, size, renderer="path", samples=samples, denoise=denoise, **options)


def error(picture, truth):
    return np.abs(srgb(picture.linear.clip(0, 1)) - srgb(truth.linear.clip(0, 1))).mean()


@pytest.mark.slow
def test_16_samples_do_as_well_as_128_and_keep_their_brightness():
    truth, plain, denoised = (
        traced(CORNELL, *each) for each in [(1024, False), (16, False), (16, True)]
    )
    assert error(denoised, truth) < error(traced(CORNELL, 128, False, seed=1), truth)
    assert denoised.linear.mean(axis=(0, 1)) == approx(plain.linear.mean(axis=(0, 1)), rel=1e-3)


def test_it_changes_less_and_less():
    changes = [
        error(*(traced(CORNELL, samples, denoise, (16, 12)) for denoise in (False, True)))
        for samples in (16, 256, 4096)
    ]
    assert changes[2] < changes[1] / 2 < changes[0] / 4


def test_it_is_on_unless_samples_are_given():
    size = (16, 12)
    assert np.array_equal(*(traced(CORNELL, 4, flag, size).linear for flag in (None, False)))
    default, chosen = traced(CORNELL, None, None, size), traced(CORNELL, 64, True, size)
    assert np.array_equal(default.linear, chosen.linear)
    assert traced(CORNELL, None, False, size).stats.notes["samples"] == "128"


def stripes(s):
    return 0.2 + 0.6 * (maths.floor(16 * s.local.x) % 2)


@pytest.mark.parametrize("way", ["straight", "in a mirror", "through glass", "through a portal"])
def test_stripes_one_pixel_wide_stay_sharp(way):
    def sky(direction):  # uneven, and so noisy
        return maths.exp(2 * direction.y)

    card = ef.Object(ef.Rectangle(4), ef.Diffuse(stripes), position=(0, 0, -1))
    things = [card]
    if way == "in a mirror":
        mirror = ef.Object(ef.Rectangle(4), ef.Mirror(), rotation=(0, 45, 0))
        things = [mirror, ef.Group(card, position=(9, 0, 0), rotation=(0, -90, 0))]
    elif way == "through glass":
        things.append(ef.Object(ef.Box((4, 4, 0.1)), ef.Glass(), position=(0, 0, 2)))
    elif way == "through a portal":
        portal = ef.Portal(ef.Opening(3), ef.Opening(3, (50, 0, 0), (0, 180, 0)))
        things = [portal, ef.Group(card, position=(50, 0, -2))]
    scene = ef.Scene(things, camera=flat_on(2), background=sky)
    plain, denoised = (traced(scene, 8, flag, (32, 32)).linear[..., 0] for flag in (False, True))

    def contrast(light):
        return abs(np.log(light[:, ::2].mean() / light[:, 1::2].mean()))

    assert contrast(plain) > 0.9 and contrast(denoised) == approx(contrast(plain), rel=0.1)
    assert np.abs(np.diff(denoised, axis=0)).mean() < np.abs(np.diff(plain, axis=0)).mean() / 3


def test_a_caught_shadow_is_denoised_in_colour_and_in_alpha():
    ball = ef.Object(ef.Sphere(), position=(0, 0, 6))  # behind the camera
    wall = ef.Object(ef.Rectangle(9), ef.ShadowCatcher(), position=(0, 0, 4.9))
    scene = ef.Scene(ball, wall, camera=flat_on(1), background=1)
    x, y = (np.mgrid[:32, :32] - 15.5) / 32
    exact = 0.5**2 * 1.1 / (1.1**2 + x**2 + y**2) ** 1.5

    def errors(denoise):
        light = traced(scene, 4, denoise, (32, 32)).linear[..., 0]
        alpha = traced(scene, 4, denoise, (32, 32), transparent=True).alpha
        return np.array([np.abs(1 - light - exact).mean(), np.abs(alpha - exact).mean()])

    assert (errors(True) < errors(False) / 3).all()


@pytest.mark.slow
def test_bands_the_gpu_and_motion_blur_give_the_same(monkeypatch):
    size = (4, 1000)
    whole = traced(CORNELL, 4, True, size).linear
    assert traced(CORNELL, 4, True, size, shutter=0.1).linear == approx(whole, abs=1e-3, rel=1e-2)
    monkeypatch.setattr(dispatches, "BAND_PIXELS", 1)
    assert traced(CORNELL, 4, True, size).linear == approx(whole, abs=1e-6)
    monkeypatch.setenv("ENFILADE_TRAVERSAL", "gpu")
    assert np.median(np.abs(traced(CORNELL, 4, True, size).linear - whole)) < 1e-3
