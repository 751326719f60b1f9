"""Adaptive sampling for Whitted's tracer: spending samples where they show.

Every pixel gets four. Those whose samples disagree, and their neighbours, get sixteen, which
smooths edges. Where the estimated error is still large over a whole area, as in a soft shadow,
they get many more. Each round is given the last one's estimates, and chooses the next pixels.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from enfilade.arrays import Array

MAX_SOFT_RAYS = 16
_VISIBLE_CONTRAST = 0.03  # in brightness as displayed: pixels that vary by more get more samples
_VISIBLE_NOISE = 0.007  # and those among which the error is larger than this get many more
# Two halves of 16 samples, each spread all over the pixel and all over a lamp.
_HALVES = np.array([(0, 1, 2, 3, 12, 13, 14, 15), range(4, 12)])


@dataclass(frozen=True)
class Round:
    """One sweep over some pixels. Its result replaces what they had."""

    samples: int
    soft_rays: int  # from each hit to each lamp that has a size
    done: float = 1.0  # roughly how much of the work is over after it
    estimate: Callable[[Array], Array] | None = None  # from samples to how far they disagree
    choose: Callable[[Array], Array] | None = None  # from a picture of that to the next pixels


def rounds_for(samples: int | None, is_noisy: bool) -> list[Round]:
    """`is_noisy` is for scenes with area lights or rough reflections."""
    if samples:
        return [Round(samples, min(max(64 // samples, 1), MAX_SOFT_RAYS))]
    if not is_noisy:
        return [Round(4, 1, 0.55, _range, _near_edges), Round(16, 4)]
    return [
        Round(4, 1, 0.35, _range, _near_edges),
        Round(16, 4, 0.7, _error, _in_noise),
        Round(128, 4),
    ]


def affordable(sweep: Round, pixels: int, spent: int) -> Round:
    """The round with fewer samples, if it would take over twice the camera rays spent so far."""
    if not spent:
        return sweep
    most = 16 * max(2 * spent // max(pixels, 1) // 16, 2)
    return replace(sweep, samples=min(sweep.samples, most))


def _contrast(a: Array, b: Array) -> Array:
    """How different two colours with alpha look. A square root is near a display's curve."""
    steps = np.abs(np.sqrt(a.clip(0, 1)) - np.sqrt(b.clip(0, 1)))
    return np.maximum(np.maximum(steps[:, 0], steps[:, 1]), np.maximum(steps[:, 2], steps[:, 3]))


def _range(samples: Array) -> Array:
    return _contrast(samples.min(axis=0), samples.max(axis=0))


def _error(samples: Array) -> Array:
    """Half the gap between two halves estimates the error of the whole."""
    return _contrast(*samples[_HALVES].mean(axis=1)) / 2


def _sum_around(marked: Array, radius: int) -> Array:
    """How many pixels are marked in the square round each."""
    values = marked.astype(np.uint8)
    for _ in range(2):
        padded = np.pad(values, ((radius, radius), (0, 0)))
        values = reduce(np.add, (padded[n : n + len(values)] for n in range(2 * radius + 1))).T
    return values


def _near_edges(errors: Array) -> Array:
    """With their neighbours, and the gaps among them: four samples can agree by chance."""
    far_from_all = _sum_around(errors > _VISIBLE_CONTRAST, 4) == 0
    return _sum_around(far_from_all, 3) == 0


def _in_noise(errors: Array) -> Array:
    """Where most pixels have a visible error there is noise. Along a mere edge only a few are."""
    return _sum_around(_sum_around(errors > _VISIBLE_NOISE, 3) > 28, 2) > 0
