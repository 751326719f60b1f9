"""`render` and `frames`: a scene in, pictures out.

Both make a `RenderJob`, and ask it for a picture at each time, here or on a cluster.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Unpack

import numpy as np

from enfilade.errors import SceneError
from enfilade.io.picture import Interrupted, Picture
from enfilade.offline.cluster import ClusterJob
from enfilade.offline.job import RenderJob
from enfilade.offline.options import DEFAULT_SIZE, SECONDS, AnyScene, Options, check_names
from enfilade.offline.progress import progress_bar
from enfilade.scene import checks
from enfilade.scene.nodes import Node
from enfilade.scene.origins import origin_of


def render(
    scene: AnyScene | Node,
    size: tuple[int, int] = DEFAULT_SIZE,
    *,
    time: float = 0.0,
    **options: Unpack[Options],
) -> Picture:
    """One picture of a scene, `size` pixels wide and high, at a `time`. See `Options`."""
    SECONDS(time, "time")
    check_names(options, "scene", "size", "time")
    return next(frames(scene, [time], size, **options))


def frames(
    scene: AnyScene | Node,
    times: Iterable[float],
    size: tuple[int, int] = DEFAULT_SIZE,
    **options: Unpack[Options],
) -> Iterator[Picture]:
    """A picture for each of the times, as `render` would make it. The scene is compiled once.

    If the times are a list or an array, `live` draws the next picture while this one is being used.
    """
    check_names(options, "scene", "times", "size")
    wants_bar = checks.optional(checks.flag)(options.pop("progress", None), "progress")
    client = options.pop("client", None)
    job = RenderJob(scene, size, options)
    checks.instance(Iterable, "a list of times in seconds")(times, "times")
    cluster = None if client is None else ClusterJob(client, job)
    origin = origin_of(job.scene)

    def pictures() -> Iterator[Picture]:
        for number, given in enumerate(times, start=1):
            time = SECONDS(given, "Each time")
            with progress_bar(wants_bar) as report:
                try:
                    picture = (
                        cluster.picture(time, report)
                        if cluster
                        else job.picture(time, report, _time_ahead(times, number))
                    )
                except Interrupted as stop:
                    stop.picture.of(origin)
                    raise
            yield picture.of(origin)

    return pictures()


def _time_ahead(times: Iterable[float], index: int) -> float | None:
    """An iterator is not run ahead: it may read a clock, or wait for the picture before."""
    with suppress(IndexError, SceneError):
        if isinstance(times, Sequence | np.ndarray):
            return SECONDS(times[index], "Each time")
    return None
