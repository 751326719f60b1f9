"""EXT_mesh_gpu_instancing: a node's objects, drawn once for each row of some arrays.

The rows are translations, rotations and scales, which are applied before the node's own. Each
instance becomes a group that shares the objects. But an object costs the renderers about as much as
a hundred triangles, so many instances of a very small mesh are merged into one (static batching).
"""

from copy import copy
from dataclasses import replace

import numpy as np

from enfilade.arrays import Array, transformed, unit
from enfilade.io.gltf.document import Document, Json
from enfilade.io.source import is_solid
from enfilade.scene.mesh import Mesh
from enfilade.scene.nodes import MAX_NODES, Group, Node, Object

_WIDTHS = {"TRANSLATION": (3,), "ROTATION": (4,), "SCALE": (3,), "_COLOR_0": (3, 4)}
_MANY, _SMALL = 1000, 100  # instances; triangles
_MAX_MERGED = 2_000_000  # triangles, in a model


class Instancer:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._merged = self._placed = 0

    def instances(self, attributes: Json, parts: list[Node]) -> list[Node]:
        arrays = self._arrays(attributes, len(parts))
        if not arrays:
            return parts
        matrices, colors = _matrices(arrays), arrays.get("_COLOR_0")
        made, shared = [], []
        for part in parts:
            if isinstance(part, Object) and self._merges(part, len(matrices), colors is not None):
                made.append(replace(part, shape=_merged(part.shape.mesh, matrices, colors)))
            else:
                shared.append(part)
        if shared and colors is not None:
            self.document.source.lack("the colours of some instances (_COLOR_0) were left out")
        return [*made, *(_groups(shared, matrices) if shared else ())]

    def _arrays(self, attributes: Json, part_count: int) -> dict[str, Array]:
        arrays = {}
        for name in _WIDTHS.keys() & attributes.keys():
            with self.document.entry("accessors", attributes[name]) as accessor:
                if self._placed + accessor["count"] * part_count > MAX_NODES:
                    raise ValueError(f"a model can have {MAX_NODES:,} instances")
            arrays[name] = self.document.accessor(attributes[name], *_WIDTHS[name]).astype(float)
            if not np.isfinite(arrays[name]).all():
                raise ValueError(f"an instance's {name} is not finite")
        if len(counts := set(map(len, arrays.values()))) > 1:
            raise ValueError("the attributes of its instances differ in length")
        self._placed += sum(counts) * part_count
        return arrays

    def _merges(self, thing: Object, count: int, has_colors: bool) -> bool:
        # A solid's thickness is in its own units, which a merged mesh would not have.
        if not isinstance(thing.shape, Mesh) or is_solid(thing.material):
            return False
        triangles = len(thing.shape.faces)
        is_worth_it = has_colors or (count >= _MANY and triangles <= _SMALL)
        if not is_worth_it or self._merged + count * triangles > _MAX_MERGED:
            return False
        self._merged += count * triangles
        return True


def _matrices(arrays: dict[str, Array]) -> Array:
    """(instances, 4, 4). A unit quaternion (v, w) turns a to a + 2v × (v × a + wa)."""
    count = len(next(iter(arrays.values())))
    turns = unit(arrays.get("ROTATION", np.zeros((count, 4))))[:, None]
    v, w, axes = turns[..., :3], turns[..., 3:], np.eye(3)
    turned = axes + 2 * np.cross(v, np.cross(v, axes) + w * axes)
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, :3, :3] = turned.swapaxes(1, 2) * arrays.get("SCALE", np.ones((1, 3)))[:, None]
    matrices[:, :3, 3] = arrays.get("TRANSLATION", 0)
    matrices.flags.writeable = False
    return matrices


def _groups(parts: list[Node], matrices: Array) -> list[Group]:
    """Copies of one group, which spares checking each matrix again."""
    first = Group(parts)
    groups = [copy(first) for _ in matrices]
    for group, matrix in zip(groups, matrices, strict=True):
        vars(group)["matrix"] = matrix
    return groups


def _merged(mesh: Mesh, matrices: Array, colors: Array | None) -> Mesh:
    """What `Mesh.placed` does, for all the matrices at once."""
    count, size = len(matrices), len(mesh.vertices)
    linear = matrices[:, :3, :3]
    signs = np.where(np.linalg.det(linear) < 0, -1, 1)[:, None, None]
    faces = np.where(signs < 0, mesh.faces[:, ::-1], mesh.faces)
    arrays = {name: np.tile(rows, (count, 1, 1)) for name, rows in mesh.attributes.items()}
    arrays["vertices"] = transformed(matrices, mesh.vertices)
    arrays["faces"] = faces + size * np.arange(count)[:, None, None]
    if mesh.normals is not None:
        # The cofactor matrix is the inverse transpose, times the determinant.
        cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
        arrays["normals"] = signs * unit(mesh.normals @ cofactors.swapaxes(1, 2))
    if mesh.tangents is not None:
        arrays["tangents"][..., :3] = unit(mesh.tangents[:, :3] @ linear.swapaxes(1, 2))
        arrays["tangents"][..., 3:] *= signs
    if colors is not None:
        arrays.setdefault("colors", np.ones((count, size, 3)))[..., :3] *= colors[:, None, :3]
    return Mesh(**{name: rows.reshape(-1, rows.shape[-1]) for name, rows in arrays.items()})
