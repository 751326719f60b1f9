"""Blending, transmission and transparent backgrounds, against Porter and Duff's arithmetic."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade.extract.render_scene import RenderScene
from enfilade.live.extents import Extents
from enfilade.live.ordering import MAX_LAYERS, Ordering
from tests.support.optics import flat_on, light_of

SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
COLORS = np.random.default_rng(3).uniform(0, 1, (16, 3))
GAUZE = ef.Unlit(1, opacity=0.3)


def stack(count, size=0.75):
    """One mesh of panes, listed in no order. Pane n is the nth from the front."""
    order = np.random.default_rng(count).permutation(count)
    corners = np.vstack([size * SQUARE - (0, 0, 0.05 * n) for n in order])
    faces = [np.array([(0, 1, 2), (0, 2, 3)]) + 4 * n for n in range(count)]
    return ef.Object(ef.Mesh(corners, np.vstack(faces), colors=COLORS[order].repeat(4, 0)), GAUZE)


def over(colors, opacity=0.3, background=0.0):
    for color in colors[::-1]:
        background = opacity * np.asarray(color) + (1 - opacity) * background
    return background


def seen(*nodes, size=8, samples=None, **scene):
    scene = {"camera": flat_on(), "background": 0} | scene
    return light_of(ef.Scene(*nodes, **scene), size, renderer="live", samples=samples)


@pytest.mark.parametrize(("count", "error"), [(3, 2e-3), (MAX_LAYERS, 2e-3), (16, 0.01)])
def test_the_layers_of_a_mesh_blend_by_depth_with_no_seams_and_smooth_edges(count, error):
    light = seen(stack(count, size=0.625))  # which ends halfway across a pixel
    assert np.abs(light[2:6, 2:6] - over(COLORS[:count])).max() < error
    assert light[3, 1].sum() == approx(light[3, 3].sum() / 2, rel=0.25)


def test_panes_that_cross_change_places():
    red, blue = (1, 0, 0), (0, 0, 1)
    light = seen(
        ef.Object(ef.Rectangle(3), ef.Unlit(red, opacity=0.3), rotation=(0, 30, 0)),
        ef.Object(ef.Rectangle(3), ef.Unlit(blue, opacity=0.3), rotation=(0, -30, 0)),
    )
    assert np.abs(light[:, :4] - over([red, blue])).max() < 2e-3
    assert np.abs(light[:, 4:] - over([blue, red])).max() < 2e-3


def test_a_mirror_sees_the_layers_from_its_own_side():
    mirror = ef.Object(ef.Rectangle(4), ef.Mirror(1), position=(0, 0, -2))
    both_ways = over([*COLORS[:5], *COLORS[:5][::-1]])
    assert seen(stack(5), mirror)[4, 4] == approx(both_ways, abs=3e-3)


def test_layers_blend_on_both_sides_of_a_portal():
    beyond = ef.Scene(ef.Group(stack(5), position=(0, 0, -1)), background=0.5)
    way = ef.Portal(ef.Opening(3, (0, 0, -1)), ef.Opening(3, (0, 0, 0), (0, 180, 0), room=beyond))
    expected = over([*COLORS[:3], *COLORS[:5]], background=0.5)
    assert seen(stack(3), way)[4, 4] == approx(expected, abs=3e-3)


def test_only_convex_things_that_keep_apart_are_left_to_sorting():
    def ordering(*things):
        scene = RenderScene(ef.Scene(things), 1)
        return Ordering.of(Extents(scene), range(len(scene.items)))

    box = ef.Object(ef.Box(), GAUZE)
    assert ordering(box) == Ordering(2, can_sort=True, is_fixed=True)
    assert ordering(box, ef.Object(ef.Rectangle(), GAUZE, position=(3, 0, 0))) == Ordering(
        3, True, False
    )
    assert not ordering(box, ef.Group(box, position=(3 - ef.time, 0, 0))).can_sort
    assert not ordering(ef.Object(ef.Torus(), GAUZE)).can_sort
    assert not ordering(stack(2)).can_sort


def pane(color, z=0.0, roughness=0, **options):
    glass = ef.Pbr(color, 0, roughness, transmission=1, **options)
    return ef.Object(ef.Rectangle(1.5), glass, position=(0, 0, z))


def wall(paint):
    return ef.Object(ef.Rectangle(9), ef.Unlit(paint), position=(0, 0, -2))


def test_glass_behind_glass_tints_all_that_is_behind_it():
    tints = 0.5 + COLORS[:5] / 2
    panes = [pane(tuple(tint), -0.1 * n, specular=0) for n, tint in enumerate(tints)]
    between = ef.Object(ef.Rectangle(1.5), GAUZE, position=(0, 0, -0.15))
    expected = tints[:2].prod(0) * (0.3 + 0.7 * tints[2:].prod(0) * 0.8)
    assert seen(panes, between, wall(0.8))[4, 4] == approx(expected, abs=4e-3)


def test_a_solid_absorbs_and_bends_along_the_true_way_through_it():
    absorption = np.array([0.2, 1, 3])
    glass = ef.Pbr(1, 0, 0, transmission=1, specular=0, thickness=0.25, absorption=absorption)
    slab = ef.Object(ef.Box((2, 2, 0.25)), glass, rotation=(0, 45, 0), scale=2)
    inside = np.arcsin(np.sin(np.radians(45)) / 1.5)
    way = 0.5 / np.cos(inside)
    x = -way * np.sin(np.radians(45) - inside)  # towards the inward normal
    light = seen(slab, wall(lambda s: 0.5 + s.position.x), size=33)
    leaving = 0.95  # by Fresnel's equations, at 45°
    assert light[16, 16] == approx(leaving * (0.5 + x) * np.exp(-way * absorption), rel=0.02)


def test_rough_glass_blurs_what_is_behind_and_keeps_its_brightness():
    stripes = wall(lambda s: ef.maths.floor(8 * s.position.x) % 2)
    sharp, frosted = (
        seen(pane(1, 0, r, specular=0), stripes, size=64)[32, 16:48] for r in (0, 0.7)
    )
    assert sharp.std() == approx(0.5, abs=0.02) and frosted.std() < 0.05
    assert frosted.mean() == approx(0.5, abs=0.03)


def test_a_transparent_picture_laid_over_the_background_is_the_opaque_one():
    sky = np.array([0.9, 0.7, 0.5])
    scene = ef.Scene(
        ef.Object(ef.Sphere(0.3), ef.Diffuse("teal"), position=(-0.6, -0.45, 0)),
        ef.Group(stack(3, 0.2), position=(-0.5, 0.4, 0)),
        ef.Group(pane((1, 0.5, 0.3), 0.5, 0.3), position=(0.5, 0, 0), scale=0.5),
        ef.Object(ef.Plane(), ef.ShadowCatcher(), position=(0, -0.75, 0)),
        camera=ef.Camera((0, 1, 3), (0, -0.2, 0)),
        background=tuple(sky),
    )
    opaque, cut = (
        ef.render(scene, (48, 48), renderer="live", transparent=t) for t in (False, True)
    )
    assert np.abs(cut.linear + (1 - cut.alpha[..., None]) * sky - opaque.linear).max() < 5e-3
    assert cut.alpha[0, 0] == 0 and cut.alpha.max() == 1 and not cut.linear[0].any()
    assert np.isclose(cut.alpha, 1 - 0.7**3, atol=2e-3).sum() > 20
