"""Image textures: pictures that are mapped on to surfaces by their uv coordinates.

A `Texture` holds the pixels and how they wrap and are filtered. Sampling one gives an expression
with a `Lookup` in it, which each renderer turns into a texture read of its own.
"""

import copy
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, InitVar, dataclass, field
from io import BytesIO
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Value, lift
from enfilade.maths.values import time
from enfilade.paths import recording_reads
from enfilade.scene import checks
from enfilade.scene.color import white_level
from enfilade.scene.color_profiles import Profile, to_srgb
from enfilade.scene.data import varying
from enfilade.scene.image_files import LARGEST_TEXTURE, Decoded, read_image
from enfilade.scene.origins import made_from
from enfilade.scene.series import Series

WRAP_MODES = ("repeat", "clamp", "mirror")

ImageSource: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | Array | Decoded | Series


@dataclass(frozen=True, eq=False)
class Texture:
    """An image as a material's parameter: a file, a Pillow image or an array with row 0 on top.

    u runs from left to right and v from bottom to top. Files and arrays of integers are sRGB, or
    in the file's colour profile, when they give a colour, and plain numbers when they give anything
    else. Arrays of floats, from 0 to 1, are linear. `repeat` is how many times the image fits
    between 0 and 1. A `Series` of arrays is a moving picture.
    """

    image: InitVar[ImageSource]
    _: KW_ONLY
    repeat: Value = 1.0
    offset: Value = (0.0, 0.0)
    wrap: str | tuple[str, str] = "repeat"  # or "clamp" or "mirror"; a pair is for u and v
    smooth: bool = True  # False shows square texels from close by
    has_alpha: bool = field(default=False, init=False, repr=False)
    profile: Profile | None = field(default=None, init=False, repr=False)
    _stored: Array | bytes = field(default=b"", init=False, repr=False)
    series: Series | None = field(default=None, init=False, repr=False)  # of its pixels

    def __post_init__(self, image: ImageSource) -> None:
        pair = checks.Numbers("a number, or two for u and v", sizes=(1, 2))
        checks.validate(self, repeat=pair, offset=pair, wrap=_wrap_pair, smooth=checks.flag)
        may_fade = False
        if isinstance(image, Series):
            series = varying(lambda frame, _: _from_array(np.asarray(frame)))(image, "A Texture")
            self.__dict__.update(series=series)
            may_fade, image = np.shape(image.at(0))[2:] == (4,), Decoded(series.at(0))
        elif isinstance(image, np.ndarray):
            image = Decoded(_from_array(image))
        elif not isinstance(image, Decoded):
            with recording_reads() as reads:
                image = read_image(image, upright=True)
            made_from(self, reads)
        pixels, profile = image
        pixels.flags.writeable = False
        opaque = 255 if pixels.dtype == np.uint8 else 1
        has_alpha = may_fade or bool(pixels[..., 3].min() < opaque)
        self.__dict__.update(_stored=pixels, profile=profile, has_alpha=has_alpha)

    @property
    def pixels(self) -> Array:
        """(height, width, 4), uint8 or float32: the numbers as they were given."""
        return read_image(self._stored).pixels if isinstance(self._stored, bytes) else self._stored

    def expressions(self) -> list[Expr]:
        """The inputs that it depends on."""
        return [time] if self.series else []

    def at(self, values: Mapping[str, Any]) -> "Texture":
        """How it is at one moment."""
        if self.series is None:
            return self
        still = copy.copy(self)
        still.__dict__.update(_stored=self.series.at(values["time"]), series=None)
        return still

    def sample(self, uv: Value, *, color: bool = True) -> Expr:
        """The red, green, blue and alpha at `uv`, for use in a function of the surface.

        With `color=False` an 8-bit image is read as plain numbers, not decoded from sRGB.
        """
        two = checks.Numbers("two numbers (u, v)", sizes=(2,), on_surface=True)
        place = lift(two(uv, "A texture's coordinates")) * self.repeat + self.offset
        # Adding nothing tells the scene which sliders it has, and that it moves.
        place = sum((0 * value for value in self.expressions()), place)
        return Expr("sample", (place,), 4, Lookup(self, color))


@dataclass(frozen=True, eq=False, init=False)
class CompressedTexture(Texture):
    """Opaque sRGB pixels that are kept as an image file, and decoded each time they are asked for.

    So a gallery's thousands of photographs take a tenth of the memory. A drawing stays exact.
    """

    def __init__(self, pixels: Array) -> None:
        image, file = Image.fromarray(np.ascontiguousarray(pixels[..., :3])), BytesIO()
        if image.width * image.height < 512**2 or image.getcolors(4096):
            image.save(file, "PNG", compress_level=1)
        else:
            image.save(file, "JPEG", quality=96, subsampling=0)
        self.__dict__.update(_stored=file.getvalue(), wrap=("clamp", "clamp"))


@dataclass(frozen=True)
class Lookup:
    """A texture, and whether it is read as a colour or as numbers."""

    texture: Texture
    color: bool

    @property
    def pixels(self) -> Array:
        """Only colours follow a profile: it would bend the normals of a normal map."""
        return to_srgb(self.texture.pixels, self.texture.profile if self.color else None)


def _wrap_pair(value: str | tuple[str, str], what: str) -> tuple[str, ...]:
    modes = value if isinstance(value, tuple) and len(value) == 2 else (value, value)
    return tuple(checks.one_of(*WRAP_MODES)(mode, what) for mode in modes)


def _from_array(array: Array) -> Array:
    channels = array[..., None] if array.ndim == 2 else array
    if channels.ndim != 3 or channels.shape[2] not in (1, 3, 4) or not channels.size:
        raise SceneError(
            f"A Texture's array must be (height, width) or (height, width, 3 or 4), "
            f"got {array.shape}."
        )
    if max(channels.shape) > LARGEST_TEXTURE:
        raise SceneError(f"A Texture's array can be {LARGEST_TEXTURE} a side, got {array.shape}.")
    white = white_level(channels, max_light=1)
    if array.dtype.kind not in "biuf" or not 0 <= channels.min() <= channels.max() <= (white or 1):
        raise SceneError(
            "A Texture's array must hold whole numbers from 0 to 255, or to 65,535 as uint16, "
            "or floats from 0 to 1."
        )
    if white == 65535:
        channels = (channels.astype(np.uint32) + 128) // 257
    kind, opaque = (np.uint8, 255) if white else (np.float32, 1)
    pixels: Array = np.full((*channels.shape[:2], 4), opaque, kind)
    pixels[..., : max(channels.shape[2], 3)] = channels
    return pixels
