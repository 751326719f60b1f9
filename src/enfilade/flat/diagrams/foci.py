"""The foci of each lens and curved mirror in a scene, for the way that light comes to it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.flat.imaging import Axis, is_undeviated, own_axis, system_of
from enfilade.flat.paraxial import lies_on, number_at, pose_of
from enfilade.flat.rays import Ray, RayTracer
from enfilade.flat.things import Object, Optic, ThinLens, ThinMirror

_MAX_OPTICS = 32  # in a scene with more, only the ideal ones are looked at
_NEAR_AXIS = np.cos(np.radians(25))


class Focusing(NamedTuple):
    """A lens or a curved mirror. A mirror's two foci are one."""

    optic: Optic
    axis: Axis
    front: Array
    back: Array
    vertex: Array | None  # of a mirror


def focusing_in(tracer: RayTracer, rays: Sequence[Ray], wavelength: float) -> list[Focusing]:
    """The optics that have foci, but for those that the `rays` meet only from the side."""
    scene, moment = tracer.scene, tracer.moment
    found: list[Focusing] = []
    cemented: set[Object | None] = set()
    for optic in scene.optics if len(scene.optics) <= _MAX_OPTICS else scene.thin_lenses:
        if optic in cemented or not (axis := _lit_axis(optic, rays, moment)):
            continue
        if isinstance(optic, ThinMirror):
            focus = axis.point - number_at(optic.focal_length, moment) * pose_of(optic, moment)[1]
            found.append(Focusing(optic, axis, focus, focus, axis.point))
        elif isinstance(optic, ThinLens):
            step = number_at(optic.focal_length, moment) * axis.direction
            found.append(Focusing(optic, axis, axis.point - step, axis.point + step, None))
        elif system := system_of(optic, axis, tracer, wavelength):
            front, back = system.front_focus, system.back_focus
            if is_undeviated(system) and front is not None and back is not None:
                own = set(system.ray.objects[1 : system.last + 1])
                cemented |= own
                found = [each for each in found if each.optic not in own]
                vertex = system.ray.points[1] if system.parity < 0 else None
                found.append(Focusing(optic, axis, front, back, vertex))
    return found


def arrivals_at(optic: Optic, rays: Sequence[Ray], moment: Mapping[str, Any]) -> Array:
    """(n, 2): the direction of each ray that meets an optic, when it first does."""
    directions = []
    for ray in (ray for ray in rays if len(ray.points) > 1):
        if isinstance(optic, Object):
            is_on = np.array([thing is optic for thing in ray.objects[1:]])
        else:
            is_on = lies_on(optic, ray.points[1:], moment)
        if is_on.any():
            directions.append(ray.directions[is_on.argmax()])
    return np.reshape(directions, (-1, 2))


def _lit_axis(optic: Optic, rays: Sequence[Ray], moment: Mapping[str, Any]) -> Axis | None:
    """Its own axis, the way that light first comes along it."""
    if not (axis := own_axis(optic, moment)):
        return None
    cosines = arrivals_at(optic, rays, moment) @ axis.direction
    if not len(cosines):
        return axis
    if isinstance(optic, Object) and np.abs(cosines).max() < _NEAR_AXIS:
        return None
    return Axis(axis.point, np.copysign(1, cosines[0]) * axis.direction, axis.radius)
