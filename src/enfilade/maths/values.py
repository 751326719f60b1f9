"""The inputs that a scene is a function of: the time, the visitor, sliders and variables.

Each is a named leaf of the expression graph. Its value is supplied for each frame, as a shader's
uniform is, so changing one recompiles nothing.
"""

import math
import numbers
from collections.abc import Sequence

from enfilade.errors import SceneError, suggest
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


class Choice(Slider):
    """A slider with named stops, shown as a menu. It is the number of one of its `labels`, from 0.

    Its `value`, here or in `values=`, is that number or the label itself.
    """

    __slots__ = ()

    def __init__(self, name: str, labels: Sequence[str], value: int | str = 0) -> None:
        _check_name(name, "Choice")
        labels = tuple(labels) if isinstance(labels, list | tuple) else ()
        if len(labels) < 2 or not all(isinstance(label, str) for label in labels):
            raise SceneError(f"Choice {name!r} needs a list of two or more labels, each some text.")
        start = float(chosen_number(value, labels, name))
        Expr.__init__(self, "input", (), 1, Input(name, start, 0.0, len(labels) - 1.0, labels))


def chosen_number(value: object, labels: Sequence[str], name: str) -> int:
    """The place among a choice's labels that a label or a whole number stands for."""
    if isinstance(value, str) and value in labels:
        return labels.index(value)
    if isinstance(value, numbers.Real) and value in range(len(labels)):
        return round(float(value))
    raise SceneError(
        f"Choice {name!r} takes a label, or a number from 0 to {len(labels) - 1}, got {value!r}. "
        + suggest(str(value), labels)
    )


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
