"""Turner Whitted's ray tracer (1980): which pixels get how many rays, and what comes of them."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.io.picture import Picture, Stats
from enfilade.scene.camera import Pose
from enfilade.shading.sampling import pixel_offsets
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace import jobs
from enfilade.trace.adaptive import Doubt, Round, affordable, rounds_for
from enfilade.trace.kernels import Method
from enfilade.trace.layout import JOB, MOST_SAMPLES_AT_ONCE
from enfilade.trace.ray_scheduler import RayScheduler
from enfilade.trace.world import World

Progress = Callable[[float], None]
REFINED_SAMPLES = 64
_MARGIN = 8  # pixels
_MOST_SHADOW_RAYS = 1 << 21  # in a wave; a dispatch can have 65,535 workgroups
_MOMENT = 0.15  # seconds


class Whitted:
    """Traces a portal graph, at any time. With `samples=None` each pixel gets what it needs."""

    def __init__(
        self,
        graph: PortalGraph,
        size: tuple[int, int],
        samples: int | None = None,
        bounces: int = 8,
        seed: int = 0,
        show: str | None = None,
        space: int | None = None,
    ) -> None:
        """`space` is where the camera will be, if not at the portal graph's start."""
        start = time.perf_counter()
        self._graph, self._size, self._show = graph, size, show
        self._job = np.zeros(1, JOB)
        self._job["width"], self._job["height"] = size
        self._job["bounces"], self._job["seed"] = bounces, seed
        world = World(graph, graph.start if space is None else space)

        # What other spaces hold is not known yet, so they may hold anything.
        material_instances, has_others = {use.material for use in world.uses}, len(graph.scenes) > 1
        has_grain = (
            has_others
            or world.render_scene.has_lens
            or any(
                "EMISSIVE" in f.models or "roughness" in f.parameters for f in material_instances
            )
        )
        splits = has_others or any(material.may_split for material in material_instances)
        self._rounds = rounds_for(samples or (1 if show else None), has_grain)

        method = Method(False, show, world.render_scene.has_lens and not show)
        threads, slots = jobs.capacity(method.is_on_cpu)
        if splits or any(material.is_outlined for material in material_instances):
            slots = min(slots, 1 << 17)  # each then has a stack, or a ring of rays
        self._tile = threads * slots * (8 if method.is_on_cpu else 1)
        most = max(world.shadow_rays(sweep.soft_rays) for sweep in self._rounds)
        room = min(8 * slots, _MOST_SHADOW_RAYS)
        slots = min(slots, max(size[0] * size[1] * self._rounds[0].samples, MOST_SAMPLES_AT_ONCE))
        fewest = max(MOST_SAMPLES_AT_ONCE * most, 1 << 16 if has_others else 1)
        shadow_rays = max(min(slots * most, room), fewest)
        self._scheduler = RayScheduler(
            graph, world, method, threads, slots, shadow_rays, has_stacks=splits
        )
        self._scheduler.preparing += time.perf_counter() - start

    def render(
        self,
        values: Mapping[str, Any],
        pose: Pose,
        progress: Progress,
        portion: jobs.Portion = jobs.WHOLE,
    ) -> Picture:
        width, height = self._size
        start = time.perf_counter() - self._scheduler.preparing
        self._aim(values, pose)

        # Which pixels get more samples depends on those round them, so some rows need a margin.
        rows, margin = portion.rows or range(height), _MARGIN * (len(self._rounds) > 1)
        top = max(rows.start - margin, 0)
        height = min(rows.stop + margin, height) - top
        light = np.zeros((width * height, 3), np.float32)
        pixels = np.arange(width * height, dtype=np.uint32)
        begun, spent = 0.0, 0
        for planned in self._rounds:
            sweep = affordable(planned, len(pixels), spent)
            spent += len(pixels) * sweep.samples
            doubt = np.zeros(width * height, np.float32)
            found = self._sweep(sweep, pixels + top * width, portion, progress, begun)
            light[pixels], doubt[pixels] = found
            if sweep.choose:
                pixels = np.flatnonzero(sweep.choose(doubt.reshape(height, width))).astype(
                    np.uint32
                )
            begun = sweep.done
        progress(1.0)

        stats = self._scheduler.stats(start)
        stats.rays["shadow"] = sum(self._shadow_rays)
        return self._picture(
            light.reshape(height, width, 3)[rows.start - top : rows.stop - top], stats
        )

    def refine(self, values: Mapping[str, Any], pose: Pose, light: Array) -> Iterator[float]:
        """Trace into `light`, of (height, width, 3), a moment's work at a time.

        Yields how many samples the pixels have so far.
        """
        self._aim(values, pose)
        job, flat = self._job, light.reshape(-1, 3)
        job["soft_rays"] = 2
        most, count = self._tile, 1 << 12
        for sample in range(REFINED_SAMPLES):
            # Martin Roberts's R2 sequence is evenly spread wherever it is stopped.
            job["offsets"][0, 0, :2] = (0.5 + sample * np.array([0.7548777, 0.5698403])) % 1
            job["first_sample"], done = sample, 0
            while done < len(flat):
                start = time.perf_counter()
                pixels = np.arange(done, min(done + min(count, most), len(flat)), dtype=np.uint32)
                total = np.zeros((len(pixels), 3), np.float32)
                self._scheduler.trace(job, pixels, 1, partial(self._add, total, None, None))
                part = flat[done : done + len(pixels)]
                part += (total - part) / (sample + 1)
                done += len(pixels)
                is_quick = time.perf_counter() - start < _MOMENT
                count = min(count * 3 // 2, most) if is_quick else max(count * 3 // 4, 1 << 12)
                yield sample + done / len(flat)

    def _aim(self, values: Mapping[str, Any], pose: Pose) -> None:
        pose = self._scheduler.begin(values, pose)
        self._shadow_rays: list[int] = []
        self._first = self._scheduler.wavefront(pose.space)
        jobs.aim(self._job, pose, self._first.world.render_scene.frame, self._rounds[0].samples)

    def _add(
        self, total: Array, doubt: Array | None, judge: Doubt | None, part: slice, found: Array
    ) -> None:
        """Add up some pixels' samples, and note how far they disagree."""
        # As 16-byte items, slots are reordered much faster than as four floats each.
        light = found.view("V16")[..., 0].T.copy().view(np.float32).reshape(found.shape[1], -1, 4)
        sums = light.sum(axis=0) if len(light) > 1 else light[0]
        total[part] += sums[:, :3]
        self._shadow_rays.append(int(sums[:, 3].sum(dtype=float)))
        if judge and doubt is not None:
            light[..., 3] = 0
            doubt[part] = judge(light)

    def _sweep(
        self, sweep: Round, pixels: Array, portion: jobs.Portion, progress: Progress, begun: float
    ) -> tuple[Array, Array]:
        """The mean light of some pixels, and for each how far its samples disagreed."""
        job = self._job
        job["soft_rays"] = sweep.soft_rays
        at_once = min(sweep.samples, MOST_SAMPLES_AT_ONCE, self._first.most_rays(sweep.soft_rays))
        _, instant, instants = portion
        offsets = pixel_offsets(sweep.samples * instants)
        if instants > 1:  # shuffled, or a place in the pixel would go with a time
            offsets = np.random.default_rng(0).permutation(offsets)[instant::instants]
        skipped = instant * sweep.samples

        light, doubt = np.zeros((len(pixels), 3), np.float32), np.zeros(len(pixels), np.float32)
        for start in range(0, len(pixels), self._tile // at_once):
            tile = slice(start, start + self._tile // at_once)
            take = partial(self._add, light[tile], doubt[tile], sweep.doubt)
            for first in range(0, sweep.samples, at_once):
                taken = offsets[first : first + at_once]
                job["first_sample"], job["offsets"][0, : len(taken), :2] = skipped + first, taken
                self._scheduler.trace(job, pixels[tile], len(taken), take)
                done = start + len(pixels[tile]) * (first + len(taken)) / sweep.samples
                progress(begun + done / len(pixels) * (sweep.done - begun))
        return np.divide(light, sweep.samples, out=light), doubt

    def _picture(self, light: Array, stats: Stats) -> Picture:
        if self._show == "depth":  # the shader cannot be trusted with infinity
            metres = light.astype(float) * self._first.world.render_scene.frame.unit
            light = np.where(light > 1e24, np.inf, metres)
        is_plain = self._show in ("albedo", "space")
        display = "srgb" if is_plain else self._show or self._graph.scene.display
        return Picture(light, display, stats)
