"""Scene assembly: what a renderer is given for each space of the portal graph.

A space holds its own scene's nodes, clipped at its openings; the parts of other spaces' objects
that stick out of those openings; and a room's shell. They are flattened into a `RenderScene`, with
the space's camera. A space is assembled only when it is first asked for.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from enfilade.arrays import Array
from enfilade.building import shell
from enfilade.errors import SceneError
from enfilade.extract.framing import DEFAULT_CAMERA
from enfilade.extract.render_scene import RenderScene
from enfilade.scene.camera import Camera
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Node
from enfilade.scene.scene import Scene
from enfilade.spaces.portal_clipping import End, clip_at_openings
from enfilade.spaces.topology import Topology, once_per_space


class Assembly(Topology):
    def __init__(self, scene: Scene, aspect: float, is_physical: bool) -> None:
        super().__init__(scene)
        self._aspect, self._is_physical = aspect, is_physical
        self._cameras = [each.camera for each in (scene, *self.scenes) if each.camera]

    @contextmanager
    def naming(self, space: int) -> Iterator[None]:
        """In a museum, say which room an error is in."""
        try:
            yield
        except SceneError as error:
            if not self.museum or str(error).startswith("In the room"):
                raise
            raise SceneError(f"In the room {self.scenes[space].name!r}: {error}") from None

    @once_per_space
    def render_scene(self, space: int) -> RenderScene:
        with self.naming(space):
            return self._assembled(space)

    def up(self, space: int) -> Array:
        return self.render_scene(space).pose(self.render_scene(space).start).up

    def _scene_in(self, space: int) -> Scene:
        scene = self.scenes[space]
        return scene.in_fog(self.museum.fog) if self.museum else scene

    @once_per_space
    def _shell(self, space: int) -> list[Node | Light]:
        """A room's walls, floor, ceiling, doors and lamps."""
        doors = self.museum.doors if self.museum else ()
        own_doors = doors[space] if space < len(doors) else ()  # a portal's own scene has none
        openings = self._openings_in(space)
        return shell.built(self.scenes[space], own_doors, openings)

    @once_per_space
    def _clipped(self, space: int) -> tuple[list[Node | Light], dict[int, list[Node]]]:
        """A space's nodes cut at its openings, and what shows at each exit, by its number."""
        numbers = self._numbers[space]
        keys = (key for key in self.scenes[space].keys if key.is_aimed)
        aimed = frozenset().union(*(variable.inputs for key in keys for variable in key.variables))
        ends = [
            End(
                opening=self._openings[n],
                exit=self._openings[n ^ 1],
                is_door=self._spaces[n ^ 1] != space,
                is_aimed=bool(aimed & self._openings[n].room_from_opening.inputs),
            )
            for n in numbers
        ]
        nodes, clones = clip_at_openings(self._scene_in(space).nodes, ends)
        return nodes, {number ^ 1: clone for number, clone in zip(numbers, clones, strict=True)}

    def _camera_in(self, space: int) -> Camera | None:
        own, first = self._scene_in(space).camera, self.scene.camera
        if first and space == self.start:
            return first
        # A portal's scene that has no camera stands the same way up as the one that leads to it.
        if first and not (own or self.museum):
            return replace(DEFAULT_CAMERA, up=self.up(self.start))
        return own

    def _assembled(self, space: int) -> RenderScene:
        scene, numbers, camera = self._scene_in(space), self._numbers[space], self._camera_in(space)
        if not (numbers or self._shell(space)) and camera is scene.camera:
            return RenderScene(scene, self._aspect, is_physical=self._is_physical)
        arriving = [node for n in numbers for node in self._clipped(self._spaces[n ^ 1])[1][n]]
        whole = scene.holding(self._clipped(space)[0], arriving, self._shell(space), camera=camera)
        return RenderScene(
            whole,
            self._aspect,
            has_openings=bool(numbers),
            has_lens=any(each.has_lens for each in self._cameras),
            is_physical=self._is_physical,
            subject=scene.nodes,
        )
