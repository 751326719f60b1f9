"""What the page needs to draw a 2D scene.

The scene's passes come out as lists of commands, which `player/viewer_2d.js` replays: one starts a
picture, one adds samples to it, and the last takes their mean to the screen.
"""

from typing import Any

from enfilade import flat
from enfilade.flat.layout import FlatTable
from enfilade.flat.passes import Options, Passes
from enfilade.gpu.descriptors import Texture, View
from enfilade.post.chain import Scope, passes_for
from enfilade.post.draws import ScreenChain
from enfilade.shading.inputs import Inputs
from enfilade.web.archive import Archive

MAX_PIXELS = 1920 * 1080
_SCREEN = View(Texture("rgba8unorm", "RENDER_ATTACHMENT", None))


def contents_2d(scene: flat.Scene, archive: Archive) -> dict[str, Any]:
    inputs = Inputs.of(scene.settings)
    passes = Passes(FlatTable(scene), inputs, Options(scene.renderer), MAX_PIXELS)
    described = {
        "height": scene.height,
        "isAnimated": "time" in scene.input_names,
        "maxPixels": MAX_PIXELS,
        "inputs": inputs,
        "job": passes.job,
        # The player takes a pass over 0 pixels to mean one over all that its picture has.
        "start": passes.start(0),
        "add": passes.add(0),
    }
    image_passes = passes_for(scene, Scope.SPACE, Scope.PICTURE, Scope.DISPLAY)
    showing = ScreenChain(inputs, passes.post_process(_SCREEN, image_passes), is_animated=False)
    return archive.plain({"flat": described, "showing": showing})
