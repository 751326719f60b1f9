"""The meshes that a room is made of: boxes, flat panels, and profiles that are extruded.

Each is built against a wall that faces +z, and is then rotated into place. Faces share vertices
only where the surface is smooth, and have uvs in metres, so that all can take a lightmap.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import mapbox_earcut
import numpy as np
from numpy.typing import ArrayLike

from enfilade.arrays import Array, length, unit
from enfilade.maths import matrices
from enfilade.maths.operations import to_matrices
from enfilade.scene import tessellation
from enfilade.scene.mesh import Mesh

Span = tuple[float, float]


def block(x: Span, y: Span, z: Span) -> Mesh:
    cube, ends = tessellation.box(), np.array([x, y, z])
    points = cube.vertices * np.abs(ends[:, 1] - ends[:, 0]) + ends.mean(axis=1)
    return Mesh(points, cube.faces, cube.normals, cube.uvs)


def moulding(x: Span, profile: Sequence[Span]) -> Mesh:
    """A profile of (height, depth) points, drawn along x."""
    strips = []
    for (y0, z0), (y1, z1) in pairwise(profile):
        points = np.array([[(end, y, z) for end in x] for y, z in ((y0, z0), (y1, z1))], float)
        normals = np.broadcast_to(unit(np.array([0.0, z0 - z1, y1 - y0])), points.shape)
        uvs = np.stack(np.meshgrid(x, [0, np.hypot(y1 - y0, z1 - z0)]), axis=-1)
        strips.append(tessellation.grid(points, normals, uvs))
    return tessellation.joined(strips)


def panel(outline: ArrayLike, holes: Sequence[Array] = (), z: float = 0) -> Mesh:
    """A polygon of (x, y) points that faces +z."""
    rings = [np.asarray(outline, float), *holes]
    points, ends = np.concatenate(rings), np.cumsum(list(map(len, rings)), dtype=np.uint32)
    faces = mapbox_earcut.triangulate_float64(points, ends).reshape(-1, 3).astype(int)
    vertices = np.column_stack([points, np.full(len(points), z)])
    return Mesh(vertices, faces, np.tile((0.0, 0, 1), (len(points), 1)), points).trimmed


def cap(profile: Sequence[Span], x: float, way: int) -> Mesh:
    """What closes the end of a moulding, facing along x one `way` or the other."""
    outline = dict.fromkeys([(profile[0][0], 0), *profile])  # it begins at the wall
    return placed([panel([(-way * depth, y) for y, depth in outline])], (x, 0, 0), 90 * way)


def soffit(line: ArrayLike, z: Span) -> Mesh:
    """A smooth line of (x, y) points, drawn back along z. It faces to the line's left."""
    flat = np.asarray(line, float)
    tangents = np.gradient(np.vstack([[0, 0], np.cumsum(unit(np.diff(flat, axis=0)), 0)]), axis=0)
    normals = unit(np.column_stack([-tangents[:, 1], tangents[:, 0], np.zeros(len(flat))]))
    along = np.cumsum([0, *length(np.diff(flat, axis=0))])
    depths = sorted(z, reverse=True)
    points = np.array([np.column_stack([flat, np.full(len(flat), depth)]) for depth in depths])
    uvs = np.stack(np.meshgrid(along, np.negative(depths)), axis=-1)
    return tessellation.grid(points, np.array([normals, normals]), uvs)


def arc(half_width: float, springing: float, rise: float, steps: int = 16) -> Array:
    """Points of an arch from right to left: a part of a circle, at most a half."""
    radius = (half_width**2 + rise**2) / (2 * rise)
    angles = np.linspace(1, -1, steps + 1) * np.arctan2(half_width, radius - rise)
    return np.column_stack(
        [radius * np.sin(angles), springing + rise - radius * (1 - np.cos(angles))]
    )


def reversed_mesh(mesh: Mesh) -> Mesh:
    """Facing the other way."""
    assert mesh.normals is not None
    return Mesh(mesh.vertices, mesh.faces[:, ::-1], -mesh.normals, mesh.uvs)


def between(whole: Span, gaps: Sequence[Span]) -> Iterator[Span]:
    """Interval subtraction: what is left of a span when some gaps are cut from it."""
    start = whole[0]
    for low, high in (*sorted(gaps), (whole[1], whole[1])):
        if min(low, whole[1]) > start:
            yield start, min(low, whole[1])
        start = max(start, high)


def placed(meshes: Sequence[Mesh], position: ArrayLike, degrees: float) -> Mesh:
    """Some meshes as one, turned about y and then moved."""
    matrix = to_matrices(matrices.placement(np.asarray(position), (0, degrees, 0)).data)
    return tessellation.joined(meshes).placed(matrix)
