"""The punctual lights, which the manual calls lamps: point, spot and directional (the sun).

These are descriptions, checked as they are made; `shading/lights.py` packs them for the renderers.
An area light is not here: it is any object with an `Emissive` material.
"""

from dataclasses import KW_ONLY, dataclass, fields

from enfilade.errors import SceneError
from enfilade.maths.expression import Scalar, Vector
from enfilade.scene import checks
from enfilade.scene.color import Color, color

_CHECKS: dict[str, checks.Check] = {
    "position": checks.point,
    "target": checks.optional(checks.point),
    "direction": checks.optional(checks.direction),
    "color": color,
    "intensity": checks.not_negative,
    "falloff": checks.flag,
    "shadows": checks.flag,
    "baked": checks.flag,
    "radius": checks.not_negative,
    "range": checks.optional(checks.length),
    "softness": checks.fraction,
    "angle": checks.Numbers("between 0 and 180 degrees", low=0, high=180, open_ended=True),
    "spread": checks.Numbers("from 0 to 90 degrees", low=0, high=90),
}


@dataclass(frozen=True, eq=False)
class Light:
    """The base of all lamps. A lamp in a `Group` moves and turns with it.

    Where light is bounced, a still one that is `baked` costs nothing to draw, but has no highlight.
    """

    def __post_init__(self) -> None:
        checks.validate(self, **{field.name: _CHECKS[field.name] for field in fields(self)})


@dataclass(frozen=True, eq=False)
class PointLight(Light):
    """Light from a point. At intensity 1, white paper that faces it from 1 m shows 1.

    It fades with the square of distance unless `falloff` is False. A `radius` softens its shadows.
    With a `range`, in metres, it is also dimmed by 1 − (distance / range)⁴, and ends there.
    """

    position: Vector = (0.0, 0.0, 0.0)
    color: Color = 1.0
    intensity: Scalar = 1.0
    falloff: bool = True
    _: KW_ONLY
    radius: Scalar = 0.0
    range: Scalar | None = None
    shadows: bool = True
    baked: bool = False


@dataclass(frozen=True, eq=False)
class SpotLight(PointLight):
    """A `PointLight` that shines in a cone: at a `target`, along a `direction`, or else down.

    `angle` is the cone's full width in degrees; the light fades over the outer `softness` of it.
    """

    _: KW_ONLY
    target: Vector | None = None
    direction: Vector | None = None
    angle: Scalar = 60.0
    softness: Scalar = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.target is not None and self.direction is not None:
            raise SceneError("Give a SpotLight a target or a direction, not both.")
        if is_same_point(self.position, self.target):
            raise SceneError(f"SpotLight sits on its target, {self.target}. Move one of them.")


@dataclass(frozen=True, eq=False)
class SunLight(Light):
    """Parallel light that travels along `direction`. At intensity 1, paper that faces it shows 1.

    `spread` is the sun's width in the sky, in degrees, and softens its shadows.
    """

    direction: Vector = (0.0, -1.0, 0.0)
    color: Color = 1.0
    intensity: Scalar = 1.0
    _: KW_ONLY
    spread: Scalar = 0.0
    shadows: bool = True
    baked: bool = False

    def __post_init__(self) -> None:
        checks.validate(self, direction=checks.direction)
        super().__post_init__()


def is_same_point(a: Vector | None, b: Vector | None) -> bool:
    """Whether two checked points are constant and equal."""
    return isinstance(a, tuple) and isinstance(b, tuple) and a == b
