"""The optics of a diagram, in metres: its rays, images, virtual rays, foci, axes and angles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.flat import spectra
from enfilade.flat.diagrams import virtual_rays
from enfilade.flat.diagrams.bodies import corners_of
from enfilade.flat.diagrams.foci import Focusing, focusing_in
from enfilade.flat.diagrams.principal_rays import principal_directions
from enfilade.flat.imaging import (
    Axis,
    Image,
    axis_from,
    image_in,
    is_undeviated,
    systems_on,
)
from enfilade.flat.paraxial import (
    number_at,
    pose_of,
    surface_near,
    systems_along,
)
from enfilade.flat.rays import Ray, RayTracer
from enfilade.flat.things import Arrow, Beam
from enfilade.maths.tape import evaluate

_RAINBOW = (440.0, 485.0, 530.0, 585.0, 650.0)
_RAYS = 9  # from a wide beam or a lamp
_NARROW = 1 / 50  # of the view's height: a beam that is narrower is one ray
_MAX_IMAGES, _MAX_ANGLES, _MAX_FOCUSING = 4, 4, 8  # of one source; along one ray; in the scene
_FAR = 4  # times the size of the things, beyond which an image or a focus may be off the page
HEAD_ON = np.cos(np.radians(0.1))


@dataclass(eq=False)
class Bundle:
    """The rays of one source."""

    source: Arrow | Beam | None  # None is a glowing object
    rays: list[Ray]
    is_single: bool = False  # whether it stands for one ray, though perhaps of several colours
    images: list[Image] = field(default_factory=list)
    extensions: list[virtual_rays.Extension] = field(default_factory=list)

    def given_points(self, ray: Ray) -> int:
        """How many of a ray's points a question shows: up to where it first meets something.

        A single ray goes on through surfaces that it meets head on, as in a half-round block.
        """
        count = 2
        while self.is_single and count < len(ray.directions) and ray.objects[count - 1]:
            if ray.directions[count - 2] @ ray.directions[count - 1] < HEAD_ON:
                break
            count += 1
        return count


class Incidence(NamedTuple):
    """A ray at a boundary."""

    point: Array
    normal: Array  # on the side that the ray comes from
    before: Array  # the ray's directions
    after: Array
    room: Array  # the lengths of the ray's two segments
    is_given: bool  # whether a question shows it


class Figure:
    def __init__(
        self, tracer: RayTracer, rays: int | None, wavelengths: Sequence[float] | None, fit: bool
    ) -> None:
        self.scene, self.moment = scene, moment = tracer.scene, tracer.moment
        self._tracer = tracer
        disperses = any(thing.material.abbe is not None for thing in scene.objects)
        self.is_spectral = wavelengths is not None or disperses
        self._wavelengths = wavelengths or (_RAINBOW if disperses else (spectra.FRAUNHOFER_D,))
        # Foci and images are for this one.
        self._wavelength = min(self._wavelengths, key=lambda w: abs(w - spectra.FRAUNHOFER_D))
        self._corners = np.vstack([corners_of(t, moment) for t in scene.things] or [np.zeros(2)])
        self._size = float(np.ptp(self._corners, axis=0).max()) or scene.height
        self._arrows_axes: list[Axis] = []

        # The sources are the beams, then a fan from each arrow, which is not drawn, then the lamps.
        beams = [thing for thing in scene.things if isinstance(thing, Beam)]
        narrow = _NARROW * (self._size / 2 if fit else scene.height)
        is_narrow = [
            number_at(beam.width, moment) < narrow and not number_at(beam.spread, moment)
            for beam in beams
        ]
        counts = {n: rays or (1 if is_narrow[n] else _RAYS) for n in range(len(beams))}
        counts |= dict.fromkeys(range(len(scene.beams), len(tracer.lights)), rays or _RAYS)
        traced = tracer.follow(tracer.from_sources(counts, self._wavelengths))
        self.bundles = [
            self._of_beam(beam, found, is_narrow[n] or rays == 1)
            for n, (beam, found) in enumerate(zip(beams, traced, strict=False))
        ]
        self.bundles += [Bundle(None, found) for found in traced[len(beams) :]]
        self.bundles += map(self._of_arrow, scene.arrows)

    @cached_property
    def _likeliest(self) -> RayTracer:
        """A tracer that leaves nothing to chance, as the paraxial rays need."""
        return self._tracer if self._tracer.is_plain else RayTracer(self.scene, self.moment)

    @property
    def is_about_angles(self) -> bool:
        """Whether it has only a few single rays, as a figure of Snell's law has."""
        return 0 < len(self.bundles) <= 3 and all(bundle.is_single for bundle in self.bundles)

    def _of_one_color(self, rays: list[Ray]) -> list[Ray]:
        nearest = min((ray.wavelength for ray in rays), key=lambda w: abs(w - self._wavelength))
        return [ray for ray in rays if ray.wavelength == nearest]

    def _of_beam(self, beam: Beam, rays: list[Ray], is_single: bool) -> Bundle:
        bundle = Bundle(beam, rays, is_single)
        if rays and not is_single and len(own := self._of_one_color(rays)) > 1:
            # The beam comes from where its outermost rays cross, which may be at infinity.
            lines = [np.cross([*r.points[0], 1], [*r.directions[0], 0]) for r in (own[0], own[-1])]
            source = np.cross(lines[0], lines[1])
            middle = own[len(own) // 2]
            for system in islice(systems_along(middle, self.scene, self.moment), _MAX_IMAGES):
                image = system.finite(system.matrix @ source)
                if image is not None and self._is_near(image, 1):
                    bundle.extensions += virtual_rays.to_image(own, system, image)
        return bundle

    def _of_arrow(self, arrow: Arrow) -> Bundle:
        bundle = Bundle(arrow, [])
        if not self.scene.optics:
            return bundle
        axis, tip = axis_from(arrow, self.scene, self.moment), evaluate(arrow.tip, self.moment)
        systems = systems_on(axis, self._likeliest, self._wavelength)[:_MAX_IMAGES]
        if not systems:
            return bundle
        foot, first = pose_of(arrow, self.moment)[0], systems[0]
        if is_undeviated(first) and abs(axis.height_of(foot)) < 1e-3 * axis.radius < np.inf:
            self._arrows_axes.append(axis)
        start = self._tracer.from_point(
            tip, principal_directions(tip, axis, first), self._wavelength
        )
        light = 1.0 if arrow.color is None else arrow.color
        (bundle.rays,) = self._tracer.follow([start._replace(light=light)])
        for system in systems:
            if np.isfinite((image := image_in(system, arrow, self.moment)).magnification):
                bundle.images.append(image)
                bundle.extensions += virtual_rays.to_image(bundle.rays, system, image.tip)
        bundle.extensions += virtual_rays.to_foci(bundle.rays, first)
        return bundle

    @cached_property
    def sample(self) -> list[Ray]:
        """Enough of the rays to tell where light goes."""
        return [ray for each in self.bundles for ray in each.rays[:: 1 + len(each.rays) // 64]]

    @cached_property
    def focusing(self) -> list[Focusing]:
        return focusing_in(self._likeliest, self.sample, self._wavelength)

    @property
    def suits_foci(self) -> bool:
        is_about_images = bool(self.scene.thin_lenses) or not self.is_about_angles
        return is_about_images and len(self.focusing) <= _MAX_FOCUSING

    @property
    def axes(self) -> list[Axis]:
        """Each line only once."""
        kept: list[Axis] = []
        for axis in [*(each.axis for each in self.focusing), *self._arrows_axes]:
            ends = axis.point, axis.point + self._size * axis.direction
            if all(max(abs(k.height_of(end)) for end in ends) > 2e-3 * self._size for k in kept):
                kept.append(axis)
        return kept

    def incidences(self) -> Iterator[Incidence]:
        """Along the middle ray of each source. Of a long one, as in a fibre, only the first two."""
        for bundle in self.bundles:
            if bundle.rays:
                rays = self._of_one_color(bundle.rays)
                ray = rays[len(rays) // 2]
                surfaces = len(ray.directions) - 1
                for n in range(1, 1 + (surfaces if surfaces <= _MAX_ANGLES else 2)):
                    if thing := ray.objects[n]:
                        point, normal, _ = surface_near(thing, ray.points[n], self.moment)
                        before, after = ray.directions[n - 1 : n + 1]
                        normal = -normal if normal @ before > 0 else normal
                        lengths = np.hypot(*np.diff(ray.points[n - 1 : n + 2], axis=0).T)
                        room = np.append(lengths, [np.inf])[:2]
                        yield Incidence(
                            point, normal, before, after, room, n < bundle.given_points(ray)
                        )

    def bounds(self) -> Array:
        """The low and high corners of a box round all that is worth seeing."""
        points = [each.back for each in self.focusing]
        if not any(isinstance(bundle.source, Beam) for bundle in self.bundles):
            points += [each.front for each in self.focusing]
        for image in (image for bundle in self.bundles for image in bundle.images):
            points += [image.position, image.tip]
        for ray in self.sample:
            points += list(ray.points[:32])
            if 1 < len(ray.points) == len(ray.directions):  # show which way it leaves
                stub = min(np.hypot(*(ray.points[1] - ray.points[0])), self._size)
                points.append(ray.points[-1] + 0.35 * stub * ray.directions[-1])
        every = np.vstack([self._corners, *(p for p in points if self._is_near(p, _FAR))])
        box = np.array([every.min(axis=0), every.max(axis=0)])
        sides = np.maximum(np.ptp(box, axis=0), (np.ptp(box, axis=0).max() or self._size) / 20)
        return box.mean(axis=0) + np.outer((-0.5, 0.5), sides)

    def _is_near(self, point: Array, sizes: float) -> bool:
        return bool(np.abs(self._corners - point).max(axis=1).min() <= sizes * self._size)
