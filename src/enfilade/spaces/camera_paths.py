"""Where an animated camera is once portals have carried it, given only one frame's values.

The answer depends on the path that the camera came by, yet any frame must be drawable alone. So
that path is defined by the frame's own values. A *shot* begins at time 0 or at a cut, with the
camera where its expressions put it. There the sliders go straight from their defaults to their
values, and then time runs. The path is sampled on a fixed grid, `crossings` carries it through the
portals, and the samples are kept for later frames. This is portable Python, which pages run too.
"""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from enfilade.arrays import Array, length
from enfilade.errors import SceneError
from enfilade.maths.tape import Tape, Values
from enfilade.scene.camera import Pose
from enfilade.spaces import crossings
from enfilade.spaces.crossings import PARAMETER, POINT, LinksAt, Motion, PointsAt, Transport, travel

RATE = 32  # samples a second
_SPAN = 8  # seconds that are sampled at once. The sliders' path is sampled as if it took as long.
_HALVINGS = 14  # of a step, after which what still changes by a leap is a cut
_MAX_EVENTS = 1024  # crossings and cuts, after which no more of a path is sampled


@dataclass(frozen=True, eq=False)
class Course:
    """What is known of a camera's path before any frame is drawn."""

    path: Tape  # gives its position
    names: list[str]  # the inputs on which that and the openings depend
    defaults: dict[str, float]  # of those that can take it through an opening, but for time
    tolerance: float  # as in `Motion`
    horizon: float  # seconds, from time 0 either way, for which it is sampled


class _Timeline:
    """A motion's samples and their transports, from parameter 0 to as far as has been needed.

    `begin` gives the transport with which a shot begins at a parameter.
    """

    def __init__(self, motion: Motion, begin: Callable[[float], Transport], horizon: float) -> None:
        self.motion, self._begin, self._horizon = motion, begin, horizon
        self.samples = motion.samples(np.zeros(1))
        self.cuts: list[int] = []  # the samples that are the last of their shots
        self._transports, self._events = [begin(0.0)], 0

    def reaches(self, parameter: float) -> bool:
        while self.samples[-1, PARAMETER] < parameter:
            if not self._sample_further():
                return False
        return True

    def index_before(self, sample: Array) -> int:
        """The last sample that is not later than a given one, and is in the same shot."""
        self.reaches(sample[PARAMETER])
        after = bisect_right(self.samples, sample[PARAMETER], key=lambda each: each[PARAMETER])
        index = max(after - 1, 0)
        if index in self.cuts:
            return index + int(_distances(self.samples[index : index + 2], sample).argmin())
        return index

    def transport_at(self, parameter: float) -> Transport:
        (sample,) = self.motion.samples(np.array([parameter]))
        index = self.index_before(sample)
        step = np.array([self.samples[index], sample])
        return travel(self.motion, self._transports[index], step)[0][-1]

    def end_of_shot(self, index: int) -> float | None:
        """The parameter at which a sample's shot ends, if it is seen to end."""
        while not (self.cuts and self.cuts[-1] >= index):
            if not self._sample_further():
                return None
        return self.samples[min(cut for cut in self.cuts if cut >= index), PARAMETER]

    def _sample_further(self) -> bool:
        last = self.samples[-1, PARAMETER]
        if last >= self._horizon or self._events >= _MAX_EVENTS:
            return False
        shots = _shots(self.motion, self.motion.samples(last + np.arange(_SPAN * RATE + 1) / RATE))
        for number, shot in enumerate(shots):
            if number:
                self.cuts.append(len(self._transports) - 1)
                self._transports.append(self._begin(shot[0, PARAMETER]))
            transports, crossed = travel(self.motion, self._transports[-1], shot)
            self._transports.extend(transports[1:])
            self._events += crossed + min(number, 1)
        self.samples = np.concatenate([self.samples, np.concatenate(shots)[1:]])
        return True


def _shots(motion: Motion, grid: Array) -> list[Array]:
    """Samples split at every cut, with a sample added on each side of it, found by bisection.

    The middle of a step across a cut is far from the middle of its chord, however short the step.
    So such steps are halved again and again, keeping the longer half.
    """
    steps, low, high = np.arange(len(grid) - 1), grid[:-1], grid[1:]
    for _ in range(_HALVINGS):
        halfway = (low + high) / 2
        middle = motion.samples(halfway[:, PARAMETER])
        is_bent = _distances(middle, halfway) > motion.tolerance
        steps, low, middle, high = (each[is_bent] for each in (steps, low, middle, high))
        if not len(steps):
            return [grid]
        is_early = (_distances(middle, low) > _distances(high, middle))[:, None]
        low, high = np.where(is_early, low, middle), np.where(is_early, middle, high)

    shots, head, first = [], grid[:0], 0
    for step, before, after in zip(steps.tolist(), low, high, strict=True):
        shots.append(np.concatenate([head, grid[first : step + 1], before[None]]))
        head, first = after[None], step + 1
    return [*shots, np.concatenate([head, grid[first:]])]


def _distances(samples: Array, others: Array) -> Array:
    return length((samples - others)[:, POINT])


class CameraPath:
    """Carries one space's camera. The two functions are those of `Motion`."""

    def __init__(self, course: Course, space: int, points_at: PointsAt, links_at: LinksAt) -> None:
        self._course, self._home = course, Transport(np.eye(4), space)
        self._still = Motion(points_at, links_at, course.tolerance, {}, {}, 0.0)
        self._values: Values = {}
        self._known: list[tuple[float, int, _Timeline]] = []  # for those, by start and direction

    @np.errstate(all="ignore")  # where a path is not finite, it enters nothing
    def carry(self, pose: Pose, values: Values) -> Pose:
        """The pose that the camera's expressions give at these values, moved to where it is."""
        names = self._course.names
        if any(values[name] != self._values.get(name) for name in names if name != "time"):
            self._known = []
        self._values = {**values}
        time = float(values["time"]) if "time" in names else 0.0
        transport = self._transport_at(time, pose.position) if time else self._begin(0.0)
        _check_not_lost(transport, values)
        if transport is self._home or transport.is_lost:
            return pose
        return pose.carried(transport.matrix, transport.space)

    def _motion(self, time: float, rates: Mapping[str, float], anchor: float = 0.0) -> Motion:
        values = {**self._values, "time": time}
        return replace(self._still, values=values, rates=rates, anchor=anchor)

    def _begin(self, time: float) -> Transport:
        """The transport at the start of a shot, when the sliders have gone to their values."""
        defaults = self._course.defaults.items()
        if all(self._values[name] == default for name, default in defaults):
            return self._home
        rates = {name: (self._values[name] - default) / _SPAN for name, default in defaults}
        timeline = _Timeline(self._motion(time, rates, _SPAN), lambda _: self._home, _SPAN)
        return timeline.transport_at(_SPAN)

    def _timeline(self, start: float, direction: int) -> _Timeline:
        """From a time on, forwards or backwards. Those from time 0 are kept, and one other."""
        for known_start, known_direction, timeline in self._known:
            if known_start == start and known_direction == direction:
                return timeline
        motion, horizon = self._motion(start, {"time": direction}), self._course.horizon
        timeline = _Timeline(motion, lambda later: self._begin(start + direction * later), horizon)
        self._known = [*(each for each in self._known if not each[0]), (start, direction, timeline)]
        return timeline

    def _transport_at(self, time: float, point: Array) -> Transport:
        direction, sample = 1 if time >= 0 else -1, np.array([*point, abs(time)])
        timeline = self._timeline(0.0, direction)
        if not timeline.reaches(abs(time)):
            # By now a path has come to rest, repeats itself, or goes on in a line. In each case the
            # camera can go straight from the nearest place at which it has lately been.
            lately = timeline.samples[len(timeline.samples) // 2 :]
            nearest = lately[np.fmin(_distances(lately, sample), np.inf).argmin()]
            transport = self._transport_at(direction * nearest[PARAMETER], nearest[POINT])
            return travel(self._motion(time, {}), transport, np.array([nearest, sample]))[0][-1]
        if direction < 0:  # a shot that ends before time 0 is followed from its own beginning
            index = timeline.index_before(sample)
            is_earlier_shot = timeline.cuts and timeline.cuts[0] < index
            if is_earlier_shot and (ago := timeline.end_of_shot(index)) is not None:
                return self._timeline(-ago, 1).transport_at(time + ago)
        return timeline.transport_at(abs(time))


def _check_not_lost(transport: Transport, values: Values) -> None:
    if transport.is_lost:
        raise SceneError(
            f"By time {values['time']:g} the camera has gone through too many portals. They "
            f"may change its size up to {crossings.SCALES[1]:,.0f} times, and it can cross "
            f"{crossings.MAX_CROSSINGS:,} in a row that do not repeat. Stop it, or loop its path."
        )
