"""Portals as the user writes them: pairs of openings, each of which leads out of the other.

An opening's size and place may be expressions, and so are the matrices that it gives. What becomes
of them is in the package `spaces`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from enfilade import maths
from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Input, Value, Vector, lift
from enfilade.maths.values import visitor
from enfilade.scene import checks

if TYPE_CHECKING:
    from enfilade.scene.scene import Scene

_SIZE = checks.positive("positive: its width and height in metres", (1, 2))
_HALF_TURN = matrices.placement(scale=(-1, 1, -1))


@dataclass(frozen=True, eq=False)
class Opening:
    """One end of a portal: a rectangle in xy that faces +z. From behind it does not exist.

    `room` is the scene that it stands in, or its name. Left out, that is the portal's own.
    """

    size: Value = (1.2, 2.2)
    position: Vector = (0.0, 0.0, 0.0)
    rotation: Vector = (0.0, 0.0, 0.0)
    room: Scene | str | None = None

    def __post_init__(self) -> None:
        checks.validate(self, size=_SIZE, position=checks.point, rotation=checks.angles, room=_room)
        if visitor.inputs <= self.inputs:
            raise SceneError("An Opening cannot depend on `visitor`, whom it moves.")

    @property
    def inputs(self) -> frozenset[Input]:
        """All that its size and its place depend on."""
        return lift(self.size).inputs | lift(self.position).inputs | lift(self.rotation).inputs

    @cached_property
    def half(self) -> Expr:
        """From its centre to its corner."""
        return maths.vec2(self.size) / 2

    @cached_property
    def room_from_opening(self) -> Expr:
        return matrices.placement(self.position, self.rotation)

    @cached_property
    def opening_from_room(self) -> Expr:
        back = -lift(self.rotation)
        turns = (back * axis for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
        return matrices.compose(
            *(matrices.placement(degrees=turn) for turn in turns),
            matrices.placement(-lift(self.position)),
        )

    def leading_to(self, exit: Opening) -> Expr:
        """The matrix that takes what is behind this opening to the front of the exit."""
        growth = matrices.placement(scale=exit.half.y / maths.max(self.half.y, 1e-12))
        return matrices.compose(exit.room_from_opening, growth, _HALF_TURN, self.opening_from_room)


@dataclass(frozen=True, eq=False)
class Portal:
    """What enters the front of one opening leaves the front of the other, scaled by their sizes."""

    a: Opening
    b: Opening

    def __post_init__(self) -> None:
        for end in (self.a, self.b):
            checks.instance(Opening, "an Opening(size, position, rotation)")(end, "A Portal's end")
        if self.a.half.is_constant and self.b.half.is_constant:
            check_same_shape(self.a.half.data, self.b.half.data)


def check_same_shape(half: Array, other: Array) -> None:
    if abs(half[0] * other[1] / (half[1] * other[0]) - 1) > 0.01:
        sizes = " and ".join("{:g}×{:g}".format(*2 * end) for end in (half, other))
        raise SceneError(
            f"A Portal's openings must have the same shape, got {sizes}. "
            "One may be larger, by the same factor in width and height."
        )


def _room(value: Any, what: str) -> Any:
    from enfilade.scene.scene import Scene  # which holds portals

    if value is None or isinstance(value, str | Scene):
        return value
    raise SceneError(f"{what} must be a scene or its name, got {checks.shown(value)}.")
