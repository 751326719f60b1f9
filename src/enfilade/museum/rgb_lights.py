"""Red, green and blue lights that add up to white, in a ring of posts with coloured shadows.

This is additive colour mixing: where a post hides one light, the other two show its complement.
"""

from enfilade import flat, maths, sdf


def at(radius: float, degrees: float) -> maths.Expr:
    return maths.rotate((radius, 0), maths.radians(degrees))


scene = flat.Scene(
    [
        flat.Object(sdf.circle(0.12), flat.Emissive(color, 3.5), at(0.2, degrees))
        for color, degrees in (((1, 0, 0), 90), ((0, 1, 0), 210), ((0, 0, 1), 330))
    ],
    [flat.Object(sdf.circle(0.045), flat.Material(0), at(0.62, 30 * n)) for n in range(12)],
    ambient=0.005,
)
