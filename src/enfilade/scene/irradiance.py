"""A panorama's irradiance, as a short formula of the normal: the diffuse part of its lighting.

The sphere is cut into a few patches, after Debevec's median cut (2005), and each lights a surface
by Lambert's cosine, with the corner rounded to suit the patch's width. Patches are split until the
sum is right for every normal. No term is ever negative, so unlike spherical harmonics it cannot
ring, and the side that is turned from a bright light stays as dark as it should be.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length
from enfilade.maths.expression import Expr, lift
from enfilade.scene.panoramas import panorama_directions, resampled, solid_angles

_GRID = (32, 64)
_MAX_PATCHES = 24
_TOLERANCE = 0.025  # of the irradiance: less than two levels of 255


class Patch(NamedTuple):
    light: Array  # its radiance × solid angle / π
    direction: Array  # the mean, which is the shorter the wider the patch is
    width: float  # how far on either side of the horizon a part of it still shows

    def cosine(self, cosine: Any, clamp: Callable[..., Any]) -> Any:
        """The mean of max(0, cosine) over the patch, from that of its middle."""
        setting = clamp(cosine + self.width, 0, 2 * self.width)
        return setting * setting / (4 * self.width) + clamp(cosine - self.width, 0, 1)


class Irradiance(NamedTuple):
    """Called with a normal, it gives what white paper that faces that way shows."""

    even: Array  # the light that comes from every direction
    patches: tuple[Patch, ...]

    def __call__(self, normal: Expr) -> Expr:
        return sum(
            (p.light * p.cosine(maths.dot(normal, p.direction), maths.clamp) for p in self.patches),
            lift(self.even),
        )

    def at(self, normals: Array) -> Array:
        shown = (p.light * p.cosine(normals @ p.direction, np.clip)[:, None] for p in self.patches)
        return np.asarray(sum(shown, self.even))

    @staticmethod
    def of(pixels: Array, rotation: float) -> "Irradiance":
        radiance = resampled(pixels, *_GRID).astype(float)
        directions = panorama_directions(*_GRID, rotation).reshape(-1, 3)
        even = radiance.min(axis=(0, 1))
        light = ((radiance - even) * solid_angles(*_GRID)[..., None] / np.pi).reshape(-1, 3)
        normals = panorama_directions(12, 24).reshape(-1, 3)
        exact = even + (normals @ directions.T).clip(0) @ light
        allowed = _TOLERANCE * (exact.mean(axis=1, keepdims=True) + 0.05 * exact.mean())

        weights = light.sum(axis=1)
        parts, fitted = [np.flatnonzero(weights > 0)], Irradiance(even + light.sum(axis=0) / 4, ())
        while len(parts) < _MAX_PATCHES and (np.abs(fitted.at(normals) - exact) > allowed).any():
            spreads = [_covariance(directions[part], weights[part]) for part in parts]
            widest = int(np.argmax([spread.trace() for spread in spreads]))
            # Cut the patch with the most light far from its middle, across its longest axis.
            part = parts.pop(widest)
            along = directions[part] @ np.linalg.eigh(spreads[widest])[1][:, -1]
            is_beyond = along > np.average(along, weights=weights[part])
            parts += [half for half in (part[is_beyond], part[~is_beyond]) if len(half)]
            fitted = Irradiance(even, tuple(_patch(directions[p], light[p]) for p in parts))
            if is_beyond.all() or not is_beyond.any():  # all are single pixels
                break
        return fitted


def _covariance(directions: Array, weights: Array) -> Array:
    offsets = directions - np.average(directions, axis=0, weights=weights)
    return np.asarray((offsets.T * weights) @ offsets)


def _patch(directions: Array, light: Array) -> Patch:
    mean = np.average(directions, axis=0, weights=light.sum(axis=1))
    # A disk of radius r has a mean of length 1 − r²/4. With its middle on the horizon, its mean
    # cosine is 2r/3π, which the rounded corner makes a quarter of the width.
    radius = np.sqrt(2 * (1 - min(float(length(mean)), 0.9999) ** 2))
    return Patch(light.sum(axis=0), mean, float(8 * radius / (3 * np.pi)))
