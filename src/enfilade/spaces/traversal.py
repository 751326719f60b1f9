"""Traversal of the portal graph: where an eye is, and what it may see from there.

`Traversal` carries a space's camera through portals, keeps the origins of its rays clear of
openings, and finds where the eye appears to be in each space within sight. It is portable Python,
which published pages run too. Its abstract methods are all that portable code may ask of a scene:
`PortalGraph` answers them from the scene itself, and the page's `portal_graph.js` from its data.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container
from dataclasses import replace

import numpy as np

from enfilade.arrays import Array, length, transformed
from enfilade.building.museum import Museum
from enfilade.extract.obstacles import Obstacles
from enfilade.extract.setbacks import Occluders, setback_among
from enfilade.maths.tape import Values
from enfilade.scene.camera import Pose
from enfilade.spaces.camera_paths import CameraPath, Course
from enfilade.spaces.portal_links import PortalLink


class Traversal(ABC):
    start: int  # the space in which a visit begins
    depth: int  # how many portals deep one sees
    museum: Museum | None
    closed: Container[int]  # spaces that could not be prepared, and let nobody in

    def __init__(self) -> None:
        self._paths: dict[int, CameraPath] = {}

    @abstractmethod
    def links(self, space: int, values: Values) -> list[PortalLink]:
        """The open links out of a space: the very same objects for as long as they stay still."""

    @abstractmethod
    def link_rows(self, space: int, batch: Values, count: int) -> Array:
        """(count, links, LINK_ROWS, 4): their table, for inputs that may have `count` rows."""

    @abstractmethod
    def own_camera(self, values: Values, space: int) -> Pose:
        """A space's camera, as if there were no portals."""

    @abstractmethod
    def camera_positions(self, space: int, batch: Values, count: int) -> Array:
        """(count, 3): where that is, for a space that has a `course`."""

    @abstractmethod
    def course(self, space: int) -> Course | None:
        """None if the space's camera and its openings cannot move, and so never meet."""

    @abstractmethod
    def neighbours(self, space: int) -> list[int]:
        """The space that each of its links leads to."""

    @abstractmethod
    def up(self, space: int) -> Array:
        """Which way up a space stands: as its camera does at first."""

    @abstractmethod
    def room_size(self, space: int) -> Array | None:
        """None unless the space is a `Room`."""

    @abstractmethod
    def occluders(self, space: int) -> Occluders | None:
        """None unless some camera is orthographic."""

    @abstractmethod
    def obstacles(self, space: int) -> Obstacles:
        """The space's collision geometry."""

    @abstractmethod
    def can_enter(self, space: int) -> bool:
        """Whether the visitor may walk into a space now."""

    def can_land(self, space: int) -> bool:
        """Whether its obstacles are known. A page leaves out those of a large model."""
        return True

    def nearest(self, here: int, count: int, favoured: Container[int]) -> list[int]:
        """So many spaces, by the number of links to them. Of equals, the `favoured` come first."""
        found = [here]
        for space in found:
            for other in sorted(self.neighbours(space), key=lambda other: other not in favoured):
                if len(found) < count and other not in found:
                    found.append(other)
        return found

    def carried_camera(self, values: Values, space: int) -> Pose:
        """A space's camera, which portals may by now have carried to another space."""
        pose, course = self.own_camera(values, space), self.course(space)
        if course and space not in self._paths:
            self._paths[space] = CameraPath(
                course,
                space,
                lambda batch, count: self.camera_positions(space, batch, count),
                lambda there, batch, count: self.link_rows(there, batch, count),
            )
        return self._paths[space].carry(pose, values) if course else pose

    def cleared(
        self,
        pose: Pose,
        values: Values,
        aspect: float,
        is_ready: Callable[[int], bool] = lambda _: True,
    ) -> Pose:
        """The pose with its rays' origins moved clear of what they would otherwise begin behind.

        A lens is stopped down until no part of it is through an opening, and an orthographic view
        is set back until it cuts nothing. One that is half-way out of a portal is still drawn from
        the entry's side, if that space `is_ready`.
        """
        for link in self.links(pose.space, values) if pose.aperture else ():
            slant = float(length(np.cross(pose.axes()[2], link.normal)))
            if slant > 1e-6 and link.faces(pose.position) and link.covers(pose.position):
                widest = 2 * max(float(link.to_local(pose.position)[2]), 0) / slant
                pose = replace(pose, aperture=min(pose.aperture, widest))
        if pose.height is None:
            return pose
        entry = -1
        for link in self.links(pose.space, values):
            if link.is_being_left(pose, aspect) and is_ready(link.to):
                pose, entry = pose.carried(link.exit_from_entry, link.to), link.number ^ 1
                break
        setbacks = [
            link.setback(pose, aspect)
            for link in self.links(pose.space, values)
            if link.faces(pose.position) or link.number == entry
        ]
        if occluders := self.occluders(pose.space):
            setbacks.append(setback_among(occluders, pose, aspect))
        return replace(pose, setback=max(setbacks, default=0.0))

    def visitors(self, pose: Pose, values: Values) -> dict[int, Array]:
        """Where the eye appears to be in each space within sight, by breadth-first search."""
        found, frontier = {pose.space: pose.position}, [pose.space]
        for _ in range(self.depth + 1):
            edges = [(link, found[n]) for n in frontier for link in self.links(n, values)]
            edges, frontier = [(link, eye) for link, eye in edges if link.to not in found], []
            for link, eye in sorted(edges, key=lambda edge: _rank(*edge)):
                if link.to not in found:
                    found[link.to] = transformed(link.exit_from_entry, eye[None])[0]
                    frontier.append(link.to)
        return found


def _rank(link: PortalLink, eye: Array) -> tuple[bool, float, int]:
    """Of several links to one space, the best faces the eye, and then is the nearest."""
    return not link.faces(eye), float(length(link.center - eye)), link.number
