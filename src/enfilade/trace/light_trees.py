"""Two hierarchies by which the path tracer samples a light in logarithmic time.

`light_tree` builds a light BVH from the lights' bounding spheres and powers, for `light_tree.wgsl`.
`sky_pyramid` builds a pyramid of sums from the environment's brightness, for the hierarchical
warping in `sky_sampling.wgsl`. Both return rows of four numbers.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from enfilade.arrays import Array, length
from enfilade.maths.expression import Expr
from enfilade.maths.tape import evaluate
from enfilade.scene.environment import Environment
from enfilade.scene.panoramas import panorama_directions, resampled, solid_angles

SKY_SIDE = 256


def light_tree(centers: Array, radii: Array, powers: Array) -> tuple[Array, Array]:
    """A full binary tree over some spheres: its rows, and the sphere in each leaf, or −1.

    Node n has children 2n and 2n + 1, and three rows: for each child a centre and a squared
    radius, and then their two powers.
    """
    levels = max(len(centers) - 1, 0).bit_length()
    leaves = np.append(np.arange(len(centers)), np.full((1 << levels) - len(centers), -1))
    # Split each node at the median of its longest axis, by sorting. The empty leaves go last.
    for level in range(levels):
        groups = leaves.reshape(1 << level, -1)
        points = np.where(groups[..., None] < 0, centers[groups[:, :1]], centers[groups])
        axes = np.ptp(points, axis=1).argmax(axis=1)
        keys = np.where(groups < 0, np.inf, points[np.arange(len(groups)), :, axes])
        leaves = np.take_along_axis(groups, keys.argsort(axis=1, kind="stable"), axis=1).ravel()

    # A node's centre and squared radius are means over its lights, weighted by their power.
    rows = np.zeros((1 << levels, 3, 4))
    for level in range(1, levels + 1):
        groups = leaves.reshape(1 << level, -1)
        weights = np.where(groups < 0, 0, powers[groups]).astype(float)
        total = weights.sum(axis=1)
        weights /= np.maximum(total, 1e-300)[:, None]
        middles = np.einsum("gl,gli->gi", weights, centers[groups])
        farthest = length(centers[groups] - middles[:, None]) + radii[groups]
        radii2 = (weights * farthest**2).sum(axis=1)
        nodes = rows[1 << (level - 1) : 1 << level]
        nodes[:, :2] = np.column_stack([middles, radii2 + 1e-12]).reshape(-1, 2, 4)
        nodes[:, 2, :2] = (total / max(powers.sum(), 1e-300)).reshape(-1, 2)
    return rows.reshape(-1, 4), leaves


def sky_pyramid(sky: Expr, environment: Environment | None, values: Mapping[str, Any]) -> Array:
    """For a latitude-longitude grid: a row with its total, then each level's cells as quarters."""
    if environment:
        brightness = _in_cells(environment.turned_brightness())
        brightness *= evaluate(sky, {**values, "@environment": (1, 1, 1)}).max()
    else:
        directions = panorama_directions(2 * SKY_SIDE, 2 * SKY_SIDE)
        light = evaluate(sky, {**values, "@direction": directions})
        fine = np.nan_to_num(light, posinf=0).clip(0).mean(axis=-1)
        brightness = fine.reshape(SKY_SIDE, 2, SKY_SIDE, 2).mean(axis=(1, 3))
    brightness += 1e-30

    # MIS compensation (Karlík et al., 2019): BSDF samples find an even sky well, so aim at what
    # stands out from it.
    areas = solid_angles(SKY_SIDE, SKY_SIDE)
    mean = (brightness * areas).sum() / (4 * np.pi)
    cells = ((brightness - 0.9 * mean).clip(0) + 0.01 * mean) * areas
    fractions, exponents = np.frexp(cells)  # four bits are enough, and pack small in a page
    cells = np.ldexp(np.round(16 * fractions) / 16, exponents)
    total = cells.sum()
    cells, levels = cells / cells.sum(), []
    while len(cells) > 1:
        half = len(cells) // 2
        levels.append(cells.reshape(half, 2, half, 2).swapaxes(1, 2).reshape(-1, 4))
        cells = levels[-1].sum(axis=1).reshape(half, half)
    return np.vstack([np.full(4, total), *levels[::-1]])


def _in_cells(panorama: Array) -> Array:
    """The mean of a latitude-longitude image over each cell of that grid."""
    # Bilinear filtering spreads each pixel's light over its neighbours.
    rows = np.pad(panorama, ((1, 1), (0, 0)), "edge")
    panorama = 0.5 * panorama + 0.25 * (rows[:-2] + rows[2:])
    panorama = 0.5 * panorama + 0.25 * (np.roll(panorama, 1, 1) + np.roll(panorama, -1, 1))
    return resampled(panorama[..., None], SKY_SIDE, SKY_SIDE)[..., 0].astype(float)
