"""Continuous collision detection between a moving point and portals, which may move too.

A camera's expressions know nothing of portals: they give a path as if each exit lay right behind
its entry. A `Transport` is the product of the matrices of the portal links entered so far, and
takes a point of that path to where it really is. `travel` is given samples of the path, and finds
the transport at each. This is portable Python, which published pages run too.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from enfilade.arrays import Array, length, transformed
from enfilade.maths.tape import Values
from enfilade.spaces.portal_links import GEOMETRY, PortalLink, heights_above

MAX_CROSSINGS = 4096  # that one call of `travel` works out one by one
SCALES = (1e-6, 1e6)  # to which portals can shrink and grow a camera
_PARTS, _ROUNDS = 32, 4  # a step is cut into so many parts, so often, to time a moving portal
_FEW = 5
POINT, PARAMETER = slice(0, 3), 3  # the four numbers of a *sample* of a path

PointsAt = Callable[[Values, int], Array]  # evaluates a batch of so many moments
LinksAt = Callable[[int, Values, int], Array]  # the same, for the links' rows in a space


@dataclass(frozen=True, eq=False)
class Transport:
    matrix: Array  # 4×4, from the path's coordinates to those of the space
    space: int
    is_lost: bool = False  # after too many portals, or too great a change of size


@dataclass(frozen=True, eq=False)
class Motion:
    """A point, and the portal links round it, as functions of one parameter.

    The inputs have their `values` where the parameter is `anchor`, and change at their `rates`.
    """

    points_at: PointsAt
    links_at: LinksAt
    tolerance: float  # a jump of less than twice this, in the path's metres, counts as motion
    values: Values
    rates: Mapping[str, float]
    anchor: float

    def samples(self, parameters: Array) -> Array:
        points = self.points_at(self._inputs(parameters), len(parameters))
        return np.column_stack([points, parameters])

    def link_rows(self, space: int, parameters: Array) -> Array:
        return self.links_at(space, self._inputs(parameters), len(parameters))

    def _inputs(self, parameters: Array) -> Values:
        offsets = parameters[:, None] - self.anchor
        changed = {name: self.values[name] + rate * offsets for name, rate in self.rates.items()}
        return {**self.values, **changed}


@dataclass(frozen=True, eq=False)
class _Crossing:
    """Where a step from one sample to the next goes into the front of a link."""

    step: int
    sample: Array
    link: PortalLink
    uv: Array  # across and up the opening, from −1 to 1
    t: float  # how far along the step it is
    step_length: float  # as the opening sees it
    is_moving: bool  # whether either end of the portal moves during the step
    matrix: Array  # of the transport after it


def travel(motion: Motion, transport: Transport, samples: Array) -> tuple[list[Transport], int]:
    """The transport at each sample of an unbroken path, and how many crossings that took."""
    found, rest, count = [transport], samples, 0
    earlier: dict[tuple[float, ...], _Crossing] = {}  # in the same step, by link and rotation
    while not transport.is_lost and (crossing := _first_crossing(motion, transport, rest)):
        # Go on to the step in which it happens.
        if crossing.step:
            found.extend(transport for _ in range(crossing.step))
            rest, earlier = rest[crossing.step :], {}
        if crossing.is_moving and not (crossing := _refined(motion, transport, rest[:2])):
            found.append(transport)
            rest, earlier = rest[1:], {}
            continue

        key = (crossing.link.number, *np.round(crossing.matrix[:3, :3] * 1e9).ravel())
        is_repeated = key in earlier and not crossing.is_moving
        if is_repeated and (later := _skip_laps(earlier[key], crossing, rest[1])):
            crossing, earlier = later, {}
        earlier[key] = crossing

        # The rest of the step starts at the opening, and is taken from the exit.
        rest, count = np.concatenate([crossing.sample[None], rest[1:]]), count + 1
        is_lost = count > MAX_CROSSINGS or not SCALES[0] < _scale(crossing.matrix) < SCALES[1]
        transport = Transport(crossing.matrix, crossing.link.to, is_lost)
    return [*found, *(transport for _ in samples[len(found) :])], count


def _first_crossing(motion: Motion, transport: Transport, samples: Array) -> _Crossing | None:
    # Crossings may come thick and fast, so a few steps are tried before all of a long path.
    if len(samples) > 8 * _FEW and (soon := _first_crossing(motion, transport, samples[:_FEW])):
        return soon
    rows = motion.link_rows(transport.space, samples[:, PARAMETER])
    points = transformed(transport.matrix, samples[:, POINT])
    heights = heights_above(rows, points)

    # The broad phase finds the steps that go from the front of a link's plane to its back.
    found: list[_Crossing] = []
    for step, n in np.argwhere((heights[:-1] >= 0) & (heights[1:] < 0)):
        if found and found[0].step < step:
            break
        before, after = PortalLink.of(rows[step, n]), PortalLink.of(rows[step + 1, n])
        if not (before and after):
            continue
        # The narrow phase keeps those that are inside its rectangle as they meet the plane.
        start, end = before.to_local(points[step]), after.to_local(points[step + 1])
        t = max(start[2], 0) / (max(start[2], 0) - end[2])
        uv = _lerp(start, end, t)[:2] / _lerp(before.half, after.half, t)
        if (np.abs(uv) <= 1).all():
            sample, size = _lerp(samples[step], samples[step + 1], t), float(length(end - start))
            is_moving = (rows[step, n, GEOMETRY] != rows[step + 1, n, GEOMETRY]).any()
            onward = _lerp(before.exit_from_entry, after.exit_from_entry, t if is_moving else 0)
            matrix = onward @ transport.matrix
            found.append(_Crossing(step, sample, before, uv, t, size, is_moving, matrix))
    return min(found, key=lambda crossing: crossing.t, default=None)


def _refined(motion: Motion, transport: Transport, step: Array) -> _Crossing | None:
    """The crossing in a step, narrowed to its instant, on which a moving portal's matrix depends.

    None if the opening jumped over the point, or if only the step's chord went through it.
    """
    for _ in range(_ROUNDS):
        inner = _lerp(step[0, PARAMETER], step[1, PARAMETER], np.arange(_PARTS)[1:] / _PARTS)
        samples = np.concatenate([step[:1], motion.samples(inner), step[1:]])
        if not (crossing := _first_crossing(motion, transport, samples)):
            return None
        step = samples[crossing.step : crossing.step + 2]
    assert crossing
    is_jump = crossing.step_length > 2 * motion.tolerance * _scale(transport.matrix)
    return None if is_jump else crossing


def _skip_laps(old: _Crossing, new: _Crossing, end: Array) -> _Crossing | None:
    """A straight line through an endless corridor repeats itself, so whole laps can be skipped.

    They are skipped until just before the step's `end`, or before the line drifts off the opening.
    """
    lap, drift = new.sample - old.sample, new.uv - old.uv
    left = max(float(length((end - new.sample)[POINT])), 1e-300)
    laps_to_end = left / max(float(length(lap[POINT])), 1e-9 * left)
    laps_to_edges = (1 - new.uv * np.sign(drift)) / np.maximum(abs(drift), 1e-300)
    laps = np.floor(min(laps_to_end, laps_to_edges.min()) - 1)
    if not laps > 0:
        return None
    shift = (new.matrix - old.matrix) * (0, 0, 0, 1)
    return replace(new, sample=new.sample + laps * lap, matrix=new.matrix + laps * shift)


def _lerp(a: Array, b: Array, t: Array | float) -> Array:
    return a + t * (b - a)


def _scale(matrix: Array) -> float:
    return float(length(matrix[:3, 0]))
