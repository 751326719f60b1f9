"""Cameras that meet portals, with where each must be: worked out on paper, not by Enfilade.

Each entry is a scene, and a list of (time, settings, space, position).
"""

import numpy as np

import enfilade as ef
from enfilade import animation, maths

t = ef.time
BACK = (0, 180, 0)


def looking_ahead(z, x=0, y=0, **lens):
    return ef.Camera((x, y, z), (x, y, z - 1), **lens)


def aside(camera, entry=None, exit=None):
    """What goes to z = −d behind the entry is at (50, 0, d)."""
    portal = ef.Portal(entry or ef.Opening(2), exit or ef.Opening(2, (50, 0, 0)))
    return ef.Scene(portal, camera=camera)


def corridor(camera, roll=0):
    """From z = 2 to z = −2, for ever."""
    ends = ef.Opening(2, (0, 0, -2)), ef.Opening(2, (0, 0, 2), (0, 180, roll))
    return ef.Scene(ef.Portal(*ends), camera=camera)


def wrapped(z):
    return (z + 2) % 4 - 2


def at(*places):
    return [(time, {}, 0, place) for time, place in places]


def in_a_row():
    """Halved and turned to +x by the first portal, and then made three times as large."""
    last = ef.Scene()
    second = ef.Portal(ef.Opening(1, (12, 0, 0), (0, -90, 0)), ef.Opening(3, (0, 5, 0), BACK, last))
    exit = ef.Opening(1, (10, 0, 0), (0, 90, 0), ef.Scene(second))
    return aside(looking_ahead(2 - t, y=0.2, orthographic=True, height=2), exit=exit)


def museum():
    rooms = [ef.Room(name=name, size=(6, 4, 6)) for name in "abc"]
    return ef.Museum(rooms, plan=[["c"], ["b"], ["a"]], camera=looking_ahead(-t, y=1.6))


def circling(time):
    angle = np.radians(-45 + 45 * time)
    return np.array([5 * np.sin(angle), 0, 5 * np.cos(angle)])


slider = ef.Slider("z", 2, min=-9, max=9)
speed = ef.Slider("speed", 1, min=0, max=9)
spot = ef.Variable("spot", (0, 0, -3))
cut = animation.keyframes({0: 3, 1: 1, 2: -1, 3: -2}, ["linear", "step", "linear"])
there_and_cut = animation.keyframes({0: 1, 2: -1, 2.3: 5}, ["linear", "step"])
shake = 0.01 * maths.random(maths.floor(20 * t))
line = animation.Spline([(0, 0, 2), (0, 0, -6)])
views = {0: looking_ahead(2), 2: looking_ahead(-2), 4: looking_ahead(2)}

JOURNEYS = {
    "straight": (
        aside(looking_ahead(2 - t, x=0.3)),
        at((3, (49.7, 0, 1)), (2, (0.3, 0, 0)), (2 + 1e-6, (49.7, 0, 1e-6)), (-5, (0.3, 0, 7)))
        + at((1e6, (49.7, 0, 1e6 - 2))),
    ),
    "from the plane": (aside(looking_ahead(-t)), at((0, (0, 0, 0)), (0.01, (50, 0, 0.01)))),
    "beside": (aside(looking_ahead(2 - t, x=1.01)), at((3, (1.01, 0, -1)))),
    "starting behind": (aside(looking_ahead(-1 - t)), at((3, (0, 0, -4)), (-3, (0, 0, 2)))),
    "from the back": (aside(looking_ahead(t - 2)), at((3, (0, 0, 1)))),
    "before time 0": (aside(looking_ahead(t + 2)), at((-3, (50, 0, 1)), (-1e6, (50, 0, 1e6 - 2)))),
    "a cut": (aside(looking_ahead(cut)), at((2, (0, 0, -1)), (2.5, (0, 0, -1.5)))),
    "a cut after a crossing": (
        aside(looking_ahead(there_and_cut)),
        at((2.3 - 1e-9, (50, 0, 1)), (2.3, (0, 0, 5)), (9, (0, 0, 5))),
    ),
    "a shake is no cut": (
        aside(ef.Camera((0, shake * (t < 2.9), 2 - t), (0, 0, 1 - t))),
        at((3, (50, 0, 1))),
    ),
    "a loop": (
        aside(looking_ahead(2 - t % 3.3)),
        at(*((3.3 * n + 3, (50, 0, 1)) for n in (0, 1, -1, -2, 300_000, -300_000)))
        + at(*((3.3 * n + 1, (0, 0, 1)) for n in (1, -1, 300_000))),
    ),
    "wrapped by its author": (
        corridor(looking_ahead(2 - t % 4)),
        at((4, (0, 0, 2)), (5, (0, 0, 1)), (-1, (0, 0, -1))),
    ),
    "fly": (aside(animation.fly(line, 8)), at((5, (50, 0, 3)), (1e6, (50, 0, 6)))),
    "there and back": (
        aside(animation.tour(views, loop=True)),
        at((2, (50, 0, 2)), (4, (0, 0, 2)), (1e6 + 2, (50, 0, 2)), (1e6, (0, 0, 2))),
    ),
    "orbit": (
        aside(
            animation.orbit(radius=5, height=0, seconds=8, start=-45),
            ef.Opening(2, (0, 0, 5), (0, -90, 0)),
            ef.Opening(2, (50, 0, 5), (0, 90, 0)),
        ),
        at((0.5, circling(0.5)), *((s, circling(s) + (50, 0, 0)) for s in (2, 8.5, 1e6 + 0.5))),
    ),
    "corridor": (
        corridor(looking_ahead(-t, y=0.1 * maths.sin(t))),
        at(*((s, (0, 0.1 * np.sin(s), wrapped(-s))) for s in (3, 77.7, -9, 1e6 + 0.5, -1e6 - 1))),
    ),
    "falling": (
        corridor(looking_ahead(-4.9 * t * t)),
        at(*((s, (0, 0, wrapped(-4.9 * s * s))) for s in (1, 25.1, 500.3))),
    ),
    "twisted corridor": (
        corridor(looking_ahead(-t, x=0.5), roll=90),
        at((8, (-0.5, 0, 0)), (16, (0.5, 0, 0)), (1e6 + 8, (-0.5, 0, 0))),
    ),
    "in a row": (in_a_row(), [(4, {}, 1, (11, 0.1, 0)), (8, {}, 2, (0, 5.3, -3))]),
    "museum": (museum(), [(4, {}, 1, (0, 1.6, 2.56)), (11, {}, 2, (0, 1.6, 2.12))]),
    "slider": (
        aside(looking_ahead(slider - t % 5)),
        [(0, {"z": -1}, 0, (50, 0, 1)), (0, {"z": 1}, 0, (0, 0, 1)), (6, {"z": -1}, 0, (50, 0, 2))],
    ),
    "speed": (
        aside(looking_ahead(2 - speed * t)),
        [(1, {"speed": 5}, 0, (50, 0, 3)), (1, {}, 0, (0, 0, 1))],
    ),
    "an entry that sweeps over it": (
        aside(looking_ahead(2 - t), ef.Opening(2, (0, 0, t * t))),
        at((0.9, (0, 0, 1.1)), (3, (50, 0, 2))),
    ),
    "an exit that moves": (
        aside(looking_ahead(2.1 - t), exit=ef.Opening(2, (50, t * t, 0))),
        at((3, (50, 2.1**2, 0.9))),
    ),
    "an entry that jumps over it": (
        aside(looking_ahead(2), ef.Opening(2, (0, 0, 4 * (t > 1.1)))),
        at((3, (0, 0, 2))),
    ),
    "an entry that a key has moved": (
        aside(looking_ahead(2 - t), ef.Opening(2, spot)),
        [(1, {"spot": (0, 0, 5)}, 0, (0, 0, 1)), (3, {"spot": (0, 0, 0)}, 0, (50, 0, 1))],
    ),
    "a portal that opens too late": (
        aside(
            looking_ahead(2 - t), ef.Opening(2 * (t > 2.5)), ef.Opening(2 * (t > 2.5), (50, 0, 0))
        ),
        at((3, (0, 0, -1))),
    ),
}


def tilted_through_a_portal(dip):
    """An orthographic camera crosses at time 2. It should see green, and never what is red."""
    z, red = 2 - ef.time, ef.Unlit((1, 0, 0))
    return ef.Scene(
        ef.Portal(ef.Opening(6), ef.Opening(3, (50, 0, 0))),
        ef.Object(ef.Rectangle(9), red, position=(0, 0, -2)),
        ef.Object(ef.Box((9, 9, 0.2)), red, position=(50, 0, -0.101)),
        ef.Object(ef.Rectangle(9), ef.Unlit((0, 1, 0)), position=(50, 0, 2)),
        camera=ef.Camera((0, 0, z), (0, -dip, z - 1), orthographic=True, height=1.4),
        background=0,
    )
