"""Outlines: closed paths of lines and cubic Bézier curves, as SVG and PDF have them.

A font's glyphs are such paths. They are filled by the nonzero winding rule, and y is up.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.building.fonts import Font

Point = tuple[float, float]


class Step(NamedTuple):
    """One command of a path, by SVG's letter for it."""

    verb: str  # "M" moves, "L" draws a line, "C" a cubic curve, and "Z" closes the contour
    points: tuple[Point, ...]  # for a curve, its two control points and then its end


@dataclass(frozen=True)
class Outline:
    steps: tuple[Step, ...] = ()

    @staticmethod
    def joined(outlines: Iterable["Outline"]) -> "Outline":
        return Outline(tuple(step for outline in outlines for step in outline.steps))

    @staticmethod
    def polygon(*corners: Point) -> "Outline":
        pen = Pen()
        pen.moveTo(corners[0])
        for corner in corners[1:]:
            pen.lineTo(corner)
        return pen.outline()

    def placed(self, x: float, y: float, scale: float = 1.0) -> "Outline":
        """Scaled about the origin, and then moved."""
        return Outline(
            tuple(
                Step(verb, tuple((x + scale * u, y + scale * v) for u, v in points))
                for verb, points in self.steps
            )
        )

    def polygons(self, tolerance: float = 0.001) -> list[Array]:
        """The (n, 2) corners of each contour, whose sides stray no further than `tolerance`."""
        contours: list[list[Point]] = []
        for verb, points in self.steps:
            if verb == "M":
                contours.append([])
            contour = contours[-1]
            contour += (
                _flattened(contour[-1], *points, tolerance=tolerance) if points[1:] else points
            )
        return [np.array(contour, float) for contour in contours if len(contour) > 2]

    def reversed(self) -> "Outline":
        """The same shape, with each contour run the other way round."""
        steps: list[Step] = []
        at = (0.0, 0.0)
        for verb, points in self.steps:  # gathered from the last step of the result to its first
            if verb == "M":
                steps.append(Step("Z", ()))
            else:
                steps.append(Step("M" if verb == "Z" else verb, (*points[-2::-1], at)))
            at = points[-1] if points else at
        return Outline(tuple(steps[::-1]))


def _flattened(*controls: Point, tolerance: float) -> list[Point]:
    """Points along a cubic curve, but for its start. Wang's formula says how many it takes."""
    a, b, c, d = (complex(*point) for point in controls)
    bend = max(abs(a - 2 * b + c), abs(b - 2 * c + d))
    count = max(math.ceil(math.sqrt(0.75 * bend / tolerance)), 1)
    shares = ((1 - step / count, step / count) for step in range(1, count + 1))
    points = (s**3 * a + 3 * s * t * (s * b + t * c) + t**3 * d for s, t in shares)
    return [(point.real, point.imag) for point in points]


def signed_area(polygon: Array) -> float:
    """Positive if it runs anticlockwise, by the shoelace formula."""
    x, y = polygon.T
    return float(x[:-1] @ y[1:] - y[:-1] @ x[1:] + x[-1] * y[0] - y[-1] * x[0]) / 2


class Pen:
    """Gathers one shape's outline. Its methods have the names that HarfBuzz calls."""

    def __init__(self) -> None:
        self._steps: list[Step] = []

    def moveTo(self, point: Point) -> None:  # noqa: N802
        self.closePath()
        self._steps.append(Step("M", (point,)))

    def lineTo(self, point: Point) -> None:  # noqa: N802
        self._steps.append(Step("L", (point,)))

    def curveTo(self, *points: Point) -> None:  # noqa: N802
        self._steps.append(Step("C", points))

    def qCurveTo(self, control: Point, end: Point) -> None:  # noqa: N802
        """A quadratic curve is the cubic whose controls are two thirds of the way to its one."""
        x, y = control
        ends = self._steps[-1].points[-1], end
        self.curveTo(*(((u + 2 * x) / 3, (v + 2 * y) / 3) for u, v in ends), end)

    def closePath(self) -> None:  # noqa: N802
        if self._steps and self._steps[-1].verb != "Z":
            self._steps.append(Step("Z", ()))

    def outline(self) -> Outline:
        """With its ink to the left of each contour, so that shapes which overlap never cancel.

        TrueType fonts wind one way, and PostScript fonts the other.
        """
        self.closePath()
        outline = Outline(tuple(self._steps))
        return outline if _control_area(outline) >= 0 else outline.reversed()


def _control_area(outline: Outline) -> float:
    """That of the polygons through all its control points, which wind as it does."""
    contours: list[list[Point]] = []
    for verb, points in outline.steps:
        if verb == "M":
            contours.append([])
        contours[-1] += points
    return sum(signed_area(np.array(contour)) for contour in contours)


@lru_cache(maxsize=4096)
def glyph_outline(font: Font, index: int) -> Outline:
    """In ems. It is empty for a space, and for an emoji that is only a picture."""
    pen = Pen()
    font.shaper.draw_glyph_with_pen(index, pen)
    return pen.outline().placed(0, 0, 1 / font.units_per_em)
