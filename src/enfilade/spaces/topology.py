"""The nodes and edges of the portal graph: which spaces a scene has, and which links join them.

In goes a scene. Its spaces are a museum's rooms, or the scene itself, and every scene that an
opening names. Each opening gets a number, which is also that of the link that it is the entry of.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from enfilade.arrays import Array
from enfilade.building.museum import Museum, find_room
from enfilade.building.room import Room
from enfilade.errors import SceneError
from enfilade.scene.portals import Opening
from enfilade.scene.scene import Scene

MAX_OPENINGS = 1000  # in one space

Graph = TypeVar("Graph", bound="Topology")
Result = TypeVar("Result")


def once_per_space(method: Callable[[Graph, int], Result]) -> Callable[[Graph, int], Result]:
    """The graph keeps the results. A cache of a bound method would make a reference cycle,
    and the scene's meshes and images would then wait for Python's collector.
    """

    @wraps(method)
    def remembering(graph: Graph, space: int) -> Result:
        key = method.__name__, space
        if key not in graph._remembered:
            graph._remembered[key] = method(graph, space)
        return graph._remembered[key]

    return remembering


class Topology:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.museum = scene if isinstance(scene, Museum) else None
        self.scenes = list(self.museum.rooms if self.museum else [scene])  # one for each space
        self.start = self.museum.start if self.museum else 0
        self._remembered: dict[tuple[str, int], Any] = {}

        self._openings: list[Opening] = []  # the ends of a portal are n and n ^ 1
        self._spaces: list[int] = []  # of each opening
        self._add_portals(self.museum, self.start)
        for space, room in enumerate(self.scenes):  # which grows, if a portal brings its own scene
            self._add_portals(room, space)
        self._numbers: list[list[int]] = [[] for _ in self.scenes]
        for number, space in enumerate(self._spaces):
            self._numbers[space].append(number)
        if (most := max(map(len, self._numbers))) > MAX_OPENINGS:
            raise SceneError(f"A scene can have {MAX_OPENINGS:,} openings, got {most:,}.")

    def _add_portals(self, scene: Scene | None, own: int) -> None:
        for portal in scene.portals if scene else ():
            for end in (portal.a, portal.b):
                if isinstance(end.room, Scene) and end.room not in self.scenes:
                    if isinstance(end.room, Museum):
                        raise SceneError("An Opening is in one room, not in a whole Museum.")
                    self.scenes.append(end.room)
                if end.room is None:
                    self._spaces.append(own)
                else:
                    self._spaces.append(find_room(self.scenes, end.room, "An Opening's room"))
                self._openings.append(end)

    def link_numbers(self, space: int) -> list[int]:
        """Of the links that lead out of a space."""
        return self._numbers[space]

    def space_of(self, link_number: int) -> int:
        """The space that a link leads out of."""
        return self._spaces[link_number]

    def neighbours(self, space: int) -> list[int]:
        return [self._spaces[number ^ 1] for number in self._numbers[space]]

    def room_size(self, space: int) -> Array | None:
        scene = self.scenes[space]
        return np.array(scene.size) if isinstance(scene, Room) else None

    def _openings_in(self, space: int) -> list[Opening]:
        return [self._openings[number] for number in self._numbers[space]]
