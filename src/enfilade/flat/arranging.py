"""Moving the things of a 2D scene, and how far a point is from one, as expressions.

The window and the page pick things up and drag them with these.
"""

from dataclasses import replace

from enfilade import maths
from enfilade.flat.scene import Beam, Object, Thing
from enfilade.maths.expression import Expr, Value, lift, with_inputs
from enfilade.sdf.parts import POINT


def moved(thing: Thing, shift: Value, angle: Value) -> Thing:
    position, rotation = maths.vec2(thing.position) + shift, lift(thing.rotation) + angle
    return replace(thing, position=position, rotation=rotation)


def to_local(thing: Thing, point: Expr) -> Expr:
    """A point of the scene, as it was before the thing was scaled, rotated and moved."""
    unrotated = maths.rotate(point - thing.position, -maths.radians(thing.rotation))
    return maths.vec3(unrotated / getattr(thing, "scale", 1), 0)


def gap_to(thing: Thing, point: Expr) -> Expr:
    """How far a point is from a thing; below zero inside an object."""
    local = to_local(thing, point)
    if isinstance(thing, Object):
        return with_inputs(thing.field.whole.distance, {POINT.data.name: local}) * thing.scale
    if isinstance(thing, Beam):  # which can be held anywhere ahead of its slit
        along, span = maths.min(local.x, 0), thing.width
    else:
        along, span = local.x, thing.length
    return maths.length((along, maths.max(abs(local.y) - span / 2, 0)))
