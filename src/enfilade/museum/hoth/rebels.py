"""Two ships that circle a walker's head, and troopers who run from it.

The ships face along their path by a look-at transform. The troopers are a particle system.
"""

import enfilade as ef
from enfilade import maths
from enfilade.animation import Life, joint, look_at, spawn
from enfilade.maths import Expr
from enfilade.museum._fittings import BALL
from enfilade.museum.hoth.parts import DARK, ball, box, cone, rod
from enfilade.museum.hoth.walkers import HEAD, LOOP, ROUND, along_track, glance, in_battle, place

LAP, RADIUS = 8.0, 14.0  # seconds and metres
ESCORT = 10.0  # seconds before and after the middle of a battle
WHITE, ORANGE, KHAKI = (2.3, 2.2, 2.0), (2.6, 0.55, 0.08), (1.5, 0.85, 0.35)


def flight(time: Expr, number: Expr | int) -> Expr:
    """From the walker's head. The ships are half a lap apart."""
    angle = maths.tau * (time / LAP + number / 2)
    height = 2.2 + 1.8 * maths.sin(angle + 0.8)
    return maths.vec3(RADIUS * maths.sin(angle), height, RADIUS * maths.cos(angle))


def aim(time: Expr) -> Expr:
    """In battle, follow whichever ship is in front, and then swing back to meet the other."""
    x, y, z = flight(time, maths.round(2 * time / LAP))
    left = maths.degrees(maths.atan2(x, z))
    weight = maths.smoothstep(90, 45, abs(left))
    up = maths.degrees(maths.atan2(y, RADIUS))
    is_fighting = maths.smoothstep(ESCORT + 2, ESCORT, abs(in_battle(time, ROUND)))
    angles = maths.mix(glance(time).xy, maths.vec2(left, up) * weight, is_fighting)
    return maths.vec3(angles, (abs(left) < 50) & (is_fighting > 0.99))


def ship(number: int) -> ef.Group:
    """It keeps up with one walker, and then climbs, and falls back to meet the next."""
    time = (ef.time + ESCORT) % LOOP - ESCORT
    leaving = maths.smoothstep(ESCORT, LOOP - ESCORT, time)
    position, ahead = (flight(ef.time + lead, number) + HEAD for lead in (0, 0.1))
    circling = look_at(SHIP, position=position, target=ahead, roll=-38)
    climb = 5 * maths.sin(maths.pi * leaving) ** 2
    return along_track(circling, position=place(time - LOOP * leaving, up=climb))


def troopers() -> ef.Group:
    def trooper(life: Life) -> ef.Group:
        scatter = maths.vec3(life.random(0, -7, 7), 0, life.random(1, -7, 7))
        start = place(in_battle(life.born), ahead=7) + scatter
        direction = maths.normalize(start - place(in_battle(life.born), ahead=-6))
        # They climb out of the snow, and at last dive into it.
        sunk = 2 * (1 - maths.clamp(14 * maths.min(life.share, 1 - life.share))) ** 2
        pace = life.random(2, 2.6, 3.6)
        step = maths.sin(3.2 * pace * life.age)
        at = start + direction * pace * life.age + maths.vec3(0, 0.07 * abs(step) - sunk, 0)
        limbs = [
            joint(
                box(size, (side * x, top - size[1] / 2, 0), tint),
                angle=side * swing * step,
                pivot=(0, top, 0),
            )
            for size, x, top, swing, tint in LIMBS
            for side in (-1, 1)
        ]
        leaning = ef.Group(TORSO, limbs, rotation=(12, 0, 0))
        return look_at(leaning, position=at, target=at + direction)

    return spawn(trooper, rate=0.85, lifetime=8, seed=3, period=LOOP)


SHIP = [
    box((1.1, 0.6, 3.2), (0, 0, 0), WHITE),
    cone(0.5, 1.1, "z", (0, -0.03, 2.15), ORANGE),
    ball(0.44, (0, 0.25, 0.6), (0.08, 0.14, 0.25)),
    *(
        box((1.7, 0.14, 2.3), (side * 1.05, -0.08, -0.3), WHITE, (0, -side * 22, -side * 7))
        for side in (-1, 1)
    ),
    *(rod(0.24, 1.7, "z", (x, 0.16, -0.7), ORANGE) for x in (-1.1, 1.1)),
    *(rod(0.06, 2.2, "z", (x, 0.16, 1.1), DARK) for x in (-1.1, 1.1)),
    *(
        ef.Object(BALL, ef.Unlit((5, 12, 40)), position=(x, 0.16, -1.55), scale=0.2, shadows=False)
        for x in (-1.1, 1.1)
    ),
]
TORSO = [
    box((0.48, 0.66, 0.28), (0, 1.2, 0), KHAKI),
    box((0.36, 0.42, 0.2), (0, 1.26, -0.24), DARK),
    ball(0.17, (0, 1.7, 0.02), WHITE),
]
# A leg and an arm: size, distance from the middle, height of the joint, degrees of swing, tint.
LIMBS = [
    ((0.19, 0.9, 0.21), 0.13, 0.9, 42, (0.7, 0.5, 0.35)),
    ((0.13, 0.6, 0.14), 0.32, 1.48, -55, KHAKI),
]
