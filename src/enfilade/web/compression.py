"""Arrays made small without loss, and bytes as text. `player/compression.js` undoes both.

Browsers have only deflate, which finds repeats but knows nothing of numbers. So, as in PNG, an
array first goes through a *filter* that suits it: one that leaves many zeros and small values.
"""

import math
import zlib
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array

# Base 85, in the letters that neither HTML nor JSON has to escape.
_LETTERS = np.array([n for n in range(33, 127) if chr(n) not in "\"$&'/<>\\`"], np.uint8)
_SAMPLE = 1 << 17  # bytes, on which the filters are tried
_LONGEST_ROW = 1 << 10  # bytes; a longer one is a whole frame of a recording
_MOST_ROWS = 6  # that a vertex has


class Filter(NamedTuple):
    """Its steps are taken in the order of its fields. The default changes nothing."""

    word: int = 1  # Read the array as unsigned numbers of so many bytes.
    shift: int = 0  # Drop so many low bits, which are zero in all of them.
    lags: tuple[int, ...] = ()  # Subtract from each the one so far before it, for each lag in turn.
    stride: int = 1  # Cut the bytes into records so long. Put all first bytes together, and so on.

    def applied(self, data: Array) -> Array:
        words = data.view(f"u{self.word}") >> self.shift
        for lag in self.lags:
            words[lag:] -= words[:-lag].copy()
        # With 128 added to each byte, −1 and 1 differ only in their lowest.
        if self.lags:
            words += int.from_bytes(b"\x80" * self.word)
        planes = words.view(np.uint8)
        if len(planes) % self.stride == 0:
            return planes.reshape(-1, self.stride).T.ravel()
        return np.concatenate([planes[first :: self.stride] for first in range(self.stride)])


def compressed(array: Array) -> tuple[bytes, Filter]:
    data = np.frombuffer(array.tobytes(), np.uint8)
    if data.size < 256:
        return zlib.compress(data.tobytes()), Filter()
    filters = _filters_for(array, data)
    if len(filters) == 1:
        return _deflated(data, filters[0], zlib.Z_DEFAULT_STRATEGY), filters[0]
    # Deflate is told either to look for any repeat, or only for runs, which suits noise better.
    ways = [(each, zlib.Z_DEFAULT_STRATEGY) for each in filters]
    ways += [(each, zlib.Z_RLE) for each in filters if each.lags]
    line = array.shape[-2:] if array.ndim > 2 else array.shape[1:]
    sample = _sample(data, array.itemsize * math.prod(line))
    tried = {way: _deflated(sample, *way) for way in ways}
    best = min(ways, key=lambda way: len(tried[way]))
    return tried[best] if sample is data else _deflated(data, *best), best[0]


def base85(data: bytes) -> str:
    """Five letters for every four bytes, where base 64 would take a fifteenth more."""
    words = np.frombuffer(data + bytes(-len(data) % 4), "<u4")
    digits = words[:, None] // 85 ** np.arange(4, -1, -1, dtype=np.uint32) % 85
    return _LETTERS[digits].tobytes().decode()


def _filters_for(array: Array, data: Array) -> list[Filter]:
    word = min(array.itemsize, 4)
    words = data.view(f"u{word}")
    bits = int(np.bitwise_or.reduce(words)) or 1
    shift = (bits & -bits).bit_length() - 1
    columns = (array.shape[-1] if array.ndim > 1 else 1) * array.itemsize // word
    if word * columns > _LONGEST_ROW:
        return [Filter(word, shift, (columns,), word * columns)]
    if array.ndim > 2 and word < 4:  # an image, whose texels are like those to the left and above
        lags = [(columns,), (columns, columns * array.shape[-2])]
    else:
        columns *= _rows_per_record(_sample(data, word * columns), word * columns)
        lags = [(columns,)]
    stride = word * columns
    return [Filter(), Filter(stride=stride), *(Filter(word, shift, each, stride) for each in lags)]


def _rows_per_record(data: Array, row: int) -> int:
    """A vertex takes several rows. It is after that many that bytes most often repeat."""
    counts = range(1, _MOST_ROWS + 1)
    return max(counts, key=lambda n: np.count_nonzero(data[n * row :] == data[: -n * row]))


def _sample(data: Array, row: int) -> Array:
    """Some runs of whole rows, from all over the data."""
    length = max(_SAMPLE // 4 // row, 4) * row
    if data.size <= 4 * length:
        return data
    runs = data[: data.size // length * length].reshape(-1, length)
    return runs[len(runs) * np.array([1, 3, 5, 7]) // 8].ravel()


def _deflated(data: Array, chosen: Filter, strategy: int) -> bytes:
    deflater = zlib.compressobj(6, strategy=strategy)
    return deflater.compress(chosen.applied(data).data) + deflater.flush()
