"""Mirrors that show each other and a glass ball, over a chequered floor, after Whitted (1980)."""

import enfilade as ef
from enfilade import maths

HAZE = (0.78, 0.83, 0.9)


def sky(direction: maths.Expr) -> maths.Expr:
    return maths.mix(HAZE, (0.16, 0.36, 0.8), maths.smoothstep(0, 0.5, direction.y))


def haze(s: ef.SurfacePoint) -> maths.Expr:
    return 1 - maths.exp(-((maths.length(s.position) / 22) ** 2))


def tiles(s: ef.SurfacePoint) -> maths.Expr:
    x, z = maths.floor(s.uv)
    return maths.where((x + z) % 2, (0.72, 0.68, 0.6), (0.07, 0.09, 0.12)) * (1 - haze(s))


floor = ef.Phong(tiles, shininess=0, emission=lambda s: haze(s) * HAZE)
red = ef.Phong((0.55, 0.03, 0.03), specular=0.8, shininess=200, reflectivity=(0.3, 0.14, 0.14))
gold = ef.Phong((0.2, 0.11, 0.01), specular=0.9, shininess=200, reflectivity=(0.8, 0.56, 0.2))

scene = ef.Scene(
    ef.Object(ef.Plane(), floor, rotation=(0, 25, 0)),
    ef.Object(ef.Sphere(1), ef.Mirror(0.88), position=(0, 1, -0.6)),
    ef.Object(ef.Sphere(0.7), red, position=(-1.95, 0.7, 0.1)),
    ef.Object(ef.Sphere(0.75), gold, position=(2.0, 0.75, -0.7)),
    ef.Object(
        ef.Sphere(0.55),
        ef.Glass(ef.Slider("ior", 1.5, min=1, max=2.4)),
        position=(0.95, 0.55, 1.35),
    ),
    ef.SunLight((0.55, -1, -0.5), color="#fff4e0", intensity=0.95),
    camera=ef.Camera(position=(0, 1.9, 6.6), target=(0, 0.75, 0), fov=30),
    ambient=(0.22, 0.26, 0.34),
    background=sky,
)
