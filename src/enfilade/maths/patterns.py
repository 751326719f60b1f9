"""The building blocks of procedural textures: cell noise, Perlin noise, fBm and cosine palettes.

The noises take a point of one to three dimensions, and give a number. A palette takes a number, and
gives a colour.
"""

from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Value, apply, lift
from enfilade.maths.functions import cos, tau, vec3


def _as_vec3(point: Value) -> Expr:
    point = lift(point)
    if point.size > 3:
        raise SceneError("Noise takes a number, or a vector of 2 or 3. Pick some, as in v.xyz.")
    return vec3(point, *[0] * (3 - point.size))


def random(point: Value) -> Expr:
    """A number from 0 up to 1 that is the same all over a unit cell, and differs in the next."""
    return apply("random", _as_vec3(point))


def noise(point: Value) -> Expr:
    """Perlin noise, with features about 1 apart. It is within ±1, and mostly within ±0.5."""
    return apply("noise", _as_vec3(point))


def fbm(point: Value, octaves: int = 4) -> Expr:
    """Fractal Brownian motion, like clouds or rock: octaves of noise, each half the last."""
    if not isinstance(octaves, int) or not 1 <= octaves <= 16:
        raise SceneError(f"octaves must be a plain whole number from 1 to 16, got {octaves!r}.")
    point = _as_vec3(point)
    total = noise(point)
    for n in range(1, octaves):
        # Noise is zero at the corners of its cells. The shift keeps the octaves' corners apart.
        total += noise(point * 2**n + 0.37 * n) / 2**n
    return total


def palette(
    t: Value,
    middle: Value = 0.5,
    swing: Value = 0.5,
    frequency: Value = 1.0,
    phase: Value = (0.0, 0.33, 0.67),
) -> Expr:
    """Íñigo Quílez's cosine palette: `middle + swing × cos 2π(frequency × t + phase)`."""
    return vec3(cos(tau * (lift(t) * frequency + phase)) * swing + middle)
