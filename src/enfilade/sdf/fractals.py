"""Escape-time fractals as fields, by distance estimation.

An orbit z is iterated from each point c, together with its derivative dz/dc. Once it has escaped,
the distance from c to the set is about ½ |z| ln|z| / |dz/dc|. That is small enough a step for
sphere tracing, though the set has filaments with no inside.
"""

from enfilade import maths
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.maths.loops import MAX_ITERATIONS
from enfilade.scene import checks
from enfilade.sdf.fields import Field
from enfilade.sdf.parts import POINT
from enfilade.sdf.primitives import within

_ITERATIONS = checks.whole(1, MAX_ITERATIONS)
_INSIDE = -1e-4  # where the orbit never escapes there is no estimate, only a sign


def _distance_estimate(modulus: Expr, dz: Expr, has_escaped: Expr) -> Expr:
    return maths.where(has_escaped, 0.5 * modulus * maths.log(maths.max(modulus, 1)) / dz, _INSIDE)


def mandelbrot(iterations: int = 100) -> Field:
    """The Mandelbrot set, in 2D, at its own place and size in the complex plane."""
    c = maths.complex(POINT.xy)
    z, dz = maths.loop(
        lambda z, dz: (z * z + c, 2 * z * dz + 1),
        (c, 1 + 0j),
        _ITERATIONS(iterations, "iterations"),
        until=lambda z, dz: (z.norm > 1e4) | (dz.norm > 1e24),
    )
    estimate = _distance_estimate(abs(z), abs(dz), z.norm > 4)
    # Far out the estimate is too large, but there the disc that holds the set is a safe guide.
    distance = maths.min(estimate, maths.max(abs(c) - 2, 0.5))
    return within(distance, (-2.05, -1.2), (0.55, 1.2), slack=4, has_filaments=True)


def mandelbulb(power: Scalar = 8.0, iterations: int = 8) -> Field:
    """Daniel White's and Paul Nylander's 3D cousin of the Mandelbrot set, with its pole along y."""
    n = lift(checks.Numbers("a number, 2 or more", low=2)(power, "mandelbulb's power"))

    def step(z: Expr, dz: Expr) -> tuple[Expr, Expr]:
        # The power in spherical coordinates: raise the modulus to it, and multiply the angles.
        modulus = maths.length(z)
        polar, azimuth = n * maths.atan2(maths.length(z.xz), z.y), n * maths.atan2(z.x, z.z + 1e-20)
        ring = maths.sin(polar)
        unit = maths.vec3(ring * maths.sin(azimuth), maths.cos(polar), ring * maths.cos(azimuth))
        growth = modulus ** (n - 1)
        return growth * modulus * unit + POINT, maths.min(n * growth * dz + 1, 1e20)

    count = _ITERATIONS(iterations, "iterations")
    z, dz = maths.loop(step, (POINT, 1.0), count, until=lambda z, _: maths.dot(z, z) > 9)
    radius = 1.02 * 2 ** (1 / (n - 1))  # every orbit that starts farther out escapes
    estimate = _distance_estimate(maths.length(z), dz, maths.dot(z, z) > 1)
    distance = maths.min(estimate, maths.max(maths.length(POINT) - radius, 0.25))
    return within(distance, maths.vec3(-radius), maths.vec3(radius), slack=4, has_filaments=True)
