"""Which items are parts of a larger model, such as the trim of a car or the legs of a chair.

A reflection probe is drawn from the middle of its item. For a part, that is often inside the other
parts, where nothing but their backs is seen; and each probe draws the whole model six times more.
So parts reflect the sky. The items' bounding boxes go in, and `index in parts` is the answer.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.live.extents import Extents
from enfilade.scene.mesh import Mesh
from enfilade.shading.material_instances import MaterialInstance

_OVERLAP = 0.8  # boxes are shrunk to this, so that things which merely touch are not parts


class Parts:
    def __init__(self, extents: Extents, materials: Sequence[MaterialInstance]) -> None:
        self._extents, self._materials = extents, materials
        self._faces_inwards = cache(_faces_inwards)

    def __contains__(self, index: int) -> bool:
        """Whether it is a mesh that overlaps another, which is not a room or a case round it."""
        extents = self._extents
        if not isinstance(extents.scene.items[index].object.shape, Mesh):
            return False
        if not self._halves[index].any():  # it is hidden at first, as a model's variants are
            return True
        gaps = np.abs(extents.centers - extents.centers[index])
        overlap = (gaps <= _OVERLAP * (self._halves + self._halves[index])).all(axis=1)
        return any(n != index and self._is_solid_mesh(n) for n in np.flatnonzero(overlap).tolist())

    @cached_property
    def _halves(self) -> Array:
        extents = self._extents
        return np.einsum("nij,nj->ni", np.abs(extents.matrices[:, :3, :3]), extents.mesh_halves)

    def _is_solid_mesh(self, index: int) -> bool:
        extents, material = self._extents, self._materials[index]
        shape = extents.scene.items[index].object.shape
        holds_the_eye = (
            np.abs(extents.scene.eye - extents.centers[index]) < self._halves[index]
        ).all()
        is_case = material.model == "GLASS" or material.is_shadow_catcher
        return isinstance(shape, Mesh) and not (
            holds_the_eye or is_case or self._faces_inwards(shape)
        )


def _faces_inwards(mesh: Mesh) -> bool:
    """Then the volume that it encloses is negative."""
    corners = mesh.vertices[mesh.faces] - mesh.box.mean(axis=0)
    return bool(np.linalg.det(corners).sum() / 6 < -0.2 * np.ptp(mesh.box, axis=0).prod())
