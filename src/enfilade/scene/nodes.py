"""The scene graph: objects, and groups that move them together.

Each node has a matrix to its parent's space, which may be an expression of time. `leaves` flattens
the graph into objects and lights, each with the product of the matrices above it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from enfilade.arrays import Array, transformed
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Value, Vector
from enfilade.maths.operations import MATRIX, to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene import checks, motion
from enfilade.scene.eye import DISTANT, VISITOR, Eye
from enfilade.scene.lights import Light
from enfilade.scene.materials import Diffuse, Material
from enfilade.scene.mesh import Shape, wound

MAX_NODES = 1_000_000  # objects and lights, counting a group each time that it is used
DEEPEST_NESTING = 100
FAR = 256.0  # metres from the origin at which float32 begins to lose digits that can be seen
_ORIGIN = (0.0, 0.0, 0.0)


class Bounds(NamedTuple):
    """An axis-aligned bounding box (AABB)."""

    low: Array
    high: Array

    @property
    def size(self) -> Array:
        return self.high - self.low

    @property
    def center(self) -> Array:
        return (self.low + self.high) / 2

    @staticmethod
    def around(points: Array) -> Bounds:
        points = points.reshape(-1, 3)
        return Bounds(points.min(axis=0), points.max(axis=0))


@dataclass(frozen=True, eq=False, kw_only=True)
class Node:
    """Something placed in its parent's space: scaled, then turned, then moved.

    `rotation` is in degrees, about the fixed x, then y, then z axis.
    """

    position: Vector = _ORIGIN
    rotation: Vector = _ORIGIN
    scale: Value = 1.0
    name: str = ""

    def __post_init__(self) -> None:
        checks.validate(
            self,
            position=checks.point,
            rotation=checks.angles,
            scale=checks.scale,
            name=checks.text,
        )

    @cached_property
    def parent_from_local(self) -> Expr:
        place = (self.position, self.rotation, self.scale)
        if not any(isinstance(part, Expr) for part in place) and place == (_ORIGIN, _ORIGIN, 1):
            return matrices.IDENTITY
        if isinstance(self.position, tuple) and max(map(abs, self.position)) > FAR:
            # Kept apart from what moves, a far position is subtracted from the camera's in float64.
            turned = matrices.placement(0, self.rotation, self.scale)
            return matrices.compose(matrices.placement(self.position), turned)
        return matrices.placement(*place)

    @property
    def bounds(self) -> Bounds:
        """The box round it in its parent's space, at time 0. What is endless is left out."""
        boxes = [each.shape.box_under(matrix, values) for each, matrix, values in self.shapes_at()]
        if not (finite := [box for box in boxes if box is not None]):
            raise SceneError(
                f"This {type(self).__name__} has no bounds: it holds nothing finite. "
                "(A field of your own is endless unless it is given `bounds`.)"
            )
        return Bounds.around(np.array(finite))

    def fitted(self, size: float = 1.0) -> Group:
        """This node centred on the origin, and scaled so that its longest side is `size`."""
        low, high = self.bounds
        if not (high > low).any():
            raise SceneError(f"This {type(self).__name__} is a single point and cannot be fitted.")
        factor = checks.length(size, "The size to fit") / float((high - low).max())
        return Group(Group(self, position=-(low + high) / 2), scale=factor)

    def triangles(self, time: float = 0.0) -> Array:
        """(n, 3, 3): the corners of all its triangles, in its parent's space."""
        parts = [np.zeros((0, 3, 3))]
        for thing, matrix, values in self.shapes_at(time):
            mesh = thing.shape.mesh_at(values)
            parts.append(transformed(matrix, mesh.vertices)[wound(mesh.faces, matrix)])
        return np.concatenate(parts)

    def shapes_at(
        self, time: float = 0.0, changes: dict[str, float] | None = None
    ) -> Iterator[tuple[Object, Array, dict[str, Any]]]:
        """Each object but planes, the matrix that places its mesh, and the values of the inputs."""
        placed = [
            (leaf, matrices.compose(parent_from_leaf, leaf.local_from_mesh))
            for leaf, parent_from_leaf in leaves([self], eye=DISTANT)
            if isinstance(leaf, Object) and leaf.shape.has_mesh
        ]
        used = (value for leaf, matrix in placed for value in (matrix, *leaf.shape.expressions()))
        values = motion.values_at(used, time, changes)
        for leaf, matrix in placed:
            yield leaf, to_matrices(evaluate(matrix, values)), values


@dataclass(frozen=True, eq=False)
class Object(Node):
    """A shape with a material. With `shadows=False` it casts none.

    With `sides="front"` its back faces are not seen, though they still cast shadows.
    """

    shape: Shape
    material: Material = field(default=Diffuse())
    _: KW_ONLY
    shadows: bool = True
    sides: str = "both"

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.shape, Node):
            raise SceneError(
                "A model or group is placed with Group(node, position=...), not with Object. "
                "To change a model's material, write load(path, material=...)."
            )
        checks.validate(
            self,
            shape=checks.instance(Shape, "a shape, such as Sphere()"),
            material=checks.instance(Material, 'a material, such as Diffuse("red")'),
            shadows=checks.flag,
            sides=checks.one_of("both", "front"),
        )
        self.shape.check_placeable()

    @cached_property
    def local_from_mesh(self) -> Expr:
        stretch = self.shape.stretch
        if isinstance(stretch, float) and stretch == 1:
            return matrices.IDENTITY
        return matrices.placement(scale=stretch)


@dataclass(frozen=True, eq=False, kw_only=True)
class Piece(Object):
    """The part of an object where `kept`, a function of the surface, is above zero."""

    kept: Expr


@dataclass(frozen=True, eq=False, kw_only=True)
class Billboard(Node):
    """Something that turns to face the eye, as a label does."""

    def facing(self, eye: Eye, outer_from_local: Expr) -> Iterator[tuple[Object, Expr]]:
        """Its objects, each with its matrix to the outer space. The eye is in that space too."""
        raise NotImplementedError

    def among(self, others: Sequence[Node | Light]) -> Billboard:
        """It, in a group or a scene. One that was given no place can choose one by the others."""
        return self


@dataclass(frozen=True, eq=False, init=False)
class Group(Node):
    """Objects, lights and groups that move as one. One node may stand in many groups.

    An affine 4×4 `matrix` is applied before the scale, rotation and position.
    """

    nodes: tuple[Node | Light, ...]
    matrix: Array | Expr | None
    duration: float | None  # after which the motion in it repeats, if that is known
    count: int = field(repr=False)  # of the objects and lights in it, at any depth
    depth: int = field(repr=False)

    def __init__(
        self,
        *nodes: Node | Light | Iterable[Node | Light],
        position: Vector = _ORIGIN,
        rotation: Vector = _ORIGIN,
        scale: Value = 1.0,
        matrix: ArrayLike | Expr | None = None,
        name: str = "",
        duration: float | None = None,
    ) -> None:
        super().__init__(position=position, rotation=rotation, scale=scale, name=name)
        children = checked_nodes(nodes, "Group")
        depth = 1 + max((node.depth for node in children if isinstance(node, Group)), default=0)
        if depth > DEEPEST_NESTING:
            raise SceneError(f"Groups can be nested {DEEPEST_NESTING} deep, and no deeper.")
        self.__dict__.update(nodes=children, matrix=matrix, count=_count(children), depth=depth)
        self.__dict__.update(duration=longest(children) if duration is None else duration)
        checks.validate(self, matrix=checks.optional(_affine), duration=checks.duration)

    @cached_property
    def parent_from_local(self) -> Expr:
        first = matrices.IDENTITY if self.matrix is None else self.matrix
        first = first if isinstance(first, Expr) else matrices.matrix(first)
        return matrices.compose(super().parent_from_local, first)


def longest(nodes: Iterable[Any]) -> float | None:
    """The longest duration among some nodes."""
    return max((n.duration for n in nodes if isinstance(n, Group) and n.duration), default=None)


def _affine(value: Any, what: str) -> Array | Expr:
    if isinstance(value, Expr) and value.size == MATRIX:
        return value
    try:
        matrix = np.array(value, float)
    except (TypeError, ValueError):
        matrix = np.zeros(0)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or any(matrix[3] != (0, 0, 0, 1)):
        raise SceneError(f"{what} must be 4×4 and finite, with (0, 0, 0, 1) as its last row.")
    matrix.flags.writeable = False
    return matrix


def _count(nodes: Sequence[Node | Light]) -> int:
    return sum(node.count if isinstance(node, Group) else 1 for node in nodes)


def opened(given: Iterable[Any]) -> Iterator[Any]:
    """Some arguments, with those that are lists opened up."""
    for entry in given:
        yield from entry if isinstance(entry, list | tuple | Iterator) else [entry]


def checked_nodes(given: Iterable[Any], owner: str) -> tuple[Node | Light, ...]:
    """The nodes passed to a group or a scene."""
    nodes: list[Node | Light] = []
    for node in opened(given):
        if not isinstance(node, Node | Light):
            hints = {
                "Camera": " Pass it as Scene(..., camera=...).",
                "Portal": " A Portal goes straight into a Scene, a Room or Museum(portals=...).",
                "Opening": " Join two of them: Portal(one, other).",
                "Key": " Pass it as Scene(..., keys=[...]).",
                "str": " Open a model with load(path), and give a name with name=.",
            }
            hint = " Wrap it: Object(shape, material)." if isinstance(node, Shape) else ""
            raise SceneError(
                f"A {owner} holds objects, groups and lights, got {checks.shown(node)}."
                + hints.get(type(node).__name__, hint)
            )
        nodes.append(node)
    if (count := _count(nodes)) > MAX_NODES:
        raise SceneError(f"A {owner} can hold {MAX_NODES:,} objects and lights, got {count:,}.")
    for index, node in enumerate(nodes):
        if isinstance(node, Billboard):
            nodes[index] = node.among(nodes)
    return tuple(nodes)


def leaves(
    nodes: Sequence[Node | Light],
    outer_from_parent: Expr = matrices.IDENTITY,
    eye: Eye | None = VISITOR,
) -> Iterator[tuple[Object | Light, Expr]]:
    """Every object and light under the nodes, with the matrix from its space to the outer one.

    Billboards face the `eye`, which is in the nodes' parent's space. With None they are left out.
    """
    return _leaves(nodes, outer_from_parent, eye and eye.carried(outer_from_parent))


def _leaves(
    nodes: Sequence[Node | Light], outer_from_parent: Expr, eye: Eye | None
) -> Iterator[tuple[Object | Light, Expr]]:
    for node in nodes:
        if isinstance(node, Light):
            yield node, outer_from_parent
            continue
        outer_from_local = matrices.compose(outer_from_parent, node.parent_from_local)
        if isinstance(node, Group):
            yield from _leaves(node.nodes, outer_from_local, eye)
        elif isinstance(node, Object):
            yield node, outer_from_local
        elif isinstance(node, Billboard) and eye:
            yield from node.facing(eye, outer_from_local)


def has_billboards(nodes: Sequence[Node | Light]) -> bool:
    return any(
        has_billboards(node.nodes) if isinstance(node, Group) else isinstance(node, Billboard)
        for node in nodes
    )
