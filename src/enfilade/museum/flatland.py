"""A dim room with 2D light on its walls: a prism that rocks, lenses, and coloured shadows.

Each panel is a `flat.Screen`, which renders a 2D scene to a texture.
"""

import enfilade as ef
from enfilade import flat, maths
from enfilade.museum import _fittings as fittings
from enfilade.museum import lenses, rgb_lights

WIDTH, DEPTH = 11.0, 8.0

rocking_prism = flat.Scene(
    flat.Beam((-2, -0.14), rotation=20, width=0.03, power=0.4),
    flat.Object(
        flat.prism(60, 1.05),
        flat.Glass(1.62, abbe=9),
        position=(-0.45, 0.18),
        rotation=-4 + 11 * maths.sin(0.5 * ef.time),
    ),
    outlines=(0.16, 0.22, 0.3),
)


def panel(scene: flat.Scene, title: str, width: float, x: float) -> ef.Group:
    """On the north wall, under a lamp that washes it."""
    height = width * 9 / 16
    screen = ef.Unlit(flat.Screen(scene, (480, 270), samples=3 if scene.beams else 48))
    return ef.Group(
        ef.Object(
            ef.Box((width + 0.14, height + 0.14, 0.06)), fittings.GILT, position=(0, 0, 0.03)
        ),
        ef.Object(ef.Rectangle((width, height)), screen, position=(0, 0, 0.062), shadows=False),
        ef.Sign(title, (1.5, 0.24), position=(0, -height / 2 - 0.3, 0.02)),
        ef.SpotLight(
            (0, 2, 1.1),
            fittings.LAMPLIGHT,
            9,
            radius=0.08,
            target=(0, -1, 0),
            angle=105,
            softness=0.7,
            baked=True,
        ),
        position=(x, 2.65, -DEPTH / 2),
    )


scene = ef.Room(
    panel(lenses.scene, "Lenses", 2.7, -3.75),
    panel(rocking_prism, "Prism", 4, 0),
    panel(rgb_lights.scene, "Three lights", 2.7, 3.75),
    fittings.bench(0.6, -1.8),
    ef.SpotLight((0.6, 4.6, 0.4), 1, 14, radius=0.2, angle=110, softness=0.9, baked=True),
    [ef.Niche((x, 1.05, DEPTH / 2), (1.3, 2.6), depth=0.3, light=0.5) for x in (-3.5, 0, 3.5)],
    ef.Placard(
        "Light in the plane",
        "Each point shows all the light that crosses it. Rays are either gathered at every pixel, "
        "or scattered from the lights and drawn along their paths. In the prism each ray has one "
        "wavelength, and blue bends most.",
        controls="The slider changes the lenses' glass. To move things, run: enfilade walk prism",
        credit="After Lars (darkeclipz), 2020, and Isaac Newton, 1672",
        file="enfilade/museum/flatland.py",
        position=(-2.1, 0, -1.0),
        rotation=(0, 28, 0),
        scale=0.85,
    ),
    name="2D light",
    size=(WIDTH, 5, DEPTH),
    walls="#5b7f98",
    trim="#c5ccd2",
    floor=ef.Diffuse(lambda s: (0.2 + 0.06 * fittings.diagonal_tiles(s, 0.8)) * (0.85, 0.95, 1.1)),
    ceiling="coffered",
    daylight=0.3,
    axis=(0, 1.8),
    camera=ef.Camera((0, 1.65, 2.7), (0, 1.95, -4), fov=56),
    **fittings.LOOK,
)
