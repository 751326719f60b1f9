"""Baked light as renderers are given it: a lightmap for plain still surfaces, and for all else
an irradiance volume (Gene Greger et al., 1998).

`bake/` makes them, and `lightmap.wgsl` and `baked_light.wgsl` in `shading/wgsl` read them.
"""

from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array
from enfilade.maths.expression import Expr

SHELL = 3  # cells on each side of a grid's core, which grow outwards until the last has no end
MAX_LAYERS = 3
LIFT = 0.025  # cells that a point is taken off its surface, to find which side of a wall it is on


@dataclass(frozen=True, eq=False)
class Grid:
    """Cubic cells over the part of render space that matters, in a shell that holds all the rest.

    In *grid space* a cell is 1 wide, and the cells' corners, the *nodes*, are at whole numbers.
    """

    center: Array
    cell: float
    half_core: Array  # in cells

    @property
    def shape(self) -> Array:
        """Its nodes along each axis."""
        return np.rint(2 * (self.half_core + SHELL)).astype(int) + 1

    @property
    def node_count(self) -> int:
        return int(self.shape.prod())

    @property
    def strides(self) -> Array:
        """From one node's number to the next's, along each axis."""
        return np.array([1, self.shape[0], self.shape[0] * self.shape[1]])

    def inward(self, points: Array) -> Array:
        """From render space to grid space."""
        cells = (points - self.center) / self.cell
        core = cells.clip(-self.half_core, self.half_core)
        beyond = cells - core
        return core + beyond / (1 + np.abs(beyond) / SHELL) + self.half_core + SHELL

    def outward(self, places: Array) -> Array:
        core, beyond = self._split(places)
        return self.center + self.cell * (core + beyond / (1 - np.abs(beyond) / SHELL))

    def cell_sizes(self, places: Array) -> Array:
        """The derivative of `outward`, along each axis."""
        return self.cell / (1 - np.abs(self._split(places)[1]) / SHELL) ** 2

    def _split(self, places: Array) -> tuple[Array, Array]:
        centered = places - self.half_core - SHELL
        core = centered.clip(-self.half_core, self.half_core)
        return core, (centered - core).clip(-0.99 * SHELL, 0.99 * SHELL)


@dataclass(frozen=True, eq=False)
class BakedLight:
    """The light is a sum of *layers*, each times a colour that follows the time and the sliders."""

    grid: Grid
    layer_weights: tuple[Expr, ...]
    rows: Array  # (n, 4) uint32: see `bake/packing.py`
    lightmap: Array | None  # (rows, columns, 4) float16: see there too
