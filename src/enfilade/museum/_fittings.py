"""What the museum's rooms have in common: the afternoon sun, stone, furniture and the look."""

from typing import Any

import numpy as np

import enfilade as ef
from enfilade import maths

LOOK: dict[str, Any] = {"display": "filmic", "bloom": 0.04}
SUN = ef.SunLight((0.8, -0.52, -0.3), (1, 0.84, 0.62), 3.2)
LAMPLIGHT = (1, 0.82, 0.6)
STONE, WALNUT = ef.Diffuse("#e9e1d0"), ef.Phong("#4a2f1e", specular=0.15, shininess=30)
GILT = ef.Phong("#c99a3c", specular=(0.8, 0.6, 0.3), shininess=25)


def west_windows(width: float, *places: float) -> list[ef.Window | ef.SunLight]:
    """At some z, in a room of this width; and the sun that shines through them."""
    return [*(ef.Window((-width / 2, 1.05, z), (1.6, 3.5)) for z in places), SUN]


def block(size: tuple[float, float, float], foot: Any, material: ef.Material = STONE) -> ef.Object:
    """A box that stands on a point."""
    return ef.Object(ef.Box(size), material, position=np.add(foot, (0, size[1] / 2, 0)))


def plinth(width: float, height: float, x: float, z: float) -> ef.Group:
    return ef.Group(
        block((width, 0.14, width), (x, 0, z)),
        block((width - 0.12, height - 0.22, width - 0.12), (x, 0.14, z)),
        block((width, 0.08, width), (x, height - 0.08, z)),
    )


def bench(x: float, z: float, turn: float = 0) -> ef.Group:
    return ef.Group(
        block((1.7, 0.09, 0.5), (0, 0.4, 0), ef.Phong("#7d2a26", 0.1, 12)),
        block((1.76, 0.06, 0.54), (0, 0.34, 0), WALNUT),
        [block((0.1, 0.34, 0.46), (side, 0, 0), WALNUT) for side in (-0.7, 0.7)],
        position=(x, 0, z),
        rotation=(0, turn, 0),
    )


def revolved(*profile: tuple[float, float]) -> ef.Mesh:
    """A surface of revolution: a profile of (radius, height) points, turned about y."""
    radii, heights = np.transpose(profile)[..., None]
    lengths = np.cumsum([0, *np.linalg.norm(np.diff(profile, axis=0), axis=1)])
    u, v = np.meshgrid(np.linspace(0, 1, 25), lengths)
    angles = 2 * np.pi * (u % 1)
    points = np.dstack([radii * np.sin(angles), heights + 0 * u, radii * np.cos(angles)])
    index = np.arange(u.size).reshape(u.shape)
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
    uvs = np.dstack([u, v]).reshape(-1, 2)
    return ef.Mesh(points.reshape(-1, 3), quads.reshape(-1, 4), uvs=uvs).smoothed(30)


def cone(radius: float, height: float) -> ef.Mesh:
    """Of few triangles, for a room that is drawn many times over. It stands on the origin."""
    return revolved((0, 0), (radius, 0), (0.002, height))


BALL = revolved(*((np.sin(a).round(6), -np.cos(a)) for a in np.linspace(0, np.pi, 6))).smoothed(90)


def chequer(point: maths.Expr, footprint: maths.Expr, tile: float) -> maths.Expr:
    """0 or 1, antialiased by a box filter as wide as the pixel's footprint."""
    waves = abs(maths.fract(point / (2 * tile) + 0.25) - 0.5) - 0.25
    a, b = maths.clamp(waves * 4 * tile / (footprint + 1e-4), -1, 1)
    return 0.5 + 0.5 * a * b


def diagonal_tiles(s: ef.SurfacePoint, tile: float) -> maths.Expr:
    x, _, z = s.position
    return chequer(maths.vec2(x + z, x - z), s.footprint.x + s.footprint.z, tile * 2**0.5)
