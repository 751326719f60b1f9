"""A wall that is a window on an endless lattice of drilled spheres, raymarched for each pixel.

After Peter Gagliardi's virtual museum. There is only one sphere and one drill: domain repetition
folds space, so that every cell holds them.
"""

import enfilade as ef
from enfilade import maths, sdf

holes = sdf.cylinder(0.062).repeated(0.25)
drilled = sdf.sphere(0.5) - holes - holes.rotated((90, 0, 0)) - holes.rotated((0, 0, 90))


def one_colour_each(s: ef.SurfacePoint) -> maths.Expr:
    return maths.palette(maths.random(s.position / 2 + 0.5) + ef.time / 40, 0.48, 0.42)


world = sdf.vista(
    drilled.repeated(2),
    one_colour_each,
    position=(1.6, 0.75, 0.35 * ef.time - 6.2),
    scale=1.6,
    fog="#dfe7f2",
    visibility=38,
)

scene = ef.Room(
    ef.Object(ef.Rectangle((9.2, 4.1)), world, position=(0, 2.4, -4.42), shadows=False),
    ef.Object(
        ef.Box((9.5, 4.4, 0.14)), ef.Phong("#2b2622"), position=(0, 2.4, -4.5), shadows=False
    ),
    ef.Placard(
        "A raymarched lattice",
        "This wall has no triangles behind it. Each pixel steps along its ray by the distance to "
        "the nearest surface. There is only one drilled sphere: space is folded, so that every "
        "cell holds it.",
        controls="Walk along the wall to look round the spheres.",
        credit="After Peter Gagliardi's virtual museum, and John Hart",
        file="enfilade/museum/lattice.py",
        position=(2.7, 0, -2.4),
        rotation=(0, -30, 0),
    ),
    name="Lattice",
    size=(10.4, 5, 9),
    walls="#b9a58c",
    camera=ef.Camera((1.15, 1.65, 2.0), (0.35, 2.2, -4.5), fov=52),
)
