"""Picking: a ray is cast through the middle of the view, to find what the crosshair is on.

In goes a pose. Out come the point that is hit, the rotation that lays a rectangle on the surface
there, and how far the surface is clear to each side, which a scene's keys read as `crosshair`.
"""

import numpy as np

from enfilade.arrays import Array
from enfilade.extract.obstacles import cast
from enfilade.maths.tape import Values
from enfilade.scene.camera import Pose
from enfilade.scene.keys import AIMED, Crosshair
from enfilade.spaces.traversal import Traversal

_ABOVE = 0.01  # metres over a surface at which obstacles along it are looked for
_FARTHEST = 1e4
_INPUTS = [AIMED + name for name in Crosshair._fields]


def aim(graph: Traversal, pose: Pose, values: Values) -> dict[str, Array] | None:
    """The values of `crosshair`; None if it is on nothing, or on a door to another room."""
    triangles = graph.obstacles(pose.space).fixed
    right, _, forward = pose.axes()
    distance, normal = cast(pose.position, forward, triangles)
    doors = (link for link in graph.links(pose.space, values) if link.to != pose.space)
    if distance > _FARTHEST:
        return None
    if any(door.intersect(pose.position, 1.001 * distance * forward) < 1 for door in doors):
        return None
    # On a floor or a ceiling, upright means square to the visitor.
    is_level = abs(normal[1]) > 1 - 1e-12
    heading = np.arctan2(-right[2], right[0]) if is_level else np.arctan2(normal[0], normal[2])
    rotation = np.degrees([-np.arcsin(normal[1].clip(-1, 1)), heading, 0])
    across = np.array([np.cos(heading), 0, -np.sin(heading)])
    up = np.cross(normal, across)
    position = pose.position + distance * forward
    sides = (-across, -up, across, up)
    clearance = [cast(position + _ABOVE * normal, side, triangles)[0] for side in sides]
    return dict(zip(_INPUTS, (position, rotation, np.minimum(clearance, _FARTHEST)), strict=True))
