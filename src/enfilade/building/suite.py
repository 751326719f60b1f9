"""A scene as the renderers take it: one or more spaces, and the gates between them.

A space is built and staged only when it is first asked for.
"""

import heapq
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length, transformed
from enfilade.building import shell
from enfilade.building.gates import Gate
from enfilade.building.halfway import End, split
from enfilade.building.museum import Museum, find_room
from enfilade.errors import SceneError
from enfilade.maths.operations import to_matrices
from enfilade.maths.table import Table
from enfilade.scene.camera import Pose
from enfilade.scene.lights import Light
from enfilade.scene.motion import setting_values
from enfilade.scene.nodes import Node
from enfilade.scene.obstacles import Obstacles
from enfilade.scene.portals import Opening, check_same_shape
from enfilade.scene.scene import Scene
from enfilade.scene.stage import Stage, checked_finite
from enfilade.scene.studio import Studio

MOST_OPENINGS = 1000  # in one space
_ROWS_PER_OPENING = 6  # four for its matrix, one for its half size and one for its room's haze


class Suite:
    def __init__(
        self,
        scene: Scene,
        aspect: float,
        portal_depth: int | None = None,
        *,
        is_physical: bool = False,
    ) -> None:
        """`is_physical` leaves out what only stands in for bounced light."""
        self.scene, self._aspect, self._is_physical = scene, aspect, is_physical
        self.museum = scene if isinstance(scene, Museum) else None
        self.scenes = list(self.museum.rooms if self.museum else [scene])
        self.start = self.museum.start if self.museum else 0
        self.depth = portal_depth or scene.portal_depth

        self._openings: list[Opening] = []
        self._spaces: list[int] = []  # of each opening
        self._add_portals(self.museum, self.start)
        for space, room in enumerate(self.scenes):  # which grows, if a portal brings its own scene
            self._add_portals(room, space)
        self._numbers: list[list[int]] = [[] for _ in self.scenes]
        for number, space in enumerate(self._spaces):
            self._numbers[space].append(number)
        if (most := max(map(len, self._numbers))) > MOST_OPENINGS:
            raise SceneError(f"A scene can have {MOST_OPENINGS:,} openings, got {most:,}.")

        self.stage, self.obstacles = cache(self._stage), cache(self._obstacles)
        self._built, self._split = cache(self._build), cache(self._cut)
        self.table = cache(self._tabulate)
        self.closed: set[int] = set()  # spaces that could not be prepared, and let nobody in
        self._gates: dict[int, tuple[Array, list[Gate]]] = {}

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

    def values(self, time: float, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Of every input but the visitor."""
        return {**setting_values(self.scene.settings, changes), "time": time}

    def camera(self, values: Mapping[str, Any], space: int | None = None) -> Pose:
        """The pose of a space's own camera; by default, that at the start."""
        space = self.start if space is None else space
        return replace(self.stage(space).pose(values), space=space)

    def gate_numbers(self, space: int) -> list[int]:
        return self._numbers[space]

    def space_of(self, gate_number: int) -> int:
        return self._spaces[gate_number]

    def neighbours(self, space: int) -> list[int]:
        return [self._spaces[number ^ 1] for number in self._numbers[space]]

    def inputs_of_gates(self, space: int) -> set[str]:
        return {name for family in self.table(space).families for name in family.tape.inputs}

    def gates(self, space: int, values: Mapping[str, Any]) -> list[Gate]:
        """The ways out of a space. A portal that has shrunk to nothing is none."""
        rows = checked_finite(self.table(space).evaluate(values), values)
        if space not in self._gates or not np.array_equal(rows, self._gates[space][0]):
            gates = []
            pairs = rows.reshape(-1, 2, _ROWS_PER_OPENING, 4)
            for number, ends in zip(self._numbers[space], pairs, strict=True):
                place, exit = to_matrices(ends[:, :4].reshape(2, 16))
                halves, haze = ends[:, 4, :2], ends[1, 5, :3]
                if halves.min() > 1e-12:
                    check_same_shape(*halves)
                    to = self._spaces[number ^ 1]
                    growth = halves[1, 1] / halves[0, 1]
                    gates.append(Gate(number, place, halves[0], to, exit, growth, haze))
            self._gates[space] = rows, gates
        return self._gates[space][1]

    def visitors(self, pose: Pose, values: Mapping[str, Any]) -> dict[int, Array]:
        """Where the visitor is in each space within sight: as seen by the shortest way there."""
        found: dict[int, Array] = {}
        # The best way crosses the fewest gates, then faces the eye, then is the nearest.
        ways = [(0, False, 0.0, -1, pose.space, tuple(pose.position))]
        while ways:
            crossings, _, _, _, space, eye = heapq.heappop(ways)
            if space in found:
                continue
            found[space] = here = np.array(eye)
            for gate in self.gates(space, values) if crossings <= self.depth else ():
                if gate.to not in found:
                    rank = (crossings + 1, not gate.faces(here), float(length(gate.center - here)))
                    there = transformed(gate.onward, here[None])[0]
                    heapq.heappush(ways, (*rank, gate.number, gate.to, tuple(there)))
        return found

    def _tabulate(self, space: int) -> Table:
        return Table.of(
            cell
            for number in self._numbers[space]
            for end in (number, number ^ 1)
            for cell in (
                self._openings[end].room_from_opening,
                maths.vec4(self._openings[end].half, 0, 0),
                maths.vec4(maths.max(shell.haze(self.scenes[self._spaces[end]]), 0), 0),
            )
        )

    def _lit(self, space: int) -> Scene:
        scene = self.scenes[space]
        return scene.physical if self._is_physical and isinstance(scene, Studio) else scene

    def _build(self, space: int) -> list[Node | Light]:
        doors = self.museum.doors if self.museum else ()
        own_doors = doors[space] if space < len(doors) else ()  # a portal's own scene has none
        openings = [self._openings[number] for number in self._numbers[space]]
        return shell.built(self.scenes[space], own_doors, openings, self._is_physical)

    def _cut(self, space: int) -> tuple[list[Node | Light], dict[int, list[Node]]]:
        """A space's nodes cut at its openings, and what shows at each exit, by its number."""
        numbers = self._numbers[space]
        keys = (key for key in self.scenes[space].keys if key.is_aimed)
        aimed = frozenset().union(*(variable.inputs for key in keys for variable in key.variables))
        ends = [
            End(
                opening=self._openings[n],
                exit=self._openings[n ^ 1],
                is_door=self._spaces[n ^ 1] != space,
                is_laid=bool(aimed & self._openings[n].room_from_opening.inputs),
            )
            for n in numbers
        ]
        nodes, copies = split(self._lit(space).nodes, ends)
        return nodes, {number ^ 1: copy for number, copy in zip(numbers, copies, strict=True)}

    @contextmanager
    def naming(self, space: int) -> Iterator[None]:
        """In a museum, say which room an error is in."""
        try:
            yield
        except SceneError as error:
            if not self.museum or str(error).startswith("In the room"):
                raise
            raise SceneError(f"In the room {self.scenes[space].name!r}: {error}") from None

    def _stage(self, space: int) -> Stage:
        with self.naming(space):
            return self._staged(space)

    def _staged(self, space: int) -> Stage:
        scene, numbers = self._lit(space), self._numbers[space]
        camera = self.scene.camera if space == self.start and self.scene.camera else scene.camera
        if not (numbers or self._built(space)) and camera is scene.camera:
            return Stage(scene, self._aspect, is_physical=self._is_physical)
        arriving = [node for n in numbers for node in self._split(self._spaces[n ^ 1])[1][n]]
        whole = Scene(
            self._split(space)[0],
            arriving,
            self._built(space),
            camera=camera,
            ambient=scene.ambient,
            background=scene.environment or scene.background,
            effect=scene.effect,
        )
        return Stage(
            whole,
            self._aspect,
            has_openings=bool(numbers),
            is_physical=self._is_physical,
            subject=scene.nodes,
        )

    def _obstacles(self, space: int) -> Obstacles:
        stage = self.stage(space)
        pose = stage.pose(stage.start)
        nodes = [*self.scenes[space].nodes, *self._built(space)]
        return Obstacles(nodes, self.values(0, {}), pose.target, pose.distance)
