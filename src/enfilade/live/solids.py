"""Refracting solids in `live`: how a ray that has entered one finds its way out.

The render items and their materials go in. For each solid, out come the medium round it and one of
three ways: a WGSL file that defines `exit_from`, for `wgsl/refraction.wgsl`.
"""

from collections.abc import Sequence
from enum import Enum
from functools import cache

import numpy as np

from enfilade.arrays import length
from enfilade.geometry.items import RenderItem
from enfilade.live.extents import Extents
from enfilade.live.ordering import is_convex
from enfilade.scene.mesh import Mesh
from enfilade.shading.material_instances import MaterialInstance

_MAX_CONTAINERS = 8  # only the largest solids are searched for others


class Solid(Enum):
    BALL = "live/exit_from_ball"  # by its equation
    CLOSED = "live/exit_from_back_faces"  # from a picture of its back faces
    SHEET = "live/no_exit"  # never: it is one boundary, such as the surface of a pond


class Solids:
    def __init__(self, extents: Extents, materials: Sequence[MaterialInstance]) -> None:
        self._extents, self._materials = extents, materials
        self._is_sheet, self._is_convex = cache(_is_sheet), cache(is_convex)
        self.kinds = list(map(self._kind_of, extents.scene.items, materials))
        closed = [n for n, kind in enumerate(self.kinds) if kind in (Solid.BALL, Solid.CLOSED)]
        self._containers = sorted(closed, key=lambda n: extents.halves[n].prod())[-_MAX_CONTAINERS:]

    def surrounding_ior(self, index: int) -> float:
        """That of the smallest convex solid which it is in at the start, or else that of air."""
        extents = self._extents
        for outer in self._containers if self.kinds[index] else ():
            if not (np.sort(extents.halves[index]) < np.sort(extents.halves[outer])).all():
                continue
            offset = extents.centers[index] - extents.centers[outer]
            local = np.linalg.pinv(extents.matrices[outer, :3, :3]) @ offset
            is_inside = length(local / extents.mesh_halves[outer]) < 1
            if is_inside and self._is_convex(extents.scene.items[outer]):
                return self._materials[outer].fixed("ior") or 1.0
        return 1.0

    def _kind_of(self, item: RenderItem, material: MaterialInstance) -> Solid | None:
        if not (material.is_solid and transmits(material)):
            return None
        if item.object.shape.is_ball:
            return Solid.BALL
        shared = item.original.render_mesh
        is_sheet = item.is_plane or (shared and self._is_sheet(shared.mesh))
        return Solid.SHEET if is_sheet else Solid.CLOSED


def transmits(material: MaterialInstance) -> bool:
    return material.is_transmissive or "GLASS" in material.models


def _is_sheet(mesh: Mesh) -> bool:
    """Whether it mostly faces one way. The area vectors of a closed surface add up to zero."""
    areas = mesh.face_vectors()
    return bool(length(areas.sum(axis=0)) > 0.4 * length(areas).sum())
