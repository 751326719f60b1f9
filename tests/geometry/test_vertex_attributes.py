"""Tangents, second uvs and vertex alpha do what they should, in the rasteriser and the tracers."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade.scene.mesh import VERTEX_ALPHA
from tests.support.optics import flat_on, light_of, unit

CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
UVS = (CORNERS[:, :2] + 1) / 2
CENTERS = (np.arange(8) + 0.5) / 8


def square(uvs=UVS, **more):
    return ef.Mesh(CORNERS, [(0, 1, 2, 3)], [(0, 0, 1)] * 4, uvs, **more)


def picture(renderer, *nodes, **options):
    scene = ef.Scene(*nodes, camera=flat_on(), background=0, ambient=0)
    return light_of(scene, 8, renderer=renderer, **options)


@pytest.mark.parametrize(
    ("tangent", "scale", "expected"),
    [
        (None, 1, (0.3, 0.5, 1)),
        (None, (-1, 1, 1), (-0.3, 0.5, 1)),
        ((0, 1, 0, 1), 1, (-0.5, 0.3, 1)),
        ((0, 1, 0, -1), 1, (0.5, 0.3, 1)),
        ((0, 1, 0, 1), (-1, 1, 1), (0.5, 0.3, 1)),  # the mirror image of the third
        ((0, 1, 0, 1), (1, 1, -1), (0.5, -0.3, 1)),  # from behind, a bump is a dent
    ],
)
def test_a_normal_map_follows_the_tangents(renderer, tangent, scale, expected):
    mesh = square(tangents=None if tangent is None else [tangent] * 4)
    thing = ef.Object(mesh, ef.Phong(1, 0, normal_map=lambda s: (0.3, 0.5, 1)), scale=scale)
    lights = np.array([(1, 0, 2), (0, 1, 2), (0, 0, 1)])
    suns = [
        ef.SunLight(-to, color=c, intensity=1, shadows=False)
        for to, c in zip(lights, np.eye(3), strict=True)
    ]
    assert picture(renderer, thing, *suns)[4, 4] == approx(unit(lights) @ unit(expected), abs=3e-3)


def test_placing_a_mesh_carries_its_tangents():
    moved = square(tangents=[(0.6, 0.8, 0, 1)] * 4).placed(np.diag([-2.0, 1, 1, 1]))
    assert moved.tangents[0] == approx([*unit(np.array([-1.2, 0.8, 0])), -1])


def test_the_second_uvs_are_apart_from_the_first_and_else_the_same(renderer):
    both = ef.Unlit(lambda s: (s.uv.x, s.uv2.x, 0))
    light = picture(renderer, ef.Object(square(uvs2=UVS[:, ::-1]), both))
    assert light[0, :, 0] == approx(CENTERS, abs=2e-3)
    assert light[::-1, 0, 1] == approx(CENTERS, abs=2e-3)
    other = ef.Object(square(uvs2=UVS), position=(9, 0, 0))
    assert picture(renderer, ef.Object(square(), both), other)[0, :, 1] == approx(CENTERS, abs=2e-3)


@pytest.mark.parametrize("stretch", [(1, 1), (0.3, 37)])
def test_a_texture_is_filtered_alike_on_either_set(renderer, stretch):
    noise, uvs = ef.Texture(np.random.default_rng(0).random((16, 16, 3))), UVS[:, ::-1] * stretch
    first = ef.Object(square(uvs), ef.Unlit(noise))
    second = ef.Object(square(uvs2=uvs), ef.Unlit(lambda s: noise.sample(s.uv2)))
    assert picture(renderer, second) == approx(picture(renderer, first), abs=0.01)


@pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
def test_vertex_alpha_multiplies_opacity_unless_that_reads_it(renderer):
    mesh = square(colors=np.c_[np.ones((4, 3)), UVS[:, 0]])
    blended = picture(renderer, ef.Object(mesh, ef.Unlit(1, opacity=0.8)), samples=64)
    assert blended.mean(axis=(0, 2)) == approx(0.8 * CENTERS, abs=0.06)
    cut = ef.Unlit(1, opacity=lambda s: VERTEX_ALPHA > 0.5)
    assert picture(renderer, ef.Object(mesh, cut))[4, :, 0] == approx(1.0 * (CENTERS > 0.5))
    assert picture(renderer, ef.Object(square(), cut)) == approx(1)


def test_an_alpha_in_levels_is_not_srgb():
    assert square(colors=np.full((4, 4), 51, np.uint8)).colors[0] == approx(
        [0.0331] * 3 + [0.2], abs=1e-4
    )
