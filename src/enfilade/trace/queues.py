"""The queues that carry rays from one pass to the next."""

from collections import Counter
from functools import cached_property

from enfilade.gpu.descriptors import Buffer, Copy, Resource
from enfilade.shading.rows import WIDTH, height_for, rows_texture
from enfilade.trace.layout import BRANCH, CASTS_SHADOWS, JOB, OUTLINED, VISIBLE

STACK_DEPTH = 11  # see `follow` in whitted.wgsl
OUTLINE_RAYS = 8


class Column:
    """Rows that one pass writes to a buffer, and later ones read from a copy in a texture.

    The copy is quicker to read on a software adapter, and frees the buffer for the next wave.
    """

    def __init__(self, capacity: int, rows_each: int) -> None:
        self._rows_each = rows_each
        self.view = rows_texture(capacity * rows_each)
        self.buffer = Buffer("STORAGE|COPY_SRC", 16 * WIDTH * height_for(capacity * rows_each))

    def publish(self, count: int) -> Copy:
        return Copy(self.buffer, self.view.texture, height_for(count * self._rows_each))


class Queue:
    """Rays, what they carry, and what they hit."""

    def __init__(self, capacity: int, cargo_rows: int, wanted: int) -> None:
        self.wanted = wanted
        self.rays, self.hits = Column(capacity, 2), Column(capacity, 1)
        self.cargo = Column(capacity, cargo_rows)
        self.header = Buffer("UNIFORM", 16)
        self.bindings: dict[str, Resource] = {
            "queue": self.header,
            "rays": self.rays.view,
            "cargo": self.cargo.view,
            "hits": self.hits.view,
            "rays_out": self.rays.buffer,
            "cargo_out": self.cargo.buffer,
            "hits_out": self.hits.buffer,
        }


class Workspace:
    """What the wavefronts of all spaces share: the queues, and each slot's light and stack."""

    def __init__(
        self, slots: int, shadow_rays: int, *, has_stacks: bool, has_portals: bool
    ) -> None:
        self.slots, self.shadow_capacity, self.has_stacks = slots, shadow_rays, has_stacks
        self.rays: Counter[str] = Counter()
        self.paths, self.shadows = Queue(slots, 2, VISIBLE), Queue(shadow_rays, 1, CASTS_SHADOWS)
        self.job = Buffer("UNIFORM|STORAGE", JOB.itemsize)
        self.pixels = rows_texture(slots // 4 + 1)
        self.counters = Buffer("STORAGE|COPY_SRC", 16)
        # In one wave each slot can lose its ray to a portal, and a path its scout too.
        branches = slots * (STACK_DEPTH + has_portals if has_stacks else 2 * has_portals)
        self.branches = Buffer("STORAGE|COPY_SRC", BRANCH.itemsize * max(branches, 1))
        self.radiance = Buffer("STORAGE|COPY_SRC", 16 * slots)
        self.bindings: dict[str, Resource] = {
            "job": self.job,
            "stored_job": self.job,
            "pixels": self.pixels,
            "counters": self.counters,
            "radiance": self.radiance,
            "branches": self.branches,
            "shadow_rays_out": self.shadows.rays.buffer,
            "shadow_cargo_out": self.shadows.cargo.buffer,
        }

    @cached_property
    def rims(self) -> tuple[Queue, Column]:
        """The rings of rays that find outlines, and where each hit's ring is."""
        return Queue(OUTLINE_RAYS * self.slots, 0, OUTLINED), Column(self.slots, 1)
