"""Lightmaps are held to form factors, and their parts to what geometry says."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import museum
from enfilade.bake import cache, plan
from enfilade.bake.atlas import atlas_for
from enfilade.bake.lit_graph import LitGraph
from enfilade.bake.smoothing import Smoother
from enfilade.bake.texels import texels_of
from enfilade.extract.render_scene import RenderScene

# With specks at its corners, so that it is not taken for the ground round something smaller.
FLOOR = ef.Group(
    ef.Object(ef.Rectangle(4), ef.Diffuse(1), rotation=(-90, 0, 0)),
    *(ef.Object(ef.Box(0.01), position=(at, 0, at)) for at in (-1.99, 1.99)),
)
X = (np.arange(40) + 0.5) / 10 - 2  # of each pixel in a row


@pytest.fixture
def quick(baking, monkeypatch, tmp_path_factory):
    monkeypatch.setattr(cache.ON_DISK, "folder", lambda: tmp_path_factory.getbasetemp() / "light")
    monkeypatch.setattr(plan, "CELLS", 2000)
    monkeypatch.setattr(plan, "CELLS_BESIDE_LIGHTMAP", 400)
    monkeypatch.setattr(plan, "TEXELS", 40_000)


def across_the_floor(renderer, *nodes, height=0.2, background=0):
    """From just above it, or from below."""
    camera = ef.Camera(
        (0, height, 0), (0, 0, 0), up=(0, 0, -1), fov=2 * np.degrees(np.arctan(0.25))
    )
    scene = ef.Scene(FLOOR, *nodes, camera=camera, ambient="bounced", background=background)
    return ef.render(scene, (40, 1), renderer=renderer, time=0).linear[0, :, 0]


def atlas_of(*things):
    scene = RenderScene(ef.Scene(*things), 1)
    return atlas_for(scene.items, scene.start, 20_000)


@pytest.mark.slow
def test_a_baked_lamp_follows_the_inverse_square_law(renderer, quick):
    lamp = ef.PointLight((0.5, 1, 0), intensity=2, baked=True)
    expected = 2 / (1 + (X - 0.5) ** 2) ** 1.5
    assert across_the_floor(renderer, lamp) == approx(expected, rel=0.05)
    assert across_the_floor(renderer, lamp, height=-0.2).max() < 1e-3


@pytest.mark.slow
def test_the_back_of_a_sheet_has_its_own_light(renderer, quick):
    lamp = ef.PointLight((0, -1, 0), baked=True)
    assert across_the_floor(renderer, lamp, height=-0.2) == approx((1 + X**2) ** -1.5, rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("x", [0, 1e-9 * ef.time], ids=["still", "moving"])
def test_a_ball_hides_its_form_factor_of_the_sky(renderer, quick, x):
    ball = ef.Object(ef.Sphere(0.5), ef.Diffuse(0), position=(x, 0.8, 0))
    found = across_the_floor(renderer, ball, background=1)
    assert found == approx(1 - 0.5**2 * 0.8 / (0.8**2 + X**2) ** 1.5, abs=0.035)


def test_charts_do_not_overlap_and_their_texels_lie_evenly_on_the_surface():
    atlas = atlas_of(ef.Object(ef.Cylinder(1, 2)), ef.Object(ef.Box((1, 2, 3)), position=(9, 0, 0)))
    assert len(atlas.rectangles) == 3 + 6
    assert (atlas.chart_of_texel >= 0).sum() == atlas.rectangles[:, 2:].prod(axis=1).sum()
    texels = texels_of(atlas)
    assert len(texels) * atlas.texel**2 == approx(6 * np.pi + 22, rel=0.08)
    wall = texels[(texels.positions[:, 0] < 2) & (np.abs(texels.normals[:, 1]) < 0.5)]
    assert wall.positions[:, ::2] == approx(wall.normals[:, ::2], abs=2e-3)


@pytest.mark.parametrize(
    "thing",
    [
        ef.Object(
            ef.Mesh(
                ef.Box().mesh.vertices[ef.Box().mesh.faces].reshape(-1, 3),
                np.arange(36).reshape(-1, 3),
            )
        ),
        ef.Object(
            ef.Mesh(
                [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)],
                [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)],
            )
        ),
        ef.Object(ef.Box(), ef.Mirror()),
        ef.Object(ef.Box(), ef.Phong(normal_map=lambda s: s.local)),
    ],
    ids=["loose triangles", "curved with no uvs", "a mirror", "bumpy"],
)
def test_what_is_left_to_the_volume(thing):
    assert atlas_of(thing) is None


def test_smoothing_keeps_the_light_and_an_edge_and_drops_noise_and_fireflies():
    index = np.arange(64 * 64).reshape(64, 64)
    links = [
        np.array([a.ravel(), b.ravel()])
        for a, b in ((index[:, :-1], index[:, 1:]), (index[:-1], index[1:]))
    ]
    truth = np.where(index % 64 < 32, 1.0, 0.3).reshape(-1, 1, 1) * np.ones((2, 3))
    halves = truth * np.random.default_rng(0).normal(1, 0.1, (len(truth), 2, 1))
    halves[index[20, 50]] += 20
    smoother = Smoother(len(truth), links, 6)
    light = smoother.smoothed(halves, range(5))
    assert light.mean() == approx(halves.mean(), rel=0.005)
    assert (light - truth[:, 0]).std() < 0.035
    assert smoother.smoothed(halves, range(2, 5))[index[20, 50], 0] < 0.4
    assert light[index[:, 31], 0].mean() - light[index[:, 32], 0].mean() > 0.55


def test_the_museum_comes_with_its_light_but_not_for_other_settings():
    graph = LitGraph(museum.scene("museum"), 1, {})
    lit = [n for n, room in enumerate(graph.scenes) if room.is_bounced]
    stale = [graph.scenes[n].name for n in lit if not graph.bake(n, {}).shipped_lighting()]
    assert len(lit) == 10 and not stale, "run docs/make_pictures.py light"
    assert not graph.bake(1, {"index of refraction": 2}).shipped_lighting()


@pytest.mark.slow
def test_a_room_with_a_window_and_a_niche_agrees_with_the_path_tracer(renderer, quick):
    scene = ef.Room(
        ef.Window((-3, 1, 0), (1.5, 2)),
        ef.Niche((1, 1, -3)),
        ef.SunLight((1, -0.6, -0.4), intensity=1.5),
        size=(6, 5, 6),
        ceiling="vaulted",
    )

    def blocks(**options):
        light = ef.render(scene, (48, 32), **options).linear.clip(0, 1)
        return ef.Picture(light.reshape(8, 4, 12, 4, 3).mean(axis=(1, 3))).pixels.astype(int)

    assert np.abs(blocks(renderer=renderer) - blocks(renderer="path", samples=128)).mean() < 4
