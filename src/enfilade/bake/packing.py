"""Baked light as textures, which `baked_light.wgsl` and `lightmap.wgsl` read.

An irradiance volume is rows of four 32-bit words. A node's row has its three planes, and the row of
its first region. A region has a row for each layer, with twelve bytes that share a scale.
"""

import numpy as np

from enfilade.arrays import Array
from enfilade.extract.baked_light import Grid


def packed(planes: Array, firsts: Array, functions: Array, is_known: Array) -> Array:
    """`functions` is (regions, layers, 4, 3), and `firsts` has each node's first region."""
    steps = np.rint(planes * (63, 63, 63, 8 * 63) + (63, 63, 63, 1023)).astype(np.uint32)
    words = (steps << np.array([0, 7, 14, 21], np.uint32)).sum(axis=2)
    nodes = np.column_stack([words, len(planes) + functions.shape[1] * firsts])

    # Scales are rounded up to a few values, so that neighbours share them and a page compresses.
    # For the same reason only six bits of each coefficient are used.
    largest = np.abs(functions).max(axis=(2, 3)).astype(float).clip(1e-30)
    scales = (2 ** (np.ceil(4 * np.log2(largest / 124)) / 4)).astype(np.float32)[..., None]
    coefficients = 4 * np.rint(functions.swapaxes(2, 3) / scales[..., None] / 4) + 128
    channels = np.ascontiguousarray(coefficients, np.uint8).view(np.uint32)[..., 0]
    words = np.concatenate([channels, scales.view(np.uint32)], axis=2)
    words[~is_known] = 0
    return np.concatenate([nodes, words.reshape(-1, 4)]).astype(np.uint32)


def uniform(grid: Grid, layers: int, function: Array) -> Array:
    """The rows of a volume that has one (4, 3) function everywhere."""
    planes, firsts = np.zeros((grid.node_count, 3, 4)), np.zeros(grid.node_count, int)
    return packed(planes, firsts, np.tile(function, (1, layers, 1, 1)), np.ones(1, bool))


def packed_lightmap(images: Array) -> Array:
    """From (layers, sides, rows, columns, 3) to one image of 16-bit floats, each above the next."""
    light = images.reshape(-1, *images.shape[-2:])
    exponent = np.ceil(np.log2(max(float(light.max()), 1e-30))) - 10
    texels = np.full((*light.shape[:2], 4), exponent + 128, np.float16)
    texels[..., :3] = light / 2**exponent
    # Errors of under 1% do not show, and a page compresses far better without the last four bits.
    texels.view(np.uint16)[..., :3] = (texels.view(np.uint16)[..., :3] + 8) & 0xFFF0
    return texels
