"""How instances and jobs are laid out in memory, as the shaders read them."""

import numpy as np

INSTANCE = np.dtype(
    [
        ("flags", "u4"),
        ("root", "u4"),  # of its mesh's tree, or its field's row
        ("family", "u4"),
        ("material_row", "u4"),
        ("local_scale", "f4", 4),  # and its pull
        ("local_offset", "f4", 4),
        ("mesh_from_render", "f4", (4, 4)),  # column by column
        ("render_from_mesh", "f4", (4, 4)),
    ]
)
VISIBLE, CASTS_SHADOWS, SEE_THROUGH, OUTLINED = 1, 2, 4, 8

NOTHING = 0xFFFFFFFF  # a hit's instance when the ray met none; a link that leads nowhere
LEAF = 0x80000000  # marks a link to a leaf of a tree
ROWS_PER_NODE, ROWS_PER_LEAF = 7, 10

BRANCH = np.dtype(  # a Ray and its Path
    [
        *[("origin", "f4", 3), ("t_max", "f4"), ("direction", "f4", 3), ("width", "f4")],
        *[("throughput", "f4", 3), ("slot", "u4"), ("route", "u4"), ("state", "u4")],
        *[("density", "u2"), ("behind", "u2"), ("rest", "u4")],  # as path.wgsl uses `own`
    ]
)
AT_PORTAL, ARRIVED, PORTAL_SHADOW_RAY = 0x8000, 0x7FFF, 0x10000000

MOST_SAMPLES_AT_ONCE = 64
JOB = np.dtype(  # the same as Job in rays.wgsl
    [
        *[(name, "f4", 4) for name in ("eye", "right", "up", "forward")],
        *[(name, "u4") for name in ("width", "height", "sample_count", "first_sample")],
        *[(name, "u4") for name in ("bounces", "seed", "soft_rays", "area_rays")],
        *[(name, "u4") for name in ("rays_per_hit", "orthographic", "top_root")],
        ("spread", "f4"),
        ("widths_per_pixel", "f4"),
        ("two", "u4"),
        ("lamp_count", "u4"),
        ("first_space", "u4"),
        ("offsets", "f4", (MOST_SAMPLES_AT_ONCE, 4)),
    ]
)
