"""Materials: how a surface answers light.

Any parameter may be a constant, an expression, a `Texture`, or a function of the `SurfacePoint`.
The formulas themselves are in `shading/wgsl/materials.wgsl`.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple, TypeAlias

from enfilade import maths
from enfilade.maths.expression import Expr, Scalar, Vector, lift
from enfilade.maths.values import symbol
from enfilade.scene import checks
from enfilade.scene.color import Color, color
from enfilade.scene.texture import Texture


class SurfacePoint(NamedTuple):
    """The point being shaded, as a material's functions see it."""

    position: Expr  # in the scene
    local: Expr  # in the object's own space, so a pattern moves with the object
    normal: Expr  # on the viewer's side
    uv: Expr
    view: Expr  # the direction towards the viewer


SURFACE = SurfacePoint(*(symbol(f"s.{n}", 2 if n == "uv" else 3) for n in SurfacePoint._fields))

ColorParameter: TypeAlias = Color | Texture | Callable[[SurfacePoint], Color]
NumberParameter: TypeAlias = Scalar | Texture | Callable[[SurfacePoint], Scalar]


def _parameter(check: checks.Check) -> checks.Check:
    """Call a function once, on the symbolic point, and check what it returns."""

    def checked(value: Any, what: str) -> Any:
        if callable(value) and not isinstance(value, type):
            value, what = value(SURFACE), f"What the function for {what} returns"
        return value if isinstance(value, Texture) else check(value, what)

    return checked


def _color(value: Any, what: str) -> Any:
    if isinstance(value, Expr) and value.size == 4:  # a texture's sample
        value = value.rgb
    return color(value, what, on_surface=True)


def _number(check: checks.Numbers) -> checks.Check:
    return _parameter(replace(check, on_surface=True))


_COLORS = ("color", "specular", "reflectivity", "emission")
_CHECKS: dict[str, checks.Check] = {
    **dict.fromkeys(_COLORS, _parameter(_color)),
    **dict.fromkeys(("metallic", "roughness", "occlusion"), _number(checks.fraction)),
    **dict.fromkeys(("shininess", "intensity"), _number(checks.not_negative)),
    "ior": _number(checks.Numbers("an index of refraction above 0", low=0, open_ended=True)),
    "opacity": checks.optional(_number(checks.fraction)),
    "normal_map": checks.optional(_number(checks.point)),
}


@dataclass(frozen=True, eq=False)
class Material:
    """The base of all materials."""

    model: ClassVar[str]  # the shading model's name in WGSL

    def __post_init__(self) -> None:
        checks.settle(self, **{field.name: _CHECKS[field.name] for field in fields(self)})

    def parameters(self) -> dict[str, Expr]:
        """What the shaders need, by its name in WGSL's `Material`."""
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        found = {name: _lower(name, value) for name, value in given.items() if value is not None}
        # Left unsaid, opacity is the alpha of the colour's texture.
        paint = given.get("color")
        if given.get("opacity", 1) is None and isinstance(paint, Texture) and paint.has_alpha:
            found["opacity"] = paint.sample(SURFACE.uv).a
        return found


def _lower(name: str, value: Any) -> Expr:
    if not isinstance(value, Texture):
        return maths.vec3(value) if name in _COLORS else lift(value)
    texel = value.sample(SURFACE.uv, color=name in _COLORS)
    if name == "normal_map":
        return 2 * texel.rgb - 1
    return texel.rgb if name in _COLORS else texel.r


@dataclass(frozen=True, eq=False)
class Diffuse(Material):
    """A matte surface, as bright from one side as from another (Lambert)."""

    model = "DIFFUSE"
    color: ColorParameter = 0.8
    _: KW_ONLY
    opacity: NumberParameter | None = None


@dataclass(frozen=True, eq=False)
class Phong(Material):
    """Matte colour with a highlight round the mirror direction, plus a share of the mirror image.

    A `shininess` of 0 means no highlight.
    """

    model = "PHONG"
    color: ColorParameter = 0.8
    specular: ColorParameter = 0.5
    shininess: NumberParameter = 64.0
    reflectivity: ColorParameter = 0.0
    _: KW_ONLY
    emission: ColorParameter = 0.0  # a glow, which lights nothing else
    opacity: NumberParameter | None = None
    normal_map: Texture | Callable[[SurfacePoint], Vector] | None = None


@dataclass(frozen=True, eq=False)
class BlinnPhong(Phong):
    """`Phong` with Blinn's highlight, which stretches at low angles as real ones do."""

    model = "BLINN_PHONG"


@dataclass(frozen=True, eq=False)
class Pbr(Material):
    """glTF's physically based material: plastic at `metallic=0`, metal at 1."""

    model = "PBR"
    color: ColorParameter = 0.8
    metallic: NumberParameter = 0.0
    roughness: NumberParameter = 0.5
    _: KW_ONLY
    emission: ColorParameter = 0.0  # a glow, which lights nothing else
    opacity: NumberParameter | None = None
    normal_map: Texture | Callable[[SurfacePoint], Vector] | None = None
    occlusion: NumberParameter = 1.0  # how much ambient light reaches the point


@dataclass(frozen=True, eq=False)
class Mirror(Material):
    """A perfect mirror, tinted by its colour."""

    model = "MIRROR"
    color: ColorParameter = 1.0


@dataclass(frozen=True, eq=False)
class Glass(Material):
    """A clear solid that reflects and refracts. Its colour tints the light that enters."""

    model = "GLASS"
    ior: NumberParameter = 1.5
    color: ColorParameter = 1.0


@dataclass(frozen=True, eq=False)
class Emissive(Material):
    """An area light: it shows colour × intensity from its front, and reflects nothing."""

    model = "EMISSIVE"
    color: ColorParameter = 1.0
    intensity: NumberParameter = 1.0

    def parameters(self) -> dict[str, Expr]:
        found = super().parameters()
        return {"color": found["color"] * found["intensity"]}


@dataclass(frozen=True, eq=False)
class Unlit(Material):
    """A colour that shows as it is, whatever the light."""

    model = "UNLIT"
    color: ColorParameter = 1.0
    _: KW_ONLY
    opacity: NumberParameter | None = None
