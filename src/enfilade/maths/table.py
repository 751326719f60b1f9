"""Tables: rows of four numbers, some of which are expressions.

Matrices, lights and views all reach the shaders this way. NumPy fills a table in for the ray
tracer; in `live` a compute shader does, so Python's work per frame does not grow with the scene.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from enfilade.arrays import Array
from enfilade.maths.expression import Expr
from enfilade.maths.families import Family, find_families


class Table:
    """Add the records first; then read the table as often as needed."""

    def __init__(self) -> None:
        self.length = 0  # in rows
        self._fixed: list[tuple[int, Array]] = []
        self._moving: list[tuple[int, Expr]] = []

    def add(self, *cells: Expr) -> int:
        """Append a record of vec4s and matrices, and return the row at which it starts."""
        start = self.length
        for cell in cells:
            if cell.is_constant:
                self._fixed.append((self.length, cell.data))
            else:
                self._moving.append((self.length, cell))
            self.length += cell.size // 4
        return start

    def align(self, rows: int) -> int:
        """Skip to a multiple of so many rows, and return that row."""
        self.length += -self.length % rows
        return self.length

    @cached_property
    def fixed(self) -> Array:
        """(rows, 4): the constant cells, with zeros where the others go."""
        numbers = np.zeros(4 * self.length)
        for row, components in self._fixed:
            numbers[4 * row : 4 * row + len(components)] = components
        return numbers.reshape(-1, 4)

    @cached_property
    def moving(self) -> list[tuple[Family, Array]]:
        """Each family of the other cells, with the row that each member fills."""
        rows = np.array([row for row, _ in self._moving])
        families = find_families([[cell] for _, cell in self._moving])
        return [(family, rows[family.members]) for family in families]

    def evaluate(self, inputs: Mapping[str, ArrayLike]) -> Array:
        """(rows, 4): the whole table at these values of its inputs."""
        numbers = self.fixed.copy()
        for family, rows in self.moving:
            values = family.run(inputs).reshape(len(rows), -1, 4)
            numbers[rows[:, None] + np.arange(values.shape[1])] = values
        return numbers
