"""A camera's projection matrix, with an oblique near plane where it looks out of a portal.

A pose goes in, and out comes the matrix from render space to clip space. Its third row, which gives
depth, is the *clip plane*: the GPU draws nothing behind it. That is the usual near plane, except in
a view through a portal. There it is the portal's exit, so that what stands between the carried eye
and the exit is left out (Eric Lengyel, "Oblique View Frustum Depth Projection and Clipping", 2005).
"""

from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, length
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_links import PortalLink

INSIDE_FAR = 1 - 2e-6  # keeps rounding from pushing the horizon out of the range of depths


@dataclass(frozen=True, eq=False)
class RenderSpace:
    """The coordinates in which a space is drawn, and the range of depths that suits it."""

    origin: Array  # in the scene's metres
    unit: float  # metres
    near: float  # the nearest that anything is drawn
    far: float  # and the farthest, for an orthographic camera
    rounding: float  # how far float32 may misplace the faces of the largest things


@dataclass(frozen=True, eq=False)
class Projection:
    """How one view sees render space. A plane is four numbers, and is positive on its front."""

    clip_from_render: Array  # its rows give x, y, the distance from the clip plane, and w
    eye: Array  # a point (w = 1), or for parallel rays the direction towards the viewer (w = 0)
    depth_scale: float  # a plane times this can be the clip plane: no depth in view then passes 1
    exit_plane: Array  # of the portal that it looks out of, over that plane's thickness; or zeros
    front_planes: list[Array]  # behind which not even a portal is seen


def plane_through(point: Array, normal: Array) -> Array:
    return np.array([*normal, -(normal @ point)])


def projection_for(
    pose: Pose,
    space: RenderSpace,
    aspect: float,
    crop: Array,
    entry: PortalLink | None,
    max_near: float,
) -> Projection:
    """`crop` is a 4×4 matrix that picks a part of the picture, and `entry` the portal that the view
    is seen through. The near plane is at most `max_near` metres away.
    """
    position = (pose.position - space.origin) / space.unit
    near = min(space.near * pose.scale, min(pose.distance / 20, max_near) / space.unit)
    right, up, forward = [plane_through(position, axis) for axis in pose.axes()]
    unit_w = np.array([0.0, 0, 0, 1])
    front_planes = []
    if pose.height is None:
        # Perspective: w is the distance ahead, and the far plane is at infinity.
        half_height = pose.tan_half_fov
        w_row, eye = forward, np.array([*position, 1])
        clip_plane = (forward - near * unit_w) * INSIDE_FAR
        # Depth may not pass w, even along the longest ray: the one through the picture's corner.
        depth_scale = 0.99 / (1 + half_height**2 * (1 + aspect**2)) ** 0.5
    else:
        # Orthographic: w is 1, and the rays begin some way behind the camera.
        half_height = pose.height / 2 / space.unit
        w_row, eye = unit_w, np.array([*-forward[:3], 0])
        setback = pose.setback / space.unit
        depth_scale = 1 / (space.far * max(pose.scale, 1) + setback + float(length(position)))
        front_planes.append(forward + setback * unit_w)
        clip_plane = front_planes[0] * depth_scale

    exit_plane = np.zeros(4)
    if entry is not None:
        center = (entry.exit[:3, 3] - space.origin) / space.unit
        plane = plane_through(center, entry.exit[:3, 2])
        # The wall that the exit lies on must be hidden too, wherever rounding has put it.
        thickness = 1e-4 * entry.half[1] * entry.growth / space.unit + 2e-6 * np.abs(center).max()
        exit_plane = plane / (thickness + space.rounding)
        front_planes.append(exit_plane - unit_w)
        # From an eye on the exit's plane, an oblique near plane gives a whole ray one depth. But
        # then there is nothing between the two for it to hide.
        if pose.height is not None or plane @ eye < -near / 2:
            clip_plane = plane * depth_scale

    rows = np.array([right / (half_height * aspect), up / half_height, clip_plane, w_row])
    return Projection(crop @ rows, eye, depth_scale, exit_plane, front_planes)
