"""The rays that a textbook draws from the tip of an object.

One is parallel to the axis, one goes to the centre of the lens or the vertex of the mirror, and one
lies along a line through the front focus. They are only aimed here: the tracer does the rest.
"""

import math

import numpy as np

from enfilade.arrays import Array
from enfilade.flat.imaging import Axis
from enfilade.flat.paraxial import System, left_of, unit

_USABLE = 0.95  # of the aperture


def principal_directions(tip: Array, axis: Axis, first: System) -> Array:
    """Two or three unit vectors. `first` is the first lens or mirror on the axis."""
    height, focus = axis.height_of(tip), first.front_focus
    # Each ray is told by its height at the principal plane, which is so far ahead of the tip.
    plane = first.ray.points[1] if focus is None else focus + first.focal_length * axis.direction
    ahead = float((plane - tip) @ axis.direction)
    if ahead <= 0:  # as it can be for a thick meniscus
        ahead, focus = float((first.ray.points[1] - tip) @ axis.direction), None
    if focus is not None:
        heights = [height, 0.0]
        if to_focus := float((focus - tip) @ axis.direction):
            heights.append(height - height * ahead / to_focus)
    elif first.parity < 0:  # a flat mirror
        step = math.copysign(min(0.25 * ahead, 0.4 * axis.radius), height)
        heights = [height, height - step, height - 2 * step]
    else:  # a flat boundary, whose image is sharp only for rays near to the normal
        heights = [height + slope * ahead for slope in (0, 0.2, -0.2)]

    # Leave out those that would miss, or lie on another, and make do with others if too few remain.
    radius = min(axis.radius, 2 * max(ahead, abs(height)))
    kept: list[float] = []
    for number, wanted in enumerate([*heights, -0.6 * radius, 0.6 * radius, 0.0]):
        is_apart = all(abs(wanted - other) > 0.04 * radius for other in kept)
        if (
            abs(wanted) <= _USABLE * radius
            and is_apart
            and (number < len(heights) or len(kept) < 2)
        ):
            kept.append(wanted)
    across = left_of(axis.direction)
    return np.array([unit(ahead * axis.direction + (y - height) * across) for y in kept])
