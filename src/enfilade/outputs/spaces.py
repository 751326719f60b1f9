"""What a window and a page both offer in a space: its keys, its sliders, its tint on the plan."""

import numpy as np

from enfilade.arrays import Array
from enfilade.building import shell
from enfilade.building.room import Room
from enfilade.building.suite import Suite
from enfilade.maths.expression import Input, lift
from enfilade.maths.tape import evaluate
from enfilade.scene import motion
from enfilade.scene.keys import Key
from enfilade.scene.scene import Scene


def keys_in(suite: Suite, space: int) -> tuple[Key, ...]:
    """Where a room and its museum bind the same key, the room wins."""
    shared = suite.museum.keys if suite.museum else ()
    by_name = {key.key: key for key in (*shared, *suite.scenes[space].keys)}
    return tuple(by_name.values())


def sliders_in(suite: Suite, space: int) -> tuple[Input, ...]:
    """In a museum, those of the room and those that are no room's."""
    if not suite.museum:
        return suite.scene.sliders
    return (*suite.scenes[space].sliders, *suite.museum.own_sliders)


def tint_of(scene: Scene) -> Array:
    """The colour of its walls, or else of its haze, in linear RGB."""
    color = lift(scene.walls) if isinstance(scene, Room) else shell.haze(scene)
    return np.resize(evaluate(color, motion.values_at([color])), 3).clip(0, 1)
