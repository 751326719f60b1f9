"""The host side of Whitted's ray tracer. `wgsl/whitted.wgsl` has the algorithm itself.

This decides which pixels get how many samples (see `adaptive`), and averages what comes back. A
scene and a camera go in, and a `Picture` comes out. The debug views are made in the same way.
"""

import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.cpu.choice import traces_on_cpu
from enfilade.io.picture import Picture
from enfilade.maths.expression import lift
from enfilade.maths.tape import evaluate
from enfilade.scene.camera import Pose
from enfilade.shading.sampling import pixel_offsets
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.adaptive import Round, affordable, rounds_for
from enfilade.trace.jobs import WHOLE, Portion, Progress, new_job
from enfilade.trace.kernels import DRAWINGS, LARGE_JOB, Integrator
from enfilade.trace.layout import MAX_SAMPLES_AT_ONCE, RING_RAYS
from enfilade.trace.path import accumulate
from enfilade.trace.ray_scheduler import RayScheduler
from enfilade.trace.recorder import Recorder, Recording
from enfilade.trace.shadow_rays import MAX_IN_A_WAVE, has_shadow_catcher, whitted_rays
from enfilade.trace.tiles import tiles_for
from enfilade.trace.world import World

REFINED_SAMPLES, REFINED_SOFT_RAYS = 64, 2
_MARGIN = 8  # pixels
_INFLUENCE = 12  # how far away a pixel can affect another's rounds; see `adaptive`
_MAX_LARGE_SLOTS = 1 << 17  # if each has a stack, or a ring of outline rays
STACK_DEPTH = 11  # see `next_in_tree` in whitted.wgsl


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
        is_transparent: bool = False,
        is_on_cpu: bool = False,
    ) -> None:
        """`space` is where the camera will be, if a visitor is there: then tiles are quick.

        Unless it `is_on_cpu`, it runs where `cpu/choice` says.
        """
        start = time.perf_counter()
        self._graph, self._size, self._show = graph, size, show
        self._is_transparent = is_transparent and not show
        self._job = new_job(size, bounces, seed)
        self._world = world = World(graph, graph.start if space is None else space)

        # What other spaces hold is not known yet, so they may hold anything.
        materials, has_others = {use.material for use in world.uses}, len(graph.scenes) > 1
        has_lens = world.scene.has_lens
        is_noisy = has_others or has_lens or has_shadow_catcher(world)
        is_noisy |= any("EMISSIVE" in m.models or "roughness" in m.parameters for m in materials)
        splits = has_others or any(material.may_split for material in materials)
        stack_depth = STACK_DEPTH if splits else 0
        has_outlines = any(material.is_outlined for material in materials)
        self._rounds = rounds_for(
            samples or (4 if show in DRAWINGS else 1 if show else None), is_noisy
        )

        # Size the queues: a slot for each camera ray of a tile, and room for their shadow rays.
        self._integrator = integrator = Integrator(
            False,
            show,
            has_lens and not show,
            self._is_transparent,
            stack_depth,
            is_large=size[0] * size[1] * self._rounds[0].samples >= LARGE_JOB,
            is_on_cpu=is_on_cpu or traces_on_cpu(),
        )
        is_interactive = space is not None and not show
        tiles = tiles_for(is_on_cpu=integrator.is_on_cpu, is_interactive=is_interactive)
        slots = min(tiles.slots, _MAX_LARGE_SLOTS) if splits or has_outlines else tiles.slots
        per_hit = max(whitted_rays(world, sweep.soft_rays) for sweep in self._rounds)
        per_hit = max(per_hit, RING_RAYS * has_outlines)
        most = min(8 * slots, MAX_IN_A_WAVE)
        fewest = max(MAX_SAMPLES_AT_ONCE * per_hit, 1 << 16 if has_others else 1)
        slots = min(slots, max(size[0] * size[1] * self._rounds[0].samples, MAX_SAMPLES_AT_ONCE))
        shadow_rays = max(min(slots * per_hit, most), fewest)
        self._scheduler = RayScheduler(world, integrator, tiles, slots, shadow_rays)
        self._scheduler.preparing += time.perf_counter() - start

    def render(
        self, values: Mapping[str, Any], pose: Pose, progress: Progress, portion: Portion = WHOLE
    ) -> Picture:
        width, height = self._size
        self._begin(values, pose)

        # Which pixels get more samples depends on those round them, so some rows need a margin.
        rows, margin = portion.rows or range(height), _MARGIN * (len(self._rounds) > 1)
        top = max(rows.start - margin, 0)
        height = min(rows.stop + margin, height) - top
        light = np.zeros((width * height, 4), np.float32)
        for _ in self._sweeps(light, top, portion, progress):
            pass
        progress(1.0)

        stats = self._scheduler.stats()
        light = light.reshape(height, width, 4)[rows.start - top : rows.stop - top]
        alpha = (1 - light[..., 3]).clip(0, 1) if self._is_transparent else None
        if alpha is None:  # the queue's own count has the entries that were left empty, too
            stats.rays["shadow"] = sum(self._shadow_rays)
        light = np.ascontiguousarray(light[..., :3])
        if self._show == "depth":  # the shader cannot be trusted with infinity
            metres = light.astype(float) * self._graph.render_scene(pose.space).frame.unit
            light = np.where(light > 1e24, np.inf, metres)
        is_plain = self._show in ("albedo", "space", *DRAWINGS)
        display = "srgb" if is_plain else self._show or self._graph.scene.display
        return Picture(light, display, stats, alpha)

    def refine(self, values: Mapping[str, Any], pose: Pose, light: Array) -> Iterator[float]:
        """Trace into `light`, of (height, width, 3), and yield how many samples it has so far."""
        self._begin(values, pose)
        job, means = self._job, light.reshape(-1, 3)
        pixels, job["soft_rays"] = np.arange(len(means), dtype=np.uint32), REFINED_SOFT_RAYS
        for sample in range(REFINED_SAMPLES):
            # Martin Roberts's R2 sequence is evenly spread wherever it is stopped.
            job["offsets"][0, 0, :2] = (0.5 + sample * np.array([0.7548777, 0.5698403])) % 1
            job["first_sample"], take = sample, partial(accumulate, means, None, sample)
            for fraction in self._scheduler.trace(job, pixels, 1, take):
                yield sample + fraction

    def record(
        self, values: Mapping[str, Any], pose: Pose, pixel: int, portion: Portion = WHOLE
    ) -> Recording:
        """Trace one pixel, by its number, with the samples that `render` would give it."""
        sweep = self._rounds[0] if len(self._rounds) == 1 else self._last_round(values, pose, pixel)
        self._job["soft_rays"] = sweep.soft_rays
        self._recorder.begin(self._job, values, pose, self._rounds[0].samples)
        samples = range(portion.instant * sweep.samples, (portion.instant + 1) * sweep.samples)
        return self._recorder.record(pixel, samples, _offsets(sweep, portion))

    @cached_property
    def _recorder(self) -> Recorder:
        return Recorder(self._world, self._integrator)

    def _last_round(self, values: Mapping[str, Any], pose: Pose, pixel: int) -> Round:
        """The one whose result a pixel keeps, which the rows round it decide.

        But the size of a third round depends on how many pixels of the whole picture need it.
        """
        width, height = self._size
        self._begin(values, pose)
        row = pixel // width
        near = range(max(row - _INFLUENCE, 0), min(row + _INFLUENCE + 1, height))
        for rows in dict.fromkeys([near, range(height)]):
            light, own = np.zeros((width * len(rows), 4), np.float32), []
            for sweep, pixels in self._sweeps(light, rows.start, WHOLE, lambda _: None):
                if pixel in pixels:
                    own.append(sweep)
                if pixel not in pixels or len(own) == len(self._rounds):
                    break
            if len(own) < 3:
                break
        return own[-1]

    def _sweeps(
        self, light: Array, top: int, portion: Portion, progress: Progress
    ) -> Iterator[tuple[Round, Array]]:
        """Fill in the `light` of some rows. Yields each round and its pixels, before it is run."""
        width = self._size[0]
        pixels = np.arange(len(light), dtype=np.uint32)
        begun, spent = 0.0, 0
        for planned in self._rounds:
            sweep, numbers = affordable(planned, len(pixels), spent), pixels + top * width
            yield sweep, numbers
            spent += len(pixels) * sweep.samples
            errors = np.zeros(len(light), np.float32)
            light[pixels], errors[pixels] = self._sweep(sweep, numbers, portion, progress, begun)
            if sweep.choose:
                pixels = np.flatnonzero(sweep.choose(errors.reshape(-1, width))).astype(np.uint32)
            begun = sweep.done

    def _begin(self, values: Mapping[str, Any], pose: Pose) -> None:
        self._scheduler.begin(self._job, values, pose, self._rounds[0].samples)
        self._shadow_rays: list[int] = []
        # Samples are compared as they will be exposed, and an edge in alpha is an edge too.
        gain = 2 ** float(evaluate(lift(self._graph.scene.exposure), values).item())
        self._as_shown = np.array([gain, gain, gain, self._is_transparent], np.float32)
        self._first = self._scheduler.wavefront(pose.space)

    def _sweep(
        self, sweep: Round, pixels: Array, portion: Portion, progress: Progress, begun: float
    ) -> tuple[Array, Array]:
        """The mean `radiance` of some pixels, and for each how far its samples disagreed."""
        job = self._job
        job["soft_rays"] = sweep.soft_rays
        at_once = min(sweep.samples, MAX_SAMPLES_AT_ONCE, self._first.max_rays(sweep.soft_rays))
        offsets, skipped = _offsets(sweep, portion), portion.instant * sweep.samples

        light, errors = np.zeros((len(pixels), 4), np.float32), np.zeros(len(pixels), np.float32)

        def take(part: slice, found: Array) -> None:
            # As 16-byte items, slots are reordered much faster than as four floats each.
            each = found.view("V16")[..., 0].T.copy().view(np.float32).reshape(len(taken), -1, 4)
            sums = each.sum(axis=0) if len(each) > 1 else each[0]
            light[part] += sums
            self._shadow_rays.append(int(sums[:, 3].sum(dtype=float)))
            if sweep.estimate:
                each *= self._as_shown
                errors[part] = sweep.estimate(each)

        for first in range(0, sweep.samples, at_once):
            taken = offsets[first : first + at_once]
            job["first_sample"], job["offsets"][0, : len(taken), :2] = skipped + first, taken
            for fraction in self._scheduler.trace(job, pixels, len(taken), take):
                done = (first + fraction * len(taken)) / sweep.samples
                progress(begun + done * (sweep.done - begun))
        return np.divide(light, sweep.samples, out=light), errors


def _offsets(sweep: Round, portion: Portion) -> Array:
    """Where in its pixel each sample is."""
    offsets = pixel_offsets(sweep.samples * portion.instants)
    if portion.instants == 1:
        return offsets
    # They are shuffled, or a place in the pixel would go with a time.
    return np.random.default_rng(0).permutation(offsets)[portion.instant :: portion.instants]
