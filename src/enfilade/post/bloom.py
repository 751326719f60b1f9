"""Bloom: the glow round bright things, which a lens or an eye makes by scattering some light.

A share of every pixel's light is spread by a sum of blurs, each twice as wide as the last, so that
the glow falls off about as the square of the distance. They come from an image pyramid (after Jorge
Jimenez, 2014): the picture is halved again and again, and the levels are added up on the way back.
There is no threshold, so no light is made or lost, and nothing pops as it brightens.

The pyramid's levels are squares of fixed sizes, across which the picture's longer side lies. So the
glow looks the same at any resolution.
"""

from enfilade.gpu.shaders import constants, wgsl
from enfilade.maths.expression import lift
from enfilade.post.passes import ImagePass, Look

_SIDES = (128, 64, 32, 16, 8)  # of the levels, in texels


def bloom(scene: Look) -> list[ImagePass]:
    share = lift(scene.bloom)
    if share.is_constant and float(share) == 0:
        return []

    finest, *coarser = _SIDES
    passes = [_level(wgsl("post/bloom_reduce"), finest, f"level{finest}", color="color")]
    for side in coarser:
        passes.append(
            _level(wgsl("post/bloom_down"), side, f"level{side}", FINER=passes[-1].writes)
        )
    for count, side in enumerate(_SIDES[-2::-1], start=2):
        up = wgsl("post/bloom_up") + constants(SHARE=1 / count)
        passes.append(
            _level(up, side, f"mean{side}", COARSER=passes[-1].writes, OWN=f"level{side}")
        )
    # One more step, with nothing to add, hides the grid from the last, bilinear lookup.
    up, mean = wgsl("post/bloom_up") + constants(SHARE=0.0), passes[-1].writes
    passes.append(_level(up, 2 * finest, "glow", COARSER=mean, OWN=mean))
    return [*passes, ImagePass(wgsl("post/bloom"), {"share": share}, ("color", "glow"))]


def _level(code: str, side: int, writes: str, **reads: str) -> ImagePass:
    """`reads` says which image each name in the code stands for."""
    for placeholder, name in reads.items():
        code = code.replace(f"sample_{placeholder}", f"sample_{name}")
    names = tuple(dict.fromkeys(reads.values()))
    return ImagePass(code + constants(SIDE=float(side)), {}, names, writes, side=side)
