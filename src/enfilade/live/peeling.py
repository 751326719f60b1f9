"""Order-independent transparency by depth peeling (Cass Everitt, 2001).

A depth-only pass finds the nearest see-through surface at each pixel, the next pass the nearest
behind that, and so on. Then the layers are shaded and blended from the back to the front. Each
takes the fragments that are nearer in depth to it than to any other (`wgsl/layers.wgsl`). So every
fragment is drawn just once, with its own multisampled edges, and the last layer takes all the rest.

A transmissive material must read what is behind it. So the picture is copied to a *backdrop* before
each layer, which lets glass show through glass.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from enfilade.gpu import descriptors as d
from enfilade.gpu.shaders import shader, wgsl
from enfilade.live.passes import blit, blurred_mipmaps
from enfilade.live.program import ViewDraw, ViewPass
from enfilade.live.targets import LIGHT_FORMAT, SHADOW_FORMAT, RenderTargets, stencil_state

INTERACTIVE_LAYERS = 4  # for a slow player while it moves, and for reflection probes
BACKDROP_MIPS = 9
_SKIPPED = 0x80  # the stencil's top bit; the others count portals


def _uniform_depth(depth: float) -> d.View:
    texel = np.full((1, 1, 4), depth, np.float16)
    return d.View(d.Texture(LIGHT_FORMAT, "TEXTURE_BINDING|COPY_DST", (1, 1, 1), data=(texel,)))


_BEFORE_ALL, _NO_LAYER = _uniform_depth(-1), _uniform_depth(1)


@dataclass(frozen=True, eq=False)
class Peeling:
    """The see-through things of one view, and where to draw them."""

    targets: RenderTargets
    onto: ViewPass  # its attachments hold the opaque things, and its draws begin each pass
    peel: Callable[[d.Bindings], ViewDraw]  # gives their depth-only draws
    shade: Callable[
        [d.Bindings, bool], ViewDraw
    ]  # and a layer's; True if it must take all the rest
    backdrop_mips: int  # 0 if nothing is transmissive, and 1 if none of that is rough

    def passes(self, count: int, most: int) -> tuple[ViewPass | d.RenderPass, ...]:
        """The passes that order `count` layers, of the `most` that there can be."""
        # Peel from the front to the back. A lone layer needs no depths.
        found = [self._image(SHADOW_FORMAT, f"layer {n}") for n in range(count * (count > 1))]
        depths = [_BEFORE_ALL, *found, _NO_LAYER, _NO_LAYER]
        passes: list[ViewPass | d.RenderPass] = [
            ViewPass(
                d.RenderPass((), depth=own),
                (self.peel({"nearer_layer": nearer}),),
                self.onto.margin,
            )
            for nearer, own in zip(depths, found, strict=False)
        ]

        # Shade from the back to the front. Most pixels have few layers, and the stencil skips the
        # rest: a software driver would shade a fragment in full before it discarded it.
        draws: list[ViewDraw] = [self._stencil("skip", _BEFORE_ALL)] if count > 2 else []
        for layer in reversed(range(count)):
            nearer, own, farther = depths[layer : layer + 3]
            bindings: d.Bindings = {
                "nearer_layer": nearer,
                "own_layer": own,
                "farther_layer": farther,
            }
            if self.backdrop_mips:
                passes += self._copy_backdrop()
                bindings["backdrop"] = self._image(LIGHT_FORMAT, "backdrop", self.backdrop_mips)
            if count > 2:  # the first layer also takes the edges that miss every pixel's centre
                draws.append(self._stencil("admit", own if layer else _BEFORE_ALL))
            draws.append(self.shade(bindings, layer == count - 1 and most > count))
            if self.backdrop_mips or layer == 0:
                passes.append(replace(self.onto, draws=(*self.onto.draws, *draws)))
                draws = []
        return tuple(passes)

    def _copy_backdrop(self) -> Iterator[ViewPass | d.RenderPass]:
        picture = self.onto.attachments.color
        assert picture
        backdrop = self._image(LIGHT_FORMAT, "backdrop", self.backdrop_mips)
        if self.targets.samples > 1:
            picture = self._image(LIGHT_FORMAT, "resolved") if self.backdrop_mips > 1 else backdrop
            yield replace(self.onto.attachments, resolve=picture)
        if picture is not backdrop:
            yield blit(picture, d.View(backdrop.texture, mip=0))
        yield from blurred_mipmaps(backdrop.texture)

    def _image(self, format: str, name: str, mips: int = 1) -> d.View:
        """One of the same size as the attachments."""
        assert self.onto.attachments.color
        size = self.onto.attachments.color.texture.size
        side, mips = (size[0], min(mips, size[0].bit_length())) if size else (None, mips)
        return self.targets.pooled(format, side, 1, name, mips)

    def _stencil(self, step: str, depths: d.View) -> d.Draw:
        pipeline = _stencil_pipelines(self.targets.samples)[step]
        return d.Draw(pipeline, pipeline.shader.bind_all(own_layer=depths))


@cache
def _stencil_pipelines(samples: int) -> dict[str, d.RenderPipeline]:
    """One marks all of a view as skipped. The other unmarks the pixels that have a layer."""

    def pipeline(compare: str, stencil_op: str) -> d.RenderPipeline:
        stencil = {"compare": compare, "pass_op": stencil_op}
        state = stencil_state("always", writes_depth=False) | {"stencil_write_mask": _SKIPPED}
        state |= {"stencil_front": stencil, "stencil_back": stencil}
        code = shader(wgsl("post/full_screen", "live/where_layer_is"))
        return d.RenderPipeline(
            code, [{"format": LIGHT_FORMAT, "write_mask": 0}], [], state, samples
        )

    return {"skip": pipeline("equal", "invert"), "admit": pipeline("always", "zero")}
