"""The conventional signs of a ray diagram. Points are on the page, and sizes follow its `em`."""

from collections.abc import Iterator

import numpy as np

from enfilade.arrays import Array
from enfilade.flat.diagrams.drawing import INK, Area, Line, Mark
from enfilade.flat.paraxial import left_of, unit


def arrowhead(tip: Array, direction: Array, length: float, color: str) -> Area:
    back, side = tip - length * direction, 0.36 * length * left_of(direction)
    return Area([np.array([tip, back + side, back + 0.2 * length * direction, back - side])], color)


def arrow(foot: Array, tip: Array, color: str, em: float, is_dashed: bool) -> list[Mark]:
    """An object or an image."""
    direction, head = unit(tip - foot), min(0.75 * em, 0.55 * float(np.hypot(*(tip - foot))))
    dashes = (0.2 * em, 0.27 * em) if is_dashed else ()
    shaft = Line(np.array([foot, tip - 0.7 * head * direction]), color, 0.14 * em, dashes)
    return [shaft, arrowhead(tip, direction, head, color)]


def thin_lens(ends: Array, converges: bool, em: float) -> Iterator[Line]:
    """A line with an arrowhead at each end; they point inwards if it diverges."""
    yield Line(ends, INK, 0.1 * em)
    size = min(0.5 * em, float(np.hypot(*(ends[1] - ends[0]))) / 5)
    for end, other in (ends, ends[::-1]):
        inwards = unit(other - end)
        back, side = end + (size if converges else -size) * inwards, 0.7 * size * left_of(inwards)
        yield Line(np.array([back + side, end, back - side]), INK, 0.1 * em)


def thin_mirror(ends: Array, hollow: Array, behind: Array, em: float) -> Iterator[Line]:
    """A line whose ends lean to its `hollow` side, with hatching `behind` it."""
    along = unit(ends[1] - ends[0])
    lean = min(0.8 * em, float(np.hypot(*(ends[1] - ends[0]))) / 5)
    tips = ends + lean * (0.7 * hollow + np.outer((-1, 1), along))
    yield Line(np.array([tips[0], *ends, tips[1]]), INK, 0.1 * em)
    yield from hatching(ends if left_of(along) @ behind < 0 else ends[::-1], behind, em)


def arc(center: Array, start: Array, end: Array, radius: float) -> Array:
    """Points the short way round, from one unit direction to another."""
    turn = np.arctan2(end @ left_of(start), end @ start)
    angles = np.arctan2(start[1], start[0]) + np.linspace(0, turn, 25)
    return center + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def dot(center: Array, radius: float) -> Area:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    return Area([center + radius * np.column_stack([np.cos(angles), np.sin(angles)])], INK)


def hatching(loop: Array, behind: Array, em: float) -> Iterator[Line]:
    """Short strokes off the side of a mirror that faces `behind`. It lies left of its loop."""
    lengths = np.concatenate([[0], np.hypot(*np.diff(loop, axis=0).T).cumsum()])
    slant = 0.42 * em * unit(behind - 0.8 * left_of(behind))
    for along in np.arange(0.2 * em, lengths[-1], 0.42 * em):
        n = int(np.searchsorted(lengths, along)) - 1
        tangent = unit(loop[n + 1] - loop[n])
        if -left_of(tangent) @ behind > 0.6:
            point = loop[n] + (along - lengths[n]) * tangent
            yield Line(np.array([point, point + slant]), INK, 0.04 * em)
