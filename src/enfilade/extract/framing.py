"""Framing: a camera for a scene that has none.

The objects become a cloud of points, which covers the first seconds of their motion. The direction
of view is chosen from the cloud's principal axes, and the frustum is then fitted tightly round it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, finite_rows, length, transformed, unit
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import Values, evaluate
from enfilade.scene import motion
from enfilade.scene.camera import Camera, Pose, level_frame
from enfilade.scene.mesh import Shape
from enfilade.scene.nodes import Bounds, Object

DEFAULT_CAMERA = Camera(fov=30)  # a long lens, which does not distort
FILL = 0.84  # the fraction of the frame that the scene takes up
_MAX_POINTS = 1_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class FramingCamera(Camera):
    """A camera that has been told what to frame, and waits only for the picture's shape."""

    side: Array  # the direction from which it looks
    subjects: tuple[Array, ...]  # clouds of points
    chosen: Expr  # the number of the one that it frames

    @staticmethod
    def like(camera: Camera, side: Array, subjects: Sequence[Array], chosen: Expr) -> Camera:
        own = {part.name: getattr(camera, part.name) for part in fields(Camera)}
        return FramingCamera(**own, side=side, subjects=tuple(subjects), chosen=chosen)


def framed(
    camera: Camera,
    objects: Sequence[tuple[Object, Expr]],
    aspect: float,
    defaults: dict[str, float],
) -> Camera:
    """The camera with its position and target filled in. It is the same at every time."""
    if camera.position is not None and camera.target is not None:
        return camera
    moments = [defaults | {"time": time, "visitor": (0, 0, 0)} for time in motion.SOON]
    if isinstance(camera, FramingCamera):
        views = [_fitted(camera, each, camera.side, aspect, moments[0]) for each in camera.subjects]
        return views[0] if len(views) == 1 else _picked(views, camera.chosen)

    points = outline(objects, moments)
    box = Bounds.around(points)
    if camera.position is not None:
        is_at_center = np.array_equal(evaluate(lift(camera.position), moments[0]), box.center)
        return replace(camera, target=box.center - (0, 0, 1) if is_at_center else box.center)
    level = level_frame(evaluate(lift(camera.up), moments[0]))
    side = level @ _best_side((points - box.center) @ level)
    return _fitted(camera, points, side, aspect, moments[0])


def _fitted(camera: Camera, points: Array, side: Array, aspect: float, start: Values) -> Camera:
    up, fov = (evaluate(lift(value), start) for value in (camera.up, camera.fov))
    pose = Pose(side, np.zeros(3), up, float(fov[0]))
    if camera.target is not None:  # a given target stays in the middle of the picture
        middle = evaluate(lift(camera.target), start)
        points = np.concatenate([points, 2 * middle - points])
    position, target, height = fit(points, pose, aspect, camera.orthographic)
    if camera.target is not None:
        back = pose.axes()[2] * -length(target - position)
        position, target = lift(camera.target) + back, camera.target
    if camera.orthographic and camera.height is None:
        camera = replace(camera, height=height)
    return replace(camera, position=position, target=target)


def _picked(cameras: Sequence[Camera], number: Expr) -> Camera:
    """One of some cameras that differ only in their framing."""
    names = ["position", "target", *(["height"] if cameras[0].orthographic else [])]
    parts = {name: maths.pick([getattr(each, name) for each in cameras], number) for name in names}
    return replace(cameras[0], **parts)


def fit(points: Array, pose: Pose, aspect: float, orthographic: bool) -> tuple[Any, Any, float]:
    """The position, target and orthographic height at which a view like `pose` holds the points."""
    axes = np.array(pose.axes())
    level = level_frame(pose.up)
    center = level @ Bounds.around(points @ level).center
    seen = (points - center) @ axes.T
    across, depth = seen[:, :2], seen[:, 2:]
    radius = float(length(seen).max())

    # Slide each side of the view frustum in until it touches a point. Opposite sides then meet
    # at the nearest place from which all the points can be seen.
    slope = FILL * pose.tan_half_fov * np.array([aspect, 1])
    lean = 0 if orthographic else slope * depth
    high, low = (across - lean).max(axis=0), (across + lean).min(axis=0)
    back = max(float(((high - low) / (2 * slope)).max()), 1.2 * radius)
    target = center + (high + low) / 2 @ axes[:2]
    height = float(((high - low) / (aspect, 1)).max() / FILL)
    return target - back * axes[2], target, max(height, radius * 1e-3)


def _best_side(points: Array) -> Array:
    """The direction to look from: a three-quarter view, turned to face a flat thing. Y is up."""
    azimuth, elevation = 30.0, 20.0
    if (normal := flat_normal(points)) is not None:  # take it on the usual view's side
        x, y, z = normal if normal @ (0.5, 0, 0.9) >= 0 else -normal
        if abs(y) > 0.8:
            elevation = 48
        else:
            facing = np.degrees(np.arctan2(x, z))
            azimuth, elevation = facing + np.clip(azimuth - facing, -18, 18), 12
    azimuth, elevation = np.radians([azimuth, elevation])
    return unit(np.array([np.sin(azimuth), np.tan(elevation), np.cos(azimuth)]))


def flat_normal(points: Array) -> Array | None:
    """The direction across a cloud, if it is flat."""
    # The covariance's first eigenvector is the direction in which the points spread least.
    spreads, axes = np.linalg.eigh(np.cov(points.T / np.ptp(points, axis=0).max()))
    return axes[:, 0] if spreads[0] < 0.02 * spreads[1] else None


def broadside(points: Array) -> Array:
    """The direction to look from at a lone model: more from its side, if it is long."""
    side = _best_side(points)
    (across, along), axes = np.linalg.eigh(np.cov(points[:, ::2].T / np.ptp(points)))
    is_end_on = abs(axes[:, 1] @ unit(side[::2])) > 0.8 and along > 3 * across
    if is_end_on:
        side[::2] = maths.rotate(side[::2], np.radians(-25)).data
    return side


def outline(
    objects: Sequence[tuple[Object, Expr]], moments: list[dict[str, Any]], deformations: int = 8
) -> Array:
    """Points round the objects at some moments. Shapes are deformed at only the first few."""
    return outlines(objects, [moments], deformations)[0]


def outlines(
    objects: Sequence[tuple[Object, Expr]],
    occasions: Sequence[list[dict[str, Any]]],
    deformations: int = 8,
) -> list[Array]:
    """The same for each of several lists of moments, such as a model's clips."""
    finite = [(thing, matrix) for thing, matrix in objects if thing.shape.has_mesh]
    placed = motion.Sampler([matrices.compose(m, thing.local_from_mesh) for thing, m in finite])
    shapes = [thing.shape for thing, _ in finite]
    return [_outline(shapes, placed, moments, deformations) for moments in occasions]


@np.errstate(all="ignore")  # what is not finite is left out here, and reported later
def _outline(
    shapes: list[Shape], placed: motion.Sampler, moments: list[dict[str, Any]], deformations: int
) -> Array:
    if not shapes:
        return corners(np.array([(-1.0, 0, -1), (1, 1, 1)]))
    poses = to_matrices(placed.at(moments))

    if len(poses) > 1:  # what falls or flies away for ever is framed where it starts
        later = to_matrices(placed.at([moments[0] | {"time": motion.LATER[-1]}]))[0]
        soon, eventually = (length(p[..., :3, 3] - poses[0, :, :3, 3]) for p in (poses, later))
        is_runaway = eventually > 20 * soon.max(axis=0) + 1e-30
        poses[:, is_runaway] = poses[0, is_runaway]

    poses[~poses[..., :3, :3].any(axis=(2, 3))] = np.nan  # what is scaled to nothing is hidden

    # Objects with the very same outline are moved together.
    outline_of = cache(lambda shape: _silhouette(shape, moments[:deformations]))
    groups: dict[int, tuple[Array, list[int]]] = {}
    for index, shape in enumerate(shapes):
        own = outline_of(shape)
        groups.setdefault(id(own), (own, []))[1].append(index)
    sizes = np.nan_to_num(length(poses[0, :, :3, :3]).max(axis=1))
    for own, users in groups.values():
        sizes[users] *= np.ptp(own, axis=0).max()

    # A ball hundreds of times the size of all else is the ground, and is not framed.
    largest = int(sizes.argmax())
    if len(shapes) > 1 and (ground := shapes[largest]).is_ball:
        others = np.delete(poses[0, :, :3, 3], largest, axis=0)
        if sizes[largest] > 100 * (np.sort(sizes)[-2] + np.ptp(others, axis=0).max()):
            groups[id(outline_of(ground))][1].remove(largest)

    each = _MAX_POINTS // (len(poses) * len(shapes))
    clouds = [transformed(poses[:, users], _thinned(own, each)) for own, users in groups.values()]
    points = np.concatenate([cloud.reshape(-1, 3) for cloud in clouds])
    points = points[finite_rows(points)]
    if not len(points) or not np.ptp(points, axis=0).any():
        return corners(np.array([(-1.0,) * 3, (1.0,) * 3])) + points[:1].sum(axis=0)
    return points


def _silhouette(shape: Shape, moments: list[dict[str, Any]]) -> Array:
    is_timed = motion.depend_on_time(shape.expressions())
    points = [shape.silhouette_at(moment) for moment in (moments if is_timed else moments[:1])]
    # Shapes that share a mesh must give the very same array: `outline` groups them by it.
    found = np.concatenate(points) if is_timed else points[0]
    return found if len(found) else np.zeros((1, 3))


def _thinned(points: Array, most: int) -> Array:
    """About `most` points that stand for many."""
    if len(points) <= most:
        return points
    if most < 200:
        return corners(np.array(Bounds.around(points)))
    extremes = points[[*points.argmin(axis=0), *points.argmax(axis=0)]]
    return np.concatenate([extremes, points[:: len(points) // most + 1]])


def extreme_points(points: Array) -> Array:
    """A few points of a cloud's convex hull: those that are farthest in 98 directions."""
    box = Bounds.around(points)
    # In a cloud that is stretched to a cube, even directions find the ends of a thin thing too.
    cubed = ((points - box.center) / np.maximum(box.size, 1e-300)).astype(np.float32)
    steps = np.array(list(product(range(-2, 3), repeat=3)), np.float32)
    directions = steps[np.gcd.reduce(steps.astype(int), axis=1) == 1]
    return points[np.unique([(cubed @ direction).argmax() for direction in directions])]


def corners(box: Array) -> Array:
    """The eight corners of a box that is given by its low and its high one."""
    return np.array(list(product(*box.T)))
