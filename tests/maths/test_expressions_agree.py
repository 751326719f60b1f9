"""Random expressions and random fields have the same values in WGSL as in NumPy."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import enfilade as ef
from enfilade import maths, sdf
from enfilade.maths.expression import with_inputs
from enfilade.maths.table import Table
from enfilade.maths.tape import evaluate
from enfilade.maths.values import symbol
from enfilade.shading.inputs import function
from tests.cpu.test_cpu import on_cpu
from tests.maths.test_maths import on_gpu

P = symbol("@p", 3)
POINTS = np.random.default_rng(0).uniform(-1.5, 1.5, (40, 3))
NUMBERS = st.floats(-2, 2).map(lambda number: round(number, 2))
SIZES = st.floats(0.2, 1.2).map(lambda number: round(number, 2))

ONE = [
    maths.sin, maths.cos, maths.atan, maths.tanh, maths.abs, maths.floor, maths.ceil, maths.fract,
    maths.round, maths.sign, maths.normalize, maths.length, maths.noise, maths.random, maths.fbm,
    lambda a: -a, lambda a: a**3, lambda a: maths.sqrt(abs(a)),
    lambda a: maths.exp(maths.min(a, 3)),
    lambda a: maths.log(1 + a * a), lambda a: maths.asin(maths.clamp(a, -0.9, 0.9)),
    lambda a: maths.vec3(a).zxy, lambda a: maths.palette(maths.length(a)),
    lambda a: abs(maths.sin(maths.complex(maths.vec3(maths.tanh(a)).xz)) ** 2.5),
]  # fmt: skip
TWO = [
    maths.min, maths.max, maths.step, maths.atan2, lambda a, b: a + b, lambda a, b: a * b,
    lambda a, b: a - b, lambda a, b: a / (1 + b * b), lambda a, b: a % (abs(b) + 0.3),
    lambda a, b: (abs(a) + 0.1) ** maths.sin(b), lambda a, b: maths.where(a < b, a, 2 * b),
    lambda a, b: maths.smoothstep(b - 1, b + 1, a), lambda a, b: maths.cross(maths.vec3(a), P + b),
    lambda a, b: maths.reflect(maths.vec3(a), maths.normalize(P + b)),
    lambda a, b: maths.loop(
        lambda x, n: (x * 0.7 + b, n + 1), (a + 0 * b, 0), 9, lambda x, n: n > maths.length(x) + 2.5
    )[0],
]  # fmt: skip

EXPRESSIONS = st.recursive(
    st.builds(
        lambda leaf, a, b: leaf * (a or 1) + b,
        st.sampled_from([P, P.x, P.y, P.zyx]),
        NUMBERS,
        NUMBERS,
    ),
    lambda inner: (
        st.builds(lambda f, a: f(a), st.sampled_from(ONE), inner)
        | st.builds(lambda f, a, b: f(a, b), st.sampled_from(TWO), inner, inner)
    ),
    max_leaves=8,
)

PRIMITIVES = [
    sdf.sphere, sdf.box, sdf.cylinder, sdf.cone, sdf.octahedron, sdf.torus,
    lambda r: sdf.capsule((0, 0, 0), (r, 1, 0), 0.2), lambda r: sdf.star(5, r).extruded(0.4),
    lambda r: sdf.rectangle((r, 0.3), 0.1).revolved(0.7), lambda r: sdf.ellipsoid((r, 1, 0.5)),
]  # fmt: skip
CHANGES = [
    lambda f, k: f.moved((k, 0.2, -k)), lambda f, k: f.rotated((90 * k, 20, 45)),
    lambda f, k: f.scaled(k + 0.3), lambda f, k: f.rounded(k / 5), lambda f, k: f.onion(k / 9),
    lambda f, k: f.mirrored("xz"), lambda f, k: f.twisted(90 * k), lambda f, k: f.bent(40 * k),
    lambda f, k: f.repeated((2 * k + 1, 0, 2), (2, 1, 3)),
    lambda f, k: f.displaced(lambda p: 0.1 * maths.sin(4 * k * p.x)),
    lambda f, k: f.warped(lambda p: p + 0.2 * maths.sin(3 * k * p.yzx)),
]  # fmt: skip
JOINS = [sdf.Field.union, sdf.Field.intersection, sdf.Field.subtraction]

FIELDS = st.recursive(
    st.builds(lambda make, size: make(size), st.sampled_from(PRIMITIVES), SIZES),
    lambda inner: (
        st.builds(lambda f, a, k: f(a, k), st.sampled_from(CHANGES), inner, SIZES)
        | st.builds(
            lambda f, a, b, k: f(a, b, smooth=k),
            st.sampled_from(JOINS),
            inner,
            inner,
            st.sampled_from([0, 0.3]),
        )
    ),
    max_leaves=5,
)


def assert_same_in_shaders(value):
    """At each point, to float32's precision; or, near a jump, within what a nudge would change."""
    value = maths.vec4(maths.vec3(value), 0)
    table = Table.of(with_inputs(value, {"@p": point * ef.time}) for point in POINTS)
    expected = evaluate(value, {"@p": POINTS})
    nudges = 2e-5 * np.vstack([np.eye(3), -np.eye(3)])[:, None]
    wobble = np.abs(evaluate(value, {"@p": POINTS + nudges}) - expected).max(axis=0)
    is_tame = wobble < 0.05
    allowed = 2e-4 * (1 + np.abs(expected)) + 2 * wobble
    formula = function("formula", value, [P], {})
    for found in (on_gpu(table, 1.0), on_cpu("formula(x.xyz)", POINTS, formula)):
        assert (np.abs(found - expected) <= allowed)[is_tame].all()
    assert is_tame.mean() > 0.5


@settings(max_examples=60)
@given(EXPRESSIONS)
def test_a_random_expression(expression):
    assert_same_in_shaders(expression)


@settings(max_examples=30)
@given(FIELDS)
def test_a_random_field(field):
    assert_same_in_shaders(field.whole.distance)


@settings(max_examples=200)
@given(FIELDS)
def test_a_fields_box_holds_all_of_it(field):
    points = np.random.default_rng(1).uniform(-3, 3, (20_000, 3))
    inside = points[field.distance(points) < 0]
    boxes = [(part.low.data, part.high.data) for part in field.parts]
    assert np.any(
        [((low <= inside) & (inside <= high)).all(axis=1) for low, high in boxes], axis=0
    ).all()
