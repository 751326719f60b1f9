"""Parametric surfaces."""

from collections.abc import Callable
from dataclasses import KW_ONLY, InitVar, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, finite_rows, length, number_rows, unit
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, Vector, lift, with_inputs
from enfilade.maths.tape import Tape, record
from enfilade.maths.values import symbol
from enfilade.scene import checks, motion
from enfilade.scene.mesh import Mesh, Shape

UV = symbol("@uv", 2)  # from 0 to 1
INWARD = symbol("@inward", 2)  # from a corner of a cell to the opposite one
MOST_CELLS = 1_000_000
CELL_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])

_CREASE = np.cos(np.radians(20))
_AGREEING = 0.998  # the cosine of 3.6°: normals this near their mean are merged
_POINTS_AT_ONCE = 1 << 14


@dataclass(frozen=True, eq=False)
class Surface(Shape):
    """The points `function(u, v)`, for u and v over their ranges, on a grid of `steps` cells.

    Its front is the side from which u runs to the right and v upwards. A closed one always faces
    outwards. A crease is sharp if it lies on a line of the grid. The function may use time and
    sliders.
    """

    function: InitVar[Callable[[Expr, Expr], Vector]]
    _: KW_ONLY
    u: tuple[Scalar, Scalar] = (0.0, 1.0)
    v: tuple[Scalar, Scalar] = (0.0, 1.0)
    steps: int | tuple[int, int] = 128
    point: Expr = field(init=False, repr=False)

    def __post_init__(self, function: Callable[[Expr, Expr], Vector]) -> None:
        span = checks.Numbers("two numbers: its start and its end", sizes=(2,))
        checks.settle(self, u=span, v=span, steps=_steps)
        if not callable(function):
            raise SceneError(f"Surface takes a function of u and v, got {checks.shown(function)}.")
        u, v = (
            maths.mix(lift(ends).x, lift(ends).y, t)
            for ends, t in zip((self.u, self.v), UV, strict=True)
        )
        point = checks.point(function(u, v), "What a Surface's function returns")
        object.__setattr__(self, "point", lift(point))
        if self._is_inside_out():
            turned = with_inputs(self.point, {"@uv": maths.vec2(1 - UV.x, UV.y)})
            object.__setattr__(self, "point", turned)

    def _is_inside_out(self) -> bool:
        """Whether it is closed, and its front faces inwards: the volume is then negative."""
        points = self._grid(motion.values_at([self.point]), (24, 24))
        with np.errstate(all="ignore"):
            areas = np.cross(points[1:, 1:] - points[:-1, :-1], points[1:, :-1] - points[:-1, 1:])
            is_closed = length(areas.sum(axis=(0, 1))) < 1e-6 * length(areas).sum()
            # Each cell is the base of a cone with its tip at the first point. Their volumes add up.
            offsets = points[1:, 1:] + points[:-1, :-1] - 2 * points[0, 0]
            return bool(is_closed and (areas * offsets).sum() < 0)

    @property
    def cells(self) -> tuple[int, int]:
        assert isinstance(self.steps, tuple)
        return self.steps

    def expressions(self) -> list[Expr]:
        return [self.point] if self.point.inputs - UV.inputs else []

    @cached_property
    def corner(self) -> tuple[Expr, Expr]:
        """The position and the normal at a corner UV of the cell that lies INWARD of it.

        Each cell has its own normals, taken just inside it. So they are sound at a tip, where a
        row of the grid shrinks to a point, and differ across a crease.
        """
        inside = UV + 0.03 * INWARD

        def at(place: Expr) -> Expr:
            return with_inputs(self.point, {"@uv": place})

        def tangent(axis: tuple[int, int]) -> Expr:
            step = 0.3 * INWARD * axis
            ahead = maths.normalize(at(inside + step) - here)
            behind = maths.normalize(here - at(inside - step))
            # Both sides together give the better estimate, unless a crease lies between them.
            both = maths.where(maths.dot(ahead, behind) > _CREASE, ahead + behind, ahead)
            return both * maths.sign(maths.dot(INWARD, axis))

        here = at(inside)
        return self.point, maths.normalize(maths.cross(tangent((1, 0)), tangent((0, 1))))

    @cached_property
    def _corner_tape(self) -> Tape:
        return record(self.corner)

    @cached_property
    def mesh(self) -> Mesh:
        """At time 0, with the corners that agree on their normal merged."""
        mesh = self._cells_at(motion.values_at([self.point]))
        assert mesh.normals is not None and mesh.uvs is not None
        _, node = number_rows(*mesh.uvs.T)
        sums = np.stack([np.bincount(node, column) for column in mesh.normals.T], axis=1)
        mean = unit(sums)[node]
        disagrees = (mean * mesh.normals).sum(axis=1) < _AGREEING
        is_smooth = np.bincount(node, disagrees)[node] == 0
        kept, merged = number_rows(np.where(is_smooth, -1, np.arange(len(node))), node)
        normals = np.where(is_smooth[:, None], mean, mesh.normals)
        return Mesh(mesh.vertices[kept], merged[mesh.faces], normals[kept], mesh.uvs[kept])

    @property
    def cell_corners(self) -> Array:
        """(along, across, 4): the vertices of each cell, in the mesh that `mesh_at` gives."""
        across, along = self.cells
        if self.expressions():
            return np.arange(4 * across * along).reshape(along, across, 4)
        return self.mesh.faces.reshape(along, across, 6)[..., [0, 1, 2, 5]]

    def mesh_at(self, values: dict[str, Any], detail: int | None = None) -> Mesh:
        return self._cells_at(values) if self.expressions() else self.mesh

    def silhouette_at(self, values: dict[str, Any]) -> Array:
        points = self._grid(values, (min(self.cells[0], 40), min(self.cells[1], 40))).reshape(-1, 3)
        return points[finite_rows(points)]

    def _grid(self, values: dict[str, Any], cells: tuple[int, int]) -> Array:
        uvs = np.stack(np.meshgrid(*(np.linspace(0, 1, count + 1) for count in cells)), axis=-1)
        (points,) = record([self.point]).run(values | {"@uv": uvs}, guarded=False)
        return np.broadcast_to(points, (*uvs.shape[:2], 3))

    def _cells_at(self, values: dict[str, Any]) -> Mesh:
        """Four vertices for each cell, in the order in which `live` computes them."""
        across, along = self.cells
        cells = np.stack(np.divmod(np.arange(across * along), across)[::-1], axis=-1)
        uvs = ((cells[:, None] + CELL_CORNERS) / self.cells).reshape(-1, 2)
        inward = np.tile((1 - 2 * CELL_CORNERS) / self.cells, (len(cells), 1))
        rows = np.empty((len(uvs), 6))
        self._check_finite(values)
        for start in range(0, len(uvs), _POINTS_AT_ONCE):
            some = slice(start, start + _POINTS_AT_ONCE)
            rows[some] = self._corner_tape.run_joined(
                values | {"@uv": uvs[some], "@inward": inward[some]}
            )
        faces = (4 * np.arange(len(cells))[:, None, None] + [(0, 1, 2), (0, 2, 3)]).reshape(-1, 3)
        return Mesh(rows[:, :3], faces, np.nan_to_num(rows[:, 3:]), uvs)

    def _check_finite(self, values: dict[str, Any]) -> None:
        """Where the function has no value, as sin(r) / r has none at 0, a spike would be drawn."""
        tape = record([self.point])
        grid = np.meshgrid(*(np.arange(count + 1) / count for count in self.cells))
        nodes = np.stack(grid, axis=-1).reshape(-1, 2)
        for start in range(0, len(nodes), _POINTS_AT_ONCE):
            uvs = nodes[start : start + _POINTS_AT_ONCE]
            (points,) = tape.run(values | {"@uv": uvs}, guarded=False)
            if not (finite := finite_rows(np.broadcast_to(points, (len(uvs), 3)))).all():
                u, v = uvs[finite.argmin()]
                raise SceneError(
                    f"A Surface's function is not finite {u:.0%} along u and {v:.0%} along v. "
                    "Narrow its ranges, or guard the division or root with maths.max."
                )


def _steps(value: Any, what: str) -> tuple[int, int]:
    pair = value if isinstance(value, tuple | list) and len(value) == 2 else (value, value)
    across, along = (checks.whole(1, MOST_CELLS)(count, what) for count in pair)
    if across * along > MOST_CELLS:
        raise SceneError(f"A Surface can have {MOST_CELLS:,} cells, got {across} × {along}.")
    return across, along
