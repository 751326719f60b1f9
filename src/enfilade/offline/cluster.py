"""Distributed rendering: a job's frames, or a still's bands of rows, as tasks on a Dask cluster.

Workers get the pickled job, with its models and textures, and so need no files. A frame comes back
as the bytes of its file. Bands come back as they were rendered, and the image passes then run here
on the whole picture, so a pass that reads its neighbours leaves no seams.

A `Series` runs only here, and each task takes the frames that it shows. Workers that each ran a
simulation would not get the same one.
"""

import pickle
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np

from enfilade.errors import DeviceError, EnfiladeError, SceneError
from enfilade.io.picture import Picture
from enfilade.offline.job import RenderJob
from enfilade.offline.motion_blur import summed
from enfilade.offline.progress import Report
from enfilade.post.dispatches import Rendering
from enfilade.scene import checks
from enfilade.scene.frame_sources import Given
from enfilade.scene.series import Series
from enfilade.version import __version__

BAND_ROWS = 64  # rows of a still that go to a worker at once
WORKER_TIMEOUT = 60.0  # seconds without any worker
_render_lock = threading.Lock()  # a picture uses all of a worker's cores, or its GPU


def _distributed() -> Any:
    try:
        import distributed
    except ImportError:
        raise DeviceError('A cluster needs Dask: pip install "enfilade[cluster]"') from None
    return distributed


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A Dask client for the scheduler at an address, such as tcp://10.0.0.2:8786."""
    try:
        client = _distributed().Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DeviceError(f"Cannot reach a Dask scheduler at {address!r}: {error}") from None
    with client:
        yield client


class ClusterJob:
    """A job, and the Dask client whose workers render it."""

    def __init__(self, client: Any, job: RenderJob) -> None:
        self._client = checks.instance(_distributed().Client, "a Dask Client")(client, "client")
        if "time_limit" in job.options:
            raise SceneError("A cluster takes a count of samples, and no time limit.")
        try:
            _Pickler(pickled := BytesIO(), pickle.HIGHEST_PROTOCOL).dump(job)
        except (pickle.PicklingError, AttributeError) as error:
            raise SceneError(f"The scene cannot be sent to workers: {error}") from None
        self._job = job
        # As a task's result it can be had again, which scattered data cannot if its worker dies.
        self._pickled = client.submit(bytes, pickled.getvalue(), pure=False)

    def picture(self, time: float, report: Report) -> Picture:
        height = self._job.size[1]
        step = height if self._job.renderer in ("live", "scatter") else BAND_ROWS
        bands = [range(top, min(top + step, height)) for top in range(0, height, step)]
        finished: dict[int, Rendering] = {}
        tasks = ((number, time, rows) for number, rows in enumerate(bands))
        for number, rendering in self._run_tasks(_render_band, tasks):
            finished[number] = rendering
            report(len(finished) / len(bands))
        return self._job.finish(_stacked([finished[n] for n in range(len(bands))]))

    def files(
        self, times: Iterable[tuple[int, float]], suffix: str, mark: str
    ) -> Iterator[tuple[int, bytes]]:
        """Frames by their numbers, as they are done."""
        return self._run_tasks(_render_file, ((n, time, suffix, mark) for n, time in times))

    def _run_tasks(
        self, work: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[tuple[int, Any]]:
        """Each task is a label, a time and more arguments of `work`. Yields labels and results.

        Only a few tasks are in flight for each worker, so that results do not pile up.
        """
        client, waiting = self._client, iter(tasks)
        worker_last_seen = time.monotonic()
        in_flight: dict[Any, int] = {}
        try:
            while True:
                threads = sum(client.nthreads().values())
                for label, *given in islice(waiting, max(2 * threads + 2 - len(in_flight), 0)):
                    frames = pickle.dumps(self._job.frames_at(given[0]))
                    sent = work, __version__, self._pickled, frames, *given
                    task = client.submit(_run, *sent, pure=False)
                    in_flight[task] = label
                if not in_flight:
                    return
                if threads:
                    worker_last_seen = time.monotonic()
                if time.monotonic() > worker_last_seen + WORKER_TIMEOUT:
                    raise DeviceError(
                        "The scheduler has no workers. Start one: dask worker ADDRESS"
                    )
                try:
                    with client.as_current():
                        done = _distributed().wait(list(in_flight), 2, "FIRST_COMPLETED").done
                except TimeoutError:
                    continue
                for task in done:
                    yield in_flight.pop(task), task.result()
        except EnfiladeError:
            raise
        except Exception as error:  # Dask has many kinds, and passes on any that a worker meets
            raise DeviceError(f"The cluster failed: {type(error).__name__}: {error}") from None
        finally:
            for task in in_flight:
                task.release()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Series):
            return value.detached().__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return NotImplemented


def _stacked(bands: list[Rendering]) -> Rendering:
    first, pictures = bands[0], [band.picture for band in bands]
    alphas = [each.alpha for each in pictures if each.alpha is not None]
    picture = Picture(
        np.concatenate([each.linear for each in pictures]),
        first.picture.display,
        summed(each.stats for each in pictures),
        np.concatenate(alphas) if alphas else None,
    )
    guides = {name: np.concatenate([band.guides[name] for band in bands]) for name in first.guides}
    return first._replace(picture=picture, guides=guides)


# What a worker runs.


def _run(
    work: Callable[..., Any], version: str, pickled: bytes, frames: bytes, *arguments: Any
) -> Any:
    if version != __version__:
        raise DeviceError(f"A worker has Enfilade {__version__}, and needs {version}.")
    with _render_lock:
        job = _unpickled(pickled)
        for series, own in zip(job.series, pickle.loads(frames), strict=True):
            assert isinstance(series.source, Given)
            series.source.frames = own
        return work(job, *arguments)


@lru_cache(maxsize=1)
def _unpickled(pickled: bytes) -> RenderJob:
    return pickle.loads(pickled)


def _render_band(job: RenderJob, time: float, rows: range) -> Rendering:
    return job.rendering(time, lambda _: None, rows)


def _render_file(job: RenderJob, time: float, suffix: str, mark: str) -> bytes:
    return job.picture(time).encoded(suffix, mark)
