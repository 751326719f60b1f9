"""Where the inspector marks its rays: a ring at the eye, and each listed ray's number on its shaft.

This module is portable Python, which pages run too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, length
from enfilade.offline.inspection.drawing import Segment
from enfilade.offline.inspection.listing import Line
from enfilade.offline.inspection.projection import Stroke

DISC = 7  # the radius of a number's, in points
_ALONG = (0.6, 0.75, 0.4, 0.9, 0.25, 0.1)  # the places on a shaft that are tried, in turn


@dataclass(frozen=True, eq=False)
class Mark:
    place: Array  # in pixels
    style: str
    number: int  # of its line; 0 for the ring


def marks_of(
    segments: Sequence[Segment],
    strokes: Sequence[Stroke],
    lines: Sequence[Line],
    scale: float,
    is_clear: Callable[[float, float], bool],
) -> list[Mark]:
    """`scale` is in pixels to a point. A place `is_clear` if it is on the screen, and uncovered."""
    numbers = {line.rays[0].number: line.number for line in lines if line.number}
    rings: list[Mark] = []
    discs: list[Mark] = []
    for stroke in strokes:
        segment, start, end = segments[stroke.segment], np.array(stroke.start), np.array(stroke.end)
        if segment.style == "normal" or not stroke.is_seen:
            continue
        ray, is_end_on = segment.ray, length(end - start) < 3 * scale
        if ray.kind == "camera" and (stroke.is_first or is_end_on):
            rings.append(Mark(start, segment.style, 0))
        if not numbers.get(ray.number):
            continue
        on_shaft = [start + along * (end - start) for along in _ALONG]
        behind_head = [place for place in on_shaft if length(place - end) > 20 * scale]
        for place in [end - 14 * scale] if is_end_on else behind_head:
            if is_clear(*place) and _is_apart(place, discs, 2.4 * DISC * scale):
                discs.append(Mark(place, segment.style, numbers[ray.number]))
                numbers[ray.number] = 0
                break
    return [*rings, *discs]


def _is_apart(place: Array, marks: list[Mark], gap: float) -> bool:
    return all(length(place - mark.place) > gap for mark in marks)
