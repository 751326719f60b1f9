"""Label placement: each label takes the best of several places, given all that is already drawn.

This is the greedy method of map lettering. A place costs most if it covers another label or leaves
the frame, less for each line that crosses it, and a little for being further down the list.
"""

from collections.abc import Iterable

import numpy as np

from enfilade.arrays import Array
from enfilade.flat.diagrams.drawing import spans_within

_MAX_SEGMENTS = 20_000


class Placement:
    """Boxes are (2, 2): their low and high corners. Lengths are the page's."""

    def __init__(self, frame: Array, em: float, segments: Array) -> None:
        self._frame, self._em = frame, em
        self._boxes = np.zeros((0, 2, 2))
        self._segments = segments[:: 1 + len(segments) // _MAX_SEGMENTS]

    def place(self, size: Array, centers: Iterable[Array], avoids_lines: bool = True) -> Array:
        """The best of some centres for a label, whose place is then taken."""
        best, least = np.zeros((2, 2)), np.inf
        for rank, center in enumerate(centers):
            box = center + np.outer((-0.5, 0.5), size + 0.3 * self._em)
            if (cost := 0.03 * rank) >= least:
                break
            cost += 100 * self._covered(box) + (self.crossed(box) if avoids_lines else 0)
            if cost < least:
                best, least = box, cost
        self._boxes = np.concatenate([self._boxes, best[None]])
        return best.mean(axis=0)

    def _covered(self, box: Array) -> float:
        """In square ems: how much of it is on other labels, or outside the frame."""

        def shared(others: Array) -> float:
            sides = np.minimum(others[:, 1], box[1]) - np.maximum(others[:, 0], box[0])
            return float(sides.clip(0).prod(axis=1).sum())

        outside = np.ptp(box, axis=0).prod() - shared(self._frame[None])
        return (shared(self._boxes) + outside) / self._em**2

    def crossed(self, box: Array) -> float:
        """1 if any line is within it, and their length in ems."""
        starts, ends = self._segments[:, 0], self._segments[:, 1]
        enters, leaves = spans_within(box, starts, ends)
        length = float((leaves - enters).clip(0) @ np.hypot(*(ends - starts).T)) / self._em
        return length + (length > 0)


def beside(anchor: Array, size: Array, way: Array, gap: float) -> Array:
    """The centre of a box that lies one way from a point, with a gap between them."""
    return anchor + way * float(((size / 2 + gap) / np.maximum(np.abs(way), 1e-9)).min())
