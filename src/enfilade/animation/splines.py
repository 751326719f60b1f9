"""Smooth paths through points, travelled at an even speed."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, InitVar, dataclass, field
from itertools import groupby

import numpy as np

from enfilade import maths
from enfilade.animation.keyframes import Stretch, hermite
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
    marks: Array = field(init=False, repr=False)  # metres from the start to each piece
    places: Array = field(init=False, repr=False)
    ways: Array = field(init=False, repr=False)

    def __post_init__(self, points: Sequence[Vector] | Array) -> None:
        checks.settle(self, closed=checks.flag)
        given = checks.several(_POINT)(points, "A Spline's point")
        if self.closed:
            given += given[:1]
        given = tuple(point for point, _ in groupby(given))  # without repeats in a row
        fewest = 3 if self.closed else 2
        count = len(given) - 1 if self.closed else len(given)
        if count < fewest or len(set(map(len, given))) > 1:
            raise SceneError(f"A Spline needs {fewest} different points or more, all 2D or all 3D.")
        # Each point is passed in the direction between those of the chords beside it.
        corners = np.array(given)
        chords = unit(np.diff(corners, axis=0))
        ends = chords[[-1, 0]] if self.closed else chords[[0, -1]]
        ways = unit(np.vstack([ends[:1], chords]) + np.vstack([chords, ends[1:]]))
        marks = np.append(0, length(np.diff(corners, axis=0)).cumsum())

        # Measure that curve, and keep it as short pieces.
        steps = np.arange((len(marks) - 1) * _PIECES * _CHORDS + 1) / (_PIECES * _CHORDS)
        distances = np.interp(steps, np.arange(len(marks)), marks)
        curve = _along(marks, corners, ways, symbol("@metres", 1))
        fine, way = (evaluate(part, {"@metres": distances[:, None]}) for part in curve)
        marks = np.append(0, length(np.diff(fine, axis=0)).cumsum())
        self.__dict__.update(marks=marks[::_CHORDS], places=fine[::_CHORDS], ways=way[::_CHORDS])

    @property
    def length(self) -> float:
        return float(self.marks[-1])

    def at(self, share: Scalar) -> Expr:
        """The point that is a share of its length along it, from 0 to 1."""
        return _along(self.marks, self.places, self.ways, self._metres(share))[0]

    def direction(self, share: Scalar) -> Expr:
        """The unit vector along it at that point."""
        return _along(self.marks, self.places, self.ways, self._metres(share))[1]

    def _metres(self, share: Scalar) -> Expr:
        share = lift(checks.Numbers("a number")(share, "The share of a Spline"))
        return self.length * (maths.fract(share) if self.closed else share)


def _along(marks: Array, places: Array, ways: Array, metres: Expr) -> tuple[Expr, Expr]:
    first, t, span = Stretch.at(metres, marks)
    start, end = maths.pick(places, first), maths.pick(places, first + 1)
    leaving, arriving = (maths.pick(ways, first + n) * span for n in (0, 1))
    # The derivative of `hermite` by t.
    rate = (
        6 * t * (1 - t) * (end - start)
        + (1 - t) * (1 - 3 * t) * leaving
        + t * (3 * t - 2) * arriving
    )
    return hermite(start, leaving, end, arriving, t), maths.normalize(rate)
