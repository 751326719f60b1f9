"""How far behind an orthographic camera its rays must start. `setbacks.js` is the twin.

They start on a rectangle as large as the picture, which easily dips into a floor or a tall thing
although the camera itself is well clear of them. So the rectangle slides back along the line of
sight until it cuts nothing. It stays if the camera would back into something, as it does indoors.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade.arrays import Array, length, transformed, unit
from enfilade.extract import bounding_boxes
from enfilade.extract.render_items import Frame, RenderItem
from enfilade.maths import matrices
from enfilade.maths.operations import to_matrices
from enfilade.scene import motion
from enfilade.scene.camera import Pose

_UNMOVED = np.eye(4)
_MOST_BOXES = 4096  # beyond so many, one box stands for several things
_FARTHEST = 200  # heights of the picture; a floor that is seen edge on would need no end of them


@dataclass(frozen=True, eq=False)
class Occluders:
    """Roughly what is in a space."""

    boxes: Array  # (n, 4, 3): half of each of three edges, and the centre
    planes: Array  # (n, 4), the equations of the endless ones

    @staticmethod
    def of(items: Sequence[RenderItem], frame: Frame, start: dict[str, Any]) -> "Occluders":
        placed = [matrices.compose(frame.outer_from_inner, i.render_from_mesh) for i in items]
        sampled = motion.sample(placed, [start | {"time": time} for time in motion.SOON])
        poses = to_matrices(
            np.nan_to_num(sampled, posinf=0, neginf=0).reshape(len(sampled), -1, 16)
        )
        is_plane = np.array([item.is_plane for item in items], bool)
        own = np.array([item.box for item in items]).reshape(-1, 2, 3)
        swept = bounding_boxes.swept(
            bounding_boxes.moved_boxes(poses, own, np.zeros(len(items), bool))
        )
        # A still thing's box is turned with it. A moving one's is round all that it soon reaches.
        is_still = np.array([matrix.is_constant for matrix in placed], bool)
        found = np.where(is_still[:, None, None], _placed(own, poses[0]), _placed(swept))[~is_plane]
        if len(found) > _MOST_BOXES:
            runs = np.array_split(swept[~is_plane], _MOST_BOXES)
            found = _placed(np.array([bounding_boxes.swept(run) for run in runs]))
        x, _, z, origins = np.moveaxis(poses[:, is_plane, :3].reshape(-1, 3, 4), -1, 0)
        normals = unit(np.cross(z, x))
        planes = np.column_stack([normals, -(normals * origins).sum(axis=1)])
        return Occluders(found[found[:, :3].any(axis=(1, 2))], np.unique(planes, axis=0))

    def setback(self, pose: Pose, aspect: float) -> float:
        """In metres, for a picture whose width is `aspect` times its height."""
        assert pose.height
        # Pass each thing that the rectangle is in, and each that it gets into by doing so.
        spans = self._spans(pose, np.array([aspect, 1]) * pose.height / 2)
        spans = spans[spans[:, 1] < _FARTHEST * pose.height]
        setback = 0.0
        for first, last in spans[np.argsort(spans[:, 0])].tolist():
            if first < setback < last:
                setback = last + 0.01 * pose.height
        behind = self._spans(pose, np.zeros(2))
        return 0.0 if ((behind[:, 0] < setback) & (behind[:, 1] >= 0)).any() else setback

    def _spans(self, pose: Pose, half: Array) -> Array:
        """(n, 2): the setbacks between which a rectangle of this half size may touch each thing.

        Two convex things touch only while their projections overlap on every axis. For a box, its
        own three axes and the camera's are tried; for a plane, its normal.
        """
        view = np.array(pose.axes())

        def along(axes: Array, gaps: Array, radii: Array | float) -> Array:
            reach = radii + np.abs(axes @ view[:2].T) @ half + 1e-20
            rates = axes @ view[2]
            rates = np.where(np.abs(rates) < 1e-12, 1e-30, rates)
            return np.sort(np.stack([gaps - reach, gaps + reach], -1) / rates[..., None])

        edges, centers = self.boxes[:, :3], self.boxes[:, 3]
        faces = unit(np.cross(edges[:, [1, 2, 0]], edges[:, [2, 0, 1]]))
        axes = np.hstack([faces, np.broadcast_to(view, faces.shape)])
        radii = np.abs(axes @ np.swapaxes(edges, 1, 2)).sum(axis=2)
        each = along(axes, np.einsum("nai,ni->na", axes, pose.position - centers), radii)
        of_boxes = np.column_stack([each[..., 0].max(axis=1), each[..., 1].min(axis=1)])
        normals = self.planes[:, :3]
        of_planes = along(normals, normals @ pose.position + self.planes[:, 3], 0.0)
        spans = np.vstack([of_boxes, of_planes[length(normals) > 0]])
        return spans[spans[:, 0] <= spans[:, 1]]


def _placed(corners: Array, poses: Array = _UNMOVED) -> Array:
    """Boxes that are given by their low and high corners, moved, in the form of `Occluders`."""
    halves = np.ptp(corners, axis=1) / 2
    halves += 1e-9 * halves.max(axis=1, keepdims=True)  # so that a sheet has three edges too
    edges = np.swapaxes(poses[..., :3, :3], -1, -2) * halves[:, :, None]
    return np.hstack([edges, transformed(poses, corners.mean(axis=1, keepdims=True))])
