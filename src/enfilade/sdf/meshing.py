"""Polygonising a field by marching cubes (Lorensen and Cline, 1987).

The field is sampled on a regular grid, and scikit-image puts triangles in each cell whose corners
differ in sign. A watertight mesh comes out. The same grid gives points on the surface, which
tighten a part's bounding box.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.errors import SceneError
from enfilade.scene.mesh import Mesh
from enfilade.sdf import probing
from enfilade.sdf.parts import Part
from enfilade.sdf.probing import distances


def _sample(
    parts: Sequence[Part], values: dict[str, Any], cells: int
) -> tuple[Array, Array, Array]:
    """A grid of distances, its low corner and its spacing. Each part is tried only near its box."""
    boxes = np.array([probing.finite_view(probing.box_at(part, values)) for part in parts])
    low, high = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)
    longest = float((high - low).max()) or 1.0
    # Along a thin side the cells are finer, so that there are still 16 of them.
    spacing = np.clip((high - low) / min(cells, 16), longest * 1e-6, longest / cells)
    low = low - 2.37 * spacing  # an odd margin, so that flat faces do not fall on the grid
    grid = np.full(np.ceil((high - low) / spacing).astype(int) + 3, np.inf, np.float32)
    for part, box in zip(parts, (boxes - low) / spacing, strict=True):
        first, last = (np.floor(box[0]).astype(int) - 1, np.ceil(box[1]).astype(int) + 2)
        y, z = np.mgrid[first[1] : last[1], first[2] : last[2]]
        slab = max(probing.BATCH_SIZE // y.size, 1)
        for x in range(first[0], last[0], slab):
            block = grid[x : min(x + slab, last[0]), first[1] : last[1], first[2] : last[2]]
            xs = x + np.arange(len(block))[:, None, None]
            index = np.stack(np.broadcast_arrays(xs, y, z), -1)
            found = distances(part, low + spacing * index.reshape(-1, 3), values)
            np.fmin(block, found.reshape(block.shape).clip(-1e30, 1e30), out=block)
    return grid, low, spacing


def points_on(part: Part, values: dict[str, Any], cells: int = 32) -> Array:
    """Points on the surface: those of a grid that are near it, projected by Newton's method."""
    grid, low, spacing = _sample([part], values, cells)
    cell = float(length(spacing))
    is_near = np.abs(grid) < 0.6 * cell * probing.lipschitz_bound(part, 500)
    points = low + spacing * np.argwhere(is_near)
    distance = partial(distances, part, values=values)
    for _ in range(4):
        with np.errstate(all="ignore"):
            here, gradient = probing.value_and_gradient(distance, points, 1e-4 * cell)
            height = np.nan_to_num(here / length(gradient), nan=np.inf).clip(-cell, cell)
            points = points - height[:, None] * np.nan_to_num(unit(gradient))
    return points[np.abs(height) < 0.1 * cell]


def tightened(part: Part, box: Array, values: dict[str, Any]) -> Array:
    """The part's box, with each side that stands well clear of the surface moved in to touch it."""
    points = points_on(part, values)
    if len(points) < 8:
        return box
    found = np.array([points.min(axis=0), points.max(axis=0)])
    return np.where(np.abs(found - box) > np.ptp(box, axis=0) / 60, found.clip(*box), box)


def triangulated(parts: Sequence[Part], values: dict[str, Any], cells: int) -> Mesh:
    """A closed mesh, with `cells` steps along the longest side."""
    from skimage.measure import marching_cubes

    if any(probing.is_endless(probing.box_at(part, values)).any() for part in parts):
        raise SceneError("An endless field has no mesh. Cut it to size: field & sdf.box(size).")
    grid, low, spacing = _sample(parts, values, cells)
    if not (grid < 0).any():
        raise SceneError(
            f"This field has no inside that a grid of {cells} cells a side can find. "
            "Thicken it with .rounded(), or ask for more `detail`."
        )
    # A value near zero would put several vertices in one place, so each is held away from it.
    depth = np.float32(min(-grid.min(), probing.lipschitz_bound(parts[0], 500) * spacing.max()))
    signs = np.where(grid < 0, np.float32(-1), np.float32(1))
    grid = signs * (np.abs(grid) / depth).clip(0.002, 1e3)
    for axis in range(3):  # the grid's border must be outside, or the mesh would have a hole
        np.moveaxis(grid, axis, 0)[[0, -1]] = 1
    vertices, faces, _, _ = marching_cubes(grid, 0.0)

    mesh = Mesh(low + spacing * vertices.astype(float), faces)
    normals = np.zeros(mesh.vertices.shape)
    np.add.at(normals, mesh.faces, mesh.face_vectors()[:, None])
    return Mesh(mesh.vertices, mesh.faces, unit(normals))
