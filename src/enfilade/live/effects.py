"""A space's own image passes, such as its screen effect, as draws within each view of that space.

They read a copy of the picture so far, which is in `picture_copy`. The last is drawn back
under the stencil test, and so changes only the samples in which the space is seen.
"""

from dataclasses import dataclass, replace

from enfilade.gpu.descriptors import Draw, RenderPass, Resource
from enfilade.gpu.shaders import wgsl
from enfilade.live.program import CROP
from enfilade.live.targets import DEPTH_FORMAT, RenderTargets
from enfilade.maths.values import symbol
from enfilade.post.chain import Scope, passes_for
from enfilade.post.draws import draw_passes
from enfilade.post.passes import Look
from enfilade.shading.inputs import Inputs

_STENCIL_TEST = {
    "format": DEPTH_FORMAT,
    "depth_write_enabled": False,
    "depth_compare": "always",
    "stencil_front": {"compare": "equal"},
    "stencil_back": {"compare": "equal"},
}


@dataclass(frozen=True, eq=False)
class SpacePasses:
    offscreen: list[RenderPass]  # to run after the copy
    draw: Draw  # and then to draw in the view, except over its portals
    is_animated: bool


def space_passes(
    scene: Look, inputs: Inputs, view: Resource, targets: RenderTargets
) -> SpacePasses | None:
    if not (passes := passes_for(scene, Scope.SPACE)):
        return None
    color, direction, crop = targets.picture_copy, wgsl("live/view_direction"), symbol(CROP, 4)
    *offscreen, last = draw_passes(
        passes, inputs, targets.picture, crop, color=color, direction=direction, view=view
    )
    (draw,) = last.draws
    assert isinstance(draw, Draw)
    pipeline = replace(draw.pipeline, depth_stencil=_STENCIL_TEST, samples=targets.samples)
    is_animated = any(each.is_animated for each in passes)
    return SpacePasses(offscreen, replace(draw, pipeline=pipeline), is_animated)
