"""Rasterising an atlas: for each of its texels, the point of a surface that it stands for."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from enfilade.arrays import Array, unit
from enfilade.bake.atlas import Atlas

_MARGIN = 0.3  # of a texel, by which one on a chart's edge is moved in, and so out of any corner


@dataclass(frozen=True, eq=False)
class Texels:
    numbers: Array  # in the atlas, row by row
    charts: Array
    positions: Array  # in render space
    normals: Array

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, chosen: Array) -> Self:
        return type(self)(*(each[chosen] for each in vars(self).values()))

    def from_behind(self) -> Self:
        return type(self)(self.numbers, self.charts, self.positions, -self.normals)


def texels_of(atlas: Atlas) -> Texels:
    """Those that lie on a face."""
    meshes, chart_of_texel = atlas.meshes.values(), atlas.chart_of_texel
    corners = np.concatenate([mesh.vertices[mesh.faces] for mesh in meshes])
    uvs = np.concatenate([mesh.uvs[mesh.faces] for mesh in meshes if mesh.uvs is not None]) - 0.5
    normals = np.concatenate(
        [
            mesh.face_vectors()[:, None].repeat(3, axis=1)
            if mesh.normals is None
            else mesh.normals[mesh.faces]
            for mesh in meshes
        ]
    )

    # Pair each face with each texel of the rectangle round it.
    low, high = np.rint(uvs.min(axis=1)).astype(int), np.rint(uvs.max(axis=1)).astype(int)
    widths, counts = (high - low + 1)[:, 0], (high - low + 1).prod(axis=1)
    faces = np.arange(len(uvs)).repeat(counts)
    y, x = np.divmod(np.arange(len(faces)) - (np.cumsum(counts) - counts)[faces], widths[faces])
    at = low[faces] + np.column_stack([x, y])
    charts = chart_of_texel[at[:, 1], at[:, 0]]
    first, size = atlas.rectangles[charts, :2], atlas.rectangles[charts, 2:]
    points = at.clip(first + _MARGIN, first + size - 1 - _MARGIN)

    # A corner's barycentric weight is the area of the triangle from the point to the other two.
    x, y = (uvs[faces] - points[:, None]).T
    weights = (x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]).T
    with np.errstate(all="ignore"):
        weights /= weights.sum(axis=1, keepdims=True)
    inside = np.flatnonzero((weights > -1e-6).all(axis=1))
    numbers, kept = np.unique(at[inside] @ (1, atlas.shape[1]), return_index=True)
    kept = inside[kept]
    positions, normals = (
        np.einsum("nc,nci->ni", weights[kept], each[faces[kept]]) for each in (corners, normals)
    )
    return Texels(numbers, charts[kept], positions, unit(normals))
