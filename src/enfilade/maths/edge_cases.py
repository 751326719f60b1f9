"""NumPy's functions, completed so that none gives NaN or infinity, which WGSL does not promise.

An argument outside a function's domain counts as the nearest one inside, infinity is 10³⁰, and zero
has no sign. Truth values are numbers. This is portable Python, which published pages run too, and
`wgsl/operations.wgsl` keeps to the same values.
"""

import numpy as np

from enfilade.arrays import Array

INFINITY = 1e30
LARGEST_EXPONENT = 87.0  # WGSL can still divide by e to this power
_BELOW_ONE = np.nextafter(1, 0)


def divide(a: Array, b: Array) -> Array:
    return a / np.where(b == 0, 1 / INFINITY, b)


def mod(a: Array, b: Array) -> Array:
    """Python's `%`, except that a multiple to within float32's rounding leaves nothing.

    Neither float32 nor float64 holds 0.1, and they round it differently. Taken to the letter,
    0.3 % 0.1 would be nearly 0 in the one and nearly 0.1 in the other.
    """
    size, side = np.abs(b), np.where(b < 0, -1, 1)
    past = side * a - size * np.round(side * a / np.maximum(size, 1 / INFINITY))
    rounding = np.minimum(2.4e-7 * np.abs(a), np.minimum(size / 1024, 0.5))
    rest = np.where(past < 0, past + size, past).clip(0, _BELOW_ONE * size)
    return side * np.where(np.abs(past) <= rounding, 0, rest)


def fract(x: Array) -> Array:
    """Just below a whole number the difference would round up to 1."""
    return np.minimum(x - np.floor(x), _BELOW_ONE)


def power(x: Array, y: Array) -> Array:
    """Only an odd whole power keeps a minus sign."""
    size = np.minimum(np.abs(x) ** y, np.exp(LARGEST_EXPONENT))
    size = np.where((x == 0) & (y < 0), INFINITY, size)
    return np.where((x < 0) & (y % 2 == 1), -size, size)


def sqrt(x: Array) -> Array:
    return np.sqrt(np.maximum(x, 0))


def exp(x: Array) -> Array:
    return np.exp(np.minimum(x, LARGEST_EXPONENT))


def sinh(x: Array) -> Array:
    return np.sinh(x.clip(-LARGEST_EXPONENT, LARGEST_EXPONENT))


def log(x: Array) -> Array:
    return np.where(x > 0, np.log(x), -INFINITY)


def log2(x: Array) -> Array:
    return np.where(x > 0, np.log2(x), -INFINITY)


def asin(x: Array) -> Array:
    return np.arcsin(x.clip(-1, 1))


def acos(x: Array) -> Array:
    return np.arccos(x.clip(-1, 1))


def atan2(y: Array, x: Array) -> Array:
    """Adding 0 turns −0 into 0."""
    return np.arctan2(y + 0.0, x + 0.0)


def less(a: Array, b: Array) -> Array:
    return 1.0 * (a < b)


def at_most(a: Array, b: Array) -> Array:
    return 1.0 * (a <= b)


def equal(a: Array, b: Array) -> Array:
    return 1.0 * (a == b)
