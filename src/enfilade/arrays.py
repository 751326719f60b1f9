"""Small vector operations that NumPy lacks. Vectors lie along the last axis of an array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def length(vectors: Array) -> Array:
    """The length of each vector along the last axis."""
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def unit(vectors: Array) -> Array:
    """Each vector scaled to length 1. A zero vector stays zero."""
    lengths = length(vectors)[..., None]
    return vectors / np.where(lengths > 0, lengths, 1)


def without_fourth(rows: Array) -> Array:
    """`rows[..., :3].copy()`. NumPy is much quicker if it moves the three numbers as one item."""
    three = np.dtype(
        {"names": ["xyz"], "formats": [f"V{3 * rows.itemsize}"], "itemsize": 4 * rows.itemsize}
    )
    return rows.view(three)["xyz"].copy().view(rows.dtype)


def finite_rows(rows: Array) -> Array:
    """Whether each row is free of NaN and infinity."""
    return np.asarray(np.isfinite(rows).all(axis=1))


def transformed(matrix: Array, points: Array) -> Array:
    """Points (n, 3) moved by an affine 4×4 matrix, or by each of a stack of matrices."""
    return points @ np.swapaxes(matrix[..., :3, :3], -1, -2) + matrix[..., None, :3, 3]


def number_rows(*columns: Array) -> tuple[Array, Array]:
    """Give each distinct row that the columns form an id, counting from 0.

    Returns the index of one row for each id, and the id of each row. This is `np.unique` along axis
    0, which is ten times slower on a million rows.
    """
    order = np.lexsort(columns)
    is_new = np.zeros(len(order), bool)
    is_new[:1] = True
    for column in columns:
        ordered = column[order]
        is_new[1:] |= ordered[1:] != ordered[:-1]
    ids = np.empty(len(order), np.int32)
    ids[order] = np.cumsum(is_new) - 1
    return order[is_new], ids


def power_of_two(size: float) -> float:
    """The power of two nearest to a size. Scaling by it loses no digits."""
    return float(2.0 ** np.round(np.log2(size))) if size > 0 else 1.0
