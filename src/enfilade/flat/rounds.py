"""How many bounces light is followed for, and how `scatter` divides them into rounds.

A few rays can go on far longer than the rest, as in a fibre. So after some number of bounces only
half of them are followed, with twice the power; after twice as many a quarter; and so on. That is
Russian roulette, in which the survivors are picked evenly.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array

MOST_BOUNCES = 65_535
FULL_BOUNCES = 256  # for which every ray is followed
_FEWEST_RAYS = 64
_MOST_UNWATCHED = 8192


class Round(NamedTuple):
    first: int  # bounce
    bounces: int
    rays: int

    @property
    def end(self) -> int:
        return self.first + self.bounces

    def packed(self) -> Array:
        """`Round` in segments.wgsl."""
        return np.array([*self, 0], np.uint32)


def rays_at(bounce: int, rays: int) -> int:
    """How many of a batch's rays are still followed."""
    return max(rays >> (bounce // FULL_BOUNCES).bit_length(), min(rays, _FEWEST_RAYS))


def fixed_rounds(rays: int, bounces: int) -> Iterator[Round]:
    """For a player that cannot ask whether any ray is left, such as a page."""
    first = 0
    while first < (end := min(bounces + 1, _MOST_UNWATCHED)):
        count = min(max(first, FULL_BOUNCES), end - first)
        yield Round(first, count, rays_at(first, rays))
        first += count
