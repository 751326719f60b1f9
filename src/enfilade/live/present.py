"""A frame's last pass: linear light through the display's curve, under an overlay."""

from enfilade.gpu.descriptors import Draw, RenderPass, RenderPipeline, View
from enfilade.gpu.shaders import shader, wgsl
from enfilade.live.passes import SMOOTH
from enfilade.live.program import Program
from enfilade.maths.values import symbol
from enfilade.scene.color import DISPLAYS


def presentation(program: Program, display: str, overlay: View, target: View) -> RenderPass:
    light = symbol("@light", 3)
    curve = program.inputs.function("display", DISPLAYS[display](light), [light])
    code = shader(wgsl("live/screen", "live/present"), curve)
    group = code.bind(picture=View(program.picture), overlay=overlay, smooth_sampler=SMOOTH)
    pipeline = RenderPipeline(code, [{"format": target.texture.format}])
    return RenderPass((Draw(pipeline, (group,)),), target)
