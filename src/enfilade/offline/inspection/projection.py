"""Where frozen rays are on the screen. Segments and a view tree go in, and strokes come out.

Each segment is clipped and projected for every view of its space: the visitor's own, and those
through portals. Which parts are hidden is asked of the ray tracer, by lines of sight to points
along it. So nothing is added to the scene, and no room has to be compiled again. This module is
portable Python, which pages run too.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, length
from enfilade.offline.inspection.drawing import Segment
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_links import PortalLink
from enfilade.spaces.view_tree import ViewNode

MAX_VIEWS = 16  # in the tree
_POINTS, _MIN_POINTS, _MAX_POINTS = 3000, 4, 400  # that are looked at in all, and on one image
_SHORT_OF = 0.996  # a line of sight stops here, so that a point on a surface is not hidden by it
_MARGIN = 1.05  # how far out segments are kept, where the screen's edge is at 1

Hidden = dict[str, list[float]]  # by an image's key: where along it hidden parts begin and end


@dataclass(frozen=True)
class Stroke:
    """A straight part of a segment, in pixels."""

    segment: int
    start: tuple[float, float]
    end: tuple[float, float]
    is_seen: bool  # or else hidden
    is_first: bool  # whether it has the segment's start
    is_last: bool


@dataclass(frozen=True, eq=False)
class Image:
    """A segment in one view. Places along it go from 0 to 1, and `low` to `high` are in view."""

    key: str  # which it keeps from frame to frame
    segment: int
    portals: int  # that it is seen through
    low: float
    high: float
    ends: Array  # (2, 3): where the whole segment appears to be, in the visitor's space
    projected: list[list[float]]  # those in homogeneous pixels: x w, y w and w

    def homogeneous(self, along: float) -> list[float]:
        start, end = self.projected
        return [a + along * (b - a) for a, b in zip(start, end, strict=True)]

    def pixel(self, along: float) -> tuple[float, float]:
        x, y, w = self.homogeneous(along)
        return x / w, y / w

    def spread(self, fractions: Array) -> Array:
        """The places that are so far along its part of the screen: perspective crowds far ones."""
        near, far = self.homogeneous(self.low)[2], self.homogeneous(self.high)[2]
        corrected = fractions * near / (fractions * near + (1 - fractions) * far)
        return self.low + (self.high - self.low) * corrected


def images_of(segments: Sequence[Segment], root: ViewNode, size: tuple[int, int]) -> list[Image]:
    return [image for view in root.views() for image in _images_in(view, segments, size)]


def _images_in(view: ViewNode, segments: Sequence[Segment], size: tuple[int, int]) -> list[Image]:
    numbers = [n for n, each in enumerate(segments) if each.ray.space == view.pose.space]
    if not numbers:
        return []
    ends = np.array([(segments[n].start, segments[n].end) for n in numbers])

    # Carry the ends back through each portal, and take their heights over the planes round a view.
    heights, route, portals = [], "", view.depth
    while view.entry:
        link, view = view.entry.link, view.entry.parent
        matrix = link.exit_from_entry  # which only turns, scales and shifts
        ends = (ends - matrix[:3, 3]) @ matrix[:3, :3] / link.growth**2
        heights.extend(_heights_in_opening(link, view.pose, ends))
        route = f"{link.number} {route}"
    pose, (width, height) = view.pose, size
    local = (ends - pose.position) @ np.transpose(pose.axes())
    depth = local[..., 2] + pose.setback
    w = pose.tan_half_fov * depth if pose.height is None else 0 * depth + pose.height / 2
    x, y = local[..., 0] * height / width, -local[..., 1]
    edge = _MARGIN * w
    heights.extend([depth - 1e-4 * pose.distance, edge - x, edge + x, edge - y, edge + y])

    # Clip each segment to them (Liang and Barsky, 1984).
    low, high = np.zeros(len(numbers)), np.ones(len(numbers))
    for each in heights:
        first, last = each[:, 0], each[:, 1]
        crossing = first / np.where(first == last, 1, first - last)
        low = np.maximum(low, np.where(first < 0, np.where(last < 0, 1, crossing), 0))
        high = np.minimum(high, np.where(last < 0, crossing, 1))

    images = []
    across, down = (x + w) * width / 2, (y + w) * height / 2
    for n in np.flatnonzero(low < high):
        projected = np.transpose([across[n], down[n], w[n]]).tolist()
        key, shown = f"{route}: {numbers[n]}", (float(low[n]), float(high[n]))
        images.append(Image(key, numbers[n], portals, *shown, ends[n], projected))
    return images


def _heights_in_opening(link: PortalLink, pose: Pose, points: Array) -> list[Array]:
    """All are positive for a point that is behind an opening, and shows within its four edges."""
    local = link.to_local(points)
    sight = local - link.to_local(_origins(pose, points))
    if pose.height is not None:  # its length must not vary, or these would not be planes
        sight = pose.axes()[2] @ link.rotation
    heights, descent = [-local[..., 2]], -sight[..., 2]
    for axis in (0, 1):
        crossing = local[..., axis] * descent + sight[..., axis] * local[..., 2]
        heights.extend(link.half[axis] * descent + side * crossing for side in (1, -1))
    return heights


def _origins(pose: Pose, points: Array) -> Array:
    """Where the lines of sight to some points begin."""
    if pose.height is None:
        return np.array(0 * points + pose.position)
    forward = pose.axes()[2]
    depths = (points - pose.position) @ forward + pose.setback
    return np.array(points - depths[..., None] * forward)


class SightLines:
    """From `origins` in the visitor's space, along `vectors`, to points all along some images."""

    def __init__(self, images: list[Image], pose: Pose) -> None:
        sizes = [length(np.array(each.pixel(each.high)) - each.pixel(each.low)) for each in images]
        density = _POINTS / max(np.sum(sizes), 1)
        self._images = images
        self._counts = [int(np.clip(density * size, _MIN_POINTS, _MAX_POINTS)) for size in sizes]
        parts = [np.zeros((0, 3))]
        for image, count in zip(images, self._counts, strict=True):
            along, (start, end) = image.spread((np.arange(count) + 0.5) / count), image.ends
            parts.append(start + along[:, None] * (end - start))
        points = np.concatenate(parts)
        self.origins = _origins(pose, points)
        self.vectors = _SHORT_OF * (points - self.origins)

    def hidden(self, has_hit: Array, portals: Array) -> Hidden:
        """A view sees a point if the line of sight hits nothing, and takes no more portals."""
        found, first = {}, 0
        for image, count in zip(self._images, self._counts, strict=True):
            crossed = portals[first : first + count]
            is_hidden = has_hit[first : first + count] | (crossed > image.portals)
            changes = np.flatnonzero(is_hidden[1:] != is_hidden[:-1]) + 1
            places = image.spread(changes / count).tolist()
            # What is out of view is taken to be like the nearest that is in view.
            found[image.key] = [0.0, *places] if is_hidden[0] else places
            first += count
        return found


def strokes_of(images: list[Image], hidden: Hidden) -> list[Stroke]:
    """`hidden` may be that of an earlier frame."""
    strokes = []
    for image in images:
        places = [0.0, *hidden.get(image.key, []), 1.0]
        for n in range(len(places) - 1):
            low, high = max(places[n], image.low), min(places[n + 1], image.high)
            if low < high:
                ends = image.pixel(low), image.pixel(high)
                strokes.append(Stroke(image.segment, *ends, n % 2 == 0, low == 0, high == 1))
    return strokes
