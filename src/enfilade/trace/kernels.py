"""The wavefront's compute shaders, specialised for one space.

Each kernel is a WGSL file, joined to the code that the scene generates for its shapes, materials
and lights. Constants say what the space holds, so that the compiler drops the code for the rest.
"""

from dataclasses import dataclass, field
from functools import cache

from enfilade.cpu.choice import traces_on_cpu
from enfilade.geometry.kinds import KINDS
from enfilade.gpu.descriptors import Shader
from enfilade.gpu.shaders import COMMON, constants, shader, wgsl
from enfilade.shading.baked_light import baked_light_code
from enfilade.shading.inputs import light_function
from enfilade.trace.layout import CASTS_SHADOWS, MAX_EVENTS, OUTLINED, RING_RAYS, SEE_THROUGH
from enfilade.trace.shadow_rays import CATCHER_PAIRS, has_shadow_catcher
from enfilade.trace.world import World

DEBUG_VIEWS = ("normal", "depth", "albedo", "cost", "space", "uv", "wireframe", "bvh")
DRAWINGS = ("wireframe", "bvh")  # those of them that are pictures, and not measurements
LARGE_JOB = 1 << 21  # camera rays
_MAX_STEPS_ON_GPU = 60_000  # a ray that needs more tests is given up on, and the render fails


@dataclass(frozen=True)
class Integrator:
    """What becomes of a ray: Whitted's shading, unless it is a path's or a debug view."""

    is_path: bool = False
    show: str | None = None
    has_lens: bool = False
    is_transparent: bool = False
    stack_depth: int = 0  # of Whitted's rays, if any can split in two
    has_features: bool = False  # whether paths fill the feature buffers, for the denoiser
    photons: int = 0  # for each space that has caustics
    is_photon: bool = False  # whether its rays are those photons
    has_listed_rays: bool = False  # whether they are the host's, not a camera's; see `listed_rays`
    is_recording: bool = False  # whether it logs what each ray does; see `recorder`
    is_large: bool = False  # whether the job repays a second more of compiling, for faster shading
    is_on_cpu: bool = field(default_factory=traces_on_cpu)


@cache
def plain_kernel(name: str, **switches: bool | float) -> Shader:
    """One that is the same for every scene."""
    return shader(wgsl(*COMMON, f"trace/{name}"), constants(RING_RAYS=RING_RAYS, **switches))


def blocker_kernel(*, is_first: bool) -> Shader:
    return plain_kernel("record_blockers", IS_FIRST=is_first, MAX_EVENTS=MAX_EVENTS)


class Kernels:
    """Those that a space has no use for are None. `light_code` is the path tracer's sampling."""

    def __init__(self, world: World, integrator: Integrator, light_code: str) -> None:
        self.world, self.integrator = world, integrator
        is_path, materials = integrator.is_path, {use.material for use in world.uses}
        has_photons = bool(integrator.photons and world.casters.instances)

        def kernel(name: str, *parts: str) -> Shader:
            switches = constants(IS_PATH=is_path, HAS_PHOTONS=has_photons)
            return shader(wgsl(*COMMON, f"trace/{name}"), switches, *parts)

        max_steps = 2**32 - 1 if integrator.is_on_cpu else _MAX_STEPS_ON_GPU
        traversal = world.intersection_code() + constants(MAX_STEPS=max_steps)
        surfaces = world.surface_code()
        portals = constants(PORTAL_COUNT=world.link_count, PORTAL_DEPTH=float(world.graph.depth))
        hooks = wgsl("trace/no_recording")
        if integrator.is_recording:
            hooks = wgsl("trace/recording") + constants(MAX_EVENTS=MAX_EVENTS)
        self.intersect = self.occlusion = kernel("intersect_pass", traversal)

        # Shadow rays go through see-through things; in the path tracer, only a lamp's pass glass.
        clear = (m for m in materials if m.is_see_through)
        lets_paths_by = any(
            world.lamps or m.is_transmissive or "opacity" in m.parameters for m in clear
        )
        if lets_paths_by if is_path else world.has(CASTS_SHADOWS | SEE_THROUGH):
            self.occlusion = kernel("transmittance", traversal, surfaces)

        self.gather = plain_kernel("gather", HAS_SHADOW_CATCHER=has_shadow_catcher(world))
        self.outline_rays = self.portal_shadow_ray = None
        if world.has(OUTLINED) and not (integrator.show or is_path):
            self.outline_rays = kernel("outline_rays", surfaces, constants(RING_RAYS=RING_RAYS))
        if is_path and world.link_count and not integrator.is_photon:
            self.portal_shadow_ray = kernel("portal_shadow_ray", surfaces, portals, hooks)

        # Whether a ray can go on from any surface in Whitted's tracer.
        self.has_branches = any(m.is_reflective or m.is_see_through for m in materials)
        lamps = wgsl("shading/lights") + constants(LAMP_SLOTS=max(len(world.lamps), 1))
        if integrator.show == "hit":
            self.shade = kernel("first_hit", surfaces)
        elif integrator.show in ("raycast", "sight"):
            switches = constants(PASSES_GLASS=integrator.show == "sight")
            self.shade = kernel("raycast", surfaces, portals, switches)
        elif integrator.show:
            view = constants(VIEW=DEBUG_VIEWS.index(integrator.show))
            boxes = wgsl("trace/no_bvh_view")
            if integrator.show == "bvh":
                mask = sum(kind.has_blas << number for number, kind in enumerate(KINDS))
                boxes = traversal + wgsl("trace/bvh_view") + constants(KINDS_WITH_BLAS=mask)
            self.shade = kernel("inspect", surfaces, portals, view, boxes)
        elif integrator.is_photon:
            lamps = wgsl("shading/lights") + constants(LAMP_SLOTS=len(world.casters.lamps))
            self.shade = kernel("photon", surfaces, portals, lamps)
        elif is_path:
            is_meter = integrator.has_listed_rays
            light_code += wgsl(
                "trace/irradiance_meter" if is_meter else "trace/no_irradiance_meter"
            )
            light_code += wgsl("trace/photon_map" if has_photons else "trace/no_photon_map")
            sky = world.casters.sky_without_photons
            light_code += light_function("sky_without_photons", sky, world.inputs)
            switches = constants(
                IS_TRANSPARENT=integrator.is_transparent,
                HAS_FEATURES=integrator.has_features,
                HAS_BAKED_LAMPS=any(lamp.is_baked for lamp in world.lamps),
                CATCHER_PAIRS=CATCHER_PAIRS,
            )
            self.shade = kernel("path", surfaces, portals, lamps, light_code, switches, hooks)
        else:
            switches = constants(
                HAS_SOFT_LAMPS=any(lamp.is_soft for lamp in world.lamps),
                IS_TRANSPARENT=integrator.is_transparent,
                HAS_BRANCHES=self.has_branches,
                HAS_OUTLINES=self.outline_rays is not None,
                STACK_DEPTH=integrator.stack_depth,
            )
            lights = lamps + world.emitter_code() + baked_light_code(world.scene)
            has_lightmap = any(item.has_lightmap for item in world.items)
            lights += wgsl("trace/lightmapped" if has_lightmap else "trace/no_lightmap")
            self.shade = kernel("whitted", surfaces, portals, lights, switches, hooks)
