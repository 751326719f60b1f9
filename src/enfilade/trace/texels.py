"""A scene's textures with their mipmaps, end to end, so that one shader can read any of them.

A rasteriser binds a few textures for each draw, but a ray may meet any material. So the texels are
pooled, with a directory of each mip level, and `textures.wgsl` filters them by hand.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.gpu.descriptors import Texture, View
from enfilade.maths.expression import Expr, substitute, with_inputs
from enfilade.maths.values import symbol
from enfilade.scene.texture import WRAP_MODES, Lookup
from enfilade.shading.images import mipmaps
from enfilade.shading.rows import WIDTH, texture_of

LEVELS = 16  # rows for each texture; those past its last mipmap repeat that
MAX_TEXELS = 1 << 30


def with_footprints(value: Expr) -> Expr:
    """Give each texture lookup its coordinates one pixel away, too, to choose a mipmap by.

    A rasteriser has neighbouring pixels to compare with. A ray has its ray cone instead.
    """
    shifts = [
        {
            f"s.{name}": symbol(f"s.{name}", size) + symbol(f"s.{name}_d{axis}", size)
            for name, size in (("position", 3), ("local", 3), ("uv", 2), ("uv2", 2))
        }
        for axis in "xy"
    ]

    def widened(node: Expr) -> Expr | None:
        if node.op != "sample":
            return None
        nearby = [with_inputs(node.args[0], shift) for shift in shifts]
        return Expr("sample", (node.args[0], *nearby), 4, node.data)

    return substitute([value], widened)[0]


def pack_textures(lookups: Iterable[Lookup]) -> dict[str, View]:
    """The bindings of `textures.wgsl`. Colours are kept apart, for the GPU to decode their sRGB."""
    lookups = list(lookups)
    chains = list(map(mipmaps, lookups))
    sizes = [[level.shape[1::-1] for level in chain] for chain in chains]
    views = {"mip_levels": texture_of(directory_rows(lookups, sizes)[0])}
    for is_color, name in ((True, "color_texels"), (False, "number_texels")):
        own = (chain for x, chain in zip(lookups, chains, strict=True) if x.color == is_color)
        levels = [level.reshape(-1, 4) for chain in own for level in chain]
        views[name] = _pages(levels, "rgba8unorm-srgb" if is_color else "rgba8unorm")
    return views


def directory_rows(
    lookups: Sequence[Lookup], sizes: Sequence[Sequence[Sequence[int]]]
) -> tuple[Array, list[range]]:
    """From the width and height of each level of each texture. Also the texels of each."""
    used, directory, spans = {True: 0, False: 0}, [], []
    for lookup, levels in zip(lookups, sizes, strict=True):
        u, v = (WRAP_MODES.index(mode) for mode in lookup.texture.wrap)
        rows, modes = [], u | v << 2 | lookup.texture.smooth << 4
        for width, height in levels:
            rows.append((used[lookup.color], width, height, modes))
            used[lookup.color] += width * height
        if sum(used.values()) > MAX_TEXELS:
            raise SceneError(f"A scene's textures can have {MAX_TEXELS:,} texels in all.")
        directory += rows + rows[-1:] * (LEVELS - len(rows))
        spans.append(range(rows[0][0], used[lookup.color]))
    return np.array(directory, np.uint32), spans


def _pages(levels: list[Array], format: str) -> View:
    count = sum(map(len, levels))
    rows = -(-count // WIDTH)
    height = 1 << (rows // 256).bit_length()  # a power of two that needs at most 256 layers
    layers = max(-(-rows // height), 2)  # on Mesa's OpenGL driver a lone layer reads as zero
    padding = np.zeros((layers * height * WIDTH - count, 4), np.uint8)
    texels = np.concatenate([*levels, padding]).reshape(layers, height, WIDTH, 4)
    texture = Texture(format, "TEXTURE_BINDING|COPY_DST", (WIDTH, height, layers), data=(texels,))
    return View(texture, "2d-array")
