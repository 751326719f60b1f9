"""Denoising a lightmap, by wavelet shrinkage (Donoho and Johnstone, 1994).

The light is blurred ever more widely, with taps twice as far apart each time: the *à trous*
transform. What each blur takes away is the detail of one scale. That is put back only where it
stands above the noise, which is known from the difference between two halves of the samples. A blur
follows the links between texels, so it never crosses a wall or leaves a chart.
"""

import numpy as np

from enfilade.arrays import Array

_FIREFLY = 4  # times the light round about
_CAUTION = 2  # times the noise's energy is taken off that of a detail
# Of white noise's energy, what falls in the detail of each level: the sum of its squared weights.
_SHARES = (0.64, 0.074, 0.014, 0.0033, 0.0008, 0.0002)


class Smoother:
    """For rows and for columns, `links` is (2, n): some texels, and the next one to each."""

    def __init__(self, count: int, links: list[Array], levels: int) -> None:
        self._taps: list[list[Array]] = [[] for _ in range(levels)]
        for texels, following in links:
            # A walker is at a texel, going forwards or backwards. It turns round where it is
            # stopped, which mirrors the light at an edge, and so loses none.
            steps = np.roll(np.arange(2 * count), count)
            steps[texels], steps[count + following] = following, count + texels
            for taps in self._taps:
                taps.append(steps.reshape(2, count) % count)
                steps = steps[steps]

    def smoothed(self, halves: Array, levels: range) -> Array:
        """(n, 3), from two independent estimates, (n, 2, 3). Finer `levels` have no detail."""
        halves = halves.astype(np.float32)
        kept = self._without_fireflies(halves)
        one, other = kept.swapaxes(0, 1) / 2
        light = np.column_stack([one + other, (one - other).mean(axis=1)])  # and its noise
        details, variances = np.zeros_like(one), light[:, 3] ** 2
        for level in range(levels.stop):
            coarser = self._blurred(light, level)
            detail, light = light - coarser, coarser
            energies = np.column_stack([detail[:, :3].mean(axis=1), detail[:, 3]]) ** 2
            energies = self._blurred(self._blurred(energies, level), level + 1)
            # Two rare bright paths may cancel in the difference, but not in its square.
            variances = self._blurred(variances, level)
            noise = np.maximum(energies[:, 1], _SHARES[level] * self._blurred(variances, level + 1))
            gains = (1 - _CAUTION * noise / energies[:, 0].clip(1e-30)).clip(0)
            details += (level in levels) * gains[:, None] * detail[:, :3]

        # The fireflies' light is real, and comes back evenly spread.
        spread = (halves - kept).mean(axis=1)
        for level in range(len(self._taps)):
            spread = self._blurred(spread, level)
        return (light[:, :3] + details + spread).clip(0)

    def _without_fireflies(self, halves: Array) -> Array:
        """A rare bright path may fall in both halves of a texel, and would then pass for detail."""
        brightness = limited = halves.sum(axis=2)
        for _ in range(2):
            around = limited.mean(axis=1, keepdims=True)
            for level in range(3):
                around = self._blurred(around, level)
            limited = np.minimum(limited, _FIREFLY * around.clip(0))
        return halves * np.where(brightness > 1e-20, limited / brightness.clip(1e-20), 1)[..., None]

    def _blurred(self, values: Array, level: int) -> Array:
        for ahead, behind in self._taps[level]:
            values = 0.5 * values + 0.25 * (values.take(ahead, 0) + values.take(behind, 0))
        return values
