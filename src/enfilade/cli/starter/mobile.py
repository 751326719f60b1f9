"""Beads that circle a golden ball."""

import enfilade as ef
from enfilade import maths


def bead(number: int) -> ef.Group:
    ball = ef.Object(ef.Sphere(0.16), ef.Phong(maths.palette(number / 9)), position=(0.8, 0, 0))
    return ef.Group(ball, rotation=(0, 40 * (number + ef.time), 25))


scene = ef.Scene(ef.Object(ef.Sphere(0.45), ef.Phong("goldenrod")), [bead(n) for n in range(9)])
