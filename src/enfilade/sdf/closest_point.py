"""The closest-point search that gives the true distance to a non-uniformly scaled solid.

The solid's own distance expression goes in, which after such a scaling is only a bound. An
expression for the Euclidean distance from POINT comes out, either as a first-order estimate or by
an iterative search that runs in the shader. `stretching` decides which is used, and where.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.maths.expression import Expr, with_inputs
from enfilade.sdf.parts import POINT

_DESCENTS, _REFINEMENTS = 3, 8
_STEPS_IN_RADIUS = 200  # the search radius, in steps of the finite differences
# Towards the faces and the corners of a cube.
_DIRECTIONS = np.vstack([np.eye(3), -np.eye(3), np.array([*product((-1, 1), repeat=3)]) / 3**0.5])

# The solid's distance at an offset from POINT, with the sign that is positive at POINT.
_Distance = Callable[[Expr], Expr]


def to_tangent_plane(distance: Expr, radius: Expr) -> Expr:
    """The first-order estimate d / |∇d|: exact at a flat face, and close at a curved one.

    The central differences take a wide step, or they would jump at a crease and tear the surface.
    """
    step = radius / 4

    def at(offset: Expr) -> Expr:
        return with_inputs(distance, {"@p": POINT + offset})

    differences = maths.vec3(*(at(step * axis) - at(-step * axis) for axis in np.eye(3)))
    return distance * 2 * step / maths.length(differences)


def to_surface(distance: Expr, factors: Expr, radius: Expr, is_convex: bool, skip: Expr) -> Expr:
    """By a search, which gives up at `radius`, and is not made at all where `skip` holds."""
    sign = maths.where(distance < 0, -1, 1)
    weights = factors * factors / (maths.min(*factors) * maths.max(*factors))

    def sdf(offset: Expr) -> Expr:
        return sign * with_inputs(distance, {"@p": POINT + offset})

    # A descent finds the nearest point of one face. Near an edge another face may be nearer still,
    # though not outside a convex solid. If one is seen, there is another descent from there.
    def search(start: Expr, best: Expr, _: Expr, count: Expr) -> tuple[Any, ...]:
        best = maths.min(best, _descend(sdf, start, weights, radius))
        is_final = (sign > 0) * is_convex | (count == _DESCENTS - 1)
        deepest = _deepest_on_sphere(sdf, 0.99 * best, skip=is_final)
        return deepest.xyz, best, deepest.w >= 0, count + 1

    initial = maths.vec3(0), radius, skip, 0
    _, best, *_ = maths.loop(search, initial, _DESCENTS, lambda start, best, done, count: done)
    return sign * best


def _descend(sdf: _Distance, start: Expr, weights: Expr, radius: Expr) -> Expr:
    """The distance to the locally closest point of the surface, from the offset `start`.

    The point that was closest before the scaling is easily found: it is one step down the gradient.
    Douglas–Rachford splitting (1956) repeats that projection, from points that it chooses so that
    the result converges to the point that is closest after the scaling.
    """
    step = radius / _STEPS_IN_RADIUS

    def refine(point: Expr, best: Expr, _: Expr, count: Expr) -> tuple[Any, ...]:
        here = sdf(point)
        gradient = (maths.vec3(*(sdf(point + step * axis) for axis in np.eye(3))) - here) / step
        nearest = point - weights * gradient * (here / maths.dot(gradient, weights * gradient))
        updated = (2 * nearest - point) / (1 + weights) + point - nearest
        # At first, go to where that would settle if the surface were the plane that touches here.
        foot = gradient * (maths.dot(nearest, gradient) / maths.dot(gradient, gradient))
        updated = maths.where(count == 0, foot - weights * foot, updated)
        # The nearest point is the one that is also the nearest of its tangent plane.
        has_converged = maths.dot(nearest - foot, nearest - foot) < step * step
        is_far = maths.dot(foot, foot) > radius * radius
        return updated, maths.min(best, maths.length(nearest)), has_converged | is_far, count + 1

    initial = start, radius, 0, 0
    return maths.loop(refine, initial, _REFINEMENTS, lambda point, best, done, count: done)[1]


def _deepest_on_sphere(sdf: _Distance, radius: Expr, skip: Expr) -> Expr:
    """Of some offsets of one length, the one deepest beyond the surface; and its distance."""

    def try_next(best: Expr, n: Expr) -> tuple[Expr, Expr]:
        offset = radius * maths.pick(_DIRECTIONS, n)
        tried = maths.vec4(offset, sdf(offset))
        return maths.where(tried.w < best.w, tried, best), n + 1

    return maths.loop(try_next, (maths.vec4(0), 0), len(_DIRECTIONS), lambda *_: skip)[0]
