"""Render items: the flat list of instances into which a scene's objects are turned.

Each item is one piece of geometry in its own *mesh space* (object space, scaled to be of moderate
size), with the matrices that place it. Items that show the same shape share one `RenderMesh`.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from enfilade.arrays import Array, length, power_of_two
from enfilade.caching import cached_property
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.maths.tape import Values
from enfilade.scene.data import Data, channels
from enfilade.scene.deformer import Deformer
from enfilade.scene.instances import Placements
from enfilade.scene.materials import Glass, Material
from enfilade.scene.mesh import Mesh
from enfilade.scene.nodes import FAR, Object
from enfilade.scene.primitives import Primitives
from enfilade.sdf.parts import Part

if TYPE_CHECKING:
    from enfilade.geometry.kind import Kind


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

    def outward(self, points: Any) -> Any:
        return self.origin + self.unit * points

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
class RenderMesh:
    """A shape's triangles, which all its instances share. The inside of `frame` is mesh space."""

    mesh: Mesh  # as it is at the start
    frame: Frame
    box: Array  # (2, 3): an AABB in mesh space that it never leaves
    deformer: Deformer | None = None
    # For each vertex its place in a lightmap, and the numbers of its chart's first and last texel.
    lightmap: Array | None = None

    @property
    def attributes(self) -> dict[str, Array]:
        return self.mesh.attributes | ({} if self.lightmap is None else {"lightmap": self.lightmap})

    @staticmethod
    def unframed(mesh: Mesh) -> "RenderMesh":
        """For one that is already in mesh space."""
        return RenderMesh(mesh, Frame(np.zeros(3), 1), mesh.box)


@dataclass(frozen=True, eq=False)
class RenderPrimitives:
    """A shape's balls or tubes, which all its instances share. `frame` is as a `RenderMesh`'s."""

    shape: Primitives
    frame: Frame
    count: int

    @property
    def data(self) -> Data:
        return self.shape.data

    @property
    def rows_each(self) -> int:
        return self.shape.rows_each

    def rows_at(self, values: Values) -> Array:
        return self.shape.tubes_at(values).rows(self.frame.origin, self.frame.unit)


@dataclass(frozen=True, eq=False)
class RenderCopies:
    """Copies of an item. Its own matrix places it in the node that was copied; a copy's takes that
    to the inside of `frame`, which is the mesh space of them all.
    """

    original: "RenderItem"
    placements: Placements
    frame: Frame
    typical: Expr  # the whole matrix of a copy of middling size, at the start
    rows_each = 4

    @property
    def data(self) -> Data:
        return self.placements.data

    @property
    def count(self) -> int:
        return self.placements.count

    def rows_at(self, values: Values) -> Array:
        rows = self.placements.at(values)
        if self.frame.outer_from_inner is not matrices.IDENTITY:
            rows = rows.astype(float)
            rows[:, :3, 3] -= self.frame.origin
            rows[:, :3] /= self.frame.unit
        return rows.astype(np.float32, order="C")


@dataclass(frozen=True, eq=False)
class RenderItem:
    """One instance of some geometry. An object is one item, or for a field one for each part.

    If it has `primitives` or `copies`, its `box` is round them all and its mesh only stands in.
    """

    object: Object
    kind: "Kind"
    local_from_mesh: Expr
    render_from_mesh: Expr
    box: Array  # (2, 3): its AABB in mesh space
    render_mesh: RenderMesh | None = None
    part: Part | None = None  # of a signed distance field
    is_endless: bool = False
    # A rug on a floor, or a poster on a wall, is in the very same place as what it lies on. So a
    # flat thing counts as nearer than it is, by this fraction of its distance.
    depth_bias: float = 0.0
    primitives: RenderPrimitives | None = None
    copies: RenderCopies | None = None
    source: Object | None = None  # what the user wrote, if `object` stands in for it
    copy_number: int = -1  # if it is one of a few copies that are items of their own

    @property
    def original(self) -> "RenderItem":
        """The item that has its geometry: itself, unless it is copies."""
        return self.copies.original if self.copies else self

    @property
    def typical(self) -> "RenderItem":
        """Itself, or one of its copies."""
        return replace(self.original, render_from_mesh=self.copies.typical) if self.copies else self

    @property
    def count(self) -> int:
        return self.copies.count if self.copies else 1

    @property
    def is_many(self) -> bool:
        return bool(self.primitives or self.copies)

    @property
    def color_channels(self) -> int:
        """Of the colours that multiply its material's: none, 3, or 4 with an alpha."""
        if self.copies:
            return max(self.copies.placements.channels, self.original.color_channels)
        if self.primitives:
            return channels(self.primitives.shape.colors)
        return channels(self.render_mesh.mesh.colors) if self.render_mesh else 0

    @property
    def is_plane(self) -> bool:
        return not self.kind.is_bounded

    @property
    def has_lightmap(self) -> bool:
        return self.render_mesh is not None and self.render_mesh.lightmap is not None

    @property
    def is_single_sided(self) -> bool:
        """Whatever `sides` says, a ray that has entered a clear solid must find its way out."""
        return self.object.sides == "front" and not any(map(_is_clear_solid, self.materials))

    @property
    def materials(self) -> list[Material]:
        return materials_of(self.part, self.object.material)

    @property
    def motions(self) -> list[Expr]:
        """All the expressions that its place and its form depend on."""
        if self.part and not self.copies:
            return [self.render_from_mesh, self.part.distance]
        return [self.render_from_mesh, *self.object.shape.expressions()]


def materials_of(part: Part | None, unpainted: Material) -> list[Material]:
    paint = part.paint if part else (None,)
    return [entry or unpainted for entry in paint if not isinstance(entry, Expr)]


def _is_clear_solid(material: Material) -> bool:
    given = (getattr(material, name, 0.0) for name in ("transmission", "thickness"))
    return isinstance(material, Glass) or all(not isinstance(v, float) or v > 0 for v in given)


def is_see_through(material: Material) -> bool:
    opacity = getattr(material, "opacity", None)
    is_opaque = opacity is None or (isinstance(opacity, float) and opacity == 1)
    transmission = getattr(material, "transmission", 0.0)
    transmits = not isinstance(transmission, float) or transmission > 0
    return isinstance(material, Glass) or transmits or not is_opaque
