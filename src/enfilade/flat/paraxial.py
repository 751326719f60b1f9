"""Gaussian optics about a traced ray: where the rays beside it come together.

Near one ray, each lens, mirror or boundary takes points to their images by a projective map
(Maxwell, 1858). As a 3×3 matrix on homogeneous coordinates (x, y, w), that needs no special case
for a parallel beam, which is a point with w = 0. A system's matrix is the product of its surfaces'.
The tracer says which surfaces those are, and their curvatures are read off the fields in float64.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.flat.arranging import gap_to
from enfilade.flat.rays import Ray
from enfilade.flat.scene import Scene
from enfilade.flat.things import Object, Thing, ThinLens, ThinMirror
from enfilade.maths.expression import Value, lift
from enfilade.maths.tape import evaluate, record
from enfilade.maths.values import symbol
from enfilade.sdf import probing

_FARTHEST = 1e5  # times the size of the system, beyond which a point is at infinity
_MAX_SURFACES = 64


def left_of(vector: Array) -> Array:
    return np.array([-vector[1], vector[0]])


def unit(vector: Array) -> Array:
    return vector / (np.hypot(*vector) or 1)


def number_at(value: Value, moment: Mapping[str, Any]) -> float:
    return float(evaluate(lift(value), moment)[0])


def pose_of(thing: Thing, moment: Mapping[str, Any]) -> tuple[Array, Array]:
    """Its position, and the direction of its own x axis."""
    angle = np.radians(number_at(thing.rotation, moment))
    return evaluate(maths.vec2(thing.position), moment), np.array([np.cos(angle), np.sin(angle)])


def box_of(thing: Object, moment: Mapping[str, Any]) -> Array:
    """The low and high corners of its bounding box, in metres along its own axes."""
    box = probing.box_at(thing.field.whole, dict(moment))[:, :2]
    return np.where(probing.is_endless(box), box, box * number_at(thing.scale, moment))


class Surface(NamedTuple):
    point: Array
    normal: Array  # out of the object
    curvature: float  # 1 / radius; positive where the object is convex


def surface_near(thing: Object, point: Array, moment: Mapping[str, Any]) -> Surface:
    """By Newton's method and central differences on the signed distance."""
    tape = record([gap_to(thing, symbol("@point", 2))])
    box = probing.finite_view(probing.box_at(thing.field.whole, dict(moment)))[:, :2]
    size = float(np.ptp(box, axis=0).max()) * number_at(thing.scale, moment)

    def differences(direction: Array, step: float) -> tuple[float, float, float]:
        """The distance, and its first and second derivatives along a direction."""
        points = point + step * np.outer((-1, 0, 1), direction)
        before, here, after = tape.run({**moment, "@point": points})[0][:, 0]
        return here, (after - before) / (2 * step), (after - 2 * here + before) / step**2

    for _ in range(3):
        (gap, along_x, _), (_, along_y, _) = (differences(e, 1e-7 * size) for e in np.eye(2))
        slope = float(np.hypot(along_x, along_y))
        normal = np.array([along_x, along_y]) / slope if slope else np.array([1.0, 0.0])
        point = point - gap / (slope or 1) * normal
    return Surface(point, normal, differences(left_of(normal), 2e-4 * size)[2] / (slope or 1))


@dataclass(frozen=True, eq=False)
class System:
    """All that a `ray` has passed, from its start to where it leaves `ray.points[last]`."""

    ray: Ray
    last: int
    matrix: Array  # takes a homogeneous point to its image
    exit: Array  # the direction in which the ray leaves
    parity: int  # −1 after an odd number of reflections

    def finite(self, point: Array) -> Array | None:
        """A homogeneous point as (x, y), or None if it is at infinity."""
        vertex = self.ray.points[self.last]
        size = np.hypot(*np.diff(self.ray.points[: self.last + 1], axis=0).T).sum()
        is_far = np.hypot(*(point[:2] - point[2] * vertex)) >= _FARTHEST * size * abs(point[2])
        return None if is_far else point[:2] / point[2]

    def image_of(self, point: Array) -> Array | None:
        return self.finite(self.matrix @ np.append(point, [1]))

    @property
    def back_focus(self) -> Array | None:
        """The image of what is infinitely far back along the ray."""
        return self.finite(self.matrix @ np.append(self.ray.directions[0], [0]))

    @property
    def front_focus(self) -> Array | None:
        """The point whose image is at infinity."""
        return self.finite(np.linalg.solve(self.matrix, np.append(self.exit, [0])))

    @property
    def focal_length(self) -> float:
        """The height in the focal plane that is reached for each unit of a beam's slope."""
        if self.back_focus is None:
            return np.inf
        return self._sideways(np.append(self.ray.directions[0], [0]))

    def magnification(self, point: Array) -> float:
        """Across the ray; negative if the image is inverted."""
        return self._sideways(np.append(point, [1]))

    def _sideways(self, point: Array) -> float:
        """How fast the image moves to one side as a homogeneous point does: the quotient rule."""
        image = self.matrix @ point
        change = self.matrix @ np.append(left_of(self.ray.directions[0]), [0])
        velocity = (change[:2] - image[:2] / image[2] * change[2]) / image[2]
        return float(self.parity * velocity @ left_of(self.exit))


def systems_along(ray: Ray, scene: Scene, moment: Mapping[str, Any]) -> Iterator[System]:
    """One for each lens or mirror that the ray leaves, each of which includes those before."""
    matrix, parity = np.eye(3), 1
    for n in range(1, min(len(ray.directions), _MAX_SURFACES)):
        point, direction = ray.points[n], unit(ray.directions[n - 1])
        touched = [lens for lens in scene.thin_lenses if lies_on(lens, point, moment)]
        mirrors = [each for each in touched if isinstance(each, ThinMirror)][-1:]
        lenses = [each for each in touched if not isinstance(each, ThinMirror)]
        for lens in [*lenses, *mirrors]:
            matrix, direction = _through(lens, matrix, point, direction, moment)
        is_reflected = bool(mirrors)
        if not mirrors and (thing := ray.objects[n]):
            surface = surface_near(thing, point, moment)
            cosines = direction @ surface.normal, ray.directions[n] @ surface.normal
            if min(map(abs, cosines)) < 1e-3:  # it grazes, and forms no image
                return
            is_reflected = cosines[0] * cosines[1] < 0
            step, direction = _at_surface(surface, direction, ray.iors[n - 1 : n + 1], is_reflected)
            matrix = step @ matrix
        if is_reflected:
            parity = -parity
            for lens in lenses:
                matrix, direction = _through(lens, matrix, point, direction, moment)
        is_out_again = ray.iors[n] in (ray.iors[0], 1)
        if is_out_again or n == len(ray.directions) - 1:
            yield System(ray, n, matrix, direction, parity)


def _scene_from(origin: Array, axis: Array) -> Array:
    """The matrix from a frame whose z runs along an axis, and whose y is to the left of that."""
    return np.vstack([np.column_stack([axis, left_of(axis), origin]), (0, 0, 1)])


def lies_on(lens: ThinLens, points: Array, moment: Mapping[str, Any]) -> Array:
    """For one point, or for each of many."""
    gap = gap_to(lens, symbol("@point", 2)) - lens.epsilon
    return evaluate(gap, {**moment, "@point": points})[..., 0] <= 0


def _through(
    lens: ThinLens, so_far: Array, point: Array, direction: Array, moment: Mapping[str, Any]
) -> tuple[Array, Array]:
    """The matrix and the ray's direction after a thin lens or mirror, for which this is exact."""
    center, axis = pose_of(lens, moment)
    way = np.copysign(1, direction @ axis)
    frame, power, onwards = _scene_from(center, way * axis), number_at(lens.power, moment), 1
    if isinstance(lens, ThinMirror):
        power, onwards = way * power, -1
    # z' = z / (1 + z / f) is the lens equation, and heights shrink alike.
    local = np.array([(onwards, 0, 0), (0, 1, 0), (power, 0, 1)])
    matrix = frame @ local @ np.linalg.inv(frame)
    focus = matrix @ np.append(direction, [0])
    return matrix @ so_far, unit(focus[:2] - focus[2] * point)


def _at_surface(
    surface: Surface, direction: Array, iors: Array, is_reflected: bool
) -> tuple[Array, Array]:
    """A surface's matrix, and the direction in which the ray leaves it."""
    point, normal, curvature = surface
    (n, n_after), tangent = iors, left_of(normal)
    # Snell's law, which holds for a mirror too. The cosines have signs.
    sine, cosine = n / n_after * (direction @ tangent), direction @ normal
    cosine_after = np.copysign(
        np.sqrt(max(1 - sine**2, 1e-12)), -cosine if is_reflected else cosine
    )
    after = sine * tangent + cosine_after * normal
    # Its derivative gives the ray transfer matrix ((a, 0), (c, d)), of a neighbour's offset and
    # angle. That is Coddington's equation for the tangential focus.
    a = cosine_after / cosine
    c = curvature * (n_after * cosine_after - n * cosine) / (n_after * cosine_after * cosine)
    d = n * cosine / (n_after * cosine_after)
    local = np.array([(a, 0, 0), (0, a * d, 0), (-c, 0, d)])
    return _scene_from(point, after) @ local @ np.linalg.inv(_scene_from(point, direction)), after
