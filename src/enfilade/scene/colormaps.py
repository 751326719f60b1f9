"""Colour maps: numbers go in, and colours in linear light come out.

The maps are those of the `cmap` library, which has Matplotlib's, ColorBrewer's, Crameri's and more.
Each is a table of colours that share a range equally. Arrays, expressions and a `ColorBar` all read
the same table in the same way, so one number is one colour everywhere.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import SceneError, suggest
from enfilade.maths.colors import linear_from_srgb
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.scene import checks
from enfilade.scene.color import Color, color, encoded_srgb
from enfilade.scene.series import Series

MISSING = 0.32  # the grey of a value that is not a number
_LEVELS = 256  # in the table of a continuous map, as in Matplotlib
_WELL_KNOWN = ("viridis", "magma", "inferno", "plasma", "cividis", "turbo", "coolwarm", "RdBu")
_END = checks.Numbers("a finite number", on_surface=True)

Name: TypeAlias = str | Sequence[Color]
Range: TypeAlias = Sequence[Scalar | None] | Array


@overload
def colormap(values: Series, name: Name = "viridis", range: Range | None = None) -> Series: ...
@overload
def colormap(values: Expr, name: Name = "viridis", range: Range | None = None) -> Expr: ...
@overload
def colormap(values: ArrayLike, name: Name = "viridis", range: Range | None = None) -> Array: ...
def colormap(values: Any, name: Name = "viridis", range: Range | None = None) -> Any:
    """The colour of each value: for an array, one more axis of 3; or an expression, or a `Series`.

    `name` is one of Matplotlib's or the `cmap` library's, with "_r" after it to reverse it; or a
    list of colours to blend. `range` is the values at the map's two ends. An end that is left out
    is the array's least or greatest, or for an expression 0 or 1. A series has one range for all
    its frames, which is taken from a sample of them. NaN is grey.
    """
    table, ends = color_table(name), _ends(range)
    if isinstance(values, Expr):
        return _of_expression(values, table, ends)
    if any(isinstance(end, Expr) for end in ends):
        if not isinstance(values, int | float):
            raise SceneError("The range of a colormap of an array must be plain numbers.")
        return _of_expression(lift(values), table, ends)
    if isinstance(values, Series):
        frames = values.sample.values() if None in ends else ()
        spans = np.array([_span(_numbers(frame)) for frame in frames])
        return values.map(partial(_of_array, table, *_filled_in(ends, spans)))
    numbers = _numbers(values)
    return _of_array(table, *_filled_in(ends, numbers), numbers)


def _of_array(table: Array, low: float, high: float, values: Any) -> Array:
    numbers = _numbers(values)
    with np.errstate(all="ignore"):
        # Far from zero, as a date is, the subtraction needs all the digits that the values have.
        rows = np.subtract(numbers, low, out=np.empty(numbers.shape, numbers.dtype))
        rows *= len(table) / (high - low)
    np.clip(rows, 0, len(table) - 1, out=rows)
    np.fmin(rows, len(table), out=rows)  # which sends NaN to one more row
    colors = np.vstack([table, [MISSING] * 3]).astype(np.float32)
    return np.asarray(colors.take(rows.astype(np.intp), axis=0))


def _of_expression(value: Expr, table: Array, ends: Sequence[Any]) -> Expr:
    if value.size != 1:
        raise SceneError(f"colormap takes a number, got {value!r}. Pick one, as in s.position.y.")
    low, high = (usual if end is None else end for end, usual in zip(ends, (0, 1), strict=True))
    if not isinstance(low, Expr) and not isinstance(high, Expr):
        low, high = widened(low, high)
    return maths.pick(table, (value - low) * (len(table) / lift(high - low)))


def _numbers(values: Any) -> Array:
    """As floats. What a masked array hides is NaN."""
    try:
        array = np.asanyarray(values)
    except (ValueError, SceneError):
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        hint = " Take their abs() or their angle." if array.dtype.kind == "c" else ""
        raise SceneError(
            f"colormap takes real numbers or one expression, got {checks.shown(values)}.{hint}"
        )
    array = array if array.dtype == np.float32 else array.astype(float, copy=False)
    return np.asarray(np.ma.filled(array, np.nan) if hasattr(array, "mask") else array)


def _ends(given: Any) -> Sequence[Any]:
    if given is None:
        return None, None
    given = given.tolist() if isinstance(given, np.ndarray) else given
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise SceneError(f"A colormap's range must be (low, high), got {checks.shown(given)}.")
    return [checks.optional(_END)(end, "Each end of a colormap's range") for end in given]


def _filled_in(ends: Sequence[Any], numbers: Array) -> tuple[float, float]:
    low, high = ends
    if low is None or high is None:
        least, greatest = np.nan_to_num(_span(numbers)).tolist()
        low = min(least, greatest if high is None else high) if low is None else low
        high = max(greatest, low) if high is None else high
    return widened(low, high)


def _span(numbers: Array) -> tuple[float, float]:
    """The least and the greatest of those that are finite, or NaN if none is."""
    span = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    if np.isfinite(span).all():
        return float(span[0]), float(span[1])
    finite = numbers[np.isfinite(numbers)]
    return _span(finite) if finite.size else (np.nan, np.nan)


def widened(low: float, high: float) -> tuple[float, float]:
    """A range that is not empty. Data that are all the same get the colour in the middle."""
    margin = 0.0 if low != high else abs(low) / 2 or 0.5
    return low - margin, high + margin


def color_table(name: Any) -> Array:
    """(n, 3): a map's colours in linear light."""
    if isinstance(name, str):
        return _named(name)
    if not isinstance(name, tuple | list | np.ndarray) or len(name) < 2:
        raise SceneError(
            'A colormap is a name, such as "viridis", or a list of two or more colours; '
            f"got {checks.shown(name)}."
        )
    stops = [maths.vec3(color(stop, "Each colour of a colormap")) for stop in name]
    if not all(stop.is_constant for stop in stops):
        raise SceneError("The colours of a colormap cannot be expressions.")
    # They are blended as they are displayed, in which equal steps look about equal.
    shown = encoded_srgb(np.array([stop.data for stop in stops])) / 255
    places, known = np.linspace(0, 1, _LEVELS), np.linspace(0, 1, len(stops))
    return linear_from_srgb(np.stack([np.interp(places, known, part) for part in shown.T], axis=1))


@lru_cache(maxsize=64)
def _named(name: str) -> Array:
    from cmap import Colormap

    catalog, forwards = Colormap.catalog(), name.removesuffix("_r")
    try:
        found = Colormap(catalog.resolve(forwards))  # by its full name, or the library would warn
    except KeyError:
        hint = suggest(forwards, sorted(catalog.short_keys()))
        hint = hint if hint.endswith("?") else f"Try {', '.join(_WELL_KNOWN)} or tab10."
        raise SceneError(f"There is no colormap {checks.shown(name)}. {hint}") from None
    count = found.num_colors if found.interpolation == "nearest" else _LEVELS
    shown = found.lut(count)
    # A map that fades out is shown over black.
    table = linear_from_srgb((shown[:, :3] * shown[:, 3:]).clip(0, 1))
    return table if name == forwards else table[::-1]
