"""Baking a lightmap: the irradiance at each texel of an atlas, on both sides of its surface.

Direct light has sharp shadows and little noise, and indirect light the opposite, so each is
measured and denoised by itself. Texels that are hidden under something would darken their
neighbours, so they are found by a ray, and filled in afterwards.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components

from enfilade.arrays import Array, length, unit
from enfilade.bake.atlas import Atlas
from enfilade.bake.smoothing import Smoother
from enfilade.bake.texels import Texels, texels_of
from enfilade.geometry.items import RenderItem
from enfilade.trace.listed_rays import ListedRays

SAMPLES = 16  # for each texel
_SMALL_CHART, _MORE = 48, 4  # a chart of fewer texels has so many times the samples
_DIRECT_LEVELS, _INDIRECT_LEVELS = range(5), range(2, 5)  # at which there may be detail
_SCOUTS = 8  # texels of each chart, and one in a hundred of the rest, tell if its back is lit
_HOLLOW = 8  # texels
_LEAK = 4  # a ratio of light across a wall, from which it would show on the dark side
_CRANNY = 200  # texels: a dark place that is smaller is taken to be out of sight


class Lightmapper:
    """`insides` are the sides, as in `Hits`, that only a point inside a solid can see.

    For each of the `moments` it has one of the irradiance `volumes`, in which paths end.
    """

    def __init__(
        self,
        rays: ListedRays,
        atlas: Atlas,
        insides: Array,
        moments: Sequence[Mapping[str, Any]],
        volumes: Sequence[Array],
    ) -> None:
        self._rays, self._atlas, self._insides = rays, atlas, insides
        self._moments, self._volumes = moments, volumes

    def baked(self) -> Array:
        """(moments, 2, rows, columns, 3)."""
        moments, volumes = self._moments, self._volumes
        fronts = texels_of(self._atlas)
        backs = self._lit_charts(fronts.from_behind())
        images = np.zeros((len(moments), 2, *self._atlas.shape, 3), np.float32)
        for side, texels in enumerate(map(self._uncovered, (fronts, backs))):
            if not len(texels):
                continue
            pairs = (self._neighbours(texels, *step) for step in ((1, 0), (0, 1)))
            links = [each[:, self._see_each_other(texels, each)] for each in pairs]
            is_kept = ~self._are_shut_in(texels, np.hstack(links))
            smoother = Smoother(len(texels), links, _INDIRECT_LEVELS.stop + 1)
            for layer, (moment, volume) in enumerate(zip(moments, volumes, strict=True)):
                self._rays.move_to(moment)
                whole, direct = self._measured(texels, volume)
                scale = float(whole.mean()) or 1.0  # so that energies fit a float32
                light = smoother.smoothed(direct / scale, _DIRECT_LEVELS)
                light += smoother.smoothed((whole - direct) / scale, _INDIRECT_LEVELS)
                light[is_kept] = self._sealed(texels[is_kept], light[is_kept])
                images[layer, side] = scale * self._filled_in(texels, light, is_kept)
        return images

    def _origins(self, texels: Texels, height: float = 0.02) -> Array:
        """So many texels above the surface, and clear of float32's rounding."""
        lift = height * self._atlas.texel + 4e-6 * length(texels.positions)
        return texels.positions + lift[:, None] * texels.normals

    def _are_lit(self, texels: Texels) -> Array:
        """Whether any of a few whole paths finds light."""
        is_lit, nothing = np.zeros(len(texels), bool), np.zeros_like(self._volumes[0])
        for moment in self._moments:
            self._rays.move_to(moment)
            light = self._rays.irradiance(self._origins(texels), texels.normals, 4, nothing)
            is_lit |= light.any(axis=(1, 2))
        return is_lit

    def _lit_charts(self, texels: Texels) -> Texels:
        """The back of most charts is inside a solid, where it is black."""
        order = np.random.default_rng(0).permutation(len(texels))
        order = order[np.argsort(texels.charts[order], kind="stable")]
        ranks = np.arange(len(order)) - np.searchsorted(texels.charts[order], texels.charts[order])
        counts = np.bincount(texels.charts)[texels.charts[order]]
        scouts = self._uncovered(texels[order[ranks < _SCOUTS + counts // 100]])
        return texels[np.isin(texels.charts, scouts.charts[self._are_lit(scouts)])]

    def _uncovered(self, texels: Texels) -> Texels:
        hits = self._rays.first_hits(self._origins(texels), texels.normals)
        gaps = hits.distances / self._atlas.texel
        is_covered = (gaps < 0.5) | np.isin(hits.sides, self._insides)
        # So is one that is in the dark, close behind something hollow such as a cornice.
        doubtful = np.flatnonzero(~is_covered & (gaps < _HOLLOW) & (hits.sides < 0))
        lets_lamps_in = self._rays.are(hits.sides[doubtful], _is_shadowless_solid)
        is_covered[doubtful] = lets_lamps_in | ~self._are_lit(texels[doubtful])
        return texels[~is_covered]

    def _neighbours(self, texels: Texels, right: int, down: int) -> Array:
        """(2, n): the pairs of texels of one chart that are so far apart."""
        wanted = texels.numbers + right + down * self._atlas.shape[1]
        found = np.searchsorted(texels.numbers, wanted).clip(0, len(texels) - 1)
        own = np.flatnonzero(
            (texels.numbers[found] == wanted) & (texels.charts[found] == texels.charts)
        )
        return np.array([own, found[own]])

    def _see_each_other(self, texels: Texels, pairs: Array) -> Array:
        starts, ends = self._origins(texels, 0.25)[pairs]
        return self._rays.first_hits(starts, unit(ends - starts), length(ends - starts)).sides == 0

    def _are_shut_in(self, texels: Texels, links: Array) -> Array:
        """Those in a small, dark patch that is cut off from its chart, as where two beams cross."""
        graph = sparse.coo_array((np.ones(links.shape[1]), tuple(links)), (len(texels),) * 2)
        _, patches = connected_components(graph, directed=False)
        sizes = np.bincount(patches)[patches]
        in_chart = np.bincount(texels.charts)[texels.charts]
        is_small = (sizes < _CRANNY) & (sizes < in_chart)
        is_speck = sizes < np.minimum(in_chart / 100, 8)  # which a stray path may have lit
        lit = np.bincount(patches[is_small], self._are_lit(texels[is_small]), len(texels))
        return is_speck | (is_small & (lit[patches] < 0.4 * sizes))

    def _sealed(self, texels: Texels, light: Array) -> Array:
        """Filtering would carry light under a wall between two texels: both take the darker's."""
        steps = (1, 0), (1, 1), (0, 1), (-1, 1)
        pairs = np.hstack([self._neighbours(texels, *step) for step in steps])
        brightness = light.sum(axis=1)
        pairs = np.take_along_axis(pairs, np.argsort(brightness[pairs], axis=0), axis=0)
        pairs = pairs[:, brightness[pairs[1]] > _LEAK * brightness[pairs[0]]]
        dark, bright = pairs[:, ~self._see_each_other(texels, pairs)]
        sealed = light.copy()
        sealed[bright] = light[dark]
        return sealed

    def _measured(self, texels: Texels, volume: Array) -> Array:
        """(2, texels, 2, 3): all the light, and the part of the same paths that is direct."""
        origins, light = self._origins(texels), np.zeros((2, len(texels), 2, 3), np.float32)
        is_small = np.bincount(texels.charts)[texels.charts] < _SMALL_CHART
        for chosen, samples in ((~is_small, SAMPLES), (is_small, _MORE * SAMPLES)):
            given = origins[chosen], texels.normals[chosen], samples, volume
            light[0, chosen] = self._rays.irradiance(*given)
            light[1, chosen] = self._rays.irradiance(*given, is_direct=True)
        return light

    def _filled_in(self, texels: Texels, light: Array, is_kept: Array) -> Array:
        """The image. Round the texels that are kept, each takes its darkest neighbour's light."""
        charts = self._atlas.chart_of_texel
        image = np.full((*charts.shape, 3), np.inf, np.float32)
        image.reshape(-1, 3)[texels.numbers[is_kept]] = light[is_kept]
        padded_charts = np.pad(charts, 1, constant_values=-1)
        for _ in range(3):
            is_known = image[..., 0] < np.inf
            y, x = np.nonzero(ndimage.binary_dilation(is_known, np.ones((3, 3))) & ~is_known)
            rows, columns = np.indices((3, 3)).reshape(2, 9, 1) + np.array([y, x])[:, None]
            near = np.pad(image, ((1, 1), (1, 1), (0, 0)), constant_values=np.inf)[rows, columns]
            near[padded_charts[rows, columns] != charts[y, x]] = np.inf
            image[y, x] = near.min(axis=0)

        # What is farther from any light is out of sight, or belongs to a sliver of a chart.
        means = np.zeros((len(self._atlas.rectangles) + 1, 3))
        np.add.at(means, texels.charts, light / np.bincount(texels.charts)[texels.charts, None])
        rest = means[charts]
        rest.reshape(-1, 3)[texels.numbers] = light
        return np.where(image < np.inf, image, rest)


def _is_shadowless_solid(item: RenderItem) -> bool:
    return not item.object.shadows and bool(np.ptp(item.box, axis=0).all())
