"""A bounding volume hierarchy (BVH): a tree of boxes that lets a ray skip most of a scene.

It is built from the top down over the AABBs of some primitives, with splits that are chosen by the
surface area heuristic (SAH). It can also be refitted to primitives that have moved.

A node has four children, which a ray tests all at once. It is seven rows of four: the children's
low x, their high x, the same for y and z, and their links. A link is the number of another node,
or LEAF plus the number of a leaf. A missing child has a box that is inside out.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numba import njit

from enfilade.arrays import Array
from enfilade.trace.layout import LEAF, NOTHING

MAX_DEPTH = 20  # no tree is deeper; see STACK_SIZE in traverse.wgsl
_BINS = 16
_HUGE = np.float32(3e38)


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
        tree = self._replace(nodes=self.nodes.copy())
        _refit(
            _clamped(boxes), tree.nodes, tree.links, tree.leaves, self.first_node, self.first_leaf
        )
        return tree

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
    nodes = np.zeros((len(boxes) + 1, 7, 4), np.float32)  # node 0 stands in for the root's parent
    leaves, links = np.zeros((len(boxes), leaf_size), np.int32), nodes.view(np.uint32)[:, 6]
    counts = _build(_clamped(boxes), nodes, links, leaves, first_node - 1, LEAF + first_leaf)
    return Bvh(nodes[1 : counts[0]], leaves[: counts[1]], int(links[0, 0]), first_node, first_leaf)


def _clamped(boxes: Array) -> Array:
    return np.clip(boxes, -1e37, 1e37).astype(np.float32, order="C")  # so that no sum overflows


@njit(nogil=True, error_model="numpy")
def _refit(
    boxes: Array, nodes: Array, links: Array, leaves: Array, first_node: int, first_leaf: int
) -> None:
    """Going backwards through the nodes meets each after its children."""
    for node in range(len(nodes) - 1, -1, -1):
        for child in range(4):
            link = links[node, child]
            if link == NOTHING:
                continue
            for axis in range(3):
                low, high = _HUGE, -_HUGE
                if link >= LEAF:
                    for box in leaves[link - LEAF - first_leaf]:
                        low, high = min(low, boxes[box, axis]), max(high, boxes[box, axis + 3])
                else:
                    for grandchild in range(4):
                        low = min(low, nodes[link - first_node, 2 * axis, grandchild])
                        high = max(high, nodes[link - first_node, 2 * axis + 1, grandchild])
                nodes[node, 2 * axis, child], nodes[node, 2 * axis + 1, child] = low, high


@njit(nogil=True, error_model="numpy")
def _build(
    boxes: Array, nodes: Array, links: Array, leaves: Array, node_base: int, leaf_base: int
) -> tuple[int, int]:
    """Split ranges of boxes from the top down, and return how many nodes and leaves that took."""
    order, leaf_size = np.arange(len(boxes)), leaves.shape[1]
    ranges = np.empty((4, 2), np.int64)
    bounds = np.empty((4, 2, 6), np.float32)  # of each range's boxes, and of their centres
    bins, costs = np.empty((3, _BINS, 7), np.float32), np.empty(_BINS, np.float32)
    tasks, node, leaf = [(0, len(boxes), 0, 0, 0)], 1, 0
    while tasks:
        start, stop, parent, child, depth = tasks.pop()
        if stop - start <= leaf_size:
            for k in range(leaf_size):
                leaves[leaf, k] = order[min(start + k, stop - 1)]
            links[parent, child] = leaf_base + leaf
            leaf += 1
            continue

        # Split the largest range in two, until there are four. Near the greatest depth, only
        # halving by count is sure to finish in time.
        may_use_sah = stop - start <= 4 ** (MAX_DEPTH - depth - 1)
        ranges[0, 0], ranges[0, 1], count = start, stop, 1
        _bound_range(boxes, start, stop, bounds[0])
        while count < 4:
            k = _largest_range(ranges[:count], bounds, leaf_size, may_use_sah)
            if k < 0:
                break
            first, end = ranges[k, 0], ranges[k, 1]
            middle = first
            if may_use_sah and end - first > 2:
                axis, plane = _best_split(boxes[first:end], leaf_size, bounds[k], bins, costs)
                middle = _partition(boxes, order, first, end, axis, plane)
            if middle in (first, end):
                middle = (first + end) // 2
            ranges[k, 1], ranges[count, 0], ranges[count, 1] = middle, middle, end
            _bound_range(boxes, first, middle, bounds[k])
            _bound_range(boxes, middle, end, bounds[count])
            count += 1

        links[parent, child] = node_base + node
        for k in range(3, -1, -1):
            links[node, k] = NOTHING
            for axis in range(3):
                nodes[node, 2 * axis, k] = bounds[k, 0, axis] if k < count else _HUGE
                nodes[node, 2 * axis + 1, k] = bounds[k, 0, axis + 3] if k < count else -_HUGE
            if k < count:
                tasks.append((ranges[k, 0], ranges[k, 1], node, k, depth + 1))
        node += 1
    return node, leaf


with suppress(RuntimeError):  # if no folder can be written to
    _build.enable_caching()
    _refit.enable_caching()

_helper = njit(nogil=True, error_model="numpy", fastmath={"nnan", "nsz"})


@_helper
def _largest_range(ranges: Array, bounds: Array, leaf_size: int, by_area: bool) -> int:
    """The largest of the ranges that are too long for a leaf; or else −1."""
    best, most = -1, -1.0
    for k in range(len(ranges)):
        box, count = bounds[k, 0], ranges[k, 1] - ranges[k, 0]
        x, y, z = box[3] - box[0], box[4] - box[1], box[5] - box[2]
        size = x * y + (x + y) * z if by_area else count
        if count > leaf_size and size > most:
            best, most = k, size
    return best


@_helper
def _bound_range(boxes: Array, start: int, stop: int, bounds: Array) -> None:
    """The AABB of some boxes, and that of their centroids, which are kept doubled: low + high."""
    for k in range(3):
        low, high, first, last = _HUGE, -_HUGE, _HUGE, -_HUGE
        for box in range(np.uint64(start), np.uint64(stop)):
            a, b = boxes[box, k], boxes[box, k + 3]
            low, high, first, last = min(low, a), max(high, b), min(first, a + b), max(last, a + b)
        bounds[0, k], bounds[0, k + 3], bounds[1, k], bounds[1, k + 3] = low, high, first, last


@_helper
def _best_split(
    boxes: Array, leaf_size: int, bounds: Array, bins: Array, costs: Array
) -> tuple[int, float]:
    """The axis and place of the cheapest split, by the binned SAH (Ingo Wald, 2007).

    Each side costs its area times its leaves, and only the borders between a few bins are tried.
    """
    best_axis, best_plane, best_cost = 0, -_HUGE, _HUGE
    count = min(_BINS, len(boxes) + 1)
    for axis in range(3):
        low = bounds[1, axis]
        width = np.float32((bounds[1, axis + 3] - low) / count)
        if not width > 1e-30:
            continue
        for slot in range(count):
            for k in range(3):
                bins[axis, slot, k], bins[axis, slot, k + 3] = _HUGE, -_HUGE
            bins[axis, slot, 6] = 0
        for box in range(np.uint64(len(boxes))):
            center = boxes[box, axis] + boxes[box, axis + 3]
            slot = min(int((center - low) / width), count - 1)
            for k in range(3):
                bins[axis, slot, k] = min(bins[axis, slot, k], boxes[box, k])
                bins[axis, slot, k + 3] = max(bins[axis, slot, k + 3], boxes[box, k + 3])
            bins[axis, slot, 6] += 1

        # Sweep from the left, then from the right: costs[b] is for the border after bin b.
        for backwards in range(2):
            x0 = y0 = z0 = _HUGE
            x1 = y1 = z1 = -_HUGE
            inside = np.float32(0)
            for step in range(count - 1):
                b = count - 1 - step if backwards else step
                x0, x1 = min(x0, bins[axis, b, 0]), max(x1, bins[axis, b, 3])
                y0, y1 = min(y0, bins[axis, b, 1]), max(y1, bins[axis, b, 4])
                z0, z1 = min(z0, bins[axis, b, 2]), max(z1, bins[axis, b, 5])
                inside += bins[axis, b, 6]
                area = (x1 - x0) * (y1 - y0) + (x1 - x0 + y1 - y0) * (z1 - z0)
                cost = np.ceil(inside / np.float32(leaf_size)) * area
                if not backwards:
                    costs[b] = cost
                elif cost + costs[b - 1] < best_cost:
                    best_axis, best_cost = axis, cost + costs[b - 1]
                    best_plane = low + np.float32(b) * width
    return best_axis, best_plane


@_helper
def _partition(boxes: Array, order: Array, start: int, stop: int, axis: int, plane: float) -> int:
    """Move the boxes whose centres are below the plane to the front; return where they end."""
    while start < stop:
        if boxes[start, axis] + boxes[start, axis + 3] < plane:
            start += 1
        else:
            stop -= 1
            order[start], order[stop] = order[stop], order[start]
            for k in range(6):
                boxes[start, k], boxes[stop, k] = boxes[stop, k], boxes[start, k]
    return start
