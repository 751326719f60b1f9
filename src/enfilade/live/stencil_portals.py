"""Recursive portals with the stencil buffer: the passes that draw one view into the picture.

A pixel's stencil value counts the portals through which it is seen, and every draw touches only the
pixels whose value is the reference. So each view stays inside its portal, however deep it is, and
needs no texture. A space's draws go in. Out come the passes before and after the recursion.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from enfilade.gpu.descriptors import Buffer, Draw, Reference, RenderPass, RenderPipeline, View
from enfilade.gpu.shaders import constants, shader, wgsl
from enfilade.live.effects import SpacePasses
from enfilade.live.passes import blit
from enfilade.live.pipelines import over
from enfilade.live.program import GraphCommand, PeeledPasses, PortalDraw, ViewDraw, ViewPass
from enfilade.live.targets import LIGHT_FORMAT, RenderTargets, stencil_state
from enfilade.spaces.topology import MAX_OPENINGS

VERTEX_BYTES = 28  # position, haze and fade: see `ViewNode.portal_vertices`
_MAX_VERTICES = 36  # of one portal's triangles, once it is clipped
PORTAL_VERTICES = Buffer("VERTEX", VERTEX_BYTES * _MAX_VERTICES * (MAX_OPENINGS + 1))
_PARENT, _THIS_VIEW, _CHILDREN = Reference(-1), Reference(0), Reference(1)


@dataclass(frozen=True, eq=False)
class SpaceDraws:
    """What a camera draws of one space."""

    clear: tuple[float, ...]  # the background's colour
    opaque: tuple[ViewDraw, ...]
    sky: tuple[ViewDraw, ...]
    blended: tuple[ViewDraw, ...]
    peeled: PeeledPasses | None  # the blended things that cannot be sorted
    effects: SpacePasses | None
    has_portals: bool


def view_passes(
    space: SpaceDraws, targets: RenderTargets, has_parent: bool, has_children: bool
) -> tuple[list[GraphCommand], list[GraphCommand]]:
    background = Buffer.of(np.array(space.clear, np.float32), "VERTEX")
    passes: list[GraphCommand] = []
    draws: list[ViewDraw] = []
    has_background = has_parent or not targets.is_transparent

    def portal(step: str, *, is_entry: bool = False) -> PortalDraw:
        pipeline = _pipelines(targets.samples, targets.is_transparent)[step]
        return PortalDraw(Draw(pipeline, (), vertices=(PORTAL_VERTICES, background)), is_entry)

    def end_pass(resolve: View | None = None) -> None:
        clear = None if has_parent or passes else space.clear if has_background else (0, 0, 0, 0)
        resolve = resolve if targets.samples > 1 else None
        attachments = RenderPass((), targets.color, resolve, targets.depth, clear)
        passes.append(ViewPass(attachments, tuple(draws), margin=0))
        draws.clear()

    if has_parent:
        # Mark: raise the stencil wherever nothing in the parent's view hides the way in.
        draws += [_PARENT, portal("mark", is_entry=True)]
        # Wipe: clear the colour and the depth there.
        draws += [_THIS_VIEW, portal("wipe", is_entry=True)]

    # Seal: draw this view's own portals, solid with haze, so that nothing behind them is shaded.
    draws += [portal("seal")] if space.has_portals else []

    # Draw the opaque things.
    draws += [*space.opaque, *(space.sky if has_background else ())]

    # Recurse: here the player draws each child view, by these same steps.
    if has_children:
        end_pass()
        draws += [_THIS_VIEW]
    recursion = len(passes)

    # Draw the blended things, which may be in front of a portal.
    draws += space.blended
    if space.peeled:
        end_pass()
        passes.append(space.peeled)
        draws += [_THIS_VIEW]

    # Effect: run the space's screen effect on a copy of the picture. Other spaces have had their
    # own, so the portals are marked to keep it off them, and unmarked afterwards.
    if effects := space.effects:
        end_pass(resolve=targets.picture_copy)
        passes += [blit(targets.picture, targets.picture_copy)] if targets.samples == 1 else []
        draws += [_THIS_VIEW, portal("mark")] if space.has_portals else []
        if effects.erase:  # a second copy tells this space's samples of a pixel from the others
            draws += [effects.erase]
            end_pass(resolve=targets.other_spaces)
            draws += [_THIS_VIEW]
        passes += effects.offscreen
        draws += [effects.draw]
        draws += [_CHILDREN, portal("unmark"), _THIS_VIEW] if space.has_portals else []

    # Close: lower the stencil, give the way in its own depth again, and blend in its haze.
    if has_parent:
        draws += [portal("close", is_entry=True)]

    end_pass(resolve=None if has_parent else targets.picture)
    return (passes[:recursion], passes[recursion:]) if has_children else (passes, [])


@cache
def _pipelines(samples: int, has_coverage: bool) -> dict[str, RenderPipeline]:
    def pipeline(color: dict[str, Any], depth_test: str, stencil_op: str) -> RenderPipeline:
        depth = stencil_state(depth_test, writes_depth=True, stencil_op=stencil_op)
        is_wipe = (depth_test, stencil_op) == ("always", "keep")
        code = shader(wgsl("live/portal"), constants(IS_WIPE=is_wipe, IS_FADED="blend" in color))
        return RenderPipeline(code, [color | {"format": LIGHT_FORMAT}], layouts, depth, samples)

    position = {"shader_location": 0, "offset": 0, "format": "float32x3"}
    haze = {"shader_location": 1, "offset": 12, "format": "float32x4"}
    background = {"shader_location": 2, "offset": 0, "format": "float32x4"}
    layouts = [
        {"array_stride": VERTEX_BYTES, "step_mode": "vertex", "attributes": [position, haze]},
        {"array_stride": 16, "step_mode": "instance", "attributes": [background]},
    ]
    return {
        "mark": pipeline({"write_mask": 0}, "less-equal", "increment-clamp"),
        "wipe": pipeline({}, "always", "keep"),
        "seal": pipeline({}, "less", "keep"),
        "unmark": pipeline({"write_mask": 0}, "always", "decrement-clamp"),
        "close": pipeline({"blend": over(has_coverage)}, "always", "decrement-clamp"),
    }
