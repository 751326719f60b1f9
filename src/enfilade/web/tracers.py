"""The ray tracers, as a page holds them: for each space, the lists of commands that Python runs.

Each list is in a part of the archive of its own, which is opened and compiled only when a ray first
gets to its space. `traced_world.py` describes the tables that the commands read, and
`traced_images.py` what becomes of the samples. `player/tracer.js` is the host that runs them.
"""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from enfilade.bake.lit_graph import LitGraph
from enfilade.live.compiler import Compiler
from enfilade.live.targets import RenderTargets
from enfilade.shading.rows import rows_texture
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace import layout
from enfilade.trace.adaptive import MAX_SOFT_RAYS
from enfilade.trace.kernels import Integrator, Kernels
from enfilade.trace.photon_tracer import PhotonTracer
from enfilade.trace.portal_routes import lamp_table
from enfilade.trace.queues import Queues
from enfilade.trace.shadow_rays import path_rays, whitted_rays
from enfilade.trace.sources import SourceBlock, Sources
from enfilade.trace.wavefront import Wavefront
from enfilade.trace.whitted import REFINED_SOFT_RAYS, STACK_DEPTH
from enfilade.trace.world import World
from enfilade.web.archive import Archive
from enfilade.web.inspection import described_inspector
from enfilade.web.traced_images import TracedImages
from enfilade.web.traced_world import SharedGeometry, described_sources, described_world
from enfilade.web.wavefronts import BOUNCES, NO_RUNNER, described_queues, described_wavefront

_SLOTS, _SHADOW_RAYS = 1 << 17, 1 << 20


class Tracers:
    def __init__(self, graph: LitGraph, targets: RenderTargets, archive: Archive) -> None:
        self._graph, self._archive = graph, archive
        self._physical = PortalGraph(graph.scene, 16 / 9, is_physical=True)
        self._images = TracedImages(graph, targets)
        self._geometries: list[SharedGeometry] = []
        self._worlds: dict[str, list[World]] = {"whitted": [], "path": []}
        self._light_codes: dict[World, str] = {}

    def add(self, space: int, live: Compiler) -> None:
        """Each space is added in turn, after its program has been packed."""
        # The path tracer has lamps of its own, but takes the very meshes that `live` draws.
        self._physical.render_scene(space).items = self._graph.render_scene(space).items
        geometry = SharedGeometry(live)
        self._geometries.append(geometry)
        self._worlds["whitted"].append(geometry.world(self._graph, space, live))
        self._worlds["path"].append(geometry.world(self._physical, space, live))
        geometry.pack(live, self._archive)

    def described(self) -> Any:
        whitted, path = self._worlds["whitted"], self._worlds["path"]
        splits = len(whitted) > 1 or any(use.material.may_split for use in whitted[0].uses)
        plain = Integrator(
            has_lens=any(world.scene.has_lens for world in whitted),
            stack_depth=STACK_DEPTH * splits,
            is_on_cpu=False,
        )
        physical = replace(plain, is_path=True, stack_depth=0, has_features=True, photons=1)
        per_hit = max(whitted_rays(world, MAX_SOFT_RAYS) for world in whitted)
        queues = self._queues(1 + plain.stack_depth, max(per_hit, layout.RING_RAYS))
        path_queues = self._queues(2, max(map(path_rays, path)), has_features=True)

        tracers = {"whitted": self._tracer(whitted, plain, queues)}
        tracers["path"] = self._tracer(path, physical, path_queues)
        for name, show in self._images.guides.items():
            guide = replace(plain, show=show, has_lens=False)
            tracers[name] = self._tracer(whitted, guide, queues, image=name)
        spaces = [
            {
                "frame": world.scene.frame,
                "visitor": world.scene.start["visitor"],
                "linkNumbers": self._graph.link_numbers(world.space),
                "lamps": lamp_table(self._physical, world.space),
            }
            for world in path
        ]
        fields: Any = layout.JOB.fields
        blank = np.zeros(1, layout.JOB)
        job = {name: (fields[name][1] // 4, blank[name].dtype == np.float32) for name in fields}
        described = {"jobFields": job, "jobWords": layout.JOB.itemsize // 4, "spaces": spaces}
        described |= {"images": self._images.described(), "bounces": BOUNCES}
        integrators = {"whitted": plain, "path": physical}
        described["inspector"] = described_inspector(
            self._worlds, integrators, self._light_codes, self._archive
        )
        return self._archive.part(self._archive.plain(described) | {"tracers": tracers})

    def _queues(self, levels: int, per_hit: int, has_features: bool = False) -> Queues:
        shadow_rays = max(min(_SLOTS * per_hit, _SHADOW_RAYS), layout.MAX_SAMPLES_AT_ONCE * per_hit)
        return Queues(NO_RUNNER, _SLOTS, levels, shadow_rays, len(self._geometries), has_features)

    def _tracer(
        self, worlds: list[World], integrator: Integrator, queues: Queues, image: str = "color"
    ) -> Any:
        """For each space a reference to its world, and one to its commands."""
        archive, block_of = self._archive, cache(lambda space: SourceBlock(worlds[space]))
        spaces = []
        for world, geometry in zip(worlds, self._geometries, strict=True):
            described, light_code = described_world(world, geometry, archive), ""
            own: dict[str, Any] = {}
            if integrator.is_path:
                sources = Sources(self._physical, world.space, block_of)
                world.views["sources"], light_code = rows_texture(1), sources.code
                self._light_codes[world] = light_code
                described |= described_sources(world, block_of(world.space), sources, archive)
                if world.casters.instances:
                    own["photons"] = _photon_pass(world, integrator)
            wavefront = Wavefront(Kernels(world, integrator, light_code), queues)
            own |= described_wavefront(wavefront, REFINED_SOFT_RAYS)
            own["finish"] = self._images.finish(wavefront, world, image)
            if image == "color" and not integrator.is_path:
                own["bySoftRays"] = list(map(wavefront.own_fields, range(1, MAX_SOFT_RAYS + 1)))
            spaces.append([archive.part(described), archive.part(archive.plain(own))])
        return {"spaces": spaces, "queues": archive.plain(described_queues(queues))}


def _photon_pass(world: World, integrator: Integrator) -> dict[str, Any]:
    tracer = PhotonTracer(world, integrator, NO_RUNNER)
    return described_wavefront(tracer.wavefront, REFINED_SOFT_RAYS) | {
        "queues": described_queues(tracer.queues),
        "lamps": tracer.lamps,
        "lampBuffer": tracer.lamp_buffer,
        "emitted": world.views["emitted_photons"],
        "map": world.views["photons"],
        "casters": world.casters.instances,
    }
