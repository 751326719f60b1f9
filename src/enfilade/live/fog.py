"""The fog between the eye and a space's portals, as a draw in each view of that space.

Surfaces fog themselves, in `wgsl/fog.wgsl`. What shows through a portal is drawn by another view,
which knows only its own space's fog. This draw blends the rest over it.
"""

from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.descriptors import Bindings, Draw, RenderPipeline
from enfilade.gpu.shaders import COMMON, shader, wgsl
from enfilade.live.pipelines import over
from enfilade.live.program import PortalDraw
from enfilade.live.stencil_portals import PORTAL_VERTICES, VERTEX_BYTES
from enfilade.live.targets import LIGHT_FORMAT, RenderTargets, stencil_state
from enfilade.shading.inputs import Inputs, fog_code

_POSITION = {"shader_location": 0, "offset": 0, "format": "float32x3"}
_LAYOUT = {"array_stride": VERTEX_BYTES, "step_mode": "vertex", "attributes": [_POSITION]}


def portal_fog(
    scene: RenderScene, inputs: Inputs, bindings: Bindings, targets: RenderTargets
) -> tuple[PortalDraw, ...]:
    """To draw before the see-through things. `bindings` has the view."""
    if not (scene.fog and scene.has_openings):
        return ()
    code = shader(wgsl(*COMMON, "live/portal_fog"), inputs.declaration(), fog_code(scene, inputs))
    target = {"format": LIGHT_FORMAT, "blend": over(targets.is_transparent)}
    depth = stencil_state("less-equal", writes_depth=False)
    pipeline = RenderPipeline(code, [target], [_LAYOUT], depth, targets.samples)
    groups = code.bind_all(inputs=inputs.buffer, **bindings)
    return (PortalDraw(Draw(pipeline, groups, vertices=(PORTAL_VERTICES,)), is_entry=False),)
