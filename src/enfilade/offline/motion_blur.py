"""Motion blur: the mean of pictures at many instants while the shutter is open."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

from enfilade.io.picture import Interrupted, Picture, Stats
from enfilade.offline.progress import Report

MOST_INSTANTS = 32


def instants_for(shutter: float, samples: int | None, usual: int) -> tuple[int, int | None]:
    """How many instants there are, and the samples of each."""
    if not shutter:
        return 1, samples
    samples = samples or usual
    instants = min(samples, MOST_INSTANTS)
    return instants, math.ceil(samples / instants)


def exposed(
    at: Callable[[int, float, Report], Picture], shutter: float, instants: int, report: Report
) -> Picture:
    """`at` takes an instant's number and its seconds from the middle."""
    if instants == 1:
        return at(0, 0.0, report)

    def part(instant: int) -> Picture:
        offset = shutter * ((instant + 0.5) / instants - 0.5)
        try:
            return at(instant, offset, lambda done: report((instant + done) / instants))
        except Interrupted:  # half an exposure is no picture of the whole
            raise KeyboardInterrupt from None

    first = part(0)
    light, alpha, stats = first.linear, first.alpha, [first.stats]
    for picture in map(part, range(1, instants)):
        light += picture.linear
        alpha = None if alpha is None or picture.alpha is None else alpha + picture.alpha
        stats.append(picture.stats)
    whole = summed(stats)
    whole.notes.pop("samples", None)
    mean_alpha = None if alpha is None else alpha / instants
    return Picture(light / instants, first.display, whole, mean_alpha)


def summed(parts: Iterable[Stats]) -> Stats:
    """Rays and seconds add up, since that is how a `Counter` updates; the last notes win."""
    total = Stats(Counter(), Counter(), {})  # type: ignore[arg-type]
    for part in parts:
        total.rays.update(part.rays)
        total.seconds.update(part.seconds)
        total.notes.update(part.notes)
    return total
