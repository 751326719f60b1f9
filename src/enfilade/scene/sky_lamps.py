"""Light extraction: a panorama's small, bright parts as directional lights.

`live` and `whitted` can shadow only a lamp, and a blurred or sampled reflection of a tiny sun is
speckled. So the panorama is clipped at a few times its mean, and what was above that is gathered
into regions by flood fill. The strongest that are small become suns of the same direction, width
and power. Together with what is left, they are the panorama again.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.scene.lights import SunLight
from enfilade.scene.panoramas import directions_of, resampled, solid_angles

MAX_SKY_LAMPS = 6
_GRID = (128, 256)  # of the cells that are gathered into regions
_BLOCK = 8  # cells a side
_MAX_REGIONS = 32
_CLIPPED = 4  # times the mean: what is left where a lamp was
_CONTRAST = 1.5  # times that level: the least that a lamp's brightest cell has above it
_CONTRAST_OF_GLOW = 8  # and the same for one that has no edge
_LEAST_SHARE = 0.02  # of the panorama's light
_WIDEST = np.radians(25)  # a lamp's angular radius
_FIREFLY = 32  # times the mean of what is left: the most that a rough reflection sees


@dataclass(frozen=True, eq=False)
class SkyLamp(SunLight):
    """A sun that stands for a part of a panorama, and so has an image there as well."""


class Extraction(NamedTuple):
    lamps: tuple[SkyLamp, ...]  # the strongest first
    cells: Array  # of the grid: whether each belongs to a lamp
    level: float  # at which those are clipped
    ceiling: float  # at which all else is, for reflections: points too faint to be lamps

    def remaining(self, brightness: Array) -> Array:
        """A panorama's brightness without the lamps."""
        is_lamp = _enlarged(self.cells, brightness.shape)
        return np.where(is_lamp, np.minimum(brightness, np.float32(self.level)), brightness)

    @staticmethod
    def of(pixels: Array, rotation: float) -> "Extraction":
        brightness = brightness_of(pixels)
        coarse, areas = resampled(brightness[..., None], *_GRID)[..., 0], solid_angles(*_GRID)
        total = float((coarse * areas).sum())

        # The mean is that of the clipped panorama, or a strong sun would raise it.
        level = np.inf
        for _ in range(16):
            level = _CLIPPED * float((coarse.clip(0, level) * areas).sum()) / (4 * np.pi)
        excess = resampled((brightness - np.float32(level)).clip(0)[..., None], *_GRID)[..., 0]

        regions = sorted(_regions(excess, level), key=lambda cells: -(excess * areas)[cells].sum())
        lamps: list[SkyLamp] = []
        taken = np.zeros(_GRID, bool)
        for cells in regions:
            if len(lamps) == MAX_SKY_LAMPS or (excess * areas)[cells].sum() < _LEAST_SHARE * total:
                break
            if _is_faint_glow(excess[cells], level):
                continue
            lamp = _lamp(pixels, brightness, cells, level, rotation)
            if lamp and not any(_surrounds(lamp, other) for other in lamps):
                lamps.append(lamp)
                taken |= cells
        left = total - float((excess * areas)[taken].sum())
        return Extraction(tuple(lamps), taken, level, max(_FIREFLY * left / (4 * np.pi), level))


def brightness_of(pixels: Array) -> Array:
    return np.asarray(pixels @ np.full(3, 1 / 3, np.float32))


def _enlarged(cells: Array, shape: tuple[int, ...]) -> Array:
    """For each pixel, the cell in which its middle is."""
    rows, columns = (
        (2 * np.arange(n) + 1) * m // (2 * n) for n, m in zip(shape, _GRID, strict=True)
    )
    return np.asarray(cells[rows][:, columns])


def _regions(excess: Array, level: float) -> Iterator[Array]:
    """Connected sets of cells, each grown from a peak, down to a fiftieth of its height."""
    excess, areas = excess.copy(), solid_angles(*_GRID)
    for _ in range(_MAX_REGIONS):
        # Start from the block with the most light, so that a window comes before many sparks.
        peaks = np.where(excess > _CONTRAST * level, excess, 0)
        blocks = (peaks * areas).reshape(-1, _BLOCK, _GRID[1] // _BLOCK, _BLOCK).sum(axis=(1, 3))
        if not blocks.any():
            return
        peaks *= (blocks == blocks.max()).repeat(_BLOCK, 0).repeat(_BLOCK, 1)
        region, is_bright = peaks == peaks.max(), excess > peaks.max() / 50
        region.flat[np.flatnonzero(region)[1:]] = False
        # Two steps at a time cross the bars of a window.
        while (grown := _dilated(_dilated(region)) & is_bright).sum() > region.sum():
            region = grown
        region = _dilated(region) & (excess > 0)
        excess[region] = 0
        yield region


def _is_faint_glow(excess: Array, level: float) -> bool:
    """Most of a window is about as bright as its peak. Most of a glow is far dimmer."""
    return bool(
        excess.max() < _CONTRAST_OF_GLOW * level and np.median(excess) < 0.45 * excess.max()
    )


def _dilated(cells: Array) -> Array:
    """With their eight neighbours. Longitude wraps round."""
    wide = np.pad(cells | np.roll(cells, 1, axis=1) | np.roll(cells, -1, axis=1), ((1, 1), (0, 0)))
    return np.asarray(wide[:-2] | wide[1:-1] | wide[2:])


def _lamp(
    pixels: Array, brightness: Array, cells: Array, level: float, rotation: float
) -> SkyLamp | None:
    """The sun that sends what these cells have above the level, unless they are too wide."""
    shape = brightness.shape
    rows, columns = np.nonzero(_enlarged(cells, shape) & (brightness > level))
    if not len(rows):
        return None
    shares = (1 - level / brightness[rows, columns]) * solid_angles(*shape)[rows, 0] / np.pi
    light = pixels[rows, columns] * shares[:, None]
    directions, weights = directions_of(rows, columns, shape, rotation), light.sum(axis=1)
    mean = np.average(directions, axis=0, weights=weights)

    # Half of a disk's light is within 1/√2 of its radius. A halo does not sway that, as it would a
    # variance. Bilinear filtering makes each pixel about 0.8 of its height wide.
    angles = np.arccos((directions @ unit(mean)).clip(-1, 1))
    order = np.argsort(angles)
    median = angles[order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]]
    radius = float(np.hypot(np.sqrt(2) * median, 0.8 * np.pi / shape[0]))
    if radius > _WIDEST:
        return None
    return SkyLamp(-unit(mean), light.sum(axis=0) * length(mean), spread=np.degrees(2 * radius))


def _surrounds(halo: SkyLamp, lamp: SkyLamp) -> bool:
    """Whether one is only the glow round the other."""
    cosine = np.dot(halo.direction, lamp.direction)  # type: ignore[arg-type]
    return bool(cosine > np.cos(np.radians(float(halo.spread)) / 2))
