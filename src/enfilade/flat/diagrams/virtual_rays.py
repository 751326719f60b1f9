"""Virtual rays: the dashed lines that continue real ones to where light only seems to go."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.flat.paraxial import System, left_of
from enfilade.flat.rays import Ray

# Radians, by which a ray may miss a point through aberration, and still be taken to point at it.
_TO_AN_IMAGE, _TO_A_FOCUS = 0.06, 0.02


class Extension(NamedTuple):
    ray: Ray
    segment: int
    along: float  # metres from that segment's start: behind it, or beyond its end

    @property
    def ends(self) -> Array:
        start, direction = self.ray.points[self.segment], self.ray.directions[self.segment]
        leaves = self.ray.points[self.segment + (self.along > 0)]
        return np.array([leaves, start + self.along * direction])


def to_image(rays: Iterable[Ray], system: System, image: Array) -> Iterator[Extension]:
    """Of the rays that have come the same way as the system's own."""
    n = system.last
    for ray in rays:
        if ray.objects[: n + 1] == system.ray.objects[: n + 1]:
            yield from _towards(ray, n, image, _TO_AN_IMAGE)


def to_foci(rays: Iterable[Ray], system: System) -> Iterator[Extension]:
    """Of the principal rays that only point at a focus."""
    for ray in rays:
        for segment, focus in ((0, system.front_focus), (system.last, system.back_focus)):
            if focus is not None:
                yield from _towards(ray, segment, focus, _TO_A_FOCUS)


def lines_of(extensions: Iterable[Extension]) -> list[Array]:
    """The longest each way along a segment: two sets of dashes would fill each other's gaps."""
    by_length = sorted(extensions, key=lambda each: abs(each.along))
    longest = {(each.ray, each.segment, each.along > 0): each for each in by_length}
    return [each.ends for each in longest.values()]


def _towards(ray: Ray, n: int, point: Array, tolerance: float) -> Iterator[Extension]:
    """Nothing, if the nth segment itself gets to the point, or points elsewhere."""
    if n < len(ray.directions):
        start, direction = ray.points[n], ray.directions[n]
        along, aside = (point - start) @ direction, (point - start) @ left_of(direction)
        length = np.hypot(*(ray.points[n + 1] - start)) if n + 1 < len(ray.points) else np.inf
        if abs(aside) <= tolerance * abs(along) and not 0 <= along <= 1.001 * length:
            yield Extension(ray, n, float(along))
