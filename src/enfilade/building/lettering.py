"""Text as a material. It is set in Source Sans Pro, which has Latin, Greek and Cyrillic."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from enfilade import maths
from enfilade.arrays import Array
from enfilade.maths.expression import Expr, Value
from enfilade.maths.values import symbol
from enfilade.scene.materials import SURFACE
from enfilade.scene.texture import Texture


def font_file(face: str) -> str:
    """`face` is "Regular", "Semibold" or "It"."""
    return str(files("font_source_sans_pro") / "files" / f"SourceSansPro-{face}.ttf")


@lru_cache(maxsize=32)
def _font(face: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(face), size, layout_engine=ImageFont.Layout.BASIC)


def printable(text: str) -> str:
    """On one line, with each accent joined to its letter."""
    letters = unicodedata.normalize("NFC", " ".join(text.split()))
    return "".join(letter for letter in letters if letter.isprintable())


class Style(NamedTuple):
    face: str
    size: int  # in texels
    is_accent: bool = False

    def width(self, text: str) -> float:
        return _font(self.face, self.size).getlength(text)

    def wrapped(self, text: str, width: float) -> Iterator[str]:
        """Lines that fit the width. A word that does not is broken."""
        for part in text.splitlines():
            yield from self._filled(part, width)

    def _filled(self, text: str, width: float) -> Iterator[str]:
        line = ""
        for word in printable(text).split():
            if line and self.width(f"{line} {word}") > width:
                yield line
                line = ""
            line = f"{line} {word}".lstrip()
            while len(line) > 1 and self.width(line) > width:
                fitting = max(int(0.9 * len(line) * width / self.width(line)), 1)
                yield line[:fitting]
                line = line[fitting:]
        if line:
            yield line


class Line(NamedTuple):
    text: str
    style: Style
    left: float
    baseline: float


@dataclass(frozen=True, eq=False, init=False)
class Lettering(Texture):
    """How much of each texel is inked: plain ink in red, and the accent in green.

    It is drawn only when a renderer first asks for it.
    """

    size: tuple[int, int]
    lines: tuple[Line, ...]

    def __init__(self, size: tuple[int, int], lines: tuple[Line, ...]) -> None:
        self.__dict__.update(size=size, lines=lines, wrap=("clamp", "clamp"), has_alpha=False)

    @cached_property  # type: ignore[misc]
    def pixels(self) -> Array:
        sheets = [Image.new("L", self.size) for _ in range(2)]
        for text, (face, size, is_accent), left, baseline in self.lines:
            pen = ImageDraw.Draw(sheets[is_accent])
            pen.text((left, baseline), text, 255, _font(face, size), anchor="ls")
        pixels = np.zeros((self.size[1], self.size[0], 4), np.uint8)
        pixels[..., :2] = np.stack([np.asarray(sheet) for sheet in sheets], axis=-1)
        return pixels

    def color(self, paper: Value, ink: Value, accent: Value) -> Expr:
        """From afar the mipmaps average the ink, and from close by its edges are made sharp again.

        Across an edge the ink rises over one texel, as a distance field would (Chris Green, 2007).
        Steepening that by the pixels to a texel makes it rise over one pixel.
        """
        steps = (maths.length(symbol(f"s.uv_d{axis}", 2) * self.size) for axis in "xy")
        steepness = 1 / maths.clamp(maths.max(*steps), 0.01, 1)
        inked = self.sample(SURFACE.uv, color=False).xy
        plain, other = maths.clamp((inked - 0.5) * steepness + 0.5)
        # Mixed as the eye sees them, not as light, thin dark strokes do not fade at a distance.
        paper, ink, accent = (maths.sqrt(maths.vec3(value)) for value in (paper, ink, accent))
        return maths.mix(maths.mix(paper, ink, plain), accent, other) ** 2
