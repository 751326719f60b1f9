"""`Instances`: many copies of a node, placed by arrays, with no Python object for each.

It is a group with one object for each object of the node. The shape of each is a `Copies`: the
node's own shape, where that is in the node, and the arrays, which all of them share.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from enfilade.arrays import Array, transformed, unit
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Value, Vector
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene import checks, data, motion
from enfilade.scene.data import Data, DataShape, Given, Varying, first_frame, is_finite, varying
from enfilade.scene.lights import Light
from enfilade.scene.mesh import MAX_TRIANGLES, Mesh, Shape
from enfilade.scene.nodes import MAX_NODES, Group, Node, Object, leaves

_SILHOUETTE = 4000  # copies that stand for all of them
_MAX_OBSTACLES = 200_000  # triangles, beyond which a visitor passes through the copies
_MAX_LAMP_COPIES = 512
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T


@dataclass(frozen=True, eq=False)
class Placements:
    """Where the copies are. Copies of copies have the others as their `inner` ones."""

    positions: Varying
    rotations: Varying | None
    scales: Varying | None
    colors: Varying | None
    inner: "Placements | None" = None
    between: Array | None = None  # the matrix that is applied after the inner ones

    @property
    def data(self) -> Data:
        own = self.positions, self.rotations, self.scales, self.colors
        return Data(own + (self.inner.data.arrays if self.inner else ()))

    @property
    def count(self) -> int:
        return len(first_frame(self.positions)) * (self.inner.count if self.inner else 1)

    @property
    def channels(self) -> int:
        """Of their colours: 0 if they have none, and 4 if some are not opaque."""
        return max(data.channels(self.colors), self.inner.channels if self.inner else 0)

    @np.errstate(all="ignore")
    def rows(self, *arrays: Any) -> Array:
        """(n, 4, 4) for a frame of its `data`: the three rows of each matrix, and then a colour.

        A copy that has a NaN is all zeros.
        """
        positions, rotations, scales, colors, *others = arrays
        rows = np.zeros((4, 4, len(positions)), positions.dtype)  # so that each number is a run
        rows[:3, :3] = np.eye(3)[..., None] if rotations is None else _turns(rotations)
        if scales is not None:
            rows[:3, :3] *= scales.T
        rows[:3, 3], rows[3] = positions.T, 1
        if colors is not None:
            rows[3, : colors.shape[-1]] = np.atleast_2d(colors).T
        if not (is_shown := is_finite(rows.reshape(16, -1).T)).all():
            rows[..., ~is_shown] = 0
        rows = rows.transpose(2, 0, 1)
        if self.inner is None:
            return rows
        inner = self.inner.rows(*others)
        both = (as_matrices(rows) @ self.between)[:, None] @ as_matrices(inner)
        both[..., 3, :] = rows[:, None, 3] * inner[:, 3]
        return both.reshape(-1, 4, 4)

    def at(self, values: Mapping[str, Any]) -> Array:
        return self.rows(*self.data.at(values))


def as_matrices(rows: Array) -> Array:
    """The 4×4 matrices in rows that `Placements.rows` gave."""
    whole = rows.astype(float, order="C")
    whole[:, 3] = 0, 0, 0, 1
    return whole


def shown(rows: Array) -> Array:
    return rows[rows[:, :3, :3].any(axis=(1, 2))]


@dataclass(frozen=True, eq=False, repr=False)
class Copies(DataShape):
    """All the copies of one object."""

    original: Object
    node_from_local: Expr  # places it in the node that is copied
    placements: Placements

    @property
    def data(self) -> Data:
        return self.placements.data

    @cached_property
    def node_from_mesh(self) -> Expr:
        return matrices.compose(self.node_from_local, self.original.local_from_mesh)

    @property
    def may_stray(self) -> bool:
        return self.data.may_stray or self.original.shape.may_stray

    @property
    def is_obstacle(self) -> bool:  # type: ignore[override]
        """A few trees that stand still are. A flock is not."""
        shape = self.original.shape
        if self.expressions() or not shape.is_obstacle:
            return False
        return self.placements.count * len(self._simple_mesh({"time": 0}).faces) <= _MAX_OBSTACLES

    def expressions(self) -> list[Expr]:
        moving = [] if self.node_from_mesh.is_constant else [self.node_from_mesh]
        return [*super().expressions(), *moving, *self.original.shape.expressions()]

    @property
    def mesh(self) -> Mesh:
        return self.mesh_at(motion.values_at(self.expressions()))

    def mesh_at(self, values: dict[str, Any], detail: int | None = None) -> Mesh:
        """With a `detail` it is only for bumping into, and may be simpler."""
        own = self._simple_mesh(values) if detail else self.original.shape.mesh_at(values)
        return self.joined(own, shown(self.placements.at(values)), values)

    def _simple_mesh(self, values: dict[str, Any]) -> Mesh:
        return self.original.shape.low_poly or self.original.shape.mesh_at(values, 24)

    def joined(self, mesh: Mesh, rows: Array, values: Mapping[str, Any]) -> Mesh:
        """Some copies of a mesh that is in the original's mesh space, as one."""
        rows = rows if len(rows) else np.zeros((1, 4, 4))
        if (count := len(rows) * len(mesh.faces)) > MAX_TRIANGLES:
            raise SceneError(
                f"As a mesh, Instances can have {MAX_TRIANGLES:,} triangles, got {count:,}."
            )
        placed = as_matrices(rows) @ self._inner(values)
        given = {name: np.tile(each, (len(rows), 1)) for name, each in mesh.attributes.items()}
        given.pop("tangents", None)  # the uvs say the same
        if mesh.normals is not None:
            given["normals"] = unit(mesh.normals @ np.linalg.pinv(placed[:, :3, :3])).reshape(-1, 3)
        if self.placements.channels:
            colors = rows[:, 3].repeat(len(mesh.vertices), axis=0).astype(np.float32)
            own = given.get("colors", colors[:, :0])
            colors[:, : own.shape[1]] *= own
            given["colors"] = colors
        is_mirrored = (np.linalg.det(placed) < 0)[:, None, None]
        faces = np.where(is_mirrored, mesh.faces[:, ::-1], mesh.faces)
        faces = faces + len(mesh.vertices) * np.arange(len(rows))[:, None, None]
        return Mesh(
            transformed(placed, mesh.vertices).reshape(-1, 3), faces.reshape(-1, 3), **given
        )

    def box_under(self, matrix: Array, values: dict[str, Any]) -> Array | None:
        """Round the box of each copy."""
        box = self.original.shape.box_under(self._inner(values), values)
        rows = shown(self.placements.at(values))
        if box is None or not len(rows):
            return None
        lows, highs = _boxes(
            matrix @ as_matrices(rows), box, self.original.shape.is_ball and self._is_even(values)
        )
        return np.stack([lows.min(axis=0), highs.max(axis=0)])

    def _is_even(self, values: Mapping[str, Any]) -> bool:
        """Whether the node stretches the original alike in all directions."""
        stretches = np.linalg.svd(self._inner(values)[:3, :3], compute_uv=False)
        return bool(np.allclose(stretches, stretches[0]))

    def silhouette_at(self, values: dict[str, Any]) -> Array:
        return self._silhouette

    @cached_property
    def _silhouette(self) -> Array:
        """For all times at once. It has the same box as all the copies of the sample."""
        own = self.original.shape.swept_box
        moments = motion.moments_for(self.node_from_mesh)
        inner = to_matrices(np.nan_to_num(motion.sample([self.node_from_mesh], moments)[:, 0]))
        lows, highs = _boxes(inner, own)
        box = np.stack([lows.min(axis=0), highs.max(axis=0)])
        corners, samples, clouds = box[_CORNERS, (0, 1, 2)], self.data.samples(), []
        for arrays in samples:
            if len(placed := as_matrices(shown(self.placements.rows(*arrays)))):
                lows, highs = _boxes(placed, box)
                step = len(placed) * len(samples) // _SILHOUETTE + 1
                kept = np.r_[lows.argmin(axis=0), highs.argmax(axis=0), 0 : len(placed) : step]
                clouds.append(transformed(placed[kept], corners).reshape(-1, 3))
        return np.concatenate(clouds) if clouds else corners

    def _inner(self, values: Mapping[str, Any]) -> Array:
        return to_matrices(evaluate(self.node_from_mesh, values))


def _boxes(placed: Array, box: Array, is_ball: bool = False) -> tuple[Array, Array]:
    """The low and the high corners round a box, or the ball in it, under each of some matrices."""
    centers = placed[:, :3, :3] @ box.mean(axis=0) + placed[:, :3, 3]
    axes = placed[:, :3, :3] * np.ptp(box, axis=0) / 2
    halves = np.linalg.norm(axes, 2 if is_ball else 1, axis=2)
    return centers - halves, centers + halves


@dataclass(frozen=True, eq=False, init=False)
class Instances(Group):
    """A copy of a node at each of (n, 3) `positions`: scaled, then turned, then moved.

    `rotations` are (n, 3) degrees about x, y and z, (n, 4) quaternions (x, y, z, w), or (n, 3, 3)
    matrices. `scales` are (n,) or (n, 3). `colors` multiply the materials'. Each of those may be
    one for all, and each may be a `Series`. A copy that has a NaN is left out.
    """

    def __init__(
        self,
        node: Node,
        positions: Given,
        rotations: Given | None = None,
        scales: Given | None = None,
        colors: Given | None = None,
        *,
        position: Vector = (0.0, 0.0, 0.0),
        rotation: Vector = (0.0, 0.0, 0.0),
        scale: Value = 1.0,
        name: str = "",
    ) -> None:
        checks.instance(Node, "a node, such as Object(Box())")(node, "Instances node")
        places = varying(data.vectors)(positions, "Instances positions")
        count = len(first_frame(places))

        def checked(given: Any, check: Any, name: str) -> Any:
            return checks.optional(varying(check))(given, f"Instances {name}")

        placements = Placements(
            places,
            checked(rotations, partial(_rotations, count), "rotations"),
            checked(scales, partial(_scales, count), "scales"),
            data.checked_colors([(count,)], colors, "Instances colors"),
        )
        copies = list(_copies(node, placements))
        shapes = (each.shape for each in copies if isinstance(each, Object))
        if (total := sum(s.placements.count for s in shapes if isinstance(s, Copies))) > MAX_NODES:
            raise SceneError(f"Instances can have {MAX_NODES:,} objects in all, got {total:,}.")
        duration = node.duration if isinstance(node, Group) else None
        place = {"position": position, "rotation": rotation, "scale": scale}
        super().__init__(copies, **place, name=name, duration=duration)  # type: ignore[arg-type]


def _copies(node: Node, placements: Placements) -> Iterator[Node]:
    lamps = []
    for leaf, node_from_leaf in leaves([node]):
        if isinstance(leaf, Light):
            lamps.append(Group(leaf, matrix=node_from_leaf))
            continue
        shape = Copies(leaf, node_from_leaf, placements)
        if isinstance(inner := leaf.shape, Copies):
            if not node_from_leaf.is_constant:
                raise SceneError("Instances of Instances can be moved only by their arrays.")
            between = to_matrices(node_from_leaf.data)
            nested = replace(placements, inner=inner.placements, between=between)
            shape = replace(inner, placements=nested)
        if _is_endless(leaf.shape):
            raise SceneError("Instances cannot copy what is endless, such as a Plane.")
        yield Object(shape, leaf.material, shadows=leaf.shadows, sides=leaf.sides, name=leaf.name)
    if lamps and (placements.data.series or placements.count > _MAX_LAMP_COPIES):
        raise SceneError(
            f"Instances of a lamp must stand still, and be at most {_MAX_LAMP_COPIES}. "
            "For things that glow, use an Emissive material."
        )
    for matrix in as_matrices(shown(placements.at({}))) if lamps else ():
        yield Group(lamps, matrix=matrix)


def _is_endless(shape: Shape) -> bool:
    if not shape.has_mesh or isinstance(shape, DataShape):
        return not shape.has_mesh
    return shape.outline_at(motion.values_at(shape.expressions())) is None


def _rotations(count: int, given: Any, what: str) -> Array:
    wanted = f"({count}, 3) degrees, ({count}, 4) quaternions or ({count}, 3, 3) matrices"
    shapes = (3,), (4,), (count, 3), (count, 4), (count, 3, 3)
    return np.atleast_2d(data.numbers(given, what, wanted, shapes.__contains__))


def _scales(count: int, given: Any, what: str) -> Array:
    """(n or 1, 3 or 1). Three numbers for three copies are one for each."""
    wanted = f"a number, or an array of shape ({count},) or ({count}, 3)"
    array = data.numbers(given, what, wanted, ((), (3,), (count,), (count, 3)).__contains__)
    return array[:, None] if array.shape == (count,) else np.atleast_2d(array)


def _turns(rotations: Array) -> Array:
    """(3, 3, n): the matrices of rotations that are given in any of the three ways."""
    if rotations.ndim == 3:
        return rotations.transpose(1, 2, 0)
    if rotations.shape[1] == 4:
        x, y, z, w = rotations.T / np.sqrt(np.einsum("ni,ni->n", rotations, rotations) / 2)
        return np.array(
            [
                [1 - y * y - z * z, x * y - z * w, x * z + y * w],
                [x * y + z * w, 1 - x * x - z * z, y * z - x * w],
                [x * z - y * w, y * z + x * w, 1 - x * x - y * y],
            ]
        )
    angles = np.radians(rotations.T, order="C").astype(np.float32)
    (sx, sy, sz), (cx, cy, cz) = np.sin(angles), np.cos(angles)
    return np.array(
        [
            [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz],
            [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz],
            [-sy, sx * cy, cx * cy],
        ]
    )
