"""A 2D scene as immutable data: objects, beams of light and detectors.

Lengths are in metres, with y up. Angles are in degrees, anticlockwise from +x. Any number may be an
expression of time and sliders.
"""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field

from enfilade import maths
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.flat.materials import Material, is_zero
from enfilade.flat.spectra import Light, checked_light
from enfilade.maths.expression import Expr, Input, Scalar, Vector
from enfilade.scene import checks
from enfilade.scene.color import DISPLAYS, Color, color
from enfilade.scene.digest import digest
from enfilade.scene.effects import Effect, checked_effect, guides_of
from enfilade.scene.nodes import opened
from enfilade.scene.scene import inputs_of, settings_of
from enfilade.scene.showing import Showable
from enfilade.sdf.fields import Field

_POINT = checks.Numbers("two finite numbers (x, y)", sizes=(2,))
_ANGLE = checks.Numbers("one angle in degrees")


@dataclass(frozen=True, eq=False)
class Object:
    """A 2D field with a material: scaled, then rotated, then moved."""

    field: Field
    material: Material = Material()  # noqa: RUF009 (it is immutable)
    position: Vector = (0.0, 0.0)
    rotation: Scalar = 0.0
    scale: Scalar = 1.0

    def __post_init__(self) -> None:
        if not isinstance(self.field, Field) or self.field.dimensions != 2:
            raise SceneError(
                "flat.Object takes a 2D field, such as sdf.circle(), "
                f"got {checks.shown(self.field)}."
            )
        checks.validate(
            self,
            material=checks.instance(Material, "a material from `flat`, such as flat.Glass()"),
            position=_POINT,
            rotation=_ANGLE,
            scale=checks.Numbers("one positive number", low=0, open_ended=True),
        )


@dataclass(frozen=True, eq=False)
class Beam:
    """Light from a slit `width` metres wide, which fans out over `spread` degrees.

    If white, it carries `power` watts. Parallel rays of width w show as power / 2πw.
    """

    position: Vector = (0.0, 0.0)
    rotation: Scalar = 0.0
    width: Scalar = 0.02
    color: Light = 1.0
    power: Scalar = 0.1
    _: KW_ONLY
    spread: Scalar = 0.0

    def __post_init__(self) -> None:
        checks.validate(
            self,
            position=_POINT,
            rotation=_ANGLE,
            width=checks.not_negative,
            color=checked_light,
            power=checks.not_negative,
            spread=checks.Numbers("from 0 to 360 degrees", low=0, high=360),
        )


@dataclass(frozen=True, eq=False)
class Detector:
    """A line along y, until it is turned, that counts the light which crosses it and stops none."""

    position: Vector = (0.0, 0.0)
    rotation: Scalar = 0.0
    length: Scalar = 1.0

    def __post_init__(self) -> None:
        checks.validate(self, position=_POINT, rotation=_ANGLE, length=checks.length)

    @property
    def ends(self) -> Expr:
        """x and y of one, and of the other."""
        half = maths.rotate(maths.vec2(0, self.length) / 2, maths.radians(self.rotation))
        return maths.vec4(self.position - half, self.position + half)


Thing = Object | Beam | Detector


@dataclass(frozen=True, eq=False, init=False)
class Scene(Showable):
    """Things in a plane, seen from `height` / 2 below the origin to as far above it.

    `ambient` is the radiance that comes in from all round. `outlines` is a colour in which glass
    and detectors are drawn; it lights nothing. `bloom` is the share of light that spreads.
    """

    things: tuple[Thing, ...]
    ambient: Color
    height: float
    display: str
    outlines: Color
    duration: float | None
    effect: Expr | None
    bloom: Scalar
    settings: tuple[Input, ...] = field(repr=False)

    def __init__(
        self,
        *things: Thing | Iterable[Thing],
        ambient: Color = 0.0,
        height: float = 2.0,
        display: str = "srgb",
        outlines: Color = 0.0,
        duration: float | None = None,
        effect: Effect | Expr | None = None,
        bloom: Scalar = 0.0,
    ) -> None:
        self.__dict__.update(
            things=tuple(opened(things)), ambient=ambient, height=height, bloom=bloom
        )
        self.__dict__.update(display=display, outlines=outlines, duration=duration, effect=effect)
        for thing in self.things:
            if not isinstance(thing, Thing):
                hint = " Wrap it: flat.Object(field, material)." if isinstance(thing, Field) else ""
                raise SceneError(
                    "A flat.Scene holds flat.Object, flat.Beam and flat.Detector, "
                    f"got {checks.shown(thing)}.{hint}"
                )
        tall = checks.Numbers("a plain positive number", low=0, open_ended=True, fixed=True)
        checks.validate(
            self,
            ambient=color,
            outlines=color,
            duration=checks.duration,
            effect=checked_effect,
            bloom=checks.fraction,
            height=tall,
            display=checks.one_of(*DISPLAYS),
        )
        settings = settings_of((self.things, self.ambient, self.outlines, self.effect, self.bloom))
        self.__dict__.update(settings=settings)
        if "visitor" in self.input_names:
            raise SceneError("A flat.Scene cannot depend on `visitor`: it has none.")
        if guides := guides_of(self.effect):
            raise SceneError(f"The effect of a flat.Scene cannot read a {guides[0]}: it has none.")

    def holding(self, things: Iterable[Thing]) -> "Scene":
        """The same scene with other things in it."""
        kept = ("ambient", "height", "display", "outlines", "duration", "effect", "bloom")
        return Scene(things, **{name: getattr(self, name) for name in kept})

    @property
    def objects(self) -> list[Object]:
        return [thing for thing in self.things if isinstance(thing, Object)]

    @property
    def beams(self) -> list[Beam]:
        return [thing for thing in self.things if isinstance(thing, Beam)]

    @property
    def detectors(self) -> list[Detector]:
        return [thing for thing in self.things if isinstance(thing, Detector)]

    @property
    def sliders(self) -> tuple[Input, ...]:
        return tuple(setting for setting in self.settings if setting.is_slider)

    @property
    def renderer(self) -> str:
        """The one that suits it. No pixel's ray can hit a beam, and few find a lamp in a mirror."""
        materials = [thing.material for thing in self.objects]
        are_diffuse = all(m.is_opaque and is_zero(m.reflectivity) for m in materials)
        has_caustics = any(m.is_emissive for m in materials) and not are_diffuse
        return "scatter" if self.beams or has_caustics else "gather"

    @cached_property
    def input_names(self) -> frozenset[str]:
        used = inputs_of((self.things, self.ambient, self.outlines, self.effect, self.bloom))
        return frozenset(given.name for given in used if not given.name.startswith("@"))

    @cached_property
    def digest(self) -> str:
        return digest(self)
