"""The functions of a shading language. Angles are in radians.

Unless it says otherwise, each works on numbers, and on vectors component by component.
"""

import math
from functools import partial, reduce

from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Value, apply, describe_size, lift

pi = math.pi
tau = math.tau


def _vector(size: int, parts: tuple[Value, ...]) -> Expr:
    lifted = [lift(part) for part in parts]
    given = sum(part.size for part in lifted)
    if given not in (1, size):
        raise SceneError(f"vec{size} takes 1 or {size} components in all, got {given}.")
    return apply(f"vec{size}", *lifted * (size // given))


def vec2(*parts: Value) -> Expr:
    """A vector from two numbers, or from one repeated."""
    return _vector(2, parts)


def vec3(*parts: Value) -> Expr:
    """A vector from numbers and shorter vectors, or from one number repeated."""
    return _vector(3, parts)


def vec4(*parts: Value) -> Expr:
    """A vector from numbers and shorter vectors, or from one number repeated."""
    return _vector(4, parts)


def sin(x: Value) -> Expr:
    return apply("sin", x)


def cos(x: Value) -> Expr:
    return apply("cos", x)


def tan(x: Value) -> Expr:
    return apply("tan", x)


def asin(x: Value) -> Expr:
    return apply("asin", x)


def acos(x: Value) -> Expr:
    return apply("acos", x)


def atan(x: Value) -> Expr:
    return apply("atan", x)


def atan2(y: Value, x: Value) -> Expr:
    """The angle of the point (x, y), from −π to π."""
    return apply("atan2", y, x)


def radians(degrees: Value) -> Expr:
    return lift(degrees) * (pi / 180)


def degrees(radians: Value) -> Expr:
    return lift(radians) * (180 / pi)


def sqrt(x: Value) -> Expr:
    return apply("sqrt", x)


def exp(x: Value) -> Expr:
    return apply("exp", x)


def log(x: Value) -> Expr:
    """The natural logarithm."""
    return apply("log", x)


def pow(x: Value, y: Value) -> Expr:
    """`x ** y`. A negative x counts as zero, unless y is a plain whole number."""
    return lift(x) ** y


def abs(x: Value) -> Expr:
    return apply("abs", x)


def sign(x: Value) -> Expr:
    return apply("sign", x)


def floor(x: Value) -> Expr:
    return apply("floor", x)


def ceil(x: Value) -> Expr:
    return apply("ceil", x)


def round(x: Value) -> Expr:
    """The nearest whole number; halves go to the even one."""
    return apply("round", x)


def fract(x: Value) -> Expr:
    """What is left above the floor, from 0 up to 1."""
    x = lift(x)
    return x - floor(x)


def mod(x: Value, y: Value) -> Expr:
    """`x % y`, with the sign of y, as in Python."""
    return apply("mod", x, y)


def min(a: Value, b: Value, *more: Value) -> Expr:
    return reduce(partial(apply, "min"), (b, *more), lift(a))


def max(a: Value, b: Value, *more: Value) -> Expr:
    return reduce(partial(apply, "max"), (b, *more), lift(a))


def clamp(x: Value, low: Value = 0.0, high: Value = 1.0) -> Expr:
    return min(max(x, low), high)


def mix(a: Value, b: Value, amount: Value) -> Expr:
    """`a` at amount 0, `b` at amount 1, and a straight line between."""
    a = lift(a)
    return a + (b - a) * amount


def step(edge: Value, x: Value) -> Expr:
    """0 below the edge, 1 from the edge on."""
    return lift(edge) <= x


def smoothstep(start: Value, end: Value, x: Value) -> Expr:
    """0 up to `start`, 1 from `end` on, and an S-shaped curve between."""
    start = lift(start)
    t = clamp((x - start) / (end - start))
    return t * t * (3 - 2 * t)


def where(condition: Value, if_true: Value, if_false: Value) -> Expr:
    """The `if` of expressions."""
    return apply("where", condition, if_true, if_false)


def dot(a: Value, b: Value) -> Expr:
    a, b = lift(a), lift(b)
    if a.size != b.size:
        raise SceneError(
            f"dot needs equal sizes, got {describe_size(a.size)} and {describe_size(b.size)}."
        )
    return a * b if a.size == 1 else apply("dot", a, b)


def cross(a: Value, b: Value) -> Expr:
    a, b = lift(a), lift(b)
    if (a.size, b.size) != (3, 3):
        raise SceneError(
            f"cross needs vectors of 3, got {describe_size(a.size)} and {describe_size(b.size)}."
        )
    return apply("cross", a, b)


def length(v: Value) -> Expr:
    v = lift(v)
    return sqrt(dot(v, v))


def distance(a: Value, b: Value) -> Expr:
    return length(lift(a) - b)


def normalize(v: Value) -> Expr:
    """The vector of length 1 in the same direction. A zero vector stays zero."""
    v = lift(v)
    return v / max(length(v), 1e-30)


def reflect(direction: Value, normal: Value) -> Expr:
    """The direction after a bounce off a mirror with this unit normal."""
    direction, normal = lift(direction), lift(normal)
    return direction - 2 * dot(direction, normal) * normal
