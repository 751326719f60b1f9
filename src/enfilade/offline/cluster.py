"""A job shared among the workers of a Dask cluster. They get the scene itself, and no files."""

import pickle
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from enfilade.errors import DeviceError, EnfiladeError, SceneError
from enfilade.io.picture import Picture
from enfilade.offline.job import RenderJob
from enfilade.offline.motion_blur import summed
from enfilade.offline.progress import Report
from enfilade.scene import checks
from enfilade.version import __version__

BAND = 64  # rows of a still that go to a worker at once
PATIENCE = 60.0  # seconds without any worker
_one_at_a_time = threading.Lock()  # a picture uses all of a worker's cores, or its GPU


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


class Crew:
    def __init__(self, client: Any, job: RenderJob) -> None:
        self._client = checks.instance(_distributed().Client, "a Dask Client")(client, "client")
        if "time_limit" in job.options:
            raise SceneError("A cluster takes a count of samples, and no time limit.")
        try:
            packed = pickle.dumps(job)
        except (pickle.PicklingError, AttributeError) as error:
            raise SceneError(f"The scene cannot be sent to workers: {error}") from None
        self._job = job
        # As a task's result it can be had again, which scattered data cannot if its worker dies.
        self._packed = client.submit(bytes, packed, pure=False)

    def picture(self, time: float, report: Report) -> Picture:
        height = self._job.size[1]
        step = height if self._job.renderer in ("live", "scatter") else BAND
        tops = range(0, height, step)
        bands: dict[int, Picture] = {}
        tasks = ((top, time, range(top, min(top + step, height))) for top in tops)
        for top, band in self._share(_picture, tasks):
            bands[top] = band
            report(len(bands) / len(tops))
        parts = [bands[top] for top in tops]
        alphas = [part.alpha for part in parts if part.alpha is not None]
        light = np.concatenate([part.linear for part in parts])
        stats = summed(part.stats for part in parts)
        return Picture(light, parts[0].display, stats, np.concatenate(alphas) if alphas else None)

    def files(self, times: dict[int, float], suffix: str, mark: str) -> Iterator[tuple[int, bytes]]:
        """Frames by their numbers, as they are done."""
        return self._share(_file, ((n, time, suffix, mark) for n, time in times.items()))

    def _share(
        self, work: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[tuple[int, Any]]:
        """Keep only a few tasks out for each worker, so that results do not pile up."""
        client, waiting = self._client, iter(tasks)
        worker_last_seen = time.monotonic()
        out: dict[Any, int] = {}
        try:
            while True:
                threads = sum(client.nthreads().values())
                for label, *given in islice(waiting, max(2 * threads + 2 - len(out), 0)):
                    task = client.submit(_do, work, __version__, self._packed, *given, pure=False)
                    out[task] = label
                if not out:
                    return
                if threads:
                    worker_last_seen = time.monotonic()
                if time.monotonic() > worker_last_seen + PATIENCE:
                    raise DeviceError(
                        "The scheduler has no workers. Start one: dask worker ADDRESS"
                    )
                try:
                    with client.as_current():
                        done = _distributed().wait(list(out), 2, "FIRST_COMPLETED").done
                except TimeoutError:
                    continue
                for task in done:
                    yield out.pop(task), task.result()
        except EnfiladeError:
            raise
        except Exception as error:  # Dask has many kinds, and passes on any that a worker meets
            raise DeviceError(f"The cluster failed: {type(error).__name__}: {error}") from None
        finally:
            for task in out:
                task.release()


# What a worker runs.


def _do(work: Callable[..., Any], version: str, packed: bytes, *given: Any) -> Any:
    if version != __version__:
        raise DeviceError(f"A worker has Enfilade {__version__}, and needs {version}.")
    with _one_at_a_time:
        return work(_unpacked(packed), *given)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> RenderJob:
    return pickle.loads(packed)


def _picture(job: RenderJob, time: float, rows: range) -> Picture:
    return job.picture(time, rows=rows)


def _file(job: RenderJob, time: float, suffix: str, mark: str) -> bytes:
    return job.picture(time).encoded(suffix, mark)
