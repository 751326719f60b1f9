"""The geometry of a latitude-longitude panorama: its pixels' directions and solid angles.

Pixels near the poles cover less of the sphere, so every sum over a panorama is weighted.
"""

import math

import numpy as np

from enfilade.arrays import Array


def panorama_directions(height: int, width: int, rotation: float = 0) -> Array:
    """(height, width, 3): the direction in which each pixel of a panorama is seen."""
    rows, columns = np.arange(height)[:, None], np.arange(width)
    return directions_of(rows, columns, (height, width), rotation)


def directions_of(rows: Array, columns: Array, shape: tuple[int, ...], rotation: float) -> Array:
    down = np.pi * (rows + 0.5) / shape[0]
    turn = 2 * np.pi * ((columns + 0.5) / shape[1] - 0.5) - np.radians(rotation)
    parts = np.sin(down) * np.sin(turn), np.cos(down), -np.sin(down) * np.cos(turn)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)


def solid_angles(height: int, width: int) -> Array:
    """(height, 1): that of one pixel in each row."""
    return -np.diff(np.cos(np.linspace(0, np.pi, height + 1)))[:, None] * (2 * np.pi / width)


def resampled(pixels: Array, height: int, width: int) -> Array:
    """A panorama of (rows, columns, channels) at another size, with the same light from each side.

    Each new pixel is the mean over the solid angle that it covers.
    """
    edges = (-np.cos(np.linspace(0, np.pi, n + 1)) for n in (len(pixels), height))
    pixels = np.tensordot(_overlaps(*edges), pixels, 1)
    edges = (np.linspace(0, 1, n + 1) for n in (pixels.shape[1], width))
    return np.asarray(_overlaps(*edges) @ pixels)


def halved(pixels: Array) -> Array:
    """The same for half the size, in little memory: each two rows and columns become one."""
    for axis, weights in enumerate((solid_angles(len(pixels), 1)[:, 0], np.ones(pixels.shape[1]))):
        count = math.ceil(len(weights) / 2)
        starts = np.arange(count) * len(weights) // count
        weights = np.expand_dims(weights.astype(np.float32), (1 - axis, 2))
        sums = np.add.reduceat(pixels * weights, starts, axis)
        pixels = sums / np.add.reduceat(weights, starts, axis)
    return pixels


def _overlaps(old: Array, new: Array) -> Array:
    """From the edges of two sets of intervals: the share of each new one that each old one has."""
    lengths = np.minimum(new[1:, None], old[1:]) - np.maximum(new[:-1, None], old[:-1])
    return np.asarray(lengths.clip(0) / np.diff(new)[:, None], np.float32)
