"""Portals as the ray tracers' shaders need them: in render space, and in float32.

A space's portal links go in, and the table that `trace/wgsl/portal_table.wgsl` reads comes out.
"""

import zlib

import numpy as np

from enfilade.arrays import Array
from enfilade.geometry.items import Frame
from enfilade.maths.operations import to_matrices
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.spaces.portal_links import THRESHOLD, PortalLink

ROWS_PER_LINK = 9


def _margin(link: PortalLink, frame: Frame) -> float:
    """Metres from an opening at which a ray is surely off it, and off the wall on which it lies."""
    return float(2e-5 * link.half.max() + 2e-6 * np.abs(link.center - frame.origin).max())


def clear_of_portals(pose: Pose, links: list[PortalLink], frame: Frame) -> Pose:
    """The pose, moved off the plane of any portal by as much as float32 can tell."""
    for link in links:
        lack = _margin(link, frame) - link.to_local(pose.position)[2]
        if lack > 0 and link.faces(pose.position) and link.covers(pose.position):
            pose = pose.shifted(lack * link.normal)
    return pose


def key(number: int) -> int:
    """A hash of a link's number. The sum of these stands for a route through several links."""
    return zlib.crc32(str(number).encode())


def inward(link: PortalLink, frame: Frame) -> Array:
    """(3, 4): into a space where the link runs from −1 to 1, and z counts thresholds."""
    axes = (link.place[:3, :3] * frame.unit / np.append(link.half, THRESHOLD * link.half.min())).T
    return np.column_stack([axes, -axes @ frame.inward(link.center)])


def onward(link: PortalLink, here: Frame, there: Frame) -> Array:
    """4×4: the link's matrix, from the render space on its near side to the one beyond."""
    outward = to_matrices(here.outer_from_inner.data)
    arriving = to_matrices(there.inner_from_outer.data)
    return arriving @ link.exit_from_entry @ outward


def table(graph: PortalGraph, space: int, links: list[PortalLink], frame: Frame) -> Array:
    """The rows of each of a space's portals, given those that are open. The others stay zero."""
    numbers = graph.link_numbers(space)
    portals = np.zeros((len(numbers), ROWS_PER_LINK, 4), np.float32)
    for link in links:
        rows, margin = portals[numbers.index(link.number)], _margin(link, frame)
        tolerance = margin / 2 / (THRESHOLD * link.half.min())
        reverse = graph.link_numbers(link.to).index(link.number ^ 1)
        rows[:4] = [*inward(link, frame), (*link.haze, tolerance)]
        rows.view(np.uint32)[4, :3] = key(link.number), link.to, reverse
        rows[5:8, :3], rows[5:7, 3] = link.place[:3, :3].T, link.half / frame.unit
        rows[8, :3] = frame.inward(link.center + margin * link.normal)
    return portals
