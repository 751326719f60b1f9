"""Cell noise and Perlin's gradient noise in NumPy: 3D points go in, and one number each comes out.

Both are built on an integer hash of the lattice cell, which every GPU computes exactly, and not on
fract(sin(x)), which differs between devices. `noise.wgsl` has the same functions for shaders.
"""

from itertools import product
from math import prod

import numpy as np

from enfilade.arrays import Array


def _hash(x: Array) -> Array:
    """Chris Wellons's "lowbias32"."""
    x = (x ^ (x >> 16)) * np.uint32(0x7FEB352D)
    x = (x ^ (x >> 15)) * np.uint32(0x846CA68B)
    return x ^ (x >> 16)


def _axes(vectors: Array) -> list[Array]:
    return [np.ascontiguousarray(vectors[..., axis : axis + 1]) for axis in range(3)]


def _integer(cell: Array) -> Array:
    return np.nan_to_num(cell).clip(-2e9, 2e9).astype(np.int32).view(np.uint32)


def _hash_cell(x: Array, y: Array, z: Array) -> Array:
    # Three large primes, from xxHash, spread neighbouring cells far apart.
    mixed = x * np.uint32(0x9E3779B1) + y * np.uint32(0x85EBCA77) + z * np.uint32(0xC2B2AE3D)
    return _hash(mixed + 1)


def random_cell(point: Array) -> Array:
    """From 0 up to 1, made of the 24 bits that a float32 holds exactly."""
    return (_hash_cell(*_axes(_integer(np.floor(point)))) >> 8) / 2.0**24


def gradient_noise(point: Array) -> Array:
    """Ken Perlin's noise (1985, 2002): random gradients at a cell's corners, blended smoothly."""
    # Along each axis, the cell's two sides: where each is, the offset from it, and its weight.
    sides = []
    for along in _axes(point):
        cell = np.floor(along)
        t = along - cell
        fade = t * t * t * (t * (6 * t - 15) + 10)  # the quintic 6t⁵ − 15t⁴ + 10t³
        sides.append([(_integer(cell), t, 1 - fade), (_integer(cell + 1), t - 1, fade)])
    total = np.zeros((*point.shape[:-1], 1))
    for corner in product(*sides):
        cells, offsets, weights = zip(*corner, strict=True)
        # Ten bits of the hash for each axis, as a number from −1 to 1.
        bits = _hash_cell(*cells)
        gradient = (((bits >> shift) & 1023) / 511.5 - 1 for shift in (0, 10, 20))
        total += prod(weights) * sum(map(np.multiply, gradient, offsets))
    return total
