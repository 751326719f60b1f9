"""The visitor's body among the things near it: a head, and a column of balls below that.

The head never passes through a still surface. The balls only keep the visitor off what is too high
to step on; they end above the ground, which is found by a ray.
"""

from collections.abc import Sequence

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.building.room import EYE_HEIGHT
from enfilade.extract.obstacles import cast, closest_points
from enfilade.spaces.portal_links import PortalLink

RADIUS = 0.3
HIGHEST_STEP = 0.35
_DROPS = np.linspace(0, EYE_HEIGHT - HIGHEST_STEP - RADIUS, 4)  # of the balls, below the eye
_RIM = 0.06  # how far inside an opening the eye must be to pass the wall that it lies on
_FLUSH = 0.03  # what stands out no farther from an opening is part of that wall
_SQUEEZE = 0.95  # the share of its radius that a ball keeps clear


class Body:
    """`links` are those that face the visitor, and are not barred."""

    def __init__(
        self,
        fixed: Array,
        moving: Array,
        links: Sequence[PortalLink],
        scale: float,
        up: Array,
        has_legs: bool,
    ) -> None:
        self._triangles = np.concatenate([fixed, moving])
        self._fixed = len(fixed)  # so many of the first triangles are still
        self._links, self._scale, self._down = links, scale, -up
        self._radius = RADIUS * scale
        self._drops = (_DROPS if has_legs else _DROPS[:1]) * scale

    def ground(self, eye: Array) -> float | None:
        """How far below the eye the ground is; None if the visitor is over a portal."""
        drop, _ = cast(eye, self._down, self._triangles)
        for link in self._links:
            reach = min(drop + _FLUSH * self._scale, 1e9)
            share = link.met(eye, reach * self._down)
            if share < 1 and link.covers(eye + share * reach * self._down, _RIM * self._scale):
                return None
        return drop

    def longest_stride(self, eye: Array) -> float:
        """The longest step that is sure to leap over nothing."""
        if not len(self._triangles):
            return np.inf
        return max(length(self._gaps(eye, self._drops)).min() - self._radius, self._radius / 2)

    def stride(self, eye: Array, wish: Array) -> Array:
        """As much of a short step as the surroundings allow, sliding along them."""
        if not len(self._triangles):
            return wish
        lowest = (self.ground(eye) or np.inf) - (HIGHEST_STEP + _SQUEEZE * RADIUS) * self._scale
        drops = self._drops[(self._drops == 0) | (self._drops < lowest)]
        before = length(self._gaps(eye, drops))[:, : self._fixed].min(axis=1, initial=np.inf)
        # A ball that is already in something, as after a portal, is let alone until it is out.
        is_free = (before > 0.9 * self._radius) | (drops == 0)
        drops, needed = drops[is_free], np.minimum(before[is_free], _SQUEEZE * self._radius)

        # In a tight corner, pushing out of one wall leads into another. Then try along each axis.
        for attempt in (wish, *(part for part in np.diag(wish) if part.any())):
            place = eye + attempt
            for _ in range(4):
                gaps = self._gaps(place, drops)
                if (push := self._push(gaps)) is None:
                    break
                place = place + push
            else:
                gaps = self._gaps(place, drops)
            after = length(gaps)[:, : self._fixed].min(axis=1, initial=np.inf)
            if (after >= needed * (1 - 1e-9)).all() and self._is_clear(eye, place - eye):
                return place - eye
        return np.zeros(3)

    def _gaps(self, eye: Array, drops: Array) -> Array:
        """(balls, triangles, 3): from each triangle to each ball's centre.

        For one who is before an opening, what is at it or behind it is not there.
        """
        centers = eye + np.outer(drops, self._down)
        nearest = closest_points(centers, self._triangles)
        gaps = centers[:, None] - nearest
        for link in self._links:
            is_near = link.inward(eye)[2] < 2 * EYE_HEIGHT * self._scale
            if is_near and link.covers(eye, _RIM * self._scale):
                gaps[link.inward(nearest)[..., 2] < _FLUSH * self._scale] = 1e30
        return gaps

    def _push(self, gaps: Array) -> Array | None:
        """The move that frees the ball that is deepest in. Those below the head push sideways."""
        distances = length(gaps)
        ball, triangle = np.unravel_index(distances.argmin(), distances.shape)
        depth = self._radius - distances[ball, triangle]
        if depth < 1e-6 * self._radius:
            return None
        away = unit(gaps[ball, triangle])
        if ball and length(level := away - self._down * (away @ self._down)) > 0.3:
            away = level / (level @ level)
        return away * min(depth, self._radius / 2)

    def _is_clear(self, eye: Array, step: Array) -> bool:
        """Whether the eye meets no still surface on its way, or else a portal first."""
        share, _ = cast(eye, step, self._triangles[: self._fixed])
        entered = min((link.met(eye, step) for link in self._links), default=np.inf)
        return share > 1 or entered < share + _FLUSH * self._scale / float(length(step))


def can_emerge(exit: Array, point: Array, triangles: Array, scale: float) -> bool:
    """Whether a point of an opening is out in the room, and not sunk in its floor or a wall."""
    center, normal = exit[:3, 3], exit[:3, 2]
    lift = _FLUSH * scale
    start, way = center + lift * normal, point - center
    return (
        cast(start, way, triangles)[0] > 1
        and cast(start + way, -normal, triangles)[0] > 0.99 * lift
    )
