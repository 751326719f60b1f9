"""Data textures: long tables, whose rows are vec4s, laid out in a texture for shaders to read.

A storage buffer would be the obvious home, but Mesa's software driver reads a texture five times
faster, and allows a buffer only 128 MB. `fetch` in `common.wgsl` reads these.
"""

import math
from collections.abc import Sequence

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.descriptors import Texture, View

WIDTH = 4096


def height_for(count: int) -> int:
    return max(math.ceil(count / WIDTH), 1)


def blank_rows(count: int) -> Array:
    """(count or more, 4) float32 zeros that fill whole rows of a texture."""
    return np.zeros((height_for(count) * WIDTH, 4), np.float32)


def joined_rows(tables: Sequence[Array]) -> Array:
    """Float32 tables end to end, as `blank_rows`."""
    rows = blank_rows(sum(table.size for table in tables) // 4)
    if tables:
        parts = [table.reshape(-1, 4) for table in tables]
        np.concatenate(parts, out=rows[: sum(map(len, parts))])
    return rows


def as_texels(rows: Array) -> Array:
    """Any array of 4-byte numbers as (height, WIDTH, 4), padded if it must be."""
    words = rows.reshape(-1).view(np.uint32)
    if spare := 4 * WIDTH * height_for(math.ceil(len(words) / 4)) - len(words):
        words = np.pad(words, (0, spare))
    return words.reshape(-1, WIDTH, 4)


def rows_texture(count: int, data: Array | None = None) -> View:
    """A texture with room for so many vec4s. Integer texels keep every bit pattern intact."""
    texels = () if data is None else (as_texels(data),)
    size = (WIDTH, height_for(count), 1)
    return View(Texture("rgba32uint", "TEXTURE_BINDING|COPY_DST|COPY_SRC", size, data=texels))


def texture_of(data: Array) -> View:
    return rows_texture(data.size // 4, data)
