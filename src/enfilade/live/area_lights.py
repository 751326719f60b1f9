"""Area lights in `live`: emitters approximated by lamps that a fragment shader can evaluate.

The few most powerful `Emissive` items each become a `Lamp` with the item's centre, axis, extent and
projected areas; `area_light` in `shading/wgsl/lights.wgsl` turns those into a form factor. The
other emitters are seen, but light nothing, unless their light is baked.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import length, transformed, unit
from enfilade.errors import SceneError
from enfilade.geometry.items import RenderItem, RenderMesh
from enfilade.live.extents import Extents, area_vector
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene import tessellation
from enfilade.scene.mesh import Mesh
from enfilade.sdf.meshing import triangulated
from enfilade.shading.lights import AREA, SUN, Lamp, mean_radiance
from enfilade.shading.materials import Materials

MAX_AREA_LIGHTS = 6


def area_lights(extents: Extents, materials: Materials) -> dict[int, Lamp]:
    """A lamp for each of the strongest `Emissive` items, by the item's index."""
    scene = extents.scene
    emitters = [i for i, use in enumerate(materials.uses) if use.material.model == "EMISSIVE"]
    emitters = [i for i in emitters if scene.items[i] not in scene.baked_emitters]
    if not emitters:
        return {}
    radiances = [mean_radiance(scene.items[i], materials.uses[i].material, scene) for i in emitters]
    halves = extents.halves[emitters]
    box_areas = (halves * np.roll(halves, 1, axis=1)).sum(axis=1)
    areas = np.where(extents.is_endless[emitters], 1e30, box_areas)
    powers = extents.over_time(radiances).sum(axis=2).max(axis=0) * (areas + 1e-30)
    strongest = np.argsort(-powers, kind="stable")[:MAX_AREA_LIGHTS]
    return {emitters[n]: _lamp(extents, emitters[n], radiances[n]) for n in strongest}


def _lamp(extents: Extents, index: int, radiance: Expr) -> Lamp:
    item = extents.scene.items[index]

    x, y, z = np.eye(3)
    handedness = 1 if np.linalg.det(extents.matrices[index]) >= 0 else -1
    if item.is_plane:  # seen from anywhere it is half the sky
        direction = maths.normalize(area_vector(item, z, x) * handedness)
        return Lamp(SUN, maths.vec3(0), direction, radiance, lift(0), shadows=False)

    # Its faces as vectors of area, and its centroid.
    shared = item.render_mesh or RenderMesh.unframed(_proxy_mesh(item, extents.scene.start))
    mesh, frame = shared.mesh, shared.frame
    faces = mesh.face_vectors() / frame.unit**2
    if mesh.normals is not None:  # they, and not the winding, say which side is the front
        faces *= np.where((faces * mesh.normals[mesh.faces[:, 0]]).sum(axis=1) < 0, -1, 1)[:, None]
    areas = length(faces) + 1e-300
    center = frame.inward(np.average(mesh.vertices[mesh.faces].mean(axis=1), axis=0, weights=areas))

    # The axis is the direction that it faces, or for a closed shape that in which it is thinnest.
    facing = faces.sum(axis=0)
    is_open = length(facing) > 0.3 * areas.sum()
    axis = unit(facing) if is_open else (x, y, z)[extents.halves[index].argmin()]
    u = unit(np.cross(axis, (x, y, z)[np.abs(axis).argmin()]))
    v = np.cross(axis, u)

    # Its projected areas: from in front, from behind, and on average from the side.
    ahead = area_vector(item, u, v) * handedness
    front, back = (maths.length(ahead) * (faces @ side).clip(0).sum() for side in (axis, -axis))
    beside = (
        maths.length(area_vector(item, v, axis)) * np.abs(faces @ u).sum()
        + maths.length(area_vector(item, axis, u)) * np.abs(faces @ v).sum()
    ) / 4

    # How far it extends along u and v, beyond its own thickness.
    offsets = frame.inward(mesh.used_vertices) - center
    thickness, *halves = (
        matrices.transform_vector(item.render_from_mesh, e * np.abs(offsets @ e).max())
        for e in (axis, u, v)
    )
    half_u, half_v = (
        maths.normalize(h) * maths.max(maths.length(h) - maths.length(thickness), 0) for h in halves
    )
    position = matrices.transform_point(item.render_from_mesh, center)
    lamp = Lamp(AREA, position, maths.normalize(ahead), radiance, maths.sqrt(front / np.pi))
    return replace(lamp, profile=(front, beside, back), half_u=half_u, half_v=half_v)


def _proxy_mesh(item: RenderItem, values: dict[str, Any]) -> Mesh:
    """A rough mesh of a field, in mesh space. One that has none shines as the ball in its box."""
    assert item.part
    try:
        mesh = triangulated([item.part], values, 32)
    except SceneError:
        return tessellation.sphere(16)
    mesh_from_local = np.linalg.pinv(to_matrices(evaluate(item.local_from_mesh, values)))
    return Mesh(transformed(mesh_from_local, mesh.vertices), mesh.faces)
