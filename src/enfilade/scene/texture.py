"""Images that are wrapped round surfaces."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, InitVar, dataclass, field
from functools import cache
from io import BytesIO
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from enfilade.arrays import Array
from enfilade.errors import FileError, SceneError
from enfilade.maths.expression import Expr, Value, lift
from enfilade.paths import images_read, locate
from enfilade.scene import checks

LARGEST_TEXTURE = 8192  # pixels a side; the most that every WebGPU device accepts
MOST_PIXELS = 16384**2  # in a file, before it is shrunk
WRAP_MODES = ("repeat", "clamp", "mirror")

ImageSource: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | Array


@dataclass(frozen=True, eq=False)
class Texture:
    """An image as a material's parameter: a file, a Pillow image or an array with row 0 on top.

    u runs from left to right and v from bottom to top. 8-bit images are sRGB when they give a
    colour and plain numbers when they give anything else; arrays of floats, from 0 to 1, are
    linear. `repeat` is how many times the image fits between 0 and 1.
    """

    image: InitVar[ImageSource]
    _: KW_ONLY
    repeat: Value = 1.0
    offset: Value = (0.0, 0.0)
    wrap: str | tuple[str, str] = "repeat"  # or "clamp" or "mirror"; a pair is for u and v
    smooth: bool = True  # False shows square texels from close by
    pixels: Array = field(init=False, repr=False)  # (height, width, 4), uint8 or float32
    has_alpha: bool = field(init=False, repr=False)

    def __post_init__(self, image: ImageSource) -> None:
        pair = checks.Numbers("a number, or two for u and v", sizes=(1, 2))
        checks.settle(self, repeat=pair, offset=pair, wrap=_wrap_pair, smooth=checks.flag)
        if isinstance(image, np.ndarray):
            pixels = _from_array(image)
        else:
            pixels = read_image(image, upright=True)
        pixels.flags.writeable = False
        opaque = 255 if pixels.dtype == np.uint8 else 1
        object.__setattr__(self, "pixels", pixels)
        object.__setattr__(self, "has_alpha", bool(pixels[..., 3].min() < opaque))

    def sample(self, uv: Value, *, color: bool = True) -> Expr:
        """The red, green, blue and alpha at `uv`, for use in a function of the surface.

        With `color=False` an 8-bit image is read as plain numbers, not decoded from sRGB.
        """
        two = checks.Numbers("two numbers (u, v)", sizes=(2,), on_surface=True)
        place = lift(two(uv, "A texture's coordinates")) * self.repeat + self.offset
        return Expr("sample", (place,), 4, Lookup(self, color))


@dataclass(frozen=True)
class Lookup:
    """A texture, and whether it is read as a colour or as numbers."""

    texture: Texture
    color: bool


def _wrap_pair(value: str | tuple[str, str], what: str) -> tuple[str, ...]:
    modes = value if isinstance(value, tuple) and len(value) == 2 else (value, value)
    return tuple(checks.one_of(*WRAP_MODES)(mode, what) for mode in modes)


def read_image(
    source: str | os.PathLike[str] | bytes | Image.Image,
    *,
    upright: bool = False,
    largest: int = LARGEST_TEXTURE,
) -> Array:
    """8-bit RGBA pixels, shrunk to `largest` a side. `upright` obeys a photo's EXIF tag."""
    if isinstance(source, Image.Image):
        return _rgba(source, largest)
    if not isinstance(source, str | os.PathLike | bytes):
        raise SceneError(
            f"Texture takes a file name, a Pillow image or an array, got {checks.shown(source)}."
        )
    name = "an embedded image" if isinstance(source, bytes) else os.fspath(source)
    if not isinstance(source, bytes) and (noted := images_read.get()) is not None:
        noted.add(os.path.realpath(locate(source)))
    try:
        file = BytesIO(source) if isinstance(source, bytes) else locate(source)
        with _our_own_limit(), Image.open(file, formats=_formats()) as image:
            image.draft(None, (largest, largest))  # a JPEG can then be decoded smaller
            return _rgba(ImageOps.exif_transpose(image) if upright else image, largest)
    except UnidentifiedImageError:
        raise FileError(f"{name}: not an image in a known format.") from None
    except (FileError, OSError, ValueError, SyntaxError) as error:
        raise FileError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


@contextmanager
def _our_own_limit() -> Iterator[None]:
    """Pillow's own limit on pixels would refuse the 16K textures of scans."""
    theirs = Image.MAX_IMAGE_PIXELS
    Image.MAX_IMAGE_PIXELS = MOST_PIXELS // 2  # it warns above this, and refuses above twice this
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            yield
    except Image.DecompressionBombError:
        raise FileError(f"it has more than {MOST_PIXELS:,} pixels.") from None
    finally:
        Image.MAX_IMAGE_PIXELS = theirs


@cache
def _formats() -> list[str]:
    """All that Pillow reads, but for PostScript, which is a program that it would run."""
    Image.init()
    return [name for name in Image.ID if name != "EPS"]


def _rgba(image: Image.Image, largest: int) -> Array:
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip and not scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode == "F":  # which Pillow would take to run from 0 to 255
        raise FileError("An image of floating-point numbers must be an .hdr or .exr file.")
    image = image.convert("RGBA")
    image.thumbnail((largest, largest))
    return np.array(image)


def _from_array(array: Array) -> Array:
    channels = array[..., None] if array.ndim == 2 else array
    if channels.ndim != 3 or channels.shape[2] not in (1, 3, 4) or not channels.size:
        raise SceneError(
            f"A Texture's array must be (height, width) or (height, width, 3 or 4), "
            f"got {array.shape}."
        )
    if max(channels.shape) > LARGEST_TEXTURE:
        raise SceneError(f"A Texture's array can be {LARGEST_TEXTURE} a side, got {array.shape}.")
    kind, opaque = (np.uint8, 255) if array.dtype == np.uint8 else (np.float32, 1)
    if array.dtype.kind not in "biuf" or not 0 <= channels.min() <= channels.max() <= opaque:
        raise SceneError("A Texture's array must be of type uint8, or hold numbers from 0 to 1.")
    pixels: Array = np.full((*channels.shape[:2], 4), opaque, kind)
    pixels[..., : max(channels.shape[2], 3)] = channels
    return pixels
