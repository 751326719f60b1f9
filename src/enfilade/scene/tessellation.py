"""Tessellation: the standard shapes as triangle meshes of unit size, with normals and uvs.

Most are surfaces of revolution, made by turning a profile round the y axis on a grid of quads.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.scene.mesh import Mesh

SIDES = 96  # of a cylinder or a cone: their outline is within 0.06% of a circle
MIN_SIDES = 20  # of a low-poly one


def grid_cells(rows: int, columns: int) -> Array:
    """(rows − 1, columns − 1, 4): the corners of each cell of a grid of vertices, anticlockwise."""
    index = np.arange(rows * columns).reshape(rows, columns)
    return np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)


def cell_faces(cells: Array) -> Array:
    """Two triangles for each cell."""
    return cells[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def merged_cells(cells: Array, block: int) -> Array:
    """A coarser level of detail: two triangles on the outer corners of each `block`² cells."""
    bottom, left = (np.arange(0, count, block) for count in cells.shape[:2])
    top = np.minimum(bottom + block - 1, cells.shape[0] - 1)
    right = np.minimum(left + block - 1, cells.shape[1] - 1)
    blocks = [(bottom, left), (bottom, right), (top, right), (top, left)]
    corners = [cells[np.ix_(*at)][..., corner] for corner, at in enumerate(blocks)]
    return cell_faces(np.stack(corners, axis=-1))


def grid(points: Array, normals: Array, uvs: Array) -> Mesh:
    """A sheet over (rows, columns, ...) arrays. Its front has u to the right and v upwards."""
    vertices, faces = points.reshape(-1, 3), cell_faces(grid_cells(*points.shape[:2]))
    # At a pole two corners of each quad meet, and one of its triangles vanishes.
    corners = vertices[faces]
    collapsed = (corners == np.roll(corners, 1, axis=1)).all(axis=2).any(axis=1)
    return Mesh(vertices, faces[~collapsed], normals.reshape(-1, 3), uvs.reshape(-1, 2))


def joined(meshes: Sequence[Mesh]) -> Mesh:
    """Meshes that all have normals and uvs, as one."""
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
    vertices, normals, uvs = (
        np.concatenate([getattr(mesh, name) for mesh in meshes])
        for name in ("vertices", "normals", "uvs")
    )
    faces = np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)])
    return Mesh(vertices, faces, normals, uvs)


def lathe(profile: Array, normals: Array, v: Array, steps: int) -> Mesh:
    """Turn a profile of (radius, height) points about y. u is 0.5 towards +z."""
    u = np.linspace(0, 1, steps + 1)
    angle = 2 * np.pi * (u % 1 - 0.5)  # the seam's two sides get exactly the same positions

    def turned(rows: Array) -> Array:
        radius, height = rows[:, :1], rows[:, 1:]
        return np.stack(
            np.broadcast_arrays(radius * np.sin(angle), height, radius * np.cos(angle)), axis=-1
        )

    return grid(turned(profile), turned(normals), np.stack(np.meshgrid(u, v), axis=-1))


def sphere_with_rings(polar_angles: Array, steps: int) -> Mesh:
    """A sphere of radius 1 with rings at these angles from +y, rising from 0 to π."""
    angles = polar_angles[::-1]
    profile = np.stack([np.sin(angles), np.cos(angles)], axis=1)
    profile[[0, -1], 0] = 0
    return lathe(profile, profile, 1 - angles / np.pi, steps)


@cache
def sphere(steps: int = 128) -> Mesh:
    return sphere_with_rings(np.linspace(0, np.pi, steps // 2 + 1), steps)


def disk_with_rings(radii: Array, steps: int, height: float = 0, facing: int = 1) -> Mesh:
    """A level disk that faces up (1) or down (−1), textured as seen from that side."""
    radii = radii[::-facing]
    profile = np.stack([radii, np.full(len(radii), height)], axis=1)
    disk = lathe(profile, np.tile([0.0, facing], (len(radii), 1)), radii, steps)
    uvs = 0.5 + disk.vertices[:, [0, 2]] * (0.5, -0.5 * facing)
    return Mesh(disk.vertices, disk.faces, disk.normals, uvs)


def _wall(radii: Array, heights: Array, steps: int) -> Mesh:
    normal = unit(np.array([1.0, radii[0] - radii[-1]]))
    profile = np.stack([radii, heights], axis=1)
    return lathe(profile, np.tile(normal, (len(radii), 1)), heights + 0.5, steps)


@cache
def cylinder(steps: int = SIDES) -> Mesh:
    ends = [disk_with_rings(np.array([0.0, 1.0]), steps, side / 2, side) for side in (-1, 1)]
    return joined([_wall(np.ones(2), np.array([-0.5, 0.5]), steps), *ends])


@cache
def cone(steps: int = SIDES) -> Mesh:
    # Rings crowd towards the tip, where the normal turns fastest.
    radii = np.array([1, 0.5, 0.25, 0.1, 0.02, 0])
    base = disk_with_rings(np.array([0.0, 1.0]), steps, height=-0.5, facing=-1)
    return joined([_wall(radii, 0.5 - radii, steps), base])


def _square(right: Array, up: Array, distance: float) -> Mesh:
    uvs = np.stack(np.meshgrid([0.0, 1.0], [0.0, 1.0]), axis=-1)
    normal = np.cross(right, up)
    points = (uvs - 0.5) @ np.stack([right, up]) + distance * normal
    return grid(points, np.broadcast_to(normal, points.shape), uvs)


@cache
def rectangle() -> Mesh:
    x, y, _ = np.eye(3)
    return _square(x, y, 0)


@cache
def box() -> Mesh:
    x, y, z = np.eye(3)
    sides = [(x, y), (-z, y), (-x, y), (z, y), (x, -z), (x, z)]
    return joined([_square(right, up, 0.5) for right, up in sides])


def landscape(target: Array, radius: float) -> Mesh:
    """A sphere of radius 1 whose rings crowd within `radius` of the point under a target."""
    near = np.geomspace(
        radius / 8, np.pi / 16, int(8 * np.log2(np.pi / 2 / radius)), endpoint=False
    )
    angles = np.concatenate([[0], near, np.linspace(np.pi / 16, np.pi, 61)])
    ball = sphere_with_rings(angles, 64)
    pole = unit(target) if length(target) else np.array([0.0, 1, 0])
    across = unit(np.cross(pole, np.eye(3)[np.abs(pole).argmin()]))
    points = ball.vertices @ np.array([across, pole, np.cross(across, pole)])
    x, y, z = points.T
    uvs = 0.5 + np.stack([np.arctan2(x, z) / 2, np.arctan2(y, np.hypot(x, z))], axis=1) / np.pi
    return Mesh(points, ball.faces, points, uvs)
