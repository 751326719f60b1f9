"""A door's frame, with its pediment, and the passage that runs on behind its portal."""

import numpy as np

from enfilade.building.doors import PEDIMENT, REVEAL, SILL, Door
from enfilade.building.trim_meshes import block, placed
from enfilade.scene.mesh import Mesh

JAMB = 0.24  # the width of a door's posts
PASSAGE = 2 * REVEAL + 0.1  # its length


def doorway(door: Door, *, is_indoors: bool) -> Mesh:
    half, top, back = door.size[0] / 2, door.size[1], -PASSAGE
    outer = half + JAMB
    parts = [
        block((-outer, outer), (top, top + JAMB - 0.04), (back, 0.06)),
        block((-outer, outer), (top + JAMB - 0.04, top + 0.62), (0 if is_indoors else back, 0.04)),
        block((-outer - 0.05, outer + 0.05), (top + 0.62, top + 0.67), (0, 0.1)),
        block((-outer - 0.11, outer + 0.11), (top + 0.67, top + PEDIMENT), (0, 0.17)),
        block((-half, half), (-0.3, SILL), (back, 0.05)),
    ]
    for sign in (-1, 1):
        parts += [
            block((sign * half, sign * outer), (0 if is_indoors else -0.3, top), (back, 0.06)),
            block((sign * (outer - 0.06), sign * (outer + 0.012)), (0.3, top + 0.19), (0, 0.09)),
            block((sign * (half + 0.01), sign * (outer + 0.025)), (0, 0.3), (0, 0.11)),
        ]
    return placed(parts, np.array(door.foot), door.rotation[1])
