"""An expression has one value in NumPy, in shaders and on the page, edge cases included."""

import cmath
import inspect
import math
from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx

import enfilade as ef
from enfilade import maths
from enfilade.maths import matrices
from enfilade.maths.expression import apply, lift, with_inputs
from enfilade.maths.operations import MATRIX, OPERATIONS
from enfilade.maths.tape import evaluate, record
from tests.support import back_ends
from tests.support.back_ends import A, B, C, in_numpy
from tests.support.optics import flat_on, light_of

EDGES = [0, 1e-9, 0.1, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 7, 10, 21, 49, 100, 1024, 1e5]
EDGES = np.float32([*EDGES, *np.negative(EDGES)]).astype(float)
NUMBERS = (
    st.sampled_from(EDGES.tolist())
    | st.integers(-3000, 3000).map(float)
    | st.floats(2**-10, 2**7, width=32)
    | st.floats(-(2**7), -(2**-10), width=32)
)
a, b, c = A.x, B.x, C.x


@pytest.fixture(scope="module", params=back_ends.NAMES)
def back_end(request, tmp_path_factory):
    with back_ends.opened(request.param, tmp_path_factory.mktemp("page")) as run:
        yield run


def as_vec4(value):
    if isinstance(value, maths.Complex):
        value = value.xy
    if value.size == MATRIX:
        return apply("apply", value, (1, 0.5, 0.25, 0.125))
    return value if value.size == 4 else maths.vec4(value, *[0] * (4 - value.size))


# Every operation in the table.

SMALL = [maths.clamp(v, -4, 4) for v in (A, B, C)]  # so that sums of products keep their digits
SQUARE = matrices.from_columns(*SMALL, SMALL[0].wzyx)
# Arguments for the operations that do not work component by component.
ARGUMENTS = {
    "dot": SMALL[:2],
    "cross": [v.xyz for v in SMALL[:2]],
    "random": [A.xyz * (1, 1, 2**16)],
    "noise": [A.xyz],
    "vec2": [a, b],
    "vec3": [A.zy, b],
    "vec4": [c, B.wxy],
    "matrix": [*SMALL, SMALL[0]],
    "placement": [SMALL[0].xyz, B.xyz, SMALL[2].xyz],
    "compose": [SQUARE, SQUARE],
    "apply": [SQUARE, SMALL[1]],
}
# These are sums, or cross zero far from it, so their error does not shrink with their value.
ABSOLUTE_ERRORS = dict.fromkeys(ARGUMENTS, 2e-5) | {"placement": 4e-3, "random": 0}
ABSOLUTE_ERRORS |= dict.fromkeys(("sin", "cos", "tan", "log", "log2"), 3e-6)


def uses_of(name):
    """An operation on vectors, on numbers, on both, and with each of some constants last."""
    operation = OPERATIONS[name]
    if operation.size is not None:
        return [apply(name, *ARGUMENTS[name])]
    vectors = [v for n, v in enumerate((A, B, C)) if f"{{{n}}}" in operation.wgsl]
    uses = [apply(name, *vectors), apply(name, *(v.y for v in vectors))]
    if len(vectors) > 1:
        uses += [apply(name, a, *vectors[1:]), apply(name, -2, *(v.xy for v in vectors[1:]))]
        uses += [
            apply(name, *vectors[:-1], last) for last in ((0, 1, -1, 3), (0.5, 1.5, 0.125, 2.5))
        ]
    return uses


@cache
def every_use():
    """Each one's operation, and a tape of them all."""
    uses = [(name, as_vec4(use)) for name in OPERATIONS for use in uses_of(name)]
    return [name for name, _ in uses], record([use for _, use in uses])


def assert_agrees_with_numpy(back_end, inputs):
    names, tape = every_use()
    expected, found = in_numpy(tape, inputs), back_end(tape, inputs)
    assert np.isfinite(expected).all()
    for place, name in enumerate(names):
        right, ours = expected[:, place], found[:, place]
        allowed = 2e-5 * np.abs(right) + ABSOLUTE_ERRORS.get(name, 1e-36)
        if name == "tan":
            allowed = allowed * (1 + np.abs(right))
        if name == "pow":  # the error of a logarithm is multiplied by the exponent
            allowed = allowed * (1 + np.abs(inputs[:, 1]).max(axis=1, keepdims=True) / 100)
        if name == "mod":  # its error is that of the multiple which is taken away
            sizes = np.abs(inputs[:, :2]).max(axis=(1, 2), initial=2)[:, None]
            allowed = allowed + 4e-7 * sizes
            # After thousands of multiples of a fraction, that can carry it across its jump.
            fractions = np.where(inputs[:, 1] % 1 == 0, np.inf, np.abs(inputs[:, 1]))
            allowed[sizes[:, 0] > 4096 * fractions.min(axis=1)] = np.inf
        is_wrong = ~(np.abs(ours - right) <= allowed) & (np.abs(right) < 3e38)
        for row in np.flatnonzero(is_wrong.any(axis=1)):
            pytest.fail(f"{name} of {inputs[row].tolist()} is {ours[row]}, not {right[row]}")


@pytest.mark.slow
def test_every_operation_agrees_at_every_pair_of_edges(back_end):
    pairs = np.array([(x, y, x - y) for x, y in product(EDGES, EDGES)], np.float32).astype(float)
    assert_agrees_with_numpy(back_end, pairs.reshape(-1, 4, 3).swapaxes(1, 2))


@settings(max_examples=25, phases=[Phase.generate])  # a failure names its own numbers
@given(arrays(float, (8, 3, 4), elements=NUMBERS, fill=st.nothing()))
@pytest.mark.slow
def test_every_operation_agrees_at_random_numbers(back_end, inputs):
    assert_agrees_with_numpy(back_end, inputs)


@pytest.mark.parametrize("name", [name for name, op in OPERATIONS.items() if op.size is None])
def test_constants_are_folded_to_the_same_value_or_refused(name):
    use = uses_of(name)[0]
    for numbers in product(EDGES[::3], repeat=len(use.args)):
        later = evaluate(use, dict(zip("abc", numbers, strict=False)))
        try:
            assert apply(name, *numbers).data == later
        except ef.SceneError as error:
            assert "no finite value" in str(error)
            assert not np.isfinite(
                record([use]).run(dict(zip("abc", numbers, strict=False)), guarded=False)
            ).any()


# Values that are known from Python's own arithmetic, or from the manual.


def table_of(*columns):
    """Inputs whose a, b and c take the values in some columns."""
    rows = np.stack(np.broadcast_arrays(*columns, *[0.0] * (3 - len(columns))), axis=-1)
    return np.repeat(rows.reshape(-1, 3, 1), 4, axis=2).astype(float)


def values_of(back_end, formulas, inputs):
    """(formulas, inputs, 4), once NumPy is seen to give much the same."""
    tape = record([as_vec4(formula) for formula in formulas])
    found = back_end(tape, inputs)
    assert found == approx(in_numpy(tape, inputs), rel=1e-4, abs=1e-4)
    return found.swapaxes(0, 1)


@pytest.mark.slow
def test_multiples_divide_exactly(back_end):
    n, size = (grid.ravel() for grid in np.meshgrid(np.arange(-60, 61), np.arange(1, 50)))
    n, size = np.tile(n, 2), np.append(size, -size)
    formulas = [
        maths.vec4(a % b, a // b, (a + 1) % b, (a + 1) // b),
        maths.vec4(maths.floor(a / b), maths.ceil(a / b), maths.fract(a / b), a / b == c),
        maths.vec4(a % 7, a // 7, maths.floor(a / 7), maths.round((a + b / 2) / b)),
    ]
    found = values_of(back_end, formulas, table_of(n * size, size, n))
    x, none = n * size, 0 * n
    assert np.array_equal(found[0].T, [none, n, (x + 1) % size, (x + 1) // size])
    assert np.array_equal(found[1].T, [n, n, none, none + 1])
    assert np.array_equal(found[2].T, [x % 7, x // 7, x // 7, np.round(n + 0.5)])


def test_decimal_multiples_leave_nothing(back_end):
    n, size = (grid.ravel() for grid in np.meshgrid(np.arange(-99, 99), (0.1, 0.3, 0.07, -1.1)))
    inputs = table_of((n * size).round(2), size, n)
    (found,) = values_of(back_end, [maths.vec4(a % b, a // b, c * b % b, c * b // b)], inputs)
    assert np.array_equal(found.T, [0 * n, n, 0 * n, n])


def test_whole_powers_roots_and_logarithms_are_exact(back_end):
    cases = [(x, n, x**n) for x in range(-20, 21) for n in range(25) if abs(x**n) < 2**24]
    formula = maths.vec4(a**b, maths.floor(maths.sqrt(a * a)), maths.floor((a * a) ** 0.5), 0)
    (found,) = values_of(back_end, [formula], table_of(*np.transpose(cases)))
    assert found.tolist() == [[power, abs(x), abs(x), 0] for x, _, power in cases]
    n = np.arange(-100, 100)
    (found,) = values_of(back_end, [maths.log2(a)], table_of(2.0**n))
    assert (found[:, 0] == n).all()


def halved_to_below_one(x):
    return maths.loop(lambda x, n: (x / 3, n + 1), (x, 0), 20, lambda x, n: maths.floor(x) == 0)[1]


KNOWN = [  # a formula, its a, b and c, and its value
    (maths.floor(a**b), (10, 2), 100),
    (maths.floor(a**b), (16, 0.75), 8),
    (a**b, (0, 0), 1),
    (a**b, (0, 0.01), 0),
    (a**0.01, (0,), 0),
    (a**b, (0, -1), 1e30),
    (a**-1, (0,), 1e30),
    (a**b, (-2, -3), -0.125),
    (a**b, (-1, 1001), -1),
    (a**b, (-4, 0.5), 2),
    (maths.atan2(a, b), (0, 0), 0),
    (maths.atan2(-a, -b), (0, 0), 0),
    (maths.atan2(-a, b), (0, -1), math.pi),
    (maths.atan2(a, b), (-1, 0), -math.pi / 2),
    (maths.smoothstep(a, b, c), (2, 2, 10), 1),
    (maths.smoothstep(a, b, c), (2, 2, 2), 0),
    (maths.smoothstep(2, 2, a), (1,), 0),
    (maths.smoothstep(2, 2, 10) + a, (0,), 1),
    (maths.smoothstep(a, b, c), (4, 0, 1), 27 / 32),
    (maths.round(a) + 10 * maths.round(b), (2.5, -1.5), -18),
    (maths.floor(4 * maths.fract(a)), (-1e-20,), 3),
    (maths.floor(a % b), (-1e-20, 4), 3),
    (a // b, (-1e-20, 4), -1),
    (a % b, (2**24 - 1, 4096), 4095),
    (a % b, (5, 0), 0),
    (maths.sign(a), (0,), 0),
    (maths.clamp(a, b, c), (0, 2, 1), 1),
    (maths.sqrt(a), (-1,), 0),
    (maths.log(a), (0,), -1e30),
    (maths.log2(a), (-1,), -1e30),
    (maths.floor(maths.log(a)) + maths.ceil(maths.log(a)), (1,), 0),
    (maths.floor(maths.exp(a)), (0,), 1),
    (maths.floor(maths.cos(a)) + maths.ceil(maths.sin(a)), (0,), 1),
    (maths.floor(maths.sin(a)), (math.pi / 2,), 1),
    (maths.asin(a) + maths.acos(b), (1.001, -7), 1.5 * math.pi),
    (a / b, (0, 0), 0),
    (maths.atan(a / b), (-3, 0), -math.pi / 2),
    (maths.exp(-1 / a), (0,), 0),
    (maths.length(maths.normalize(A)), (0,), 0),
    (maths.length(maths.refract((a, b, 0), (0, 1, 0), c)), (0.8, -0.6, 1.5), 0),
    (maths.floor(maths.length((a, b))), (20, 21), 29),
    (maths.tanh(a) - maths.tanh(-a), (1e4,), 2),
    (maths.sinh(a) / maths.cosh(a), (-500,), -1),
    (maths.sinh(a) / a + maths.tanh(a) / a, (1e-8,), 2),
    (maths.exp(a) / (1 + maths.exp(a)) + 0 * maths.exp(a), (200,), 1),
    (maths.sin(a), (1e6,), math.sin(1e6)),
    (maths.cos(a), (-123456,), math.cos(123456)),
    (maths.pick([5, 6, 7], a) + maths.pick([a, b, c], b), (-3, 99, 0.5), 5.5),
    (maths.pick([5, 6, 7], a / b), (14, 7), 7),
    (maths.pick([5, 6, 7], 1 / a), (0,), 7),
    (halved_to_below_one(a), (3**7,), 8),
    (maths.floor(maths.loop(lambda x: x / b, a, 3)), (2 * 7**3, 7), 2),
    (maths.loop(lambda x: x + 1, a, 0), (4,), 4),
    # Constants that a compiler would refuse, or fold in its own way.
    (maths.min(a, float(np.finfo(np.float32).max)), (3,), 3),
    (maths.min(a, lift(1e30) * 1e30), (3,), 3),
    (a + 1e-44, (3,), 3),
    (with_inputs(maths.min(B.x / C.x, a), {"b": maths.vec4(1), "c": maths.vec4(0)}), (3,), 3),
    (with_inputs(maths.min(B.x * B.x, a), {"b": maths.vec4(1e30)}), (3,), 3),
    (with_inputs(a + maths.sqrt(b) + maths.exp(maths.log(b)), {"b": maths.vec4(-1)}), (3,), 3),
]


def test_edge_cases_have_their_stated_values(back_end):
    tape = record([as_vec4(formula) for formula, _, _ in KNOWN])
    inputs = np.concatenate([table_of(*numbers) for _, numbers, _ in KNOWN])
    right = [value for _, _, value in KNOWN]
    for run in (in_numpy, back_end):
        assert np.diagonal(run(tape, inputs)[..., 0]).tolist() == approx(right, rel=1e-5, abs=3e-5)


COMPLEX = [
    "sqrt",
    "exp",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "asin",
    "acos",
    "atan",
    "log",
]


def test_complex_functions_are_pythons_on_their_cuts_too(back_end):
    points = [complex(x, y) for x, y in product((-4, -1, -0.5, 0, 0.25, 1, 3), repeat=2)]
    points = [w for w in points if w not in (0, 1j, -1j)]  # the poles of log and atan
    z = maths.complex(a, b)
    formulas = [getattr(maths, name)(z) for name in COMPLEX]
    formulas += [maths.log2(z), maths.pow(z, 1.5j), maths.mix(z, 2j, 0.25), maths.pick([1, z], 1)]
    found = values_of(back_end, formulas, table_of(np.real(points), np.imag(points)))
    right = [[getattr(cmath, name)(w) for w in points] for name in COMPLEX]
    right += np.transpose([(cmath.log(w, 2), w**1.5j, 0.75 * w + 0.5j, w) for w in points]).tolist()
    assert found[..., 0] + 1j * found[..., 1] == approx(np.array(right), rel=1e-4, abs=1e-4)

    extremes = [z**0.5, z**z, maths.sqrt(z), maths.tan(z + 200j), maths.tanh(z - 200), 1j * z**0.01]
    found = values_of(back_end, extremes, table_of(0))[:, 0]
    assert found[:, 0] + 1j * found[:, 1] == approx([0, 1, 0, 1j, -1, 0], abs=1e-6)


def test_every_function_of_maths_compiles_and_agrees(back_end):
    """Those that are made of several operations too. Each gets as many vectors as it asks for."""
    special = {"complex": (a, b), "pick": ([A, B], c), "loop": (maths.sin, A, 3)}
    special |= {"rotate": (A.xy, b), "refract": (A.xyz, B.xyz, c), "vec2": (a,), "vec4": (a,)}
    formulas = []
    for name in maths.__all__:
        if inspect.isfunction(function := getattr(maths, name)):
            parameters = inspect.signature(function).parameters.values()
            count = sum(p.default is p.empty and p.name != "more" for p in parameters)
            formulas.append(function(*special.get(name, (A.xyz, B.xyz, C.xyz)[:count])))
    inputs = np.random.default_rng(0).integers(-8, 9, (200, 3, 4)) / 4
    values_of(back_end, formulas, inputs)


# In pictures.


@pytest.mark.parametrize("renderer", ["live", "whitted", "path"])
def test_a_material_an_effect_and_a_position_get_the_same_value(renderer, traversal):
    ten, two, none = (ef.Slider(f"{n}", n, min=-20, max=20) for n in (10, 2, 0))
    one = maths.floor(ten**two) - 100 + maths.smoothstep(two, two, ten) + maths.atan2(none, none)
    one += 21 % (ten - 3) + maths.sqrt(-two) + none / none
    card = ef.Object(ef.Rectangle(0.5), ef.Unlit((one / 2, 0, 0)), position=(one - 1, 0, 0))
    scene = ef.Scene(card, camera=flat_on(), background=0, effect=lambda p: p.color + (0, one, 0))
    assert light_of(scene, 9, renderer=renderer)[4, 4] == approx((0.5, 1, 0), abs=1e-3)
