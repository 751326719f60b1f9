"""Bounding boxes for domain warps, which may be any function of the point.

A warp that moves points a bounded distance only pads the box. One that folds or stretches space can
put the shape anywhere, so the preimage of the box is searched for: near the origin by random
sampling, and far from it by the Gauss–Newton method.
"""

from typing import Any

import numpy as np

from enfilade.arrays import Array, length
from enfilade.maths.expression import Expr
from enfilade.maths.tape import Tape, record
from enfilade.scene import motion
from enfilade.sdf.parts import ENDLESS, LARGEST_BOUND, POINT, Part
from enfilade.sdf.probing import box_at, finite_view, is_endless, magnitude_bound, random_samples

_NEWTON_STEPS = 6
_VAST = 250  # times the shape's distance from the origin
_OUTWARD = np.array([[-1], [1]])  # for a box's low and high corners


def largest_move(part: Part, warp: Expr) -> float | None:
    """A generous bound on how far a warp moves points; None if that grows with distance or time."""
    near, tape = magnitude_bound(part, warp - POINT), record([warp - POINT])
    values, _, points = next(random_samples(part, 2000, warp, spread=200))
    points = np.vstack([points, _log_uniform_points(points.mean(axis=0), _size(part, values))])
    for time in (0.0, motion.LATER[-1]):
        sizes = length(tape.run(values | {"@p": points, "time": time})[0])
        # The last term allows for float64's rounding, far out.
        if (np.nan_to_num(sizes) > 1.2 * near + 1e-12 * length(points)).any():
            return None
    return near


def _size(part: Part, values: dict[str, Any]) -> float:
    return float(length(np.ptp(finite_view(box_at(part, values)), axis=0))) or 1.0


def _log_uniform_points(center: Array, size: float, count: int = 4000) -> Array:
    """Random points, as many from 1 to 10 sizes away as from 10 to 100, and so on out of bounds."""
    random = np.random.default_rng(0)
    radii = np.geomspace(size, 10 * LARGEST_BOUND, count)[:, None]
    # Some lie near an axis or a plane, since a warp may fold only what is close to one.
    flattening = np.where(random.random((count, 3)) < 0.3, size / radii, 1)
    return center + radii * flattening * random.uniform(-1, 1, (count, 3))


def preimage(part: Part, warp: Expr) -> Array:
    """A box round the points that a warp takes into the part's box."""
    tape = record([warp])
    moments = motion.moments_for(warp, part.low, part.high)
    moments.append(moments[0] | {"time": motion.LATER[-1]})
    found: list[Array] = []
    for values in moments:
        box, size = box_at(part, values), _size(part, values)
        near, far = _near_preimage(tape, values, box), _far_preimage(tape, values, box, size)
        if near is None and not len(far):
            near = ENDLESS * _OUTWARD * np.ones(3)
        # Copies that the grid has found are in its box already, which is the tighter.
        found += [far] if near is None else [near, far[((far < near[0]) | (far > near[1])).any(1)]]
    corners = np.vstack(found)
    box = np.array([corners.min(axis=0), corners.max(axis=0)])
    # A field's tolerance is a fraction of its box, which would be too coarse for small copies in a
    # vast one. An endless field is drawn round the camera.
    radius = float(length(np.abs(finite_view(box_at(part, moments[0]))).max(axis=0)))
    is_vast = box * _OUTWARD > min(_VAST * radius, LARGEST_BOUND)
    return np.where(is_vast, ENDLESS * _OUTWARD, box)


def _near_preimage(warp: Tape, values: dict[str, Any], box: Array) -> Array | None:
    """A box round the copies near the origin, from ever wider searches; None if there are none."""
    random = np.random.default_rng(0)
    for radius in float(length(np.abs(finite_view(box)).max(axis=0))) * np.array([3, 9, 27]):
        points = random.uniform(-radius, radius, (40_000, 3))
        margin = radius / 12  # a little more than the points are apart
        landed = np.broadcast_to(warp.run(values | {"@p": points})[0], points.shape)
        near = points[((box[0] - margin < landed) & (landed < box[1] + margin)).all(axis=1)]
        ends = np.array([near.min(axis=0, initial=np.inf), near.max(axis=0, initial=-np.inf)])
        is_open = np.abs(ends) > 0.8 * radius  # so is a side at which nothing was found
        if not is_open.any():
            break
    return np.where(is_open, ENDLESS * _OUTWARD, ends + margin * _OUTWARD) if len(near) else None


def _far_preimage(warp: Tape, values: dict[str, Any], box: Array, size: float) -> Array:
    """The corners of boxes round copies at any distance.

    A point tried at random would miss a small, far copy, but Newton's method leads to it from
    anywhere in the same fold of space.
    """
    view = finite_view(box)
    points = _log_uniform_points(np.zeros(3), size)
    for _ in range(_NEWTON_STEPS):
        step = 1e-4 * size + 1e-11 * length(points)[:, None]
        around = points + step * np.vstack([np.zeros(3), np.eye(3)])[:, None]
        here, *beside = np.broadcast_to(warp.run(values | {"@p": around})[0], around.shape)
        jacobian = np.nan_to_num(np.stack((beside - here) / step, axis=-1)).clip(-1e30, 1e30)
        target = np.where(is_endless(box).any(axis=0), here.clip(*box), view.mean(axis=0))
        # Levenberg's damping keeps the Jacobian invertible where the warp ignores a direction.
        damping = (1e-9 * (jacobian**2).sum(axis=(1, 2)) + 1e-30)[:, None, None] * np.eye(3)
        inverse = np.linalg.solve(jacobian.mT @ jacobian + damping, jacobian.mT)
        previous, move = points, np.einsum("nij,nj->ni", inverse, np.nan_to_num(target - here))
        points = (points + move).clip(-ENDLESS, ENDLESS)
    has_converged = (np.abs(target - here) <= 0.01 * np.ptp(view, axis=0)).all(axis=1)
    extents = np.where(is_endless(box).any(axis=0), 0, np.ptp(view, axis=0))
    # Half of the box, and half as much again.
    half = 0.75 * np.abs(inverse[has_converged]) @ extents
    return np.vstack([previous[has_converged] - half, previous[has_converged] + half])
