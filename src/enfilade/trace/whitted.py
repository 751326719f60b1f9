"""Turner Whitted's ray tracer (1980): which pixels get how many rays, and what comes of them."""

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.building.suite import Suite
from enfilade.gpu.adapters import chosen_adapter
from enfilade.io.picture import Picture, Stats
from enfilade.scene.camera import Pose
from enfilade.shading.sampling import pixel_offsets
from enfilade.trace import jobs
from enfilade.trace.adaptive import Round, affordable, rounds_for
from enfilade.trace.kernels import Method
from enfilade.trace.layout import JOB, MOST_SAMPLES_AT_ONCE
from enfilade.trace.queues import Workspace
from enfilade.trace.relay import Relay
from enfilade.trace.world import World

Progress = Callable[[float], None]
REFINED_SAMPLES = 64
_MARGIN = 8  # pixels
_MOMENT = 0.15  # seconds


class Whitted:
    """Traces a suite, at any time. With `samples=None` each pixel gets what it needs."""

    def __init__(
        self,
        suite: Suite,
        size: tuple[int, int],
        samples: int | None = None,
        bounces: int = 8,
        seed: int = 0,
        show: str | None = None,
        space: int | None = None,
    ) -> None:
        """`space` is where the camera will be, if not at the suite's start."""
        start = time.perf_counter()
        self._suite, self._size, self._show = suite, size, show
        self._job = np.zeros(1, JOB)
        self._job["width"], self._job["height"] = size
        self._job["bounces"], self._job["seed"] = bounces, seed
        world = World(suite, suite.start if space is None else space, jobs.traverses_on_cpu())

        # What other spaces hold is not known yet, so they may hold anything.
        finishes, has_others = {use.finish for use in world.uses}, len(suite.scenes) > 1
        has_grain = (
            has_others
            or world.stage.has_lens
            or any("EMISSIVE" in f.models or "roughness" in f.parameters for f in finishes)
        )
        splits = has_others or any(finish.may_split for finish in finishes)
        self._rounds = rounds_for(samples or (1 if show else None), has_grain)

        # Long queues spread the cost of waiting for each pass over many rays.
        slots = 1 << (18 if chosen_adapter().is_software else 19)
        slots = min(slots, max(size[0] * size[1] * self._rounds[0].samples, MOST_SAMPLES_AT_ONCE))
        if splits or any(finish.is_outlined for finish in finishes):
            slots = min(slots, 1 << 17)  # each then has a stack, or a ring of rays
        most = max(world.shadow_rays(sweep.soft_rays) for sweep in self._rounds)
        shadow_rays = max(min(slots * most, 1 << 21), (1 << 18) if has_others else 1)
        self._workspace = Workspace(
            slots, shadow_rays, has_stacks=splits, has_gates=world.gate_count > 0
        )
        self._relay = Relay(
            suite, world, self._workspace, Method(False, show, world.stage.has_lens and not show)
        )
        self._workspace.seconds["prepare"] += time.perf_counter() - start

    def render(
        self,
        values: Mapping[str, Any],
        pose: Pose,
        progress: Progress,
        portion: jobs.Portion = jobs.WHOLE,
    ) -> Picture:
        workspace, (width, height) = self._workspace, self._size
        start = time.perf_counter() - workspace.seconds["prepare"]
        self._aim(values, pose)

        # Which pixels get more samples depends on those round them, so some rows need a margin.
        rows, margin = portion.rows or range(height), _MARGIN * (len(self._rounds) > 1)
        top = max(rows.start - margin, 0)
        height, self._portion = min(rows.stop + margin, height) - top, portion
        light = np.zeros((width * height, 3), np.float32)
        pixels = np.arange(width * height, dtype=np.uint32)
        begun = 0.0
        for planned in self._rounds:
            sweep = affordable(planned, len(pixels), workspace.rays["camera"])
            doubt = np.zeros(width * height, np.float32)
            light[pixels], doubt[pixels] = self._sweep(sweep, pixels + top * width, progress, begun)
            if sweep.choose:
                pixels = np.flatnonzero(sweep.choose(doubt.reshape(height, width))).astype(
                    np.uint32
                )
            begun = sweep.done
        progress(1.0)

        stats = workspace.stats(start, self._first.world.notes())
        return self._picture(
            light.reshape(height, width, 3)[rows.start - top : rows.stop - top], stats
        )

    def refine(self, values: Mapping[str, Any], pose: Pose, light: Array) -> Iterator[float]:
        """Trace into `light`, of (height, width, 3), a moment's work at a time.

        Yields how many samples the pixels have so far.
        """
        self._aim(values, pose)
        job, flat = self._job, light.reshape(-1, 3)
        job["soft_rays"] = soft_rays = 2
        most, count = self._first.most_rays(soft_rays), 1 << 12
        for sample in range(REFINED_SAMPLES):
            # Martin Roberts's R2 sequence is evenly spread wherever it is stopped.
            job["offsets"][0, 0, :2] = (0.5 + sample * np.array([0.7548777, 0.5698403])) % 1
            job["first_sample"], done = sample, 0
            while done < len(flat):
                start = time.perf_counter()
                pixels = np.arange(done, min(done + min(count, most), len(flat)), dtype=np.uint32)
                part = flat[done : done + len(pixels)]
                part += (self._trace(pixels, 1)[0, :, :3] - part) / (sample + 1)
                done += len(pixels)
                is_quick = time.perf_counter() - start < _MOMENT
                count = min(count * 3 // 2, most) if is_quick else max(count * 3 // 4, 1 << 12)
                yield sample + done / len(flat)

    def _aim(self, values: Mapping[str, Any], pose: Pose) -> None:
        pose = self._relay.begin(values, pose)
        self._first = self._relay.wavefront(pose.space)
        jobs.aim(self._job, pose, self._first.world.stage.frame, self._rounds[0].samples)

    def _trace(self, pixels: Array, samples: int) -> Array:
        """(samples, pixels, 4): the light along each camera ray of these pixels, and a zero."""
        found = self._relay.trace(self._job, pixels, samples)
        # As 16-byte items, slots are reordered much faster than as four floats each.
        light = found.view("V16")[..., 0].T.copy().view(np.float32).reshape(samples, -1, 4)
        self._workspace.rays["shadow"] += int(light[..., 3].sum(dtype=float))
        light[..., 3] = 0
        return light

    def _sweep(
        self, sweep: Round, pixels: Array, progress: Progress, begun: float
    ) -> tuple[Array, Array]:
        """The mean light of some pixels, and for each how far its samples disagreed."""
        job, slots = self._job, self._first.most_rays(sweep.soft_rays)
        job["soft_rays"] = sweep.soft_rays
        at_once = min(sweep.samples, MOST_SAMPLES_AT_ONCE, slots)
        _, instant, instants = self._portion
        offsets = pixel_offsets(sweep.samples * instants)
        if instants > 1:  # shuffled, or a place in the pixel would go with a time
            offsets = np.random.default_rng(0).permutation(offsets)[instant::instants]
        skipped = instant * sweep.samples

        light, doubt = np.zeros((len(pixels), 3), np.float32), np.zeros(len(pixels), np.float32)
        for start in range(0, len(pixels), slots // at_once):
            part = slice(start, start + slots // at_once)
            total = np.zeros((len(pixels[part]), 4), np.float32)
            for first in range(0, sweep.samples, at_once):
                taken = offsets[first : first + at_once]
                job["first_sample"], job["offsets"][0, : len(taken), :2] = skipped + first, taken
                samples = self._trace(pixels[part], len(taken))
                total += samples.sum(axis=0)
                share = (start + len(total) * (first + len(taken)) / sweep.samples) / len(pixels)
                progress(begun + share * (sweep.done - begun))
            light[part] = total[:, :3] / sweep.samples
            if sweep.doubt:
                doubt[part] = sweep.doubt(samples)
        return light, doubt

    def _picture(self, light: Array, stats: Stats) -> Picture:
        if self._show == "depth":  # the shader cannot be trusted with infinity
            metres = light.astype(float) * self._first.world.stage.frame.unit
            light = np.where(light > 1e24, np.inf, metres)
        is_plain = self._show in ("albedo", "space")
        display = "srgb" if is_plain else self._show or self._suite.scene.display
        return Picture(light, display, stats)
