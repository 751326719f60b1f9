"""Fog: a uniform medium that hides what is far away behind a colour of its own.

This is the description, checked as it is made. `shading/wgsl/fog.wgsl` has the formula.
"""

from collections.abc import Callable
from dataclasses import dataclass

from enfilade.maths.expression import Expr, Scalar
from enfilade.maths.values import symbol
from enfilade.scene import checks
from enfilade.scene.color import Color, color


@dataclass(frozen=True, eq=False, init=False)
class Fog:
    """Of the light from a thing `distance` metres away, 1/e is left; `color` makes up the rest.

    `color` may be a function from a unit direction to a colour. It is what shows in place of the
    background, which is endlessly far away. Fog dims only lines of sight, and not the lighting.
    """

    color: Color
    distance: Scalar

    def __init__(self, color: Color | Callable[[Expr], Color], distance: Scalar) -> None:
        checks.store(self, color=(color, _color_by_direction), distance=(distance, checks.length))


def _color_by_direction(value: object, what: str) -> Color:
    return color(value(symbol("@direction", 3)) if callable(value) else value, what)
