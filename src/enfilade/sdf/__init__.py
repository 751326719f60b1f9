"""Shapes as signed distance fields, in 2D and 3D: `sdf.sphere(0.5) - sdf.cylinder(0.2)`."""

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
    every = [f for entry in fields for f in (entry if isinstance(entry, Iterable) else [entry])]
    if not every:
        raise SceneError("A union needs at least one field.")
    first = checks.instance(Field, "fields, such as sdf.sphere(1)")(every[0], "A union's parts")
    return first.union(*every[1:], smooth=smooth)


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
