"""Colours on the way in (sRGB to linear light) and on the way out (the displays)."""

import difflib
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from PIL import ImageColor

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, Vector
from enfilade.scene.checks import Numbers

Color: TypeAlias = Scalar | Vector | str

_LINEAR = Numbers('a colour: a grey, (r, g, b) from 0 up, "#rrggbb" or a name', (1, 3), low=0)


def linear_from_srgb(encoded: Array) -> Array:
    """Decode sRGB values from 0 to 1 (IEC 61966-2-1)."""
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def color(value: Any, what: str, on_surface: bool = False) -> Any:
    """The check for a colour. Text is sRGB; numbers are already linear."""
    if not isinstance(value, str):
        return replace(_LINEAR, on_surface=on_surface)(value, what)
    try:
        channels = ImageColor.getrgb(value.replace(" ", ""))
    except ValueError:
        nearest = difflib.get_close_matches(value.lower(), list(ImageColor.colormap), n=1)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else 'Give "#rrggbb" or a CSS name.'
        raise SceneError(f"{what}: {value!r} is not a colour. {hint}") from None
    if len(channels) == 4:
        raise SceneError(f"{what}: {value!r} has an alpha. Give that as a material's opacity.")
    return tuple(linear_from_srgb(np.array(channels) / 255).tolist())


def _srgb(light: Expr) -> Expr:
    light = maths.clamp(light)
    return maths.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def _filmic(light: Expr) -> Expr:
    """Krzysztof Narkowicz's fit to the ACES curve, exposed so that mid grey stays mid grey."""
    x = 0.72 * maths.clamp(light, 0, 1e4)
    return _srgb(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14))


# Each turns linear light into the value shown, from 0 to 1, one channel at a time. They are
# expressions so that the window's shader and a saved picture use the very same formula.
DISPLAYS: dict[str, Callable[[Expr], Expr]] = {"srgb": _srgb, "filmic": _filmic, "raw": maths.clamp}
