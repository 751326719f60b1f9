"""Materials: a shading model, and the parameters that say how a surface reflects and emits light.

Any parameter may be a constant, an expression, a `Texture`, or a function of the `SurfacePoint`.
A material checks them, and hands them to the renderers as expressions. The models' formulas are
reached from `shading/wgsl/materials.wgsl`, and `material.wgsl` has a field for each parameter.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import KW_ONLY, InitVar, dataclass, field, fields, replace
from itertools import chain
from typing import Any, ClassVar, NamedTuple, TypeAlias

from enfilade import maths
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, Vector, lift, with_inputs
from enfilade.maths.values import Choice, symbol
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
    reflected: Expr  # 1 if the point is seen in a mirror, and 0 if directly
    footprint: Expr  # how far the position changes across a pixel, in x, y and z
    uv2: Expr  # a mesh's second set of coordinates, or else `uv`


class Illumination(NamedTuple):
    """One light as it arrives at a point."""

    direction: Expr  # towards the light
    color: Expr  # what white paper that faced it would show


_SIZES = {"uv": 2, "uv2": 2, "reflected": 1}
SURFACE = SurfacePoint(*(symbol(f"s.{name}", _SIZES.get(name, 3)) for name in SurfacePoint._fields))
LIGHT = Illumination(symbol("s.to_light", 3), symbol("s.light", 3))

# The shading models, by their names in WGSL. Each material's class adds its own.
MODELS: list[str] = []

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


def _shading(value: Any, what: str) -> Any:
    labels = value.data.labels if isinstance(value, Choice) else [value]
    for label in labels:
        checks.one_of(*SHADINGS)(label.lower() if isinstance(value, Choice) else label, what)
    return value


SHADINGS = ("phong", "flat", "gouraud")  # numbered as in `material.wgsl`
_COLORS = (
    *("color", "specular", "specular_color", "sheen"),
    *("reflectivity", "emission", "ink", "absorption"),
)
_FRACTIONS = (
    *("metallic", "roughness", "occlusion", "clearcoat", "clearcoat_roughness"),
    *("sheen_roughness", "iridescence", "anisotropy", "transmission"),
)
_AMOUNTS = ("shininess", "intensity", "outline", "thickness", "iridescence_thickness")
_NORMAL_MAPS = ("normal_map", "clearcoat_normal_map")
_CHECKS: dict[str, checks.Check] = {
    **dict.fromkeys(_COLORS, _parameter(_color)),
    **dict.fromkeys(_FRACTIONS, _number(checks.fraction)),
    **dict.fromkeys(_AMOUNTS, _number(checks.not_negative)),
    **dict.fromkeys(_NORMAL_MAPS, checks.optional(_number(checks.point))),
    "baked": checks.flag,
    "shading": _shading,
    "bands": _number(checks.Numbers("a number, 1 or more", low=1)),
    "ior": _number(checks.positive("an index of refraction above 0")),
    "iridescence_ior": _number(checks.Numbers("an index of refraction, 1 or more", low=1)),
    "anisotropy_rotation": _number(checks.Numbers("a number of degrees")),
    "opacity": checks.optional(_number(checks.fraction)),
}
# What a parameter is for a material that lacks it.
DEFAULTS: defaultdict[str, Any] = defaultdict(
    int,
    **{"opacity": 1, "occlusion": 1, "ior": 1.5, "bands": 3},
    **dict.fromkeys(_NORMAL_MAPS, (0, 0, 1)),
    **dict.fromkeys(("specular_weight", "specular_color"), (1, 1, 1)),
    **{"sheen_roughness": 0.5, "iridescence_ior": 1.3, "iridescence_thickness": 400},
)
_REQUIRED = ("color", "specular", "metallic", "roughness", "bands", "ink", "intensity")
# The rest cost nothing at that value: they are left out, and a switch such as HAS_SHININESS is off.
OPTIONAL = [name for name in (*_CHECKS, "specular_weight") if name not in _REQUIRED]
# These mean nothing without the layer that they describe.
_PARTS_OF_LAYERS = {
    "clearcoat": ("clearcoat_roughness", "clearcoat_normal_map"),
    "sheen": ("sheen_roughness",),
    "iridescence": ("iridescence_ior", "iridescence_thickness"),
    "anisotropy": ("anisotropy_rotation",),
    "transmission": ("thickness", "absorption"),
}


def is_default(name: str, value: Expr) -> bool:
    """Whether a parameter can be left out."""
    return name in OPTIONAL and value.is_constant and bool((value.data == DEFAULTS[name]).all())


def varies_over_surface(*values: Expr) -> bool:
    return any(given.name.startswith("s.") for value in values for given in value.inputs)


@dataclass(frozen=True, eq=False)
class Material:
    """The base of all materials."""

    model: ClassVar[str]  # the shading model's name in WGSL

    def __init_subclass__(cls) -> None:
        if "model" in vars(cls):
            MODELS.append(cls.model)

    def __post_init__(self) -> None:
        checks.validate(self, **{f.name: _CHECKS[f.name] for f in fields(self) if f.init})
        paint = getattr(self, "color", 0)
        if self.model not in ("EMISSIVE", "UNLIT") and isinstance(paint, tuple) and max(paint) > 8:
            raise SceneError(
                f"{type(self).__name__} color runs from 0 to 1, got {paint}. "
                'For levels up to 255, write "rgb(255, 128, 0)" or "#ff8000".'
            )

    def parameters(self) -> dict[str, Expr]:
        """What the shaders need, by its name in WGSL's `Material`."""
        given = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        found = {name: _lower(name, value) for name, value in given.items() if value is not None}
        # Left unsaid, opacity is the alpha of the colour's texture.
        paint = given.get("color")
        if given.get("opacity", 1) is None and isinstance(paint, Texture) and paint.has_alpha:
            found["opacity"] = paint.sample(SURFACE.uv).a
        return found


def _lower(name: str, value: Any) -> Expr:
    if name == "shading":
        if isinstance(value, str):
            return lift(SHADINGS.index(value))
        return maths.pick([SHADINGS.index(label.lower()) for label in value.data.labels], value)
    if not isinstance(value, Texture):
        return maths.vec3(value) if name in _COLORS else lift(value)
    texel = value.sample(SURFACE.uv, color=name in _COLORS)
    if name in _NORMAL_MAPS:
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

    A `shininess` of 0 means no highlight. `shading` is "phong", which interpolates a triangle's
    normals; "gouraud", which interpolates its corners' light; "flat"; or a `Choice` among those.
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
    shading: str | Expr = "phong"


@dataclass(frozen=True, eq=False)
class BlinnPhong(Phong):
    """`Phong` with Blinn's highlight, which stretches at low angles as real ones do."""

    model = "BLINN_PHONG"


@dataclass(frozen=True, eq=False)
class Pbr(Material):
    """glTF's physically based material: plastic at `metallic=0`, metal at 1.

    `ior` and `specular` set how much the plastic reflects. Over it may lie a `clearcoat` of
    varnish, the `sheen` of cloth, or a thin film's `iridescence`; `anisotropy` brushes it. With
    `transmission` it is glass: a thin wall, or with a `thickness` a solid that bends and absorbs.
    """

    model = "PBR"
    color: ColorParameter = 0.8
    metallic: NumberParameter = 0.0
    roughness: NumberParameter = 0.5
    _: KW_ONLY
    emission: ColorParameter = 0.0  # a glow, which lights nothing else
    opacity: NumberParameter | None = None
    normal_map: Texture | Callable[[SurfacePoint], Vector] | None = None
    occlusion: NumberParameter = 1.0  # how much ambient light reaches the point
    ior: NumberParameter = 1.5
    specular: ColorParameter = 1.0  # scales what the plastic reflects, at every angle
    specular_color: ColorParameter = 1.0  # scales only what it reflects head on
    clearcoat: NumberParameter = 0.0
    clearcoat_roughness: NumberParameter = 0.0
    clearcoat_normal_map: Texture | Callable[[SurfacePoint], Vector] | None = None
    sheen: ColorParameter = 0.0
    sheen_roughness: NumberParameter = 0.5
    iridescence: NumberParameter = 0.0
    iridescence_ior: NumberParameter = 1.3
    iridescence_thickness: NumberParameter = 400.0  # in nanometres
    anisotropy: NumberParameter = 0.0  # stretches highlights along u
    anisotropy_rotation: NumberParameter = 0.0  # in degrees, from u towards v
    transmission: NumberParameter = 0.0
    thickness: NumberParameter = 0.0  # in the object's units; the tracers measure it themselves
    absorption: ColorParameter = 0.0  # of a solid, for each metre

    def parameters(self) -> dict[str, Expr]:
        found = super().parameters()
        found["specular_weight"] = found.pop("specular")
        if varies_over_surface(found["thickness"]):  # then it is a solid, even where that is 0
            found["thickness"] = maths.max(found["thickness"], 1e-20)
        unused = (_PARTS_OF_LAYERS[n] for n in _PARTS_OF_LAYERS if is_default(n, found[n]))
        for name in chain(*unused):
            found.pop(name, None)
        return {name: value for name, value in found.items() if not is_default(name, value)}


@dataclass(frozen=True, eq=False)
class Toon(Material):
    """A cartoon's shading: each light falls in a few flat `bands`, all of the same hue.

    The silhouette is drawn in `ink`, `outline` pixels wide.
    """

    model = "TOON"
    color: ColorParameter = 0.8
    bands: NumberParameter = 3.0
    outline: NumberParameter = 2.5
    ink: ColorParameter = 0.005


@dataclass(frozen=True, eq=False)
class Shaded(Material):
    """Your own shading model: `function(s, light)` is what the point shows of one light.

    It is summed over the lights that reach the point. `light.direction` points to the light, and
    `light.color` has its fall-off in it. Ambient light counts as one more, along the normal.
    """

    model = "SHADED"
    function: InitVar[Callable[[SurfacePoint, Illumination], Color]]
    _: KW_ONLY
    reflectivity: ColorParameter = 0.0
    emission: ColorParameter = 0.0
    opacity: NumberParameter | None = None
    response: Expr = field(init=False, repr=False)

    def __post_init__(self, function: Callable[[SurfacePoint, Illumination], Color]) -> None:
        super().__post_init__()
        if not callable(function):
            raise SceneError(
                f"Shaded takes a function of s and light, got {checks.shown(function)}."
            )
        response = _color(function(SURFACE, LIGHT), "What Shaded's function returns")
        object.__setattr__(self, "response", maths.vec3(response))

    def parameters(self) -> dict[str, Expr]:
        head_on = {"s.to_light": SURFACE.normal, "s.light": maths.vec3(1)}
        return super().parameters() | {"color": with_inputs(self.response, head_on)}


@dataclass(frozen=True, eq=False)
class Mirror(Material):
    """A perfect mirror, tinted by its colour."""

    model = "MIRROR"
    color: ColorParameter = 1.0


@dataclass(frozen=True, eq=False)
class Glass(Material):
    """A clear solid that reflects and refracts. Its colour tints the light that enters.

    `roughness` frosts it. After x metres inside, exp(−absorption × x) of the light is left.
    """

    model = "GLASS"
    ior: NumberParameter = 1.5
    color: ColorParameter = 1.0
    _: KW_ONLY
    roughness: NumberParameter = 0.0
    absorption: ColorParameter = 0.0

    def parameters(self) -> dict[str, Expr]:
        found = super().parameters()
        for name in ("roughness", "absorption"):  # clear, smooth glass does not pay for these
            if found[name].is_constant and not found[name].data.any():
                del found[name]
        return found


@dataclass(frozen=True, eq=False)
class Emissive(Material):
    """An area light: it shows colour × intensity from its front, and reflects nothing.

    Where light is bounced, a still one that is `baked` costs nothing to draw, as such a lamp does.
    """

    model = "EMISSIVE"
    color: ColorParameter = 1.0
    intensity: NumberParameter = 1.0
    _: KW_ONLY
    baked: bool = False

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


@dataclass(frozen=True, eq=False)
class ShadowCatcher(Material):
    """A surface that shows only the shadows on its front, as a darkening of what is behind it.

    Those are the shadows of lamps, and of the ambient light or the sky. `opacity` scales them.
    """

    model = "SHADOW_CATCHER"
    _: KW_ONLY
    opacity: NumberParameter = 1.0

    def parameters(self) -> dict[str, Expr]:
        shadows = super().parameters().get("opacity", lift(1))
        return {"color": maths.vec3(0), "opacity": lift(0), "shadow_opacity": shadows}
