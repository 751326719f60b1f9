"""Textures with their mipmaps: ever smaller copies, for surfaces seen from afar."""

import numpy as np
from PIL import Image

from enfilade.arrays import Array
from enfilade.maths.colors import linear_from_srgb
from enfilade.scene.texture import Lookup

_DECODED = linear_from_srgb(np.arange(256) / 255).astype(np.float32)
_STEPS = 1 << 16
_ENCODED = np.searchsorted((_DECODED[1:] + _DECODED[:-1]) / 2, np.arange(_STEPS) / (_STEPS - 1))
_ENCODED = _ENCODED.astype(np.uint8)


def mipmaps(lookup: Lookup) -> tuple[Array, ...]:
    """8-bit RGBA levels, each half the size of the last. A colour is stored as sRGB.

    Averages are taken in linear light: a fine black and white pattern must shrink to 0.5, which
    is sRGB's 188 and not its 128.
    """
    pixels = lookup.texture.pixels
    height, width = pixels.shape[:2]
    count = max(height, width).bit_length()
    levels = [
        np.empty((max(height >> n, 1), max(width >> n, 1), 4), np.uint8) for n in range(count)
    ]
    for channel in range(4):
        image = Image.fromarray(_linear(lookup, channel))
        for level in levels:
            image = image.resize((level.shape[1], level.shape[0]), Image.Resampling.BOX)
            if lookup.color and channel < 3:
                level[..., channel] = _ENCODED[(np.asarray(image) * (_STEPS - 1)).astype(np.uint16)]
            else:
                level[..., channel] = np.asarray(image) * 255 + 0.5
    return tuple(levels)


def mean_texel(lookup: Lookup) -> Array:
    return np.array([_linear(lookup, channel).mean(dtype=float) for channel in range(4)])


def _linear(lookup: Lookup, channel: int) -> Array:
    values = lookup.texture.pixels[..., channel]
    if values.dtype != np.uint8:
        return np.ascontiguousarray(values)
    return _DECODED[values] if lookup.color and channel < 3 else values / np.float32(255)
