"""A panorama's small, bright parts as lamps, against closed forms and the path tracer."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade.maths.tape import evaluate
from enfilade.maths.values import symbol
from enfilade.scene.panoramas import panorama_directions, solid_angles
from tests.support.optics import flat_on, unit

both = pytest.mark.parametrize("renderer", ["live", "whitted"])
DIRECTIONS, AREAS = panorama_directions(128, 256), solid_angles(128, 256)
ABOVE = ef.Camera((0, 9, 0), (0, 0, 0), up=(0, 0, -1), orthographic=True, height=8)
FLOOR = ef.Object(ef.Plane(), ef.Diffuse(1))


def sky(*disks, even=0.1):
    """Each disk has a direction, a width in degrees, and what paper that faces it shows."""
    light = np.full((128, 256), float(even))
    for direction, width, shown in disks:
        cosines = DIRECTIONS @ unit(np.array(direction, float))
        is_in = cosines > np.cos(np.radians(width / 2))
        light[is_in] += shown * np.pi / (is_in * cosines * AREAS).sum()
    return np.repeat(light[..., None], 3, axis=2)


def test_each_lamp_has_its_direction_width_and_light_and_a_broad_glow_is_none():
    disks = ((0, 1, 1), 30, 2), ((1, 0.5, 0), 8, 1)  # the first lies across the panorama's seam
    lamps = ef.Environment(sky(*disks)).lamps
    for lamp, (direction, width, shown) in zip(lamps, disks, strict=True):
        assert lamp.direction == approx(-unit(np.array(direction)), abs=0.01)
        assert lamp.spread == approx(width, abs=1)
        assert lamp.color == approx([shown] * 3, rel=0.02)
    assert not ef.Environment(sky(((0, 1, 0), 100, 1))).lamps
    assert not ef.Environment(0.2 + 5 * np.exp(20 * (DIRECTIONS[..., [0] * 3] - 1))).lamps
    assert len(ef.Environment(sky(((1, 0, 0), 30, 0.12))).lamps) == 1  # as bright, with an edge
    assert not ef.Environment(np.zeros((1, 1, 3))).lamps


@pytest.mark.parametrize("width", [3, 40, 70])
def test_the_irradiance_does_not_ring(width):
    light = sky(((1, 1, 0), width, 3), even=0.05) * (1, 0.5, 0.2)
    light[80:] += (0, 0, 0.1)
    normals = panorama_directions(9, 11).reshape(-1, 3)
    exact = np.einsum(
        "yxn,yxc->nc", (DIRECTIONS @ normals.T).clip(0), light * AREAS[..., None] / np.pi
    )
    found = evaluate(ef.Environment(light).ambient(symbol("normal", 3)), {"normal": normals})
    assert found == approx(exact, rel=0.05, abs=0.01)


@pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
def test_a_sun_in_the_top_row_is_as_bright_as_it_should_be(renderer):
    light = np.zeros((256, 512, 3))
    light[0] = 1 / np.sin(np.pi / 256) ** 2
    scene = ef.Scene(FLOOR, camera=ABOVE, background=ef.Environment(light))
    found = ef.render(
        scene, (8, 8), renderer=renderer, samples=64 if renderer == "path" else 1
    ).linear
    assert found.mean() == approx(1, rel=0.02)
    assert found.std() < 0.15


@both
@pytest.mark.parametrize("floor", [ef.Diffuse(1), ef.ShadowCatcher()], ids=["paper", "catcher"])
def test_its_shadow_follows_rotation_and_intensity(renderer, floor, baking):
    """Turned from the east to the north, the sun throws the ball's shadow 2 m to the south."""
    strength = ef.Slider("strength", 1, min=0, max=2)
    panorama = ef.Environment(sky(((1, 1, 0), 4, 2**0.5)), intensity=strength, rotation=90)
    ball = ef.Object(ef.Sphere(0.6), ef.Diffuse(0), position=(0, 2, 0))
    scene = ef.Scene(
        ball, ef.Object(ef.Plane(), floor), camera=ABOVE, background=panorama, backdrop=0.55
    )
    column = ef.render(scene, (1, 17), renderer=renderer, values={"strength": 0.5}).linear[:, 0, 0]
    assert column[[3, 4, 16]] == approx(0.55, abs=0.01)
    assert column[12] == approx(0.05, abs=0.01)


@both
def test_a_reflection_has_its_light_once_and_no_speckles(renderer):
    """A white metal ball mirrors the whole sphere evenly, so its mean is the panorama's."""
    roughness = ef.Slider("roughness", 0, min=0, max=1)
    panorama = ef.Environment(sky(((0.3, 0.2, 1), 6, 2)))
    ball = ef.Object(ef.Sphere(1), ef.Pbr(1, 1, roughness))
    scene = ef.Scene(ball, camera=flat_on(), background=panorama, backdrop=0)
    for value in (0, 0.1, 0.15, 0.4):
        options = {
            "renderer": renderer,
            "samples": 16 if renderer == "whitted" else None,
            "values": {"roughness": value},
        }
        light = ef.render(scene, (64, 64), **options).linear[..., 0]
        assert light.mean() * 4 / np.pi == approx(0.1 + 2 / 4, rel=0.1)
    flank = light[29, 44:58]
    assert (np.diff(flank) < 0).all()


def test_negative_zeros_in_a_panorama_are_black():
    """Compressed .exr files have them."""
    scene = ef.Scene(camera=ABOVE, background=ef.Environment(np.full((2, 4, 3), -0.0)))
    assert not ef.render(scene, (2, 2), samples=1).linear.any()
