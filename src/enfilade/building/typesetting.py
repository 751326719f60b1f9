"""Line breaking and text shaping: a paragraph goes in, and lines of positioned glyphs come out.

Lines are filled greedily, and broken where Unicode's line breaking algorithm allows. HarfBuzz
shapes each run, which means choosing its glyphs and their advances, with ligatures and kerning.
Lengths are in ems, and y is up.
"""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import uharfbuzz as hb
from icu4py.breakers import LineBreaker

from enfilade.building.fonts import Font, script_of
from enfilade.building.itemizing import Run, clusters_of, in_visual_order, is_plain, itemized
from enfilade.caching import cached_property

_TALLEST = 3.0  # how far from its baseline a line is given room, whatever accents are piled on it
_CLEARANCE = 0.04  # between the ink of a tall line and the edge of its room
_LONGEST_WORD = 40  # letters
_CONTEXT = 5  # letters on each side of a run that HarfBuzz looks at
_NO_BREAK_SPACES = "\u00a0\u2007\u202f"
# Control characters, halves of surrogate pairs, soft hyphens and byte order marks are dropped,
# but for those that part words or lines.
_UNPRINTABLE: dict[int, str | None] = {
    code: " " if chr(code).isspace() else None
    for code in (*range(32), *range(127, 160), *range(0xD800, 0xE000), 0xAD, 0xFEFF, 0x2028, 0x2029)
}


def printable(text: str) -> str:
    """On one line, with each accent joined to its letter.

    Joiners, direction marks and no-break spaces are kept, as they decide how it is set.
    """
    words = text.translate(_UNPRINTABLE).strip().split(" ")
    return unicodedata.normalize("NFC", " ".join(filter(None, words)))


class Glyph(NamedTuple):
    font: Font
    id: int  # its number in the font
    x: float  # from the left of its line
    y: float  # from the baseline


class Line(NamedTuple):
    glyphs: list[Glyph]
    width: float
    ascent: float  # how far its ink reaches above the baseline
    descent: float  # and below
    is_right_to_left: bool

    def spacing(self, above: float, below: float) -> tuple[float, float]:
        """The room that it takes on each side of its baseline: the usual, or more if it is tall."""
        return max(above, self.ascent + _CLEARANCE), max(below, self.descent + _CLEARANCE)


class Paragraph:
    """Its direction is that of its first letter that has one."""

    def __init__(self, text: str, face: str) -> None:
        self.text = printable(text)
        self._runs, level = itemized(self.text, face)
        self.is_right_to_left = level == 1

    @property
    def missing(self) -> list[tuple[int, int]]:
        """The spans of its text that no font has letters for."""
        return [(run.start, run.end) for run in self._runs if run.font is None]

    @property
    def widest_word(self) -> float:
        words = pairwise((0, *self._breaks))
        widths = (self._width(start, min(end, start + _LONGEST_WORD)) for start, end in words)
        return max(widths, default=0)

    def wrapped(self, width: float) -> Iterator[tuple[int, int]]:
        """The spans of lines that fit a width. A word that does not is broken between clusters."""
        start = 0
        while start < len(self.text):
            # The first letter that does not fit. Spaces may hang over the end of a line.
            over = bisect_right(self._offsets, self._offsets[start] + width, lo=start) - 1
            while over < len(self.text) and self._is_space(over):
                over += 1
            end = (
                _last_between(self._breaks, start, over)
                or _last_between(self._cluster_ends, start, over)
                or max(over, start + 1)
            )
            yield start, end
            start = end

    def line(self, start: int, end: int) -> Line:
        """It is shaped afresh, as letters do not join or kern across the end of a line."""
        end = self._trimmed(start, end)
        runs = [
            run._replace(start=max(run.start, start), end=min(run.end, end))
            for run in self._runs[max(bisect_right(self._run_starts, start) - 1, 0) :]
            if run.start < end
        ]
        glyphs = []
        pen = ascent = descent = 0.0
        for run in in_visual_order(runs):
            if font := run.font:
                em = font.units_per_em
                for info, pos in self._shaped(run, start, end):
                    x, y = pen + pos.x_offset / em, pos.y_offset / em
                    if ink := _ink_extents(font, info.codepoint):
                        glyphs.append(Glyph(font, info.codepoint, x, y))
                        ascent, descent = max(ascent, y + ink[0]), max(descent, ink[1] - y)
                    pen += pos.x_advance / em
        ascent, descent = min(ascent, _TALLEST), min(descent, _TALLEST)
        return Line(glyphs, pen, ascent, descent, self.is_right_to_left)

    def _shaped(
        self, run: Run, start: int, end: int
    ) -> Iterator[tuple[hb.GlyphInfo, hb.GlyphPosition]]:
        """From left to right. The shaper sees the text from `start` to `end` as its context."""
        assert run.font
        buffer = hb.Buffer()
        buffer.add_codepoints(self._codes[start:end], run.start - start, run.end - run.start)
        buffer.direction = "rtl" if run.level % 2 else "ltr"
        buffer.script = run.script or "Zyyy"
        buffer.language = run.language or "und"  # and not the machine's own
        buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
        hb.shape(run.font.shaper, buffer)
        return zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True)

    @cached_property
    def _codes(self) -> list[int]:
        return list(map(ord, self.text))

    @cached_property
    def _run_starts(self) -> list[int]:
        return [run.start for run in self._runs]

    @cached_property
    def _offsets(self) -> list[float]:
        """The width of the text before each letter, and of all of it."""
        advances = [0.0] * len(self.text)
        for run in self._runs:
            if run.font:
                start = max(run.start - _CONTEXT, 0)
                for info, pos in self._shaped(run, start, run.end + _CONTEXT):
                    advances[start + info.cluster] += pos.x_advance / run.font.units_per_em
        return list(accumulate((max(advance, 0) for advance in advances), initial=0.0))

    @cached_property
    def _breaks(self) -> list[int]:
        """Where a line may end, by Unicode's rules and by ICU's dictionaries, as for Thai."""
        ends = accumulate(map(len, LineBreaker(self.text, "und")))
        return [end for end in ends if not self._is_within_a_word(end)]

    @cached_property
    def _cluster_ends(self) -> list[int]:
        return list(accumulate(map(len, clusters_of(self.text))))

    def _is_within_a_word(self, index: int) -> bool:
        """Korean words and hyphenated names read better whole, though Unicode would part them."""
        if index == len(self.text) or self._is_space(index - 1):
            return False
        pair = self.text[index - 1 : index + 1]
        return is_plain(pair) or all(script_of(letter) == "Hang" for letter in pair)

    def _is_space(self, index: int) -> bool:
        return self.text[index].isspace() and self.text[index] not in _NO_BREAK_SPACES

    def _trimmed(self, start: int, end: int) -> int:
        while end > start and self._is_space(end - 1):
            end -= 1
        return end

    def _width(self, start: int, end: int) -> float:
        return self._offsets[self._trimmed(start, end)] - self._offsets[start]


def _last_between(indices: list[int], start: int, end: int) -> int | None:
    count = bisect_right(indices, end)
    return indices[count - 1] if count and indices[count - 1] > start else None


@lru_cache(maxsize=8192)
def _ink_extents(font: Font, index: int) -> tuple[float, float] | None:
    """How far a glyph's ink reaches above the baseline and below it; None if it has no ink."""
    box = font.shaper.get_glyph_extents(index)
    if not box or not box.width:
        return None
    return box.y_bearing / font.units_per_em, -(box.y_bearing + box.height) / font.units_per_em
