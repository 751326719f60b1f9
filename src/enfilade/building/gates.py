"""Portals at one moment, as numbers; and how the view through them fades."""

from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, transformed
from enfilade.scene.camera import Pose

ON_PLANE = 1e-9  # of a gate's size: an eye no farther than this behind it is still in front
THRESHOLD = 0.5  # of its smaller half: how near the eye is when it begins to step through


@dataclass(frozen=True, eq=False)
class Gate:
    """One way through a portal. Gates are numbered in pairs: the way back from n is n ^ 1."""

    number: int
    place: Array  # 4×4, from the opening's own space, without scaling
    half: Array  # of its width and its height
    to: int  # the space that it leads to
    exit: Array  # the place of the other opening, in that space
    growth: float  # the size of the other opening over this one's
    haze: Array  # the colour that the view through it fades into

    @property
    def center(self) -> Array:
        return self.place[:3, 3]

    @property
    def normal(self) -> Array:
        return self.place[:3, 2]

    @property
    def onward(self) -> Array:
        """The matrix from the space behind this opening to that in front of the other."""
        matrix = np.eye(4)
        matrix[:3, :3] = self.exit[:3, :3] * (-1, 1, -1) @ self.place[:3, :3].T * self.growth
        matrix[:3, 3] = self.exit[:3, 3] - matrix[:3, :3] @ self.center
        return matrix

    def inward(self, points: Array) -> Array:
        """Points in the opening's own space, where z is their height above it."""
        return (points - self.center) @ self.place[:3, :3]

    def corners(self) -> Array:
        flat = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * self.half
        return transformed(self.place, np.pad(flat, ((0, 0), (0, 1))))

    def faces(self, point: Array) -> bool:
        return bool(self.inward(point)[2] >= -ON_PLANE * self.half[1])

    def covers(self, point: Array, margin: float = 0) -> bool:
        """Whether a point is straight before it or behind it, and so far inside its edges."""
        return bool((np.abs(self.inward(point)[:2]) <= self.half - margin).all())

    def met(self, start: Array, step: Array) -> float:
        """The share of a step after which it enters the front; infinity if it does not."""
        descent = -float(step @ self.normal)
        share = max(float(self.inward(start)[2]), 0) / descent if descent > 0 else np.inf
        is_entered = share < 1 and self.faces(start) and self.covers(start + share * step)
        return share if is_entered else np.inf

    def first_level(self, pose: Pose) -> float:
        """How deep the view through it counts as, from the visitor's own space: at most 1.

        A portal that one is about to enter counts for less and less. So the fade of all those
        beyond it does not jump as one crosses.
        """
        if pose.height is not None:
            return 1.0
        return float(np.clip(self.inward(pose.position)[2] / (THRESHOLD * self.half.min()), 0, 1))


def clearness(level: float, depth: int) -> float:
    """How much is left of a view that is so many portals deep. The last two levels fade out.

    `portals.wgsl` has the same for rays.
    """
    return min(max((depth + 1 - level) / min(depth, 3), 0), 1)
