"""Bounding volumes for `live`: where each render item is at the start, and how far it ever gets.

Shadow maps, probes and clip planes are fitted once, for all frames. So the items' matrices are
sampled at many times and slider values, and each item gets an AABB that is swept over them all.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length
from enfilade.extract.render_scene import RenderScene
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.maths.operations import to_matrices
from enfilade.scene import motion

ROOM = 30  # a thing that goes this many times the size of the view from its start has run away
_DISTANT_TIMES = (-1e7, 1e7)
_GROUND = 20  # a sphere this many times the size of the view is a landscape, not a thing


class Extents:
    """Each array has an entry for each item, in render space."""

    def __init__(self, render_scene: RenderScene) -> None:
        self.render_scene = render_scene
        self.moments = _moments(render_scene)
        items = render_scene.items
        sampled = motion.sample([item.render_from_mesh for item in items], self.moments)
        sampled = np.nan_to_num(sampled, posinf=0, neginf=0)
        poses = to_matrices(sampled.reshape(len(sampled), -1, 16))  # (moments, items, 4, 4)
        boxes = np.array([item.box for item in items]).reshape(-1, 2, 3)

        self.mesh_centers, self.mesh_halves = boxes.mean(axis=1), np.ptp(boxes, axis=1) / 2
        self.matrices = poses[0]
        self.halves = length(np.swapaxes(poses[0, :, :3, :3], 1, 2)) * self.mesh_halves  # own axes
        linear, shifts = poses[..., :3, :3], poses[..., :3, 3]
        centers = np.einsum("tnij,nj->tni", linear, self.mesh_centers) + shifts
        halves = np.einsum("tnij,nj->tni", np.abs(linear), self.mesh_halves)
        self.centers = centers[0]
        self._lows, self._highs = (centers - halves).min(axis=0), (centers + halves).max(axis=0)
        # What falls or flies away is a runaway, and its box follows it only so far.
        limits = halves[0] + ROOM * render_scene.view_scale
        lowest, highest = centers[0] - limits, centers[0] + limits
        self.is_runaway = self._leave(centers[0], limits)
        self.is_runaway |= ((self._lows < lowest) | (self._highs > highest)).any(axis=1)
        self._lows, self._highs = np.maximum(self._lows, lowest), np.minimum(self._highs, highest)
        if len(poses) > 1:  # it may go a little farther between the moments that were tried
            travel = (self._highs - self._lows - 2 * halves[0]).clip(0)
            slack = 0.1 * travel.max(axis=1, keepdims=True)
            self._lows, self._highs = self._lows - slack, self._highs + slack

        is_vast = self.halves.max(axis=1) > _GROUND * render_scene.view_scale
        self.is_landscape = is_vast & np.array([item.object.shape.is_ball for item in items], bool)
        self.is_endless = self.is_landscape | np.array([item.is_endless for item in items], bool)

    def _leave(self, centers: Array, halves: Array) -> Array:
        """Which items are outside their boxes long before or after the moments that were tried."""
        render_scene = self.render_scene
        moments = [render_scene.start | {"time": time} for time in _DISTANT_TIMES]
        origins = motion.sample([item.render_from_mesh for item in render_scene.items], moments)
        if len(origins) == 1 or not render_scene.items:
            return np.zeros(len(render_scene.items), bool)
        poses = to_matrices(np.nan_to_num(origins, posinf=0, neginf=0))
        places = (
            np.einsum("tnij,nj->tni", poses[..., :3, :3], self.mesh_centers) + poses[..., :3, 3]
        )
        return np.asarray((np.abs(places - centers) > halves).any(axis=(0, 2)))

    def swept_boxes(self) -> Array:
        """(items, 2, 3): boxes that they never leave, unless they are runaways."""
        return np.stack([self._lows, self._highs], axis=1)

    def ball_around(self, chosen: Array) -> tuple[Array, float]:
        """The centre and radius of a ball that the chosen finite items never leave."""
        chosen = chosen & ~self.is_endless
        if not chosen.any():
            return self.render_scene.target, self.render_scene.view_scale
        low, high = self._lows[chosen].min(axis=0), self._highs[chosen].max(axis=0)
        radius = max(float(length(high - low)) / 2, 1e-4 * self.render_scene.view_scale)
        return (low + high) / 2, radius

    def surround_the_eye(self, chosen: Array | bool = True) -> bool:
        finite, eye = chosen & ~self.is_endless, self.render_scene.eye
        low = self._lows[finite].min(axis=0, initial=np.inf)
        high = self._highs[finite].max(axis=0, initial=-np.inf)
        return bool(((low < eye) & (eye < high)).all())

    def center(self, index: int) -> Expr:
        item = self.render_scene.items[index]
        return matrices.move_point(item.render_from_mesh, self.mesh_centers[index])

    def over_time(self, values: Sequence[Expr]) -> Array:
        """(moments, values, 4): numbers or vectors at all the moments, padded with zeros."""
        padded = [maths.vec4(value, *[0] * (4 - value.size)) for value in values]
        return np.nan_to_num(motion.sample(padded, self.moments))


def _moments(render_scene: RenderScene) -> list[dict[str, Any]]:
    """Values to try: some times, the ends of each slider, and random mixtures of them all."""
    moments: list[dict[str, Any]] = [
        render_scene.start | {"time": time} for time in motion.SOON + motion.LATER
    ]
    for name, _, low, high in render_scene.sliders:
        moments += [render_scene.start | {name: low}, render_scene.start | {name: high}]
    if render_scene.sliders:
        random = np.random.default_rng(0)
        for time in motion.SOON:
            together = {
                name: random.choice([low, high, random.uniform(low, high)])
                for name, _, low, high in render_scene.sliders
            }
            moments.append(render_scene.start | together | {"time": time})
    return moments


def names_in(*values: Expr) -> frozenset[str]:
    """The inputs that some expressions depend on, other than a point of a surface or field."""
    inputs = frozenset().union(*{value.inputs for value in values})
    return frozenset(
        given.name for given in inputs if not given.name.startswith(("s.", "@p", "@uv"))
    )
