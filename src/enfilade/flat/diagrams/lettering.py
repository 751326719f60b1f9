"""A diagram's labels: the places that each kind would like, and its text once it has got one.

The scene's own labels go first, and move only to get off each other. The rest make way for them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.building.formulas import Typeset, typeset
from enfilade.building.outlines import Outline, Step
from enfilade.flat.diagrams import colors
from enfilade.flat.diagrams.bodies import Body
from enfilade.flat.diagrams.drawing import INK, PAPER, Text
from enfilade.flat.diagrams.page import Page
from enfilade.flat.diagrams.placement import Placement, beside
from enfilade.flat.paraxial import left_of, number_at, pose_of, unit
from enfilade.flat.things import Label

_LEVEL = np.array([1.0, 0.0])
_HALO = 0.13  # ems


class _Request(NamedTuple):
    words: str
    ems: float  # its size, beside the page's lettering
    color: str
    centers: Callable[[Array], Iterator[Array]]  # for a label of some size, the best first


class Lettering:
    """It gathers requests while the lines are drawn, and then places them all."""

    def __init__(self, page: Page) -> None:
        self._page, self._em = page, page.em
        self._requests: list[_Request] = []

    def beside(self, words: str, point: Array, way: Array, ems: float = 1.0) -> None:
        """Next to a point, and if there is room, on one side of it."""
        self._requests.append(_Request(words, ems, INK, lambda size: self._round(point, way, size)))

    def on_arrow(self, words: str, foot: Array, tip: Array, color: str) -> None:
        """Beyond its tip, beside its shaft, or behind its foot."""
        direction, em = unit(tip - foot), self._em

        def centers(size: Array) -> Iterator[Array]:
            side = left_of(direction)
            for gap in (0.35 * em, 0.7 * em):
                yield beside(tip, size, direction, gap)
                for way in (side, -side):
                    yield beside(tip, size, unit(direction + 2 * way), gap)
                    yield beside((foot + tip) / 2, size, way, gap + 0.15 * em)
                yield beside(foot, size, -direction, gap)
            yield from self._round(tip, direction, size)

        self._requests.append(_Request(words, 1.0, color, centers))

    def in_angle(self, words: str, vertex: Array, arc: Array) -> None:
        """On the bisector, as far out as it takes; or beside the arc of too narrow an angle."""
        middle, em = arc[len(arc) // 2], self._em

        def centers(size: Array) -> Iterator[Array]:
            for gap in np.arange(0.2, 1.9, 0.2) * em:
                yield beside(middle, size, unit(middle - vertex), gap)
            for gap in (0.3 * em, 0.6 * em, em):
                for end, inner in ((arc[-1], arc[-2]), (arc[0], arc[1])):
                    yield beside(end, size, unit(end - inner), gap)

        self._requests.append(_Request(words, 0.85, INK, centers))

    def _round(self, point: Array, first: Array, size: Array) -> Iterator[Array]:
        for gap in (0.4, 0.75, 1.3, 2.1):
            for angle in np.radians([0, 35, -35, 180, 145, -145, 60, -60, 120, -120, 90, -90]):
                way = np.cos(angle) * first + np.sin(angle) * left_of(first)
                yield beside(point, size, way, gap * self._em)

    def placed(
        self,
        labels: Sequence[Label],
        moment: Mapping[str, Any],
        segments: Array,
        fills: Sequence[tuple[Body, str]],
    ) -> Iterator[Text]:
        """`fills` are the bodies on the page and their colours, from the back to the front."""
        page = self._page
        placement = Placement(page.frame, page.em, segments)

        def text(words: str, outline: Outline, center: Array, color: str, em: float) -> Text:
            behind = next((fill for body, fill in reversed(fills) if body.holds(center)), PAPER)
            color = PAPER if (color, behind) == (INK, colors.DARK_BODY) else color
            return Text(words, outline, color, behind, _HALO * min(em, page.em))

        for label in labels:
            position, heading = pose_of(label, moment)
            em = page.em if label.size is None else page.scale * number_at(label.size, moment)
            size = np.abs([heading, left_of(heading)]).T @ _size_of(label.typeset, em)
            center = page(position)
            is_seen = (page.frame[0] < center + size / 2).all() and (
                center - size / 2 < page.frame[1]
            ).all()
            if label.typeset.shapes and is_seen and em > 0:
                center = placement.place(size, self._nudged(center), avoids_lines=False)
                color = INK if label.color is None else colors.as_ink(label.color, moment)
                yield text(
                    label.text, _centred(label.typeset, center, em, heading), center, color, em
                )
        for words, ems, color, centers in self._requests:
            if (letters := typeset(words)).shapes:
                em = ems * page.em
                size = _size_of(letters, em)
                center = placement.place(size, centers(size))
                yield text(words, _centred(letters, center, em, _LEVEL), center, color, em)

    def _nudged(self, center: Array) -> Iterator[Array]:
        yield center
        for distance in self._em * 0.25 * 1.3 ** np.arange(16):
            for way in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                yield center + distance * np.array(way)


def _size_of(letters: Typeset, em: float) -> Array:
    left, bottom, right, top = letters.extent
    return em * np.array([right - left, top - bottom])


def _centred(letters: Typeset, center: Array, em: float, heading: Array) -> Outline:
    left, bottom, right, top = letters.extent
    middle, axes = (
        np.array([left + right, bottom + top]) / 2,
        em * np.array([heading, left_of(heading)]),
    )

    def moved(step: Step) -> Step:
        points = (np.reshape(step.points, (-1, 2)) - middle) @ axes + center
        return Step(step.verb, tuple((x, y) for x, y in points.tolist()))

    return Outline(tuple(map(moved, letters.outline.steps)))
