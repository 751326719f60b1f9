"""Re-indexing: from separate indices for positions, normals and uvs to one index a vertex.

In OBJ and similar formats, each corner of a face picks its own normal and uv. A GPU has one index
buffer, so each distinct combination must become a vertex. The readers' lists go in, missing normals
are generated, and a `Mesh` comes out.
"""

from dataclasses import dataclass, replace

import numpy as np

from enfilade.arrays import Array, finite_rows, length, number_rows, unit
from enfilade.scene.mesh import Mesh
from enfilade.scene.normals import smooth_normals

NONE = -1


@dataclass(frozen=True)
class Corners:
    """Triangles whose corners index each list separately. Each `*_of` is (triangles, 3)."""

    vertices: Array
    vertex_of: Array
    normals: Array
    normal_of: Array  # NONE where the file gave none
    uvs: Array
    uv_of: Array
    colors: Array | None = None  # one for each vertex

    @staticmethod
    def by_vertex(
        vertices: Array,
        faces: Array,
        normals: Array | None = None,
        uvs: Array | None = None,
        colors: Array | None = None,
    ) -> "Corners":
        """For a file in which one index serves all the lists."""
        absent = np.broadcast_to(NONE, faces.shape)
        normals, normal_of = (np.zeros((0, 3)), absent) if normals is None else (normals, faces)
        uvs, uv_of = (np.zeros((0, 2)), absent) if uvs is None else (uvs, faces)
        return Corners(vertices, faces, normals, normal_of, uvs, uv_of, colors)

    def with_all_normals(self, groups: Array | None = None) -> "Corners":
        """Smooth the faces that lack a usable normal at any corner, by their `groups` if any."""
        usable = finite_rows(self.normals)
        normals = np.where(usable[:, None], self.normals, 0).astype(float)
        usable = np.append(length(normals) > 0, [False])  # NONE indexes the last
        missing = ~usable[self.normal_of].all(axis=1)
        if not missing.any():
            return replace(self, normals=unit(normals))
        groups = None if groups is None else groups[missing]
        added, added_of = smooth_normals(self.vertices, self.vertex_of[missing], groups=groups)
        normal_of = np.array(self.normal_of)
        normal_of[missing] = added_of + len(normals)
        return replace(self, normals=np.concatenate([unit(normals), added]), normal_of=normal_of)

    def welded(self) -> "Corners":
        """With vertices that are at the same place, and of the same colour, merged into one."""
        columns = (*self.vertices.T, *(() if self.colors is None else self.colors.T))
        kept, merged = number_rows(*columns)
        vertices, colors = self.vertices[kept], None if self.colors is None else self.colors[kept]
        return replace(self, vertices=vertices, vertex_of=merged[self.vertex_of], colors=colors)

    def mesh(self, triangles: Array | slice = slice(None)) -> Mesh:
        """Some of the triangles, with one vertex for each distinct corner."""
        columns = [of[triangles].ravel() for of in (self.vertex_of, self.normal_of, self.uv_of)]
        kept, faces = number_rows(*columns[::-1])
        vertex, normal, uv = (column[kept] for column in columns)
        uvs = None
        if (uv != NONE).any():
            uvs = np.where((uv != NONE)[:, None] & np.isfinite(self.uvs[uv]), self.uvs[uv], 0)
        colors = None if self.colors is None else self.colors[vertex]
        vertices, normals = self.vertices[vertex], self.normals[normal]
        return Mesh(vertices, faces.reshape(-1, 3), normals, uvs, colors=colors)
