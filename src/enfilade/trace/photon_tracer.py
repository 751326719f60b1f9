"""The photon pass, which comes before the path tracer's own in a space that has caustics.

`caustics` aims the photons, a wavefront follows them (`wgsl/photon.wgsl`), and `photon_map` packs
those that land, for the paths to look up.
"""

from dataclasses import replace

import numpy as np

from enfilade.arrays import Array
from enfilade.cpu.choice import AnyRunner
from enfilade.gpu.descriptors import Buffer
from enfilade.maths.table import Table
from enfilade.shading.lights import ROWS_PER_LAMP
from enfilade.shading.rows import as_texels, rows_texture
from enfilade.trace.caustics import bounding_balls, emit_photons, enclosing_ball
from enfilade.trace.kernels import Integrator, Kernels
from enfilade.trace.photon_map import ROWS_PER_PHOTON, photon_map, rows_for
from enfilade.trace.queues import Queues
from enfilade.trace.wavefront import Wavefront
from enfilade.trace.world import World

_AT_ONCE = 1 << 14
_LEAST_BOUNCES = 8


class PhotonTracer:
    """It gives its world the texture `photons`, so must be made before that world's wavefronts."""

    def __init__(self, world: World, integrator: Integrator, runner: AnyRunner) -> None:
        self._world, self._runner, self._count = world, runner, integrator.photons
        self._map = world.views["photons"] = rows_texture(rows_for(self._count))
        self._emitted = world.views["emitted_photons"] = rows_texture(2 * _AT_ONCE)
        # A photon that lands leaves its rows where a path leaves its light and its features.
        self.queues = Queues(runner, _AT_ONCE, 1, 1, len(world.graph.scenes), has_features=True)
        own = replace(integrator, is_photon=True, has_features=False, is_large=False)
        self.lamps = Table.of(row for lamp in world.casters.lamps for row in lamp.rows())
        self.lamp_buffer = Buffer("UNIFORM", 16 * ROWS_PER_LAMP * len(world.casters.lamps))
        self.queues.bindings["lamps"] = self.lamp_buffer  # in place of the world's own
        self.wavefront = Wavefront(Kernels(world, own, ""), self.queues)

    def update(self, job: Array) -> None:
        """Make the map, for a world that is up to date and uploaded."""
        world, job = self._world, job.copy()
        balls = bounding_balls(world.instances.boxes, world.instances.matrices)
        is_bounded = np.array([not (item.is_plane or item.is_endless) for item in world.items])
        lamps = self.lamps.evaluate(world.values).reshape(-1, ROWS_PER_LAMP, 4).astype(float)
        self._runner.write(self.lamp_buffer, lamps.astype(np.float32))
        seed = int(job["seed"][0]) + int(job["first_sample"][0])
        casters, everything = balls[world.casters.instances], enclosing_ball(balls[is_bounded])
        emitted = emit_photons(lamps, casters, everything, self._count, seed)

        job["bounces"] = max(int(job["bounces"][0]), _LEAST_BOUNCES)
        landed = [np.zeros((0, ROWS_PER_PHOTON, 4), np.float32)]
        for first in range(0, len(emitted), _AT_ONCE):
            job["first_sample"] = first
            landed.append(self._trace(job, emitted[first : first + _AT_ONCE]))
        rows = photon_map(np.concatenate(landed), self._count)
        self._runner.write_texture(self._map.texture, as_texels(rows))

    def _trace(self, job: Array, emitted: Array) -> Array:
        wavefront, queues = self.wavefront, self.queues
        job["slot_count"] = len(emitted)
        self._runner.write_texture(self._emitted.texture, as_texels(emitted))
        queues.begin(np.zeros(1, np.uint32), len(emitted))
        wavefront.write_job(job)
        waves = wavefront.commands(int(job["bounces"][0]))
        self._runner.run([wavefront.generate, *waves])
        while queues.parked().any():
            self._runner.run(waves)
        rows = queues.finish(ROWS_PER_PHOTON * _AT_ONCE).reshape(ROWS_PER_PHOTON, _AT_ONCE, 4)
        photons = rows[:, : len(emitted)].swapaxes(0, 1)
        return photons[(photons[:, 1, :3].max(axis=1) > 0) & np.isfinite(photons).all(axis=(1, 2))]
