"""Inverted hulls: single-sided meshes that are inside out, such as the shell of a drawn outline.

From outside, only such a mesh's far side is seen, as a rim round the model in it. If light met it
as it meets other things, that model would be in the dark. So a hull casts no shadow, stops no
bounced light, and is not reflected in its model. A room is inside out too, but it holds the camera
or a light, and must keep light in. A render scene goes in, and out come the items that are hulls.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from enfilade.arrays import Array, length, transformed
from enfilade.extract.render_scene import RenderScene
from enfilade.geometry.items import RenderItem, RenderMesh
from enfilade.maths import matrices
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene.lights import PointLight
from enfilade.scene.materials import Emissive, Unlit
from enfilade.scene.mesh import Mesh, area_vectors, winding_number

_FACES_TRIED = 20_000


def inverted_hulls(scene: RenderScene) -> set[RenderItem]:
    """As they are in the first frame."""
    is_inside_out = cache(_is_inside_out)
    single_sided = (item for item in scene.items if item.is_single_sided and item.kind.has_blas)
    found = [
        item
        for item in single_sided
        if (shared := item.original.render_mesh) and is_inside_out(shared.mesh, _is_ink(item))
    ]
    if not found:
        return set()
    lights = [
        matrices.transform_point(to, lamp.position)
        for lamp, to in scene.lamps
        if isinstance(lamp, PointLight)
    ]
    lights += [
        matrices.transform_point(item.render_from_mesh, item.box.mean(axis=0))
        for item in scene.items
        if any(isinstance(material, Emissive) for material in item.materials)
    ]
    points = np.array([scene.eye, *(evaluate(light, scene.start) for light in lights)])
    return {
        item
        for item in found  # a lamp does not make a room of what would reflect none of its light
        if not _holds_any(item.typical, points[:1] if _is_ink(item) else points, scene.start)
    }


def _holds_any(item: RenderItem, points: Array, values: Mapping[str, Any]) -> bool:
    """Whether a nearly closed mesh surrounds any of some points in render space."""
    assert item.render_mesh
    matrix = np.nan_to_num(to_matrices(evaluate(item.render_from_mesh, values)))
    points = transformed(np.linalg.pinv(matrix), points)
    near = points[((item.box[0] < points) & (points < item.box[1])).all(axis=1)]
    if not len(near):
        return False
    corners = _corners(item.render_mesh, values)
    return any(abs(winding_number(corners - point)) > 0.5 for point in near)


def _corners(shared: RenderMesh, values: Mapping[str, Any]) -> Array:
    mesh = shared.deformer.mesh_at(values) if shared.deformer else shared.mesh
    return np.asarray(shared.frame.inward(mesh.vertices)[mesh.faces])


def _is_ink(item: RenderItem) -> bool:
    """Whether it reflects next to nothing, so that no light is missed if none lands on it."""
    material = item.object.material
    color = getattr(material, "color", 1.0)
    is_dark = isinstance(color, float | tuple) and bool(np.max(color) < 0.05)
    return is_dark or isinstance(material, Unlit)


def _is_inside_out(mesh: Mesh, may_be_open: bool) -> bool:
    """Whether it is closed, or nearly, and most of it faces its own middle."""
    faces = mesh.faces
    if len(faces) > _FACES_TRIED:
        faces = faces[np.random.default_rng(0).integers(len(faces), size=_FACES_TRIED)]
    corners = mesh.vertices[faces]
    vectors, centers = area_vectors(corners), corners.sum(axis=1) / 3
    areas = length(vectors) + 1e-300
    # Each face is the base of a cone with its tip at the centroid. Its volume has a sign.
    volumes = np.einsum("ij,ij->i", vectors, centers - areas @ centers / areas.sum())
    # Its openings, as a share of its area: 0.2 for a box with no lid, and 0.5 for a dome.
    is_closed = length(vectors.sum(axis=0)) < (0.45 if may_be_open else 0.1) * areas.sum()
    return bool(is_closed and volumes.sum() < -0.15 * np.abs(volumes).sum())
