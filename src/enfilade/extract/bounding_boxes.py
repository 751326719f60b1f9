"""Axis-aligned bounding boxes (AABBs) of many objects at once, swept over their motion.

Motion is an arbitrary expression, so it is sampled: at some times, and along each slider. A box is
an array whose last two axes are (2, 3): its low and its high corner.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from enfilade.arrays import Array, length
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.maths.operations import to_matrices
from enfilade.scene import motion
from enfilade.scene.lights import Light
from enfilade.scene.mesh import Shape
from enfilade.scene.nodes import Bounds, Node, Object, leaves
from enfilade.scene.rigged_mesh import RiggedMesh

BoxOf = Callable[[Shape], Array]


def placed_objects(nodes: Iterable[Node | Light]) -> list[tuple[Object, Expr]]:
    """Each object but planes, with the matrix that places its mesh."""
    return [
        (leaf, matrices.compose(matrix, leaf.local_from_mesh))
        for leaf, matrix in leaves(list(nodes))
        if isinstance(leaf, Object) and leaf.shape.has_mesh
    ]


def poses_over_time(placements: Sequence[Expr], times: Sequence[float] = motion.SOON) -> Array:
    """(moments, placements, 4, 4): some matrices at some times, and along their sliders."""
    moments = motion.moments_for(*placements)
    moments += [moments[0] | {"time": time} for time in times]
    sliders = {given for matrix in placements for given in matrix.inputs if given.is_slider}
    for name, _, low, high, _ in sorted(sliders):
        moments += [moments[0] | {name: value} for value in np.linspace(low, high, 13)[1:-1]]
    return poses_at(placements, moments)


def poses_at(placements: Sequence[Expr], moments: Sequence[dict[str, Any]]) -> Array:
    """The same at given moments; or at one, if nothing moves. What is not finite becomes zero."""
    sampled = motion.sample(placements, moments)
    return to_matrices(np.nan_to_num(sampled, posinf=0, neginf=0).reshape(len(sampled), -1, 16))


def moved_boxes(poses: Array, boxes: Array, is_ball: Array | bool = False) -> Array:
    """(..., n, 2, 3): the box round each box, or round the ball in it, when a pose has moved it."""
    axes = poses[..., :3, :3] * np.ptp(boxes, axis=1)[:, None] / 2
    halves = np.where(np.expand_dims(is_ball, -1), length(axes), np.abs(axes).sum(axis=-1))
    center = np.einsum("...ij,...j", poses[..., :3, :3], boxes.mean(axis=1)) + poses[..., :3, 3]
    return np.stack([center - halves, center + halves], axis=-2)


def swept(boxes: Array) -> Array:
    """The box round several boxes, which lie along the first axis."""
    return np.stack([boxes[..., 0, :].min(axis=0), boxes[..., 1, :].max(axis=0)], axis=-2)


def mesh_box(shape: Shape) -> Array:
    if shape.is_ball:
        return shape.mesh.box
    if isinstance(shape, RiggedMesh):
        return shape.swept_box
    points = shape.silhouette_at(motion.values_at(shape.expressions()))
    return np.array(Bounds.around(points)) if len(points) else np.zeros((2, 3))


def object_boxes(nodes: Iterable[Node | Light], box_of: BoxOf | None = None) -> Array:
    """(objects, 2, 3): where each goes in its first seconds. Planes are left out."""
    placed = placed_objects(nodes)
    if not placed:
        return np.zeros((0, 2, 3))
    box_of = box_of or cache(mesh_box)
    boxes = np.array([box_of(thing.shape) for thing, _ in placed])
    is_ball = np.array([thing.shape.is_ball for thing, _ in placed])
    return swept(moved_boxes(poses_over_time([matrix for _, matrix in placed]), boxes, is_ball))
