"""What a page needs to explain a pixel. The tracers' worlds go in, and archive parts come out.

For each space there are three more lists of commands: the two tracers', with the hooks that record
what they do, and the one that tells which parts of the rays are in sight. They read the tables of
`traced_world.py`. Nothing here is unpacked until `player/inspector.js` is asked for.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from enfilade.maths.expression import lift
from enfilade.maths.tape import record
from enfilade.maths.values import symbol
from enfilade.offline.inspection.drawing import COLORS, FAINT, PATHS
from enfilade.offline.inspection.legend import Legend
from enfilade.offline.inspection.listing import MAX_LINES
from enfilade.offline.inspection.naming import Names
from enfilade.offline.inspection.projection import MAX_VIEWS
from enfilade.offline.inspection.ray_tree import passes_after
from enfilade.scene.color import DISPLAYS
from enfilade.shading.rows import rows_texture
from enfilade.trace import layout
from enfilade.trace.adaptive import rounds_for
from enfilade.trace.kernels import Integrator, Kernels
from enfilade.trace.queues import Queues
from enfilade.trace.shadow_rays import path_rays, whitted_rays
from enfilade.trace.wavefront import Wavefront
from enfilade.trace.world import World
from enfilade.web.archive import Archive
from enfilade.web.wavefronts import NO_RUNNER, described_queues, described_wavefront

_SLOTS = 4096  # lines of sight at once
_SOFT_RAYS = rounds_for(1, is_noisy=True)[0].soft_rays
_SIGHT = Integrator(show="sight", has_listed_rays=True, is_on_cpu=False)


def described_inspector(
    worlds: Mapping[str, Sequence[World]],
    integrators: Mapping[str, Integrator],
    light_codes: Mapping[World, str],
    archive: Archive,
) -> dict[str, int]:
    """`worlds` and `integrators` are by the tracer's name, "whitted" or "path"."""
    graph, queues = worlds["whitted"][0].graph, _queues(worlds, integrators["whitted"])

    def lists(world: World, integrator: Integrator) -> dict[str, Any]:
        wavefront = Wavefront(Kernels(world, integrator, light_codes.get(world, "")), queues)
        return described_wavefront(wavefront, _SOFT_RAYS) | {"finish": []}

    spaces = []
    for space in range(len(graph.scenes)):
        own: dict[str, Any] = {"sight": lists(worlds["whitted"][space], _SIGHT)}
        for name, integrator in integrators.items():
            world = worlds[name][space]
            recording = replace(integrator, is_recording=True, has_features=False)
            own[name] = lists(world, recording) | {"legend": _only_names(Names(world).legend())}
        own["passes"] = passes_after(graph, {space})
        spaces.append(archive.part(archive.plain(own)))

    described = {
        "queues": described_queues(queues, "listed_rays"),
        "softRays": _SOFT_RAYS,
        "paths": PATHS,
        "maxEvents": layout.MAX_EVENTS,
        "maxLines": MAX_LINES,
        "maxViews": MAX_VIEWS,
        "faint": FAINT,
        "colors": {style: f"rgb{color}" for style, color in COLORS.items()},
        "exposure": record([lift(graph.scene.exposure)]),
        "display": record([DISPLAYS[graph.scene.display](symbol("light", 3))]),
    }
    return archive.part(archive.plain(described) | {"spaces": spaces})


def _queues(worlds: Mapping[str, Sequence[World]], whitted: Integrator) -> Queues:
    """One set serves all three, which take turns."""
    shadow_rays = max(
        layout.RING_RAYS,
        *(whitted_rays(world, _SOFT_RAYS) for world in worlds["whitted"]),
        *(PATHS * path_rays(world) for world in worlds["path"]),
    )
    sizes = _SLOTS, 1 + max(whitted.stack_depth, 1), shadow_rays, len(worlds["path"])
    log_rows = layout.EVENT_ROWS * layout.MAX_EVENTS
    queues = Queues(NO_RUNNER, *sizes, has_features=False, more_rows=log_rows)
    queues.bindings["listed_rays"] = rows_texture(2 * _SLOTS)
    return queues


def _only_names(legend: Legend) -> Legend:
    entries = [replace(entry, object=None) for entry in legend.entries]
    return replace(legend, entries=entries, lamps=[None] * len(legend.lamps))
