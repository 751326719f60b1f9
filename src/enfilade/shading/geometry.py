"""Meshes packed end to end into one vertex buffer and one index buffer, for all the renderers.

Meshes that a shader deforms come first, so that one binding covers all their vertices.
Also here is what a mesh's vertex attributes do to its material.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.geometry.items import RenderItem, RenderMesh
from enfilade.gpu.descriptors import Json
from enfilade.gpu.shaders import constants
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, all_with_inputs, lift
from enfilade.maths.values import symbol
from enfilade.scene.materials import SURFACE
from enfilade.scene.mesh import VERTEX_ALPHA
from enfilade.scene.series_meshes import SeriesDeformer
from enfilade.shading.rows import blank_rows

POSITION, NORMAL = range(2)  # the rows that every vertex has
VERTEX_COLOR = symbol("s.color", 3)
# The others, and their names in WGSL.
_EXTRAS = {"colors": "COLOR", "tangents": "TANGENT", "uvs2": "UV2", "lightmap": "LIGHTMAP"}


class PackedMeshes:
    """A vertex is two rows, (position, u) and (normal, v). It has one more for each of colours,
    tangents, second uvs and places in a lightmap, if any of the meshes has those.

    Positions are in mesh space. A zero normal means a flat face, and a zero tangent that the
    tangents follow the uvs.
    """

    def __init__(self, meshes: Iterable[RenderMesh], spare_rows: int = 0) -> None:
        distinct = sorted(
            dict.fromkeys(meshes), key=lambda m: isinstance(m.deformer, SeriesDeformer | None)
        )
        extras = [n for n in _EXTRAS if any(n in shared.attributes for shared in distinct)]
        self._row_of = {name: row for row, name in enumerate(extras, start=2)}
        self.rows_per_vertex = 2 + len(extras)
        count = self.rows_per_vertex * sum(len(shared.mesh.vertices) for shared in distinct)
        self.rows = blank_rows(count + spare_rows)  # padded to fill a texture
        self.vertices = self.rows[:count].reshape(-1, self.rows_per_vertex, 4)
        if "colors" in extras:  # a mesh that has none is white
            self.vertices[:, self._row_of["colors"]] = 1
        self.faces = np.zeros((sum(len(shared.mesh.faces) for shared in distinct), 3), np.int32)
        self.spans: dict[RenderMesh, range] = {}  # each one's faces
        self.first_vertices: dict[RenderMesh, int] = {}
        first_vertex = first_face = 0
        for shared in distinct:
            mesh = shared.mesh
            span = self.spans[shared] = range(first_face, first_face + len(mesh.faces))
            self.first_vertices[shared] = first_vertex
            self.faces[span.start : span.stop] = mesh.faces + first_vertex
            self._fill(shared, mesh.vertices, **shared.attributes)
            first_vertex, first_face = first_vertex + len(mesh.vertices), span.stop

    def layout_code(self) -> str:
        """WGSL constants for the rows of a vertex, such as HAS_TANGENT_ROW and TANGENT_ROW."""
        rows = {f"{word}_ROW": self._row_of.get(name, 0) for name, word in _EXTRAS.items()}
        switches = {f"HAS_{name}": row > 0 for name, row in rows.items()}
        return constants(ROWS_PER_VERTEX=self.rows_per_vertex, **rows, **switches)

    def buffer_layout(self) -> Json:
        """The same for a render pipeline. A missing row is never read, so any can stand in."""
        rows = [POSITION, NORMAL, *(self._row_of.get(name, 0) for name in _EXTRAS)]
        attributes = [
            {"shader_location": location, "offset": 16 * row, "format": "float32x4"}
            for location, row in zip((0, 1, 2, 4, 5, 6), rows, strict=True)
        ]
        return {"array_stride": 16 * self.rows_per_vertex, "attributes": attributes}

    def deform(self, shared: RenderMesh, values: Mapping[str, Any]) -> Array:
        """Run a mesh's deformer, for these values of time and the sliders. Returns its vertices."""
        assert shared.deformer
        positions, attributes = shared.deformer.vertices_at(values)
        return self._fill(shared, positions, **attributes)

    def reconnect(self, shared: RenderMesh, faces: Array) -> None:
        """Give a mesh other faces. The rest of those that it has room for shrink to a point."""
        span, first = self.spans[shared], self.first_vertices[shared]
        own = self.faces[span.start : span.stop]
        own[: len(faces)], own[len(faces) :] = faces + first, first

    def corners(self, shared: RenderMesh, row: int = POSITION) -> Array:
        """(faces, 3, 3): the position or the normal at each corner of each face of a mesh."""
        span = self.spans[shared]
        return self.vertices[:, row, :3][self.faces[span.start : span.stop]]

    def _fill(
        self,
        shared: RenderMesh,
        positions: Array,
        normals: Array | None = None,
        uvs: Array | None = None,
        **extras: Array,
    ) -> Array:
        vertices = self.vertices[self.first_vertices[shared] :][: len(positions)]
        with np.errstate(over="ignore"):  # only a vertex that no face uses can be so far out
            vertices[:, POSITION, :3] = shared.frame.inward(positions)
        if normals is not None:
            vertices[:, NORMAL, :3] = normals
        if uvs is not None:
            vertices[:, :2, 3] = uvs
        for name, rows in extras.items():
            vertices[:, self._row_of[name], : rows.shape[1]] = rows
        return vertices


def material_attributes(item: RenderItem) -> tuple[bool, bool, bool]:
    """Whether its vertices have colours, an alpha, and a second set of uvs."""
    shared, channels = item.original.render_mesh, item.color_channels
    return channels > 0, channels == 4, shared is not None and shared.mesh.uvs2 is not None


def with_vertex_attributes(parameters: dict[str, Expr], item: RenderItem) -> dict[str, Expr]:
    """A material's parameters, with the item's vertex colours and alpha multiplied in.

    Where its vertices lack them, alpha is 1, and the second uvs are the first.
    """
    has_colors, has_alpha, has_uvs2 = material_attributes(item)
    found = dict(parameters)
    if has_colors:
        found |= {n: found[n] * VERTEX_COLOR for n in ("color", "response") if n in found}
    if has_alpha and not VERTEX_ALPHA.inputs <= found.setdefault("opacity", VERTEX_ALPHA).inputs:
        found["opacity"] *= VERTEX_ALPHA
    lacking = {} if has_alpha else {"s.alpha": lift(1)}
    lacking |= {} if has_uvs2 else {"s.uv2": SURFACE.uv}
    if any(given.name in lacking for value in found.values() for given in value.inputs):
        found = dict(zip(found, all_with_inputs(list(found.values()), lacking), strict=True))
    return found


def local_rows(item: RenderItem) -> tuple[Expr, Expr]:
    """The scale from mesh space to the object's own, with the depth bias; and the offset."""
    matrix = item.local_from_mesh
    if matrix.is_constant:  # its diagonal, and its last column
        return lift((*matrix.data[[0, 5, 10]], item.depth_bias)), lift(matrix.data[12:])
    scale = matrices.transform_vector(matrix, (1, 1, 1))
    offset = matrices.transform_point(matrix, 0)
    return maths.vec4(scale, item.depth_bias), maths.vec4(offset, 1)
