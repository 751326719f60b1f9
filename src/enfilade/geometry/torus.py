"""The torus, which the tracers meet exactly.

In mesh space its outer radius is 1. How that is divided between the ring and the tube is more than
a matrix can say. So the WGSL gets it as parameters, and the tessellation is made by a deformer.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length
from enfilade.caching import cached_property
from enfilade.geometry.items import RenderMesh
from enfilade.geometry.kind import Kind
from enfilade.maths.expression import Expr, Scalar, Value, lift
from enfilade.maths.tape import evaluate
from enfilade.scene import checks, motion, tessellation
from enfilade.scene.deformer import VertexFormula, attribute
from enfilade.scene.mesh import Mesh, Shape

_STEPS = (tessellation.SIDES, 48)  # round the ring, and round the tube
_MIN_STEPS = (tessellation.MIN_SIDES, 12)


@dataclass(frozen=True, eq=False)
class Torus(Shape):
    """A ring round y: the radius of its centre line, and that of its tube.

    A texture's u runs round the ring and its v round the tube, with its middle outermost at +z.
    """

    radius: Scalar = 0.4
    tube: Scalar = 0.1

    def __post_init__(self) -> None:
        checks.validate(self, radius=checks.length, tube=checks.length)

    @property
    def stretch(self) -> Value:
        return maths.abs(self.radius) + maths.abs(self.tube)

    @cached_property
    def unit_tube(self) -> Expr:
        """The tube's radius in mesh space."""
        return maths.abs(self.tube) / maths.max(self.stretch, 1e-30)

    def expressions(self) -> list[Expr]:
        return [] if self.unit_tube.is_constant else [self.unit_tube]

    @cached_property
    def deformer(self) -> VertexFormula | None:
        return _deformer(self.unit_tube, _STEPS) if self.expressions() else None

    @cached_property
    def mesh(self) -> Mesh:
        return _mesh(evaluate(self.unit_tube, motion.values_at(self.expressions())).item(), _STEPS)

    @property
    def low_poly(self) -> Mesh | None:
        return None if self.expressions() else _mesh(float(self.unit_tube), _MIN_STEPS)

    @property
    def cell_corners(self) -> Array:
        return tessellation.grid_cells(_STEPS[1] + 1, _STEPS[0] + 1)

    def box_under(self, matrix: Array, values: dict[str, Any]) -> Array:
        """It is a ball swept round a circle, so its box is the sum of theirs."""
        tube = evaluate(self.unit_tube, values)
        halves = (1 - tube) * length(matrix[:3, [0, 2]]) + tube * length(matrix[:3, :3])
        return matrix[:3, 3] + np.outer([-1, 1], halves)


class TorusKind(Kind):
    shape, name = Torus, "torus"

    def parameters(self, shape: Torus) -> Expr:
        return maths.vec4(*_profile(shape.unit_tube), 0)

    def render_mesh(self, shape: Any, values: dict[str, Any]) -> RenderMesh:
        """Its box must hold the exact torus, and at any time."""
        height = 1 if shape.deformer else float(shape.unit_tube)
        return replace(super().render_mesh(shape, values), box=np.outer([-1, 1], [1.0, height, 1]))


def _profile(tube: Expr) -> tuple[Expr, Expr, Expr]:
    """The radii of the ring and the tube, and the angle round the tube at which the surface ends.

    That is π, unless the tube is so fat that it meets itself on the axis.
    """
    ring = 1 - tube
    return ring, tube, maths.acos(-maths.min(ring / maths.max(tube, 1e-9), 1))


def _deformer(unit_tube: Expr, steps: tuple[int, int]) -> VertexFormula:
    """A vertex's attribute is its uv, and its direction from the axis."""
    ring, tube, last_angle = _profile(unit_tube)
    _, v, x, z = attribute(0)
    outward, angle = maths.vec3(x, 0, z), (2 * v - 1) * last_angle
    normal = maths.cos(angle) * outward + maths.vec3(0, maths.sin(angle), 0)
    us, vs = np.meshgrid(*(np.linspace(0, 1, count + 1) for count in steps))
    longitudes = 2 * np.pi * (us % 1 - 0.5)  # the seam's two sides get the very same positions
    attributes = np.stack([us, vs, np.sin(longitudes), np.cos(longitudes)], axis=-1)
    faces = tessellation.cell_faces(tessellation.grid_cells(*us.shape))
    return VertexFormula(
        ring * outward + tube * normal, normal, attributes.reshape(-1, 1, 4), faces
    )


@lru_cache(maxsize=64)  # so that toruses of the same proportions are instances of one mesh
def _mesh(unit_tube: float, steps: tuple[int, int]) -> Mesh:
    return _deformer(lift(unit_tube), steps).mesh_at({})
