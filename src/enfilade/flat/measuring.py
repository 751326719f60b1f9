"""The power that crosses a detector, from the segments of the light tracer's own paths."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.flat import spectra
from enfilade.flat.progressive import ProgressiveRenderer
from enfilade.flat.scene import Scene
from enfilade.flat.segments import UNBOUNDED, Segments, light_tracer, moment_of, traced_segments
from enfilade.flat.things import Detector
from enfilade.maths.tape import evaluate
from enfilade.scene import checks
from enfilade.scene.motion import values_at
from enfilade.shading.rows import as_texels

_PROBES = 512  # about so many points of a detector are tested for being enclosed


@dataclass(frozen=True, eq=False)
class Reading:
    """What `measure` found: `power` in watts, by position and wavelength, and its `total`."""

    power: Array  # (positions, wavelengths): watts in each bin, from both sides
    positions: Array  # of the bins' middles, in metres from the detector's centre
    wavelengths: Array  # likewise, in nanometres

    @property
    def total(self) -> float:
        return float(self.power.sum())


def _crossings(
    segments: Segments, center: Array, axes: Array, is_enclosed: Callable[[Array], Array]
) -> tuple[Array, Array, Array]:
    """Where light crosses the y axis of a frame, at what wavelength and with what power."""
    found = segments.found
    start, end = ((points - center) @ axes[0] for points in (found["start"], segments.ends))
    approach = found["direction"] @ axes[0]
    ends_ahead = np.where(found["length"] < UNBOUNDED, end > 0, approach > 0)
    crosses = ((start > 0) != ends_ahead) & (found["length"] != 0)
    is_shadow = found["power"][:, 0] < 0
    counts = (crosses | is_shadow) & (np.abs(approach) >= 1e-6)  # light along the axis passes by
    kept, crosses, is_shadow = found[counts], crosses[counts], is_shadow[counts]
    t = -start[counts] / approach[counts]
    t = np.where(crosses, t.clip(0, kept["length"]), t)
    places = (kept["start"] - center + t[:, None] * kept["direction"]) @ axes[1]
    # As in splat.wgsl, an enclosed place takes the lit part of an ambient line, not its shadow.
    signs = crosses - 1.0 * (is_shadow & is_enclosed(places))
    watts = signs * kept["power"][:, 0] * np.exp(-kept["medium"][:, 0] * t)
    return places, kept["wavelength"], watts


def _probe(renderer: ProgressiveRenderer, points: Array, normal: Array) -> Array:
    """Two rows: whether each point is enclosed, and its fraction of untraced ambient light."""
    if not renderer.flat.has_ambient:
        return np.tile([[0], [1]], len(points))
    rows = np.column_stack([points, np.broadcast_to(normal, points.shape)]).astype(np.float32)
    renderer.runner.write_texture(renderer.passes.given.texture, as_texels(rows))
    renderer.runner.run([renderer.passes.probe_detector(len(points))])
    return renderer.sums((len(points), 1))[0, :, :2].T


def measure(
    scene: Scene,
    detector: Detector | None = None,
    bins: tuple[int, int] = (100, 35),
    *,
    samples: int = 64,
    seed: int = 0,
    bounces: int | None = None,
    time: float = 0.0,
    values: Mapping[str, Any] | None = None,
) -> Reading:
    """The power that crosses a detector, by default the scene's own, from `samples` × 4,096 rays.

    `bins` counts the positions along it and the bands of wavelength.
    """
    moment = moment_of(scene, time, values)
    if detector is None:
        if len(own := scene.detectors) != 1:
            raise SceneError(f"This scene has {len(own)} detectors. Say which to measure with.")
        (detector,) = own
    checks.instance(Detector, "a flat.Detector")(detector, "The detector")
    counts = checks.several(checks.whole(1, 4000))(bins, "bins")
    if len(counts) != 2:
        raise SceneError(f"bins must be (positions, wavelengths), got {checks.shown(bins)}.")
    placing = maths.vec4(detector.position, maths.radians(detector.rotation), detector.length)
    *center, angle, span = evaluate(placing, values_at([placing]) | moment)
    axes = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])

    renderer, origin = light_tracer(scene, bounces, moment, seed)
    # The detector is probed in cells, of which each bin has a whole number.
    cells = counts[0] * max(_PROBES // counts[0], 1)
    middles = span * ((np.arange(cells)[:, None] + 0.5) / cells - 0.5)
    enclosed, untraced = _probe(renderer, center - origin + middles * axes[1], axes[0])

    def is_enclosed(places: Array) -> Array:
        return enclosed[((places / span + 0.5) * cells).clip(0, cells - 1).astype(int)] > 0

    ranges = [(-span / 2, span / 2), spectra.BAND]
    power = np.zeros(counts)
    for batch in range(checks.whole(1, 65536)(samples, "samples")):
        for segments in traced_segments(renderer, batch):
            places, wavelengths, watts = _crossings(segments, center - origin, axes, is_enclosed)
            found = np.histogram2d(places, wavelengths, counts, ranges, weights=watts)[0]
            power += found / samples

    # Add the ambient light that is not traced. Unhindered, 2 × radiance crosses each metre from
    # each side.
    heights = spectra.as_row(scene.ambient, 1, is_spectral=True).xyz
    basis = spectra.sampled_over_band(spectra.rgb_basis(spectra.WAVELENGTH), 100 * counts[1])
    spectrum = (basis @ evaluate(heights, moment)).reshape(-1, 100).mean(axis=1)
    unhindered = untraced.reshape(counts[0], -1).mean(axis=1)
    power += 4 * span * np.outer(unhindered, spectrum) / power.size
    edges = (np.linspace(*ends, count + 1) for ends, count in zip(ranges, counts, strict=True))
    return Reading(power, *((each[:-1] + each[1:]) / 2 for each in edges))
