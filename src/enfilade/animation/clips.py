"""Animation clips, as model files hold them: keys for the properties of numbered nodes.

A *channel* is the keys of one node's translation, rotation, scale or morph weights. A *clip* is
some channels, and starts again when its last key is reached. Some clips go in, with the number of
the one that plays, which may be an expression. Out come matrices of time for nodes that move
rigidly, and `Tracks` for skeletons and morphs. Nothing is resampled.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from enfilade import maths
from enfilade.animation.keyframes import Segment, hermite
from enfilade.arrays import Array, unit
from enfilade.errors import SceneError
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.maths.values import time
from enfilade.scene.skeleton import trs_matrices
from enfilade.scene.tracks import CUBIC, LINEAR, SLERP, STEP, Tracks

MAX_KEYS = 16_000_000  # values of up to four numbers, in a model's clips
MAX_TRACKS = 2_000_000  # of one skeleton or mesh, counted once for each clip
PATHS = ("translation", "rotation", "scale")
_INTERPOLATIONS = {"STEP": STEP, "LINEAR": LINEAR, "CUBICSPLINE": CUBIC}


@dataclass(frozen=True, eq=False)
class Keys:
    interpolation: int
    times: Array
    values: Array  # a row for each key; or if cubic three: in-tangent, value and out-tangent

    @staticmethod
    def of(path: str, interpolation: str, times: Array, values: Array) -> "Keys":
        """The names are glTF's. Rotations are quaternions (x, y, z, w)."""
        mode = _INTERPOLATIONS[interpolation]
        if not len(times) or len(values) != len(times) * (3 if mode == CUBIC else 1):
            raise SceneError(
                f"a {interpolation} sampler has {len(times)} times, {len(values)} values"
            )
        if not (np.abs(times).max() < 1e30 and np.abs(values).max() < 1e30):
            raise SceneError("a sampler has a number that is not finite")
        if times[0] < 0 or (times[1:] < times[:-1]).any():
            raise SceneError("a sampler's times must rise from 0 or later")
        if mode != CUBIC and (values == values[0]).all():  # exporters key what never moves
            return Keys(STEP, times[-1:], values[:1])
        if path == "rotation" and mode == LINEAR:
            return Keys(SLERP, times, unit(values))
        return Keys(mode, times, values)

    @staticmethod
    def still(value: ArrayLike) -> "Keys":
        return Keys(STEP, np.zeros(1), np.array([value], float))


Clip: TypeAlias = Mapping[tuple[int, str], Keys]  # by node, and one of `PATHS` or "weights"


class RestPose(NamedTuple):
    """Where a node is unless a clip moves it. The matrix is applied after the other three."""

    translation: ArrayLike = (0, 0, 0)
    rotation: ArrayLike = (0, 0, 0, 1)
    scale: ArrayLike = (1, 1, 1)
    matrix: Array = np.eye(4)

    def product(self) -> Array:
        return self.matrix @ trs_matrices(*(np.array(part, float) for part in self[:3]))


class Clips:
    def __init__(self, clips: Sequence[Clip], number: Scalar = 0) -> None:
        self._clips = list(clips) or [{}]
        ends = ([keys.times[-1] for keys in clip.values()] for clip in self._clips)
        self._durations = np.array([max(each, default=0) for each in ends], float)
        self.duration = float(self._durations.max()) or None
        self._number = maths.floor(maths.clamp(number, 0, len(self._clips) - 1))
        periods = np.where(self._durations > 0, self._durations, 1)
        self._time = time % maths.pick(periods[:, None], self._number) if self.duration else lift(0)
        self._keys_listed = 0
        self._channels: dict[tuple[int, str], dict[int, Keys]] = {}  # in each clip that has them
        for index, clip in enumerate(self._clips):
            for target, keys in clip.items():
                self._channels.setdefault(target, {})[index] = keys

    def moves(self, node: int) -> bool:
        return any((node, path) in self._channels for path in PATHS)

    def keys_of(self, node: int, path: str) -> list[Keys]:
        return list(self._channels.get((node, path), {}).values())

    def matrix(self, node: int, rest: RestPose) -> Expr:
        """From a node's space to its parent's."""
        position, rotation, scale = map(self._value, [node] * 3, PATHS, rest)
        moved = matrices.from_quaternion(maths.normalize(rotation), position, scale)
        is_plain = np.array_equal(rest.matrix, np.eye(4))
        return moved if is_plain else matrices.compose(matrices.matrix(rest.matrix), moved)

    def tracks(self, wanted: Sequence[tuple[int, str, ArrayLike]]) -> Tracks:
        """For each node, path and value at rest: a track for every four numbers of that value."""
        rests = [_in_fours(np.array([rest], float)) for _, _, rest in wanted]
        count = sum(map(len, rests))
        if count * len(self._clips) > MAX_TRACKS:
            raise SceneError(f"its clips can have {MAX_TRACKS:,} channels in all")
        spans = np.zeros((len(self._clips), count, 4), np.int32)
        spans[..., 1], spans[..., 2] = 1, np.arange(count)  # one key: the value at rest
        times, values = _Pool(np.zeros(1), np.ravel), _Pool(np.concatenate(rests), _in_fours)
        first = 0
        for (node, path, _), rest in zip(wanted, rests, strict=True):
            for clip, keys in self._channels.get((node, path), {}).items():
                own = spans[clip, first : first + len(rest)]
                start = values.place(keys.values)
                own[:] = (
                    times.place(keys.times),
                    len(keys.times),
                    start,
                    keys.interpolation,
                )
                own[:, 2] += len(keys.values) * np.arange(len(rest))
            first += len(rest)
        return Tracks(
            times.joined(), values.joined(), spans, self._durations, self._number, self._time
        )

    def _value(self, node: int, path: str, rest: ArrayLike) -> Expr:
        """All the clips' keys are laid on one timeline, so that one search serves any of them."""
        own, still = self._channels.get((node, path), {}), Keys.still(rest)
        clips = [own.get(index, still) for index in range(len(self._clips))]
        self._keys_listed += sum(len(keys.values) + 16 for keys in clips)  # a channel costs a few
        if self._keys_listed > MAX_KEYS:
            raise SceneError(f"a model's animations can have {MAX_KEYS:,} keys in all")
        if all(len(k.times) == 1 and np.array_equal(k.values, clips[0].values) for k in clips):
            return lift(_parts(clips[0])[1][0])
        firsts, lasts = np.array([keys.times[[0, -1]] for keys in clips], float).T
        starts = np.cumsum(np.append([0], np.ceil(lasts[:-1]) + 1))
        start, earliest, latest = maths.pick(np.c_[starts, firsts, lasts], self._number)
        timeline = np.concatenate([k.times + at for k, at in zip(clips, starts, strict=True)])
        key, t, seconds = Segment.at(start + maths.clamp(self._time, earliest, latest), timeline)

        in_tangents, values, out_tangents = map(
            np.concatenate, zip(*map(_parts, clips), strict=True)
        )
        before, after = maths.pick(values, key), maths.pick(values, key + 1)
        modes = sorted({keys.interpolation for keys in clips if len(keys.times) > 1}) or [STEP]

        def interpolated(mode: int) -> Expr:
            if mode == CUBIC:
                leaving, arriving = maths.pick(out_tangents, key), maths.pick(in_tangents, key + 1)
                return hermite(before, leaving * seconds, after, arriving * seconds, t)
            if mode == STEP:
                return maths.where(t >= 1, after, before)
            return _slerp(before, after, t) if mode == SLERP else maths.mix(before, after, t)

        if len(modes) == 1:
            return interpolated(modes[0])
        choices = [modes.index(k.interpolation) if len(k.times) > 1 else 0 for k in clips]
        return maths.pick(list(map(interpolated, modes)), maths.pick(choices, self._number))


class _Pool:
    """Arrays end to end. Channels often share their keys, which are then kept once."""

    def __init__(self, first: Array, prepare: Callable[[Array], Array]) -> None:
        self._arrays, self._end, self._prepare = [first], len(first), prepare
        self._starts: dict[int, int] = {}

    def place(self, array: Array) -> int:
        if id(array) not in self._starts:
            self._starts[id(array)] = self._end
            self._arrays.append(self._prepare(array))
            self._end += len(self._arrays[-1])
        return self._starts[id(array)]

    def joined(self) -> Array:
        return np.concatenate(self._arrays, dtype=np.float32)


def _in_fours(rows: Array) -> Array:
    """(tracks × rows, 4): the first four columns, then the next four, padded with zeros."""
    padded = np.zeros((len(rows), -(-rows.shape[1] // 4) * 4), np.float32)
    padded[:, : rows.shape[1]] = rows
    return padded.reshape(len(rows), -1, 4).swapaxes(0, 1).reshape(-1, 4)


def _parts(keys: Keys) -> tuple[Array, Array, Array]:
    """Each key's in-tangent, value and out-tangent."""
    if keys.interpolation == CUBIC:
        return keys.values[0::3], keys.values[1::3], keys.values[2::3]
    return 0 * keys.values, keys.values, 0 * keys.values


def _slerp(start: Expr, end: Expr, t: Expr) -> Expr:
    """Spherical linear interpolation by the shorter arc (Ken Shoemake, 1985), unnormalised."""
    cosine = maths.dot(start, end)
    angle = maths.acos(maths.min(abs(cosine), 0.9999))  # at 0 both weights would vanish
    weights = maths.sin(angle * maths.vec2(1 - t, t))
    return start * weights.x + maths.where(cosine < 0, -end, end) * weights.y
