"""A field as triangles, by marching cubes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from enfilade.arrays import Array, unit
from enfilade.errors import SceneError
from enfilade.scene.mesh import Mesh
from enfilade.sdf.parts import Part
from enfilade.sdf.probing import box_at, finite_view, is_endless

_POINTS_AT_ONCE = 1 << 15


def distances(part: Part, points: Array, values: dict[str, Any]) -> Array:
    """The part's distance at (n, 3) points, a few at a time to bound the memory of a long tape."""
    result = np.empty(len(points))
    chunk = max(min(_POINTS_AT_ONCE, 10_000_000 // len(part.tape.steps)), 1)
    for start in range(0, len(points), chunk):
        here = slice(start, start + chunk)
        result[here] = part.tape.run(values | {"@p": points[here]})[0][..., 0]
    return result


def _sample(
    parts: Sequence[Part], values: dict[str, Any], cells: int
) -> tuple[Array, Array, float]:
    """A grid of distances, its low corner and its spacing. Each part is tried only near its box."""
    boxes = np.array([finite_view(box_at(part, values)) for part in parts])
    low, high = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)
    spacing = float((high - low).max()) / cells or 1.0
    low = low - 2.37 * spacing  # an odd margin, so that flat faces do not fall on the grid
    grid = np.full(np.ceil((high - low) / spacing).astype(int) + 3, np.inf, np.float32)
    for part, box in zip(parts, (boxes - low) / spacing, strict=True):
        first, last = (np.floor(box[0]).astype(int) - 1, np.ceil(box[1]).astype(int) + 2)
        y, z = np.mgrid[first[1] : last[1], first[2] : last[2]]
        slab = max(_POINTS_AT_ONCE // y.size, 1)
        for x in range(first[0], last[0], slab):
            block = grid[x : min(x + slab, last[0]), first[1] : last[1], first[2] : last[2]]
            index = np.stack(
                np.broadcast_arrays(x + np.arange(len(block))[:, None, None], y, z), -1
            )
            found = distances(part, low + spacing * index.reshape(-1, 3), values)
            np.fmin(block, found.reshape(block.shape).clip(-1e30, 1e30), out=block)
    return grid, low, spacing


def points_on(parts: Sequence[Part], values: dict[str, Any], cells: int = 32) -> Array:
    """Some points that outline the field, or none if it is too thin for so coarse a grid."""
    grid, low, spacing = _sample(parts, values, cells)
    return low + spacing * np.argwhere(grid < spacing / 2)


def triangulated(parts: Sequence[Part], values: dict[str, Any], cells: int) -> Mesh:
    """A closed mesh, with `cells` steps along the longest side."""
    from skimage.measure import marching_cubes

    if any(is_endless(box_at(part, values)).any() for part in parts):
        raise SceneError("An endless field has no mesh. Cut it to size: field & sdf.box(size).")
    grid, low, spacing = _sample(parts, values, cells)
    # A value near zero would put several vertices in one place, and one at the rim leave a hole.
    beside_a_change = (grid[1:] < 0) != (grid[:-1] < 0)
    if not beside_a_change.any():
        raise SceneError(f"This field has no inside that a grid of {cells} cells a side can find.")
    steps = np.abs(grid[1:][beside_a_change] - grid[:-1][beside_a_change])
    typical = np.float32(np.median(steps[np.isfinite(steps)]))
    grid = np.where(grid < 0, -1, 1).astype(np.float32) * (np.abs(grid) / typical).clip(0.005, 20)
    for axis in range(3):
        np.moveaxis(grid, axis, 0)[[0, -1]] = 20
    vertices, faces, _, _ = marching_cubes(grid, 0.0)

    mesh = Mesh(low + spacing * vertices.astype(float), faces)
    normals = np.zeros(mesh.vertices.shape)
    np.add.at(normals, mesh.faces, mesh.face_vectors()[:, None])
    return Mesh(mesh.vertices, mesh.faces, unit(normals))
