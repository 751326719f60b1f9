"""Portals as the ray tracers' shaders need them: in render space, and in float32.

A space's portal links go in, and the table that `trace/wgsl/portal_table.wgsl` reads comes out.
All but the packing of that table is portable Python, which a page runs too.
"""

import numpy as np

from enfilade.arrays import Array
from enfilade.geometry.items import Frame
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.spaces.portal_links import THRESHOLD, PortalLink

ROWS_PER_LINK = 9
_PRIME = 67_108_859  # whose square a JavaScript number holds exactly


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


def link_key(number: int) -> int:
    """A hash of a link's number. The sum of these stands for a route through several links."""
    mixed = (number + 1) * 40_503_229 % _PRIME
    for _ in range(3):
        mixed = (mixed * mixed + 7) % _PRIME
    return mixed


def inward(link: PortalLink, frame: Frame) -> Array:
    """(3, 4): into a space where the link runs from −1 to 1, and z counts thresholds."""
    halves = np.array([*link.half, THRESHOLD * link.half.min()])
    axes = (link.place[:3, :3] * frame.unit / halves).T
    return np.column_stack([axes, -(axes @ (link.center - frame.origin)) / frame.unit])


def onward(link: PortalLink, here: Frame, there: Frame) -> Array:
    """4×4: the link's matrix, from the render space on its near side to the one beyond."""
    linear, shift = link.exit_from_entry[:3, :3], link.exit_from_entry[:3, 3]
    rows = np.column_stack([linear * here.unit, linear @ here.origin + shift - there.origin])
    return np.array([*rows / there.unit, [0, 0, 0, 1]])


def link_rows(link: PortalLink, frame: Frame) -> Array:
    """Row 4 is left for three integers: its key, its other space, and the way back from there."""
    margin, axes = _margin(link, frame), link.place[:3, :3].T
    tolerance = margin / 2 / (THRESHOLD * link.half.min())
    exit_point = (link.center + margin * link.normal - frame.origin) / frame.unit
    placed = np.column_stack([np.array([*axes, exit_point]), [*link.half / frame.unit, 0, 0]])
    return np.array([*inward(link, frame), [*link.haze, tolerance], [0, 0, 0, 0], *placed])


def table(graph: PortalGraph, space: int, links: list[PortalLink], frame: Frame) -> Array:
    """The rows of each of a space's portals, given those that are open. The others stay zero."""
    numbers = graph.link_numbers(space)
    portals = np.zeros((len(numbers), ROWS_PER_LINK, 4), np.float32)
    for link in links:
        rows = portals[numbers.index(link.number)]
        reverse = graph.link_numbers(link.to).index(link.number ^ 1)
        rows[:] = link_rows(link, frame)
        rows.view(np.uint32)[4, :3] = link_key(link.number), link.to, reverse
    return portals
