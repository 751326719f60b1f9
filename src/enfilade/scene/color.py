"""Colour spaces: decoding sRGB to linear light on the way in, and displays on the way out.

All rendering is in linear light. A display is a tone mapping curve followed by an encoding, and
takes that light to the values that a screen is sent.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths.colors import linear_from_srgb, parse_color
from enfilade.maths.expression import Expr, Value
from enfilade.scene.checks import Numbers

Color: TypeAlias = Value

_LINEAR = Numbers('a colour: a grey, (r, g, b) from 0 up, "#rrggbb" or a name', (1, 3), low=0)
_BYTE, _WORD = np.dtype(np.uint8), np.dtype(np.uint16)
DIELECTRIC_REFLECTANCE = 0.04  # of plastic, paint or glass, seen head on
BRIGHTEST_LIGHT = 8  # whole numbers up to this are taken as light, and not as levels near black


def color(value: Any, what: str, on_surface: bool = False) -> Any:
    """The check for a colour. Text and an image's pixel are sRGB; other numbers are linear."""
    parts = value if isinstance(value, tuple | list) else [value]
    if {getattr(part, "dtype", None) for part in parts} in ({_BYTE}, {_WORD}):
        value = as_light(np.array(value))
    if not isinstance(value, str):
        return replace(_LINEAR, on_surface=on_surface)(value, what)
    try:
        return tuple(parse_color(value).tolist())
    except SceneError as error:
        raise SceneError(f"{what}: {error}") from None


def white_level(colors: Array, max_light: int = BRIGHTEST_LIGHT) -> int | None:
    """The number that stands for white in an array of sRGB levels; None if it holds light.

    As in Pillow and Matplotlib, integers are levels. But NumPy also makes integers of [(1, 0, 0)],
    so in the wider types only a range that looks like 0 to 255 is taken so.
    """
    if colors.dtype.kind == "u" and colors.itemsize <= 2:
        return 256**colors.itemsize - 1
    is_whole = colors.dtype.kind in "iu" and colors.size
    return 255 if is_whole and colors.min() >= 0 and max_light < colors.max() <= 255 else None


def as_light(colors: Array) -> Array:
    """An array of colours in linear light, whichever way it holds them."""
    if (white := white_level(colors)) is None:
        return colors
    return _light_of_levels(white)[colors]


def srgb_levels(light: Array) -> Array:
    """Linear light as the nearest 8-bit sRGB levels."""
    return _nearest_levels()[(light.clip(0, 1) * 65535).astype(np.uint16)]


@cache
def _light_of_levels(white: int) -> Array:
    """A lookup table for decoding: the linear light of each sRGB level from 0 to `white`."""
    return linear_from_srgb(np.arange(white + 1) / white).astype(np.float32)


@cache
def _nearest_levels() -> Array:
    """A lookup table for encoding: the sRGB level for each of 65,536 even steps of light."""
    light = _light_of_levels(255)
    return np.searchsorted((light[1:] + light[:-1]) / 2, np.arange(65536) / 65535).astype(np.uint8)


def encoded_srgb(light: Array) -> Array:
    """sRGB's transfer function, rounded to 8 bits, by tables. What is not a number is black.

    A float's top 17 bits name a span of light so narrow that at most one level begins within it.
    """
    light = np.fmax(light, 0, dtype=np.float32)
    span_levels, starts = srgb_tables()
    levels = span_levels.take(light.view(np.int32) >> 15, mode="clip")
    return np.asarray(levels + (light >= starts.take(levels)))


@cache
def srgb_tables() -> tuple[Array, Array]:
    """The level at which each span up to white begins; and the light at which each level ends."""
    starts = np.append(linear_from_srgb((np.arange(255) + 0.5) / 255), [np.nan]).astype(np.float32)
    lows = np.arange(0, np.float32(1).view(np.int32) + 1, 1 << 15, dtype=np.int32).view(np.float32)
    return np.searchsorted(starts, lows, side="right").astype(np.uint8), starts


def _srgb(light: Expr) -> Expr:
    """sRGB's transfer function (IEC 61966-2-1). Light beyond white is clipped."""
    light = maths.clamp(light)
    return maths.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def _aces(light: Expr) -> Expr:
    """Krzysztof Narkowicz's fit to the ACES curve, exposed so that mid grey stays mid grey."""
    x = 0.72 * light
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)


def _filmic(light: Expr) -> Expr:
    """That curve for colours: dim ones keep their hue, and very bright ones burn out to white."""
    light = maths.clamp(light, 0, 1e4)
    peak = maths.max(*light)
    # As between the layers of a film, up to 4% of what is beyond white leaks to the other channels.
    excess = maths.max(peak - 1, 0)
    light = maths.mix(light, peak, 0.04 * (excess / (excess + 2)) ** 2)
    # The hue stays if the middle channel keeps its place between the other two. A bright colour
    # takes the curve in each channel instead, so that a flame goes white by way of yellow.
    darkest, curved = maths.min(*light), _aces(light)
    place = (light - darkest) / maths.max(peak - darkest, 1e-9)
    same_hue = maths.mix(maths.min(*curved), maths.max(*curved), place)
    return maths.mix(same_hue, curved, maths.smoothstep(1, 4, peak))


def _neutral(light: Expr) -> Expr:
    """Khronos's PBR Neutral (Lalish, 2024): under white light, a `Pbr` shows its own colour."""
    fresnel, knee, whitening = DIELECTRIC_REFLECTANCE, 0.76, 0.15
    # Take away the white that any dielectric reflects. A parabola eases that out towards black.
    light = maths.clamp(light, 0, 1e4)
    darkest = maths.min(*light, 2 * fresnel)
    light -= darkest - darkest * darkest / (4 * fresnel)
    # Above the knee, compress the brightest channel towards 1, and whiten by what it has lost.
    peak = maths.max(*light, knee)
    compressed = 1 - (1 - knee) ** 2 / (peak + 1 - 2 * knee)
    saturation = 1 / (whitening * (peak - compressed) + 1)
    return compressed * maths.mix(1, light / peak, saturation)


TONE_CURVES: dict[str, Callable[[Expr], Expr]] = {"neutral": _neutral, "filmic": _filmic}
# Each turns a colour in linear light into the values shown, from 0 to 1. They are expressions so
# that the window's shader and a saved picture use the very same formula.
DISPLAYS: dict[str, Callable[[Expr], Expr]] = {
    "srgb": _srgb,
    "neutral": lambda light: _srgb(_neutral(light)),
    "filmic": lambda light: _srgb(_filmic(light)),
    "raw": maths.clamp,
}
