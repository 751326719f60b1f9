"""Screen effects: a user's function that gives each pixel a new colour, after any renderer.

The function is called once, on the symbols of `PIXEL`, and the scene keeps the expression that it
returns. `post.effect` makes that an image pass.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from enfilade import maths
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr
from enfilade.maths.values import symbol
from enfilade.scene import checks
from enfilade.scene.color import Color, color


class Pixel(NamedTuple):
    """A pixel as an effect sees it."""

    color: Expr  # the linear light that the renderer found
    uv: Expr  # from (0, 0) at the bottom left of the picture to (1, 1)
    size: Expr  # of the picture, in pixels
    direction: Expr  # in which it looks, in the scene's own space


_SIZES = {"color": 3, "uv": 2, "size": 2, "direction": 3}
PIXEL = Pixel(**{name: symbol(f"@pixel_{name}", size) for name, size in _SIZES.items()})
Effect: TypeAlias = Callable[[Pixel], Color]


def checked_effect(effect: Any, what: str) -> Expr | None:
    if effect is None or (isinstance(effect, Expr) and effect.size == 3):
        return effect
    if not callable(effect):
        raise SceneError(f"{what} must be a function of a pixel, got {checks.shown(effect)}.")
    return maths.vec3(color(effect(PIXEL), f"What the function for {what} returns"))
