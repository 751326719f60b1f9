"""A space's own image passes, such as its screen effect, as draws within each view of that space.

They read a copy of the picture so far, which is in `picture_copy`. The last is drawn back
under the stencil test, and so changes only the samples in which the space is seen. With
multisampling they also read only those: see `wgsl/own_samples.wgsl`. An effect that reads depths
or normals gets them from a prepass.
"""

from dataclasses import dataclass, replace

from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.descriptors import Draw, RenderPass, Resource
from enfilade.gpu.shaders import constants, wgsl
from enfilade.live.program import CROP
from enfilade.live.render_graph import draws_in
from enfilade.live.targets import LIGHT_FORMAT, SHADOW_FORMAT, RenderTargets, stencil_state
from enfilade.maths.values import symbol
from enfilade.post.chain import Scope, passes_for
from enfilade.post.draws import draw_passes
from enfilade.post.passes import ImagePass
from enfilade.scene.effects import FARTHEST, guides_of
from enfilade.shading.inputs import Inputs

_ERASED_ALPHA = -16_000.0  # far from any true alpha, yet four of them fit a 16-bit float


@dataclass(frozen=True, eq=False)
class SpacePasses:
    offscreen: list[RenderPass]  # to run after the copy
    draw: Draw  # and then to draw in the view, except over its portals
    erase: Draw | None  # if a pixel can show several spaces; see `wgsl/own_samples.wgsl`
    is_animated: bool
    guides: RenderPass | None  # the attachments of the prepass, if there must be one


def space_passes(
    scene: RenderScene, inputs: Inputs, view: Resource, targets: RenderTargets
) -> SpacePasses | None:
    if not (passes := passes_for(scene.scene, Scope.SPACE)):
        return None
    normals = targets.pooled(LIGHT_FORMAT, None, 1, "guides")
    depths = targets.pooled(SHADOW_FORMAT, None, 1, "guides")
    guides = RenderPass((), normals, depth=depths) if guides_of(scene.scene.effect) else None
    images: dict[str, Resource | str] = {
        "color": targets.picture_copy,
        "others": targets.other_spaces,
        "direction": wgsl("live/view_direction"),
        "depth": wgsl("live/view_depth")
        + constants(METRES=float(scene.frame.unit), FARTHEST=FARTHEST),
        "normal": normals,
        "guide_depths": depths,
        "view": view,
    }

    def drawn(*passes: ImagePass) -> tuple[list[RenderPass], Draw]:
        crop, has_alpha = symbol(CROP, 4), targets.is_transparent
        *first, last = draw_passes(passes, inputs, targets.picture, crop, has_alpha, **images)
        (draw,) = draws_in([last])
        state = stencil_state("always", writes_depth=False)
        pipeline = replace(draw.pipeline, depth_stencil=state, samples=targets.samples)
        return first, replace(draw, pipeline=pipeline)

    erase = None
    if scene.has_openings and targets.samples > 1:
        numbers = constants(ERASED_ALPHA=_ERASED_ALPHA, SAMPLES=float(targets.samples))
        _, erase = drawn(ImagePass(wgsl("live/erase_samples") + numbers))
        passes.insert(0, ImagePass(wgsl("live/own_samples") + numbers, reads=("color", "others")))
    return SpacePasses(*drawn(*passes), erase, any(each.is_animated for each in passes), guides)
