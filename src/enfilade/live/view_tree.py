"""Planning a frame: the camera's own view, and a tree of views through portals.

Each view is the one before, carried through a link, and cut down to that link's outline.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from enfilade.arrays import Array, length
from enfilade.live.program import Program
from enfilade.live.views import Lens, lens_for
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_links import PortalLink, clearness

MOST_OUTLINES = 4096
# A portal counts as nearer than it is by this share, so that it hides the wall on which it lies.
_PULL = 1e-3
_NEAR = 0.02  # of the distance to an opening: the farthest that the near plane may be


@dataclass(eq=False)
class Outline:
    """A link on the screen."""

    link: PortalLink
    triangles: Array  # (corners, 3): x and y from −1 to 1, and depth
    fade: float = 1.0  # how much of the link's haze covers the view through it
    through: "Sight | None" = None


@dataclass(eq=False)
class Sight:
    pose: Pose
    program: Program
    lens: Lens
    window: Array  # (2, 2): the low and the high corner of the part of the screen that it fills
    crossings: int = 0  # which is also its value in the stencil
    level: float = 0.0  # the same, for the purpose of fading
    outlines: list[Outline] = field(default_factory=list)

    def planes(self) -> Array:
        """Its four sides, each facing inwards, in render space."""
        x, y, _, w = self.lens.matrix
        (left, bottom), (right, top) = self.window
        return np.array([x - left * w, right * w - x, y - bottom * w, top * w - y])


@dataclass(frozen=True)
class Planner:
    program_of: Callable[[int], Program | None]  # None for a space that is not ready
    links_of: Callable[[int], list[PortalLink]]
    depth: int
    most_sights: int
    size: tuple[int, int]
    aspect: float
    crop: Array

    def plan(self, pose: Pose) -> Sight:
        """Views are added from the largest down, so that if there are too many the least go."""
        root = self._sight(pose, np.array([(-1.0, -1), (1, 1)]), None)
        assert root
        waiting: list[tuple[float, int, Sight, Outline]] = []
        numbers, sights = count(), 1

        def look_round(sight: Sight) -> None:
            for link in self.links_of(sight.pose.space):
                triangles = _on_screen(link, sight)
                if len(triangles) and (number := next(numbers)) < MOST_OUTLINES:
                    sight.outlines.append(Outline(link, triangles))
                    area = float(np.ptp(triangles[:, :2], axis=0).prod())
                    heapq.heappush(waiting, (-area, number, sight, sight.outlines[-1]))

        look_round(root)
        while waiting and sights < self.most_sights:
            _, _, parent, outline = heapq.heappop(waiting)
            if child := self._look_through(parent, outline):
                look_round(child)
                sights += 1
        return root

    def _look_through(self, parent: Sight, outline: Outline) -> Sight | None:
        link, points = outline.link, outline.triangles[:, :2]
        level = parent.level + 1 if parent.crossings else link.first_level(parent.pose)
        if not (clear := clearness(level, self.depth)):
            return None
        pixel = 2 / np.array(self.size)
        window = np.array([points.min(axis=0) - pixel, points.max(axis=0) + pixel]).clip(-1, 1)
        if child := self._sight(parent.pose.carried(link.onward, link.to), window, link):
            child.crossings, child.level = parent.crossings + 1, level
            outline.through = child
            outline.fade = 1 - clear / clearness(parent.level, self.depth)
        return child

    def _sight(self, pose: Pose, window: Array, link: PortalLink | None) -> Sight | None:
        if (program := self.program_of(pose.space)) is None:
            return None
        # A space's near plane suits its own camera, which may look at things far larger than a
        # doorway. Round an opening it must suit whoever fits through.
        if link:
            openings = [(link.exit[:3, 3], link.half * link.growth)]
        else:
            openings = [(each.center, each.half) for each in self.links_of(pose.space)]
        gaps = (max(length(center - pose.position), half.min()) for center, half in openings)
        near_limit = float(min(gaps, default=np.inf)) * _NEAR
        lens = lens_for(pose, program, self.aspect, self.crop, link, near_limit)
        return Sight(pose, program, lens, window)


def _on_screen(link: PortalLink, sight: Sight) -> Array:
    """A link as triangles. Clipping them here, in float64, is what lets the eye be on its plane."""
    pose, lens = sight.pose, sight.lens
    corners = link.corners()
    if pose.height is not None:
        is_facing = (pose.target - pose.position) @ link.normal < 0
    elif is_facing := link.faces(pose.position):
        # An eye on the link's plane would see it edge on, so the link is kept a hair's breadth off.
        corners -= max(1e-7 * link.half[1] - link.inward(pose.position)[2], 0) * link.normal
    if not is_facing:
        return np.zeros((0, 3))

    polygon = np.hstack([sight.program.frame.inward(corners), np.ones((4, 1))])
    for plane in (*sight.planes(), *lens.limits):
        polygon = _clipped(polygon, polygon @ plane)
    # Rounding moves a large wall, and the near plane too as that wall sees it.
    rounding, unit = sight.program.rounding, sight.program.frame.unit
    height = abs(link.inward(pose.position)[2]) / unit if pose.height is None else np.inf
    pull = _PULL + rounding / (height + 1.1 * rounding + 1e-30)
    clip = lens.pulled(polygon, pull) @ lens.matrix.T
    clip[:, 2] -= rounding * length(lens.matrix[2, :3])
    points = clip[:, :3] / clip[:, 3:]

    # What is nearer than the near plane must not be cut off: it is given that plane's depth.
    parts = [_clipped(points, side * points[:, 2]) for side in (1, -1)]
    fans = [part[[0, n, n + 1]] for part in parts for n in range(1, len(part) - 1)]
    return np.reshape(fans, (-1, 3)).clip((-1, -1, 0), 1)


def _clipped(polygon: Array, heights: Array) -> Array:
    """The part of a convex polygon where a linear height is positive (Sutherland and Hodgman)."""
    is_kept = heights > 0
    if is_kept.all() or not is_kept.any():
        return polygon[is_kept]
    corners = []
    for n in range(len(polygon)):
        if is_kept[n - 1] != is_kept[n]:
            share = heights[n - 1] / (heights[n - 1] - heights[n])
            corners.append(polygon[n - 1] + share * (polygon[n] - polygon[n - 1]))
        if is_kept[n]:
            corners.append(polygon[n])
    return np.array(corners)
