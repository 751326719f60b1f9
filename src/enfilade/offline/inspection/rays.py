"""One ray of an explained pixel, as plain data. It is portable Python, which pages run too."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from enfilade.arrays import Array
from enfilade.scene.lights import Light
from enfilade.scene.nodes import Object

Kind = Literal["camera", "reflection", "refraction", "transmission", "bounce", "portal", "shadow"]
Outcome = Literal["hit", "missed", "portal", "arrived", "blocked"]


@dataclass(eq=False, repr=False)
class Ray:
    """A straight stretch of a ray, in metres, in the coordinates of its own space.

    Its `kind` says how it began. A "transmission" goes straight on through a see-through surface,
    a "bounce" is the path tracer's random direction, and a "portal" is its parent, on the far side.
    """

    kind: Kind
    parent: "Ray | None"
    sample: int  # of the pixel, from 0
    space: int
    room: str  # the name of that space's scene
    start: Array
    direction: Array
    end: Array  # if `distance` is infinite, a point along the way, for drawing
    distance: float
    weight: Array  # the share of the light along it that is in the pixel, for each channel
    number: int = 0  # its place among all the pixel's rays
    outcome: Outcome = "missed"
    terms: dict[str, Array] = field(default_factory=dict)  # of its `light`, by their sources
    children: list["Ray"] = field(default_factory=list)

    # Of the surface at its end. A shadow ray knows only which object blocked it.
    object: Object | None = None
    object_name: str = ""  # its own, or a description
    index: int = -1  # which copy of `Instances` it is, or which ball of `Points`
    normal: Array | None = None  # the unit shading normal, on the ray's side
    geometric_normal: Array | None = None
    front: bool = False  # whether it met the outside
    color: Array | None = None  # the material's, there
    uv: Array | None = None

    # Of a shadow ray.
    source: str = ""  # the name of the light that it was aimed at
    lamp: Light | None = None  # that light, if it is a lamp
    unblocked: Array | None = None  # its `light`, were nothing at all in the way

    @property
    def ends(self) -> Array:
        """(2, 3): its start and its end."""
        return np.array([self.start, self.end])

    @property
    def blocked(self) -> bool:
        return self.outcome == "blocked"

    @property
    def light(self) -> Array:
        """What it adds to the pixel, with its weight applied, and without its children's."""
        return total([*self.terms.values()])

    def branch(self) -> list["Ray"]:
        """Itself, and all the rays that descend from it."""
        found, waiting = [], [self]
        while waiting:
            found.append(ray := waiting.pop())
            waiting.extend(reversed(ray.children))
        return found

    def __repr__(self) -> str:
        thing = f" {self.object_name}" if self.object else ""
        return f"<Ray: {self.kind}, {self.outcome}{thing}, light {triple(self.light)}>"


def total(lights: list[Array]) -> Array:
    return np.array(np.sum([np.zeros(3), *lights], axis=0))


def triple(numbers: Array) -> str:
    x, y, z = np.round(1e6 * numbers) / 1e6 + 0.0  # which turns −0 into 0
    return f"({x:.4g}, {y:.4g}, {z:.4g})"
