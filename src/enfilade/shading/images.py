"""Textures as the renderers need them.

`mipmaps` turns an image into its mip chain: ever smaller, prefiltered copies, which keep a surface
seen from afar from aliasing (Williams, 1983). `Drawn` is a texture that is rendered, not loaded.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from enfilade.arrays import Array
from enfilade.gpu.descriptors import Command, View
from enfilade.maths.expression import Expr
from enfilade.scene.color import as_light, srgb_levels
from enfilade.scene.motion import values_at
from enfilade.scene.texture import Lookup, Texture
from enfilade.shading.inputs import Inputs


@dataclass(frozen=True, eq=False, init=False)
class Drawn(Texture, ABC):
    """A texture that a renderer of its own draws, and that may change. Its `size` is in pixels."""

    size: tuple[int, int]

    @abstractmethod
    def expressions(self) -> list[Expr]:
        """The inputs that it depends on."""

    @abstractmethod
    def commands(self, inputs: Inputs, target: View, is_low_quality: bool) -> list[Command]:
        """For `live`: what draws it into a target, which may be smaller than its `size`."""

    @abstractmethod
    def at(self, values: Mapping[str, Any]) -> Texture:
        """For the tracers: how it is at one moment."""


def is_redrawn(texture: Texture) -> bool:
    return isinstance(texture, Drawn) or texture.series is not None


def first_level(lookup: Lookup) -> Array:
    """The largest of its `mipmaps`, alone."""
    pixels = lookup.pixels
    if pixels.dtype == np.uint8:
        return pixels
    levels = (pixels * 255 + 0.5).astype(np.uint8)
    if lookup.color:
        levels[..., :3] = srgb_levels(pixels[..., :3])
    return levels


def mipmaps(lookup: Lookup, shape: tuple[int, int] | None = None) -> tuple[Array, ...]:
    """8-bit RGBA levels, each half the size of the last. A colour is stored as sRGB.

    Averages are taken in linear light: a fine black and white pattern must shrink to 0.5, which
    is sRGB's 188 and not its 128. `shape` is the first level's height and width, if not its own.
    """
    pixels = lookup.pixels
    height, width = map(int, shape or pixels.shape[:2])
    halvings = range(max(height, width).bit_length())
    levels = [np.empty((max(height >> n, 1), max(width >> n, 1), 4), np.uint8) for n in halvings]
    for channel in range(4):
        image = Image.fromarray(_linear(pixels, channel, lookup.color))
        if shape and lookup.texture.smooth:
            image = image.resize((width, height), Image.Resampling.BILINEAR)
        for level in levels:
            image = image.resize((level.shape[1], level.shape[0]), Image.Resampling.BOX)
            if lookup.color and channel < 3:
                level[..., channel] = srgb_levels(np.asarray(image))
            else:
                level[..., channel] = np.asarray(image) * 255 + 0.5
    return tuple(levels)


class Mipmaps:
    """A texture's levels of up to `largest` texels a side, for a descriptor's `data`.

    They are let go once they have been read, since the GPU or a page then has them.
    """

    def __init__(self, lookup: Lookup, largest: int) -> None:
        self._lookup, self._largest = lookup, largest
        self._levels: tuple[Array, ...] | None = self._made()
        self.count = len(self._levels)
        self.size = (self._levels[0].shape[1], self._levels[0].shape[0], 1)

    def __iter__(self) -> Iterator[Array]:
        levels, self._levels = self._levels or self._made(), None
        return iter(levels)

    def _made(self) -> tuple[Array, ...]:
        levels = mipmaps(self._lookup)
        return tuple(level for level in levels if max(level.shape[:2]) <= self._largest)


def mipmapped_layers(lookups: Sequence[Lookup], largest: int) -> list[Array]:
    """Mip levels of (layers, height, width, 4), with up to `largest` texels a side."""
    shape = np.max([lookup.pixels.shape[:2] for lookup in lookups], axis=0).clip(max=largest)
    chains = (mipmaps(lookup, (shape[0], shape[1])) for lookup in lookups)
    return [np.stack(level) for level in zip(*chains, strict=True)]


def shrunk(texels: Array, size: tuple[int, int]) -> Array:
    """An image of linear light, averaged down to a width and a height."""
    channels = (Image.fromarray(each.astype(np.float32)) for each in np.moveaxis(texels, 2, 0))
    resized = [np.asarray(each.resize(size, Image.Resampling.BILINEAR)) for each in channels]
    return np.dstack(resized).astype(texels.dtype)


def mean_texel(lookup: Lookup) -> Array:
    if isinstance(drawn := lookup.texture, Drawn):
        lookup = Lookup(drawn.at(values_at(drawn.expressions())), lookup.color)
    pixels = lookup.pixels
    return np.array([_linear(pixels, n, lookup.color).mean(dtype=float) for n in range(4)])


def _linear(pixels: Array, channel: int, is_color: bool) -> Array:
    values = pixels[..., channel]
    if values.dtype != np.uint8:
        return np.ascontiguousarray(values)
    return as_light(values) if is_color and channel < 3 else values / np.float32(255)
