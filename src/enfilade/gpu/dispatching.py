"""Long dispatches in parts, whose size follows from how long the earlier parts took.

Windows resets a GPU that is busy with one dispatch for two seconds, and other systems have such
watchdogs too. What a thread costs depends on the scene and the GPU, so it has to be measured.

One end of a picture may be empty sky and the other a fractal. So the workgroups are taken in
blocks, in an order that scatters them by the golden ratio: any part is then a fair sample of the
whole, and its time predicts that of the rest.
"""

import math
import re
from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.descriptors import Shader
from enfilade.gpu.shaders import constants, shader, wgsl

PART_SECONDS = 0.2  # what a part should take at most
BLOCK = 16  # workgroups. Any GPU runs so many side by side, so fewer would be no quicker.
_MAX_WORKGROUPS = 65_535 // BLOCK * BLOCK  # WebGPU's limit for one dispatch
_GROWTH = 32  # a part is at most so many times the one that was timed
_ENTRY = re.compile(
    r"@compute @workgroup_size\(64\)(\s+)fn main\(@builtin\(global_invocation_id\) "
)

WHOLE = np.array([0, 1, 2**32 - 1, 2**32 - 1], np.uint32)  # `DispatchPart`: all, and in order


def in_parts(code: Shader) -> Shader:
    """The same compute shader with one more bind group, which says what part of it to run."""
    entry = wgsl("gpu/part").replace("PART_GROUP", str(len(code.layouts)))
    renamed = _ENTRY.sub(r"\1fn invocation(", code.code)
    return shader(renamed, "\n", entry, constants(DISPATCH_BLOCK=BLOCK))


def padded(workgroups: int) -> int:
    """As a whole number of blocks."""
    return -(-workgroups // BLOCK) * BLOCK


def part_from(first: int, workgroups: int) -> Array:
    """`DispatchPart`, for the part of a dispatch that comes after its `first` workgroups."""
    blocks = padded(workgroups) // BLOCK
    step = min(round(0.618 * blocks), (2**32 - 1) // blocks)  # its products must fit 32 bits
    while math.gcd(step, blocks) != 1:  # or some blocks would be run twice, and others never
        step -= 1
    return np.array([first, step, blocks, workgroups], np.uint32)


@dataclass(frozen=True)
class Timing:
    """How long a part took."""

    workgroups: int
    seconds: float

    @property
    def next_size(self) -> int:
        """The workgroups that it is safe to run at once."""
        growth = min(PART_SECONDS / max(self.seconds, 1e-9), _GROWTH)
        return min(max(int(growth * self.workgroups / BLOCK), 1) * BLOCK, _MAX_WORKGROUPS)


def trial_size(workgroups: int, earlier: Timing | None) -> int:
    """Of a first part. Its work is new, so an `earlier` timing can only make it smaller."""
    return min(padded(-(-workgroups // _GROWTH)), earlier.next_size if earlier else BLOCK)
