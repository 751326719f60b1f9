"""The emissive instances of a scene, and the table from which Whitted's tracer samples them.

The table has an entry for each face of an emissive mesh, and one for each exact shape. It holds the
cumulative distribution function (CDF) by which `emitter_table.wgsl` chooses among them.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from enfilade.arrays import Array, length
from enfilade.cpu.wgsl_types import numpy_type
from enfilade.geometry.items import RenderItem, RenderMesh
from enfilade.gpu.shaders import wgsl
from enfilade.scene.mesh import area_vectors
from enfilade.shading.geometry import PackedMeshes

ENTRY = numpy_type(wgsl("trace/emitter_table"), "EmitterEntry")


class Emitters:
    def __init__(
        self, instances: Sequence[int], items: Sequence[RenderItem], meshes: PackedMeshes
    ) -> None:
        """`instances` are the emissive ones among the items."""
        self.instances = list(instances)
        self.kinds = {items[instance].kind for instance in instances}
        self._area_vectors = []  # for each: (entries, vectors, 3), whose lengths add up to an area
        tables, roughly = [np.zeros(0, ENTRY)], cache(_axial_areas)
        for instance in instances:
            mesh = items[instance].render_mesh
            if mesh and items[instance].kind.has_blas:
                faces, vectors = meshes.spans[mesh], area_vectors(meshes.corners(mesh))[:, None]
            else:
                faces, vectors = range(1), roughly(mesh)[None]
            table = np.zeros(len(faces), ENTRY)
            table["instance"], table["face"] = instance, faces
            table["area"] = length(vectors).sum(axis=1) + 1e-30
            tables.append(table)
            self._area_vectors.append(vectors)
        self.table = np.concatenate(tables)

    def update(self, matrices: Array, radiances: Array) -> None:
        """Weigh the entries for one frame, from each emitter's matrix and mean radiance."""
        areas = []
        for matrix, vectors in zip(matrices, self._area_vectors, strict=True):
            x, y, z = matrix[:3, :3].T
            cofactors = np.array([np.cross(y, z), np.cross(z, x), np.cross(x, y)])
            stretched = length(vectors.reshape(-1, 3) @ cofactors).reshape(len(vectors), -1)
            areas.append(stretched.sum(axis=1) + 1e-30)
        self.radiances, self.areas = radiances, np.array([area.sum() for area in areas])
        if self.instances:
            # Half of the rays go by power. The rest are shared equally, so that a small lamp nearby
            # is not starved by a large one far away.
            powers = self.areas * radiances.clip(0).sum(axis=1) + 1e-60
            pmf = (powers / powers.sum() + 1 / len(powers)) / 2
            each = [area * pdf for area, pdf in zip(areas, pmf / self.areas, strict=True)]
            self.table["cdf"] = np.cumsum(np.concatenate(each))


def _axial_areas(mesh: RenderMesh | None) -> Array:
    """An exact shape's area, shared among three vectors along the axes by how much it faces each.

    One that has no tessellation is taken for a sphere.
    """
    if mesh is None:
        return np.eye(3) * 4 * np.pi / 3
    vectors = mesh.mesh.face_vectors() / mesh.frame.unit**2
    facing = np.abs(vectors).sum(axis=0) + 1e-30
    return np.diag(facing / facing.sum() * length(vectors).sum())
