"""The path tracer's host side. `wgsl/path.wgsl` has the algorithm itself.

It renders progressively: each pass adds some samples to every pixel's running mean, until there are
enough, the time is up, or Ctrl-C is pressed. A scene and a camera go in, and a `Picture` comes out.
"""

import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.cpu.choice import traces_on_cpu
from enfilade.io.picture import Interrupted, Picture
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.jobs import WHOLE, Portion, Progress, new_job
from enfilade.trace.kernels import LARGE_JOB, Integrator
from enfilade.trace.layout import FEATURE_SUMS
from enfilade.trace.ray_scheduler import RayScheduler
from enfilade.trace.recorder import Recorder, Recording
from enfilade.trace.shadow_rays import MAX_IN_A_WAVE, MAX_PATH_RAYS, path_rays
from enfilade.trace.tiles import tiles_for
from enfilade.trace.world import World

DEFAULT_SAMPLES, DENOISED_SAMPLES, MAX_SAMPLES = 128, 64, 65536
_CONES_A_PIXEL = 16  # that would cover it, which sets how sharp textures are
# Samples in a pass over a large picture. A pixel's rays share what is in the cache, so more are
# quicker; but someone who watches would rather see all of the picture improve.
_MAX_AT_ONCE, _MAX_WATCHED = 64, 8
_MAX_FOR_A_PIXEL = 4096  # samples in any pass: they must fit one queue
_PATHS_A_PHOTON, _PHOTONS = 16, (1 << 15, 1 << 20)
_PASS = 1 << 18  # rays in one over a small picture: on every machine alike, so that all round alike


class PathTracer:
    """It stops at `samples` for each pixel, or after `time_limit` seconds, whichever is first.

    If it `has_features`, then `features` is (FEATURE_SUMS, pixels, 4): what the denoiser needs to
    know of the last picture, summed over its samples and its instants.
    """

    def __init__(
        self,
        graph: PortalGraph,
        size: tuple[int, int],
        samples: int | None = None,
        bounces: int = 8,
        seed: int = 0,
        time_limit: float | None = None,
        is_transparent: bool = False,
        space: int | None = None,
        has_features: bool = False,
        is_on_cpu: bool = False,
    ) -> None:
        """Given the `space` that a visitor is in, it works in tiles that are quickly done.

        Unless it `is_on_cpu`, it runs where `cpu/choice` says.
        """
        start = time.perf_counter()
        self._graph, self._size, self._time_limit = graph, size, time_limit
        usual = DENOISED_SAMPLES if has_features else DEFAULT_SAMPLES
        self._samples = samples or (MAX_SAMPLES if time_limit else usual)
        self._is_transparent, self._has_features = is_transparent, has_features
        self._at_once = _MAX_AT_ONCE if space is None and not time_limit else _MAX_WATCHED
        self._job = new_job(size, bounces, seed)
        self._world = world = World(graph, graph.start if space is None else space)
        paths = size[0] * size[1] * (samples or usual if space is None else 8)
        photons = 1 << int(np.clip(paths // _PATHS_A_PHOTON, *_PHOTONS)).bit_length() - 1
        self._integrator = integrator = Integrator(
            True,
            None,
            world.scene.has_lens,
            is_transparent,
            has_features=has_features,
            photons=photons,
            is_large=paths >= LARGE_JOB,
            is_on_cpu=is_on_cpu or traces_on_cpu(),
        )
        tiles = tiles_for(is_on_cpu=integrator.is_on_cpu, is_interactive=space is not None)
        slots = min(tiles.slots, size[0] * size[1] * self._samples)
        # Any space may have a shadow catcher, and all the samples of a pixel must fit one wave.
        shadow_rays = min(slots * path_rays(world), MAX_IN_A_WAVE)
        shadow_rays = max(shadow_rays, MAX_PATH_RAYS * min(slots, _MAX_FOR_A_PIXEL))
        self._scheduler = RayScheduler(world, integrator, tiles, slots, shadow_rays)
        self._scheduler.preparing += time.perf_counter() - start

    def render(
        self, values: Mapping[str, Any], pose: Pose, progress: Progress, portion: Portion = WHOLE
    ) -> Picture:
        """At Ctrl-C this raises `Interrupted`, with the picture so far if every pixel has begun."""
        width, height = self._size
        self._job["first_sample"] = portion.instant * self._samples  # so each has other photons
        self._scheduler.begin(self._job, values, pose, _CONES_A_PIXEL)
        rows = portion.rows or range(height)
        light = np.zeros((len(rows), width, 3), np.float32)
        skipped = rows.start * width, portion.instant * self._samples
        alpha = np.zeros((len(rows), width), np.float32) if self._is_transparent else None
        if portion.instant == 0:
            self._clear_features(len(rows) * width)

        done, limit = 0.0, self._time_limit or np.inf
        with _noting_interrupts() as interrupted:
            for done in self._passes(light.reshape(-1, 3), alpha, *skipped):
                spent = (time.perf_counter() - self._scheduler.started) / limit
                progress(min(max(done / self._samples, spent), 1))
                if interrupted.is_set() or (spent >= 1 and done >= 1):
                    break
        stats = self._scheduler.stats(samples=f"{int(done):,}")
        picture = Picture(light, self._graph.scene.display, stats, alpha)
        if interrupted.is_set():
            raise Interrupted(picture) if done >= 1 else KeyboardInterrupt
        return picture

    def refine(self, values: Mapping[str, Any], pose: Pose, light: Array) -> Iterator[float]:
        """Trace into `light`, of (height, width, 3), and yield how many samples it has so far."""
        self._scheduler.begin(self._job, values, pose, _CONES_A_PIXEL)
        self._clear_features(light.size // 3)
        return self._passes(light.reshape(-1, 3), None)

    def record(
        self, values: Mapping[str, Any], pose: Pose, pixel: int, portion: Portion = WHOLE
    ) -> Recording:
        """Trace one pixel, by its number, with the samples that `render` would give it."""
        self._job["first_sample"] = first = portion.instant * self._samples
        self._recorder.begin(self._job, values, pose, _CONES_A_PIXEL)
        return self._recorder.record(pixel, range(first, first + self._samples))

    @cached_property
    def _recorder(self) -> Recorder:
        return Recorder(self._world, self._integrator)

    def _clear_features(self, pixels: int) -> None:
        self.features = np.zeros((FEATURE_SUMS * self._has_features, pixels, 4), np.float32)

    def _add_features(self, part: slice, sums: Array) -> None:
        # A sample that overflowed is left out of the picture, and must not spread.
        sums = sums if np.isfinite(sums).all() else np.nan_to_num(sums, posinf=0, neginf=0)
        self.features[:, part] += sums.swapaxes(0, 1)

    def _passes(
        self, light: Array, alpha: Array | None, first_pixel: int = 0, first_sample: int = 0
    ) -> Iterator[float]:
        """Keep each pixel's mean up to date. Yields how many samples all have, and a fraction."""
        pixels = np.arange(first_pixel, first_pixel + len(light), dtype=np.uint32)
        coverage, taken = None if alpha is None else alpha.reshape(-1), 0
        take_features = self._add_features if self._has_features else None
        while taken < self._samples:
            # The first pass is the shortest, so that there is soon a whole picture.
            count = max(_PASS // len(light), min(taken, self._at_once), 1)
            count = min(1 << count.bit_length() - 1, self._samples - taken, _MAX_FOR_A_PIXEL)
            self._job["first_sample"] = first_sample + taken
            take = partial(accumulate, light, coverage, taken)
            for fraction in self._scheduler.trace(self._job, pixels, count, take, take_features):
                yield taken + (count if fraction == 1 else fraction)
            taken += count


def accumulate(light: Array, alpha: Array | None, taken: int, part: slice, found: Array) -> None:
    """Add some samples to means of `taken` earlier ones."""
    count = found.shape[1]
    # One sample that overflowed must not spoil its pixel.
    if not np.isfinite(sums := _sums(found)).all():
        sums = _sums(np.nan_to_num(found, posinf=0, neginf=0))
    light[part] += (sums[:, :3] - count * light[part]) / (taken + count)
    if alpha is not None:
        alpha[part] += (count - sums[:, 3] - count * alpha[part]) / (taken + count)


def _sums(samples: Array) -> Array:
    return np.ones(samples.shape[1], np.float32) @ samples


@contextmanager
def _noting_interrupts() -> Iterator[threading.Event]:
    """Let a first Ctrl-C only set an event, so that the tile in hand is finished."""
    event = threading.Event()
    is_ours = threading.current_thread() is threading.main_thread()
    if not is_ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield event
        return

    def note(*_: object) -> None:
        event.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, note)
    try:
        yield event
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
