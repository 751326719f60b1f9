"""Keyframe interpolation: values at some times go in, and an expression of time comes out.

A binary search finds the segment between two keys that the time is in. Within it the two values are
interpolated linearly, through an easing function; or by a cubic Hermite curve with Catmull-Rom
tangents, which passes through the keys without stopping.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths import values as inputs
from enfilade.maths.expression import Expr, Scalar, Value, lift
from enfilade.maths.lists import binary_search
from enfilade.scene import checks

Easing: TypeAlias = str | Callable[[Expr], Scalar]

# Easing functions. Each maps the fraction of the time that has passed to the fraction of the way.
EASINGS: dict[str, Callable[[Expr], Expr]] = {
    "linear": lambda t: t,
    "step": lambda t: t >= 1,
    "smooth": lambda t: t * t * (3 - 2 * t),
    "in": lambda t: t**3,
    "out": lambda t: 1 - (1 - t) ** 3,
    "back": lambda t: 1 - (1 - t) ** 2 * (1 - 2.7 * t),
    "bounce": lambda t: 1 - abs(maths.cos(3.5 * maths.pi * t * t)) * (1 - t * t) ** 2,
}


class Segment(NamedTuple):
    """The segment between two keys that a time is in."""

    first: Expr  # the index of the earlier key
    t: Expr  # the fraction of the segment that has passed, from 0 to 1
    seconds: Expr  # that it lasts

    @staticmethod
    def at(time: Scalar, times: Array) -> "Segment":
        first = binary_search(times[:-1], time)
        start, seconds = maths.pick(np.c_[times, np.diff(times, append=times[-1] + 1)], first)
        return Segment(first, maths.clamp((time - start) / maths.max(seconds, 1e-9)), seconds)


def hermite(start: Expr, out_tangent: Expr, end: Expr, in_tangent: Expr, t: Expr) -> Expr:
    """The cubic Hermite curve between two values, with these tangents at its ends."""
    eased = maths.mix(start, end, t * t * (3 - 2 * t))
    return eased + t * (1 - t) * ((1 - t) * out_tangent - t * in_tangent)


def keyframes(
    keys: Mapping[float, Value],
    ease: Easing | Sequence[Easing] = "smooth",
    *,
    loop: bool = False,
    time: Scalar = inputs.time,
) -> Expr:
    """A number, vector or colour from `{seconds: value}`. It holds its ends, unless it `loop`s.

    `ease` is one of `EASINGS` or a function like them, or a list with one for each segment; or
    "spline", a Catmull-Rom spline, which sweeps through the keys without stopping.
    """
    if not isinstance(keys, Mapping) or not keys:
        raise SceneError(f"keyframes takes {{seconds: value}}, got {checks.shown(keys)}.")
    seconds = checks.Numbers("a plain number of seconds", fixed=True)
    order = sorted(keys, key=lambda moment: seconds(moment, "A keyframe's time"))
    times, values = np.array(order, float), [lift(keys[moment]) for moment in order]
    if len(sizes := {value.size for value in values} - {1}) > 1:
        raise SceneError(f"keyframes cannot mix vectors of {min(sizes)} and {max(sizes)} numbers.")
    time = checks.Numbers("a number of seconds")(time, "keyframes' time")
    if len(times) == 1:
        return values[0]
    if checks.flag(loop, "loop"):
        time = times[0] + (lift(time) - times[0]) % np.ptp(times)
    first, t, span = Segment.at(time, times)
    start, end = maths.pick(values, first), maths.pick(values, first + 1)
    if isinstance(ease, str) and ease == "spline":
        tangents = _catmull_rom_tangents(times, values, loop)
        out_tangent, in_tangent = (maths.pick(tangents, first + n) * span for n in (0, 1))
        return hermite(start, out_tangent, end, in_tangent, t)

    eases = checks.several(_easing)(ease, "keyframes' ease")
    if len(eases) not in (1, len(times) - 1):
        raise SceneError(f"{len(times)} keys need 1 easing or {len(times) - 1}, got {len(eases)}.")
    kinds = list(dict.fromkeys(eases))
    eased = [checks.Numbers("a number")(kind(t), "What an easing returns") for kind in kinds]
    if len(kinds) == 1:
        return maths.mix(start, end, eased[0])
    kind_now = maths.pick([kinds.index(kind) for kind in eases], first)
    return maths.mix(start, end, maths.pick(eased, kind_now))


def _easing(value: Easing, what: str) -> Callable[[Expr], Scalar]:
    if callable(value):
        return checks.function_of("the fraction of the time that has passed")(value, what)
    if isinstance(value, str) and value == "spline":
        raise SceneError('"spline" sweeps through all the keys, and cannot be one of a list.')
    return EASINGS[checks.one_of(*EASINGS)(value, what)]


def _catmull_rom_tangents(times: Array, values: list[Expr], is_loop: bool) -> list[Expr]:
    """Each key's tangent is the slope between its neighbours (Catmull and Rom, 1974)."""
    tangents = [
        (b - a) / span
        for a, b, span in zip(values, values[2:], times[2:] - times[:-2], strict=False)
    ]
    # A loop passes its seam like any other key. Otherwise it starts and ends at rest.
    seam = (values[1] - values[0] + values[-1] - values[-2]) / np.diff(times)[[0, -1]].sum()
    at_ends = seam * (1 if is_loop else 0)
    return [at_ends, *tangents, at_ends]
