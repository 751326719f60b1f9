"""The two-level acceleration structure: a BVH over each mesh's faces, and one over the instances.

A bottom-level BVH (BLAS) is in mesh space, so all the instances of a mesh share it and it need not
change when they move. The top level (TLAS) is small, and is built for each frame. When a deformer
moves a mesh's vertices its BLAS is refitted: it keeps its structure, and only its boxes change.
"""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from enfilade.arrays import Array, transformed
from enfilade.cpu.jit import compiling
from enfilade.extract.framing import corners
from enfilade.geometry.items import RenderMesh
from enfilade.shading.geometry import PackedMeshes
from enfilade.shading.rows import joined_rows
from enfilade.trace.layout import LEAF, NOTHING, ROWS_PER_LEAF, ROWS_PER_NODE

if TYPE_CHECKING:
    from enfilade.trace.bvh import Bvh

MAX_LISTED = 16  # instances that are only listed, with no TLAS
MAX_DEGRADED = 2  # a refitted BLAS may have so many times the SAH cost that it was built with


class BottomLevel:
    """Some meshes with a BLAS each, in the tables that `mesh_blas.wgsl` reads.

    A leaf is four faces side by side, in ten rows: the x, y and z of their first corners, of their
    second and of their third; and then their numbers.
    """

    def __init__(self, meshes: Iterable[RenderMesh]) -> None:
        self.meshes = PackedMeshes(meshes)
        self.roots: dict[RenderMesh, int] = {}
        self.boxes: dict[RenderMesh, Array] = {}
        self.at_rest: dict[RenderMesh, tuple[Bvh, Array]] = {}  # of those that deform; and its cost
        self._deformed_by: dict[RenderMesh, list[Any]] = {}  # the values of its deformer's inputs
        node_tables, leaf_tables, first_node, first_leaf = [], [], 0, 0
        for mesh, faces in self.meshes.spans.items():
            points = self.meshes.corners(mesh)
            boxes = _boxes(points)
            tree = _build(boxes, 4, first_node, first_leaf)
            nodes, leaves = tree.nodes, self._adopt(mesh, tree, points, boxes)
            if mesh.deformer:  # leave room for the largest tree that a rebuild could need
                self.at_rest[mesh] = tree, tree.sah_cost(boxes)
                nodes, leaves = (np.resize(t, (len(faces), *t.shape[1:])) for t in (nodes, leaves))
            node_tables.append(nodes)
            leaf_tables.append(leaves)
            first_node, first_leaf = first_node + len(nodes), first_leaf + len(leaves)
        self.node_rows, self.leaf_rows = joined_rows(node_tables), joined_rows(leaf_tables)

    def deform(self, values: Mapping[str, Any]) -> None:
        """Run the deformers whose inputs have changed, and bring their BVHs up to date.

        It is always the tree of the rest pose that is refitted, and a rebuilt one serves for one
        frame only. So a frame's tree, and with it which of two tied faces a ray finds, does not
        depend on which frames were drawn before.
        """
        for mesh, (at_rest, cost_at_rest) in self.at_rest.items():
            assert mesh.deformer
            names = sorted(mesh.deformer.inputs)
            inputs = [np.ravel(values[name]).tolist() for name in names]
            if inputs == self._deformed_by.get(mesh):
                continue
            self.meshes.deform(mesh, values)
            points = self.meshes.corners(mesh)
            boxes = _boxes(points)
            with compiling:
                tree = at_rest.refitted(boxes)
            if (tree.sah_cost(boxes) > MAX_DEGRADED * cost_at_rest).any():
                tree = _build(boxes, 4, tree.first_node, tree.first_leaf)
            nodes = tree.nodes.reshape(-1, 4)
            leaves = self._adopt(mesh, tree, points, boxes).reshape(-1, 4)
            self.node_rows[ROWS_PER_NODE * tree.first_node :][: len(nodes)] = nodes
            self.leaf_rows[ROWS_PER_LEAF * tree.first_leaf :][: len(leaves)] = leaves
            self._deformed_by[mesh] = inputs

    def _adopt(self, mesh: RenderMesh, tree: "Bvh", points: Array, boxes: Array) -> Array:
        """Note a mesh's root and bounds, and return its leaves."""
        self.roots[mesh] = tree.root
        self.boxes[mesh] = np.array([boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)])
        leaves = np.empty((len(tree.leaves), ROWS_PER_LEAF, 4), np.float32)
        leaves[:, :9] = points.reshape(-1, 9)[tree.leaves].swapaxes(1, 2)
        leaves.view(np.int32)[:, 9] = tree.leaves + self.meshes.spans[mesh].start
        return leaves


def top_level(first: int, boxes: Array, matrices: Array, visible: Array) -> tuple[Array, int]:
    """The nodes of a TLAS whose leaves are the instances from `first` on, and the link to its root.

    A few instances are only listed, four to a node.
    """
    low, size = boxes[first:, :1], np.ptp(boxes[first:], axis=1, keepdims=True)
    unit_cube = corners(np.array([(0,) * 3, (1,) * 3]))
    placed = _boxes(transformed(matrices[first:], low + size * unit_cube))
    (shown,) = np.nonzero(visible[first:])
    if len(placed) <= MAX_LISTED or not len(shown):
        sides = np.tile(np.array((3e38, -3e38) * 3 + (0,), np.float32), (MAX_LISTED, 1))
        sides[shown, :6] = placed[shown][:, (0, 3, 1, 4, 2, 5)]
        return sides.reshape(-1, 4, ROWS_PER_NODE).swapaxes(1, 2), NOTHING
    if len(shown) == 1:
        return np.zeros(4, np.float32), LEAF + first + int(shown[0])
    tree, instances = _build(placed[shown], 1), first + shown
    links = tree.links
    is_leaf = (links >= LEAF) & (links != NOTHING)
    links[is_leaf] = LEAF + instances[tree.leaves[links[is_leaf] - LEAF, 0]]
    return tree.nodes, tree.root


def _build(boxes: Array, leaf_size: int, first_node: int = 0, first_leaf: int = 0) -> "Bvh":
    with compiling:
        from enfilade.trace import bvh  # Numba is slow to import, and spheres do not need it

        return bvh.build(boxes, leaf_size, first_node, first_leaf)


def _boxes(points: Array) -> Array:
    """(n, 6): an AABB round each group of points, a hair too large so that no ray grazes it."""
    low, high = points[:, 0].copy(), points[:, 0].copy()
    for corner in range(1, points.shape[1]):
        np.minimum(low, points[:, corner], out=low)
        np.maximum(high, points[:, corner], out=high)
    margin = 3e-7 * np.maximum(-low, high) + 1e-20
    return np.hstack([low - margin, high + margin])
