"""From the tracers' numbers back to the objects and lamps that the user wrote, and their names."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from enfilade.arrays import Array
from enfilade.building.room import Room
from enfilade.caching import cached_property
from enfilade.scene.instances import Copies
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Object, Piece, leaves
from enfilade.scene.primitives import Points
from enfilade.scene.sky_lamps import SkyLamp

if TYPE_CHECKING:
    from enfilade.trace.world import World

_LEVEL = 0.95  # the least upward or downward part of a floor's or a ceiling's normal


class Names:
    """Those of one space."""

    def __init__(self, world: "World") -> None:
        self._world, self.room = world, world.graph.scenes[world.space]
        self.lamps = [lamp for lamp, _ in world.scene.lamps]
        self.lamp_names = _lamp_names(self.lamps)

    def object(self, instance: int) -> Object:
        """For one of the copies of `Instances`, that is the object that was copied."""
        item = self._world.items[instance]
        thing = item.source or item.object
        if isinstance(thing, Piece):
            wholes = self._by_looks.get((id(thing.shape), id(thing.material)), set())
            thing = next(iter(wholes)) if len(wholes) == 1 else thing
        return _uncopied(thing)

    def index(self, instance: int, faces: Array) -> Array:
        """Which copy that is, or else which ball of `Points` each face is; or −1."""
        world = self._world
        item, owner = world.items[instance], world.instances.owners[instance]
        if item.copies:
            return np.full_like(faces, instance - world.instances.runs[owner].start)
        if item.copy_number >= 0:
            return np.full_like(faces, item.copy_number)
        if item.primitives and isinstance(item.primitives.shape, Points):
            span = world.bottom_level.spans[item.primitives]
            return np.asarray((faces - span.start) // span.step)
        return np.full_like(faces, -1)

    def name(self, thing: Object, normal: Array | None = None) -> str:
        """Its own; or such as "glass sphere"; or, for what a `Room` builds itself, "the floor"."""
        if thing.name:
            return thing.name
        if not isinstance(self.room, Room) or isinstance(thing, Piece) or thing in self._own:
            return f"{_words(thing.material)} {_words(thing.shape)}"
        if normal is None or 1 - _LEVEL < abs(normal[1]) < _LEVEL:
            return "the room"
        return (
            "the floor"
            if normal[1] > _LEVEL
            else "the ceiling"
            if normal[1] < -_LEVEL
            else "a wall"
        )

    @cached_property
    def _own(self) -> set[Object]:
        return {_uncopied(leaf) for leaf, _ in leaves(self.room.nodes) if isinstance(leaf, Object)}

    @cached_property
    def _by_looks(self) -> dict[tuple[int, int], set[Object]]:
        """A piece that a portal has cut has the shape and material of its whole, in any space."""
        found: dict[tuple[int, int], set[Object]] = {}
        for leaf, _ in (each for scene in self._world.graph.scenes for each in leaves(scene.nodes)):
            if isinstance(leaf, Object):
                found.setdefault((id(leaf.shape), id(leaf.material)), set()).add(leaf)
        return found


def _uncopied(thing: Object) -> Object:
    return _uncopied(thing.shape.original) if isinstance(thing.shape, Copies) else thing


def _lamp_names(lamps: Sequence[Light]) -> list[str]:
    """Such as "point light". Several of a kind are numbered from 1, in the scene's order."""
    kinds = ["panorama's sun" if isinstance(lamp, SkyLamp) else _words(lamp) for lamp in lamps]
    return [
        f"{kind} {kinds[: index + 1].count(kind)}" if kinds.count(kind) > 1 else kind
        for index, kind in enumerate(kinds)
    ]


def _words(value: object) -> str:
    """From the name of its class."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(value).__name__.lstrip("_")).lower()
