"""Whether memory stays level along the museum's tour. It grows if a driver recompiles a shader."""

from collections.abc import Iterator

import numpy as np
import psutil
from tour import SECONDS

import enfilade as ef
from enfilade import museum

WARM_UP, FRAMES, STRETCHES = 6, 8, 3
SIZE, STARTS = (48, 27), np.arange(2, SECONDS, 6)


def growth(renderer: str) -> np.ndarray:
    """Megabytes a frame after each start, in the stretch where that is least.

    A leak shows in every stretch; a room that comes into sight, in only one.
    """
    times = STARTS[:, None] + np.arange(WARM_UP + STRETCHES * FRAMES + 1) / 30
    options = {"renderer": renderer, "tour": True, "progress": False}
    pictures = ef.frames(museum.scene("museum"), times.ravel(), SIZE, **options)
    sizes = np.reshape([psutil.Process().memory_info().rss for _ in pictures], times.shape)
    return np.diff(sizes[:, WARM_UP::FRAMES]).min(axis=1) / FRAMES / 1e6


def results() -> Iterator[str]:
    for renderer in ("live", "whitted"):
        worst, start = max(zip(growth(renderer), STARTS, strict=True))
        yield f"Memory grows most in {renderer} at {start} s into the tour: {worst:.2f} MB a frame."
