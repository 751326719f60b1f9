"""The page of a diagram: its size, its caption, and where each point of the scene falls on it."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from icu4py.breakers import LineBreaker

from enfilade.arrays import Array
from enfilade.building.formulas import typeset
from enfilade.errors import SceneError
from enfilade.flat.diagrams.drawing import INK, PAPER, PIXELS_PER_METRE, Text
from enfilade.scene import checks

# Metres, on their sides.
_PAPERS = {
    "A3": (0.42, 0.297),
    "A4": (0.297, 0.21),
    "A5": (0.21, 0.148),
    "letter": (0.2794, 0.2159),
}
_MARGIN = 0.014  # metres, into which few printers reach
_PRINTED_EM = 0.0046  # metres: 13 points
_FORMULA = re.compile(r"(?<!\\)(\$\$?)(?:\\.|[^\\$])+\1")


def checked_size(size: Any) -> tuple[int, int] | str:
    if not isinstance(size, str):
        return checks.picture_size(size)
    names = {name.lower(): name for name in _PAPERS}
    return checks.one_of(*_PAPERS)(names.get(size.strip().lower(), size), "A diagram's size")


def round_up(number: float, digits: Sequence[float] = (1, 2, 5)) -> float:
    """The least of those digits times a power of ten that is at least so large."""
    power = 10.0 ** math.floor(math.log10(number))
    return next(d * power for d in (*digits, 10) if d * power >= number * (1 - 1e-9))


class Page:
    """`view` is a box in the scene that must fit, or the height of a view about the origin.

    `em` is the size of its lettering, and the unit of every other mark's size.
    """

    def __init__(self, size: tuple[int, int] | str, caption: str, view: Array | float) -> None:
        self.is_paper = isinstance(size, str)
        if isinstance(size, str):
            width, height = (PIXELS_PER_METRE * side for side in _PAPERS[size])
            self.em, margin = PIXELS_PER_METRE * _PRINTED_EM, PIXELS_PER_METRE * _MARGIN
        else:
            width, height = size
            self.em, margin = min(math.sqrt(width * height) / 37, min(size) / 14), 0.0
        self.size, self.title = (width, height), caption or "Ray diagram"
        self.frame = np.array([(margin, margin), (width - margin, height - margin)])
        self.caption = self._set_caption(caption, max(margin, self.em)) if caption.strip() else []

        room = np.ptp(self.frame, axis=0)
        if isinstance(view, float):
            self._center, self.scale = np.zeros(2), room[1] / view
        else:
            room = room - self.em * np.array([7.0, 5.0])  # for labels
            self._center, self.scale = view.mean(axis=0), float((room / np.ptp(view, axis=0)).min())
        # On paper, the metres in the scene to each on the sheet.
        self.ratio = PIXELS_PER_METRE / self.scale
        if self.is_paper:
            if self.ratio >= 1:
                self.ratio = round_up(self.ratio, (1, 2, 3, 4, 5))
            else:
                self.ratio = round_up(self.ratio, (1, 2, 2.5, 5))
            self.scale = PIXELS_PER_METRE / self.ratio

    def __call__(self, points: Array) -> Array:
        """Points of the scene, on the page."""
        return (points - self._center) * self.scale + self.frame.mean(axis=0)

    @property
    def view(self) -> Array:
        """The low and high corners of the frame, in the scene."""
        return (self.frame - self.frame.mean(axis=0)) / self.scale + self._center

    @property
    def square(self) -> float:
        """The metres of the scene to a side of the grid's squares: on paper, a centimetre's."""
        return self.ratio / 100 if self.is_paper else round_up(0.9 * self.em / self.scale)

    def _set_caption(self, caption: str, margin: float) -> list[Text]:
        """At the top, from where it pushes the frame down."""
        (width, height), em = self.size, self.em
        ways = (way for way in map(unicodedata.bidirectional, caption) if way in ("L", "R", "AL"))
        is_right_to_left = next(ways, "L") != "L"
        room = (width - 2 * margin) / em
        lines, top = [], height - margin
        for words in (
            line for part in caption.strip().splitlines() for line in _wrapped(part, room)
        ):
            text = typeset(words)
            size = em * min(room / max(text.width, 1e-9), 1)  # one long formula may have to shrink
            baseline = top - size * max(text.extent.top, 0.75)
            left = width - margin - size * text.width if is_right_to_left else margin
            if text.shapes:
                lines.append(Text(words, text.outline.placed(left, baseline, size), INK, PAPER, 0))
            top = baseline + size * (min(text.extent.bottom, -0.25) - 0.3)
            if top < height / 2:
                raise SceneError("The caption would take up over half of the page. Shorten it.")
        self.frame[1, 1] = top - 0.4 * em
        return lines


def _wrapped(paragraph: str, room: float) -> Iterator[str]:
    """Its lines, filled greedily, and never broken within a formula. `room` is in ems."""
    formulas = [found.span() for found in _FORMULA.finditer(paragraph)]
    start = fits = 0
    for end in accumulate(map(len, LineBreaker(paragraph, "und"))):
        if not any(first < end < last for first, last in formulas):
            if fits > start and typeset(paragraph[start:end]).width > room:
                yield paragraph[start:fits].strip()
                start = fits
            fits = end
    yield paragraph[start:].strip()
