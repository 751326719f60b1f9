"""An environment map: a photograph of all directions, as a scene's background and its light.

The path tracer samples the panorama itself. For the other renderers, `ambient` gives its irradiance
as a function of the normal, which is the diffuse part of image-based lighting.
"""

import math
import os
from dataclasses import KW_ONLY, InitVar, dataclass, field

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.maths.values import symbol
from enfilade.paths import locate, recording_reads
from enfilade.scene import checks
from enfilade.scene.color import as_light
from enfilade.scene.image_files import LARGEST_TEXTURE, read_image
from enfilade.scene.origins import made_from
from enfilade.scene.radiance_files import read_linear

SEEN = symbol("@environment", 3)  # what the picture shows in a direction
LINEAR_SUFFIXES = (".hdr", ".exr")


@dataclass(frozen=True, eq=False)
class Environment:
    """A latitude-longitude panorama: an .hdr or .exr file, another image, or an array of light.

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
        while max(pixels.shape) > LARGEST_TEXTURE:
            pixels = _shrunk(pixels, *(math.ceil(side / 2) for side in pixels.shape[:2]))
        pixels.flags.writeable = False
        object.__setattr__(self, "pixels", pixels)

    def turned_brightness(self) -> Array:
        shift = -round(self.rotation / 360 * self.pixels.shape[1])
        return np.roll(self.pixels @ np.full(3, 1 / 3, np.float32), shift, axis=1)

    def ambient(self, normal: Expr) -> Expr:
        """What white paper would show of it, from nine spherical harmonics.

        These are within a few percent for any sky (Ramamoorthi and Hanrahan, 2001).
        """
        # Bring it to 64×32, first repeating the pixels of one that is smaller.
        height, width, _ = self.pixels.shape
        enough = self.pixels.repeat(math.ceil(32 / height), 0).repeat(math.ceil(64 / width), 1)
        small = _shrunk(enough, 32, 64)
        directions = panorama_directions(32, 64, self.rotation).reshape(-1, 3)
        # Each pixel counts by its solid angle, which is less near the poles.
        areas = np.hypot(directions[:, :1], directions[:, 2:])
        light = small.reshape(-1, 3) * areas / areas.sum()
        # With c the cosine to the normal, 4 × max(c, 0) is 3/8 + 2c + 15/8 c² to the second degree.
        total = lift(3 / 8 * light.sum(axis=0))
        for i, along in enumerate(normal):
            total += along * (2 * directions[:, i] @ light)
            for j, across in enumerate(normal):
                total += along * across * (15 / 8 * (directions[:, i] * directions[:, j]) @ light)
        return maths.max(total, 0) * self.intensity


def panorama_directions(height: int, width: int, rotation: float = 0) -> Array:
    """(height, width, 3): the direction in which each pixel of a panorama is seen."""
    down = np.pi * (np.arange(height)[:, None] + 0.5) / height
    turn = 2 * np.pi * ((np.arange(width) + 0.5) / width - 0.5) - np.radians(rotation)
    parts = np.sin(down) * np.sin(turn), np.cos(down), -np.sin(down) * np.cos(turn)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)


def _shrunk(pixels: Array, height: int, width: int) -> Array:
    for axis, count in enumerate((height, width)):
        starts = np.arange(count) * pixels.shape[axis] // count
        sizes = np.diff(starts, append=pixels.shape[axis]).astype(np.float32)
        pixels = np.add.reduceat(pixels, starts, axis) / np.expand_dims(sizes, (1 - axis, 2))
    return pixels
