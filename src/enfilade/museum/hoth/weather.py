"""The sky, the haze that far things fade into, and falling snow.

The haze is exponential distance fog. The snow is a post-processing effect, drawn from cell noise.
"""

from collections.abc import Callable

import numpy as np

import enfilade as ef
from enfilade import maths
from enfilade.maths import Expr

SUNWARD = np.array([-0.62, 0.5, -0.6])
HAZE = (0.66, 0.75, 0.9)

density = ef.Slider("snow density", 0.4, min=0, max=1)
speed = ef.Slider("snow speed", 1, min=0, max=4)


def sky(direction: Expr) -> Expr:
    blue = maths.mix(HAZE, (0.1, 0.25, 0.62), maths.smoothstep(-0.1, 0.55, direction.y))
    return blue + maths.max(maths.dot(direction, SUNWARD), 0) ** 24 * (0.7, 0.52, 0.25)


def hazy(paint: Callable[[ef.SurfacePoint], Expr], specular: float) -> ef.BlinnPhong:
    """A Blinn-Phong material that gives way to haze with its distance from the visitor."""

    def transmittance(s: ef.SurfacePoint) -> Expr:
        return maths.exp(maths.distance(s.position, ef.visitor) / -900)

    return ef.BlinnPhong(
        lambda s: paint(s) * transmittance(s),
        specular,
        40,
        emission=lambda s: (1 - transmittance(s)) * HAZE,
    )


def snowfall(pixel: ef.Pixel) -> Expr:
    """Three sheets of cells round the viewer slide down. Where noise is low, a cell has a flake."""
    x, y, z = pixel.direction
    level = maths.length((x, z)) + 0.05
    around = maths.vec2(maths.atan2(x, z) / maths.tau, y / level / maths.tau)
    white = maths.vec2(0).x  # zero, as an expression
    for cells, size, fall in ((40, 0.042, 2.0), (90, 0.055, 2.6), (200, 0.08, 3.4)):
        place = around * cells + speed * ef.time * (0.3 * fall, fall)
        noise = maths.random((place.x % cells, place.y, cells))
        sway = 0.12 * maths.sin(2 * ef.time + 900 * noise)
        middle = 0.25 + 0.5 * maths.fract(noise * (37, 211)) + (sway, 0)
        distance = maths.distance(maths.fract(place), middle)
        white += (noise < density) * maths.smoothstep(size, 0.3 * size, distance)
    return maths.mix(pixel.color, 1, 0.85 * maths.min(white, 1) * maths.smoothstep(0.1, 0.5, level))
