"""A drawing as plain data: lines, areas and text on a page.

Lengths are in pixels of 1/96 inch, from the page's bottom left, with y up. Colours are "#rrggbb".
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.building.outlines import Outline

PIXELS_PER_INCH = 96
PIXELS_PER_METRE = PIXELS_PER_INCH / 0.0254
PAPER, INK = "#ffffff", "#1a1a1a"


class Line(NamedTuple):
    """Its ends and its corners are round."""

    points: Array
    color: str
    width: float
    dashes: tuple[float, ...] = ()  # the lengths of a dash, a gap, and so on


class Area(NamedTuple):
    """Polygons that are filled by the even-odd rule, and an edge round them."""

    loops: list[Array]
    color: str
    edge_width: float = 0.0


class Text(NamedTuple):
    """It is drawn as outlines, so that a reader needs no font."""

    words: str
    outline: Outline
    color: str
    halo: str  # the colour of a margin round the letters, which hides any line behind them
    halo_width: float


Mark = Line | Area | Text


@dataclass(frozen=True, eq=False)
class Drawing:
    size: tuple[float, float]
    is_paper: bool  # whether its size is that of a sheet, and not a number of pixels
    frame: Array  # the low and high corners of the box outside which only text is drawn
    title: str
    layers: dict[str, list[Mark]]  # by name, from the back to the front


def spans_within(box: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """The fractions of each segment at which it enters a box and leaves it.

    If it misses the box, the first is the greater. This is Liang and Barsky's clipping, 1984.
    """
    steps = ends - starts
    sides = (box[:, None] - starts) / np.where(np.abs(steps) < 1e-12, 1e-12, steps)
    return sides.min(axis=0).max(axis=1).clip(min=0), sides.max(axis=0).min(axis=1).clip(max=1)


def clipped(box: Array, start: Array, end: Array) -> Array | None:
    """The ends of the part of a segment that is within a box."""
    (enters,), (leaves,) = spans_within(box, start[None], end[None])
    return start + np.outer((enters, leaves), end - start) if enters < leaves else None
