"""The disk: a flat circle, which the tracers meet exactly."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from enfilade.arrays import Array, length
from enfilade.geometry.kind import Kind
from enfilade.maths.expression import Scalar, Value
from enfilade.scene import checks, tessellation
from enfilade.scene.mesh import Mesh, Shape


@dataclass(frozen=True, eq=False)
class Disk(Shape):
    """A round sheet in the xy plane whose front faces +z. A texture fills the square round it."""

    radius: Scalar = 0.5

    slab_axes = (2,)  # only for what is flat: `live` can then draw it as a planar mirror

    def __post_init__(self) -> None:
        checks.validate(self, radius=checks.length)

    @property
    def mesh(self) -> Mesh:
        return _polygon(tessellation.SIDES)

    @property
    def low_poly(self) -> Mesh:
        return _polygon(tessellation.MIN_SIDES)

    @property
    def stretch(self) -> Value:
        return self.radius

    def box_under(self, matrix: Array, values: dict[str, Any]) -> Array:
        """A circle's own bounds. A shape that leaves this out gets those of its mesh."""
        return matrix[:3, 3] + np.outer([-1, 1], length(matrix[:3, :2]))


class DiskKind(Kind):
    shape, name = Disk, "disk"


@cache
def _polygon(sides: int) -> Mesh:
    level = tessellation.disk_with_rings(np.array([0.0, 1.0]), sides)
    upright = level.vertices[:, [0, 2, 1]] * (1, -1, 1)
    return Mesh(upright, level.faces, np.broadcast_to((0, 0, 1), upright.shape), level.uvs)
