"""Colour management: the numbers in an image file go in, and sRGB comes out.

A phone's (200, 90, 60) is in Display P3, and so is a stronger red than sRGB's. Most files say so in
an ICC profile, which Little CMS reads. Others give their primaries and transfer function directly.
Those are linearised, and taken to sRGB's primaries by a matrix that includes chromatic adaptation.
What lies outside sRGB's gamut is clipped.
"""

import re
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from PIL import ExifTags, Image

from enfilade.arrays import Array
from enfilade.maths.colors import linear_from_srgb
from enfilade.scene.color import srgb_levels

# CIE (x, y) of red, green, blue and white.
Chromaticities: TypeAlias = tuple[float, ...]
_D65 = (0.3127, 0.329)
SRGB = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, *_D65)
_ADOBE_RGB = (0.64, 0.33, 0.21, 0.71, 0.15, 0.06, *_D65)
# By their CICP code points (ITU-T H.273), which AVIF and newer PNG files use: BT.2020 and two P3s.
_CICP_PRIMARIES = {
    9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *_D65),
    11: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.314, 0.351),
    12: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, *_D65),
}
_CICP_CURVES: dict[int, float | str] = {5: 2.8, 8: 1.0, 16: "PQ", 17: 2.6, 18: "HLG"}
_CICP_TAGS = {"AVIF": rb"colrnclx\0(.)\0(.)", "PNG": rb"\0\0\0\x04cICP(.)(.)"}
# From CIE XYZ to the responses of the eye's cones, in Lam and Rigg's Bradford transform.
_CONES_FROM_XYZ = np.array(
    [(0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296)]
)


class RgbSpace(NamedTuple):
    chromaticities: Chromaticities
    curve: float | str  # the transfer function: "sRGB", "PQ", "HLG" or a gamma


Profile: TypeAlias = bytes | RgbSpace  # the bytes are an ICC profile


def profile_of(image: Image.Image, header: bytes = b"") -> Profile | None:
    """None means sRGB. `header` is the start of the file, for the tags that Pillow passes over."""
    info: dict[Any, Any] = image.info
    if icc := info.get("icc_profile"):
        return bytes(icc)
    space = RgbSpace(SRGB, "sRGB")
    pattern = _CICP_TAGS.get(image.format or "")
    if pattern and (coded := re.search(pattern, header, re.S)):
        primaries, curve = map(ord, coded.groups())
        space = RgbSpace(_CICP_PRIMARIES.get(primaries, SRGB), _CICP_CURVES.get(curve, "sRGB"))
    elif image.format in ("JPEG", "MPO") and _is_adobe_rgb(image.getexif()):
        space = RgbSpace(_ADOBE_RGB, 563 / 256)
    elif image.format == "PNG" and "srgb" not in info:
        given = info.get("chromaticity", ())  # which begins with white
        chromaticities = (*given[2:], *given[:2]) if len(given) == 8 else SRGB
        gamma = 1 / info["gamma"] if info.get("gamma") else 2.2
        # Programs write a gamma of 2.2 to mean sRGB, whose curve it approximates.
        space = RgbSpace(chromaticities, "sRGB" if abs(gamma - 2.2) < 0.03 else gamma)
    is_srgb = space.curve == "sRGB" and np.allclose(space.chromaticities, SRGB, atol=1e-3)
    return None if is_srgb else space


def _is_adobe_rgb(exif: Image.Exif) -> bool:
    """A camera embeds no profile for it, but sets the interoperability index to R03 (DCF 2.0)."""
    has_index = ExifTags.IFD.Interop in exif.get_ifd(ExifTags.IFD.Exif)
    return has_index and exif.get_ifd(ExifTags.IFD.Interop).get(1) == "R03"


def to_srgb(pixels: Array, profile: Profile | None) -> Array:
    """8-bit RGBA pixels in sRGB. It raises a ValueError for a profile that makes no sense."""
    if profile is None:
        return pixels
    converted = pixels.copy()
    if isinstance(profile, bytes):
        converted[..., :3] = icc_to_srgb(Image.fromarray(pixels).convert("RGB"), profile)
        return converted
    decoded = _linearised(np.arange(256) / 255, profile.curve)
    matrix = srgb_from_rgb(profile.chromaticities)
    for row in converted:  # one at a time, to need no second image of floats
        row[:, :3] = srgb_levels(decoded[row[:, :3]] @ matrix.T)
    return converted


def _linearised(levels: Array, curve: float | str) -> Array:
    """Decode levels to linear light, with white where ITU-R BT.2408 puts a sheet of paper.

    PQ and HLG are the HDR transfer functions of BT.2100.
    """
    if curve == "PQ":
        power = levels ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        return 10_000 * ratio ** (1 / 0.1593018) / 203  # cd/m², over those of white
    if curve == "HLG":
        bright = (np.exp((levels - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(levels <= 0.5, levels**2 / 3, bright) / 0.26496  # the light at level 0.75
    return linear_from_srgb(levels) if isinstance(curve, str) else levels**curve


def icc_to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """An RGB or CMYK image in sRGB. A profile for greys reads an RGB image's first channel."""
    if profile[16:20] == b"GRAY":  # where an ICC header names its colour space
        image = image.getchannel(0)
    return _icc_transform(profile, image.mode).apply(image)


@lru_cache(maxsize=8)
def _icc_transform(profile: bytes, mode: str) -> Any:
    from PIL import ImageCms

    srgb = ImageCms.createProfile("sRGB")
    try:
        return ImageCms.buildTransform(BytesIO(profile), srgb, mode, "RGB")
    except ImageCms.PyCMSError as error:
        raise ValueError(str(error)) from None


def srgb_from_rgb(chromaticities: Chromaticities) -> Array:
    """The matrix from linear light in these primaries to linear sRGB. White stays white."""
    return np.linalg.solve(_cones_from_rgb(SRGB), _cones_from_rgb(chromaticities))


def _cones_from_rgb(chromaticities: Chromaticities) -> Array:
    """Each cone's response is relative to its response to white, as the eye adapts (von Kries)."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    cones = _CONES_FROM_XYZ @ np.array([x, y, 1 - x - y])
    primaries, white = cones[:, :3], cones[:, 3]
    return primaries * np.linalg.solve(primaries, white) / white[:, None]
