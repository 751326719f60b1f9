"""The numbers and the structs on which the host and the tracers' shaders must agree.

The structs are read from the WGSL, as NumPy types with the same bytes.
"""

import numpy as np

from enfilade.cpu.wgsl_types import numpy_type
from enfilade.gpu.shaders import wgsl

VISIBLE, CASTS_SHADOWS, SEE_THROUGH, OUTLINED = 1, 2, 4, 8

NOTHING = 0xFFFFFFFF  # a hit's instance when the ray met none; a link that leads nowhere
LEAF = 0x80000000  # marks a link to a leaf of a tree
ROWS_PER_NODE, ROWS_PER_LEAF = 7, 10

PATH_QUEUE, SHADOW_QUEUE, OUTLINE_QUEUE = range(3)
PORTAL_SHADOW_LEVEL = 1  # of a slot; see path_packing.wgsl
RING_RAYS = 8  # round a point that may be on an outline
RAY_AND_HIT_BYTES = PACKED_PATH_BYTES = 48
FEATURE_ROWS, FEATURE_SUMS = 4, 5  # of a slot, and of a pixel; see sum_features.wgsl
HIT_ROWS = 3  # of a slot; see raycast.wgsl
EVENT_ROWS, MAX_EVENTS = 4, 1 << 18  # see event_log.wgsl
MAX_SPACES = 1 << 15
MAX_SAMPLES_AT_ONCE = 64


JOB = numpy_type(wgsl("trace/job"), "Job")
QUEUE_HEADER = numpy_type(wgsl("trace/counters"), "QueueHeader")


def counters(spaces: int) -> np.dtype:
    """The start of `Counters` in counters.wgsl, as far as so many spaces use it."""
    totals = [("appended", "u4", 3), ("traced", "u4", 3), ("portal_crossings", "u4")]
    return np.dtype([*totals, ("gave_up", "u4"), ("events", "u4"), ("parked", "u4", (spaces, 2))])
