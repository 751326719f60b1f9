"""Order-independent transparency by depth peeling (Cass Everitt, 2001).

A depth-only pass finds the nearest see-through surface at each pixel, the next pass the nearest
behind that, and so on. Then the layers are shaded and blended from the back to the front. Each
takes the fragments that are nearer in depth to it than to any other (`wgsl/layers.wgsl`). So every
fragment is drawn just once, with its own multisampled edges, and the last layer takes all the rest.

A transmissive material must read what is behind it. So the picture is copied to a *backdrop* before
each layer, which lets glass show through glass. For refraction, the back faces of the layer's
solids are drawn as well, into a picture of their own.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

import numpy as np

from enfilade.gpu import descriptors as d
from enfilade.gpu.shaders import constants, shader, wgsl
from enfilade.live.ordering import MAX_LAYERS
from enfilade.live.passes import SMOOTH
from enfilade.live.program import ViewDraw, ViewPass
from enfilade.live.targets import LIGHT_FORMAT, SHADOW_FORMAT, TAG_FORMAT, RenderTargets

INTERACTIVE_LAYERS = 4  # for a slow player while it moves, and for probes and faint mirrors
BACKDROP_MIPS = 9
_Draws: TypeAlias = Callable[[d.Bindings, bool], ViewDraw]

# A flag for each layer, set once it is found. A pass may not both read and write one buffer, so
# they take turns in two.
_FLAGS = [d.Buffer("STORAGE", 256 * MAX_LAYERS // 2) for _ in range(2)]
_FOUND = [d.Slice(_FLAGS[n % 2], 256 * (n // 2), 4) for n in range(MAX_LAYERS)]
_FIRST_LAYER = d.Buffer.of(np.array([2], np.uint32), "STORAGE")  # as in layer_found.wgsl


@dataclass(frozen=True, eq=False)
class Peeling:
    """The see-through things of one view, and where to draw them."""

    targets: RenderTargets
    onto: ViewPass  # its attachments hold the opaque things, and its draws begin each pass
    peel: _Draws  # their depths; True if each must also leave its item's tag
    back_faces: _Draws | None  # of the closed solids, if any; True if there are several layers
    # A layer; True if it must take all the rest.
    shade: Callable[[d.Bindings, bool], tuple[ViewDraw, ...]]
    backdrop_mips: int  # 0 if nothing is transmissive, and 1 if none of that is rough

    def passes(self, count: int, most: int) -> tuple[d.Command | ViewPass, ...]:
        """The passes that order `count` layers, of the `most` that there can be."""
        # Peel from the front to the back. A lone layer needs no depths.
        depths = [self._image(SHADOW_FORMAT, f"layer {n}") for n in range(count)]
        tags = [self._image(TAG_FORMAT, f"layer {n}") for n in range(count)]
        passes: list[d.Command | ViewPass] = [_forgetting()] if count > 1 else []
        for layer, own in enumerate(depths if count > 1 else []):
            bindings: d.Bindings = {"nearer_layer": depths[layer - 1], "is_found": _FOUND[layer]}
            bindings["was_found"] = _FOUND[layer - 1] if layer else _FIRST_LAYER
            attachments = d.RenderPass((), tags[layer] if self.back_faces else None, depth=own)
            draw = self.peel(bindings, self.back_faces is not None)
            passes.append(ViewPass(attachments, (draw,), self.onto.margin))

        # Shade from the back to the front. The first layer is always drawn, since it also takes
        # the edges that miss every pixel's centre.
        draws: list[ViewDraw] = []
        for layer in reversed(range(count)):
            bindings = {
                "nearer_layer": depths[layer - 1],
                "own_layer": depths[layer],
                "farther_layer": depths[min(layer + 1, count - 1)],
                "was_found": _FOUND[layer] if layer else _FIRST_LAYER,
            }
            if self.backdrop_mips:
                backdrop = self._image(LIGHT_FORMAT, "backdrop", self.backdrop_mips)
                passes += self._copy_to(backdrop, bindings["was_found"])
                bindings |= {"backdrop": backdrop, "backdrop_sampler": SMOOTH}
            if self.back_faces:
                image, depth = (self._image(f, "back faces") for f in (LIGHT_FORMAT, SHADOW_FORMAT))
                draw = self.back_faces(bindings | {"own_items": tags[layer]}, count > 1)
                attachments = d.RenderPass((), image, depth=depth)
                passes.append(ViewPass(attachments, (draw,), self.onto.margin))
                bindings["back_faces"] = image
            draws += self.shade(bindings, layer == count - 1 and most > count)
            if self.backdrop_mips or layer == 0:
                passes.append(replace(self.onto, draws=(*self.onto.draws, *draws)))
                draws = []
        return tuple(passes)

    def _copy_to(self, backdrop: d.View, was_found: d.Resource) -> Iterator[d.RenderPass]:
        source, mips = self.onto.attachments.color, backdrop.texture.mips
        assert source
        if self.targets.samples > 1:
            source = self._image(LIGHT_FORMAT, "resolved") if mips > 1 else backdrop
            yield replace(self.onto.attachments, resolve=source)
        for mip in range(0 if source is backdrop else mips):
            pipeline, target = (
                _backdrop_pipeline(is_copy=mip == 0),
                d.View(backdrop.texture, mip=mip),
            )
            groups = pipeline.shader.bind_all(
                source=source, smooth_sampler=SMOOTH, was_found=was_found
            )
            yield d.RenderPass((d.Draw(pipeline, groups),), target, clear=None)
            source = target

    def _image(self, format: str, name: str, mips: int = 1) -> d.View:
        """One of the same size as the attachments."""
        assert self.onto.attachments.color
        size = self.onto.attachments.color.texture.size
        side, mips = (size[0], min(mips, size[0].bit_length())) if size else (None, mips)
        return self.targets.pooled(format, side, 1, name, mips)


@cache
def _forgetting() -> d.Dispatch:
    code = shader(wgsl("live/forget_layers"))
    return d.Dispatch.of(code, MAX_LAYERS, even_layers=_FLAGS[0], odd_layers=_FLAGS[1])


@cache
def _backdrop_pipeline(is_copy: bool) -> d.RenderPipeline:
    code = shader(wgsl("live/backdrop"), constants(IS_COPY=is_copy))
    return d.RenderPipeline(code, [{"format": LIGHT_FORMAT}])
