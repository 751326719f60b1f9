"""A Julia set on the Riemann sphere. The floor is the complex plane, and you are its constant.

After Peter Gagliardi's virtual museum. Each point z of the sphere is fed again and again to
P(z) / Q(z) + c. Those that never leave the disc of radius ESCAPE are coloured by the length of their
orbit; the others by the angle at which they left, in bands by how soon.
"""

import enfilade as ef
from enfilade import maths

SIDE = 9.0  # of the room, whose walls are at ±2 and ±2i
ESCAPE = 6.0


def underfoot(position: maths.Expr) -> maths.Complex:
    return maths.complex(position.x, -position.z) * (4 / SIDE)


c = underfoot(ef.visitor)
a = 0.16 + 0.03 * maths.cos(0.17 * ef.time)
b = 0.55 * maths.exp(maths.complex(0, 0.11 * ef.time + 0.6))
d = 0.09 + 0.05 * maths.cos(0.23 * ef.time)


def f(z: maths.Complex) -> maths.Complex:
    """Near its three poles it takes every large value, so there is detail for every c."""
    return (a * z**5 - d * z + 0.25) / (z**3 - b) + c


def julia(s: ef.SurfacePoint) -> maths.Expr:
    # Stereographic projection: 0 faces the visitor's first view, and infinity is behind.
    x, y, z = maths.normalize(s.local)
    start = maths.complex(x, y) * (2 / (1.0001 + z))

    def step(z: maths.Complex, count: maths.Expr, path: maths.Expr) -> tuple[object, ...]:
        following = f(z)
        return following, count + 1, path + abs(following - z)

    end, count, path = maths.loop(step, (start, 0, 0), 32, until=lambda z, *_: abs(z) > ESCAPE)
    band = 0.55 + 0.45 * (count % 2)
    outside = band * maths.palette(
        end.angle / maths.tau + 0.08 * count,
        (0.2, 0.3, 0.55),
        (0.2, 0.28, 0.35),
        1,
        (0, 0.25, 0.35),
    )
    inside = maths.palette(
        1.5 * maths.log(path + 1), (0.75, 0.45, 0.14), (0.25, 0.35, 0.12), 1, (0, 0.05, 0.1)
    )
    # A little shade towards the rim, so that it reads as a ball.
    roundness = 0.45 + 0.55 * maths.sqrt(maths.max(maths.dot(s.normal, s.view), 0))
    return maths.where(abs(end) > ESCAPE, outside, inside) * roundness


def complex_plane(s: ef.SurfacePoint) -> maths.Expr:
    here = underfoot(s.position)

    def line(distance: maths.Expr, width: float) -> maths.Expr:
        return abs(distance) < width

    grid = maths.max(
        *line((here.xy + 0.125) % 0.25 - 0.125, 0.003), *line((here.xy + 0.5) % 1 - 0.5, 0.007)
    )
    brass = maths.max(
        *line(here.xy, 0.011), line(abs(here) - 1, 0.008), line(abs(here - c) - 0.09, 0.012)
    )
    slate = maths.palette(here.angle / maths.tau, (0.075, 0.09, 0.14), 0.035)
    return maths.where(brass, (0.85, 0.58, 0.2), maths.where(grid, (0.36, 0.42, 0.52), slate))


scene = ef.Room(
    ef.Object(
        ef.Sphere(1.25),
        ef.Unlit(julia),
        position=(0, 2.15, 0),
        rotation=(0, 25 * maths.sin(ef.time / 5), 0),
    ),
    name="Julia sphere",
    size=(SIDE, 5, SIDE),
    walls="#ddd5c4",
    floor=ef.Diffuse(complex_plane),
    camera=ef.Camera((1.2, 1.65, 4.1), (0, 1.6, 0), fov=60),
)
