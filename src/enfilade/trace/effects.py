"""Screen effects on a traced picture: each space's own, where that space is seen."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.scene.camera import Pose
from enfilade.scene.effects import apply_effect
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.jobs import Portion
from enfilade.trace.whitted import Whitted


class Effects:
    def __init__(self, graph: PortalGraph, size: tuple[int, int]) -> None:
        self._graph, self._size = graph, size
        self._effects = {n: s.effect for n, s in enumerate(graph.scenes) if s.effect is not None}
        self._scout: Whitted | None = None

    def __bool__(self) -> bool:
        return bool(self._effects)

    def applied(
        self, light: Array, values: Mapping[str, Any], pose: Pose, rows: range | None = None
    ) -> Array:
        visitors, rows = self._graph.visitors(pose, values), rows or range(self._size[1])
        if not (near := self._effects.keys() & visitors.keys()):
            return light
        views, result = self._views(values, pose, rows), light.copy()
        for space in near:
            is_there = np.round(length(views)) == space + 1
            if is_there.any():
                directions = unit((views * is_there[..., None]).sum(axis=0))
                moment = {**values, "visitor": visitors[space]}
                new = apply_effect(
                    self._effects[space], light, directions, self._size, rows.start, moment
                )
                result += (new - light) * is_there.mean(axis=0, dtype=np.float32)[..., None]
        return result

    def _views(self, values: Mapping[str, Any], pose: Pose, rows: range) -> Array:
        """(samples, rows, width, 3): the way that rays go at last, times their space plus one."""
        width, height = self._size
        if not self._graph.link_numbers(pose.space):
            right, up, ahead = pose.axes()
            step = 2 * pose.tan_half_fov / height * (pose.height is None)
            x, y = np.arange(width) + (1 - width) / 2, (height - 1) / 2 - np.array(rows)
            ways = ahead + step * (x[:, None] * right + y[:, None, None] * up)
            return (pose.space + 1) * unit(ways)[None]
        self._scout = self._scout or Whitted(
            self._graph, self._size, 1, show="space", space=pose.space
        )
        portions = (Portion(rows, n, 4) for n in range(4))
        return np.array(
            [self._scout.render(values, pose, lambda _: None, p).linear for p in portions]
        )
