"""Sixteen toon-shaded super seashells, and one that you can reshape with sliders.

After Peter Gagliardi's virtual museum. Each is a tube whose cross-section is a superellipse, swept
along a coil that is a superellipse too.
"""

import math

import enfilade as ef
from enfilade import maths

LYING_FLAT = ("square ring", "logarithmic spiral", "Archimedean spiral", "twisted ring")
STONE = ef.Toon("#e6dfd2", outline=1.5, ink="#4a4038")


def on_plinth(shell: ef.Group, x: float, z: float, height: float, phase: float) -> ef.Group:
    lift = height + shell.bounds.size[1] / 2 + 0.12 + 0.04 * maths.sin(ef.time + phase)
    return ef.Group(
        ef.Object(ef.Box((0.62, height, 0.62)), STONE, position=(0, height / 2, 0)),
        ef.Group(shell, position=(0, lift, 0), rotation=(0, 25 * ef.time, 0)),
        position=(x, 0, z),
    )


def exhibit(number: int, name: str) -> ef.Group:
    """Two arcs of eight, the outer one on taller plinths."""
    paint = ef.Toon(maths.palette(number * 0.382, 0.45, 0.42), outline=1.8)
    shell = ef.Object(ef.Seashell.preset(name), paint, rotation=(75 * (name in LYING_FLAT), 0, 0))
    radius, height = ((4.3, 0.55), (5.9, 1.85))[number % 2]
    angle = math.radians(
        (number // 2 - 3.5) * 15 + math.copysign(9 - 8 * (number % 2), number - 7.5)
    )
    return on_plinth(
        shell.fitted(1.05), radius * math.sin(angle), 1.6 - radius * math.cos(angle), height, number
    )


yours = ef.Seashell(
    coil_radius=(ef.Slider("coil radius", 0.62, min=0, max=1), 0),
    coil_angle=360 * ef.Slider("turns", 4, min=1, max=6),
    height=(-0.7, ef.Slider("tip height", 1.1, min=-0.7, max=1.5)),
    tube_radius=(ef.Slider("tube radius", 0.46, min=0.05, max=0.6), 0),
    twist=(0, ef.Slider("twist", 0, min=0, max=1440)),
    coil_exponent=ef.Slider("coil exponent", 2, min=0.7, max=8),
    tube_exponent=ef.Slider("tube exponent", 2, min=0.7, max=8),
    steps=(32, 192),
)


def lamp(number: int) -> ef.PointLight:
    angle = 0.3 * ef.time + maths.tau * number / 3
    position = (4.5 * maths.sin(angle), 2.6, -0.8 + 1.2 * maths.cos(angle))
    return ef.PointLight(position, maths.palette(number / 3), intensity=1.6, shadows=False)


scene = ef.Room(
    [exhibit(number, name) for number, name in enumerate(ef.Seashell.PRESETS)],
    on_plinth(ef.Object(yours, ef.Toon("#f29a6b")).fitted(1.15), 0, 0.3, 0.5, 0),
    [lamp(number) for number in range(3)],
    name="Seashells",
    size=(12, 5, 11),
    walls="#7fa3ad",
    camera=ef.Camera((0, 1.75, 5.0), (0, 1.45, -2), fov=48),
)
