"""Where the window looks from: the scene's own camera, until the visitor takes over."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.building.room import Room
from enfilade.extract.bounding_boxes import object_boxes
from enfilade.scene.camera import Pose
from enfilade.scene.scene import Scene
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.walking import steering
from enfilade.walking.visitor import Visitor

WALKING_PACE = 2.4  # metres a second


class Navigator:
    camera: Pose
    _followed: Pose

    def __init__(self, graph: PortalGraph, values: Mapping[str, Any], is_orbiting: bool) -> None:
        self.graph = graph
        self.is_orbiting = is_orbiting and not graph.museum
        self.visitor: Visitor | None = None
        self._home = graph.start  # the space whose camera is followed
        self.follow_camera(values)
        self._is_enclosed = bool(graph.museum) or self._is_indoors(self.camera)
        self.is_flying = not self._is_enclosed
        self.flying_pace = 1.0  # which suits the size of the scene
        self.haste = 1.0

    @property
    def pose(self) -> Pose:
        if self.visitor is None:
            return self._followed
        view = self.visitor.view
        return view if self.graph.museum else steering.through_lens(view, self.camera)

    @property
    def mode(self) -> str:
        if self.is_orbiting:
            return "orbiting"
        return "flying" if self.is_flying else "walking"

    def follow_camera(self, values: Mapping[str, Any]) -> None:
        """Move on to a moment. `camera` is then the scene's own view, or in a museum the room's."""
        graph, self._values = self.graph, values
        if self.visitor is None:
            pose = graph.carried_camera(values, self._home)
            self._followed = (
                graph.camera(values, self._home) if pose.space in graph.closed else pose
            )
        elif self.is_orbiting:
            self.visitor.wait(values)
        self.camera = graph.camera(values, self.pose.space if graph.museum else self._home)

    def jump(self, space: int, values: Mapping[str, Any]) -> None:
        if space not in self.graph.closed:
            self._home, self.visitor = space, None
            self.follow_camera(values)

    def take_over(self, old: "Navigator", values: Mapping[str, Any]) -> None:
        """Keep the visitor's place from another version of the scene, if it still has that room."""
        old_space = old.pose.space if old.visitor else old._home
        was_in = old.graph.scenes[old_space]
        names = [scene.name for scene in self.graph.scenes]
        self.is_orbiting = old.is_orbiting and not self.graph.museum
        self.haste = old.haste
        if was_in.name not in names and len(names) > 1:
            return
        space = names.index(was_in.name) if was_in.name in names else 0
        self.jump(space, values)
        room = self.graph.scenes[space]
        is_edited = (
            self.graph.render_scene(space).camera != old.graph.render_scene(old_space).camera
        )
        # A room that is given no camera has one that follows from its size.
        is_edited &= bool(room.camera) and getattr(room, "size", 0) == getattr(was_in, "size", 0)
        if self._is_enclosed == old._is_enclosed:
            self.is_flying = old.is_flying
        if old.visitor and not is_edited:
            pose = replace(old.visitor.pose, space=space)
            is_buried = _count_round(pose, room) > _count_round(pose, was_in)
            is_stranded = self._is_enclosed and (is_buried or self._is_shut_out(pose))
            if self.is_orbiting or not is_stranded:
                self._taken().pose, self._taken().scale = pose, old.visitor.scale

    def steer(self, change: Callable[..., Pose], *amounts: float) -> None:
        if any(amounts):
            self._taken().glide(change(self._taken().pose, *amounts), self._values)

    def move(self, wish: Array, seconds: float, values: Mapping[str, Any]) -> None:
        """`wish` is to the right, up and ahead, in paces."""
        if wish.any() or self.visitor:
            is_on_foot = self._is_enclosed or not self.is_flying
            pace = self.haste * (WALKING_PACE if is_on_foot else self.flying_pace)
            self._taken().advance(wish * pace, seconds, values)

    def toggle_flying(self) -> None:
        if self.is_orbiting:
            self.toggle_orbiting()
        self.is_flying = not self.is_flying
        self._taken().is_flying = self.is_flying

    def toggle_orbiting(self) -> None:
        was_orbiting = self.is_orbiting
        self.is_orbiting = not was_orbiting and not self.graph.museum
        if was_orbiting and self._is_enclosed and self._is_shut_out(self.pose):
            self.visitor = None  # an orbit goes through walls

    def _is_shut_out(self, pose: Pose) -> bool:
        return isinstance(self.graph.scenes[pose.space], Room) and not self._is_indoors(pose)

    def _taken(self) -> Visitor:
        """The visitor, who takes over from the camera if that has not happened yet."""
        if self.visitor is None:
            # A portal may have tipped the camera over, and a room stands on its floor in any case.
            up = np.array([0.0, 1, 0]) if self._is_enclosed else self.graph.up(self._home)
            pose = replace(self._followed, up=up)
            self.visitor = Visitor(
                self.graph, pose, is_flying=self.is_flying, is_solid=self._is_enclosed
            )
        return self.visitor

    def _is_indoors(self, pose: Pose) -> bool:
        room = self.graph.scenes[pose.space]
        if not isinstance(room, Room):
            return False
        return bool((np.abs(pose.position / room.size - (0, 0.5, 0)) < 0.5).all())


def _count_round(pose: Pose, scene: Scene) -> int:
    """How many of a scene's objects have the eye inside their boxes."""
    low, high = np.moveaxis(object_boxes(scene.nodes), 1, 0)
    return int(((low < pose.position) & (pose.position < high)).all(axis=1).sum())
