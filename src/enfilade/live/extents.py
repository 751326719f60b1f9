"""Bounding volumes for `live`: where each render item is at the start, and how far it ever gets.

Shadow maps, probes and clip planes are fitted once, for all frames. So the items' matrices are
sampled at many times and slider values, and each item gets an AABB that is swept over them all.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length
from enfilade.extract.bounding_boxes import moved_boxes, poses_at, swept
from enfilade.extract.inverted_hulls import inverted_hulls
from enfilade.extract.render_scene import RenderScene
from enfilade.geometry.items import RenderItem
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Value
from enfilade.scene import motion

ROOM = 30  # a thing that goes this many times the size of the view from its start has run away
_DISTANT_TIMES = (-1e7, 1e7)
_STEPS = 48  # of time, through an animation
_GROUND = 20  # a sphere this many times the size of the view is a landscape, not a thing


class Extents:
    """Each array has an entry for each item, in render space."""

    def __init__(self, scene: RenderScene) -> None:
        self.scene = scene
        self.moments = _moments(scene)
        items, placements = scene.items, [i.render_from_mesh for i in scene.items]
        boxes = np.array([item.box for item in items]).reshape(-1, 2, 3)
        poses = poses_at(placements, self.moments)
        placed = moved_boxes(poses, boxes)  # (moments, items, 2, 3)
        self.mesh_centers, self.mesh_halves = boxes.mean(axis=1), np.ptp(boxes, axis=1) / 2
        self.matrices, self.centers = poses[0], placed[0].mean(axis=1)
        self.halves = length(np.swapaxes(poses[0, :, :3, :3], 1, 2)) * self.mesh_halves  # own axes

        # What falls or flies away, soon or long after, is a runaway. Its box follows it so far.
        room = ROOM * scene.view_scale
        lowest, highest = placed[0, :, 0] - room, placed[0, :, 1] + room
        lows, highs = swept(placed).swapaxes(0, 1)
        distant = poses_at(placements, [scene.start | {"time": t} for t in _DISTANT_TIMES])
        reached = np.array([lows, highs, *moved_boxes(distant, boxes).mean(axis=2)])
        self.is_runaway = ((reached < lowest) | (reached > highest)).any(axis=(0, 2))
        lows, highs = np.maximum(lows, lowest), np.minimum(highs, highest)
        # It may go a little farther between the moments that were tried.
        travel = (highs - lows - np.ptp(placed[0], axis=1)).clip(0).max(axis=1, keepdims=True)
        self._lows, self._highs = lows - 0.1 * travel, highs + 0.1 * travel
        self.swept_boxes = np.stack([self._lows, self._highs], axis=1)  # only runaways leave them

        is_vast = self.halves.max(axis=1) > _GROUND * scene.view_scale
        self.is_landscape = is_vast & np.array([item.object.shape.is_ball for item in items], bool)
        self.is_endless = self.is_landscape | np.array([item.is_endless for item in items], bool)
        hulls = inverted_hulls(scene)
        self.is_inverted_hull = np.array([item in hulls for item in items], bool)

    def ball_around(self, chosen: Array) -> tuple[Array, float]:
        """The centre and radius of a ball that the chosen finite items never leave."""
        chosen = chosen & ~self.is_endless
        if not chosen.any():
            return self.scene.target, self.scene.view_scale
        low, high = self._lows[chosen].min(axis=0), self._highs[chosen].max(axis=0)
        radius = max(float(length(high - low)) / 2, 1e-4 * self.scene.view_scale)
        return (low + high) / 2, radius

    def surround_the_eye(self, chosen: Array | bool = True) -> bool:
        finite, eye = chosen & ~self.is_endless, self.scene.eye
        low = self._lows[finite].min(axis=0, initial=np.inf)
        high = self._highs[finite].max(axis=0, initial=-np.inf)
        return bool(((low < eye) & (eye < high)).all())

    def center(self, index: int) -> Expr:
        item = self.scene.items[index]
        return matrices.transform_point(item.render_from_mesh, self.mesh_centers[index])

    def over_time(self, values: Sequence[Expr]) -> Array:
        """(moments, values, 4): numbers or vectors at all the moments, padded with zeros."""
        padded = [maths.vec4(value, *[0] * (4 - value.size)) for value in values]
        return np.nan_to_num(motion.sample(padded, self.moments))


def _moments(scene: RenderScene) -> list[dict[str, Any]]:
    """Values to try: some times, the ends of each slider, and random mixtures of them all.

    A long animation is tried all through, and so is each of a choice's, such as a model's clips.
    """
    start, sliders = scene.start, scene.sliders
    moments = [start | {"time": time} for time in motion.SOON + motion.LATER]
    moments += [start | {name: end} for name, _, *ends, _ in sliders for end in ends]
    times = np.linspace(0, scene.scene.duration or 0, _STEPS, endpoint=False)
    moments += [start | {"time": time} for time in times if time > max(motion.SOON)]
    for name, *_, labels in sliders:
        stops = product(range(len(labels)), np.unique(times[:: 2 + len(labels) // 4]))
        moments += [start | {name: float(number), "time": time} for number, time in stops]
    random = np.random.default_rng(0)
    for time in motion.SOON if sliders else ():
        mixture = {n: random.choice([a, b, random.uniform(a, b)]) for n, _, a, b, _ in sliders}
        moments.append(start | mixture | {"time": time})
    return moments


def area_vector(item: RenderItem, a: Value, b: Value) -> Expr:
    """The normal in render space, as long as its area, of a parallelogram in mesh space."""
    return maths.cross(*(matrices.transform_vector(item.render_from_mesh, v) for v in (a, b)))


def names_in(*values: Expr) -> frozenset[str]:
    """The inputs that some expressions depend on, other than a point of a surface or field."""
    inputs = frozenset().union(*{value.inputs for value in values})
    return frozenset(name for name, *_ in inputs if not name.startswith(("s.", "@p", "@uv")))
