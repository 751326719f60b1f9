"""KHR_lights_punctual: a light's entry goes in, and a lamp that shines along −z comes out.

glTF's intensities are photometric: candela, or lux for a sun. White paper under E lux has a
luminance of E / π, and ours are what that paper shows, so they are divided by π.
"""

import math
from typing import Any

from enfilade import maths
from enfilade.io.gltf.document import Document
from enfilade.io.gltf.extensions import extension
from enfilade.scene.lights import Light, PointLight, SpotLight, SunLight

LIGHTS = "KHR_lights_punctual"
_AHEAD = (0, 0, -1)


def read_light(document: Document, index: int) -> Light | None:
    with document.entry("lights", index, extension(document.json, LIGHTS)) as light:
        lamp: dict[str, Any] = {
            "color": maths.max(light.get("color", 1), 0),
            "intensity": max(light.get("intensity", 1), 0) / math.pi,
        }
        if light["type"] == "directional":
            return SunLight(_AHEAD, **lamp)
        lamp["range"] = light["range"] if 0 < (light.get("range") or 0) < 1e30 else None
        if light["type"] == "point":
            return PointLight(**lamp)
        if light["type"] != "spot":
            document.source.lack(f"lights[{index}] is of an unknown type, and was left out")
            return None
        # glTF's angles are from the cone's axis, and in radians.
        cone = light.get("spot", {})
        outer = min(max(cone.get("outerConeAngle", math.pi / 4), 1e-4), math.pi / 2 - 1e-6)
        softness = maths.clamp(1 - cone.get("innerConeAngle", 0) / outer)
        return SpotLight(direction=_AHEAD, angle=2 * math.degrees(outer), softness=softness, **lamp)
