"""What the page needs to draw a 2D scene: its passes, as commands that the player replays."""

from collections.abc import Mapping
from typing import Any

from enfilade import flat, maths
from enfilade.flat.arranging import gap_to, moved
from enfilade.flat.layout import FlatTable
from enfilade.flat.passes import Options, Passes
from enfilade.gpu.descriptors import Texture, View
from enfilade.live.canvas import DRAWN_AND_READ, LIGHT_FORMAT
from enfilade.live.present import displaying
from enfilade.maths.expression import Input
from enfilade.maths.tape import record
from enfilade.maths.values import Variable, symbol
from enfilade.scene import motion
from enfilade.scene.scene import MOST_SETTINGS
from enfilade.shading.inputs import Inputs
from enfilade.web.archive import Archive

MOST_PIXELS = 1920 * 1080  # of a 2D scene
_SCREEN = View(Texture("rgba8unorm", "RENDER_ATTACHMENT", None))


def _slider(slider: Input) -> dict[str, Any]:
    return {"name": slider.name, "min": slider.min, "max": slider.max}


def contents_2d(scene: flat.Scene, values: Mapping[str, Any], archive: Archive) -> dict[str, Any]:
    """Each thing gets a variable by which it is moved and turned, while there are any to spare."""
    spare = min((MOST_SETTINGS - len(scene.settings)) // 3, len(scene.things))
    hands = [Variable(f" thing {number}", (0, 0, 0)) for number in range(spare)]
    held = [moved(thing, hand.xy, hand.z) for thing, hand in zip(scene.things, hands, strict=False)]
    movable = scene.holding([*held, *scene.things[spare:]])
    inputs = Inputs.of(movable.settings)
    light = View(Texture(LIGHT_FORMAT, DRAWN_AND_READ, None))
    passes = Passes(FlatTable(movable), inputs, Options(scene.renderer), MOST_PIXELS)
    point = symbol("@mouse", 2)
    things = [
        {
            "names": hand.names,
            "isBeam": isinstance(thing, flat.Beam),
            "tape": record([gap_to(thing, point), maths.vec2(thing.position)]),
        }
        for thing, hand in zip(held, hands, strict=True)
    ]
    described = {
        "values": motion.setting_values(movable.settings, values),
        "sliders": list(map(_slider, scene.sliders)),
        "height": scene.height,
        "isAnimated": "time" in scene.input_names,
        "mostPixels": MOST_PIXELS,
        "things": things,
        "inputs": inputs,
        "job": passes.job,
        # The player takes a pass over 0 pixels to mean one over all that its picture has.
        "start": passes.start(0),
        "add": passes.add(0),
        "finish": passes.finish(light),
    }
    return archive.plain({"plane": described, "showing": displaying(light, "srgb", _SCREEN)})
