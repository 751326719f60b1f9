"""From a reader's polygons to meshes: checked, cut into triangles, and parted by material.

Each attribute of a polygon's corners has indices of its own, and a GPU has one index for all. So
each distinct combination becomes a vertex. Missing normals are made, as they are for OBJ.
"""

import numpy as np

from enfilade.arrays import Array, finite_rows, number_rows
from enfilade.io.corners import Corners
from enfilade.io.interchange.description import Indexed, MeshData, by_value
from enfilade.scene.mesh import Mesh
from enfilade.scene.polygons import triangulate


class Triangulation:
    """A mesh's triangles. `slots` has those of each material; a slot below 0 is a hole."""

    def __init__(self, mesh: MeshData) -> None:
        self._mesh, counts = mesh, np.asarray(mesh.counts, np.int64)
        self._size = int(counts.sum())
        self._merged: dict[int, Indexed] = {}
        if counts.min(initial=0) < 0:
            raise ValueError(f"a polygon has {counts.min()} corners")
        vertices, vertex_of = self._checked(mesh.positions, "vertex")
        if not (finite := finite_rows(vertices)[vertex_of]).all():
            raise ValueError(f"vertex {vertex_of[finite.argmin()]} is not finite")
        self.has_lines = bool((counts < 3).any())
        slots = np.zeros(len(counts), int) if mesh.slots is None else mesh.slots
        is_drawn = (counts >= 3) & (slots >= 0)
        self.slots: dict[int, Array] = {}
        if not is_drawn.any():
            return
        corners = np.flatnonzero(is_drawn.repeat(counts))
        triangles, polygon = triangulate(vertices[vertex_of[corners]], counts[is_drawn])
        self._corner_of, self.slots = corners[triangles], by_value(slots[is_drawn][polygon])

        bare = Corners.by_vertex(vertices, vertex_of[self._corner_of])
        if mesh.normals is not None:
            normals, normal_of = self._by_triangle(mesh.normals, "normal")
            bare = Corners(vertices, bare.vertex_of, normals, normal_of, bare.uvs, bare.uv_of)
        self._corners = bare.with_all_normals()

    def mesh(self, slot: int, uv_sets: tuple[str, ...], is_painted: bool) -> tuple[Mesh, Array]:
        """One slot's triangles, and for each of their vertices the one that it was in the file."""
        given, corners, triangles = self._mesh, self._corners, self.slots[slot]
        attributes = {
            "vertices": Indexed(corners.vertices, corners.vertex_of),
            "normals": Indexed(corners.normals, corners.normal_of),
        }
        for key, name in zip(("uvs", "uvs2"), uv_sets, strict=False):
            attributes[key] = self._by_triangle(given.uv_sets[name], "uv")
        if is_painted and given.colors is not None:
            attributes["colors"] = self._by_triangle(given.colors, "colour")
        columns = [rows[triangles].ravel() for _, rows in attributes.values()]
        kept, faces = number_rows(*columns[::-1])
        arrays = {
            key: values[column[kept]]
            for (key, (values, _)), column in zip(attributes.items(), columns, strict=True)
        }
        return Mesh(faces=faces.reshape(-1, 3), **arrays), columns[0][kept]

    def _by_triangle(self, given: Indexed, what: str) -> Indexed:
        """With a row for each corner of each triangle, and with equal values merged."""
        if id(given) not in self._merged:
            values, rows = self._checked(given, what)
            values = np.where(np.abs(values) < 1e30, values, 0)
            if len(values) > len(self._mesh.positions.values):
                kept, merged = number_rows(*values.T)
                values, rows = values[kept], merged[rows]
            self._merged[id(given)] = Indexed(values, rows[self._corner_of])
        return self._merged[id(given)]

    def _checked(self, given: Indexed, what: str) -> Indexed:
        values, rows = np.asarray(given.values, float), np.asarray(given.rows)
        if len(rows) != self._size:
            raise ValueError(f"its polygons have {self._size:,} corners, but {len(rows):,} indices")
        if (wrong := (rows < 0) | (rows >= len(values))).any():
            raise ValueError(f"there is no {what} {rows[wrong.argmax()]}; it has {len(values):,}")
        return Indexed(values, rows.astype(np.int32))
