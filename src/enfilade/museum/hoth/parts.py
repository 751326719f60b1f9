"""Boxes, rods and balls in metal panels, which are the same size on every part."""

from functools import cache

import enfilade as ef
from enfilade import maths
from enfilade.maths import Expr
from enfilade.museum._fittings import BALL
from enfilade.museum.hoth.textures import panels

Triple = tuple[float, float, float]
GREY, DARK = (1.0, 1.0, 1.0), (0.3, 0.3, 0.33)
TILE = 3.2  # metres of metal in the image
ALONG = {"x": (0, 0, 90), "y": (0, 0, 0), "z": (90, 0, 0)}


@cache
def metal(size: Triple, tint: Triple) -> ef.Material:
    def paint(s: ef.SurfacePoint) -> Expr:
        # Box mapping: project the image along the axis of the face that the point is on.
        x, y, z = abs(s.local / size)
        on_a_side = maths.where(x > z, s.local.zy, s.local.xy)
        uv = maths.where(y > maths.max(x, z), s.local.zx, on_a_side)
        return panels.sample(uv / TILE).rgb * tint

    return ef.BlinnPhong(paint, 0.3, 40)


def box(size: Triple, at: Triple, tint: Triple = GREY, turn: Triple = (0, 0, 0)) -> ef.Object:
    return ef.Object(ef.Box(size), metal(size, tint), position=at, rotation=turn)


def rod(radius: float, length: float, axis: str, at: Triple, tint: Triple = GREY) -> ef.Object:
    paint = metal((2 * radius, length, 2 * radius), tint)
    return ef.Object(ef.Cylinder(radius, length), paint, position=at, rotation=ALONG[axis])


def cone(radius: float, length: float, axis: str, at: Triple, tint: Triple = GREY) -> ef.Object:
    paint = metal((2 * radius, length, 2 * radius), tint)
    return ef.Object(ef.Cone(radius, length), paint, position=at, rotation=ALONG[axis])


def ball(radius: float, at: Triple, tint: Triple = GREY) -> ef.Object:
    return ef.Object(BALL, metal((1, 1, 1), tint), position=at, scale=radius)
