"""Flat and Gouraud shading are ways to shade triangles, and an exact shape has none.

So an object with such a material is drawn, by every renderer, as a mesh that is coarse enough to
show what the shading does.
"""

from dataclasses import dataclass, replace

from enfilade.geometry.kind import Kind
from enfilade.maths.expression import Expr, Value
from enfilade.scene import tessellation
from enfilade.scene.deformer import Deformer
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.nodes import Object

_STEPS = 24  # round a sphere


@dataclass(frozen=True, eq=False)
class Facets(Shape):
    exact: Shape

    @property
    def mesh(self) -> Mesh:
        if self.exact.is_ball:
            return tessellation.sphere(_STEPS)
        return self.exact.low_poly or self.exact.mesh

    @property
    def stretch(self) -> Value:
        return self.exact.stretch

    @property
    def deformer(self) -> Deformer | None:
        return self.exact.deformer

    def expressions(self) -> list[Expr]:
        return self.exact.expressions()


def with_facets(thing: Object, kind: Kind) -> Object:
    """`kind` is its shape's."""
    is_exact = kind.is_bounded and not (kind.has_blas or kind.is_implicit)
    shading = getattr(thing.material, "shading", "phong")
    shows_triangles = isinstance(shading, Expr) or shading != "phong"
    return replace(thing, shape=Facets(thing.shape)) if is_exact and shows_triangles else thing
