"""What a window and a page both offer in a space: its keys, its sliders, its tint on the plan."""

import numpy as np

from enfilade.arrays import Array
from enfilade.building import shell
from enfilade.building.room import Room
from enfilade.maths.expression import Input, lift
from enfilade.maths.tape import evaluate
from enfilade.scene import motion
from enfilade.scene.keys import Key
from enfilade.scene.scene import Scene
from enfilade.spaces.portal_graph import PortalGraph


def keys_in(graph: PortalGraph, space: int) -> tuple[Key, ...]:
    """Where a room and its museum bind the same key, the room wins."""
    shared = graph.museum.keys if graph.museum else ()
    by_name = {key.key: key for key in (*shared, *graph.scenes[space].keys)}
    return tuple(by_name.values())


def sliders_in(graph: PortalGraph, space: int) -> tuple[Input, ...]:
    """In a museum, those of the room and those that are no room's."""
    if not graph.museum:
        return graph.scene.sliders
    return (*graph.scenes[space].sliders, *graph.museum.own_sliders)


def tint_of(scene: Scene) -> Array:
    """The colour of its walls, or else of its haze, in linear RGB."""
    color = lift(scene.walls) if isinstance(scene, Room) else shell.haze(scene)
    return np.resize(evaluate(color, motion.values_at([color])), 3).clip(0, 1)
