"""Axes: a box goes in, and grids, ticks, numbers and titles that suit any view come out.

`axes_layout` decides where each of those is for a given eye.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enfilade.arrays import Array, finite_rows, transformed
from enfilade.building.axes_layout import Box, Scale, parts_of
from enfilade.building.inks import Inks
from enfilade.building.labels import Caption
from enfilade.building.signs import checked_text
from enfilade.errors import SceneError
from enfilade.extract.framing import corners
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Value, Vector
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene import checks, motion
from enfilade.scene.color import Color
from enfilade.scene.color import color as checked_color
from enfilade.scene.eye import Eye
from enfilade.scene.nodes import Billboard, Bounds, Node, Object

_ORIGIN = (0.0, 0.0, 0.0)
_FLAT = 1e-12  # of its distance from zero: a side that is shorter is only a rounding error

Span = tuple[float, float]


@dataclass(frozen=True, eq=False, init=False)
class Axes(Billboard):
    """Three axes round a box, with ticks, numbers, titles and a grid on its far sides.

    `bounds` is a node, (n, 3) points, two opposite corners, or three (low, high) pairs. A side of
    no length gets no axis. `labels` are the titles, and `size` is an em of the numbers, in metres.
    `ranges` has, for each axis, other numbers to show at its ends than its coordinates, or None.
    """

    box: Bounds
    labels: tuple[str, ...]
    ranges: tuple[Span | None, ...]
    size: float | None
    color: Color | None
    grid: bool

    def __init__(
        self,
        bounds: Node | ArrayLike,
        labels: Sequence[str] = ("$x$", "$y$", "$z$"),
        *,
        ranges: Sequence[Span | None] = (None, None, None),
        size: float | None = None,
        color: Color | None = None,
        grid: bool = True,
        position: Vector = _ORIGIN,
        rotation: Vector = _ORIGIN,
        scale: Value = 1.0,
        name: str = "",
    ) -> None:
        super().__init__(position=position, rotation=rotation, scale=scale, name=name)
        self.__dict__.update(box=_box(bounds))
        checks.store(
            self,
            labels=(labels, self._for_each_axis(checked_text, "", "titles")),
            ranges=(ranges, self._for_each_axis(checks.optional(checked_span), None, "ranges")),
            size=(size, checks.optional(checks.positive("a plain positive number", fixed=True))),
            color=(color, checks.optional(checked_color)),
            grid=(grid, checks.flag),
        )
        for title in self.labels:
            Caption.of(title)  # so that a bad formula is reported at the line that has it

    def _for_each_axis(self, check: checks.Check, blank: Any, kind: str) -> checks.Check:
        """For three things; or for fewer, if the box is flat and has only so many axes."""

        def each(given: Any, what: str) -> tuple[Any, ...]:
            given = [blank] * 3 if given is None else given
            present = self.box.size > 0
            is_list = isinstance(given, tuple | list | np.ndarray) and np.iterable(given)
            if not is_list or len(given) not in (3, present.sum()):
                raise SceneError(
                    f"{what} must be a list of three {kind}, got {checks.shown(given)}."
                )
            entries = iter(given)
            filled = [next(entries) if has or len(given) == 3 else blank for has in present]
            return tuple(check(blank if entry is None else entry, what) for entry in filled)

        return each

    @property
    def placed_box(self) -> Bounds:
        """In its parent's space at time 0, without its lettering."""
        matrix = evaluate(self.parent_from_local, motion.values_at([self.parent_from_local]))
        return Bounds.around(transformed(to_matrices(matrix), corners(np.array(self.box))))

    def facing(self, eye: Eye, outer_from_local: Expr) -> Iterator[tuple[Object, Expr]]:
        low, high = self.box
        scales = [
            Scale(*(self.ranges[n] or (float(low[n]), float(high[n]))), self.labels[n])
            for n in range(3)
        ]
        outer_from_box = matrices.compose(outer_from_local, matrices.placement(low))
        box = Box(eye, outer_from_box, self.box.size, self.size)
        return parts_of(box, scales, Inks.of(self.color, eye.backdrop), self.grid)


def checked_span(value: Any, what: str) -> Span:
    pair = checks.Numbers("two plain, finite numbers (low, high)", (2,), fixed=True)
    first, last = pair(value, what)
    if abs(last - first) <= max(_FLAT * abs(first), 1e-300):
        raise SceneError(f"{what} needs two ends that differ, got {checks.shown(value)}.")
    return first, last


def _box(given: Any) -> Bounds:
    try:
        points: Array = np.array(given.bounds if isinstance(given, Node) else given, float)
    except SceneError:
        raise
    except (TypeError, ValueError):
        points = np.zeros(0)
    if points.shape == (3, 2):
        points = points.T
    if points.ndim < 2 or points.shape[-1] != 3:
        raise SceneError(
            "Axes bounds must be a node, (n, 3) points, two corners or three (low, high) pairs, "
            f"got {checks.shown(given)}."
        )
    points = points.reshape(-1, 3)
    points = points[finite_rows(points)]
    low, high = Bounds.around(points) if len(points) else np.zeros((2, 3))
    is_flat = high - low <= _FLAT * np.abs([low, high]).max(axis=0)
    is_flat |= high - low < 1e-15 * (high - low).max()
    if is_flat.all() or np.abs([low, high]).max() > 1e30:
        raise SceneError("Axes bounds must hold finite points, and more than one of them.")
    return Bounds(low, np.where(is_flat, low, high))
