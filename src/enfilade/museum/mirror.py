"""A mirror ball, circled by cubes that are grey in the room and coloured only in the reflection.

After Peter Gagliardi's virtual museum. This is dynamic environment mapping: the window renders a
cube map from the ball's centre for each frame, and looks the reflection up in that. The ray tracer
follows each ray exactly.
"""

import enfilade as ef
from enfilade import maths
from enfilade.museum import _fittings as fittings

WIDTH, DEPTH = 11.0, 8.0


def cube(number: int) -> ef.Group:
    hue = maths.palette(number / 12, 0.5, 0.5)
    paint = ef.Phong(lambda s: maths.where(s.reflected, hue, 0.4), specular=0.2)
    tumbling = (40 * ef.time + 50 * number, 30 * number, 0)
    block = ef.Object(ef.Box(0.38), paint, position=(1.9, 0, 0), rotation=tumbling, shadows=False)
    return ef.Group(block, rotation=(0, 30 * number + 23 * ef.time, 0))


ring = ef.Group(map(cube, range(12)), rotation=(42 + 10 * maths.sin(ef.time / 2), -80, 0))


def tiles(s: ef.SurfacePoint) -> maths.Expr:
    return maths.mix((0.66, 0.62, 0.54), (0.05, 0.055, 0.06), fittings.diagonal_tiles(s, 0.6))


scene = ef.Room(
    ef.Group(ef.Object(ef.Sphere(1.15), ef.Mirror(0.92)), ring, position=(1.2, 1.95, 0)),
    fittings.west_windows(WIDTH, -0.9, 2.4),
    [ef.Niche((WIDTH / 2, 1.05, z), (1.5, 3), depth=0.3, color="#e9c987") for z in (-2.5, 0, 2.5)],
    [
        ef.Niche((2.2, 1.05, side * DEPTH / 2), (1.5, 3), depth=0.3, color="#e9c987")
        for side in (-1, 1)
    ],
    ef.Placard(
        "Mirror ball",
        "For every frame the room is drawn six times from the ball's centre, and the reflection "
        "is looked up in that cube of pictures. The cubes are grey in the room, and have their "
        "colours only in the mirror.",
        controls="T shows the exact, ray-traced reflection.",
        credit="After Peter Gagliardi's virtual museum",
        file="enfilade/museum/mirror.py",
        position=(-1.2, 0, -2.1),
        rotation=(0, -58, 0),
        scale=0.9,
    ),
    name="Mirror ball",
    size=(WIDTH, 8.4, DEPTH),
    walls="#bd6552",
    floor=ef.Diffuse(tiles),
    ceiling="vaulted",
    daylight=1.25,
    axis=(-3.2, 0),
    camera=ef.Camera((-4.7, 1.65, 0.3), (1.2, 1.85, 0), fov=50),
    **fittings.LOOK,
)
