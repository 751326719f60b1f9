"""Surfaces of revolution: removing from a 2D profile the edge that lies on the axis.

Half of a vase's outline is closed by an edge along the axis. Once revolved, that edge is deep
inside the solid, but the distance would still be measured to it, and hollowing would leave a pole
there. A distance is the minimum or maximum of the distances to a shape's edges. So the edge on the
axis is one argument of a `min`, a `max` or an `abs` (which is max(x, −x)), and can be pruned from
the expression. A profile goes in, and one with the same outline comes out.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.maths.expression import Expr, lift, substitute, topological_order
from enfilade.maths.tape import evaluate, record
from enfilade.scene import motion
from enfilade.sdf import probing
from enfilade.sdf.parts import Part


def without_edge_on_axis(part: Part, radius: Expr) -> Part:
    """The axis is at x = −radius."""
    moments = motion.moments_for(part.distance, part.low, part.high, radius)
    boxes = [probing.finite_view(probing.box_at(part, values))[:, :2] for values in moments]
    axes = [-evaluate(radius, values)[0] for values in moments]
    epsilon = 1e-4 * float(np.ptp(boxes[0], axis=0).max())
    if boxes[0][0, 0] > axes[0] + epsilon:
        return part
    # See whether the outline runs along the axis.
    heights = np.linspace(boxes[0][0, 1], boxes[0][1, 1], 203)[1:-1]
    on_axis = np.stack(np.broadcast_arrays(axes[0], heights, 0), axis=-1)
    seam = on_axis[np.abs(_values(part.distance, moments[0] | {"@p": on_axis})) < epsilon]
    if len(seam) < 3:
        return part

    # Take random points round the profile, at which to test each candidate.
    random, samples = np.random.default_rng(0), []
    for values, box, axis in zip(moments, boxes, axes, strict=True):
        across, up = random.random((2, 2000))
        x = axis + 1.2 * (box[1, 0] - axis) * across**2  # most of them are near the axis
        y = box[0, 1] + np.ptp(box[:, 1]) * (1.4 * up - 0.2)
        samples.append(values | {"@p": np.stack([x, y, 0 * x], axis=-1)})
    distance = part.distance
    while True:  # each iteration prunes one argument
        pruned = _without_one_edge(distance, moments[0] | {"@p": on_axis}, epsilon)
        simpler = next((d for d in pruned if _only_deepens(d, distance, samples, epsilon)), None)
        if simpler is None:
            return replace(part, distance=distance)
        distance = simpler


def _values(distance: Expr, inputs: dict[str, Any]) -> Array:
    return np.broadcast_to(evaluate(distance, inputs)[..., 0], len(inputs["@p"]))


def _without_one_edge(distance: Expr, on_axis: dict[str, Any], epsilon: float) -> Iterator[Expr]:
    """Candidates: the distance without one argument, for each that is constant on the axis."""
    choices = [node for node in topological_order([distance]) if node.op in ("min", "max", "abs")]
    pairs = [(n.args[0], -n.args[0]) if n.op == "abs" else n.args for n in choices]
    roots = [value for node, pair in zip(choices, pairs, strict=True) for value in (node, *pair)]
    found = record(roots).run(on_axis)
    for index, (node, pair) in enumerate(zip(choices, pairs, strict=True)):
        shape = len(on_axis["@p"]), node.size
        result, *given = (np.broadcast_to(v, shape) for v in found[3 * index : 3 * index + 3])
        for side, edge in enumerate(given):
            is_constant = np.abs(np.diff(edge, axis=0)) < 1e-3 * epsilon
            counts = (is_constant & (edge == result)[1:]).sum(axis=0)
            for lane in np.flatnonzero(counts >= 2) if pair[side].inputs else ():
                rest = pair[1 - side]
                if node.size > 1:
                    rest = maths.where(lift(np.eye(node.size)[lane]), rest, node)
                yield _swapped(distance, node, rest)


def _swapped(root: Expr, old: Expr, new: Expr) -> Expr:
    return substitute([root], lambda node: new if node is old else None)[0]


def _only_deepens(new: Expr, old: Expr, samples: list[dict[str, Any]], epsilon: float) -> bool:
    """Whether the shape is the same, and some of its inside is now farther from any edge."""
    is_deeper = False
    for inputs in samples:
        before, after = _values(old, inputs), _values(new, inputs)
        if (after > before + epsilon).any() or (after < before - epsilon)[before > epsilon].any():
            return False
        is_deeper |= bool((after < before - epsilon).any())
    return is_deeper
