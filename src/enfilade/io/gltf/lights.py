"""KHR_lights_punctual: a light's entry goes in, and a lamp that shines along −z comes out.

glTF's intensities are photometric: candela, or lux for a sun. White paper under E lux has a
luminance of E / π, and ours are what that paper shows, so they are divided by π.
"""

import math
from itertools import compress
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import transformed
from enfilade.io.gltf.document import Document
from enfilade.io.gltf.extensions import extension
from enfilade.maths.expression import lift
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene.lights import Light, PointLight, SpotLight, SunLight
from enfilade.scene.materials import Material, Unlit, is_default
from enfilade.scene.motion import values_at
from enfilade.scene.nodes import Group, leaves
from enfilade.scene.primitives import Primitives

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


def free_enclosed_lamps(model: Group) -> None:
    """Turn off the shadows of each new lamp that is within a bulb, which would hide it.

    glTF says nothing of shadows, so authors put lamps inside shapes that glow or are made of glass.
    """
    lamps = [(leaf, matrix) for leaf, matrix in leaves([model]) if isinstance(leaf, PointLight)]
    if not lamps:
        return
    start = values_at(matrix for _, matrix in lamps)
    points = np.array([to_matrices(evaluate(matrix, start))[:3, 3] for _, matrix in lamps])
    is_enclosed = np.zeros(len(lamps), bool)
    for thing, matrix, _ in model.shapes_at():
        has_inside = not isinstance(thing.shape, Primitives) and np.linalg.det(matrix)
        if has_inside and _is_bulb(thing.material):
            local, (low, high) = transformed(np.linalg.inv(matrix), points), thing.shape.mesh.box
            is_enclosed |= ((low < local) & (local < high)).all(axis=1)
    for lamp, _ in compress(lamps, is_enclosed):
        vars(lamp)["shadows"] = False


def _is_bulb(material: Material) -> bool:
    return isinstance(material, Unlit) or any(
        not is_default(name, lift(getattr(material, name))) for name in ("emission", "transmission")
    )
