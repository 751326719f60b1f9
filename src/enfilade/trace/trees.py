"""The two levels of trees: one over each mesh's triangles, and one over instances."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from enfilade.arrays import Array, transformed
from enfilade.cpu.machine import compiling
from enfilade.extract.framing import corners
from enfilade.extract.render_items import Solid
from enfilade.shading.geometry import pack_solids
from enfilade.shading.rows import joined_rows
from enfilade.trace.layout import LEAF, NOTHING, ROWS_PER_LEAF, ROWS_PER_NODE

if TYPE_CHECKING:
    from enfilade.trace.bvh import Tree

MOST_LISTED = 16


class MeshTrees:
    """Meshes with a tree each.

    A leaf is four triangles side by side, in ten rows: the x, y and z of their first corners, of
    their second and of their third; and then their faces' numbers.
    """

    def __init__(self, solids: Sequence[Solid]) -> None:
        self.geometry = pack_solids(solids)
        self.roots: dict[Solid, int] = {}
        self.boxes: dict[Solid, Array] = {}
        self._changing: dict[Solid, tuple[int, int]] = {}  # where its nodes and its leaves begin
        tables: tuple[list[Array], list[Array]] = [], []
        firsts = (0, 0)
        for solid, span in self.geometry.spans.items():
            nodes, leaves = self._plant(solid, *firsts)
            if solid.changing:  # leave room for the largest tree that it could need
                self._changing[solid] = firsts
                nodes, leaves = (np.resize(t, (len(span), *t.shape[1:])) for t in (nodes, leaves))
            tables[0].append(nodes)
            tables[1].append(leaves)
            firsts = firsts[0] + len(nodes), firsts[1] + len(leaves)
        self.node_rows, self.leaf_rows = map(joined_rows, tables)

    def reshape(self, values: Mapping[str, Any]) -> bool:
        """Plant again the meshes that change, and say whether there were any."""
        for solid, (first_node, first_leaf) in self._changing.items():
            assert solid.changing
            self.geometry.fill(solid, solid.changing.mesh_at(dict(values)))
            nodes, leaves = (t.reshape(-1, 4) for t in self._plant(solid, first_node, first_leaf))
            self.node_rows[ROWS_PER_NODE * first_node :][: len(nodes)] = nodes
            self.leaf_rows[ROWS_PER_LEAF * first_leaf :][: len(leaves)] = leaves
        return bool(self._changing)

    def faces(self, solid: Solid) -> Array:
        span = self.geometry.spans[solid]
        return self.geometry.faces[span.start : span.stop]

    def corners(self, solid: Solid) -> Array:
        return self.geometry.vertices[:, 0, :3][self.faces(solid)]

    def _plant(self, solid: Solid, first_node: int, first_leaf: int) -> tuple[Array, Array]:
        points = self.corners(solid)
        boxes = _boxes(points)
        tree = _build(boxes, 4, first_node, first_leaf)
        leaves = np.empty((len(tree.leaves), ROWS_PER_LEAF, 4), np.float32)
        leaves[:, :9] = points.reshape(-1, 9)[tree.leaves].swapaxes(1, 2)
        leaves.view(np.int32)[:, 9] = tree.leaves + self.geometry.spans[solid].start
        self.roots[solid] = tree.root
        self.boxes[solid] = np.array([boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)])
        return tree.nodes, leaves


def instance_tree(first: int, boxes: Array, matrices: Array, visible: Array) -> tuple[Array, int]:
    """The nodes of a tree whose leaves are the instances from `first` on, and the link to its root.

    A few instances are only listed, four to a node.
    """
    low, size = boxes[first:, :1], np.ptp(boxes[first:], axis=1, keepdims=True)
    unit_cube = corners(np.array([(0,) * 3, (1,) * 3]))
    placed = _boxes(transformed(matrices[first:], low + size * unit_cube))
    (shown,) = np.nonzero(visible[first:])
    if len(placed) <= MOST_LISTED or not len(shown):
        sides = np.tile(np.array((3e38, -3e38) * 3 + (0,), np.float32), (MOST_LISTED, 1))
        sides[shown, :6] = placed[shown][:, (0, 3, 1, 4, 2, 5)]
        return sides.reshape(-1, 4, ROWS_PER_NODE).swapaxes(1, 2), NOTHING
    if len(shown) == 1:
        return np.zeros(4, np.float32), LEAF + first + int(shown[0])
    tree, instances = _build(placed[shown], 1), first + shown
    links = tree.nodes.view(np.uint32)[:, 6]
    is_leaf = (links >= LEAF) & (links != NOTHING)
    links[is_leaf] = LEAF + instances[tree.leaves[links[is_leaf] - LEAF, 0]]
    return tree.nodes, tree.root


def _build(boxes: Array, leaf_size: int, first_node: int = 0, first_leaf: int = 0) -> "Tree":
    with compiling:
        from enfilade.trace import bvh  # Numba is slow to import, and spheres do not need it

        return bvh.build(boxes, leaf_size, first_node, first_leaf)


def _boxes(points: Array) -> Array:
    """(n, 6): a box round each group of points, a hair too large so that no ray grazes it."""
    low, high = points[:, 0].copy(), points[:, 0].copy()
    for corner in range(1, points.shape[1]):
        np.minimum(low, points[:, corner], out=low)
        np.maximum(high, points[:, corner], out=high)
    margin = 3e-7 * np.maximum(-low, high) + 1e-20
    return np.hstack([low - margin, high + margin])
