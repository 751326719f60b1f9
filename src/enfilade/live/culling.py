"""Batches gathered into a few clusters, and which of those a view can see."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from enfilade.arrays import Array, length
from enfilade.extract.bounding_boxes import moved_boxes
from enfilade.live.batches import Batch
from enfilade.live.extents import Extents
from enfilade.live.program import Bounds
from enfilade.maths.operations import to_matrices
from enfilade.maths.table import Table

MOST_CLUSTERS = 48
MOST_FOLLOWED = 64  # beyond so many moving things, following them costs more than it saves
_VAST = 1e30


def clusters_of(batches: Sequence[Batch]) -> list[Sequence[Batch]]:
    size = max(math.ceil(len(batches) / MOST_CLUSTERS), 1)
    return [batches[first : first + size] for first in range(0, len(batches), size)]


def bounds_of(clusters: Sequence[Sequence[Batch]], extents: Extents) -> Bounds:
    items = extents.render_scene.items
    reaches = np.einsum("nij,nj->ni", np.abs(extents.matrices[:, :3, :3]), extents.mesh_halves)
    boxes = np.stack([extents.centers - reaches, extents.centers + reaches], axis=1)
    moves = np.array([not item.render_from_mesh.is_constant for item in items], bool)
    changes_form = np.array([bool(item.solid and item.solid.changing) for item in items], bool)
    is_unknown = extents.is_endless | changes_form | (moves & (moves.sum() > MOST_FOLLOWED))
    boxes[moves] = [[_VAST], [-_VAST]]  # empty: `boxes_at` adds these for each frame
    boxes[is_unknown] = [[-_VAST], [_VAST]]

    whole, followed, grains = [], [], []
    for number, cluster in enumerate(clusters):
        members = np.concatenate([batch.items for batch in cluster])
        whole.append([boxes[members, 0].min(axis=0), boxes[members, 1].max(axis=0)])
        followed += [(index, number) for index in members[(moves & ~is_unknown)[members]]]
        # As if the triangles were spread over a ball, of which one sees half.
        widths = [
            extents.halves[batch.items].max() * (4 * np.pi / len(batch.faces)) ** 0.5
            for batch in cluster
            if batch.coarse_faces is not batch.faces
        ]
        grains.append(max(widths, default=0))
    indices, owners = np.array(followed, int).reshape(-1, 2).T
    return Bounds(
        np.array(whole).reshape(-1, 2, 3),
        Table.of(items[index].render_from_mesh for index in indices),
        np.array([items[index].box for index in indices]).reshape(-1, 2, 3),
        owners,
        np.array(grains),
    )


def boxes_at(bounds: Bounds, inputs: Mapping[str, Any]) -> Array:
    boxes = bounds.boxes.copy()
    if len(bounds.owners):
        numbers = np.nan_to_num(bounds.poses.evaluate(inputs)).clip(-1e18, 1e18)
        poses = to_matrices(numbers.reshape(-1, 16))
        moved = moved_boxes(poses, bounds.mesh_boxes, np.zeros(len(poses), bool))
        np.fmin.at(boxes[:, 0], bounds.owners, moved[:, 0])
        np.fmax.at(boxes[:, 1], bounds.owners, moved[:, 1])
    return boxes


def are_inside(boxes: Array, planes: Array) -> Array:
    """Which boxes have a corner in front of every plane."""
    normals = planes[:, :3]
    farthest = boxes[:, 0] @ normals.clip(max=0).T + boxes[:, 1] @ normals.clip(min=0).T
    return (farthest + planes[:, 3] >= 0).all(axis=1)


def distances(boxes: Array, point: Array) -> Array:
    return length(np.maximum(boxes[:, 0] - point, point - boxes[:, 1]).clip(0))
