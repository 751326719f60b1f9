"""Screen effects and motion blur."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import flat, maths
from enfilade.live import stills
from tests.support.optics import flat_on

every = pytest.mark.parametrize(
    "options",
    [
        {"renderer": "live"},
        {"renderer": "live", "samples": 1},
        {"renderer": "whitted"},
        {"renderer": "path", "samples": 2},
    ],
    ids=str,
)


def graded(pixel):
    return maths.vec3(pixel.uv, pixel.color.b * ef.time + pixel.size.x / 1000)


def expected(width, height, blue):
    u, v = np.meshgrid((np.arange(width) + 0.5) / width, 1 - (np.arange(height) + 0.5) / height)
    return np.dstack([u, v, 0 * u + blue + width / 1000])


@every
def test_an_effect_is_a_function_of_the_pixel_and_the_time(options, monkeypatch):
    monkeypatch.setattr(stills, "_LARGEST_TILE", 16)
    scene = ef.Scene(camera=flat_on(), background=0.2, effect=graded)
    assert ef.render(scene, (30, 20), time=2, **options).linear == approx(
        expected(30, 20, 0.4), abs=0.002
    )


def test_an_effect_follows_2d_light_too_also_on_a_wall():
    plane = flat.Scene(ambient=0.2, effect=graded)
    assert ef.render(plane, (32, 32), time=2).linear == approx(expected(32, 32, 0.4), abs=1e-5)
    wall = ef.Scene(
        ef.Object(ef.Rectangle(2), ef.Unlit(flat.Screen(plane, (32, 32)))), camera=flat_on()
    )
    hung = ef.render(wall, (32, 32), time=2, renderer="live", samples=1).linear
    assert hung == approx(expected(32, 32, 0.4), abs=0.003)


@every
def test_each_rooms_effect_shows_only_where_that_room_is_seen(options):
    far = ef.Scene(
        background=0.5,
        camera=flat_on(),
        effect=lambda p: p.color * maths.vec3(-p.direction.x, 0, 0),
    )
    portal = ef.Portal(ef.Opening(2), ef.Opening(2, rotation=(0, -90, 0), room=far))
    post = ef.Object(ef.Rectangle((0.2, 9)), ef.Unlit(0.8), position=(0.3, 0, 0.5))
    camera = ef.Camera((0, 0, 4), (0, 0, 0))
    scene = ef.Scene(
        portal, post, camera=camera, background=0.25, effect=lambda p: p.color * (0, 1, 0)
    )
    row = ef.render(scene, (41, 41), **options).linear[20]
    assert row[[2, 20, 24]] == approx(np.array([(0, 0.25, 0), (0.5, 0, 0), (0, 0.8, 0)]), abs=0.01)


@pytest.mark.parametrize("samples", [None, 4])  # by default `live` multisamples
def test_two_rooms_with_one_effect_show_no_seam_between_them(renderer, samples):
    def negative(pixel):
        return 1 - pixel.color

    far = ef.Scene(background=0.2, camera=flat_on(), effect=negative)
    portal = ef.Portal(ef.Opening(1, rotation=(0, 0, 20)), ef.Opening(1, room=far))
    camera = ef.Camera((0, 0, 4), (0, 0, 0))
    scene = ef.Scene(portal, camera=camera, background=0.2, effect=negative)
    light = ef.render(scene, (24, 24), renderer=renderer, samples=samples).linear
    assert light == approx(0.8, abs=0.002)


def test_a_multisampled_pixel_on_a_portals_edge_mixes_what_each_effect_made_of_its_own_room():
    far = ef.Scene(background=(0, 3, 0), camera=flat_on(), effect=lambda p: p.color * p.color)
    portal = ef.Portal(ef.Opening(1, rotation=(0, 0, 20)), ef.Opening(1, room=far))
    camera = ef.Camera((0, 0, 4), (0, 0, 0))
    scene = ef.Scene(portal, camera=camera, background=(4, 0, 0), effect=lambda p: p.color**0.5)
    light = ef.render(scene, (24, 24), renderer="live").linear
    here, there = light[..., 0] / 2, light[..., 1] / 9
    assert here + there == approx(1, abs=0.005)
    assert ((there > 0.2) & (there < 0.8)).any()


@pytest.mark.parametrize("tracer", ["whitted", "path"])
def test_a_shutter_smears_a_moving_thing_over_its_way(tracer):
    bar = ef.Object(ef.Rectangle((0.5, 9)), ef.Unlit(1), position=(10 * (ef.time - 3), 0, 0))
    scene = ef.Scene(bar, camera=flat_on(), background=0)
    light = ef.render(scene, (20, 20), renderer=tracer, time=3, shutter=0.1).linear
    x = np.arange(20) / 10 - 0.95
    assert light.mean(axis=(0, 2)) == approx((0.75 - np.abs(x)).clip(0, 0.5), abs=0.04)
    with pytest.raises(ef.SceneError, match="shutter needs"):
        ef.render(scene, renderer="live", shutter=0.1)
