"""A field's distance: asked for by other expressions, and kept right through what is done to it."""

import pickle

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths, sdf
from enfilade.maths.tape import evaluate
from tests.support.optics import flat_on, levels_apart, light_of

SIZE = ef.Slider("size", 0.4, min=0.1, max=1)
FIELDS = [
    sdf.star().painted(ef.Diffuse("red")).repeated(0.7),
    sdf.mandelbrot(20),
    sdf.mandelbulb().scaled(0.6),
    sdf.box(SIZE).twisted(50).union(sdf.sphere(0.3).moved((ef.time, 0, 0)), smooth=0.1),
    sdf.sphere(0.2).warped(lambda p: (p + 0.4) % 0.8 - 0.4),
    sdf.field(lambda p: sdf.torus().distance(p.zxy) * sdf.circle(SIZE).distance(p.xy)),
    sdf.ellipsoid((1, 0.4, 0.6)).onion(0.1),
]
ALONG = (np.arange(9) + 0.5) / 4.5 - 1  # the middles of a row of pixels


def from_point(field, x, y):
    return field.distance((x, y, 0.1)[: field.dimensions])


@pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
def test_a_material_can_ask_any_field_for_its_distance(renderer):
    def paint(s):
        row = maths.floor((1 - s.local.y) * 4.5)  # a field to each row of pixels
        return 1 + maths.pick(
            [from_point(f, maths.round(s.position.x * 4.5) / 4.5, 0.3) for f in FIELDS], row
        )

    scene = ef.Scene(ef.Object(ef.Rectangle(3), ef.Unlit(paint)), camera=flat_on(), background=0)
    options = {"time": 0.5, "values": {"size": 0.7}, "samples": 1}
    seen = ef.render(scene, (9, 9), renderer=renderer, **options).linear[..., 0]
    points = np.stack(np.broadcast_arrays(ALONG, 0.3, 0.1), axis=-1)
    for row, field in zip(seen, FIELDS, strict=False):
        values = {"size": 0.7} if SIZE.data in field.whole.distance.inputs else {}
        assert row - 1 == approx(
            field.distance(points[:, : field.dimensions], 0.5, values), abs=4e-3
        )


def test_so_can_a_background_an_effect_a_position_and_a_surface(renderer):
    ball = sdf.sphere(SIZE)
    sheet = ef.Surface(lambda u, v: (u - 0.5, v - 0.5, ball.distance((0, 0, 1 + 0 * u))), steps=2)
    lift = ball.distance((ef.time, 0, 0))
    scene = ef.Scene(
        ef.Object(sheet, ef.Unlit(lambda s: (s.position.z, 0, 0)), position=(0, 0, lift)),
        camera=flat_on(),
        background=lambda d: (ball.distance(2 * d), 0, 0),
        effect=lambda p: p.color + (0, sdf.circle(0.1).distance(maths.complex(p.uv)), 0),
    )
    seen = light_of(scene, renderer=renderer)
    assert seen[4, 4, :2] == approx((0.6 - 0.4, 0.5**0.5 - 0.1), abs=2e-3)
    assert seen[0, 0, 0] == approx(1.6, abs=2e-3)


def test_a_time_and_values_that_are_given_hold_for_an_expression_too():
    other = ef.Slider("other", 1, min=0, max=2)
    field = sdf.sphere(SIZE * other).moved((ef.time, 0, 0))
    distance = field.distance(ef.visitor, time=2, values={"size": 1})
    assert evaluate(distance, {"visitor": (5, 0, 0), "other": 0.5}) == approx(2.5)
    late = field.distance((5, 0, 0), time=ef.time - 1)
    assert evaluate(late, {"time": 2, "size": 1, "other": 1}) == approx(3)
    with pytest.raises(ef.SceneError, match="Did you mean 'size'"):
        field.distance(ef.visitor, values={"sise": 1})
    with pytest.raises(ef.SceneError, match="2 numbers for a 2D field"):
        ef.Unlit(lambda s: sdf.circle().distance(s.local))


def near_level(true_distance, level, reach):
    """Random points whose true distance is about as large as a level."""
    points = np.random.default_rng(0).uniform(-1, 1, (40_000, len(reach))) * reach
    return points[np.abs(np.abs(true_distance(points)) - level) < 0.3 * level]


@pytest.mark.parametrize(
    ("stretched", "same"),
    [
        (sdf.box(1).scaled((4, 1, 0.5)), sdf.box((4, 1, 0.5))),
        (sdf.box(1).scaled((2, 1, 1)).moved((0, 0, 0)).scaled((1, 1, 2)), sdf.box((2, 1, 2))),
        (
            sdf.box(10).scaled((3, 1, 1)).scaled(0.1).rotated((0, 0, 20)),
            sdf.box((3, 1, 1)).rotated((0, 0, 20)),
        ),
        (sdf.cone(0.5, 1).scaled((3, 1, 3)), sdf.cone(1.5, 1)),
        (sdf.rectangle(1).scaled((5 * SIZE, 1)).extruded(1), sdf.box((2, 1, 1))),
        (
            (sdf.box(1) - sdf.cylinder(0.2)).scaled((3, 1, 3)),
            sdf.box((3, 1, 3)) - sdf.cylinder(0.6),
        ),
    ],
    ids=["box", "twice", "then evenly", "cone", "slider in 2D", "cut"],
)
def test_a_layer_on_a_stretched_field_is_even(stretched, same):
    points = near_level(same.distance, 0.1, (2.2, 1.2, 1.7))
    for change in (
        lambda f: f.onion(0.1),
        lambda f: f.rounded(0.02).onion(0.08),
        lambda f: pickle.loads(pickle.dumps(f)).rounded(-0.1),
    ):
        errors = np.abs(change(stretched).distance(points) - change(same).distance(points))
        assert errors.max() < 0.01 and errors.mean() < 2e-4


def test_a_rounded_ellipse_is_its_offset_curve():
    angle = np.linspace(0, 2 * np.pi, 200)[:, None]
    around = np.hstack([np.cos(angle), np.sin(angle)])
    normals = around / (2, 0.4)
    offset = around * (2, 0.4) + 0.3 * normals / np.linalg.norm(normals, axis=1, keepdims=True)
    assert sdf.circle(1).scaled((2, 0.4)).rounded(0.3).distance(offset) == approx(0, abs=3e-3)


def picture_of(field, renderer, at=(0, 0, 0), material=None):
    scene = ef.Scene(
        ef.Object(field, material or ef.Phong("teal")),
        ef.SunLight((-1, -2, -2)),
        camera=ef.Camera(np.add(at, (1, 1.5, 3)), at, 35),
        ambient=0.2,
    )
    return ef.render(scene, (48, 48), renderer=renderer, samples=1)


@pytest.mark.slow
def test_a_stretched_and_rounded_box_looks_like_a_rounded_box(renderer):
    a, b = sdf.box(0.4).scaled((4, 1, 1)), sdf.box((1.6, 0.4, 0.4))
    pictures = (picture_of(field.rounded(0.15), renderer) for field in (a, b))
    assert (levels_apart(*pictures) > 6).mean() < 0.01


@pytest.mark.slow
def test_many_stretched_parts_can_be_offset_in_one_formula(renderer):
    eggs = sdf.union(sdf.ellipsoid((2, 1, 1)).moved((0, -9 * n, 0)) for n in range(8)).onion(0.05)
    assert eggs.distance([(1.05, 0, 0), (0, -63.55, 0), (0.95, -9, 0)]) == approx(0, abs=2e-3)
    egg = sdf.ellipsoid((2, 1, 1)).rounded(0.05)
    blend = sdf.union((egg.moved((0, -9 * n, 0)) for n in range(8)), smooth=0.01)
    for field in (eggs, blend):
        assert (
            levels_apart(picture_of(field, renderer), picture_of(egg, renderer)) > 9
        ).mean() < 0.02


@pytest.mark.parametrize(
    ("half", "whole"),
    [
        (sdf.rectangle((0.5, 2)).moved((0.25, 0)), sdf.rectangle((1, 2))),
        (sdf.rectangle((2, SIZE)).rotated(90).moved((SIZE / 2, 0)), sdf.rectangle((2 * SIZE, 2))),
        (sdf.polygon([(0, -1), (1, -1), (0, 1)]), sdf.polygon([(-1, -1), (1, -1), (0, 1)])),
        (sdf.circle(1) & sdf.plane((-1, 0)), sdf.circle(1)),
        (sdf.circle(1) - sdf.plane((1, 0)), sdf.circle(1)),
        (sdf.field(lambda p: maths.length(p) - 1, ((0, -2), (2, 2))), sdf.circle(1)),
    ],
    ids=["rectangle", "turned", "polygon", "intersection", "subtraction", "bounds"],
)
def test_a_profile_that_ends_on_the_axis_leaves_no_pole(half, whole):
    points = np.random.default_rng(0).uniform(-1, 1, (3000, 3)) ** 3 * 1.2
    ours, right = (profile.revolved().onion(0.05).distance(points) for profile in (half, whole))
    assert ours == approx(right, abs=1e-4)


def test_a_profile_beside_the_axis_keeps_its_bore():
    tube = sdf.rectangle((0.5, 2)).moved((0.25, 0)).revolved(0.01)
    assert tube.distance([(0, 0, 0), (0.03, 0, 0)]) == approx([0.01, -0.02])


@pytest.mark.parametrize("apart", [3, 40, 5000])
def test_a_warps_far_copies_are_found(apart):
    ball = sdf.sphere(0.2)
    row = ball.warped(lambda p: p - (apart * maths.clamp(maths.round(p.x / apart), -1, 2), 0, 0))
    low, high = row.whole.low.data, row.whole.high.data
    assert (low <= (-apart - 0.2, -0.2, -0.2)).all() and (high >= (2 * apart + 0.2, 0.2, 0.2)).all()
    assert (high - low < (3 * apart + 5 if apart < 100 else np.inf, 5, 5)).all()
    pair = ball.warped(lambda p: (p.x, abs(p.y) - apart, p.z)).whole
    assert pair.low.data[1] < -apart - 0.2 and pair.high.data[1] > apart + 0.2
    grid = ball.warped(lambda p: (p + apart / 2) % apart - apart / 2).whole
    assert (grid.low.data < -1e7).all() and (grid.high.data > 1e7).all()


@pytest.mark.parametrize("count", [1, 1000])
def test_a_warps_far_copy_is_drawn(renderer, count):
    row = sdf.sphere().warped(
        lambda p: p - (90 * maths.clamp(maths.round(p.x / 90), 0, count), 0, 0)
    )
    far, near = picture_of(row, renderer, (90, 0, 0)), picture_of(sdf.sphere(), renderer)
    assert (levels_apart(far, near) > 12).mean() < 0.02


@pytest.mark.parametrize("thickness", [3e-3, 3e-5, 1e-7])
def test_a_sheet_of_any_thinness_is_seen(renderer, thickness):
    waves = sdf.field(lambda p: p.z - 0.5 - 0.1 * maths.sin(9 * p.x), ((-2,) * 3, (2,) * 3))
    sheets = [
        sdf.sphere(1).onion(thickness),
        sdf.box((3, 3, thickness)).rotated((30, 0, 10)).moved((0, 0, 0.7)),
        waves.onion(thickness) & sdf.box(1.9),
    ]
    front = ef.Unlit(lambda s: s.position.z > 0)
    for sheet in sheets:
        scene = ef.Scene(
            ef.Object(sheet, front), camera=ef.Camera((0, 0, 3), (0, 0, 0), 24), background=0
        )
        assert light_of(scene, 10, renderer=renderer) == approx(1)


@pytest.mark.parametrize("far", [(1e5, 0, 0), (-3e6, 123456.7, 2e4)])
@pytest.mark.slow
def test_a_field_far_from_its_origin_keeps_its_detail(renderer, far):
    def die(at):
        drill = sdf.cylinder(0.2, 1).painted(ef.Phong("gold")).rotated((90, 0, 0)).moved(at)
        bead = sdf.field(
            lambda p: maths.length(p - at - (0.5, 0.5, 0)) - 0.3, np.add(at, [[-1], [1]])
        )
        return (sdf.box(1, 0.05).moved(at) - drill).union(bead, smooth=0.1)

    def striped(at):
        return ef.Phong(lambda s: maths.where(s.local.x - at[0] > -2, "teal", "red"))

    here, there = (picture_of(die(at), renderer, at, striped(at)) for at in ((0, 0, 0), far))
    assert (levels_apart(here, there) > 6).mean() < 0.02
    turned = (
        sdf.torus().moved(np.divide(far, 2)).scaled(2).rotated((0, 180, 0)).moved((ef.time, 0, 0))
    )
    seen = picture_of(turned, renderer, np.multiply(far, (-1, 1, -1)))
    assert (levels_apart(seen, picture_of(sdf.torus(0.8, 0.2), renderer)) > 6).mean() < 0.02


def test_a_small_part_keeps_its_place_in_a_texture(renderer):
    bead = ef.Object(sdf.sphere(0.002).moved((0.3, 0.7, 0)), ef.Unlit(lambda s: (*s.uv, 0)))
    camera = ef.Camera((0.3, 0.7, 0.02), (0.3, 0.7, 0))
    seen = light_of(ef.Scene(bead, camera=camera), renderer=renderer)
    assert seen[4, 4] == approx((0.3, 0.7, 0), abs=2e-3)
