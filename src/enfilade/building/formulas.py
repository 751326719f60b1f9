r"""Text with formulas: a string goes in, and the outlines of its glyphs come out.

What stands between two dollar signs is TeX, and the rest is ordinary text in any script. `\$` is a
dollar, and so is one that has no partner, or that starts a price, as in "$5 or $6". Outlines need
no font where they are drawn, so they suit SVG, PDF and meshes alike.

Lengths are in ems. The first line's baseline starts at the origin, and y is up.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from enfilade.building.fonts import is_emoji
from enfilade.building.itemizing import clusters_of
from enfilade.building.lettering import paragraphs, printable
from enfilade.building.outlines import Outline, glyph_outline
from enfilade.building.signs import checked_text
from enfilade.building.tex import Box, formula
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.scene import checks

CAP_HEIGHT = 0.66  # of capitals and digits; text looks centred on half of this
_LINE_SPACING = 1.2  # from one baseline to the next
_CLEARANCE = 0.15  # between the ink of two tall lines
_ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}
_LEFT_TO_RIGHT_MARK, _RIGHT_TO_LEFT_MARK = "\u200e", "\u200f"
_DOLLARS = re.compile(
    r"""\\\$                                              # an escaped dollar
      | \$(?=\d[^$\\^_]*\$\d)                             # one price, and then another
      | (?P<fence>\$\$?)(?P<tex>(?:\\.|[^\\$])+)(?P=fence)""",
    re.VERBOSE | re.DOTALL,
)


class Extent(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


@dataclass(frozen=True, eq=False)
class Typeset:
    """Text that has been set."""

    shapes: tuple[Outline, ...]  # one for each glyph, fraction bar and the like; they may overlap
    width: float  # of its longest line, with the spaces at the sides of its letters
    last_baseline: float  # 0 for one line, and below that for more

    @cached_property
    def outline(self) -> Outline:
        """All of it as one path, to be filled by the nonzero winding rule."""
        return Outline.joined(self.shapes)

    @cached_property
    def ink(self) -> Extent:
        """The box round what is drawn. It is all zeros if the text is blank."""
        corners = np.concatenate(self.outline.polygons() or [np.zeros((1, 2))])
        return Extent(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())

    @property
    def extent(self) -> Extent:
        """The box to place it by: its ink's, but at least as tall as capitals on each line."""
        left, bottom, right, top = self.ink
        bottom, top = min(bottom, self.last_baseline), max(top, CAP_HEIGHT)
        return Extent(min(left, 0), bottom, max(right, self.width), top)


def typeset(text: str, align: str = "center", face: str = "Regular") -> Typeset:
    """`align` is how its lines stand to each other: "left", "center" or "right".

    `face` is "Regular", "Semibold" or "It". A bad formula, or a letter that no font has, is a
    `SceneError`.
    """
    share = _ALIGNMENTS[checks.one_of(*_ALIGNMENTS)(align, "The alignment")]
    return _typeset(checked_text(text, "The text"), share, face)


@lru_cache(maxsize=1024)
def _typeset(text: str, indent_share: float, face: str) -> Typeset:
    lines = [_line(parts, face) for parts in _split(text)]
    width = max(line.width for line in lines)
    shapes: list[Outline] = []
    baseline = 0.0
    for above, line in zip([None, *lines], lines, strict=False):
        if above:
            baseline -= max(_LINE_SPACING, line.ink.top - above.ink.bottom + _CLEARANCE)
        indent = indent_share * (width - line.width)
        shapes += (shape.placed(indent, baseline) for shape in line.shapes)
    return Typeset(tuple(shapes), width, baseline)


def _split(text: str) -> list[list[str | Box]]:
    """Its lines, each of which is words and formulas by turns, starting and ending with words."""
    lines: list[list[str | Box]] = [[""]]
    for part in _parts(text.strip()):
        if isinstance(part, Box):
            lines[-1] += [part, ""]
        else:
            first, *others = re.split(r"\r\n|[\r\n]", part)
            lines[-1][-1] = f"{lines[-1][-1]}{first}"
            lines += ([other] for other in others)
    return lines


def _parts(text: str) -> Iterator[str | Box]:
    start = 0
    for found in _DOLLARS.finditer(text):
        yield text[start : found.start()]
        if (found["tex"] or "").strip():
            yield formula(found["tex"], is_displayed=found["fence"] == "$$")
        else:
            yield found[0].removeprefix("\\")
        start = found.end()
    yield text[start:]


def _line(parts: list[str | Box], face: str) -> Typeset:
    """Like a paragraph, it runs in the direction of its first letter that has one."""
    letters = (letter for part in parts if isinstance(part, str) for letter in part)
    strong = (way for way in map(unicodedata.bidirectional, letters) if way in ("L", "R", "AL"))
    is_right_to_left = next(strong, "L") != "L"
    # Invisible marks give that direction to the words between formulas, and keep their spaces.
    mark = _RIGHT_TO_LEFT_MARK if is_right_to_left else _LEFT_TO_RIGHT_MARK if parts[1:] else ""
    shapes: list[Outline] = []
    pen = 0.0
    for part in reversed(parts) if is_right_to_left else parts:
        box = part if isinstance(part, Box) else _words(part and mark + part + mark, face)
        shapes += (shape.placed(pen, 0) for shape in box.shapes)
        pen += box.width
    return Typeset(tuple(shapes), pen, 0.0)


def _words(text: str, face: str) -> Box:
    if not text.isascii():  # an emoji has an outline only in its plain form, which this asks for
        text = "".join(f"{c[0]}\ufe0e" if is_emoji(c) else c for c in clusters_of(text))
    for paragraph in paragraphs(printable(text), face):  # there is one, unless it is blank
        line = paragraph.line(0, len(paragraph.text))
        shapes = tuple(glyph_outline(font, index).placed(x, y) for font, index, x, y in line.glyphs)
        if not all(shape.steps for shape in shapes):
            raise SceneError(
                f"An emoji in {checks.shown(text)} is only a picture in this machine's fonts, and "
                "has no outline. A Sign can show it."
            )
        return Box(shapes, line.width)
    return Box((), 0.0)
