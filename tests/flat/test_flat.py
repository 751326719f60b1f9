"""2D light's pictures, against closed forms and each other."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import flat, museum, sdf
from enfilade.flat import stills
from enfilade.flat.arranging import gap_to
from enfilade.maths.tape import evaluate
from enfilade.sdf.parts import POINT

both = pytest.mark.parametrize("method", ["gather", "scatter"])
LAMP = flat.Object(sdf.circle(0.2), flat.Emissive(1, 2))


def light(scene, method, size=32, samples=None, **options):
    samples = samples or {"gather": 512, "scatter": 48}[method]
    options = {"bounces": 24} | options
    return ef.render(scene, (size, size), renderer=method, samples=samples, **options).linear


def points(size=32):
    """(size, size, 2): the middles of the pixels."""
    steps = (np.arange(size) + 0.5) * 2 / size - 1
    return np.stack(np.meshgrid(steps, -steps), axis=-1)


def radii(size=32):
    return np.linalg.norm(points(size), axis=-1)


def outside(scene, size=32):
    """The pixels that are wholly outside every object."""
    at = {"@p": np.pad(points(size).reshape(-1, 2), [(0, 0), (0, 1)])}
    gaps = [evaluate(gap_to(each, POINT.xy), at) for each in scene.objects]
    return np.min(gaps, axis=0).reshape(size, size) > 1.5 / size


@both
def test_a_lone_disc_lights_by_the_angle_that_it_fills(method):
    found, far = light(flat.Scene(LAMP), method, samples=256)[..., 0], radii() > 0.3
    ratios = found[far] / (2 * np.arcsin(0.2 / radii()[far]) / np.pi)
    assert ratios.mean() == approx(1, abs=0.002)
    assert np.percentile(np.abs(ratios - 1), 95) < 0.01
    assert found[16, 16] == approx(2)


@both
@pytest.mark.slow
def test_lossless_things_leave_uniform_light_as_it_is(method):
    scene = flat.Scene(
        flat.Object(sdf.circle(0.4), flat.Glass(1.5)),
        flat.Object(sdf.rectangle(0.3), flat.Mirror(), (0.7, 0.6), 20),
        flat.Object(sdf.rectangle(0.3), flat.Mirror(roughness=0.5), (-0.7, 0.6), 20),
        flat.Object(sdf.rectangle(0.3), flat.Glass(1.3, roughness=0.4), (-0.7, -0.6)),
        flat.Object(sdf.circle(0.15), flat.Material(1), (0.7, -0.6)),
        ambient=0.5,
    )
    found = light(scene, method, bounces=64)[..., 0]
    assert found[outside(scene)].mean() == approx(0.5, rel=0.005)
    assert np.abs(found[outside(scene)] - 0.5).mean() < 0.005
    assert found[radii() < 0.2].mean() == approx(1.5 * 0.5, rel=0.01)


@both
@pytest.mark.slow
def test_media_nest_and_touch(method):
    """Light that comes straight in has n times the radiance, whatever it passed on the way."""
    ball, core = sdf.circle(0.9), sdf.circle(0.45)
    for shell in (ball, ball - core):
        things = flat.Object(shell, flat.Glass(1.2)), flat.Object(core, flat.Glass(1.6))
        found = light(flat.Scene(things, ambient=1), method)[..., 0]
        assert found[radii() < 0.25].mean() == approx(1.6, rel=0.015)


@both
def test_a_medium_absorbs_by_beers_law(method):
    ink = flat.Object(sdf.circle(0.8), flat.Glass(1, absorption=(0, 1, 2)))
    middle = light(flat.Scene(ink, ambient=1), method)[radii() < 0.1].mean(axis=0)
    assert middle == approx(np.exp(-0.8 * np.array([0, 1, 2])), rel=0.02)


@both
def test_a_mirror_shows_a_second_lamp_in_its_tint(method):
    paint = flat.Material((1, 0.5, 0), reflectivity=1)
    wall = flat.Object(sdf.rectangle((0.2, 30)), paint, (1.1, 0))
    found = light(flat.Scene(LAMP, wall), method)
    clear = (np.abs(points()[..., 1]) > 0.6) & (points()[..., 0] < 0.9)
    twin = 2 * np.arcsin(0.2 / np.linalg.norm(points() - (2, 0), axis=-1)) / np.pi
    assert (found - found[..., 2:])[clear].mean(axis=0) == approx(
        twin[clear].mean() * np.array([1, 0.5, 0]), rel=0.03
    )


@pytest.mark.parametrize("glass", [flat.Glass(roughness=0.3), flat.Glass(1.6, abbe=8)])
@pytest.mark.slow
def test_gather_and_scatter_converge_to_one_picture(glass):
    scene = flat.Scene(
        flat.Object(
            sdf.circle(0.3) - sdf.circle(0.25).moved((0.15, 0)), flat.Emissive(1, 2), (-0.5, 0.3)
        ),
        flat.Object(sdf.circle(0.1), flat.Emissive(flat.Wavelength(600)), (0.6, 0.7)),
        flat.Object(sdf.circle(0.1), flat.Emissive(flat.BlackBody(3000), 3), (-0.7, -0.7)),
        flat.Object(sdf.circle(0.3), glass, (0.4, 0)),
        flat.Object(
            sdf.rectangle((0.8, 0.1)), flat.Material((0.9, 0.3, 0.1), reflectivity=0.3), (0.1, -0.7)
        ),
        ambient=(0.05, 0.1, 0.2),
    )
    mask = (outside(scene) | (np.linalg.norm(points() - (0.4, 0), axis=-1) < 0.3))[..., None]
    gathered, scattered = (
        (light(scene, *how) * mask).reshape(4, 8, 4, 8, 3).mean(axis=(1, 3))
        for how in (("gather", 32, 2048), ("scatter", 32, 96))
    )
    assert gathered.mean(axis=(0, 1)) == approx(scattered.mean(axis=(0, 1)), rel=0.02)
    assert gathered == approx(scattered, rel=0.07, abs=0.003)


@pytest.mark.parametrize("angle", [0, 20, 45, 90, 200])
def test_a_beams_brightness_depends_on_neither_its_angle_nor_the_rays(angle):
    turn = np.radians(angle)
    beam = flat.Beam((-3 * np.cos(turn), -3 * np.sin(turn)), angle, width=0.8, power=2)
    for samples in (1, 8):
        found = ef.render(flat.Scene(beam), (32, 32), samples=samples).linear
        assert found[radii() < 0.3].mean() == approx(2 / (2 * np.pi * 0.8), rel=0.01)


def test_spectra_look_as_they_should():
    def seen(color, *others):
        scene = flat.Scene(flat.Beam((-2, 0), width=3, color=color, power=6 * np.pi), *others)
        picture = ef.render(scene, (8, 8), samples=4)
        return picture.linear.mean(axis=(0, 1)), picture.stats.notes["colour"]

    far_prism = flat.Object(flat.prism(), flat.Glass("flint"), (0, 50))
    assert seen(1) == (approx((1, 1, 1), rel=0.01), "RGB")
    assert seen(1, far_prism) == (approx((1, 1, 1), rel=0.01), "by wavelength")
    assert [seen(flat.Wavelength(nm))[0].argmax() for nm in (640, 530, 450)] == [0, 1, 2]
    candle = seen(flat.BlackBody(2856), far_prism)[0]
    assert candle / candle[0] == approx((1, 0.448, 0.126), abs=0.01)  # the CIE's illuminant A


@pytest.mark.slow
def test_stratified_sampling_has_less_error_than_uniform():
    scene = museum.scene("hello-light")
    truth = light(scene, "gather", samples=2048, seed=9)
    uniform, stratified, even = (
        np.square(light(scene, "gather", samples=64, sampling=way, positions=4) - truth)[
            outside(scene)
        ].mean()
        for way in ("uniform", "stratified", "low-discrepancy")
    )
    assert even < stratified < 0.6 * uniform


def test_the_distance_buffer_does_not_change_the_picture():
    with_it, without = (
        light(museum.scene("mandelbrot-light"), "gather", samples=16, distance_buffer=flag)
        for flag in (True, False)
    )
    assert np.abs(with_it - without).mean() < 0.002 * without.mean()


@both
def test_tiles_join_up(method, monkeypatch):
    whole = light(flat.Scene(LAMP), method)
    monkeypatch.setattr(stills, "_LARGEST_TILE", 20)
    assert light(flat.Scene(LAMP), method) == approx(whole, abs=0.04)


def test_a_hundred_lamps_shine_as_one_ring():
    lamps = [
        flat.Object(sdf.circle(0.02), flat.Emissive(), (0.9 * np.cos(a), 0.9 * np.sin(a)))
        for a in np.arange(100) * 2 * np.pi / 100
    ]
    for method in ("gather", "scatter"):
        middle = light(flat.Scene(lamps), method, 16)[radii(16) < 0.2].mean()
        assert middle == approx(100 * np.arcsin(0.02 / 0.9) / np.pi, rel=0.03)


def test_the_debug_views_hold_normals_and_distances():
    scene = flat.Scene(flat.Object(sdf.circle(0.25), scale=2))
    assert ef.render(scene, (32, 32), show="distance").linear[..., 0] == approx(
        radii() - 0.5, abs=1e-4
    )
    normals = ef.render(scene, (32, 32), show="normal").linear[..., :2]
    assert normals == approx(points() / radii()[..., None], abs=0.02)


def test_outlines_show_glass_and_light_nothing():
    scene = flat.Scene(flat.Object(sdf.circle(0.5), flat.Glass()), outlines=1)
    found = light(scene, "gather", samples=4)[..., 0]
    assert found[np.abs(radii() - 0.5) < 0.02].min() > 0.5
    assert found[np.abs(radii() - 0.5) > 0.1].max() == 0


def test_a_screen_in_3d_shows_the_scene_as_it_moves(renderer):
    lamp = flat.Object(sdf.circle(0.2), flat.Emissive((1, 0.5, 0.2)), (0.5 * ef.time, 0.4))
    plane = flat.Scene(lamp, ambient=ef.Slider("haze", 0, min=0, max=1))
    wall = ef.Object(ef.Rectangle(2), ef.Unlit(flat.Screen(plane, (64, 64))))
    room = ef.Scene(wall, camera=ef.Camera((0, 0, 3), (0, 0, 0), orthographic=True, height=2))
    options = {"size": (64, 64), "values": {"haze": 0.1}}
    hung = ef.frames(room, [0, 1], renderer=renderer, samples=1, **options)
    for seen, direct in zip(hung, ef.frames(plane, [0, 1], **options), strict=True):
        assert np.abs(seen.linear - direct.linear).mean() < 0.006


def test_a_traced_film_redraws_only_the_screens_that_change(monkeypatch):
    still, moving = (flat.Screen(flat.Scene(LAMP, ambient=a), (8, 8), 1) for a in (0, ef.time))
    drawn, at = [], flat.Screen.at
    monkeypatch.setattr(flat.Screen, "at", lambda *given: drawn.append(given[0]) or at(*given))
    room = ef.Scene(ef.Object(ef.Rectangle(1), ef.Unlit(each)) for each in (still, moving))
    pictures = ef.frames(room, [0, 1, 2], (8, 8), renderer="whitted", samples=1)
    next(pictures), drawn.clear()
    assert len(list(pictures)) == 2 and drawn == [moving, moving]


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: flat.Object(sdf.sphere()), "2D field"),
        (lambda: flat.Scene(sdf.circle()), "Wrap it"),
        (lambda: flat.Glass("flnt"), "flint"),
        (lambda: flat.Material(reflectivity=0.6, refractivity=0.6), "add up to 1"),
        (lambda: flat.lens(0.1), "half the diameter"),
        (lambda: ef.render(flat.Scene(flat.Beam()), renderer="gather"), "cannot see a Beam"),
        (lambda: ef.render(flat.Scene(LAMP), samples=10, positions=4), "positions × directions"),
        (lambda: ef.render(flat.Scene(LAMP), renderer="path"), "gather"),
        (lambda: ef.render(ef.Scene(), positions=4), "only for 2D"),
    ],
)
def test_mistakes_are_named(mistake, words):
    with pytest.raises(ef.SceneError, match=words):
        mistake()
