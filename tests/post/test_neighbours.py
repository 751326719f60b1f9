"""Screen effects that read depths, normals and other pixels; and the filmic curve."""

import colorsys
import pickle

import numpy as np
import pytest
from pytest import approx
from scipy import ndimage

import enfilade as ef
from enfilade import flat, maths
from tests.support.optics import flat_on, hit_sphere, interior, pixel_directions

SIZE = (30, 22)
EYE = ef.Camera((0, 0, 0), (0, 0, -1), 40)
BALL = ef.Object(ef.Sphere(1), ef.Unlit((1, 0.5, 0)), position=(0.3, 0.2, -4))
both = pytest.mark.parametrize("renderer", ["live", "whitted"])


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr("enfilade.live.stills._LARGEST_TILE", 16)
    monkeypatch.setattr("enfilade.post.dispatches.BAND_PIXELS", 1)


def picture_of(effect, renderer, camera=EYE, **options):
    scene = ef.Scene(BALL, camera=camera, background=0.1, effect=effect)
    return ef.render(scene, SIZE, renderer=renderer, samples=1, **options)


@pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
def test_depth_and_normal_are_those_of_the_first_surface(renderer):
    def effect(pixel):
        above = pixel.sample((0, 2))
        return maths.vec3(maths.min(pixel.depth, 9), pixel.normal.x + 1, maths.min(above.depth, 9))

    directions = pixel_directions(*SIZE, EYE.fov)
    depth = hit_sphere(np.zeros(3), directions, BALL.position, 1).clip(0, 9)
    normal = np.where(depth < 9, depth * directions[..., 0] - 0.3, 0)
    light, is_clear = picture_of(effect, renderer).linear, interior(depth < 9)
    assert light[is_clear, :2] == approx(np.dstack([depth, normal + 1])[is_clear], abs=0.02)
    assert light[2:, :, 2] == approx(light[:-2, :, 0], abs=0.005)


@both
def test_parallel_rays_measure_depth_from_the_cameras_plane(renderer):
    light = picture_of(lambda p: maths.min(p.depth, 20), renderer, flat_on(3)).linear
    assert light.min() == approx(8, abs=0.02)


@both
def test_offsets_are_pixels_to_the_right_and_up_and_may_vary(renderer):
    plain = picture_of(None, renderer).linear
    shifted = picture_of(lambda p: p.sample((ef.time, -1.25)), renderer, time=2.5).linear
    assert shifted == approx(
        ndimage.shift(plain, (-1.25, -2.5, 0), order=1, mode="nearest"), abs=0.002
    )


@both
def test_coverage_follows_a_blur_whatever_its_tint(renderer):
    def effect(pixel):
        return 0.1 + sum(pixel.sample((x, 0)).color for x in (-1, 0, 1)) / 6

    plain, blurred = (picture_of(each, renderer, transparent=True) for each in (None, effect))
    alpha = ndimage.uniform_filter1d(plain.alpha, 3, mode="nearest")
    assert blurred.alpha == approx(alpha, abs=0.002)
    assert blurred.linear == approx(alpha[..., None] * (0.6, 0.35, 0.1), abs=0.002)


def test_2d_scenes_have_neighbours_but_no_depth():
    lamp = flat.Object(ef.sdf.circle(0.3), flat.Emissive(2))
    scenes = (flat.Scene(lamp, effect=each) for each in (None, lambda p: p.sample((3, 0))))
    plain, shifted = (ef.render(scene, SIZE, samples=4).linear for scene in scenes)
    assert shifted[:, :-3] == approx(plain[:, 3:])
    with pytest.raises(ef.SceneError, match="cannot read a depth"):
        flat.Scene(lamp, effect=lambda p: p.sample((1, 0)).depth)


def test_offsets_are_part_of_a_scenes_digest():
    one, other = (ef.Scene(effect=lambda p, x=x: p.sample((x, 0))) for x in (1, 2))
    assert pickle.loads(pickle.dumps(one)).digest == one.digest != other.digest


def test_mistakes_are_named():
    with pytest.raises(ef.SceneError, match="two numbers of pixels"):
        ef.Scene(effect=lambda p: p.sample(1))
    with pytest.raises(ef.SceneError, match="Use Python's `for`"):
        ef.Scene(effect=lambda p: maths.loop(lambda c: p.sample(c.xy), p.color, 3))


def test_filmic_keeps_dim_hues_and_whitens_bright_colours():
    colors = np.array([(1, 0, 0), (1, 0.3, 0.05), (0.1, 0.4, 1), (0.5, 0, 1)])
    light = np.geomspace(0.2, 1000, 60)[:, None, None] * colors
    shown, plain = (ef.Picture(light, display).pixels for display in ("filmic", "srgb"))
    for ours, theirs in zip(shown[3] / 255, plain[3] / 255, strict=True):
        assert colorsys.rgb_to_hsv(*ours)[0] == approx(colorsys.rgb_to_hsv(*theirs)[0], abs=0.01)
    assert (np.diff(shown.astype(int), axis=0) >= 0).all()
    assert shown[-1].min() > 250
