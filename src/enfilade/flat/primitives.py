"""A 2D scene's objects as primitives: the shapes that a ray is tested against one at a time.

Each part of an opaque union is a primitive of its own, with a bounding circle, so that a ray
evaluates only the parts that it comes near. Everything stays an expression of time and sliders.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.errors import SceneError
from enfilade.flat.scene import Scene
from enfilade.flat.things import Object
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.maths.tape import evaluate
from enfilade.sdf import probing
from enfilade.sdf.parts import LARGEST_BOUND, Part

_LIMIT = 1000  # primitives in a scene


@dataclass(frozen=True, eq=False)
class Primitive:
    object: Object
    part: Part
    heading: Expr  # the cosine and sine of its rotation
    circle: Expr  # x, y and radius that bound it; if it is unbounded, they hold its origin
    extent: Expr  # of its bounding box from its own origin, leaving out the unbounded sides
    size: float  # the circle's radius at the start
    is_unbounded: bool

    @property
    def parts(self) -> tuple[Part, ...]:
        """Those of its object's field that it stands for."""
        return (self.part,) if self.object.material.is_opaque else self.object.field.parts


def primitives_of(scene: Scene, start: dict[str, Any]) -> list[Primitive]:
    """The opaque come first, and then the smaller. A clear union is one, with no seams in it."""
    primitives = []
    for owner in scene.objects:
        heading = heading_of(owner.rotation)
        for part in owner.field.parts if owner.material.is_opaque else [owner.field.whole]:
            is_unbounded = bool(probing.is_endless(probing.box_at(part, start)[:, :2]).any())
            sides = abs(maths.vec4(part.low.xy, part.high.xy))
            extent = maths.max(*maths.where(sides > LARGEST_BOUND, 0, sides))
            center, radius = (lift((0, 0)), extent) if is_unbounded else _bounding_circle(part)
            rotated = center.x * heading + center.y * maths.vec2(-heading.y, heading.x)
            circle = maths.vec3(rotated * owner.scale + owner.position, radius * owner.scale)
            size = float(evaluate(circle.z, start)[0])
            primitives.append(Primitive(owner, part, heading, circle, extent, size, is_unbounded))
        if len(primitives) > _LIMIT:
            raise SceneError(f"A flat.Scene can have {_LIMIT:,} objects and parts of unions.")
    return sorted(primitives, key=lambda each: (not each.object.material.is_opaque, each.size))


def is_static(part: Part) -> bool:
    """Whether the point is its formula's only input."""
    return len(part.distance.inputs) == 1


def heading_of(degrees: Scalar) -> Expr:
    """The cosine and sine of an angle, as a vector whose length is exactly 1."""
    angle = lift(degrees)
    if not angle.is_constant:  # float32 would round the radians of many turns coarsely
        angle -= 360 * maths.round(angle / 360)
    return maths.normalize(maths.rotate((1, 0), maths.radians(angle)))


def _bounding_circle(part: Part) -> tuple[Expr, Expr]:
    center, radius = (part.low + part.high).xy / 2, maths.length((part.high - part.low).xy) / 2
    if part.is_lipschitz and radius.is_constant and center.is_constant and is_static(part):
        # Nothing of it is nearer to a far ring than its distance says.
        far, angles = 8 * float(radius), np.linspace(0, 2 * np.pi, 256, endpoint=False)
        ring = np.append(center.data, [0]) + far * np.c_[np.cos(angles), np.sin(angles), 0 * angles]
        radius = maths.min(radius, far - probing.distances(part, ring, {}).min())
    return center, radius * 1.002
