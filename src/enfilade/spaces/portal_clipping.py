"""Clipping and cloning: an object that is half-way through a portal shows on both sides.

In go a space's nodes and its openings. Each node that may ever be half-way comes out clipped by the
opening's plane, and a clone at the exit, clipped the other way, shows the rest. Whether it is
half-way at a moment is an expression like any other, so the renderers need know nothing of this.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length
from enfilade.extract import bounding_boxes
from enfilade.extract.bounding_boxes import BoxOf
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.scene import motion
from enfilade.scene.lights import Light
from enfilade.scene.materials import SURFACE
from enfilade.scene.nodes import Group, Node, Object, Piece, leaves
from enfilade.scene.portals import Opening

_SLACK = 0.02  # of the opening: by how much a thing may stick out at its sides
_FLUSH = 1e-3  # and how far it may pass its plane, and still only be lying on it


@dataclass(frozen=True, eq=False, init=False)
class _Moved(Group):
    """A group that is placed by a matrix of expressions."""

    by: Expr

    def __init__(self, by: Expr, *nodes: Node | Light) -> None:
        super().__init__(*nodes)
        self.__dict__.update(by=by, parent_from_local=by)


@dataclass(frozen=True, eq=False)
class _Bounded:
    """A node, the matrix to the room from its parent, and its bounding box in some inner space."""

    node: Node
    room_from_parent: Expr
    room_from_box: Expr
    box: Array

    @property
    def is_ball(self) -> bool:
        return isinstance(self.node, Object) and self.node.shape.is_ball

    def is_halfway(self, opening: Opening) -> Expr:
        matrix = matrices.compose(opening.opening_from_room, self.room_from_box)
        half_edges = np.diag(np.ptp(self.box, axis=0) / 2)
        x, y, z = (matrices.transform_vector(matrix, edge) for edge in half_edges)
        extent = maths.sqrt(x * x + y * y + z * z) if self.is_ball else abs(x) + abs(y) + abs(z)
        center = abs(matrices.transform_point(matrix, self.box.mean(axis=0)))
        fits = maths.min(*(center.xy + extent.xy < opening.half * (1 + _SLACK)))
        return fits & (extent.z - center.z > _FLUSH * opening.half.y)


class End(NamedTuple):
    """One end of a portal, in the space that is being clipped."""

    opening: Opening
    exit: Opening
    is_door: bool  # to another space
    is_aimed: bool  # laid on surfaces by the crosshair, and so never through what stands still


def clip_at_openings(
    nodes: Sequence[Node | Light], ends: Sequence[End]
) -> tuple[list[Node | Light], list[list[Node]]]:
    """A room's nodes, cut at its openings; and for each end, what shows at its exit."""
    clones: list[list[Node]] = [[] for _ in ends]
    box_of = cache(bounding_boxes.mesh_box)

    def visit(level: Sequence[Node | Light], room_from_parent: Expr) -> Iterator[Node | Light]:
        things = {n: _bounded(node, room_from_parent, box_of) for n, node in enumerate(level)}
        found = {n: thing for n, thing in things.items() if thing}
        verdicts = [_broad_phase(list(found.values()), end) for end in ends if found]
        rows = dict(zip(found, np.transpose(verdicts, (2, 1, 0)) if found else (), strict=True))
        for n, node in enumerate(level):
            if n not in found:
                yield node
                continue
            is_near, may_fit = rows[n]
            if entered := np.flatnonzero(is_near & may_fit).tolist():
                yield _clip(found[n], [(ends[i].opening, ends[i].exit, clones[i]) for i in entered])
            elif is_near.any() and isinstance(node, Group):  # but a part of it may fit
                inner = matrices.compose(room_from_parent, node.parent_from_local)
                yield _Moved(node.parent_from_local, *visit(node.nodes, inner))  # noqa: F821
            else:
                yield node

    cut = list(visit(nodes, matrices.IDENTITY) if ends else nodes)
    del visit  # it refers to itself, and that cycle would keep the scene in memory
    return cut, clones


def _bounded(node: Node | Light, room_from_parent: Expr, box_of: BoxOf) -> _Bounded | None:
    if isinstance(node, Object) and node.shape.has_mesh:
        box, inner = box_of(node.shape), node.local_from_mesh
    elif isinstance(node, Group) and len(parts := bounding_boxes.object_boxes(node.nodes, box_of)):
        box, inner = bounding_boxes.swept(parts), matrices.IDENTITY
    else:
        return None
    placed = matrices.compose(room_from_parent, node.parent_from_local, inner)
    return _Bounded(node, room_from_parent, placed, box)


def _broad_phase(things: Sequence[_Bounded], end: End) -> tuple[Array, Array]:
    """For each thing: whether it may ever touch the opening, and whether it may fit through."""
    # Sample each thing's bounding box over time, in the opening's local coordinates.
    opening = end.opening
    placements = [matrices.compose(opening.opening_from_room, t.room_from_box) for t in things]
    poses = bounding_boxes.poses_over_time(placements, motion.SOON + motion.LATER)
    own_boxes, are_balls = np.array([t.box for t in things]), np.array([t.is_ball for t in things])
    boxes = bounding_boxes.moved_boxes(poses, own_boxes, are_balls)
    corner = bounding_boxes.poses_over_time([matrices.placement(maths.vec3(opening.half, 0))])
    half = corner[:, 0, :2, 3].max(axis=0) * (1 + _SLACK)

    # Compare those boxes with the opening's rectangle.
    low, high = np.moveaxis(bounding_boxes.swept(boxes), 1, 0)
    is_inside = (np.maximum(-low, high)[:, :2] < half).all(axis=1)
    may_fit = (np.ptp(boxes, axis=2)[..., :2] < 2 * half).all(axis=2).any(axis=0)
    # It may go a little farther between the moments that were tried.
    limits = np.append(half, [-_FLUSH * half[1]]) + 0.1 * np.ptp(boxes.mean(axis=2), axis=0)
    is_near = ((low < limits) & (high > -limits)).all(axis=1)
    if end.is_door:  # what only goes round a door must not keep the next room busy
        gaps = np.maximum(boxes[..., 0, :], -boxes[..., 1, :]).max(axis=2)
        is_near &= ((gaps < 3 * half.max()) & np.ptp(boxes, axis=2).any(axis=2)).any(axis=0)

    is_relative_motion = np.array([not placement.is_constant for placement in placements])
    moves = np.array([not thing.room_from_box.is_constant for thing in things])
    # A variable, or the visitor, may bring them together anywhere and turned any way.
    is_unforeseeable = np.array([_is_unforeseeable(p, opening.half) for p in placements])
    has_moving_parts = np.array([_has_moving_parts(thing) for thing in things])
    is_timed = has_moving_parts | [motion.depend_on_time([t.room_from_box]) for t in things]
    # But a copy that moves would make the next room redraw its shadows for ever, just in case.
    is_unforeseeable &= ~(is_timed & end.is_door) & (is_timed | (not end.is_aimed))
    sides = length(np.swapaxes(poses[0, :, :3, :3], 1, 2)) * np.ptp(own_boxes, axis=1)
    is_slim = (np.sort(sides)[:, :2] < 2 * np.sort(half)).all(axis=1)
    is_slim |= _is_unforeseeable(opening.half)
    is_solid = sides.min(axis=1) > 0  # a sheet that lies on an opening is never half-way
    is_near |= is_unforeseeable & (is_solid | (np.ptp(boxes[0], axis=1)[:, 2] > 1e-6))
    is_leaf = np.array([isinstance(thing.node, Object) for thing in things])
    may_fit |= is_unforeseeable & is_slim & (is_leaf | moves)
    # A group that stands still while its parts move is not one thing.
    is_whole = moves | ~has_moving_parts
    return is_near, np.where(is_relative_motion, may_fit, is_inside) & is_whole


def _is_unforeseeable(*values: Expr) -> bool:
    """Whether any depends on a variable or the visitor, whose values cannot be foreseen."""
    inputs = (given for value in values for given in value.inputs)
    return any(not (given.is_slider or given.name == "time") for given in inputs)


def _has_moving_parts(thing: _Bounded) -> bool:
    parts = thing.node.nodes if isinstance(thing.node, Group) else ()
    return any(not matrix.is_constant for _, matrix in bounding_boxes.placed_objects(parts))


def _clip(thing: _Bounded, ends: Sequence[tuple[Opening, Opening, list[Node]]]) -> Group:
    """The thing clipped by each opening. Its clone is appended to that opening's list."""

    def height(opening: Opening) -> Expr:
        """Above the opening. A little more is kept, so that no crack shows at the cut."""
        point = matrices.transform_point(opening.opening_from_room, SURFACE.position)
        return point.z + _SLACK * opening.half.y

    def pieces(kept: Expr, *, with_lights: bool) -> Iterator[Group]:
        for leaf, matrix in leaves([thing.node]):
            if isinstance(leaf, Object):
                shadows, sides = leaf.shadows, leaf.sides
                piece = Piece(leaf.shape, leaf.material, shadows=shadows, sides=sides, kept=kept)
                yield _Moved(matrix, piece)
            elif with_lights:
                yield _Moved(matrix, leaf)

    kept = []
    for opening, exit, clones in ends:
        is_halfway = thing.is_halfway(opening)
        kept.append(maths.where(is_halfway, height(opening), 1))
        shown = matrices.placement(scale=is_halfway)
        exit_from_parent = matrices.compose(opening.leading_to(exit), thing.room_from_parent, shown)
        clones.append(_Moved(exit_from_parent, *pieces(height(exit), with_lights=False)))
    return Group(*pieces(lift(reduce(maths.min, kept)), with_lights=True))
