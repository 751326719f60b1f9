"""A guided tour: a walk through a museum's doors, which stops at each room's own view.

In goes a museum's portal graph; out comes a pose for any time. The next room is always the nearest
unseen one, by breadth-first search. The walk is laid out as if each room really lay behind the door
that leads to it. So it is one curve, which is smoothed by a Gaussian filter, and cut at the doors.
"""

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.building.doors import REVEAL, Door
from enfilade.building.recesses import OUTWARD
from enfilade.building.room import EYE_HEIGHT, Room
from enfilade.maths.tape import Values
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.walking.routes import route

PACE, STAY = 1.9, 4.0  # metres a second, and seconds in front of each exhibit
_TURN = 70.0  # degrees a second
_TICK = 0.05  # seconds
_STRAIGHT = 1.3  # metres on each side of a door
_SMOOTHING = 0.3, 0.7  # seconds, for the steps and for the gaze


class Tour:
    def __init__(self, graph: PortalGraph, values: Values) -> None:
        from scipy.ndimage import gaussian_filter1d

        assert graph.museum
        self._graph, self._values, self._museum = graph, values, graph.museum
        self._points: list[Array] = []  # one for each tick
        self._gazes: list[Array] = []  # direction and field of view
        self._legs = [(graph.start, np.zeros(3))]  # each room in turn, and where its origin lies
        self._thresholds: list[tuple[int, Array, Array]] = []  # about when, where and the direction

        unseen = set(range(len(graph.museum.rooms))) - {graph.start}
        self._foot = self._standpoint(graph.start, None)
        self._stay()
        while doors := self._doors_to_nearest(unseen):
            for door in doors:
                entry = self._go_through(door)
            space = self._space
            unseen.remove(space)
            corners = route(graph, space, self._foot, self._standpoint(space, entry))
            self._walk(corners, is_arriving=True)
            self._stay()

        self.seconds = len(self._points) * _TICK
        self._path = gaussian_filter1d(self._points, _SMOOTHING[0] / _TICK, axis=0, mode="nearest")
        x, y, z, fov = np.transpose(self._gazes)
        angles = np.unwrap(np.arctan2(x, z)), np.arctan2(y, np.hypot(x, z)), fov
        self._angles = gaussian_filter1d(angles, _SMOOTHING[1] / _TICK, axis=1, mode="nearest")

    def pose(self, values: Values) -> Pose:
        tick, ticks = values["time"] / _TICK, np.arange(len(self._path))
        eye = np.array([np.interp(tick, ticks, axis) for axis in self._path.T])
        yaw, pitch, fov = (np.interp(tick, ticks, angle) for angle in self._angles)
        near = 0.5 * _STRAIGHT / PACE / _TICK
        crossed = sum(
            tick > when + near or (tick > when - near and (eye - point) @ outward > 0)
            for when, point, outward in self._thresholds
        )
        space, origin = self._legs[crossed]
        ahead = np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
        position = eye - origin
        return Pose(position, position + 4 * ahead, np.array([0.0, 1, 0]), float(fov), space=space)

    @property
    def _space(self) -> int:
        """The room that the walk has reached, as it is laid out."""
        return self._legs[-1][0]

    def _doors_to_nearest(self, wanted: set[int]) -> list[Door]:
        rooms = self._museum.rooms
        paths: dict[int, list[Door]] = {self._space: []}
        found = list(paths)
        for space in found:
            if space in wanted:
                return paths[space]
            for door in self._museum.doors[space]:
                if (beyond := rooms.index(door.beyond)) not in paths:
                    paths[beyond] = [*paths[space], door]
                    found.append(beyond)
        return []

    def _view(self, space: int) -> Pose:
        return self._graph.camera({**self._values, "time": len(self._points) * _TICK}, space)

    def _standpoint(self, space: int, entry: Door | None) -> Array:
        """Under the room's camera; or in the open, a few steps from the door."""
        room, camera = self._graph.scenes[space], self._view(space)
        if isinstance(room, Room):
            inside = np.multiply(room.size, (0.5, 0, 0.5)) - (0.5, 0, 0.5)
            return camera.position.clip(-inside, inside)
        door = entry or next(iter(self._museum.doors[space]), None)
        if door is None:
            return camera.position - (0, EYE_HEIGHT, 0)
        return door.foot - OUTWARD[door.side] * float(np.clip(camera.distance / 4, _STRAIGHT, 8))

    def _add(self, feet: Array, gazes: Array, fov: float = 60) -> None:
        """Before setting off in a very different direction, stop and turn."""
        if self._gazes:
            ahead = gazes[:6].mean(axis=0)
            before, after = (complex(gaze[2], gaze[0]) for gaze in (self._gazes[-1], ahead))
            degrees = abs(np.angle(after * before.conjugate(), deg=True))
            ticks = int(max(degrees - 50, 0) / _TURN / _TICK)
            self._points += self._points[-1:] * ticks
            self._gazes += [np.append(ahead, [fov])] * ticks
        self._points.extend(feet + self._legs[-1][1] + (0, EYE_HEIGHT, 0))
        self._gazes.extend(np.column_stack([gazes, np.full(len(gazes), fov)]))
        self._foot = feet[-1]

    def _stay(self) -> None:
        view = self._view(self._space)
        gaze = unit(view.target - self._foot - (0, EYE_HEIGHT, 0))
        feet, gazes = (np.tile(each, (round(STAY / _TICK), 1)) for each in (self._foot, gaze))
        self._add(feet, gazes, float(np.clip(view.fov, 45, 75)))

    def _walk(self, corners: Array, *, is_arriving: bool = False) -> None:
        """Looking ahead; or on the way to a room's view, at what that shows."""
        arc_lengths = np.append([0], length(np.diff(corners, axis=0)).cumsum())
        if arc_lengths[-1] > 2 * PACE * _TICK:
            steps = np.linspace(0, arc_lengths[-1], round(arc_lengths[-1] / PACE / _TICK) + 1)
            feet = np.column_stack([np.interp(steps, arc_lengths, axis) for axis in corners.T])
            to_target = self._view(self._space).target - feet[1:] - (0, EYE_HEIGHT, 0)
            gazes = to_target if is_arriving else np.diff(feet, axis=0) * (1, 0, 1)
            self._add(feet[1:], unit(gazes))

    def _go_through(self, door: Door) -> Door:
        """Returns the door on its other side."""
        space, origin = self._legs[-1]
        rooms, outward = self._museum.rooms, OUTWARD[door.side]
        self._walk(route(self._graph, space, self._foot, door.foot - _STRAIGHT * outward))
        threshold = door.foot + REVEAL * outward
        self._walk(np.array([door.foot - _STRAIGHT * outward, threshold]))
        self._thresholds.append((len(self._points), origin + threshold, outward))

        beyond = rooms.index(door.beyond)
        entry = next(d for d in self._museum.doors[beyond] if d.beyond is rooms[space])
        there = entry.foot - REVEAL * outward
        self._legs.append((beyond, origin + threshold - there))
        self._walk(np.array([there, entry.foot + _STRAIGHT * outward]))
        return entry
