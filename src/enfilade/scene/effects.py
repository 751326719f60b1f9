"""Screen effects: a user's function that gives each pixel a new colour, after any renderer.

The function is called once, on the symbols of `PIXEL`, and the scene keeps the expression that it
returns. `post.effect` makes that an image pass.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr
from enfilade.maths.tape import record
from enfilade.maths.values import symbol
from enfilade.scene import checks
from enfilade.scene.color import Color, color

_AT_ONCE = 1 << 13  # pixels, so that each step of the tape stays in the cache


class Pixel(NamedTuple):
    """A pixel as an effect sees it."""

    color: Expr  # the linear light that the renderer found
    uv: Expr  # from (0, 0) at the bottom left of the picture to (1, 1)
    size: Expr  # of the picture, in pixels
    direction: Expr  # in which it looks, in the scene's own space


PIXEL = Pixel(
    color=symbol("@pixel_color", 3),
    uv=symbol("@pixel_uv", 2),
    size=symbol("@pixel_size", 2),
    direction=symbol("@pixel_direction", 3),
)
Effect: TypeAlias = Callable[[Pixel], Color]


def checked_effect(effect: Any, what: str) -> Expr | None:
    if effect is None or (isinstance(effect, Expr) and effect.size == 3):
        return effect
    if not callable(effect):
        raise SceneError(f"{what} must be a function of a pixel, got {checks.shown(effect)}.")
    return maths.vec3(color(effect(PIXEL), f"What the function for {what} returns"))


def apply_effect(
    effect: Expr,
    light: Array,
    directions: Array,
    size: tuple[int, int],
    top: int,
    values: Mapping[str, Any],
) -> Array:
    """On some rows of a picture, from row `top` down."""
    width, height = size
    tape = record([effect])
    result = np.empty_like(light)
    across = (np.arange(width) + 0.5) / width
    step = _AT_ONCE // width + 1
    for first in range(0, len(light), step):
        rows = slice(first, first + step)
        up = 1 - (top + np.arange(len(light))[rows, None] + 0.5) / height
        pixel = light[rows], np.stack(np.broadcast_arrays(across, up), -1), size, directions[rows]
        given: dict[str, Any] = dict(zip((part.data.name for part in PIXEL), pixel, strict=True))
        result[rows] = np.nan_to_num(tape.run({**values, **given})[0]).clip(0, 1e30)
    return result
