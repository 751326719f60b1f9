"""`Series`: motion that ordinary Python computes, as an array for each frame.

A scene is a function of time, so that any picture can be drawn alone. A series keeps to that rule:
the time names one of its frames, and asking twice gives the same. `frame_sources.py` has the three
places that frames come from.
"""

import copy
import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade.caching import cached_property
from enfilade.errors import EnfiladeError, SceneError
from enfilade.scene import checks
from enfilade.scene.frame_sources import Computed, Given, Listed, Mapped, Running, Source

_FPS = checks.Numbers("a number of frames a second, up to 1000", low=1e-3, high=1000, fixed=True)
_ROUNDING = 1e-6  # of a frame, so that 7 / 100 seconds are frame 7 and not 6.999…
_SAMPLE_NUMBERS = 4_000_000  # in all the frames of a sample, unless that leaves too few
_FEWEST_SAMPLED = 4


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Series:
    """An array that changes with time. It shows frame ⌊time × `fps`⌋ of its `source`.

    That is an array with one more axis, or a list of arrays; a function of the frame's number; or
    an iterator, such as a generator that runs a simulation. An iterator is run only once, and its
    frames are kept on disk. A source that comes to an end starts again.
    """

    fps: float

    def __init__(self, source: Any, fps: float = 30) -> None:
        self.__dict__.update(fps=_FPS(fps, "Series fps"), _source=_source_of(source))

    def __repr__(self) -> str:
        frames = "" if self.length is None else f" of {self.length:,} frames"
        return f"<Series{frames} at {self.fps:g} fps>"

    @property
    def source(self) -> Source:
        return vars(self)["_source"]

    @property
    def length(self) -> int | None:
        """How many frames it has, if that is known without running it."""
        return self.source.length

    @property
    def duration(self) -> float | None:
        return None if self.length is None else self.length / self.fps

    def at(self, time: float) -> Any:
        """The frame that it shows at a time."""
        return self.source.frame(self.number_at(time))

    def number_at(self, time: float) -> int:
        return self.source.wrapped(math.floor(time * self.fps + _ROUNDING))

    def frames_between(self, start: float, end: float) -> dict[int, Any]:
        """All that it shows from one time to another, by the numbers that `detached` knows."""
        first, last = (math.floor(time * self.fps + _ROUNDING) for time in (start, end))
        numbers = (n % self.length if self.length else max(n, 0) for n in range(first, last + 1))
        return {number: self.source.frame(self.source.wrapped(number)) for number in numbers}

    def map(self, function: Callable[[Any], Any]) -> "Series":
        """A series of what a function makes of each frame, such as a part of it or its colours."""
        checks.instance(Callable, "a function of a frame")(function, "What a Series is mapped by")  # type: ignore[arg-type]
        return self.with_source(Mapped(self.source, function))

    def with_source(self, source: Source) -> "Series":
        changed = copy.copy(self)
        vars(changed).pop("sample", None)
        vars(changed)["_source"] = source
        return changed

    @cached_property
    def sample(self) -> Mapping[int, Any]:
        """Some early frames by their numbers, from which to choose what must hold in all of them:
        a camera's framing, a shadow map's extent. It is the same whatever has been drawn before.
        """
        frames = {0: self.source.frame(0)}
        affordable = max(_SAMPLE_NUMBERS // max(np.size(frames[0]), 1), _FEWEST_SAMPLED)
        for number in self.source.numbers_to_sample(affordable, self.fps):
            try:
                frames[number] = self.source.frame(number)
            except EnfiladeError:  # it is reported if that frame is ever drawn
                break
        return frames

    @property
    def is_sampled_whole(self) -> bool:
        return len(self.sample) == self.length

    def detached(self) -> "Series":
        """A stand-in for another process, with only the sample and the frames it is given."""
        detached = self.with_source(Given(self.sample, self.length))
        vars(detached)["sample"] = self.sample
        return detached


def _source_of(given: Any) -> Source:
    if inspect.isgeneratorfunction(given):
        raise SceneError(f"Call the generator that a Series runs: Series({given.__name__}()).")
    if isinstance(given, Iterator):
        return Running(given)
    if callable(given):
        return Computed(given)
    is_listed = hasattr(given, "__getitem__") and not isinstance(given, str | bytes | Mapping)
    if not (
        is_listed and hasattr(given, "__len__") and getattr(given, "shape", True) and len(given)
    ):
        raise SceneError(
            "A Series needs an array of frames, a function of a frame's number, or an iterator, "
            f"got {checks.shown(given)}."
        )
    return Listed(given)
