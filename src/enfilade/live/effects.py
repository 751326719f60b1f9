"""A space's screen effect as a draw. The stencil keeps it to where that space is seen."""

from enfilade.gpu.descriptors import Draw, RenderPipeline, Resource
from enfilade.gpu.shaders import COMMON, shader, wgsl
from enfilade.live.canvas import DEPTH_FORMAT, LIGHT_FORMAT, Canvas
from enfilade.live.program import CROP
from enfilade.maths.expression import Expr
from enfilade.maths.values import symbol
from enfilade.scene.effects import PIXEL
from enfilade.shading.inputs import Inputs, function


def effect_draw(effect: Expr, inputs: Inputs, view: Resource, canvas: Canvas) -> Draw:
    """It reads the canvas's `scrap`."""
    names = inputs.wgsl_names()
    code = shader(
        wgsl(*COMMON, "live/view", "live/screen", "live/effect"),
        inputs.declaration(),
        function("effect", effect, PIXEL, names) + function("crop", symbol(CROP, 4), [], names),
    )
    depth = {"format": DEPTH_FORMAT, "depth_write_enabled": False, "depth_compare": "always"}
    stencil = {side: {"compare": "equal"} for side in ("stencil_front", "stencil_back")}
    pipeline = RenderPipeline(code, [{"format": LIGHT_FORMAT}], [], depth | stencil, canvas.samples)
    resources = {"inputs": inputs.buffer, "view": view, "sheet": canvas.scrap}
    return Draw(pipeline, tuple(code.bind(group, **resources) for group in range(2)))
