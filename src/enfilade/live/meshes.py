"""Triangles for the shapes that the ray tracer takes exactly: spheres and the endless plane."""

from functools import cache

import numpy as np

from enfilade.arrays import Array
from enfilade.extract.render_items import Frame, Solid
from enfilade.live.extents import Extents
from enfilade.scene import tessellation
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.shapes import Cone, Cylinder, Sphere
from enfilade.scene.surfaces import Surface

_SPHERE_TRIANGLES = 150_000  # shared among a scene's spheres
_CROWD = 64  # among more cylinders and cones than this, the thin ones get fewer sides
_FEWEST_SIDES = 20


def solids_for(extents: Extents) -> list[Solid]:
    """What to draw for each item. For a field that is the box round it."""
    render_scene = extents.render_scene
    spheres = sum(isinstance(item.object.shape, Sphere) for item in render_scene.items)
    steps = int(np.clip(np.sqrt(_SPHERE_TRIANGLES / max(spheres, 1)), 16, 128)) // 8 * 8
    as_it_is = cache(lambda mesh, unit=1.0: Solid(mesh, Frame(np.zeros(3), unit), mesh.box, None))
    is_crowded = (
        sum(isinstance(i.object.shape, Cylinder | Cone) for i in render_scene.items) > _CROWD
    )
    chosen: list[Solid] = []
    for index, item in enumerate(render_scene.items):
        shape, halves = item.object.shape, extents.halves[index]
        is_thin = halves[::2].max() < 0.05 * render_scene.view_scale
        if not item.solid:
            chosen.append(as_it_is(tessellation.box(), 0.5) if item.part else as_it_is(_plane()))
        elif extents.is_landscape[index]:
            matrix = extents.matrices[index]
            target = np.linalg.pinv(matrix[:3, :3]) @ (render_scene.target - matrix[:3, 3])
            chosen.append(
                as_it_is(tessellation.landscape(target, render_scene.view_scale / halves.max()))
            )
        elif isinstance(shape, Sphere):
            # However many spheres there are, one that fills the view must look round.
            is_large = halves.max() > 0.1 * render_scene.view_scale and spheres < 1000
            is_small = halves[:2].min() < 0.02 * render_scene.view_scale
            is_speck = spheres > 24 and not item.render_from_mesh.is_constant and is_small
            most = 24 if is_speck else 64
            own = max(steps, 64) if is_large else min(steps, most)
            chosen.append(as_it_is(tessellation.sphere(own)))
        elif isinstance(shape, Cylinder | Cone) and is_crowded and is_thin:
            make = tessellation.cone if isinstance(shape, Cone) else tessellation.cylinder
            chosen.append(as_it_is(make(_FEWEST_SIDES)))
        else:
            chosen.append(item.solid)
    return chosen


@cache
def _plane() -> Mesh:
    """A disc out to the horizon. Its rings keep nearby triangles small, and so precise."""
    return tessellation.disc_with_rings(np.array([0, *4.0 ** np.arange(1, 8)]), 8)


def coarse_faces(shape: Shape, mesh: Mesh) -> Array | None:
    """A quarter as many triangles, or fewer, on the same vertices, if the shape is a fine grid."""
    if len(mesh.faces) < 1000:
        return None
    if isinstance(shape, Surface) and min(shape.cells) >= 12:
        cells, block = shape.cell_corners, 2
    elif isinstance(shape, Sphere):
        steps = round((2 * len(mesh.vertices)) ** 0.5 / 8) * 8
        if len(mesh.vertices) != (steps + 1) * (steps // 2 + 1):  # a landscape
            return None
        grid = np.arange(len(mesh.vertices)).reshape(-1, steps + 1)
        cells = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1)
        block = max(round(steps / 44), 2)
    else:
        return None
    # Each square block of cells keeps its outer corners.
    bottom, left = (np.arange(0, count, block) for count in cells.shape[:2])
    top = np.minimum(bottom + block - 1, cells.shape[0] - 1)
    right = np.minimum(left + block - 1, cells.shape[1] - 1)
    blocks = [(bottom, left), (bottom, right), (top, right), (top, left)]
    a, b, c, d = (cells[np.ix_(*at)][..., corner] for corner, at in enumerate(blocks))
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
