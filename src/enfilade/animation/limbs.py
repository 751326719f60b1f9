"""Turning things: towards a target, about a joint, and so that a limb reaches a point."""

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
    place = lift(checks.point(position, "look_at's position"))
    ahead = _or_else(checks.point(target, "look_at's target") - place, (0, 0, 1))
    upright = maths.cross(checks.direction(up, "look_at's up"), ahead)
    side = _or_else(upright, _or_else(maths.cross(ahead, (0, 0, 1)), (1, 0, 0)))
    x, y, z = (maths.vec4(axis, 0) for axis in (side, maths.cross(ahead, side), ahead))
    matrix = matrices.from_columns(x, y, z, maths.vec4(place, 1))
    rolled = Group(*nodes, rotation=(0, 0, _ANGLE(roll, "look_at's roll")))
    return Group(rolled, matrix=matrix, name=name)


def _or_else(direction: Expr, spare: Vector) -> Expr:
    size = maths.length(direction)
    return maths.where(size > 1e-12, direction / maths.max(size, 1e-12), spare)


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
    turn = matrices.from_quaternion(maths.vec4(about * maths.sin(half), maths.cos(half)), point)
    return Group(Group(*nodes, position=-point), matrix=turn)


def knee(hip: Vector, foot: Vector, thigh: Scalar, shin: Scalar, bend: Vector = (0, 0, 1)) -> Expr:
    """Where two bones of these lengths meet, if they join two points and bend in a direction.

    This is inverse kinematics by the law of cosines. If the foot is too far, the limb is straight.
    """
    start = lift(checks.point(hip, "knee's hip"))
    span = checks.point(foot, "knee's foot") - start
    upper = lift(checks.length(thigh, "knee's thigh"))
    lower = lift(checks.length(shin, "knee's shin"))
    reach, along = maths.max(maths.length(span), 1e-9), maths.normalize(span)
    down = maths.clamp((reach**2 + upper**2 - lower**2) / (2 * reach), -upper, upper)
    out = checks.direction(bend, "knee's bend") - along * maths.dot(along, bend)
    aside = maths.sqrt(maths.max(upper**2 - down**2, 0))
    return start + along * down + maths.normalize(out) * aside
