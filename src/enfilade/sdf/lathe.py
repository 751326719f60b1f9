"""Profiles for `revolved`, without the edge that lies on the axis.

Half of a vase's outline is closed by an edge along the axis. Once turned, that edge is deep inside
the solid, but the distance would still be measured to it, and hollowing would leave a pole there.

A distance is the least or greatest of the distances to a shape's edges. So the edge on the axis is
one argument of a `min`, a `max` or an `abs` (which is max(x, −x)), and can be left out of it.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.maths.expression import Expr, in_order, lift, substitute
from enfilade.maths.tape import evaluate, record
from enfilade.scene import motion
from enfilade.sdf import probing
from enfilade.sdf.parts import Part


def without_edge_on_axis(part: Part, radius: Expr) -> Part:
    """The axis is at x = −radius."""
    moments = motion.moments_for(part.distance, part.low, part.high, radius)
    boxes = [probing.finite_view(probing.box_at(part, values))[:, :2] for values in moments]
    axes = [-evaluate(radius, values)[0] for values in moments]
    hair = 1e-4 * float(np.ptp(boxes[0], axis=0).max())
    if boxes[0][0, 0] > axes[0] + hair:
        return part
    heights = np.linspace(boxes[0][0, 1], boxes[0][1, 1], 203)[1:-1]
    on_axis = np.stack(np.broadcast_arrays(axes[0], heights, 0), axis=-1)
    seam = on_axis[np.abs(_values(part.distance, moments[0] | {"@p": on_axis})) < hair]
    if len(seam) < 3:
        return part

    random, trials = np.random.default_rng(0), []
    for values, box, axis in zip(moments, boxes, axes, strict=True):
        across, up = random.random((2, 2000))
        x = axis + 1.2 * (box[1, 0] - axis) * across**2  # most of them are near the axis
        y = box[0, 1] + np.ptp(box[:, 1]) * (1.4 * up - 0.2)
        trials.append(values | {"@p": np.stack([x, y, 0 * x], axis=-1)})
    distance = part.distance
    while True:  # each turn makes the formula shorter
        options = _without_one_edge(distance, moments[0] | {"@p": on_axis}, hair)
        simpler = next((d for d in options if _is_only_deeper(d, distance, trials, hair)), None)
        if simpler is None:
            return replace(part, distance=distance)
        distance = simpler


def _values(distance: Expr, inputs: dict[str, Any]) -> Array:
    return np.broadcast_to(evaluate(distance, inputs)[..., 0], len(inputs["@p"]))


def _without_one_edge(distance: Expr, on_axis: dict[str, Any], hair: float) -> Iterator[Expr]:
    """The distance with one argument left out, for each that stays level along the axis."""
    choices = [node for node in in_order([distance]) if node.op in ("min", "max", "abs")]
    pairs = [(n.args[0], -n.args[0]) if n.op == "abs" else n.args for n in choices]
    roots = [value for node, pair in zip(choices, pairs, strict=True) for value in (node, *pair)]
    found = record(roots).run(on_axis)
    for place, (node, pair) in enumerate(zip(choices, pairs, strict=True)):
        shape = len(on_axis["@p"]), node.size
        result, *given = (np.broadcast_to(v, shape) for v in found[3 * place : 3 * place + 3])
        for side, edge in enumerate(given):
            is_level = np.abs(np.diff(edge, axis=0)) < 1e-3 * hair
            counts = (is_level & (edge == result)[1:]).sum(axis=0)
            for lane in np.flatnonzero(counts >= 2) if pair[side].inputs else ():
                rest = pair[1 - side]
                if node.size > 1:
                    rest = maths.where(lift(np.eye(node.size)[lane]), rest, node)
                yield _swapped(distance, node, rest)


def _swapped(root: Expr, old: Expr, new: Expr) -> Expr:
    return substitute([root], lambda node: new if node is old else None)[0]


def _is_only_deeper(new: Expr, old: Expr, trials: list[dict[str, Any]], hair: float) -> bool:
    """Whether the shape is the same, and some of its inside is now farther from any edge."""
    is_deeper = False
    for inputs in trials:
        before, after = _values(old, inputs), _values(new, inputs)
        if (after > before + hair).any() or (after < before - hair)[before > hair].any():
            return False
        is_deeper |= bool((after < before - hair).any())
    return is_deeper
