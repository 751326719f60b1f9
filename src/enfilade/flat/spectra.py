"""Spectra: light by wavelength, in nanometres, and its conversion from and to RGB.

An RGB colour becomes a spectrum as a sum of three smooth basis functions. A wavelength becomes RGB
by the CIE's colour matching functions. Both are expressions, which NumPy and the shaders share. A
spectrum is scaled so that its mean over the band is its power, and white of power 1 shows as 1.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, Value, lift
from enfilade.maths.tape import evaluate
from enfilade.maths.values import symbol
from enfilade.scene import checks
from enfilade.scene.color import color

BAND = (380.0, 730.0)
WAVELENGTH = symbol("@wavelength", 1)
FRAUNHOFER_F, FRAUNHOFER_D, FRAUNHOFER_C = 486.1, 587.6, 656.3

# The CIE's 1931 observer as sums of piecewise Gaussians, each with a height, a peak and two widths:
# the fit of Chris Wyman, Peter-Pike Sloan and Peter Shirley (2013).
_GAUSSIANS = (
    ((1.056, 599.8, 37.9, 31.0), (0.362, 442.0, 16.0, 26.7), (-0.065, 501.1, 20.4, 26.2)),
    ((0.821, 568.8, 46.9, 40.5), (0.286, 530.9, 16.3, 31.1)),
    ((1.217, 437.0, 11.8, 36.0), (0.681, 459.0, 26.0, 13.8)),
)
_RGB_FROM_XYZ = ((3.2406, -1.5372, -0.4986), (-0.9689, 1.8758, 0.0415), (0.0557, -0.2040, 1.0570))


@dataclass(frozen=True, eq=False)
class Wavelength:
    """Light of one wavelength, from 380 to 730 nm."""

    nanometres: Scalar

    def __post_init__(self) -> None:
        visible = checks.Numbers("from 380 to 730", low=BAND[0], high=BAND[1])
        checks.validate(self, nanometres=visible)


@dataclass(frozen=True, eq=False)
class BlackBody:
    """The light of a hot body: 1,900 K for a candle, 5,800 K for the sun."""

    kelvin: Scalar

    def __post_init__(self) -> None:
        checks.validate(self, kelvin=checks.Numbers("from 800 to 40,000", low=800, high=40_000))


Light = Value | Wavelength | BlackBody


def checked_light(value: Any, what: str) -> Any:
    if isinstance(value, int | float) and BAND[0] <= value <= BAND[1]:
        raise SceneError(f"{what} is a grey of {value}. For nanometres, write Wavelength({value}).")
    return value if isinstance(value, Wavelength | BlackBody) else color(value, what)


def _color_matching(wavelength: Expr) -> Expr:
    def gaussian(height: float, peak: float, below: float, above: float) -> Expr:
        off = (wavelength - peak) / maths.where(wavelength < peak, below, above)
        return height * maths.exp(-0.5 * off * off)

    xyz = maths.vec3(*(sum((gaussian(*each) for each in lobes), lift(0)) for lobes in _GAUSSIANS))
    return maths.vec3(*(maths.dot(row, xyz) for row in _RGB_FROM_XYZ))


def rgb_basis(wavelength: Expr) -> Expr:
    """How much a wavelength counts as red, green and blue. The three add up to 1."""
    red, not_blue = maths.smoothstep(580, 600, wavelength), maths.smoothstep(480, 500, wavelength)
    return maths.vec3(red, not_blue - red, 1 - not_blue)


def sampled_over_band(value: Expr, steps: int = 350) -> Array:
    middles = BAND[0] + (np.arange(steps)[:, None] + 0.5) * (BAND[1] - BAND[0]) / steps
    return evaluate(value, {"@wavelength": middles})


@cache
def _calibration() -> tuple[float, Array]:
    """The factor that makes white of power 1 show as 1, and the basis weights of each primary."""
    basis = sampled_over_band(rgb_basis(WAVELENGTH))
    response = sampled_over_band(_color_matching(WAVELENGTH))
    basis_from_rgb = np.linalg.inv(response.T @ basis / len(basis))
    power = float((basis @ basis_from_rgb.sum(axis=1)).mean())
    return power, basis_from_rgb / power


def rgb_response(wavelength: Expr) -> Expr:
    """The linear RGB of a power of 1 at one wavelength. It is beyond RGB, so some is negative."""
    return _color_matching(wavelength) * _calibration()[0]


def planck(wavelength: Value, kelvin: Value) -> Expr:
    """Planck's law, as a fraction of its value at 555 nm. 1.4388e7 is hc/k in nanometre kelvins."""
    here, green = (1.4388e7 / (lift(kelvin) * at) for at in (wavelength, 555.0))
    falloff = (555 / lift(wavelength)) ** 5 * maths.exp(green - here)
    return falloff * (1 - maths.exp(-green)) / (1 - maths.exp(-here))


def as_row(light: Light, power: Value, is_spectral: bool) -> Expr:
    """A light as the shaders read it. Without dispersion, that is its RGB and 0.

    With it, a colour is the weights of `rgb_basis` and 0; a `Wavelength` is its power and its
    nanometres; and a `BlackBody` is the factor on Planck's law and minus its temperature.
    """
    if isinstance(light, Wavelength):
        if is_spectral:
            return maths.vec4(maths.vec3(power), light.nanometres)
        return maths.vec4(maths.max(rgb_response(lift(light.nanometres)), 0) * power, 0)
    if isinstance(light, BlackBody):
        steps = sampled_over_band(WAVELENGTH, 35)[:, 0].tolist()
        heights = [planck(at, light.kelvin) for at in steps]
        factor = lift(power) * len(steps) / sum(heights, lift(0))
        if is_spectral:
            return maths.vec4(maths.vec3(factor), -lift(light.kelvin))
        pairs = zip(steps, heights, strict=True)
        seen = sum((rgb_response(lift(at)) * height for at, height in pairs), lift(0))
        return maths.vec4(maths.max(seen, 0) * factor / len(steps), 0)
    rgb = maths.max(maths.vec3(light) * power, 0)
    if is_spectral:
        rgb = maths.max(maths.vec3(*(maths.dot(row, rgb) for row in _calibration()[1])), 0)
    return maths.vec4(rgb, 0)


def cauchy_b(ior: Scalar, abbe: Scalar) -> Expr:
    """B in Cauchy's n = A + B / λ², in µm², from the index at 587.6 nm and the Abbe number."""
    return (lift(ior) - 1) / abbe / ((1000 / FRAUNHOFER_F) ** 2 - (1000 / FRAUNHOFER_C) ** 2)
