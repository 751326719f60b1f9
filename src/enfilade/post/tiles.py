"""Overlapping tiles, in which a pass that reads its neighbours gives what it would in one piece.

A tile is computed with an *apron*: a border as wide as the passes read, which is then thrown away.
"""

import math
from typing import NamedTuple


class Span(NamedTuple):
    """A tile's extent along one axis."""

    computed: range  # the picture's pixels that it covers, with its apron
    kept: slice  # those for which it is the source
    kept_in_tile: slice  # the same, counted from the tile's start


def spans(length: int, longest: int, apron: int = 0) -> list[Span]:
    """The fewest that keep at most `longest` pixels each. They are equally long, and inside."""
    step = math.ceil(length / math.ceil(length / longest))
    extent = min(step + 2 * apron, length)

    def span(start: int) -> Span:
        first, stop = min(max(start - apron, 0), length - extent), min(start + step, length)
        kept_in_tile = slice(start - first, stop - first)
        return Span(range(first, first + extent), slice(start, stop), kept_in_tile)

    return [span(start) for start in range(0, length, step)]
