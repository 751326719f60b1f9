"""The window's camera controller, which also keeps the visitor's place when a scene is reloaded.

The controller of the old scene goes in. The visitor stays where they stood, unless the camera was
edited, or that place is now outside the room or inside something.
"""

from dataclasses import replace

import numpy as np

from enfilade.arrays import length
from enfilade.extract.bounding_boxes import object_boxes
from enfilade.maths.tape import Values
from enfilade.scene.camera import Pose
from enfilade.scene.scene import Scene
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.walking.camera_controller import CameraController


class Navigator(CameraController):
    graph: PortalGraph
    destination: int | None = None  # of a jump that waits until the room is ready

    def jump(self, space: int, values: Values) -> None:
        self.destination = (
            None if space in self.graph.ready or space in self.graph.closed else space
        )
        if self.destination is None:
            super().jump(space, values)

    def wanted_space(self, values: Values) -> int | None:
        """One that is not ready, and that the visitor has asked for or stands at the door of."""
        graph, pose = self.graph, self.pose
        near = (
            link.to
            for link in graph.links(pose.space, values)
            if link.to not in graph.ready and link.to not in graph.closed
            if length(link.center - pose.position) < link.half.max()
        )
        return next(near, None) if self.destination is None else self.destination

    def take_over(self, old: "Navigator", values: Values) -> None:
        """Keep the visitor's place from another version of the scene, if it still has that room."""
        old_space = old.pose.space if old.visitor else old._home
        was_in = old.graph.scenes[old_space]
        names = [scene.name for scene in self.graph.scenes]
        self.is_orbiting = old.is_orbiting and not self.graph.museum
        if was_in.name not in names and len(names) > 1:
            return
        space = names.index(was_in.name) if was_in.name in names else 0
        self.jump(space, values)
        room = self.graph.scenes[space]
        cameras = self.graph.render_scene(space).camera, old.graph.render_scene(old_space).camera
        # A room that is given no camera has one that follows from its size.
        is_same_size = getattr(room, "size", 0) == getattr(was_in, "size", 0)
        is_edited = room.camera and is_same_size and cameras[0] != cameras[1]
        if self._is_enclosed == old._is_enclosed:
            self.is_flying = old.is_flying
        if old.visitor and not is_edited:
            pose = replace(old.visitor.pose, space=space)
            is_buried = _count_round(pose, room) > _count_round(pose, was_in)
            is_stranded = self._is_enclosed and (is_buried or self._is_shut_out(pose))
            if self.is_orbiting or not is_stranded:
                visitor = self._take_control()
                visitor.pose, visitor.scale = pose, old.visitor.scale


def _count_round(pose: Pose, scene: Scene) -> int:
    """How many of a scene's objects have the eye inside their boxes."""
    low, high = np.moveaxis(object_boxes(scene.nodes), 1, 0)
    return int(((low < pose.position) & (pose.position < high)).all(axis=1).sum())
