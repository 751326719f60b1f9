"""What the crosshair is on."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.extract.obstacles import cast
from enfilade.maths import matrices
from enfilade.maths.operations import to_matrices
from enfilade.scene.camera import Pose
from enfilade.scene.keys import AIMED, Crosshair
from enfilade.spaces.portal_graph import PortalGraph

_ABOVE = 0.01  # metres over a surface at which obstacles along it are looked for
_FARTHEST = 1e4


def aim(graph: PortalGraph, pose: Pose, values: Mapping[str, Any]) -> dict[str, Array] | None:
    """The values of `crosshair`; None if it is on nothing, or on a door to another room."""
    triangles = graph.obstacles(pose.space).fixed
    right, _, forward = pose.axes()
    distance, normal = cast(pose.position, forward, triangles)
    doors = (link for link in graph.links(pose.space, values) if link.to != pose.space)
    if distance > _FARTHEST:
        return None
    if any(door.met(pose.position, 1.001 * distance * forward) < 1 for door in doors):
        return None
    # On a floor or a ceiling, upright means square to the visitor.
    is_level = abs(normal[1]) > 1 - 1e-12
    heading = np.arctan2(-right[2], right[0]) if is_level else np.arctan2(normal[0], normal[2])
    rotation = np.degrees([-np.arcsin(normal[1].clip(-1, 1)), heading, 0])
    x, y, _ = to_matrices(matrices.placement(degrees=rotation).data)[:3, :3].T
    position = pose.position + distance * forward
    clearance = [cast(position + _ABOVE * normal, way, triangles)[0] for way in (-x, -y, x, y)]
    found = (position, rotation, np.minimum(clearance, _FARTHEST))
    return {AIMED + name: value for name, value in zip(Crosshair._fields, found, strict=True)}
