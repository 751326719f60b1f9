"""How instances and hits are laid out in memory. `wgsl/instances.wgsl` reads the same."""

import numpy as np

INSTANCE = np.dtype(
    [
        ("mesh_from_render", "f4", (3, 4)),
        ("flags", "u4"),
        ("root", "i4"),  # of its mesh's tree, or its field's row
        ("family", "u4"),
        ("material_row", "u4"),
        ("render_from_mesh", "f4", (3, 4)),
        ("local_scale", "f4", 4),  # and its pull
        ("local_offset", "f4", 4),
    ]
)
VISIBLE, CASTS_SHADOWS, SEE_THROUGH, OUTLINED = 1, 2, 4, 8

NOTHING = 0xFFFFFFFF  # a hit's instance when the ray met none
NO_TREE = -1  # the link to a leaf with nothing in it
