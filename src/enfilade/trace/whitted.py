"""Turner Whitted's ray tracer (1980): which pixels get how many rays, and what comes of them."""

import os
import time
from collections.abc import Callable, Mapping

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.adapters import chosen_adapter
from enfilade.io.picture import Picture, Stats
from enfilade.scene import checks
from enfilade.scene.camera import Pose
from enfilade.scene.stage import Stage
from enfilade.shading.sampling import pixel_offsets
from enfilade.trace.adaptive import Round, affordable, rounds_for
from enfilade.trace.layout import JOB, MOST_SAMPLES_AT_ONCE
from enfilade.trace.wavefront import Wavefront
from enfilade.trace.world import World

Progress = Callable[[float], None]


class Whitted:
    """Traces one stage, at any time. With `samples=None` each pixel gets what it needs."""

    def __init__(
        self,
        stage: Stage,
        size: tuple[int, int],
        samples: int | None,
        bounces: int,
        seed: int,
        show: str | None,
    ) -> None:
        start = time.perf_counter()
        self._stage, self._size, self._show = stage, size, show
        self._job = np.zeros(1, JOB)
        self._job["width"], self._job["height"] = size
        self._job["bounces"], self._job["seed"] = bounces, seed
        self._world = World(stage, on_cpu=_traverses_on_cpu())

        finishes = {use.finish for use in self._world.uses}
        has_grain = any(finish.models & {"PBR", "EMISSIVE"} for finish in finishes)
        self._rounds = rounds_for(samples or (1 if show else None), has_grain)

        # Long queues spread the cost of waiting for each pass over many rays.
        slots = 1 << (18 if chosen_adapter().is_software else 19)
        slots = min(slots, max(size[0] * size[1] * self._rounds[0].samples, MOST_SAMPLES_AT_ONCE))
        if any(finish.may_split or finish.is_outlined for finish in finishes):
            slots = min(slots, 1 << 17)  # each then has a stack, or a ring of rays
        most = max(self._rays_per_hit(sweep) for sweep in self._rounds)
        shadow_rays = max(min(slots * most, 1 << 21), 1)
        self._wavefront = Wavefront(self._world, slots, shadow_rays, show)
        self._preparing = time.perf_counter() - start

    def render(self, seconds: float, changes: Mapping[str, float], progress: Progress) -> Picture:
        start = time.perf_counter()
        wavefront, (width, height) = self._wavefront, self._size
        wavefront.rays.clear()
        wavefront.seconds.clear()
        values, pose = self._stage.moment(seconds, changes)
        self._world.update(wavefront.runner, values)
        self._aim(pose)

        light = np.zeros((width * height, 3), np.float32)
        pixels = np.arange(width * height, dtype=np.uint32)
        begun = 0.0
        for planned in self._rounds:
            sweep = affordable(planned, len(pixels), wavefront.rays["camera"])
            doubt = np.zeros(width * height, np.float32)
            light[pixels], doubt[pixels] = self._sweep(sweep, pixels, progress, begun)
            if sweep.choose:
                pixels = np.flatnonzero(sweep.choose(doubt.reshape(height, width))).astype(
                    np.uint32
                )
            begun = sweep.done
        progress(1.0)

        times = {"prepare": self._preparing, "trace": time.perf_counter() - start}
        self._preparing = 0.0
        stats = Stats(dict(wavefront.rays), times | wavefront.seconds, self._notes())
        return self._picture(light.reshape(height, width, 3), stats)

    def _aim(self, pose: Pose) -> None:
        frame, job = self._stage.frame, self._job
        right, up, forward = pose.axes()
        half = pose.tan_half_fov if pose.height is None else pose.height / 2 / frame.unit
        job["eye"][:, :3], job["forward"][:, :3] = frame.inward(pose.position), forward
        job["right"][:, :3] = right * half * self._size[0] / self._size[1]
        job["up"][:, :3] = up * half
        job["orthographic"] = pose.height is not None
        # Several samples share a pixel, so each need blur a texture over only part of it.
        job["widths_per_pixel"] = widths = min(self._rounds[0].samples ** 0.5, 4)
        job["spread"] = 2 * half / self._size[1] / widths

    def _sweep(
        self, sweep: Round, pixels: Array, progress: Progress, begun: float
    ) -> tuple[Array, Array]:
        """The mean light of some pixels, and for each how far its samples disagreed."""
        job, per_hit = self._job, self._rays_per_hit(sweep)
        job["soft_rays"], job["area_rays"] = sweep.soft_rays, self._area_rays(sweep)
        job["rays_per_hit"] = per_hit
        slots = min(self._wavefront.slots, self._wavefront.shadow_capacity // max(per_hit, 1))
        slots = slots if per_hit else self._wavefront.slots
        at_once = min(sweep.samples, MOST_SAMPLES_AT_ONCE, slots)
        offsets = pixel_offsets(sweep.samples)

        light, doubt = np.zeros((len(pixels), 3), np.float32), np.zeros(len(pixels), np.float32)
        for start in range(0, len(pixels), slots // at_once):
            part = slice(start, start + slots // at_once)
            total = np.zeros((len(pixels[part]), 4), np.float32)
            for first in range(0, sweep.samples, at_once):
                taken = offsets[first : first + at_once]
                job["first_sample"], job["offsets"][0, : len(taken), :2] = first, taken
                samples = self._wavefront.trace(job, pixels[part], len(taken))
                total += samples.sum(axis=0)
                share = (start + len(total) * (first + len(taken)) / sweep.samples) / len(pixels)
                progress(begun + share * (sweep.done - begun))
            light[part] = total[:, :3] / sweep.samples
            if sweep.doubt:
                doubt[part] = sweep.doubt(samples)
        return light, doubt

    def _area_rays(self, sweep: Round) -> int:
        return max(sweep.soft_rays, 4) * min(len(self._world.emitters.instances), 3)

    def _rays_per_hit(self, sweep: Round) -> int:
        counts = [
            sweep.soft_rays if lamp.is_soft else 1 for lamp in self._world.lamps if lamp.shadows
        ]
        return sum(counts) + self._area_rays(sweep)

    def _picture(self, light: Array, stats: Stats) -> Picture:
        if self._show == "depth":  # the shader cannot be trusted with infinity
            metres = light.astype(float) * self._stage.frame.unit
            light = np.where(light > 1e24, np.inf, metres)
        display = "srgb" if self._show == "albedo" else self._show or self._stage.display
        return Picture(light, display, stats)

    def _notes(self) -> dict[str, str]:
        world = self._world
        return {
            "adapter": str(chosen_adapter()),
            "traversal": "CPU threads" if world.on_cpu else "shader",
            "objects": f"{len(world.items):,}",
            "triangles": f"{len(world.trees.triangles):,}",
        }


def _traverses_on_cpu() -> bool:
    setting = os.environ.get("ENFILADE_TRAVERSAL", "").strip().lower() or "auto"
    checks.one_of("auto", "cpu", "gpu")(setting, "ENFILADE_TRAVERSAL")
    return chosen_adapter().is_software if setting == "auto" else setting == "cpu"
