"""A 2D scene's objects as *pieces*: the parts of their fields, which rays meet one at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.errors import SceneError
from enfilade.flat.scene import Object, Scene
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.maths.tape import evaluate
from enfilade.sdf import meshing, probing
from enfilade.sdf.parts import LARGEST_BOUND, Part

MOST_PIECES = 1000


@dataclass(frozen=True, eq=False)
class Piece:
    object: Object
    part: Part
    heading: Expr  # the cosine and sine of its rotation
    circle: Expr  # x, y and radius of one that holds it; if it is endless, that holds its origin
    reach: Expr  # of its box from its own origin, leaving out the endless sides
    size: float  # the circle's radius at the start
    is_endless: bool

    @property
    def parts(self) -> tuple[Part, ...]:
        """Those of its object's field that it stands for."""
        return (self.part,) if self.object.material.is_opaque else self.object.field.parts


def pieces_of(scene: Scene, start: dict[str, Any]) -> list[Piece]:
    """The opaque come first, and then the smaller. A clear union is one, with no seams in it."""
    pieces = []
    for thing in scene.objects:
        heading = heading_of(thing.rotation)
        for part in thing.field.parts if thing.material.is_opaque else [thing.field.whole]:
            is_endless = bool(probing.is_endless(probing.box_at(part, start)[:, :2]).any())
            sides = abs(maths.vec4(part.low.xy, part.high.xy))
            reach = maths.max(*maths.where(sides > LARGEST_BOUND, 0, sides))
            center, radius = (lift((0, 0)), reach) if is_endless else _circle_round(part)
            turned = center.x * heading + center.y * maths.vec2(-heading.y, heading.x)
            circle = maths.vec3(turned * thing.scale + thing.position, radius * thing.scale)
            size = float(evaluate(circle.z, start)[0])
            pieces.append(Piece(thing, part, heading, circle, reach, size, is_endless))
        if len(pieces) > MOST_PIECES:
            raise SceneError(f"A flat.Scene can have {MOST_PIECES:,} objects and parts of unions.")
    return sorted(pieces, key=lambda piece: (not piece.object.material.is_opaque, piece.size))


def is_still(part: Part) -> bool:
    """Whether the point is its formula's only input."""
    return len(part.distance.inputs) == 1


def heading_of(degrees: Scalar) -> Expr:
    """(cos, sin). A GPU's own sine may be good to only three digits, and things would not touch."""
    if (angle := lift(degrees)).is_constant:
        return maths.rotate((1, 0), maths.radians(angle))
    # Taylor's series gives them for a quarter of the angle, which is then doubled twice.
    x = maths.radians(angle - 360 * maths.round(angle / 360)) / 4
    cos = sin = lift(1)
    for n in range(10, 0, -2):
        cos, sin = 1 - cos * x * x / (n * (n - 1)), 1 - sin * x * x / (n * (n + 1))
    sin *= x
    for _ in range(2):
        cos, sin = cos * cos - sin * sin, 2 * cos * sin
    return maths.normalize(maths.vec2(cos, sin))


def _circle_round(part: Part) -> tuple[Expr, Expr]:
    center, radius = (part.low + part.high).xy / 2, maths.length((part.high - part.low).xy) / 2
    if part.is_true and radius.is_constant and center.is_constant and is_still(part):
        # Nothing of it is nearer to a far ring than its distance says.
        far, angles = 8 * float(radius), np.linspace(0, 2 * np.pi, 256, endpoint=False)
        ring = np.column_stack(
            [center.data + far * np.c_[np.cos(angles), np.sin(angles)], 0 * angles]
        )
        radius = maths.min(radius, far - meshing.distances(part, ring, {}).min())
    return center, radius * 1.002
