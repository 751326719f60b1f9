"""Clusters: runs of batches that are culled together, and the bounding boxes by which they are.

There are only a few, so the host's work for a view does not grow with the number of objects.
Batches go in, and out come the `Bounds` that `visibility.py` tests against each view's frustum.
"""

import math
from collections.abc import Sequence

import numpy as np

from enfilade.arrays import Array
from enfilade.geometry.items import RenderItem
from enfilade.live.batches import Batch
from enfilade.live.extents import Extents, names_in
from enfilade.live.program import Bounds
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.maths.table import Table

MAX_CLUSTERS = 48
MAX_FOLLOWED = 64  # beyond so many moving things, following them costs more than it saves
_VAST = 1e30


def clusters_of(batches: Sequence[Batch]) -> list[Sequence[Batch]]:
    size = max(math.ceil(len(batches) / MAX_CLUSTERS), 1)
    return [batches[first : first + size] for first in range(0, len(batches), size)]


def bounds_of(clusters: Sequence[Sequence[Batch]], extents: Extents) -> Bounds:
    items = extents.scene.items
    halves = np.einsum("nij,nj->ni", np.abs(extents.matrices[:, :3, :3]), extents.mesh_halves)
    aabbs = np.stack([extents.centers - halves, extents.centers + halves], axis=1)
    moves = np.array([not item.render_from_mesh.is_constant for item in items], bool)
    deforms = np.array([_changes_form(item) for item in items], bool)
    # What turns to face the eye is small, and has too long a formula to be worth following.
    faces_eye = np.array(["visitor" in names_in(item.render_from_mesh) for item in items], bool)
    is_unbounded = extents.is_endless | deforms | faces_eye
    is_unbounded |= moves & ((moves & ~faces_eye).sum() > MAX_FOLLOWED)
    aabbs[is_unbounded] = [[-_VAST], [_VAST]]
    is_followed = moves & ~is_unbounded

    boxes, widths = [], []
    owners: list[int] = []
    for number, cluster in enumerate(clusters):
        members = np.concatenate([batch.items for batch in cluster])
        if len(still := aabbs[members[~is_followed[members]]]):
            boxes.append(_box_from_cube(still[:, 0].min(axis=0), still[:, 1].max(axis=0)))
        for item in (items[index] for index in members[is_followed[members]]):
            boxes.append(matrices.compose(item.render_from_mesh, _box_from_cube(*item.box)))
        owners += [number] * (len(boxes) - len(owners))
        # As if the triangles were spread over a ball, of which one sees half.
        triangle_widths = (
            float(extents.halves[batch.items].max()) * (4 * np.pi / len(batch.faces)) ** 0.5
            for batch in cluster
            if batch.coarse_faces is not batch.faces
        )
        widths.append(max(triangle_widths, default=0))
    return Bounds(Table.of(boxes), owners, widths)


def _changes_form(item: RenderItem) -> bool:
    if item.is_many:
        return bool(item.object.shape.expressions())
    return bool(item.render_mesh and item.render_mesh.deformer)


def _box_from_cube(low: Array, high: Array) -> Expr:
    matrix = np.diag([*(high - low) / 2, 1])
    matrix[:3, 3] = (low + high) / 2
    return matrices.matrix(matrix)
