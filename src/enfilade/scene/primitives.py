"""`Points`, `Lines` and `Arrows`: many balls or tubes from arrays, with no Python object for each.

No renderer cuts them into triangles. Each reads a table with a few rows for each *primitive*, and
meets that with a ray exactly. `geometry/wgsl/round_shapes.wgsl` describes the rows.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from enfilade.arrays import Array, length
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.scene import checks, data
from enfilade.scene.data import Data, DataShape, Given, Varying, first_frame, is_finite, varying
from enfilade.scene.mesh import Mesh
from enfilade.scene.tubes import Tubes

MAX_POINTS = 8_000_000
MAX_TUBES = 3_000_000
_SILHOUETTE = 20_000  # primitives that stand for all of them
_AXES = np.vstack([np.eye(3), -np.eye(3)])
_WHITE = np.ones(4, np.float32)
_HEAD_LENGTH, _HEAD_RADIUS = 7.0, 2.6  # of an arrow, in radii of its shaft


class Primitives(DataShape):
    """The base of shapes that are many balls or tubes."""

    is_obstacle = False
    colors: Varying | None
    rows_each: ClassVar[int] = 5

    def tubes(self, *arrays: Any) -> Tubes:
        """What one frame of its `data` stands for. A ball is a tube of no length."""
        raise NotImplementedError

    def tubes_at(self, values: Mapping[str, Any]) -> Tubes:
        return self.tubes(*self.data.at(values))

    @property
    def mesh(self) -> Mesh:
        return self.mesh_at({"time": 0})

    def mesh_at(self, values: dict[str, Any], detail: int | None = None) -> Mesh:
        return self.tubes_at(values).tessellated(has_colors=self.colors is not None)

    def box_under(self, matrix: Array, values: dict[str, Any]) -> Array | None:
        return self.tubes_at(values).box_under(matrix)

    def silhouette_at(self, values: dict[str, Any]) -> Array:
        return self._silhouette

    @cached_property
    def _silhouette(self) -> Array:
        """For all times at once. It has the same box as all the primitives of the sample."""
        samples, clouds = self.data.samples(), []
        for arrays in samples:
            centers, radii = self.tubes(*arrays).end_balls()
            if len(radii):
                farthest = [(centers @ axis + radii).argmax() for axis in _AXES]
                step = len(radii) * len(samples) // _SILHOUETTE + 1
                kept = np.r_[farthest, 0 : len(radii) : step]
                clouds.append(centers[kept, None] + radii[kept, None, None] * _AXES)
        return np.concatenate(clouds).reshape(-1, 3) if clouds else _AXES

    def _check_something_shows(self) -> None:
        if not self.data.series and not self.tubes(*self.data.arrays).is_shown.any():
            raise SceneError(f"These {type(self).__name__} are all NaN, infinite or of no size.")


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Points(Primitives):
    """Balls at (n, 3) `positions`. `radius` is one number, or one for each.

    `colors`, one for each, multiply the material's as a mesh's do. Any of the three may be a
    `Series`. A point that has a NaN is left out.
    """

    positions: Varying
    radius: Varying
    colors: Varying | None

    rows_each = 2

    def __init__(self, positions: Given, radius: Given = 0.01, colors: Given | None = None) -> None:
        checks.store(self, positions=(positions, varying(data.vectors)))
        count = _counted(len(first_frame(self.positions)), MAX_POINTS, "Points", "points")
        _store_looks(self, radius, colors, [(count,)])

    @property
    def data(self) -> Data:
        return Data((self.positions, self.radius, self.colors))

    def tubes(self, *arrays: Any) -> Tubes:
        positions, radius, colors = arrays
        each = len(positions), 1
        tints = _WHITE if colors is None else colors
        is_shown = is_finite(positions, radius[..., None], tints) & (radius > 0)
        tints = np.broadcast_to(tints[..., None, :], (*each, tints.shape[-1]))
        return Tubes(positions[:, None], np.broadcast_to(radius[..., None], each), tints, is_shown)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Lines(Primitives):
    """Round tubes through (n, 3) `points`; for many, (k, n, 3) or a list of arrays of any lengths.

    `radius` and `colors` are for each point, for each line, or for all. Any of the three may be a
    `Series`. A NaN breaks a line, and `closed` joins its last point to its first.
    """

    points: Varying  # (k, n, 3)
    radius: Varying
    colors: Varying | None
    closed: bool

    def __init__(
        self,
        points: Given,
        radius: Given = 0.01,
        colors: Given | None = None,
        *,
        closed: bool = False,
    ) -> None:
        checks.store(self, points=(points, varying(_polylines)), closed=(closed, checks.flag))
        lines, each, _ = first_frame(self.points).shape
        _counted(lines * (each - 1 + closed), MAX_TUBES, "Lines", "segments")
        shapes = [(each,), (1, each), (1,)] if lines == 1 else [(lines, each), (lines,), (each,)]
        _store_looks(self, _evened(radius), _evened(colors), shapes)

    @property
    def data(self) -> Data:
        return Data((self.points, self.radius, self.colors))

    def tubes(self, *arrays: Any) -> Tubes:
        points, radius, colors = arrays
        lines, each, _ = points.shape
        starts = np.arange(each - 1 + self.closed)
        pairs = np.stack([starts, (starts + 1) % each], axis=1)

        def at_ends(given: Array) -> Array:
            if given.shape[:-1] == (lines,):
                given = given[:, None]
            whole = np.broadcast_to(given, (lines, each, given.shape[-1]))
            return whole[:, pairs].reshape(-1, 2, given.shape[-1])

        ends, radii = at_ends(points), at_ends(radius[..., None])
        tints = at_ends(_WHITE if colors is None else colors)
        is_sound = is_finite(ends, radii, tints).all(axis=1) & (radii > 0).any(axis=(1, 2))
        with np.errstate(all="ignore"):
            lengths = np.where(is_sound, length(ends[:, 1] - ends[:, 0]), 0).reshape(lines, -1)
        # A point that is given twice makes no segment, unless the line is that point alone.
        is_shown = lengths > 0
        is_shown[:, 0] |= is_sound.reshape(lines, -1)[:, 0] & ~is_shown.any(axis=1)
        along = np.cumsum(lengths, axis=1)
        fractions = np.stack([along - lengths, along], axis=-1) / (along[:, -1:, None] + 1e-30)
        return Tubes(
            ends,
            radii[..., 0],
            tints,
            is_shown.ravel(),
            fractions=fractions.reshape(-1, 2),
            neighbours=_neighbours(is_shown, self.closed),
        )


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Arrows(Primitives):
    """Arrows from (n, 3) `starts`, along (n, 3) `vectors`. Either may be one row, for all.

    `radius` is that of the shaft; an arrow that is too short for it is made thinner. It and
    `colors` are for each arrow, or for all. Any of the four may be a `Series`.
    """

    starts: Varying
    vectors: Varying
    radius: Varying
    colors: Varying | None

    def __init__(
        self, starts: Given, vectors: Given, radius: Given = 0.01, colors: Given | None = None
    ) -> None:
        checks.store(self, starts=(starts, varying(data.vectors)))
        count = len(first_frame(self.starts))
        as_many = partial(data.vectors, count=count if count > 1 else None)
        checks.store(self, vectors=(vectors, varying(as_many)))
        count = max(count, len(first_frame(self.vectors)))
        _store_looks(self, radius, colors, [(_counted(count, MAX_TUBES // 2, "Arrows", "arrows"),)])

    @property
    def data(self) -> Data:
        return Data((self.starts, self.vectors, self.radius, self.colors))

    @np.errstate(all="ignore")  # what is not finite is not shown
    def tubes(self, *arrays: Any) -> Tubes:
        """A shaft and a head for each."""
        starts, vectors, radius, colors = arrays
        starts, vectors = np.broadcast_arrays(starts, vectors)
        lengths, tints = length(vectors), _WHITE if colors is None else colors
        shaft = np.minimum(radius, lengths / (2 * _HEAD_LENGTH))
        is_shown = is_finite(starts, vectors, shaft[:, None], tints) & (shaft > 0)
        neck, ones = 1 - _HEAD_LENGTH * shaft / lengths, np.ones(len(starts))
        fractions = np.stack([0 * ones, neck, neck, ones], axis=1)
        ends = starts[:, None] + fractions[..., None] * vectors[:, None]
        tints = np.broadcast_to(tints[..., None, :], (len(starts), 4, tints.shape[-1]))
        return Tubes(
            ends.reshape(-1, 2, 3),
            np.outer(shaft, (1, 1, _HEAD_RADIUS, 0)).reshape(-1, 2),
            tints.reshape(2 * len(starts), 2, -1),
            is_shown.repeat(2),
            fractions=fractions.reshape(-1, 2),
            has_flat_ends=True,
        )


def _counted(count: int, most: int, shape: str, things: str) -> int:
    if count > most:
        raise SceneError(f"{shape} can have {most:,} {things}, got {count:,}.")
    return count


def _store_looks(shape: Primitives, radius: Any, colors: Any, shapes: list[Any]) -> None:
    checks.store(
        shape,
        radius=(radius, varying(partial(data.radii, shapes=shapes))),
        colors=(colors, partial(data.checked_colors, shapes)),
    )
    shape._check_something_shows()


def _polylines(given: Any, what: str) -> Array:
    def fits(shape: tuple[int, ...]) -> bool:
        return len(shape) in (2, 3) and shape[-1] == 3 and shape[-2] > 1

    wanted = "an (n, 3) array of two or more points, or (k, n, 3) for many lines"
    points = data.numbers(_evened(given), what, wanted, fits)
    return points.reshape(-1, *points.shape[-2:])


def _evened(given: Any) -> Any:
    """A list of arrays of different lengths as one array, by repeating the last row of each."""
    if not isinstance(given, list | tuple):
        return given
    counts = {len(part) if isinstance(part, list | tuple) or np.ndim(part) else 0 for part in given}
    if len(counts) < 2 or 0 in counts:
        return given
    _counted(
        len(given) * (max(counts) - 1), MAX_TUBES, "Lines, each as long as the longest,", "segments"
    )
    return [[*part, *[part[-1]] * (max(counts) - len(part))] for part in given]


def _neighbours(is_shown: Array, is_closed: bool) -> Array:
    """For each segment: how far off in the list are the one before and the one after it."""
    offsets = np.zeros((*is_shown.shape, 2), np.float32)
    offsets[:, 1:, 0], offsets[:, :-1, 1] = -1.0 * is_shown[:, :-1], is_shown[:, 1:]
    if is_closed:
        last = is_shown.shape[1] - 1
        offsets[:, 0, 0], offsets[:, -1, 1] = last * is_shown[:, -1], -last * is_shown[:, 0]
    return offsets.reshape(-1, 2)
