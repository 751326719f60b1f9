"""A 2D scene whose things can be picked up, moved and turned."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.flat.scene import Beam, Object, Scene, Thing
from enfilade.maths.expression import Expr, Value, lift, with_inputs
from enfilade.maths.tape import evaluate
from enfilade.maths.values import Variable
from enfilade.sdf.parts import POINT

# The number of the thing that is held, and how far it has been moved and turned.
_HAND = Variable(" hand", (-1, 0, 0, 0))


class Arrangement:
    """The thing that is held follows a variable, so moving it compiles nothing."""

    def __init__(self, scene: Scene) -> None:
        self.original, self._things = scene, list(scene.things)
        self._held, self.shift, self.turn = -1, np.zeros(2), 0.0
        self.scene = self._movable()

    @property
    def values(self) -> dict[str, float]:
        return dict(zip(_HAND.names, (self._held, *self.shift.tolist(), self.turn), strict=True))

    def placing(self, moment: Mapping[str, Any]) -> Array:
        """x, y and the angle of the thing that is held."""
        thing = self.scene.things[self._held]
        return evaluate(maths.vec3(thing.position, thing.rotation), {**moment, **self.values})

    def grab(self, point: Array, reach: float, moment: Mapping[str, Any]) -> bool:
        """Hold the thing at a point, if there is one. An object comes before a beam."""
        now = {**moment, **self.values}
        gaps = [evaluate(gap_to(thing, lift(point)), now)[0] for thing in self.scene.things]
        near = [n for n, gap in enumerate(gaps) if gap < reach]
        if not near:
            return False
        held = min(near, key=lambda n: (isinstance(self._things[n], Beam), abs(gaps[n])))
        if held != self._held and (self.turn or self.shift.any()):
            self._things[self._held] = moved(self._things[self._held], self.shift, self.turn)
            self.shift, self.turn = np.zeros(2), 0.0
            self.scene = self._movable()
        self._held = held
        return True

    def _movable(self) -> Scene:
        changes = (
            maths.where(abs(_HAND.x - n) < 0.5, _HAND.yzw, 0) for n in range(len(self._things))
        )
        things = (moved(t, by.xy, by.z) for t, by in zip(self._things, changes, strict=True))
        return self.original.holding(things)


def moved(thing: Thing, shift: Value, turn: Value) -> Thing:
    position, rotation = maths.vec2(thing.position) + shift, lift(thing.rotation) + turn
    return replace(thing, position=position, rotation=rotation)


def gap_to(thing: Thing, point: Expr) -> Expr:
    """How far a point is from a thing; below zero inside an object."""
    own = maths.rotate(point - thing.position, -maths.radians(thing.rotation))
    if isinstance(thing, Object):
        inside = {POINT.data.name: maths.vec3(own / thing.scale, 0)}
        return with_inputs(thing.field.whole.distance, inside) * thing.scale
    if isinstance(thing, Beam):  # which can be held anywhere ahead of its slit
        along, span = maths.min(own.x, 0), thing.width
    else:
        along, span = own.x, thing.length
    return maths.length((along, maths.max(abs(own.y) - span / 2, 0)))
