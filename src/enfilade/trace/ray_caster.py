"""Casting rays of the host's choosing, through portals, with the tracers' own intersect pass.

Origins and directions go in, and what `wgsl/raycast.wgsl` reports of each ray comes out.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.cpu.choice import traces_on_cpu
from enfilade.scene.camera import Pose
from enfilade.shading.rows import as_texels, rows_texture
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.jobs import new_job
from enfilade.trace.kernels import Integrator
from enfilade.trace.layout import HIT_ROWS
from enfilade.trace.ray_scheduler import RayScheduler
from enfilade.trace.tiles import tiles_for
from enfilade.trace.world import World

_AT_ONCE = 1 << 17  # rays in the list
_ENDLESS = 1e30


class Cast(NamedTuple):
    """For each ray. Where `instance` is −1 it hit nothing, and only `portals` has a meaning."""

    distance: Array  # in metres of the space in which it began
    portals: Array  # how many it crossed
    instance: Array
    space: Array
    position: Array  # in that space's render space
    normal: Array
    front: Array
    uv: Array
    face: Array


class RayCaster:
    """For about so many rays at a time. Those that are `for_sight` go straight through glass.

    Unless it `is_on_cpu`, it runs where `cpu/choice` says.
    """

    def __init__(
        self,
        graph: PortalGraph,
        space: int,
        count: int,
        *,
        for_sight: bool = False,
        is_on_cpu: bool = False,
    ) -> None:
        self._graph, self._job = graph, new_job((1, 1), 0, 0)
        integrator = Integrator(
            show="sight" if for_sight else "raycast",
            has_listed_rays=True,
            is_on_cpu=is_on_cpu or traces_on_cpu(),
        )
        self._tiles = tiles_for(is_on_cpu=integrator.is_on_cpu, is_interactive=False)
        self._slots = slots = min(self._tiles.slots, max(count, 1))
        self._listed = rows_texture(2 * _AT_ONCE)
        world = World(graph, space)
        self._scheduler = RayScheduler(world, integrator, self._tiles, slots, 1, HIT_ROWS * slots)
        for queues in self._scheduler.queues:
            queues.bindings["listed_rays"] = self._listed

    def begin(self, values: Mapping[str, Any], visitor: Pose) -> None:
        """Set the time and the sliders. Rays will begin in the visitor's space."""
        self._frame = self._graph.render_scene(visitor.space).frame
        self._scheduler.begin(self._job, values, visitor, 1)
        self._job["orthographic"] = True  # so that the cones do not widen
        self._job["sample_count"] = 1

    def worlds(self) -> dict[int, World]:
        """Of the spaces that rays have got to."""
        return self._scheduler.worlds()

    def cast(self, origins: Array, directions: Array, t_max: Array | None = None) -> Cast:
        """The directions are unit vectors. A ray goes for `t_max` metres, or else for ever."""
        rays = np.zeros((len(origins), 8), np.float32)
        rays[:, :3], rays[:, 4:7] = self._frame.inward(origins), directions
        rays[:, 3] = _ENDLESS if t_max is None else t_max / self._frame.unit
        found = np.zeros((len(rays), 1 + HIT_ROWS, 4), np.float32)
        for first in range(0, len(rays), _AT_ONCE):
            self._trace(rays[first : first + _AT_ONCE], found[first : first + _AT_ONCE])
        return Cast(
            distance=found[:, 0, 0].astype(float) * self._frame.unit,
            portals=found[:, 0, 1].astype(int),
            instance=found[:, 0, 2].astype(int) - 1,
            space=found[:, 1, 3].astype(int),
            position=found[:, 1, :3],
            normal=found[:, 2, :3],
            front=found[:, 2, 3] > 0,
            uv=found[:, 3, :2],
            face=found[:, 3, 2].astype(int),
        )

    def _trace(self, rays: Array, found: Array) -> None:
        scheduler, numbers = self._scheduler, np.arange(len(rays), dtype=np.uint32)
        scheduler.runner.write_texture(self._listed.texture, as_texels(rays))

        def trace_tile(thread: int, tile: slice) -> float:
            found[tile, 0], seconds = scheduler.trace_tile(thread, self._job.copy(), numbers[tile])
            rows = scheduler.queues[thread].more_rows(HIT_ROWS * len(numbers[tile]))
            found[tile, 1:] = rows.reshape(-1, HIT_ROWS, 4)
            return seconds

        for _ in self._tiles.run(len(rays), 1, self._slots, trace_tile):
            pass
