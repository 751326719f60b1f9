"""Signs and placards: text goes in, and a group with a lettered board comes out.

A sign shrinks its type until the text fits. A placard has type of a fixed size, and grows to fit
the text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from enfilade.building.glyphs import Placed
from enfilade.building.lettering import Lettering, original, paragraphs
from enfilade.building.typesetting import Line
from enfilade.errors import SceneError
from enfilade.maths.expression import Value, Vector
from enfilade.scene import checks
from enfilade.scene.color import Color, color
from enfilade.scene.materials import Phong, Unlit
from enfilade.scene.nodes import Group, Node, Object
from enfilade.scene.shapes import Box, Rectangle

LONGEST_TEXT = 2000  # letters
_ORIGIN = (0.0, 0.0, 0.0)
_BRONZE = Phong("#4a3b2c", specular=0.25, shininess=30)
_SIGN_TEXELS = 400_000
_WIDTH, _MARGIN, _METRES_PER_TEXEL = 1200, 64, 0.00075  # of a placard
_SIGN_SPACING, _PLACARD_SPACING = (0.9, 0.3), (1.0, 0.27)  # ems above and below a baseline


def checked_text(value: Any, what: str) -> str:
    if len(checks.text(value, what)) > LONGEST_TEXT:
        raise SceneError(f"{what} can have {LONGEST_TEXT:,} letters, got {len(value):,}.")
    return value


@dataclass(frozen=True, eq=False, init=False)
class Sign(Group):
    """Words on a rectangle that faces +z: centred, and as large as will fit its `size`."""

    text: str

    def __init__(
        self,
        text: str,
        size: tuple[float, float] = (1.6, 0.4),
        *,
        ink: Color = "#f1dfae",
        paper: Color = "#26303a",
        position: Vector = _ORIGIN,
        rotation: Vector = _ORIGIN,
        scale: Value = 1.0,
    ) -> None:
        self.__dict__.update(text=original(checked_text(text, "A Sign's text")))
        extents = checks.positive("a width and a height", (2,), fixed=True)
        width, height = extents(size, "Sign size")
        aspect = min(max(width / height, 1 / 100), 100)
        sheet = (round((_SIGN_TEXELS * aspect) ** 0.5), round((_SIGN_TEXELS / aspect) ** 0.5))
        lettering = Lettering(sheet, _centred(text, *sheet))
        paint = lettering.color(color(paper, "Sign paper"), color(ink, "Sign ink"), 0)
        board = Object(Rectangle((width, height)), Unlit(paint), shadows=False)
        super().__init__(board, position=position, rotation=rotation, scale=scale)


def _centred(text: str, width: int, height: int) -> Iterator[Placed]:
    lines, size = _fitted(text, width - 0.4 * min(width, height), height)
    y = (height - size * _sign_height(lines)) / 2
    for line in lines:
        above, below = line.spacing(*_SIGN_SPACING)
        yield Placed(line, size, (width - size * line.width) / 2, y + size * above)
        y += size * (above + below)


def _fitted(text: str, width: float, height: int) -> tuple[list[Line], int]:
    """The lines at the largest size that fits, and that size in texels."""
    parts = paragraphs(text, "Semibold")
    widest = max((part.widest_word for part in parts), default=0)
    size = round(0.62 * height)
    while True:
        is_smallest, room = size < 6, 0.85 * height / size
        if widest * size <= width or is_smallest:
            spans = [(part, span) for part in parts for span in part.wrapped(width / size)]
            # Counting the lines rules most sizes out before any line is shaped.
            if sum(_SIGN_SPACING) * len(spans) < room or is_smallest:
                lines = [part.line(*span) for part, span in spans]
                if _sign_height(lines) < room or is_smallest:
                    return lines, size
        size = int(0.92 * size)


def _sign_height(lines: list[Line]) -> float:
    return sum(sum(line.spacing(*_SIGN_SPACING)) for line in lines)


@dataclass(frozen=True, eq=False, init=False)
class Placard(Group):
    """An exhibit's label, 0.9 m wide, facing +z.

    It is on a stand whose foot is at `position`. With `stand=False` it is a board to hang on a
    wall, and `position` is the centre of its back. `file` names the exhibit's source.
    """

    title: str
    text: str
    controls: str
    credit: str
    file: str

    def __init__(
        self,
        title: str,
        text: str = "",
        *,
        controls: str = "",
        credit: str = "",
        file: str = "",
        stand: bool = True,
        position: Vector = _ORIGIN,
        rotation: Vector = _ORIGIN,
        scale: Value = 1.0,
    ) -> None:
        words = {"title": title, "text": text, "controls": controls, "credit": credit, "file": file}
        self.__dict__.update(words)
        checks.validate(self, **dict.fromkeys(words, checked_text))
        lettering = self._lettering()
        self.__dict__.update({name: original(value) for name, value in words.items()})
        width, height = (texels * _METRES_PER_TEXEL for texels in lettering.size)
        paint = Unlit(lettering.color("#f3eee2", "#23211e", "#8f3a1c"))
        board: list[Node] = [
            Object(Rectangle((width, height)), paint, position=(0, 0, 0.031), shadows=False),
            Object(Box((width + 0.04, height + 0.04, 0.03)), _BRONZE, position=(0, 0, 0.015)),
        ]
        if checks.flag(stand, "Placard stand"):
            top = 0.8 + 0.4 * height
            board = [
                Group(board, position=(0, top, 0), rotation=(-38, 0, 0)),
                Object(Box((0.09, top, 0.04)), _BRONZE, position=(0, top / 2, -0.02)),
                Object(Box((0.46, 0.025, 0.34)), _BRONZE, position=(0, 0.0125, -0.02)),
            ]
        super().__init__(board, position=position, rotation=rotation, scale=scale)

    def _lettering(self) -> Lettering:
        plain: list[Placed] = []
        accented: list[Placed] = []
        width, y = _WIDTH - 2 * _MARGIN, _MARGIN - 18.0
        for text, face, size, ink in (
            (self.title, "Semibold", 84, plain),
            *((part, "Regular", 43, plain) for part in re.split(r"\n\s*\n", self.text)),
            (self.controls, "Semibold", 41, accented),
            (self.credit, "It", 35, plain),
            (self.file, "Regular", 35, accented),
        ):
            parts = paragraphs(text, face)
            for line in (part.line(*span) for part in parts for span in part.wrapped(width / size)):
                above, below = line.spacing(*_PLACARD_SPACING)
                indent = width - size * line.width if line.is_right_to_left else 0
                ink.append(Placed(line, size, _MARGIN + indent, y + size * above))
                y += size * (above + below)
            if parts:
                y += 0.3 * size
        if y > 4 * _WIDTH:
            raise SceneError(f"Placard {self.title[:40]!r} would be over 3.6 m tall. Shorten it.")
        return Lettering((_WIDTH, round(y + _MARGIN - 22)), plain, accented)
