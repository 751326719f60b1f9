"""Glowing fields, and what rounding, hollowing, joining, cutting and intersecting make of them.

These are signed distance fields, changed by offsets and by constructive solid geometry (CSG).
"""

from enfilade import flat, maths, sdf

disc, square = sdf.circle(0.25), sdf.rectangle(0.42)
shapes = [
    sdf.regular_polygon(3, 0.2).rounded(0.07),
    sdf.star(5, 0.3),
    sdf.circle(0.22).onion(0.025) - sdf.rectangle((0.26, 0.6)),
    sdf.circle(0.16).moved((-0.13, 0)).union(sdf.circle(0.16).moved((0.15, 0.1)), smooth=0.15),
    disc - disc.moved((0.14, 0.06)),
    disc & square.rotated(45),
]


def lamp(number: int, shape: sdf.Field) -> flat.Object:
    row, column = divmod(number, 3)
    emitter = flat.Emissive(maths.palette(number / 6, 0.6, 0.55), 1.05)
    return flat.Object(shape, emitter, (column - 1, 0.45 - row * 0.9))


scene = flat.Scene([lamp(number, shape) for number, shape in enumerate(shapes)], display="raw")
