"""The bake itself: a space goes in, and an irradiance volume and a lightmap come out."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.bake.atlas import Atlas
from enfilade.bake.fitting import Fit
from enfilade.bake.lightmapper import Lightmapper
from enfilade.bake.packing import packed, packed_lightmap
from enfilade.bake.regions import Regions
from enfilade.bake.sampling import Walker, insides, is_buried, thinned
from enfilade.extract.baked_light import Grid
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.listed_rays import ListedRays

_WHOLE_PATHS = 4  # from each surfel, for the rough bake
# For the final gather, from each point in the air and on a surface. A lightmap shifts the need.
_GATHERED, _GATHERED_BESIDE_LIGHTMAP = (4, 32), (16, 16)
_WIDTHS = [0, 2, 8, 24]  # of the neighbourhoods on surfaces
_LARGEST_SOLID = 0.2  # of the volume of the grid's core
_BURIED_WEIGHT = 1e-5  # so that a sealed room, which is just like a solid, still has its darkness
_MAPPED_WEIGHT = 0.1  # of a surfel that the lightmap has


def bake(
    graph: PortalGraph,
    space: int,
    grid: Grid,
    atlas: Atlas | None,
    moments: Sequence[Mapping[str, Any]],
    on_progress: Callable[[], None],
) -> dict[str, Array]:
    """With a layer for each of the `moments`, which differ only in the strengths of lights."""
    rays = ListedRays(graph, space, grid, on_progress)
    rays.move_to(moments[0])

    # Find points in the air and on the surfaces, and the walls between them.
    walker = Walker(rays, grid)
    air, surfels = walker.points()
    regions = Regions(grid, surfels)
    surfels = thinned(surfels, grid)
    points = air + surfels

    # Follow whole paths from the surfels. What they find tells the insides of solids, too.
    nothing = np.zeros((grid.node_count + len(regions.labels), 4), np.uint32)
    rough = []
    for moment in moments:
        rays.move_to(moment)
        rough.append(rays.irradiance(surfels.positions, surfels.normals, _WHOLE_PATHS, nothing))
    dark = insides(surfels, np.any(rough, axis=(0, 2, 3)))
    regions.join(rays, walker, dark)
    weights = np.where(is_buried(points.met, dark), _BURIED_WEIGHT, 1)
    interpolation = regions.interpolation(points)
    on_surfaces = Fit(interpolation[len(air) :], surfels, weights[len(air) :], grid)
    # What is drawn from the volume is what has no lightmap, and so that is what it must match.
    is_mapped = rays.are(points.sides, lambda item: item.has_lightmap)
    everywhere = Fit(interpolation, points, weights * np.where(is_mapped, _MAPPED_WEIGHT, 1), grid)
    bare = np.flatnonzero((points.sides != 0) & ~is_mapped)
    on_bare = Fit(interpolation[bare], points[bare], weights[bare], grid) if atlas else on_surfaces
    black = np.zeros((interpolation.shape[1], 4, 3), np.float32)

    # A dark inside that is large may be a room, with someone in it.
    is_small = rays.volumes()[-dark - 1] < _LARGEST_SOLID * (2 * grid.half_core * grid.cell).prod()
    is_free = ~is_buried(points.met, dark[is_small])
    labels = regions.round_corners(is_free @ interpolation == 0)

    def rows_of(layers: list[Array], fit: Fit) -> Array:
        functions, is_known = np.stack(layers, axis=1)[labels], np.isin(labels, fit.regions)
        return packed(regions.planes, regions.firsts, functions, is_known)

    layers, volumes = [], []
    for moment, halves in zip(moments, rough, strict=True):
        # Bake roughly, and gather from that.
        scale = float(halves.sum()) / max(halves.size, 1) or 1.0  # so that variances fit a float32
        functions = on_surfaces.refined(black, _mean_and_variance(halves / scale), [1, 8])
        so_far = rows_of([scale * functions], on_surfaces)
        rays.move_to(moment)
        in_air, on_each = _GATHERED_BESIDE_LIGHTMAP if atlas else _GATHERED
        gathered = [
            rays.irradiance(air.positions, air.normals, in_air, so_far),
            rays.irradiance(surfels.positions, surfels.normals, on_each, so_far),
        ]
        # Fit the light everywhere, for things that move; and then more closely on the surfaces.
        light = _mean_and_variance(np.concatenate(gathered) / scale)
        functions = everywhere.refined(black, light, [2, 10])
        layers.append(scale * on_bare.refined(functions, light[bare], _WIDTHS, sharpenings=2))
        if atlas:  # whose paths will end on any surface
            functions = on_surfaces.refined(functions, light[len(air) :], _WIDTHS, sharpenings=2)
            volumes.append(rows_of([scale * functions], everywhere))
    baked = {"rows": rows_of(layers, everywhere)}

    # Gather once more, for each texel of the lightmap.
    if atlas:
        images = Lightmapper(rays, atlas, dark[is_small], moments, volumes).baked()
        baked["lightmap"] = packed_lightmap(images)
    return baked


def _mean_and_variance(halves: Array) -> Array:
    """(points, 4), from two independent estimates of each point's irradiance."""
    one, other = halves.swapaxes(0, 1) / 2
    return np.column_stack([one + other, (one - other).mean(axis=1) ** 2])
