"""What cannot be read off a user's function is measured, by trying it at many points."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from enfilade.arrays import Array, length
from enfilade.maths.expression import Expr
from enfilade.maths.families import Family
from enfilade.maths.tape import evaluate, record
from enfilade.scene import motion
from enfilade.sdf.parts import LARGEST_BOUND, Part

THINNEST = 1e-4  # share of a part's size: five times the shortest step in march.wgsl
_WINDOW = 3.0  # how far an endless field is looked into, in metres


def box_at(part: Part, values: dict[str, Any]) -> Array:
    return np.array([evaluate(corner, values) for corner in (part.low, part.high)])


def is_endless(box: Array) -> Array:
    """For each of a box's six sides."""
    return np.abs(box) > LARGEST_BOUND


def finite_view(box: Array) -> Array:
    """The box, with a stretch near its finite sides standing for each endless one."""
    endless = is_endless(box)
    extents = np.ptp(box, axis=0)[~endless.any(axis=0)]
    reach = max(_WINDOW, extents.max(initial=0))
    opposite = np.where(endless[::-1], 0, box[::-1])  # or the origin, if that side is endless too
    return np.where(endless, opposite + [[-reach], [reach]], box)


def _distances(part: Part, points: Array, values: dict[str, Any]) -> Array:
    return part.tape.run(values | {"@p": points})[0][..., 0]


def trials(
    part: Part, count: int, *others: Expr, swell: float = 1
) -> Iterator[tuple[Any, Array, Array]]:
    """Values of the inputs, with the part's box and random points in it."""
    random = np.random.default_rng(0)
    for values in motion.moments_for(part.distance, part.low, part.high, *others):
        box = finite_view(np.nan_to_num(box_at(part, values)))
        offsets = np.ptp(box, axis=0) * swell * random.uniform(-0.5, 0.5, (count, 3))
        yield values, box, box.mean(axis=0) + offsets


def largest(part: Part, amount: Expr) -> float:
    """A generous bound on the size of a function of the point, in and round the part's box."""
    tape = record([amount])
    sizes = [
        np.nan_to_num(length(tape.run(values | {"@p": points})[0]), posinf=0).max()
        for values, _, points in trials(part, 2000, amount, swell=1.5)
    ]
    return 1.3 * float(max(sizes))


def first_gap(part: Part) -> Array | None:
    """A point at which the distance is not a number, if one is found."""
    values, _, points = next(trials(part, 2000))
    (distances,) = part.tape.run(values | {"@p": points}, guarded=False)
    is_gap = np.broadcast_to(np.isnan(distances[..., 0]), len(points))
    return points[is_gap.argmax()] if is_gap.any() else None


def has_inside(part: Part) -> bool:
    tried = trials(part, 2000)
    return any((_distances(part, points, values) < 0).any() for values, _, points in tried)


def is_symmetric(part: Part, axis: int) -> bool:
    """Whether the part is its own mirror image across the middle of its box."""
    for values, box, points in trials(part, 64, swell=2):
        mirrored = points.copy()
        mirrored[:, axis] = box[:, axis].sum() - points[:, axis]
        here, there = _distances(part, points, values), _distances(part, mirrored, values)
        if not np.allclose(here, there, atol=1e-7 * np.ptp(box)):
            return False
    return True


def is_convex(part: Part) -> bool:
    """Whether the point between any two inside it is inside too."""
    values, _, points = next(trials(part, 2000))
    inside = points[_distances(part, points, values) < 0]
    midpoints = (inside[1:] + inside[:-1]) / 2
    return bool((_distances(part, midpoints, values) <= 0).all())


def steepness(part: Part, count: int = 3000) -> float:
    """How fast the distance changes near the surface: 1 for a true one.

    A ray may step by the distance divided by this, and not pass through the surface.
    """
    if part.is_true:
        return 1.0
    found = []
    for values, box, points in trials(part, count):
        step = float(length(np.ptp(box, axis=0))) / 500 or 1.0
        around = points + step * np.vstack([np.zeros(3), np.eye(3)])[:, None]
        here, *beside = np.broadcast_to(_distances(part, around, values), (4, count))
        with np.errstate(all="ignore"):
            slopes = length(np.transpose(beside) - here[:, None]) / step
            usable = np.isfinite(slopes) & (slopes > 0)
            # Only the fifth of the points that are nearest to the surface count.
            nearest = np.argsort(np.abs(here[usable]) / slopes[usable])[: count // 5]
        if len(nearest):
            found.append(np.percentile(slopes[usable][nearest], 98))
    return 1.1 * float(max(found, default=1))


def thin_members(family: Family, boxes: Array, sizes: Array, values: dict[str, Any]) -> Array:
    """Which members have sheets so thin, beside their sizes, that a ray could step over them.

    Newton's method takes some points to the surface. Those on a sheet are outside again a little
    farther on. Those on a flush cut, where the distance only comes near to zero, never arrive.
    """
    count = int(np.clip(4000 // len(boxes), 16, 500))
    shares = np.random.default_rng(0).random((count, 3))
    points = (boxes[:, :1] + np.ptp(boxes, axis=1)[:, None] * shares).reshape(-1, 3)
    rows, size = family.rows.repeat(count, axis=0), sizes.repeat(count)[:, None]

    def distances(places: Array) -> Array:
        found, chunk = np.empty((len(places), 1)), 10_000_000 // len(family.tape.steps)
        for some in (slice(first, first + chunk) for first in range(0, len(places), chunk)):
            found[some] = family.tape.run(values | {"@p": places[some]}, rows[some])[0]
        return found

    with np.errstate(all="ignore"):
        for _ in range(4):
            here, step = distances(points), 1e-9 * size
            slope = np.hstack([distances(points + step * axis) - here for axis in np.eye(3)]) / step
            steep = length(slope)[:, None]
            height, outward = here / steep, slope / steep
            points = np.nan_to_num(points - height * outward)
        has_arrived = np.abs(distances(points)) < 1e-8 * size * steep
        is_through = distances(np.nan_to_num(points - THINNEST * size * outward)) > 0
    arrived, through = (
        a.reshape(-1, count).sum(axis=1) for a in (has_arrived, has_arrived & is_through)
    )
    return through > 0.05 * arrived + 1
