"""Affine 4×4 matrices as expressions."""

from functools import reduce

import numpy as np

from enfilade.arrays import Array
from enfilade.maths.expression import Expr, Value, apply, constant
from enfilade.maths.functions import vec3, vec4
from enfilade.maths.operations import to_components


def matrix(array: Array) -> Expr:
    return constant(to_components(np.asarray(array, float)))


IDENTITY = matrix(np.eye(4))


def from_columns(x: Value, y: Value, z: Value, w: Value) -> Expr:
    return apply("matrix", x, y, z, w)


def placement(position: Value = 0, degrees: Value = 0, scale: Value = 1) -> Expr:
    """Scale, then turn about the fixed x, y and z axes in that order, then move."""
    return apply("placement", vec3(position), vec3(degrees), vec3(scale))


def compose(*matrices: Expr) -> Expr:
    """The product of matrices: the last is applied first."""
    return reduce(_product, matrices)


def _product(left: Expr, right: Expr) -> Expr:
    if left is IDENTITY or right is IDENTITY:
        return right if left is IDENTITY else left
    # Neighbouring constants are multiplied now, in float64. A far-off model that is first moved
    # to the origin and then animated would otherwise lose its digits in the GPU's float32.
    if left.op == "compose" and left.args[1].is_constant and right.is_constant:
        return apply("compose", left.args[0], apply("compose", left.args[1], right))
    return apply("compose", left, right)


def move_point(by: Expr, point: Value) -> Expr:
    return apply("apply", by, vec4(vec3(point), 1)).xyz


def move_vector(by: Expr, vector: Value) -> Expr:
    return apply("apply", by, vec4(vector, 0)).xyz
