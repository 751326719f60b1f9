"""Meshes packed end to end into one vertex buffer and one index buffer, for all the renderers.

Meshes that have a deformer come first, so that one binding covers all the vertices that change.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.geometry.items import RenderItem, RenderMesh
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.shading.rows import blank_rows

POSITION, NORMAL, COLOR = range(3)  # the rows of a vertex


class PackedMeshes:
    """A vertex is two rows, (position, u) and (normal, v), and a third if any mesh has colours.

    Positions are in mesh space. A zero normal means a flat face.
    """

    def __init__(self, meshes: Iterable[RenderMesh]) -> None:
        distinct = sorted(dict.fromkeys(meshes), key=lambda shared: shared.deformer is None)
        self.rows_per_vertex = 2 + any(shared.mesh.colors is not None for shared in distinct)
        count = self.rows_per_vertex * sum(len(shared.mesh.vertices) for shared in distinct)
        self.rows = blank_rows(count)  # padded to fill a texture
        self.vertices = self.rows[:count].reshape(-1, self.rows_per_vertex, 4)
        self.faces = np.zeros((sum(len(shared.mesh.faces) for shared in distinct), 3), np.int32)
        self.spans: dict[RenderMesh, range] = {}  # each one's faces
        self.first_vertices: dict[RenderMesh, int] = {}
        first_vertex = first_face = 0
        for shared in distinct:
            mesh = shared.mesh
            span = self.spans[shared] = range(first_face, first_face + len(mesh.faces))
            self.first_vertices[shared] = first_vertex
            self.faces[span.start : span.stop] = mesh.faces + first_vertex
            vertices = self._fill(shared, mesh.vertices, mesh.normals)
            if mesh.uvs is not None:
                vertices[:, :COLOR, 3] = mesh.uvs
            if mesh.colors is not None:
                vertices[:, COLOR, :3] = mesh.colors
            first_vertex, first_face = first_vertex + len(vertices), span.stop

    def deform(self, shared: RenderMesh, values: Mapping[str, Any]) -> None:
        """Run a mesh's deformer, for these values of time and the sliders."""
        assert shared.deformer
        self._fill(shared, *shared.deformer.vertices_at(values))

    def corners(self, shared: RenderMesh, row: int = POSITION) -> Array:
        """(faces, 3, 3): the position, normal or colour at each corner of each face of a mesh."""
        span = self.spans[shared]
        return self.vertices[:, row, :3][self.faces[span.start : span.stop]]

    def _fill(self, shared: RenderMesh, positions: Array, normals: Array | None) -> Array:
        vertices = self.vertices[self.first_vertices[shared] :][: len(positions)]
        with np.errstate(over="ignore"):  # only a vertex that no face uses can be so far out
            vertices[:, POSITION, :3] = shared.frame.inward(positions)
        if normals is not None:
            vertices[:, NORMAL, :3] = normals
        return vertices


def local_rows(item: RenderItem) -> tuple[Expr, Expr]:
    """The scale from mesh space to the object's own, with the depth bias; and the offset."""
    matrix = item.local_from_mesh
    if matrix.is_constant:  # its diagonal, and its last column
        return lift((*matrix.data[[0, 5, 10]], item.depth_bias)), lift(matrix.data[12:])
    scale = matrices.transform_vector(matrix, (1, 1, 1))
    offset = matrices.transform_point(matrix, 0)
    return maths.vec4(scale, item.depth_bias), maths.vec4(offset, 1)
