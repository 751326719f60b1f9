"""Shapes as signed distance fields (SDFs), in 2D and 3D: `sdf.sphere(0.5) - sdf.cylinder(0.2)`.

An SDF gives the distance from any point to a surface, and is negative inside. `primitives` has the
formulas, and `fields` the operations on them. Renderers find the surface by sphere tracing.
"""

from collections.abc import Iterable

from enfilade.errors import SceneError
from enfilade.maths.expression import Scalar
from enfilade.scene import checks
from enfilade.sdf.fields import Field
from enfilade.sdf.fractals import mandelbrot, mandelbulb
from enfilade.sdf.primitives import (
    box,
    capsule,
    circle,
    cone,
    cylinder,
    ellipsoid,
    field,
    octahedron,
    plane,
    polygon,
    rectangle,
    regular_polygon,
    sphere,
    star,
    torus,
)
from enfilade.sdf.vistas import vista


def union(*fields: Field | Iterable[Field], smooth: Scalar = 0.0) -> Field:
    """What is in any of some fields, or lists of them. `smooth` is the width of the fillets."""
    operands = [f for entry in fields for f in (entry if isinstance(entry, Iterable) else [entry])]
    if not operands:
        raise SceneError("A union needs at least one field.")
    first = checks.instance(Field, "fields, such as sdf.sphere(1)")(operands[0], "A union's parts")
    return first.union(*operands[1:], smooth=smooth)


__all__ = [
    "Field",
    "box",
    "capsule",
    "circle",
    "cone",
    "cylinder",
    "ellipsoid",
    "field",
    "mandelbrot",
    "mandelbulb",
    "octahedron",
    "plane",
    "polygon",
    "rectangle",
    "regular_polygon",
    "sphere",
    "star",
    "torus",
    "union",
    "vista",
]
