"""The two levels of trees: one over each mesh's triangles, and one over instances."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from enfilade.arrays import Array, transformed
from enfilade.scene.framing import corners
from enfilade.scene.items import Solid
from enfilade.scene.mesh import Mesh
from enfilade.shading.geometry import pack_solids
from enfilade.shading.rows import blank_rows
from enfilade.trace.layout import NO_TREE

_TRIANGLES_PER_LEAF = 4


class MeshTrees:
    """Meshes with a tree each. Their faces are in the order of the trees' leaves."""

    def __init__(self, solids: Sequence[Solid]) -> None:
        self.geometry = pack_solids(solids)
        self.face_rows = blank_rows(len(self.geometry.faces)).view(np.int32)
        self.triangles = np.empty((len(self.geometry.faces), 3, 3), np.float32)
        self.roots: dict[Solid, int] = {}
        self.boxes: dict[Solid, Array] = {}
        self._changing: dict[Solid, int] = {}  # where each one's nodes begin
        trees, planted = [np.zeros((1, 16), np.float32)], 1
        for solid, span in self.geometry.spans.items():
            trees.append(self._plant(solid, planted))
            if solid.changing:  # leave room for the largest tree that it could need
                self._changing[solid] = planted
                trees[-1] = np.resize(trees[-1], (len(span), 16))
            planted += len(trees[-1])
        self.nodes = np.concatenate(trees)

    def reshape(self, values: Mapping[str, Any]) -> bool:
        """Plant again the meshes that change, and say whether there were any."""
        for solid, first in self._changing.items():
            assert solid.changing
            mesh: Mesh = solid.changing.mesh_at(dict(values))
            self.geometry.fill(solid, mesh)
            nodes = self._plant(solid, first)
            self.nodes[first : first + len(nodes)] = nodes
        return bool(self._changing)

    def corners(self, solid: Solid) -> Array:
        span = self.geometry.spans[solid]
        return self.triangles[span.start : span.stop]

    def _plant(self, solid: Solid, first_node: int) -> Array:
        from enfilade.trace import bvh  # Numba is slow to import, and spheres do not need it

        span = self.geometry.spans[solid]
        faces = self.geometry.faces[span.start : span.stop]
        points = self.geometry.vertices[:, 0, :3][faces]
        boxes = _boxes(points)
        tree = bvh.build(boxes, _TRIANGLES_PER_LEAF, first_node, span.start)
        self.face_rows[span.start : span.stop, :3] = faces[tree.order]
        self.corners(solid)[:] = points[tree.order]
        self.roots[solid] = tree.root
        self.boxes[solid] = np.array([boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)])
        return tree.nodes


def instance_tree(instances: Array, boxes: Array, matrices: Array) -> tuple[Array, int]:
    """A tree with one of these instances in each leaf, and the link to its root."""
    if not len(instances):
        return np.zeros((1, 16), np.float32), NO_TREE
    from enfilade.trace import bvh

    low, size = boxes[instances, :1], np.ptp(boxes[instances], axis=1, keepdims=True)
    unit_cube = corners(np.array([(0,) * 3, (1,) * 3]))
    placed = _boxes(transformed(matrices[instances], low + size * unit_cube))
    tree = bvh.build(placed, 1)

    # Above the root goes one more node, so that most rays that miss everything end at one box.
    # Its second child is out of reach.
    nodes = np.concatenate([tree.nodes, np.full((1, 16), 1e37, np.float32)])
    nodes[-1, :3], nodes[-1, 4:7] = placed[:, :3].min(axis=0), placed[:, 3:].max(axis=0)
    links = nodes.view(np.int32)[:, 3::8]
    links[-1] = tree.root
    is_leaf = links < 0
    links[is_leaf] = ~(instances[tree.order][~links[is_leaf] >> 3] << 3 | 1)
    return nodes, len(tree.nodes)


def _boxes(points: Array) -> Array:
    """(n, 6): a box round each group of points, a hair too large so that no ray grazes it."""
    low, high = points[:, 0].copy(), points[:, 0].copy()
    for corner in range(1, points.shape[1]):
        np.minimum(low, points[:, corner], out=low)
        np.maximum(high, points[:, corner], out=high)
    margin = 3e-7 * np.maximum(-low, high) + 1e-20
    return np.hstack([low - margin, high + margin])
