import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths, museum, sdf
from enfilade.cpu import jit
from enfilade.gpu import pipelines
from tests.support.optics import flat_on, interior, levels_apart, light_of, unit


def test_special_seashells_are_a_torus_and_a_helix():
    ring = ef.Seashell(coil_radius=1, coil_angle=360, height=0, tube_radius=0.3).mesh
    assert sdf.torus(1, 0.3).distance(ring.vertices) == approx(0, abs=1e-12)
    assert ring.normals == approx((ring.vertices - unit(ring.vertices * (1, 0, 1))) / 0.3, abs=0.01)

    spring = ef.Seashell(coil_radius=2, coil_angle=900, height=(-1, 1), tube_radius=0.1).mesh
    angle, rise = np.radians(900) * spring.uvs[:, 1], 2 * spring.uvs[:, 1] - 1
    helix = np.stack([2 * np.cos(angle), rise, -2 * np.sin(angle)], axis=1)
    assert np.linalg.norm(spring.vertices - helix, axis=1) == approx(0.1, abs=1e-5)


def test_a_preset_follows_the_formula_with_every_parameter_varying():
    mesh = ef.Seashell.preset("lopsided shell", twist=(10, 80), growth=(0.5, 2)).mesh
    u, v = (mesh.uvs.astype(float) * (48, 240)).round().T / [[48], [240]]

    def power(x, exponent):
        return np.sign(x) * np.abs(x.round(9)) ** (2 / exponent)

    def geometric(start, end):
        return start ** (1 - v) * end**v

    tube, coil, twist = 0.3 * (1 - v), 8 * np.pi * v, np.radians(10 + 70 * v)
    a = tube * power(np.cos(2 * np.pi * u), geometric(3, 0.1))
    b = tube * power(np.sin(-2 * np.pi * u), geometric(0.1, 3))
    reach = (1 - v) * np.exp(geometric(0.5, 2) * v) + a * np.cos(twist) - b * np.sin(twist)
    rise = 2 * v - 1 + a * np.sin(twist) + b * np.cos(twist)
    expected = [reach * power(np.cos(coil), 3), rise, -reach * power(np.sin(coil), 1)]
    assert mesh.vertices == approx(np.transpose(expected), abs=1e-6)


def test_all_sixteen_presets_have_sound_normals():
    assert len(ef.Seashell.PRESETS) == 16
    for name in ef.Seashell.PRESETS:
        mesh = ef.Seashell.preset(name).mesh
        assert np.linalg.norm(mesh.normals, axis=1) == approx(1, abs=1e-4), name
        agreement = np.einsum(
            "fci,fi->fc", mesh.normals[mesh.faces], unit(mesh.face_vectors() + 1e-30)
        )
        assert np.average(agreement.min(axis=1) > 0.8, weights=mesh.face_areas()) > 0.9, name


def test_normals_are_exact_at_a_tip_and_split_at_a_crease():
    def spindle(u, v):
        return (1 - abs(v)) * maths.sin(u), v, (1 - abs(v)) * maths.cos(u)

    mesh = ef.Surface(spindle, u=(0, maths.tau), v=(-1, 1), steps=(64, 8)).mesh
    angle = 2 * np.pi * mesh.uvs[mesh.faces][..., 0]
    side = np.sign(mesh.vertices[mesh.faces][..., 1].mean(axis=1, keepdims=True)) + 0 * angle
    expected = np.stack([np.sin(angle), side, np.cos(angle)], axis=-1) / np.sqrt(2)
    assert mesh.normals[mesh.faces] == approx(expected, abs=0.01)


def test_a_surface_that_is_not_finite_says_where():
    with pytest.raises(ef.SceneError, match="not finite 0% along u"):
        ef.Object(ef.Surface(lambda u, v: (u, v, maths.log(u)))).triangles()


def test_sliders_reshape_surfaces_and_fields_and_recompile_nothing(monkeypatch, renderer):
    def scene(size):
        shell = ef.Seashell(tube_radius=(size, 0), tube_exponent=1 + 8 * size, steps=(24, 120))
        things = ef.Object(shell), ef.Object(sdf.box(2 * size, 0.1), position=(1.5, 0, 0))
        return ef.Scene(
            things,
            ef.SunLight((1, -1, -1)),
            camera=ef.Camera((0.5, 1, 4), (0.5, 0, 0)),
            ambient=0.2,
        )

    def picture(scene, **values):
        return ef.render(scene, (96, 96), renderer=renderer, samples=1, values=values)

    adjustable = scene(ef.Slider("size", 0.2, min=0.1, max=0.5))
    small = picture(adjustable)
    for module in (pipelines, jit):
        monkeypatch.setattr(module, "_compiled", lambda *_: pytest.fail("it was compiled again"))
    large = picture(adjustable, size=0.45)
    monkeypatch.undo()
    assert ef.compare(small, large).error > 5
    assert (levels_apart(large, picture(scene(0.45))) > 6).mean() < 0.02


def toon(shape, **options):
    thing = ef.Object(shape, ef.Toon((0.8, 0.4, 0.1), bands=3, outline=4, ink=0), **options)
    return ef.Scene(
        thing, ef.SunLight((1, -1, -1), shadows=False), camera=flat_on(), ambient=0.1, background=1
    )


@pytest.mark.parametrize("ball", [ef.Sphere(0.8), sdf.sphere(0.8)], ids=["sphere", "field"])
def test_toon_has_flat_bands_of_one_hue_inside_an_even_outline(renderer, ball):
    light = light_of(toon(ball), 160, renderer=renderer)
    inside = 64 - np.hypot(*(np.indices((160, 160)) - 79.5))  # pixels from the silhouette
    assert light[(inside > 0.5) & (inside < 3)].max() < 0.1
    bands = np.unique(light[inside > 5.5].round(3), axis=0)
    assert bands == approx(np.outer(0.1 + np.arange(4) / 3, (0.8, 0.4, 0.1)), abs=0.002)


def test_toons_outline_does_not_flood_a_face_seen_at_a_slant(renderer):
    light = light_of(toon(ef.Box(1.4), rotation=(0, 12, 0)), 160, renderer=renderer)[80, :, 0]
    is_ink = light < 0.04
    assert is_ink.sum() == approx(8, abs=2)  # though the slanting face alone is 23 pixels wide


def test_a_users_model_is_summed_over_the_lights_and_shadowed(renderer):
    def phong(s, light):
        cosine = maths.dot(s.normal, light.direction)
        shine = maths.max(maths.dot(maths.reflect(-light.direction, s.normal), s.view), 0) ** 20
        return light.color * maths.where(
            cosine > 0, cosine * maths.vec3(0.7, 0.3, 0.2) + 0.5 * shine, 0
        )

    def picture(material):
        things = [
            ef.Object(shape, material, position=(0, y, 0))
            for shape, y in ((ef.Sphere(), 0.6), (ef.Plane(), 0))
        ]
        lamps = ef.PointLight((2, 3, 1), "skyblue", 9), ef.SunLight((1, -1, 0), intensity=0.5)
        return ef.render(ef.Scene(things, lamps), (64, 64), renderer=renderer, samples=1)

    assert (
        ef.compare(picture(ef.Shaded(phong)), picture(ef.Phong((0.7, 0.3, 0.2), 0.5, 20))).worst
        <= 1
    )


def test_the_cubes_are_grey_in_the_room_and_coloured_in_the_ball(renderer):
    scene = museum.scene("mirror")
    exhibit = ef.Scene(scene.nodes[0], camera=scene.camera, ambient=1, background=0)
    light = light_of(exhibit, (160, 90), renderer=renderer, time=2)
    ball = np.isfinite(
        light_of(
            ef.Scene(
                ef.Object(ef.Sphere(1.15), position=scene.nodes[0].position), camera=scene.camera
            ),
            (160, 90),
            show="depth",
        )[..., 0]
    )
    is_coloured = np.ptp(light, axis=-1) > 0.1
    assert is_coloured[ball].sum() > 40
    assert not is_coloured[~ball & interior(ball)].any() and light[~ball].max() > 0.3


def test_julia_has_detail_from_wherever_one_stands(renderer):
    ball = museum.scene("julia").nodes[0]
    x, z = ef.Slider("x", 1, min=-5, max=5), ef.Slider("z", 1, min=-5, max=5)
    scene = ef.Scene(
        ball, camera=ef.Camera((x, 1.65, z), ball.position, orthographic=True, height=1.7)
    )
    for place in [(-4.4, 4.4), (4.4, 0), (0, -4.4), (1.5, 0.1), (-2, -2)]:
        for picture in ef.frames(
            scene,
            [0, 30, 77],
            (64, 64),
            renderer=renderer,
            samples=1,
            values=dict(zip("xz", place, strict=True)),
        ):
            assert (
                np.abs(np.diff(picture.pixels.astype(int), axis=0)).max(axis=-1) > 30
            ).mean() > 0.15


@pytest.mark.parametrize("name", ["seashells", "julia", "lattice", "tubes", "mirror"])
@pytest.mark.slow
def test_an_exhibit_is_well_lit_and_alike_in_both_renderers(name):
    live, traced = (
        ef.render(museum.scene(name), (192, 108), renderer=r, samples=4, time=3)
        for r in ("live", "whitted")
    )
    assert 100 < traced.pixels.mean() < 200
    assert ef.compare(live, traced).error < 4
