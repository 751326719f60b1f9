"""Image error metrics, to measure one picture against another: yours against ours, say.

Two pictures go in. Out come their mean absolute error, root mean square error and peak
signal-to-noise ratio (PSNR), and a heat map of where they differ.
"""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.io.picture import Picture, heat, read_pixels
from enfilade.scene import checks

Comparable: TypeAlias = Picture | str | os.PathLike[str]


@dataclass(frozen=True)
class Comparison:
    """How two pictures differ as displayed, in levels from 0 to 255 over all channels."""

    error: float  # the mean absolute difference
    rms: float
    worst: int
    difference: Picture  # black where they agree, pale yellow where they differ most

    @property
    def psnr(self) -> float:
        """Peak signal-to-noise ratio in decibels; infinite if the pictures are the same."""
        return 20 * math.log10(255 / self.rms) if self.rms else math.inf

    def __str__(self) -> str:
        return f"mean error {self.error:.2f}/255, worst {self.worst}/255, PSNR {self.psnr:.1f} dB"


def compare(first: Comparable, second: Comparable) -> Comparison:
    """Compare two pictures of one size. Each is a `Picture` or the name of a picture file."""
    display = next((p.display for p in (first, second) if isinstance(p, Picture)), "srgb")
    a, b = (_pixels(picture, display) for picture in (first, second))
    if a.shape != b.shape:
        sizes = " and ".join(f"{pixels.shape[1]}×{pixels.shape[0]}" for pixels in (a, b))
        raise SceneError(f"Cannot compare pictures of {sizes}. Render both at one size.")
    errors = np.abs(a.astype(np.float32) - b)
    # The scale never drops below 16 levels, so that rounding does not look like a fault.
    colors = heat(errors.max(axis=-1) / max(errors.max(), 16))
    rms = math.sqrt(np.mean(errors**2, dtype=float))
    mean, worst = float(errors.mean(dtype=float)), int(errors.max())
    return Comparison(mean, rms, worst, Picture(colors, "raw"))


def _pixels(picture: Comparable, display: str) -> Array:
    if isinstance(picture, Picture):
        return picture.pixels
    if not isinstance(picture, str | os.PathLike):
        raise SceneError(
            f"compare takes Pictures or file names, got {checks.shown(picture)}. "
            "Wrap an array of linear light as Picture(array)."
        )
    return read_pixels(Path(picture).expanduser(), display)
