"""From the tracers' numbers for instances, back to the objects that the user wrote."""

from typing import TYPE_CHECKING

from enfilade.scene.nodes import Object, Piece, leaves

if TYPE_CHECKING:
    from enfilade.trace.world import World


def object_of(world: "World", instance: int) -> Object:
    thing = world.items[instance].object
    if not isinstance(thing, Piece):
        return thing
    # A portal has cut it from an object of this space or another, whose shape and paint it shares.
    everything = (leaf for scene in world.graph.scenes for leaf, _ in leaves(scene.nodes))
    wholes = {
        leaf
        for leaf in everything
        if isinstance(leaf, Object)
        and leaf.shape is thing.shape
        and leaf.material is thing.material
    }
    return wholes.pop() if len(wholes) == 1 else thing
