"""Parametric surfaces: a function of (u, v), tessellated on a grid of cells.

Normals come from finite differences. A surface that depends on time or a slider has a deformer,
which evaluates the function again for each frame; any other is meshed once.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, InitVar, dataclass, field
from functools import partial
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, finite_rows, length, number_rows, unit
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, Vector, lift, with_inputs
from enfilade.maths.tape import Tape, Values, record
from enfilade.maths.values import symbol
from enfilade.scene import checks, motion
from enfilade.scene.deformer import VERTICES_AT_ONCE, VertexFormula, attribute
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.tessellation import cell_faces

UV = symbol("@uv", 2)  # from 0 to 1
MAX_CELLS = 1_000_000

_CELL_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_CREASE = np.cos(np.radians(20))
_AGREEING = 0.998  # the cosine of 3.6°: normals this near their mean are merged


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
        checks.validate(self, u=span, v=span, steps=_steps)
        if not callable(function):
            raise SceneError(f"Surface takes a function of u and v, got {checks.shown(function)}.")
        (u0, u1), (v0, v1) = lift(self.u), lift(self.v)
        u, v = maths.mix(u0, u1, UV.x), maths.mix(v0, v1, UV.y)
        point = checks.point(function(u, v), "What a Surface's function returns")
        object.__setattr__(self, "point", lift(point))
        if self._is_inside_out():
            turned = with_inputs(self.point, {"@uv": maths.vec2(1 - UV.x, UV.y)})
            object.__setattr__(self, "point", turned)

    def _is_inside_out(self) -> bool:
        """Whether it is closed, and its front faces inwards: the volume is then negative."""
        points = _points(record([self.point]), _grid((24, 24)), motion.values_at([self.point]))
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
    def deformer(self) -> VertexFormula | None:
        return self._cell_deformer() if self.expressions() else None

    def _cell_deformer(self) -> VertexFormula:
        """Four vertices for each cell. Their attribute is their uv, and the step across the cell.

        Each cell has its own normals, taken just inside it. So they are sound at a tip, where a
        row of the grid shrinks to a point, and differ across a crease.
        """
        uv, inward = attribute(0).xy, attribute(0).zw
        inside = uv + 0.03 * inward

        def at(place: Expr) -> Expr:
            return with_inputs(self.point, {"@uv": place})

        def tangent(axis: tuple[int, int]) -> Expr:
            step = 0.3 * inward * axis
            ahead = maths.normalize(at(inside + step) - here)
            behind = maths.normalize(here - at(inside - step))
            # Both sides together give the better estimate, unless a crease lies between them.
            both = maths.where(maths.dot(ahead, behind) > _CREASE, ahead + behind, ahead)
            return both * maths.sign(maths.dot(inward, axis))

        here = at(inside)
        normal = maths.normalize(maths.cross(tangent((1, 0)), tangent((0, 1))))
        across, along = self.cells
        cells = np.stack(np.meshgrid(np.arange(across), np.arange(along)), axis=-1)
        uvs, steps = cells[:, :, None] + _CELL_CORNERS, 1 - 2 * _CELL_CORNERS
        attributes = np.stack(np.broadcast_arrays(uvs, steps), axis=-2) / self.cells
        faces = cell_faces(np.arange(4 * across * along, dtype=np.int32).reshape(-1, 4))
        check = partial(_check_finite, record([self.point]), self.cells)
        return VertexFormula(at(uv), normal, attributes.reshape(-1, 1, 4), faces, check)

    @cached_property
    def mesh(self) -> Mesh:
        """At time 0, with the corners that agree on their normal merged."""
        mesh = self._cell_deformer().mesh_at(motion.values_at([self.point]))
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
        faces = (self.deformer or self.mesh).faces
        return faces.reshape(*self.cells[::-1], 6)[..., [0, 1, 2, 5]]

    def outline_at(self, values: dict[str, Any]) -> Array:
        """Its mesh's vertices, whose normals would take twenty times as long."""
        _check_finite(function := record([self.point]), self.cells, values)
        nodes = _grid(self.cells).reshape(-1, 2)
        parts = np.array_split(nodes, 1 + len(nodes) // VERTICES_AT_ONCE)
        return np.concatenate([_points(function, uvs, values) for uvs in parts])

    def silhouette_at(self, values: dict[str, Any]) -> Array:
        cells = (min(self.cells[0], 40), min(self.cells[1], 40))
        points = _points(record([self.point]), _grid(cells), values).reshape(-1, 3)
        return points[finite_rows(points)]


def _grid(cells: tuple[int, int]) -> Array:
    """(rows, columns, 2): the uv of each node."""
    return np.stack(np.meshgrid(*(np.arange(count + 1) / count for count in cells)), axis=-1)


def _points(function: Tape, uvs: Array, values: Values) -> Array:
    (points,) = function.run({**values, "@uv": uvs}, guarded=False)
    return np.broadcast_to(points, (*uvs.shape[:-1], 3))


def _check_finite(function: Tape, cells: tuple[int, int], values: Values) -> None:
    """Where the function has no value, as sin(r) / r has none at 0, a spike would be drawn."""
    nodes = _grid(cells).reshape(-1, 2)
    for uvs in np.array_split(nodes, 1 + len(nodes) // VERTICES_AT_ONCE):
        if not (finite := finite_rows(_points(function, uvs, values))).all():
            u, v = uvs[finite.argmin()]
            raise SceneError(
                f"A Surface's function is not finite {u:.0%} along u and {v:.0%} along v. "
                "Narrow its ranges, or guard the division or root with maths.max."
            )


def _steps(value: Any, what: str) -> tuple[int, int]:
    pair = value if isinstance(value, tuple | list) and len(value) == 2 else (value, value)
    across, along = (checks.whole(1, MAX_CELLS)(count, what) for count in pair)
    if across * along > MAX_CELLS:
        raise SceneError(f"A Surface can have {MAX_CELLS:,} cells, got {across} × {along}.")
    return across, along
