"""A snowfield with a trodden track, in a ring of drifts and of mountains that are bare where steep.

The drifts and mountains are a height field of noise, and the slope blends their rock with snow. The
wind's ripples are a normal map, which the low sun picks out.
"""

import enfilade as ef
from enfilade import maths
from enfilade.maths import Expr
from enfilade.museum.hoth import textures
from enfilade.museum.hoth.walkers import RADIUS

FOOT, RIM = 64.0, 430.0  # of the drifts and the mountains, from the middle
SNOW = (0.84, 0.87, 0.92)


def ripples(s: ef.SurfacePoint) -> Expr:
    """Along the track, the walkers' feet have also ploughed two ruts."""
    across = maths.length(s.position.xz) - RADIUS
    across -= 1.7 * maths.sign(across)  # from the middle of the nearer rut
    banks = -0.6 * across * maths.clamp(1 - 0.5 * across * across)
    slope = textures.drift_slopes.sample(s.position.xz / 23, color=False).rg - 0.5
    return maths.vec3(slope + banks * s.position.xz * (1, -1) / RADIUS, 1)


def crags(s: ef.SurfacePoint) -> Expr:
    rock = textures.rock.sample((s.position.xz + s.position.y) / 60).rgb
    return maths.mix(rock, SNOW, maths.smoothstep(0.74, 0.8, s.normal.y - 0.9 * rock.r + 0.1))


def terrain(turn: Expr, out: Expr) -> Expr:
    flat = maths.rotate((FOOT * (RIM / FOOT) ** out, 0), maths.tau * turn)
    ridges = sum((0.5 - abs(maths.noise(flat / size))) * size for size in (130, 55, 21))
    drifts = 4 * (0.55 - abs(maths.noise(flat / 17))) * maths.smoothstep(0, 0.12, out)
    return maths.vec3(
        flat.x, 0.95 * ridges * maths.smoothstep(0.2, 0.9, out) + drifts - 0.3, flat.y
    )


field = ef.Object(ef.Plane(), ef.Phong(SNOW, shininess=0, normal_map=ripples), shadows=False)
mountains = ef.Object(ef.Surface(terrain, steps=(150, 24)), ef.Diffuse(crags), shadows=False)
