"""Users' arrays, checked: each is a read-only copy, or else a `Series` of such copies.

A shape that is made of arrays keeps them in a `Data`, which gives them all at one time, or at a
sample of times. NaN is allowed in them, and hides what it belongs to.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr
from enfilade.maths.values import time
from enfilade.scene import checks
from enfilade.scene.color import as_light, color, white_level
from enfilade.scene.mesh import Shape
from enfilade.scene.series import Series

Given: TypeAlias = ArrayLike | Series
Varying: TypeAlias = Array | Series
LARGEST = 1e30  # a number beyond this counts as not finite, since float32 could not square it


@dataclass(frozen=True)
class Data:
    """Some arrays that belong together. None stands for one that was left out."""

    arrays: tuple[Varying | None, ...]

    @property
    def series(self) -> list[Series]:
        return [each for each in self.arrays if isinstance(each, Series)]

    @property
    def may_stray(self) -> bool:
        """Whether there are frames that `samples` does not have."""
        timings = {(each.fps, each.length) for each in self.series}
        return len(timings) > 1 or not all(each.is_sampled_whole for each in self.series)

    def numbers_at(self, values: Mapping[str, Any]) -> list[int]:
        return [each.number_at(values["time"]) for each in self.series]

    def at(self, values: Mapping[str, Any]) -> list[Any]:
        return [a.at(values["time"]) if isinstance(a, Series) else a for a in self.arrays]

    def samples(self) -> list[list[Any]]:
        """The arrays at some early times. The first is at time 0."""
        frames = [list(a.sample.values()) if isinstance(a, Series) else [a] for a in self.arrays]
        count = max(map(len, frames))
        return [[each[n * len(each) // count] for each in frames] for n in range(count)]


class DataShape(Shape):
    """A shape that is made of arrays, any of which may be a `Series`."""

    @property
    def data(self) -> Data:
        raise NotImplementedError

    @property
    def may_stray(self) -> bool:
        return self.data.may_stray

    def expressions(self) -> list[Expr]:
        return [time] if self.data.series else []

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of shape {first_frame(self.data.arrays[0]).shape}>"


def varying(check: Callable[[Any, str], Array]) -> checks.Check:
    """The check for an array or a `Series`, from the check for one array."""

    def checked(given: Any, what: str) -> Varying:
        if not isinstance(given, Series):
            return _frozen(check(given, what))
        first = check(given.at(0), f"Each frame of {what}")
        return given.map(partial(_checked_frame, check, what, first.shape))

    return checked


def _checked_frame(check: checks.Check, what: str, shape: Sequence[int], frame: Any) -> Array:
    array = check(frame, what)
    if array.shape != shape:
        raise SceneError(
            f"{what} has the shape {array.shape}, but began as {shape}. If the count must change, "
            "make the array as long as it will ever be, and fill the unused rows with NaN."
        )
    return _frozen(array)


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array


def first_frame(array: Any) -> Array:
    return array.source.frame(0) if isinstance(array, Series) else array


def numbers(given: Any, what: str, wanted: str, fits: Callable[[Any], bool]) -> Array:
    """A copy as floats, if its shape `fits`. What a masked array hides becomes NaN."""
    if isinstance(given, Expr):
        raise SceneError(
            f"{what} cannot be an expression. For an array that changes, use a Series."
        )
    try:
        array = np.ma.asarray(given) if np.ma.isMaskedArray(given) else np.asarray(given)
    except (TypeError, ValueError):
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise SceneError(f"{what} must be {wanted}, got {checks.shown(given)}.")
    if not (fits(array.shape) and array.size):
        is_turned = array.ndim == 2 and array.size and fits(array.shape[::-1])
        hint = " Transpose it, with .T." if is_turned else ""
        raise SceneError(f"{what} must be {wanted}, got shape {array.shape}.{hint}")
    return np.ma.filled(array.astype(np.float32 if array.dtype == np.float32 else float), np.nan)


def vectors(given: Any, what: str, count: int | None = None) -> Array:
    """(n, 3). One vector alone is a single row."""
    wanted = f"an ({count or 'n'}, 3) array"

    def fits(shape: tuple[int, ...]) -> bool:
        return shape == (3,) or (shape[1:] == (3,) and count in (None, shape[0]))

    return numbers(given, what, wanted, fits).reshape(-1, 3)


def radii(given: Any, what: str, shapes: Sequence[tuple[int, ...]]) -> Array:
    wanted = f"a number, or an array of shape {shapes[0]}"
    array = numbers(given, what, wanted, lambda shape: shape in ((), *shapes))
    if (array < 0).any() or (array.ndim == 0 and not 0 < array < LARGEST):
        raise SceneError(f"{what} must be positive, got {np.fmin.reduce(array, axis=None):g}.")
    return array


def rgba(given: Any, what: str, shapes: Sequence[tuple[int, ...]]) -> Array:
    """Linear colours with three or four channels: one for all, or an array of one of the shapes."""
    texts = [given] if isinstance(given, str) else given
    if isinstance(texts, list | tuple) and texts and all(isinstance(t, str) for t in texts):
        parsed = {text: color(text, what) for text in set(texts)}
        given = parsed[given] if isinstance(given, str) else [parsed[text] for text in texts]
    wanted = f"a colour, or an array of shape {(*shapes[0], 3)} such as colormap(values) gives"

    def fits(shape: tuple[int, ...]) -> bool:
        return shape[-1:] in ((3,), (4,)) and shape[:-1] in ((), *shapes)

    light, levels = numbers(given, what, wanted, fits).astype(np.float32), np.asarray(given)
    if white := white_level(levels):
        light[..., :3], light[..., 3:] = as_light(levels)[..., :3], light[..., 3:] / white
    return light


def checked_colors(shapes: Sequence[tuple[int, ...]], given: Any, what: str) -> Varying | None:
    """They keep a fourth channel only if some are not opaque, or may come not to be."""
    if given is None:
        return None
    found = varying(partial(rgba, shapes=shapes))(given, what)
    if channels(found) == 3 or (frames := Data((found,))).may_stray:
        return found
    if any((each[..., 3] != 1).any() for (each,) in frames.samples()):
        return found
    return found.map(_without_alpha) if isinstance(found, Series) else _without_alpha(found)


def _without_alpha(colors: Array) -> Array:
    return colors[..., :3]


def channels(colors: Varying | None) -> int:
    return 0 if colors is None else first_frame(colors).shape[-1]


def is_finite(*parts: Array) -> Array:
    """Whether all the numbers along the last axis of each part are."""
    found = np.ones((), bool)
    for part in parts:
        for column in np.moveaxis(part, -1, 0):  # NumPy is slow to reduce a short axis
            found = found & (np.abs(column) < LARGEST)
    return found
