"""A `Series` for a page, which has no Python: a recording of all that a `Playback` would write.

Most of that is the same in every frame, such as the colours of points that move. So a recording is
the first frame whole, and then of each frame only the columns that ever change.
`player/playback.js` plays it.
"""

import math
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.live.program import Playback
from enfilade.scene.series import Series

DEFAULT_SECONDS = 10.0  # of a series that has no end, in a scene that has no duration
LARGEST_RECORDING = 256 << 20  # bytes, which a browser holds unpacked
_LONGEST_LOOP = 20  # times the longest of some series, to wait for all to begin again together


class Recording(NamedTuple):
    fps: float
    first: Array  # (rows, columns) of 4-byte words
    columns: list[int]  # that change
    ends: list[int]  # of each frame in `words`; one may have fewer rows than another
    words: Array  # (frames, words), if all have as many; or else (rows, columns)


def record(playback: Playback, duration: float | None) -> Recording:
    series = playback.data.series
    fps = max(each.fps for each in series)
    count = _loop(series, fps) or math.ceil((duration or DEFAULT_SECONDS) * fps - 1e-6)
    first = _words(playback.rows_at({"time": 0}))
    changes, size = np.zeros(first.shape[1], bool), 0
    frames: list[tuple[Array, Array]] = []  # each one's changing columns, as far as was known
    for number in range(count):
        if number and _have_all_ended(series, number / fps):
            break
        words = _words(playback.rows_at({"time": number / fps}))
        changes = changes | (len(words) != len(first) or (words != first).any(axis=0))
        frames.append((changes, words[:, changes]))
        size = max(size, frames[-1][1].nbytes)
        if size * count > LARGEST_RECORDING:
            raise SceneError(_too_large(series, size * count, count / fps))

    rows = []
    while frames:
        known, words = frames.pop(0)
        if not np.array_equal(known, changes):
            whole = first.copy()
            whole[:, known] = words
            words = whole[:, changes]
        rows.append(words)
    # The archive stores the differences down each column, which are small from frame to frame.
    ends = np.cumsum([each.size for each in rows]).tolist()
    is_even = len({len(each) for each in rows}) == 1
    words = np.array([each.ravel() for each in rows]) if is_even else np.concatenate(rows)
    return Recording(fps, first, np.flatnonzero(changes).tolist(), ends, words)


def _loop(series: list[Series], fps: float) -> int | None:
    """The frames after which all of them repeat, if that is known."""
    lengths = [(each.duration or math.nan) * fps for each in series]
    if not all(math.isfinite(each) and math.isclose(each, round(each)) for each in lengths):
        return None
    common = math.lcm(*map(round, lengths))
    return common if common <= _LONGEST_LOOP * max(lengths) else None


def _have_all_ended(series: list[Series], time: float) -> bool:
    """An iterator's length is found only when it starts again."""
    return all(time * each.fps > 1 - 1e-6 and each.number_at(time) == 0 for each in series)


def _words(rows: Array) -> Array:
    """A float is rounded to 16 significant bits, which nobody can see and which saves a third."""
    words = rows.view(np.uint32)
    return (words + 0x80) & 0xFFFFFF00 if rows.dtype == np.float32 else words


def _too_large(series: list[Series], size: int, seconds: float) -> str:
    is_listed = all(each.length for each in series)
    fitting = f"{0.9 * seconds * LARGEST_RECORDING / size:.2g}"
    advice = f"Give it {fitting} s of frames" if is_listed else f"Give the scene duration={fitting}"
    return (
        f"{seconds:g} s of a Series would take {size >> 20:,} MB in a page, which can hold "
        f"{LARGEST_RECORDING >> 20}. {advice}, or use a lower fps or fewer points."
    )
