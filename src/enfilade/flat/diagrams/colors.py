"""The colours of a diagram. They are dark enough to print in black and white."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.flat import spectra
from enfilade.flat.materials import Material, is_zero
from enfilade.flat.rays import Ray
from enfilade.maths.expression import lift
from enfilade.maths.tape import evaluate
from enfilade.scene.color import DISPLAYS, Color

RAY, GUIDE, GRID, DARK_BODY = "#c93c0a", "#555b63", "#b9c5d1", "#6b7078"
_LIGHTEST_INK = 0.25  # luminance


def of_ray(ray: Ray, is_spectral: bool, moment: Mapping[str, Any]) -> str | None:
    """None if its source has none of its wavelength."""
    if isinstance(ray.light, spectra.Wavelength):
        return _dark(0.75 * ray.color)
    light = 1 if isinstance(ray.light, spectra.BlackBody) else ray.light
    rgb = evaluate(maths.vec3(light), moment)
    rgb = rgb / max(rgb.max(), 1e-30)
    if is_spectral:
        is_there = spectra.rgb_basis(lift(ray.wavelength)).data @ rgb > 0.1
        return _dark(0.75 * ray.color) if is_there else None
    return RAY if rgb.min() > 0.5 else _dark(0.7 * rgb)


def of_body(material: Material, moment: Mapping[str, Any]) -> str:
    """The denser a glass, the darker."""
    if material.is_emissive:
        return "#ffe27a"
    if not material.is_opaque:
        density = np.clip(evaluate(lift(material.ior), moment)[0] - 1, 0, 1)
        return _hex(1 - density * np.array([0.58, 0.32, 0.13]))
    return DARK_BODY if is_zero(material.reflectivity) else "#c3c9d1"


def as_ink(color: Color, moment: Mapping[str, Any]) -> str:
    """A colour that was chosen for a dark picture may have to be darkened for white paper."""
    return _dark(evaluate(maths.vec3(color), moment))


def _dark(rgb: Array) -> str:
    luminance = float(rgb @ (0.2126, 0.7152, 0.0722))
    return _hex(rgb * min(_LIGHTEST_INK / max(luminance, 1e-9), 1))


def _hex(light: Array) -> str:
    encoded = DISPLAYS["srgb"](maths.vec3(light)).data
    return "#" + bytes(np.round(255 * encoded).astype(np.uint8)).hex()
