"""The inputs that a scene is a function of: the time, the visitor, sliders and variables.

Each is a named leaf of the expression graph. Its value is supplied for each frame, as a shader's
uniform is, so changing one recompiles nothing.
"""

import math
import numbers

from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Input, Value, lift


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
        _check_name(name, "Slider")
        if not all(isinstance(n, numbers.Real) and math.isfinite(n) for n in (value, min, max)):
            raise SceneError(f"Slider {name!r} needs plain numbers for its value, min and max.")
        if not min <= value <= max or min == max:
            raise SceneError(
                f"Slider {name!r} needs min <= value <= max and min < max, "
                f"got value={value}, min={min}, max={max}."
            )
        super().__init__("input", (), 1, Input(name, float(value), float(min), float(max)))


class Variable(Expr):
    """A number or a vector that a `Key` changes in the window, and `values=` elsewhere."""

    __slots__ = ()

    def __init__(self, name: str, value: Value) -> None:
        _check_name(name, "Variable")
        if not (initial := lift(value)).is_constant:
            raise SceneError(f"Variable {name!r} must start at plain numbers, got {initial!r}.")
        defaults = zip(component_names(name, initial.size), initial.data.tolist(), strict=True)
        parts = [Input(part, number, -math.inf, math.inf) for part, number in defaults]
        if initial.size == 1:
            super().__init__("input", (), 1, parts[0])
        else:
            components = tuple(Expr("input", (), 1, part) for part in parts)
            super().__init__(f"vec{initial.size}", components, initial.size)

    @property
    def names(self) -> list[str]:
        """The names of the inputs that are its components."""
        return [part.data.name for part in self.args or [self]]


def component_names(name: str, size: int) -> list[str]:
    return [name] if size == 1 else [f"{name}.{letter}" for letter in "xyzw"[:size]]


def _check_name(name: str, kind: str) -> None:
    if not isinstance(name, str) or not name.strip():
        raise SceneError(f"A {kind}'s name comes first and is some text, got {name!r}.")
    is_taken = name in ("time", "visitor") or name.startswith(("s.", "@"))
    if is_taken or (kind == "Variable" and name == "s"):  # whose components would be s.x and so on
        raise SceneError(f"The name {name!r} is taken by Enfilade. Give the {kind} another.")
