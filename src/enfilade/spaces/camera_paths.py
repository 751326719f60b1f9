"""Where a space's camera is once portals have carried it. `camera_paths.js` is the twin.

The answer depends on the way that the camera came, yet any frame must be drawable alone. So that
way is defined by the frame's own values. A *shot* begins at time 0 or at a cut, with the camera
where its expressions put it. There the sliders go straight from their defaults to their values,
and then time runs. The path is sampled on a fixed grid, and the samples are kept for later frames.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from enfilade.arrays import Array, length
from enfilade.errors import SceneError
from enfilade.maths.tape import Tape
from enfilade.scene.camera import Pose
from enfilade.spaces.crossings import MOST_CROSSINGS, SCALES, Motion, Openings, Transport, travel

RATE = 32  # samples a second
_SPAN = 8  # seconds that are sampled at once. The sliders' way is sampled as if it took as long.
_HALVINGS = 14  # of a step, after which what still changes by a leap is a cut
_MOST_EVENTS = 1024  # crossings and cuts, after which no more of a path is sampled


@dataclass(frozen=True, eq=False)
class Course:
    """What is known of a camera's path before any frame is drawn."""

    path: Tape  # gives its position
    names: list[str]  # the inputs on which that and the openings depend
    defaults: dict[str, float]  # of those that can take it through an opening, but for time
    tolerance: float  # as in `Motion`
    horizon: float  # seconds, from time 0 either way, for which it is sampled


class Samples:
    """A motion from parameter 0 on, as far as it has been needed.

    `begin` gives the transport with which a shot begins at a parameter.
    """

    def __init__(self, motion: Motion, begin: Callable[[float], Transport], horizon: float) -> None:
        self.motion, self._begin, self._horizon = motion, begin, horizon
        self.parameters, self.points = [0.0], motion.points(np.zeros(1))
        self.cuts: list[int] = []  # the samples that are the last of their shots
        self._transports, self._events = [begin(0.0)], 0

    def reaches(self, parameter: float) -> bool:
        while self.parameters[-1] < parameter:
            if not self._extend():
                return False
        return True

    def before(self, parameter: float, point: Array) -> int:
        """The last sample that is not later than a point of the path, and is in the same shot."""
        self.reaches(parameter)
        index = max(bisect_right(self.parameters, parameter) - 1, 0)
        if index in self.cuts:
            return index + int(length(self.points[index : index + 2] - point).argmin())
        return index

    def at(self, parameter: float) -> Transport:
        (point,) = self.motion.points(np.array([parameter]))
        index = self.before(parameter, point)
        step = np.array([self.parameters[index], parameter]), np.array([self.points[index], point])
        return travel(self.motion, self._transports[index], *step)[0][-1]

    def end_of_shot(self, index: int) -> float | None:
        """The parameter at which a sample's shot ends, if it is seen to end."""
        while not (self.cuts and self.cuts[-1] >= index):
            if not self._extend():
                return None
        return self.parameters[self.cuts[bisect_left(self.cuts, index)]]

    def _extend(self) -> bool:
        if self.parameters[-1] >= self._horizon or self._events >= _MOST_EVENTS:
            return False
        grid = self.parameters[-1] + np.arange(_SPAN * RATE + 1) / RATE
        parameters, points, cuts = _sampled(self.motion, grid)
        first = len(self.parameters) - 1
        for start, stop in pairwise([0, *(cut + 1 for cut in cuts), len(points)]):
            transport = self._begin(parameters[start]) if start else self._transports.pop()
            shot = parameters[start:stop], points[start:stop]
            transports, crossings = travel(self.motion, transport, *shot)
            self._transports += transports
            self._events += crossings + bool(start)
        self.cuts += [first + cut for cut in cuts]
        self.parameters += parameters[1:].tolist()
        self.points = np.vstack([self.points, points[1:]])
        return True


def _sampled(motion: Motion, grid: Array) -> tuple[Array, Array, list[int]]:
    """A grid with a sample added on each side of every cut, its points, and the places of the cuts.

    The middle of a step across a cut is far from the middle of its chord, however short the step.
    So such steps are halved again and again, keeping the longer half.
    """
    points = motion.points(grid)
    steps = np.arange(len(grid) - 1)
    samples = np.column_stack([grid, points])
    low, high = samples[:-1], samples[1:]
    for _ in range(_HALVINGS):
        halfway = (low + high) / 2
        middle = np.column_stack([halfway[:, 0], motion.points(halfway[:, 0])])
        is_bent = length(middle - halfway) > motion.tolerance
        steps, low, middle, high = (each[is_bent] for each in (steps, low, middle, high))
        if not len(steps):
            return grid, points, []
        is_early = (length((middle - low)[:, 1:]) > length((high - middle)[:, 1:]))[:, None]
        low, high = np.where(is_early, low, middle), np.where(is_early, middle, high)
    samples = np.insert(samples, np.repeat(steps + 1, 2), np.hstack([low, high]).reshape(-1, 4), 0)
    return samples[:, 0], samples[:, 1:], (steps + 1 + 2 * np.arange(len(steps))).tolist()


class CameraPath:
    def __init__(self, course: Course, space: int, openings_of: Callable[[int], Openings]) -> None:
        self._course, self._openings_of = course, openings_of
        self._home = Transport(np.eye(4), space)
        self._settings: dict[str, float] = {}
        self._known: dict[tuple[float, int], Samples] = {}  # for those settings

    def carry(self, pose: Pose, values: Mapping[str, Any]) -> Pose:
        """The pose that the camera's expressions give at these values, moved to where it is."""
        settings = {name: values[name] for name in self._course.names if name != "time"}
        if settings != self._settings:
            self._settings, self._known = settings, {}
        time = float(values["time"]) if "time" in self._course.names else 0.0
        with np.errstate(all="ignore"):  # where a path is not finite, it enters nothing
            transport = self._at(time, pose.position) if time else self._begin(0.0)
        if transport.is_lost:
            raise SceneError(
                f"By time {values['time']:g} the camera has gone through too many portals. They "
                f"may change its size up to {SCALES[1]:,.0f} times, and it can cross "
                f"{MOST_CROSSINGS:,} in a row that do not repeat. Let it stop, or loop its path."
            )
        return pose if transport is self._home else pose.carried(transport.matrix, transport.space)

    def _motion(self, time: float, rates: Mapping[str, float], anchor: float = 0.0) -> Motion:
        course, values = self._course, self._settings | {"time": time}
        return Motion(course.path, self._openings_of, course.tolerance, values, rates, anchor)

    def _begin(self, time: float) -> Transport:
        """The transport at the start of a shot, when the sliders have gone to their values."""
        changes = {name: self._settings[name] - was for name, was in self._course.defaults.items()}
        if not any(changes.values()):
            return self._home
        motion = self._motion(time, {name: by / _SPAN for name, by in changes.items()}, _SPAN)
        return Samples(motion, lambda _: self._home, _SPAN).at(_SPAN)

    def _samples(self, start: float, way: int) -> Samples:
        """From a time on, forwards or backwards."""
        if (start, way) not in self._known:
            self._known = {key: known for key, known in self._known.items() if key[0] == 0}
            self._known[start, way] = Samples(
                self._motion(start, {"time": way}),
                lambda seconds: self._begin(start + way * seconds),
                self._course.horizon,
            )
        return self._known[start, way]

    def _at(self, time: float, point: Array) -> Transport:
        way = 1 if time >= 0 else -1
        samples = self._samples(0.0, way)
        if not samples.reaches(abs(time)):
            # By now a path has come to rest, repeats itself, or goes on in a line. In each case the
            # camera can go straight from the nearest place at which it has lately been.
            half = len(samples.points) // 2
            gaps = np.nan_to_num(length(samples.points[half:] - point), nan=np.inf)
            index = half + int(gaps.argmin())
            transport = self._at(way * samples.parameters[index], samples.points[index])
            line = np.array([samples.points[index], point])
            return travel(self._motion(time, {}), transport, np.zeros(2), line)[0][-1]
        if way < 0:  # a shot that ends before time 0 is followed from its own beginning
            index = samples.before(-time, point)
            is_earlier_shot = samples.cuts and samples.cuts[0] < index
            if is_earlier_shot and (ago := samples.end_of_shot(index)) is not None:
                return self._samples(-ago, 1).at(time + ago)
        return samples.at(abs(time))
