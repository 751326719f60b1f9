"""Four-legged walkers, on a circle. Each looks along its own +z.

The gait is procedural: each foot's position is a formula of the time, and two-bone inverse
kinematics finds the knee. The neck, head and guns are a chain of joints, by forward kinematics.
Each walker does what the one ahead did LOOP seconds before, and so the scene repeats.
"""

import math
from collections.abc import Callable, Sequence

import enfilade as ef
from enfilade import maths
from enfilade.animation import Life, joint, knee, look_at, spawn
from enfilade.maths import Expr
from enfilade.museum._fittings import BALL
from enfilade.museum.hoth.parts import DARK, ball, box, cone, rod

COUNT, LOOP = 5, 32.0
ROUND = COUNT * LOOP  # seconds for the circle, at a metre a second
RADIUS = ROUND / math.tau
CYCLE, SWING = ROUND / 41, 0.23  # seconds for a stride; and the fraction that a foot is lifted
HIP, BONE, ANKLE = 6.9, 3.05, 1.15
NECK, HEAD = (0, 8.5, 3.9), (0, 8.5, 5.5)
GUNS = (0, 7.6, 6.8)

Aim = Callable[[Expr], Expr]  # from a time to the degrees to the left and up, and whether to fire


def place(time: Expr | float, ahead: float = 0, left: float = 0, up: Expr | float = 0) -> Expr:
    """A point that goes round with the first walker."""
    x, z = maths.rotate((RADIUS - left, 0), -(time + ahead) / RADIUS)
    return maths.vec3(x, up, z)


def heading(position: Expr) -> Expr:
    return maths.vec3(position.z, 0, -position.x)


def along_track(*nodes: ef.Group, position: Expr, name: str = "") -> ef.Group:
    return look_at(*nodes, position=position, target=position + heading(position), name=name)


def foot_of(time: Expr, ahead: float, left: float, phase: float) -> Expr:
    """A foot stands for three quarters of a cycle, and then hurries one stride on."""
    cycles = time / CYCLE + phase
    swing = maths.smoothstep(0, SWING, maths.fract(cycles))
    when = CYCLE * (maths.floor(cycles) + swing - phase - (1 - SWING) / 2)
    return place(when, ahead, left, 0.9 * maths.sin(maths.pi * swing) ** 2)


def leg(time: Expr, ahead: float, left: float, phase: float, bob: Expr) -> list[ef.Group]:
    foot, hip = foot_of(time, ahead, left, phase), place(time, ahead, left, HIP + bob)
    ankle, forward = foot + (0, ANKLE, 0), heading(hip)
    middle = knee(hip, ankle, BONE, BONE, forward)
    return [
        look_at(THIGH, position=hip, target=middle, up=forward),
        look_at(SHIN, position=middle, target=ankle, up=forward),
        along_track(ef.Group(FOOT), position=foot, name="foot"),
    ]


def jointed(
    aim: Expr, neck: Sequence[ef.Object], head: Sequence[ef.Object], guns: Sequence[ef.Object]
) -> ef.Group:
    """The neck and the head share the turn, and the head and the guns the tilt."""
    left, up, _ = aim
    lifted = joint(guns, angle=-0.4 * up, pivot=GUNS)
    nodding = joint(head, lifted, angle=-0.6 * up, pivot=HEAD)
    turned = joint(nodding, angle=0.6 * left, axis=(0, 1, 0), pivot=HEAD)
    return joint(neck, turned, angle=0.4 * left, axis=(0, 1, 0), pivot=NECK)


def walker(time: Expr, aim: Aim) -> ef.Group:
    sway = maths.tau * time / CYCLE
    bob = 0.06 * maths.sin(4 * sway)  # once for each footfall
    front = jointed(aim(time), *FRONT)
    body = joint(BODY, front, angle=1.2 * maths.sin(sway), axis=(0, 0, 1), pivot=(0, HIP, 0))
    # Like an elephant: left hind, left fore, right hind, right fore.
    corners = [(-2.5, 1.7), (2.5, 1.7), (-2.5, -1.7), (2.5, -1.7)]
    return ef.Group(
        along_track(body, position=place(time, up=bob)),
        *(leg(time, *corner, -n / 4, bob) for n, corner in enumerate(corners)),
    )


def glance(time: Expr) -> Expr:
    turns = maths.tau * time / ROUND
    return maths.vec3(24 * maths.sin(10 * turns), 7 * maths.sin(18 * turns) - 4, 0)


def bolts(aim: Aim) -> ef.Group:
    """Each flies on along the line of a gun as that was at its birth. Bloom makes them glow."""
    glow = ef.Unlit(
        lambda s: maths.mix((25, 0.1, 0.1), (220, 5, 2), maths.dot(s.normal, s.view) ** 6)
    )

    def bolt(life: Life) -> ef.Group:
        when = in_battle(life.born)
        start = maths.vec3(life.number % 2 * 0.9 - 0.45, 0, 3 + 36 * life.age) + GUNS
        size = aim(when).z * maths.vec3(0.15, 0.15, 1.7)
        streak = ef.Object(BALL, glow, position=start, scale=size, shadows=False)
        return along_track(jointed(aim(when), [], [], [streak]), position=place(when))

    return spawn(bolt, rate=5, lifetime=1.2, period=LOOP)


def in_battle(time: Expr, period: float = LOOP) -> Expr:
    """The time of whichever walker is nearest to where the first one begins."""
    return (time + period / 2) % period - period / 2


BODY = [
    box((3.0, 3.5, 3.4), (0, 9.2, 0)),
    box((2.7, 2.8, 2.7), (0, 8.85, 2.7), turn=(8, 0, 0)),
    box((2.7, 2.8, 2.9), (0, 8.85, -2.8), turn=(-10, 0, 0)),
    box((1.8, 0.9, 6.4), (0, 7.1, 0), DARK),
    box((3.16, 1.3, 1.9), (0, 9.0, 0), (0.7, 0.7, 0.72)),
    *(rod(0.5, 3.3, "x", (0, HIP, z), DARK) for z in (-2.5, 2.5)),
]
# The neck, the head and the guns.
FRONT = (
    [
        rod(0.62, 2.0, "z", (0, 8.5, 4.7), DARK),
        rod(0.76, 0.3, "z", (0, 8.5, 4.6)),
    ],
    [
        box((1.9, 1.7, 1.7), (0, 8.6, 6.1)),
        box((1.6, 1.25, 1.5), (0, 8.4, 7.4), turn=(12, 0, 0)),
        ef.Object(ef.Box((1.2, 0.16, 0.2)), ef.Unlit((1.6, 0.05, 0.03)), position=(0, 8.62, 8.14)),
        *(ball(0.45, (x, 8.55, 6.3), DARK) for x in (-0.9, 0.9)),
        *(rod(0.07, 1.8, "z", (x, 8.55, 7.2), DARK) for x in (-1.12, 1.12)),
    ],
    [
        rod(radius, length, "z", (x, 7.6, 6.4 + length / 2), DARK)
        for x in (-0.45, 0.45)
        for radius, length in ((0.19, 1.5), (0.1, 2.8))
    ],
)
THIGH = [rod(0.72, 0.62, "x", (0, 0, 0)), box((0.44, 0.95, BONE), (0, 0, BONE / 2))]
SHIN = [rod(0.6, 0.66, "x", (0, 0, 0), (0.6, 0.6, 0.62)), box((0.4, 0.74, BONE), (0, 0, BONE / 2))]
FOOT = [
    rod(1.0, 0.5, "y", (0, 0.25, 0)),
    cone(0.92, 1.0, "y", (0, 1.0, 0)),
    rod(0.4, 0.8, "x", (0, ANKLE, 0), DARK),
    box((0.55, 0.26, 2.8), (0, 0.13, 0), DARK),
]
