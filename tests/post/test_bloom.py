"""Bloom, held to what any glow must do: keep the light, be round, and not depend on the grid."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import flat
from enfilade.gpu.descriptors import Texture, View
from enfilade.gpu.runner import Runner
from enfilade.post.chain import Scope
from enfilade.post.dispatches import PostProcessor, Rendering
from enfilade.post.draws import ScreenChain
from tests.support.optics import flat_on

SHARE = ef.Slider("share", 1, min=0, max=1)
SCENE = ef.Scene(bloom=SHARE)


def bloomed(light, share=1.0):
    post = PostProcessor(SCENE, (), light.shape[1::-1])
    picture = ef.Picture(np.broadcast_to(light[..., None], (*light.shape, 3)).astype(np.float32))
    return post.apply(Rendering(picture, {"time": 0, "share": share}, {None: 0})).linear[..., 0]


def spark(width, height, x, y):
    light = np.zeros((height, width))
    light[y, x] = 1000
    return light


def test_it_keeps_the_light_and_leaves_an_even_picture_even():
    for width, height, x, y in ((320, 180, 150, 80), (320, 180, 8, 170), (20, 50, 3, 30)):
        assert bloomed(spark(width, height, x, y), 0.3).sum() == approx(1000, rel=0.01)
    assert bloomed(np.full((37, 301), 2.0)) == approx(2, rel=1e-4)


def test_it_is_wide_round_and_smooth():
    glow = bloomed(spark(301, 301, 150, 150))
    y, x = np.mgrid[-150:151, -150:151]
    for radius in (5, 25, 65):  # each is the long side of a right triangle with whole sides
        ring = glow[x * x + y * y == radius**2]
        assert ring.max() < 1.2 * ring.min()
    assert (np.diff(glow[150, 151:280]) < 0).all()
    assert glow[np.hypot(x, y) > 30].sum() > 100


def test_a_moving_spark_carries_its_glow_along():
    """Five steps take it across one texel of the pyramid."""
    glows = [np.roll(bloomed(spark(640, 64, 300 + n, 32))[32], -n)[260:341] for n in range(5)]
    assert np.ptp(glows, axis=0).max() < 0.1 * np.max(glows)
    for glow in glows:
        assert np.average(np.arange(81), weights=glow) == approx(40, abs=0.1)


def test_it_is_the_same_at_any_size_and_in_bands(monkeypatch):
    small = spark(160, 90, 50, 40)
    expected = bloomed(small)
    monkeypatch.setattr("enfilade.post.dispatches.BAND_PIXELS", 20_000)
    large = bloomed(np.kron(small, np.ones((3, 3))))
    assert large[1::3, 1::3] == approx(expected, rel=1e-3, abs=1e-5)


def test_the_window_draws_what_a_still_computes():
    light = spark(96, 54, 30, 20) / 10 + 0.01
    texels = np.repeat(light[..., None], 4, axis=2).astype(np.float16)
    color = Texture("rgba16float", "TEXTURE_BINDING|COPY_DST", (96, 54, 1), data=(texels,))
    target = Texture("rgba16float", "RENDER_ATTACHMENT|COPY_SRC", (96, 54, 1))
    runner = Runner()
    runner.run(
        ScreenChain.of(ef.Scene(bloom=0.5), View(color), View(target), Scope.PICTURE).commands
    )
    assert runner.read_texture(target)[..., 0] == approx(bloomed(light, 0.5), rel=0.02)


def test_a_glow_over_a_transparent_background_reaches_the_file():
    lamp = ef.Object(ef.Sphere(0.2), ef.Unlit((20, 10, 0)))
    scene = ef.Scene(lamp, camera=flat_on(), background=0, bloom=0.2)
    opaque, clear = (ef.render(scene, (32, 32), samples=4, transparent=t) for t in (False, True))
    assert clear.linear == approx(opaque.linear, abs=1e-4)
    assert clear.alpha[16, 16] == approx(1)
    assert clear.alpha[16, 24] == approx(clear.linear[16, 24, 0]) != 0


def test_a_2d_scene_has_it_too():
    lamp = flat.Object(ef.sdf.circle(0.2), flat.Emissive(5))
    plain, glowing = (
        ef.render(flat.Scene(lamp, bloom=b), (24, 16), samples=4).linear for b in (0, 0.4)
    )
    assert glowing[..., 0] == approx(bloomed(plain[..., 0], 0.4), rel=1e-4)


def test_rooms_and_museums_take_a_share():
    assert ef.Museum(ef.Room(name="Hall", bloom=0.25)).bloom == 0.25
    with pytest.raises(ef.SceneError, match="bloom must be a number from 0 to 1"):
        ef.Scene(bloom=2)
