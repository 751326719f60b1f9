"""The setback of an orthographic camera: how far behind it its near plane must lie.

Its rays start on a rectangle as large as the picture, which easily dips into a floor or a tall
thing although the camera itself is well clear of them. So the rectangle is swept back along the
line of sight until it cuts nothing, by the separating axis test against each object's oriented
bounding box. It stays if the camera would back into something, as it does indoors.
`setback_among` is portable Python, which published pages run too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade.arrays import Array, transformed, unit
from enfilade.extract import bounding_boxes
from enfilade.geometry.items import Frame, RenderItem
from enfilade.maths import matrices
from enfilade.scene import motion
from enfilade.scene.camera import Pose

_UNMOVED = np.eye(4)
_MAX_BOXES = 4096  # beyond so many, one box stands for several things
_FARTHEST = 200  # heights of the picture; a floor that is seen edge on would need no end of them


@dataclass(frozen=True, eq=False)
class Occluders:
    """Roughly what is in a space: a box round each object, and the endless planes."""

    centers: Array  # (n, 3), of oriented bounding boxes
    edges: Array  # (n, 3, 3): half of each of a box's three edges
    normals: Array  # (n, 3, 3), of its faces
    radii: Array  # (n, 3): how far those are from its centre
    planes: Array  # (n, 4), the planes' equations

    @staticmethod
    def of(items: Sequence[RenderItem], frame: Frame, start: dict[str, Any]) -> "Occluders":
        placed = [matrices.compose(frame.outer_from_inner, i.render_from_mesh) for i in items]
        poses = bounding_boxes.poses_at(placed, [start | {"time": time} for time in motion.SOON])
        is_plane = np.array([item.is_plane for item in items], bool)
        own = np.array([item.box for item in items]).reshape(-1, 2, 3)
        swept = bounding_boxes.swept(bounding_boxes.moved_boxes(poses, own))
        # A still thing's box is turned with it. A moving one's is round all that it soon reaches.
        is_still = np.array([matrix.is_constant for matrix in placed], bool)
        found = np.where(is_still[:, None, None], _placed(own, poses[0]), _placed(swept))[~is_plane]
        if len(found) > _MAX_BOXES:
            runs = np.array_split(swept[~is_plane], _MAX_BOXES)
            found = _placed(np.array([bounding_boxes.swept(run) for run in runs]))
        x, _, z, origins = np.moveaxis(poses[:, is_plane, :3].reshape(-1, 3, 4), -1, 0)
        normals = unit(np.cross(z, x))
        planes = np.column_stack([normals, -(normals * origins).sum(axis=1)])[normals.any(axis=1)]
        found = found[found[:, :3].any(axis=(1, 2))]
        edges, centers = found[:, :3], found[:, 3]
        normals = unit(np.cross(edges[:, [1, 2, 0]], edges[:, [2, 0, 1]]))
        radii = np.abs(normals @ np.swapaxes(edges, 1, 2)).sum(axis=2)
        return Occluders(centers, edges, normals, radii, np.unique(planes, axis=0))


def setback_among(occluders: Occluders, pose: Pose, aspect: float) -> float:
    """In metres, for a picture whose width is `aspect` times its height."""
    assert pose.height
    # Pass each thing that the rectangle is in, and each that it gets into by doing so.
    spans = _spans(occluders, pose, np.array([aspect, 1]) * pose.height / 2)
    setback = 0.0
    for first, last in sorted(spans[spans[:, 1] >= 0], key=lambda span: span[0]):
        if first < setback < last < _FARTHEST * pose.height:
            setback = float(last + 0.01 * pose.height)
    behind = _spans(occluders, pose, np.zeros(2)) if setback else spans[:0]
    return 0.0 if ((behind[:, 0] < setback) & (behind[:, 1] >= 0)).any() else setback


def _spans(occluders: Occluders, pose: Pose, half: Array) -> Array:
    """(n, 2): the setbacks between which a rectangle of this half size may touch each thing.

    Two convex things touch only while their projections overlap on every axis. For a box, its own
    three normals and the camera's three axes are tried; for a plane, its normal.
    """
    to_view, offsets = np.array(pose.axes()).T, pose.position - occluders.centers
    gaps = (occluders.normals * offsets[:, None]).sum(axis=-1)
    own_first, own_last = _overlap(occluders.normals @ to_view, gaps, occluders.radii, half)
    radii = np.abs(occluders.edges @ to_view).sum(axis=1)
    view_first, view_last = _overlap(np.eye(3), offsets @ to_view, radii, half)
    first, last = np.maximum(own_first, view_first), np.minimum(own_last, view_last)
    of_boxes = np.column_stack([first.max(axis=1), last.min(axis=1)])

    normals, constants = occluders.planes[:, :3], occluders.planes[:, 3]
    of_planes = _overlap(normals @ to_view, normals @ pose.position + constants, 0.0, half)
    spans = np.concatenate([of_boxes, np.column_stack(of_planes)])
    return spans[spans[:, 0] <= spans[:, 1]]


def _overlap(axes: Array, gaps: Array, radii: Array | float, half: Array) -> tuple[Array, Array]:
    """The first and last setback at which projections overlap, on axes in the camera's basis."""
    rates = np.where(np.abs(axes[..., 2]) < 1e-12, 1e-30, axes[..., 2])
    spread = (radii + np.abs(axes[..., :2]) @ half + 1e-20) / np.abs(rates)
    return gaps / rates - spread, gaps / rates + spread


def _placed(corners: Array, poses: Array = _UNMOVED) -> Array:
    """(n, 4, 3): three half edges and the centre of each box, from its low and high corners."""
    halves = np.ptp(corners, axis=1) / 2
    halves += 1e-9 * halves.max(axis=1, keepdims=True)  # so that a sheet has three edges too
    edges = np.swapaxes(poses[..., :3, :3], -1, -2) * halves[:, :, None]
    return np.hstack([edges, transformed(poses, corners.mean(axis=1, keepdims=True))])
