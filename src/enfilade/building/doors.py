"""Door placement: a scene goes in, and a place for a door on each of its four sides comes out.

Candidate places are tried in order of preference, and the first is taken whose clearance overlaps
no exhibit's bounding box. In a room they lie along the wall. Outdoors they lie round the camera's
target, and rays are cast down to find level ground. Each `Door` holds one opening of a portal.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, length
from enfilade.building.itemizing import is_plain
from enfilade.building.lettering import legible
from enfilade.building.recesses import ALONG, OUTWARD
from enfilade.building.room import Room
from enfilade.building.signs import Sign
from enfilade.caching import cached_property
from enfilade.extract.bounding_boxes import object_boxes
from enfilade.extract.framing import DEFAULT_CAMERA, framed
from enfilade.extract.obstacles import Obstacles, cast
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene import motion
from enfilade.scene.camera import Pose
from enfilade.scene.nodes import Object, leaves
from enfilade.scene.portals import Opening
from enfilade.scene.scene import Scene

DOOR_SIZE = (2.0, 3.1)  # where the rooms are large enough
REVEAL = 0.28  # from the face of the wall to the portal, which is half-way through it
SILL, PEDIMENT = 0.006, 0.74  # their heights
SMALLEST_ROOM = 2.8
_PASSAGE = 1.2  # that must be free in front of a door


@dataclass(frozen=True, eq=False)
class Door:
    side: int
    foot: tuple[float, ...]  # the middle of its sill, in the face of the wall
    size: tuple[float, float]
    beyond: Scene

    def __post_init__(self) -> None:
        # A name that may need this machine's fonts is set now, as a worker may not have them.
        if not is_plain(self.beyond.name):
            _ = self.sign

    @cached_property
    def sign(self) -> Sign:
        """Over it, with the name of the room beyond."""
        above = self.foot - 0.05 * OUTWARD[self.side] + (0, self.size[1] + 0.41, 0)
        words, size = legible(self.beyond.name), (self.size[0] + 0.3, 0.36)
        return Sign(words, size, position=above, rotation=self.rotation)

    @property
    def rotation(self) -> tuple[float, float, float]:
        """That turns +z into the room."""
        return 0, 90 * self.side, 0

    def opening(self, room: Scene) -> Opening:
        """Its end of the portal: slightly smaller, so that no ray comes out inside the frame."""
        center = self.foot + REVEAL * OUTWARD[self.side] + (0, (self.size[1] + SILL) / 2, 0)
        return Opening(np.subtract(self.size, (2e-4, 2e-4 + SILL)), center, self.rotation, room)


def door_size(*scenes: Scene) -> tuple[float, float]:
    rooms = (scene for scene in scenes if isinstance(scene, Room))
    sizes = np.reshape([(each.size[0], each.wall_height, each.size[2]) for each in rooms], (-1, 3))
    width = sizes[:, ::2].min(initial=np.inf) * 0.4
    height = sizes[:, 1].min(initial=np.inf) - PEDIMENT - 0.01
    return min(DOOR_SIZE[0], float(width)), min(DOOR_SIZE[1], float(height))


def door_sites(scene: Scene, openings: Sequence[Opening]) -> list[Array | None]:
    """For each side, where a door can have its foot; None if exhibits leave no place for one."""
    taken = np.array([opening_box(opening) for opening in openings]).reshape(-1, 2, 3)
    return _in_walls(scene, taken) if isinstance(scene, Room) else _in_the_open(scene, taken)


def _clearance(outward: Array, size: tuple[float, float]) -> Array:
    """The clearance of a door, with its frame and the way to it: how far along each axis."""
    along = np.cross(outward, (0, 1, 0))
    return np.abs(along * (size[0] / 2 + 0.3) + outward * _PASSAGE) + (0, size[1] + PEDIMENT, 0)


def _is_free(foot: Array, extent: Array, boxes: Array) -> bool:
    """Whether no box is in a door's way. One under 15 cm high, like a rug, can be stepped over."""
    low = foot - extent * (1, 0, 1) + (0, 0.15, 0)
    return not ((boxes[:, 0] < foot + extent) & (boxes[:, 1] > low)).all(axis=1).any()


def _in_walls(room: Room, taken: Array) -> list[Array | None]:
    recesses = np.array([each.box(room.size) for each in room.recesses]).reshape(-1, 2, 3)
    boxes = np.concatenate([object_boxes(room.nodes), taken, recesses])
    size = door_size(room)
    sites: list[Array | None] = []
    for outward, along in zip(OUTWARD, ALONG, strict=True):
        spare = abs(along @ room.size) / 2 - size[0] / 2 - 0.5
        # The room's axis is best, so that the doors line up; then the nearest place to it.
        best = float(np.clip(along[::2] @ room.axis, -abs(spare), abs(spare)))
        steps = sorted(np.arange(-int(spare * 8), int(spare * 8) + 1) / 4, key=abs)
        shifts = (best + step for step in steps if abs(best + step) <= abs(spare))
        feet = (outward * room.size / 2 + shift * along for shift in shifts)
        extent = _clearance(outward, size)
        sites.append(next((foot for foot in feet if _is_free(foot, extent, boxes)), None))
    return sites


def opening_box(opening: Opening) -> Array:
    """The opening's bounding box at the start, as (2, 3)."""
    values = motion.values_at([opening.room_from_opening, opening.half])
    place = to_matrices(evaluate(opening.room_from_opening, values))
    extent = np.abs(place[:3, :2]) @ evaluate(opening.half, values)
    return np.array([place[:3, 3] - extent, place[:3, 3] + extent])


def _in_the_open(scene: Scene, taken: Array) -> list[Array | None]:
    """Round what the camera looks at, if possible a little farther from it than the camera."""
    values = motion.setting_values(scene.settings, {})
    objects = [(leaf, to) for leaf, to in leaves(scene.nodes) if isinstance(leaf, Object)]
    camera = framed(scene.camera or DEFAULT_CAMERA, objects, 16 / 9, values)
    values["time"] = 0.0
    pose = Pose.of(*camera.tape().run(values))
    obstacles = Obstacles(scene.nodes, values, pose.target, pose.distance)
    distance = max(float(length((pose.position - pose.target)[::2])), 2.0) + _PASSAGE
    middle = np.array([pose.target[0], max(pose.position[1], pose.target[1]) + 0.5, pose.target[2]])
    moving = object_boxes(n for n in scene.nodes if any(not m.is_constant for _, m in leaves([n])))
    sites: list[Array | None] = []
    for outward, along in zip(OUTWARD, ALONG, strict=True):
        extent = _clearance(outward, DOOR_SIZE)
        spots = [
            middle + factor * distance * outward + shift * along
            for factor in (1, 0.8, 1.25, 0.6, 0.4, 0.25)
            for shift in (0, 1.5, -1.5, 3, -3)
        ]
        feet = (_on_the_ground(spot, along, obstacles) for spot in spots)
        level = [foot for foot in feet if foot is not None]
        clear = (
            foot
            for foot in level
            if _is_free(foot, extent, np.concatenate([taken, moving, *map(_box_of_door, sites)]))
            and not len(obstacles.within(foot - extent * (1, 0, 1) + (0, 0.35, 0), foot + extent))
        )
        unseen_floor = np.array([spots[0][0], obstacles.bottom, spots[0][2]])
        sites.append(next(clear, level[0] if level else unseen_floor))
    return sites


def _box_of_door(foot: Array | None) -> Array:
    return np.array([[(-1.3, 0, -1.3), (1.3, DOOR_SIZE[1], 1.3)]]) + foot


def _on_the_ground(spot: Array, along: Array, obstacles: Obstacles) -> Array | None:
    """Under a spot, or on a hill over it, if there is ground there for both of a door's posts."""
    down = np.array([0.0, -1, 0])
    for start in (spot, spot + (0, 30, 0)):
        near = obstacles.within(start - (1.5, 1e9, 1.5), start + 1.5)
        drops = [cast(start + side * along, down, near)[0] for side in (0, -1.1, 1.1)]
        if max(drops) < min(drops) + 0.4:
            return start - (0, drops[0], 0)
    return None
