"""The operations on signed distance fields. Each takes fields and returns a new one.

There are three kinds. Constructive solid geometry (CSG) combines distances: union is their minimum,
and intersection their maximum. Domain operations change the point at which the distance is taken,
and so move, mirror, repeat, twist or bend the shape. Offsets change the distance itself, and so
round or hollow it. Each also updates an axis-aligned bounding box (AABB), to which rays are
clipped.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from enfilade import maths
from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Scalar, Value, Vector, lift, with_inputs
from enfilade.scene import checks, motion
from enfilade.scene.materials import Material
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.nodes import Bounds, Object
from enfilade.sdf import lathe, meshing, probing, stretching, warping
from enfilade.sdf.parts import ENDLESS, LARGEST_BOUND, POINT, Part, intersected, joined
from enfilade.sdf.repetition import repeated_along

_NUMBER = checks.Numbers("a number")
_FEW_PARTS = 30  # up to so many parts are each sampled, to tighten their boxes and to frame them
_MAX_COPIED_STEPS = 200  # a cutter with no more steps is copied into every part that it cuts


@dataclass(frozen=True, eq=False, repr=False)
class Field(Shape):
    """A shape given by the distance to its surface, which is negative inside. 2D or 3D.

    A sharp union keeps its parts apart, each in its own box, so that a ray need only visit those
    on its way.
    """

    parts: tuple[Part, ...]
    dimensions: int = 3

    def __repr__(self) -> str:
        return f"<{self.dimensions}D field>"

    # Measuring.

    def distance(
        self,
        points: ArrayLike | Expr | Sequence[Scalar] | maths.Complex,
        time: Scalar | None = None,
        values: dict[str, float] | None = None,
    ) -> Any:
        """The distance at an array of points, whose last axis holds x, y and, in 3D, z.

        At a point that is an expression, such as a material's `s.local`, it gives an expression.
        That follows the scene's time and sliders, except for a `time` and `values` given here.
        """
        points = points.xy if isinstance(points, maths.Complex) else points
        given = [time, *points] if isinstance(points, tuple | list) else [time, points]
        if any(isinstance(value, Expr) for value in given):
            return self._distance_from(points, time, values or {})
        try:
            array = np.asarray(points, float)
        except (TypeError, ValueError):
            raise SceneError(
                "A field's distance is from an array of points, or from one point that is an "
                f"expression, got {checks.shown(points)}."
            ) from None
        if array.shape[-1:] != (self.dimensions,):
            raise SceneError(
                f"Points for a {self.dimensions}D field need {self.dimensions} numbers each, "
                f"got an array of shape {array.shape}."
            )
        flat = np.pad(array.reshape(-1, self.dimensions), ((0, 0), (0, 3 - self.dimensions)))
        inputs = motion.values_at(self.expressions(), float(time or 0), values)
        nearest = np.full(len(flat), np.inf)
        for part in self.parts:
            np.minimum(nearest, probing.distances(part, flat, inputs), out=nearest)
        return nearest.reshape(array.shape[:-1])

    def _distance_from(self, point: Any, time: Scalar | None, values: dict[str, float]) -> Expr:
        wanted = f"{self.dimensions} numbers for a {self.dimensions}D field"
        point = checks.Numbers(wanted, (self.dimensions,), on_surface=True)(point, "The point")
        inputs = {"@p": maths.vec3(point, 0) if self.dimensions == 2 else lift(point)}
        if time is not None:
            inputs["time"] = lift(replace(_NUMBER, on_surface=True)(time, "The time"))
        if values:
            settings = motion.settings_in(self.expressions())
            # With no default of its own, a setting that `values` leaves alone comes back as NaN.
            fixed = motion.setting_values((g._replace(default=np.nan) for g in settings), values)
            inputs |= {name: lift(value) for name, value in fixed.items() if not np.isnan(value)}
        return with_inputs(self.whole.distance, inputs)

    @property
    def bounds(self) -> Bounds:
        return Object(self).bounds

    def expressions(self) -> list[Expr]:
        return [value for part in self.parts for value in (part.distance, part.low, part.high)]

    def check_placeable(self) -> None:
        if self.dimensions == 2:
            raise SceneError(
                "A 2D field has no depth. Give it some: .extruded(0.1) or .revolved()."
            )

    def mesh_at(self, values: dict[str, Any], detail: int | None = None) -> Mesh:
        return meshing.triangulated(self.parts, values, detail or 128)

    def outline_at(self, values: dict[str, Any]) -> Array | None:
        boxes = {part: probing.box_at(part, values) for part in self.parts}
        finite = {part: box for part, box in boxes.items() if not probing.is_endless(box).any()}
        if not finite:
            return None
        if len(finite) <= _FEW_PARTS:
            finite = {part: meshing.tightened(part, box, values) for part, box in finite.items()}
        return np.concatenate([list(product(*box.T)) for box in finite.values()])

    def silhouette_at(self, values: dict[str, Any]) -> Array:
        finite = [p for p in self.parts if not probing.is_endless(probing.box_at(p, values)).any()]
        if len(shown := finite or self.parts) <= _FEW_PARTS:
            points = np.concatenate([meshing.points_on(part, values) for part in shown])
            if len(points) > 8:
                return points
        outline = self.outline_at(values)
        return np.eye(3) if outline is None else outline

    @cached_property
    def whole(self) -> Part:
        return joined(self.parts)

    # Constructive solid geometry.

    def union(self, *others: Field, smooth: Scalar = 0.0) -> Field:
        """What is in any of them. `smooth` is the width, in metres, of the fillet between them."""
        fields = [self, *map(self._operand, others)]
        width = checks.not_negative(smooth, "smooth")
        if isinstance(width, float) and not width:
            return self._of(part for field in fields for part in field.parts)
        return self._of([joined([field.whole for field in fields], width)])

    def intersection(self, other: Field, *, smooth: Scalar = 0.0) -> Field:
        """What is in both."""
        if len(self._operand(other).parts) > len(self.parts) == 1:
            return other.intersection(self, smooth=smooth)
        return self._cut(other, smooth, outside=False)

    def subtraction(self, other: Field, *, smooth: Scalar = 0.0) -> Field:
        """What is in this field and not in the other."""
        return self._cut(other, smooth, outside=True)

    def __or__(self, other: Field) -> Field:
        return self.union(other)

    def __add__(self, other: object) -> Field:
        raise SceneError("Fields are joined with |, as in a | b. To make one fatter, use .rounded.")

    def __and__(self, other: Field) -> Field:
        return self.intersection(other)

    def __sub__(self, other: Field) -> Field:
        return self.subtraction(other)

    def painted(self, material: Material) -> Field:
        """This field in a material of its own. Where fields blend, so do their materials."""
        checks.instance(Material, 'a material, such as Diffuse("red")')(material, "A field's paint")
        return self._of(replace(part, paint=(material,)) for part in self.parts)

    # Transforms and repetition. To move a shape one way, the point is moved the other.

    def moved(self, offset: Vector) -> Field:
        xyz = self._vector(offset, "The offset", splat=False)
        return self._of(p.remapped(POINT - xyz, p.low + xyz, p.high + xyz) for p in self.parts)

    def rotated(self, degrees: Value) -> Field:
        """Turned about the fixed x, y and z axes in that order; in 2D, by one angle."""
        if self.dimensions == 2:
            degrees = (0, 0, _NUMBER(degrees, "A 2D field's rotation"))
        x, y, z = matrices.rotated_axes(checks.angles(degrees, "A 3D field's rotation"))
        local = maths.vec3(*(maths.dot(POINT, axis) for axis in (x, y, z)))

        def rotate(part: Part) -> Part:
            # Each axis adds the lesser of its two ends to the box's low corner (Jim Arvo, 1990).
            low = high = lift(0)
            for axis, start, end in zip((x, y, z), part.low, part.high, strict=True):
                ends = axis * start, axis * end
                low, high = low + maths.min(*ends), high + maths.max(*ends)
            return part.remapped(local, low, high)

        return self._of(map(rotate, self.parts))

    def scaled(self, factor: Value) -> Field:
        """Larger by one factor, or by one for each axis."""
        checks.positive("positive", (1, 2, 3))(factor, "A field's scale")
        xyz = self._vector(factor, "A field's scale", third=1)

        def grown(corner: Expr) -> Expr:
            return maths.where(abs(corner) > LARGEST_BOUND, corner, corner * xyz)

        parts = (p.remapped(POINT / xyz, grown(p.low), grown(p.high)) for p in self.parts)
        factors = xyz.x if lift(factor).size == 1 else xyz if self.dimensions == 3 else xyz.xyy
        return self._of(stretching.rescaled(p, factors) for p in parts)

    def mirrored(self, axes: str = "x") -> Field:
        """This field together with its mirror image along each of the axes, as in "xz"."""
        field = self
        for axis in checks.instance(str, 'some letters, as in "xz"')(axes, "The axes"):
            checks.one_of(*"xyz"[: self.dimensions])(axis, "An axis to mirror along")
            flip = lift([-1 if name == axis else 1 for name in "xyz"])
            boxes = [(part, part.low * flip, part.high * flip) for part in field.parts]
            field |= self._of(
                p.remapped(POINT * flip, maths.min(a, b), maths.max(a, b)) for p, a, b in boxes
            )
        return field

    def repeated(self, spacing: Value, count: Value | None = None) -> Field:
        """Domain repetition: copies on a grid, endless or `count` along each axis, centred on it.

        Along an axis whose spacing is 0 there are no copies.
        """
        checks.Numbers("0 or more", (1, 2, 3), low=0)(spacing, "The spacing")
        steps = self._vector(spacing, "The spacing")
        counts: Iterable[Expr | None] = [None] * 3
        if count is not None:
            checks.Numbers("1 or more", (1, 2, 3), low=1)(count, "The count")
            counts = maths.round(self._vector(count, "The count", third=1))
        part = self.whole
        for axis, (step, copies) in enumerate(zip(steps, counts, strict=True)):
            if not step.is_constant or float(step):
                part = repeated_along(part, axis, step, copies)
        return self._of([part])

    # Offsets and deformations.

    def rounded(self, radius: Scalar) -> Field:
        """Grown by `radius` in every direction, which rounds its edges. Negative shrinks it."""
        offset = _NUMBER(radius, "The radius")
        parts = self.parts if isinstance(offset, float) and offset >= 0 else [self.whole]
        exact = (stretching.with_true_distance(part, offset) for part in parts)
        return self._of(part.changed(lambda d: d - offset, maths.max(offset, 0)) for part in exact)

    def onion(self, thickness: Scalar) -> Field:
        """Hollow: only what is within `thickness` of the surface, on either side."""
        offset = checks.length(thickness, "The thickness")
        exact = stretching.with_true_distance(self.whole, offset)
        return self._of([exact.changed(lambda d: abs(d) - offset, offset)])

    def twisted(self, degrees: Scalar) -> Field:
        """Turned about y by so many degrees for each metre up; in 2D, for each metre out."""
        rate = maths.radians(_NUMBER(degrees, "The twist"))
        if self.dimensions == 2:
            return self._swirled(rate * maths.length(POINT.xy))
        z, x = maths.rotate(POINT.zx, -rate * POINT.y)

        def twist(part: Part) -> Part:
            extent = maths.length(part.radius.xz)
            low, high = _box_about_y(part, extent)
            return part.remapped(maths.vec3(x, POINT.y, z), low, high, distorts=True)

        return self._of(map(twist, self.parts))

    def bent(self, degrees: Scalar) -> Field:
        """With the x axis curling up towards y, by so many degrees for each metre along it."""
        curvature = maths.radians(_NUMBER(degrees, "The bend"))
        k = maths.where(abs(curvature) < 1e-4, 1e-4, curvature)
        # Polar coordinates round the centre of the bend, (0, 1 / k), written to survive a small k.
        x, y, z = POINT
        along = maths.atan2(k * x, 1 - k * y) / k
        across = (2 * y - k * (x * x + y * y)) / (1 + maths.length((k * x, 1 - k * y)))

        def bend(part: Part) -> Part:
            extent = maths.min(part.radius.x + part.radius.y, 2 / abs(k) + part.radius.y)
            rise = maths.clamp(k * part.radius.x**2 / 2, -extent, extent)
            half_height = part.radius.y
            low = maths.vec3(-extent, maths.min(rise, 0) - half_height, part.low.z)
            high = maths.vec3(extent, maths.max(rise, 0) + half_height, part.high.z)
            return part.remapped(maths.vec3(along, across, z), low, high, distorts=True)

        return self._of(map(bend, self.parts))

    def warped(self, function: Callable[[Expr], Vector]) -> Field:
        """A domain warp: the field whose value at p is this one's at `function(p)`."""
        returned = function(self._point)
        point = self._vector(returned, "What a warp returns", splat=False, third=POINT.z)
        if (margin := warping.largest_move(self.whole, point)) is not None:
            boxes = ((part, part.low - margin, part.high + margin) for part in self.parts)
            return self._of(part.remapped(point, *box, distorts=True) for part, *box in boxes)
        # It folds or stretches space, so that the shape may turn up anywhere.
        low, high = warping.preimage(self.whole, point)
        return self._of([self.whole.remapped(point, lift(low), lift(high), distorts=True)])

    def displaced(self, function: Callable[[Expr], Scalar]) -> Field:
        """With its surface pushed outwards by `function(p)` metres."""
        height = lift(_NUMBER(function(self._point), "What a displacement returns"))
        margin = probing.magnitude_bound(self.whole, height)
        parts = (part.changed(lambda distance: distance - height, margin) for part in self.parts)
        return self._of(replace(part, is_lipschitz=False) for part in parts)

    # From 2D to 3D.

    def extruded(self, depth: Scalar) -> Field:
        """A 2D field as a slab, centred on z = 0."""
        half = lift(checks.length(depth, "The depth")) / 2

        def slab(part: Part) -> Part:
            beyond = maths.vec2(part.distance, abs(POINT.z) - half)
            low, high = maths.vec3(part.low.xy, -half), maths.vec3(part.high.xy, half)
            return replace(part, distance=box_distance(beyond), low=low, high=high)

        return Field(tuple(map(slab, self._parts_2d("extruded"))))

    def revolved(self, radius: Scalar = 0.0) -> Field:
        """A 2D field moved out to `radius` and turned about y, as on a lathe."""
        offset = checks.not_negative(radius, "The radius")
        profile = maths.vec3(maths.length(POINT.xz) - offset, POINT.y, 0)

        def revolve(part: Part) -> Part:
            extent = maths.max(part.high.x + offset, 0)
            low, high = _box_about_y(part, extent)
            return lathe.without_edge_on_axis(part, lift(offset)).remapped(profile, low, high)

        return Field(tuple(map(revolve, self._parts_2d("revolved"))))

    # Helpers.

    @property
    def _point(self) -> Expr:
        return POINT if self.dimensions == 3 else POINT.xy

    def _of(self, parts: Iterable[Part]) -> Field:
        """A field of these parts, in as many dimensions as this one."""
        return Field(tuple(parts), self.dimensions)

    def _operand(self, other: Field) -> Field:
        checks.instance(Field, "another field, such as sdf.sphere(1)")(other, "What a field joins")
        if other.dimensions != self.dimensions:
            raise SceneError(
                "Cannot combine a 2D field with a 3D one. Extrude or revolve it first."
            )
        return other

    def _parts_2d(self, verb: str) -> tuple[Part, ...]:
        if self.dimensions != 2:
            raise SceneError(f"Only a 2D field, such as sdf.circle(1), can be {verb}.")
        return self.parts

    def _vector(self, value: Value, what: str, *, splat: bool = True, third: Scalar = 0.0) -> Expr:
        """A checked vector, in 3D. With `splat`, one number may stand for every component."""
        sizes: tuple[int, ...] = (self.dimensions,)
        wanted = f"{self.dimensions} numbers for a {self.dimensions}D field"
        if splat:
            sizes, wanted = (1, *sizes), f"a number, or {wanted}"
        checked = checks.Numbers(wanted, sizes)(value, what)
        if self.dimensions == 2:
            return maths.vec3(maths.vec2(checked), third)
        return maths.vec3(checked)

    def _cut(self, other: Field, smooth: Scalar, *, outside: bool) -> Field:
        """The intersection with another field; or, with `outside`, with its complement."""
        cutter, width = self._operand(other).whole, checks.not_negative(smooth, "smooth")
        is_small = len(self.parts) > 1 and len(cutter.tape.steps) <= _MAX_COPIED_STEPS
        parts = self.parts if is_small else [self.whole]
        return self._of(intersected(part, cutter, width, outside=outside) for part in parts)

    def _swirled(self, angle: Expr) -> Field:
        """In 2D, rotated by an angle that depends on the point."""

        def swirl(part: Part) -> Part:
            extent = maths.vec3(maths.vec2(maths.length(part.radius.xy)), ENDLESS)
            point = maths.vec3(maths.rotate(POINT.xy, -angle), 0)
            return part.remapped(point, -extent, extent, distorts=True)

        return self._of(map(swirl, self.parts))


def _box_about_y(part: Part, radius: Expr) -> tuple[Expr, Expr]:
    """The corners of a box as tall as a part, that holds a cylinder of this radius about y."""
    return maths.vec3(-radius, part.low.y, -radius), maths.vec3(radius, part.high.y, radius)


def box_distance(beyond: Expr) -> Expr:
    """The distance to a box, from how far a point is beyond each pair of its faces."""
    return maths.length(maths.max(beyond, 0)) + maths.min(maths.max(*beyond), 0)
