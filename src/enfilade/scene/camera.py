"""The look-at camera: perspective or orthographic, with a pinhole or a thin lens.

A `Camera` is what the user writes, and may hold expressions. Evaluating them at one moment gives a
`Pose`, which is plain numbers, and from which every renderer makes its rays or its view matrix.
"""

from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length, transformed, unit
from enfilade.errors import SceneError
from enfilade.maths.expression import Expr, Scalar, Vector, lift
from enfilade.maths.tape import Tape, record
from enfilade.maths.values import visitor
from enfilade.scene import checks
from enfilade.scene.lights import is_same_point


@dataclass(frozen=True, eq=False)
class Camera:
    """Where the picture is taken from. `fov` is the vertical field of view in degrees.

    Without a `position` the camera frames the whole scene; without a `target` it looks at the
    scene's centre. An `orthographic` camera shows `height` metres from bottom to top, or else as
    much as the perspective one would at the target. The default backdrop and lights follow `up`.

    In the tracers, a lens `aperture` metres wide blurs what is not `focus` metres ahead, which by
    default is as far as the target.
    """

    position: Vector | None = None
    target: Vector | None = None
    fov: Scalar = 50.0
    up: Vector = (0.0, 1.0, 0.0)
    _: KW_ONLY
    orthographic: bool = False
    height: Scalar | None = None
    aperture: Scalar = 0.0
    focus: Scalar | None = None

    def __post_init__(self) -> None:
        checks.validate(
            self,
            position=checks.optional(checks.point),
            target=checks.optional(checks.point),
            fov=checks.Numbers("between 0 and 180 degrees", low=0, high=180, open_ended=True),
            up=checks.direction,
            orthographic=checks.flag,
            height=checks.optional(checks.length),
            aperture=checks.not_negative,
            focus=checks.optional(checks.length),
        )
        if is_same_point(self.position, self.target):
            raise SceneError(f"Camera sits on its target, {self.target}. Move one of them.")
        if self.height is not None and not self.orthographic:
            raise SceneError("Only an orthographic Camera has a height. Add orthographic=True.")
        if any(visitor.inputs <= value.inputs for value in self.expressions()):
            raise SceneError("Camera cannot depend on `visitor`, which is where the camera is.")

    @property
    def has_lens(self) -> bool:
        return isinstance(self.aperture, Expr) or self.aperture > 0

    def expressions(self) -> list[Expr]:
        view = self.position, self.target, self.up, self.fov, self.height
        lens = self.aperture, self.focus
        return [lift(0.0 if value is None else value) for value in (*view, *lens)]

    def tape(self) -> Tape:
        """Computes the arguments of `Pose.of`."""
        position, target, up, *lens = self.expressions()
        return record([position, target, up, maths.vec4(*lens), lift(self.orthographic)])


def level_frame(up: Array) -> Array:
    """The smallest rotation that turns +y to `up`, by Rodrigues's formula."""
    x, y, z = unit(up)
    if y < 1e-9 - 1:
        return np.diag([-1.0, -1, 1])
    cross = np.array([(0, x, 0), (-x, 0, -z), (0, z, 0)])
    return np.eye(3) + cross + cross @ cross / (1 + y)


@dataclass(frozen=True, eq=False)
class Pose:
    """A camera with every expression worked out. It is portable Python, which pages run too."""

    position: Array
    target: Array
    up: Array
    fov: float
    height: float | None = None  # of an orthographic view; None for perspective
    space: int = 0  # which of a portal graph's spaces it is in
    aperture: float = 0.0
    focus: float = 0.0  # 0 is at the target
    scale: float = 1.0  # by which unequal portals have enlarged it
    setback: float = 0.0  # how far behind it an orthographic view begins; see `setbacks`

    @staticmethod
    def of(position: Array, target: Array, up: Array, lens: Array, orthographic: Array) -> "Pose":
        fov, height, aperture, focus = lens.tolist()
        distance = float(length(target - position))
        _check_view(position, target, distance, fov)
        height = height or 2 * distance * float(np.tan(np.radians(fov) / 2))
        shown = height if orthographic[0] else None
        return Pose(position, target, up, fov, shown, aperture=aperture, focus=focus)

    @property
    def distance(self) -> float:
        return float(length(self.target - self.position))

    @property
    def tan_half_fov(self) -> float:
        return float(np.tan(np.radians(self.fov) / 2))

    def shifted(self, step: Array) -> "Pose":
        return replace(self, position=self.position + step, target=self.target + step)

    def carried(self, matrix: Array, space: int) -> "Pose":
        """The pose in another space, to which a matrix turns, scales and moves this one."""
        position, target = transformed(matrix, np.array([self.position, self.target]))
        growth = float(length(matrix[:3, 0]))
        height = self.height and self.height * growth
        up = unit(matrix[:3, :3] @ self.axes()[1])
        lengths = (growth * each for each in (self.aperture, self.focus, self.scale, self.setback))
        return Pose(position, target, up, self.fov, height, space, *lengths)

    def axes(self) -> tuple[Array, Array, Array]:
        """The camera's orthonormal basis: unit vectors to the right, upwards and forwards."""
        forward = unit(self.target - self.position)
        right = np.cross(forward, unit(self.up))
        if length(right) < 1e-9:  # looking along `up`: as if one had tilted one's head to it
            right = np.eye(3)[0 if abs(forward[0]) < 0.9 else 2]
            right = right - forward * (right @ forward)
        right = unit(right)
        return right, np.cross(right, forward), forward


def _check_view(position: Array, target: Array, distance: float, fov: float) -> None:
    if not 0 < distance < np.inf:
        raise SceneError(
            f"The camera at {position.tolist()} cannot look at {target.tolist()}. "
            "Keep its position and its target finite and apart."
        )
    if not 0 < fov < 180:
        raise SceneError(f"Camera fov must stay between 0 and 180 degrees, got {fov:g}.")
