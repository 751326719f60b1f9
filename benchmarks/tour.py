"""Frames along the museum's tour at 640×360, doorways included, against pygfx's 500 still cubes.

Every two seconds of the tour three frames of a film are drawn. The first is not counted, since it
compiles the rooms that have come into sight. Both are timed with their own anti-aliasing, and none.
"""

import time
from collections.abc import Iterator

import cubes
import numpy as np
from measure import Result, median_seconds

import enfilade as ef
from enfilade import museum

SECONDS, IN_A_ROW = 148, 3


def seconds_of_frames(smooth: bool) -> np.ndarray:
    times = (np.arange(0, SECONDS, 2)[:, None] + np.arange(IN_A_ROW) / 30).ravel()
    options = {"tour": True, "samples": None if smooth else 1, "progress": False}
    # As an iterator, so that no frame is begun while another is being timed.
    pictures = ef.frames(museum.scene("museum"), iter(times), cubes.SIZE, **options)
    ends = [time.perf_counter()] + [(p.pixels, time.perf_counter())[1] for p in pictures]
    return np.diff(ends).reshape(-1, IN_A_ROW)[:, 1:]


def results() -> Iterator[Result]:
    for smooth in (False, True):
        median, ninth = np.percentile(seconds_of_frames(smooth), [50, 90])
        peer = median_seconds(cubes.theirs(500, smooth, are_moving=False), 15)
        work = f"Nine frames in ten of the tour, {'smooth' if smooth else 'jagged'} edges"
        yield Result(work, "pygfx", ninth, peer, f"The median is {1000 * median:.0f} ms.")
