"""A scene's own key bindings, and the crosshair that they may aim with.

A `Key` maps variables to expressions for their new values. It is data and not a callback, so the
window and the web page can both run it.
"""

from collections.abc import Mapping
from dataclasses import InitVar, dataclass, field
from typing import Any, NamedTuple

from enfilade import maths
from enfilade.errors import SceneError
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Value, describe_size, lift
from enfilade.maths.values import Variable, symbol
from enfilade.scene import checks

ARROWS = ("up", "down", "left", "right")
FREE_KEYS = (*"bcgijklnuvxyz", "enter", *ARROWS)  # the window uses the others
AIMED = "@crosshair."


class Crosshair(NamedTuple):
    """The nearest still surface in the middle of the view, at the moment that a key is pressed."""

    position: Expr
    rotation: Expr  # that turns +z away from it, with +y as upright as it can be
    clearance: Expr  # to the next obstacle along the surface: left, down, right and up

    @property
    def normal(self) -> Expr:
        return matrices.rotated_axes(self.rotation)[2]

    def has_room(self, size: Value) -> Expr:
        """Whether a rectangle of this size fits between those obstacles."""
        return maths.min(*(self.clearance.xy + self.clearance.zw >= maths.vec2(size)))

    def fitting(self, size: Value) -> Expr:
        """The nearest position at which a rectangle of this size is clear of those obstacles."""
        half = maths.vec2(size) / 2
        least, most = half - self.clearance.xy, self.clearance.zw - half
        shift = maths.where(least < most, maths.clamp(0, least, most), (least + most) / 2)
        turn = matrices.placement(degrees=self.rotation)
        return self.position + matrices.transform_vector(turn, maths.vec3(shift, 0))


_SIZES = {"position": 3, "rotation": 3, "clearance": 4}
crosshair = Crosshair(**{name: symbol(AIMED + name, size) for name, size in _SIZES.items()})


@dataclass(frozen=True, eq=False)
class Key:
    """While the visitor is in this scene, pressing `key` gives each variable a new value.

    The values may use the variables themselves, and the `crosshair`. `help` says what it does.
    """

    key: str
    changes: InitVar[Mapping[Any, Value]]
    help: str = ""
    variables: tuple[Variable, ...] = field(init=False, repr=False)
    values: tuple[Expr, ...] = field(init=False, repr=False)

    def __post_init__(self, changes: Mapping[Variable, Value]) -> None:
        checks.validate(self, key=_free_key, help=checks.text)
        if not (isinstance(changes, Mapping) and changes):
            raise SceneError(f"Key takes {{variable: new value}}, got {checks.shown(changes)}.")
        values = []
        for variable, value in changes.items():
            checks.instance(Variable, "a Variable")(variable, "What a Key changes")
            fits = checks.Numbers(describe_size(variable.size), (variable.size,))
            values.append(lift(fits(value, f"The value that key {self.key!r} gives")))
        self.__dict__.update(variables=tuple(changes), values=tuple(values))

    @property
    def is_aimed(self) -> bool:
        return any(given.name.startswith(AIMED) for value in self.values for given in value.inputs)


def _free_key(value: Any, what: str) -> str:
    if not isinstance(value, str) or value.lower() not in FREE_KEYS:
        raise SceneError(
            f"{what} cannot be {checks.shown(value)}. The window leaves these free: "
            f"{', '.join(FREE_KEYS)}."
        )
    return value.lower()
