"""The plain way to compute 2D light, in Numba: the baseline for `flat_light.py`.

Each pixel jitters a square grid of points, and from each sends a ray into each slice of the circle.
A ray marches the whole scene's distance.
"""

import math

import numba
import numpy as np

from enfilade.arrays import Array

Size = tuple[int, int]
STEPS, RANGE, NEAR, RESTART = 100, 5.0, 1e-4, 1e-3
jit = numba.njit(fastmath=True, inline="always")


@jit
def nearest_disc(discs: Array, x: float, y: float) -> tuple[float, int]:
    best, which = 1e9, 0
    for n in range(len(discs)):
        distance = math.sqrt((x - discs[n, 0]) ** 2 + (y - discs[n, 1]) ** 2) - discs[n, 2]
        if distance < best:
            best, which = distance, n
    return best, which


@jit
def point_in(size: Size, row: int, column: int, point: int, side: int) -> tuple[float, float]:
    x = column + (point % side + np.random.random()) / side
    y = row + (point // side + np.random.random()) / side
    return (2 * x - size[0]) / size[1], 1 - 2 * y / size[1]


@jit
def direction_in(piece: int, directions: int) -> tuple[float, float]:
    angle = 2 * math.pi * (piece + np.random.random()) / directions
    return math.cos(angle), math.sin(angle)


@jit
def disc_met(discs: Array, x: float, y: float, dx: float, dy: float) -> int:
    t = 0.0
    for _ in range(STEPS):
        distance, which = nearest_disc(discs, x + t * dx, y + t * dy)
        if distance < NEAR:
            return which
        t += distance
        if t > RANGE:
            break
    return len(discs)


@numba.njit(fastmath=True, parallel=True)
def among_discs(size: Size, side: int, directions: int, discs: Array, lights: Array) -> Array:
    """`lights` has each disc's RGB, and then the ambient light's."""
    picture = np.zeros((size[1], size[0], 3))
    for row in numba.prange(size[1]):
        for column, point in np.ndindex(size[0], side * side):
            x, y = point_in(size, row, column, point, side)
            for piece in range(directions):
                dx, dy = direction_in(piece, directions)
                found = disc_met(discs, x, y, dx, dy)
                for channel in range(3):
                    picture[row, column, channel] += lights[found, channel]
    return picture / (side * side * directions)


@jit
def nearest_side(sides: Array, x: float, y: float) -> tuple[float, int]:
    best, which = -1e9, 0
    for n in range(len(sides)):
        distance = x * sides[n, 0] + y * sides[n, 1] - sides[n, 2]
        if distance > best:
            best, which = distance, n
    return best, which


@jit
def follow(
    x: float, y: float, dx: float, dy: float, sides: Array, index: float, slit: tuple
) -> tuple[float, float]:
    """The radiance that a ray finds, as shares of the slit's and of the ambient light's."""
    weight = 1.0
    for _ in range(16):
        side = 1.0 if nearest_side(sides, x, y)[0] > 0 else -1.0
        t, distance, which = 0.0, 1.0, 0
        for _ in range(STEPS):
            distance, which = nearest_side(sides, x + t * dx, y + t * dy)
            if side * distance < NEAR or t > RANGE:
                break
            t += side * distance
        sx, sy, ax, ay, half, cosine = slit
        facing = -(dx * ax + dy * ay)
        if facing > cosine:
            met = ((x - sx) * ax + (y - sy) * ay) / facing
            across = (x + met * dx - sx) * ay - (y + met * dy - sy) * ax
            if met > 0 and abs(across) < half and (met < t or side * distance >= NEAR):
                return weight / facing, weight
        if side * distance >= NEAR:
            break
        nx, ny, ratio = side * sides[which, 0], side * sides[which, 1], index**side
        here = -(dx * nx + dy * ny)
        there = math.sqrt(max(1 - (1 - here * here) / ratio**2, 0))
        s, p = (
            (here - ratio * there) / (here + ratio * there),
            (ratio * here - there) / (ratio * here + there),
        )
        x, y = x + t * dx, y + t * dy
        if np.random.random() < (s * s + p * p) / 2:
            dx, dy = dx + 2 * here * nx, dy + 2 * here * ny
        else:
            dx, dy = (
                dx / ratio + (here / ratio - there) * nx,
                dy / ratio + (here / ratio - there) * ny,
            )
            nx, ny, weight = -nx, -ny, weight / ratio
        x, y = x + RESTART * nx, y + RESTART * ny
    return 0.0, weight


@numba.njit(fastmath=True, parallel=True)
def through_prism(
    size: Size,
    directions: int,
    sides: Array,
    slit: tuple,
    indices: Array,
    slit_colors: Array,
    ambient_colors: Array,
) -> Array:
    """The last three have a row for each wavelength."""
    picture = np.zeros((size[1], size[0], 3))
    for row in numba.prange(size[1]):
        for column, point in np.ndindex(size[0], 4):
            x, y = point_in(size, row, column, point, 2)
            for piece in range(directions):
                dx, dy = direction_in(piece, directions)
                band = np.random.randint(len(indices))
                beam, ambient = follow(x, y, dx, dy, sides, indices[band], slit)
                for c in range(3):
                    seen = beam * slit_colors[band, c] + ambient * ambient_colors[band, c]
                    picture[row, column, c] += seen
    return picture / (4 * directions)
