"""Values for the inputs of expressions: at one moment, or at a sample of all moments.

Some choices must hold in every frame, such as a camera's framing or a shadow map's extent. They are
made by evaluating the scene at a low-discrepancy sequence of times and at the ends of its sliders.
A *setting* is a slider or a variable, and a *moment* is a value for every input.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError, suggest
from enfilade.maths.expression import Expr, Input
from enfilade.maths.table import Table
from enfilade.maths.values import Slider, Variable, chosen_number, component_names
from enfilade.scene import checks

# Spaced by the golden ratio, so that no period of a scene's motion hides between them.
SOON = [0.0, *(12 * (np.arange(1, 24) * 0.618034 % 1)).tolist()]
LATER = [20.0 * 1.618034**step for step in range(12)]  # up to an hour
_MAX_SAMPLES = 500_000


def setting_values(settings: Iterable[Input], changes: Mapping[Any, Any]) -> dict[str, float]:
    """The value of every slider and variable: its default, or what `changes` gives it."""
    known = {setting.name: setting for setting in settings}
    values = {name: setting.default or 0.0 for name, setting in known.items()}
    for given, value in changes.items():
        name = given
        if isinstance(given, Slider | Variable):
            name = given.args[0].data.name.removesuffix(".x") if given.args else given.data.name
        if name not in known and (parts := [n for n in component_names(name, 4) if n in known]):
            vector = checks.Numbers(f"{len(parts)} numbers", (len(parts),), fixed=True)
            values |= zip(parts, vector(value, f"Variable {name!r}"), strict=True)
            continue
        if name not in known:
            whole = (n if known[n].is_slider else re.sub(r"\.[xyzw]$", "", n) for n in known)
            hint = suggest(name, dict.fromkeys(whole)) if known else "There are none."
            raise SceneError(f"There is no slider or variable named {name!r}. {hint}")
        _, _, low, high, labels = known[name]
        if labels:
            values[name] = float(chosen_number(value, labels, name))
            continue
        kind, wanted = "Variable", "a number"
        if known[name].is_slider:
            kind, wanted = "Slider", f"from {low:g} to {high:g}"
        within = checks.Numbers(wanted, low=low, high=high, fixed=True)
        values[name] = within(value, f"{kind} {name!r}")
    return values


def settings_in(expressions: Iterable[Expr]) -> list[Input]:
    inputs = frozenset().union(*{value.inputs for value in expressions})
    return sorted(given for given in inputs if given.default is not None)


def values_at(
    expressions: Iterable[Expr], time: float = 0.0, changes: Mapping[str, float] | None = None
) -> dict[str, Any]:
    """Inputs for expressions that are in no scene yet. The visitor is at the origin."""
    settings = setting_values(settings_in(expressions), changes or {})
    return settings | {"time": time, "visitor": (0, 0, 0)}


def depend_on_time(expressions: Iterable[Expr]) -> bool:
    return any(given.name == "time" for value in expressions for given in value.inputs)


def moments_for(*expressions: Expr) -> list[dict[str, Any]]:
    """A few sets of inputs that span what some expressions do: times, and the sliders' ends."""
    start = values_at(expressions)
    sliders = [setting for setting in settings_in(expressions) if setting.is_slider]
    is_timed = depend_on_time(expressions)
    times = SOON[:10] if is_timed else SOON[:1]
    moments = [start | {"time": time} for time in times]
    for ends in ({s.name: s.min for s in sliders}, {s.name: s.max for s in sliders}):
        moments += [start | {name: value} for name, value in ends.items()]
        if len(ends) > 1 or (ends and is_timed):  # also all at once, at one of the times
            moments.append(moments[len(moments) % len(times)] | ends)
    return moments


def sample(values: Sequence[Expr], moments: Sequence[dict[str, Any]]) -> Array:
    """(moments, values, size): vec4s or matrices at each moment, or at one if none changes."""
    return Sampler(values).at(moments)


class Sampler:
    """For sampling the same values many times, since to compile them takes longer than that."""

    def __init__(self, values: Sequence[Expr]) -> None:
        self._table, self._shape = Table.of(values), (len(values), values[0].size if values else 4)

    def at(self, moments: Sequence[dict[str, Any]]) -> Array:
        stride = 1 + self._shape[0] * len(moments) // _MAX_SAMPLES
        used = moments[::stride] if self._table.families else moments[:1]
        return self._table.evaluate_each(used).reshape(len(used), *self._shape)
