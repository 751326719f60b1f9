import cmath
import itertools
import math
import pickle

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths
from enfilade.gpu.runner import Runner
from enfilade.live.animation import AnimatedTable
from enfilade.maths import matrices
from enfilade.maths.families import find_families
from enfilade.maths.table import Table
from enfilade.maths.tape import evaluate, record
from enfilade.shading.inputs import Inputs

t = ef.time
v = maths.vec3(t, 2 * t, -1)
T = 0.7
V = np.array([T, 2 * T, -1])

KNOWN = [
    (maths.sin(t) + maths.cos(t) * maths.tan(t), math.sin(T) + math.cos(T) * math.tan(T)),
    (maths.asin(t) - maths.acos(t) / maths.atan(t), math.asin(T) - math.acos(T) / math.atan(T)),
    (maths.atan2(-t, -2), math.atan2(-T, -2)),
    (maths.exp(t) * maths.log(t) + maths.sqrt(t), math.exp(T) * math.log(T) + math.sqrt(T)),
    ((-t) % 0.5, -T % 0.5),
    (t % -0.5, T % -0.5),
    (5 // t, 5 // T),
    ((-t) ** 3 + t**-2 + t**0.3 + 2**t, (-T) ** 3 + T**-2 + T**0.3 + 2**T),
    (maths.fract(-t) + maths.ceil(t) + maths.round(3 * t) + maths.sign(-t), 0.3 + 1 + 2 - 1),
    (maths.clamp(v, -0.5, 1), V.clip(-0.5, 1)),
    (maths.mix((1, 2, 3), v, 0.25), 0.75 * np.array([1, 2, 3]) + 0.25 * V),
    (maths.smoothstep(0, 2, t), 3 * 0.35**2 - 2 * 0.35**3),
    (maths.where(v > 1, v, 9), [9, 2 * T, 9]),
    ((t > 0) & (t < 0.5) | ~(t == 1), 1),
    (maths.cross(v, (0, 1, 0)), np.cross(V, (0, 1, 0))),
    (maths.normalize(v).zx, (V / np.linalg.norm(V))[[2, 0]]),
    (maths.reflect(v, (0, 1, 0)), V * (1, -1, 1)),
    (maths.max(*v) + maths.distance(v, 0), 2 * T + np.linalg.norm(V)),
    (np.array([1, 2, 3]) * t, [T, 2 * T, 3 * T]),
]


def on_gpu(table, time):
    """A table as the animation pass fills it in."""
    inputs = Inputs.of(())
    animated, runner = AnimatedTable(table, inputs), Runner()
    runner.write(inputs.buffer, inputs.pack({"time": time, "visitor": (0, 0, 0)}))
    runner.run(animated.commands())
    return runner.read(animated.buffer, np.float32, 4 * table.size).reshape(-1, 4)


@pytest.mark.parametrize(("expression", "expected"), KNOWN, ids=range(len(KNOWN)))
def test_numpy_gives_the_known_value(expression, expected):
    assert evaluate(expression, {"time": T}) == approx(np.atleast_1d(expected))


def test_wgsl_gives_the_known_values():
    table = Table.of(maths.vec4(value, *[0] * (4 - value.size)) for value, _ in KNOWN)
    for row, (expression, expected) in zip(on_gpu(table, T), KNOWN, strict=True):
        assert row[: expression.size] == approx(np.atleast_1d(expected), abs=5e-4)


def test_matrices_agree_on_the_gpu_even_after_an_hour():
    cells = []
    for n in range(1, 40):
        inner = matrices.placement((n, 0, t / 1000), (n * t, 20, -t), (1, 2, n / 9))
        cells.append(matrices.compose(matrices.placement((0, 1, 2), (n, t, 0)), inner))
    table = Table.of(cells)
    assert on_gpu(table, 3600.0) == approx(table.evaluate({"time": 3600.0}), abs=2e-3)


def test_a_long_limb_needs_no_more_code_than_a_short_one():
    def limb(joints):
        bends = [matrices.placement((0, 1, 0), (0, 0, t * (n % 3 + 1))) for n in range(joints)]
        return Table.of(itertools.accumulate(bends, matrices.compose))

    table = limb(90)
    assert len(table.families) == len(limb(20).families)
    angles = np.radians(np.cumsum([0, *(T * (n % 3 + 1) for n in range(89))]))
    tip = (-np.sin(angles).sum(), np.cos(angles).sum(), 0, 1)
    assert table.evaluate({"time": T})[-1] == approx(tip)
    assert on_gpu(table, T)[-1] == approx(tip, abs=0.01)


def test_a_table_gives_the_same_for_many_moments_at_once_as_for_each():
    cells = [maths.vec4(value, *[0] * (4 - value.size)) for value, _ in KNOWN]
    bends = [matrices.placement(0, maths.pick([n, 5, -n], t), 1) for n in range(12)]
    table = Table.of([*cells, *itertools.accumulate(bends, matrices.compose)])
    moments = [{"time": time} for time in np.linspace(0.1, 2.5, 150)]
    assert table.evaluate_each(moments)[::21] == approx(
        np.array([table.evaluate(moment) for moment in moments[::21]])
    )


def test_expressions_of_one_structure_share_a_tape():
    speeds = [1.0, 2.0, 3.0]
    records = [[maths.sin(speed * t) + 5] for speed in speeds] + [[maths.cos(t)]]
    alike, other = find_families(records)
    assert (alike.members, other.members) == ([0, 1, 2], [3])
    assert alike.rows.shape == (3, 4)  # the 5 that they have in common is not data
    assert alike.run({"time": T})[:, 0] == approx(np.sin(np.array(speeds) * T) + 5)


def test_equal_subexpressions_are_computed_once():
    steps = record([maths.sin(2 * t) * maths.sin(2 * t)]).steps
    assert [step.op for step in steps].count("sin") == 1


def test_a_very_long_expression_evaluates_and_pickles():
    total = sum(t * n for n in range(5000))
    assert evaluate(pickle.loads(pickle.dumps(total)), {"time": 2}) == approx(5000 * 4999)


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: 1 if t > 1 else 2, "maths.where"),
        (lambda: max(t, 1), "maths.max"),
        (lambda: math.sin(t), "enfilade.maths"),
        (lambda: v + v.xy, "a vector of 3 with a vector of 2"),
        (lambda: v.w, "has no .w"),
        (lambda: maths.vec3(1, 2), "1 or 3 components"),
        (lambda: maths.sqrt(-1), "no finite value"),
        (lambda: t + None, "Expected a number"),
        (lambda: np.sin(t), "maths.sin"),
        (lambda: ef.Slider("a", 5, min=0, max=1), "min <= value <= max"),
        (lambda: ef.Slider("time", 0, min=0, max=1), "taken"),
    ],
)
def test_a_mistake_says_what_to_do(mistake, advice):
    with pytest.raises(ef.SceneError, match=advice):
        mistake()


def test_complex_arithmetic_agrees_with_python():
    z, w = maths.complex(t, -0.4), complex(T, -0.4)
    for ours, theirs in [
        (z * z + 1j * t - 2, w * w + 1j * T - 2),
        (t / (z**3 - 1), T / (w**3 - 1)),
        (2**z + z**-2 + z**1.5j, 2**w + w**-2 + w**1.5j),
        (maths.sin(z) * maths.exp(z) / maths.tan(z), cmath.cos(w) * cmath.exp(w)),
        (maths.sqrt(-z) + maths.log(z.conjugate()), cmath.sqrt(-w) + cmath.log(w.conjugate())),
        (maths.where(abs(z) > 1, z, z.angle), cmath.phase(w)),
    ]:
        assert complex(*evaluate(ours.xy, {"time": T})) == approx(theirs)


def test_a_loop_stops_early_and_loops_nest():
    def plain(c):
        z = steps = 0
        while steps < 50 and abs(z) <= 2:
            z, steps = z * z + c, steps + 1
        return steps

    def escape(c):
        return maths.loop(lambda z, n: (z * z + c, n + 1), (0j, 0), 50, lambda z, n: abs(z) > 2)[1]

    total, _ = maths.loop(lambda sum, k: (sum + escape(k / 10 + 0.5j * t), k + 1), (0, 0), 8)
    expected = sum(plain(k / 10 + 0.5j * T) for k in range(8))
    assert evaluate(total, {"time": T}) == expected
    assert on_gpu(Table.of([maths.vec4(total)]), T)[0, 0] == expected
    assert 50 < expected < 400


def test_noise_is_smooth_and_random_is_even():
    along = {"time": np.linspace(-300, 300, 60_001)[:, None] + 0.005}
    noise, random = (evaluate(f((t, 0.3 * t)), along) for f in (maths.noise, maths.random))
    assert np.abs(np.diff(noise, axis=0)).max() < 0.03
    assert (noise.mean(), noise.std()) == approx((0, 0.22), abs=0.05)
    assert np.histogram(random, 4, (0, 1))[0] / len(random) == approx(0.25, abs=0.06)
