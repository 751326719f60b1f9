"""Objects as the items that renderers draw."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length, power_of_two
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene import motion
from enfilade.scene.materials import Glass, Material
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.nodes import FAR, Object
from enfilade.scene.shapes import Plane
from enfilade.sdf import probing
from enfilade.sdf.fields import Field
from enfilade.sdf.parts import Part, joined
from enfilade.sdf.recentring import recentred

_CUBE = np.array([(-1.0,) * 3, (1.0,) * 3])
_HORIZON = 100  # an endless field ends at so many times the size of the view


@dataclass(frozen=True, eq=False)
class Frame:
    """A shift and a scale: `outer = origin + unit × inner`."""

    origin: Array
    unit: float

    @staticmethod
    def around(center: Array, size: float) -> "Frame":
        """A frame for something of this size, changing only what float32 needs changed."""
        unit = 1.0 if 1 / FAR < size < FAR else power_of_two(size)
        return Frame(center if length(center) > 16 * size else np.zeros(3), unit)

    def inward(self, points: Any) -> Any:
        return (points - self.origin) / self.unit

    @cached_property
    def outer_from_inner(self) -> Expr:
        if self.unit == 1 and not self.origin.any():
            return matrices.IDENTITY
        return matrices.placement(self.origin, 0, self.unit)

    @cached_property
    def inner_from_outer(self) -> Expr:
        if self.outer_from_inner is matrices.IDENTITY:
            return matrices.IDENTITY
        return matrices.placement(-self.origin / self.unit, 0, 1 / self.unit)


@dataclass(frozen=True, eq=False)
class Solid:
    """A mesh, and the frame in which it is of moderate size. All its uses share this."""

    mesh: Mesh
    frame: Frame
    box: Array  # that it never leaves, in that frame
    changing: Shape | None  # what it is the mesh of, if that changes with time or a slider


@dataclass(frozen=True, eq=False)
class RenderItem:
    """One use of an object: triangles, a part of a field, or else the endless plane.

    *Mesh space* is the inside of a solid's frame. For a field it is the box round the part, from
    −1 to 1.
    """

    object: Object
    local_from_mesh: Expr
    render_from_mesh: Expr
    solid: Solid | None = None
    part: Part | None = None
    is_endless: bool = False
    # A rug on a floor, or a poster on a wall, is in the very same place as what it lies on. So a
    # flat thing counts as nearer than it is, by this share of its distance: more if it is small.
    pull: float = 0.0

    @property
    def is_plane(self) -> bool:
        return isinstance(self.object.shape, Plane)

    @property
    def box(self) -> Array:
        if self.solid:
            return self.solid.box
        return np.zeros((2, 3)) if self.is_plane else _CUBE

    @property
    def materials(self) -> list[Material]:
        return _materials(self.part, self.object.material)

    @property
    def motions(self) -> list[Expr]:
        """All that its place and its form depend on."""
        form = self.solid.changing.expressions() if self.solid and self.solid.changing else []
        return [self.render_from_mesh, *form, *([self.part.distance] if self.part else [])]


class Itemiser:
    """`target` and `reach` are the middle and the size of the first view, in render space."""

    def __init__(self, start: dict[str, Any], target: Array, reach: float) -> None:
        self._start, self._target, self._reach = start, target, reach
        self.solids: dict[Shape, Solid] = {}
        self._parts: dict[tuple[Part, Material], Part] = {}

    def items(self, thing: Object, render_from_local: Expr) -> Iterator[RenderItem]:
        def item(local_from_mesh: Expr, **what: Any) -> RenderItem:
            placed = matrices.compose(render_from_local, local_from_mesh)
            return RenderItem(thing, local_from_mesh, placed, **what)

        if isinstance(thing.shape, Plane):
            # It is measured from under the camera's target, in units near the size of the view.
            target, reach = self._view_from(render_from_local, [0, 2])
            frame = Frame(target * (1, 0, 1), power_of_two(reach))
            yield item(frame.outer_from_inner, is_endless=True)
        elif isinstance(thing.shape, Field):
            for piece in _pieces(thing.shape, thing.material):
                part = self._recentred(piece, thing.material)
                low, high = part.low, part.high
                render_from_part = render_from_local
                if part is not piece:
                    shift = matrices.placement(part.origin)
                    render_from_part = matrices.compose(render_from_local, shift)
                if is_endless := probing.is_endless(probing.box_at(part, self._start)).any():
                    target, reach = self._view_from(render_from_part, [0, 1, 2])
                    low = maths.max(low, target - _HORIZON * reach)
                    high = maths.max(maths.min(high, target + _HORIZON * reach), low)
                half = (high - low) / 2
                half += 0.002 * maths.max(*half)  # so that the surface does not lie on the box
                box = matrices.placement((low + high) / 2, 0, half)
                placed = matrices.compose(render_from_part, box)
                yield RenderItem(thing, box, placed, part=part, is_endless=bool(is_endless))
        else:
            solid = self._solid(thing.shape)
            local_from_mesh = matrices.compose(thing.local_from_mesh, solid.frame.outer_from_inner)
            extents = np.ptp(solid.box, axis=0)
            if extents.min() <= 1e-9 * extents.max():
                pull = self._pull(render_from_local, local_from_mesh, extents)
                yield item(local_from_mesh, solid=solid, pull=pull)
            elif _is_clear(thing.material):
                # A glass that stands on a table is shrunk, to leave a hair of air below it.
                shrunk = matrices.placement(1e-4 * solid.box.mean(axis=0), 0, 1 - 1e-4)
                yield item(matrices.compose(local_from_mesh, shrunk), solid=solid)
            else:
                yield item(local_from_mesh, solid=solid)

    def _recentred(self, part: Part, material: Material) -> Part:
        if (part, material) not in self._parts:
            self._parts[part, material] = recentred(part, _materials(part, material), self._start)
        return self._parts[part, material]

    def _pull(self, render_from_local: Expr, local_from_mesh: Expr, extents: Array) -> float:
        render_from_mesh = matrices.compose(render_from_local, local_from_mesh)
        matrix = to_matrices(evaluate(render_from_mesh, self._start))
        size = float(np.nan_to_num(length(matrix[:3, :3] @ extents))) or self._reach
        return 1e-4 * float(np.clip(np.log2(8 * self._reach / size), 1, 8))

    def _solid(self, shape: Shape) -> Solid:
        changes = shape.expressions()
        key = shape if changes else shape.mesh
        if key not in self.solids:
            mesh = shape.mesh_at(self._start)
            if mesh is shape and len(mesh.used_vertices) < len(mesh.vertices):
                mesh = mesh.trimmed  # or a page would hold what it does not show
            box = mesh.box
            if changes:
                points = np.vstack([shape.silhouette_at(m) for m in motion.moments_for(*changes)])
                box = np.array([np.fmin.reduce([*box, *points]), np.fmax.reduce([*box, *points])])
                box += np.ptp(box, axis=0) * [[-0.05], [0.05]]
            frame = Frame.around(box.mean(axis=0), float(np.ptp(box, axis=0).max()))
            self.solids[key] = Solid(mesh, frame, frame.inward(box), shape if changes else None)
        return self.solids[key]

    def _view_from(self, render_from_local: Expr, axes: list[int]) -> tuple[Array, float]:
        """The target and the reach in an object's own space."""
        matrix = np.nan_to_num(to_matrices(evaluate(render_from_local, self._start)))
        inverse = np.linalg.pinv(matrix[:3, :3])
        reach = self._reach * float(np.abs(inverse[axes]).max())
        return inverse @ (self._target - matrix[:3, 3]), reach or self._reach


def _materials(part: Part | None, unpainted: Material) -> list[Material]:
    paint = part.paint if part else (None,)
    return [entry or unpainted for entry in paint if not isinstance(entry, Expr)]


def _is_clear(material: Material) -> bool:
    opacity = getattr(material, "opacity", None)
    is_opaque = opacity is None or (isinstance(opacity, float) and opacity == 1)
    return isinstance(material, Glass) or not is_opaque


def _pieces(field: Field, material: Material) -> list[Part]:
    """A union's parts are drawn one by one, except where the walls between them would show."""
    solid: list[Part] = []
    clear: list[Part] = []
    for part in field.parts:
        if any(map(_is_clear, _materials(part, material))):
            clear.append(part)
        else:
            solid.append(part)
    return [*solid, joined(clear)] if clear else solid
