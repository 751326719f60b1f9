"""Images of snowdrifts, rock and metal panels, made here from random numbers. All of them tile."""

import numpy as np
from numpy.typing import NDArray

import enfilade as ef

SIDE = 256
random = np.random.default_rng(1980)


def clouds(smoothness: float, stretch: float = 1) -> NDArray[np.float64]:
    """Spectral synthesis: white noise, with its high frequencies damped. Its deviation is 1."""
    frequency = np.hypot(np.fft.fftfreq(SIDE)[:, None] * stretch, np.fft.rfftfreq(SIDE)) + 2 / SIDE
    noise = np.fft.irfft2(np.fft.rfft2(random.normal(size=(SIDE, SIDE))) / frequency**smoothness)
    return (noise - noise.mean()) / noise.std()


def tinted(
    shade: NDArray[np.float64], dark: tuple[float, ...], light: tuple[float, ...]
) -> ef.Texture:
    return ef.Texture(dark + shade.clip(0, 1)[..., None] * np.subtract(light, dark))


def plates() -> NDArray[np.float64]:
    """Rows of plates, each of its own shade, with dark seams, rivets and streaks of dirt."""
    y, x = np.mgrid[:SIDE, :SIDE]
    row = y // 64
    x = (x + 40 * row) % SIDE
    width = np.array([128, 64, 128, 256])[row]
    across, down = np.minimum(x % width, -x % width), np.minimum(y % 64, -y % 64)
    shade = random.uniform(0.62, 0.85, (4, 4))[row, x // width] + 0.05 * clouds(1.3, 6)
    is_rivet = np.hypot(down - 8, x % 16 - 8) < 1.8
    is_seam = np.minimum(across, down) < 1.5
    return shade * np.select([is_seam, is_rivet], [0.3, 0.6], default=1)


drifts = clouds(2.1, 2.5)
slopes = np.dstack([np.roll(drifts, 1, axis) - np.roll(drifts, -1, axis) for axis in (1, 0, 0)])
drift_slopes = ef.Texture((0.5 + 0.11 * slopes / slopes.std()).clip(0, 1))
rock = tinted(0.4 + 0.25 * clouds(1.2, 3), (0.035, 0.04, 0.055), (0.26, 0.24, 0.24))
panels = tinted(plates(), (0.01, 0.012, 0.016), (0.4, 0.42, 0.46))
