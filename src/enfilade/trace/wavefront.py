"""Wavefront ray tracing (Laine, Karras and Aila, 2013): many rays advance together, pass by pass.

One long kernel that followed a ray to its end would keep a GPU's threads waiting for each other.
So the work is cut into short passes, with queues of rays between them. One *wave* takes every ray
a step further:

    generate → admit → intersect → shade → intersect shadow rays → gather
                           ↑_________|

Each camera ray owns a *slot*, which collects its light. A slot has one ray in flight at a time, so
no two threads ever add to the same one.

This module lays those passes out for one space, as a list of commands. Dispatches are indirect:
the queues' lengths stay on the device, and a pass over an empty queue does nothing. So the whole
list runs with no help from the host. Rays that are left at its end, or that have gone through a
portal, are parked until the list of their space is run (see `wgsl/parking.wgsl`).

The path tracer has a second list, `portal_shadows`, for shadow rays to lights in other spaces.
While such a ray is on its way, its slot's path is suspended (see `wgsl/portal_shadow_ray.wgsl`).
"""

from functools import cache, partial

from enfilade.arrays import Array
from enfilade.gpu.descriptors import Buffer, ComputePipeline, Dispatch, Resource, Shader
from enfilade.trace.kernels import Integrator, Kernels, blocker_kernel, plain_kernel
from enfilade.trace.layout import JOB, PORTAL_SHADOW_LEVEL, RING_RAYS
from enfilade.trace.queues import Queues
from enfilade.trace.shadow_rays import path_rays, whitted_rays
from enfilade.trace.world import World

_MAX_WAVES = 9  # in one list: enough for the usual 8 bounces
_MAX_WAVES_AMONG_PORTALS = 3  # where most rays soon leave, and more would run on empty queues
_BLOCKER_SEARCHES = 8  # for a nearer one, when recording; see `wgsl/record_blockers.wgsl`


class Wavefront:
    """The passes of one space, over one set of queues."""

    def __init__(self, kernels: Kernels, queues: Queues) -> None:
        self._kernels, self.queues = kernels, queues
        self._world, self.integrator = kernels.world, kernels.integrator
        self._rays_per_hit = cache(partial(_rays_per_hit, self._world, self.integrator))
        self.job = job = Buffer("UNIFORM|STORAGE", JOB.itemsize)
        self._bindings = self._world.bindings() | queues.bindings | {"job": job, "stored_job": job}

        switches = {"IS_PATH": self.integrator.is_path, "HAS_LENS": self.integrator.has_lens}
        switches["HAS_FEATURES"] = self.integrator.has_features
        first = "generate_photons" if self.integrator.is_photon else "generate"
        first = "generate_listed" if self.integrator.has_listed_rays else first
        generate = plain_kernel(first, **switches)
        # Neighbours are made and shaded much alike. Rays that traverse a tree soon part ways.
        self._vectorised = (generate, kernels.shade) if self.integrator.is_large else ()
        self.generate = self.over_slots(generate)
        if self.integrator.has_features:
            self.sum_features = self.over_slots(plain_kernel("sum_features"))
        paths = queues.path_queue
        self._admit_paths, self._wave = self._admit(0), self._passes_of_a_wave()
        self._open_paths, self._open_last = self._open(paths), self._open(paths, is_last_wave=True)

        # These take the shadow rays that are on their way through portals one stretch further.
        self.portal_shadows = []
        if kernels.portal_shadow_ray:
            passes = (self._over(paths, k) for k in (kernels.intersect, kernels.portal_shadow_ray))
            self.portal_shadows = [self._admit(PORTAL_SHADOW_LEVEL), self._open_last, *passes]

    def max_rays(self, soft_rays: int) -> int:
        """In one wave, if their shadow rays, or their outline rays, are to fit the queue."""
        each = max(self._rays_per_hit(soft_rays), RING_RAYS * bool(self._kernels.outline_rays))
        slots = self.queues.slots
        return min(slots, self.queues.shadow_capacity // each) if each else slots

    def write_job(self, job: Array) -> None:
        """Give the device the job, with the numbers that are this space's own."""
        for name, value in self.own_fields(int(job["soft_rays"][0])).items():
            job[name] = value
        job["top_root"] = self._world.top_root
        self.queues.runner.write(self.job, job)

    def own_fields(self, soft_rays: int) -> dict[str, int]:
        return {
            "space": self._world.space,
            "lamp_count": len(self._world.lamps),
            "area_rays": self._world.area_rays(soft_rays),
            "rays_per_hit": self._rays_per_hit(soft_rays),
            "max_rays": self.max_rays(soft_rays),
            "slot_capacity": self.queues.slots,
        }

    def over_slots(self, kernel: Shader, **own: Resource) -> Dispatch:
        """A thread for each slot that is in use."""
        return self._dispatch(kernel, self.queues.all_slots, **own)

    def commands(self, bounces: int) -> list[Dispatch]:
        """Admit the paths that are parked for this space, and trace some waves of them."""
        most = _MAX_WAVES_AMONG_PORTALS if self._world.link_count else _MAX_WAVES
        goes_on = self.integrator.is_path or self._kernels.has_branches
        earlier = [self._open_paths, *self._wave] * (min(bounces, most - 1) if goes_on else 0)
        return [self._admit_paths, *earlier, self._open_last, *self._wave]

    def _passes_of_a_wave(self) -> list[Dispatch]:
        kernels, queues = self._kernels, self.queues
        paths, shadows, outlines = queues.path_queue, queues.shadow_queue, queues.outline_queue
        wave = [self._over(paths, kernels.intersect)]
        if kernels.outline_rays:
            wave += [
                self._over(paths, kernels.outline_rays),
                self._open(outlines),
                self._over(outlines, kernels.intersect),
                self._over(outlines, plain_kernel("mark_outlines")),
            ]
        wave.append(self._over(paths, kernels.shade))
        if self._rays_per_hit(1):
            wave += [
                self._open(shadows),
                self._over(shadows, kernels.occlusion),
                self._over(shadows, kernels.gather),
            ]
            if self.integrator.is_recording:
                search = [wave[-2], self._over(shadows, blocker_kernel(is_first=False))]
                wave.append(self._over(shadows, blocker_kernel(is_first=True)))
                wave += search * _BLOCKER_SEARCHES
        return wave

    def _admit(self, level: int) -> Dispatch:
        return self.over_slots(plain_kernel("admit", LEVEL=level))

    def _open(self, queue: Buffer, *, is_last_wave: bool = False) -> Dispatch:
        kernel = plain_kernel("open_queue", IS_LAST_WAVE=is_last_wave)
        return self._dispatch(kernel, 1, header=queue)

    def _over(self, queue: Buffer, kernel: Shader) -> Dispatch:
        """A thread for each ray of a queue."""
        if queue is self.queues.path_queue:
            return self._dispatch(kernel, queue)
        return self._dispatch(kernel, queue, queue=queue, rays=self.queues.shadow_rays)

    def _dispatch(self, kernel: Shader, workgroups: int | Buffer, **own: Resource) -> Dispatch:
        group = kernel.bind(**self._bindings | {"queue": self.queues.path_queue} | own)
        return Dispatch(ComputePipeline(kernel, kernel in self._vectorised), (group,), workgroups)


def _rays_per_hit(world: World, integrator: Integrator, soft_rays: int) -> int:
    if integrator.show or integrator.is_photon:
        return 0
    return path_rays(world) if integrator.is_path else whitted_rays(world, soft_rays)
