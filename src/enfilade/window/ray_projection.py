"""Where frozen rays are on the screen. Segments and a view tree go in, and strokes come out.

Each segment is cut into short pieces, which are projected for every view of their space: the
visitor's own, and those through portals. Whether a piece is hidden is asked of the ray tracer, by a
line of sight to it. So nothing is added to the scene, and no room has to be compiled again.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array, length, transformed
from enfilade.offline.inspection.drawing import Segment
from enfilade.scene.camera import Pose
from enfilade.spaces.view_tree import ViewNode
from enfilade.window.resolution import Size

_POINTS, _MIN_POINTS, _MAX_POINTS = 3000, 8, 400  # for all the segments, and for one
_SHORT_OF = 0.996  # a line of sight stops here, so that a point on a surface is not hidden by it
_OFF_SCREEN = 3.0  # how far out points are kept, where the screen's edge is at 1

Route = tuple[int, ...]  # the numbers of the portal links that lead to a view


class Stroke(NamedTuple):
    """A straight part of a segment, in pixels."""

    segment: int
    start: tuple[float, float]
    end: tuple[float, float]
    is_seen: bool  # or else hidden
    is_first: bool  # whether it has the segment's start
    is_last: bool


class Image(NamedTuple):
    """The points that are in one view."""

    points: Array  # their numbers
    pixels: Array
    origins: Array  # of the lines of sight to them, in the visitor's space
    vectors: Array  # from those to just short of where the points appear to be


class Polylines:
    """Points along some segments, end to end."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        ends = np.array([(each.start, each.end) for each in segments]).reshape(-1, 2, 3)
        lengths = length(ends[:, 1] - ends[:, 0])
        counts = (_POINTS * lengths / lengths.sum()).clip(_MIN_POINTS, _MAX_POINTS).astype(int)
        self._segment = np.repeat(np.arange(len(segments)), counts)
        self._firsts, self._lasts = np.cumsum(counts) - counts, np.cumsum(counts) - 1
        steps = np.arange(counts.sum()) - self._firsts[self._segment]
        along = (steps / (counts - 1)[self._segment])[:, None]
        self._points = (1 - along) * ends[self._segment, 0] + along * ends[self._segment, 1]
        self._spaces = np.array([each.ray.space for each in segments], int)[self._segment]

    def __len__(self) -> int:
        return len(self._points)

    def images(self, root: ViewNode, size: Size) -> dict[Route, Image]:
        found = (self._image(view, size) for view in root.views())
        return {route: image for route, image in found if len(image.points)}

    def _image(self, view: ViewNode, size: Size) -> tuple[Route, Image]:
        (numbers,) = np.nonzero(self._spaces == view.pose.space)
        points, route = self._points[numbers], list[int]()

        # Carry the points back through each portal, and keep those that show in its opening.
        while view.entry:
            link, view = view.entry.link, view.entry.parent
            points = transformed(np.linalg.inv(link.exit_from_entry), points)
            near, far = link.to_local(_origins(view.pose, points)), link.to_local(points)
            descent = np.maximum(near[:, 2:] - far[:, 2:], 1e-30)
            crossing = near[:, :2] + (far - near)[:, :2] * near[:, 2:] / descent
            shows = (far[:, 2] <= 0) & (np.abs(crossing) <= link.half).all(axis=1)
            numbers, points, route = numbers[shows], points[shows], [link.number, *route]

        pose = view.pose
        x, y, depth = ((points - pose.position) @ np.transpose(pose.axes())).T
        is_ahead = depth + pose.setback > 1e-4 * pose.distance
        half = pose.height / 2 if pose.height else pose.tan_half_fov * np.where(is_ahead, depth, 1)
        screen = np.column_stack([x / half * size[1] / size[0], -y / half])
        kept = is_ahead & (np.abs(screen) < _OFF_SCREEN).all(axis=1)
        origins = _origins(pose, points[kept])
        pixels, vectors = (screen[kept] + 1) / 2 * size, _SHORT_OF * (points[kept] - origins)
        return tuple(route), Image(numbers[kept], pixels, origins, vectors)

    def strokes(
        self, images: Mapping[Route, Image], seen: Mapping[Route, Array]
    ) -> Iterator[Stroke]:
        """`seen` says of each point whether a view has it in sight. Like pieces are joined."""
        for route, (points, pixels, *_) in images.items():
            segments = self._segment[points]
            is_seen = seen[route][points] if route in seen else np.ones(len(points), bool)
            is_piece = (np.diff(points) == 1) & (np.diff(segments) == 0)
            states = np.where(is_piece, 1 + (is_seen[:-1] | is_seen[1:]), 0)
            changes = np.flatnonzero(np.diff(states, prepend=0, append=0)).tolist()
            places = [(x, y) for x, y in pixels.round(1).tolist()]
            for first, last in pairwise(changes):
                if state := int(states[first]):
                    segment = int(segments[first])
                    is_first = bool(points[first] == self._firsts[segment])
                    is_last = bool(points[last] == self._lasts[segment])
                    yield Stroke(
                        segment, places[first], places[last], state == 2, is_first, is_last
                    )


def _origins(pose: Pose, points: Array) -> Array:
    """Where the lines of sight to some points begin."""
    if pose.height is None:
        return np.broadcast_to(pose.position, points.shape)
    forward = pose.axes()[2]
    return points - np.outer((points - pose.position) @ forward + pose.setback, forward)
