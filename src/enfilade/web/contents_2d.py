"""What the page needs to draw a 2D scene: its passes, as commands that the player replays."""

from typing import Any

from enfilade import flat
from enfilade.flat.layout import FlatTable
from enfilade.flat.passes import Options, Passes
from enfilade.gpu.descriptors import Texture, View
from enfilade.live.canvas import DRAWN_AND_READ, LIGHT_FORMAT
from enfilade.live.present import displaying
from enfilade.shading.inputs import Inputs
from enfilade.web.archive import Archive

MOST_PIXELS = 1920 * 1080
_SCREEN = View(Texture("rgba8unorm", "RENDER_ATTACHMENT", None))


def contents_2d(scene: flat.Scene, archive: Archive) -> dict[str, Any]:
    inputs = Inputs.of(scene.settings)
    light = View(Texture(LIGHT_FORMAT, DRAWN_AND_READ, None))
    passes = Passes(FlatTable(scene), inputs, Options(scene.renderer), MOST_PIXELS)
    described = {
        "height": scene.height,
        "isAnimated": "time" in scene.input_names,
        "mostPixels": MOST_PIXELS,
        "inputs": inputs,
        "job": passes.job,
        # The player takes a pass over 0 pixels to mean one over all that its picture has.
        "start": passes.start(0),
        "add": passes.add(0),
        "finish": passes.finish(light),
    }
    return archive.plain({"flat": described, "showing": displaying(light, "srgb", _SCREEN)})
