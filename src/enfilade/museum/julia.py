"""A Julia set on the Riemann sphere. The floor is the complex plane, and you are its constant.

After Peter Gagliardi's virtual museum. Each point z of the sphere is fed again and again to
z² + a + λ / z², where λ follows the visitor. The pole at 0 punches holes into the quadratic map's
Julia set, and holes into what is left: so there is lace for every λ (Robert Devaney, 2005). Points
that never leave the disc of radius ESCAPE are coloured by the length of their orbit; the others by
how soon they left, and by the angle at which they did.
"""

import enfilade as ef
from enfilade import maths
from enfilade.museum import _fittings as fittings

SIDE = 9.0  # of the room, whose walls are at ±2 and ±2i
CENTER, RADIUS = (0, 2.05, 0), 1.25
ESCAPE, STEPS = 6.0, 24


def to_complex(position: maths.Expr) -> maths.Complex:
    return maths.complex(position.x, -position.z) * (4 / SIDE)


c = to_complex(ef.visitor)
c /= maths.max(abs(c) / 3, 1)  # for a visitor who is rooms away
# `a` circles just inside the Mandelbrot set, so that some orbits stay.
turn = 0.96 * maths.exp(maths.complex(0, 2.3 + 0.45 * maths.sin(0.07 * ef.time)))
a = turn / 2 - turn * turn / 4


def f(z: maths.Complex) -> maths.Complex:
    square = z * z
    return square + a + 0.004 * c / square


def julia(s: ef.SurfacePoint) -> maths.Expr:
    # Stereographic projection, with 0 turned to the visitor and infinity hidden behind.
    x, y, z = maths.normalize(s.local)
    x, z = maths.rotate((x, z), maths.atan2(ef.visitor.x, ef.visitor.z + 1e-6))
    start = maths.complex(x, y) * (1.9 / (1.0001 + z))

    def step(z: maths.Complex, count: maths.Expr, orbit: maths.Expr) -> tuple[object, ...]:
        following = f(z)
        return following, count + 1, orbit + abs(following - z)

    end, count, orbit = maths.loop(step, (start, 0, 0), STEPS, until=lambda z, *_: abs(z) > ESCAPE)
    # The last step overshoots, and by how much tells the fraction of a step that was needed.
    lateness = (count - maths.log2(maths.log(maths.max(abs(end), ESCAPE))) + 1) / STEPS
    hue = maths.mix((0.02, 0.16, 1), (0.5, 0.04, 0.9), 0.5 + 0.5 * maths.cos(end.angle))
    hue = maths.mix(hue, (1.5, 0.42, 0.04), maths.smoothstep(0.25, 0.7, lateness))
    outside = hue * (0.7 + 0.3 * (count % 2)) * (0.04 + 1.7 * lateness**2.5)
    inside = maths.palette(
        1.4 * maths.sqrt(orbit), (1.1, 0.5, 0.1), (0.7, 0.42, 0.1), phase=(0, 0.03, 0.08)
    )
    # The rim glows, so that it reads as a ball in the dark.
    rim = (1 - maths.clamp(maths.dot(s.normal, s.view))) ** 3 * (0.15, 0.4, 1.2)
    return maths.where(abs(end) > ESCAPE, outside, inside) + rim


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
    return maths.mix(grid * (0.012, 0.022, 0.06), (0.42, 0.24, 0.06), brass)


niches = [
    ef.Niche(place, (1.3, 3), depth=0.4, color="#5b84e0", light=0.8)
    for along in (-2.7, 0, 2.7)
    for place in ((along, 0.3, -SIDE / 2), (-SIDE / 2, 0.3, along), (SIDE / 2, 0.3, along))
]

scene = ef.Room(
    ef.Object(ef.Sphere(RADIUS), ef.Unlit(julia), position=CENTER),
    niches,
    ef.Placard(
        "Julia set on a sphere",
        "Each point of the ball is a complex number, fed again and again to one rational "
        "function. Those that stay near zero are gold; the others are coloured by how they leave. "
        "The floor is the complex plane, and where you stand is the function's constant.",
        controls="Walk about to change the set.",
        credit="After Peter Gagliardi's virtual museum",
        file="enfilade/museum/julia.py",
        position=(-2.2, 0, 0.7),
        rotation=(0, 40, 0),
    ),
    name="Julia sphere",
    size=(SIDE, 6.9, SIDE),
    walls="#7d86ad",
    trim="#a3aac6",
    floor=ef.Phong((0.1, 0.14, 0.26), shininess=0, emission=complex_plane),
    ceiling="vaulted",
    daylight=0,
    camera=ef.Camera((0.5, 1.65, 4.1), (0, 1.75, 0), fov=60),
    **fittings.LOOK,
)
