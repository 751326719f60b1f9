"""The images in which views through portals wait for the mirrors and probes that show them.

Such a view is drawn into the picture ahead of the frame, as `frame.py` says. Here are the passes
that copy it aside, and those that put it into a flat mirror's picture or draw it in a probe.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from enfilade.gpu import descriptors as d
from enfilade.gpu.shaders import constants, shader, wgsl
from enfilade.live.mirror_views import MAX_REFLECTIONS
from enfilade.live.passes import SMOOTH
from enfilade.live.program import Impostors, Mirrors, ViewPass
from enfilade.live.reflections import MIRROR_MARGIN, PlanarReflection, ReflectionProbe
from enfilade.live.snapshots import IMPOSTOR_FLOATS, MAX_IMPOSTORS, MAX_SNAPSHOTS, SNAPSHOT_SIDE
from enfilade.live.targets import DRAWN_AND_READ, LIGHT_FORMAT, RenderTargets, stencil_state
from enfilade.maths.table import Table
from enfilade.maths.tape import record
from enfilade.spaces.view_tree import PORTAL_DEPTH_BIAS


def mirrors_of(images: Mapping[PlanarReflection, d.View], targets: RenderTargets) -> Mirrors:
    """`images` has each mirror's own picture."""
    count = MAX_REFLECTIONS if images else 0
    kept = [targets.pooled(LIGHT_FORMAT, None, 1, f"reflection {n}") for n in range(count)]
    keeping = _copies([(targets.picture, each) for each in kept], is_flipped=False)
    showing = (
        tuple(
            ViewPass(replace(copy, draws=()), copy.draws, MIRROR_MARGIN)
            for copy in _copies([(each, image) for each in kept], is_flipped=True)
        )
        for image in images.values()
    )
    slabs = Table.of([row for mirror in images for row in mirror.slab])
    return Mirrors(slabs, keeping, tuple(showing))


def impostors_of(
    probe: ReflectionProbe, faces: Sequence[d.Resource], targets: RenderTargets
) -> tuple[Impostors, list[d.Draw]]:
    """A probe's, and their draw for each of its faces."""
    size = (SNAPSHOT_SIDE, SNAPSHOT_SIDE, MAX_SNAPSHOTS)
    snapshots = d.Texture(LIGHT_FORMAT, DRAWN_AND_READ, size)
    layers = [d.View(snapshots, layer=layer) for layer in range(MAX_SNAPSHOTS)]
    keeping = _copies([(targets.picture, each) for each in layers], False, SNAPSHOT_SIDE)

    attributes = [
        {"shader_location": n, "offset": 12 * n, "format": f"float32x{3 + (n == 3)}"}
        for n in range(4)
    ]
    layout = {"array_stride": 4 * IMPOSTOR_FLOATS, "step_mode": "instance"}
    code = shader(wgsl("shading/common", "live/impostor"), constants(DEPTH_BIAS=PORTAL_DEPTH_BIAS))
    pipeline = d.RenderPipeline(
        code,
        [{"format": LIGHT_FORMAT}],
        [layout | {"attributes": attributes}],
        stencil_state("less", writes_depth=True),
        targets.samples,
    )
    rectangles = d.Buffer("VERTEX", 4 * IMPOSTOR_FLOATS * MAX_IMPOSTORS)
    images: d.Bindings = {"snapshots": d.View(snapshots, "2d-array"), "smooth_sampler": SMOOTH}
    draw = d.Draw(pipeline, (), 6, instances=MAX_IMPOSTORS, vertices=(rectangles,))
    draws = [replace(draw, groups=code.bind_all(view=face, **images)) for face in faces]
    return Impostors(record([probe.center]), rectangles, keeping), draws


def _copies(
    pairs: Sequence[tuple[d.View, d.View]], is_flipped: bool, corner: int = 1 << 16
) -> tuple[d.RenderPass, ...]:
    """From each source to its target, by one pipeline. See `wgsl/copy_corner.wgsl`."""
    switches = constants(IS_FLIPPED=is_flipped, CORNER=float(corner))
    code = shader(wgsl("post/full_screen", "live/copy_corner"), switches)
    pipeline = d.RenderPipeline(code, [{"format": LIGHT_FORMAT}])
    draws = (d.Draw(pipeline, code.bind_all(source=source)) for source, _ in pairs)
    return tuple(d.RenderPass((draw,), pair[1]) for draw, pair in zip(draws, pairs, strict=True))
