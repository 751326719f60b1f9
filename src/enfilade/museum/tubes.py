"""A wall that is a window on an endless world of cubes and pipes, made by joining and cutting.

After Peter Gagliardi's virtual museum. This is constructive solid geometry (CSG) on distance
fields, with domain repetition. One slab is cut out of the world, which opens a layer of the pipes
into troughs.
"""

import enfilade as ef
from enfilade import maths, sdf
from enfilade.museum import _fittings as fittings

WIDTH, HEIGHT, DEPTH = 8.0, 5.0, 10.0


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
    position=(6, -0.1, 0.3 * ef.time),
    scale=1.9,
    fog=(1.15, 1.05, 0.92),
    visibility=40,
    sun=(0.55, -0.55, 0.6),
)


def downlight(z: float) -> ef.SpotLight:
    return ef.SpotLight(
        (-1.4, 4.6, z), (1, 0.95, 0.88), 9, radius=0.1, angle=120, softness=0.8, baked=True
    )


window = ef.Rectangle((DEPTH - 1, 4.1))

scene = ef.Room(
    ef.Object(
        window, world, position=(WIDTH / 2 - 0.1, 2.35, 0), rotation=(0, -90, 0), shadows=False
    ),
    [fittings.block((0.5, 4.1, 0.5), (WIDTH / 2 - 0.3, 0.3, z)) for z in (-4.72, 4.72)],
    [downlight(z) for z in (-3, 0, 3)],
    [fittings.block((0.6, 0.3, DEPTH), (WIDTH / 2 - 0.3, y, 0)) for y in (0, 4.4)],
    ef.Niche((-2, 1.05, -DEPTH / 2), (1.4, 2.8), depth=0.4, color="#f0b860"),
    fittings.bench(0.9, 0.6, 90),
    ef.Placard(
        "Cubes and tubes",
        "Shapes that are distance functions are joined by taking the least distance, and cut by "
        "taking the greatest. Here a cube and two pipes are joined, bored through, and repeated "
        "for ever; then one slab is cut out.",
        controls="Walk along the wall to look down the pipes.",
        credit="After Peter Gagliardi's virtual museum, and John Hart",
        file="enfilade/museum/tubes.py",
        position=(0.6, 0, -1.6),
        rotation=(0, -62, 0),
    ),
    name="Tubes",
    size=(WIDTH, HEIGHT, DEPTH),
    walls="#d5d8d6",
    floor=ef.Diffuse(lambda s: 0.34 + 0.1 * fittings.diagonal_tiles(s, 0.8)),
    ceiling="coffered",
    axis=(-2, 0),
    camera=ef.Camera((-3, 1.65, 1.2), (4, 1.95, -0.4), fov=54),
    **fittings.LOOK,
)
