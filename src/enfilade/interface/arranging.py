"""Picking, dragging and turning the things of a 2D scene, as expressions.

Each thing gets a variable for its offset: how far it has been moved and turned. An `Arrangement`
gives the statements that change those from the pointer, and a scene that follows them, so that
dragging compiles nothing. Picking takes the thing whose signed distance to the pointer is least.
"""

from collections.abc import Iterable, Mapping

from enfilade import flat, maths
from enfilade.flat.arranging import gap_to, moved
from enfilade.flat.things import Thing
from enfilade.interface import state
from enfilade.interface.state import Statement, assign
from enfilade.maths.expression import Expr, lift, with_inputs
from enfilade.maths.values import Variable
from enfilade.scene.scene import MAX_SETTINGS

_PICK_RADIUS = 12  # points


class Arrangement:
    def __init__(self, scene: flat.Scene, *, can_recompile: bool = True) -> None:
        """A shader has room for only so many offsets. On a page, any further things stay put."""
        self.original = scene
        self._capacity, count = (MAX_SETTINGS - len(scene.settings)) // 3, len(scene.things)
        if not (can_recompile and self._capacity):
            count = min(count, self._capacity)
        self._offsets = [Variable(f" thing {n}", (0, 0, 0)) for n in range(count)]
        self._things = _moved(scene.things, self._offsets)
        self.values = {name: 0.0 for offset in self._offsets for name in offset.names}
        placements = [maths.vec3(thing.position, thing.rotation) for thing in self._things]
        self.selected_placement = maths.pick(placements or [lift((0, 0, 0))], state.SELECTED)

        metres_per_point = scene.height / state.VIEW_HEIGHT
        point, delta = (metres_per_point * each * (1, -1) for each in (state.POINTER, state.DELTA))
        self.hover = assign({state.HOVERED: self._pick(point, _PICK_RADIUS * metres_per_point)})
        self.drag = self._offset_by(maths.vec3(delta, 0))
        arm = maths.complex(*(point - self.selected_placement.xy))
        self.swivel = self.turn(maths.degrees((arm / (arm - maths.complex(*delta))).angle))
        self.reset = assign(dict.fromkeys(self._offsets, (0, 0, 0)))

    def turn(self, degrees: Expr) -> Statement:
        return self._offset_by(maths.vec3(0, 0, degrees))

    def constants(self, values: Mapping[str, float], selected: int) -> dict[str, float]:
        """The offsets that a shader has no room for, when it has room for the selected thing's."""
        size = max(self._capacity, 1)
        others = (o for n, o in enumerate(self._offsets) if n // size != selected // size)
        return {name: values[name] for offset in others for name in offset.names}

    def scene(self, constants: Mapping[str, float] | None = None) -> flat.Scene:
        """The scene, with things that follow their offsets, but for those given as `constants`."""
        fixed = {name: lift(value) for name, value in (constants or {}).items()}
        things = self.original.things
        movable = _moved(things, (with_inputs(offset, fixed) for offset in self._offsets))
        return self.original.holding([*movable, *things[len(movable) :]])

    def _offset_by(self, change: Expr) -> Statement:
        return assign({o: o + change * (n == state.SELECTED) for n, o in enumerate(self._offsets)})

    def _pick(self, point: Expr, radius: Expr) -> Expr:
        """The number of the nearest thing within a radius, or −1. Beams come last, being long."""
        picked = lift(-1)
        for takes_beams in (True, False):
            nearest = lift(1e30)
            for number, thing in enumerate(self._things):
                if isinstance(thing, flat.Beam) == takes_beams:
                    distance = gap_to(thing, point, self.original.height)
                    is_nearer = (distance < radius) & (abs(distance) < nearest)
                    picked = maths.where(is_nearer, number, picked)
                    nearest = maths.where(is_nearer, abs(distance), nearest)
        return picked


def _moved(things: Iterable[Thing], offsets: Iterable[Expr]) -> list[Thing]:
    return [moved(thing, by.xy, by.z) for thing, by in zip(things, offsets, strict=False)]
