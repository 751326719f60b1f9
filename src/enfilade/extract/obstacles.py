"""Collision geometry: a scene as triangles to bump into, stand on and aim at.

In go a space's nodes. What stands still comes out as one array of triangles, and what moves as a
proxy, its bounding box or sphere. The queries on them, a ray cast and closest points, are
whole-array operations, which the page's `obstacles.js` and `triangles.js` repeat as loops.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from enfilade import sdf
from enfilade.arrays import Array, length, transformed, unit
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.extract import bounding_boxes
from enfilade.geometry.kinds import kind_of
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.maths.operations import to_matrices
from enfilade.maths.table import Table
from enfilade.scene import tessellation
from enfilade.scene.lights import Light
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.nodes import Node, Object, leaves
from enfilade.scene.rigged_mesh import RiggedMesh

_SMALL = 1.5  # metres: a thing of many triangles that is no larger counts as its box
_FEW = 2000  # triangles that even a small thing may keep
_MAX_TRIANGLES = 3_000_000  # triangles in all, after which things count as their boxes
_FAR = 1e5  # metres: the side of the square that stands for an endless plane


class Obstacles:
    """Endless and vast things are followed most closely within `reach` of the `focus`."""

    def __init__(
        self, nodes: Sequence[Node | Light], values: Mapping[str, Any], focus: Array, reach: float
    ) -> None:
        self._values = {**values, "visitor": focus}
        self._focus, self._reach = focus, reach
        self._box_of, self._mesh_of = cache(bounding_boxes.mesh_box), cache(self._make_mesh)
        fixed = [np.zeros((0, 3, 3))]
        budget = _MAX_TRIANGLES
        moving: list[tuple[Shape, Expr]] = []
        for thing, matrix in leaves(nodes):
            if not isinstance(thing, Object) or not thing.shape.is_obstacle or _roams(thing.shape):
                continue
            placed = matrices.compose(matrix, thing.local_from_mesh)
            if placed.is_constant:
                fixed.append(self._triangles(thing.shape, to_matrices(placed.data), budget))
                budget -= len(fixed[-1])
            elif not kind_of(thing.shape).is_endless(thing.shape, self._values):
                moving.append((thing.shape, placed))
        self.fixed = _with_area(np.concatenate(fixed))
        self._lows, self._highs = self.fixed.min(axis=1), self.fixed.max(axis=1)
        self.bottom = float(self._lows[:, 1].min(initial=focus[1]))

        self._moving = moving
        self._inputs = {given.name for _, placed in moving for given in placed.inputs}
        self._known: tuple[object, Array] = None, np.zeros(0)
        self.is_ball = np.array([shape.is_ball for shape, _ in moving], bool)

    @cached_property
    def table(self) -> Table:
        """The matrix of each moving thing."""
        return Table.of(
            matrices.compose(placed, self._mesh_from_unit(shape)) for shape, placed in self._moving
        )

    @cached_property
    def is_in_the_way(self) -> Array:
        """For each moving thing. One that follows the visitor is not: it would push for ever."""
        here, there = (self._poses(self._values | {"visitor": self._focus + n}) for n in (0, 1))
        return np.asarray(np.isclose(here[:, :3, 3], there[:, :3, 3]).all(axis=1))

    def within(self, low: Array, high: Array) -> Array:
        """(n, 3, 3): the fixed triangles that reach into a box."""
        return self.fixed[((self._lows <= high) & (self._highs >= low)).all(axis=1)]

    def moving_near(self, point: Array, radius: float, values: Mapping[str, Any]) -> Array:
        """(n, 3, 3): the proxies of moving things near a visitor who is at the point."""
        poses = self._poses({**values, "visitor": point})
        gaps = length(poses[:, :3, 3] - point) - length(poses[:, :3, :3]).sum(axis=1)
        is_near = self.is_in_the_way & (gaps < radius)
        kinds = zip(proxies(), (self.is_ball, ~self.is_ball), strict=True)
        corners = (transformed(poses[is_near & chosen], points) for points, chosen in kinds)
        return _with_area(np.concatenate([points.reshape(-1, 3, 3) for points in corners]))

    def _poses(self, values: Mapping[str, Any]) -> Array:
        moment = [np.ravel(values[name]).tolist() for name in self._inputs]
        if moment != self._known[0]:  # a frame asks several times
            self._known = moment, np.nan_to_num(self.table.evaluate(values)).reshape(-1, 16)
        return to_matrices(self._known[1])

    def _mesh_from_unit(self, shape: Shape) -> Expr:
        if shape.is_ball:
            return matrices.IDENTITY
        if not shape.has_mesh:
            return matrices.placement(scale=(_FAR, 0, _FAR))
        box = self._box_of(shape)
        return matrices.placement(box.mean(axis=0), 0, np.ptp(box, axis=0))

    def _triangles(self, shape: Shape, matrix: Array, budget: int) -> Array:
        outline = to_matrices(self._mesh_from_unit(shape).data)
        kind, size = kind_of(shape), np.inf
        if not kind.is_endless(shape, self._values):
            size = length((matrix @ outline)[:3, :3].T).max()
        mesh: Mesh | None
        if shape.is_ball and size > 20 * self._reach:
            under = np.linalg.pinv(matrix[:3, :3]) @ (self._focus - matrix[:3, 3])
            mesh = tessellation.landscape(under, self._reach / size)
        elif shape.is_ball:
            # Its faces are inside the sphere by up to 1%, and must be outside.
            mesh, matrix = tessellation.sphere(32), matrix * (1.01, 1.01, 1.01, 1)
        elif not shape.has_mesh or (kind.is_implicit and size < _SMALL):
            mesh = None
        else:
            mesh = self._mesh_of(shape)
        if kind.is_implicit and size > _SMALL:
            mesh = mesh or self._part_of_endless(shape, matrix)
            if mesh is None:
                return np.zeros((0, 3, 3))
        max_faces = max(budget, _FEW) if size > _SMALL else _FEW
        if mesh is None or budget <= 0 or len(mesh.faces) > max_faces:
            whole = np.diag([2, 2, 2, 1]) if shape.is_ball else outline
            mesh, matrix = tessellation.box(), matrix @ whole
        return transformed(matrix, _corners(mesh)).reshape(-1, 3, 3)

    def _make_mesh(self, shape: Shape, resolution: int = 48) -> Mesh | None:
        try:
            return shape.mesh_at(self._values, resolution)
        except SceneError:  # a field that is endless, or too thin to have an inside
            return None

    def _part_of_endless(self, field: Any, matrix: Array) -> Mesh | None:
        inward = np.linalg.pinv(matrix)
        center = transformed(inward, self._focus[None])[0]
        side = 6 * self._reach * float(np.abs(inward[:3, :3]).max())
        if (piece := self._make_mesh(field & sdf.box(side).moved(center), 96)) is None:
            return None
        # Leave out the faces that the box itself made, which are half a side from its centre.
        is_cut = np.abs(piece.vertices - center).max(axis=1) > 0.485 * side
        faces = piece.faces[~is_cut[piece.faces].all(axis=1)]
        return Mesh(piece.vertices, faces) if len(faces) else None


def _roams(shape: Shape) -> bool:
    """A character that walks off by its joints has no matrix to follow, and is in no one's way."""
    if not isinstance(shape, RiggedMesh):
        return False
    return bool(
        length(np.ptp(shape.swept_box, axis=0)) > 2 * length(np.ptp(shape.mesh.box, axis=0))
    )


def proxies() -> tuple[Array, Array]:
    """The corners of the triangles of the two proxies: the ball, and the box."""
    return _corners(tessellation.sphere(12)), _corners(tessellation.box())


def _corners(mesh: Mesh) -> Array:
    return mesh.vertices[mesh.faces.ravel()]


def _normals(triangles: Array) -> Array:
    return unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))


def _with_area(triangles: Array) -> Array:
    return triangles[_normals(triangles).any(axis=1)]


def closest_points(points: Array, triangles: Array) -> Array:
    """(points, triangles, 3): the place on each triangle that is nearest to each point."""
    normals, edges = _normals(triangles), np.roll(triangles, -1, axis=1) - triangles
    offsets = points[:, None, None] - triangles
    # That is the foot of the perpendicular if it falls inside all three edges, and else on an edge.
    is_inside = ((offsets * np.cross(normals[:, None], edges)).sum(axis=-1) >= 0).all(axis=-1)
    feet = points[:, None] - (offsets[:, :, 0] * normals).sum(axis=-1, keepdims=True) * normals
    along = ((offsets * edges).sum(axis=-1) / np.square(edges).sum(axis=-1)).clip(0, 1)
    gaps = offsets - along[..., None] * edges
    least = np.take_along_axis(gaps, length(gaps).argmin(axis=-1)[..., None, None], axis=2)
    return np.where(is_inside[..., None], feet, points[:, None] - least[:, :, 0])


def separations(
    points: Array, triangles: Array, fixed_count: int, clip_planes: Sequence[Array]
) -> tuple[Array, Array]:
    """The vector to each point from the nearest triangle, and its distance from a fixed one.

    The fixed triangles come first. A triangle is ignored if its closest point is behind a plane.
    """
    closest = closest_points(points, triangles)
    gaps = points[:, None] - closest
    for plane in clip_planes:
        gaps[closest @ plane[:3] + plane[3] < 0] = 1e30
    distances = length(gaps)
    least = gaps[np.arange(len(points)), distances.argmin(axis=1)]
    return least, distances[:, :fixed_count].min(axis=1, initial=np.inf)


def cast(origin: Array, direction: Array, triangles: Array) -> tuple[float, Array]:
    """How many `direction`s away the first triangle is, or infinity; and its normal on this side.

    The ray-triangle test is Möller and Trumbore's (1997).
    """
    first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    normals, offsets = np.cross(first, second), origin - triangles[:, 0]
    lever = np.cross(offsets, direction)
    with np.errstate(all="ignore"):
        scale = -1 / (normals @ direction)
        u, v = scale * (second * lever).sum(axis=1), -scale * (first * lever).sum(axis=1)
        distances = scale * (offsets * normals).sum(axis=1)
        is_hit = (np.minimum(u, v) > -1e-9) & (u + v < 1 + 1e-9) & (distances > -1e-9)
    if not is_hit.any():
        return np.inf, -unit(direction)
    nearest = int(np.where(is_hit, distances, np.inf).argmin())
    return float(distances[nearest]), unit(normals[nearest]) * np.sign(scale[nearest])
