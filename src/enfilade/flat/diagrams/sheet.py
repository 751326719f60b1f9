"""A drawing while it is being made: its layers of marks so far, and the labels that are to come."""

from dataclasses import dataclass, fields

import numpy as np

from enfilade.arrays import Array
from enfilade.flat.diagrams.drawing import Area, Line, Mark, clipped
from enfilade.flat.diagrams.lettering import Lettering
from enfilade.flat.diagrams.page import Page
from enfilade.scene import checks

_LAYERS = (
    *("bodies", "grid", "hatching", "axes", "normals", "virtual-rays", "rays", "white-light"),
    *("arrowheads", "angles", "detectors", "lenses", "foci", "arrows", "scale"),
)


@dataclass(frozen=True)
class Annotations:
    """What is to be drawn; see `diagram`. None leaves it to the figure."""

    answers: bool
    axis: bool | None
    foci: bool | None
    angles: bool | None
    virtual: bool
    arrowheads: bool
    scale: bool
    grid: bool

    def __post_init__(self) -> None:
        for each in fields(self):
            check = checks.flag if each.type is bool else checks.optional(checks.flag)
            check(getattr(self, each.name), each.name)


class Sheet:
    def __init__(self, page: Page, wanted: Annotations) -> None:
        self.page, self.wanted = page, wanted
        self.layers: dict[str, list[Mark]] = {name: [] for name in _LAYERS}
        self.lettering = Lettering(page)
        # Points from which arrowheads keep away, each with its direction if it is one itself.
        self.taken: list[tuple[Array, Array]] = []

    def line(
        self, layer: str, start: Array, end: Array, color: str, width: float, *dashes: float
    ) -> None:
        """Draw the part of a segment that is in the frame. Its width and dashes are in ems."""
        if (ends := clipped(self.page.frame, start, end)) is not None:
            pattern = tuple(self.page.em * each for each in dashes)
            self.layers[layer].append(Line(ends, color, self.page.em * width, pattern))

    def keep_clear(self, *points: Array) -> None:
        self.taken += ((point, np.zeros(2)) for point in points)

    def shows(self, point: Array) -> bool:
        """Whether it is in the frame, with room for a mark."""
        low, high = self.page.frame + self.page.em * np.array([[0.5], [-0.5]])
        return bool((low <= point).all() and (point <= high).all())

    @property
    def segments(self) -> Array:
        """(n, 2, 2): the ends of all that labels should keep off."""
        marks = [mark for name, own in self.layers.items() if name != "grid" for mark in own]
        lines = [mark.points for mark in marks if isinstance(mark, Line)]
        lines += [loop for mark in marks if isinstance(mark, Area) for loop in mark.loops]
        pairs = (np.stack([points[:-1], points[1:]], axis=1) for points in lines)
        return np.concatenate([np.zeros((0, 2, 2)), *pairs])
