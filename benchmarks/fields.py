"""Fields with shadows at 1280×720, traced by `whitted` and by POV-Ray's `isosurface`."""

import itertools
from collections.abc import Iterator

import povray
from measure import Result, median_seconds

import enfilade as ef
from enfilade import maths, sdf

SIZE = (1280, 720)
CAMERA = ef.Camera((1.2, 1.3, 3.4), (0, -0.1, 0), fov=36)
LAMP = (-3, 5, 4)


def gyroid(p: maths.Expr) -> maths.Expr:
    return abs(maths.dot(maths.sin(9 * p), maths.cos(9 * p.yzx))) / 15 - 0.02


def drilled() -> tuple[sdf.Field, str]:
    """The lattice exhibit's spheres, three by three by three."""
    holes = sdf.cylinder(0.04).repeated(0.15)
    ball = sdf.sphere(0.3) - holes - holes.rotated((90, 0, 0)) - holes.rotated((0, 0, 90))
    return (
        ball.repeated(0.7, 3),
        """
        #declare Near = function(a) { a - 0.15 * floor(a / 0.15 + 0.5) }
        #declare Cell = function(a) { a - 0.7 * max(-1, min(1, floor(a / 0.7 + 0.5))) }
        #declare Drill = function(a, b, c) { 0.04 - sqrt(min(a*a + b*b, a*a + c*c, b*b + c*c)) }
        #declare Ball = function(a, b, c) {
            max(sqrt(a*a + b*b + c*c) - 0.3, Drill(Near(a), Near(b), Near(c)))
        }
        isosurface {
            function { Ball(Cell(x), Cell(y), Cell(z)) }
            contained_by { box { -1, 1 } } max_gradient 1""",
    )


def gyroid_ball() -> tuple[sdf.Field, str]:
    return (
        sdf.field(gyroid) & sdf.sphere(1),
        """
        isosurface {
            function { abs(sin(9*x)*cos(9*y) + sin(9*y)*cos(9*z) + sin(9*z)*cos(9*x)) / 15 - 0.02 }
            contained_by { sphere { 0, 1 } } max_gradient 1.04""",
    )


def results() -> Iterator[Result]:
    """POV-Ray is given the least `max_gradient` that is right, and its default accuracy."""
    for name, (field, isosurface) in {
        "Drilled spheres": drilled(),
        "Gyroid": gyroid_ball(),
    }.items():
        scene = ef.Scene(
            ef.Object(field, ef.Phong((0.2, 0.5, 0.7), 0.4, 60)),
            ef.Object(ef.Plane(), ef.Diffuse(0.6), position=(0, -1, 0)),
            ef.PointLight(LAMP, falloff=False),
            camera=CAMERA,
            ambient=0.15,
            background=0.3,
        )
        source = f"""{povray.header(CAMERA, SIZE, ambient=0.15, background=0.3)}
            light_source {{ {povray.vector(LAMP)} rgb 1 }}
            plane {{ y, -1 pigment {{ rgb 0.6 }} finish {{ ambient 1 diffuse 1 }} }} {isosurface}
            pigment {{ rgb <0.2,0.5,0.7> }} finish {{ ambient 1 diffuse 1 phong 0.4 phong_size 60 }}
        }}"""
        pictures = ef.frames(scene, itertools.repeat(0), SIZE, samples=1, progress=False)
        tracing = median_seconds(pictures.__next__, 5)
        peer = povray.run(source, next(pictures), 3, allowed=1.0)
        yield Result(f"{name}, tracing", "POV-Ray", tracing, peer.tracing, peer.agreement)
