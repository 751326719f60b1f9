"""Thin lenses, focal lengths and images, against the equations of a school textbook."""

import dataclasses

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import flat, sdf
from tests.flat.test_flat import light, outside


def cross(a, b):
    return a[0] * b[1] - a[1] * b[0]


def miss(ray, point):
    """By how far the line of a ray's last segment passes a point."""
    return abs(cross(ray.directions[-1], point - ray.points[len(ray.directions) - 1]))


def turned(point, degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([(cosine, -sine), (sine, cosine)]) @ point


def lensmaker(n, front, back, thickness):
    first, second = (0 if radius is None else 1 / radius for radius in (front, back))
    return 1 / ((n - 1) * (first - second + (n - 1) * thickness * first * second / n))


@pytest.mark.parametrize("kind", [flat.ThinLens, flat.ThinMirror])
@pytest.mark.parametrize(("f", "u"), [(0.1, 0.25), (0.1, 0.06), (-0.1, 0.2)])
@pytest.mark.parametrize("degrees", [0, 130])
def test_every_ray_of_an_ideal_lens_or_mirror_obeys_the_lens_equation(kind, f, u, degrees):
    center, v = np.array([3, -2]), 1 / (1 / f - 1 / u)
    arrow = flat.Arrow(center + turned((-u, 0), degrees), 0.03, degrees)
    scene = flat.Scene(arrow, kind(f, 0.2, center, degrees))
    tip = center + turned((v if kind is flat.ThinLens else -v, -0.03 * v / u), degrees)
    (image,) = flat.images(scene)
    assert image.tip == approx(tip, abs=1e-6)
    assert (image.magnification, image.is_real) == (approx(-v / u), v > 0)
    rays = flat.trace(scene)
    assert [len(ray.points) for ray in rays] == [2] * 9
    assert max(miss(ray, tip) for ray in rays) < 1e-6


def test_a_lens_works_from_behind_where_a_concave_mirror_is_convex():
    arrow = flat.Arrow((0.3, 0), 0.03)
    for optic, x in ((flat.ThinLens(0.1, 0.2), -0.15), (flat.ThinMirror(0.1, 0.2), -0.075)):
        (image,) = flat.images(scene := flat.Scene(arrow, optic))
        assert image.position == approx((x, 0))
        assert max(miss(ray, image.tip) for ray in flat.trace(scene)) < 1e-6


def test_an_object_at_the_focus_has_its_image_at_infinity():
    (image,) = flat.images(flat.Scene(flat.Arrow((-0.1, 0), 0.03), flat.ThinLens(0.1, 0.2)))
    assert np.isinf([*image.position, image.magnification]).all() and not image.is_real


def test_each_lens_images_the_image_before_it_even_off_its_axis():
    scene = flat.Scene(
        flat.Arrow((-0.3, 0), 0.02), flat.ThinLens(0.2, 0.2), flat.ThinLens(0.1, 0.2, (0.2, 0.01))
    )
    first, second = flat.images(scene)
    assert first.tip == approx((0.6, -0.04)) and not first.is_real  # the light never gets there
    assert second.tip == approx((0.2 + 0.08, 0.01 - 0.05 * 0.2), abs=1e-6) and second.is_real
    assert max(miss(ray, second.tip) for ray in flat.trace(scene)) < 1e-6


def test_lenses_that_touch_add_their_powers():
    lenses = flat.ThinLens(0.2, 0.2), flat.ThinLens(-0.6, 0.2)
    scene = flat.Scene(flat.Arrow((-0.6, 0), 0.02), lenses)
    assert flat.images(scene)[-1].tip == approx((0.6, -0.02))
    assert max(miss(ray, (0.6, -0.02)) for ray in flat.trace(scene)) < 1e-6


def test_a_lens_on_a_mirror_images_its_focal_plane_onto_itself():
    mirror = flat.Object(sdf.rectangle((0.02, 0.3)), flat.Mirror(), (0.01, 0))
    scene = flat.Scene(flat.Arrow((-0.2, 0), 0.02), flat.ThinLens(0.2, 0.4), mirror)
    assert flat.images(scene)[-1].tip == approx((-0.2, -0.02), abs=1e-5)
    returned = [ray for ray in flat.trace(scene) if ray.directions[-1][0] < 0]
    assert len(returned) > 4 and max(miss(ray, (-0.2, -0.02)) for ray in returned) < 1e-4


def test_a_thin_lens_puts_all_that_it_catches_into_its_focus():
    spot = flat.Detector((0.5, 0), length=1e-4)
    scene = flat.Scene(flat.Beam((-1, 0), 0, 0.8, power=2), flat.ThinLens(0.5, 0.6), spot)
    assert flat.measure(scene, samples=1).total == approx(2 * 0.6 / 0.8, rel=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize("ambient", [0, 0.5])
def test_both_renderers_agree_about_ideal_lenses_and_mirrors(ambient):
    lamp = flat.Object(sdf.circle(0.2), flat.Emissive(1, 1e-3 if ambient else 3), (-0.7, 0.2))
    optics = flat.ThinLens(0.3, 0.9), flat.ThinMirror(0.6, 0.7, (0.9, -0.4), -20)
    scene = flat.Scene(lamp, optics, ambient=ambient, outlines=0)
    gathered, scattered = (
        light(scene, method)[..., 0] * outside(scene) for method in ("gather", "scatter")
    )
    blocks = [each.reshape(4, 8, 4, 8).mean(axis=(1, 3)) for each in (gathered, scattered)]
    assert blocks[0] == approx(blocks[1], rel=0.02, abs=0.005)
    assert blocks[0].max() > 0.4


@pytest.mark.parametrize(
    ("front", "back", "thickness"),
    [(1, -1, 0.2), (0.5, -0.8, 0.3), (None, -0.5, 0.1), (-0.7, 0.9, 0.02), (0.4, 0.9, 0.08)],
)
def test_focal_length_follows_the_lensmaker_s_equation(front, back, thickness):
    found = flat.focal_length(flat.lens(front, back, thickness, 0.4), 1.6)
    assert found == approx(lensmaker(1.6, front, back, thickness), rel=1e-6)


def test_focal_length_follows_the_glass_the_wavelength_the_scale_and_the_sliders():
    lens = flat.lens(1, -1, 0.2, 0.4)
    assert flat.focal_length(lens, "flint") == approx(lensmaker(1.62, 1, -1, 0.2), rel=1e-5)
    blue, red = (1 / flat.focal_length(lens, "flint", wavelength=w) for w in (486.1, 656.3))
    assert (blue - red) * flat.focal_length(lens, "flint") == approx(1 / 36.37, rel=0.05)
    placed = flat.Object(lens, flat.Glass(1.5), (40, 7), rotation=70, scale=0.01)
    assert flat.focal_length(placed) == approx(0.01 * lensmaker(1.5, 1, -1, 0.2), rel=1e-5)
    index = ef.Slider("n", 1.5, min=1, max=2)
    assert flat.focal_length(lens, index, values={"n": 1.8}) == approx(lensmaker(1.8, 1, -1, 0.2))
    assert flat.focal_length(flat.ThinLens(-0.3, 1)) == -0.3


@pytest.mark.slow
def test_the_focal_lengths_of_a_ball_a_window_and_mirrors():
    assert flat.focal_length(sdf.circle(0.3), 1.5) == approx(1.5 * 0.3 / (2 * 0.5))
    assert flat.focal_length(flat.lens(None, None), 1.5) == np.inf
    for f in (0.5, -0.4):
        assert flat.focal_length(flat.curved_mirror(f), flat.Mirror()) == approx(f)
    with pytest.raises(ef.SceneError, match="goes straight on"):
        flat.focal_length(flat.prism(), 1.5)


def test_a_thick_lens_s_image_is_where_rays_near_the_axis_cross():
    glass = flat.Object(flat.lens(0.5, -0.8, 0.3, 0.4), flat.Glass(1.6))
    (image,) = flat.images(flat.Scene(glass), flat.Arrow((-1.5, 0), 0.01))
    # Gauss's equation holds from the principal planes, which are so far inside the vertices.
    f = lensmaker(1.6, 0.5, -0.8, 0.3)
    front, back = (f * 0.6 * 0.3 / (1.6 * radius) for radius in (0.8, 0.5))
    u = 1.35 + front
    assert image.position == approx((0.15 - back + u * f / (u - f), 0))
    rays = flat.trace(flat.Scene(glass, flat.Beam((-1.5, 0.01), 0, 0, spread=1)))
    assert max(miss(ray, image.tip) for ray in rays) < 2e-4


@pytest.mark.slow
def test_real_mirrors_obey_the_mirror_equation():
    for f, u in ((0.1, 0.3), (0.1, 0.05), (-0.1, 0.2)):
        mirror = flat.Object(flat.curved_mirror(f, 0.1, 0.004), flat.Mirror())
        (image,) = flat.images(flat.Scene(flat.Arrow((-u, 0), 0.01), mirror))
        v = 1 / (1 / f - 1 / u)
        assert (*image.tip, image.is_real) == approx((-v, -0.01 * v / u, v > 0))
    slanted = flat.Object(sdf.rectangle((0.02, 1)), flat.Mirror(), turned((0.01, 0), 45), 45)
    lower = dataclasses.replace(slanted, position=turned((-0.01, 0), 45) + (0, -1))
    image, last = flat.images(flat.Scene(flat.Arrow((-0.3, 0), 0.1), slanted, lower))
    assert (*last.position, *last.tip) == approx((-1.3, -1, -1.3, -0.9), abs=1e-5)  # a periscope
    assert (*image.position, *image.tip) == approx((0, 0.3, -0.1, 0.3), abs=1e-5)
    assert (image.magnification, image.is_real) == (approx(1), False)


@pytest.mark.slow
def test_water_looks_shallower_by_its_index():
    water = flat.Object(sdf.plane((0, 1)), flat.Glass(1.33))
    (image,) = flat.images(flat.Scene(flat.Arrow((0, -0.6), 0.2, 90), water))
    assert image.tip == approx((-0.2, -0.6 / 1.33), abs=1e-5) and not image.is_real


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: flat.ThinLens(0, 1), "focal_length cannot be 0"),
        (lambda: flat.ThinMirror(1, -1), "diameter must be a positive"),
        (lambda: flat.Arrow((0, 0), 0), "height cannot be 0"),
        (lambda: flat.Arrow((0, 0), 1, labels="pin"), "two texts"),
        (lambda: flat.Label(3), "must be text"),
        (lambda: flat.Label("a", (0, 0, 0)), "two finite numbers"),
        (lambda: flat.Label(r"$\frac{1$"), "formula"),
        (lambda: flat.focal_length(flat.lens()), "needs the ior"),
        (lambda: flat.focal_length(sdf.sphere(), 1.5), "2D field"),
        (lambda: flat.focal_length(flat.lens(), "cheese"), "no glass named"),
        (lambda: flat.images(flat.Scene()), "has 0 arrows"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ef.SceneError, match=message):
        mistake()
