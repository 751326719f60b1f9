"""Numbers out of the light tracer: the rays themselves, and the power that crosses a detector.

Both run the kernels of `scatter`, and read its paths' segments back instead of splatting them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.flat import spectra
from enfilade.flat.arranging import moved
from enfilade.flat.bounces import MAX_BOUNCES
from enfilade.flat.layout import AMBIENT
from enfilade.flat.passes import LIGHT_PATH, RAYS_PER_BATCH, SEGMENT, Options, job_for
from enfilade.flat.progressive import ProgressiveRenderer
from enfilade.flat.scene import Detector, Scene
from enfilade.maths.tape import evaluate
from enfilade.scene import checks
from enfilade.scene.motion import setting_values, values_at
from enfilade.shading.rows import as_texels

MAX_RAYS, _MAX_IN_ALL = 100_000, 1_000_000  # from one source, and from them all
_MAX_POINTS = 50_000_000  # of all rays together
_PROBES = 512  # about so many points of a detector are tested for being enclosed
_UNBOUNDED = 1e29  # a segment that is longer escapes; see primitives.wgsl


@dataclass(frozen=True, eq=False)
class Ray:
    """From `points[n]` it goes along `directions[n]`, with `powers[n]` of its first power left.

    If it escapes, it has as many directions as points; if it ends, one fewer.
    """

    points: Array  # (n, 2), in metres
    directions: Array  # unit vectors
    powers: Array
    wavelength: float  # in nanometres
    color: Array  # of that wavelength: linear RGB, whose largest is 1
    light: spectra.Light  # that its source gives


@dataclass(frozen=True, eq=False)
class Reading:
    """What `measure` found: `power` in watts, by position and wavelength, and its `total`."""

    power: Array  # (positions, wavelengths): watts in each bin, from both sides
    positions: Array  # of the bins' middles, in metres from the detector's centre
    wavelengths: Array  # likewise, in nanometres

    @property
    def total(self) -> float:
        return float(self.power.sum())


def moment_of(scene: Scene, time: float, values: Mapping[str, Any] | None) -> dict[str, Any]:
    checks.instance(Scene, "a flat.Scene")(scene, "The scene")
    checks.optional(checks.instance(Mapping, "a dict of sliders' values"))(values, "values")
    seconds = checks.Numbers("a number of seconds", fixed=True)(time, "time")
    return {**setting_values(scene.settings, values or {}), "time": seconds}


def _renderer(
    scene: Scene, bounces: int | None, moment: Mapping[str, Any], seed: int
) -> tuple[ProgressiveRenderer, Array]:
    """A light tracer, and its origin, which is put amid the objects to make the most of float32."""

    bounces = checks.optional(checks.whole(1, MAX_BOUNCES))(bounces, "bounces")
    job = job_for(scene.height, (1, 1), checks.whole(0, 2**32 - 1)(seed, "seed"))
    places = [evaluate(maths.vec2(t.position), moment) for t in scene.objects or scene.beams]
    origin = np.nan_to_num(np.median(places or [np.zeros(2)], axis=0), posinf=0, neginf=0)
    centred = scene.holding(moved(thing, -origin, 0) for thing in scene.things)
    options = Options("scatter", bounces, distance_buffer=False)
    renderer = ProgressiveRenderer(centred, options, RAYS_PER_BATCH, is_spectral=True)
    renderer.start(moment, job, 1)
    return renderer, origin


class _Segments(NamedTuple):
    """Those of one range of bounces, in the order in which they were travelled."""

    rays: Array  # the number of each one's ray
    found: Array  # of SEGMENT
    ends: Array  # Each is just the start of the next, so that no detector can slip between two.


def _batch(renderer: ProgressiveRenderer, number: int, **switches: bool) -> Iterator[_Segments]:
    passes, read = renderer.passes, renderer.runner.read
    renderer.runner.write(passes.status, np.array([number], np.uint32))
    for traced in renderer.trace_batch(**switches):
        paths = read(passes.paths, LIGHT_PATH, traced.rays)
        counts = paths["segments"].astype(int)
        if longest := int(counts.max()):
            found = read(passes.segments, SEGMENT, longest * traced.rays).reshape(longest, -1)
            ends = np.roll(found["start"], -1, axis=0)
            ends[counts.clip(1) - 1, np.arange(traced.rays)] = paths["vertex"]
            used = np.nonzero(np.arange(longest)[:, None] < counts)
            yield _Segments(used[1], found[used], ends[used])


def trace(
    scene: Scene,
    rays: int = 9,
    wavelengths: Sequence[float] = (spectra.FRAUNHOFER_D,),
    *,
    seed: int | None = None,
    bounces: int | None = None,
    time: float = 0.0,
    values: Mapping[str, Any] | None = None,
) -> list[Ray]:
    """So many `rays` from each beam and each glowing object, evenly spaced, at each wavelength.

    A source of one wavelength keeps its own. A ray takes the likeliest way at each surface, and
    ends at a diffuse one; given a `seed`, it goes by chance as in the renderer.
    """
    moment = moment_of(scene, time, values)
    count = checks.whole(1, MAX_RAYS)(rays, "rays")
    low, high = spectra.BAND
    visible = checks.Numbers("from 380 to 730", low=low, high=high, fixed=True)
    wanted = checks.several(visible)(wavelengths, "wavelengths")
    renderer, origin = _renderer(scene, bounces, moment, 0 if seed is None else seed)
    spaced = (np.arange(count) + 0.5) / count
    rows = [np.zeros((0, 4))]
    lights = list(_lights(renderer, moment))
    for number, light in enumerate(lights):
        for wavelength in wanted[:1] if isinstance(light, spectra.Wavelength) else wanted:
            rows.append(np.column_stack(np.broadcast_arrays(number + 1, spaced, 0.5, wavelength)))
    if len(given := np.concatenate(rows).astype(np.float32)) > _MAX_IN_ALL:
        raise SceneError(f"flat.trace can follow {_MAX_IN_ALL:,} rays in all, got {len(given):,}.")

    found: list[Ray] = []
    points = 0
    for number, first in enumerate(range(0, len(given), RAYS_PER_BATCH)):
        batch = given[first : first + RAYS_PER_BATCH]
        renderer.runner.write_texture(renderer.passes.given.texture, as_texels(batch))
        ranges = []
        for segments in _batch(renderer, number, is_given=True, is_deterministic=seed is None):
            ranges.append(segments)
            if (points := points + len(segments.rays)) > _MAX_POINTS:
                raise SceneError(
                    f"flat.trace can give {_MAX_POINTS:,} points in all. "
                    "Ask for fewer rays or fewer bounces."
                )
        if ranges:
            whole = _Segments(*map(np.concatenate, zip(*ranges, strict=True)))
            found += _rays(whole, [lights[int(source) - 1] for source in batch[:, 0]], origin)
    return found


def _lights(renderer: ProgressiveRenderer, moment: Mapping[str, Any]) -> Iterator[spectra.Light]:
    """Of the sources, in their order, but for the ambient light."""
    yield from (beam.color for beam in renderer.flat.scene.beams)
    for source in renderer.flat.sources[len(renderer.flat.scene.beams) :]:
        kind, _, primitive, _ = evaluate(source, moment)
        if kind != AMBIENT:
            yield renderer.flat.primitives[int(primitive)].object.material.emission


def _rays(segments: _Segments, lights: list[spectra.Light], origin: Array) -> Iterator[Ray]:
    order = np.argsort(segments.rays, kind="stable")
    numbers, firsts = np.unique(segments.rays[order], return_index=True)
    wavelengths = segments.found["wavelength"][order[firsts]].astype(float)
    rgb_response = spectra.rgb_response(spectra.WAVELENGTH)
    colors = evaluate(rgb_response, {"@wavelength": wavelengths[:, None]}).clip(1e-9)
    colors /= colors.max(axis=1, keepdims=True)
    each = zip(numbers, np.split(order, firsts[1:]), wavelengths.tolist(), colors, strict=True)
    for number, own, wavelength, color in each:
        used = segments.found[own]
        points, directions = used["start"].astype(float), used["direction"].astype(float)
        if used["length"][-1] < _UNBOUNDED:
            points = np.vstack([points, segments.ends[own[-1]]])
        powers = used["power"][:, 0].astype(float)
        yield Ray(points + origin, directions, powers, wavelength, color, lights[number])


def _crossings(
    segments: _Segments, center: Array, axes: Array, is_enclosed: Callable[[Array], Array]
) -> tuple[Array, Array, Array]:
    """Where light crosses the y axis of a frame, at what wavelength and with what power."""
    found = segments.found
    start, end = ((points - center) @ axes[0] for points in (found["start"], segments.ends))
    approach = found["direction"] @ axes[0]
    ends_ahead = np.where(found["length"] < _UNBOUNDED, end > 0, approach > 0)
    crosses = ((start > 0) != ends_ahead) & (found["length"] != 0)
    is_shadow = found["power"][:, 0] < 0
    counts = (crosses | is_shadow) & (np.abs(approach) >= 1e-6)  # light along the axis passes by
    kept, crosses, is_shadow = found[counts], crosses[counts], is_shadow[counts]
    t = -start[counts] / approach[counts]
    t = np.where(crosses, t.clip(0, kept["length"]), t)
    places = (kept["start"] - center + t[:, None] * kept["direction"]) @ axes[1]
    # As in splat.wgsl, an enclosed place takes the lit part of an ambient line, not its shadow.
    signs = crosses - 1.0 * (is_shadow & is_enclosed(places))
    watts = signs * kept["power"][:, 0] * np.exp(-kept["absorption"][:, 0] * t)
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

    renderer, origin = _renderer(scene, bounces, moment, seed)
    # The detector is probed in cells, of which each bin has a whole number.
    cells = counts[0] * max(_PROBES // counts[0], 1)
    middles = span * ((np.arange(cells)[:, None] + 0.5) / cells - 0.5)
    enclosed, untraced = _probe(renderer, center - origin + middles * axes[1], axes[0])

    def is_enclosed(places: Array) -> Array:
        return enclosed[((places / span + 0.5) * cells).clip(0, cells - 1).astype(int)] > 0

    ranges = [(-span / 2, span / 2), spectra.BAND]
    power = np.zeros(counts)
    for batch in range(checks.whole(1, 65536)(samples, "samples")):
        for segments in _batch(renderer, batch):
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
