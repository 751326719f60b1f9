"""The light tracer's paths as data: the kernels of `scatter` are run, and their segments are read
back instead of being splatted. `rays` and `measuring` make use of them.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.flat.arranging import moved
from enfilade.flat.bounces import MAX_BOUNCES
from enfilade.flat.passes import LIGHT_PATH, RAYS_PER_BATCH, SEGMENT, Options, job_for
from enfilade.flat.progressive import ProgressiveRenderer
from enfilade.flat.scene import Scene
from enfilade.flat.things import Label, Thing
from enfilade.maths.tape import evaluate
from enfilade.scene import checks
from enfilade.scene.motion import setting_values

UNBOUNDED = 1e29  # a segment that is longer escapes; see primitives.wgsl


def moment_of(scene: Scene, time: float, values: Mapping[str, Any] | None) -> dict[str, Any]:
    checks.instance(Scene, "a flat.Scene")(scene, "The scene")
    checks.optional(checks.instance(Mapping, "a dict of sliders' values"))(values, "values")
    seconds = checks.Numbers("a number of seconds", fixed=True)(time, "time")
    return {**setting_values(scene.settings, values or {}), "time": seconds}


def light_tracer(
    scene: Scene, bounces: int | None, moment: Mapping[str, Any], seed: int
) -> tuple[ProgressiveRenderer, Array]:
    """A light tracer, and its origin, which is put amid the objects to make the most of float32."""
    bounces = checks.optional(checks.whole(1, MAX_BOUNCES))(bounces, "bounces")
    job = job_for(scene.height, (1, 1), checks.whole(0, 2**32 - 1)(seed, "seed"))
    solid: list[Thing] = [*scene.objects, *scene.thin_lenses]
    places = [evaluate(maths.vec2(t.position), moment) for t in solid or scene.beams]
    origin = np.nan_to_num(np.median(places or [np.zeros(2)], axis=0), posinf=0, neginf=0)
    centred = scene.holding(moved(t, -origin, 0) for t in scene.things if not isinstance(t, Label))
    options = Options("scatter", bounces, distance_buffer=False)
    renderer = ProgressiveRenderer(centred, options, RAYS_PER_BATCH, is_spectral=True)
    renderer.start(moment, job, 1)
    return renderer, origin


class Segments(NamedTuple):
    """Those of one range of bounces, in the order in which they were travelled."""

    rays: Array  # the number of each one's ray
    found: Array  # of SEGMENT
    ends: Array  # Each is just the start of the next, so that no detector can slip between two.


def traced_segments(
    renderer: ProgressiveRenderer, number: int, **switches: bool
) -> Iterator[Segments]:
    passes, read = renderer.passes, renderer.runner.read
    renderer.runner.write(passes.status, np.array([number], np.uint32))
    for traced in renderer.trace_batch(**switches):
        paths = read(passes.paths, LIGHT_PATH, traced.rays)
        counts = paths["segments"].astype(int)
        if longest := int(counts.max()):
            found = read(passes.segments, SEGMENT, longest * traced.rays).reshape(longest, -1)
            ends = np.roll(found["start"], -1, axis=0)
            ends[counts.clip(1) - 1, np.arange(traced.rays)] = paths["vertex"]
            used = np.nonzero(np.arange(longest)[:, None] < counts)
            yield Segments(used[1], found[used], ends[used])
