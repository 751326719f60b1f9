"""Tracing from points of the host's choosing, and not from a camera.

Arrays of origins and directions go in. Out come the first hits of those rays, or the irradiance at
those points (see `wgsl/irradiance_meter.wgsl`). It always runs as machine code, so that it needs
no driver, and can work beside a window that is drawing.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.extract.baked_light import Grid
from enfilade.geometry.items import RenderItem
from enfilade.shading.baked_light import grid_buffer
from enfilade.shading.rows import as_texels, rows_texture
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.jobs import new_job
from enfilade.trace.kernels import Integrator
from enfilade.trace.ray_scheduler import RayScheduler
from enfilade.trace.tiles import CpuTiles
from enfilade.trace.world import World

_AT_ONCE = 1 << 17  # rays in the list
_ENDLESS = 1e30
_BOUNCES = 7  # and a final gather makes 8, as in a picture


class Hits(NamedTuple):
    distances: Array  # infinite for a miss
    normals: Array  # geometric, on the ray's side
    sides: Array  # one more than the instance, negative for its back; 0 for a miss


class ListedRays:
    """In the render space of one space, whose light is being baked into a `grid`.

    `on_progress` is called now and then, and may raise an exception to stop the work.
    """

    def __init__(
        self, graph: PortalGraph, space: int, grid: Grid, on_progress: Callable[[], None]
    ) -> None:
        self._graph, self._space = graph, space
        self._grid, self._on_progress = grid, on_progress
        self._rays, self._job = rows_texture(2 * _AT_ONCE), new_job((1, 1), _BOUNCES, 0)
        self._world, self._baked_rows = World(graph, space), rows_texture(1)
        self._finder = self._scheduler("hit")
        self._meter: RayScheduler | None = None

    def _scheduler(self, show: str | None) -> RayScheduler:
        integrator = Integrator(is_path=True, show=show, has_listed_rays=True, is_on_cpu=True)
        tiles = CpuTiles(is_interactive=False)
        scheduler = RayScheduler(self._world, integrator, tiles, tiles.slots, tiles.slots)
        for queues in scheduler.queues:
            queues.bindings |= {"listed_rays": self._rays, "baked_rows": self._baked_rows}
            queues.bindings["baked_grid"] = grid_buffer(self._grid)
        return scheduler

    def move_to(self, values: Mapping[str, Any]) -> None:
        """Set the time and the sliders."""
        self._values = values
        self._begin(self._finder)

    def _begin(self, scheduler: RayScheduler) -> None:
        scheduler.begin(
            self._job, self._values, self._graph.own_camera(self._values, self._space), 1
        )
        self._job["orthographic"] = True  # so that the cones do not widen

    def volumes(self) -> Array:
        """Of each instance's box; infinite if it is flat or endless, and so has no inside."""
        instances = self._world.instances
        volumes = np.ptp(instances.boxes, axis=1).prod(axis=1) * np.linalg.det(instances.matrices)
        return np.where(np.abs(volumes) > 0, np.abs(volumes), np.inf)

    def are(self, sides: Array, test: Callable[[RenderItem], bool]) -> Array:
        """Whether the items of some `sides`, as in `Hits`, pass a test. A miss does not."""
        return np.array([False, *map(test, self._world.items)])[np.abs(sides)]

    def first_hits(
        self, origins: Array, directions: Array, t_max: Array | float = _ENDLESS
    ) -> Hits:
        found = self._trace(self._finder, origins, directions, t_max, 1, 1)[:, 0].astype(float)
        sides = found[:, 3].astype(int)
        return Hits(np.where(sides, length(found[:, :3]), np.inf), unit(found[:, :3]), sides)

    def irradiance(
        self, points: Array, normals: Array, samples: int, baked: Array, *, is_direct: bool = False
    ) -> Array:
        """(points, 2, 3): over π, from each half of the samples. The two differ by their noise.

        `baked` is the rows of a bake so far, always as many. Unless they are zero, paths end in it.
        The light that `is_direct` is what the very same paths find before their second bounce.
        """
        if self._meter is None:
            self._baked_rows = rows_texture(len(baked))
            self._meter = self._scheduler(None)
        self._begin(self._meter)
        self._meter.runner.write_texture(self._baked_rows.texture, as_texels(baked))
        self._job["bounces"] = 1 if is_direct else _BOUNCES
        self._job["soft_rays"] = (self._space + 1) * baked.any()  # see `final_gather`
        return self._trace(self._meter, points, normals, 0, samples, 2)[..., :3]

    def _trace(
        self,
        scheduler: RayScheduler,
        origins: Array,
        directions: Array,
        t_max: Array | float,
        samples: int,
        groups: int,
    ) -> Array:
        """(rays, groups, 4): the mean of each group of a ray's samples."""
        rays = np.empty((len(origins), 8), np.float32)
        width = 0.002 * self._grid.cell
        # A ray with a negative width is stopped by the backs of single-sided things too.
        rays[:, :3], rays[:, 3], rays[:, 4:7], rays[:, 7] = origins, t_max, directions, -width
        means = np.zeros((len(rays), groups, 4), np.float32)
        averaging = np.eye(groups, dtype=np.float32).repeat(samples // groups, 1) * groups / samples
        for first in range(0, len(rays), _AT_ONCE):
            listed = rays[first : first + _AT_ONCE]

            def take(tile: slice, found: Array, own: Array = means[first:]) -> None:
                own[tile] = averaging @ found

            scheduler.runner.write_texture(self._rays.texture, as_texels(listed))
            self._job["seed"] = first
            for _ in scheduler.trace(
                self._job, np.arange(len(listed), dtype=np.uint32), samples, take
            ):
                self._on_progress()
        return np.nan_to_num(means, posinf=0, neginf=0)
