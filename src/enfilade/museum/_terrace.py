"""A terrace by the sea, with a pergola and cypresses, behind a portal in the room "Portals"."""

import enfilade as ef
from enfilade import maths
from enfilade.museum._fittings import STONE, block, revolved

ARCH = (2.0, 3.0)
SIDE = 9.0


def sky(direction: maths.Expr) -> maths.Expr:
    air = maths.mix((1.3, 1.25, 1.15), (0.2, 0.5, 1.3), maths.smoothstep(0, 0.35, direction.y))
    sea = maths.mix((0.16, 0.42, 0.62), (0.02, 0.18, 0.34), maths.smoothstep(0, 0.12, -direction.y))
    return maths.mix(sea, air, maths.smoothstep(-0.002, 0.002, direction.y))


cypress = revolved((0.12, 0), (0.42, 0.5), (0.46, 1.3), (0.36, 2.4), (0.18, 3.4), (0.01, 4))
walls = [
    block((SIDE, 4, 0.4), (0, 0, -0.2), ef.Diffuse("#e0b98a")),
    block((SIDE, 0.8, 0.3), (0, 0, SIDE)),
    *(block((0.3, 0.8, SIDE), (x, 0, SIDE / 2)) for x in (-SIDE / 2, SIDE / 2)),
]
pergola = [
    *(block((0.25, 3.3, 0.25), (x, 0, 3.6)) for x in (-2.2, 2.2)),
    *(block((5, 0.12, 0.2), (0, 3.3, 0.6 * n), STONE) for n in range(1, 7)),
]
terrace = ef.Scene(
    block((SIDE, 0.2, SIDE), (0, -0.2, SIDE / 2), ef.Diffuse("#c98f62")),
    walls,
    pergola,
    [ef.Object(cypress, ef.Diffuse("#3d6b35"), position=(x, 0, 8.2)) for x in (-3.6, 1.2, 3.6)],
    ef.SunLight((-0.42, -0.5, -0.75), (1, 0.86, 0.64), 2.8, spread=1),
    name="Terrace",
    ambient=(0.35, 0.42, 0.55),
    background=sky,
    camera=ef.Camera((0, 1.65, 1), (0, 1.65, 8)),
)
way_in = ef.Opening(ARCH, (0, ARCH[1] / 2, 0), room=terrace)
