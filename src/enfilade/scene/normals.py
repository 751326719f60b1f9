"""Smooth vertex normals for a mesh that came without any.

A vertex's normal is the weighted mean of those of the faces round it. Faces that meet at a crease
must not be averaged, so the corners at each vertex are first grouped into smooth fans.
"""

import numpy as np

from enfilade.arrays import Array, length, number_rows, unit

NO_GROUP = -1  # for a face that is smoothed by its angles


def smooth_normals(
    vertices: Array, faces: Array, crease: float | None = None, groups: Array | None = None
) -> tuple[Array, Array]:
    """Normals that are smooth except across edges sharper than the crease angle.

    With no angle given, a crease is what `_is_gentle` takes for one. Faces may have smoothing
    `groups` instead: those with one positive number are smooth together, and those with 0 are flat.
    Returns the normals, and for each corner of each face which of them it has.
    """
    # Files repeat a vertex at texture seams, and STL in every face: weld by position.
    _, welded = number_rows(*vertices.T)
    edges = vertices[np.roll(faces, -1, axis=1)]  # each leaves the corner of the same number
    edges -= vertices[faces]
    areas = np.cross(edges[:, 0], edges[:, 1])
    fan = _fans(welded[faces], unit(areas), crease, groups)

    # A face counts by its area, so that a flat side stays flat beside a narrow bevel, and by its
    # angle at the corner, so that the way a quad was cut does not matter.
    cosines = -np.einsum("fci,fci->fc", edges, np.roll(edges, 1, axis=1))
    angles = np.arctan2(length(areas)[:, None], cosines)
    sums = [np.bincount(fan, (angles * areas[:, [axis]]).ravel()) for axis in range(3)]
    return unit(np.stack(sums, axis=1)), fan.reshape(-1, 3)


def _fans(faces: Array, normals: Array, crease: float | None, groups: Array | None) -> Array:
    """Number the corners so that those joined round a vertex by gentle edges are alike."""
    start, end = faces.ravel(), np.roll(faces, -1, axis=1).ravel()

    # Sorting the edges by their two vertices brings each next to its twin.
    key = (np.minimum(start, end).astype(np.int64) << 32) | np.maximum(start, end)
    order = np.argsort(key).astype(np.int32)
    paired = np.flatnonzero(key[order[1:]] == key[order[:-1]])
    a, b = order[paired], order[paired + 1]
    cosines = np.einsum("ij,ij->i", normals[a // 3], normals[b // 3])
    bends = np.degrees(np.arccos(cosines.clip(-1, 1)))
    gentle = _is_gentle(bends, a, b, faces.size) if crease is None else bends < crease
    if groups is not None:
        group = groups[a // 3]
        gentle = (group == groups[b // 3]) & np.where(group == NO_GROUP, gentle, group > 0)
    keep = gentle & (start[a] == end[b])
    a, b = a[keep], b[keep]

    # Twins run opposite ways, so the start of each meets the end of the other.
    left = np.concatenate([a, b])
    right = np.concatenate([_next_corner(b), _next_corner(a)])

    # Union-find on all pairs at once: hang each root under a smaller one, then shorten the paths.
    root = np.arange(faces.size, dtype=np.int32)
    while len(left):
        root[np.maximum(left, right)] = np.minimum(left, right)
        while not np.array_equal(shorter := root[root], root):
            root = shorter
        left, right = root[left], root[right]
        left, right = left[left != right], right[left != right]
    return (np.cumsum(root == np.arange(faces.size), dtype=np.int32) - 1)[root]


def _next_corner(corner: Array) -> Array:
    """In the same triangle. Face f has the corners 3f, 3f + 1 and 3f + 2."""
    return corner - corner % 3 + (corner + 1) % 3


def _is_gentle(bends: Array, a: Array, b: Array, edge_count: int) -> Array:
    """Edges that bend by under 40 degrees are smooth, and those over 85 are creases.

    One in between is a crease on a machined part, but on a scan only the tightest bit of a curve.
    The faces beside it tell which: a curve's faces bend a little at each of their edges.
    """
    by_edge = np.full(edge_count, 180, np.float32)
    by_edge[a] = by_edge[b] = bends
    least = np.minimum(np.minimum(by_edge[0::3], by_edge[1::3]), by_edge[2::3])
    is_curved = (least > 4) & (least < 40)
    return (bends < 40) | ((bends < 85) & (is_curved[a // 3] | is_curved[b // 3]))
