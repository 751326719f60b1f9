"""Numbers out of `scatter`: the rays themselves, and the power that crosses a detector."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.flat import spectra
from enfilade.flat.layout import AMBIENT
from enfilade.flat.passes import BOUNCES, MOST_BOUNCES, RAYS_A_SAMPLE, SEGMENT, Options, job_for
from enfilade.flat.scene import Detector, Scene
from enfilade.maths.tape import evaluate
from enfilade.scene import checks
from enfilade.scene.motion import setting_values, values_at
from enfilade.shading.rows import as_texels

if TYPE_CHECKING:
    from enfilade.flat.stills import Bench

MOST_RAYS = 100_000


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


def _bench(scene: Scene, bounces: int, moment: Mapping[str, Any], seed: int) -> "Bench":
    from enfilade.flat.stills import Bench  # wgpu is slow to import

    bounces = checks.whole(1, MOST_BOUNCES)(bounces, "bounces")
    bench = Bench(scene, Options("scatter", bounces, distance_buffer=False), 1, is_spectral=True)
    bench.start(moment, job_for(scene.height, (1, 1), checks.whole(0, 2**32 - 1)(seed, "seed")), 1)
    return bench


def _segments(bench: "Bench") -> Array:
    """(rays, slots). A slot that is not used has a length below zero."""
    bench.wait()
    for slots in (min(16, bench.passes.slots), bench.passes.slots):  # most rays are short
        size = slots * RAYS_A_SAMPLE * SEGMENT.itemsize
        with bench.runner.reading(bench.passes.segments, size) as data:
            found = np.frombuffer(data, SEGMENT).reshape(slots, -1).T.copy()
        if (found["length"][:, -1] < 0).all():
            break
    return found


def trace(
    scene: Scene,
    rays: int = 9,
    wavelengths: Sequence[float] = (spectra.FRAUNHOFER_D,),
    *,
    seed: int | None = None,
    bounces: int = BOUNCES,
    time: float = 0.0,
    values: Mapping[str, Any] | None = None,
) -> list[Ray]:
    """So many `rays` from each beam and each glowing object, evenly spaced, at each wavelength.

    A source of one wavelength keeps its own. A ray takes the likeliest way at each surface, and
    ends at a matte one; given a `seed`, it goes by chance as in the renderer.
    """
    moment = moment_of(scene, time, values)
    count = checks.whole(1, MOST_RAYS)(rays, "rays")
    visible = checks.Numbers(
        "from 380 to 730", low=spectra.BAND[0], high=spectra.BAND[1], fixed=True
    )
    wanted = checks.several(visible)(wavelengths, "wavelengths")
    bench = _bench(scene, bounces, moment, 0 if seed is None else seed)
    spaced = (np.arange(count) + 0.5) / count
    rows = [np.zeros((0, 4))]
    lights = list(_lights(bench, moment))
    for number, light in enumerate(lights):
        for wavelength in wanted[:1] if isinstance(light, spectra.Wavelength) else wanted:
            rows.append(np.column_stack(np.broadcast_arrays(number + 1, spaced, 0.5, wavelength)))
    if len(given := np.concatenate(rows).astype(np.float32)) > 10 * MOST_RAYS:
        raise SceneError(
            f"flat.trace can follow {10 * MOST_RAYS:,} rays in all, got {len(given):,}."
        )

    found: list[Ray] = []
    for first in range(0, len(given), RAYS_A_SAMPLE):
        batch = given[first : first + RAYS_A_SAMPLE]
        bench.runner.write_texture(bench.passes.given.texture, as_texels(batch))
        bench.runner.run([bench.passes.emit(is_given=True, is_plain=seed is None)])
        own = [lights[int(number) - 1] for number in batch[:, 0]]
        found += _rays(_segments(bench)[: len(own)], own)
        bench.runner.write(bench.passes.status, np.array([first // RAYS_A_SAMPLE + 1], np.uint32))
    return found


def _lights(bench: "Bench", moment: Mapping[str, Any]) -> Iterator[spectra.Light]:
    """Of the sources, in their order, but for the ambient light."""
    yield from (beam.color for beam in bench.flat.scene.beams)
    for source in bench.flat.sources[len(bench.flat.scene.beams) :]:
        kind, _, piece, _ = evaluate(source, moment)
        if kind != AMBIENT:
            yield bench.flat.pieces[int(piece)].object.material.emission


def _rays(segments: Array, lights: list[spectra.Light]) -> Iterator[Ray]:
    wavelengths = segments["wavelength"][:, :1].astype(float)
    appearance = spectra.appearance(spectra.WAVELENGTH)
    colors = evaluate(appearance, {"@wavelength": wavelengths}).clip(1e-9)
    for slots, wavelength, color, light in zip(
        segments, wavelengths[:, 0], colors, lights, strict=True
    ):
        if len(used := slots[: (slots["length"] >= 0).argmin()]):
            points, directions = used["start"].astype(float), used["direction"].astype(float)
            if used["length"][-1] < 1e29:  # one that escapes is ENDLESS; see job.wgsl
                points = np.vstack([points, points[-1] + used["length"][-1] * directions[-1]])
            powers = used["light"][:, 0].astype(float)
            yield Ray(points, directions, powers, float(wavelength), color / color.max(), light)


def measure(
    scene: Scene,
    detector: Detector | None = None,
    bins: tuple[int, int] = (100, 35),
    *,
    samples: int = 64,
    seed: int = 0,
    bounces: int = BOUNCES,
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
    *center, turn, span = evaluate(placing, values_at([placing]) | moment)
    axes = np.array([(np.cos(turn), np.sin(turn)), (-np.sin(turn), np.cos(turn))])

    bench = _bench(scene, bounces, moment, seed)
    ranges = [(-span / 2, span / 2), spectra.BAND]
    power = np.zeros(counts)
    for batch in range(checks.whole(1, 65536)(samples, "samples")):
        bench.runner.write(bench.passes.status, np.array([batch], np.uint32))
        bench.runner.run([bench.passes.emit()])
        segments = _segments(bench)
        segments = segments[np.minimum.accumulate(segments["length"], axis=1) >= 0]
        start, way = (segments["start"] - center) @ axes.T, segments["direction"] @ axes.T
        with np.errstate(all="ignore"):
            met = -start[:, 0] / way[:, 0]
        crosses = (met > 0) & (met <= segments["length"])
        met, kept = met[crosses], segments[crosses]
        watts = kept["light"][:, 0] * np.exp(-kept["absorption"][:, 0] * met) / samples
        places = start[crosses, 1] + met * way[crosses, 1]
        power += np.histogram2d(places, kept["wavelength"], counts, ranges, weights=watts)[0]

    # Rays carry only what objects change of the ambient light. Unhindered, 2 × radiance crosses
    # each metre from each side.
    heights = spectra.as_row(scene.ambient, 1, is_spectral=True).xyz
    thirds = spectra.over_the_band(spectra.thirds(spectra.WAVELENGTH), counts[1])
    spectrum = thirds @ evaluate(heights, moment)
    power += 4 * span * spectrum / power.size
    positions, wavelengths = (
        low + (np.arange(n) + 0.5) * (high - low) / n
        for (low, high), n in zip(ranges, counts, strict=True)
    )
    return Reading(power, positions, wavelengths)
