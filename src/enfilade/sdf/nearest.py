"""How far POINT is from the surface of a stretched solid, whose `distance` does not tell."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.maths.expression import Expr, with_inputs
from enfilade.sdf.parts import POINT

_DESCENTS, _REFINEMENTS = 3, 8
_FINENESS = 200  # the reach, in steps of the finite differences
# Towards the faces and the corners of a cube.
_DIRECTIONS = np.vstack([np.eye(3), -np.eye(3), np.array([*product((-1, 1), repeat=3)]) / 3**0.5])

# The solid's distance at an offset from POINT, with the sign that is positive at POINT.
_Gap = Callable[[Expr], Expr]


def to_tangent_plane(distance: Expr, reach: Expr) -> Expr:
    """The distance over its gradient: exact at a flat face, and close at a gently curved one.

    The gradient is taken over a wide step, or it would jump at a crease and tear the surface.
    """
    step = reach / 4

    def at(offset: Expr) -> Expr:
        return with_inputs(distance, {"@p": POINT + offset})

    rise = maths.vec3(*(at(step * axis) - at(-step * axis) for axis in np.eye(3)))
    return distance * 2 * step / maths.length(rise)


def to_surface(distance: Expr, factors: Expr, reach: Expr, is_convex: bool, skip: Expr) -> Expr:
    """By a search, which gives up at `reach`, and is not made at all where `skip` holds."""
    side = maths.where(distance < 0, -1, 1)
    weights = factors * factors / (maths.min(*factors) * maths.max(*factors))

    def gap(offset: Expr) -> Expr:
        return side * with_inputs(distance, {"@p": POINT + offset})

    # A descent finds the nearest point of one face. Near an edge another face may be nearer still,
    # though not outside a convex solid. If one is seen, there is another descent from there.
    def search(start: Expr, best: Expr, _: Expr, count: Expr) -> tuple[Any, ...]:
        best = maths.min(best, _descended(gap, start, weights, reach))
        is_sure = (side > 0) * is_convex | (count == _DESCENTS - 1)
        deepest = _deepest_on_sphere(gap, 0.99 * best, skip=is_sure)
        return deepest.xyz, best, deepest.w >= 0, count + 1

    first = maths.vec3(0), reach, skip, 0
    return (
        side * maths.loop(search, first, _DESCENTS, until=lambda start, best, done, count: done)[1]
    )


def _descended(gap: _Gap, start: Expr, weights: Expr, reach: Expr) -> Expr:
    """How far off the nearest point is, of the surface round the offset `start`.

    The point that was nearest before the stretch is easily found: it is one step down the gradient.
    Douglas and Rachford's method (1956) repeats that step, from places that it chooses so that the
    result tends to the point that is nearest after the stretch.
    """
    step = reach / _FINENESS

    def refine(place: Expr, best: Expr, _: Expr, count: Expr) -> tuple[Any, ...]:
        here = gap(place)
        slope = (maths.vec3(*(gap(place + step * axis) for axis in np.eye(3))) - here) / step
        nearest = place - weights * slope * (here / maths.dot(slope, weights * slope))
        onward = (2 * nearest - place) / (1 + weights) + place - nearest
        # At first, go to where that would settle if the surface were the plane that touches here.
        foot = slope * (maths.dot(nearest, slope) / maths.dot(slope, slope))
        onward = maths.where(count == 0, foot - weights * foot, onward)
        # The nearest point is the one that is also the nearest of its tangent plane.
        is_settled = maths.dot(nearest - foot, nearest - foot) < step * step
        is_far = maths.dot(foot, foot) > reach * reach
        return onward, maths.min(best, maths.length(nearest)), is_settled | is_far, count + 1

    first = start, reach, 0, 0
    return maths.loop(refine, first, _REFINEMENTS, lambda place, best, done, count: done)[1]


def _deepest_on_sphere(gap: _Gap, radius: Expr, skip: Expr) -> Expr:
    """Of some offsets of one length, the one that is farthest beyond the surface; and its gap."""

    def try_next(best: Expr, n: Expr) -> tuple[Expr, Expr]:
        offset = radius * maths.pick(_DIRECTIONS, n)
        tried = maths.vec4(offset, gap(offset))
        return maths.where(tried.w < best.w, tried, best), n + 1

    return maths.loop(try_next, (maths.vec4(0), 0), len(_DIRECTIONS), lambda *_: skip)[0]
