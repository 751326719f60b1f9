"""Depth complexity: how many see-through surfaces can lie over one pixel, and whether to peel them.

Blending is right only from back to front. Convex things that keep apart can be sorted whole, as in
the painter's algorithm. All else must be ordered pixel by pixel, which `peeling.py` does at the
cost of two passes for each layer. The see-through items go in, and out comes that choice.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from enfilade.arrays import length, unit
from enfilade.geometry.items import RenderItem
from enfilade.live.extents import Extents
from enfilade.scene.mesh import Mesh

MAX_LAYERS = 12  # that are ordered exactly; those behind them are sorted by object
_MAX_PAIRS = 8_000_000  # of a face and a vertex, or of two items, that are worth testing


@dataclass(frozen=True)
class Ordering:
    layers: int  # the most that a ray can cross, or one more than MAX_LAYERS
    can_sort: bool  # whether sorting the items by distance, with backs before fronts, is exact
    is_fixed: bool  # whether that order is the same from everywhere, and so also suits a mirror

    @staticmethod
    def of(extents: Extents, indices: Sequence[int], solids: Container[int] = ()) -> "Ordering":
        """Of the items that are refracting `solids`, only the faces by which rays enter count."""
        of_mesh = cache(_crossings_of)
        items = [extents.scene.items[index] for index in indices]
        found = [_crossings(item) or of_mesh(item.render_mesh.mesh) for item in items]  # type: ignore[union-attr]
        pairs = zip(indices, found, strict=True)
        counts = ((count + 1) // 2 if n in solids else count for n, (count, _) in pairs)
        layers = min(sum(counts), MAX_LAYERS + 1)
        are_convex, is_alone = all(convex for _, convex in found), len(items) == 1
        can_sort = are_convex and (is_alone or _keep_apart(extents, list(indices)))
        return Ordering(layers, can_sort, can_sort and is_alone)


def is_convex(item: RenderItem) -> bool:
    """Whether it is known to be."""
    if item.render_mesh is None:
        return False
    return (_crossings(item) or _crossings_of(item.render_mesh.mesh))[1]


def _crossings(item: RenderItem) -> tuple[int, bool] | None:
    """As `_crossings_of`, where that is known without looking at triangles."""
    if item.is_plane:
        return 1, True
    if item.is_many:
        return 2 * MAX_LAYERS + 2, False
    if item.render_mesh is None or item.object.shape.is_ball:  # a field shows only two surfaces
        return 2, True
    return (len(item.render_mesh.mesh.faces), False) if item.render_mesh.deformer else None


def _crossings_of(mesh: Mesh) -> tuple[int, bool]:
    """The most times that a ray can cross a mesh, and whether it always meets a front first."""
    vertices, slack = mesh.used_vertices, 1e-5 * float(np.ptp(mesh.box, axis=0).max())
    if np.ptp(mesh.box, axis=0).min() <= slack:
        return 1, True
    if len(mesh.faces) * len(vertices) > _MAX_PAIRS:
        return len(mesh.faces), False
    # A face is on the convex hull if all the vertices are on one side of its plane.
    normals, corners = unit(mesh.face_vectors()), mesh.faces[:, 0]
    if mesh.normals is not None:  # they, and not the winding, say which side is the front
        normals *= np.where((normals * mesh.normals[corners]).sum(axis=1) < 0, -1, 1)[:, None]
    heights = vertices @ normals.T - (normals * mesh.vertices[corners]).sum(axis=1)
    faces_out, faces_in = heights.max(axis=0) <= slack, heights.min(axis=0) >= -slack
    return (2, bool(faces_out.all())) if (faces_out | faces_in).all() else (len(mesh.faces), False)


def _keep_apart(extents: Extents, indices: list[int]) -> bool:
    """Whether no two of their bounding spheres ever overlap."""
    may_go_anywhere = extents.is_endless | extents.is_runaway
    if len(indices) ** 2 > _MAX_PAIRS or may_go_anywhere[indices].any():
        return False
    boxes = extents.swept_boxes[indices]
    centers, radii = boxes.mean(axis=1), length(np.ptp(boxes, axis=1)) / 2
    return all(
        (length(centers[:n] - centers[n]) >= radii[:n] + radii[n]).all() for n in range(len(radii))
    )
