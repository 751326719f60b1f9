"""The low sun, the haze that far things fade into, and falling snow.

The haze is exponential distance fog, whose colour is the sky's. The snow is a post-processing
effect, drawn from cell noise.
"""

import numpy as np

import enfilade as ef
from enfilade import maths
from enfilade.maths import Expr
from enfilade.museum.hoth.walkers import LOOP

SUNWARD = np.array([-0.2, 0.24, -0.95])
ROWS = 32  # of cells, after which the flakes come again, so that the film loops

density = ef.Slider("snow density", 0.45, min=0, max=1)
speed = ef.Slider("snow speed", 1, min=0, max=4)


def sky(direction: Expr) -> Expr:
    blue = maths.mix((0.24, 0.28, 0.43), (0.025, 0.06, 0.2), maths.smoothstep(0, 0.5, direction.y))
    glare = maths.max(maths.dot(direction, SUNWARD), 0)
    return (
        blue
        + (glare / (5 - 4 * glare)) * (0.6, 0.24, 0)
        + (glare / (90 - 89 * glare)) * (1.8, 0.9, 0.3)
    )


def snowfall(pixel: ef.Pixel) -> Expr:
    """Sheets of cells round the viewer slide down. Where noise is low, a cell has a flake.

    Each sheet is so many metres away, so the ground hides the far ones.
    """
    x, y, z = pixel.direction
    level = maths.length((x, z)) + 0.05
    around = maths.vec2(maths.atan2(x, z) + 0.25 * y / level, y / level) / maths.tau  # aslant
    white = maths.vec2(0).x  # zero, as an expression
    for metres, cells, size, turns in ((2, 32, 0.05, 2), (12, 96, 0.06, 3), (40, 240, 0.1, 4)):
        place = around * cells + (0, speed * ef.time / LOOP * ROWS * turns)
        noise = maths.random((place.x % cells, place.y % ROWS, cells))
        sway = 0.12 * maths.sin(maths.tau * 10 * ef.time / LOOP + 900 * noise) if metres < 20 else 0
        middle = 0.25 + 0.5 * maths.fract(noise * (37, 211)) + (sway, 0)
        flake = maths.smoothstep(size, 0.2 * size, maths.distance(maths.fract(place), middle))
        white += flake * (noise < density) * (ef.visitor.y + metres * y > 0)
    return maths.mix(
        pixel.color, 0.8, 0.8 * maths.min(white, 1) * maths.smoothstep(0.1, 0.5, level)
    )
