"""The instruction set of expressions: each primitive operation, for NumPy and as a line of WGSL.

In NumPy a value is an array whose last axis holds its components: 1 for a number, 2 to 4 for a
vector, 16 for a matrix (column by column, as in WGSL). Truth values are the numbers 0 and 1.
The WGSL functions whose names begin with `maths_` are in `wgsl/operations.wgsl`. A published page
gets the operations that work component by component from this table too (see `web/portable.py`).
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.maths import edge_cases
from enfilade.maths.hashing import gradient_noise, random_cell

MATRIX = 16
LARGEST_FLOAT32 = float(np.finfo(np.float32).max)
WGSL_TYPES = {1: "f32", 2: "vec2f", 3: "vec3f", 4: "vec4f", MATRIX: "mat4x4f"}


class Operation(NamedTuple):
    numpy: Callable[..., Array]
    wgsl: str  # {0}, {1}... are the arguments, {all} lists them, {type} is the result's type
    size: int | None = None  # of the result; None if it works component by component
    exact: str | None = None  # slower WGSL, whose result is whole wherever the true one is
    unguarded: Callable[..., Array] | None = None  # gives NaN or infinity where maths has no value


def to_matrices(components: Array) -> Array:
    """(..., 16) components as (..., 4, 4) matrices."""
    return np.swapaxes(components.reshape(*components.shape[:-1], 4, 4), -1, -2)


def to_components(matrices: Array) -> Array:
    """(..., 4, 4) matrices as (..., 16) components."""
    return np.swapaxes(matrices, -1, -2).reshape(*matrices.shape[:-2], MATRIX)


def join(*parts: Array) -> Array:
    """Numbers and vectors side by side, as one longer vector."""
    shape = np.broadcast_shapes(*(part.shape[:-1] for part in parts))
    # Over many vectors, NumPy is far quicker when each component lies in one piece.
    order: Literal["C", "F"] = "F" if len(shape) == 1 and shape[0] > 1000 else "C"
    size = sum(part.shape[-1] for part in parts)
    joined = np.empty((*shape, size), np.result_type(*parts), order)
    start = 0
    for part in parts:
        end = start + part.shape[-1]
        joined[..., start:end] = part
        start = end
    return joined


def _placement(position: Array, degrees: Array, scale: Array) -> Array:
    """Scale, then turn about the fixed x, y and z axes in that order, then move."""
    radians = np.radians(degrees)
    sin, cos = np.sin(radians), np.cos(radians)
    sx, sy, sz, cx, cy, cz = (values[..., axis] for values in (sin, cos) for axis in range(3))
    shape = np.broadcast_shapes(position.shape, degrees.shape, scale.shape)[:-1]
    columns = np.zeros((*shape, 4, 4))
    columns[..., 0, :3] = np.stack([cy * cz, cy * sz, -sy], -1)
    columns[..., 1, :3] = np.stack([sx * sy * cz - cx * sz, sx * sy * sz + cx * cz, sx * cy], -1)
    columns[..., 2, :3] = np.stack([cx * sy * cz + sx * sz, cx * sy * sz - sx * cz, cx * cy], -1)
    columns[..., :3, :] *= scale[..., None]
    columns[..., 3, :3] = position
    columns[..., 3, 3] = 1
    return columns.reshape(*shape, MATRIX)


def _cross(a: Array, b: Array) -> Array:
    """np.cross spends most of its time on its arguments."""
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


_SAME_IN_BOTH = ("abs", "sign", "floor", "ceil", "round")

OPERATIONS: dict[str, Operation] = {
    **{name: Operation(getattr(np, name), f"{name}({{0}})") for name in _SAME_IN_BOTH},
    "add": Operation(np.add, "{0} + {1}"),
    "subtract": Operation(np.subtract, "{0} - {1}"),
    "multiply": Operation(np.multiply, "{0} * {1}"),
    "divide": Operation(
        edge_cases.divide,
        "{0} / select({1}, {type}(1.0 / MATHS_INFINITY), {1} == {type}())",
        exact="maths_divide({0}, {1})",
        unguarded=np.divide,
    ),
    "negate": Operation(np.negative, "-{0}"),
    "mod": Operation(edge_cases.mod, "maths_mod({0}, {1})", unguarded=np.mod),
    "fract": Operation(edge_cases.fract, "min({0} - floor({0}), {type}(0.99999994))"),
    "pow": Operation(
        edge_cases.power, "maths_pow({0}, {1})", exact="maths_nearly_whole(maths_pow({0}, {1}))"
    ),
    "sqrt": Operation(
        edge_cases.sqrt, "sqrt(max({0}, {type}()))", exact="maths_sqrt({0})", unguarded=np.sqrt
    ),
    "exp": Operation(edge_cases.exp, "exp(min({0}, {type}(MATHS_LARGEST_EXPONENT)))"),
    "log": Operation(edge_cases.log, "maths_log({0})", unguarded=np.log),
    "log2": Operation(edge_cases.log2, "maths_log2({0})", unguarded=np.log2),
    "sin": Operation(np.sin, "maths_sin({0})"),
    "cos": Operation(np.cos, "maths_cos({0})"),
    "tan": Operation(np.tan, "maths_tan({0})"),
    "asin": Operation(
        edge_cases.asin, "maths_atan2({0}, maths_other_side({0}))", unguarded=np.arcsin
    ),
    "acos": Operation(
        edge_cases.acos, "maths_atan2(maths_other_side({0}), {0})", unguarded=np.arccos
    ),
    "atan": Operation(np.arctan, "maths_atan2({0}, 1.0)"),
    "atan2": Operation(edge_cases.atan2, "maths_atan2({0}, {1})"),
    "sinh": Operation(edge_cases.sinh, "maths_sinh({0})"),
    "tanh": Operation(np.tanh, "maths_tanh({0})"),
    "min": Operation(np.minimum, "min({0}, {1})"),
    "max": Operation(np.maximum, "max({0}, {1})"),
    "less": Operation(edge_cases.less, "{type}({0} < {1})"),
    "at_most": Operation(edge_cases.at_most, "{type}({0} <= {1})"),
    "equal": Operation(edge_cases.equal, "{type}({0} == {1})"),
    "where": Operation(np.where, "select({2}, {1}, {0} != {type}())"),
    "dot": Operation(lambda a, b: np.sum(a * b, axis=-1, keepdims=True), "dot({0}, {1})", 1),
    "random": Operation(random_cell, "random_cell({0})", 1),
    "noise": Operation(gradient_noise, "gradient_noise({0})", 1),
    "cross": Operation(_cross, "cross({0}, {1})", 3),
    **{f"vec{size}": Operation(join, "{type}({all})", size) for size in (2, 3, 4)},
    "matrix": Operation(join, "{type}({all})", MATRIX),
    "placement": Operation(_placement, "placement({all})", MATRIX),
    "compose": Operation(
        lambda a, b: to_components(to_matrices(a) @ to_matrices(b)), "{0} * {1}", MATRIX
    ),
    "apply": Operation(lambda m, v: (to_matrices(m) @ v[..., None])[..., 0], "{0} * {1}", 4),
}


def swizzle(vector: Array, letters: str) -> Array:
    return vector[..., ["xyzw".index(letter) for letter in letters]]
