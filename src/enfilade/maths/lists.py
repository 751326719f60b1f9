"""Dynamic indexing: picking from a list by an index that is itself an expression.

A list of constants becomes a lookup table in the shader. A list of expressions becomes a chain of
selects.
"""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths import complexes, functions
from enfilade.maths.complexes import Complex
from enfilade.maths.expression import Expr, Scalar, Value, lift


@overload
def pick(values: Sequence[Value] | Array, index: Scalar) -> Expr: ...  # type: ignore[overload-overlap]
@overload
def pick(values: Sequence[complexes.Number], index: Scalar) -> Complex: ...
def pick(values: Any, index: Scalar) -> Expr | Complex:
    """`values[floor(index)]`, or the nearest end. They are numbers, or vectors of one size."""
    if isinstance(values, np.ndarray) and values.ndim == 2 and 1 <= values.shape[1] <= 4:
        return _look_up(values, index)
    values = list(values)
    if complexes.any_complex(*values):
        return Complex(*pick([Complex.of(value).xy for value in values], index))
    entries = [lift(value) for value in values]
    size = max((entry.size for entry in entries), default=0)
    if not entries or any(entry.size not in (1, size) for entry in entries):
        raise SceneError("A list to pick from needs numbers, or vectors of one size.")
    if all(entry.is_constant for entry in entries):
        return _look_up(np.array([np.broadcast_to(e.data, size) for e in entries]), index)
    picked = entries[0] * np.ones(size)
    for position, entry in enumerate(entries[1:], start=1):
        picked = functions.where(lift(index) >= position, entry, picked)
    return picked


def _look_up(rows: Array, index: Scalar) -> Expr:
    if lift(index).size != 1 or not (rows.size and np.isfinite(rows).all()):
        raise SceneError("To pick from a list, give some finite values and one number.")
    row = functions.floor(functions.clamp(index, 0, len(rows) - 1))
    if row.is_constant:
        return lift(rows[int(float(row))])
    # Padded to a power of two, lists of about one length can share a shader.
    capacity = 2 ** (len(rows) - 1).bit_length()
    padded = np.pad(rows, ((0, capacity - len(rows)), (0, 0)), "edge")
    return Expr("lookup", (row,), rows.shape[1], padded.astype(float).tobytes())


def binary_search(knots: Array, value: Scalar) -> Expr:
    """The index of the last of some sorted numbers that is at most `value`, or 0.

    This is a binary search, unrolled to one step for each bit of the index.
    """
    column = np.append(knots, [3e38])[:, None]  # no value reaches what is past the end
    index = lift(0)
    for bit in reversed(range(len(knots).bit_length())):
        index += 2**bit * (_look_up(column, index + 2**bit) <= value)
    return index
