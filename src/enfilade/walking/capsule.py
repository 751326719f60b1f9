"""Collision detection and response for the visitor's body, by the collide-and-slide method.

The body is a capsule, made of a sphere round the eye and a column of spheres below it. Given the
triangles near it and a wished-for step, it gives the step that is possible: the spheres are moved,
and then pushed out of whatever they have entered. The eye never passes through a still surface.
The column ends a step's height above the ground, which is found by a ray.
"""

from collections.abc import Sequence

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.building.room import EYE_HEIGHT
from enfilade.extract.obstacles import cast, separations
from enfilade.spaces.portal_links import PortalLink

RADIUS = 0.3
HIGHEST_STEP = 0.35
_DROPS = np.linspace(0, EYE_HEIGHT - HIGHEST_STEP - RADIUS, 4)  # of the spheres, below the eye
_RIM = 0.06  # how far inside an opening the eye must be to pass the wall that it lies on
_FLUSH = 0.03  # what stands out no farther from an opening is part of that wall
_SQUEEZE = 0.95  # the fraction of its radius that a sphere keeps clear
_MAX_PUSHES = 4


class Capsule:
    """`links` are the portal links that face the visitor, and that let the visitor through."""

    def __init__(
        self,
        fixed: Array,
        moving: Array,
        links: Sequence[PortalLink],
        scale: float,
        up: Array,
        has_legs: bool,
    ) -> None:
        self._fixed, self._triangles = fixed, np.concatenate([fixed, moving])
        self._links, self._scale, self._down = links, scale, -up
        self._radius = RADIUS * scale
        self._drops = (_DROPS if has_legs else _DROPS[:1]) * scale

    def ground_distance(self, eye: Array) -> float | None:
        """How far below the eye the ground is; None if the visitor is over a portal."""
        distance, _ = cast(eye, self._down, self._triangles)
        ray = min(distance + _FLUSH * self._scale, 1e9) * self._down
        for link in self._links:
            t = link.intersect(eye, ray)
            if t < 1 and link.covers(eye + t * ray, _RIM * self._scale):
                return None
        return distance

    def longest_step(self, eye: Array) -> float:
        """The longest step that is sure to tunnel through nothing."""
        if not len(self._triangles):
            return np.inf
        gaps, _ = self._separations(eye, self._drops)
        return max(length(gaps).min() - self._radius, self._radius / 2)

    def slide(self, eye: Array, wish: Array) -> Array:
        """As much of a short step as the surroundings allow, sliding along them."""
        if not len(self._triangles):
            return wish
        # Leave out the spheres that are within a step of the ground.
        lowest = self.ground_distance(eye) or np.inf
        lowest -= (HIGHEST_STEP + _SQUEEZE * RADIUS) * self._scale
        drops = self._drops[(self._drops == 0) | (self._drops < lowest)]
        # A sphere that is already in something, as after a portal, is let alone until it is out.
        _, before = self._separations(eye, drops)
        is_free = (before > 0.9 * self._radius) | (drops == 0)
        drops, needed = drops[is_free], np.minimum(before[is_free], _SQUEEZE * self._radius)

        # In a tight corner, pushing out of one wall leads into another. Then try along each axis.
        for attempt in (wish, *(part for part in np.eye(3) * wish if part.any())):
            moved, after = self._depenetrated(eye + attempt, drops)
            if (after >= needed * (1 - 1e-9)).all() and self._is_clear(eye, moved - eye):
                return moved - eye
        return np.zeros(3)

    def _depenetrated(self, eye: Array, drops: Array) -> tuple[Array, Array]:
        """The eye pushed out of things, and how far each sphere then is from a still triangle."""
        gaps, distances = self._separations(eye, drops)
        for _ in range(_MAX_PUSHES):
            deepest = length(gaps).argmin()
            depth, normal = self._radius - length(gaps[deepest]), unit(gaps[deepest])
            if depth < 1e-6 * self._radius:
                break
            # The spheres below the head push sideways only.
            if deepest and length(level := normal - self._down * (normal @ self._down)) > 0.3:
                normal = level / (level @ level)
            eye = eye + normal * min(depth, self._radius / 2)
            gaps, distances = self._separations(eye, drops)
        return eye, distances

    def _separations(self, eye: Array, drops: Array) -> tuple[Array, Array]:
        """For one who is before an opening, what is at it or behind it is not there."""
        clip_planes = [
            np.array([*link.normal, -link.normal @ link.center - _FLUSH * self._scale])
            for link in self._links
            if link.to_local(eye)[2] < 2 * EYE_HEIGHT * self._scale
            and link.covers(eye, _RIM * self._scale)
        ]
        centers = eye + drops[:, None] * self._down
        return separations(centers, self._triangles, len(self._fixed), clip_planes)

    def _is_clear(self, eye: Array, step: Array) -> bool:
        """Whether the eye meets no still surface on its way, or else a portal first."""
        t, _ = cast(eye, step, self._fixed)
        entered = min((link.intersect(eye, step) for link in self._links), default=np.inf)
        return t > 1 or entered < t + _FLUSH * self._scale / float(length(step))


def can_emerge(exit: Array, point: Array, triangles: Array, scale: float) -> bool:
    """Whether a point of an opening is out in the room, and not sunk in its floor or a wall."""
    center, normal = exit[:3, 3], exit[:3, 2]
    lift = _FLUSH * scale
    start, offset = center + lift * normal, point - center
    is_reached = cast(start, offset, triangles)[0] > 1
    return is_reached and cast(start + offset, -normal, triangles)[0] > 0.99 * lift
