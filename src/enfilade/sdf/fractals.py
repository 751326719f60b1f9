"""Fractals, by estimates of their distance: ½ |z| ln|z| / |dz/dc| once the orbit has escaped."""

from enfilade import maths
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.maths.loops import MOST_TURNS
from enfilade.scene import checks
from enfilade.sdf.fields import Field
from enfilade.sdf.parts import POINT
from enfilade.sdf.primitives import within

_ITERATIONS = checks.whole(1, MOST_TURNS)
_INSIDE = -1e-4  # where the orbit never escapes there is no estimate, only a side


def _estimate(size: Expr, slope: Expr, has_escaped: Expr) -> Expr:
    return maths.where(has_escaped, 0.5 * size * maths.log(maths.max(size, 1)) / slope, _INSIDE)


def mandelbrot(iterations: int = 100) -> Field:
    """The Mandelbrot set, in 2D, at its own place and size in the complex plane."""
    c = maths.complex(POINT.xy)
    z, slope = maths.loop(
        lambda z, slope: (z * z + c, 2 * z * slope + 1),
        (c, 1 + 0j),
        _ITERATIONS(iterations, "iterations"),
        until=lambda z, slope: (z.norm > 1e4) | (slope.norm > 1e24),
    )
    near = _estimate(abs(z), abs(slope), z.norm > 4)
    # Far out the estimate is too large, but there the disc that holds the set is a safe guide.
    distance = maths.min(near, maths.max(abs(c) - 2, 0.5))
    return within(distance, (-2.05, -1.2), (0.55, 1.2), slack=4, is_wispy=True)


def mandelbulb(power: Scalar = 8.0, iterations: int = 8) -> Field:
    """Daniel White's and Paul Nylander's 3D cousin of the Mandelbrot set, with its pole along y."""
    n = lift(checks.Numbers("a number, 2 or more", low=2)(power, "mandelbulb's power"))

    def step(z: Expr, slope: Expr) -> tuple[Expr, Expr]:
        # Raise to a power as for a complex number: the size to that power, the angles times it.
        size = maths.length(z)
        polar, around = n * maths.atan2(maths.length(z.xz), z.y), n * maths.atan2(z.x, z.z + 1e-20)
        ring = maths.sin(polar)
        way = maths.vec3(ring * maths.sin(around), maths.cos(polar), ring * maths.cos(around))
        growth = size ** (n - 1)
        return growth * size * way + POINT, maths.min(n * growth * slope + 1, 1e20)

    z, slope = maths.loop(
        step, (POINT, 1.0), _ITERATIONS(iterations, "iterations"), lambda z, _: maths.dot(z, z) > 9
    )
    radius = 1.02 * 2 ** (1 / (n - 1))  # every orbit that starts farther out escapes
    near = _estimate(maths.length(z), slope, maths.dot(z, z) > 1)
    distance = maths.min(near, maths.max(maths.length(POINT) - radius, 0.25))
    return within(distance, maths.vec3(-radius), maths.vec3(radius), slack=4, is_wispy=True)
