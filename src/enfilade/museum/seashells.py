"""Sixteen toon-shaded super seashells in lit niches, and one that you can reshape with sliders.

After Peter Gagliardi's virtual museum. Each is a tube whose cross-section is a superellipse, swept
along a coil that is a superellipse too.
"""

import enfilade as ef
from enfilade import maths
from enfilade.museum import _fittings as fittings

WIDTH, DEPTH = 12.6, 8.0
LYING_FLAT = ("square ring", "logarithmic spiral", "Archimedean spiral", "twisted ring")


def ink_width(s: ef.SurfacePoint) -> maths.Expr:
    """In pixels: thinner from afar, where it would drown the shell."""
    return maths.clamp(9 / maths.distance(s.position, ef.visitor), 0.7, 2.5)


def hovering(shell: ef.Group, x: float, y: float, z: float, phase: float) -> ef.Group:
    height = y + 0.04 * maths.sin(ef.time + phase)
    return ef.Group(shell, position=(x, height, z), rotation=(0, 25 * ef.time, 0))


def exhibit(number: int, name: str) -> list[ef.Niche | ef.Group]:
    """Two tiers of eight, on the north wall."""
    # Steps of the golden angle, 0.382 of a turn, keep neighbours' hues far apart.
    paint = ef.Toon(maths.palette(number * 0.382, 0.42, 0.4), outline=ink_width)
    steps = max(ef.Seashell.PRESETS[name]["coil_angle"] // 15, 96)
    shell = ef.Object(
        ef.Seashell.preset(name, steps=(24, steps)),
        paint,
        rotation=(75 if name in LYING_FLAT else 0, 0, 0),
        shadows=False,
    )
    x, sill = 1.5 * (number // 2 - 3.5), 1.05 + 1.8 * (number % 2)
    niche = ef.Niche((x, sill, -DEPTH / 2), (1.2, 1.5), depth=0.7, light=0.8)
    return [niche, hovering(shell.fitted(0.98), x, sill + 0.66, -DEPTH / 2 - 0.1, number)]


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
centrepiece = ef.Object(yours, striped, rotation=(72, 0, -35), shadows=False).fitted(0.85)


def lamp(number: int) -> ef.PointLight:
    """Coloured, and sweeping along the niches."""
    angle = 0.3 * ef.time + maths.tau * number / 3
    position = (4.5 * maths.sin(angle), 3, -1.2 + 0.8 * maths.cos(angle))
    return ef.PointLight(
        position, maths.palette(number / 3, 0.85, 0.15), intensity=2.8, shadows=False
    )


scene = ef.Room(
    *(exhibit(number, name) for number, name in enumerate(ef.Seashell.PRESETS)),
    fittings.plinth(0.6, 0.3, 0.1, 0.1),
    hovering(centrepiece, 0.1, 0.72, 0.1, phase=0),
    ef.SpotLight(
        (-0.7, 4.8, 1.6),
        1,
        34,
        radius=0.1,
        target=(0.1, 0.5, 0.1),
        angle=40,
        softness=0.7,
        baked=True,
    ),
    [lamp(number) for number in range(3)],
    ef.Placard(
        "Toon-shaded seashells",
        "One formula makes all of these: a superellipse swept along a coil that is a superellipse "
        "too. Their light is rounded to three flat bands, and a line of ink is drawn wherever "
        "depth jumps.",
        controls="Tab chooses a slider for the striped shell; − and + change it.",
        credit="After Peter Gagliardi's virtual museum",
        file="enfilade/museum/seashells.py",
        position=(-2.3, 0, -0.4),
        rotation=(0, 28, 0),
        scale=0.8,
    ),
    name="Seashells",
    size=(WIDTH, 5.3, DEPTH),
    walls="#3a7886",
    trim="#d9d2c0",
    floor=ef.Diffuse(
        lambda s: maths.mix((0.5, 0.52, 0.5), (0.06, 0.13, 0.15), fittings.diagonal_tiles(s, 0.5))
    ),
    ceiling="coffered",
    daylight=0.4,
    axis=(0, 1.9),
    camera=ef.Camera((0, 1.8, 3.6), (0, 1.3, -4), fov=58),
    **fittings.LOOK,
)
