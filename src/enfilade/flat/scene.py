"""A 2D scene as immutable data: its things, and how it is seen."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.flat.arrows import beam_from
from enfilade.flat.things import (
    Arrow,
    Beam,
    Detector,
    Label,
    Object,
    Optic,
    Thing,
    ThinLens,
    is_optic,
)
from enfilade.maths.expression import Expr, Input, Scalar
from enfilade.scene import checks
from enfilade.scene.color import DISPLAYS, Color, color
from enfilade.scene.digest import digest
from enfilade.scene.effects import Effect, checked_effect, guides_of
from enfilade.scene.nodes import opened
from enfilade.scene.scene import inputs_of, settings_of
from enfilade.scene.showing import Showable
from enfilade.sdf.fields import Field


@dataclass(frozen=True, eq=False, init=False)
class Scene(Showable):
    """Things in a plane, seen from `height` / 2 below the origin to as far above it.

    `ambient` is the radiance that comes in from all round. Lenses, mirrors and detectors are drawn
    with `outlines`, which light nothing: give a colour for them, or 0 for none. `bloom` is the
    share of light that spreads.
    """

    things: tuple[Thing, ...]
    ambient: Color
    height: float
    display: str
    outlines: Color | None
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
        outlines: Color | None = None,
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
                    "A flat.Scene holds flat.Object, flat.Beam, flat.ThinLens and the like, "
                    f"got {checks.shown(thing)}.{hint}"
                )
        tall = checks.Numbers("a plain positive number", low=0, open_ended=True, fixed=True)
        checks.validate(
            self,
            ambient=color,
            outlines=checks.optional(color),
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
    def thin_lenses(self) -> list[ThinLens]:
        """And thin mirrors."""
        return [thing for thing in self.things if isinstance(thing, ThinLens)]

    @property
    def optics(self) -> list[Optic]:
        """Its lenses, mirrors, prisms and the like."""
        return [thing for thing in self.things if isinstance(thing, Optic) and is_optic(thing)]

    @cached_property
    def beams(self) -> list[Beam]:
        """Its own, and then one from the tip of each arrow."""
        own = [thing for thing in self.things if isinstance(thing, Beam)]
        optics = self.optics
        return own + [beam_from(arrow, optics) for arrow in self.arrows if optics]

    @property
    def arrows(self) -> list[Arrow]:
        return [thing for thing in self.things if isinstance(thing, Arrow)]

    @property
    def labels(self) -> list[Label]:
        return [thing for thing in self.things if isinstance(thing, Label)]

    @property
    def detectors(self) -> list[Detector]:
        return [thing for thing in self.things if isinstance(thing, Detector)]

    @property
    def sliders(self) -> tuple[Input, ...]:
        return tuple(setting for setting in self.settings if setting.is_slider)

    @property
    def renderer(self) -> str:
        """The one that suits it. No pixel's ray can hit a beam, and few find a lamp in a mirror."""
        has_caustics = self.optics and any(thing.material.is_emissive for thing in self.objects)
        return "scatter" if self.beams or has_caustics else "gather"

    @cached_property
    def input_names(self) -> frozenset[str]:
        used = inputs_of((self.things, self.ambient, self.outlines, self.effect, self.bloom))
        return frozenset(given.name for given in used if not given.name.startswith("@"))

    @cached_property
    def digest(self) -> str:
        return digest(self)
