"""Portals at one moment, as numbers; and how the view through them fades."""

from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, transformed
from enfilade.scene.camera import Pose

ON_PLANE = 1e-9  # of a link's size: an eye no farther than this behind it is still in front
THRESHOLD = 0.5  # of its smaller half: how near the eye is when it begins to step through
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_MOST_SETBACK = 10  # heights of the picture; a link that is seen edge on would need no end of them


@dataclass(frozen=True, eq=False)
class PortalLink:
    """One way through a portal. Links are numbered in pairs: the way back from n is n ^ 1."""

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
        flat = _CORNERS * self.half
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

    def is_being_left(self, pose: Pose, aspect: float) -> bool:
        """Whether an orthographic view is only partly out of this link, and fits through it."""
        corners, forward = self._view_rectangle(pose, aspect)
        if forward[2] <= 0 or not self.faces(pose.position) or corners[:, 2].min() >= 0:
            return False
        on_plane = corners - corners[:, 2:] * forward / forward[2]
        return bool((np.abs(on_plane[:, :2]) <= self.half).all())

    def setback(self, pose: Pose, aspect: float) -> float:
        """How far back an orthographic view that looks in must begin, to be wholly in front."""
        assert pose.height
        corners, forward = self._view_rectangle(pose, aspect)
        center = corners.mean(axis=0)
        if (
            forward[2] >= 0
            or (abs(center - center[2] * forward / forward[2])[:2] > self.half).any()
        ):
            return 0.0
        setback = float((corners[:, 2].min() - 0.01 * pose.height) / forward[2])
        return setback if 0 < setback < _MOST_SETBACK * pose.height else 0.0

    def _view_rectangle(self, pose: Pose, aspect: float) -> tuple[Array, Array]:
        """The corners from which orthographic rays start, and their way, in the opening's space."""
        right, up, forward = np.array(pose.axes()) @ self.place[:3, :3]
        offsets = _CORNERS * (aspect, 1) @ (right, up) * (pose.height or 0) / 2
        return self.inward(pose.position) + offsets, forward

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
