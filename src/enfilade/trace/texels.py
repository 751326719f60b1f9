"""A scene's textures with their mipmaps, end to end, so that one shader can read any of them.

A rasteriser binds a few textures for each draw, but a ray may meet any material. So the texels are
pooled, with a directory of each mip level, and `textures.wgsl` filters them by hand.
"""

from collections.abc import Iterable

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
    chains: dict[bool, list[Array]] = {True: [], False: []}
    used = {True: 0, False: 0}
    directory = []
    for lookup in lookups:
        u, v = (WRAP_MODES.index(mode) for mode in lookup.texture.wrap)
        rows, modes = [], u | v << 2 | lookup.texture.smooth << 4
        for level in mipmaps(lookup):
            height, width = level.shape[:2]
            rows.append((used[lookup.color], width, height, modes))
            chains[lookup.color].append(level.reshape(-1, 4))
            used[lookup.color] += width * height
        if sum(used.values()) > MAX_TEXELS:
            raise SceneError(f"A scene's textures can have {MAX_TEXELS:,} texels in all.")
        directory += rows + rows[-1:] * (LEVELS - len(rows))
    return {
        "mip_levels": texture_of(np.array(directory, np.uint32)),
        "color_texels": _pages(chains[True], used[True], "rgba8unorm-srgb"),
        "number_texels": _pages(chains[False], used[False], "rgba8unorm"),
    }


def _pages(levels: list[Array], count: int, format: str) -> View:
    rows = -(-count // WIDTH)
    height = 1 << (rows // 256).bit_length()  # a power of two that needs at most 256 layers
    layers = max(-(-rows // height), 2)  # on Mesa's OpenGL driver a lone layer reads as zero
    padding = np.zeros((layers * height * WIDTH - count, 4), np.uint8)
    texels = np.concatenate([*levels, padding]).reshape(layers, height, WIDTH, 4)
    texture = Texture(format, "TEXTURE_BINDING|COPY_DST", (WIDTH, height, layers), data=(texels,))
    return View(texture, "2d-array")
