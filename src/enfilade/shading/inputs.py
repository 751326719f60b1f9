"""The uniforms of a scene's shaders, and the functions that light it from all round.

Time, the visitor's position and the sliders are *inputs*: they change without recompiling anything.
`Inputs` lays them out in one uniform buffer. `surroundings` writes the scene's ambient light and
background, which are expressions of those inputs and of a direction, as WGSL functions.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, power_of_two
from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.descriptors import Buffer, Resource, Texture, View
from enfilade.gpu.shaders import constants, generated, wgsl
from enfilade.maths.expression import Expr, Input, lift
from enfilade.maths.operations import WGSL_TYPES
from enfilade.maths.tape import evaluate, from_rows, record
from enfilade.maths.values import symbol
from enfilade.scene.environment import Environment
from enfilade.scene.scene import DIRECTION
from enfilade.shading.sampling import pixel_offsets

_ROUGHEST_SHARP = 0.12  # `live` does not blur the image of a sky lamp
_LAYER = symbol("@layer", 1)  # of baked light


@dataclass(frozen=True, eq=False)
class Inputs:
    """A uniform buffer with a row for each input. A slider's name never enters a shader."""

    places: dict[str, tuple[int, int]]  # each input's row and size
    buffer: Buffer

    @staticmethod
    def of(settings: Sequence[Input], extra: Mapping[str, int] = {}) -> "Inputs":
        sizes = {**extra, "time": 1, "visitor": 3} | {setting.name: 1 for setting in settings}
        places, row = {}, 0
        for name, size in sizes.items():
            places[name] = row, size
            row += (size + 3) // 4
        return Inputs(places, Buffer("UNIFORM", 16 * max(row, 16)))  # `live` binds 16 as a view

    def pack(self, values: Mapping[str, Any]) -> Array:
        numbers = np.zeros(self.buffer.size // 4, np.float32)
        for name, (row, size) in self.places.items():
            numbers[4 * row : 4 * row + size] = values[name]
        return numbers

    def wgsl_names(self) -> dict[str, str]:
        return {name: from_rows("inputs[{}]".format, *place) for name, place in self.places.items()}

    def declaration(self) -> str:
        rows = self.buffer.size // 16
        return generated(f"@group(0) @binding(0) var<uniform> inputs: array<vec4f, {rows}>;")


def function(name: str, value: Expr, arguments: Sequence[Expr], inputs: Mapping[str, str]) -> str:
    """An expression as a WGSL function of some symbols, which become its arguments."""
    given = {symbol.data.name: symbol.data.name.lstrip("@") for symbol in arguments}
    listed = ", ".join(f"{given[a.data.name]}: {WGSL_TYPES[a.size]}" for a in arguments)
    return function_with(name, listed, value, {**inputs, **given})


def function_with(name: str, parameters: str, value: Expr, inputs: Mapping[str, str]) -> str:
    """The same with `parameters` written in WGSL. `inputs` has the WGSL for each of its inputs."""
    statements, (result,) = record([value]).wgsl(inputs)
    signature = f"fn {name}({parameters}) -> {WGSL_TYPES[value.size]} {{"
    return generated(signature, *statements, f"return {result};", "}")


def light_function(name: str, light: Expr, inputs: Inputs) -> str:
    """Light from all round as a WGSL function of the direction. It may read the panorama."""
    names = inputs.wgsl_names() | {"@environment": "environment(direction)"}
    names["@blurred_environment"] = "blurred_environment(direction)"
    return function(name, maths.max(light, 0), [DIRECTION], names)


def surroundings(scene: RenderScene, inputs: Inputs) -> str:
    """The inputs' declaration, `ambient(normal)`, the backgrounds, `sky_light` and the fog."""
    code = inputs.declaration() + fog_code(scene, inputs) + _sky_lamp_code(scene)
    for name in ("ambient", "background", "reflected_background", "sharp_background", "sky_light"):
        code += light_function(name, getattr(scene, name), inputs)
    # A rough surface reflects whichever is the brighter: see `blurriness` in pbr.wgsl.
    ambient, sky = (_mean(scene, light) for light in (scene.ambient, scene.reflected_background))
    if scene.baked_light:
        weights = enumerate(scene.baked_light().layer_weights)
        chosen = sum(maths.where(abs(_LAYER - n) < 0.5, weight, 0) for n, weight in weights)
        layer = {**inputs.wgsl_names(), "@layer": "f32(layer)"}
        code += function_with("layer_weight", "layer: u32", maths.vec3(chosen), layer)
        ambient, sky = 1, 0  # only the baked light knows what hides the sky
    code += constants(
        SKY_OUTSHINES_AMBIENT=sky > 1.1 * ambient, AMBIENT_OUTSHINES_SKY=ambient > 1.1 * sky
    )
    if environment := scene.environment:
        turn, scale = environment.rotation % 360 / 360, _scale(environment)
        code += wgsl("shading/environment") + constants(PANORAMA_TURN=turn, PANORAMA_SCALE=scale)
    return code


def fog_code(scene: RenderScene, inputs: Inputs) -> str:
    """`fog.wgsl`, with the scene's own colour and distance."""
    color, metres = (scene.fog.color, scene.fog.distance) if scene.fog else (0, scene.frame.unit)
    names, distance = inputs.wgsl_names(), maths.max(lift(metres) / scene.frame.unit, 1e-12)
    code = function("fog_color", maths.max(maths.vec3(color), 0), [DIRECTION], names)
    code += function("fog_distance", distance, [], names)
    return code + wgsl("shading/fog") + constants(HAS_FOG=scene.fog is not None)


def _sky_lamp_code(scene: RenderScene) -> str:
    """What `sky_lamps.wgsl` must know of them."""
    nearest = maths.vec3(0)
    for lamp in scene.sky_lamps:
        is_nearer = maths.dot(DIRECTION, lamp.direction) < maths.dot(DIRECTION, nearest)
        nearest = maths.where(is_nearer, lamp.direction, nearest)
    # A lobe is sharp if its rays would mostly hit the smallest lamp: alpha is half of that radius.
    widths = (np.radians(float(lamp.spread)) for lamp in scene.sky_lamps)
    sharp = min([_ROUGHEST_SHARP, *(float(np.sqrt(width / 4)) for width in widths)])
    return function("nearest_sky_lamp", nearest, [DIRECTION], {}) + constants(
        HAS_SKY_LAMPS=bool(scene.sky_lamps),
        HAS_ONLY_SKY_LAMPS=len(scene.sky_lamps) == len(scene.lamps),
        SHARP_ROUGHNESS=sharp if scene.environment and scene.environment.has_bright_parts else 2.0,
    )


def _mean(scene: RenderScene, light: Expr) -> float:
    """Of a function of the direction, over all directions and channels, as the scene starts."""
    if scene.environment and light is scene.reflected_background and not scene.fog:
        light = scene.environment.ambient_without_lamps(DIRECTION)  # which is it, blurred
    heights, turns = (2 * pixel_offsets(256) - 1).T
    across = np.sqrt(1 - heights**2) * np.exp(1j * np.pi * turns)
    directions = np.stack([across.real, heights, across.imag], axis=1)
    return float(np.mean(evaluate(light, scene.start | {"@direction": directions}).clip(0)))


def panorama(scene: RenderScene) -> dict[str, Resource]:
    """The bindings of `environment.wgsl`."""
    if (environment := scene.environment) is None:
        return {}
    height, width = environment.pixels.shape[:2]
    texels = np.zeros((height, width, 4), np.float16)
    texels[..., :3] = environment.pixels / np.float32(_scale(environment))
    if scene.sharp_background is not scene.reflected_background:
        texels[..., 3] = environment.blurred_brightness() / np.float32(_scale(environment))
    texture = Texture("rgba16float", "TEXTURE_BINDING|COPY_DST", (width, height, 1), data=(texels,))
    return {"panorama": View(texture)}


def _scale(environment: Environment) -> float:
    """The divisor that keeps its brightest pixel under 65,504, the largest 16-bit float."""
    return power_of_two(float(environment.pixels.max()) / 4e4)
