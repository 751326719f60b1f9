"""The buffers that carry rays from one pass of the wavefront to the next.

They hold the rays and paths of all slots, the shadow rays of one wave, and the queues' headers and
counters. The wavefronts of all spaces share them, which is how a ray gets from one to another.
"""

from collections import Counter

import numpy as np

from enfilade.arrays import Array
from enfilade.cpu.choice import AnyRunner
from enfilade.errors import SceneError
from enfilade.gpu.descriptors import WORKGROUP, Buffer, Resource
from enfilade.shading.rows import as_texels, rows_texture
from enfilade.trace import layout

_TOO_MANY_ITERATIONS = (
    "One ray needed more iterations of a shader's loops than the device allows. Use fewer in "
    "fields and materials, or remove the tens of thousands of overlapping shapes. "
    "ENFILADE_TRAVERSAL=cpu has no such limit."
)


class Queues:
    """`levels` is how many paths each slot has room for; see `wgsl/path_packing.wgsl`.

    In the buffer of radiance, so many `more_rows` follow the slots' own. They hold a log or a hit's
    details: a shade pass binds the eight storage buffers that WebGPU promises, and has no ninth.
    """

    def __init__(
        self,
        runner: AnyRunner,
        slots: int,
        levels: int,
        shadow_rays: int,
        spaces: int,
        has_features: bool,
        more_rows: int = 0,
    ) -> None:
        self.runner, self.slots, self.shadow_capacity = runner, slots, shadow_rays
        self.ray_counts: Counter[str] = Counter()
        self._counters_type = layout.counters(spaces)

        # The arguments of indirect dispatches: over each queue, and over all the slots in use.
        self.path_queue = _header(layout.PATH_QUEUE, layout.VISIBLE)
        self.shadow_queue = _header(layout.SHADOW_QUEUE, layout.CASTS_SHADOWS)
        self.outline_queue = _header(layout.OUTLINE_QUEUE, layout.OUTLINED)
        self.all_slots = Buffer("INDIRECT", 16)

        self.shadow_rays = Buffer("STORAGE", layout.RAY_AND_HIT_BYTES * shadow_rays)
        self._counters = Buffer("STORAGE|COPY_SRC", layout.counters(layout.MAX_SPACES).itemsize)
        rows = 1 + layout.FEATURE_ROWS * has_features
        self._radiance = Buffer("STORAGE|COPY_SRC", 16 * (slots * rows + more_rows))
        self._sums = Buffer(
            "STORAGE|COPY_SRC", 16 * layout.FEATURE_SUMS * (slots if has_features else 1)
        )
        self._pixels = rows_texture(slots // 4 + 1)
        self.bindings: dict[str, Resource] = {
            "rays": Buffer("STORAGE", layout.RAY_AND_HIT_BYTES * slots * levels),
            "paths": Buffer("STORAGE", layout.PACKED_PATH_BYTES * slots * levels),
            "lists": Buffer("STORAGE", 4 * 4 * slots),
            "shadow_rays": self.shadow_rays,
            "shadow_payloads": Buffer("STORAGE", 16 * shadow_rays),
            "counters": self._counters,
            "radiance": self._radiance,
            "pixels": self._pixels,
            "feature_sums": self._sums,
        }

    def begin(self, pixels: Array, slot_count: int) -> None:
        self.runner.write_texture(self._pixels.texture, as_texels(np.ascontiguousarray(pixels)))
        self.runner.write(self.all_slots, np.array([-(-slot_count // WORKGROUP), 1, 1], np.uint32))
        self.runner.write(self._counters, np.zeros(self._counters_type.itemsize // 4, np.uint32))

    def parked(self) -> Array:
        """Wait for the device. Returns (spaces, 2): the rays that wait for each, on each level."""
        (self._counted,) = self.runner.read(self._counters, self._counters_type, 1)
        if self._counted["gave_up"]:
            raise SceneError(_TOO_MANY_ITERATIONS)
        return self._counted["parked"]

    def finish(self, slot_count: int) -> Array:
        """(slot_count, 4): the radiance that the slots have collected, once none is parked."""
        paths, shadows, outlines = self._counted["traced"].tolist()
        crossings = int(self._counted["portal_crossings"])
        self.ray_counts.update(camera=slot_count, secondary=paths - slot_count - crossings)
        self.ray_counts.update(+Counter(shadow=shadows, outline=outlines, portal=crossings))
        return self.runner.read(self._radiance, np.float32, 4 * slot_count).reshape(-1, 4)

    def more_rows(self, count: int) -> Array:
        """(count, 4): the first of those that follow the slots' radiance."""
        rows = self.runner.read(self._radiance, np.float32, 4 * (self.slots + count))
        return rows.reshape(-1, 4)[self.slots :]

    @property
    def event_count(self) -> int:
        """That a finished tile logged, or would have if the log had had room."""
        return int(self._counted["events"])

    def feature_sums(self, pixel_count: int) -> Array:
        """(pixel_count, FEATURE_SUMS, 4), after the pass that adds them up."""
        count = 4 * layout.FEATURE_SUMS * pixel_count
        return self.runner.read(self._sums, np.float32, count).reshape(pixel_count, -1, 4)


def _header(kind: int, wanted: int) -> Buffer:
    header = np.zeros(1, layout.QUEUE_HEADER)
    header["kind"], header["wanted"] = kind, wanted
    return Buffer.of(header.view(np.uint32), "STORAGE|UNIFORM|INDIRECT")
