"""The minimap: a museum's plan, the visitor's marker on it, and a compass, as plain shapes.

A `Museum` goes in. Out come rectangles for its rooms and doors, measured in cells of its plan from
the north-west corner, and a tape that finds the marker. A host only scales and fills them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from enfilade import maths
from enfilade.building import shell
from enfilade.building.museum import Museum
from enfilade.building.room import Room
from enfilade.interface import state
from enfilade.interface.theme import ACCENT, TEXT, Color
from enfilade.maths.expression import lift
from enfilade.maths.tape import Tape, evaluate, record
from enfilade.scene import motion
from enfilade.scene.scene import Scene

_ROOM_SIZE, _DOOR_WIDTH = 0.84, 0.2  # in cells


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class RoomShape(NamedTuple):
    box: Box
    color: Color
    number: int  # from 1, as on the key that leads there
    name: str


class Polygon(NamedTuple):
    """Within a circle of radius 1, with y down. It points up, before it is turned."""

    color: Color
    points: tuple[tuple[float, float], ...]


MARKER = (Polygon(ACCENT, ((0, -1), (0.6, 0.6), (0, 0.2), (-0.6, 0.6))),)
COMPASS = (
    Polygon((235, 90, 70), ((0, -0.5), (0.15, 0), (-0.15, 0))),
    Polygon(TEXT, ((0, 0.5), (-0.15, 0), (0.15, 0))),
)
COMPASS_LETTER = (0, -0.74)  # where the N is


class Minimap:
    def __init__(self, museum: Museum) -> None:
        corners = np.array(museum.cells)[:, ::-1]
        self.columns, self.rows = (corners.max(axis=0) + 1).tolist()
        centers = dict(zip(museum.rooms, corners + 0.5, strict=True))
        self.rooms = [
            RoomShape(_around([center], _ROOM_SIZE), _color_of(room), number, room.name)
            for number, (room, center) in enumerate(centers.items(), 1)
        ]
        doors = dict(zip(museum.rooms, museum.doors, strict=True))
        ends = ((centers[room], centers[door.beyond]) for room in doors for door in doors[room])
        self.doors = sorted({_around(pair, _DOOR_WIDTH) for pair in ends})  # under the rooms
        self.marker = _marker(museum)


def _marker(museum: Museum) -> Tape:
    """Gives x and y in cells, and the heading in radians clockwise from north."""
    floors = [room.size[::2] if isinstance(room, Room) else (0, 0) for room in museum.rooms]
    cell, floor = (maths.pick(np.array(each), state.SPACE) for each in (museum.cells, floors))
    # A scene without walls is measured by its own camera.
    in_the_open = (state.EYE - state.CAMERA_TARGET).xz / (2 * state.CAMERA_DISTANCE + 3)
    offset = maths.where(floor.x, state.EYE.xz / floor, in_the_open)
    place = cell.yx + 0.5 + 0.8 * _ROOM_SIZE * maths.clamp(offset, -0.5, 0.5)
    return record([maths.vec3(place, maths.atan2(state.RIGHT.z, state.RIGHT.x))])


def _around(points: ArrayLike, size: float) -> Box:
    """The box that holds a square of this size round each point."""
    corner = np.min(points, axis=0) - size / 2
    return Box(*corner.tolist(), *(np.ptp(points, axis=0) + size).tolist())


def _color_of(scene: Scene) -> Color:
    """That of its walls or its haze, roughly encoded, and dark enough for white lettering."""
    color = lift(scene.paint) if isinstance(scene, Room) else shell.haze(scene)
    linear = np.resize(evaluate(color, motion.values_at([color])), 3).clip(0, 1)
    return tuple((95 * linear**0.6 + 15).astype(int).tolist())
