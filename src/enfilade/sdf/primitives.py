"""The primitive signed distance functions: spheres, boxes, polygons and the rest.

Each takes sizes and returns a `Field` that is centred on the origin. Sizes are full extents. Most
of the formulas are Íñigo Quílez's (iquilezles.org/articles/distfunctions).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from enfilade import maths
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, Value, Vector, lift
from enfilade.scene import checks
from enfilade.sdf import probing
from enfilade.sdf.fields import Field, box_distance
from enfilade.sdf.parts import ENDLESS, POINT, SHARP_CORNER, Part

_XY = POINT.xy
_PAIR = checks.Numbers("two numbers (x, y)", sizes=(2,))
_POINT = checks.Numbers("a point of two or three numbers", sizes=(2, 3))


def within(distance: Expr, low: Value, high: Value, **traits: Any) -> Field:
    """A field from its distance and its box, whose corners say whether it is 2D or 3D."""
    low, high = lift(low), lift(high)
    if low.size == 3:
        return Field((Part(distance, low, high, **traits),))
    part = Part(distance, maths.vec3(low, -ENDLESS), maths.vec3(high, ENDLESS), **traits)
    return Field((part,), dimensions=2)


def _centred(distance: Expr, half: Expr) -> Field:
    return within(distance, -half, half)


def _length(value: Scalar, what: str) -> Expr:
    return lift(checks.length(value, what))


def _cuboid(point: Expr, size: Value, rounding: Scalar, what: str) -> Field:
    wanted = f"positive: one number of metres, or {point.size}"
    extents = checks.positive(wanted, (1, point.size))(size, f"{what} size")
    half = lift(extents) * ([0.5] * point.size)
    radius = maths.min(checks.not_negative(rounding, f"{what} rounding"), *half)
    return _centred(box_distance(abs(point) - (half - radius)) - radius, half)


# In 3D.


def sphere(radius: Scalar = 0.5) -> Field:
    """A ball round the origin: the simplest field, `length(p) - radius`."""
    r = _length(radius, "sphere's radius")
    return _centred(maths.length(POINT) - r, maths.vec3(r))


def box(size: Value = 1.0, rounding: Scalar = 0.0) -> Field:
    """`rounding` is the radius of its edges, and leaves its size as it is."""
    return _cuboid(POINT, size, rounding, "box's")


def cylinder(radius: Scalar = 0.5, height: Scalar | None = None) -> Field:
    """Along y. Without a height it is endless."""
    r = _length(radius, "cylinder's radius")
    beside = maths.length(POINT.xz) - r
    if height is None:
        return _centred(beside, maths.vec3(r, ENDLESS, r))
    half = _length(height, "cylinder's height") / 2
    beyond = maths.vec2(beside, abs(POINT.y) - half)
    return _centred(box_distance(beyond), maths.vec3(r, half, r))


def cone(radius: Scalar = 0.5, height: Scalar = 1.0) -> Field:
    """With its tip towards +y."""
    r, half = _length(radius, "cone's radius"), _length(height, "cone's height") / 2
    return polygon([(-r, -half), (r, -half), (0, half)]).revolved()


def torus(radius: Scalar = 0.4, tube: Scalar = 0.1) -> Field:
    """A ring round y: the radius of its centre line, and that of its tube."""
    return circle(_length(tube, "torus's tube")).revolved(_length(radius, "torus's radius"))


def ellipsoid(size: Vector) -> Field:
    """A ball stretched to a width, height and depth. Its distance is a safe underestimate."""
    return sphere(0.5).scaled(size)


def octahedron(size: Scalar = 1.0) -> Field:
    """Eight triangles with a corner on each half-axis, `size` from tip to tip."""
    half = _length(size, "octahedron's size") / 2
    x, y, z = POINT
    beyond = abs(x + y * (1, 1, -1, -1) + z * (1, -1, 1, -1)) - half  # each pair of opposite faces
    distance = maths.max(*beyond) * (1 / math.sqrt(3))
    return within(distance, maths.vec3(-half), maths.vec3(half), slack=SHARP_CORNER)


# In 2D.


def circle(radius: Scalar = 0.5) -> Field:
    """A disc, in 2D."""
    r = _length(radius, "circle's radius")
    return _centred(maths.length(_XY) - r, maths.vec2(r))


def rectangle(size: Value = 1.0, rounding: Scalar = 0.0) -> Field:
    """In 2D. `rounding` is the radius of its corners, and leaves its size as it is."""
    return _cuboid(_XY, size, rounding, "rectangle's")


def polygon(corners: Sequence[Vector]) -> Field:
    """Any outline, convex or not, from its corners in order."""
    points = [lift(_PAIR(corner, "A polygon's corner")) for corner in corners]
    if len(points) < 3:
        raise SceneError(f"A polygon needs three or more corners, got {len(points)}.")
    nearest, sign = lift(ENDLESS), lift(1)
    for a, b in zip(points, [*points[1:], points[0]], strict=True):
        nearest = maths.min(nearest, _to_segment(_XY, a, b))
        # The even-odd rule: a point is inside if a ray to its right crosses an odd number of edges.
        edge, offset = b - a, _XY - a
        is_left = (edge.x * offset.y - edge.y * offset.x) * edge.y > 0
        sign = maths.where(((a.y <= _XY.y) != (b.y <= _XY.y)) & is_left, -sign, sign)
    return within(sign * nearest, maths.min(*points), maths.max(*points))


def star(points: int = 5, radius: Scalar = 0.5, inner: Scalar | None = None) -> Field:
    """With a tip straight up. `inner` is the radius of the notches between the tips."""
    half = math.pi / checks.whole(2, 1000)(points, "star's number of points")
    r = _length(radius, "star's radius")
    notch = r * 0.4 if inner is None else _length(inner, "star's inner radius")
    # Fold the plane into half of one point, where there is only one edge.
    angle = abs((maths.atan2(_XY.x, _XY.y) + half) % (2 * half) - half)
    folded = maths.length(_XY) * maths.vec2(maths.sin(angle), maths.cos(angle))
    a, b = maths.vec2(0, r), notch * (math.sin(half), math.cos(half))
    sign = maths.sign((b - a).x * (folded - a).y - (b - a).y * folded.x)
    return _centred(sign * _to_segment(folded, a, b), maths.vec2(maths.max(r, notch)))


def regular_polygon(sides: int, radius: Scalar = 0.5) -> Field:
    """With a corner straight up, `radius` from its centre."""
    checks.whole(3, 1000)(sides, "regular_polygon's number of sides")
    r = _length(radius, "regular_polygon's radius")
    return star(sides, r, r * math.cos(math.pi / sides))


# In either, by the size of the vectors given.


def _to_segment(point: Expr, a: Expr, b: Expr) -> Expr:
    offset, span = point - a, b - a
    t = maths.clamp(maths.dot(offset, span) / maths.max(maths.dot(span, span), 1e-30))
    return maths.length(offset - t * span)


def capsule(start: Vector, end: Vector, radius: Scalar = 0.1) -> Field:
    """All that is within `radius` of the line between two points."""
    a, b = lift(_POINT(start, "capsule's start")), lift(_POINT(end, "capsule's end"))
    r = _length(radius, "capsule's radius")
    return within(_to_segment(POINT[: a.size], a, b) - r, maths.min(a, b) - r, maths.max(a, b) + r)


def plane(normal: Vector = (0.0, 1.0, 0.0)) -> Field:
    """All that is behind a plane, or in 2D a line, through the origin."""
    facing = maths.normalize(_POINT(normal, "plane's normal"))
    if facing.is_constant and not facing.data.any():
        raise SceneError("plane's normal cannot be zero, which points nowhere.")
    low, high = (maths.where(facing == side, 0, side * ENDLESS) for side in (-1, 1))
    return within(maths.dot(POINT[: facing.size], facing), low, high)


def field(
    function: Callable[[Expr], Scalar],
    bounds: tuple[Vector, Vector] | None = None,
    *,
    dimensions: int = 3,
) -> Field:
    """The shape inside which your function of the point is negative.

    It need not be a true distance: its Lipschitz bound is estimated. It is cut off at `bounds`, a
    low and a high corner. Without those it is endless.
    """
    checks.function_of("the point p, with its p.x and p.y")(function, "What a field is made from")
    high = lift([ENDLESS] * checks.whole(2, 3)(dimensions, "dimensions"))
    low = -high
    if bounds is not None:
        if not hasattr(bounds, "__len__") or len(bounds) != 2:
            raise SceneError(
                f"bounds must be (low corner, high corner), got {checks.shown(bounds)}."
            )
        low, high = (lift(_POINT(corner, "A corner of the bounds")) for corner in bounds)
        if (extents := high - low).is_constant and extents.data.min() <= 0:
            raise SceneError(
                f"Each low bound must be below its high one, got {checks.shown(bounds)}."
            )
    point = POINT[: low.size]
    one_number = checks.Numbers("one number")
    distance = lift(one_number(function(point), "What a field's function returns"))
    (part,) = within(distance, low, high, is_lipschitz=False).parts
    if (where := probing.first_undefined_point(part)) is not None:
        raise SceneError(
            f"This field's function has no value at {tuple(where[: low.size].round(3).tolist())}. "
            "Guard each root, logarithm and division, as in maths.sqrt(maths.max(x, 0))."
        )
    # A gentle function's Lipschitz bound scales the cut at its bounds, which must be no steeper.
    slope = probing.lipschitz_bound(part)
    slope = slope if slope < 0.5 else 1
    if bounds is not None:
        to_bounds = box_distance(maths.max(low - point, point - high))
        distance = maths.max(distance, slope * to_bounds)
    has_filaments = bool(part.tape.iterations) or not probing.has_inside(part)
    part = replace(part, distance=distance, slack=1 / slope, has_filaments=has_filaments)
    return Field((part,), low.size)
