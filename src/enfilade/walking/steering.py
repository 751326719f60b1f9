"""Camera moves: first-person looking and walking, and the orbit, pan and dolly of a model viewer.

Each takes a pose and some amounts, and gives a new pose. Angles are in degrees, and distances in
metres. Yaw is about the pose's `up`, and pitch stops short of it, so the view never rolls over.
"""

from dataclasses import replace

import numpy as np

from enfilade.arrays import Array, unit
from enfilade.scene.camera import Pose

STEEPEST = 89.0
_LARGEST_ROLL = 20.0  # a camera that leans farther from an axis stands in a world that leans


def upright(pose: Pose) -> Pose:
    """The pose without any roll: an `up` that is close to an axis becomes that axis."""
    up = unit(pose.up)
    axis = int(np.abs(up).argmax())
    is_rolled = abs(up[axis]) > np.cos(np.radians(_LARGEST_ROLL))
    return replace(pose, up=np.eye(3)[axis] * np.sign(up[axis]) if is_rolled else up)


def level_axes(pose: Pose) -> tuple[Array, Array]:
    """Unit vectors to the right and ahead, both square to `up`."""
    right = pose.axes()[0]
    return right, unit(np.cross(pose.up, right))


def _line_of_sight(pose: Pose, right: float, up: float) -> Array:
    """The line from the eye to the target, turned to the right and upwards."""
    side, ahead = level_axes(pose)
    pitch = np.degrees(np.arcsin(np.clip(pose.axes()[2] @ pose.up, -1, 1)))
    pitch, yaw = np.radians([np.clip(pitch + up, -STEEPEST, STEEPEST), right])
    level = np.cos(yaw) * ahead + np.sin(yaw) * side
    return pose.distance * (np.cos(pitch) * level + np.sin(pitch) * pose.up)


def turned(pose: Pose, right: float, up: float) -> Pose:
    """Turn the head."""
    return replace(pose, target=pose.position + _line_of_sight(pose, right, up))


def circled(pose: Pose, right: float, up: float) -> Pose:
    """Orbit: go round the target, to the right and over it."""
    return replace(pose, position=pose.target - _line_of_sight(pose, -right, -up))


def walked(pose: Pose, right: float, up: float, ahead: float) -> Pose:
    """Take a step. Ahead is level, wherever one looks."""
    side, forward = level_axes(pose)
    return pose.shifted(right * side + up * pose.up + ahead * forward)


def panned(pose: Pose, right: float, up: float) -> Pose:
    """Slide across the view, by these fractions of its height."""
    side, above, _ = pose.axes()
    height = pose.height or 2 * pose.distance * pose.tan_half_fov
    return pose.shifted(height * (right * side + up * above))


def zoomed(pose: Pose, factor: float, home: float) -> Pose:
    """Dolly: multiply the distance to the target, keeping it within a wide range of `home`."""
    home *= pose.scale
    factor = float(np.clip(factor * pose.distance, home / 1000, home * 50)) / pose.distance
    position = pose.target + factor * (pose.position - pose.target)
    return replace(pose, position=position, height=pose.height and pose.height * factor)


def through_lens(pose: Pose, camera: Pose) -> Pose:
    """The pose with the field of view of the scene's camera, which a slider may be changing."""
    height = camera.height and camera.height * pose.distance / camera.distance
    return replace(pose, fov=camera.fov, height=height)
