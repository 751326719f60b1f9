"""Decoding image files with Pillow, or as KTX2: a file goes in, and 8-bit RGBA pixels come out.

An image that is too large for a texture is shrunk. Its colour profile is returned beside it and is
not applied, because a map of normals or roughness holds numbers that are not colours.
"""

import math
import os
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from enfilade.arrays import Array
from enfilade.errors import FileError, ModelWarning, SceneError
from enfilade.paths import locate, opening
from enfilade.scene import checks
from enfilade.scene.color_profiles import Profile, icc_to_srgb, profile_of, to_srgb
from enfilade.scene.ktx2_files import SIGNATURE, ktx2_size, read_ktx2

LARGEST_TEXTURE = 8192  # pixels a side; the most that every WebGPU device accepts
MAX_PIXELS = 16384**2  # in a file, before it is shrunk
_HEADER_BYTES = 4096


class Decoded(NamedTuple):
    """The numbers in a file, and what they mean if they are colours."""

    pixels: Array  # uint8 (height, width, 4)
    profile: Profile | None = None

    @property
    def srgb(self) -> Array:
        return to_srgb(self.pixels, self.profile)


def read_image(
    source: str | os.PathLike[str] | bytes | Image.Image,
    *,
    upright: bool = False,
    largest: int = LARGEST_TEXTURE,
    use_profile: bool = True,
) -> Decoded:
    """An image, shrunk to `largest` a side. `upright` obeys a photograph's EXIF orientation."""
    if isinstance(source, Image.Image):
        return _decoded(source, profile_of(source), largest, "An image")
    if not isinstance(source, str | os.PathLike | bytes):
        raise SceneError(
            f"Texture takes a file name, a Pillow image or an array, got {checks.shown(source)}."
        )
    name = "an embedded image" if isinstance(source, bytes) else os.fspath(source)
    stored = source if isinstance(source, bytes) else opening(locate(source))
    try:
        with _opened(stored) as file, _pixel_limit():
            header = file.read(_HEADER_BYTES)
            if header.startswith(SIGNATURE):
                pixels = read_ktx2(header + file.read(), largest)
                return _decoded(Image.fromarray(pixels), None, largest, name)
            image: Image.Image = Image.open(file, formats=_formats())
            profile = profile_of(image, header) if use_profile else None
            image.draft(None, (largest, largest))  # a JPEG can then be decoded smaller
            if upright:
                ImageOps.exif_transpose(image, in_place=True)
            return _decoded(image, profile, largest, name)
    except UnidentifiedImageError:
        raise FileError(f"{name}: not an image in a known format.") from None
    except (FileError, OSError, ValueError, SyntaxError) as error:
        raise FileError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


def pixels_promised(image: Path | bytes) -> int:
    """How many pixels decoding an image would give, by its header. 0 if it would be refused."""
    with suppress(OSError, ValueError), _opened(image) as file:
        if (header := file.read(_HEADER_BYTES)).startswith(SIGNATURE):
            count = math.prod(ktx2_size(header))
            return count if count <= MAX_PIXELS else 0
        with inspecting(file) as opened:
            return math.prod(opened.size) if opened else 0
    return 0


def _opened(image: Path | bytes) -> IO[bytes]:
    return image.open("rb") if isinstance(image, Path) else BytesIO(image)


@contextmanager
def inspecting(
    path: Path | IO[bytes], formats: Collection[str] = ()
) -> Iterator[Image.Image | None]:
    """An image's size, format and metadata without its pixels; None for any other file."""
    try:
        with _pixel_limit(), warnings.catch_warnings(action="ignore"):
            image = Image.open(path, formats=[f for f in _formats() if not formats or f in formats])
    except (FileError, OSError, ValueError, SyntaxError):
        yield None
    else:
        with image:
            yield image


@contextmanager
def _pixel_limit() -> Iterator[None]:
    """Pillow's own limit on pixels would refuse the 16K textures of scans."""
    previous = Image.MAX_IMAGE_PIXELS
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # it warns above this, and refuses above twice this
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            yield
    except Image.DecompressionBombError:
        raise FileError(f"it has more than {MAX_PIXELS:,} pixels.") from None
    finally:
        Image.MAX_IMAGE_PIXELS = previous


@cache
def _formats() -> list[str]:
    """All that Pillow reads, but for PostScript, which is a program that it would run."""
    Image.init()
    return [name for name in Image.ID if name != "EPS"]


def _decoded(image: Image.Image, profile: Profile | None, largest: int, name: str) -> Decoded:
    if image.mode.startswith("I"):  # deep greys, which Pillow would clip and not scale
        levels = np.asarray(image)
        is_bytes = image.mode == "I" and image.format != "PPM" and levels.max() <= 255
        image = Image.fromarray((levels >> (0 if is_bytes else 8)).clip(0, 255).astype(np.uint8))
    if image.mode == "F":  # which Pillow would take to run from 0 to 255
        raise FileError("An image of floating-point numbers must be an .hdr, .exr or .pfm file.")
    image.load()
    try:
        if image.mode == "CMYK" and isinstance(profile, bytes):  # inks have no other meaning
            image, profile = icc_to_srgb(image, profile), None
        elif image.mode == "LAB":  # which Pillow itself converts to sRGB
            profile = None
        to_srgb(np.zeros((1, 1, 4), np.uint8), profile)
    except ValueError:
        notice = f"{name}: its colour profile is damaged, so it is taken to be sRGB."
        warnings.warn(notice, ModelWarning, stacklevel=2)
        profile = None
    image = image.convert("RGBA")
    image.thumbnail((largest, largest))
    return Decoded(np.array(image), profile)
