"""A bounding volume hierarchy (BVH): a tree of boxes that lets a ray skip most of a scene.

It is built from the top down over the AABBs of some primitives, with splits that are chosen by the
surface area heuristic (SAH). It can also be refitted to primitives that have moved. Both are long
loops, so they are written in WGSL and run as machine code: `build_bvh.wgsl` and `refit_bvh.wgsl`.

A node has four children, which a ray tests all at once. It is seven rows of four: the children's
low x, their high x, the same for y and z, and their links. A link is the number of another node,
or LEAF plus the number of a leaf. A missing child has a box that is inside out.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.cpu.choice import new_runner
from enfilade.cpu.wgsl_types import numpy_type
from enfilade.gpu.descriptors import Buffer, Dispatch, Shader
from enfilade.gpu.shaders import shader, wgsl
from enfilade.trace.layout import ROWS_PER_NODE

_PRIMITIVE, _TREE = (numpy_type(wgsl("trace/bvh_tables"), name) for name in ("Primitive", "Tree"))


class Bvh(NamedTuple):
    nodes: Array  # (n, 7, 4) float32, each before its children
    leaves: Array  # (n, leaf size): the primitives in each; the last is repeated to fill it
    root: int  # a link
    first_node: int  # the numbers from which links count, since many trees share one table
    first_leaf: int

    @property
    def links(self) -> Array:
        return self.nodes.view(np.uint32)[:, 6]

    def refitted(self, boxes: Array) -> "Bvh":
        """The same tree, with every node's boxes fitted to these of its primitives."""
        tables = (Buffer.of(table, "STORAGE") for table in (self.nodes, self.leaves))
        return _run("refit_bvh", self, boxes, *tables) if len(self.nodes) else self

    def sah_cost(self, boxes: Array) -> Array:
        """How many of its boxes a random ray enters, which is in proportion to their surface area.

        This is counted in two ways: for each ray that enters the root, as is usual; and for each
        primitive's box that is entered, which is still telling if they have all shrunk to a point.
        """
        own = (self.nodes[:, 1:6:2].astype(float) - self.nodes[:, 0:6:2]).clip(0)
        root = boxes[:, 3:].max(axis=0, keepdims=True).astype(float) - boxes[:, :3].min(axis=0)
        each = boxes[:, 3:].astype(float) - boxes[:, :3]
        total, *references = ((s * np.roll(s, 1, axis=1)).sum() for s in (own, root, each))
        return total / np.array(references)


def build(boxes: Array, leaf_size: int, first_node: int = 0, first_leaf: int = 0) -> Bvh:
    """A BVH over (n, 6) boxes: each a low corner and a high one."""
    empty = Bvh(np.zeros(0), np.zeros((0, leaf_size)), 0, first_node, first_leaf)
    room = (Buffer("STORAGE", size * len(boxes)) for size in (16 * ROWS_PER_NODE, 4 * leaf_size))
    return _run("build_bvh", empty, boxes, *room)


def _run(kernel: str, before: Bvh, boxes: Array, nodes: Buffer, leaves: Buffer) -> Bvh:
    rows = np.zeros(len(boxes), _PRIMITIVE)
    rows["number"] = np.arange(len(boxes))
    for name, corner in ("low", boxes[:, :3]), ("high", boxes[:, 3:]):
        np.clip(corner, -1e37, 1e37, out=rows[name])  # so that no sum overflows
    leaf_count, leaf_size = before.leaves.shape
    firsts = before.first_node, before.first_leaf
    given = np.array([(leaf_size, *firsts, len(before.nodes), leaf_count, before.root)], _TREE)
    tree, primitives = Buffer.of(given, "STORAGE"), Buffer.of(rows, "STORAGE")

    runner = new_runner(is_on_cpu=True, threads=1)
    tables = {"tree": tree, "primitives": primitives, "nodes": nodes, "leaves": leaves}
    runner.run([Dispatch.of(_shader(kernel), 1, **tables)])
    (after,) = runner.read(tree, _TREE, 1)
    return Bvh(
        runner.read(nodes, np.dtype((np.float32, (ROWS_PER_NODE, 4))), after["node_count"]),
        runner.read(leaves, np.dtype((np.int32, (leaf_size,))), after["leaf_count"]),
        int(after["root"]),
        *firsts,
    )


@cache
def _shader(name: str) -> Shader:
    return shader(wgsl(f"trace/{name}"))
