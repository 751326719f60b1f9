"""The values that a scene is a function of."""

import math
import numbers

from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Input


def symbol(name: str, size: int) -> Expr:
    """A named input, which whoever evaluates the expression supplies."""
    return Expr("input", (), size, Input(name))


time = symbol("time", 1)
"""Seconds since the scene began."""

visitor = symbol("visitor", 3)
"""Where the viewer's eye is, in metres."""


class Slider(Expr):
    """A number that the visitor can change in the window, and `--set` or `values=` elsewhere."""

    __slots__ = ()

    def __init__(self, name: str, value: float, *, min: float, max: float) -> None:
        if not isinstance(name, str) or not name.strip():
            raise SceneError(f"A Slider's name comes first and is some text, got {name!r}.")
        if name in ("time", "visitor") or name.startswith(("s.", "@")):
            raise SceneError(f"The name {name!r} is taken by Enfilade. Give the Slider another.")
        if not all(isinstance(n, numbers.Real) and math.isfinite(n) for n in (value, min, max)):
            raise SceneError(f"Slider {name!r} needs plain numbers for its value, min and max.")
        if not min <= value <= max or min == max:
            raise SceneError(
                f"Slider {name!r} needs min <= value <= max and min < max, "
                f"got value={value}, min={min}, max={max}."
            )
        super().__init__("input", (), 1, Input(name, float(value), float(min), float(max)))
