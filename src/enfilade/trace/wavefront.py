"""The wavefront: many rays advance together, one short pass at a time.

    generate → intersect → shade → intersect (shadows) → gather
                   ↑_________|

Each camera ray owns a *slot*, which collects its light. A slot has at most one ray in flight, so no
two threads ever add to the same one. Where a ray splits, one half waits on the slot's own stack.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.gpu.descriptors import Command, ComputePipeline, Dispatch, Resource
from enfilade.gpu.shaders import COMMON, constants, shader, wgsl
from enfilade.shading.rows import WIDTH, as_texels, height_for
from enfilade.trace.layout import BRANCH, CASTS_SHADOWS, OUTLINED, SEE_THROUGH
from enfilade.trace.queues import RIM_RAYS, STACK_DEPTH, Column, Queue, Workspace
from enfilade.trace.world import World

DEBUG_VIEWS = ("normal", "depth", "albedo", "cost")
_WORKGROUP = 64
_MOST_LAYERS = 64  # of see-through surfaces that a shadow ray crosses


class Wavefront:
    """The passes of one space."""

    def __init__(self, world: World, workspace: Workspace, show: str | None) -> None:
        self.world, self._workspace, self.runner = world, workspace, workspace.runner
        self._paths, self._shadows, self.rays = workspace.paths, workspace.shadows, workspace.rays
        self._has_outlines = world.has(OUTLINED) and not show
        self._rims, self._rim_places = (
            workspace.rims if self._has_outlines else (Queue(1, 0, OUTLINED), Column(1, 1))
        )
        self._compile(show)

    def _compile(self, show: str | None) -> None:
        world = self.world
        shared: dict[str, Resource] = (
            world.bindings
            | self._workspace.bindings
            | {
                "rim_rays_out": self._rims.rays.buffer,
                "rim_hits": self._rims.hits.view,
                "rim_places_out": self._rim_places.buffer,
                "rim_places": self._rim_places.view,
            }
        )

        def kernel(queue: Queue, *code: str) -> Dispatch:
            compiled = shader(wgsl(*COMMON, "trace/rays"), *code)
            return Dispatch(
                ComputePipeline(compiled), (compiled.bind(**shared, **queue.bindings),), 0
            )

        shapes = wgsl("trace/instances") + world.shape_code()
        surfaces = shapes + world.material_code()
        surfaces += wgsl("trace/surfaces", "trace/textures")
        lights = wgsl("shading/lights", "trace/random", "trace/direct_light") + constants(
            LAMP_SLOTS=max(len(world.lamps), 1),
            EMITTER_COUNT=len(world.emitters),
            HAS_SOFT_LAMPS=any(lamp.is_soft for lamp in world.lamps),
            HAS_BRANCHES=any(u.finish.is_reflective or u.finish.is_see_through for u in world.uses),
            HAS_OUTLINES=self._has_outlines,
            STACK_DEPTH=STACK_DEPTH if self._workspace.has_stacks else 0,
        )
        self._generate = kernel(self._paths, wgsl("trace/paths", "trace/generate"))
        self._search = {
            queue: kernel(queue, shapes, wgsl("trace/traverse", "trace/intersect"))
            for queue in (self._paths, self._shadows, self._rims)
        }
        portals = wgsl("trace/paths", "trace/portals") + constants(
            SPACE=world.space, GATE_COUNT=world.gate_count, PORTAL_DEPTH=float(world.portal_depth)
        )
        if show:
            view = constants(VIEW=DEBUG_VIEWS.index(show))
            self._shade = kernel(self._paths, surfaces, view, portals, wgsl("trace/inspect"))
        else:
            self._shade = kernel(self._paths, surfaces, lights, portals, wgsl("trace/whitted"))
        self._ring = kernel(
            self._paths, surfaces, wgsl("trace/paths", "trace/random", "trace/rims")
        )
        self._filter = kernel(self._shadows, surfaces, wgsl("trace/filter"))
        self._gather = kernel(self._shadows, wgsl("trace/gather"))

    def most_rays(self, soft_rays: int) -> int:
        """In one wave, if their shadow rays are to fit the queue."""
        per_hit, workspace = self.world.shadow_rays(soft_rays), self._workspace
        return (
            min(workspace.slots, workspace.shadow_capacity // per_hit)
            if per_hit
            else workspace.slots
        )

    def start(self, job: Array, pixels: Array, count: int) -> Array:
        """Trace the camera's rays for some pixels, and return those that left this space."""
        job["first_space"] = self.world.space
        self._take(job)
        self.runner.write_texture(self._workspace.pixels.texture, as_texels(pixels))
        self._count(self._paths, count)
        self.runner.run([_over(self._generate, count)])
        self.rays["camera"] += count
        return self._follow(count, job)

    def resume(self, job: Array, rays: Array) -> Array:
        """The same for rays that have come from elsewhere."""
        self._take(job)
        most, leavers = self.most_rays(int(job["soft_rays"][0])), []
        for first in range(0, len(rays), most):
            halves = rays[first : first + most].view("V32").reshape(-1, 2).T.copy().view(np.uint32)
            self.runner.write(self._paths.rays.buffer, halves[0])
            self.runner.write(self._paths.cargo.buffer, halves[1])
            leavers.append(self._follow(min(most, len(rays) - first), job))
        return np.concatenate(leavers)

    def _take(self, job: Array) -> None:
        world, soft_rays = self.world, int(job["soft_rays"][0])
        job["top_root"], job["two"] = world.top_root & 0xFFFFFFFF, 2
        job["lamp_count"], job["area_rays"] = len(world.lamps), world.area_rays(soft_rays)
        job["rays_per_hit"] = world.shadow_rays(soft_rays)
        self.runner.write(self._workspace.job, job)

    def _follow(self, alive: int, job: Array) -> Array:
        self.runner.write(self._workspace.counters, np.zeros(4, np.uint32))
        while alive:
            self._count(self._paths, alive)
            self._intersect(self._paths, alive)
            self.runner.run([self._paths.cargo.publish(alive)])
            if self._has_outlines:
                self._find_outlines(alive)
            alive, lit, _ = self._run_counting(_over(self._shade, alive))
            self.rays["secondary"] += alive
            if lit:
                self._cast_shadows(lit, lit * int(job["rays_per_hit"][0]))

        if not (left := self._run_counting()[2]):  # the last shadow rays, too, may have given up
            return np.zeros(0, BRANCH)
        self.rays["portal"] += left
        with self.runner.reading(self._workspace.branches, BRANCH.itemsize * left) as data:
            return np.frombuffer(data, BRANCH).copy()

    def _find_outlines(self, alive: int) -> None:
        _, rings, _ = self._run_counting(_over(self._ring, alive), self._rim_places.publish(alive))
        if rings:
            self.rays["outline"] += RIM_RAYS * rings
            self._count(self._rims, RIM_RAYS * rings)
            self._intersect(self._rims, RIM_RAYS * rings)

    def _cast_shadows(self, hits: int, count: int) -> None:
        cargo = self._shadows.cargo.publish(count)
        self._count(self._shadows, count)
        self._intersect(self._shadows, count)
        # A ray that met something see-through is dimmed, and goes on from there.
        for _ in range(_MOST_LAYERS if self.world.has(CASTS_SHADOWS | SEE_THROUGH) else 0):
            if not self._run_counting(cargo, _over(self._filter, count))[0]:
                break
            self._intersect(self._shadows, count)
        self.runner.run([cargo, _over(self._gather, hits)])

    def _intersect(self, queue: Queue, count: int) -> None:
        world, workspace = self.world, self._workspace
        if world.on_cpu:
            with self.runner.reading(queue.rays.buffer, 32 * count) as data, self._timing():
                rays = np.frombuffer(data, np.float32).reshape(count, 8)
                workspace.traverser.intersect(rays, workspace.cpu_hits, world.forest, queue.wanted)
            hits = workspace.cpu_hits[: WIDTH * height_for(count)]
            self.runner.write_texture(queue.hits.view.texture, as_texels(hits))
        commands: list[Command] = [queue.rays.publish(count)]
        if world.loose or world.in_shader or not world.on_cpu:
            commands += [_over(self._search[queue], count), queue.hits.publish(count)]
        self.runner.run(commands)

    def _count(self, queue: Queue, count: int) -> None:
        self.runner.write(queue.header, np.array([count, queue.wanted], np.uint32))

    def _run_counting(self, *commands: Command) -> tuple[int, int, int]:
        """Run a pass; return how many rays it sent on, how many hits it lit, and all that left."""
        self.runner.write(self._workspace.counters, np.zeros(2, np.uint32))
        self.runner.run(commands)
        with self.runner.reading(self._workspace.counters, 16) as data:
            onward, lit, left, gave_up = np.frombuffer(data, np.uint32).tolist()
        if gave_up:
            raise SceneError(_TOO_TANGLED)
        return onward, lit, left

    @contextmanager
    def _timing(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._workspace.seconds["of which CPU traversal"] += time.perf_counter() - start


_TOO_TANGLED = (
    "One ray needed more turns of a shader's loops than the device allows. Use fewer iterations in "
    "fields and materials, or remove the tens of thousands of overlapping shapes; for meshes, "
    "ENFILADE_TRAVERSAL=cpu has no such limit."
)


def _over(kernel: Dispatch, threads: int) -> Dispatch:
    return Dispatch(kernel.pipeline, kernel.groups, -(-threads // _WORKGROUP))
