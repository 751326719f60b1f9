"""The meshes that a room's trim is made of: boxes, and profiles extruded along a wall.

Each is built against a wall that faces +z, and is then rotated into place.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from enfilade.arrays import Array, unit
from enfilade.maths import matrices
from enfilade.maths.operations import to_matrices
from enfilade.scene import tessellation
from enfilade.scene.mesh import Mesh

Span = tuple[float, float]


def block(x: Span, y: Span, z: Span) -> Mesh:
    cube, ends = tessellation.box(), np.array([x, y, z])
    points = cube.vertices * np.abs(ends[:, 1] - ends[:, 0]) + ends.mean(axis=1)
    return Mesh(points, cube.faces, cube.normals, cube.uvs)


def moulding(x: Span, profile: Sequence[Span], bay: float = 1.0) -> Mesh:
    """A profile of (height, depth) points, drawn along x. Its u counts bays from the middle."""
    strips = []
    for (y0, z0), (y1, z1) in pairwise(profile):
        points = np.array([[(end, y, z) for end in x] for y, z in ((y0, z0), (y1, z1))], float)
        normals = np.broadcast_to(unit(np.array([0.0, z0 - z1, y1 - y0])), points.shape)
        strips.append(tessellation.grid(points, normals, points[..., :2] / (bay, 1)))
    return tessellation.joined(strips)


def between(whole: Span, gaps: Sequence[Span]) -> Iterator[Span]:
    """Interval subtraction: what is left of a span when some gaps are cut from it."""
    start = whole[0]
    for low, high in (*sorted(gaps), (whole[1], whole[1])):
        if low > start:
            yield start, low
        start = max(start, high)


def placed(meshes: Sequence[Mesh], position: Array, degrees: float) -> Mesh:
    """Some meshes as one, turned about y and then moved."""
    matrix = to_matrices(matrices.placement(position, (0, degrees, 0)).data)
    return tessellation.joined(meshes).placed(matrix)
