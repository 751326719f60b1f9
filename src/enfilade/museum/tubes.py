"""A wall that is a window on an endless world of cubes and pipes, made by joining and cutting.

After Peter Gagliardi's virtual museum. This is constructive solid geometry (CSG) on distance
fields, with domain repetition. One slab is cut out of the world, which opens a layer of the pipes
into troughs.
"""

import enfilade as ef
from enfilade import maths, sdf


def crossed(radius: float) -> sdf.Field:
    return sdf.cylinder(radius).rotated((90, 0, 0)) | sdf.cylinder(radius).rotated((0, 0, 90))


def one_colour_each(s: ef.SurfacePoint) -> maths.Expr:
    return maths.palette(maths.random(s.position / 2 + 0.5) / 2 + ef.time / 40, 0.5, 0.42)


cube = sdf.box(1, rounding=0.06).painted(ef.Diffuse(one_colour_each))
pipes = crossed(0.3).painted(ef.Diffuse("#d9d2c5"))
bores = crossed(0.2).painted(ef.Diffuse("#f0a830"))
cell = (cube | pipes) - bores
slab = sdf.plane().moved((0, 0.7, 0)) - sdf.plane().moved((0, 0.1, 0))

world = sdf.vista(
    cell.repeated(2) - slab,
    position=(0.3 * ef.time, -0.1, -6),
    scale=1.9,
    fog="#f3e6d2",
    visibility=36,
    sun=(0.6, -0.55, -0.55),
)

scene = ef.Room(
    ef.Object(ef.Rectangle((9.2, 4.1)), world, position=(0, 2.4, -4.42), shadows=False),
    ef.Object(
        ef.Box((9.5, 4.4, 0.14)), ef.Phong("#2b2622"), position=(0, 2.4, -4.5), shadows=False
    ),
    ef.Placard(
        "Cubes and tubes",
        "Shapes that are distance functions are joined by taking the least distance, and cut by "
        "taking the greatest. Here a cube and two pipes are joined, bored through, and repeated "
        "for ever; then one slab is cut out.",
        controls="Walk along the wall to look down the pipes.",
        credit="After Peter Gagliardi's virtual museum, and John Hart",
        file="enfilade/museum/tubes.py",
        position=(-2.7, 0, -2.4),
        rotation=(0, 30, 0),
    ),
    name="Tubes",
    size=(10.4, 5, 9),
    walls="#7f9489",
    camera=ef.Camera((-1.2, 1.65, 2.0), (-0.4, 2.2, -4.5), fov=52),
)
