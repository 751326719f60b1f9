"""Image error metrics, to measure one picture against another: yours against ours, say.

Two pictures go in. Out come their mean absolute error, root mean square error and peak
signal-to-noise ratio (PSNR), the pixel at which they differ most, and a heat map.
"""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.io.picture import Picture, heat, read_picture
from enfilade.scene import checks
from enfilade.scene.color import DISPLAYS

Comparable: TypeAlias = Picture | str | os.PathLike[str]


@dataclass(frozen=True)
class Comparison:
    """How two pictures differ as displayed, in levels from 0 to 255 over all channels."""

    error: float  # the mean absolute difference
    rms: float
    worst: int
    difference: Picture  # black where they agree, pale yellow where they differ most
    worst_at: tuple[int, int] = (0, 0)  # x and y from the top left, as `explain` takes them
    # The largest difference in linear values, if both have those: unlike levels, they do not clip.
    worst_linear: float | None = None

    @property
    def psnr(self) -> float:
        """Peak signal-to-noise ratio in decibels; infinite if the pictures are the same."""
        return 20 * math.log10(255 / self.rms) if self.rms else math.inf

    def __str__(self) -> str:
        return f"mean error {self.error:.2f}/255, worst {self.worst}/255, PSNR {self.psnr:.1f} dB"


def compare(first: Comparable, second: Comparable, *, display: str | None = None) -> Comparison:
    """Compare two pictures of one size. Each is a `Picture` or the name of a picture file.

    A file of linear light is seen through `display`: by default the other picture's, or "srgb".
    """
    checks.optional(checks.one_of(*DISPLAYS))(display, "display")
    own = (picture.display for picture in (first, second) if isinstance(picture, Picture))
    display = display or next(own, "srgb")
    pictures = [_opened(picture, display) for picture in (first, second)]
    a, b = (each.pixels if isinstance(each, Picture) else each for each in pictures)
    if a.shape != b.shape:
        sizes = " and ".join(f"{pixels.shape[1]}×{pixels.shape[0]}" for pixels in (a, b))
        raise SceneError(f"Cannot compare pictures of {sizes}. Render both at one size.")
    errors = np.abs(a.astype(np.float32) - b)
    # The scale never drops below 16 levels, so that rounding does not look like a fault.
    colors = heat(errors.max(axis=-1) / max(errors.max(), 16))
    rms = math.sqrt(np.mean(errors**2, dtype=float))
    mean, worst = float(errors.mean(dtype=float)), int(errors.max())

    # Where all the levels agree, the linear values may still not.
    lights = [each.linear for each in pictures if isinstance(each, Picture)]
    gaps = _gaps(*lights) if len(lights) == 2 else None
    ranked = errors if worst or gaps is None else gaps
    y, x, _ = map(int, np.unravel_index(ranked.argmax(), ranked.shape))
    worst_linear = None if gaps is None else float(gaps.max())
    return Comparison(mean, rms, worst, Picture(colors, "raw"), (x, y), worst_linear)


def _gaps(a: Array, b: Array) -> Array:
    """Two infinite depths agree, and NaN is infinitely far from everything."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.where(a == b, 0, np.nan_to_num(np.abs(a - b), nan=np.inf, posinf=np.inf))


def _opened(picture: Comparable, display: str) -> Picture | Array:
    if isinstance(picture, Picture):
        return picture
    if not isinstance(picture, str | os.PathLike):
        raise SceneError(
            f"compare takes Pictures or file names, got {checks.shown(picture)}. "
            "Wrap an array of linear light as Picture(array)."
        )
    return read_picture(Path(picture).expanduser(), display)
