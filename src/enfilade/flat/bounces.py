"""How many bounces light is followed for, and the ranges of them that `scatter` traces at a time.

A few paths can go on far longer than the rest, as in a fibre. So after some number of bounces only
half of them are followed, with twice the power; after twice as many a quarter; and so on. That is
Russian roulette, with the survivors picked evenly.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array

MAX_BOUNCES = 65_535
FULL_BOUNCES = 256  # for which every ray is followed
_MIN_RAYS = 64
_MAX_FIXED_BOUNCES = 8192


class BounceRange(NamedTuple):
    first: int
    bounces: int
    rays: int

    @property
    def end(self) -> int:
        return self.first + self.bounces

    def packed(self) -> Array:
        """`BounceRange` in segments.wgsl."""
        return np.array([*self, 0], np.uint32)


def rays_at(bounce: int, rays: int) -> int:
    """How many of a batch's rays are still followed."""
    return max(rays >> (bounce // FULL_BOUNCES).bit_length(), min(rays, _MIN_RAYS))


def fixed_ranges(rays: int, bounces: int) -> Iterator[BounceRange]:
    """For a player that cannot ask whether any ray is left, such as a page."""
    first = 0
    while first < (end := min(bounces + 1, _MAX_FIXED_BOUNCES)):
        count = min(max(first, FULL_BOUNCES), end - first)
        yield BounceRange(first, count, rays_at(first, rays))
        first += count
