"""Colours on the way in (sRGB to linear light) and on the way out (the displays)."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from enfilade import maths
from enfilade.errors import SceneError
from enfilade.maths.colors import parse_color
from enfilade.maths.expression import Expr, Value
from enfilade.scene.checks import Numbers

Color: TypeAlias = Value

_LINEAR = Numbers('a colour: a grey, (r, g, b) from 0 up, "#rrggbb" or a name', (1, 3), low=0)


def color(value: Any, what: str, on_surface: bool = False) -> Any:
    """The check for a colour. Text is sRGB; numbers are already linear."""
    if not isinstance(value, str):
        return replace(_LINEAR, on_surface=on_surface)(value, what)
    try:
        return tuple(parse_color(value).tolist())
    except SceneError as error:
        raise SceneError(f"{what}: {error}") from None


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
