"""Domain repetition: many copies of a field for about the price of one.

The point is folded from its own cell of a grid into the original's, and the distance is taken
there. That is right only if the nearest copy is the one in the point's own cell. For a shape that
is lopsided, or larger than its cell, the neighbouring cells' copies are evaluated too.
"""

import math

import numpy as np

from enfilade import maths
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, lift
from enfilade.maths.tape import evaluate
from enfilade.scene import motion
from enfilade.sdf import probing
from enfilade.sdf.parts import ENDLESS, LARGEST_BOUND, POINT, Part, joined

MAX_OVERLAPS = 32


def repeated_along(part: Part, axis: int, step: Expr, count: Expr | None) -> Part:
    """`count` copies, or endless ones, `step` apart along an axis."""
    along = lift(np.eye(3)[axis])
    is_endless = maths.max(-part.low[axis], part.high[axis]) > LARGEST_BOUND
    middle = maths.where(is_endless, 0, (part.low[axis] + part.high[axis]) / 2)
    half = lift(0) if count is None else (count - 1) / 2
    spread = along * (ENDLESS if count is None else half * step)
    tested = _copies_to_test(part, axis, step, count)
    first = maths.floor((POINT[axis] - middle) * (1 / step) + half + 1 - tested / 2)
    if count is not None:
        first = maths.max(maths.min(first, count - tested), 0)

    def copy(cell: Expr) -> Part:
        cell = cell if count is None else maths.min(cell, count - 1)
        offset = along * ((cell - half) * step)
        return part.remapped(POINT - offset, part.low - spread, part.high + spread)

    return joined([copy(first + n) for n in range(tested)])


def _copies_to_test(part: Part, axis: int, step: Expr, count: Expr | None) -> int:
    """How many of the copies round a point could be the nearest."""
    cells = 0.0  # that one copy spans
    max_copies = 1.0  # copies that there are
    copies = lift(0) if count is None else count
    for values in motion.moments_for(part.low, part.high, step, copies):
        box = probing.box_at(part, values)
        if not probing.is_endless(box)[:, axis].any():
            cells = max(cells, np.ptp(box[:, axis]) / max(evaluate(step, values)[0], 1e-30))
        max_copies = math.inf if count is None else max(max_copies, evaluate(count, values)[0])
    fits = cells <= 1 + 1e-9
    if probing.is_symmetric(part, axis) and (fits or probing.is_convex(part)):
        return 1
    tested = min(2 if fits else math.ceil(cells) + 1, max_copies)
    if tested > MAX_OVERLAPS:
        raise SceneError(
            f"At this spacing each copy overlaps {tested:.0f} others along {'xyz'[axis]}, and can "
            f"overlap {MAX_OVERLAPS}. Space them out, or make a union of moved copies."
        )
    return int(tested)
