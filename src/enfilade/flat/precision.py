"""How finely float32 can tell where a field's surface is.

Shaders need three lengths for each primitive. Its ray *epsilon* is an offset that is sure to take a
ray off its surface, and surfaces that are nearer to each other than that touch. Its *normal step*
is that of the central differences which give a normal. Its *dilation* thickens a film that would
otherwise be lost between two epsilons. They follow from the rounding error of its formula and from
its thickness, both of which are measured here.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade.arrays import Array, length
from enfilade.maths.operations import OPERATIONS, swizzle
from enfilade.maths.tape import Tape
from enfilade.scene import motion
from enfilade.sdf import probing
from enfilade.sdf.parts import Part

ROUNDING = 8e-7  # of a coordinate: about seven times the spacing of float32's numbers
NORMAL_STEP_IN_EPSILONS = 50
MIN_DEPTH_IN_EPSILONS = 1.5  # from a primitive's surface to its middle
# The epsilon, as a fraction of a field's extent from its origin. It spans the hair by which a
# cutter is grown, so that a primitive touches the hole that was cut for it.
_EPSILON = 6e-6
_FRACTAL_EPSILON = 2e-4  # A fractal has no last detail to find.
_POINTS = 48


@dataclass(frozen=True)
class Precision:
    epsilon: float  # as a fraction of the field's extent
    depth: float  # half of its thickness where that is greatest, at the moment when that is least


def precision_of(part: Part) -> Precision:
    """It is measured at points of the surface, at a few times and at the sliders' ends."""
    if part.has_filaments:
        return Precision(_FRACTAL_EPSILON, np.inf)
    epsilon, depth = _EPSILON, np.inf
    for values in motion.moments_for(part.distance, part.low, part.high):
        box = probing.finite_view(np.nan_to_num(probing.box_at(part, values)))[:, :2]
        if not (extent := float(np.abs(box).max())):
            continue
        points, normals = _on_surface(part, box, values)
        if len(points):
            # A lens that is cut from a large circle has the errors of that circle.
            errors = np.nan_to_num(_rounding_errors(part.tape, {**values, "@p": points}))
            epsilon = max(epsilon, 24 * float(np.quantile(errors, 0.8)) / extent)
            inwards = points - extent * 0.5 ** np.arange(1, 28)[:, None, None] * normals
            depths = -probing.distances(part, inwards.reshape(-1, 3), values)
            depth = min(depth, float(np.nan_to_num(depths).max(initial=0)))
    return Precision(epsilon, depth)


def _on_surface(part: Part, box: Array, values: dict[str, Any]) -> tuple[Array, Array]:
    """Points of the surface and their normals, by Newton's method from points round about."""
    size = float(np.ptp(box, axis=0).max())
    points = np.zeros((_POINTS, 3))
    points[:, :2] = box.mean(axis=0) + np.random.default_rng(0).uniform(-size, size, (_POINTS, 2))
    normals, step = np.zeros_like(points), 1e-7 * size
    offsets = step * np.eye(3)[[2, 0, 1], None]  # a step in z changes nothing
    with np.errstate(all="ignore"):
        for _ in range(6):
            around = probing.distances(part, (points + offsets).reshape(-1, 3), values)
            here, *beside = around.reshape(3, -1)
            if not (is_off := np.abs(here) > step).any():
                break
            gradients = (np.column_stack([*beside, here]) - here[:, None]) / step
            slopes = length(gradients)[:, None]
            normals[is_off] = (gradients / slopes)[is_off]
            points[is_off] -= (here[:, None] / slopes * normals)[is_off]
    is_on = np.abs(here) <= step
    return points[is_on], normals[is_on]


def _rounding_errors(tape: Tape, inputs: Mapping[str, Any]) -> Array:
    """How much a tape's result changes when each of its steps is rounded to float32."""
    exact = Tape(tape.steps, tuple(range(len(tape.steps)))).run(inputs)
    rounded: list[Any] = []
    with np.errstate(all="ignore"):
        for (op, args, _, data), value in zip(tape.steps, exact, strict=True):
            if op == "swizzle":
                value = swizzle(rounded[args[0]], data)
            elif op in OPERATIONS:
                value = OPERATIONS[op].numpy(*(rounded[arg] for arg in args))
            rounded.append(value if op == "loop" else np.float32(value).astype(float))
    (output,) = tape.outputs
    return np.abs(rounded[output] - exact[output])
