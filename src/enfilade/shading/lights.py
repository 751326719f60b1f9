"""A scene's lights in the one form that all the 3D renderers read.

Point, spot and directional lights each become a `Lamp` in render space, whose `rows` are the struct
of that name in `wgsl/lights.wgsl`. For an emitter, `mean_radiance` estimates how bright it is.
"""

from dataclasses import dataclass

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, unit
from enfilade.extract.render_scene import RenderScene
from enfilade.geometry.items import RenderItem
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Value, lift, substitute, with_inputs
from enfilade.scene.lights import Light, PointLight, SpotLight, SunLight
from enfilade.scene.materials import varies_over_surface
from enfilade.shading.images import mean_texel
from enfilade.shading.material_instances import MaterialInstance

ROWS_PER_LAMP = 6
POINT, SUN, AREA = range(3)
_ALL_ROUND = (-3.0, -2.0)  # cosines of cones that hold every direction


@dataclass(frozen=True, eq=False)
class Lamp:
    """A light in render space. A spot light is a point light with a narrower cone."""

    kind: int
    position: Expr
    direction: Expr  # in which it shines
    color: Expr  # with the intensity in it
    radius: Expr  # for a sun, the tangent of its angular radius
    shadows: bool = True
    falloff: bool = False
    profile: Value = (*_ALL_ROUND, 0.0)  # see lights.wgsl
    half_angle: Expr | None = None  # of a spot light's cone, in radians
    half_u: Value = (0.0, 0.0, 0.0)  # from an area light's centre to the middles of two edges
    half_v: Value = (0.0, 0.0, 0.0)

    @property
    def is_soft(self) -> bool:
        return self.shadows and not (self.radius.is_constant and float(self.radius) == 0)

    def rows(self, first_map: int = 0) -> tuple[Expr, ...]:
        return (
            maths.vec4(self.position, maths.max(self.radius, 0)),
            maths.vec4(self.direction, self.kind),
            maths.vec4(maths.max(self.color, 0), self.falloff),
            maths.vec4(self.profile, self.shadows + self.is_soft),  # 0 none, 1 hard, 2 soft
            maths.vec4(self.half_u, first_map),
            maths.vec4(self.half_v, 0),
        )


def lamps(scene: RenderScene) -> list[Lamp]:
    return [_lamp(light, matrix, scene.frame.unit) for light, matrix in scene.lamps]


def _lamp(light: Light, render_from_local: Expr, metres: float) -> Lamp:
    """`metres` is the length of render space's unit."""
    assert isinstance(light, PointLight | SunLight)
    color = maths.vec3(light.color) * light.intensity

    def aimed(direction: Value) -> Expr:
        return maths.normalize(matrices.transform_vector(render_from_local, direction))

    if isinstance(light, SunLight):
        radius = maths.tan(maths.radians(light.spread) / 2)
        return Lamp(SUN, maths.vec3(0), aimed(light.direction), color, radius, light.shadows)

    position = matrices.transform_point(render_from_local, light.position)
    color = color / metres**2 if light.falloff else color
    common = (color, lift(light.radius) / metres, light.shadows, light.falloff)
    per_range2 = 0 if light.range is None else (metres / maths.max(light.range, 1e-6 * metres)) ** 2
    if not isinstance(light, SpotLight):
        return Lamp(POINT, position, lift((0, -1, 0)), *common, (*_ALL_ROUND, per_range2))
    aim = (0, -1, 0) if light.direction is None else light.direction
    aim = aim if light.target is None else lift(light.target) - light.position
    outer = maths.radians(light.angle) / 2
    cos_inner = maths.max(maths.cos(outer * (1 - lift(light.softness))), maths.cos(outer) + 1e-6)
    profile = maths.cos(outer), cos_inner, per_range2
    return Lamp(POINT, position, aimed(aim), *common, profile, outer)


def mean_radiance(item: RenderItem, material: MaterialInstance, scene: RenderScene) -> Expr:
    """What an `Emissive` object shows on average, judged at a few of its points."""
    (color,) = substitute(
        [material.parameters["color"]],
        lambda node: lift(mean_texel(node.data)) if node.op == "sample" else None,
    )
    if not varies_over_surface(color):
        return color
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

    # Evaluate the colour at each point, as seen head on.
    world_from_mesh = matrices.compose(scene.frame.outer_from_inner, item.render_from_mesh)
    total = maths.vec3(0)
    for point, normal, uv, vertex_color in zip(points, normals, uvs, colors, strict=True):
        facing = maths.normalize(matrices.transform_vector(world_from_mesh, normal))
        there = {"s.uv": lift(uv), "s.color": lift(vertex_color), "s.footprint": maths.vec3(0)}
        there |= {"s.normal": facing, "s.view": facing, "s.reflected": lift(0), "s.uv2": lift(uv)}
        there["s.local"] = matrices.transform_point(item.local_from_mesh, point)
        there["s.position"] = matrices.transform_point(world_from_mesh, point)
        total += with_inputs(color, there)
    return total / count
