"""Carrying a moving point through the portals that it enters. `crossings.js` is the twin.

A camera's expressions know nothing of portals: they give a path as if each exit lay right behind
its entry. A `Transport` is the product of the matrices of the portals entered so far, and takes a
point of that path to where it really is. `travel` finds the transport along a list of samples.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array, length, transformed
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import Tape, record
from enfilade.scene.portals import Opening
from enfilade.spaces.portal_links import ON_PLANE

MOST_CROSSINGS = 4096  # that one call of `travel` works out one by one
SCALES = (1e-6, 1e6)  # to which portals can shrink and grow a camera
_PARTS, _ROUNDS = 32, 4  # a step is cut into so many parts, so often, to time a moving portal


@dataclass(frozen=True, eq=False)
class Transport:
    matrix: Array  # 4×4, from the path's coordinates to those of the space
    space: int
    is_lost: bool = False  # after too many portals, or too great a change of size

    @property
    def scale(self) -> float:
        return float(length(self.matrix[:3, 0]))


class Openings:
    """A space's openings at many moments at once. `ends` has each one, its exit and that space."""

    def __init__(self, ends: list[tuple[Opening, Opening, int]]) -> None:
        self.beyond = [space for _, _, space in ends]
        parts = [(a.opening_from_room, a.leading_to(b), a.half, b.half) for a, b, _ in ends]
        self.tape = record([value for part in parts for value in part])
        self._fixed = None if self.tape.inputs else self._evaluate({})

    def at(self, values: Mapping[str, Any], count: int) -> Array:
        """(count, openings, 36): the matrices into each and through it, and both half sizes."""
        rows = self._evaluate(values) if self._fixed is None else self._fixed
        return np.broadcast_to(rows, (count, *rows.shape[1:]))

    def _evaluate(self, values: Mapping[str, Any]) -> Array:
        return self.tape.run_joined(values).reshape(-1, len(self.beyond), 36)


@dataclass(frozen=True, eq=False)
class Motion:
    """A point, and the openings round it, as functions of one parameter.

    The inputs have their `values` where the parameter is `anchor`, and change at their `rates`.
    """

    path: Tape
    openings_of: Callable[[int], Openings]
    tolerance: float  # a jump of less than twice this, in the path's metres, counts as motion
    values: Mapping[str, Any]
    rates: Mapping[str, float]
    anchor: float = 0.0

    def inputs(self, parameters: Array) -> dict[str, Any]:
        offsets = parameters[:, None] - self.anchor
        changed = {name: self.values[name] + rate * offsets for name, rate in self.rates.items()}
        return {**self.values, **changed}

    def points(self, parameters: Array) -> Array:
        (points,) = self.path.run(self.inputs(parameters))
        return np.array(np.broadcast_to(points, (len(parameters), 3)))


class _Entry(NamedTuple):
    """Where a step from one sample to the next goes into the front of an opening."""

    step: int
    share: float  # of that step
    opening: int
    spot: Array  # across and up the opening, from −1 to 1
    stride: float  # the length of the step, as the opening sees it
    onward: Array
    is_moving: bool  # whether either end of the portal moves during the step


def travel(
    motion: Motion, transport: Transport, parameters: Array, points: Array
) -> tuple[list[Transport], int]:
    """The transport at each sample of an unbroken path, and how many crossings that took."""
    parameters, points = parameters.copy(), points.copy()
    found, crossings = [transport], 0
    earlier: dict[tuple[Any, ...], tuple[Array, Array, Array]] = {}  # crossings in the same step
    while not transport.is_lost:
        first = len(found) - 1
        entry = _first_entry(motion, transport, parameters[first:], points[first:])
        if entry is None:
            break
        if entry.step:
            earlier = {}
        found += [transport] * entry.step
        here = len(found) - 1
        span, chord = parameters[here : here + 2], points[here : here + 2]
        if entry.is_moving:
            span, chord, entry = _timed(motion, transport, span, chord)
        if entry is None:  # the opening jumped over the point, or only the chord went through it
            found.append(transport)
            earlier = {}
            continue

        # The rest of the step starts at the opening, and is taken from the exit.
        parameters[here], points[here] = (a + entry.share * (b - a) for a, b in (span, chord))
        matrix = entry.onward @ transport.matrix
        key = (transport.space, entry.opening, *np.round(matrix[:3, :3] * 1e9).flat)
        if key in earlier and not entry.is_moving:
            # A straight line through an endless corridor repeats itself, so laps can be skipped.
            old_matrix, old_point, old_spot = earlier[key]
            lap, drift = points[here] - old_point, entry.spot - old_spot
            left = max(float(length(points[here + 1] - points[here])), 1e-300)
            to_edges = (1 - entry.spot * np.sign(drift)) / np.maximum(abs(drift), 1e-300)
            laps = np.floor(min(left / max(float(length(lap)), 1e-9 * left), *to_edges) - 1).clip(0)
            matrix[:3, 3] += laps * (matrix - old_matrix)[:3, 3]
            parameters[here] += (
                laps * length(lap) / left * (parameters[here + 1] - parameters[here])
            )
            points[here] += laps * lap
            earlier = {} if laps else earlier
        earlier[key] = matrix, points[here].copy(), entry.spot
        crossings += 1
        is_lost = crossings > MOST_CROSSINGS or not SCALES[0] < length(matrix[:3, 0]) < SCALES[1]
        beyond = motion.openings_of(transport.space).beyond[entry.opening]
        transport = Transport(matrix, beyond, is_lost)
    return found + [transport] * (len(points) - len(found)), crossings


def _first_entry(
    motion: Motion, transport: Transport, parameters: Array, points: Array
) -> _Entry | None:
    rows = motion.openings_of(transport.space).at(motion.inputs(parameters), len(points))
    inward, halves = to_matrices(rows[..., :16]), rows[..., 32:34]
    placed = transformed(transport.matrix, points)
    local = np.einsum("noij,nj->noi", inward[..., :3, :3], placed) + inward[..., :3, 3]

    # A step enters if it goes from the front to the back, and is inside the outline in between.
    clearance = local[..., 2] + ON_PLANE * halves[..., 1]
    is_open = rows[..., 32:].min(axis=-1) > 1e-12
    steps, openings = np.nonzero(
        (is_open & (clearance >= 0))[:-1] & (is_open & (clearance < 0))[1:]
    )
    start, end = local[steps, openings], local[steps + 1, openings]
    heights = start[:, 2:].clip(0)
    shares = heights / (heights - end[:, 2:])
    sizes = (1 - shares) * halves[steps, openings] + shares * halves[steps + 1, openings]
    spots = (start + shares * (end - start))[:, :2] / sizes
    inside = np.flatnonzero((np.abs(spots) <= 1).all(axis=1))
    if not len(inside):
        return None
    n = inside[np.lexsort((shares[inside, 0], steps[inside]))[0]]
    before, after = rows[steps[n] : steps[n] + 2, openings[n]]
    return _Entry(
        int(steps[n]),
        float(shares[n, 0]),
        int(openings[n]),
        spots[n],
        float(length(end[n] - start[n])),
        to_matrices((before + shares[n] * (after - before))[16:32]),
        is_moving=bool((before != after).any()),
    )


def _timed(
    motion: Motion, transport: Transport, parameters: Array, points: Array
) -> tuple[Array, Array, _Entry | None]:
    """A step narrowed to the instant of its entry, on which a moving portal's matrix depends."""
    for _ in range(_ROUNDS):
        parameters = np.linspace(parameters[0], parameters[1], _PARTS + 1)
        points = np.vstack([points[0], motion.points(parameters[1:-1]), points[1]])
        if (entry := _first_entry(motion, transport, parameters, points)) is None:
            return parameters, points, None
        parameters, points = (each[entry.step : entry.step + 2] for each in (parameters, points))
    assert entry
    is_jump = entry.stride > 2 * motion.tolerance * transport.scale
    return parameters, points, None if is_jump else entry
