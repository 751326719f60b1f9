"""Affine transforms as expressions: 4×4 matrices in homogeneous coordinates.

A position, Euler angles or a quaternion, and a scale go in. The matrix that comes out acts on
column vectors, and may depend on time or sliders like any other expression.
"""

from functools import reduce

import numpy as np

from enfilade.arrays import Array
from enfilade.maths.expression import Expr, Value, annotated, apply, constant
from enfilade.maths.functions import cross, vec3, vec4
from enfilade.maths.operations import to_components, to_matrices


def matrix(array: Array) -> Expr:
    return constant(to_components(np.asarray(array, float)))


IDENTITY = matrix(np.eye(4))


def from_columns(x: Value, y: Value, z: Value, w: Value) -> Expr:
    return apply("matrix", x, y, z, w)


def placement(position: Value = 0, degrees: Value = 0, scale: Value = 1) -> Expr:
    """A TRS matrix: scale, rotate about the fixed x, y and z axes in that order, and translate."""
    return apply("placement", vec3(position), vec3(degrees), vec3(scale))


def compose(*matrices: Expr) -> Expr:
    """The product of matrices: the last is applied first."""
    return reduce(_product, matrices)


def _product(left: Expr, right: Expr) -> Expr:
    if left is IDENTITY:
        return right
    if right is IDENTITY:
        return left
    # Neighbouring constants are multiplied now, in float64. A far-off model that is first moved
    # to the origin and then animated would otherwise lose its digits in the GPU's float32.
    if left.op == "compose" and left.args[1].is_constant and right.is_constant:
        return apply("compose", left.args[0], apply("compose", left.args[1], right))
    return apply("compose", left, right)


def transform_point(transform: Expr, point: Value) -> Expr:
    """A point has w = 1, so it is translated too."""
    return apply("apply", transform, vec4(vec3(point), 1)).xyz


def transform_vector(transform: Expr, vector: Value) -> Expr:
    """A vector has w = 0, so it is not translated."""
    return apply("apply", transform, vec4(vector, 0)).xyz


def rotated_axes(degrees: Value) -> list[Expr]:
    """Where a rotation takes the x, y and z axes."""
    rotation = placement(degrees=degrees)
    return [transform_vector(rotation, axis) for axis in np.eye(3)]


def from_quaternion(q: Expr, position: Value = 0, scale: Value = 1) -> Expr:
    """Scale, rotate by a unit quaternion q = (x, y, z, w), and translate."""
    x, y, z = (
        (axis + 2 * cross(q.xyz, cross(q.xyz, axis) + q.w * axis)) * size
        for axis, size in zip(np.eye(3), vec3(scale), strict=True)
    )
    whole = from_columns(vec4(x, 0), vec4(y, 0), vec4(z, 0), vec4(vec3(position), 1))
    return whole if whole.is_constant else annotated(whole, vec3(scale), "scale")


def handedness(transform: Expr) -> int:
    """−1 if a matrix always mirrors, 1 if it never does, and 0 if its form does not tell."""
    if transform.is_constant:
        return -1 if np.linalg.det(to_matrices(transform.data)) < 0 else 1
    if transform.op == "compose":
        return handedness(transform.args[0]) * handedness(transform.args[1])
    if transform.op in ("placement", "note") and (scale := transform.args[-1]).is_constant:
        return -1 if scale.data.prod() < 0 else 1
    return 0
