"""A scene as the renderers take it: one or more spaces, and the links between them.

A space is built and staged only when it is first asked for.
"""

import heapq
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length, transformed
from enfilade.building import shell
from enfilade.building.museum import Museum, find_room
from enfilade.errors import SceneError
from enfilade.extract.framing import DEFAULT_CAMERA
from enfilade.extract.obstacles import Obstacles
from enfilade.extract.render_scene import RenderScene, checked_finite
from enfilade.extract.setbacks import Occluders
from enfilade.extract.studio import Studio
from enfilade.maths.operations import to_matrices
from enfilade.maths.table import Table
from enfilade.maths.tape import record
from enfilade.scene import motion
from enfilade.scene.camera import Camera, Pose
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Node
from enfilade.scene.portals import Opening, check_same_shape
from enfilade.scene.scene import Scene
from enfilade.spaces.camera_paths import CameraPath, Course
from enfilade.spaces.crossings import Openings
from enfilade.spaces.portal_clipping import End, split
from enfilade.spaces.portal_links import PortalLink

MOST_OPENINGS = 1000  # in one space
HORIZONS = (
    1200.0,
    36_000.0,
)  # seconds for which a camera is followed: a scene's duration, within these
_ROWS_PER_OPENING = 6  # four for its matrix, one for its half size and one for its room's haze


Result = TypeVar("Result")


def _once_per_space(
    method: Callable[["PortalGraph", int], Result],
) -> Callable[["PortalGraph", int], Result]:
    """The graph keeps the results. A cache of a bound method would make a reference cycle,
    and the scene's meshes and images would then wait for Python's collector.
    """

    @wraps(method)
    def remembering(graph: "PortalGraph", space: int) -> Result:
        key = method.__name__, space
        if key not in graph._remembered:
            graph._remembered[key] = method(graph, space)
        return graph._remembered[key]

    return remembering


class PortalGraph:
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

        self._remembered: dict[tuple[str, int], Any] = {}
        self._cameras = [each.camera for each in (scene, *self.scenes) if each.camera]
        self.closed: set[int] = set()  # spaces that could not be prepared, and let nobody in
        self._links: dict[int, tuple[Array, list[PortalLink]]] = {}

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
        return {**motion.setting_values(self.scene.settings, changes), "time": time}

    def camera(self, values: Mapping[str, Any], space: int | None = None) -> Pose:
        """The pose to draw from: the scene's camera, wherever portals have carried it.

        Given a space, it is that space's own view instead: its camera, as if there were no portals.
        """
        if space is None:
            pose = self.carried_camera(values, self.start)
        else:
            pose = replace(self.render_scene(space).pose(values), space=space)
        return self.cleared(pose, values, self._aspect)

    def carried_camera(self, values: Mapping[str, Any], space: int) -> Pose:
        """A space's camera, which may by now be in another space."""
        pose, path = replace(self.render_scene(space).pose(values), space=space), self._path(space)
        return path.carry(pose, values) if path else pose

    def up(self, space: int) -> Array:
        """Which way up a space stands: as its camera does at first."""
        return self.render_scene(space).pose(self.render_scene(space).start).up

    def cleared(
        self,
        pose: Pose,
        values: Mapping[str, Any],
        aspect: float,
        is_ready: Callable[[int], bool] = lambda space: True,
    ) -> Pose:
        """The pose with its rays' origins moved clear of what they would otherwise begin behind.

        A lens is stopped down until no part of it is through an opening, and an orthographic view
        is set back until it cuts nothing. One that is half-way out of a portal is still drawn from
        the entry's side, if that space `is_ready`.
        """
        for link in self.links(pose.space, values) if pose.aperture else ():
            slant = float(length(np.cross(pose.axes()[2], link.normal)))
            if slant > 1e-6 and link.faces(pose.position) and link.covers(pose.position):
                widest = 2 * max(float(link.inward(pose.position)[2]), 0) / slant
                pose = replace(pose, aperture=min(pose.aperture, widest))
        if pose.height is None:
            return pose
        entry = None
        for link in self.links(pose.space, values):
            if link.is_being_left(pose, aspect) and is_ready(link.to):
                pose, entry = pose.carried(link.onward, link.to), link.number ^ 1
                break
        setbacks = [
            link.setback(pose, aspect)
            for link in self.links(pose.space, values)
            if link.faces(pose.position) or link.number == entry
        ]
        setbacks.append(self.render_scene(pose.space).occluders.setback(pose, aspect))
        return replace(pose, setback=max(setbacks))

    def occluders(self, space: int) -> Occluders | None:
        """What `cleared` needs to know of a space, if any camera is orthographic."""
        is_needed = any(camera.orthographic for camera in self._cameras)
        return self.render_scene(space).occluders if is_needed else None

    def link_numbers(self, space: int) -> list[int]:
        return self._numbers[space]

    def space_of(self, link_number: int) -> int:
        return self._spaces[link_number]

    def neighbours(self, space: int) -> list[int]:
        return [self._spaces[number ^ 1] for number in self._numbers[space]]

    def inputs_of_links(self, space: int) -> set[str]:
        return {name for family in self.table(space).families for name in family.tape.inputs}

    def links(self, space: int, values: Mapping[str, Any]) -> list[PortalLink]:
        """The ways out of a space. A portal that has shrunk to nothing is none."""
        rows = checked_finite(self.table(space).evaluate(values), values)
        if space not in self._links or not np.array_equal(rows, self._links[space][0]):
            links = []
            pairs = rows.reshape(-1, 2, _ROWS_PER_OPENING, 4)
            for number, ends in zip(self._numbers[space], pairs, strict=True):
                place, exit = to_matrices(ends[:, :4].reshape(2, 16))
                halves, haze = ends[:, 4, :2], ends[1, 5, :3]
                if halves.min() > 1e-12:
                    check_same_shape(*halves)
                    to = self._spaces[number ^ 1]
                    growth = halves[1, 1] / halves[0, 1]
                    links.append(PortalLink(number, place, halves[0], to, exit, growth, haze))
            self._links[space] = rows, links
        return self._links[space][1]

    def visitors(self, pose: Pose, values: Mapping[str, Any]) -> dict[int, Array]:
        """Where the visitor is in each space within sight: as seen by the shortest way there."""
        found: dict[int, Array] = {}
        # The best way crosses the fewest links, then faces the eye, then is the nearest.
        ways = [(0, False, 0.0, -1, pose.space, tuple(pose.position))]
        while ways:
            crossings, _, _, _, space, eye = heapq.heappop(ways)
            if space in found:
                continue
            found[space] = here = np.array(eye)
            for link in self.links(space, values) if crossings <= self.depth else ():
                if link.to not in found:
                    rank = (crossings + 1, not link.faces(here), float(length(link.center - here)))
                    there = transformed(link.onward, here[None])[0]
                    heapq.heappush(ways, (*rank, link.number, link.to, tuple(there)))
        return found

    @_once_per_space
    def course(self, space: int) -> Course | None:
        """None if the space's camera and its openings cannot move, and so never meet."""
        if not self._numbers[space]:
            return None
        render_scene, own = (
            self.render_scene(space),
            [self._openings[n] for n in self._numbers[space]],
        )
        inputs = render_scene.camera_position.inputs.union(
            *(each.inputs for each in self._openings)
        )
        # A key puts an opening somewhere else at once, so its variables sweep it over nothing.
        moving = {given for given in inputs if given.is_slider or given.name == "time"}
        if not render_scene.camera_position.inputs and not any(
            moving & each.inputs for each in own
        ):
            return None
        moving |= render_scene.camera_position.inputs
        moments = [render_scene.start | {"time": time} for time in motion.SOON]
        halves = motion.sample([maths.vec4(each.half, 0, 0) for each in own], moments)[..., :2]
        view = render_scene.view_scale * render_scene.frame.unit
        size = min(float(np.nan_to_num(halves).min(axis=-1).max()), view)
        return Course(
            record([render_scene.camera_position]),
            sorted(given.name for given in inputs),
            {name: value for name, value, _, _ in sorted(moving) if value is not None},
            tolerance=0.02 * (size if size > 0 else view),
            horizon=float(np.clip(self.scene.duration or 0, *HORIZONS)),
        )

    @_once_per_space
    def _path(self, space: int) -> CameraPath | None:
        course = self.course(space)
        return CameraPath(course, space, self._openings_of) if course else None

    @_once_per_space
    def _openings_of(self, space: int) -> Openings:
        each = self._openings
        return Openings([(each[n], each[n ^ 1], self._spaces[n ^ 1]) for n in self._numbers[space]])

    @_once_per_space
    def table(self, space: int) -> Table:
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

    @_once_per_space
    def _built(self, space: int) -> list[Node | Light]:
        doors = self.museum.doors if self.museum else ()
        own_doors = doors[space] if space < len(doors) else ()  # a portal's own scene has none
        openings = [self._openings[number] for number in self._numbers[space]]
        return shell.built(self.scenes[space], own_doors, openings, self._is_physical)

    @_once_per_space
    def _split(self, space: int) -> tuple[list[Node | Light], dict[int, list[Node]]]:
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

    @_once_per_space
    def render_scene(self, space: int) -> RenderScene:
        with self.naming(space):
            return self._staged(space)

    def _camera_in(self, space: int) -> Camera | None:
        own, first = self._lit(space).camera, self.scene.camera
        if first and space == self.start:
            return first
        # A portal's scene that has no camera stands the same way up as the one that leads to it.
        if first and not (own or self.museum or isinstance(self.scenes[space], Studio)):
            return replace(DEFAULT_CAMERA, up=self.up(self.start))
        return own

    def _staged(self, space: int) -> RenderScene:
        scene, numbers, camera = self._lit(space), self._numbers[space], self._camera_in(space)
        if not (numbers or self._built(space)) and camera is scene.camera:
            return RenderScene(scene, self._aspect, is_physical=self._is_physical)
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
        return RenderScene(
            whole,
            self._aspect,
            has_openings=bool(numbers),
            has_lens=any(each.has_lens for each in self._cameras),
            is_physical=self._is_physical,
            subject=scene.nodes,
        )

    @_once_per_space
    def obstacles(self, space: int) -> Obstacles:
        render_scene = self.render_scene(space)
        pose = render_scene.pose(render_scene.start)
        nodes = [*self.scenes[space].nodes, *self._built(space)]
        return Obstacles(nodes, self.values(0, {}), pose.target, pose.distance)
