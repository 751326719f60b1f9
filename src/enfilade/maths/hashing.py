"""Cell noise and Perlin's gradient noise in NumPy: 3D points go in, and one number each comes out.

Both are built on an integer hash of the lattice cell, which every GPU computes exactly, and not on
fract(sin(x)), which differs between devices. `noise.wgsl` has the same functions for shaders.
"""

from itertools import product

import numpy as np

from enfilade.arrays import Array


def _hash(x: Array) -> Array:
    """Chris Wellons's "lowbias32"."""
    x = (x ^ (x >> 16)) * np.uint32(0x7FEB352D)
    x = (x ^ (x >> 15)) * np.uint32(0x846CA68B)
    return x ^ (x >> 16)


def _hash_cell(cell: Array) -> Array:
    integers = np.nan_to_num(cell).clip(-2e9, 2e9).astype(np.int32).view(np.uint32)
    x, y, z = (integers[..., axis : axis + 1] for axis in range(3))
    # Three large primes, from xxHash, spread neighbouring cells far apart.
    mixed = x * np.uint32(0x9E3779B1) + y * np.uint32(0x85EBCA77) + z * np.uint32(0xC2B2AE3D)
    return _hash(mixed + 1)


def random_cell(point: Array) -> Array:
    """From 0 up to 1, made of the 24 bits that a float32 holds exactly."""
    return (_hash_cell(np.floor(point)) >> 8) / 2.0**24


def gradient_noise(point: Array) -> Array:
    """Ken Perlin's noise (1985, 2002): random gradients at a cell's corners, blended smoothly."""
    cell = np.floor(point)
    offset = point - cell
    fade = offset**3 * (offset * (6 * offset - 15) + 10)  # the quintic 6t⁵ − 15t⁴ + 10t³
    total = np.zeros((*point.shape[:-1], 1))
    for corner in product((0, 1), repeat=3):
        # Ten bits of the hash for each axis, as a number from −1 to 1.
        bits = (_hash_cell(cell + corner) >> np.array([0, 10, 20], np.uint32)) & 1023
        gradient = bits / 511.5 - 1
        weight = np.where(corner, fade, 1 - fade).prod(axis=-1, keepdims=True)
        total += weight * (gradient * (offset - corner)).sum(axis=-1, keepdims=True)
    return total
