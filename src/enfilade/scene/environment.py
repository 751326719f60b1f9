"""An environment map: a photograph of all directions, as a scene's background and its light.

The path tracer samples the panorama itself. For the other renderers it is taken apart: its small,
bright parts become lamps (`sky_lamps`), and the rest becomes ambient light (`irradiance`).
"""

import math
import os
from dataclasses import KW_ONLY, InitVar, dataclass, field, replace

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.maths.values import symbol
from enfilade.paths import locate, recording_reads
from enfilade.scene import checks
from enfilade.scene.color import as_light
from enfilade.scene.image_files import LARGEST_TEXTURE, read_image
from enfilade.scene.irradiance import WIDTH_PER_RADIUS, Irradiance, Patch
from enfilade.scene.origins import made_from
from enfilade.scene.panoramas import halved
from enfilade.scene.radiance_files import LINEAR_SUFFIXES, read_linear
from enfilade.scene.sky_lamps import Extraction, SkyLamp, brightness_of

SEEN = symbol("@environment", 3)  # what the picture shows in a direction
BLURRED = symbol("@blurred_environment", 3)  # and the same without its bright parts
_WIDE_LAMP = 2  # degrees


@dataclass(frozen=True, eq=False)
class Environment:
    """A latitude-longitude panorama: an .hdr, .exr or .pfm file, another image, or an array.

    Its middle is to the north (−z), until `rotation` turns it about y by so many degrees.
    """

    image: InitVar[str | os.PathLike[str] | Array]
    _: KW_ONLY
    intensity: Scalar = 1.0
    rotation: float = 0.0
    pixels: Array = field(init=False, repr=False)  # float32 (height, width, 3)

    def __post_init__(self, image: str | os.PathLike[str] | Array) -> None:
        angle = checks.Numbers("a plain number of degrees", fixed=True)
        checks.validate(self, intensity=checks.not_negative, rotation=angle)
        if isinstance(image, str | os.PathLike):
            path = locate(image)
            with recording_reads() as reads:
                if path.suffix.lower() in LINEAR_SUFFIXES:
                    image = read_linear(path)
                else:
                    image = read_image(image, upright=True).srgb[..., :3]
            made_from(self, reads)
        is_numbers = isinstance(image, np.ndarray) and image.dtype.kind in "iuf" and image.size
        if not is_numbers or image.shape[2:] != (3,):
            raise SceneError(
                "Environment takes a file name or a (height, width, 3) array of numbers, "
                f"got {checks.shown(getattr(image, 'shape', image))}."
            )
        image = as_light(image)
        # Real panoramas have a few negative pixels, and 16-bit ones may have an infinite sun.
        pixels = np.nan_to_num(image.astype(np.float32), copy=False, posinf=65504).clip(0, 1e30)
        pixels += 0  # −0 becomes 0: `cpu/` reads 16-bit floats as having no sign
        while max(pixels.shape) > LARGEST_TEXTURE:
            pixels = halved(pixels)
        pixels.flags.writeable = False
        object.__setattr__(self, "pixels", pixels)

    def turned_brightness(self) -> Array:
        shift = -round(self.rotation / 360 * self.pixels.shape[1])
        return np.roll(brightness_of(self.pixels), shift, axis=1)

    @property
    def lamps(self) -> tuple[SkyLamp, ...]:
        """Its small, bright parts, as suns."""
        return tuple(replace(lamp, intensity=self.intensity) for lamp in self._extraction.lamps)

    def ambient_without_lamps(self, normal: Expr) -> Expr:
        """What white paper would show of it, but for what it gets from those."""
        light = self._irradiance(normal)
        # A renderer shades by a lamp's middle. A wide one also reaches a little way round a ball.
        for lamp in (lamp for lamp in self._extraction.lamps if lamp.spread > _WIDE_LAMP):
            width = WIDTH_PER_RADIUS * math.radians(lamp.spread) / 2
            light += lamp.color * Patch(np.array(lamp.direction), width).overhang(normal)
        return light * self.intensity

    def ambient(self, normal: Expr) -> Expr:
        """What white paper would show of all of it."""
        light = self.ambient_without_lamps(normal)
        for lamp in self.lamps:
            light += (
                lift(lamp.color) * maths.max(-maths.dot(normal, lamp.direction), 0) * self.intensity
            )
        return light

    def pixels_without_lamps(self) -> Array:
        if not self._extraction.lamps:
            return self.pixels
        brightness = brightness_of(self.pixels)
        left = self._extraction.remaining(brightness) / np.maximum(brightness, 1e-30)
        return self.pixels * left[..., None]

    def blurred_brightness(self) -> Array:
        """Of each pixel, as a blurred reflection sees it: without the lamps, or any other spark."""
        extraction = self._extraction
        return extraction.remaining(brightness_of(self.pixels)).clip(0, extraction.ceiling)

    @cached_property
    def has_bright_parts(self) -> bool:
        extraction = self._extraction
        return bool(extraction.lamps) or brightness_of(self.pixels).max() > extraction.ceiling

    @cached_property
    def _extraction(self) -> Extraction:
        return Extraction.of(self.pixels, self.rotation)

    @cached_property
    def _irradiance(self) -> Irradiance:
        return Irradiance.of(self.pixels_without_lamps(), self.rotation)
