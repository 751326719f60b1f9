"""Where the irradiance is measured: at points in the air, and at *surfels*, points of surfaces.

Both come from random walks, which start anywhere in the grid and go from surface to surface. So any
shape that a ray can hit is covered. A walk that starts inside a solid stays there, and its dark
points would put a halo round that solid. It is known by having met a back face that no light
reaches, and is called *buried*.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.extract.baked_light import Grid
from enfilade.trace.listed_rays import ListedRays

_STEPS = 3  # surfaces that a walk meets
_WALKS_A_NODE, _MAX_ROUNDS = 2, 4
_SURFELS_A_CELL = 6  # that face one way


@dataclass(frozen=True, eq=False)
class Points:
    positions: Array  # in render space, just clear of the surface
    places: Array  # in grid space, on it
    normals: Array
    sides: Array  # that each is on, as in `Hits`; 0 in the air
    met: Array  # (n, _STEPS): the sides that its walk met

    def __len__(self) -> int:
        return len(self.sides)

    def __getitem__(self, chosen: Array | slice) -> Self:
        return type(self)(*(each[chosen] for each in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*map(np.concatenate, pairs))


class Walker:
    def __init__(self, rays: ListedRays, grid: Grid) -> None:
        self._rays, self._grid, self.random = rays, grid, np.random.default_rng(0)

    def points(self) -> tuple[Points, Points]:
        """Those in the air, and the surfels. Where few walks meet anything, more are taken."""
        count = _WALKS_A_NODE * self._grid.node_count
        air, surfels = self._from_anywhere(count)
        for _ in range(_MAX_ROUNDS - 1):
            if len(surfels) < 2 * count:
                surfels += self._from_anywhere(count)[1]
        return air, surfels[self.random.permutation(len(surfels))]

    def _from_anywhere(self, count: int) -> tuple[Points, Points]:
        places = self.random.random((count, 3)) * (self._grid.shape - 1)
        origins = self._grid.outward(places)
        surfels, met = self.walk(origins, self._directions(count))
        return Points(origins, places, self._directions(count), np.zeros(count, int), met), surfels

    def walk(self, origins: Array, directions: Array) -> tuple[Points, Array]:
        """The surfels that some walks meet, and for each walk, their sides."""
        grid, met = self._grid, np.zeros((len(origins), _STEPS), int)
        walks, found = np.arange(len(origins)), []
        for step in range(_STEPS):
            distances, normals, sides = self._rays.first_hits(origins, directions)
            met[walks, step], goes_on = sides, sides != 0
            walks, normals, sides = walks[goes_on], normals[goes_on], sides[goes_on]
            distances, directions = distances[goes_on], directions[goes_on]
            origins = origins[goes_on] + distances[:, None] * directions
            places = grid.inward(origins)
            # Step back along the ray, out of any corner, and off by more than float32's rounding.
            origins -= directions * np.minimum(0.05 * grid.cell, distances / 2)[:, None]
            origins += normals * (0.003 * grid.cell + 4e-6 * (length(origins) + distances))[:, None]
            found.append((origins, places, normals, sides, walks))
            directions = unit(normals + 0.999 * self._directions(len(walks)))  # by the cosine
        origins, places, normals, sides, walks = map(np.concatenate, zip(*found, strict=True))
        return Points(origins, places, normals, sides, met[walks]), met

    def _directions(self, count: int) -> Array:
        return unit(self.random.standard_normal((count, 3)))


def thinned(surfels: Points, grid: Grid) -> Points:
    """A few in each cell, for each way that its surfaces face."""
    axes = np.abs(surfels.normals).argmax(axis=1)
    ways = 2 * axes + (surfels.normals[np.arange(len(axes)), axes] > 0)
    keys = 6 * (surfels.places.astype(int) @ grid.strides) + ways
    order = np.argsort(keys, kind="stable")
    ranks = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return surfels[order[ranks < _SURFELS_A_CELL]]


def insides(surfels: Points, is_lit: Array) -> Array:
    """The back sides that are dark nearly all over: the insides of solids."""
    sides, index = np.unique(surfels.sides, return_inverse=True)
    lit_shares = np.bincount(index, is_lit) / np.bincount(index)
    return sides[(sides < 0) & (lit_shares < 0.1)]


def is_buried(met: Array, insides: Array) -> Array:
    return np.isin(met, insides).sum(axis=1) > 0
