"""The wavefront: many rays advance together, one short pass at a time.

    generate → intersect → shade → intersect (shadows) → gather
                   ↑_________|

Each camera ray owns a *slot*, which collects its light. A slot has at most one ray in flight, so no
two threads ever add to the same one. Where a ray splits, one half waits on the slot's own stack.
"""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.gpu.descriptors import Buffer, Command, ComputePipeline, Dispatch, Resource
from enfilade.gpu.runner import Runner
from enfilade.gpu.shaders import COMMON, constants, shader, wgsl
from enfilade.shading.rows import WIDTH, as_texels, blank_rows, height_for, rows_texture
from enfilade.trace.layout import CASTS_SHADOWS, JOB, OUTLINED, SEE_THROUGH, VISIBLE
from enfilade.trace.queues import Column, Queue
from enfilade.trace.world import World

STACK_DEPTH = 11  # see `follow` in whitted.wgsl
DEBUG_VIEWS = ("normal", "depth", "albedo", "cost")
_WORKGROUP = 64
_RIM_RAYS = 8
_MOST_LAYERS = 64  # of see-through surfaces that a shadow ray crosses


class Wavefront:
    def __init__(self, world: World, slots: int, shadow_rays: int, show: str | None) -> None:
        self.runner, self.world = Runner(), world
        self.slots, self.shadow_capacity = slots, shadow_rays
        self.rays: Counter[str] = Counter()
        self.seconds: dict[str, float] = {}
        self._paths, self._shadows = Queue(slots, 2, VISIBLE), Queue(shadow_rays, 1, CASTS_SHADOWS)
        self._has_outlines = world.has(OUTLINED) and not show
        rims = slots if self._has_outlines else 1
        self._rims, self._rim_places = Queue(_RIM_RAYS * rims, 0, OUTLINED), Column(rims, 1)
        self._job = Buffer("UNIFORM|STORAGE", JOB.itemsize)
        self._pixels = rows_texture(slots // 4 + 1)
        self._counters = Buffer("STORAGE|COPY_SRC", 16)
        self._radiance = Buffer("STORAGE|COPY_SRC", 16 * slots)
        self._compile(show)
        if world.on_cpu:
            from enfilade.trace.traverse import Traverser

            self._traverser = Traverser()
            self._cpu_hits = blank_rows(max(slots, shadow_rays, _RIM_RAYS * rims))

    def _compile(self, show: str | None) -> None:
        world = self.world
        splits = any(use.finish.may_split for use in world.uses)
        shared: dict[str, Resource] = world.bindings | {
            "job": self._job,
            "stored_job": self._job,
            "pixels": self._pixels,
            "counters": self._counters,
            "radiance": self._radiance,
            "stacks": Buffer("STORAGE", 64 * (STACK_DEPTH * self.slots if splits else 1)),
            "shadow_rays_out": self._shadows.rays.buffer,
            "shadow_cargo_out": self._shadows.cargo.buffer,
            "rim_rays_out": self._rims.rays.buffer,
            "rim_hits": self._rims.hits.view,
            "rim_places_out": self._rim_places.buffer,
            "rim_places": self._rim_places.view,
        }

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
            STACK_DEPTH=STACK_DEPTH if splits else 0,
        )
        self._generate = kernel(self._paths, wgsl("trace/paths", "trace/generate"))
        self._search = {
            queue: kernel(queue, shapes, wgsl("trace/traverse", "trace/intersect"))
            for queue in (self._paths, self._shadows, self._rims)
        }
        if show:
            view = constants(VIEW=DEBUG_VIEWS.index(show))
            self._shade = kernel(self._paths, surfaces, view, wgsl("trace/paths", "trace/inspect"))
        else:
            self._shade = kernel(
                self._paths, surfaces, lights, wgsl("trace/paths", "trace/whitted")
            )
        self._ring = kernel(
            self._paths, surfaces, wgsl("trace/paths", "trace/random", "trace/rims")
        )
        self._filter = kernel(self._shadows, surfaces, wgsl("trace/filter"))
        self._gather = kernel(self._shadows, wgsl("trace/gather"))

    def trace(self, job: Array, pixels: Array, samples: int) -> Array:
        """(samples, pixels, 4): the light along each camera ray of these pixels, and a zero."""
        slots = alive = samples * len(pixels)
        job["sample_count"], job["top_root"] = samples, self.world.top_root & 0xFFFFFFFF
        job["two"], job["lamp_count"] = 2, len(self.world.lamps)
        self.runner.write(self._job, job)
        self.runner.write_texture(self._pixels.texture, as_texels(pixels))
        self._count(self._paths, slots)
        self.runner.run([_over(self._generate, slots)])
        self.rays["camera"] += slots

        while alive:
            self._count(self._paths, alive)
            self._intersect(self._paths, alive)
            self.runner.run([self._paths.cargo.publish(alive)])
            if self._has_outlines:
                self._find_outlines(alive)
            alive, lit = self._run_counting(_over(self._shade, alive))
            self.rays["secondary"] += alive
            if lit:
                self._cast_shadows(lit, lit * int(job["rays_per_hit"][0]))

        self._run_counting()  # the last shadow rays, too, may have given up
        with self.runner.reading(self._radiance, 16 * slots) as data:
            # As 16-byte items, slots are reordered much faster than as four floats each.
            by_sample = np.frombuffer(data, "V16").reshape(-1, samples).T.copy()
        light = by_sample.view(np.float32).reshape(samples, -1, 4)
        self.rays["shadow"] += int(light[..., 3].sum(dtype=float))
        light[..., 3] = 0
        return light

    def _find_outlines(self, alive: int) -> None:
        _, rings = self._run_counting(_over(self._ring, alive), self._rim_places.publish(alive))
        if rings:
            self.rays["outline"] += _RIM_RAYS * rings
            self._count(self._rims, _RIM_RAYS * rings)
            self._intersect(self._rims, _RIM_RAYS * rings)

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
        world = self.world
        if world.on_cpu:
            with self.runner.reading(queue.rays.buffer, 32 * count) as data, self._timing():
                rays = np.frombuffer(data, np.float32).reshape(count, 8)
                self._traverser.intersect(rays, self._cpu_hits, world.forest, queue.wanted)
            hits = self._cpu_hits[: WIDTH * height_for(count)]
            self.runner.write_texture(queue.hits.view.texture, as_texels(hits))
        commands: list[Command] = [queue.rays.publish(count)]
        if world.loose or world.in_shader or not world.on_cpu:
            commands += [_over(self._search[queue], count), queue.hits.publish(count)]
        self.runner.run(commands)

    def _count(self, queue: Queue, count: int) -> None:
        self.runner.write(queue.header, np.array([count, queue.wanted], np.uint32))

    def _run_counting(self, *commands: Command) -> tuple[int, int]:
        """Run a pass; return how many rays it sent on, and how many hits it lit."""
        self.runner.write(self._counters, np.zeros(2, np.uint32))
        self.runner.run(commands)
        with self.runner.reading(self._counters, 16) as data:
            onward, lit, gave_up, _ = np.frombuffer(data, np.uint32).tolist()
        if gave_up:
            raise SceneError(_TOO_TANGLED)
        return onward, lit

    @contextmanager
    def _timing(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        name = "of which CPU traversal"
        self.seconds[name] = self.seconds.get(name, 0) + time.perf_counter() - start


_TOO_TANGLED = (
    "One ray needed more turns of a shader's loops than the device allows. Use fewer iterations in "
    "fields and materials, or remove the tens of thousands of overlapping shapes; for meshes, "
    "ENFILADE_TRAVERSAL=cpu has no such limit."
)


def _over(kernel: Dispatch, threads: int) -> Dispatch:
    return Dispatch(kernel.pipeline, kernel.groups, -(-threads // _WORKGROUP))
