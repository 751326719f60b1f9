"""Building a bounding volume hierarchy: a tree of boxes that lets a ray skip most of a scene.

A node is 16 words, 8 for each child: its low corner, its link, its high corner and a spare. A link
of 0 or more is another node. A negative one is a leaf: `~link` is `first << 3 | count`.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from enfilade.arrays import Array

DEEPEST = 48  # no tree is deeper, so a stack of this size never overflows
_BINS = 16
_NODE_COST = 1.0  # of entering a node, in tests of a triangle
_HUGE = np.float32(3e38)


class Tree(NamedTuple):
    nodes: Array  # (n, 16) float32; links are int32 seen as floats
    root: int  # a link
    order: Array  # the boxes in the order in which leaves count them


def build(boxes: Array, leaf_size: int, first_node: int = 0, first_box: int = 0) -> Tree:
    """A tree over (n, 6) boxes. Its links count from `first_node` and `first_box`."""
    boxes = np.array(boxes, np.float32, order="C")
    order = np.arange(len(boxes), dtype=np.int32)
    nodes = np.zeros((len(boxes), 16), np.float32)  # node 0 is a stand-in parent for the root
    links = nodes.view(np.int32)
    used = _grow(boxes, order, nodes, links, leaf_size, first_node - 1, first_box)
    return Tree(nodes[1:used], int(links[0, 3]), order)


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    boxes: Array,
    order: Array,
    nodes: Array,
    links: Array,
    leaf_size: int,
    node_base: int,
    box_base: int,
) -> int:
    """Split ranges of boxes from the top down, and return how many nodes that took."""
    bounds = np.empty((2, 6), np.float32)  # of the range's boxes, and of their centres
    bins = np.empty((3, _BINS, 7), np.float32)  # a box and a count
    costs = np.empty(_BINS, np.float32)
    tasks = [(0, len(boxes), 0, 0, 0)]
    used = 1
    while tasks:
        start, stop, parent, word, depth = tasks.pop()
        count = stop - start
        _measure(boxes, start, stop, bounds)
        for k in range(3):
            nodes[parent, word + k] = bounds[0, k]
            nodes[parent, word + 4 + k] = bounds[0, k + 3]

        axis, plane, cost = 0, np.float32(0), _HUGE
        if count > 1 and count <= 1 << (DEEPEST - depth - 3):  # else only halving is shallow enough
            axis, plane, cost = _best_plane(boxes, start, stop, bounds, bins, costs)
        if count <= leaf_size and (count - _NODE_COST) * _half_area(bounds, 0) <= cost:
            links[parent, word + 3] = ~((start + box_base) << 3 | count)
            continue

        middle = _partition(boxes, order, start, stop, axis, plane) if cost < _HUGE else start
        if middle in (start, stop):
            middle = (start + stop) // 2
        links[parent, word + 3] = used + node_base
        tasks.append((middle, stop, used, 8, depth + 1))
        tasks.append((start, middle, used, 0, depth + 1))
        used += 1
    return used


_helper = njit(nogil=True, error_model="numpy", fastmath={"nnan", "nsz"})


@_helper
def _half_area(boxes: Array, row: int) -> float:
    x, y = boxes[row, 3] - boxes[row, 0], boxes[row, 4] - boxes[row, 1]
    return x * y + (x + y) * (boxes[row, 5] - boxes[row, 2])


@_helper
def _measure(boxes: Array, start: int, stop: int, bounds: Array) -> None:
    """Centres are kept doubled, as low + high, here and below."""
    for k in range(3):
        low, high, first, last = _HUGE, -_HUGE, _HUGE, -_HUGE
        for box in range(np.uint64(start), np.uint64(stop)):
            a, b = boxes[box, k], boxes[box, k + 3]
            low, high, first, last = min(low, a), max(high, b), min(first, a + b), max(last, a + b)
        bounds[0, k], bounds[0, k + 3], bounds[1, k], bounds[1, k + 3] = low, high, first, last


@_helper
def _best_plane(
    boxes: Array, start: int, stop: int, bounds: Array, bins: Array, costs: Array
) -> tuple[int, float, float]:
    """The axis, place and cost of the cheapest split, by the surface area heuristic.

    A ray enters a box in proportion to its area, so a side costs its area times its count. Only
    the borders between a few bins are tried (Ingo Wald, 2007).
    """
    best_axis, best_plane, best_cost = 0, np.float32(0), _HUGE
    count = min(_BINS, stop - start + 1)
    for axis in range(3):
        low = bounds[1, axis]
        width = np.float32((bounds[1, axis + 3] - low) / count)
        if not width > 1e-30:
            continue
        for slot in range(count):
            for k in range(3):
                bins[axis, slot, k], bins[axis, slot, k + 3] = _HUGE, -_HUGE
            bins[axis, slot, 6] = 0
        for box in range(np.uint64(start), np.uint64(stop)):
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
                cost = inside * ((x1 - x0) * (y1 - y0) + (x1 - x0 + y1 - y0) * (z1 - z0))
                if not backwards:
                    costs[b] = cost
                elif cost + costs[b - 1] < best_cost:
                    best_axis, best_cost = axis, cost + costs[b - 1]
                    best_plane = low + np.float32(b) * width
    return best_axis, best_plane, best_cost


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
