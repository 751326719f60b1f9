"""The structs that the host and the tracers' shaders share, as NumPy types with the same bytes."""

import numpy as np

VISIBLE, CASTS_SHADOWS, SEE_THROUGH, OUTLINED = 1, 2, 4, 8

NOTHING = 0xFFFFFFFF  # a hit's instance when the ray met none; a link that leads nowhere
LEAF = 0x80000000  # marks a link to a leaf of a tree
ROWS_PER_NODE, ROWS_PER_LEAF = 7, 10

PATH_QUEUE, SHADOW_QUEUE, OUTLINE_QUEUE = range(3)
PORTAL_SHADOW_LEVEL = 1  # of a slot; see path_packing.wgsl
RING_RAYS = 8  # round a point that may be on an outline
RAY_AND_HIT_BYTES = PACKED_PATH_BYTES = 48
MAX_SPACES = 1 << 15
MAX_SAMPLES_AT_ONCE = 64


def _words(*names: str) -> list[tuple[str, str]]:
    return [(name, "u4") for name in names]


JOB = np.dtype(  # in job.wgsl
    [
        *[("eye", "f4", 3), ("lens_radius", "f4"), ("right", "f4", 3), ("spread", "f4")],
        *[("up", "f4", 3), ("widths_per_pixel", "f4")],
        *[("forward", "f4", 3), ("focus_distance", "f4")],
        *_words("width", "height", "orthographic", "bounces", "seed", "first_sample"),
        *_words("sample_count", "slot_count", "slot_capacity", "soft_rays", "two", "space"),
        *_words("top_root", "lamp_count", "area_rays", "rays_per_hit", "max_rays"),
        ("padding", "u4", 3),
        ("offsets", "f4", (MAX_SAMPLES_AT_ONCE, 4)),
    ]
)
QUEUE_HEADER = np.dtype(  # in counters.wgsl
    [("workgroups", "u4", 3), *_words("count", "kind", "wanted", "first", "is_last_wave")]
)


def counters(spaces: int) -> np.dtype:
    """The start of `Counters` in counters.wgsl, as far as so many spaces use it."""
    totals = [("appended", "u4", 3), ("traced", "u4", 3), *_words("portal_crossings", "gave_up")]
    return np.dtype([*totals, ("parked", "u4", (spaces, 2))])
