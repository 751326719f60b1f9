"""The eye that billboards face, as expressions, so that turning them costs the host nothing.

Lettering looks level only if it is parallel to the picture. But of the view, a scene is told only
the `visitor`'s position. So the eye is taken to look at the camera's target, which is exact in a
still, a film or an orbit. What would then be out of sight faces the visitor directly instead.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from enfilade import maths
from enfilade.caching import cached_property
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Scalar, Vector, lift
from enfilade.maths.values import visitor

_FADE = 0.2  # in cosines: over which a billboard turns from the picture's plane to the visitor


class Facing(NamedTuple):
    """Unit vectors at some point: the axes of a sheet that faces the eye, and the line of sight."""

    right: Expr
    up: Expr
    back: Expr
    to_eye: Expr

    def along(self, step: Expr) -> Expr:
        """A step in the sheet, as one in space."""
        return step.x * self.right + step.y * self.up

    def projected(self, step: Expr) -> Expr:
        """A short step in space, as the one in the sheet that looks the same."""
        step -= self.to_eye * (maths.dot(step, self.back) / maths.dot(self.to_eye, self.back))
        return maths.vec2(maths.dot(step, self.right), maths.dot(step, self.up))


class Backdrop(NamedTuple):
    """What billboards are seen against."""

    color: Expr  # behind the point that is being shaded
    luminance: float  # in the middle of the first picture


@dataclass(frozen=True, eq=False)
class Eye:
    position: Expr
    up: Expr
    target: Expr | None = None
    cone: Scalar = 0.95  # the cosine of the angle from the target up to which things are in sight
    is_orthographic: bool = False
    is_watching: bool = True  # if not, billboards are only being measured
    backdrop: Backdrop | None = None

    @staticmethod
    def distant(side: Vector, up: Vector) -> "Eye":
        """One that never moves, for bounds and for framing."""
        return Eye(lift(side), lift(up), maths.vec3(0), is_orthographic=True, is_watching=False)

    def carried(self, matrix: Expr) -> "Eye":
        """In another space."""
        if matrix is matrices.IDENTITY:
            return self
        position = matrices.transform_point(matrix, self.position)
        target = None if self.target is None else matrices.transform_point(matrix, self.target)
        up = maths.normalize(matrices.transform_vector(matrix, self.up))
        return replace(self, position=position, target=target, up=up)

    @cached_property
    def _from_target(self) -> Expr:
        assert self.target is not None
        return maths.normalize(self.position - self.target)

    def facing(self, point: Expr) -> Facing:
        back = to_eye = maths.normalize(self.position - point)
        if self.target is not None:
            axis = self._from_target
            if self.is_orthographic:
                back = to_eye = axis
            else:
                in_sight = maths.smoothstep(self.cone - _FADE, self.cone, maths.dot(to_eye, axis))
                back = maths.normalize(maths.mix(to_eye, axis, in_sight))
        # Looking along `up`, a camera takes x as its right, or else z.
        right, spare = (
            maths.cross(self.up, back),
            maths.where(abs(back.x) < 0.9, (1, 0, 0), (0, 0, 1)),
        )
        right = maths.normalize(maths.where(maths.dot(right, right) > 1e-12, right, spare))
        return Facing(right, maths.cross(back, right), back, to_eye)

    def at_depth_of(self, mark: Expr, point: Expr, back: Expr) -> tuple[Expr, Scalar]:
        """A point slid along its line of sight, and how a thing there must grow to look alike."""
        if self.is_orthographic:
            return point, 1
        wanted, own = (maths.dot(self.position - each, back) for each in (mark, point))
        growth = wanted / maths.max(own, 0.01 * wanted)
        return maths.mix(self.position, point, growth), growth

    def sheet(self, center: Expr, x: Expr, y: Expr, nearer: Scalar) -> Expr:
        """The matrix of a flat thing with these axes, brought `nearer` to the eye.

        In perspective it shrinks as it comes. So it looks the same, but less can hide it.
        """
        if self.is_watching and self.is_orthographic:
            center += self.facing(center).to_eye * nearer
        elif self.is_watching:
            share = maths.min(nearer / maths.distance(self.position, center), 0.6)
            center, x, y = maths.mix(center, self.position, share), x * (1 - share), y * (1 - share)
        z = maths.normalize(maths.cross(x, y)) * maths.length(y)
        x, y, z = (maths.vec4(axis, 0) for axis in (x, y, z))
        return matrices.from_columns(x, y, z, maths.vec4(center, 1))


def typical_scale(matrix: Expr) -> Expr:
    """The median of what it does to the three axes. Lettering grows so, and is never stretched."""
    axes = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    x, y, z = (maths.length(matrices.transform_vector(matrix, axis)) for axis in axes)
    return maths.max(maths.min(x, y), maths.min(maths.max(x, y), z))


THREE_QUARTERS = (0.47, 0.342, 0.814)  # the side from which a scene is usually framed
VISITOR = Eye(visitor, lift((0, 1, 0)))
DISTANT = Eye.distant(THREE_QUARTERS, (0, 1, 0))
