"""Glowing objects as lamps. The few that matter most light the scene; the rest only glow."""

from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length, transformed, unit
from enfilade.errors import SceneError
from enfilade.extract.render_items import Frame, RenderItem
from enfilade.live.extents import Extents
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene import tessellation
from enfilade.scene.mesh import Mesh
from enfilade.sdf.meshing import triangulated
from enfilade.shading.lights import PANEL, SUN, Lamp, mean_radiance
from enfilade.shading.materials import Materials

MOST_AREA_LIGHTS = 6


def area_lights(extents: Extents, materials: Materials) -> dict[int, Lamp]:
    """A lamp for each of the strongest `Emissive` items, by the item's index."""
    render_scene = extents.render_scene
    glowing = [i for i, use in enumerate(materials.uses) if use.material.model == "EMISSIVE"]
    if not glowing:
        return {}
    radiances = [
        mean_radiance(render_scene.items[i], materials.uses[i].material, render_scene)
        for i in glowing
    ]
    halves = extents.halves[glowing]
    box_areas = (halves * np.roll(halves, 1, axis=1)).sum(axis=1)
    areas = np.where(extents.is_endless[glowing], 1e30, box_areas)
    powers = extents.over_time(radiances).sum(axis=2).max(axis=0) * (areas + 1e-30)
    strongest = np.argsort(-powers, kind="stable")[:MOST_AREA_LIGHTS]
    return {glowing[n]: _lamp(extents, glowing[n], radiances[n]) for n in strongest}


def _lamp(extents: Extents, index: int, radiance: Expr) -> Lamp:
    item = extents.render_scene.items[index]

    def area_vector(a: Array, b: Array) -> Expr:
        """What becomes of the unit square on two axes of mesh space."""
        return maths.cross(*(matrices.move_vector(item.render_from_mesh, v) for v in (a, b)))

    x, y, z = np.eye(3)
    handedness = 1 if np.linalg.det(extents.matrices[index]) >= 0 else -1
    if item.is_plane:  # seen from anywhere it is half the sky
        direction = maths.normalize(area_vector(z, x) * handedness)
        return Lamp(SUN, maths.vec3(0), direction, radiance, lift(0), shadows=False)

    mesh = item.solid.mesh if item.solid else _stand_in(item, extents.render_scene.start)
    frame = item.solid.frame if item.solid else Frame(np.zeros(3), 1)
    faces = mesh.face_vectors() / frame.unit**2
    if mesh.normals is not None:  # they, and not the winding, say which side is the front
        faces *= np.where((faces * mesh.normals[mesh.faces[:, 0]]).sum(axis=1) < 0, -1, 1)[:, None]
    areas = length(faces) + 1e-300
    center = frame.inward(np.average(mesh.vertices[mesh.faces].mean(axis=1), axis=0, weights=areas))

    # The axis is the way that it faces, or for a closed shape the way that it is thinnest.
    facing = faces.sum(axis=0)
    is_open = length(facing) > 0.3 * areas.sum()
    axis = unit(facing) if is_open else (x, y, z)[extents.halves[index].argmin()]
    u = unit(np.cross(axis, (x, y, z)[np.abs(axis).argmin()]))
    v = np.cross(axis, u)
    along = area_vector(u, v) * handedness
    front, back = (maths.length(along) * (faces @ side).clip(0).sum() for side in (axis, -axis))
    beside = (
        maths.length(area_vector(v, axis)) * np.abs(faces @ u).sum()
        + maths.length(area_vector(axis, u)) * np.abs(faces @ v).sum()
    ) / 4
    position = matrices.move_point(item.render_from_mesh, center)
    radius = maths.sqrt(front / np.pi)
    shape = (front, beside, back)
    # How far it extends each way, beyond its own thickness.
    offsets = frame.inward(mesh.used_vertices) - center
    thickness, *halves = (
        matrices.move_vector(item.render_from_mesh, e * np.abs(offsets @ e).max())
        for e in (axis, u, v)
    )
    first, second = (
        maths.normalize(h) * maths.max(maths.length(h) - maths.length(thickness), 0) for h in halves
    )
    normal, spans = maths.normalize(along), (first, second)
    return Lamp(PANEL, position, normal, radiance, radius, shadows=True, shape=shape, spans=spans)


def _stand_in(item: RenderItem, values: dict[str, Any]) -> Mesh:
    """A rough mesh of a field, in mesh space. One that has none shines as the ball in its box."""
    assert item.part
    try:
        mesh = triangulated([item.part], values, 32)
    except SceneError:
        return tessellation.sphere(16)
    mesh_from_local = np.linalg.pinv(to_matrices(evaluate(item.local_from_mesh, values)))
    return Mesh(transformed(mesh_from_local, mesh.vertices), mesh.faces)
