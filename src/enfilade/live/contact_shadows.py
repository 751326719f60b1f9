"""Contact shadows: how much of the sky's light the casters keep from a shadow catcher.

This is ambient occlusion, worked out in a map on the catcher's plane. The casters are drawn square
to that plane, into a height field of their tops and undersides. Each texel of the map then finds
which directions of the sky that hides, and a blur removes the grain. `wgsl/catcher.wgsl` reads it.
The items' bounds go in, and out come the plane's view and the passes.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length, unit
from enfilade.gpu.descriptors import Bindings, Bundle, Draw, RenderPass, Resource, Texture, View
from enfilade.gpu.shaders import constants, wgsl
from enfilade.live import views
from enfilade.live.extents import Extents, area_vector
from enfilade.live.passes import SMOOTH
from enfilade.live.render_graph import RenderGraph
from enfilade.live.targets import DRAWN_AND_READ, LIGHT_FORMAT
from enfilade.live.views import Viewpoint
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.post.draws import full_screen_pass

MAX_CATCHERS = 8  # the rest show only the shadows of lamps
_DEPTH = 128  # of the view, in its half widths, as in contact_plane.wgsl
_MAX_FOLLOWED = 256  # casters whose travels are worth working out
_NO_CASTER = (0, -1e4, 0, 0)  # see contact_heights.wgsl
_SKY_SECTORS = (64, 2, 1)  # round the horizon, and eight bands of height in two texels


def contact_views(
    extents: Extents, catchers: Sequence[int], casters: Array
) -> dict[int, Viewpoint]:
    """For each catcher that has casters above it, a view of them that is square to its plane."""
    found = {n: _view(extents, n, casters & ~extents.is_endless) for n in catchers[:MAX_CATCHERS]}
    return {index: view for index, view in found.items() if view}


def _view(extents: Extents, index: int, casters: Array) -> Viewpoint | None:
    normal, point = _plane(extents, index)
    axes = views.axes_along(normal)
    right, up, above, origin = extents.over_time([*axes, point])[0, :, :3]
    sides = np.array(list(product((0, 1), repeat=3)))
    corners = extents.swept_boxes[:, sides, (0, 1, 2)]
    chosen = np.flatnonzero(casters & (((corners - origin) @ above).max(axis=1) > 0))
    if len(chosen) == 0:
        return None

    # Cover all the ground that they ever stand over, or follow the largest if that is far less.
    across = np.array([right, up])
    footprint = corners[chosen].reshape(-1, 3) @ across.T
    low, high = footprint.min(axis=0), footprint.max(axis=0)
    center, half = lift((low + high) / 2 @ across), float((high - low).max()) / 2
    radii = length(extents.halves[chosen])
    if half > 2 * radii.max() and len(chosen) <= _MAX_FOLLOWED:
        centers = [extents.center(n) for n in chosen.tolist()]
        paths = extents.over_time(centers)[..., :3]
        reach = float((length(paths - paths[:, radii.argmax(), None]) + radii).max())
        if reach < half / 2:
            center, half = centers[radii.argmax()], reach
    half = max(1.05 * half, 1e-4 * extents.scene.view_scale)
    start = point - _DEPTH / 2 * half * normal
    return views.parallel(center, axes, half, start, _DEPTH * half)


def _plane(extents: Extents, index: int) -> tuple[Expr, Expr]:
    """The normal and a point of a flat catcher's front, or of the top of any other's box."""
    item, matrix = extents.scene.items[index], extents.matrices[index, :3, :3]
    halves = extents.mesh_halves[index]
    if item.is_plane:
        axis, side = 1, 1.0
    elif item.render_mesh and halves.min() <= 1e-6 * halves.max():
        axis = int(halves.argmin())
        side = np.sign(item.render_mesh.mesh.face_vectors()[:, axis].sum()) or 1.0
    else:
        axis = int(np.abs(unit(matrix.T)[:, 1]).argmax())
        side = np.sign(matrix[1, axis]) or 1.0
    thin, u, v = np.roll(np.eye(3), -axis, axis=0)
    normal = maths.normalize(area_vector(item, u, v)) * side * (np.sign(np.linalg.det(matrix)) or 1)
    on_top = extents.mesh_centers[index] + side * halves[axis] * thin
    return normal, matrices.transform_point(item.render_from_mesh, on_top)


def sky_sectors(view: Resource, sky: Bindings) -> RenderPass:
    """The pass that finds how much of the light on the plane comes from each part of the sky."""
    sectors = View(Texture(LIGHT_FORMAT, DRAWN_AND_READ, _SKY_SECTORS))
    code = wgsl("live/contact_sky") + constants(SECTORS=_SKY_SECTORS[0])
    return full_screen_pass(code, sectors, view=view, smooth_sampler=SMOOTH, **sky)


def map_size(is_redrawn: bool, is_low_quality: bool) -> int:
    return (64 if is_low_quality else 128) if is_redrawn else 192


def contact_passes(
    graph: RenderGraph, view: Resource, draws: Sequence[Draw], weighing: RenderPass, size: int
) -> Iterator[RenderPass]:
    """The last draws the map, of `size` texels a side. `weighing` is from `sky_sectors`."""
    sectors = weighing.color
    assert sectors
    heights, grainy = graph.transient(LIGHT_FORMAT, 2 * size), graph.transient(LIGHT_FORMAT, size)
    yield RenderPass((Bundle(tuple(draws)),), heights, clear=_NO_CASTER)
    search = wgsl("live/contact_search") + constants(
        DIRECTIONS=8 if size > 64 else 4, STEPS=16 if size > 64 else 12
    )
    yield full_screen_pass(search, grainy, view=view, heights=heights, sectors=sectors)
    smooth = View(Texture(LIGHT_FORMAT, DRAWN_AND_READ, (size, size, 1)))
    yield full_screen_pass(wgsl("live/contact_blur"), smooth, grainy=grainy, smooth_sampler=SMOOTH)
