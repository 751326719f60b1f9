"""The disk against closed forms. `test_kinds.py` holds it to its mesh as well."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths
from tests.support.optics import flat_on, from_above, interior, light_of, middle


def test_it_covers_a_circle_that_may_change_and_its_uvs_fill_the_square():
    disk = ef.Object(ef.Disk(0.2 + ef.time), ef.Unlit(lambda s: maths.vec3(s.uv, 1)))
    light = light_of(ef.Scene(disk, camera=flat_on(), background=0), 64, time=0.7)
    x, y = np.meshgrid(*[(np.arange(64) + 0.5) / 32 - 1] * 2)
    expected = np.stack([0.5 + x / 1.8, 0.5 - y / 1.8, 1 + 0 * x], axis=-1)
    assert light == approx(expected * (np.hypot(x, y) < 0.9)[..., None], abs=1e-5)


@pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
def test_its_front_lights_a_floor_by_the_form_factor(renderer):
    def light(tilt):
        lamp = ef.Object(ef.Disk(0.8), ef.Emissive(), position=(0, 1.5, 0), rotation=(tilt, 0, 0))
        scene = ef.Scene(lamp, ef.Object(ef.Plane(), ef.Diffuse(1)), camera=from_above(0.01))
        return light_of(scene, 4, samples=1 if renderer == "live" else 64, renderer=renderer).mean()

    tolerance = 0.1 if renderer == "live" else 0.005
    assert light(90) == approx(0.8**2 / (0.8**2 + 1.5**2), rel=tolerance)
    assert light(-90) == approx(0, abs=1e-3)


def test_it_shows_on_a_sheet_that_it_lies_on(renderer):
    things = ef.Object(ef.Rectangle(4), ef.Unlit(0)), ef.Object(ef.Disk(), ef.Unlit(1))
    camera = ef.Camera((1, 0.5, 2), (0, 0, 0), 10)
    assert light_of(ef.Scene(things, camera=camera), renderer=renderer) == approx(1)


def test_a_round_mirror_is_a_flat_mirror_in_live():
    ball = ef.Object(ef.Sphere(0.3), ef.Unlit(1), position=(-1, 0, 1))
    camera = ef.Camera((2, 0, 2), (0, 0, 0), 20)
    scene = ef.Scene(ef.Object(ef.Disk(), ef.Mirror(1)), ball, camera=camera, background=0)
    live, traced = (light_of(scene, 32, renderer=name) for name in ("live", "whitted"))
    is_clear = interior(traced[..., 0] > 0.5)
    assert middle(scene) == approx(1)
    assert live[is_clear] == approx(traced[is_clear], abs=0.02)
