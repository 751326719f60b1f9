"""The wavefront: many rays advance together, one short pass at a time.

    generate → intersect → shade → intersect (shadows) → gather
                   ↑_________|

Each camera ray owns a *slot*, which collects its light. A slot has at most one ray in flight, so no
two threads ever add to the same one. Where a ray splits, one half waits on the slot's own stack.
"""

import numpy as np

from enfilade.arrays import Array
from enfilade.cpu.runner import CpuRunner
from enfilade.errors import SceneError
from enfilade.gpu.descriptors import WORKGROUP, Command, ComputePipeline, Dispatch, Resource
from enfilade.gpu.runner import Runner
from enfilade.gpu.shaders import COMMON, shader, wgsl
from enfilade.shading.rows import as_texels
from enfilade.trace.kernels import Kernels
from enfilade.trace.layout import BRANCH, CASTS_SHADOWS, OUTLINED, SEE_THROUGH
from enfilade.trace.queues import OUTLINE_RAYS, Column, Queue, Workspace

_MOST_LAYERS = 64  # of see-through surfaces that a shadow ray crosses


class Wavefront:
    """The passes of one space, over the queues of one workspace."""

    def __init__(self, kernels: Kernels, workspace: Workspace, runner: Runner | CpuRunner) -> None:
        world, method = kernels.world, kernels.method
        self.world, self._workspace, self.runner = world, workspace, runner
        self._paths, self._shadows, self.rays = workspace.paths, workspace.shadows, workspace.rays
        self._is_path = method.is_path
        self._has_outlines = kernels.has_outlines
        self._rims, self._rim_places = (
            workspace.rims if self._has_outlines else (Queue(1, 0, OUTLINED), Column(1, 1))
        )
        # In the path tracer, glass lets only the light of lamps through.
        clear = [use.material for use in world.uses if use.material.is_see_through]
        self._has_filter = world.has(CASTS_SHADOWS | SEE_THROUGH)
        if method.is_path:
            self._has_filter = any(world.lamps or "opacity" in f.parameters for f in clear)
        self._compile(kernels)

    def _compile(self, code: Kernels) -> None:
        shared: dict[str, Resource] = self.world.bindings() | self._workspace.bindings
        shared |= {"outline_rays_out": self._rims.rays.buffer, "outline_hits": self._rims.hits.view}
        shared |= {
            "outline_places_out": self._rim_places.buffer,
            "outline_places": self._rim_places.view,
        }

        def kernel(queue: Queue, source: str) -> Dispatch:
            compiled = shader(wgsl(*COMMON, "trace/rays"), source)
            groups = (compiled.bind(**shared, **queue.bindings),)
            return Dispatch(ComputePipeline(compiled), groups, 0)

        queues = (self._paths, self._shadows, self._rims)
        self._search = {queue: kernel(queue, code.intersect()) for queue in queues}
        self._generate, self._shade, self._scout, self._ring = (
            kernel(self._paths, part())
            for part in (code.generate, code.shade, code.scout, code.rims)
        )
        self._filter = kernel(self._shadows, code.filter())
        self._gather = kernel(self._shadows, wgsl("trace/gather"))

    def _rays_per_hit(self, soft_rays: int) -> int:
        return 1 if self._is_path else self.world.shadow_rays(soft_rays)

    def most_rays(self, soft_rays: int) -> int:
        """In one wave, if their shadow rays are to fit the queue."""
        per_hit, slots = self._rays_per_hit(soft_rays), self._workspace.slots
        return min(slots, self._workspace.shadow_capacity // per_hit) if per_hit else slots

    def start(self, job: Array, pixels: Array, count: int) -> Array:
        """Trace the camera's rays for some pixels, and return those that left this space."""
        job["first_space"] = self.world.space
        self._take(job)
        self.runner.write_texture(self._workspace.pixels.texture, as_texels(pixels))
        self._count(self._paths, count)
        self.runner.run([_over(self._generate, count)])
        self.rays["camera"] += count
        return self._follow(count, job, self._shade)

    def resume(self, job: Array, rays: Array, are_scouts: bool) -> Array:
        """The same for rays that have come from elsewhere."""
        self._take(job)
        shade = self._scout if are_scouts else self._shade
        most, leavers = self.most_rays(int(job["soft_rays"][0])), []
        for first in range(0, len(rays), most):
            halves = rays[first : first + most].view("V32").reshape(-1, 2).T.copy().view(np.uint32)
            self.runner.write(self._paths.rays.buffer, halves[0])
            self.runner.write(self._paths.cargo.buffer, halves[1])
            leavers.append(self._follow(min(most, len(rays) - first), job, shade))
        return np.concatenate(leavers)

    def collect(self, count: int) -> Array:
        """(count, 4): what the first slots hold."""
        with self.runner.reading(self._workspace.radiance, 16 * count) as data:
            return np.frombuffer(data, np.float32).reshape(-1, 4).copy()

    def _take(self, job: Array) -> None:
        world, soft_rays = self.world, int(job["soft_rays"][0])
        job["top_root"], job["two"] = world.top_root, 2
        job["lamp_count"], job["area_rays"] = len(world.lamps), world.area_rays(soft_rays)
        job["rays_per_hit"] = self._rays_per_hit(soft_rays)
        self.runner.write(self._workspace.job, job)

    def _follow(self, alive: int, job: Array, shade: Dispatch) -> Array:
        leavers = [np.zeros(0, BRANCH)]
        self.runner.write(self._workspace.counters, np.zeros(4, np.uint32))
        while alive:
            self._count(self._paths, alive)
            self._intersect(self._paths, alive)
            self.runner.run([self._paths.cargo.publish(alive)])
            if self._has_outlines:
                self._find_outlines(alive)
            alive, lit, left = self._run_counting(_over(shade, alive))
            self.rays.update(secondary=alive, **({"shadow": lit} if self._is_path else {}))
            if left:
                self.rays["portal"] += left
                with self.runner.reading(self._workspace.branches, BRANCH.itemsize * left) as data:
                    leavers.append(np.frombuffer(data, BRANCH).copy())
            if lit:
                self._cast_shadows(lit, lit * int(job["rays_per_hit"][0]))
        self._run_counting()  # the last shadow rays, too, may have given up
        return np.concatenate(leavers)

    def _find_outlines(self, alive: int) -> None:
        _, rings, _ = self._run_counting(_over(self._ring, alive), self._rim_places.publish(alive))
        if rings:
            self.rays["outline"] += OUTLINE_RAYS * rings
            self._count(self._rims, OUTLINE_RAYS * rings)
            self._intersect(self._rims, OUTLINE_RAYS * rings)

    def _cast_shadows(self, hits: int, count: int) -> None:
        cargo = self._shadows.cargo.publish(count)
        self._count(self._shadows, count)
        self._intersect(self._shadows, count)
        # A ray that met something see-through is dimmed, and goes on from there.
        for _ in range(_MOST_LAYERS * self._has_filter):
            if not self._run_counting(cargo, _over(self._filter, count))[0]:
                break
            self._intersect(self._shadows, count)
        self.runner.run([cargo, _over(self._gather, hits)])

    def _intersect(self, queue: Queue, count: int) -> None:
        search = _over(self._search[queue], count)
        self.runner.run([queue.rays.publish(count), search, queue.hits.publish(count)])

    def _count(self, queue: Queue, count: int) -> None:
        self.runner.write(queue.header, np.array([count, queue.wanted], np.uint32))

    def _run_counting(self, *commands: Command) -> tuple[int, int, int]:
        """Run a pass, and count the rays that it sent on, the hits lit, and the rays that left."""
        self.runner.write(self._workspace.counters, np.zeros(3, np.uint32))
        self.runner.run(commands)
        with self.runner.reading(self._workspace.counters, 16) as data:
            onward, lit, left, gave_up = np.frombuffer(data, np.uint32).tolist()
        if gave_up:
            raise SceneError(_TOO_TANGLED)
        return onward, lit, left


_TOO_TANGLED = (
    "One ray needed more turns of a shader's loops than the device allows. Use fewer iterations in "
    "fields and materials, or remove the tens of thousands of overlapping shapes. "
    "ENFILADE_TRAVERSAL=cpu has no such limit."
)


def _over(kernel: Dispatch, threads: int) -> Dispatch:
    return Dispatch(kernel.pipeline, kernel.groups, -(-threads // WORKGROUP))
