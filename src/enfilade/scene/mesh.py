"""The base class of all shapes, and the indexed triangle mesh that they can be tessellated into.

A shape is plain data, which knows its bounds and its triangles. How the renderers draw and trace it
is the business of its kind, in `geometry/`.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from enfilade.arrays import Array, length, number_rows, transformed, unit
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Value
from enfilade.maths.values import symbol
from enfilade.scene import checks, motion
from enfilade.scene.color import as_light, white_level
from enfilade.scene.normals import smooth_normals
from enfilade.scene.origins import made_from, origin_of
from enfilade.scene.polygons import triangulate
from enfilade.scene.series import Series

if TYPE_CHECKING:
    from enfilade.scene.deformer import Deformer

MAX_TRIANGLES = 16_000_000  # in a scene's distinct meshes together; instances are free
# It multiplies a material's opacity, unless that is itself written in terms of it, as a cutoff is.
VERTEX_ALPHA = symbol("s.alpha", 1)
CREASE = checks.Numbers("an angle from 0 to 180 degrees", low=0, high=180, fixed=True)
_WIDTHS = {"normals": (3,), "uvs": (2,), "colors": (3, 4), "uvs2": (2,), "tangents": (4,)}


class Shape:
    """Most shapes are a mesh of unit size, which their class shares, and a stretch along each axis.

    The methods that take `values`, of time and the sliders, are for shapes whose form can change.
    """

    has_mesh: ClassVar[bool] = True  # if not, it is left out of bounds, framing and export
    is_ball: ClassVar[bool] = False  # whether it is the unit ball, stretched: that bounds it
    slab_axes: ClassVar[tuple[int, ...]] = ()  # along which it is one flat outline, extruded
    is_obstacle: ClassVar[bool] = True  # whether a visitor bumps into it

    @property
    def mesh(self) -> Mesh:
        raise NotImplementedError

    @property
    def stretch(self) -> Value:
        return 1.0

    @property
    def deformer(self) -> Deformer | None:
        """What moves its vertices, if it changes by more than a stretch."""
        return None

    @property
    def may_stray(self) -> bool:
        """Whether it may leave its `swept_box`, as a simulation may after its first frames."""
        return False

    @property
    def low_poly(self) -> Mesh | None:
        """A much simpler mesh, for when it is one small thing among many."""
        return None

    @property
    def uncolored(self) -> Shape:
        """The same shape without any vertex colours."""
        return self

    @property
    def cell_corners(self) -> Array | None:
        """(rows, columns, 4): the vertices of each cell, if `mesh_at` gives a grid."""
        return None

    def __sub__(self, other: Any) -> Any:
        raise SceneError("Only fields can be cut, as in sdf.sphere() - sdf.box(0.7).")

    def expressions(self) -> list[Expr]:
        """What its form depends on, if that is more than a mesh and a stretch."""
        return []

    def check_placeable(self) -> None:
        """Raise a SceneError if it cannot stand in a 3D scene."""

    def mesh_at(self, values: dict[str, Any], detail: int | None = None) -> Mesh:
        return self.deformer.mesh_at(values) if self.deformer else self.mesh

    def outline_at(self, values: dict[str, Any]) -> Array | None:
        """Points whose convex hull holds it, or None if it is endless."""
        return self.mesh_at(values).used_vertices

    def silhouette_at(self, values: dict[str, Any]) -> Array:
        """Points to frame it by: close to it, and quick to find."""
        return self.mesh_at(values).used_vertices

    @property
    def swept_box(self) -> Array:
        """(2, 3): about the AABB of all the forms that it takes."""
        points = np.vstack([*map(self.silhouette_at, motion.moments_for(*self.expressions()))])
        return np.array([each.reduce(points, initial=np.nan) for each in (np.fmin, np.fmax)])

    def box_under(self, matrix: Array, values: dict[str, Any]) -> Array | None:
        """(2, 3): its AABB when a matrix has placed its mesh, or None if it is endless."""
        if (outline := self.outline_at(values)) is None:
            return None
        points = transformed(matrix, outline)
        return np.stack([points.min(axis=0), points.max(axis=0)])


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Mesh(Shape):
    """Triangles: `vertices` (n, 3) and `faces` (m, 3), anticlockwise when seen from the front.

    Faces with more corners are cut into triangles. The other arrays have one row a vertex. Without
    normals the faces are flat; see `smoothed`. Colours multiply the material's: floats are linear,
    and integers are sRGB levels up to 255. A fourth column, alpha, multiplies its opacity. `uvs2`
    is a second set of texture coordinates. `tangents` are as in glTF: the direction of a normal
    map's x, and then 1 or −1, by which normal × tangent is multiplied to give its y. `vertices`,
    `normals` and `colors` may each be a `Series`.
    """

    vertices: Array
    faces: Array
    normals: Array | None
    uvs: Array | None
    _: KW_ONLY
    colors: Array | None
    uvs2: Array | None
    tangents: Array | None

    def __new__(cls, *arrays: Any, **named: Any) -> Any:
        if any(isinstance(each, Series) for each in (*arrays, *named.values())):
            from enfilade.scene.series_meshes import SeriesMesh  # which is made of this module

            return SeriesMesh(*arrays, **named)
        return super().__new__(cls)

    def __init__(
        self,
        vertices: ArrayLike | Series,
        faces: ArrayLike,
        normals: ArrayLike | Series | None = None,
        uvs: ArrayLike | None = None,
        *,
        colors: ArrayLike | Series | None = None,
        uvs2: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
    ) -> None:
        points = _rows(vertices, "vertices", (3,), np.float64)
        arrays = {"vertices": points, "faces": _faces(faces, points)}
        colors = None if colors is None else _light(colors)
        for name, given in zip(_WIDTHS, (normals, uvs, colors, uvs2, tangents), strict=True):
            if given is not None:
                arrays[name] = _rows(given, name, _WIDTHS[name], np.float32)
                if len(arrays[name]) != len(points):
                    raise SceneError(
                        f"Mesh has {len(points)} vertices but {len(arrays[name])} {name}. "
                        "Give one for each vertex."
                    )
        for array in arrays.values():
            array.flags.writeable = False
        self.__dict__.update(dict.fromkeys(_WIDTHS) | arrays)

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.faces):,} triangles>"

    @property
    def mesh(self) -> Mesh:
        return self

    @property
    def attributes(self) -> dict[str, Array]:
        """What its vertices have besides a position, by the names of the arguments."""
        return {name: rows for name in _WIDTHS if (rows := getattr(self, name)) is not None}

    @property
    def has_alpha(self) -> bool:
        return self.colors is not None and self.colors.shape[1] == 4

    @property
    def uncolored(self) -> Mesh:
        return self if self.colors is None else self._copy_without_colors

    @cached_property
    def _copy_without_colors(self) -> Mesh:
        return replace(self, colors=None)

    @cached_property
    def used_vertices(self) -> Array:
        """The vertices that some face uses."""
        used = np.zeros(len(self.vertices), bool)
        used[self.faces] = True
        return self.vertices if used.all() else self.vertices[used]

    @cached_property
    def trimmed(self) -> Mesh:
        """Without the vertices that no face uses, such as those of a part cropped from a scan."""
        used, faces = np.unique(self.faces, return_inverse=True)
        return self.reindexed(used, faces)

    def reindexed(self, source: Array, faces: Array, normals: Array | None = None) -> Mesh:
        """New faces, over copies of the vertices that `source` lists, perhaps with new normals."""
        copied = {name: rows[source] for name, rows in self.attributes.items()}
        copied |= {} if normals is None else {"normals": normals}
        return Mesh(self.vertices[source], faces.reshape(-1, 3), **copied)

    def placed(self, matrix: Array) -> Mesh:
        """Moved by an affine matrix, under whose inverse transpose the normals stay normal."""
        linear, moved = matrix[:3, :3], self.attributes
        if self.normals is not None:
            moved["normals"] = unit(self.normals @ np.linalg.pinv(linear))
        if self.tangents is not None:
            signs = self.tangents[:, 3:] * np.sign(np.linalg.det(linear))
            moved["tangents"] = np.hstack([unit(self.tangents[:, :3] @ linear.T), signs])
        return Mesh(transformed(matrix, self.vertices), wound(self.faces, matrix), **moved)

    @cached_property
    def box(self) -> Array:
        """(2, 3): the low and the high corner of the box round the faces."""
        return np.stack([self.used_vertices.min(axis=0), self.used_vertices.max(axis=0)])

    def face_vectors(self) -> Array:
        """(m, 3): each face's normal, as long as the face is large."""
        return area_vectors(self.vertices[self.faces])

    def face_areas(self) -> Array:
        return length(self.face_vectors())

    def smoothed(self, crease: float | None = None) -> Mesh:
        """This mesh with smooth normals, except at edges that bend by `crease` degrees or more.

        Left out, the angle is 40 degrees among flat faces and up to 85 on a curved surface.
        """
        crease = checks.optional(CREASE)(crease, "The crease")
        normals, normal_of = smooth_normals(self.vertices, self.faces, crease)
        # Corners with one normal become one vertex, unless other attributes may tell them apart.
        carried = self.attributes.keys() - {"normals"}
        corners = self.faces.ravel()
        kept, faces = number_rows(normal_of.ravel(), *([corners] if carried else []))
        smooth = self.reindexed(corners[kept], faces, normals[normal_of.ravel()[kept]])
        return made_from(smooth, origin_of(self).reads)


def wound(faces: Array, matrix: Array) -> Array:
    """Faces that keep their fronts under a matrix. A mirroring reverses the corners' order."""
    return faces if np.linalg.det(matrix) >= 0 else faces[:, ::-1]


def area_vectors(corners: Array) -> Array:
    """The normals of (m, 3, 3) triangles, each as long as its triangle is large."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def winding_number(corners: Array) -> float:
    """How often triangles wrap round the origin: the sum of their solid angles, over 4π.

    The solid angle of one is by Van Oosterom and Strackee (1983).
    """
    a, b, c = (corners / (length(corners)[..., None] + 1e-300)).swapaxes(0, 1)
    volumes = (a * np.cross(b, c)).sum(axis=1)
    return float(np.arctan2(volumes, 1 + (a * b + b * c + c * a).sum(axis=1)).sum() / (2 * np.pi))


def _light(colors: Any) -> Any:
    """Vertex colours as linear RGB, with an alpha only if some vertex is not opaque."""
    try:
        array = np.asarray(colors)
    except ValueError:  # ragged rows, which `_rows` reports
        return colors
    if array.shape[1:] != (4,) or array.dtype.kind not in "iuf":
        return as_light(array)
    light, alphas = as_light(array)[:, :3], array[:, 3:] / (white_level(array) or 1)  # not sRGB
    return light if (alphas == 1).all() else np.hstack([light, alphas])


def _rows(given: Any, name: str, widths: tuple[int, ...], kind: Any) -> Array:
    width = " or ".join(map(str, widths))
    try:
        with np.errstate(over="ignore"):
            array = np.array(given, kind)
    except (TypeError, ValueError):
        raise SceneError(f"Mesh {name} must be an (n, {width}) array of numbers.") from None
    if array.ndim != 2 or array.shape[1] not in widths:
        raise SceneError(f"Mesh {name} must be an (n, {width}) array, got shape {array.shape}.")
    finite = np.abs(array) < 1e30
    if not finite.all():
        row = int(np.argmin(finite.all(axis=1)))
        raise SceneError(f"Mesh {name} must be finite, but row {row} is {array[row].tolist()}.")
    return array


def _faces(given: Any, vertices: Array) -> Array:
    try:
        if isinstance(given, np.ndarray) and given.ndim == 2:
            corners, counts = given.ravel(), np.full(len(given), given.shape[1])
        else:
            corners, counts = np.concatenate(given), np.array([len(face) for face in given])
    except (TypeError, ValueError):
        corners = counts = np.zeros(0)
    if not len(counts) or counts.min() < 3 or corners.dtype.kind not in "iu" or corners.ndim != 1:
        raise SceneError(
            "Mesh faces must be one or more rows of at least three whole numbers, "
            f"as in [(0, 1, 2)], got {checks.shown(given)}."
        )
    wrong = (corners < 0) | (corners >= len(vertices))
    if wrong.any():
        face = int(np.searchsorted(np.cumsum(counts), wrong.argmax(), side="right"))
        raise SceneError(
            f"Mesh face {face} uses vertex {corners[wrong.argmax()]}, "
            f"but the vertices are numbered from 0 to {len(vertices) - 1}."
        )
    if (count := len(corners) - 2 * len(counts)) > MAX_TRIANGLES:
        raise SceneError(f"A mesh can have {MAX_TRIANGLES:,} triangles, got {count:,}.")
    if counts.max() > 3:
        corners = corners[triangulate(vertices[corners], counts)[0]]
    return corners.astype(np.int32).reshape(-1, 3)
