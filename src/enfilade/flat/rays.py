"""Single rays through a 2D scene, as arrays of points. The light tracer's kernels follow them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.flat import spectra
from enfilade.flat.layout import AMBIENT
from enfilade.flat.passes import RAYS_PER_BATCH
from enfilade.flat.scene import Scene
from enfilade.flat.segments import UNBOUNDED, Segments, light_tracer, moment_of, traced_segments
from enfilade.flat.things import Object
from enfilade.maths.tape import evaluate
from enfilade.scene import checks
from enfilade.shading.rows import as_texels

MAX_RAYS, _MAX_IN_ALL = 100_000, 1_000_000  # from one source, and from them all
_MAX_POINTS = 50_000_000  # of all rays together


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
    iors: Array  # the index of refraction along each direction
    objects: tuple[Object | None, ...]  # that each point is on; None at the start and a thin lens


class Start(NamedTuple):
    """Rays to be traced: two rows for each, as `given` in emit.wgsl has them; and their light."""

    rows: Array
    light: spectra.Light


class RayTracer:
    """A scene at one moment, compiled once for any number of rays."""

    def __init__(
        self,
        scene: Scene,
        moment: Mapping[str, Any],
        seed: int | None = None,
        bounces: int | None = None,
    ) -> None:
        self.scene, self.moment, self._is_deterministic = scene, dict(moment), seed is None
        self.is_plain = (
            seed is None and bounces is None
        )  # each ray goes its likeliest way to the end
        self._renderer, self._origin = light_tracer(scene, bounces, moment, seed or 0)
        flat = self._renderer.flat
        # The renderer has moved copies of the objects. The last entry is for "no primitive", −1.
        originals = dict(zip(flat.scene.objects, scene.objects, strict=True))
        self._owners = np.array([*(originals[each.object] for each in flat.primitives), None])
        # The light of each source: the beams come first, and the ambient light is left out.
        self.lights = [beam.color for beam in scene.beams]
        for source in flat.sources[len(self.lights) :]:
            kind, _, primitive, _ = evaluate(source, moment)
            if kind != AMBIENT:
                self.lights.append(flat.primitives[int(primitive)].object.material.emission)

    def from_sources(self, counts: Mapping[int, int], wavelengths: Sequence[float]) -> list[Start]:
        """So many evenly spaced rays from each source of that number, at each wavelength."""
        is_line = [isinstance(light, spectra.Wavelength) for light in self.lights]
        wanted = {n: wavelengths[:1] if is_line[n] else wavelengths for n in counts}
        if (total := sum(len(wanted[n]) * counts[n] for n in counts)) > _MAX_IN_ALL:
            raise SceneError(f"flat.trace can follow {_MAX_IN_ALL:,} rays in all, got {total:,}.")
        starts = []
        for number, count in counts.items():
            rows = np.zeros((len(wanted[number]), count, 8), np.float32)
            rows[..., 0], rows[..., 1] = number + 1, (np.arange(count) + 0.5) / count
            rows[..., 2], rows[..., 3] = 0.5, np.reshape(wanted[number], (-1, 1))
            starts.append(Start(rows.reshape(-1, 8), self.lights[number]))
        return starts

    def from_point(self, point: Array, directions: Array, wavelength: float) -> Start:
        """White rays that belong to no source, along (n, 2) unit directions."""
        rows = np.zeros((len(directions), 8), np.float32)
        rows[:, 0], rows[:, 3] = len(self._renderer.flat.sources) + 1, wavelength
        rows[:, 4:6], rows[:, 6:] = point - self._origin, directions
        return Start(rows, 1.0)

    def along(self, point: Array, direction: Array, wavelength: float) -> Ray | None:
        """One ray; None if it would start inside something opaque."""
        (found,) = self.follow([self.from_point(point, direction[None], wavelength)])
        return found[0] if found else None

    def follow(self, starts: Sequence[Start]) -> list[list[Ray]]:
        """The rays of each, but for those that would start inside something opaque."""
        counts = [len(start.rows) for start in starts]
        given = np.concatenate([np.zeros((0, 8), np.float32), *(start.rows for start in starts)])
        groups = np.repeat(np.arange(len(starts)), counts)
        found: list[list[Ray]] = [[] for _ in starts]
        renderer, points = self._renderer, 0
        for number, first in enumerate(range(0, len(given), RAYS_PER_BATCH)):
            batch = np.zeros((RAYS_PER_BATCH, 8), np.float32)
            batch[: len(given) - first] = given[first : first + RAYS_PER_BATCH]
            renderer.runner.write_texture(renderer.passes.given.texture, as_texels(batch))
            ranges = []
            for segments in traced_segments(
                renderer, number, is_given=True, is_deterministic=self._is_deterministic
            ):
                ranges.append(segments)
                if (points := points + len(segments.rays)) > _MAX_POINTS:
                    raise SceneError(
                        f"flat.trace can give {_MAX_POINTS:,} points in all. "
                        "Ask for fewer rays or fewer bounces."
                    )
            if ranges:
                whole = Segments(*map(np.concatenate, zip(*ranges, strict=True)))
                owners = groups[first : first + RAYS_PER_BATCH]
                for ray_number, ray in self._rays(whole, [starts[n].light for n in owners]):
                    found[owners[ray_number]].append(ray)
        return found

    def _rays(self, segments: Segments, lights: list[spectra.Light]) -> Iterator[tuple[int, Ray]]:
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
            if used["length"][-1] < UNBOUNDED:
                points = np.vstack([points, segments.ends[own[-1]]])
            powers, iors = used["power"][:, 0].astype(float), used["medium"][:, 0].astype(float)
            met = self._owners[used["medium"][: len(points) - 1, 1].astype(int)]
            light, objects = lights[number], (None, *met)
            points += self._origin
            yield number, Ray(points, directions, powers, wavelength, color, light, iors, objects)


visible = checks.Numbers("from 380 to 730", low=spectra.BAND[0], high=spectra.BAND[1], fixed=True)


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
    """So many `rays` from each beam, arrow and glowing object, evenly spaced, at each wavelength.

    A source of one wavelength keeps its own. A ray takes the likeliest way at each surface, and
    ends at a diffuse one; given a `seed`, it goes by chance as in the renderer.
    """
    moment = moment_of(scene, time, values)
    count: int = checks.whole(1, MAX_RAYS)(rays, "rays")
    wanted = checks.several(visible)(wavelengths, "wavelengths")
    tracer = RayTracer(scene, moment, seed, bounces)
    starts = tracer.from_sources(dict.fromkeys(range(len(tracer.lights)), count), wanted)
    return [ray for found in tracer.follow(starts) for ray in found]
