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
from enfilade.scene.tubes import tube_areas
from enfilade.trace.acceleration import BottomLevel, Geometry, geometry_of

ENTRY = numpy_type(wgsl("trace/emitter_table"), "EmitterEntry")


class Emitters:
    def __init__(self, emissive: Sequence[tuple[RenderItem, range]], blas: BottomLevel) -> None:
        """Each emissive item comes with its instances, which are many if it has copies."""
        self.runs = list(emissive)
        self.instances = [instance for _, run in emissive for instance in run]
        self.kinds = {item.kind for item, _ in emissive}
        self._area_vectors = []  # for each: (entries, vectors, 3), whose lengths add up to an area
        tables, roughly = [np.zeros(0, ENTRY)], cache(axial_areas)
        for item, run in emissive:
            if geometry := geometry_of(item):
                faces, vectors = blas.spans[geometry], face_areas(geometry, blas.corners(geometry))
            else:
                faces, vectors = range(1), roughly(item.original.render_mesh)[None]
            table = np.zeros((len(run), len(faces)), ENTRY)
            table["instance"] = np.arange(run.start, run.stop)[:, None]
            table["face"] = np.arange(faces.start, faces.stop, faces.step)
            table["area"] = length(vectors).sum(axis=1) + 1e-30
            tables.append(table.ravel())
            self._area_vectors.append(vectors)
        self.table = np.concatenate(tables)

    def update(self, matrices: Array, radiances: Array) -> None:
        """Weigh the entries for one frame, from all the matrices and each item's mean radiance."""
        areas = []  # for each item: (instances, entries)
        for (_, run), vectors in zip(self.runs, self._area_vectors, strict=True):
            axes = matrices[run.start : run.stop, :3, :3].swapaxes(1, 2)
            cofactors = np.cross(np.roll(axes, -1, axis=1), np.roll(axes, -2, axis=1))
            stretched = length(vectors.reshape(-1, 3) @ cofactors)
            areas.append(stretched.reshape(len(run), len(vectors), -1).sum(axis=2) + 1e-30)
        counts = [len(run) for _, run in self.runs]
        self.radiances = radiances.repeat(counts, axis=0)
        self.areas = np.concatenate([np.zeros(0), *(area.sum(axis=1) for area in areas)])
        if self.instances:
            # Half of the rays go by power. The rest are shared equally, so that a small lamp nearby
            # is not starved by a large one far away.
            totals = np.array([area.sum() for area in areas])
            powers = totals * radiances.clip(0).sum(axis=1) + 1e-60
            pmf = (powers / powers.sum() + 1 / len(powers)) / 2
            each = [area.ravel() * pdf for area, pdf in zip(areas, pmf / totals, strict=True)]
            self.table["cdf"] = np.cumsum(np.concatenate(each))


def face_areas(geometry: Geometry, corners: Array) -> Array:
    """(faces, vectors, 3), whose lengths add up to each face's area. A round one faces all ways."""
    if isinstance(geometry, RenderMesh):
        return area_vectors(corners)[:, None]
    radii = corners[:, 1, :2].astype(float)
    areas = tube_areas(length(corners[:, 2] - corners[:, 0]), np.abs(radii), radii.min() < 0)
    return np.asarray(areas[:, None, None] * np.eye(3) / 3)


def axial_areas(mesh: RenderMesh | None) -> Array:
    """An exact shape's area, shared among three vectors along the axes by how much it faces each.

    One that has no tessellation is taken for a sphere.
    """
    if mesh is None:
        return np.eye(3) * 4 * np.pi / 3
    vectors = mesh.mesh.face_vectors() / mesh.frame.unit**2
    facing = np.abs(vectors).sum(axis=0) + 1e-30
    return np.diag(facing / facing.sum() * length(vectors).sum())
