"""Refraction in `live`, against Whitted's tracer. The wall's colour says where a ray has landed."""

import numpy as np
import pytest
from scipy import ndimage

import enfilade as ef
from enfilade import maths, sdf
from tests.support.optics import light_of

CLEAR = ef.Pbr(1, 0, 0, transmission=1, thickness=1)
PAINT = ef.Unlit(lambda s: maths.vec3(0.5 + 0.25 * s.position.xy, 0.5))
WALL = ef.Object(ef.Rectangle(4), PAINT, position=(0, 0, -1.5))
WEDGE = ef.Mesh(
    [(x, y, z) for y in (-0.6, 0.6) for x, z in ((-0.6, 0), (0.6, -0.3), (0.6, 0.3))],
    [(0, 1, 2), (3, 5, 4), (0, 3, 4), (0, 4, 1), (1, 4, 5), (1, 5, 2), (2, 5, 3), (2, 3, 0)],
)
BUBBLE = ef.Object(ef.Sphere(0.45), ef.Glass(1))
SOLIDS = {
    "prism": ef.Object(WEDGE, ef.Glass(1.5, (1, 0.8, 0.9), absorption=(0.2, 1, 2))),
    "lens": ef.Object(ef.Sphere(0.7), CLEAR, scale=(1, 1, 0.3)),
    "ring": ef.Object(ef.Torus(0.45, 0.25), ef.Glass(1.2), rotation=(70, 0, 0)),
    "field": ef.Object(sdf.sphere(0.7), ef.Glass(1.3)),
    "sheet": ef.Object(ef.Rectangle(1.5), ef.Glass(), rotation=(0, 40, 0)),
    "bubble": ef.Group(BUBBLE, ef.Object(ef.Box((2, 2, 1)), ef.Glass(1.2))),
}


def picture(renderer, *nodes, orthographic=False):
    camera = ef.Camera((0, 0, 4), (0, 0, 0), fov=30, orthographic=orthographic)
    scene = ef.Scene(*nodes, camera=camera, background=0.5)
    return light_of(scene, 64, renderer=renderer, samples=1)


def errors(*nodes, behind=WALL, **options):
    """Of `live`, and of leaving the glass out, where the glass makes a difference."""
    live, traced = (picture(r, behind, *nodes, **options) for r in ("live", "whitted"))
    bare = np.abs(picture("whitted", behind, **options) - traced).max(axis=-1)
    assert (bare > 0.02).sum() > 300
    return (np.median(e[bare > 0.02]) for e in (np.abs(live - traced).max(axis=-1), bare))


@pytest.mark.parametrize(
    "name", ["prism", *(pytest.param(n, marks=pytest.mark.slow) for n in list(SOLIDS)[1:])]
)
def test_glass_bends_and_tints_what_is_behind_it_as_in_the_tracer(name):
    error, effect = errors(SOLIDS[name])
    assert error < 0.2 * effect


def test_parallel_rays_are_bent_too():
    error, effect = errors(SOLIDS["prism"], orthographic=True)
    assert error < 0.2 * effect


@pytest.mark.slow
def test_glass_bends_the_view_through_a_portal():
    beyond = ef.Scene(WALL, background=0.5)
    way = ef.Portal(ef.Opening(4, (0, 0, -1)), ef.Opening(4, (0, 0, -1), (0, 180, 0), room=beyond))
    error, effect = errors(SOLIDS["prism"], behind=way)
    assert error < 0.2 * effect


def test_an_outline_at_a_balls_focus_is_not_magnified_into_speckle():
    box = ef.Object(ef.Box(0.5), ef.Unlit(1), position=(0, 0, -1.4))
    camera = ef.Camera((0.4, 0.5, 3), (0, 0, 0), fov=45)
    scene = ef.Scene(ef.Object(ef.Sphere(1), ef.Glass()), box, camera=camera, background=0)
    patches = {
        renderer: ndimage.label(light_of(scene, 200, renderer=renderer)[..., 1] > 0.3)[1]
        for renderer in ("live", "whitted")
    }
    assert 0 < patches["live"] < patches["whitted"] + 15
