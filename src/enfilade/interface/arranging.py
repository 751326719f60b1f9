"""Picking, dragging and turning the things of a 2D scene, as expressions.

Each thing gets a variable for its offset: how far it has been moved and turned. An `Arrangement`
gives the statements that change those from the pointer, and a scene that follows them, so that
dragging compiles nothing. Picking takes the thing whose signed distance to the pointer is least.
The view can be slid and zoomed too.
"""

from collections.abc import Iterable, Mapping

from enfilade import flat, maths
from enfilade.flat.arranging import gap_to, moved
from enfilade.flat.things import Thing
from enfilade.interface import state
from enfilade.interface.state import Statement, assign
from enfilade.maths.expression import Expr, Value, lift, with_inputs
from enfilade.maths.values import Variable
from enfilade.scene.scene import MAX_SETTINGS

_LEAST_ZOOM, _GREATEST_ZOOM = 0.25, 32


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

        self._metres_per_point = scene.height / (state.VIEW_HEIGHT * state.ZOOM)
        point, delta = state.CENTER + self._metres(state.POINTER), self._metres(state.DELTA)
        self.hover = assign({state.HOVERED: self._pick(point)})
        self.drag = self._offset_by(maths.vec3(delta, 0))
        arm = maths.complex(*(point - self.selected_placement.xy))
        self.swivel = self.turn(maths.degrees((arm / (arm - maths.complex(*delta))).angle))

    def pan(self, points: Expr) -> Statement:
        """Slide the picture across the screen."""
        return assign({state.CENTER: state.CENTER - self._metres(points)})

    def zoom(self, factor: Expr, about: Value = (0, 0)) -> Statement:
        """Enlarge the picture, so that a place on the screen stays where it is."""
        zoom = maths.clamp(state.ZOOM * factor, _LEAST_ZOOM, _GREATEST_ZOOM)
        center = state.CENTER + self._metres(lift(about)) * (1 - state.ZOOM / zoom)
        return assign({state.ZOOM: zoom, state.CENTER: center})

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

    def _metres(self, points: Expr) -> Expr:
        return self._metres_per_point * points * (1, -1)

    def _offset_by(self, change: Expr) -> Statement:
        return assign({o: o + change * (n == state.SELECTED) for n, o in enumerate(self._offsets)})

    def _pick(self, point: Expr) -> Expr:
        """The number of the nearest thing within reach, or −1."""
        picked, nearest, reach = lift(-1), lift(1e30), state.REACH * self._metres_per_point
        for number, thing in enumerate(self._things):
            handle = self._in_view(thing) if isinstance(thing, flat.Beam) else thing
            distance = gap_to(handle, point, self.original.height)
            is_nearer = (distance < reach) & (abs(distance) < nearest)
            picked = maths.where(is_nearer, number, picked)
            nearest = maths.where(is_nearer, abs(distance), nearest)
        return picked

    def _in_view(self, beam: flat.Beam) -> Thing:
        """A beam whose source is off the screen is held where it comes in, by the slab method."""
        direction = maths.rotate((1, 0), maths.radians(beam.rotation))
        half_view = self._metres_per_point * state.VIEW_SIZE / 2
        to_sides = (state.CENTER - beam.position) * maths.sign(direction) - half_view
        entry = maths.max(*(to_sides / maths.max(abs(direction), 1e-9)), 0)
        return moved(beam, entry * direction, 0)


def _moved(things: Iterable[Thing], offsets: Iterable[Expr]) -> list[Thing]:
    return [moved(thing, by.xy, by.z) for thing, by in zip(things, offsets, strict=False)]
