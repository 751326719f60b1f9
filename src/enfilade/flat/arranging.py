"""Moving the things of a 2D scene, and how far a point is from one, as expressions.

The window and the page pick things up and drag them with these.
"""

from dataclasses import replace

from enfilade import maths
from enfilade.flat.things import Arrow, Beam, Label, Object, Thing, ThinLens
from enfilade.maths.expression import Expr, Value, lift, with_inputs
from enfilade.sdf.parts import POINT


def moved(thing: Thing, shift: Value, angle: Value) -> Thing:
    position, rotation = maths.vec2(thing.position) + shift, lift(thing.rotation) + angle
    return replace(thing, position=position, rotation=rotation)


def to_local(thing: Thing, point: Expr) -> Expr:
    """A point of the scene, as it was before the thing was scaled, rotated and moved."""
    unrotated = maths.rotate(point - thing.position, -maths.radians(thing.rotation))
    return maths.vec3(unrotated / getattr(thing, "scale", 1), 0)


def gap_to(thing: Thing, point: Expr, picture_height: float = 2.0) -> Expr:
    """How far a point is from a thing; below zero inside an object.

    The picture's height gives a label its size, if it has none of its own.
    """
    local = to_local(thing, point)
    if isinstance(thing, Object):
        return with_inputs(thing.field.whole.distance, {POINT.data.name: local}) * thing.scale
    # Any other thing is a box, which may have no width.
    x, y, _ = local
    if isinstance(thing, Label):
        left, bottom, right, top = thing.typeset.extent
        size = thing.em_in(picture_height) * (right - left, top - bottom)
    elif isinstance(thing, Beam):  # its slit
        size = maths.vec2(0, thing.width)
    elif isinstance(thing, Arrow):
        y, size = y - lift(thing.height) / 2, abs(maths.vec2(0, thing.height))
    else:
        size = maths.vec2(0, thing.diameter if isinstance(thing, ThinLens) else thing.length)
    return maths.length(maths.max(abs(maths.vec2(x, y)) - size / 2, 0))
