"""What cannot be read off a user's function is measured, by trying it at many points."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from enfilade.arrays import Array, length
from enfilade.maths.expression import Expr
from enfilade.maths.tape import evaluate, record
from enfilade.scene import motion
from enfilade.sdf.parts import ENDLESS, LARGEST_BOUND, Part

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


def _trials(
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
        for values, _, points in _trials(part, 2000, amount, swell=1.5)
    ]
    return 1.3 * float(max(sizes))


def largest_anywhere(part: Part, amount: Expr) -> float | None:
    """The same for all of space and time, or None if the function grows without bound."""
    near, tape = largest(part, amount), record([amount])
    values, _, points = next(_trials(part, 2000, amount, swell=200))
    for time in (0.0, motion.LATER[-1]):
        sizes = length(tape.run(values | {"@p": points, "time": time})[0])
        if np.nan_to_num(sizes).max() > 1.2 * near:
            return None
    return near


def preimage(part: Part, warp: Expr) -> Array:
    """A box round the points that a warp takes into the part's box, from ever wider searches."""
    tape, random = record([warp]), np.random.default_rng(0)
    moments = motion.moments_for(warp, part.low, part.high)
    moments.append(moments[0] | {"time": motion.LATER[-1]})
    found = []
    for values in moments[-1:] + moments[:-1]:
        box = box_at(part, values)
        for reach in float(length(np.abs(finite_view(box)).max(axis=0))) * np.array([3, 9, 27]):
            points = random.uniform(-reach, reach, (40_000, 3))
            grain = reach / 12  # a little more than the points are apart
            landed = tape.run(values | {"@p": points})[0]
            near = points[((box[0] - grain < landed) & (landed < box[1] + grain)).all(axis=1)]
            ends = np.array([near.min(axis=0, initial=np.inf), near.max(axis=0, initial=-np.inf)])
            is_open = np.abs(ends) > 0.8 * reach  # so is a side at which nothing was found
            if not is_open.any():
                break
        outward = np.array([[-1], [1]])
        found.append(np.where(is_open, ENDLESS * outward, ends + grain * outward))
    return np.array([np.min(found, axis=0)[0], np.max(found, axis=0)[1]])


def first_gap(part: Part) -> Array | None:
    """A point at which the distance is not a number, if one is found."""
    values, _, points = next(_trials(part, 2000))
    (distances,) = part.tape.run(values | {"@p": points}, guarded=False)
    is_gap = np.broadcast_to(np.isnan(distances[..., 0]), len(points))
    return points[is_gap.argmax()] if is_gap.any() else None


def has_inside(part: Part) -> bool:
    trials = _trials(part, 2000)
    return any((_distances(part, points, values) < 0).any() for values, _, points in trials)


def is_symmetric(part: Part, axis: int) -> bool:
    """Whether the part is its own mirror image across the middle of its box."""
    for values, box, points in _trials(part, 64, swell=2):
        mirrored = points.copy()
        mirrored[:, axis] = box[:, axis].sum() - points[:, axis]
        here, there = _distances(part, points, values), _distances(part, mirrored, values)
        if not np.allclose(here, there, atol=1e-7 * np.ptp(box)):
            return False
    return True


def is_convex(part: Part) -> bool:
    """Whether the point between any two inside it is inside too."""
    values, _, points = next(_trials(part, 2000))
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
    for values, box, points in _trials(part, count):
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
