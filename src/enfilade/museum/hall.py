"""The museum's entrance hall: a vault on columns, sun on polished marble, and a golden knot.

The floor is a procedural texture, the columns are surfaces of revolution, the paintings are
escape-time fractals, and the knot is a circle swept along a trefoil.
"""

import numpy as np

import enfilade as ef
from enfilade import maths
from enfilade.museum import _fittings as fittings
from enfilade.museum._fittings import GILT, STONE, block

WIDTH, HEIGHT, DEPTH = 9.0, 8.0, 13.6
BAYS = (-5.1, -1.7, 1.7, 5.1)  # the z of each window


def marble(s: ef.SurfacePoint) -> maths.Expr:
    """Tiles on the diagonal, within a red border."""
    tiles = maths.mix((0.62, 0.56, 0.46), (0.075, 0.09, 0.1), fittings.diagonal_tiles(s, 0.707))
    from_edge = maths.min(*(maths.vec2(WIDTH, DEPTH) / 2 - abs(s.position.xz)))
    is_inside = maths.clamp((from_edge - 1) / (s.footprint.x + s.footprint.z + 1e-4) + 0.5)
    return maths.mix((0.25, 0.085, 0.055), tiles, is_inside)


shaft = fittings.revolved(
    *[(0.32, 0.2), (0.32, 0.28), (0.25, 0.36), (0.245, 1.8), (0.2, 4.62)],
    *[(0.24, 4.66), (0.2, 4.7), (0.21, 4.8), (0.31, 4.92)],
)


def column(x: float, z: float) -> ef.Group:
    base, abacus = block((0.68, 0.2, 0.68), (0, 0, 0)), block((0.66, 0.56, 0.66), (0, 4.92, 0))
    return ef.Group(base, ef.Object(shaft, STONE), abacus, position=(x, 0, z))


def painting(c: complex, ground: str, glow: str) -> ef.Group:
    """A Julia set, coloured by how soon each point escapes."""
    z = (np.linspace(-1.1, 1.1, 300) + 1j * np.linspace(-1.5, 1.5, 400)[:200, None]) * 1j
    z = z.astype(np.complex64)
    escape_time, is_near = np.zeros(z.shape, np.float32), np.ones(z.shape, bool)
    for _ in range(48):
        z[is_near] = near = z[is_near] ** 2 + c
        escape_time[is_near] += np.exp(-abs(near))  # a smooth count of the steps near zero
        is_near[is_near] = abs(near) < 16
    escape_time = np.vstack([escape_time, np.flip(escape_time)])  # z and −z have the same square
    escape_map = ef.Texture((escape_time / escape_time.max()) ** 0.8)

    def paint(s: ef.SurfacePoint) -> maths.Expr:
        t = escape_map.sample(s.uv, color=False).r
        bands = 0.6 + 0.4 * maths.cos(16 * t)
        return maths.mix(ground, glow, maths.smoothstep(0.03, 0.5, t) * bands)

    return ef.Group(
        ef.Object(ef.Rectangle((1.5, 2)), ef.Diffuse(paint), position=(0, 0, 0.082)),
        ef.Object(ef.Box((1.72, 2.22, 0.08)), GILT, position=(0, 0, 0.04)),
    )


def trefoil(along: maths.Expr, around: maths.Expr) -> maths.Expr:
    def spine(t: maths.Expr) -> maths.Expr:
        x, y = maths.sin(t) + 2 * maths.sin(2 * t), maths.cos(t) - 2 * maths.cos(2 * t)
        return maths.vec3(x, y, -maths.sin(3 * t))

    tangent = maths.normalize(spine(along + 0.01) - spine(along - 0.01))
    normal = maths.normalize(maths.cross(tangent, (0, 0, 1)))
    ring = maths.cos(around) * normal + maths.sin(around) * maths.cross(tangent, normal)
    return spine(along) + 0.42 * ring


knot = ef.Surface(trefoil, u=(0, maths.tau), v=(0, maths.tau), steps=(144, 16))
paintings = [
    painting(-0.78 + 0.15j, "#18306e", "#ffd27a"),
    painting(0.285 + 0.012j, "#6e1628", "#ffb38a"),
    painting(-0.4 + 0.6j, "#0f524c", "#d9f29a"),
    painting(-0.12 + 0.77j, "#3f1c69", "#ffa8d8"),
]
# Two are beside the north door, and two on the east wall.
places = [(-2.75, -DEPTH / 2, 0), (2.75, -DEPTH / 2, 0), *((WIDTH / 2, z, -90) for z in BAYS[:2])]

scene = ef.Room(
    fittings.west_windows(WIDTH, *BAYS),
    ef.Window((0, 1.05, DEPTH / 2), (2.4, 3.8)),
    [column(side * (WIDTH / 2 - 0.36), z) for side in (-1, 1) for z in (-3.4, 0, 3.4)],
    [
        ef.Group(each, position=(x, 2.6, z), rotation=(0, turn, 0))
        for each, (x, z, turn) in zip(paintings, places, strict=True)
    ],
    [fittings.bench(x, -6.35) for x in (-2.75, 2.75)],
    fittings.plinth(0.85, 1.0, 2.3, -2.4),
    ef.Object(
        knot,
        ef.Pbr((0.95, 0.68, 0.26), metallic=1, roughness=0.22),
        position=(2.3, 1.75, -2.4),
        rotation=(0, -35, 180),
        scale=0.26,
    ),
    ef.Sign("E N F I L A D E", (3.6, 0.62), position=(0, 4.45, 0.02 - DEPTH / 2)),
    ef.Placard(
        "Welcome",
        "An enfilade is a suite of rooms whose doors line up. Each room here shows one way to make "
        "a picture, and every door is a portal: a second view, drawn inside the doorway's outline.",
        controls="W A S D walk, and a click lets the mouse look. M shows the plan, T ray traces "
        "the view, and H lists the other keys.",
        credit="After Peter Gagliardi's virtual museum",
        file="enfilade/museum/hall.py",
        position=(-2.0, 0, -1.1),
        rotation=(0, 28, 0),
    ),
    name="Entrance hall",
    size=(WIDTH, HEIGHT, DEPTH),
    walls="#e0d2b6",
    floor=ef.Pbr(marble, roughness=0),
    ceiling="vaulted",
    daylight=0.66,
    axis=(0, 1.7),
    camera=ef.Camera((0, 1.65, 2.7), (0, 2.3, -6.8), fov=58),
    **fittings.LOOK,
)
