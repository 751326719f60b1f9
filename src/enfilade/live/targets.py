"""The render targets of a frame, which the programs of all a scene's spaces share.

They are the picture, its depth and stencil, and a pool of transient attachments for the render
graph. Light is kept linear, in 16-bit floats.
"""

from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakValueDictionary

from enfilade.gpu.descriptors import Json, Texture, View
from enfilade.scene.image_files import LARGEST_TEXTURE

LIGHT_FORMAT = "rgba16float"
DEPTH_FORMAT = "depth24plus-stencil8"
SHADOW_FORMAT = "depth32float"
TAG_FORMAT = "r16float"  # for the number of an item
DRAWN_AND_READ = "RENDER_ATTACHMENT|TEXTURE_BINDING"


@dataclass(frozen=True, eq=False)
class RenderTargets:
    samples: int  # 4 for multisampled edges, or 1 for the centre of each pixel
    is_low_quality: bool  # whether maps that are drawn for every frame are kept small
    picture: View  # the linear light that a frame leaves behind
    color: View  # what is drawn to: the picture itself, or samples that are resolved into it
    depth: View
    outline_depths: View
    picture_copy: View  # a copy of the picture so far, for a screen effect to read
    other_spaces: View  # and another, without the samples that are that effect's own
    largest_map: int = LARGEST_TEXTURE  # texels a side, of textures and of shadow maps
    largest_drawn: int = LARGEST_TEXTURE  # and of a probe's faces, and a `Drawn` texture
    is_transparent: bool = False  # whether the picture has no background, and coverage in alpha
    pool: WeakValueDictionary[Any, View] = field(default_factory=WeakValueDictionary)

    @staticmethod
    def of(samples: int, *, is_low_quality: bool = False) -> "RenderTargets":
        picture = View(Texture(LIGHT_FORMAT, f"{DRAWN_AND_READ}|COPY_SRC|COPY_DST", None))
        color = _attachment(LIGHT_FORMAT, None, samples) if samples > 1 else picture
        depth = _attachment(DEPTH_FORMAT, None, samples)
        outlines = _attachment(SHADOW_FORMAT, None)
        copy, others = View(replace(picture.texture)), View(replace(picture.texture))
        return RenderTargets(samples, is_low_quality, picture, color, depth, outlines, copy, others)

    def pooled(
        self, format: str, side: int | None, samples: int, slot: int | str, mips: int = 1
    ) -> View:
        """The same attachment for the same arguments, for as long as any program has it."""
        key = format, side, samples, slot, mips
        return self.pool.setdefault(key, _attachment(format, side, samples, mips))


def stencil_state(depth_test: str, *, writes_depth: bool, stencil_op: str = "keep") -> Json:
    """For a pipeline that draws only where the stencil holds the pass's reference."""
    stencil = {"compare": "equal", "pass_op": stencil_op}
    depth: Json = {"depth_write_enabled": writes_depth, "depth_compare": depth_test}
    # While a shader that can discard may write the stencil, Mesa shades even its hidden fragments.
    depth |= {"stencil_write_mask": 0 if stencil_op == "keep" else 0xFF}
    return {"format": DEPTH_FORMAT, **depth, "stencil_front": stencil, "stencil_back": stencil}


def _attachment(format: str, side: int | None, samples: int = 1, mips: int = 1) -> View:
    # Mesa's OpenGL driver resolves a multisampled texture to zeros if it could also be bound.
    usage = "RENDER_ATTACHMENT" if samples > 1 or format == DEPTH_FORMAT else DRAWN_AND_READ
    return View(Texture(format, usage, (side, side, 1) if side else None, mips, samples))
