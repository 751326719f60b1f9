"""The photon map, against the images that mirrors and lenses make of a lamp."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import sdf

PAPER = ef.Diffuse(1)
FLOOR = ef.Object(ef.Plane(), PAPER)


def on_the_floor(*things, width=0.2, size=16, samples=16, x=0.0):
    camera = ef.Camera((x, 0.05, 0), (x, 0, 0), up=(0, 0, -1), orthographic=True, height=width)
    scene = ef.Scene(FLOOR, *things, camera=camera, background=0)
    return ef.render(scene, (size, size), renderer="path", samples=samples, bounces=1).linear


@pytest.mark.parametrize(
    ("lamp", "direct", "mirrored"),
    [
        (ef.SunLight((1, -1, 0)), 0.5**0.5, 0.5**0.5),
        (ef.PointLight((0, 2, 0), radius=0.02), 1 / 4, 0.5**0.5 / 8),
        (ef.PointLight((0, 2, 0), falloff=False), 1, 0.5**0.5),
        (ef.SpotLight((0, 2, 0), target=(1, 1, 0), angle=40), 0, 0.5**0.5 / 8),
    ],
    ids=["sun", "point", "no fall-off", "spot"],
)
def test_a_mirror_gives_the_light_of_the_lamps_image(lamp, direct, mirrored):
    # Two that overlap as the lamp sees them, so that some photons could have been aimed at either.
    mirrors = [
        ef.Object(
            ef.Rectangle((0.3, 0.6)),
            ef.Mirror((1, 0.5, 0)),
            position=(1, 1, z),
            rotation=(0, -90, 0),
        )
        for z in (-0.15, 0.15)
    ]
    light = on_the_floor(lamp, mirrors).mean(axis=(0, 1))
    assert light == approx(direct + mirrored * np.array([1, 0.5, 0]), abs=0.03 * mirrored + 0.001)


@pytest.mark.parametrize("ball", [ef.Sphere(0.5), sdf.sphere(0.5)], ids=["sphere", "field"])
def test_a_ball_gathers_sunlight_as_paraxial_optics_says(ball, traversal):
    # Its focal length is n r / (2 (n − 1)) from its centre, and the floor is short of the focus.
    focus, height = 1.1 * 0.5 / (2 * 0.1), 0.56
    lens = ef.Object(ball, ef.Glass(1.1), position=(0, height, 0))
    light = on_the_floor(lens, ef.SunLight(), width=0.06, samples=64).mean()
    assert light == approx((1 - (0.1 / 2.1) ** 2) ** 2 / (1 - height / focus) ** 2, rel=0.04)


def test_a_pane_keeps_a_shadow_sharp_and_a_bulb_lets_its_light_out():
    pane = ef.Object(ef.Box((4, 0.05, 4)), ef.Glass(), position=(0, 1, 0))
    bulb = ef.Object(ef.Sphere(0.2), ef.Glass(), position=(0, 2, 0))
    blind = ef.Object(ef.Box((1, 0.01, 1)), ef.Diffuse(0), position=(0.5, 1.5, 0))
    light = on_the_floor(pane, bulb, blind, ef.PointLight((0, 2, 0), intensity=4), width=0.02)
    assert light[:, :8] == approx(0.96**3, abs=0.002)
    assert not light[:, 8:].any()


def test_a_panoramas_sun_is_counted_once():
    sky = np.full((64, 128, 3), 0.1)
    sky[15:17, 31:33] = 1000  # half way up, towards −x
    mirror = ef.Object(ef.Rectangle(0.6), ef.Mirror(), position=(1, 1, 0), rotation=(0, -90, 0))
    camera = ef.Camera((0, 0.05, 0), (0, 0, 0), up=(0, 0, -1), orthographic=True, height=0.1)
    scene = ef.Scene(FLOOR, mirror, camera=camera, background=ef.Environment(sky))
    light = ef.render(scene, (16, 16), renderer="path", samples=64, bounces=2).linear
    sun = 1000 * 4 * (np.pi / 64) ** 2 * 0.5 / np.pi
    assert light.mean() == approx(0.1 + 2 * sun, rel=0.03)
    assert light.std() < 0.15 * light.mean()
