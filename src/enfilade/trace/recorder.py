"""Recording what the tracers do for one pixel. A job goes in, and a log of events comes out.

It runs the same passes as a picture does. Only the shade pass is compiled again, with the hooks of
`wgsl/recording.wgsl` in place of empty ones. A sample's random numbers depend only on its pixel and
its own number, so a pixel that is traced alone gets the very rays that it gets in the picture.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.scene.camera import Pose
from enfilade.shading.lights import ROWS_PER_LAMP
from enfilade.trace.kernels import Integrator
from enfilade.trace.layout import EVENT_ROWS, MAX_EVENTS, MAX_SAMPLES_AT_ONCE
from enfilade.trace.ray_scheduler import RayScheduler
from enfilade.trace.tiles import tiles_for
from enfilade.trace.world import World

_SLOTS, _SHADOW_RAYS = 1024, 1 << 16


class Recording(NamedTuple):
    radiance: Array  # (samples, 3): what each sample has collected, as a picture would get it
    events: Array  # (events, EVENT_ROWS, 4), as in `wgsl/event_log.wgsl`, sample by sample
    worlds: dict[int, World]  # by space: what the events' instances and lamps are
    lamps: dict[int, Array]  # by space: (lamps, ROWS_PER_LAMP, 4), as they were at the time


class Recorder:
    def __init__(self, world: World, integrator: Integrator) -> None:
        integrator = replace(integrator, is_recording=True, has_features=False, is_large=False)
        tiles = tiles_for(is_on_cpu=integrator.is_on_cpu, is_interactive=False)
        log_rows = EVENT_ROWS * MAX_EVENTS
        self._scheduler = RayScheduler(world, integrator, tiles, _SLOTS, _SHADOW_RAYS, log_rows)

    def begin(self, job: Array, values: Mapping[str, Any], pose: Pose, cones: int) -> None:
        self._job = job
        self._scheduler.begin(job, values, pose, cones)

    def record(self, pixel: int, samples: range, offsets: Array | None = None) -> Recording:
        """`offsets` are where in the pixel the samples are, unless the kernel chooses that."""
        queues, job = self._scheduler.queues[0], self._job.copy()
        at_once = _SLOTS if offsets is None else MAX_SAMPLES_AT_ONCE
        radiances, logs, done = [], [], 0
        while done < len(samples):
            count = min(at_once, len(samples) - done)
            job["first_sample"], job["sample_count"] = samples[done], count
            if offsets is not None:
                job["offsets"][0, :count, :2] = offsets[done : done + count]
            radiance, _ = self._scheduler.trace_tile(0, job, np.array([pixel], np.uint32))
            if queues.event_count > MAX_EVENTS:
                if count == 1:
                    raise SceneError(
                        f"One sample of this pixel has over {MAX_EVENTS // 2:,} rays, which is too "
                        "many to explain. Give it fewer bounces, or fewer lamps."
                    )
                at_once = count // 2
                continue

            # The slots' events are mixed. A stable sort parts them, and keeps each one's order.
            events = queues.more_rows(EVENT_ROWS * queues.event_count).reshape(-1, EVENT_ROWS, 4)
            events = events[np.argsort(events[:, 0, 1], kind="stable")]
            events[:, 0, 1] += done
            radiances.append(radiance[:, :3])
            logs.append(events)
            done += count
        worlds = self._scheduler.worlds()
        lamps = {n: world.lamp_rows.reshape(-1, ROWS_PER_LAMP, 4) for n, world in worlds.items()}
        return Recording(np.concatenate(radiances), np.concatenate(logs), worlds, lamps)
