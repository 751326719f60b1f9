"""Rays against triangles, on the CPU: the twin of `wgsl/traverse.wgsl`.

A software adapter does arithmetic well but chases pointers badly, so there the tree is walked
here, in machine code on every core. The top tree holds instances; each points to its mesh's tree.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba import njit

from enfilade.arrays import Array
from enfilade.trace.bvh import DEEPEST
from enfilade.trace.layout import NO_TREE, NOTHING, SEE_THROUGH, VISIBLE

Triple = tuple[float, float, float]
Forest = tuple[
    Array, int, Array, Array, Array
]  # top nodes, their root, instances, nodes, triangles

_RAYS_PER_TASK = 8192
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
_ZERO = np.float32(0)
_MISSED = np.float32(3e38)
_SLACK = np.float32(1 + 4e-7)  # so that rounding never makes a ray miss a box (Thiago Ize, 2013)

# No fused multiply-adds: two triangles must compute their shared edge to the same bits.
# No reference counting (`_nrt`): threads would contend for the counts of the shared arrays.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"nnan", "nsz"}, "_nrt": False}
_inline = njit(inline="always", **_OPTIONS)


class Traverser:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_CORES)

    def intersect(self, rays: Array, hits: Array, forest: Forest, wanted: int) -> None:
        """Fill in hits (distance, instance, face, cost) for rays (origin, reach, direction, width).

        Only instances with the flag `wanted` count. Unless that is VISIBLE, any opaque one will do.
        """
        top, root, instances, nodes, triangles = forest
        instances = instances.view(np.float32).reshape(len(instances), -1)
        triangles = triangles.reshape(-1, 9)
        # Floats and integers share rows, so each table is passed as both.
        tables = [view for t in (top, instances, nodes) for view in (t, t.view(np.int32))]

        def work(start: int) -> None:
            part = slice(start, min(start + _RAYS_PER_TASK, len(rays)))
            found = hits[part]
            # At the bottom of each stack lies NO_TREE, which ends the walk when it is taken off.
            stacks = np.full((2, DEEPEST + 1), NO_TREE, np.int64)
            _intersect(
                rays[part],
                found,
                found.view(np.uint32),
                wanted,
                root,
                *tables,
                triangles,
                *stacks,
            )

        list(self._pool.map(work, range(0, len(rays), _RAYS_PER_TASK)))


@_inline
def _reciprocal(d: Triple) -> Triple:
    tiny, one = np.float32(1e-25), np.float32(1)
    x = one / (d[0] if abs(d[0]) > tiny else tiny)
    y = one / (d[1] if abs(d[1]) > tiny else tiny)
    return x, y, one / (d[2] if abs(d[2]) > tiny else tiny)


@_inline
def _enter(nodes: Array, node: int, word: int, o: Triple, inverse: Triple, reach: float) -> float:
    """How far along the ray a child's box begins."""
    x0, x1 = (nodes[node, word] - o[0]) * inverse[0], (nodes[node, word + 4] - o[0]) * inverse[0]
    y0, y1 = (
        (nodes[node, word + 1] - o[1]) * inverse[1],
        (nodes[node, word + 5] - o[1]) * inverse[1],
    )
    z0, z1 = (
        (nodes[node, word + 2] - o[2]) * inverse[2],
        (nodes[node, word + 6] - o[2]) * inverse[2],
    )
    near = max(max(min(x0, x1), min(y0, y1)), max(min(z0, z1), _ZERO))
    far = min(min(max(x0, x1), max(y0, y1)), min(max(z0, z1), reach))
    return near if near <= far * _SLACK else _MISSED


@njit(forceinline=True, **_OPTIONS)
def _descend(
    nodes: Array,
    links: Array,
    link: int,
    stack: Array,
    size: int,
    o: Triple,
    inverse: Triple,
    reach: float,
) -> tuple[int, int, int]:
    """Go down to the next leaf, nearer child first, leaving farther ones on the stack.

    Returns the leaf's link (NO_TREE if there is none), the stack's size and the boxes tested.
    """
    tests = 0
    while link >= 0:
        node = np.uint64(link)
        left = _enter(nodes, node, 0, o, inverse, reach)
        right = _enter(nodes, node, 8, o, inverse, reach)
        tests += 2
        if min(left, right) < _MISSED:
            link = links[node, 3] if left <= right else links[node, 11]
            if max(left, right) < _MISSED:
                stack[np.uint64(size)] = links[node, 11] if left <= right else links[node, 3]
                size += 1
        else:
            size -= 1
            link = stack[np.uint64(size)]
    return link, size, tests


@_inline
def _sheared(
    triangles: Array, face: int, word: int, axes: tuple[int, int, int], o: Triple, shear: Triple
) -> Triple:
    """A corner in a space where the ray leaves the origin along z."""
    z = triangles[face, np.uint64(word + axes[2])] - o[2]
    x = triangles[face, np.uint64(word + axes[0])] - o[0] - shear[0] * z
    return x, triangles[face, np.uint64(word + axes[1])] - o[1] - shear[1] * z, shear[2] * z


@_inline
def _distance_to_triangle(a: Triple, b: Triple, c: Triple) -> float:
    """The watertight test of Woop, Benthin and Wald (2013): no ray slips between neighbours."""
    u = c[0] * b[1] - c[1] * b[0]
    v = a[0] * c[1] - a[1] * c[0]
    w = b[0] * a[1] - b[1] * a[0]
    total = u + v + w
    if (min(u, min(v, w)) < 0 and max(u, max(v, w)) > 0) or total == 0:
        return _MISSED
    distance = (u * a[2] + v * b[2] + w * c[2]) / total
    return distance if distance > 0 else _MISSED


@_inline
def _row_times(rows: Array, row: int, word: int, v: Triple) -> float:
    return rows[row, word] * v[0] + rows[row, word + 1] * v[1] + rows[row, word + 2] * v[2]


@njit(cache=True, **_OPTIONS)
def _intersect(
    rays: Array,
    distances: Array,
    hits: Array,
    wanted: int,
    root: int,
    top: Array,
    top_links: Array,
    instances: Array,
    instance_words: Array,
    nodes: Array,
    links: Array,
    triangles: Array,
    top_stack: Array,
    stack: Array,
) -> None:
    for ray in range(np.uint64(len(rays))):
        origin, reach = (rays[ray, 0], rays[ray, 1], rays[ray, 2]), rays[ray, 3]
        direction = (rays[ray, 4], rays[ray, 5], rays[ray, 6])
        top_inverse = _reciprocal(direction)
        found, found_face, cost = NOTHING, 0, 0
        top_link, top_size = root if reach > 0 else NO_TREE, 1

        while True:
            top_link, top_size, tests = _descend(
                top, top_links, top_link, top_stack, top_size, origin, top_inverse, reach
            )
            cost += tests
            if top_link == NO_TREE:
                break
            instance = np.uint64(~top_link >> 3)
            top_size -= 1
            top_link = top_stack[top_size]
            flags = instance_words[instance, 12]
            if not flags & (VISIBLE if rays[ray, 7] < 0 else wanted):
                continue

            # Take the ray into the mesh's space. It keeps its scale, so distances carry over,
            # but for the pull of a flat thing.
            o = (
                _row_times(instances, instance, 0, origin) + instances[instance, 3],
                _row_times(instances, instance, 4, origin) + instances[instance, 7],
                _row_times(instances, instance, 8, origin) + instances[instance, 11],
            )
            speed = np.float32(1) + (instances[instance, 31] if wanted == VISIBLE else _ZERO)
            d = (
                _row_times(instances, instance, 0, direction) * speed,
                _row_times(instances, instance, 4, direction) * speed,
                _row_times(instances, instance, 8, direction) * speed,
            )
            inverse = _reciprocal(d)
            if abs(d[0]) > max(abs(d[1]), abs(d[2])):
                axes, start, along = (1, 2, 0), (o[1], o[2], o[0]), (d[1], d[2], inverse[0])
            elif abs(d[1]) > abs(d[2]):
                axes, start, along = (2, 0, 1), (o[2], o[0], o[1]), (d[2], d[0], inverse[1])
            else:
                axes, start, along = (0, 1, 2), o, (d[0], d[1], inverse[2])
            shear = (along[0] * along[2], along[1] * along[2], along[2])

            link, size = np.int64(instance_words[instance, 13]), 1
            while True:
                link, size, tests = _descend(nodes, links, link, stack, size, o, inverse, reach)
                if link == NO_TREE:
                    cost += tests
                    break
                first, count = ~link >> 3, ~link & 7
                cost += tests + count
                for face in range(np.uint64(first), np.uint64(first + count)):
                    distance = _distance_to_triangle(
                        _sheared(triangles, face, 0, axes, start, shear),
                        _sheared(triangles, face, 3, axes, start, shear),
                        _sheared(triangles, face, 6, axes, start, shear),
                    )
                    if distance < reach:
                        reach, found, found_face = distance, np.int64(instance), np.int64(face)
                # Any opaque thing ends a shadow ray; there is no need to find the nearest.
                if wanted != VISIBLE and found == np.int64(instance) and not flags & SEE_THROUGH:
                    top_link = NO_TREE
                    break
                size -= 1
                link = stack[size]

        distances[ray, 0] = reach
        hits[ray, 1], hits[ray, 2], hits[ray, 3] = found, found_face, cost
