"""Doors: where one can stand in a room or in the open, and the opening that it holds."""

from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, length
from enfilade.building.room import Room
from enfilade.maths.expression import Expr
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene import motion
from enfilade.scene.boxes import object_boxes
from enfilade.scene.camera import Pose
from enfilade.scene.framing import DEFAULT_CAMERA, framed
from enfilade.scene.nodes import Object, leaves
from enfilade.scene.obstacles import Obstacles, cast
from enfilade.scene.portals import Opening
from enfilade.scene.scene import Scene

SIDES = ("north", "west", "south", "east")  # each a quarter turn on from the last
OUTWARD = np.array([(0.0, 0, -1), (-1, 0, 0), (0, 0, 1), (1, 0, 0)])
DOOR_SIZE = (2.0, 3.1)  # where the rooms are large enough
REVEAL = 0.28  # from the face of the wall to the portal, which is half-way through it
SILL = 0.006
SMALLEST_ROOM = 2.8
_PASSAGE = 1.2  # that must be free in front of a door


@dataclass(frozen=True, eq=False)
class Door:
    side: int
    foot: tuple[float, ...]  # the middle of its sill, in the face of the wall
    size: tuple[float, float]
    beyond: Scene

    @property
    def rotation(self) -> tuple[float, float, float]:
        """That turns +z into the room."""
        return 0, 90 * self.side, 0

    def opening(self, room: Scene) -> Opening:
        """It is a hair smaller than the doorway, so that no ray comes out inside the frame."""
        center = self.foot + REVEAL * OUTWARD[self.side] + (0, (self.size[1] + SILL) / 2, 0)
        return Opening(np.subtract(self.size, (2e-4, 2e-4 + SILL)), center, self.rotation, room)


def door_size(*scenes: Scene) -> tuple[float, float]:
    sizes = np.array([scene.size for scene in scenes if isinstance(scene, Room)]).reshape(-1, 3)
    width = sizes[:, ::2].min(initial=np.inf) * 0.4
    height = sizes[:, 1].min(initial=np.inf) - 0.75
    return min(DOOR_SIZE[0], float(width)), min(DOOR_SIZE[1], float(height))


def door_sites(scene: Scene) -> list[Array | None]:
    """For each side, where a door can have its foot; None if exhibits leave no place for one."""
    return _in_walls(scene) if isinstance(scene, Room) else _in_the_open(scene)


def _in_walls(room: Room) -> list[Array | None]:
    boxes = np.concatenate([object_boxes(room.nodes), *_boxes_of_openings(room)])
    boxes = boxes[boxes[:, 1, 1] > 0.15]  # one can step over a rug
    width, height = door_size(room)
    sites: list[Array | None] = []
    for outward in OUTWARD:
        along = np.cross(outward, (0, 1, 0))
        spare = abs(along @ room.size) / 2 - width / 2 - 0.5
        # The middle of the wall is best, so that the doors line up; then the nearest place to it.
        shifts = sorted(np.arange(-int(spare * 4), int(spare * 4) + 1) / 4, key=abs)
        feet = (outward * room.size / 2 + shift * along for shift in shifts)
        reach = np.abs(along * (width / 2 + 0.3) + outward * _PASSAGE) + (0, height + 0.2, 0)
        free = (
            foot
            for foot in feet
            if not ((boxes[:, 0] < foot + reach) & (boxes[:, 1] > foot - reach)).all(axis=1).any()
        )
        sites.append(next(free, None))
    return sites


def _boxes_of_openings(room: Room) -> list[Array]:
    boxes = []
    for end in (end for portal in room.portals for end in (portal.a, portal.b)):
        if end.room in (None, room.name):
            place, half = to_matrices(_at_first(end.room_from_opening)), _at_first(end.half)
            reach = np.abs(place[:3, :2]) @ half
            boxes.append(np.array([[place[:3, 3] - reach, place[:3, 3] + reach]]))
    return boxes


def _at_first(value: Expr) -> Array:
    return evaluate(value, motion.values_at([value]))


def _in_the_open(scene: Scene) -> list[Array | None]:
    """Round what the camera looks at, a little farther from it than the camera, on the ground."""
    values = motion.setting_values(scene.settings, {})
    objects = [(leaf, to) for leaf, to in leaves(scene.nodes) if isinstance(leaf, Object)]
    camera = framed(scene.camera or DEFAULT_CAMERA, objects, 16 / 9, values)
    pose = Pose.of(*camera.tape().run(values | {"time": 0.0}))
    distance = max(float(length((pose.position - pose.target)[::2])), 2.0) + _PASSAGE
    obstacles = Obstacles(scene.nodes, values | {"time": 0.0}, pose.target, pose.distance)
    sites: list[Array | None] = []
    for outward in OUTWARD:
        above = pose.target + distance * outward
        above[1] = max(pose.position[1], pose.target[1]) + DOOR_SIZE[1]
        drop, _ = cast(above, np.array([0.0, -1, 0]), obstacles.fixed)
        above[1] = above[1] - drop if drop < np.inf else obstacles.bottom
        sites.append(above)
    return sites
