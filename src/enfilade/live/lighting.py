"""The loop over a scene's lamps in `live`'s fragment shader, as generated WGSL.

Lamps are grouped into *variants* (`LampVariant` in `shadows.wgsl`), by their kind and by how their
shadows are looked up. Each gets a loop of its own, where the compiler drops what only others need.
"""

from collections.abc import Sequence
from itertools import groupby

from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.shaders import constants, generated, wgsl
from enfilade.live.shadows import Shadows
from enfilade.shading.baked_light import baked_light_constants
from enfilade.shading.lights import Lamp


def ambient_code(scene: RenderScene, has_lightmap: bool) -> str:
    """`ambient_at`, from a lightmap, from an irradiance volume, or flat."""
    if has_lightmap:
        return baked_light_constants(scene) + wgsl("live/lightmapped")
    if scene.baked_light:
        return baked_light_constants(scene) + wgsl("live/baked_quad")
    return wgsl("live/flat_ambient")


def lighting_for(
    lamps: Sequence[Lamp], shadows: Shadows, planes: int, are_partial: bool
) -> tuple[list[int], str]:
    """The order in which the lamps must be stored, and the code of `direct_light`.

    `planes` counts the planes that cast shadows; `are_partial` is for see-through casters.
    """

    def variant_of(index: int) -> tuple[int, int, bool, bool]:
        shadow = shadows.of_lamp.get(index)
        if shadow is None:
            return lamps[index].kind, 0, False, False
        return lamps[index].kind, len(shadow.maps), shadow.is_cube, lamps[index].is_soft

    order = sorted(range(len(lamps)), key=variant_of)
    lines = ["fn direct_light(m: Material, s: Surface, pixel: vec2f) -> vec3f {", "var sum: vec3f;"]
    first = 0
    for (kind, maps, is_cube, is_soft), group in groupby(order, variant_of):
        stop = first + len(list(group))
        variant = "LampVariant" + f"({kind}u, {maps}u, {is_cube}, {is_soft})".lower()
        lines.append(f"for (var i = {first}u; i < {stop}u; i++) {{")
        lines += [f"sum += lamp_light(lamp_at(i), {variant}, m, s, pixel);", "}"]
        first = stop
    slots = constants(
        LAMP_SLOTS=max(len(lamps), 1),
        MAP_SLOTS=max(shadows.layers, 1),
        HAS_PARTIAL_SHADOWS=are_partial,
        PLANE_COUNT=planes,
        PLANE_SLOTS=max(planes, 1),
        MAP_SIZE=float(shadows.size),
        HAS_ONE_TAP=shadows.has_one_tap,
        EDGE_CELLS=shadows.edge_cells,
    )
    return order, generated(*lines, "return sum;", "}") + slots
