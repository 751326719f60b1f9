"""Flat, Gouraud and Phong shading of one triangle, against their definitions."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from tests.support.optics import hit_triangle, light_of, phong, pixel_directions, unit

CORNERS = np.array([(-3.0, -2, -4), (3, -2, -3), (0, 3, -4.5)])
NORMALS = unit(np.array([(-0.5, -0.3, 1), (0.5, -0.3, 1), (0, 0.6, 1)]))
LAMP, STRETCH = np.array([0.3, 0.2, -1]), np.array([2, 1, 0.5])


def lit(points, normals):
    to_lamp = LAMP - points
    response = phong(np.array([0.5]), 0.5, 8, normals, unit(to_lamp), unit(-points))
    return 9 * response[..., 0] / np.square(to_lamp).sum(axis=-1)


@pytest.mark.parametrize("shading", ["flat", "gouraud", "phong"])
def test_each_shading_is_as_defined(shading, renderer):
    directions = pixel_directions(16, 16, 20)
    distance, b, c = hit_triangle(np.zeros(3), directions, *CORNERS)
    points, weights = directions * distance[..., None], np.dstack([1 - b - c, b, c])
    expected = {
        "flat": lit(points, unit(np.cross(*np.diff(CORNERS, axis=0))) + 0 * points),
        "gouraud": weights @ lit(CORNERS, NORMALS),
        "phong": lit(points, unit(weights @ NORMALS)),
    }[shading]

    mesh = ef.Mesh(CORNERS / STRETCH, [(0, 1, 2)], NORMALS * STRETCH)
    choice = ef.Choice("shading", ["Flat", "Gouraud", "Phong"])
    for given, values in ((shading, {}), (choice, {"shading": shading.title()})):
        thing = ef.Object(mesh, ef.Phong(0.5, 0.5, 8, shading=given), scale=STRETCH)
        camera = ef.Camera((0, 0, 0), (0, 0, -1), 20)
        scene = ef.Scene(thing, ef.PointLight(LAMP, intensity=9), camera=camera, ambient=0)
        light = light_of(scene, 16, renderer=renderer, values=values)[..., 0]
        assert light == approx(expected, rel=0.01)


def test_a_sphere_has_facets_to_show_it(renderer):
    def shades(shading):
        ball = ef.Object(ef.Sphere(), ef.Phong(1, 0, shading=shading))
        light = light_of(
            ef.Scene(ball, ef.SunLight((0, 0, -1), shadows=False)), 64, renderer=renderer
        )
        return len(np.unique(light.round(3)))

    assert shades("flat") < shades("phong") / 3


def test_an_unknown_shading_is_refused():
    for shading in ("goraud", ef.Choice("shading", ["flat", "goraud"])):
        with pytest.raises(ef.SceneError, match="gouraud"):
            ef.Phong(shading=shading)
