"""Unwrapping: a placed mesh goes in, and out come its *charts*, the pieces that can be laid flat.

A chart is a set of faces that share vertices. One that is flat already is projected onto its plane.
One that is curved, as a column is, is unrolled by its own uvs. A mesh that has a chart of neither
kind gets no lightmap.
"""

from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.scene.mesh import Mesh, area_vectors

_FLAT = 0.995  # the least that is left of a flat chart's area, when it is projected
_LEAST_FILL = 0.3  # of the rectangle round a curved chart's uvs


@dataclass(frozen=True, eq=False)
class Charts:
    of_vertex: Array  # each vertex's chart
    coordinates: Array  # (vertices, 2): from 0 to 1 across the rectangle round that chart
    sizes: Array  # (charts, 2): of those rectangles, in render space
    normals: Array  # (charts, 3): the mean of each, which is shorter than 1 if it is curved


def unwrapped(mesh: Mesh) -> Charts | None:
    """`mesh` is in render space, and uses all its vertices."""
    of_vertex = _components(mesh.faces, len(mesh.vertices))
    of_face, count = of_vertex[mesh.faces[:, 0]], of_vertex.max() + 1

    def total(values: Array) -> Array:
        sums = np.zeros((count, *values.shape[1:]))
        np.add.at(sums, of_face, values)
        return sums

    corners = mesh.vertices[mesh.faces]
    vectors = area_vectors(corners)
    areas = length(vectors)
    normals = total(vectors) / total(areas).clip(1e-300)[:, None]
    is_flat = (length(normals) > _FLAT) | (total(areas) == 0)

    # The steps in space for a step in u and in v, each times twice the face's area in uv.
    uvs = np.zeros((len(of_vertex), 2)) if mesh.uvs is None else mesh.uvs.astype(float)
    edges = corners[:, 1:] - corners[:, :1]
    (u1, v1), (u2, v2) = (uvs[mesh.faces[:, 1:]] - uvs[mesh.faces[:, :1]]).transpose(1, 2, 0)
    along_u = v2[:, None] * edges[:, 0] - v1[:, None] * edges[:, 1]
    along_v = u1[:, None] * edges[:, 1] - u2[:, None] * edges[:, 0]
    uv_areas = (u1 * v2 - u2 * v1) / 2

    # Project the flat charts. Their axes follow their uvs, or else a short edge of a large face.
    largest = np.lexsort((areas, of_face))[np.cumsum(np.bincount(of_face)) - 1]
    sides = corners[largest] - np.roll(corners[largest], 1, axis=1)
    shortest = sides[np.arange(count), length(sides).argmin(axis=1)]
    right = unit(np.where(uv_areas[largest, None] != 0, along_u[largest], shortest))
    axes = np.stack([right, np.cross(unit(normals), right)], axis=1)
    projected = np.einsum("nij,nj->ni", axes[of_vertex], mesh.vertices)

    # Unroll the others. Their uvs must neither fold over nor be used twice.
    covered = total(np.abs(uv_areas))
    fill = covered / np.ptp(_extents(uvs, of_vertex), axis=0).prod(axis=1).clip(1e-300)
    is_unfolded = np.abs(total(uv_areas)) > 0.999 * covered
    if not (is_flat | (is_unfolded & (fill > _LEAST_FILL) & (fill < 1.001))).all():
        return None
    stretch = total(length(np.stack([along_u, along_v], axis=1))) / (2 * covered + 1e-300)[:, None]

    flat = np.where(is_flat[of_vertex, None], projected, uvs * stretch[of_vertex])
    low, high = _extents(flat, of_vertex)
    coordinates = (flat - low[of_vertex]) / (high - low).clip(1e-300)[of_vertex]
    return Charts(of_vertex, coordinates, high - low, normals)


def _components(faces: Array, vertex_count: int) -> Array:
    """A number for each vertex, from 0 up, which is the same for those that faces connect.

    SciPy can do this, but is slow to import, and charts are needed even when the bake is cached.
    """
    labels = np.arange(vertex_count)
    while np.ptp(corners := labels[faces], axis=1).any():
        np.minimum.at(labels, corners, corners.min(axis=1, keepdims=True))
        while (labels != labels[labels]).any():
            labels = labels[labels]
    return np.unique(labels, return_inverse=True)[1]


def _extents(points: Array, charts: Array) -> Array:
    """(2, charts, 2): the low and the high corner of the rectangle round each chart's points."""
    order = np.argsort(charts, kind="stable")
    firsts = np.searchsorted(charts[order], np.arange(charts.max() + 1))
    return np.array([each.reduceat(points[order], firsts) for each in (np.minimum, np.maximum)])
