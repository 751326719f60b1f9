"""The two-level acceleration structure: a BVH over each mesh's faces, and one over the instances.

A bottom-level BVH (BLAS) is in mesh space, so all the instances of a mesh share it and it need not
change when they move. The top level (TLAS) is small, and is built for each frame. When a deformer
moves a mesh's vertices its BLAS is refitted: it keeps its structure, and only its boxes change.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from enfilade.arrays import Array, transformed
from enfilade.extract.framing import corners
from enfilade.geometry.items import RenderItem, RenderMesh, RenderPrimitives
from enfilade.shading.geometry import PackedMeshes
from enfilade.shading.rows import joined_rows
from enfilade.trace import bvh
from enfilade.trace.layout import LEAF, NOTHING, ROWS_PER_LEAF, ROWS_PER_NODE

MAX_LISTED = 16  # instances that are only listed, with no TLAS
MAX_DEGRADED = 2  # a refitted BLAS may have so many times the SAH cost that it was built with

Geometry: TypeAlias = RenderMesh | RenderPrimitives


class BottomLevel:
    """Meshes, and tables of balls or tubes, with a BLAS each, in the tables that `blas.wgsl` reads.

    A leaf is four faces side by side, in ten rows: the x, y and z of their first corners, of their
    second and of their third; and then their numbers. A ball or a tube counts as a face. Its
    "corners" are one end, its radii, and its other end; and its number is that of its first row
    in the table of vertices, after the meshes' own.
    """

    def __init__(self, geometries: Iterable[Geometry], has_trees: bool = True) -> None:
        """A page builds its own trees, and needs only to know where the faces are."""
        distinct = dict.fromkeys(geometries)
        tables = [each for each in distinct if isinstance(each, RenderPrimitives)]
        self.meshes = PackedMeshes(
            (each for each in distinct if isinstance(each, RenderMesh)),
            spare_rows=sum(table.count * table.rows_each for table in tables),
        )
        self.spans: dict[Geometry, range] = dict(
            self.meshes.spans.items()
        )  # the numbers of each one's faces
        end = self.meshes.vertices.size // 4
        for table in tables:
            self.spans[table] = range(
                end, end := end + table.count * table.rows_each, table.rows_each
            )
            self._rows_of(table)[:] = table.rows_at({"time": 0})

        self.roots: dict[Geometry, int] = dict.fromkeys(self.spans, 0)
        self.boxes: dict[Geometry, Array] = dict.fromkeys(self.spans, np.zeros((2, 3)))
        self.at_rest: dict[Geometry, _AtRest] = {}  # of those that change
        self._deformed_by: dict[Geometry, list[Any]] = {}  # the values of its inputs
        node_tables, leaf_tables, first_node, first_leaf = [], [], 0, 0
        for geometry, span in self.spans.items() if has_trees else ():
            faces = self._faces(geometry)
            tree = bvh.build(faces.boxes, 4, first_node, first_leaf)
            nodes, leaves = tree.nodes, self._adopt(geometry, tree, faces)
            if _inputs_of(geometry):  # leave room for the largest tree that a rebuild could need
                self.at_rest[geometry] = _AtRest(tree, tree.sah_cost(faces.boxes), faces.numbers)
                nodes, leaves = (np.resize(t, (len(span), *t.shape[1:])) for t in (nodes, leaves))
            node_tables.append(nodes)
            leaf_tables.append(leaves)
            first_node, first_leaf = first_node + len(nodes), first_leaf + len(leaves)
        self.node_rows, self.leaf_rows = joined_rows(node_tables), joined_rows(leaf_tables)

    def deform(self, values: Mapping[str, Any]) -> None:
        """Bring those whose inputs have changed up to date, with their BVHs.

        It is always the tree of the rest pose that is refitted, and a rebuilt one serves for one
        frame only. So a frame's tree, and with it which of two tied faces a ray finds, does not
        depend on which frames were drawn before.
        """
        for geometry, at_rest in self.at_rest.items():
            inputs = [np.ravel(values[name]).tolist() for name in _inputs_of(geometry)]
            if inputs == self._deformed_by.get(geometry):
                continue
            self._fill(geometry, values)
            faces, tree = self._faces(geometry), at_rest.tree
            if is_fit := np.array_equal(faces.numbers, at_rest.numbers):
                tree = tree.refitted(faces.boxes)
            if not is_fit or (tree.sah_cost(faces.boxes) > MAX_DEGRADED * at_rest.cost).any():
                tree = bvh.build(faces.boxes, 4, tree.first_node, tree.first_leaf)
            nodes = tree.nodes.reshape(-1, 4)
            leaves = self._adopt(geometry, tree, faces).reshape(-1, 4)
            self.node_rows[ROWS_PER_NODE * tree.first_node :][: len(nodes)] = nodes
            self.leaf_rows[ROWS_PER_LEAF * tree.first_leaf :][: len(leaves)] = leaves
            self._deformed_by[geometry] = inputs

    def corners(self, geometry: Geometry) -> Array:
        """(faces, 3, 3), of all that it has room for."""
        if isinstance(geometry, RenderMesh):
            return self.meshes.corners(geometry)
        ends = self._rows_of(geometry)[:, (0, geometry.rows_each // 2 - 1)]
        corners = np.zeros((len(ends), 3, 3), np.float32)
        corners[:, ::2], corners[:, 1, :2] = ends[..., :3], ends[..., 3]
        return corners

    def _rows_of(self, table: RenderPrimitives) -> Array:
        span = self.spans[table]
        return self.meshes.rows[span.start : span.stop].reshape(table.count, -1, 4)

    def _fill(self, geometry: Geometry, values: Mapping[str, Any]) -> None:
        if isinstance(geometry, RenderPrimitives):
            self._rows_of(geometry)[:] = geometry.rows_at(values)
            return
        self.meshes.deform(geometry, values)
        if geometry.deformer and (faces := geometry.deformer.faces_at(values)) is not None:
            self.meshes.reconnect(geometry, faces)

    def _faces(self, geometry: Geometry) -> "_Faces":
        """Hidden ones are left out: a pile of them would stall any ray that came there."""
        corners, span = self.corners(geometry), self.spans[geometry]
        numbers = np.arange(span.start, span.stop, span.step, dtype=np.int32)
        if isinstance(geometry, RenderMesh):
            indices = self.meshes.faces[span.start : span.stop]
            is_shown = (indices[:, 0] != indices[:, 1]) | (indices[:, 0] != indices[:, 2])
        else:
            is_shown = corners[:, 1].any(axis=1)
        if not is_shown.all():
            kept = np.flatnonzero(is_shown) if is_shown.any() else [0]
            corners, numbers = corners[kept], numbers[kept]
        if isinstance(geometry, RenderMesh):
            return _Faces(numbers, corners, _boxes(corners))
        radii = np.abs(corners[:, 1, :2]).max(axis=1, keepdims=True)
        return _Faces(numbers, corners, _boxes(corners[:, ::2], radii))

    def _adopt(self, geometry: Geometry, tree: bvh.Bvh, faces: "_Faces") -> Array:
        """Note its root and bounds, and return its leaves."""
        self.roots[geometry], boxes = tree.root, faces.boxes
        self.boxes[geometry] = np.array([boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)])
        leaves = np.empty((len(tree.leaves), ROWS_PER_LEAF, 4), np.float32)
        leaves[:, :9] = faces.corners.reshape(-1, 9)[tree.leaves].swapaxes(1, 2)
        leaves.view(np.int32)[:, 9] = faces.numbers[tree.leaves]
        return leaves


class _Faces(NamedTuple):
    numbers: Array
    corners: Array
    boxes: Array


class _AtRest(NamedTuple):
    tree: bvh.Bvh
    cost: Array
    numbers: Array  # of the faces that it is over


def geometry_of(item: RenderItem) -> Geometry | None:
    """What its BLAS is built over, if it has one."""
    one = item.original
    return (one.primitives or one.render_mesh) if one.kind.has_blas else None


def _inputs_of(geometry: Geometry) -> list[str]:
    if isinstance(geometry, RenderPrimitives):
        return ["time"] if geometry.data.series else []
    return sorted(geometry.deformer.inputs) if geometry.deformer else []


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
    tree, instances = bvh.build(placed[shown], 1), first + shown
    links = tree.links
    is_leaf = (links >= LEAF) & (links != NOTHING)
    links[is_leaf] = LEAF + instances[tree.leaves[links[is_leaf] - LEAF, 0]]
    return tree.nodes, tree.root


def _boxes(points: Array, radii: Array | float = 0) -> Array:
    """(n, 6): an AABB round each group of points or balls, a hair too large for rays to graze."""
    low, high = points[:, 0].copy(), points[:, 0].copy()
    for corner in range(1, points.shape[1]):
        np.minimum(low, points[:, corner], out=low)
        np.maximum(high, points[:, corner], out=high)
    margin = 3e-7 * (np.maximum(-low, high) + radii) + radii + 1e-20
    return np.hstack([low - margin, high + margin])
