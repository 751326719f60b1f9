"""The draw with which a page fills a doorway with a still, until the room beyond it is ready.

A still has been through the display's curve, and the frame that it is drawn into has yet to. So the
shader undoes that curve, by a table. `player/doorways.js` chooses the stills.
"""

from typing import Any

import numpy as np

from enfilade import maths
from enfilade.gpu import descriptors as d
from enfilade.gpu.shaders import constants, generated, shader, wgsl
from enfilade.live.stencil_portals import PORTAL_VERTICES
from enfilade.live.targets import LIGHT_FORMAT, RenderTargets, stencil_state
from enfilade.maths.expression import lift
from enfilade.maths.tape import Values, evaluate
from enfilade.maths.values import symbol
from enfilade.scene.color import DISPLAYS
from enfilade.scene.scene import Scene
from enfilade.web.archive import halving

_STEPS = 64  # in the table
_BRIGHTEST = 4.0  # the light that white stands for, under a curve that never quite reaches it


def doorway(scene: Scene, values: Values, targets: RenderTargets) -> dict[str, Any]:
    table = ", ".join(f"{light:.4e}" for light in _light_of_levels(scene, values))
    code = constants(STEPS=_STEPS) + generated(f"const LIGHT_OF_LEVELS = array({table});")
    position = {"shader_location": 0, "offset": 0, "format": "float32x3"}
    place = {"shader_location": 1, "offset": 12, "format": "float32x3"}
    pipeline = d.RenderPipeline(
        shader(wgsl("web/doorway"), code),
        [{"format": LIGHT_FORMAT}],
        [{"array_stride": 24, "attributes": [position, place]}],
        stencil_state("less-equal", writes_depth=False),
        targets.samples,
    )
    smooth = dict.fromkeys(("mag_filter", "min_filter", "mipmap_filter"), "linear")
    mirrored = dict.fromkeys(("address_mode_u", "address_mode_v"), "mirror-repeat")
    draw = d.Draw(pipeline, (), vertices=(d.Buffer("VERTEX", PORTAL_VERTICES.size),))
    return {"draw": draw, "sampler": d.Sampler(smooth | mirrored), "halving": halving("rgba8unorm")}


def _light_of_levels(scene: Scene, values: Values) -> list[float]:
    """The grey that is displayed at each of some even steps from black to white."""
    greys = np.linspace(0, _BRIGHTEST**0.5, 1024) ** 2
    curve = DISPLAYS[scene.display](maths.vec3(symbol("@grey", 1)))
    levels = evaluate(curve, {"@grey": greys[:, None]})[:, 0]
    levels, firsts = np.unique(levels, return_index=True)
    stops = evaluate(lift(scene.exposure), values)
    return list(np.interp(np.linspace(0, 1, _STEPS + 1), levels, greys[firsts]) / 2**stops)
