"""Glyph rasterisation: shaped lines go in, and cached bitmaps with their positions come out.

HarfBuzz draws each glyph once for a size and a subpixel offset. The result needs no font to be
composited into a texture, so it can be sent to a worker that lacks the font.
"""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb
from PIL import Image

from enfilade.arrays import Array
from enfilade.building.fonts import Font
from enfilade.building.typesetting import Line

_STEPS_PER_EM = 160  # subpixel positioning: places along a line are rounded to these steps


class Bitmap(NamedTuple):
    """One glyph at one size. All the text that uses it shares it."""

    left: int  # from the glyph's origin, in texels with y down
    top: int
    size: tuple[int, int]
    mode: str  # Pillow's: "L" is the coverage of each texel, and "RGBA" is an emoji
    compressed: bytes

    def image(self) -> Image.Image:
        return Image.frombytes(self.mode, self.size, zlib.decompress(self.compressed))


class Placed(NamedTuple):
    """A line on a sheet, in texels with y down."""

    line: Line
    size: int  # of an em
    left: float
    baseline: float


@dataclass(frozen=True, eq=False)
class Glyphs:
    bitmaps: tuple[Bitmap, ...]
    positions: Array  # (n, 3): which bitmap, and the x and y of its origin

    @staticmethod
    def of(lines: Iterable[Placed]) -> "Glyphs":
        numbers: dict[Bitmap, int] = {}
        positions = []
        for line, size, left, baseline in lines:
            steps = min(math.ceil(_STEPS_PER_EM / size), 4)
            for font, index, x, y in line.glyphs:
                whole, part = divmod(round((left + x * size) * steps), steps)
                number = numbers.setdefault(_bitmap(font, index, size, part / steps), len(numbers))
                positions.append((number, whole, round(baseline) - round(y * size)))
        return Glyphs(tuple(numbers), np.array(positions, np.int32).reshape(-1, 3))

    @property
    def has_emoji(self) -> bool:
        return any(bitmap.mode == "RGBA" for bitmap in self.bitmaps)

    def coverage(self, size: tuple[int, int]) -> Image.Image:
        """How much of each texel is inked."""
        sheet = Image.new("L", size)
        for image, corner in self._images("L"):
            sheet.paste(255, corner, image)
        return sheet

    def emoji(self, size: tuple[int, int]) -> Image.Image:
        sheet = Image.new("RGBA", size)
        for image, corner in self._images("RGBA"):
            sheet.alpha_composite(image, corner)
        return sheet

    def _images(self, mode: str) -> Iterable[tuple[Image.Image, tuple[int, int]]]:
        images = [bitmap.image() if bitmap.mode == mode else None for bitmap in self.bitmaps]
        for number, x, y in self.positions.tolist():
            if image := images[number]:
                yield image, (x + self.bitmaps[number].left, y + self.bitmaps[number].top)


@lru_cache(maxsize=4096)
def _bitmap(font: Font, index: int, size: int, shift: float) -> Bitmap:
    """`shift` is the fraction of a texel by which the glyph is moved to the right."""
    shaper, scale = font.shaper, size / font.units_per_em
    face, box = shaper.face, shaper.get_glyph_extents(index)
    if font.has_color and (png := shaper.get_glyph_color_png(index).data):
        left, top = round(box.x_bearing * scale), round(-box.y_bearing * scale)
        shape = max(round(box.width * scale), 1), max(round(-box.height * scale), 1)
        image = Image.open(BytesIO(png)).convert("RGBA").resize(shape, Image.Resampling.LANCZOS)
    else:
        is_painted = face.glyph_has_color_paint(index) or bool(face.get_glyph_color_layers(index))
        raster = hb.RasterPaint() if is_painted else hb.RasterDraw()
        raster.transform = (scale, 0, 0, -scale, shift, 0)
        if is_painted:
            raster.set_glyph_extents(box)
            raster.paint_glyph(shaper, index)
        else:
            raster.draw_glyph(shaper, index)
        drawn = raster.render()
        left, top, width, height, stride = drawn.extents
        mode, layout = ("RGBA", "BGRa") if is_painted else ("L", "L")
        image = Image.frombytes(mode, (width, height), drawn.buffer, "raw", layout, stride)
    return Bitmap(left, top, image.size, image.mode, zlib.compress(image.tobytes(), 1))
