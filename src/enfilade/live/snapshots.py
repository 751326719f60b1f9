"""Portals in reflection probes, as *impostors*: rectangles that carry a picture of what is beyond.

A portal's picture is a snapshot from the probe's centre, in a frustum that just fits the opening.
The ordinary programs draw it ahead of the frame, and it is kept for as long as nothing in it
changes. Until there is one, the portal shows its haze. A space's links go in. Out come the views to
draw, and the rectangles for `wgsl/impostor.wgsl`. It is portable Python, which the page runs too.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade.arrays import Array, length
from enfilade.live.host import Host
from enfilade.live.program import Program
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_links import PortalLink
from enfilade.spaces.view_tree import ViewNode, ViewPlanner

MAX_IMPOSTORS = 64  # in a space
MAX_SNAPSHOTS = 8  # for each probe, of the portals that loom largest in it
SNAPSHOT_SIDE = 256  # texels
IMPOSTOR_FLOATS = 13  # its centre, half of each side, its haze and its layer
_MAX_VIEWS = 8  # in one snapshot
_LARGE = 0.5  # steradians: a door of 2 by 3 m, from 3.5 m


class Snapshots:
    """Those of one space's probes. `version` counts the times that their impostors have changed."""

    def __init__(self, program: Program, host: Host) -> None:
        self._program, self._host = program, host
        self.version = 0
        self.follow_time = False  # whether the passing of time makes them stale
        self.follow_seconds = False  # or else each new second does
        self.gaze = np.zeros((2, 3))  # the eye and its target, in the last frame
        self._links: list[PortalLink] = []
        self._layers: list[dict[int, int]] = [{} for _ in program.impostors]  # by link
        # What they were taken with, which is nothing if the portals have moved since.
        self._values: Mapping[str, Any] = {}
        self._centers: list[Array] = []
        self._missing: list[int] = []  # the spaces that were not ready for them
        self._far_links: list[tuple[int, list[PortalLink]]] = []  # of the spaces that they show

    def follow(self, links: list[PortalLink]) -> None:
        if links is not self._links and len(self._layers) > 0:
            self._links, self._centers = links, []
            self._write_impostors()

    def watch_portals(self, planner: ViewPlanner, spaces: list[int]) -> None:
        """Make them stale when a portal moves in one of these spaces, too."""
        self._far_links = [(space, planner.links_of(space)) for space in spaces]

    def forget(self) -> None:
        self._centers = []
        if any(self._layers):
            self._layers = [{} for _ in self._layers]
            self._write_impostors()

    def are_stale(
        self, planner: ViewPlanner, values: Mapping[str, Any], is_interactive: bool
    ) -> bool:
        """A slow player makes do with old ones, for as long as they are of the right portals."""
        if len(self._centers) == 0 or any(planner.space_of(space) for space in self._missing):
            return True
        if is_interactive:
            return False
        if any(planner.links_of(space) is not links for space, links in self._far_links):
            return True
        if self.follow_seconds and values["time"] // 1 != self._values["time"] // 1:
            return True
        ignored = ["visitor"] if self.follow_time else ["visitor", "time"]
        changed = [name for name, value in values.items() if np.any(value != self._values[name])]
        have_moved = np.any(np.array(self._centers_at(values)) != np.array(self._centers))
        return bool(have_moved) or any(name not in ignored for name in changed)

    def plan(
        self, planner: ViewPlanner, space: int, values: Mapping[str, Any]
    ) -> list[list[ViewNode]]:
        """For each probe: the views through its portals, by the layer in which to keep them."""
        self._values, self._missing, self._far_links, views = values, [], [], []
        for center in self._centers_at(values):
            links = _largest(self._links[:MAX_IMPOSTORS], center)
            self._missing.extend([link.to for link in links if not planner.space_of(link.to)])
            roots = [_root_for(link, space, center, planner) for link in links]
            views.append([view for root in roots for view in root.children])
        return views

    def keep(self, views: list[list[ViewNode]]) -> None:
        """Put the views that were planned on the impostors, once they are drawn."""
        self._centers = self._centers_at(self._values)
        self._layers = [
            {view.entry.link.number: layer for layer, view in enumerate(each) if view.entry}
            for each in views
        ]
        self._write_impostors()

    def _centers_at(self, values: Mapping[str, Any]) -> list[Array]:
        """Of the probes, in metres."""
        space, probes = self._program.space, self._program.impostors
        found = [self._host.run_tape(probe.center, values)[0] for probe in probes]
        return [space.origin + space.unit * center for center in found]

    def _write_impostors(self) -> None:
        self.version += 1
        space, links = self._program.space, self._links[:MAX_IMPOSTORS]
        unused = np.zeros((MAX_IMPOSTORS - len(links), IMPOSTOR_FLOATS))
        for probe, layers in zip(self._program.impostors, self._layers, strict=True):
            rows = []
            for link in links:
                x, y = (link.rotation[:, :2] * link.half / space.unit).T
                center = (link.center - space.origin) / space.unit
                rows.append([*center, *x, *y, *link.haze, layers.get(link.number, -1)])
            self._host.write_floats(probe.rectangles, np.array([*rows, *unused]))


def looms_large(snapshot: ViewNode) -> bool:
    """Whether one could see things move in it, which is worth redrawing the probes for."""
    portal = snapshot.entry
    assert portal is not None
    return _solid_angle(portal.link, portal.parent.pose.position) > _LARGE


def _largest(links: list[PortalLink], point: Array) -> list[PortalLink]:
    facing = [link for link in links if _solid_angle(link, point) > 1e-5]
    return sorted(facing, key=lambda link: -_solid_angle(link, point))[:MAX_SNAPSHOTS]


def _solid_angle(link: PortalLink, point: Array) -> float:
    """Roughly, that of a portal's front from a point. It is negative from behind."""
    distance = max(float(length(link.center - point)), float(link.half.min()))
    return 4 * link.half[0] * link.half[1] * link.to_local(point)[2] / distance**3


def _root_for(link: PortalLink, space: int, center: Array, planner: ViewPlanner) -> ViewNode:
    """A view square on to a portal, which is cropped so that it fills a corner of the picture."""
    local = link.to_local(center)
    reach = np.max(np.abs(local[:2]) + link.half)
    fov = 2 * np.degrees(np.arctan(reach / local[2]))
    pose = Pose(center, center - local[2] * link.normal, link.rotation[:, 1], fov, None, space)
    part = np.minimum(SNAPSHOT_SIDE / np.array(planner.size), 1)
    zoom = 0.9999 * part / link.half  # so that rounding does not decide if its edges are clipped
    zoom, shift = zoom * reach, zoom * local[:2] + (1 - part) * (-1, 1)
    rows = [[zoom[0], 0, 0, shift[0]], [0, zoom[1], 0, shift[1]], [0, 0, 1, 0], [0, 0, 0, 1]]

    # Only the two spaces that it joins are drawn, or a mirror ball would open a whole museum.
    own = replace(
        planner,
        space_of=lambda seen: planner.space_of(seen) if seen in (space, link.to) else None,
        max_views=_MAX_VIEWS,
        aspect=1,
        crop=np.array(rows),
    )
    root = own.root(pose, np.array([[-1.0, -1], [1, 1]]), None)
    root.is_reflected = True
    own.find_portal(root, link)
    own.grow(root)
    return root
