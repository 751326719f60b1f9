"""Properties of a field that cannot be read off its formula, estimated by random sampling.

A part goes in, and is evaluated at points in its bounding box, at several times and slider values.
Out come its Lipschitz bound, its symmetry, its convexity and the like. The seeds are fixed, so the
answers repeat, but they are estimates: a feature that no sample hits is missed.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from enfilade.arrays import Array, length
from enfilade.maths.expression import Expr
from enfilade.maths.families import Family
from enfilade.maths.tape import evaluate, record
from enfilade.scene import motion
from enfilade.sdf.parts import LARGEST_BOUND, Part

THINNEST = 1e-4  # of a part's size: five times the shortest step in sphere_tracing.wgsl
BATCH_SIZE = 1 << 15  # points
_WINDOW = 3.0  # how far an endless field is looked into, in metres


def box_at(part: Part, values: dict[str, Any]) -> Array:
    return np.array([evaluate(corner, values) for corner in (part.low, part.high)])


def is_endless(box: Array) -> Array:
    """For each of a box's six sides."""
    return np.abs(box) > LARGEST_BOUND


def finite_view(box: Array) -> Array:
    """The box, with each infinite side brought in to a short way from its finite ones."""
    endless = is_endless(box)
    extents = np.ptp(box, axis=0)[~endless.any(axis=0)]
    extent = max(_WINDOW, extents.max(initial=0))
    opposite = np.where(endless[::-1], 0, box[::-1])  # or the origin, if that side is endless too
    return np.where(endless, opposite + [[-extent], [extent]], box)


def distances(part: Part, points: Array, values: dict[str, Any]) -> Array:
    """The part's distance at (n, 3) points, a few at a time to bound the memory of a long tape."""
    result = np.empty(len(points))
    chunk = max(min(BATCH_SIZE, 10_000_000 // len(part.tape.steps)), 1)
    for start in range(0, len(points), chunk):
        batch = slice(start, start + chunk)
        result[batch] = part.tape.run(values | {"@p": points[batch]})[0][..., 0]
    return result


def value_and_gradient(
    function: Callable[[Array], Array], points: Array, step: float | Array
) -> tuple[Array, Array]:
    """A function's values at (n, 3) points, and its (n, 3) gradients by forward differences."""
    here = function(points)
    differences = [function(points + step * axis) - here for axis in np.eye(3)]
    return here, np.stack(differences, axis=-1) / step


def random_samples(
    part: Part, count: int, *others: Expr, spread: float = 1
) -> Iterator[tuple[Any, Array, Array]]:
    """For each of some moments: the inputs' values, the part's box, and random points in it."""
    random = np.random.default_rng(0)
    for values in motion.moments_for(part.distance, part.low, part.high, *others):
        box = finite_view(np.nan_to_num(box_at(part, values)))
        offsets = np.ptp(box, axis=0) * spread * random.uniform(-0.5, 0.5, (count, 3))
        yield values, box, box.mean(axis=0) + offsets


def magnitude_bound(part: Part, amount: Expr) -> float:
    """A generous bound on the magnitude of a function of the point, in and round the part's box."""
    tape = record([amount])
    sizes = [
        np.nan_to_num(length(tape.run(values | {"@p": points})[0]), posinf=0).max()
        for values, _, points in random_samples(part, 2000, amount, spread=1.5)
    ]
    return 1.3 * float(max(sizes))


def first_undefined_point(part: Part) -> Array | None:
    """A point at which the distance is not a number, if one is found."""
    values, _, points = next(random_samples(part, 2000))
    (found,) = part.tape.run(values | {"@p": points}, guarded=False)
    is_nan = np.broadcast_to(np.isnan(found[..., 0]), len(points))
    return points[is_nan.argmax()] if is_nan.any() else None


def has_inside(part: Part) -> bool:
    tried = random_samples(part, 2000)
    return any((distances(part, points, values) < 0).any() for values, _, points in tried)


def is_symmetric(part: Part, axis: int) -> bool:
    """Whether the part is its own mirror image across the middle of its box."""
    for values, box, points in random_samples(part, 64, spread=2):
        mirrored = points.copy()
        mirrored[:, axis] = box[:, axis].sum() - points[:, axis]
        here, there = distances(part, points, values), distances(part, mirrored, values)
        if not np.allclose(here, there, atol=1e-7 * np.ptp(box)):
            return False
    return True


def is_convex(part: Part) -> bool:
    """Whether the point between any two inside it is inside too."""
    values, _, points = next(random_samples(part, 2000))
    inside = points[distances(part, points, values) < 0]
    midpoints = (inside[1:] + inside[:-1]) / 2
    return bool((distances(part, midpoints, values) <= 0).all())


def lipschitz_bound(part: Part, count: int = 3000) -> float:
    """An estimate of the Lipschitz bound, the largest |∇d| near the surface: 1 for a true SDF.

    A ray may step by the distance divided by this, and not pass through the surface.
    """
    if part.is_lipschitz:
        return 1.0
    found = []
    for values, box, points in random_samples(part, count):
        step = float(length(np.ptp(box, axis=0))) / 500 or 1.0
        distance = partial(distances, part, values=values)
        with np.errstate(all="ignore"):
            here, gradient = value_and_gradient(distance, points, step)
            slopes = length(gradient)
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
    fractions = np.random.default_rng(0).random((count, 3))
    points = (boxes[:, :1] + np.ptp(boxes, axis=1)[:, None] * fractions).reshape(-1, 3)
    rows, size = family.rows.repeat(count, axis=0), sizes.repeat(count)[:, None]

    def sdf(at: Array) -> Array:
        found, chunk = np.empty(len(at)), 10_000_000 // len(family.tape.steps)
        for batch in (slice(first, first + chunk) for first in range(0, len(at), chunk)):
            found[batch] = family.tape.run(values | {"@p": at[batch]}, rows[batch])[0][..., 0]
        return found

    with np.errstate(all="ignore"):
        for _ in range(4):
            here, gradient = value_and_gradient(sdf, points, 1e-9 * size)
            slope = length(gradient)
            normal = gradient / slope[:, None]
            points = np.nan_to_num(points - (here / slope)[:, None] * normal)
        has_arrived = np.abs(sdf(points)) < 1e-8 * size[:, 0] * slope
        is_through = has_arrived & (sdf(np.nan_to_num(points - THINNEST * size * normal)) > 0)
    arrived, through = (flags.reshape(-1, count).sum(axis=1) for flags in (has_arrived, is_through))
    return through > 0.05 * arrived + 1
