"""The camera controller: it decides where a window or a page looks from.

It follows the scene's own camera until someone steers, and from then on a `Visitor`, who orbits,
flies or walks. In go turns, steps and the scene's values for each frame; out comes the `pose`.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from enfilade.arrays import Array
from enfilade.maths.tape import Values
from enfilade.scene.camera import Pose
from enfilade.spaces.traversal import Traversal
from enfilade.walking import steering
from enfilade.walking.visitor import Visitor

WALKING_PACE = 2.4  # metres a second


class CameraController:
    camera: Pose  # the scene's own view, or in a museum the room's
    _followed: Pose

    def __init__(self, graph: Traversal, values: Values, is_orbiting: bool) -> None:
        self.graph = graph
        self.is_orbiting = is_orbiting and not graph.museum
        self.visitor: Visitor | None = None
        self._home = graph.start  # the space whose camera is followed
        self.follow_camera(values)
        self._is_enclosed = bool(graph.museum) or self._is_indoors(self.camera)
        self.is_flying = not self._is_enclosed
        self.flying_pace = 1.0  # which suits the size of the scene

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

    def follow_camera(self, values: Values) -> None:
        """Move on to a moment."""
        graph, self._values = self.graph, values
        if self.visitor is None:
            self._followed = graph.carried_camera(values, self._home)
            if self._followed.space in graph.closed:
                self._followed = graph.own_camera(values, self._home)
        elif self.is_orbiting:
            self.visitor.wait(values)
        self.camera = graph.own_camera(values, self.pose.space if graph.museum else self._home)

    def jump(self, space: int, values: Values) -> None:
        """Go back to following a camera: that of this space."""
        if space not in self.graph.closed:
            self._home, self.visitor = space, None
            self.follow_camera(values)

    def steer(self, change: Callable[[Pose, float, float], Pose], a: float, b: float) -> None:
        """Apply one of the functions in `steering`, with its two amounts."""
        if a or b:
            visitor = self._take_control()
            visitor.glide(change(visitor.pose, a, b), self._values)

    def move(self, wish: Array, seconds: float, values: Values) -> None:
        """`wish` is to the right, up and ahead, in paces."""
        if wish.any() or self.visitor:
            is_on_foot = self._is_enclosed or not self.is_flying
            pace = WALKING_PACE if is_on_foot else self.flying_pace
            self._take_control().advance(wish * pace, seconds, values)

    def toggle_flying(self) -> None:
        if self.is_orbiting:
            self.toggle_orbiting()
        self.is_flying = not (self.is_flying and self.graph.can_land(self.pose.space))
        self._take_control().is_flying = self.is_flying

    def toggle_orbiting(self) -> None:
        was_orbiting = self.is_orbiting
        self.is_orbiting = not was_orbiting and not self.graph.museum
        if was_orbiting and self._is_enclosed and self._is_shut_out(self.pose):
            self.visitor = None  # an orbit goes through walls

    def _take_control(self) -> Visitor:
        """The visitor, who takes over from the camera if that has not happened yet."""
        if self.visitor is None:
            # A portal may have tipped the camera over, and a room stands on its floor in any case.
            up = np.array([0.0, 1, 0]) if self._is_enclosed else self.graph.up(self._home)
            pose, is_solid = replace(self._followed, up=up), self._is_enclosed
            self.visitor = Visitor(self.graph, pose, is_flying=self.is_flying, is_solid=is_solid)
        return self.visitor

    def _is_shut_out(self, pose: Pose) -> bool:
        return self.graph.room_size(pose.space) is not None and not self._is_indoors(pose)

    def _is_indoors(self, pose: Pose) -> bool:
        size = self.graph.room_size(pose.space)
        return size is not None and bool((np.abs(pose.position / size - (0, 0.5, 0)) < 0.5).all())
