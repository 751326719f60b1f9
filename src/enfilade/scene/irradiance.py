"""A panorama's irradiance, as a short formula of the normal: the diffuse part of its lighting.

The sphere is cut into a few patches, after Debevec's median cut (2005), and each lights a surface
by Lambert's cosine, with the corner rounded to suit the patch's width. Their colours are fitted by
least squares, and the worst patch is split until the sum is right for every normal. No term is ever
negative, so unlike spherical harmonics it cannot ring, or leave a black band in the shade.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length
from enfilade.maths.expression import Expr, lift
from enfilade.scene.panoramas import panorama_directions, resampled, solid_angles

_GRID = (32, 64)
_MAX_PATCHES = 24
_TOLERANCE = 0.03  # of the irradiance: less than two levels of 255
# A disk on the horizon has a mean cosine of 2r/3π, and the rounded corner a quarter of its width.
WIDTH_PER_RADIUS = 8 / (3 * np.pi)


class Patch(NamedTuple):
    direction: Array  # the mean, which is the shorter the wider the patch is
    width: float  # how far on either side of the horizon a part of it still shows

    @staticmethod
    def of(directions: Array, weights: Array) -> "Patch":
        mean = np.average(directions, axis=0, weights=weights)
        # A disk of radius r has a mean of length 1 − r²/4.
        radius = np.sqrt(2 * (1 - min(float(length(mean)), 0.9999) ** 2))
        return Patch(mean, float(WIDTH_PER_RADIUS * radius))

    def overhang(self, normal: Expr) -> Expr:
        """What its rounded corner adds to the cosine of a point light in its middle."""
        nearness = maths.max(self.width - abs(maths.dot(normal, self.direction)), 0)
        return nearness * nearness / (4 * self.width)

    def cosine(self, middle: Any, clamp: Callable[..., Any]) -> Any:
        """The mean of max(0, cosine) over the patch, from the cosine of its `middle`."""
        setting = clamp(middle + self.width, 0, 2 * self.width)
        return setting * setting / (4 * self.width) + clamp(middle - self.width, 0, 1)


class Irradiance(NamedTuple):
    """Called with a normal, it gives what white paper that faces that way shows."""

    patches: Sequence[Patch]
    colors: Array  # of the light that comes evenly from all round, and then of each patch

    def __call__(self, normal: Expr) -> Expr:
        even, *colors = self.colors
        cosines = (
            each.cosine(maths.dot(normal, each.direction), maths.clamp) for each in self.patches
        )
        return sum(
            (c * cosine for c, cosine in zip(colors, cosines, strict=True) if c.any()), lift(even)
        )

    @staticmethod
    def of(pixels: Array, rotation: float) -> "Irradiance":
        radiance = resampled(pixels, *_GRID).astype(float)
        even = radiance.min(axis=(0, 1))
        light = ((radiance - even) * solid_angles(*_GRID)[..., None] / np.pi).reshape(-1, 3)
        directions, weights = (
            panorama_directions(*_GRID, rotation).reshape(-1, 3),
            light.sum(axis=1),
        )
        normals = panorama_directions(14, 24).reshape(-1, 3)
        cosines = (normals @ directions.T).clip(0)
        exact = even + cosines @ light
        allowed = _TOLERANCE * (exact.mean(axis=1, keepdims=True) + 0.05 * exact.mean()) + 1e-30

        def part_of(cells: Array) -> _Part:
            patch = Patch.of(directions[cells], weights[cells])
            shape = patch.cosine(normals @ patch.direction, np.clip)
            errors = (shape[:, None] - cosines[:, cells]) @ light[cells] / allowed
            return _Part(float((errors**2).sum()) if len(cells) > 1 else -1, cells, patch, shape)

        parts = [part_of(np.flatnonzero(weights))] if weights.any() else []
        while True:
            basis = np.column_stack([np.ones(len(normals)), *(p.shape for p in parts)]) / allowed
            colors = np.column_stack([_fitted(basis, channel) for channel in (exact / allowed).T])
            parts_left = len(parts) < _MAX_PATCHES and any(part.misfit >= 0 for part in parts)
            if not parts_left or np.abs(basis @ colors - exact / allowed).max() < 1:
                return Irradiance([part.patch for part in parts], colors)
            cells = parts.pop(int(np.argmax([part.misfit for part in parts]))).cells
            parts += [part_of(cells[half]) for half in _halves(directions[cells], weights[cells])]


class _Part(NamedTuple):
    misfit: float  # −1 if it cannot be split
    cells: Array
    patch: Patch
    shape: Array  # its cosine for each of the normals that are tried


def _halves(directions: Array, weights: Array) -> list[Array]:
    """The indices on either side of the mean, across the longest axis."""
    offsets = directions - np.average(directions, axis=0, weights=weights)
    along = offsets @ np.linalg.eigh((offsets.T * weights) @ offsets)[1][:, -1]
    return np.split(np.argsort(along), [np.clip((along < 0).sum(), 1, len(along) - 1)])


def _fitted(basis: Array, target: Array) -> Array:
    """Least squares with no negative coefficient: while there is one, its column is left out."""
    is_used = np.ones(basis.shape[1], bool)
    gram, moments = basis.T @ basis, basis.T @ target  # the normal equations
    gram += np.diag(1e-9 * gram.diagonal() + 1e-300)
    while True:
        found = np.zeros(len(is_used))
        found[is_used] = np.linalg.solve(gram[np.ix_(is_used, is_used)], moments[is_used])
        if found.min() >= 0:
            return found
        is_used[found.argmin()] = False
