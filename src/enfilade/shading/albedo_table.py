"""The table of directional albedos: how much of the light from all round a lobe sends to a viewer.

That is an integral of the lobe over the hemisphere, and has no closed form. So it is worked out
here, once, for a grid of roughnesses and angles of view; real-time renderers call such a table the
DFG LUT (Karis, 2013). `wgsl/albedo_table.wgsl` reads it.
"""

from functools import cache

import numpy as np

from enfilade.arrays import Array
from enfilade.shading.sampling import pixel_offsets

SIDE = 24  # steps of roughness, and of the square root of the view's cosine
ANISOTROPIES, AZIMUTHS = 8, 4  # steps of the two more axes that an anisotropic lobe needs


@cache
def albedo_table(*, has_anisotropy: bool, has_sheen: bool) -> Array:
    """Rows of `Albedos`, by anisotropy, the view's azimuth, roughness and the view's cosine."""
    steps = np.linspace(0, 1, SIDE, dtype=np.float32)
    alpha, cosine = np.meshgrid(steps**2 + 1e-5, steps**2 + 1e-5 * (1 - steps), indexing="ij")
    alpha, cosine = alpha.reshape(-1, 1), cosine.reshape(-1, 1)
    shape = (ANISOTROPIES, AZIMUTHS) if has_anisotropy else (1, 1)
    table = np.zeros((*shape, SIDE * SIDE, 4), np.float32)
    table[0, ..., :2] = _ggx(alpha, alpha, cosine, 0)
    for step in range(1, shape[0]):
        along = alpha + (1 - alpha) * (step / (ANISOTROPIES - 1)) ** 2
        for turn in range(AZIMUTHS):
            azimuth = np.pi / 2 * turn / (AZIMUTHS - 1)
            table[step, turn, :, :2] = _ggx(along, alpha, cosine, azimuth)
    if has_sheen:
        table[0, 0, :, 2] = _sheen(alpha, cosine)
    return table.reshape(-1, 4)


def _ggx(alpha_x: Array, alpha_y: Array, cosine: Array, azimuth: float) -> Array:
    """(n, 2): the albedo of white microfacets, and the same under Schlick's weight.

    It samples the visible normals, as `ggx.wgsl` does, and so each sample counts by G₂ / G₁.
    """
    sine = np.sqrt(1 - cosine**2)
    stretch = np.stack([alpha_x, alpha_y, np.ones_like(cosine)])
    wo = np.stack([sine * float(np.cos(azimuth)), sine * float(np.sin(azimuth)), cosine])
    area_o = np.linalg.norm(wo * stretch, axis=0)
    stretched = wo * stretch / area_o

    u, turns = pixel_offsets(256).astype(np.float32).T
    z = 1 - u * (1 + stretched[2])
    radius, angle = np.sqrt(1 - z**2), 2 * np.pi * turns
    wm = (np.stack([radius * np.cos(angle), radius * np.sin(angle), z]) + stretched) * stretch
    wm /= np.linalg.norm(wm, axis=0)
    cos_m = (wo * wm).sum(axis=0)
    wi = 2 * cos_m * wm - wo

    cos_i, area_i = wi[2].clip(0), np.linalg.norm(wi * stretch, axis=0)
    weight = cos_i * (cosine + area_o) / (cos_i * area_o + cosine * area_i)
    return np.stack([weight, weight * (1 - cos_m) ** 5], axis=-1).mean(axis=1)


def _sheen(alpha: Array, cosine: Array) -> Array:
    """The albedo of the lobe in `sheen.wgsl`. Samples crowd to the horizon, where it peaks."""
    u, turns = pixel_offsets(512).astype(np.float32).T
    cos_i, pdf = u**2, 1 / (4 * np.pi * u)
    across = np.sqrt((1 - cosine**2) * (1 - cos_i**2)) * np.cos(np.pi * turns)
    sin2_m = 1 - (cosine + cos_i) ** 2 / (2 + 2 * (across + cosine * cos_i))
    distribution = (2 + 1 / alpha) * sin2_m.clip(0) ** (0.5 / alpha) / (2 * np.pi)
    visibility = 1 / (4 * (cos_i + cosine - cos_i * cosine))
    return (distribution * visibility * cos_i / pdf).mean(axis=1)
