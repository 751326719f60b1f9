"""Sixteen toon-shaded super seashells, and one that you can reshape with sliders.

After Peter Gagliardi's virtual museum. Each is a tube whose cross-section is a superellipse, swept
along a coil that is a superellipse too.
"""

import math

import enfilade as ef
from enfilade import maths

LYING_FLAT = ("square ring", "logarithmic spiral", "Archimedean spiral", "twisted ring")


def stone(s: ef.SurfacePoint) -> maths.Expr:
    under_shell = maths.smoothstep(0.28, 0.05, maths.length(s.local.xz)) * (s.normal.y > 0.5)
    return maths.vec3("#e6dfd2") * (1 - 0.5 * under_shell)


def ink_width(s: ef.SurfacePoint) -> maths.Expr:
    """In pixels: thinner from afar, where it would drown the shell."""
    return maths.clamp(9 / maths.distance(s.position, ef.visitor), 0.7, 2.5)


STONE = ef.Diffuse(stone)


def on_plinth(shell: ef.Group, x: float, z: float, height: float, phase: float) -> ef.Group:
    """The shell's shadow is painted on the plinth, so that no shadow map is ever redrawn."""
    lift = height + shell.bounds.size[1] / 2 + 0.12 + 0.04 * maths.sin(ef.time + phase)
    return ef.Group(
        ef.Object(ef.Box((0.55, height, 0.55)), STONE, position=(0, height / 2, 0)),
        ef.Group(shell, position=(0, lift, 0), rotation=(0, 25 * ef.time, 0)),
        position=(x, 0, z),
    )


def exhibit(number: int, name: str) -> ef.Group:
    """Two arcs of eight, the outer one on taller plinths."""
    # Steps of the golden angle, 0.382 of a turn, keep neighbours' hues far apart.
    paint = ef.Toon(maths.palette(number * 0.382, 0.45, 0.4), outline=ink_width)
    steps = max(ef.Seashell.PRESETS[name]["coil_angle"] // 15, 96)
    shell = ef.Object(
        ef.Seashell.preset(name, steps=(24, steps)),
        paint,
        rotation=(75 if name in LYING_FLAT else 0, 0, 0),
        shadows=False,
    )
    is_outer = number % 2 == 1
    radius, height, aisle_degrees = (5.9, 1.85, 1) if is_outer else (4.3, 0.55, 9)
    side = -1 if number < 8 else 1
    angle = math.radians((number // 2 - 3.5) * 15 + side * aisle_degrees)
    x, z = radius * math.sin(angle), 1.6 - radius * math.cos(angle)
    return on_plinth(shell.fitted(1.05), x, z, height, phase=number)


yours = ef.Seashell(
    coil_radius=(ef.Slider("coil radius", 0.62, min=0, max=1), 0),
    coil_angle=360 * ef.Slider("turns", 3, min=1, max=6),
    height=(-0.7, ef.Slider("tip height", 0.2, min=-0.7, max=1.5)),
    tube_radius=(ef.Slider("tube radius", 0.4, min=0.05, max=0.6), 0),
    twist=(0, ef.Slider("twist", 0, min=0, max=1440)),
    coil_exponent=ef.Slider("coil exponent", 2, min=0.7, max=8),
    tube_exponent=ef.Slider("tube exponent", 2, min=0.7, max=8),
    steps=(28, 120),
)
striped = ef.Toon(
    lambda s: maths.where(s.uv.y * 60 % 1 < 0.4, "#d9622b", "#fff0d8"), outline=ink_width
)
centrepiece = ef.Object(yours, striped, rotation=(72, 0, -35), shadows=False).fitted(1.1)


def lamp(number: int) -> ef.PointLight:
    angle = 0.3 * ef.time + maths.tau * number / 3
    position = (4.5 * maths.sin(angle), 2.6, -0.8 + 1.2 * maths.cos(angle))
    return ef.PointLight(position, maths.palette(number / 3), intensity=1.6, shadows=False)


scene = ef.Room(
    [exhibit(number, name) for number, name in enumerate(ef.Seashell.PRESETS)],
    on_plinth(centrepiece, x=0, z=1.2, height=0.25, phase=0),
    [lamp(number) for number in range(3)],
    ef.Placard(
        "Toon-shaded seashells",
        "One formula makes all of these: a superellipse swept along a coil that is a superellipse "
        "too. Their light is rounded to three flat bands, and a line of ink is drawn wherever "
        "depth jumps.",
        controls="Tab chooses a slider for the striped shell; − and + change it.",
        credit="After Peter Gagliardi's virtual museum",
        file="enfilade/museum/seashells.py",
        position=(1.75, 0, 1.9),
        rotation=(0, -25, 0),
    ),
    name="Seashells",
    size=(12, 5, 11),
    walls="#7fa3ad",
    camera=ef.Camera((0, 1.9, 5.3), (0, 1.35, -2), fov=51),
)
