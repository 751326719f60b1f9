"""Lenses, prisms and curved mirrors as 2D signed distance fields.

Their optical axis is x, and light is taken to come from the left.
"""

import math

from enfilade import maths, sdf
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.scene import checks
from enfilade.sdf.parts import POINT, SHARP_CORNER
from enfilade.sdf.primitives import within


def _curvature(radius: Scalar | None, what: str, diameter: Expr) -> Expr:
    if radius is None or (isinstance(radius, float) and math.isinf(radius)):
        return lift(0)
    radius = lift(checks.Numbers("a radius in metres, or None for flat")(radius, what))
    if (is_small := abs(radius) < diameter / 2).is_constant and is_small:
        raise SceneError(f"{what} must be at least half the diameter, got {float(radius):g}.")
    return 1 / radius


def _beyond_arc(point: Expr, curvature: Expr) -> Expr:
    """How far a point is to the right of a circle through the origin, whose centre is at x = 1 / c.

    Written so, it holds as the circle flattens to a line. Behind the centre the half circle runs on
    as two straight lines.
    """
    x = maths.where(curvature * point.x > 1, 1 / maths.where(curvature == 0, 1, curvature), point.x)
    to_center = maths.length((1 - curvature * x, curvature * point.y))
    return (2 * x - curvature * (x * x + point.y * point.y)) / (1 + to_center)


def _sag(curvature: Expr, half: Expr) -> Expr:
    """How far to the right of its vertex an arc is, at `half` from the axis."""
    return curvature * half * half / (1 + maths.sqrt(maths.max(1 - (curvature * half) ** 2, 0)))


def lens(
    front: Scalar | None = 1.0,
    back: Scalar | None = -1.0,
    thickness: Scalar = 0.2,
    diameter: Scalar = 0.8,
) -> sdf.Field:
    """A lens from the radii of its faces, centred between their vertices.

    A radius is positive if its centre is to the right, so (1, −1) is biconvex. None is flat.
    """
    middle = lift(checks.length(thickness, "lens's thickness")) / 2
    across = lift(checks.length(diameter, "lens's diameter"))
    first = _curvature(front, "lens's front", across)
    second = _curvature(back, "lens's back", across)
    point, half = POINT.xy, across / 2
    needed = _sag(first, half) - _sag(second, half)
    if (is_thin := needed > 2.001 * middle).is_constant and is_thin:
        raise SceneError(
            f"This lens is too thin for its diameter. It needs a thickness of {float(needed):.3g}."
        )
    distance = maths.max(
        -_beyond_arc(point + maths.vec2(middle, 0), first),
        _beyond_arc(point - maths.vec2(middle, 0), second),
        abs(point.y) - half,
    )
    low = maths.vec2(maths.min(_sag(first, half), 0) - middle, -half)
    high = maths.vec2(maths.max(_sag(second, half), 0) + middle, half)
    distance = maths.max(distance, low.x - point.x, point.x - high.x)
    return within(distance, low, high, slack=SHARP_CORNER)


def prism(apex: Scalar = 60.0, side: Scalar = 1.0) -> sdf.Field:
    """A triangle with its `apex` angle at the top, between two sides of this length."""
    angle = checks.Numbers("between 0 and 180 degrees", low=0, high=180, open_ended=True)
    half = maths.radians(angle(apex, "prism's apex")) / 2
    x, y = checks.length(side, "prism's side") * maths.vec2(maths.sin(half), maths.cos(half))
    return sdf.polygon([(-x, -y / 3), (x, -y / 3), (0, 2 * y / 3)])


def curved_mirror(
    focal_length: Scalar = 0.5,
    diameter: Scalar = 1.0,
    thickness: Scalar = 0.04,
    *,
    parabolic: bool = False,
) -> sdf.Field:
    """An arc with its vertex at the origin and its focus at x = −focal_length: concave if that is
    positive. It is part of a circle, or of a parabola.
    """
    focus = lift(checks.Numbers("a number of metres")(focal_length, "curved_mirror's focal_length"))
    half = lift(checks.length(diameter, "curved_mirror's diameter")) / 2
    thick = checks.length(thickness, "curved_mirror's thickness")
    is_arc = half.is_constant and not parabolic
    if focus.is_constant and (not float(focus) or (is_arc and 2 * abs(float(focus)) < float(half))):
        raise SceneError(
            f"curved_mirror's focal_length of {float(focus):g} is too short for its diameter."
        )
    point = POINT.xy
    if checks.flag(parabolic, "parabolic"):
        y = maths.clamp(point.y, -half, half)
        steepest = maths.length((1, half / (2 * focus)))  # the gradient's length, at the rim
        behind = (point.x + y * y / (4 * focus)) / steepest
        sag = -half * half / (4 * focus)
        depth = thick * steepest
    else:
        curvature = -0.5 / focus  # the focus is halfway to the circle's centre
        behind = _beyond_arc(point, curvature)
        sag = _sag(curvature, half)
        depth = 2 * lift(thick)
    low, high = maths.vec2(maths.min(sag, 0), -half), maths.vec2(maths.max(sag, 0) + depth, half)
    distance = maths.max(-behind, behind - thick, abs(point.y) - half)
    distance = maths.max(distance, low.x - point.x, point.x - high.x)
    return within(distance, low, high, slack=SHARP_CORNER)
