"""What a product shot needs of `live`: contact shadows, rough reflections and many textures."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths
from enfilade.extract.render_scene import RenderScene
from enfilade.live.plan import Plan
from enfilade.live.targets import RenderTargets
from tests.support.optics import flat_on, light_of

FLOOR = ef.Object(ef.Plane(), ef.ShadowCatcher())
ACROSS = (np.arange(32) + 0.5) / 4 - 4  # the pixels' centres in a picture of 8 metres


def shadow_of(*nodes, time=0, **lighting):
    """Seen from under the things that cast it."""
    camera = ef.Camera((0, 0.15, 0), (0, 0, 0), np.degrees(2 * np.arctan(4 / 0.15)), up=(0, 0, -1))
    scene = ef.Scene(nodes, FLOOR, camera=camera, **{"background": 1} | lighting)
    return 1 - light_of(scene, 32, renderer="live", time=time)[..., 0]


@pytest.mark.parametrize("ball", [ef.Sphere(0.8), ef.sdf.sphere(0.8)])
def test_a_ball_hides_as_much_of_the_sky_as_its_form_factor_says(ball):
    distance = np.sqrt((ACROSS - 1) ** 2 + ACROSS[:, None] ** 2 + 1)
    shadow = shadow_of(ef.Object(ball, position=(1, 1, 0)))
    assert np.abs(shadow - 0.8**2 / distance**3).max() < (
        0.04 if isinstance(ball, ef.Sphere) else 0.1
    )


def test_light_gets_in_under_a_table_and_its_shadow_follows_it():
    top = ef.Object(ef.Disk(1), position=(2 * ef.time - 0.875, 1, 0.125), rotation=(90, 0, 0))
    for time, column in [(0, 12), (1, 20)]:
        assert shadow_of(top, time=time)[16, column] == approx(0.5, abs=0.04)  # r² / (r² + h²)


def test_a_catcher_weighs_a_lamps_shadow_against_the_ambient_light():
    ball = ef.Object(ef.Sphere(0.3), position=(-3, 6, 0))
    shadow = shadow_of(ball, ef.SunLight((1, -2, 0), intensity=1), ambient=0.5)
    direct = 2 / 5**0.5
    assert shadow[16, 16] == approx(direct / (direct + 0.5), abs=0.02) and shadow[2, 30] < 0.01


def test_a_contact_shadow_falls_away_from_the_bright_side_of_the_sky():
    ball = ef.Object(ef.Sphere(0.8), position=(0, 1, 0))
    sky = lambda d: maths.where(d.y < 0, 1, 0.05 + (d.x > 0))  # noqa: E731
    shadow = shadow_of(ball, background=sky)
    assert shadow[16, 11] > 5 * shadow[16, 20] > 0


@pytest.mark.slow
def test_rough_metal_is_as_bright_as_in_the_path_tracer():
    roughness = ef.Slider("roughness", 0, min=0, max=1)
    sky = np.full((64, 128, 3), 0.1)
    sky[:32], sky[16:19, 100:103] = 0.5, 150
    ball = ef.Object(ef.Sphere(), ef.Pbr((1, 0.8, 0.4), 1, roughness))
    scene = ef.Scene(ball, camera=flat_on(0.7), background=ef.Environment(sky))
    for value in (0.3, 0.6, 1):
        options = {"values": {"roughness": value}, "samples": 16}
        live, traced = (light_of(scene, 24, renderer=r, **options) for r in ("live", "path"))
        assert live.mean(axis=(0, 1)) == approx(traced.mean(axis=(0, 1)), rel=0.12)


def test_the_parts_of_a_model_reflect_the_sky_and_a_mesh_on_its_own_gets_a_probe():
    mesh, chrome = ef.Sphere().mesh, ef.Pbr(1, 1, 0)
    things = [ef.Object(mesh, chrome, position=(x, 0, 0)) for x in (0, 0.5, 5)]
    found = Plan(RenderScene(ef.Scene(things), 1), RenderTargets.of(1)).reflections
    assert [found.of_item[n] is found.sky for n in range(3)] == [True, True, False]


@pytest.mark.parametrize("count", [14, 22])
def test_a_material_can_have_more_textures_than_a_shader_can_bind(count):
    random, wraps = np.random.default_rng(0), ("repeat", "clamp", "mirror")
    images = [
        random.integers(0, 256, (2, 2, 3), np.uint8).repeat(8, 0).repeat(8, 1) for _ in range(count)
    ]
    textures = [ef.Texture(image, wrap=wraps[n % 3]) for n, image in enumerate(images)]

    def paint(s):
        lookups = (t.sample(2 * s.uv, color=n % 2 == 0).rgb for n, t in enumerate(textures))
        return sum(lookups) / count

    card = ef.Object(ef.Rectangle(2), ef.Unlit(paint, opacity=0.8))
    scene = ef.Scene(card, camera=flat_on(), background=ef.Environment(np.zeros((2, 4, 3))))
    live, traced = (light_of(scene, 68, renderer=r)[8::17, 8::17] for r in ("live", "whitted"))
    assert np.abs(live - traced).max() < 4e-3
