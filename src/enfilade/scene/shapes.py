"""The standard shapes. Each is centred on its origin, and sizes are full extents in metres.

A shape here is a mesh of unit size from `tessellation`, and the scale along each axis that gives it
its size. So all spheres, say, share one mesh and are drawn as instances of it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length
from enfilade.maths.expression import Scalar, Value
from enfilade.scene import checks, tessellation
from enfilade.scene.mesh import Mesh, Shape


def _extents(count: int, names: str) -> checks.Numbers:
    wanted = f"positive: one number of metres, or its {names}"
    return checks.positive(wanted, sizes=(1, count))


@dataclass(frozen=True, eq=False)
class Sphere(Shape):
    """A ball, exact in the ray tracer. It is textured like a globe."""

    radius: Scalar = 0.5

    is_ball = True

    def __post_init__(self) -> None:
        checks.validate(self, radius=checks.length)

    @property
    def mesh(self) -> Mesh:
        return tessellation.sphere()

    @property
    def stretch(self) -> Value:
        return self.radius

    def box_under(self, matrix: Array, values: dict[str, Any]) -> Array:
        return matrix[:3, 3] + np.outer([-1, 1], length(matrix[:3, :3]))


@dataclass(frozen=True, eq=False)
class Box(Shape):
    """A cuboid, with a whole texture on each face."""

    size: Value = 1.0

    slab_axes = (0, 1, 2)

    def __post_init__(self) -> None:
        checks.validate(self, size=_extents(3, "width, height and depth"))

    @property
    def mesh(self) -> Mesh:
        return tessellation.box()

    @property
    def stretch(self) -> Value:
        return self.size


@dataclass(frozen=True, eq=False)
class _Round(Shape):
    radius: Scalar = 0.5
    height: Scalar = 1.0

    def __post_init__(self) -> None:
        checks.validate(self, radius=checks.length, height=checks.length)

    @property
    def stretch(self) -> Value:
        return (self.radius, self.height, self.radius)


@dataclass(frozen=True, eq=False)
class Cylinder(_Round):
    """A closed cylinder along y."""

    slab_axes = (1,)

    @property
    def mesh(self) -> Mesh:
        return tessellation.cylinder()

    @property
    def low_poly(self) -> Mesh:
        return tessellation.cylinder(tessellation.MIN_SIDES)


@dataclass(frozen=True, eq=False)
class Cone(_Round):
    """A closed cone with its tip towards +y."""

    @property
    def mesh(self) -> Mesh:
        return tessellation.cone()

    @property
    def low_poly(self) -> Mesh:
        return tessellation.cone(tessellation.MIN_SIDES)


@dataclass(frozen=True, eq=False)
class Rectangle(Shape):
    """A sheet in the xy plane whose front faces +z."""

    size: Value = 1.0

    slab_axes = (2,)

    def __post_init__(self) -> None:
        checks.validate(self, size=_extents(2, "width and height"))

    @property
    def mesh(self) -> Mesh:
        return tessellation.rectangle()

    @property
    def stretch(self) -> Value:
        return maths.vec3(maths.vec2(self.size), 1)


@dataclass(frozen=True, eq=False)
class Plane(Shape):
    """The endless plane y = 0, facing up. A texture repeats every metre: uv is (x, −z).

    It has no mesh, and is left out of bounds and triangles.
    """

    has_mesh = False
