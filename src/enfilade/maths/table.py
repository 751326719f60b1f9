"""Tables: a buffer of vec4 rows, some of which are expressions to be evaluated for each frame.

In go *cells*, which are vec4s and matrices; for given inputs, out comes an array of their values.
Matrices, lights and views all reach the shaders this way. NumPy fills a table in for the ray
tracers; in `live` a compute shader does, so Python's work per frame does not grow with the scene.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array
from enfilade.maths.expression import Expr, constant, lift, substitute
from enfilade.maths.families import Family, find_families
from enfilade.maths.operations import MATRIX
from enfilade.maths.tape import Values

_LONGEST_CHAIN = 4  # of moving matrices that one cell multiplies out
_ROWS_AT_ONCE = 1 << 13  # so that a tape's values stay in the cache


@dataclass(frozen=True, eq=False)
class Table:
    """Cells, sorted into families that share a tape.

    A joint far down a limb would repeat the whole limb's formula. So matrices part of the way down
    get rows of their own, after the cells, and are worked out in an earlier *wave*.
    """

    size: int  # the rows that the cells take up
    fixed: Array  # (rows, 4): the constant cells, with zeros where the others go
    families: list[Family]
    rows: list[Array]  # for each family, the row that each member fills
    waves: list[Array]  # and the wave in which it does

    @staticmethod
    def of(cells: Iterable[Expr]) -> "Table":
        """Vec4s and matrices, one after another."""
        numbers = [np.zeros(0)]
        moving: dict[int, Expr] = {}  # by row
        size = 0
        for cell in cells:
            numbers.append(cell.data if cell.is_constant else np.zeros(cell.size))
            if not cell.is_constant:
                moving[size] = cell
            size += cell.size // 4
        jobs = _in_waves(moving, size)
        numbers.append(np.zeros(MATRIX * (len(jobs) - len(moving))))  # for the partial products
        families = find_families([[value] for value, _, _ in jobs])
        places = np.array([(row, wave) for _, row, wave in jobs]).reshape(-1, 2)
        rows = [places[family.members, 0] for family in families]
        waves = [places[family.members, 1] for family in families]
        return Table(size, np.concatenate(numbers).reshape(-1, 4), families, rows, waves)

    @property
    def wave_count(self) -> int:
        return 1 + max((int(waves.max()) for waves in self.waves), default=-1)

    def evaluate(self, inputs: Values) -> Array:
        """(size, 4): the cells at these values of their inputs."""
        return self._filled(self.fixed.copy(), inputs)

    def evaluate_each(self, moments: Sequence[Values]) -> Array:
        """(moments, size, 4). One run of a tape serves many moments, along an axis of their own."""
        names = {name for family in self.families for name in family.tape.inputs}
        step, parts = 1 + _ROWS_AT_ONCE // max(len(self.fixed), 1), []
        for some in (moments[first : first + step] for first in range(0, len(moments), step)):
            inputs = {
                name: np.reshape([m[name] for m in some], (len(some), 1, -1)) for name in names
            }
            parts.append(self._filled(np.tile(self.fixed, (len(some), 1, 1)), inputs))
        return np.concatenate(parts)

    def _filled(self, numbers: Array, inputs: Values) -> Array:
        inputs = {**inputs, "@table": numbers}
        for wave in range(self.wave_count):
            for family, rows, waves in zip(self.families, self.rows, self.waves, strict=True):
                if (due := waves == wave).any():
                    values = family.run(inputs, due)
                    values = values.reshape(*values.shape[:-1], -1, 4)
                    numbers[..., rows[due, None] + np.arange(values.shape[-2]), :] = values
        return numbers[..., : self.size, :]


def _in_waves(cells: dict[int, Expr], first_spare_row: int) -> list[tuple[Expr, int, int]]:
    """Each value to work out, with its row and its wave: the cells, and their partial products."""
    partials: list[tuple[Expr, int, int]] = []
    depths: dict[Expr, tuple[int, int]] = {}  # a node's wave, and its matrices since the last cut
    stored: dict[Expr, Expr] = {}

    def cut(node: Expr) -> Expr:
        if node.op == "compose" and depths[node.args[0]][1] >= _LONGEST_CHAIN:
            parent = node.args[0]
            if parent not in stored:
                row, wave = first_spare_row + 4 * len(partials), depths[parent][0]
                partials.append((parent, row, wave))
                stored[parent] = Expr("stored", (lift(row),), MATRIX)
                depths[stored[parent]] = wave + 1, 0
            node = Expr("compose", (stored[parent], node.args[1]), MATRIX)
        below = [depths[arg] for arg in node.args] or [(0, 0)]
        chain = below[0][1] + 1 if node.op == "compose" else 0
        depths[node] = max(wave for wave, _ in below), chain
        return node

    values = substitute(list(cells.values()), cut)
    return [(v, row, depths[v][0]) for row, v in zip(cells, values, strict=True)] + partials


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
