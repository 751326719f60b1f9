"""Tables: rows of four numbers, some of which are expressions.

Matrices, lights and views all reach the shaders this way. NumPy fills a table in for the ray
tracer; in `live` a compute shader does, so Python's work per frame does not grow with the scene.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from enfilade.arrays import Array
from enfilade.maths.expression import Expr, constant
from enfilade.maths.families import Family, find_families


@dataclass(frozen=True, eq=False)
class Table:
    fixed: Array  # (rows, 4): the constant cells, with zeros where the others go
    moving: list[tuple[Family, Array]]  # each family of the others, with the row of each member

    @staticmethod
    def of(cells: Iterable[Expr]) -> "Table":
        """Vec4s and matrices, one after another."""
        numbers, moving, rows, row = [np.zeros(0)], [], [], 0
        for cell in cells:
            numbers.append(cell.data if cell.is_constant else np.zeros(cell.size))
            if not cell.is_constant:
                moving.append([cell])
                rows.append(row)
            row += cell.size // 4
        families = [(family, np.take(rows, family.members)) for family in find_families(moving)]
        return Table(np.concatenate(numbers).reshape(-1, 4), families)

    def __len__(self) -> int:
        return len(self.fixed)

    def evaluate(self, inputs: Mapping[str, ArrayLike]) -> Array:
        """(rows, 4): the whole table at these values of its inputs."""
        numbers = self.fixed.copy()
        for family, rows in self.moving:
            values = family.run(inputs).reshape(len(rows), -1, 4)
            numbers[rows[:, None] + np.arange(values.shape[1])] = values
        return numbers


class Layout:
    """Collects the cells of a table whose parts must be found again."""

    def __init__(self) -> None:
        self.cells: list[Expr] = []
        self._row = 0

    def add(self, *cells: Expr) -> int:
        """Append some cells, and return the row at which they start."""
        start = self._row
        self.cells += cells
        self._row += sum(cell.size for cell in cells) // 4
        return start

    def align(self, rows: int) -> int:
        """Skip to a multiple of so many rows, and return that row."""
        self.add(*[constant(np.zeros(4))] * (-self._row % rows))
        return self._row
