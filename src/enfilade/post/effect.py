"""The user's screen effect as an image pass: an expression that gives each pixel a new colour.

What it reads of other pixels becomes lookups in the picture and its guides, and the farthest of
those gives the pass its radius.
"""

import numpy as np

from enfilade.gpu.shaders import wgsl
from enfilade.maths.expression import Expr
from enfilade.maths.lowering import literal
from enfilade.post.passes import ImagePass, Look
from enfilade.scene.effects import PIXEL, guides_of, lookups_in

MAX_RADIUS = 512  # pixels, by which the tiles of a large picture overlap
_LOADS = {"color": "color_at({})", "depth": "load_depth({}).x", "normal": "load_normal({}).xyz"}


def screen_effect(scene: Look) -> list[ImagePass]:
    if scene.effect is None:
        return []
    reads = ("color", "direction", *guides_of(scene.effect))
    if not (lookups := lookups_in(scene.effect)):
        return [ImagePass(wgsl("post/effect"), {"effect": scene.effect}, reads)]

    expressions, names = {"effect": scene.effect}, {PIXEL.color.data.name: "color_at(pixel.index)"}
    for number, (name, (image, offset)) in enumerate(lookups.items()):
        place = literal(tuple(offset.data)) if offset.is_constant else f"offset{number}(pixel)"
        if not offset.is_constant:
            expressions[f"offset{number}"] = offset
        is_between = image == "color" and not (offset.is_constant and (offset.data % 1 == 0).all())
        nearest = _LOADS[image].format(f"nearest(pixel, {place})")
        names[name] = f"color_between(pixel, {place})" if is_between else nearest
    radius = max(_reach(offset) for _, offset in lookups.values())
    code = wgsl("post/effect_with_neighbours")
    return [ImagePass(code, expressions, reads, radius=radius, names=names)]


def _reach(offset: Expr) -> int:
    farthest = np.ceil(np.abs(offset.data).max()) if offset.is_constant else MAX_RADIUS
    return int(np.clip(farthest, 1, MAX_RADIUS))
