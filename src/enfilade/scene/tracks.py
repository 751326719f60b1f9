"""Animation tracks: the keyframes of many values in several clips, packed into a few arrays.

A *track* is one vec4 that changes, such as a joint's rotation or four morph weights. A *clip* has
keys for every track. Sampling finds, by binary search, the two keys round a time, and interpolates
between them as glTF says. A clip and a time go in, and all the tracks' values come out at once.
`live/wgsl/tracks.wgsl` does the same on the GPU.
"""

from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, unit
from enfilade.caching import cached_property
from enfilade.maths.expression import Expr
from enfilade.maths.tape import Tape, Values, record

STEP, LINEAR, SLERP, CUBIC = range(4)  # a cubic key is an in-tangent, a value and an out-tangent
_VALUES_SAMPLED = 600_000  # to find where a model goes


@dataclass(frozen=True, eq=False)
class Tracks:
    times: Array  # (keys,) float32
    values: Array  # (values, 4) float32
    spans: Array  # (clips, tracks, 4): its first time, how many, its first value, and STEP or so
    durations: Array  # (clips,)
    clip: Expr  # the number of the one that plays
    time: Expr  # in that clip

    def __len__(self) -> int:
        return int(self.spans.shape[1])

    @property
    def is_still(self) -> bool:
        """Whether every track has one value, in all the clips."""
        if (self.spans[..., 1] > 1).any():
            return False
        values = self.sample(np.arange(len(self.spans)), np.zeros(len(self.spans)))
        return bool((values == values[0]).all())

    @cached_property
    def _playback(self) -> Tape:
        return record([self.clip, self.time])

    def moment(self, values: Values) -> tuple[int, float]:
        """The clip and the time in it, at these values of time and the sliders."""
        clip, time = np.nan_to_num(self._playback.run_joined(values))
        return int(clip), float(time)

    @cached_property
    def moments(self) -> tuple[Array, Array]:
        """Clips and times that are spread over the whole of every clip."""
        share = np.clip(_VALUES_SAMPLED // len(self), 16, 1024) // len(self.durations)
        counts = (30 * self.durations + 8).clip(2, np.clip(share, 2, 256)).astype(int)
        times = [np.linspace(0, *each) for each in zip(self.durations, counts, strict=True)]
        return np.repeat(np.arange(len(counts)), counts), np.concatenate(times)

    def sample(self, clips: Array | int, times: Array | float) -> Array:
        """(..., tracks, 4): their values at one moment or at many. The ends of a track hold."""
        first_time, count, first_value, mode = np.moveaxis(self.spans[clips], -1, 0)
        now = np.asarray(times, np.float32)[..., None]

        # Find the last key that is not later, one bit of its index at a time.
        key = np.zeros_like(count)
        for bit in reversed(range(int(count.max() - 1).bit_length())):
            later = np.minimum(key + (1 << bit), count - 1)
            key = np.where(self.times[first_time + later] <= now, later, key)
        next_key = np.minimum(key + 1, count - 1)
        since = self.times[first_time + key].astype(float)
        seconds = self.times[first_time + next_key] - since
        t = ((now - since) / np.maximum(seconds, 1e-9)).clip(0, 1) * (mode != STEP)

        is_cubic = mode == CUBIC
        rows = [first_value + np.where(is_cubic, 3 * each + 1, each) for each in (key, next_key)]
        start, end, t = self.values[rows[0]].astype(float), self.values[rows[1]], t[..., None]
        found = start + t * (end - start)
        if (chosen := mode == SLERP).any():
            found[chosen] = _slerp(start[chosen], end[chosen], t[chosen])
        if is_cubic.any():
            start, end, t, seconds = (x[is_cubic] for x in (start, end, t, seconds[..., None]))
            out_tangent = self.values[rows[0][is_cubic] + 1] * seconds
            in_tangent = self.values[rows[1][is_cubic] - 1] * seconds
            eased = start + t * t * (3 - 2 * t) * (end - start)  # Hermite's cubic
            found[is_cubic] = eased + t * (1 - t) * ((1 - t) * out_tangent - t * in_tangent)
        return np.asarray(found)


def _slerp(start: Array, end: Array, t: Array) -> Array:
    """Spherical linear interpolation by the shorter arc (Ken Shoemake, 1985)."""
    cosine = (start * end).sum(axis=-1, keepdims=True)
    angle = np.arccos(np.minimum(np.abs(cosine), 0.9999))  # at 0 both weights would vanish
    return unit(
        start * np.sin(angle * (1 - t)) + np.where(cosine < 0, -end, end) * np.sin(angle * t)
    )
