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
    """For a grid of equal cells: a row with its total, then each level's cells as quarters."""
    if environment:
        brightness = _in_equal_cells(environment.turned_brightness())
        brightness *= evaluate(sky, {**values, "@environment": (1, 1, 1)}).max()
    else:
        light = evaluate(sky, {**values, "@direction": _sky_directions(2 * SKY_SIDE)})
        fine = np.nan_to_num(light, posinf=0).clip(0).mean(axis=-1)
        brightness = fine.reshape(SKY_SIDE, 2, SKY_SIDE, 2).mean(axis=(1, 3))
    brightness += 1e-30

    # MIS compensation (Karlík et al., 2019): BSDF samples find an even sky well, so aim at what
    # stands out from it.
    cells = (brightness - 0.9 * brightness.mean()).clip(0) + 0.01 * brightness.mean()
    total = 4 * np.pi * cells.mean()
    cells, levels = cells / cells.sum(), []
    while len(cells) > 1:
        half = len(cells) // 2
        levels.append(cells.reshape(half, 2, half, 2).swapaxes(1, 2).reshape(-1, 4))
        cells = levels[-1].sum(axis=1).reshape(half, half)
    return np.vstack([np.full(4, total), *levels[::-1]])


def _sky_directions(side: int) -> Array:
    """(side, side, 3): the middles of equal cells. Rows go down from +y; columns start at +z."""
    steps = (np.arange(side) + 0.5) / side
    y, angle = np.meshgrid(1 - 2 * steps, 2 * np.pi * (steps - 0.5), indexing="ij")
    ring = np.sqrt(1 - y * y)
    return np.stack([ring * np.sin(angle), y, -ring * np.cos(angle)], -1)


def _in_equal_cells(panorama: Array) -> Array:
    """The mean of a latitude-longitude image over each cell of that grid."""
    edges = np.linspace(0, 1, SKY_SIDE + 1)
    rows = (1 - np.cos(np.linspace(0, np.pi, len(panorama) + 1))) / 2
    columns = np.linspace(0, 1, panorama.shape[1] + 1)
    for old in (rows, columns):
        # Bilinear filtering spreads each pixel's light over its neighbours.
        panorama = 0.5 * panorama + 0.25 * (np.roll(panorama, 1, 0) + np.roll(panorama, -1, 0))
        overlaps = np.minimum(edges[1:, None], old[1:]) - np.maximum(edges[:-1, None], old[:-1])
        panorama = (overlaps.clip(0).astype(np.float32) @ panorama).T * SKY_SIDE
    return panorama.astype(float)
