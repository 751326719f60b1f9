"""What a 2D scene holds, as immutable data: objects, thin lenses, lights, detectors and labels.

Lengths are in metres, with y up. Angles are in degrees, anticlockwise from +x. Any number may be an
expression of time and sliders.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from enfilade import maths
from enfilade.building.formulas import Typeset, typeset
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.flat.materials import Material, is_zero
from enfilade.flat.spectra import Light, checked_light
from enfilade.maths.expression import Expr, Scalar, Vector, lift
from enfilade.scene import checks
from enfilade.scene.color import Color, color
from enfilade.sdf.fields import Field

_POINT = checks.Numbers("two finite numbers (x, y)", sizes=(2,))
_ANGLE = checks.Numbers("one angle in degrees")
_CANDLELIGHT = (1.0, 0.6, 0.25)
_LABELS_TO_A_PICTURE = 24  # ems in its height


def _not_zero(value: Any, what: str) -> Any:
    checked = checks.Numbers("a number of metres")(value, what)
    if is_zero(checked):
        raise SceneError(f"{what} cannot be 0.")
    return checked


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
        half = lift(self.length) / 2
        return maths.vec4(to_scene(self, (0, -half)), to_scene(self, (0, half)))


@dataclass(frozen=True, eq=False)
class ThinLens:
    """The ideal lens, along y until it is turned. It diverges if `focal_length` is negative.

    It has no thickness, aberration or reflection, so every image obeys 1/u + 1/v = 1/f exactly.
    """

    focal_length: Scalar
    diameter: Scalar
    position: Vector = (0.0, 0.0)
    rotation: Scalar = 0.0

    def __post_init__(self) -> None:
        checks.validate(
            self, focal_length=_not_zero, diameter=checks.length, position=_POINT, rotation=_ANGLE
        )

    @property
    def power(self) -> Expr:
        """In dioptres. It is 0 at the instant when a changing focal length is."""
        is_undefined = lift(self.focal_length) == 0
        return maths.where(is_undefined, 0, 1 / maths.where(is_undefined, 1, self.focal_length))

    @property
    def epsilon(self) -> Expr:
        """What is nearer than this to its plane touches it."""
        place = abs(maths.vec2(self.position))
        return 4e-5 * lift(self.diameter) + 2e-6 * (place.x + place.y)


@dataclass(frozen=True, eq=False)
class ThinMirror(ThinLens):
    """The ideal curved mirror: a thin lens that sends light back.

    It faces left until it is turned, and on that side is concave if `focal_length` is positive.
    """


@dataclass(frozen=True, eq=False)
class Arrow:
    """The object of a ray diagram: it stands on `position`, and its tip sends light to the nearest
    lens or mirror. A diagram writes the two `labels` beside it and its image.
    """

    position: Vector
    height: Scalar
    rotation: Scalar = 0.0
    _: KW_ONLY
    color: Color | None = None
    labels: tuple[str, str] = ("object", "image")

    def __post_init__(self) -> None:
        checks.validate(
            self,
            position=_POINT,
            height=_not_zero,
            rotation=_ANGLE,
            color=checks.optional(color),
            labels=checks.several(checks.text),
        )
        if len(self.labels) != 2:
            raise SceneError(
                "Arrow labels must be two texts, for the object and for its image, "
                f"got {checks.shown(self.labels)}."
            )
        for text in self.labels:
            typeset(text)  # so that a bad formula is reported at the line that has it

    @property
    def light(self) -> Color:
        return _CANDLELIGHT if self.color is None else self.color

    @property
    def tip(self) -> Expr:
        return to_scene(self, (0, self.height))


@dataclass(frozen=True, eq=False)
class Label:
    """Text that is centred on `position`, and stops no light. What is between `$…$` is a formula.

    `size` is its em in metres. By default that suits the picture, and so does its `color`.
    """

    text: str
    position: Vector = (0.0, 0.0)
    size: Scalar | None = None
    color: Color | None = None
    _: KW_ONLY
    rotation: Scalar = 0.0

    def __post_init__(self) -> None:
        checks.validate(
            self,
            text=checks.text,
            position=_POINT,
            size=checks.optional(checks.length),
            color=checks.optional(color),
            rotation=_ANGLE,
        )
        _ = self.typeset  # now, so that a mistake is reported here, and a worker needs no font

    @cached_property
    def typeset(self) -> Typeset:
        return typeset(self.text)

    def em_in(self, picture_height: float) -> Expr:
        return lift(picture_height / _LABELS_TO_A_PICTURE if self.size is None else self.size)


Thing = Object | ThinLens | Beam | Arrow | Detector | Label
Optic = Object | ThinLens


def is_optic(thing: Thing) -> bool:
    """Whether it can form an image: a thin lens, or an object that refracts or mirrors."""
    if isinstance(thing, Object):
        return not (thing.material.is_opaque and is_zero(thing.material.reflectivity))
    return isinstance(thing, ThinLens)


def to_scene(thing: Thing, local: Vector) -> Expr:
    """A point of a thing's own space, once the thing has been scaled, rotated and moved."""
    scaled = maths.vec2(local) * getattr(thing, "scale", 1)
    return maths.rotate(scaled, maths.radians(thing.rotation)) + thing.position
