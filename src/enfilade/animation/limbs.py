"""Rigging: look-at frames, hinge joints, and two-bone inverse kinematics (IK).

Nested `joint`s are forward kinematics: angles go in, and the parts' places follow. `knee` is the
inverse, solved analytically: where a limb's ends are goes in, and where its middle joint is comes
out.
"""

from collections.abc import Iterable

from enfilade import maths
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Scalar, Vector, lift
from enfilade.scene import checks
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Group, Node

_ANGLE = checks.Numbers("one angle in degrees")


def look_at(
    *nodes: Node | Light | Iterable[Node | Light],
    position: Vector = (0, 0, 0),
    target: Vector,
    up: Vector = (0, 1, 0),
    roll: Scalar = 0.0,
    name: str = "",
) -> Group:
    """Nodes at a position, with their +z towards a target and their +y as near `up` as can be.

    `roll` then turns them about z, in degrees: a positive one banks to their right.
    """
    origin = lift(checks.point(position, "look_at's position"))
    forward = _unit_or(checks.point(target, "look_at's target") - origin, (0, 0, 1))
    upright = maths.cross(checks.direction(up, "look_at's up"), forward)
    side = _unit_or(upright, _unit_or(maths.cross(forward, (0, 0, 1)), (1, 0, 0)))
    x, y, z = (maths.vec4(axis, 0) for axis in (side, maths.cross(forward, side), forward))
    matrix = matrices.from_columns(x, y, z, maths.vec4(origin, 1))
    rolled = Group(*nodes, rotation=(0, 0, _ANGLE(roll, "look_at's roll")))
    return Group(rolled, matrix=matrix, name=name)


def _unit_or(direction: Expr, fallback: Vector) -> Expr:
    """The direction normalised, or a fallback if it is zero."""
    size = maths.length(direction)
    return maths.where(size > 1e-12, direction / maths.max(size, 1e-12), fallback)


def joint(
    *nodes: Node | Light | Iterable[Node | Light],
    angle: Scalar,
    axis: Vector = (1, 0, 0),
    pivot: Vector = (0, 0, 0),
) -> Group:
    """Nodes turned by an angle in degrees about an axis through a pivot. Joints may hold joints."""
    half = maths.radians(_ANGLE(angle, "A joint's angle")) / 2
    about = maths.normalize(checks.direction(axis, "A joint's axis"))
    point = lift(checks.point(pivot, "A joint's pivot"))
    rotation = matrices.from_quaternion(maths.vec4(about * maths.sin(half), maths.cos(half)), point)
    return Group(Group(*nodes, position=-point), matrix=rotation)


def knee(hip: Vector, foot: Vector, thigh: Scalar, shin: Scalar, bend: Vector = (0, 0, 1)) -> Expr:
    """Where two bones of these lengths meet, if they join two points and bend in a direction.

    This is two-bone inverse kinematics, by the law of cosines, with `bend` as the pole vector. If
    the foot is too far, the limb is straight.
    """
    start = lift(checks.point(hip, "knee's hip"))
    span = checks.point(foot, "knee's foot") - start
    upper = lift(checks.length(thigh, "knee's thigh"))
    lower = lift(checks.length(shin, "knee's shin"))
    distance, along = maths.max(maths.length(span), 1e-9), maths.normalize(span)
    down = maths.clamp((distance**2 + upper**2 - lower**2) / (2 * distance), -upper, upper)
    pole = checks.direction(bend, "knee's bend") - along * maths.dot(along, bend)
    aside = maths.sqrt(maths.max(upper**2 - down**2, 0))
    return start + along * down + maths.normalize(pole) * aside
