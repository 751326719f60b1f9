"""Splines with an arc-length parameterisation, so that they are travelled at an even speed.

Points go in, and a cubic Hermite spline is put through them, with tangents in the manner of
Catmull-Rom. Its length has no closed form, so it is measured by short chords and resampled at known
distances. The position and direction come out as expressions of the fraction travelled.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, InitVar, dataclass, field
from itertools import groupby

import numpy as np

from enfilade import maths
from enfilade.animation.keyframes import Segment, hermite
from enfilade.arrays import Array, length, unit
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, Vector, lift
from enfilade.maths.tape import evaluate
from enfilade.maths.values import symbol
from enfilade.scene import checks

_PIECES = 12  # into which the curve between two points is cut, each of a known length
_CHORDS = 16  # by which each piece is measured
_POINT = checks.Numbers("two or three plain numbers", sizes=(2, 3), fixed=True)


@dataclass(frozen=True, eq=False)
class Spline:
    """A smooth path through some points, in 2D or 3D. A `closed` one joins up, and repeats."""

    points: InitVar[Sequence[Vector] | Array]
    _: KW_ONLY
    closed: bool = False
    knots: Array = field(init=False, repr=False)  # the arc length from the start to each piece
    positions: Array = field(init=False, repr=False)
    tangents: Array = field(init=False, repr=False)

    def __post_init__(self, points: Sequence[Vector] | Array) -> None:
        checks.validate(self, closed=checks.flag)
        given = checks.several(_POINT)(points, "A Spline's point")
        if self.closed:
            given += given[:1]
        given = tuple(point for point, _ in groupby(given))  # without repeats in a row
        fewest = 3 if self.closed else 2
        count = len(given) - 1 if self.closed else len(given)
        if count < fewest or len(set(map(len, given))) > 1:
            raise SceneError(f"A Spline needs {fewest} different points or more, all 2D or all 3D.")
        # Each point's tangent bisects the chords beside it.
        corners = np.array(given)
        chords = unit(np.diff(corners, axis=0))
        ends = chords[[-1, 0]] if self.closed else chords[[0, -1]]
        tangents = unit(np.vstack([ends[:1], chords]) + np.vstack([chords, ends[1:]]))
        knots = np.append([0], length(np.diff(corners, axis=0)).cumsum())

        # Measure that curve, and keep it as short pieces.
        steps = np.arange((len(knots) - 1) * _PIECES * _CHORDS + 1) / (_PIECES * _CHORDS)
        distances = np.interp(steps, np.arange(len(knots)), knots)
        curve = _evaluate(knots, corners, tangents, symbol("@metres", 1))
        fine, tangents = (evaluate(part, {"@metres": distances[:, None]}) for part in curve)
        knots = np.append([0], length(np.diff(fine, axis=0)).cumsum())
        kept = slice(None, None, _CHORDS)
        self.__dict__.update(knots=knots[kept], positions=fine[kept], tangents=tangents[kept])

    @property
    def length(self) -> float:
        return float(self.knots[-1])

    def at(self, share: Scalar) -> Expr:
        """The point that is a fraction of its length along it, from 0 to 1."""
        return _evaluate(self.knots, self.positions, self.tangents, self._metres(share))[0]

    def direction(self, share: Scalar) -> Expr:
        """The unit vector along it at that point."""
        return _evaluate(self.knots, self.positions, self.tangents, self._metres(share))[1]

    def _metres(self, share: Scalar) -> Expr:
        share = lift(checks.Numbers("a number")(share, "The share of a Spline"))
        return self.length * (maths.fract(share) if self.closed else share)


def _evaluate(knots: Array, positions: Array, tangents: Array, metres: Expr) -> tuple[Expr, Expr]:
    """The position and the unit tangent at a distance along a Hermite spline."""
    first, t, span = Segment.at(metres, knots)
    start, end = maths.pick(positions, first), maths.pick(positions, first + 1)
    out_tangent, in_tangent = (maths.pick(tangents, first + n) * span for n in (0, 1))
    # The derivative of `hermite` by t.
    velocity = (
        6 * t * (1 - t) * (end - start)
        + (1 - t) * (1 - 3 * t) * out_tangent
        + t * (3 * t - 2) * in_tangent
    )
    return hermite(start, out_tangent, end, in_tangent, t), maths.normalize(velocity)
