"""A Julia set on the Riemann sphere. The floor is the complex plane, and you are its constant.

After Peter Gagliardi's virtual museum. Each point z of the sphere is fed again and again to
P(z) / Q(z), where c is added to P. Those that never leave the disc of radius ESCAPE are coloured by
the length of their orbit; the others by the angle at which they left, in bands by how soon.
"""

import enfilade as ef
from enfilade import maths

SIDE = 9.0  # of the room, whose walls are at ±2 and ±2i
ESCAPE = 12.0


def to_complex(position: maths.Expr) -> maths.Complex:
    return maths.complex(position.x, -position.z) * (4 / SIDE)


c = to_complex(ef.visitor)
# `a` circles just inside the Mandelbrot set, so that some orbits stay.
turn = 0.975 * maths.exp(maths.complex(0, 2.3 + 0.45 * maths.sin(0.07 * ef.time)))
a = (turn / 2 - turn * turn / 4) / 0.45
b = (5.5 + maths.cos(0.17 * ef.time)) * maths.exp(maths.complex(0, 0.11 * ef.time + 1))


def f(z: maths.Complex) -> maths.Complex:
    """At c = 0 this is a classic quadratic map. Otherwise its three poles punch holes in that."""
    q = z**3 - b
    return ((0.45 * z * z + a) * q + c) / q


def julia(s: ef.SurfacePoint) -> maths.Expr:
    # Stereographic projection, with 0 turned to the visitor and infinity hidden behind.
    x, y, z = maths.normalize(s.local)
    start = maths.complex(x, y) * (4.6 / (1.0001 + z))

    def step(z: maths.Complex, count: maths.Expr, orbit: maths.Expr) -> tuple[object, ...]:
        following = f(z)
        return following, count + 1, orbit + abs(following - z)

    end, count, orbit = maths.loop(step, (start, 0, 0), 30, until=lambda z, *_: abs(z) > ESCAPE)
    hue = end.angle / maths.tau
    outside = maths.palette(hue, (0.1, 0.2, 0.45), (0.1, 0.17, 0.2), phase=(0, 0.4, 0.3))
    outside = (0.5 + 0.5 * (count % 2)) * outside * (0.5 + 0.16 * count)
    inside = maths.palette(
        1.4 * maths.sqrt(orbit), (0.8, 0.42, 0.1), (0.2, 0.3, 0.09), phase=(0, 0.03, 0.08)
    )
    # A little shade towards the rim, so that it reads as a ball.
    roundness = 0.45 + 0.55 * maths.sqrt(maths.max(maths.dot(s.normal, s.view), 0))
    return maths.where(abs(end) > ESCAPE, outside, inside) * roundness


def complex_plane(s: ef.SurfacePoint) -> maths.Expr:
    here = to_complex(s.position)
    footprint = s.footprint.xz * (4 / SIDE) + 1e-5

    def line(distance: maths.Expr, width: float) -> maths.Expr:
        """How much of the pixel a line covers: its box-filtered coverage."""
        spread = footprint if distance.size == 2 else maths.length(footprint)
        limit = maths.min(2 * width / spread, 1)
        return maths.clamp((width - abs(distance)) / spread + 0.5, 0, limit)

    quarters = line((here.xy + 0.125) % 0.25 - 0.125, 0.003)
    units = line((here.xy + 0.5) % 1 - 0.5, 0.007)
    grid = maths.max(*quarters, *units)
    axes = line(here.xy, 0.011)
    unit_circle = line(abs(here) - 1, 0.008)
    round_the_visitor = line(abs(here - c) - 0.09, 0.012)
    brass = maths.max(*axes, unit_circle, round_the_visitor)
    slate = maths.palette(here.angle / maths.tau, (0.075, 0.09, 0.14), 0.035)
    return maths.mix(maths.mix(slate, (0.36, 0.42, 0.52), grid), (0.85, 0.58, 0.2), brass)


scene = ef.Room(
    ef.Object(
        ef.Sphere(1.25),
        ef.Unlit(julia),
        position=(0, 2.15, 0),
        rotation=(12, maths.degrees(maths.atan2(ef.visitor.x, ef.visitor.z + 1e-6)), 0),
    ),
    ef.Placard(
        "Julia set on a sphere",
        "Each point of the ball is a complex number, fed again and again to one rational "
        "function. Those that stay near zero are gold; the others are coloured by how they leave. "
        "The floor is the complex plane, and where you stand is the function's constant.",
        controls="Walk about to change the set.",
        credit="After Peter Gagliardi's virtual museum",
        file="enfilade/museum/julia.py",
        position=(-2.3, 0, -1.7),
        rotation=(0, -15, 0),
    ),
    name="Julia sphere",
    size=(SIDE, 5, SIDE),
    walls="#b9bfd0",
    floor=ef.Diffuse(complex_plane),
    camera=ef.Camera((1.2, 1.65, 4.1), (0, 1.6, 0), fov=60),
)
