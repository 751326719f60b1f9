"""The shaders of one space's passes, put together for what that space holds."""

from dataclasses import dataclass, field
from functools import cached_property

from enfilade.cpu.choice import traces_on_cpu
from enfilade.gpu.shaders import constants, wgsl
from enfilade.trace.layout import OUTLINED
from enfilade.trace.queues import STACK_DEPTH
from enfilade.trace.world import World

DEBUG_VIEWS = ("normal", "depth", "albedo", "cost", "space")


@dataclass(frozen=True)
class Method:
    """What becomes of a ray: Whitted's shading, unless it is a path's or a debug view."""

    is_path: bool = False
    show: str | None = None
    has_lens: bool = False
    is_transparent: bool = False
    is_on_cpu: bool = field(default_factory=traces_on_cpu)


@dataclass(frozen=True)
class Kernels:
    world: World
    method: Method
    light_code: str  # for the path tracer
    has_stacks: bool

    @cached_property
    def has_outlines(self) -> bool:
        return self.world.has(OUTLINED) and not (self.method.show or self.method.is_path)

    @cached_property
    def _surfaces(self) -> str:
        return constants(IS_PATH=self.method.is_path) + self.world.surface_code()

    @cached_property
    def _shading(self) -> str:
        world = self.world
        return (
            self._surfaces
            + wgsl("shading/random", "trace/paths", "trace/portals")
            + constants(
                SPACE=world.space,
                LINK_COUNT=world.link_count,
                PORTAL_DEPTH=float(world.portal_depth),
                LAMP_SLOTS=max(len(world.lamps), 1),
            )
        )

    def generate(self) -> str:
        switches = constants(IS_PATH=self.method.is_path, HAS_LENS=self.method.has_lens)
        return switches + wgsl("shading/random", "trace/paths", "trace/pixels", "trace/generate")

    def intersect(self) -> str:
        # A ray that needs more tests is given up on, and the render fails with a message.
        limit = constants(MOST_STEPS=2**32 - 1 if self.method.is_on_cpu else 60_000)
        search = self.world.intersection_code() + wgsl("trace/intersect_pass")
        return constants(IS_PATH=self.method.is_path) + limit + search

    def shade(self) -> str:
        world, method = self.world, self.method
        if method.show:
            return (
                self._shading
                + constants(VIEW=DEBUG_VIEWS.index(method.show))
                + wgsl("trace/inspect")
            )
        if method.is_path:
            parts = ("pixels", "bsdf", "sources", "next_event", "path")
            return (
                self._shading
                + wgsl("shading/lights", *(f"trace/{part}" for part in parts))
                + self.light_code
                + constants(IS_TRANSPARENT=method.is_transparent)
            )
        return (
            self._shading
            + wgsl("shading/lights", "trace/direct_light", "trace/whitted")
            + world.emitter_code()
            + constants(
                HAS_SOFT_LAMPS=any(lamp.is_soft for lamp in world.lamps),
                HAS_BRANCHES=any(
                    u.material.is_reflective or u.material.is_see_through for u in world.uses
                ),
                HAS_OUTLINES=self.has_outlines,
                STACK_DEPTH=STACK_DEPTH if self.has_stacks else 0,
            )
        )

    def scout(self) -> str:
        return self._shading + wgsl("trace/portal_shadow_ray")

    def rims(self) -> str:
        return self._surfaces + wgsl("trace/paths", "shading/random", "trace/outline_rays")

    def filter(self) -> str:
        return self._surfaces + wgsl("trace/filter")
