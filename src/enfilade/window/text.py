"""Text rendering for the overlay: a string goes in, and a pygame surface comes out.

Text that the built-in font covers is drawn by SDL_ttf, which hints it. The rest, such as Arabic or
emoji, is shaped and rasterised as a scene's signs are, with font fallback and bidirectional layout.
"""

import math
from functools import cache, lru_cache

import pygame
from PIL import Image

from enfilade.building.fonts import font_file
from enfilade.building.glyphs import Glyphs, Placed
from enfilade.building.itemizing import is_plain
from enfilade.building.lettering import legible, printable
from enfilade.building.typesetting import Paragraph
from enfilade.interface.theme import Color

_SPACING = (1.0, 0.27)  # ems above and below a baseline, as Source Sans Pro asks


def isolated(name: str) -> str:
    """A name from right to left would otherwise turn the words round it about as well."""
    return name if is_plain(name) else f"\N{FIRST STRONG ISOLATE}{name}\N{POP DIRECTIONAL ISOLATE}"


def left_to_right(message: str) -> str:
    """A message is in English, even if it begins with a file's name in Arabic."""
    return message if is_plain(message) else f"\N{LEFT-TO-RIGHT MARK}{message}"


class TextRenderer:
    """Its fonts belong to pygame, so it lasts no longer than its window."""

    def __init__(self) -> None:
        self._hinted = cache(lambda size: pygame.Font(font_file("Regular"), size))

    def write(
        self, words: str, size: int, color: Color, width: int = 0, *, wraps: bool = True
    ) -> pygame.Surface:
        """With a `width` in pixels they are wrapped to it, or else their end is cut off there."""
        words = printable(words) or " "
        wrap = width if wraps else 0
        if is_plain(words):  # SDL fits small letters to the pixels, but knows only this one font
            picture = self._hinted(size).render(words, True, color, None, wrap)
        else:
            picture = _typeset(_paragraph(words), size, color, wrap)
        if 0 < width < picture.width:
            is_right_to_left = not is_plain(words) and _paragraph(words).is_right_to_left
            left = picture.width - width if is_right_to_left else 0
            return picture.subsurface(left, 0, width, picture.height)
        return picture


@lru_cache(maxsize=256)
def _paragraph(words: str) -> Paragraph:
    return Paragraph(legible(words), "Regular")


def _typeset(paragraph: Paragraph, size: int, color: Color, wrap: int) -> pygame.Surface:
    lines = [paragraph.line(*span) for span in paragraph.wrapped(wrap / size or math.inf)]
    width = size * max(line.width for line in lines)
    placed, y = [], 0.0
    for line in lines:
        above, below = line.spacing(*_SPACING)
        left = width - size * line.width if line.is_right_to_left else 0
        placed.append(Placed(line, size, left, y + size * above))
        y += size * (above + below)
    glyphs, whole = Glyphs.of(placed), (math.ceil(width) + 1, math.ceil(y))
    image = Image.new("RGBA", whole, color)
    image.putalpha(glyphs.coverage(whole))
    image.alpha_composite(glyphs.emoji(whole))
    return pygame.image.frombytes(image.tobytes(), whole, "RGBA")
