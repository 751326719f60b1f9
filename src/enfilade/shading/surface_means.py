"""The mean of a material's parameter over an object, for what needs one value of all of it.

Textures give their mean texel, and a function of the surface is judged at a few of its points.
"""

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, unit
from enfilade.extract.render_scene import RenderScene
from enfilade.geometry.items import RenderItem
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift, substitute, with_inputs
from enfilade.scene.materials import varies_over_surface
from enfilade.shading.images import mean_texel


def mean_over_surface(parameter: Expr, item: RenderItem, scene: RenderScene) -> Expr:
    (value,) = substitute(
        [parameter],
        lambda node: lift(mean_texel(node.data)) if node.op == "sample" else None,
    )
    if not varies_over_surface(value):
        return value
    count = 16
    barycentrics = np.random.default_rng(0).dirichlet((1, 1, 1), count)
    # A plane or a field has no triangles, and is judged near its middle.
    points = (barycentrics - 1 / 3) * (2, 0 if item.is_plane else 2, 2)
    normals = np.tile((0.0, 1, 0), (count, 1))
    uvs, colors = np.zeros((count, 2)), np.ones((count, 3))
    if item.render_mesh:  # choose faces in proportion to their area
        mesh = item.render_mesh.mesh
        areas = np.cumsum(mesh.face_areas())
        chosen = np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])

        def interpolated(values: Array) -> Array:
            return np.einsum("pc,pci->pi", barycentrics, values[mesh.faces[chosen]])

        points = item.render_mesh.frame.inward(interpolated(mesh.vertices))
        normals = unit(mesh.face_vectors()[chosen])
        uvs = uvs if mesh.uvs is None else interpolated(mesh.uvs)
        colors = colors if mesh.colors is None else interpolated(mesh.colors[:, :3])

    # Evaluate it at each point, as seen head on.
    world_from_mesh = matrices.compose(scene.frame.outer_from_inner, item.render_from_mesh)
    total = lift(0)
    for point, normal, uv, vertex_color in zip(points, normals, uvs, colors, strict=True):
        facing = maths.normalize(matrices.transform_vector(world_from_mesh, normal))
        there = {"s.uv": lift(uv), "s.color": lift(vertex_color), "s.footprint": maths.vec3(0)}
        there |= {"s.normal": facing, "s.view": facing, "s.reflected": lift(0), "s.uv2": lift(uv)}
        there["s.local"] = matrices.transform_point(item.local_from_mesh, point)
        there["s.position"] = matrices.transform_point(world_from_mesh, point)
        total += with_inputs(value, there)
    return total / count
