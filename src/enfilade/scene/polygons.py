"""Triangulation of polygons: a fan where one is convex, and ear clipping where it is not.

The corners of a mesh's faces go in. Out come triangles, as indices of those corners.
"""

import mapbox_earcut
import numpy as np

from enfilade.arrays import Array


def triangulate(corners: Array, counts: Array) -> tuple[Array, Array]:
    """Cut polygons, concave ones too, into triangles that keep their winding.

    `corners` (n, 3) lists the corners of one polygon after another, and `counts` says how many
    each has. Returns the triangles as indices into `corners`, and the polygon each came from. A
    polygon of k corners always gives k − 2 triangles.
    """
    first_corner = np.cumsum(counts) - counts
    first_triangle = first_corner - 2 * np.arange(len(counts))
    polygon = np.repeat(np.arange(len(counts)), counts - 2)

    # A fan from the first corner is right for every convex polygon.
    hub = first_corner[polygon]
    rim = hub + np.arange(len(polygon)) - first_triangle[polygon] + 1
    triangles = np.stack([hub, rim, rim + 1], axis=1)
    if len(triangles) == len(counts):
        return triangles, polygon

    # Where one of the fan's triangles faces against its polygon, the fan has spilt outside it.
    areas = np.cross(corners[rim] - corners[hub], corners[rim + 1] - corners[hub])
    normals = np.add.reduceat(areas, first_triangle)
    backwards = np.einsum("ij,ij->i", areas, normals[polygon]) < 0
    for index in np.unique(polygon[backwards]):
        start, count, place = first_corner[index], counts[index], first_triangle[index]
        ears = _clip_ears(corners[start : start + count], normals[index])
        triangles[place : place + count - 2] = start  # those that earcut leaves out have no area
        triangles[place : place + len(ears)] += ears
    return triangles, polygon


def _clip_ears(corners: Array, normal: Array) -> Array:
    # Look along the normal's largest component, from the side that it points to.
    axis = int(np.argmax(np.abs(normal)))
    u, v = (axis + 1) % 3, (axis + 2) % 3
    across = [u, v] if normal[axis] > 0 else [v, u]
    flat = np.ascontiguousarray((corners - corners[0])[:, across])
    ends = np.array([len(flat)], np.uint32)
    ears = mapbox_earcut.triangulate_float64(flat, ends).reshape(-1, 3).astype(np.int64)

    # earcut does not promise a winding.
    ab, ac = flat[ears[:, 1]] - flat[ears[:, 0]], flat[ears[:, 2]] - flat[ears[:, 0]]
    clockwise = ab[:, 0] * ac[:, 1] < ab[:, 1] * ac[:, 0]
    ears[clockwise] = ears[clockwise, ::-1]
    return ears
