"""Complex numbers for fractals, each a pair of real expressions.

Every operation is expanded into arithmetic on the real and imaginary parts, so neither NumPy nor a
shader needs a complex type. Functions take their principal values, with the branch cuts of `cmath`.
"""

from __future__ import annotations

import builtins
import math
from dataclasses import dataclass
from typing import Any, TypeAlias

from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, apply, describe_size, integer_power, lift


@dataclass(frozen=True, eq=False)
class Complex:
    """A complex number that mixes with expressions and Python's own: `z * z + 0.3j * ef.time`."""

    real: Expr
    imag: Expr

    __array_ufunc__ = None

    @staticmethod
    def of(value: Number) -> Complex:
        if isinstance(value, Complex):
            return value
        if isinstance(value, builtins.complex):
            return complex(value.real, value.imag)
        return complex(value, 0)

    @property
    def xy(self) -> Expr:
        """As a vector."""
        return apply("vec2", self.real, self.imag)

    @property
    def angle(self) -> Expr:
        """The argument, from −π to π."""
        return apply("atan2", self.imag, self.real)

    @property
    def norm(self) -> Expr:
        """The squared modulus, which needs no square root."""
        return self.real * self.real + self.imag * self.imag

    def conjugate(self) -> Complex:
        return Complex(self.real, -self.imag)

    def __abs__(self) -> Expr:
        return apply("sqrt", self.norm)

    def __bool__(self) -> bool:
        return bool(self.norm)

    def __neg__(self) -> Complex:
        return Complex(-self.real, -self.imag)

    def __add__(self, other: Number) -> Complex:
        other = Complex.of(other)
        return Complex(self.real + other.real, self.imag + other.imag)

    def __sub__(self, other: Number) -> Complex:
        return self + -Complex.of(other)

    def __rsub__(self, other: Number) -> Complex:
        return -self + other

    def __mul__(self, other: Number) -> Complex:
        other = Complex.of(other)
        a, b, c, d = self.real, self.imag, other.real, other.imag
        return Complex(a * c, b * c) if _is_zero(d) else Complex(a * c - b * d, a * d + b * c)

    def __truediv__(self, other: Number) -> Complex:
        other = Complex.of(other)
        # The lower limit makes a pole very large and not NaN, which no escape test would catch.
        return self * other.conjugate() * (1 / apply("max", other.norm, 1e-30))

    def __rtruediv__(self, other: Number) -> Complex:
        return Complex.of(other) / self

    def __pow__(self, other: Number) -> Complex:
        power = Complex.of(other)
        if not (_is_zero(power.imag) and power.real.is_constant and float(power.real).is_integer()):
            return (self.log() * power).exp()
        return integer_power(self, int(float(power.real)), one=Complex.of(1))

    def __rpow__(self, other: Number) -> Complex:
        return Complex.of(other) ** self

    def __lt__(self, other: Any) -> Expr:
        raise SceneError("Complex numbers have no order. Compare abs(z), z.real or z.imag.")

    __radd__, __rmul__ = __add__, __mul__
    __gt__ = __le__ = __ge__ = __lt__

    def exp(self) -> Complex:
        return Complex(apply("cos", self.imag), apply("sin", self.imag)) * apply("exp", self.real)

    def log(self) -> Complex:
        return Complex(_log(self.norm) / 2, self.angle)

    def log2(self) -> Complex:
        return self.log() * (1 / math.log(2))

    def sqrt(self) -> Complex:
        """The larger part is found first and the smaller from it, so that no digits cancel."""
        larger = apply("sqrt", (abs(self) + abs(self.real)) / 2)
        smaller = apply("divide", abs(self.imag), 2 * larger, checked=False)
        is_left, sign = self.real < 0, apply("where", self.imag < 0, -1, 1)
        real = apply("where", is_left, smaller, larger)
        return Complex(real, sign * apply("where", is_left, larger, smaller))

    def sin(self) -> Complex:
        x, y = self.real, self.imag
        return Complex(apply("sin", x) * _cosh(y), apply("cos", x) * apply("sinh", y))

    def cos(self) -> Complex:
        x, y = self.real, self.imag
        return Complex(apply("cos", x) * _cosh(y), -apply("sin", x) * apply("sinh", y))

    def tan(self) -> Complex:
        # Beyond 20 from the real axis it is i or −i, and the cosine's square would soon overflow.
        clamped = Complex(self.real, apply("min", apply("max", self.imag, -20), 20))
        return clamped.sin() / clamped.cos()

    def sinh(self) -> Complex:
        return self._swapped().sin()._swapped()

    def cosh(self) -> Complex:
        return self._swapped().cos().conjugate()

    def tanh(self) -> Complex:
        return self._swapped().tan()._swapped()

    def asin(self) -> Complex:
        """By the roots of 1 − z and 1 + z (William Kahan, 1987); the first is conjugated here."""
        a, b = (1 - self.conjugate()).sqrt(), (1 + self).sqrt()
        height = (a * b).imag
        arsinh = apply("sign", height) * _log(abs(height) + apply("sqrt", height * height + 1))
        return Complex(apply("atan2", self.real, (a.conjugate() * b).real), arsinh)

    def acos(self) -> Complex:
        return math.pi / 2 - self.asin()

    def atan(self) -> Complex:
        angle = apply("atan2", 2 * self.real, 1 - self.norm)
        return Complex(angle / 2, (_log((self + 1j).norm) - _log((self - 1j).norm)) / 4)

    def _swapped(self) -> Complex:
        """Reflected in the diagonal, which turns a circular function into the hyperbolic one."""
        return Complex(self.imag, self.real)


Number: TypeAlias = Scalar | builtins.complex | Complex


def complex(real: Scalar, imag: Scalar | None = None) -> Complex:
    """A complex number from its two parts, or from a vector of 2."""
    first = lift(real)
    if imag is not None:
        parts = [first, lift(imag)]
    elif first.size == 2:
        parts = list(first)
    else:
        parts = [first, lift(0)]
    if (size := max(part.size for part in parts)) > 1:
        raise SceneError(
            f"A complex number's parts are numbers, got {describe_size(size)}. "
            "Write maths.complex(x, y), or maths.complex(v) for a vector of 2."
        )
    return Complex(*parts)


def any_complex(*values: object) -> bool:
    return any(isinstance(value, Complex | builtins.complex) for value in values)


def _log(value: Expr) -> Expr:
    """Unchecked, because a power of zero is worked out by way of its logarithm."""
    return apply("log", value, checked=False)


def _cosh(value: Expr) -> Expr:
    return (apply("exp", value) + apply("exp", -value)) / 2


def _is_zero(value: Expr) -> bool:
    return value.is_constant and not value.data.any()
