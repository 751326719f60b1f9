"""The museum's entrance hall: columns, a marble floor, fractal paintings and a golden knot.

The floor is a procedural texture, the columns are surfaces of revolution, the paintings are
escape-time fractals, and the knot is a circle swept along a trefoil.
"""

import numpy as np

import enfilade as ef
from enfilade import maths

SIDE, HEIGHT = 12.0, 6.4
STONE, WALNUT = ef.Diffuse("#ece5d6"), ef.Phong("#4a2f1e", specular=0.15, shininess=30)
GILT = ef.Phong("#c99a3c", specular=(1, 0.8, 0.4), shininess=25, emission=(0.09, 0.05, 0.01))


def marble(s: ef.SurfacePoint) -> maths.Expr:
    """Tiles on the diagonal, round a compass rose."""
    point = s.position.xz
    footprint = s.footprint.x + s.footprint.z + 1e-4  # a pixel's width on the floor

    def inside(distance: maths.Expr) -> maths.Expr:
        return maths.clamp(0.5 - distance / footprint)

    diagonal = maths.vec2(point.x + point.y, point.x - point.y) / 1.2
    a, b = maths.clamp((abs(maths.fract(diagonal / 2) - 0.5) - 0.25) * 4.8 / footprint, -1, 1)
    tiles = maths.mix((0.74, 0.68, 0.57), (0.2, 0.24, 0.25), 0.5 + 0.5 * a * b)
    radius = maths.length(point)
    x, z = abs(point)
    star = inside(maths.min(x, z) + 0.2 * maths.max(x, z) - 0.33)
    lesser = inside(0.7 * abs(x - z) + 0.15 * (x + z) - 0.23)
    is_lit_side = point.x * point.y * (x - z) > 0
    rose = maths.mix((0.78, 0.72, 0.6), (0.3, 0.07, 0.05), lesser)
    rose = maths.mix(rose, maths.where(is_lit_side, (0.7, 0.45, 0.13), (0.05, 0.08, 0.11)), star)
    rose = maths.mix(rose, (0.3, 0.07, 0.05), inside(abs(radius - 1.85) - 0.1))
    return maths.mix(tiles, rose, inside(radius - 2.1))


def column(x: float, z: float) -> ef.Group:
    def block(width: float, low: float, high: float) -> ef.Object:
        box = ef.Box((width, high - low, width))
        return ef.Object(box, STONE, position=(0, (low + high) / 2, 0))

    top = HEIGHT - 0.24
    return ef.Group(
        [block(0.72, 0, 0.22), block(0.68, top - 0.12, top)],
        ef.Object(shaft, STONE, position=(0, 0.22, 0), scale=(1, top - 0.34, 1)),
        position=(x, 0, z),
    )


def revolved(*profile: tuple[float, float]) -> ef.Mesh:
    """A surface of revolution: a profile of (radius, height) points, turned about y."""
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    points = [(r * np.sin(a), y, r * np.cos(a)) for r, y in profile for a in angles]
    index = np.arange(len(points)).reshape(-1, len(angles))
    beside = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], beside[:-1], beside[1:], index[1:]], axis=-1)
    return ef.Mesh(points, quads.reshape(-1, 4)).smoothed(30)


shaft = revolved(
    *[(0.33, 0), (0.33, 0.015), (0.27, 0.025), (0.25, 0.04), (0.25, 0.35), (0.2, 0.94)],
    *[(0.24, 0.945), (0.2, 0.955), (0.22, 0.975), (0.32, 1)],
)


def painting(c: complex, ground: str, glow: str) -> ef.Group:
    """A Julia set, coloured by how soon each point escapes."""
    z = (np.linspace(-1.1, 1.1, 300) + 1j * np.linspace(-1.5, 1.5, 400)[:, None]) * 1j
    z = z.astype(np.complex64)
    escape_time = np.zeros(z.shape, np.float32)
    for _ in range(48):
        z = np.where(abs(z) < 16, z * z + c, z)
        escape_time += np.exp(-abs(z))  # a smooth count of the steps that stay near zero
    escape_map = ef.Texture((escape_time / escape_time.max()) ** 0.8)

    def paint(s: ef.SurfacePoint) -> maths.Expr:
        t = escape_map.sample(s.uv, color=False).r
        bands = 0.6 + 0.4 * maths.cos(16 * t)
        return maths.mix(ground, glow, maths.smoothstep(0.03, 0.5, t) * bands)

    return ef.Group(
        ef.Object(ef.Rectangle((1.5, 2)), ef.Unlit(paint), position=(0, 0, 0.062), shadows=False),
        ef.Object(ef.Box((1.72, 2.22, 0.12)), GILT, shadows=False),
    )


def bench(x: float, z: float) -> ef.Group:
    return ef.Group(
        ef.Object(ef.Box((1.7, 0.1, 0.5)), ef.Phong("#7d2a26", 0.1, 12), position=(0, 0.45, 0)),
        ef.Object(ef.Box((1.76, 0.06, 0.54)), WALNUT, position=(0, 0.38, 0)),
        [ef.Object(ef.Box((0.1, 0.36, 0.46)), WALNUT, position=(s, 0.18, 0)) for s in (-0.7, 0.7)],
        position=(x, 0, z),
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
    painting(-0.78 + 0.15j, "#10204a", "#ffd27a"),
    painting(0.285 + 0.012j, "#4a0f1c", "#ffb38a"),
    painting(-0.4 + 0.6j, "#0b3a36", "#d9f29a"),
    painting(-0.12 + 0.77j, "#2b1348", "#ffa8d8"),
]


def hung(wall: int, x: float) -> ef.Group:
    """A painting to one side of a wall's door. Opposite walls have the same pair."""
    number = 2 * (wall % 2) + (1 if x > 0 else 0)
    placed = ef.Group(paintings[number], position=(x, 2.55, -SIDE / 2))
    return ef.Group(placed, rotation=(0, 90 * wall, 0))


scene = ef.Room(
    [column(x, z) for x in (-5.3, 5.3) for z in (-5.3, 5.3)],
    [hung(wall, x) for wall in range(4) for x in (-3.2, 3.2)],
    [bench(x, z) for x in (-3.2, 3.2) for z in (-5.4, 5.4)],
    ef.Object(ef.Cylinder(0.42, 0.9), STONE, position=(-3.1, 0.45, -2.6)),
    ef.Object(
        knot,
        ef.Pbr((0.95, 0.68, 0.26), metallic=1, roughness=0.22, emission=(0.1, 0.055, 0.01)),
        position=(-3.1, 1.7, -2.6),
        rotation=(0, 35, 180),
        scale=0.26,
    ),
    ef.Sign("E N F I L A D E", (4.6, 0.8), position=(0, 4.85, 0.03 - SIDE / 2)),
    ef.Placard(
        "Welcome",
        "An enfilade is a suite of rooms whose doors line up. Each room here shows one way to make "
        "a picture, and every door is a portal: a second view, drawn inside the doorway's outline.",
        controls="W A S D walk, and a click lets the mouse look. M shows the plan, T ray traces "
        "the view, and H lists the other keys.",
        credit="After Peter Gagliardi's virtual museum",
        file="enfilade/museum/hall.py",
        position=(1.0, 0, 1.7),
        rotation=(0, -35, 0),
    ),
    name="Entrance hall",
    size=(SIDE, HEIGHT, SIDE),
    walls="#c9a877",
    floor=ef.Phong(marble, specular=0.12, shininess=60),
    camera=ef.Camera((-1.5, 1.65, 4.6), (0, 2.3, -6), fov=64),
)
