"""Meshes that are made from arrays, afresh for each frame if one of those is a `Series`.

Such a shape is its own deformer, and one that only Python can run. Its faces may change too: a NaN
takes some away, and an isosurface grows. So renderers set aside room for as many as it may need.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enfilade.arrays import Array, unit
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.maths.tape import Values
from enfilade.scene import checks, data
from enfilade.scene.data import Data, DataShape, Given, Varying, first_frame, is_finite, varying
from enfilade.scene.deformer import Deformer
from enfilade.scene.mesh import CREASE, Mesh, area_vectors
from enfilade.scene.normals import smooth_normals

_SILHOUETTE = 100_000  # vertices that stand for all the frames
NO_FACE = np.zeros((1, 3), np.int32)  # of no area: a frame that is empty is still a mesh


class DataMesh(DataShape):
    def mesh_from(self, *arrays: Any) -> Mesh:
        """What one frame of its `data` stands for."""
        raise NotImplementedError

    @property
    def capacity(self) -> tuple[int, int]:
        """The most vertices and faces that any frame may have."""
        raise NotImplementedError

    @cached_property
    def mesh(self) -> Mesh:
        return self.mesh_from(*self.data.at({"time": 0}))

    @property
    def deformer(self) -> "SeriesDeformer | None":
        return SeriesDeformer(self) if self.data.series else None

    def mesh_at(self, values: Values, detail: int | None = None) -> Mesh:
        if not any(numbers := self.data.numbers_at(values)):
            return self.mesh
        latest = vars(self).get("_latest")  # its vertices and its faces are asked for in turn
        if latest is None or latest[0] != numbers:
            latest = vars(self)["_latest"] = numbers, self.mesh_from(*self.data.at(values))
        return latest[1]

    def silhouette_at(self, values: dict[str, Any]) -> Array:
        return self._silhouette if self.data.series else self.mesh.used_vertices

    @cached_property
    def _silhouette(self) -> Array:
        """For all times at once."""
        samples, clouds = self.data.samples(), []
        for arrays in samples:
            points = self.mesh_from(*arrays).used_vertices
            step = len(points) * len(samples) // _SILHOUETTE + 1
            clouds += [points[[*points.argmin(axis=0), *points.argmax(axis=0)]], points[::step]]
        return np.concatenate(clouds)


@dataclass(frozen=True)
class SeriesDeformer(Deformer):
    shape: DataMesh

    @property
    def inputs(self) -> set[str]:
        return {"time"}

    def vertices_at(self, values: Values) -> tuple[Array, dict[str, Array]]:
        mesh = self._fitting(values)
        return mesh.vertices, mesh.attributes

    def faces_at(self, values: Values) -> Array:
        return self._fitting(values).faces

    def mesh_at(self, values: Values) -> Mesh:
        """Padded to the shape's capacity, with faces of no area."""
        mesh, (vertices, faces) = self._fitting(values), self.shape.capacity
        corners = np.full((faces, 3), mesh.faces[0, 0])
        corners[: len(mesh.faces)] = mesh.faces
        source = np.minimum(np.arange(vertices), len(mesh.vertices) - 1)
        padded = {name: rows[source] for name, rows in mesh.attributes.items()}
        return without_holes(mesh.vertices[source], corners, **padded)

    def _fitting(self, values: Values) -> Mesh:
        mesh, (vertices, faces) = self.shape.mesh_at(values), self.shape.capacity
        if len(mesh.vertices) > vertices or len(mesh.faces) > faces:
            raise SceneError(
                f"At time {values['time']:g} this {type(self.shape).__name__} has "
                f"{len(mesh.faces):,} triangles, but its first frames led it to make room for only "
                f"{faces:,}. Give its Series as an array, or start it later."
            )
        return mesh


def without_holes(vertices: Array, faces: Array, **attributes: Array | None) -> Mesh:
    """The mesh of those faces whose corners have no NaN."""
    given = {name: rows for name, rows in attributes.items() if rows is not None}
    is_sound = is_finite(vertices, *(rows for name, rows in given.items() if name != "normals"))
    if not is_sound.all():
        kept = faces[is_sound[faces].all(axis=1)]
        faces = kept if len(kept) else NO_FACE + is_sound.argmax()
        spare = vertices[is_sound.argmax()] if is_sound.any() else 0
        vertices = np.where(is_sound[:, None], vertices, spare)
    given = {name: np.nan_to_num(rows, posinf=0, neginf=0) for name, rows in given.items()}
    colors = given.pop("colors", None)
    mesh = Mesh(vertices, faces, **given)
    # An alpha of 1 is kept, or the next frame could have a channel more than this one.
    vars(mesh)["colors"] = (
        None if colors is None else np.broadcast_to(colors, (len(vertices), colors.shape[-1]))
    )
    return mesh


@dataclass(frozen=True, eq=False, init=False, repr=False)
class SeriesMesh(DataMesh):
    """What `Mesh` gives if its vertices, normals or colours are a `Series`."""

    vertices: Varying
    normals: Varying | None
    colors: Varying | None
    at_rest: Mesh  # has the faces, and the attributes that never change
    fans: Array | None  # if it is smoothed: for each corner of each face, which normal it has

    def __init__(
        self,
        vertices: Given,
        faces: ArrayLike,
        normals: Given | None = None,
        uvs: ArrayLike | None = None,
        *,
        colors: Given | None = None,
        **others: ArrayLike | None,
    ) -> None:
        moving = varying(data.vectors)(vertices, "Mesh vertices")
        first = first_frame(moving)
        as_many = checks.optional(varying(partial(data.vectors, count=len(first))))
        vars(self).update(
            vertices=moving,
            normals=as_many(normals, "Mesh normals"),
            colors=data.checked_colors([(len(first),)], colors, "Mesh colors"),
            at_rest=Mesh(np.where(is_finite(first)[:, None], first, 0), faces, None, uvs, **others),
            fans=None,
        )

    @property
    def data(self) -> Data:
        return Data((self.vertices, self.normals, self.colors))

    @property
    def capacity(self) -> tuple[int, int]:
        return len(self.mesh.vertices), len(self.at_rest.faces)

    def smoothed(self, crease: float | None = None) -> "SeriesMesh":
        """With smooth normals in every frame. The creases are those of the first."""
        crease = checks.optional(CREASE)(crease, "The crease")
        _, fans = smooth_normals(self.at_rest.vertices, self.at_rest.faces, crease)
        smooth = object.__new__(SeriesMesh)
        vars(smooth).update(vertices=self.vertices, colors=self.colors, at_rest=self.at_rest)
        vars(smooth).update(normals=None, fans=fans)
        return smooth

    @cached_property
    def _split(self) -> tuple[Array, Array, Array]:
        """With a vertex for each side of a crease: the source and fan of each, and the faces."""
        assert self.fans is not None
        pairs = np.column_stack([self.at_rest.faces.ravel(), self.fans.ravel()])
        distinct, corners = np.unique(pairs, axis=0, return_inverse=True)
        return distinct[:, 0], distinct[:, 1], corners.reshape(-1, 3)

    def mesh_from(self, *arrays: Any) -> Mesh:
        vertices, normals, colors = arrays
        faces, given = self.at_rest.faces, self.at_rest.attributes
        for name, rows in (("normals", normals), ("colors", colors)):
            if rows is not None:
                given[name] = np.broadcast_to(rows, (len(vertices), rows.shape[-1]))
        if self.fans is not None:
            with np.errstate(all="ignore"):
                areas = np.nan_to_num(area_vectors(vertices[faces]), posinf=0, neginf=0)
            sums = [np.bincount(self.fans.ravel(), each.repeat(3)) for each in areas.T]
            source, fan, faces = self._split
            vertices, given = vertices[source], {name: a[source] for name, a in given.items()}
            given["normals"] = unit(np.stack(sums, axis=1))[fan]
        return without_holes(vertices, faces, **given)
