"""A still's display transform: an array of linear light goes in, and 8-bit sRGB levels come out.

The tone curve is the expression that `post` gives the window's shader. NumPy would pass over the
picture once for each of its steps, so it is compiled for the processor, as `wgsl/display.wgsl`.
"""

from functools import cache

import numpy as np

from enfilade.arrays import Array
from enfilade.cpu.choice import new_runner
from enfilade.gpu.descriptors import Buffer, Dispatch, Shader
from enfilade.gpu.shaders import COMMON, generated, shader, wgsl
from enfilade.maths.tape import record
from enfilade.maths.values import symbol
from enfilade.scene.color import TONE_CURVES, srgb_tables

_AT_ONCE = 3 << 18  # numbers


def displayed(light: Array, display: str) -> Array:
    """(…, 3) of uint8. What is not a number is black."""
    numbers = np.ravel(light)
    shown = np.empty(len(numbers), np.uint8)
    runner, (levels, starts) = new_runner(is_on_cpu=True), srgb_tables()
    tables = {
        "span_levels": Buffer.of(levels.astype(np.uint32), "STORAGE"),
        "level_starts": Buffer.of(starts, "STORAGE"),
    }
    for first in range(0, len(numbers), _AT_ONCE):
        part = numbers[first : first + _AT_ONCE].astype(np.float32, copy=False)
        threads = -(-len(part) // 12)
        given, found = Buffer("STORAGE", 48 * threads, part), Buffer("STORAGE", 12 * threads)
        kernel = _shader(display)
        runner.run([Dispatch.of(kernel, threads, True, light=given, shown=found, **tables)])
        shown[first : first + _AT_ONCE] = runner.read(found, np.uint8, len(part))
    return shown.reshape(light.shape)


@cache
def _shader(display: str) -> Shader:
    curve = TONE_CURVES.get(display, lambda light: light)
    statements, (result,) = record([curve(symbol("light", 3))]).wgsl({"light": "color"})
    function = generated(
        "fn tone_curve(color: vec3f) -> vec3f {", *statements, f"return {result}; }}"
    )
    return shader(wgsl(*COMMON, "io/display"), function)
