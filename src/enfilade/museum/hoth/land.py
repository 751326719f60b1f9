"""A level snowfield, ringed by mountains that are bare where they are steep.

The mountains are a height field of ridged noise, and the slope blends their rock with snow.
"""

import enfilade as ef
from enfilade import maths
from enfilade.maths import Expr
from enfilade.museum.hoth import textures
from enfilade.museum.hoth.weather import hazy

FOOT, RIM = 95.0, 430.0  # of the mountains, from the middle


def snow(s: ef.SurfacePoint) -> Expr:
    return textures.snow.sample(s.position.xz / 17).rgb


def crags(s: ef.SurfacePoint) -> Expr:
    rock = textures.rock.sample((s.position.xz + s.position.y) / 60).rgb
    snow_cover = maths.smoothstep(0.74, 0.8, s.normal.y - 0.9 * rock.r + 0.1)
    return maths.mix(rock, (0.68, 0.73, 0.79), snow_cover)


def terrain(turn: Expr, out: Expr) -> Expr:
    flat = maths.rotate((FOOT * (RIM / FOOT) ** out, 0), maths.tau * turn)
    ridges = sum((0.5 - abs(maths.noise(flat / size))) * size for size in (130, 55, 21))
    return maths.vec3(flat.x, 0.95 * ridges * maths.smoothstep(0, 0.85, out) - 0.3, flat.y)


field = ef.Object(ef.Plane(), hazy(snow, 0.12), shadows=False)
mountains = ef.Object(ef.Surface(terrain, steps=(200, 28)), hazy(crags, 0), shadows=False)
