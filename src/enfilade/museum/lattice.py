"""A gangway through an endless lattice of drilled spheres, raymarched for each pixel.

After Peter Gagliardi's virtual museum. There is only one sphere and one drill: domain repetition
folds space, so that every cell holds them. The walls, floor and ceiling are all windows on it.
"""

import enfilade as ef
from enfilade import maths, sdf
from enfilade.museum import _fittings as fittings
from enfilade.museum._fittings import block

WIDTH, HEIGHT, LENGTH = 3.6, 4.0, 14.6
SUNLIGHT = (0.6, -0.7, -0.4)

drill = sdf.cylinder(0.062)
drills = drill | drill.rotated((90, 0, 0)) | drill.rotated((0, 0, 90))
drilled = sdf.sphere(0.5) - drills.repeated(0.25)
row_of_the_gangway = sdf.cylinder(0.9).rotated((90, 0, 0))


def one_colour_each(s: ef.SurfacePoint) -> maths.Expr:
    return maths.palette(maths.random(s.position / 2 + 0.5) + ef.time / 40, 0.42, 0.4)


world = sdf.vista(
    drilled.repeated(2) - row_of_the_gangway,
    one_colour_each,
    position=(0, HEIGHT / 2, 0.3 * ef.time),
    scale=1.45,
    fog=(0.5, 0.72, 1.1),
    visibility=17,
    sun=SUNLIGHT,
    steps=40,
)


def railing(x: float) -> list[ef.Object]:
    posts = [block((0.04, 1, 0.04), (x, 0.02, z), fittings.WALNUT) for z in range(-6, 7, 2)]
    return [*posts, block((0.07, 0.04, 12.1), (x, 1.02, 0), fittings.GILT)]


scene = ef.Room(
    block((2.1, 0.02, LENGTH), (0, 0, 0), ef.Diffuse("#9a8468")),
    [*railing(-1), *railing(1)],
    ef.SunLight(SUNLIGHT, (1, 0.95, 0.85), 0.7),
    ef.Placard(
        "A raymarched lattice",
        "These spheres have no triangles. Each pixel steps along its ray by the distance to the "
        "nearest surface. There is only one drilled sphere: space is folded, so that every cell "
        "holds it.",
        controls="Walk along the gangway, and look up and down.",
        credit="After Peter Gagliardi's virtual museum, and John Hart",
        file="enfilade/museum/lattice.py",
        position=(-0.55, 0, 2.9),
        rotation=(0, 32, 0),
        scale=0.75,
    ),
    name="Lattice",
    size=(WIDTH, HEIGHT, LENGTH),
    walls=world,
    floor=world,
    trim="#d9dfe8",
    ambient=(0.45, 0.5, 0.58),
    camera=ef.Camera((0.45, 1.65, 5.4), (-0.7, 1.6, -2), fov=62),
    **fittings.LOOK,
)
