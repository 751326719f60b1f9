"""From the tracers' numbers back to the objects and lamps that the user wrote, and their names."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from enfilade.building.room import Room
from enfilade.caching import cached_property
from enfilade.offline.inspection.legend import Entry, Legend
from enfilade.scene.instances import Copies
from enfilade.scene.lights import Light
from enfilade.scene.materials import Glass, Mirror
from enfilade.scene.nodes import Object, Piece, leaves
from enfilade.scene.primitives import Points
from enfilade.scene.sky_lamps import SkyLamp

if TYPE_CHECKING:
    from enfilade.trace.world import World


class Names:
    """Those of one space."""

    def __init__(self, world: "World") -> None:
        self._world, self._room = world, world.graph.scenes[world.space]

    def legend(self) -> Legend:
        scene, runs = self._world.scene, self._world.instances.runs
        lamps = [lamp for lamp, _ in scene.lamps]
        return Legend(
            room=self._room.name,
            frame=scene.frame,
            reach=float(scene.view_scale * scene.frame.unit),
            has_baked_light=bool(scene.baked_light),
            entries=[self.entry(run.start) for run in runs if run],
            lamp_names=_lamp_names(lamps),
            lamps=[*lamps],
        )

    def entry(self, instance: int) -> Entry:
        world, thing = self._world, self._object(instance)
        item, balls = world.items[instance], None
        if item.primitives and isinstance(item.primitives.shape, Points):
            span = world.bottom_level.spans[item.primitives]
            balls = span.start, span.step
        first = world.instances.runs[world.instances.owners[instance]].start
        is_specular = isinstance(thing.material, Glass | Mirror)
        first_copy = 0 if item.copies else item.copy_number
        return Entry(first, thing, self._name(thing), is_specular, first_copy, balls)

    def _object(self, instance: int) -> Object:
        """For one of the copies of `Instances`, that is the object that was copied."""
        item = self._world.items[instance]
        thing = item.source or item.object
        if isinstance(thing, Piece):
            wholes = self._by_looks.get((id(thing.shape), id(thing.material)), set())
            thing = next(iter(wholes)) if len(wholes) == 1 else thing
        return _uncopied(thing)

    def _name(self, thing: Object) -> str:
        """Its own; or such as "glass sphere"; or none, for what a `Room` builds itself."""
        if thing.name:
            return thing.name
        if not isinstance(self._room, Room) or isinstance(thing, Piece) or thing in self._own:
            return f"{_words(thing.material)} {_words(thing.shape)}"
        return ""

    @cached_property
    def _own(self) -> set[Object]:
        nodes = leaves(self._room.nodes)
        return {_uncopied(leaf) for leaf, _ in nodes if isinstance(leaf, Object)}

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
