"""Rays as coloured lines: to draw over a picture, or as a node of a scene.

All but `node_of` is portable Python, which pages run too.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, length
from enfilade.offline.inspection.rays import Ray
from enfilade.scene.materials import Unlit
from enfilade.scene.nodes import Group, Object
from enfilade.scene.primitives import Arrows

# In 8-bit sRGB. A ray that goes on through a portal or a see-through surface keeps its colour.
COLORS = {
    "camera": (255, 255, 255),
    "reflection": (80, 215, 255),
    "refraction": (110, 255, 150),
    "bounce": (205, 160, 255),
    "shadow": (255, 220, 70),
    "blocked": (255, 85, 75),
    "normal": (255, 130, 220),
}
PATHS = 8  # that the inspector draws for a pixel of the path tracer
FAINT = 0.01  # a ray with less strength than this is drawn thin, and with no normal
_NORMAL_LENGTH, _RADIUS = 0.07, 0.003  # over the length of the camera ray


@dataclass(frozen=True, eq=False)
class Segment:
    ray: Ray
    style: str  # a key of COLORS
    start: Array
    end: Array
    strength: float  # its ray's weight against a camera ray's, from 0 to 1

    @property
    def width(self) -> float:
        """On the screen, in points."""
        return float(1.4 + 1.4 * self.strength**0.4)


def style_of(ray: Ray) -> str:
    if ray.kind == "shadow":
        return "shadow" if any(each.outcome == "arrived" for each in ray.branch()) else "blocked"
    while ray.parent and ray.kind not in COLORS:
        ray = ray.parent
    return ray.kind


def scale_of(rays: Sequence[Ray]) -> float:
    """How far the first camera ray goes, portals and all."""
    ray, total = rays[0], 0.0
    while True:
        total += float(length(ray.end - ray.start))
        if not (ray.outcome == "portal" and ray.children):
            return total
        ray = ray.children[0]


def segments_of(rays: Sequence[Ray]) -> list[Segment]:
    """Each ray, and the normal where it ends."""
    segments, reach = [], _NORMAL_LENGTH * scale_of(rays)
    for ray in rays:
        share = float(ray.weight.max() / rays[0].weight.max())
        strength = min(share, 1) if share > 0 else 0  # and not NaN
        segments.append(Segment(ray, style_of(ray), ray.start, ray.end, strength))
        if ray.normal is not None and ray.kind != "shadow" and strength >= FAINT:
            segments.append(Segment(ray, "normal", ray.end, ray.end + reach * ray.normal, strength))
    return [each for each in segments if 0 < length(each.end - each.start) < np.inf]


def node_of(rays: Sequence[Ray], space: int, radius: float | None) -> Group:
    """Arrows for the rays of one space. They need no light, and cast no shadows."""
    if not (segments := [each for each in segments_of(rays) if each.ray.space == space]):
        return Group(name="rays")
    starts, ends = np.array([(each.start, each.end) for each in segments]).swapaxes(0, 1)
    widths = 0.4 + 0.6 * np.array([each.strength for each in segments]) ** 0.4
    radii = (radius or _RADIUS * scale_of(rays)) * widths
    colors = np.array([COLORS[each.style] for each in segments], np.uint8)
    arrows = Arrows(starts, ends - starts, radii, colors)
    return Group(Object(arrows, Unlit(1), shadows=False), name="rays")
