"""What the numbers in the tracers' log stand for in one space, as plain data.

`naming.py` makes it, and a published page holds a copy. This module is portable Python.
"""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

from enfilade.arrays import Array
from enfilade.geometry.items import Frame
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Object

_LEVEL = 0.95  # the least upward or downward part of a floor's or a ceiling's normal


@dataclass(frozen=True, eq=False)
class Entry:
    """One item of the space, which has an instance for each of its copies."""

    first_instance: int
    object: Object | None  # a page has only its name
    name: str  # empty for what a `Room` builds itself
    is_specular: bool  # whether one would not expect a lamp to light it
    first_copy: int  # or −1, if it is no copy
    balls: tuple[int, int] | None  # of `Points`: the first one's face, and the step to the next


@dataclass(frozen=True, eq=False)
class Legend:
    room: str  # the name of its scene
    frame: Frame
    reach: float  # in metres: how far a ray that has no end is drawn
    has_baked_light: bool
    entries: list[Entry]
    lamp_names: list[str]
    lamps: list[Light | None]  # a page has only their names


def entry_of(legend: Legend, instance: int) -> Entry:
    after = bisect_right(legend.entries, instance, key=lambda entry: entry.first_instance)
    return legend.entries[after - 1]


def index_of(entry: Entry, instance: int, faces: Any) -> Any:
    """Which copy that is, or else which ball of `Points` each face is; or −1."""
    if entry.first_copy >= 0:
        return entry.first_copy + instance - entry.first_instance
    return (faces - entry.balls[0]) // entry.balls[1] if entry.balls else -1


def name_of(entry: Entry, normal: Array | None) -> str:
    """The parts of a room are told apart by the normal, if that is known."""
    if entry.name:
        return entry.name
    if normal is None or 1 - _LEVEL < abs(normal[1]) < _LEVEL:
        return "the room"
    if abs(normal[1]) < _LEVEL:
        return "a wall"
    return "the floor" if normal[1] > 0 else "the ceiling"
