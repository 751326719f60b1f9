"""Text as a material: positioned glyphs go in, and a coverage texture and its colour come out.

The texture is sharpened when it is magnified, as a distance field would be, so that letters stay
crisp from close by. This module also decides what becomes of letters that no font has: an error in
text that the user wrote, and a substitute with a warning in the name of a file.
"""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.building.fonts import forget_system_fonts
from enfilade.building.glyphs import Glyphs, Placed
from enfilade.building.missing_letters import missing_letters_message
from enfilade.building.typesetting import Paragraph
from enfilade.building.typesetting import printable as printable
from enfilade.errors import ModelWarning, SceneError
from enfilade.maths.expression import Expr, Value
from enfilade.maths.values import symbol
from enfilade.paths import assigned
from enfilade.scene.materials import SURFACE
from enfilade.scene.texture import Texture

_MAX_CODES = 3  # that stand for one run of missing letters
_MAX_SPELT_OUT = 400  # letters, to which a text may grow with those codes
_gathered: ContextVar[list[str] | None] = ContextVar("missing_letters", default=None)


def paragraphs(text: str, face: str) -> list[Paragraph]:
    """One for each line that is not blank. It is an error if no font has one of its letters."""
    found = [Paragraph(part, face) for part in text.splitlines()]
    if letters := _missing(found):
        forget_system_fonts()  # so that the next try finds a font that has been installed since
        raise SceneError(missing_letters_message(letters))
    return [paragraph for paragraph in found if paragraph.text]


class Substitute(str):
    """Text that is drawn in place of `original`, some of whose letters no font has."""

    original: str


@contextmanager
def gathering_missing_letters() -> Iterator[list[str]]:
    """One warning at the end of the outermost such block, however many texts lack a font."""
    if (gathered := _gathered.get()) is not None:
        yield gathered
        return
    gathered = []
    with assigned(_gathered, gathered):
        yield gathered
    if gathered:
        warnings.warn(missing_letters_message("".join(gathered)), ModelWarning, stacklevel=4)


def legible(text: str) -> str:
    """The text, with a warning and codes such as [U+5317 U+4EAC] for letters that no font has.

    It is for words that must not stop anything, such as the name of a file. A Sign or a Placard
    that is given the result still has the original as its text, for a web page to show.
    """
    found = [Paragraph(part, "Regular") for part in text.splitlines()]
    letters = _missing(found)
    if not letters:
        return text
    with gathering_missing_letters() as gathered:
        gathered.append(letters)
    words = "\n".join(_replaced(paragraph, spells_out=True) for paragraph in found)
    if len(words) > max(len(text), _MAX_SPELT_OUT):
        words = "\n".join(_replaced(paragraph, spells_out=False) for paragraph in found)
    substitute = Substitute(words)
    substitute.original = text
    return substitute


def original(text: str) -> str:
    return text.original if isinstance(text, Substitute) else text


def _missing(found: Iterable[Paragraph]) -> str:
    return "".join(each.text[start:end] for each in found for start, end in each.missing)


def _replaced(paragraph: Paragraph, spells_out: bool) -> str:
    text = paragraph.text
    for start, end in reversed(paragraph.missing):
        codes = [f"U+{ord(letter):04X}" for letter in text[start:end]]
        if len(codes) > _MAX_CODES:
            codes[_MAX_CODES - 1 :] = ["…"]
        text = text[:start] + (f"[{' '.join(codes)}]" if spells_out else "?") + text[end:]
    return text


def sharpened(coverage: Expr, size: tuple[int, int]) -> Expr:
    """From afar the mipmaps average the ink, and from close by its edges are made sharp again.

    Across an edge the ink rises over one texel, as a distance field would (Chris Green, 2007).
    Steepening that by the pixels to a texel makes it rise over one pixel.
    """
    footprints = (maths.length(symbol(f"s.uv_d{axis}", 2) * size) for axis in "xy")
    sharpness = 1 / maths.clamp(maths.max(*footprints), 0.01, 1)
    return maths.clamp((coverage - 0.5) * sharpness + 0.5)


@dataclass(frozen=True, eq=False, init=False)
class Lettering(Texture):
    """How much of each texel is inked: plain ink in red, and the accent in green.

    It holds only its glyphs, so it is small and needs no font where it is drawn. Its pixels are
    put together each time that a renderer asks for them.
    """

    size: tuple[int, int]
    inks: tuple[Glyphs, Glyphs]

    def __init__(
        self, size: tuple[int, int], plain: Iterable[Placed], accented: Iterable[Placed] = ()
    ) -> None:
        inks = Glyphs.of(plain), Glyphs.of(accented)
        self.__dict__.update(size=size, inks=inks, wrap=("clamp", "clamp"), has_alpha=False)

    @property
    def pixels(self) -> Array:
        pixels = np.zeros((self.size[1], self.size[0], 4), np.uint8)
        for channel, glyphs in enumerate(self.inks):
            pixels[..., channel] = np.asarray(glyphs.coverage(self.size))
        return pixels

    def color(self, paper: Value, ink: Value, accent: Value) -> Expr:
        plain, other = sharpened(self.sample(SURFACE.uv, color=False).xy, self.size)
        # Mixed in gamma space, not in linear light, thin dark strokes do not fade at a distance.
        paper, ink, accent = (maths.sqrt(maths.vec3(value)) for value in (paper, ink, accent))
        seen = maths.mix(maths.mix(paper, ink, plain), accent, other)
        if any(glyphs.has_emoji for glyphs in self.inks):
            emoji = _Emoji(self).sample(SURFACE.uv, color=False)
            seen = seen * (1 - emoji.a) + emoji.xyz
        return seen**2


@dataclass(frozen=True, eq=False, init=False)
class _Emoji(Texture):
    """The glyphs of a lettering that have colours of their own, with premultiplied alpha."""

    lettering: Lettering

    def __init__(self, lettering: Lettering) -> None:
        self.__dict__.update(lettering=lettering, wrap=("clamp", "clamp"), has_alpha=False)

    @property
    def pixels(self) -> Array:
        sheet, accented = (glyphs.emoji(self.lettering.size) for glyphs in self.lettering.inks)
        sheet.alpha_composite(accented)
        return np.array(sheet.convert("RGBa"))
