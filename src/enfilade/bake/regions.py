"""Keeping light on its own side of a wall, however thin.

A node's value is interpolated over the eight cells round it, and a wall may cross those. So each
node gets up to three of the scene's planes, which cut its cells into as many as eight *regions*,
and each region gets a value of its own (as in Molino, Bao and Fedkiw's virtual nodes, 2004). A
plane goes on past the end of its wall, so regions are joined again wherever rays get across.
"""

from itertools import product

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from enfilade.arrays import Array, length, unit
from enfilade.bake.sampling import Points, Walker, is_buried
from enfilade.extract.baked_light import LIFT, Grid
from enfilade.trace.listed_rays import ListedRays

PLANES = 3
_CORNERS = np.array(list(product((0, 1), repeat=3)))
_BITS = 1 << np.arange(PLANES)
_NARROWEST = 0.18  # cells: the standard deviation of a plane's surfels, across its narrower way
_MARGIN = 0.5  # cells
_TRIALS = 6  # rays for each piece of a plane that lies between two regions


class Regions:
    """`planes` is (nodes, PLANES, 4): normals, and distances from the node, in grid space.

    A node's regions are numbered from its entry in `firsts`, with a bit for each plane that they
    are in front of. `labels` then gives those that are joined the same number.
    """

    def __init__(self, grid: Grid, surfels: Points) -> None:
        self._grid = grid
        self.planes = _planes_of_nodes(grid, surfels)
        self._counts = self.planes[..., :3].any(axis=2).sum(axis=1)
        sizes = 1 << self._counts
        self.firsts, self.labels = np.cumsum(sizes) - sizes, np.arange(sizes.sum())

    def _of(self, nodes: Array, offsets: Array) -> Array:
        """The regions of some points, given as offsets from their nodes."""
        regions, is_cut = self.firsts[nodes], np.flatnonzero(self._counts[nodes])
        planes = self.planes[nodes[is_cut]]
        heights = np.einsum("npi,ni->np", planes[..., :3], offsets[is_cut].astype(np.float32))
        regions[is_cut] += (heights > planes[..., 3]) @ _BITS
        return regions

    def interpolation(self, points: Points) -> sparse.csr_array:
        """The matrix from a value for each label to one for each point, as the shader finds it."""
        firsts = np.minimum(points.places.astype(int), self._grid.shape - 2)
        fractions = (points.places - firsts).astype(np.float32)
        lifted = self._grid.inward(points.positions) - firsts
        lifted += LIFT * points.normals * (points.sides != 0)[:, None]
        nodes = firsts @ self._grid.strides
        labels = [self._of(nodes + at @ self._grid.strides, lifted - at) for at in _CORNERS]
        x, y, z = np.stack([1 - fractions.T, fractions.T], axis=2)
        weights = x[:, :, None, None] * y[:, None, :, None] * z[:, None, None, :]
        entries = weights.ravel(), self.labels[np.stack(labels, axis=1).ravel()]
        shape = len(points), self.labels.max() + 1
        return sparse.csr_array((*entries, 8 * np.arange(len(points) + 1)), shape)

    def join(self, rays: ListedRays, walker: Walker, insides: Array) -> None:
        """Send short rays across each plane, and join the regions that they often pass between."""
        grid, counts = self._grid, self._counts
        nodes, slots = np.nonzero(np.arange(PLANES) < counts[:, None])
        trials = _TRIALS << counts[nodes] - 1
        nodes, slots = nodes.repeat(trials), slots.repeat(trials)
        normals, distances = self.planes[nodes, slots, :3], self.planes[nodes, slots, 3]
        offsets = walker.random.triangular(-1, 0, 1, (len(nodes), 3))
        offsets += normals * (distances - np.einsum("ni,ni->n", normals, offsets))[:, None]
        behind = self._of(nodes, offsets - LIFT * normals)
        in_front = self._of(nodes, offsets + LIFT * normals)

        places = _places(nodes, grid) + offsets
        starts, ends = (grid.outward(places + side * LIFT * normals) for side in (-1, 1))
        directions, lengths = unit(ends - starts), length(ends - starts)
        is_clear = rays.first_hits(starts, directions, lengths).sides == 0
        is_clear &= (lengths > 0) & (in_front - behind == _BITS[slots])
        # The inside of a wall is no way round another.
        _, met = walker.walk(starts[is_clear], directions[is_clear])
        is_clear[is_clear] = ~is_buried(met, insides)

        pieces, size = PLANES * behind + slots, len(self.labels)
        passed = np.bincount(pieces, is_clear, PLANES * size)
        tried = np.bincount(pieces, minlength=PLANES * size)
        regions, slots = np.divmod(np.flatnonzero((passed >= 2) & (passed > 0.3 * tried)), PLANES)
        links = np.ones(len(slots)), (regions, regions + _BITS[slots])
        self.labels = connected_components(sparse.coo_array(links, (size, size)), directed=False)[1]

    def round_corners(self, is_solid: Array) -> Array:
        """The labels, with those inside the corner of a solid replaced by the one round it.

        A pixel at that corner may look up a point that is just inside, and must not be black.
        """
        labels = self.labels.copy()
        for size in (4, 8):
            regions = self.firsts[1 << self._counts == size, None] + np.arange(size)
            own = self.labels[regions]
            shares = (own[:, :, None] == own[:, None]).sum(axis=2) * ~is_solid[own]
            # That one is across a single plane, and has the other three quarters or seven eighths.
            for bit in _BITS[: size.bit_length() - 1]:
                across = np.arange(size) ^ bit
                is_corner = is_solid[own] & np.isin(shares[:, across], (3, 7))
                labels[regions[is_corner]] = own[:, across][is_corner]
        return labels


def _places(nodes: Array, grid: Grid) -> Array:
    return nodes[:, None] // grid.strides % grid.shape


def _planes_of_nodes(grid: Grid, surfels: Points) -> Array:
    """Each node takes the planes that have the most surfels near it."""
    planes, plane_of = _flat_surfaces(grid, surfels)
    places, plane_of = surfels.places[plane_of >= 0], plane_of[plane_of >= 0]
    # Nodes a little farther off get the plane too, for lookups that stray past a corner.
    places = places + planes[plane_of, :3] * np.resize([-_MARGIN, 0, _MARGIN], (len(places), 1))
    cells = places.astype(int).clip(0, grid.shape - 2) @ grid.strides
    keys, counts = np.unique(cells * len(planes) + plane_of, return_counts=True)
    keys = keys[:, None] + _CORNERS @ grid.strides * len(planes)
    keys, index = np.unique(keys, return_inverse=True)
    nodes, plane_of = np.divmod(keys, max(len(planes), 1))
    normals = planes[plane_of, :3]
    distances = planes[plane_of, 3] - np.einsum("ni,ni->n", normals, _places(nodes, grid))
    nearness = (1.05 - np.abs(distances) / np.abs(normals).sum(axis=1)).clip(0.01)
    nearness *= np.abs(distances) < 2  # as far as a row can say
    votes = np.bincount(index.ravel(), counts.repeat(8)) * nearness

    chosen = np.zeros((grid.node_count, PLANES, 4), np.float32)
    for slot in range(PLANES):
        order = np.lexsort((-votes, nodes))
        order = order[votes[order] > 0]
        best = order[np.unique(nodes[order], return_index=True)[1]]
        chosen[nodes[best], slot] = np.column_stack([normals[best], distances[best]])
        # One face of a wall will do, so the other waits until no further wall needs the place.
        is_parallel = np.abs(np.einsum("ni,ni->n", normals, chosen[nodes, slot, :3])) > 0.95
        is_same = is_parallel & (np.abs(distances - chosen[nodes, slot, 3]) < 2 * LIFT)
        votes *= np.where(is_same, 0, np.where(is_parallel, 1e-4, 1))
        votes[best] = 0
    return chosen


def _flat_surfaces(grid: Grid, surfels: Points) -> tuple[Array, Array]:
    """The planes in grid space that hold a broad patch of surfels, and each surfel's, or −1."""
    normals = unit(surfels.normals * grid.cell_sizes(surfels.places))
    normals *= np.sign(normals @ (0.53, 0.71, 0.29))[:, None]  # so both sides have the same
    planes = np.column_stack([normals, np.einsum("ni,ni->n", normals, surfels.places)])
    keys = np.floor(planes * (200, 200, 200, 25) + 0.377).astype(int) @ 512 ** np.arange(4)
    _, firsts, plane_of, counts = np.unique(keys, True, True, True)

    # A patch's width is the root of the middle eigenvalue of its points' covariance.
    many = np.flatnonzero(counts >= 8)
    offsets = (surfels.places - surfels.places[firsts[plane_of]]).T
    means = np.stack([np.bincount(plane_of, a)[many] / counts[many] for a in offsets], axis=1)
    products = [np.bincount(plane_of, a * b)[many] / counts[many] for a in offsets for b in offsets]
    covariances = np.stack(products, axis=1).reshape(-1, 3, 3) - means[:, None] * means[..., None]
    broad = many[np.linalg.eigvalsh(covariances)[:, 1] > _NARROWEST**2]
    numbers = np.full(len(counts), -1)
    numbers[broad] = np.arange(len(broad))
    return planes[firsts[broad]], numbers[plane_of]
