"""Sampling the image plane: the tiles that a picture is cut into, and the low-discrepancy pattern
of offsets at which each pixel is supersampled.
"""

import math

import numpy as np

from enfilade.arrays import Array


def tile_size(size: tuple[int, int], largest: int) -> tuple[int, int]:
    """The size of the fewest equal tiles that cover a picture, with no side over `largest`."""
    width, height = size
    columns, rows = math.ceil(width / largest), math.ceil(height / largest)
    return math.ceil(width / columns), math.ceil(height / rows)


def pixel_offsets(count: int) -> Array:
    """(count, 2): evenly spread places in the unit square. A single one is its centre.

    Hammersley's points, one to each row and column. Flipping every other bit turns the set off
    the diagonal: four samples become the rotated grid that GPUs use.
    """
    index = np.arange(count)
    bits = max((count - 1).bit_length(), 1)
    reversed_bits = sum((index >> bit & 1) << (bits - 1 - bit) for bit in range(bits))
    rank = np.argsort(np.argsort(reversed_bits ^ (0x55555555 % (1 << bits))))
    return (np.stack([index, rank], axis=1) + 0.5) / count
