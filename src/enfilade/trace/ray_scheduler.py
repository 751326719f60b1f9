"""Tracing rays through all the spaces of a scene. Pixels go in, and their samples' light comes out.

Each space has a wavefront of its own, which is compiled when a ray first gets there. So a room's
shaders hold only that room's materials, and a room that is not seen costs nothing. Rays cross
portals on the device. All that the host learns is which spaces have rays waiting for them; it runs
those spaces' lists of commands, and asks again, until none has.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.cpu.choice import AnyRunner, new_runner, runner_notes
from enfilade.io.picture import Stats
from enfilade.scene.camera import Pose
from enfilade.shading.rows import as_texels, rows_texture
from enfilade.spaces import portal_rays
from enfilade.trace.jobs import set_camera
from enfilade.trace.kernels import Integrator, Kernels
from enfilade.trace.photon_tracer import PhotonTracer
from enfilade.trace.queues import Queues
from enfilade.trace.sources import SourceBlock, Sources
from enfilade.trace.tiles import Tiles
from enfilade.trace.wavefront import Wavefront
from enfilade.trace.world import World

Take = Callable[[slice, Array], None]
_MAX_UNSEEN = 8  # spaces that are kept although the last picture did not reach them


class RayScheduler:
    """Each thread that traces has queues of its own, for so many `slots` and `shadow_rays`."""

    def __init__(
        self,
        first: World,
        integrator: Integrator,
        tiles: Tiles,
        slots: int,
        shadow_rays: int,
        more_rows: int = 0,
    ) -> None:
        self._graph = graph = first.graph
        self._integrator, self._tiles = integrator, tiles
        self.runner = new_runner(integrator.is_on_cpu, threads=1)  # tiles are spread over the cores
        has_portal_shadows = integrator.is_path and first.link_count > 0
        levels = 1 + max(integrator.stack_depth, has_portal_shadows)
        sizes = slots, levels, shadow_rays, len(graph.scenes), integrator.has_features, more_rows
        self.queues = [Queues(self.runner, *sizes) for _ in range(tiles.threads)]
        self.preparing = 0.0  # seconds
        # None of these refers to `self`, or the queues would have to wait for Python's collector.
        self._world = world = cache(lambda n: first if n == first.space else World(graph, n))
        self._block = block = cache(lambda space: SourceBlock(world(space)))
        self._sources = cache(lambda space: Sources(graph, space, block))
        self._photon_tracer = cache(partial(_photon_tracer, world, integrator, self.runner))
        self._wavefronts: dict[int, list[Wavefront]] = {}
        self._blocks: dict[int, Array] = {}  # of the spaces that have been moved for this picture
        self._lock = threading.Lock()

    def begin(self, job: Array, values: Mapping[str, Any], pose: Pose, samples: int) -> None:
        """Start a picture, and give the job a camera with ray cones for so many `samples`."""
        self.started = time.perf_counter() - self.preparing
        self._values, self._visitors = values, self._graph.visitors(pose, values)
        self._space, self._job = pose.space, job
        self._links = cache(partial(self._graph.links, values=values))
        self._forget_spaces_left_behind()
        self._blocks = {}
        self._prepared: set[int] = set()
        frame = self._graph.render_scene(pose.space).frame
        pose = portal_rays.clear_of_portals(pose, self._links(pose.space), frame)
        set_camera(job, pose, frame, samples)
        self.wavefront(pose.space)  # which moves its solids to where they are
        job["media"] = self._world(pose.space).media_around(job["eye"][0]) * (pose.height is None)

    def _forget_spaces_left_behind(self) -> None:
        """Or a film would keep every room of a gallery. Spaces refer to each other, so all go."""
        if self._world.cache_info().currsize > len(self._blocks) + _MAX_UNSEEN:
            for made in (self._world, self._block, self._sources, self._photon_tracer):
                made.cache_clear()
            self._wavefronts.clear()

    def _moved(self, space: int) -> Array:
        """Bring a world up to date. For the path tracer, return its block of sources."""
        if space in self._blocks:
            return self._blocks[space]
        world = self._world(space)
        # Bounced light can come from a room that is out of sight.
        visitor = self._visitors.get(space, world.scene.start["visitor"])
        values = {**self._values, "visitor": visitor}
        links = portal_rays.table(self._graph, space, self._links(space), world.scene.frame)
        world.update(values, links)
        block = self._block(space).rows(values) if self._integrator.is_path else np.zeros(0)
        return self._blocks.setdefault(space, block)

    def _prepare(self, space: int) -> None:
        start, world = time.perf_counter(), self._world(space)
        self._moved(space)
        world.upload(self.runner)
        light_code = ""
        if self._integrator.is_path:
            sources = self._sources(space)
            blocks = {n: self._moved(n) for n in sources.spaces}
            table = sources.table(blocks, self._links, self._values)
            view = world.views.setdefault("sources", rows_texture(len(table)))
            self.runner.write_texture(view.texture, as_texels(table))
            light_code = sources.code
        if self._integrator.photons and world.casters.instances:
            self._photon_tracer(space).update(self._job)
        if space not in self._wavefronts:
            kernels = Kernels(world, self._integrator, light_code)
            self._wavefronts[space] = [Wavefront(kernels, queues) for queues in self.queues]
        self.preparing += time.perf_counter() - start
        self._prepared.add(space)

    def wavefront(self, space: int, thread: int = 0) -> Wavefront:
        with self._lock:
            if space not in self._prepared:
                self._prepare(space)
            return self._wavefronts[space][thread]

    def worlds(self) -> dict[int, World]:
        """Of the spaces that rays have got to since the picture was begun."""
        return {space: self._world(space) for space in self._prepared}

    def stats(self, **notes: str) -> Stats:
        """What has been counted since a picture was begun, which is then forgotten."""
        rays: Counter[str] = Counter()
        for queues in self.queues:
            rays.update(queues.ray_counts)
            queues.ray_counts.clear()
        tracing = time.perf_counter() - self.started - self.preparing
        seconds, self.preparing = {"prepare": self.preparing, "trace": tracing}, 0
        where = runner_notes(self._integrator.is_on_cpu)
        return Stats(dict(rays), seconds, where | self._world(self._space).notes() | notes)

    def trace(
        self, job: Array, pixels: Array, samples: int, take: Take, take_features: Take | None = None
    ) -> Iterator[float]:
        """Trace some pixels a tile at a time, and now and then yield the fraction that is done.

        `take` is given each tile, and (pixels, samples, 4): what its camera rays have collected.
        `take_features` is given each tile and the sums of its pixels' features.
        """
        job["sample_count"] = samples
        max_rays = self.wavefront(self._space).max_rays(int(job["soft_rays"][0]))

        def trace_and_take(thread: int, tile: slice) -> float:
            radiance, seconds = self.trace_tile(thread, job.copy(), pixels[tile])
            take(tile, radiance.reshape(-1, samples, 4))
            if take_features:
                self.runner.run([self.wavefront(self._space, thread).sum_features])
                take_features(tile, self.queues[thread].feature_sums(len(radiance) // samples))
            return seconds

        return self._tiles.run(len(pixels), samples, max_rays, trace_and_take)

    def trace_tile(self, thread: int, job: Array, pixels: Array) -> tuple[Array, float]:
        """Returns the slots' radiance, and the longest that the device was waited for."""
        queues, bounces = self.queues[thread], int(job["bounces"][0])
        job["slot_count"] = slot_count = len(pixels) * int(job["sample_count"][0])
        queues.begin(pixels, slot_count)

        @cache
        def wavefront_of(space: int) -> Wavefront:
            wavefront = self.wavefront(space, thread)
            wavefront.write_job(job)
            return wavefront

        # At first all the rays are the camera's, and wait for its space.
        commands = [wavefront_of(self._space).generate]
        due, longest_wait = {self._space: True}, 0.0
        while due:
            for space, has_paths in due.items():
                if has_paths:
                    commands += wavefront_of(space).commands(bounces)
                commands += wavefront_of(space).portal_shadows  # which those may just have sent
            self.runner.run(commands)

            start = time.perf_counter()
            parked = queues.parked()
            longest_wait = max(longest_wait, time.perf_counter() - start)
            due = {n: parked[n, 0] > 0 for n in np.flatnonzero(parked.any(axis=1)).tolist()}
            commands = []
        return queues.finish(slot_count), longest_wait


def _photon_tracer(
    world_of: Callable[[int], World], integrator: Integrator, runner: AnyRunner, space: int
) -> PhotonTracer:
    return PhotonTracer(world_of(space), integrator, runner)
