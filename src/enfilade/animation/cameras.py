"""Camera animation: an orbit, a flight along a spline, and a tour through keyframed views.

Each returns a `Camera` whose position and target are expressions of time.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.animation.keyframes import Easing, keyframes
from enfilade.animation.splines import Spline
from enfilade.arrays import Array, length, unit
from enfilade.errors import SceneError
from enfilade.maths.expression import Scalar, Vector
from enfilade.maths.values import time
from enfilade.scene import checks
from enfilade.scene.camera import Camera

_SECONDS = checks.positive("a positive number of seconds")


def orbit(
    target: Vector = (0, 0, 0),
    radius: Scalar = 5.0,
    height: Scalar = 2.0,
    seconds: Scalar = 10.0,
    *,
    start: Scalar = 0.0,
    fov: Scalar = 50.0,
) -> Camera:
    """Once round a target in so many seconds, `height` above it, from `start` degrees off +z."""
    revolutions = time / _SECONDS(seconds, "orbit's seconds")
    angle = maths.radians(start) + maths.tau * maths.fract(revolutions)
    flat = checks.length(radius, "orbit's radius") * maths.vec2(maths.sin(angle), maths.cos(angle))
    position = checks.point(target, "orbit's target") + maths.vec3(flat.x, height, flat.y)
    return Camera(position, target, fov)


def fly(
    path: Spline, seconds: Scalar = 10.0, target: Vector | None = None, *, fov: Scalar = 50.0
) -> Camera:
    """Along a path in so many seconds, looking at a target or else ahead."""
    progress = time / _SECONDS(seconds, "fly's seconds")
    position = checks.instance(Spline, "a Spline")(path, "fly's path").at(progress)
    ahead = position + path.direction(progress) * (path.length / 8)
    return Camera(position, ahead if target is None else target, fov)


def tour(views: Mapping[float, Camera], ease: Easing = "smooth", *, loop: bool = False) -> Camera:
    """From view to view of `{seconds: camera}`, as in `keyframes`."""
    cameras = list(views.values()) if isinstance(views, Mapping) else []
    if not cameras or not all(
        isinstance(c, Camera) and c.position is not None and c.target is not None for c in cameras
    ):
        raise SceneError("tour takes {seconds: Camera}, each with a position and a target.")
    changes: dict[str, Any] = {}
    for name in ("position", "target", "up", "fov", "aperture", "height", "focus"):
        keys = {moment: getattr(camera, name) for moment, camera in views.items()}
        if any(value is None for value in keys.values()):
            continue
        is_plain = all(isinstance(value, float | tuple) for value in keys.values())
        if is_plain and len(set(keys.values())) == 1:
            changes[name] = getattr(cameras[0], name)
        else:
            changes[name] = keyframes(keys, ease, loop=loop)
    if detours := _detours([views[moment] for moment in sorted(views)]):
        progress = keyframes({at: n for n, at in enumerate(sorted(views))}, ease, loop=loop)
        segment = maths.clamp(maths.floor(progress), 0, len(detours) - 1)
        t = progress - segment
        changes["target"] += 4 * t * (1 - t) * maths.pick(detours, segment)
    return replace(cameras[0], **changes)


def _detours(cameras: list[Camera]) -> list[Array]:
    """How far aside the target goes in each segment, lest it pass through an eye that turns.

    It is empty if none needs to.
    """
    poses = [(camera.position, camera.target, camera.up) for camera in cameras]
    if not all(isinstance(vector, tuple) for pose in poses for vector in pose):
        return []
    eyes, targets, ups = np.array(poses).swapaxes(0, 1)
    gazes = targets - eyes
    detours = []
    for up, before, after in zip(ups, gazes, gazes[1:], strict=False):
        aside = unit(np.cross(up, before))
        turning = np.clip(-2 * unit(before) @ unit(after) - 1, 0, 1)  # from 120° to 180°
        offset = min(length(before), length(after)) * np.copysign(turning, aside @ after)
        detours.append(aside * offset)
    return detours if np.any(detours) else []
