"""The photon map: the photons that have landed, in a form in which a shader can find those near it.

Each photon is spread over a disk that reaches to its hundred or so nearest neighbours, so caustics
are sharp where they are bright, and smooth where they are faint. It is listed in every cell that
its disk may touch, in a grid whose cells suit that size. The grids share one hash table.
`wgsl/photon_map.wgsl` reads the rows that come out.
"""

import numpy as np

from enfilade.arrays import Array

LEVELS = 8  # grids, each with cells twice as wide as the last
HEADER_ROWS, ROWS_PER_PHOTON = 3, 4
_BUCKETS_PER_PHOTON = 4
_NEIGHBOURS = 32  # that are searched for
_PRIMES = np.array([73856093, 19349663, 83492791, 2654435761], np.uint32)  # as in `bucket_of`
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T


def rows_for(capacity: int) -> int:
    """In the map of so many photons."""
    return HEADER_ROWS + (ROWS_PER_PHOTON + 2 + _BUCKETS_PER_PHOTON // 4) * capacity + 2


def photon_map(photons: Array, capacity: int) -> Array:
    """From (n, 4, 4): the position, power, direction and normal of each, with a spare column."""
    rows = np.zeros((rows_for(capacity), 4), np.float32)
    if len(photons) < 16:
        return rows
    order, radii = _neighbourhoods(photons[:, 0, :3].astype(float), capacity)
    photons, radii = photons[order], radii[order]
    points = photons[:, 0, :3].astype(float)
    finest = 2 * max(np.percentile(radii, 1), 1e-6 * np.abs(points).max(), 1e-30)
    radii = radii.clip(finest / 4, finest * 2 ** (LEVELS - 2))
    levels = np.ceil(np.log2(2 * radii / finest)).clip(0, LEVELS - 1).astype(int)
    photons[:, 0, 3], photons[:, 1, 3] = radii, levels

    # A disk is no wider than a cell, so it is within two cells along each axis.
    sizes = finest * 2.0 ** levels[:, None]
    low, high = (np.floor((points + side * radii[:, None]) / sizes).astype(int) for side in (-1, 1))
    photon, corner = np.nonzero((high - low >= _CORNERS[:, None]).all(axis=2).T)
    cells = np.column_stack([low[photon] + _CORNERS[corner], levels[photon]]).astype(np.uint32)
    bucket_count = _BUCKETS_PER_PHOTON * capacity
    buckets = np.bitwise_xor.reduce(cells * _PRIMES, axis=1) % bucket_count

    # The table says where each bucket's list starts; the lists follow it, end to end.
    first_word = 4 * (HEADER_ROWS + ROWS_PER_PHOTON * len(photons))
    starts = np.cumsum([0, *np.bincount(buckets, minlength=bucket_count)])
    listed = photon[np.argsort(buckets, kind="stable")]
    words = np.concatenate([first_word + len(starts) + starts, listed])
    rows.view(np.uint32).reshape(-1)[first_word : first_word + len(words)] = words
    rows[HEADER_ROWS : first_word // 4] = photons.reshape(-1, 4)
    rows[0] = *(points - radii[:, None]).min(axis=0), finest
    rows[1, :3] = (points + radii[:, None]).max(axis=0)
    rows.view(np.uint32)[2, :3] = first_word, bucket_count, levels.max() + 1
    return rows


def _neighbourhoods(points: Array, capacity: int) -> tuple[Array, Array]:
    """An order that keeps neighbours together in memory; and each one's distance to its k nearest.

    k grows with their number, but slowly, so that noise and blur both shrink.
    """
    from scipy.spatial import KDTree  # which is slow to import

    # Every few photons, picked at random, say as much and are far quicker to search.
    step = max(round(capacity**0.4 / _NEIGHBOURS), 1)
    some = np.random.default_rng(0).permutation(points)[::step]
    tree = KDTree(some)
    distances, _ = tree.query(some, [min(_NEIGHBOURS, len(some))], workers=-1)
    _, nearest = tree.query(points, workers=-1)
    return np.argsort(np.argsort(tree.indices)[nearest], kind="stable"), distances[nearest, 0]
