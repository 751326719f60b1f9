"""A scene's lights in the one form that all the 3D renderers read.

Point, spot and directional lights each become a `Lamp` in render space, whose `rows` are the struct
of that name in `wgsl/lights.wgsl`. For an emitter, `mean_radiance` estimates how bright it is.
"""

from dataclasses import dataclass, replace

from enfilade import maths
from enfilade.extract.render_scene import RenderScene
from enfilade.geometry.items import RenderItem
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Value, lift
from enfilade.scene.lights import Light, PointLight, SpotLight, SunLight
from enfilade.scene.sky_lamps import SkyLamp
from enfilade.shading.material_instances import MaterialInstance
from enfilade.shading.surface_means import mean_over_surface

ROWS_PER_LAMP = 6
POINT, SUN, AREA = range(3)
_BAKED_SHADOWS = 3  # after none, hard and soft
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
    is_baked: bool = False  # whether the baker is to measure its direct light

    @property
    def is_soft(self) -> bool:
        return self.shadows and not (self.radius.is_constant and float(self.radius) == 0)

    def rows(self, first_map: int = 0) -> tuple[Expr, ...]:
        shadows = _BAKED_SHADOWS if self.is_baked else self.shadows + self.is_soft
        return (
            maths.vec4(self.position, maths.max(self.radius, 0)),
            maths.vec4(self.direction, self.kind),
            maths.vec4(maths.max(self.color, 0), self.falloff),
            maths.vec4(self.profile, shadows),
            maths.vec4(self.half_u, first_map),
            maths.vec4(self.half_v, 0),
        )


def lamps(scene: RenderScene) -> list[Lamp]:
    baked = set(map(id, scene.baked_lamps))
    placed = ((placed_lamp(*each, scene.frame.unit), id(each) in baked) for each in scene.lamps)
    return [replace(lamp, is_baked=True) if is_baked else lamp for lamp, is_baked in placed]


def placed_lamp(light: Light, render_from_local: Expr, metres: float) -> Lamp:
    """`metres` is the length of render space's unit."""
    assert isinstance(light, PointLight | SunLight)
    color = maths.vec3(light.color) * light.intensity

    def aimed(direction: Value) -> Expr:
        return maths.normalize(matrices.transform_vector(render_from_local, direction))

    if isinstance(light, SunLight):
        radius = maths.tan(maths.radians(light.spread) / 2)
        sun = Lamp(SUN, maths.vec3(0), aimed(light.direction), color, radius, light.shadows)
        return replace(sun, profile=(*_ALL_ROUND, 1.0)) if isinstance(light, SkyLamp) else sun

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
    """What an `Emissive` object shows on average."""
    return mean_over_surface(material.parameters["color"], item, scene)
