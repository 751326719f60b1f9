"""Sunlight in a raindrop. What is reflected once inside piles up at 42°, and is the rainbow."""

import enfilade as ef
from enfilade import flat, maths, sdf

CENTER, RADIUS, SUNWARD = (0.95, 0.1), 0.45, -36

# Rays that strike 86% of the way out are at the angle of minimum deviation, so they stay together.
height = RADIUS * ef.Slider("height", 0.86, min=0, max=0.99)
start = maths.rotate((-3, height), maths.radians(SUNWARD)) + CENTER

scene = flat.Scene(
    flat.Beam(start, SUNWARD, width=0.022, color=flat.BlackBody(6500), power=1.1),
    flat.Object(sdf.circle(RADIUS), flat.Glass("water"), CENTER),
    display="filmic",
)
