"""A frame's last passes: the display's curve, smoother edges, and an overlay."""

from enfilade.gpu.descriptors import Draw, RenderPass, RenderPipeline, Resource, View
from enfilade.gpu.shaders import shader, wgsl
from enfilade.live.passes import SMOOTH
from enfilade.maths.values import symbol
from enfilade.scene.color import DISPLAYS
from enfilade.shading.inputs import function


def displaying(picture: View, display: str, target: View) -> RenderPass:
    light = symbol("@light", 3)
    curve = function("display", DISPLAYS[display](light), [light], {})
    return _pass(wgsl("live/display") + curve, target, picture=picture)


def smoothing(displayed: View, target: View) -> RenderPass:
    return _pass(wgsl("live/smooth_edges"), target, picture=displayed)


def presentation(displayed: View, overlay: View, target: View) -> RenderPass:
    return _pass(wgsl("live/present"), target, picture=displayed, overlay=overlay)


def _pass(source: str, target: View, **resources: Resource) -> RenderPass:
    code = shader(wgsl("live/screen"), source)
    group = code.bind(smooth_sampler=SMOOTH, **resources)
    pipeline = RenderPipeline(code, [{"format": target.texture.format}])
    return RenderPass((Draw(pipeline, (group,)),), target)
