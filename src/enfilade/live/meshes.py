"""Triangles for the shapes that the ray tracer takes exactly: spheres and the endless plane."""

from functools import cache

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.live.extents import Extents
from enfilade.scene import tessellation
from enfilade.scene.items import Frame, Solid
from enfilade.scene.mesh import Mesh
from enfilade.scene.shapes import Sphere

_SPHERE_TRIANGLES = 150_000  # shared among a scene's spheres


def solids_for(extents: Extents) -> list[Solid]:
    """What to draw for each item. For a field that is the box round it."""
    stage = extents.stage
    spheres = sum(isinstance(item.object.shape, Sphere) for item in stage.items)
    steps = int(np.clip(np.sqrt(_SPHERE_TRIANGLES / max(spheres, 1)), 16, 128)) // 8 * 8
    as_it_is = cache(lambda mesh, unit=1.0: Solid(mesh, Frame(np.zeros(3), unit), mesh.box, None))
    chosen: list[Solid] = []
    for index, item in enumerate(stage.items):
        if not item.solid:
            chosen.append(as_it_is(tessellation.box(), 0.5) if item.part else as_it_is(_plane()))
        elif extents.is_landscape[index]:
            matrix = extents.matrices[index]
            target = np.linalg.pinv(matrix[:3, :3]) @ (stage.target - matrix[:3, 3])
            chosen.append(as_it_is(_landscape(target, stage.reach / extents.halves[index].max())))
        elif isinstance(item.object.shape, Sphere):
            # However many spheres there are, one that fills the view must look round.
            is_large = extents.halves[index].max() > 0.1 * stage.reach and spheres < 1000
            chosen.append(as_it_is(tessellation.sphere(max(steps, 64 * is_large))))
        else:
            chosen.append(item.solid)
    return chosen


@cache
def _plane() -> Mesh:
    """A disc out to the horizon. Its rings keep nearby triangles small, and so precise."""
    return tessellation.disc_with_rings(np.array([0, *4.0 ** np.arange(1, 8)]), 8)


def _landscape(target: Array, reach: float) -> Mesh:
    """A sphere whose rings crowd round the point under the camera's target."""
    near = np.geomspace(reach / 8, np.pi / 16, int(8 * np.log2(np.pi / 2 / reach)), endpoint=False)
    angles = np.concatenate([[0], near, np.linspace(np.pi / 16, np.pi, 61)])
    ball = tessellation.sphere_with_rings(angles, 64)
    pole = unit(target) if length(target) else np.array([0.0, 1, 0])
    across = unit(np.cross(pole, np.eye(3)[np.abs(pole).argmin()]))
    points = ball.vertices @ np.array([across, pole, np.cross(across, pole)])
    x, y, z = points.T
    uvs = 0.5 + np.stack([np.arctan2(x, z) / 2, np.arctan2(y, np.hypot(x, z))], axis=1) / np.pi
    return Mesh(points, ball.faces, points, uvs)
