"""From noisy irradiance at scattered points to a smooth function in each region.

A region's function is linear in the normal, and is fitted to the points near it by weighted least
squares. A wide neighbourhood gives little noise and little detail, so the fit goes from wide ones
to narrow ones, and keeps only the part of each correction that stands above the noise (a local
Wiener filter; Jong-Sen Lee, 1980). Neighbourhoods grow by diffusion between regions that share
points, so they go round corners and through doors, but never through walls.
"""

import numpy as np
from scipy import sparse

from enfilade.arrays import Array
from enfilade.bake.sampling import Points
from enfilade.extract.baked_light import Grid

_RIDGE = 0.004  # how firmly a function is held to the last one, in directions that no point faces
_CAUTION = 4  # times the noise's energy is taken off that of a correction
_UPPER = np.triu_indices(4)
_SYMMETRIC = np.array([[0, 1, 2, 3], [1, 4, 5, 6], [2, 5, 7, 8], [3, 6, 8, 9]])


class Fit:
    """For points with some `weights`, which the regions reach by `interpolation`.

    A function is (4, 3): a constant and a gradient, for each of red, green and blue.
    """

    def __init__(
        self, interpolation: sparse.csr_array, points: Points, weights: Array, grid: Grid
    ) -> None:
        normals = points.normals
        self.regions = np.flatnonzero(weights @ interpolation > 1e-12)  # those that have points
        self._interpolation = interpolation = interpolation[:, self.regions]
        self._gathering = (interpolation.T * weights.astype(np.float32)).tocsr()
        self._basis = basis = np.column_stack([np.ones(len(normals)), normals]).astype(np.float32)
        self._moments = self._gathering @ (basis[:, _UPPER[0]] * basis[:, _UPPER[1]])

        # The cells of the grid's shell reach far, and must take little from the small ones inside.
        sizes = self._gathering @ np.log(grid.cell_sizes(points.places)).sum(axis=1)
        sizes = (sizes / self._moments[:, 0]).astype(np.float32)
        overlaps = (self._gathering @ interpolation).tocoo()
        overlaps.data *= np.exp(-np.abs(sizes[overlaps.row] - sizes[overlaps.col]))
        self._diffusion = (sparse.diags_array(1 / overlaps.sum(axis=1)) @ overlaps).tocsr()

    def refined(self, start: Array, light: Array, widths: list[int], sharpenings: int = 0) -> Array:
        """The functions of all regions, from a `start`.

        `light` is (points, 4): the irradiance, and the variance of its brightness. `widths` are the
        neighbourhoods, in steps of diffusion, from narrow to wide.
        """
        functions, colors = start[self.regions], light[:, :3]
        variances = self._gathering @ light[:, 3:]
        levels = [np.hstack([self._moments, self._projected(colors), variances])]
        for steps in np.diff([0, *widths]):
            levels.append(self._diffused(levels[-1], steps))
        for width, sums in zip(widths[::-1], levels[::-1], strict=False):
            matrices = sums[:, _SYMMETRIC]
            residuals = sums[:, 10:22].reshape(-1, 4, 3) - matrices @ functions
            noise = None if width == widths[-1] else self._noise(sums[:, 22], width)
            functions += self._correction(matrices, residuals, noise)

        # Gathering blurs, and so does interpolating. Fitting what is left over undoes some of that.
        for _ in range(sharpenings):
            near = (self._interpolation @ functions.reshape(-1, 12)).reshape(-1, 4, 3)
            left = self._projected(colors - np.einsum("nb,nbc->nc", self._basis, near))
            noise = self._noise(variances[:, 0], 0)
            functions += self._correction(
                self._moments[:, _SYMMETRIC], left.reshape(-1, 4, 3), noise
            )
        result = start.copy()
        result[self.regions] = functions
        return result

    def _projected(self, light: Array) -> Array:
        return self._gathering @ (self._basis[:, :, None] * light[:, None]).reshape(-1, 12)

    def _diffused(self, values: Array, steps: int) -> Array:
        for _ in range(steps):
            values = self._diffusion @ values
        return values

    def _noise(self, variances: Array, width: int) -> Array:
        """The energy that noise alone would give a correction, from the points' summed variances.

        A neighbourhood is nearly a Gaussian on a surface, whose variance each step adds ⅓ to.
        """
        # Where no rare bright path happened to fall, the points round about know better.
        pooled = np.maximum(variances, self._diffused(variances, 4))
        return pooled / (4 * np.pi * (1 / 6 + width / 3))

    def _correction(self, matrices: Array, residuals: Array, noise: Array | None) -> Array:
        """Solve the normal equations, and shrink the result where it is mostly noise."""
        totals = matrices[:, :1, :1]
        ridge = _RIDGE * np.eye(4, dtype=np.float32)
        change = np.linalg.solve(matrices / totals + ridge, residuals / totals)
        if noise is None:
            return change
        energy = (change.mean(axis=2) * residuals.mean(axis=2)).sum(axis=1)
        energy, noise = self._diffused(np.stack([energy, noise / totals.ravel()], axis=1), 1).T
        gains = 1 - _CAUTION * noise / energy.clip(1e-20)
        return change * self._diffused(gains.clip(0, 1), 1)[:, None, None]
