"""The ray-tracing gallery: glass, mirrors and the teapot. Press T to see them traced.

It compares rasterisation, whose reflections are cube maps, with Whitted's recursive ray tracing.
"""

import enfilade as ef
from enfilade import maths
from enfilade.museum.teapot import teapot

STONE = ef.Diffuse("#e6dfd2")


def chequer(s: ef.SurfacePoint) -> maths.Expr:
    """Whitted's red and yellow, antialiased by a box filter as wide as the pixel's footprint."""
    waves = abs(maths.fract(s.position.xz / 0.9 + 0.25) - 0.5) - 0.25
    a, b = maths.clamp(waves * 1.8 / (s.footprint.xz + 1e-4), -1, 1)
    return maths.mix((0.55, 0.04, 0.03), (0.85, 0.62, 0.1), 0.5 + 0.5 * a * b)


def on_plinth(model: ef.Group, x: float, z: float) -> ef.Group:
    return ef.Group(
        ef.Object(ef.Box((0.9, 1, 0.9)), STONE, position=(0, 0.5, 0)),
        ef.Group(model, position=(0, 1 - model.bounds.low[1], 0), rotation=(0, -90, 0)),
        position=(x, 0, z),
    )


gold = ef.Phong((0.2, 0.11, 0.01), specular=0.9, shininess=200, reflectivity=(0.8, 0.56, 0.2))
glass = ef.Glass(ef.Slider("index of refraction", 1.5, min=1, max=2.4))

scene = ef.Room(
    ef.Object(ef.Box((3.6, 0.45, 3.6)), STONE, position=(1.8, 0.225, 0)),
    ef.Object(
        ef.Rectangle(3.4), ef.Diffuse(chequer), position=(1.8, 0.45, 0), rotation=(-90, 0, 0)
    ),
    ef.Object(ef.Sphere(0.85), ef.Mirror(0.9), position=(2.4, 1.3, 0.65)),
    ef.Object(ef.Sphere(0.6), glass, position=(1, 1.05, -0.75)),
    on_plinth(teapot.fitted(1.25), 1.4, -3.2),
    on_plinth(ef.Group(ef.Object(ef.Sphere(0.42), gold)), 1.8, 3.7),
    ef.Placard(
        "Ray tracing",
        "What you walk through is drawn triangle by triangle, and its reflections are snapshots. A "
        "ray tracer follows a ray from each pixel instead: off mirrors, through glass, to the "
        "lamps, and through every door. Compare the glass ball before and after.",
        controls="T traces the view until you move. − and + change the glass.",
        credit="After Turner Whitted, 1980",
        file="enfilade/museum/gallery.py",
        position=(1.2, 0, 2.35),
        rotation=(0, -105, 0),
    ),
    name="Ray tracing",
    size=(10, 5, 10),
    walls="#4f7a68",
    camera=ef.Camera((-3.5, 1.65, -0.3), (1.8, 1.3, 0.1), fov=54),
)
