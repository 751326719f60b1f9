"""Motion blur by accumulation: the mean of *subframes*, each at its own time within the shutter's.

The times are evenly spaced round the picture's own, and a pixel's samples are divided among them.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable

from enfilade.io.picture import Interrupted, Picture, Stats
from enfilade.offline.progress import Report

MAX_SUBFRAMES = 32


def split_into_subframes(shutter: float, samples: int | None, usual: int) -> tuple[int, int | None]:
    """How many subframes there are, and the samples of each."""
    if not shutter:
        return 1, samples
    subframes = min(samples or usual, MAX_SUBFRAMES)
    return subframes, math.ceil((samples or usual) / subframes)


def accumulate(
    render: Callable[[int, float, Report], Picture], shutter: float, subframes: int, report: Report
) -> Picture:
    """`render` takes a subframe's number, and its seconds after the picture's own time."""
    if subframes == 1:
        return render(0, 0.0, report)

    def subframe(number: int) -> Picture:
        delay = shutter * ((number + 0.5) / subframes - 0.5)
        try:
            return render(number, delay, lambda done: report((number + done) / subframes))
        except Interrupted:  # some of the subframes are no picture of the whole
            raise KeyboardInterrupt from None

    first = subframe(0)
    light, alpha, stats = first.linear, first.alpha, [first.stats]
    for picture in map(subframe, range(1, subframes)):
        light += picture.linear
        alpha = None if alpha is None or picture.alpha is None else alpha + picture.alpha
        stats.append(picture.stats)
    total = summed(stats)
    total.notes.pop("samples", None)
    mean_alpha = None if alpha is None else alpha / subframes
    return Picture(light / subframes, first.display, total, mean_alpha)


def summed(parts: Iterable[Stats]) -> Stats:
    """Rays and seconds add up, since that is how a `Counter` updates; the last notes win."""
    total = Stats(Counter(), Counter(), {})  # type: ignore[arg-type]
    for part in parts:
        total.rays.update(part.rays)
        total.seconds.update(part.seconds)
        total.notes.update(part.notes)
    return total
