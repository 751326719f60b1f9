"""Guide images for a traced picture: which space each camera ray ends in, and what it meets there.

With them, `post` applies a space's image passes only where that space is seen. Where there are
portals, a few rays for each pixel are traced through them. Otherwise the camera alone gives the
space and the direction. If an effect reads depths or normals, they are traced at pixels' centres.
"""

from collections.abc import Mapping, Set
from functools import partial
from typing import Any

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.io.picture import Picture
from enfilade.post.denoiser import FEATURES
from enfilade.post.dispatches import Rendering
from enfilade.scene.camera import Pose
from enfilade.scene.effects import FARTHEST, guides_of
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.jobs import Portion
from enfilade.trace.whitted import Whitted

_SAMPLES = 4  # for each pixel, so that a portal's edge is anti-aliased


def feature_guides(features: Array, width: int) -> dict[str, Array]:
    """A path tracer's `features` by their names. They share its memory."""
    return {
        name: sums.reshape(-1, width, 1, 4) for name, sums in zip(FEATURES, features, strict=False)
    }


class GuideTracer:
    """It does nothing unless one of `spaces` is within sight. None stands for any."""

    def __init__(self, graph: PortalGraph, size: tuple[int, int], spaces: Set[int | None]) -> None:
        self._graph, self._size, self._spaces = graph, size, spaces
        self._tracers: dict[str, Whitted] = {}  # by their debug views

    def with_guides(
        self, picture: Picture, values: Mapping[str, Any], pose: Pose, rows: range | None = None
    ) -> Rendering:
        visitors: dict[Any, Array] = self._graph.visitors(pose, values) if self._spaces else {}
        visitors[None], guides = pose.position, {}
        if self._spaces & visitors.keys():
            find = self._traced if self._graph.link_numbers(pose.space) else self._from_camera
            rows = rows or range(self._size[1])
            guides["space"], guides["direction"] = find(values, pose, rows)
            effects = (self._graph.scenes[n].effect for n in visitors if n is not None)
            for name in {name for effect in effects for name in guides_of(effect)}:
                found = self._debug_view(name, values, pose, Portion(rows, 0, 1))
                guides[name] = np.minimum(found, FARTHEST).astype(np.float32)[:, :, None]
        return Rendering(picture, values, visitors, guides)

    def _from_camera(self, _: Mapping[str, Any], pose: Pose, rows: range) -> tuple[Array, Array]:
        (width, height), (right, up, forward) = self._size, pose.axes()
        step = 2 * pose.tan_half_fov / height * (pose.height is None)
        x, y = np.arange(width) + (1 - width) / 2, (height - 1) / 2 - np.array(rows)
        direction = unit(forward + step * (x[:, None] * right + y[:, None, None] * up))[:, :, None]
        return np.full((len(rows), 1, 1, 1), pose.space), direction

    def _traced(self, values: Mapping[str, Any], pose: Pose, rows: range) -> tuple[Array, Array]:
        """The debug view "space" is a ray's last direction, times one more than its space."""
        render = partial(self._debug_view, "space", values, pose)
        found = np.stack([render(Portion(rows, n, _SAMPLES)) for n in range(_SAMPLES)], 2)
        scale = np.round(length(found))[..., None]
        return scale - 1, found / scale.clip(1)

    def _debug_view(self, show: str, values: Mapping[str, Any], pose: Pose, part: Portion) -> Array:
        if show not in self._tracers:
            self._tracers[show] = Whitted(self._graph, self._size, 1, show=show, space=pose.space)
        return self._tracers[show].render(values, pose, lambda _: None, part).linear
