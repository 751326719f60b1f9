"""The ray-tracing gallery: glass, mirrors and the teapot. Press T to see them traced.

It compares rasterisation, whose reflections are cube maps, with Whitted's recursive ray tracing.
Press I, and click, to see the rays of one pixel.
"""

import enfilade as ef
from enfilade import maths
from enfilade.museum import _fittings as fittings
from enfilade.museum.teapot import teapot

WIDTH = 10.0


def red_and_yellow(s: ef.SurfacePoint) -> maths.Expr:
    """As the floor is in Whitted's own picture."""
    tiles = fittings.chequer(s.local.xy, s.footprint.xz, 0.425)
    return maths.mix((0.5, 0.035, 0.025), (0.78, 0.56, 0.09), tiles)


def in_niche(model: ef.Group, z: float) -> list[ef.Niche | ef.Group]:
    place = (WIDTH / 2 + 0.35, 1.15 - model.bounds.low[1], z)
    niche = ef.Niche((WIDTH / 2, 1.15, z), (1.6, 2.5), depth=0.9)
    return [niche, ef.Group(model, position=place, rotation=(0, -90, 0))]


gold = ef.Phong((0.2, 0.11, 0.01), specular=0.9, shininess=200, reflectivity=(0.8, 0.56, 0.2))
glass = ef.Glass(ef.Slider("index of refraction", 1.5, min=1, max=2.4))

scene = ef.Room(
    fittings.west_windows(WIDTH, -0.9, 2.4),
    fittings.block((3.6, 0.3, 3.6), (1.2, 0, 0)),
    ef.Object(
        ef.Rectangle(3.4),
        ef.Diffuse(red_and_yellow),
        position=(1.2, 0.3, 0),
        rotation=(-90, 0, 0),
        name="the tiles",
    ),
    ef.Object(ef.Sphere(0.85), ef.Mirror(0.9), position=(1.9, 1.15, -0.3), name="the mirror ball"),
    ef.Object(ef.Sphere(0.6), glass, position=(0.3, 0.9, 0.85), name="the glass ball"),
    ef.Niche((WIDTH / 2, 1.15, 0), (2.7, 3.5), depth=0.5, color="#d9b36a", light=0.8),
    [ef.Niche((1.6, 1.15, z), (1.6, 2.5), depth=0.3, light=0.6) for z in (-4, 4)],
    in_niche(teapot.fitted(1.3), -2.7),
    in_niche(ef.Group(ef.Object(ef.Sphere(0.42), gold, name="the gold ball")), 2.7),
    ef.Placard(
        "Ray tracing",
        "What you walk through is drawn triangle by triangle. A ray tracer follows a ray from each "
        "pixel instead: off mirrors, through glass, to the lamps, and through every door. Inspect "
        "the glass ball with a click or a tap: that pixel's rays stay in the room, to walk round.",
        controls="− and + change the glass. T traces, and I inspects.",
        credit="After Turner Whitted, 1980",
        file="enfilade/museum/gallery.py",
        position=(-1.0, 0, -2.0),
        rotation=(0, -62, 0),
        scale=0.85,
    ),
    name="Ray tracing",
    size=(WIDTH, 5.8, 8),
    walls="#7aa890",
    ceiling="coffered",
    daylight=1.25,
    axis=(-2.7, 0),
    camera=ef.Camera((-4.3, 1.65, -0.3), (1.8, 1.45, 0), fov=46),
    **fittings.LOOK,
)
