"""The built-in functions of a shading language, under their GLSL names.

Each takes numbers or expressions and returns an expression. Unless it says otherwise, it works on
vectors component by component. Angles are in radians.
"""

import math
from collections.abc import Callable
from functools import partial, reduce, wraps
from typing import Any, Protocol, cast, overload

from enfilade.errors import SceneError
from enfilade.maths.complexes import Complex, Number, any_complex
from enfilade.maths.expression import Expr, Value, apply, describe_size, lift

pi = math.pi
tau = math.tau


class _RealOrComplex(Protocol):
    @overload
    def __call__(self, x: Value) -> Expr: ...
    @overload
    def __call__(self, x: Complex) -> Complex: ...


def _complex_too(real: Callable[[Value], Expr]) -> _RealOrComplex:
    """Hand a complex argument to the method of the same name."""

    @wraps(real)
    def either(x: Any) -> Any:
        if any_complex(x):
            return getattr(Complex.of(x), real.__name__)()
        return real(x)

    return cast(_RealOrComplex, either)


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


@_complex_too
def sin(x: Value) -> Expr:
    """The sine of an angle in radians, or of a complex number."""
    return apply("sin", x)


@_complex_too
def cos(x: Value) -> Expr:
    """The cosine of an angle in radians, or of a complex number."""
    return apply("cos", x)


@_complex_too
def tan(x: Value) -> Expr:
    """The tangent of an angle in radians, or of a complex number."""
    return apply("tan", x)


@_complex_too
def asin(x: Value) -> Expr:
    """The angle whose sine is x, from −π/2 to π/2."""
    return apply("asin", x)


@_complex_too
def acos(x: Value) -> Expr:
    """The angle whose cosine is x, from 0 to π."""
    return apply("acos", x)


@_complex_too
def atan(x: Value) -> Expr:
    """The angle whose tangent is x, from −π/2 to π/2."""
    return apply("atan", x)


def atan2(y: Value, x: Value) -> Expr:
    """The angle of the point (x, y), from −π to π."""
    return apply("atan2", y, x)


@_complex_too
def sinh(x: Value) -> Expr:
    """The hyperbolic sine: `(exp(x) - exp(-x)) / 2`."""
    return apply("sinh", x)


@_complex_too
def cosh(x: Value) -> Expr:
    """The hyperbolic cosine: the curve of a hanging chain."""
    x = lift(x)
    return (exp(x) + exp(-x)) / 2


@_complex_too
def tanh(x: Value) -> Expr:
    """The hyperbolic tangent: an S-shaped curve from −1 to 1."""
    return apply("tanh", x)


def radians(degrees: Value) -> Expr:
    """An angle in degrees as radians, which `sin` and `cos` take."""
    return lift(degrees) * (pi / 180)


def degrees(radians: Value) -> Expr:
    """An angle in radians as degrees, which a `rotation` takes."""
    return lift(radians) * (180 / pi)


@_complex_too
def sqrt(x: Value) -> Expr:
    """The square root. Of a negative number it is 0, unless that is given as a complex one."""
    return apply("sqrt", x)


@_complex_too
def exp(x: Value) -> Expr:
    """e to the power of x, which may be complex."""
    return apply("exp", x)


@_complex_too
def log(x: Value) -> Expr:
    """The natural logarithm."""
    return apply("log", x)


@_complex_too
def log2(x: Value) -> Expr:
    """The logarithm to base 2: how many doublings lead from 1 to x."""
    return apply("log2", x)


@overload
def pow(x: Value, y: Value) -> Expr: ...  # type: ignore[overload-overlap]
@overload
def pow(x: Number, y: Number) -> Complex: ...
def pow(x: Any, y: Any) -> Expr | Complex:
    """`x ** y`. A negative x loses its sign, unless y is an odd whole number."""
    return Complex.of(x) ** y if any_complex(x, y) else lift(x) ** y


def abs(x: Value | Number) -> Expr:
    """x without its sign, or a complex number's distance from 0."""
    return Complex.of(x).__abs__() if isinstance(x, Complex | complex) else apply("abs", x)


def sign(x: Value) -> Expr:
    """−1 below zero, 0 at zero, and 1 above."""
    return apply("sign", x)


def floor(x: Value) -> Expr:
    """The nearest whole number at or below x."""
    return apply("floor", x)


def ceil(x: Value) -> Expr:
    """The nearest whole number at or above x."""
    return apply("ceil", x)


def round(x: Value) -> Expr:
    """The nearest whole number; halves go to the even one."""
    return apply("round", x)


def fract(x: Value) -> Expr:
    """What is left above the floor, from 0 up to 1."""
    return apply("fract", x)


def mod(x: Value, y: Value) -> Expr:
    """`x % y`, with the sign of y, as in Python."""
    return apply("mod", x, y)


def min(a: Value, b: Value, *more: Value) -> Expr:
    """The least of two or more values; of vectors, component by component."""
    return reduce(partial(apply, "min"), (b, *more), lift(a))


def max(a: Value, b: Value, *more: Value) -> Expr:
    """The greatest of two or more values; of vectors, component by component."""
    return reduce(partial(apply, "max"), (b, *more), lift(a))


def clamp(x: Value, low: Value = 0.0, high: Value = 1.0) -> Expr:
    """x, held between `low` and `high`."""
    return min(max(x, low), high)


@overload
def mix(a: Value, b: Value, amount: Value) -> Expr: ...  # type: ignore[overload-overlap]
@overload
def mix(a: Number, b: Number, amount: Number) -> Complex: ...
def mix(a: Any, b: Any, amount: Any) -> Expr | Complex:
    """Linear interpolation (lerp): `a` at amount 0, and `b` at amount 1."""
    if any_complex(a, b, amount):
        return (Complex.of(b) - a) * amount + a
    a = lift(a)
    return a + (lift(b) - a) * amount


def step(edge: Value, x: Value) -> Expr:
    """0 below the edge, 1 from the edge on."""
    return lift(edge) <= x


def smoothstep(start: Value, end: Value, x: Value) -> Expr:
    """0 up to `start`, 1 from `end` on, and an S-shaped Hermite cubic between."""
    start = lift(start)
    t = clamp(apply("divide", x - start, end - start, checked=False))
    return t * t * (3 - 2 * t)


@overload
def where(condition: Value, if_true: Value, if_false: Value) -> Expr: ...
@overload
def where(condition: Value, if_true: Complex, if_false: Complex) -> Complex: ...
def where(condition: Value, if_true: Any, if_false: Any) -> Expr | Complex:
    """The `if` of expressions."""
    if any_complex(if_true, if_false):
        return Complex(*apply("where", condition, Complex.of(if_true).xy, Complex.of(if_false).xy))
    return apply("where", condition, if_true, if_false)


def dot(a: Value, b: Value) -> Expr:
    """The sum of the components' products. For unit vectors, the cosine of their angle."""
    a, b = lift(a), lift(b)
    if a.size != b.size:
        raise SceneError(
            f"dot needs equal sizes, got {describe_size(a.size)} and {describe_size(b.size)}."
        )
    return a * b if a.size == 1 else apply("dot", a, b)


def cross(a: Value, b: Value) -> Expr:
    """The vector at right angles to two vectors of 3, by the right-hand rule."""
    a, b = lift(a), lift(b)
    if (a.size, b.size) != (3, 3):
        raise SceneError(
            f"cross needs vectors of 3, got {describe_size(a.size)} and {describe_size(b.size)}."
        )
    return apply("cross", a, b)


def length(v: Value) -> Expr:
    """How long a vector is, by Pythagoras."""
    v = lift(v)
    return sqrt(dot(v, v))


def distance(a: Value, b: Value) -> Expr:
    """How far apart two points are."""
    return length(lift(a) - b)


def normalize(v: Value) -> Expr:
    """The vector of length 1 in the same direction. A zero vector stays zero."""
    v = lift(v)
    return v / max(length(v), 1e-19)  # float32 cannot hold the square of a smaller length


def reflect(direction: Value, normal: Value) -> Expr:
    """The direction after a bounce off a mirror with this unit normal."""
    direction, normal = lift(direction), lift(normal)
    return direction - 2 * dot(direction, normal) * normal


def refract(direction: Value, normal: Value, ratio: Value) -> Expr:
    """Snell's law for unit vectors; `ratio` is the index before the surface over that beyond it.

    It is zero where there is total internal reflection.
    """
    direction, normal, ratio = lift(direction), lift(normal), lift(ratio)
    cos_in = dot(direction, normal)
    cos2_out = 1 - ratio * ratio * (1 - cos_in * cos_in)
    refracted = ratio * direction - (ratio * cos_in + sqrt(max(cos2_out, 0))) * normal
    return (cos2_out >= 0) * refracted


def rotate(v: Value, angle: Value) -> Expr:
    """A vector of 2, turned anticlockwise."""
    x, y = vec2(v)
    s, c = sin(angle), cos(angle)
    return vec2(c * x - s * y, s * x + c * y)
