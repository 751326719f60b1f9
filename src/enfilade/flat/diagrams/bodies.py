"""Where a scene's things are. An outline is a field's zero contour, by marching squares."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.building.outlines import signed_area
from enfilade.flat.arranging import to_local
from enfilade.flat.paraxial import box_of, left_of, number_at, pose_of
from enfilade.flat.primitives import Primitive, primitives_of
from enfilade.flat.scene import Scene
from enfilade.flat.things import Arrow, Beam, Detector, Label, Object, Thing
from enfilade.maths.tape import evaluate
from enfilade.maths.values import symbol
from enfilade.sdf import probing

_CELLS = 400  # a side, of the grid on which an outline is found


class Body(NamedTuple):
    object: Object
    loops: list[Array]  # each is closed, and has the object on its left

    def holds(self, point: Array) -> bool:
        from skimage.measure import points_in_poly

        return bool(sum(int(points_in_poly([point], loop)[0]) for loop in self.loops) % 2)


def bodies_in(scene: Scene, view: Array, moment: dict[str, Any]) -> list[Body]:
    """One for each primitive that is within a box. What has priority comes last."""
    found = []
    for primitive in reversed(primitives_of(scene, moment)):
        if loops := list(_outlines(primitive, view, moment)):
            # A hole's outline runs the other way round, and is taken off.
            area = abs(sum(map(signed_area, loops)))
            rank = primitive.object.material.is_opaque, not primitive.is_unbounded, -area
            found.append((rank, Body(primitive.object, loops)))
    return [body for _, body in sorted(found, key=lambda each: each[0])]


def _outlines(primitive: Primitive, view: Array, moment: dict[str, Any]) -> Iterator[Array]:
    from skimage.measure import approximate_polygon, find_contours

    owner = primitive.object
    low, high = view.mean(axis=0) + 1.05 * (view - view.mean(axis=0))
    if not primitive.is_unbounded:
        circle = evaluate(primitive.circle, moment)
        low = np.maximum(circle[:2] - 1.02 * circle[2], low)
        high = np.minimum(circle[:2] + 1.02 * circle[2], high)
    if (low < high).all():
        step = (high - low) / (_CELLS - 1)
        points = low + step * np.mgrid[:_CELLS, :_CELLS].reshape(2, -1).T
        local = evaluate(to_local(owner, symbol("@grid", 2)), moment | {"@grid": points})
        grid = probing.distances(primitive.part, local, moment)
        # What is thinner than a cell could slip between the points, and is drawn a cell thick.
        cell = step.max() / number_at(owner.scale, moment)
        level = 0 if grid.min() < -cell else 0.6 * cell
        for loop in find_contours(np.pad(grid.reshape(_CELLS, -1), 1, constant_values=1e9), level):
            yield low + step * (approximate_polygon(loop, 0.03) - 1)


def corners_of(thing: Thing, moment: dict[str, Any]) -> Array:
    """Points in the scene that span a thing. Of an endless side, they are its origin."""
    if isinstance(thing, Object):
        box = box_of(thing, moment)
        box[probing.is_endless(box)] = 0
    elif isinstance(thing, Label):
        left, bottom, right, top = thing.typeset.extent
        em = 0 if thing.size is None else number_at(thing.size, moment)
        box = em * np.outer((-0.5, 0.5), (right - left, top - bottom))
    elif isinstance(thing, Arrow):
        box = np.array([(0, 0), (0, number_at(thing.height, moment))])
    elif isinstance(thing, Beam):
        box = np.outer((-0.5, 0.5), (0, number_at(thing.width, moment)))
    else:
        across = thing.length if isinstance(thing, Detector) else thing.diameter
        box = np.outer((-0.5, 0.5), (0, number_at(across, moment)))
    position, axis = pose_of(thing, moment)
    return np.array([position + x * axis + y * left_of(axis) for x in box[:, 0] for y in box[:, 1]])
