"""Rigged meshes: morph targets, and then linear blend skinning.

A *morph target* (or blend shape) is an offset for some of the vertices, which is added by an
animated weight. A *skin* then moves each vertex by a weighted mean of some joints' matrices. A mesh
at rest goes in, and out come its positions, normals and tangents at any time. This is the deformer
that the tracers run; `live/wgsl/rigged_mesh.wgsl` does the same on the GPU.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.caching import cached_property
from enfilade.maths.expression import Expr
from enfilade.maths.tape import Values
from enfilade.scene import motion
from enfilade.scene.deformer import Deformer
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.skeleton import Skeleton
from enfilade.scene.tracks import Tracks

_FEW_VERTICES = 600
_NUMBERS_AT_ONCE = 1 << 20
_DIRECTIONS = np.array([each for each in product((-1, 0, 1), repeat=3) if any(each)], np.float32)


@dataclass(frozen=True, eq=False)
class Morphs:
    """The offsets that are not zero, in the order of their vertices."""

    weights: Tracks  # four targets to a track
    vertices: Array  # (offsets,)
    targets: Array  # (offsets,)
    offsets: Array  # (offsets, 1 to 3, 3): of the position, then the normal, then the tangent

    def weights_at(self, values: Values) -> Array:
        return self.weights.sample(*self.weights.moment(values))

    def added(self, rest: Array, weights: Array) -> Array:
        """`rest` is (vertices, vectors, 3). `weights` is (..., tracks, 4), for any moments."""
        weights = weights.reshape(*weights.shape[:-2], -1).astype(np.float32)
        found = np.broadcast_to(rest, (*weights.shape[:-1], *rest.shape)).copy()
        is_active = np.any(np.atleast_2d(weights), axis=0).take(self.targets)
        vertices, offsets = self.vertices[is_active], self.offsets[is_active, : rest.shape[1]]
        firsts = np.flatnonzero(np.diff(vertices, prepend=-1))
        weighted = weights[..., self.targets[is_active], None, None] * offsets
        found[..., vertices[firsts], : offsets.shape[1], :] += np.add.reduceat(weighted, firsts, -3)
        return found

    def of_vertices(self, chosen: Array) -> "Morphs":
        kept = np.isin(self.vertices, chosen)
        vertices = np.searchsorted(chosen, self.vertices[kept])
        return Morphs(self.weights, vertices, self.targets[kept], self.offsets[kept])


@dataclass(frozen=True, eq=False)
class Skin:
    skeleton: Skeleton
    joints: Array  # (vertices, influences), the strongest first
    weights: Array  # (vertices, influences), which add up to 1

    def matrices_at(self, values: Values) -> Array:
        return self.blended(self.skeleton.matrices_at(values))

    def blended(self, matrices: Array) -> Array:
        """(..., vertices, 3, 4): each vertex's matrix, from (..., joints, 3, 4)."""
        influences = zip(self.joints.T, self.weights.T[..., None, None], strict=True)
        return np.asarray(sum(weight * matrices.take(joint, -3) for joint, weight in influences))

    def of_vertices(self, chosen: Array) -> "Skin":
        return Skin(self.skeleton, self.joints[chosen], self.weights[chosen])


@dataclass(frozen=True, eq=False, repr=False)
class RiggedMesh(Shape, Deformer):
    """It has morphs, a skin or both. Every vertex of `rest` is used by some face."""

    rest: Mesh
    morphs: Morphs | None = None
    skin: Skin | None = None

    def __repr__(self) -> str:
        return f"<Rigged mesh of {len(self.rest.faces):,} triangles>"

    @property
    def deformer(self) -> Deformer:
        return self

    @property
    def tracks(self) -> list[Tracks]:
        """They all play the same clip."""
        of_skin = [self.skin.skeleton.tracks] if self.skin else []
        return of_skin + ([self.morphs.weights] if self.morphs else [])

    def expressions(self) -> list[Expr]:
        return [self.tracks[0].clip, self.tracks[0].time]

    @property
    def inputs(self) -> set[str]:
        return {given.name for value in self.expressions() for given in value.inputs}

    @cached_property
    def mesh(self) -> Mesh:
        return self.mesh_at(motion.values_at(self.expressions()))

    @cached_property
    def uncolored(self) -> Shape:
        return replace(self, rest=self.rest.uncolored)

    def mesh_at(self, values: Values, detail: int | None = None) -> Mesh:
        positions, attributes = self.vertices_at(values)
        return Mesh(positions, self.rest.faces, **self.rest.attributes | attributes)

    def vertices_at(self, values: Values) -> tuple[Array, dict[str, Array]]:
        rest = self.rest
        normals = np.zeros_like(rest.vertices) if rest.normals is None else rest.normals
        tangents = [] if rest.tangents is None else [rest.tangents[:, :3]]
        posed = np.stack([rest.vertices, normals, *tangents], axis=1)
        if self.morphs:
            posed = self.morphs.added(posed, self.morphs.weights_at(values))
        positions, normals, *tangents = posed.swapaxes(0, 1)

        signs: Array = np.ones((len(positions), 1))
        if self.skin:
            x, y, z, shift = np.moveaxis(self.skin.matrices_at(values), -1, 0)
            # Normals go by the inverse transpose, which is the cofactors over the determinant.
            cofactors = np.cross(y, z), np.cross(z, x), np.cross(x, y)
            signs = np.where((x * cofactors[0]).sum(axis=1, keepdims=True) < 0, -1, 1)
            positions, normals = _times((x, y, z), positions) + shift, _times(cofactors, normals)
            tangents = [_times((x, y, z), each) for each in tangents]

        found = {} if rest.normals is None else {"normals": unit(normals * signs)}
        if rest.tangents is not None:
            found["tangents"] = np.hstack([unit(tangents[0]), rest.tangents[:, 3:] * signs])
        return positions, found

    def outline_at(self, values: dict[str, Any]) -> Array:
        return _Points(self.rest.vertices, self.morphs, self.skin).at(values)

    def silhouette_at(self, values: dict[str, Any]) -> Array:
        return self._outermost.at(values)

    @cached_property
    def swept_box(self) -> Array:
        rest, morphs, skin = self._outermost
        clips, times = self.tracks[0].moments
        step = 1 + _NUMBERS_AT_ONCE // (12 * len(rest) + (morphs.offsets.size if morphs else 0))
        corners = []
        for some in (slice(first, first + step) for first in range(0, len(clips), step)):
            points = rest
            if morphs:
                weights = morphs.weights.sample(clips[some], times[some])
                points = morphs.added(rest[:, None], weights)[:, :, 0]
            if skin:
                points = _skinned(points, skin.blended(skin.skeleton.matrices_over_time[some]))
            corners += [points.min(axis=(0, 1)), points.max(axis=(0, 1))]
        return np.array([np.min(corners, axis=0), np.max(corners, axis=0)], float)

    @cached_property
    def _outermost(self) -> "_Points":
        """A few vertices that about bound it in any pose: the extremes of each joint and target."""
        points, morphs, skin = self.rest.vertices, self.morphs, self.skin
        found = [np.arange(0, len(points), 1 + len(points) // _FEW_VERTICES)]
        if len(points) >= _FEW_VERTICES:
            joints = skin.joints[:, 0] if skin else np.zeros(len(points), int)
            found += [_highest(points @ direction, joints) for direction in _DIRECTIONS]
        if morphs:
            offsets = morphs.offsets[:, 0]
            moved = (points[morphs.vertices] + offsets).T
            heights = (length(offsets), *moved, *-moved)
            found += [morphs.vertices[_highest(each, morphs.targets)] for each in heights]
        chosen = np.unique(np.concatenate(found))
        morphs, skin = morphs and morphs.of_vertices(chosen), skin and skin.of_vertices(chosen)
        return _Points(points[chosen], morphs, skin)


class _Points(NamedTuple):
    """Some of a rigged mesh's vertices, when only their positions are wanted."""

    rest: Array
    morphs: Morphs | None
    skin: Skin | None

    def at(self, values: Values) -> Array:
        points, morphs, skin = self
        if morphs:
            points = morphs.added(points[:, None], morphs.weights_at(values))[:, 0]
        return _skinned(points, skin.matrices_at(values)) if skin else points


def _skinned(points: Array, matrices: Array) -> Array:
    return np.einsum("...ij,...j", matrices[..., :3], points) + matrices[..., 3]


def _times(columns: tuple[Array, ...], vectors: Array) -> Array:
    x, y, z = columns
    return x * vectors[:, :1] + y * vectors[:, 1:2] + z * vectors[:, 2:]


def _highest(heights: Array, groups: Array) -> Array:
    """The index of the highest in each group."""
    tops = np.full(groups.max(initial=0) + 1, -np.inf, heights.dtype)
    np.maximum.at(tops, groups, heights)
    (tied,) = np.nonzero(heights == tops[groups])
    return tied[np.unique(groups[tied], return_index=True)[1]]
