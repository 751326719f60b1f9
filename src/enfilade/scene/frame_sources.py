"""Where the frames of a `Series` come from: a list, a function, or a simulation that is running.

Each gives any frame by its number, from any thread, and the same one each time. What goes wrong in
the user's code comes out as a `SceneError` that names the frame and their line.
"""

import copy
import pickle
import shutil
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from enfilade.errors import FileError, SceneError, at_users_line

MAX_KEPT_BYTES = 16 << 30  # of an iterator's frames, or half the free disk; then the oldest go
_FILE_BYTES = 64 << 20  # which are forgotten together
_REMEMBERED = 3  # frames in memory, since several shapes or passes may ask for one
_FUNCTION_SECONDS, _ITERATOR_SECONDS = 12, 2  # how far ahead a sample looks
_MAX_SAMPLED = 24


class Stopwatch:
    seconds = 0.0

    @contextmanager
    def timing(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - start


SIMULATING = Stopwatch()  # of all iterators together, so that a window's clock can wait for them


class Source:
    length: int | None = None

    def frame(self, number: int) -> Any:
        """`number` is one that `wrapped` gave."""
        raise NotImplementedError

    def wrapped(self, number: int) -> int:
        """A list repeats in both directions. Before the others begin, their first frame shows."""
        return max(number, 0) if self.length is None else number % self.length

    def numbers_to_sample(self, most: int, fps: float) -> list[int]:
        raise NotImplementedError


class Listed(Source):
    length: int

    def __init__(self, frames: Any) -> None:
        # What is in memory is copied, since a scene is immutable. A memory map is left on disk.
        is_in_memory = type(frames) in (np.ndarray, list, tuple)
        self._frames, self.length = copy.deepcopy(frames) if is_in_memory else frames, len(frames)

    def frame(self, number: int) -> Any:
        with _reporting(number):
            return self._frames[number]

    def numbers_to_sample(self, most: int, fps: float) -> list[int]:
        return _spread(self.length - 1, most)


class Computed(Source):
    def __init__(self, function: Callable[[int], Any]) -> None:
        self._function = function
        self._recent: dict[int, Any] = {}

    def frame(self, number: int) -> Any:
        with _users_code:
            if number not in self._recent:
                self._recent[number] = self._compute(number)
                self._recent = dict(list(self._recent.items())[-_REMEMBERED:])
            return self._recent[number]

    def _compute(self, number: int) -> Any:
        with _reporting(number):
            return copy.deepcopy(self._function(number))  # it may fill one array again and again

    def numbers_to_sample(self, most: int, fps: float) -> list[int]:
        return _spread(round(_FUNCTION_SECONDS * fps), min(most, _MAX_SAMPLED))


class Mapped(Computed):
    """Another source's frames, each passed through a function."""

    def __init__(self, parent: Source, function: Callable[[Any], Any]) -> None:
        super().__init__(function)
        self._parent, self.length = parent, parent.length

    def _compute(self, number: int) -> Any:
        given = self._parent.frame(number)  # which reports its own errors
        with _reporting(number):
            return self._function(given)

    def wrapped(self, number: int) -> int:
        return self._parent.wrapped(number)

    def numbers_to_sample(self, most: int, fps: float) -> list[int]:
        return self._parent.numbers_to_sample(most, fps)


class Running(Source):
    """An iterator is advanced as far as is asked. Its frames go to temporary files as they come,
    so that memory does not grow, and so that it may change one array in place.
    """

    def __init__(self, iterator: Iterator[Any]) -> None:
        self._iterator = iterator
        self._places: list[tuple[int, int]] = []  # of each frame: its file, and its offset there
        self._files: list[IO[bytes]] = []
        self._has_ended = False
        self._failure: SceneError | None = None  # a generator cannot go on after one
        free = shutil.disk_usage(tempfile.gettempdir()).free
        self._most_bytes = min(MAX_KEPT_BYTES, free // 2)
        self._sizes: list[int] = []  # of the files that are still kept
        weakref.finalize(self, _close, self._files)

    def wrapped(self, number: int) -> int:
        with _users_code:
            while len(self._places) <= max(number, 0) and not self._has_ended:
                self._advance()
            return max(number, 0) % len(self._places)

    def frame(self, number: int) -> Any:
        with _users_code:
            file, offset = self._places[self.wrapped(number)]
            if self._files[file].closed:
                raise SceneError(
                    f"Frame {number:,} of a Series is gone: only the last "
                    f"{self._most_bytes / 2**30:.3g} GB of an iterator's frames are kept."
                )
            self._files[file].seek(offset)
            return pickle.load(self._files[file])

    def numbers_to_sample(self, most: int, fps: float) -> list[int]:
        return _spread(min(round(_ITERATOR_SECONDS * fps), 8 * most), min(most, _MAX_SAMPLED))

    def _advance(self) -> None:
        if self._failure:
            raise self._failure
        try:
            with _reporting(len(self._places)), SIMULATING.timing():
                frame = next(self._iterator, self)
                kept = b"" if frame is self else pickle.dumps(frame, pickle.HIGHEST_PROTOCOL)
            if not (kept or self._places):
                raise SceneError("The iterator of a Series gave no frames. Was it used up before?")
        except SceneError as error:
            self._failure = error
            raise
        except KeyboardInterrupt:  # the generator is left closed, which would look like its end
            self._failure = SceneError("The iterator of a Series was interrupted. Make it again.")
            raise
        self._has_ended = not kept
        if kept:
            self._keep(kept)

    def _keep(self, frame: bytes) -> None:
        try:
            if not self._sizes or self._sizes[-1] >= _FILE_BYTES:
                self._files.append(tempfile.TemporaryFile())  # noqa: SIM115
                self._sizes.append(0)
            self._files[-1].seek(self._sizes[-1])
            self._files[-1].write(frame)
            self._files[-1].flush()
        except OSError as error:
            self._failure = SceneError(f"A frame of a Series was lost: {error.strerror}.")
            raise FileError(f"Cannot keep the frames of a Series: {error.strerror}.") from None
        self._places.append((len(self._files) - 1, self._sizes[-1]))
        self._sizes[-1] += len(frame)
        while sum(self._sizes) > self._most_bytes and len(self._sizes) > 1:
            self._files[-len(self._sizes)].close()
            del self._sizes[0]


class Given(Source):
    """A source on a cluster's worker, which is sent the frames for each picture that it draws."""

    def __init__(self, sample: Mapping[int, Any], length: int | None) -> None:
        self._sample, self.length = sample, length
        self.frames: Mapping[int, Any] = {}

    def frame(self, number: int) -> Any:
        return self.frames[number] if number in self.frames else self._sample[number]


# Users' simulations are not written to be run by two threads at once, and may share their state.
_users_code = threading.RLock()


@contextmanager
def _reporting(number: int) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise SceneError(f"In frame {number:,} of a Series: {at_users_line(error)}") from error


def _spread(last: int, most: int) -> list[int]:
    """Up to so many numbers from 0 to `last`, spaced by the golden ratio lest a period hide."""
    if last < most:
        return list(range(last + 1))
    return sorted({last, *(np.arange(most - 1) * 0.618034 % 1 * last).astype(int).tolist()})


def _close(files: list[IO[bytes]]) -> None:
    for file in files:
        file.close()
