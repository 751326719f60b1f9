"""Sampling the image plane: the low-discrepancy pattern at which each pixel is supersampled.

A count goes in, and out come that many offsets within the pixel.
"""

import numpy as np

from enfilade.arrays import Array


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
