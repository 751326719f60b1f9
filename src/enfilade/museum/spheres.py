"""Four Phong spheres and their hard shadows: everyone's first ray-traced picture.

The numbers are those of Coventry University's module 322COM, so that students can check their own
tracers against this one. As there, the light does not fade and colours are shown without gamma.
"""

import enfilade as ef


def ball(center: tuple[float, ...], radius: float, color: tuple[float, ...]) -> ef.Object:
    paint = ef.Phong(color, specular=0.7, shininess=128)
    return ef.Object(ef.Sphere(radius), paint, position=center)


scene = ef.Scene(
    ball((0, 0, -20), 4, (1.00, 0.32, 0.36)),
    ball((5, -1, -15), 2, (0.90, 0.76, 0.46)),
    ball((5, 0, -25), 3, (0.65, 0.77, 0.97)),
    ball((-5.5, 0, -15), 3, (0.90, 0.90, 0.90)),
    ef.Object(ef.Sphere(10000), ef.Phong(0.2, shininess=0), position=(0, -10004, -20)),
    ef.PointLight((0, 20, 0), falloff=False),
    camera=ef.Camera(position=(0, 0, 0), target=(0, 0, -20), fov=30),
    ambient=0.1,
    background=1,
    display="raw",
)
