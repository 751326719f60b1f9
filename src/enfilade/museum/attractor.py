"""Lorenz's attractor: particles that NumPy moves, over a map of where they spend their time.

After Edward Lorenz (1963), who cut the equations of rising air down to three, and found that they
never repeat themselves.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import enfilade as ef
from enfilade.museum import _fittings as fittings

WIDTH, HEIGHT, DEPTH = 11.0, 5.6, 10.0
STEP, STEPS, FRAMES = 0.006, 5000, 10
TABLE = 0.42
EQUATIONS = r"""$\dot x = 10(y - x)$
$\dot y = x(28 - z) - y$
$\dot z = xy - \frac{8}{3} z$"""
States = NDArray[np.float64]  # the last axis is x, y and z


def velocity(states: States) -> States:
    x, y, z = states.T
    return np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]).T


def flow(states: States, steps: int) -> Iterator[States]:
    """By the midpoint method."""
    for _ in range(steps):
        yield states
        states = states + STEP * velocity(states + STEP / 2 * velocity(states))


def in_the_room(states: States) -> States:
    """Its wings are spread across the room, and its z is up."""
    x, y, z = states.T
    return np.column_stack([0.047 * (x + y), 0.9 + 0.058 * z, 0.047 * (x - y)])


# The particles follow each other along one orbit, so the end of their series joins its start.
orbit = np.array(list(flow(np.array([-8.0, 7, 27]), STEPS + 2000)))[2000:]
particles = ef.Series([in_the_room(states) for states in flow(orbit[::FRAMES], FRAMES)])
path = in_the_room(orbit)
hues = ef.colormap(path[:, 1], "plasma", (0.2, 3.5))

# The map is its outline laid flat, and raised by the time that is spent at each place.
across, up = np.linspace(-2.3, 2.3, 72), np.linspace(3.8, 1, 40)
near_x, near_y = (
    np.exp(-25 * (grid[:, None] - path[:, n]) ** 2) for n, grid in enumerate((across, up))
)
time_spent = near_y @ near_x.T
time_spent /= time_spent.max()
relief = ef.Heightfield(0.4 * time_spent, (4.4, 2.3), ef.colormap(time_spent, "GnBu_r"))

exhibit = ef.Group(
    ef.Object(ef.Lines(path[::2], 0.006, hues[::2]), ef.Unlit(0.8), shadows=False),
    ef.Object(ef.Points(particles, 0.021), ef.Unlit((3, 2.4, 1.5)), shadows=False),
    ef.Object(relief, ef.Diffuse(0.9), position=(0, TABLE + 0.01, 0)),
    fittings.block((4.6, 0.08, 2.5), (0, TABLE - 0.08, 0), fittings.WALNUT),
    fittings.block((4.3, TABLE - 0.08, 2.2), (0, 0, 0)),
    ef.ColorBar("GnBu_r", (0, 1), "time spent", position=(3, 2.2, 0), size=1.4, color="white"),
    ef.Label(EQUATIONS, (-3.4, 2.4, -0.4), 0.21, "white"),
    ef.SpotLight(
        (-2, 4.9, 2.4), 1, 16, radius=0.1, target=(0, 0.4, 0), angle=62, softness=0.7, baked=True
    ),
    ef.Placard(
        "Data in motion",
        "Five hundred particles follow Lorenz's equations. A Python generator moves them, and each "
        "array that it yields is a frame. None can be foretold for long, yet together they keep "
        "one shape. The landscape is a second array: the time that they spend at each place.",
        controls="Space stops the clock. Comma and full stop then step it.",
        credit="After Edward Lorenz",
        file="enfilade/museum/attractor.py",
        position=(-1.6, 0, 1.75),
        rotation=(0, 30, 0),
        scale=0.8,
    ),
    rotation=(0, 180, 0),  # to face the door
)

scene = ef.Room(
    exhibit,
    name="Attractor",
    size=(WIDTH, HEIGHT, DEPTH),
    walls="#46558c",
    trim="#c9cbd8",
    daylight=0.95,
    axis=(0, -3),
    camera=ef.Camera((-0.1, 1.9, -4.6), (0, 2, 0), fov=60),
    **fittings.LOOK,
)
