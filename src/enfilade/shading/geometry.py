"""Meshes packed end to end into one vertex array and one face array."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.extract.render_items import RenderItem, Solid
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.scene.mesh import Mesh
from enfilade.shading.rows import blank_rows


@dataclass(frozen=True, eq=False)
class Geometry:
    """A vertex is two rows, (position, u) and (normal, v), and a third if any mesh has colours.

    Positions are in mesh space. A zero normal means a flat face.
    """

    rows: Array  # padded to fill a texture
    rows_per_vertex: int
    faces: Array  # (triangles, 3)
    spans: dict[Solid, range]  # each one's faces
    first_vertices: dict[Solid, int]

    @property
    def vertices(self) -> Array:
        """(vertices or more, rows_per_vertex, 4)"""
        whole = len(self.rows) - len(self.rows) % self.rows_per_vertex
        return self.rows[:whole].reshape(-1, self.rows_per_vertex, 4)

    def fill(self, solid: Solid, mesh: Mesh) -> None:
        """Write a solid's vertices, from its own mesh or from a later form of it."""
        vertices = self.vertices[self.first_vertices[solid] :][: len(mesh.vertices)]
        with np.errstate(over="ignore"):  # only a vertex that no face uses can be so far out
            vertices[:, 0, :3] = solid.frame.inward(mesh.vertices)
        if mesh.normals is not None:
            vertices[:, 1, :3] = mesh.normals
        if mesh.uvs is not None:
            vertices[:, :2, 3] = mesh.uvs
        if mesh.colors is not None:
            vertices[:, 2, :3] = mesh.colors


def pack_solids(solids: Iterable[Solid]) -> Geometry:
    """Pack each distinct solid once, beginning with those that change."""
    distinct = sorted(dict.fromkeys(solids), key=lambda solid: solid.changing is None)
    meshes = [solid.mesh for solid in distinct]
    per_vertex = 3 if any(mesh.colors is not None for mesh in meshes) else 2
    rows = blank_rows(per_vertex * sum(len(mesh.vertices) for mesh in meshes))
    faces = np.zeros((sum(len(mesh.faces) for mesh in meshes), 3), np.int32)
    geometry = Geometry(rows, per_vertex, faces, {}, {})
    first_vertex = first_face = 0
    for solid, mesh in zip(distinct, meshes, strict=True):
        span = geometry.spans[solid] = range(first_face, first_face + len(mesh.faces))
        geometry.first_vertices[solid] = first_vertex
        geometry.fill(solid, mesh)
        faces[span.start : span.stop] = mesh.faces + first_vertex
        first_vertex += len(mesh.vertices)
        first_face += len(mesh.faces)
    return geometry


def local_rows(item: RenderItem) -> tuple[Expr, Expr]:
    """The scale from mesh space to the object's own, with the item's pull; and the offset."""
    matrix = item.local_from_mesh
    if matrix.is_constant:  # its diagonal, and its last column
        return lift((*matrix.data[[0, 5, 10]], item.pull)), lift(matrix.data[12:])
    scale, offset = matrices.move_vector(matrix, (1, 1, 1)), matrices.move_point(matrix, 0)
    return maths.vec4(scale, item.pull), maths.vec4(offset, 1)
