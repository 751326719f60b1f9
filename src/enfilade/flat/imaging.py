"""Focal lengths and images, from a ray that is traced along the optical axis; see `paraxial`."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.flat import spectra
from enfilade.flat.arranging import gap_to
from enfilade.flat.arrows import WIDE
from enfilade.flat.materials import Glass, Material
from enfilade.flat.paraxial import (
    System,
    box_of,
    left_of,
    number_at,
    pose_of,
    surface_near,
    systems_along,
    unit,
)
from enfilade.flat.rays import RayTracer, visible
from enfilade.flat.scene import Scene
from enfilade.flat.segments import moment_of
from enfilade.flat.things import Arrow, Object, Optic, ThinLens
from enfilade.maths.expression import Scalar, lift
from enfilade.maths.tape import evaluate
from enfilade.scene import checks
from enfilade.sdf import probing
from enfilade.sdf.fields import Field

_OBLIQUE = np.sin(np.radians(20))
_MAX_IMAGES = 16  # two mirrors may form them without end


@dataclass(frozen=True, eq=False)
class Image:
    """An arrow's image: its foot's `position`, its `tip`, its `magnification`, and `is_real`.

    The magnification is negative if it is inverted. At infinity, all its numbers are infinite.
    """

    position: Array
    tip: Array
    magnification: float
    is_real: bool  # whether the light itself passes through it


@dataclass(frozen=True, eq=False)
class Axis:
    """A line through an optic, along which light comes to it."""

    point: Array
    direction: Array
    radius: float  # of the optic's aperture about it

    def height_of(self, point: Array) -> float:
        return float((point - self.point) @ left_of(self.direction))


def own_axis(optic: Optic, moment: Mapping[str, Any]) -> Axis | None:
    """Its x axis. Something that is endless, or that lies along x, has none."""
    position, direction = pose_of(optic, moment)
    if isinstance(optic, ThinLens):
        return Axis(position, direction, number_at(optic.diameter, moment) / 2)
    box = box_of(optic, moment)
    (width, height), (x, y) = np.ptp(box, axis=0), box.mean(axis=0)
    if probing.is_endless(box).any() or width > WIDE * height:
        return None
    return Axis(position + x * direction + y * left_of(direction), direction, height / 2)


def axis_from(arrow: Arrow, scene: Scene, moment: Mapping[str, Any]) -> Axis:
    """The ray about which an arrow is imaged. It is the nearest optic's own axis, if that has one.

    From well to one side it is the chief ray, to the optic's middle. Otherwise it is a normal.
    """
    foot, tip = pose_of(arrow, moment)[0], lift(evaluate(arrow.tip, moment))
    optic = min(scene.optics, key=lambda each: abs(number_at(gap_to(each, tip), moment)))
    is_inside = number_at(gap_to(optic, tip), moment) < 0
    if (own := own_axis(optic, moment)) and not is_inside:
        ahead = float((own.point - foot) @ own.direction)
        aside, distance = abs(own.height_of(foot)), float(np.hypot(*(own.point - foot)))
        if isinstance(optic, Object) and aside > min(own.radius, _OBLIQUE * distance):
            return Axis(foot, unit(own.point - foot), own.radius * abs(ahead) / distance)
        direction = own.direction if ahead >= 0 else -own.direction
        return Axis(own.point - ahead * own.direction, direction, own.radius)
    assert isinstance(optic, Object)
    normal = surface_near(optic, evaluate(tip, moment), moment).normal
    return Axis(foot, normal if is_inside else -normal, np.inf)


def systems_on(axis: Axis, tracer: RayTracer, wavelength: float) -> list[System]:
    ray = tracer.along(axis.point, axis.direction, wavelength)
    return list(islice(systems_along(ray, tracer.scene, tracer.moment), _MAX_IMAGES)) if ray else []


def system_of(optic: Optic, axis: Axis, tracer: RayTracer, wavelength: float) -> System | None:
    """One optic alone, and any that is cemented behind it, for light that comes along an axis."""
    width = np.ptp(box_of(optic, tracer.moment)[:, 0]) if isinstance(optic, Object) else 0
    start = axis.point - (width / 2 + 0.02 * axis.radius) * axis.direction
    systems = systems_on(Axis(start, axis.direction, axis.radius), tracer, wavelength)
    return systems[0] if systems and systems[0].ray.objects[1] is optic else None


def image_in(system: System, arrow: Arrow, moment: Mapping[str, Any]) -> Image:
    foot = pose_of(arrow, moment)[0]
    position, tip = system.image_of(foot), system.image_of(evaluate(arrow.tip, moment))
    if position is None or tip is None:
        return Image(np.full(2, np.inf), np.full(2, np.inf), np.inf, False)
    # It is real if it lies on the ray's next segment. A screen at the end of that may catch it.
    vertex, *others = system.ray.points[system.last :]
    reach = 1.001 * np.hypot(*(others[0] - vertex)) if others else np.inf
    is_real = bool(0 <= (position - vertex) @ system.exit <= reach)
    return Image(position, tip, system.magnification(foot), is_real)


def images(
    scene: Scene,
    arrow: Arrow | None = None,
    *,
    wavelength: float = spectra.FRAUNHOFER_D,
    time: float = 0.0,
    values: Mapping[str, Any] | None = None,
) -> list[Image]:
    """The images of an arrow, by default the scene's own: one after each lens or mirror in turn.

    They are paraxial: where rays meet that stay close to the axis.
    """
    moment = moment_of(scene, time, values)
    if arrow is None:
        if len(own := scene.arrows) != 1:
            raise SceneError(f"This scene has {len(own)} arrows. Say whose images to find.")
        (arrow,) = own
    checks.instance(Arrow, "a flat.Arrow")(arrow, "The arrow")
    moment = moment_of(Scene(arrow), time, None) | moment
    wavelength = visible(wavelength, "wavelength")
    if not scene.optics:
        return []
    systems = systems_on(axis_from(arrow, scene, moment), RayTracer(scene, moment), wavelength)
    return [image_in(system, arrow, moment) for system in systems]


def focal_length(
    lens: Field | Optic,
    ior: Scalar | str | Material | None = None,
    *,
    wavelength: float = spectra.FRAUNHOFER_D,
    time: float = 0.0,
    values: Mapping[str, Any] | None = None,
) -> float:
    """A lens's effective focal length in air, along its x axis; negative if it diverges.

    `lens` is a 2D field, and `ior` an index, a glass's name or a material such as `Mirror()`. An
    `Object` or a `ThinLens` needs no `ior`. What does not focus has an infinite length.
    """
    optic = _as_optic(lens, ior)
    scene = Scene(optic)
    moment = moment_of(scene, time, values)
    wavelength = visible(wavelength, "wavelength")
    if isinstance(optic, ThinLens):
        return number_at(optic.focal_length, moment)
    box = box_of(optic, moment)
    if not probing.is_endless(box[:, 0]).any():
        position, direction = pose_of(optic, moment)
        middle = np.where(probing.is_endless(box).any(axis=0), 0, box.mean(axis=0))
        point = position + middle[0] * direction + middle[1] * left_of(direction)
        axis = Axis(point, direction, float(np.ptp(box[:, 0])))
        system = system_of(optic, axis, RayTracer(scene, moment), wavelength)
        if system and is_undeviated(system):
            return system.focal_length
    raise SceneError(
        "focal_length needs a lens or a mirror that faces along x, so that a ray through its "
        "middle goes straight on or straight back."
    )


def is_undeviated(system: System) -> bool:
    """Whether its ray is an axis, which goes straight through or straight back."""
    directions = system.ray.directions[: system.last + 1]
    return bool((np.abs(directions @ left_of(directions[0])) < 2e-3).all())


def _as_optic(lens: Field | Optic, ior: Scalar | str | Material | None) -> Optic:
    if isinstance(lens, Optic):
        if ior is not None:
            raise SceneError(f"focal_length takes no ior for {checks.shown(lens)}: it needs none.")
        return lens
    if not isinstance(lens, Field) or lens.dimensions != 2:
        raise SceneError(
            f"focal_length takes a 2D field, such as flat.lens(), got {checks.shown(lens)}."
        )
    if ior is None:
        raise SceneError('focal_length needs the ior of this lens, such as 1.5 or "crown".')
    return Object(lens, ior if isinstance(ior, Material) else Glass(ior))
