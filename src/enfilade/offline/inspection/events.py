"""Reading the tracers' log. The events of `trace/wgsl/recording.wgsl` go in, and `Ray`s come out.

Nothing is traced or shaded here. The log has every ray, hit and term of light; this only joins them
into trees, names things, and goes from render space back to metres. It is portable Python,
which pages run too.
"""

from collections.abc import Mapping

import numpy as np

from enfilade.arrays import Array, length, unit
from enfilade.offline.inspection.legend import Legend, entry_of, index_of, name_of
from enfilade.offline.inspection.rays import Kind, Ray
from enfilade.shading.lights import SUN

# The kinds of event, as in `event_log.wgsl`.
_RAY, _PORTAL_SHADOW_RAY, _PORTAL, _SURFACE, _MATERIAL = range(5)
_TERM, _SHADOW_RAY, _ARRIVAL, _BLOCKER = range(5, 9)
# As in `light_terms.wgsl`.
_TERMS = ("a lamp", "an emitter", "background", "emitted", "ambient", "caustics", "fog", "haze")
_LAMP, _BACKGROUND, _AMBIENT, _FAR_LIGHT = 0, 2, 4, 8
_ENDLESS = 1e24  # a ray's t_max is far above this if it has no end, whatever portals have scaled it


class LogReader:
    """Its `rays` are in the order in which each sample traced them. Light is times `share`."""

    def __init__(self, share: float) -> None:
        self._share, self._sample = share, -1
        self.rays: list[Ray] = []

    def read(
        self,
        events: Array,
        legends: Mapping[int, Legend],
        lamps: Mapping[int, Array],
        first_sample: int,
    ) -> None:
        """`events` and `lamps` are those of a `Recording`. An event is a header and three rows."""
        for header, a, b, c in events:
            kind, sample, self._space, number = (int(each) for each in header)
            if first_sample + sample != self._sample:
                self._begin(first_sample + sample)
            self._legend, self._lamps = legends[self._space], lamps[self._space]
            if kind == _RAY:
                self._ray(number, a, b, c)
            elif kind == _PORTAL_SHADOW_RAY:
                self._portal_shadow_ray(a, b)
            elif kind == _PORTAL:
                self._portal(a)
            elif kind == _SURFACE:
                self._surface(number, a, b, c)
            elif kind == _MATERIAL:
                self._material(number, a, b)
            elif kind == _TERM:
                self._term(number, a)
            elif kind == _SHADOW_RAY:
                self._shadow_ray(number, a, b, c)
            elif kind == _ARRIVAL:
                self._arrival(number, a)
            elif kind == _BLOCKER:
                self._blocker(number, a)

    def _begin(self, sample: int) -> None:
        self._sample = sample
        self._last: Ray | None = None  # that was not a shadow ray
        self._bounces, self._is_on_catcher, self._is_on_specular = 0.0, False, False
        self._stack: list[tuple[Ray, float]] = []  # the parents of the rays on Whitted's stack
        self._queued: dict[int, Ray] = {}  # shadow rays, by their entries in the queue
        self._far: Ray | None = None  # the last stretch of a shadow ray that crosses portals

    def _new(self, kind: Kind, parent: Ray | None, start: Array, heading: Array) -> Ray:
        """From the two rows of a WGSL `Ray`. Until more is known, it goes as far as it may."""
        frame, room, sample = self._legend.frame, self._legend.room, self._sample
        origin = frame.origin + frame.unit * start[:3]
        weight = parent.weight if parent else np.ones(3)
        ray = Ray(kind, parent, sample, self._space, room, origin, heading[:3], origin, 0, weight)
        self._end(ray, start[3])
        return ray

    def _add(self, ray: Ray) -> Ray:
        ray.number = len(self.rays)
        self.rays.append(ray)
        if ray.parent:
            ray.parent.children.append(ray)
        return ray

    def _end(self, ray: Ray, distance: float) -> None:
        legend = self._legend
        ray.distance = np.inf if distance > _ENDLESS else float(distance * legend.frame.unit)
        drawn = legend.reach if distance > _ENDLESS else ray.distance
        ray.end = ray.start + drawn * ray.direction

    # A function for each kind of event.

    def _ray(self, stack_size: int, start: Array, heading: Array, carried: Array) -> None:
        # A stack that has grown holds a sibling of this ray. One that has shrunk held this ray.
        parent, bounces = self._last, self._bounces
        if parent and stack_size > len(self._stack):
            self._stack.append((parent, bounces))
        elif stack_size < len(self._stack):
            parent, bounces = self._stack.pop()
        kind = _kind(parent, heading[:3], has_bounced=heading[3] > bounces, pdf=carried[3])
        self._last = self._open = self._add(self._new(kind, parent, start, heading))
        self._last.weight = self._share * carried[:3]
        self._bounces, self._is_on_catcher = heading[3], False

    def _portal_shadow_ray(self, start: Array, heading: Array) -> None:
        assert self._far
        before = self._far
        if before.outcome != "missed":  # it goes on from a portal, or through a surface
            before.outcome = "hit" if before.blocked else before.outcome
            self._far = self._add(self._new("shadow", before, start, heading))
            self._far.source, self._far.unblocked = before.source, before.unblocked
        self._open = self._far

    def _portal(self, distance: Array) -> None:
        self._open.outcome = "portal"
        self._end(self._open, distance[0])

    def _surface(self, instance: int, place: Array, normal: Array, geometric: Array) -> None:
        ray, frame = self._open, self._legend.frame
        ray.outcome = "blocked" if ray.kind == "shadow" else "hit"
        ray.end, ray.distance = frame.origin + frame.unit * place[:3], float(frame.unit * place[3])
        ray.normal, ray.geometric_normal, ray.front = normal[:3], geometric[:3], bool(normal[3])
        self._name_object(ray, instance, geometric[3])
        self._is_on_specular = entry_of(self._legend, instance).is_specular

    def _material(self, is_catcher: int, color: Array, uv: Array) -> None:
        self._open.color, self._open.uv = color[:3], uv[:2]
        self._is_on_catcher = bool(is_catcher)

    def _term(self, term: int, light: Array) -> None:
        ray = self._open
        if term == _FAR_LIGHT:
            ray.outcome = "arrived"
            if ray.source == _TERMS[_LAMP]:
                self._name_lamp(ray, -1)
            name = ray.source
        elif term == _LAMP:
            if self._is_on_catcher:  # which only compares that light with what is blocked
                return
            lamp = self._legend.lamp_names[int(light[3])] if light[3] >= 0 else _TERMS[term]
            name = f"{lamp}, which casts no shadows"
        else:
            is_baked = term == _AMBIENT and self._legend.has_baked_light
            name = "baked light" if is_baked else _TERMS[term]
        ray.terms[name] = ray.terms.get(name, 0) + self._share * light[:3]

    def _shadow_ray(self, entry: int, start: Array, heading: Array, light: Array) -> None:
        assert self._last
        parent, term = self._last, int(heading[3])
        ray = self._new("shadow", parent, start, heading)
        ray.source = _TERMS[term]
        ray.unblocked = self._share * light[:3] * (not self._is_on_catcher)
        if entry < 0:
            self._far = self._add(ray)
            if term == _BACKGROUND:  # which is looked up only on arrival
                ray.unblocked = None
            return
        if term == _LAMP:
            self._name_lamp(ray, int(light[3]))
        if light[:3].max() > 0:
            self._queued[entry] = self._add(ray)
        elif light[3] >= 0 and parent.normal is not None and not self._is_on_specular:
            # It had no light to carry, and so was not traced.
            why = "is behind the surface" if ray.direction @ parent.normal <= 0 else "adds nothing"
            if not any(child.source == ray.source for child in parent.children):
                parent.terms[f"{ray.source} {why}"] = np.zeros(3)

    def _arrival(self, entry: int, light: Array) -> None:
        ray = self._queued[entry]
        ray.outcome = "arrived"
        if not self._is_on_catcher:  # whose rays bring no light, but dim the ray that goes on
            ray.terms[ray.source] = self._share * light[:3]

    def _blocker(self, entry: int, hit: Array) -> None:
        ray = self._queued[entry]
        ray.outcome = "blocked"
        self._end(ray, hit[0])
        self._name_object(ray, int(hit[1]), hit[2])

    def _name_object(self, ray: Ray, instance: int, face: float) -> None:
        entry = entry_of(self._legend, instance)
        ray.object, ray.index = entry.object, index_of(entry, instance, int(face))
        name = name_of(entry, ray.geometric_normal)
        ray.object_name = f"{name} [{ray.index}]" if ray.index >= 0 else name

    def _name_lamp(self, ray: Ray, index: int) -> None:
        """The path tracer does not keep the index of the lamp that it chose, so that is −1."""
        if index < 0:
            frame = self._legend.frame
            index = _lamp_aimed_at(self._lamps, (ray.end - frame.origin) / frame.unit, ray)
        if index >= 0:
            ray.source, ray.lamp = self._legend.lamp_names[index], self._legend.lamps[index]


def _kind(parent: Ray | None, direction: Array, *, has_bounced: bool, pdf: float) -> Kind:
    if parent is None:
        return "camera"
    if parent.geometric_normal is None:
        return "portal"
    if not has_bounced:
        return "transmission"
    if pdf > 0:
        return "bounce"
    return "reflection" if direction @ parent.geometric_normal > 0 else "refraction"


def _lamp_aimed_at(lamps: Array, end: Array, ray: Ray) -> int:
    """The sun that is most nearly ahead of an endless ray, or else the lamp nearest to its end."""
    is_endless = ray.distance == np.inf
    candidates = np.flatnonzero((lamps[:, 1, 3] == SUN) == is_endless)
    gaps = unit(lamps[:, 1, :3]) + ray.direction if is_endless else lamps[:, 0, :3] - end
    return int(candidates[length(gaps[candidates]).argmin()]) if len(candidates) else -1
