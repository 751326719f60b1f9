"""What the objects of a 2D scene are made of.

There is one `Material`, of which `Glass`, `Mirror` and `Emissive` are presets. It gives the BSDF of
an object's surface, its emission, and the medium inside it. `wgsl/bsdf.wgsl` samples it.
"""

from dataclasses import KW_ONLY, dataclass

from enfilade.errors import SceneError, suggest
from enfilade.flat.spectra import Light, checked_light
from enfilade.maths.expression import Scalar
from enfilade.scene import checks
from enfilade.scene.color import Color, color

# Each one's index at 587.6 nm, and its Abbe number. The first four are Schott's N-BK7, F2 and SF11,
# and fused quartz.
GLASSES = {
    "crown": (1.5168, 64.17),
    "flint": (1.6200, 36.37),
    "dense flint": (1.7847, 25.76),
    "silica": (1.4585, 67.8),
    "water": (1.3330, 55.7),
    "diamond": (2.4175, 55.3),
}


@dataclass(frozen=True, eq=False)
class Material:
    """Of the light that arrives, `reflectivity` is mirrored, `refractivity` meets a Fresnel
    boundary, and the rest scatters diffusely. `color` tints all three; `roughness` blurs the first
    two.

    The surface gives off `emission` × `intensity`. After x metres inside, exp(−absorption × x) of
    the light is left. An `abbe` number makes the index depend on the wavelength.
    """

    color: Color = 0.8
    emission: Light = 0.0
    intensity: Scalar = 1.0
    reflectivity: Scalar = 0.0
    refractivity: Scalar = 0.0
    ior: Scalar = 1.5
    roughness: Scalar = 0.0
    _: KW_ONLY
    absorption: Color = 0.0
    abbe: Scalar | None = None

    def __post_init__(self) -> None:
        checks.validate(
            self,
            color=color,
            emission=checked_light,
            intensity=checks.not_negative,
            reflectivity=checks.fraction,
            refractivity=checks.fraction,
            ior=checks.Numbers("an index of refraction above 0", low=0, open_ended=True),
            roughness=checks.fraction,
            absorption=color,
            abbe=checks.optional(checks.Numbers("an Abbe number, 2 or more", low=2)),
        )
        fractions = (self.reflectivity, self.refractivity)
        if all(isinstance(each, float) for each in fractions) and sum(fractions) > 1 + 1e-9:
            raise SceneError(f"reflectivity and refractivity can add up to 1, got {fractions}.")

    @property
    def is_opaque(self) -> bool:
        return is_zero(self.refractivity)

    @property
    def is_emissive(self) -> bool:
        return not (is_zero(self.emission) or is_zero(self.intensity))


def is_zero(value: object) -> bool:
    """Whether a checked value is plainly zero, and not only at times."""
    return (isinstance(value, float) and not value) or (isinstance(value, tuple) and not any(value))


@dataclass(frozen=True, eq=False, init=False)
class Glass(Material):
    """`ior` is an index, or the name of one of `GLASSES`, which brings its Abbe number."""

    def __init__(
        self,
        ior: Scalar | str = 1.5,
        color: Color = 1.0,
        *,
        abbe: Scalar | None = None,
        roughness: Scalar = 0.0,
        absorption: Color = 0.0,
    ) -> None:
        if isinstance(ior, str):
            if (name := ior.strip().lower()) not in GLASSES:
                raise SceneError(f"There is no glass named {ior!r}. {suggest(name, GLASSES)}")
            ior, own_abbe = GLASSES[name]
            abbe = own_abbe if abbe is None else abbe
        super().__init__(
            color, refractivity=1, ior=ior, roughness=roughness, absorption=absorption, abbe=abbe
        )


@dataclass(frozen=True, eq=False, init=False)
class Mirror(Material):
    """It reflects all light, tinted by `color` and blurred by `roughness`."""

    def __init__(self, color: Color = 1.0, *, roughness: Scalar = 0.0) -> None:
        super().__init__(color, reflectivity=1, roughness=roughness)


@dataclass(frozen=True, eq=False, init=False)
class Emissive(Material):
    """It shows its light × `intensity`, and reflects nothing."""

    def __init__(self, color: Light = 1.0, intensity: Scalar = 1.0) -> None:
        super().__init__(color=0, emission=color, intensity=intensity)
