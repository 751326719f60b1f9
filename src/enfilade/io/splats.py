"""Gaussian splats (Kerbl et al., 2023) in a PLY file, shown as a ball for each.

A splat is a soft ellipsoid. Its file has the logarithms of its three standard deviations, the logit
of its opacity, and its colour from each direction as spherical harmonics.
"""

import numpy as np

from enfilade.arrays import finite_rows, length
from enfilade.io import clouds
from enfilade.io.ply_tables import Element
from enfilade.io.source import Source
from enfilade.maths.colors import linear_from_srgb
from enfilade.scene.materials import Unlit
from enfilade.scene.model import Model
from enfilade.scene.nodes import Group, Object
from enfilade.scene.primitives import MAX_POINTS, Points

_FIRST_HARMONIC = 0.5 / np.sqrt(np.pi)  # the constant one
_FAINTEST = 0.1  # opacity
_SIZES = (0.5, 3.0)  # times the radius that suits plain points
# Splats are trained in the axes of a photograph, in which y is down.
_UPRIGHT = np.diag([1.0, -1, -1, 1])


def read_splats(source: Source, vertex: Element, up: str | None) -> Model | None:
    """None if the vertices are not splats. `up` is the axis that the file names, if any."""
    centers, harmonics = vertex.columns("x y z"), vertex.columns("f_dc_0 f_dc_1 f_dc_2")
    if centers is None or harmonics is None:
        return None
    source.lack("its Gaussian splats are shown as coloured points")
    logits = vertex.columns("opacity")
    opacities = np.ones(len(centers)) if logits is None else 1 / (1 + np.exp(-logits[:, 0]))
    opacities = np.where(finite_rows(centers), np.nan_to_num(opacities), -1)
    if opacities.max() < 0:
        raise source.error("", "none of its splats is finite.")
    kept = np.flatnonzero(opacities >= _FAINTEST * opacities.max())
    if len(kept) > MAX_POINTS:
        source.lack(f"only the {MAX_POINTS:,} most opaque of them are shown")
        kept = np.sort(np.argsort(-opacities)[:MAX_POINTS])
    centers = centers[kept]
    colors = linear_from_srgb(np.nan_to_num(0.5 + _FIRST_HARMONIC * harmonics[kept]).clip(0, 1))

    shape = clouds.points(source, centers, colors)
    if (logs := vertex.columns("scale_0 scale_1 scale_2", "scale_0 scale_1")) is not None:
        # Seen broadside a splat hides 2π σ₁ σ₂ × its opacity, and so does a ball of this radius.
        broadside = np.exp(np.sort(logs[kept], axis=1)[:, -2:].sum(axis=1))
        radii = np.nan_to_num(np.sqrt(2 * broadside * opacities[kept]))
        # A large splat is a faint wash of colour, which as a ball would hide all behind it.
        usual = min(clouds.covering_radius(centers), float(length(np.ptp(centers, axis=0))) / 50)
        shape = Points(centers, radii.clip(*np.multiply(_SIZES, usual)), colors) if usual else shape
    thing = Object(shape, Unlit())  # its light is in its colours already
    return Model(thing if up else Group(thing, matrix=_UPRIGHT), up=up or "y")
