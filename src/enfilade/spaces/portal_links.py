"""A portal link is one direction through a portal, at one moment, as plain numbers.

It knows the rectangle of its entry, the matrix that carries things to its exit, and whether a step
goes in. `link_cells` describes a link by expressions, and `PortalLink.of` reads their values back.
All but `link_cells` is portable Python, which published pages run too (see `web/translator.py`).
"""

from dataclasses import dataclass

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, transformed
from enfilade.caching import cached_property
from enfilade.maths.expression import Expr
from enfilade.scene.camera import Pose
from enfilade.scene.portals import Opening, check_same_shape

ON_PLANE = 1e-9  # of a link's size: an eye no farther than this behind it is still in front
THRESHOLD = 0.5  # of its smaller half: how near the eye is when it begins to step through
_CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
_HALF_TURN = (-1, 1, -1)  # about y, as a scaling
_MAX_SETBACK = 10  # heights of the picture; a link that is seen edge on would need no end of them

# A link's rows in a table. A matrix takes four, one for each column.
LINK_ROWS = 11
_ENTRY, _EXIT, _HALVES, _FADE_COLOR, _NUMBERS = slice(0, 4), slice(4, 8), 8, 9, 10
_NORMAL, _CENTER = 2, 3  # columns of the entry's matrix
GEOMETRY = slice(0, _FADE_COLOR)


def link_cells(number: int, entry: Opening, exit: Opening, to: int, fade_color: Expr) -> list[Expr]:
    return [
        entry.room_from_opening,
        exit.room_from_opening,
        maths.vec4(entry.half, exit.half),
        maths.vec4(maths.max(fade_color, 0), 0),
        maths.vec4(number, to, 0, 0),
    ]


@dataclass(frozen=True, eq=False)
class PortalLink:
    """One direction through a portal. Links are numbered in pairs: the reverse of n is n ^ 1.

    In an opening's *local* coordinates it lies in the xy plane, and +z is its front.
    """

    number: int
    place: Array  # 4×4, from the entry's local coordinates to its space, without scaling
    half: Array  # of the entry's width and height
    to: int  # the space that it leads to
    exit: Array  # 4×4, from the exit's local coordinates to that space
    growth: float  # the size of the exit over that of the entry
    haze: Array  # the colour that the view through it fades into

    @staticmethod
    def of(rows: Array) -> "PortalLink | None":
        """From the values of `link_cells`. A portal that has shrunk to nothing has no link."""
        if not rows[_HALVES].min() > 1e-12:
            return None
        half, exit_half = rows[_HALVES, :2], rows[_HALVES, 2:]
        check_same_shape(half, exit_half)
        number, to = (int(each) for each in rows[_NUMBERS, :2])
        growth, fade_color = exit_half[1] / half[1], rows[_FADE_COLOR, :3]
        return PortalLink(number, rows[_ENTRY].T, half, to, rows[_EXIT].T, growth, fade_color)

    @cached_property
    def center(self) -> Array:
        return self.place[:3, _CENTER]

    @cached_property
    def normal(self) -> Array:
        return self.place[:3, _NORMAL]

    @cached_property
    def rotation(self) -> Array:
        return self.place[:3, :3]

    @cached_property
    def exit_from_entry(self) -> Array:
        """4×4, from behind the entry to the front of the exit: exit × half turn × entry⁻¹."""
        linear = self.exit[:3, :3] * _HALF_TURN @ self.rotation.T * self.growth
        offset = self.exit[:3, _CENTER] - linear @ self.center
        return np.array([*np.column_stack([linear, offset]), (0, 0, 0, 1)])

    def to_local(self, points: Array) -> Array:
        """Points in the entry's local coordinates, where z is their height above it."""
        return (points - self.center) @ self.rotation

    def corners(self) -> Array:
        return transformed(self.place, _CORNERS * (*self.half, 0))

    def faces(self, point: Array) -> bool:
        """Whether a point is on the front side of the entry's plane."""
        return bool(self.to_local(point)[2] >= -ON_PLANE * self.half[1])

    def covers(self, point: Array, margin: float = 0) -> bool:
        """Whether a point is straight before it or behind it, and so far inside its edges."""
        return bool((np.abs(self.to_local(point)[:2]) <= self.half - margin).all())

    def intersect(self, start: Array, step: Array) -> float:
        """The t below 1 at which `start + t * step` enters the front, or else infinity."""
        descent = -float(step @ self.normal)
        t = max(float(self.to_local(start)[2]), 0) / descent if descent > 0 else np.inf
        return t if t < 1 and self.faces(start) and self.covers(start + t * step) else np.inf

    def first_level(self, pose: Pose) -> float:
        """How deep the view through it counts as, from the visitor's own space: at most 1.

        A portal that one is about to enter counts for less and less. So the fade of all those
        beyond it does not jump as one crosses.
        """
        if pose.height is not None:
            return 1.0
        return float(np.clip(self.to_local(pose.position)[2] / (THRESHOLD * self.half.min()), 0, 1))

    def is_being_left(self, pose: Pose, aspect: float) -> bool:
        """Whether an orthographic view is only partly out of this link, and fits through it."""
        corners, forward = self._near_rectangle(pose, aspect)
        if forward[2] <= 0 or not self.faces(pose.position) or corners[:, 2].min() >= 0:
            return False
        return all(self._is_pierced(corner, forward) for corner in corners)

    def setback(self, pose: Pose, aspect: float) -> float:
        """How far back an orthographic view that looks in must begin, to be wholly in front."""
        assert pose.height
        corners, forward = self._near_rectangle(pose, aspect)
        if forward[2] >= 0 or not self._is_pierced(self.to_local(pose.position), forward):
            return 0.0
        setback = float((corners[:, 2].min() - 0.01 * pose.height) / forward[2])
        return setback if 0 < setback < _MAX_SETBACK * pose.height else 0.0

    def _is_pierced(self, point: Array, direction: Array) -> bool:
        """Whether a line, in local coordinates, goes through the entry's rectangle."""
        on_plane = point - point[2] * direction / direction[2]
        return bool((np.abs(on_plane[:2]) <= self.half).all())

    def _near_rectangle(self, pose: Pose, aspect: float) -> tuple[Array, Array]:
        """The corners from which orthographic rays start, and their direction, both local."""
        axes = np.array(pose.axes()) @ self.rotation
        offsets = _CORNERS * (aspect, 1, 0) @ axes * (pose.height or 0) / 2
        return self.to_local(pose.position) + offsets, axes[2]


def links_from(rows: Array) -> list[PortalLink]:
    """The open links, from the rows (links, LINK_ROWS, 4) of a space's table."""
    return [link for each in rows if (link := PortalLink.of(each))]


def heights_above(rows: Array, points: Array) -> Array:
    """(moments, links): how far a moving point is in front of each link, given both's history."""
    offsets = points[:, None] - rows[:, :, _CENTER, :3]
    return (offsets * rows[:, :, _NORMAL, :3]).sum(axis=-1) + ON_PLANE * rows[:, :, _HALVES, 1]


def portal_visibility(level: float, depth: int) -> float:
    """How visible a view is that is `level` portals deep, from 1 to 0. The last two levels fade.

    `portals.wgsl` has the same for rays.
    """
    return min(max((depth + 1 - level) / min(depth, 3), 0), 1)
