"""The wavefront's compute shaders, specialised for one space.

Each kernel is a WGSL file, joined to the code that the scene generates for its shapes, materials
and lights. Constants say what the space holds, so that the compiler drops the code for the rest.
"""

from dataclasses import dataclass, field
from functools import cache, cached_property

from enfilade.cpu.choice import traces_on_cpu
from enfilade.gpu.descriptors import Shader
from enfilade.gpu.shaders import COMMON, constants, shader, wgsl
from enfilade.trace.layout import CASTS_SHADOWS, OUTLINED, RING_RAYS, SEE_THROUGH
from enfilade.trace.world import World

DEBUG_VIEWS = ("normal", "depth", "albedo", "cost", "space")
_MAX_STEPS_ON_GPU = 60_000  # a ray that needs more tests is given up on, and the render fails


@dataclass(frozen=True)
class Integrator:
    """What becomes of a ray: Whitted's shading, unless it is a path's or a debug view."""

    is_path: bool = False
    show: str | None = None
    has_lens: bool = False
    is_transparent: bool = False
    stack_depth: int = 0  # of Whitted's rays, if any can split in two
    is_on_cpu: bool = field(default_factory=traces_on_cpu)


@cache
def plain_kernel(name: str, **switches: bool | int) -> Shader:
    """One that is the same for every scene."""
    return shader(wgsl(*COMMON, f"trace/{name}"), constants(RING_RAYS=RING_RAYS, **switches))


@dataclass(frozen=True)
class Kernels:
    world: World
    integrator: Integrator
    light_code: str  # for the path tracer's sampling of lights

    @cached_property
    def has_outlines(self) -> bool:
        return self.world.has(OUTLINED) and not (self.integrator.show or self.integrator.is_path)

    @cached_property
    def has_branches(self) -> bool:
        """Whether a ray can go on from any of its surfaces in Whitted's tracer."""
        materials = (use.material for use in self.world.uses)
        return any(material.is_reflective or material.is_see_through for material in materials)

    @cached_property
    def has_transmittance(self) -> bool:
        """Whether a shadow ray can go through anything. In the path tracer, only a lamp's goes
        through glass.
        """
        world = self.world
        if not self.integrator.is_path:
            return world.has(CASTS_SHADOWS | SEE_THROUGH)
        clear = (use.material for use in world.uses if use.material.is_see_through)
        return any(world.lamps or "opacity" in material.parameters for material in clear)

    @cached_property
    def intersect(self) -> Shader:
        return self._kernel("intersect_pass", self._traversal)

    @cached_property
    def transmittance(self) -> Shader:
        return self._kernel("transmittance", self._traversal, self._surfaces)

    @cached_property
    def outline_rays(self) -> Shader:
        return self._kernel("outline_rays", self._surfaces, constants(RING_RAYS=RING_RAYS))

    @cached_property
    def portal_shadow_ray(self) -> Shader:
        return self._kernel("portal_shadow_ray", self._surfaces, self._portals)

    @cached_property
    def shade(self) -> Shader:
        world, integrator = self.world, self.integrator
        scene = self._surfaces + self._portals
        if integrator.show:
            view = constants(VIEW=DEBUG_VIEWS.index(integrator.show))
            return self._kernel("inspect", scene, view)
        scene += wgsl("shading/lights") + constants(LAMP_SLOTS=max(len(world.lamps), 1))
        if integrator.is_path:
            switches = constants(IS_TRANSPARENT=integrator.is_transparent)
            return self._kernel("path", scene, self.light_code, switches)
        switches = constants(
            HAS_SOFT_LAMPS=any(lamp.is_soft for lamp in world.lamps),
            HAS_BRANCHES=self.has_branches,
            HAS_OUTLINES=self.has_outlines,
            STACK_DEPTH=integrator.stack_depth,
        )
        return self._kernel("whitted", scene, world.emitter_code(), switches)

    @cached_property
    def _traversal(self) -> str:
        max_steps = 2**32 - 1 if self.integrator.is_on_cpu else _MAX_STEPS_ON_GPU
        return self.world.intersection_code() + constants(MAX_STEPS=max_steps)

    @cached_property
    def _surfaces(self) -> str:
        return self.world.surface_code()

    @cached_property
    def _portals(self) -> str:
        world = self.world
        return constants(PORTAL_COUNT=world.link_count, PORTAL_DEPTH=float(world.portal_depth))

    def _kernel(self, name: str, *parts: str) -> Shader:
        switches = constants(IS_PATH=self.integrator.is_path)
        return shader(wgsl(*COMMON, f"trace/{name}"), switches, *parts)
