"""The views from which passes look at the scene: those of shadow maps, probes and flat mirrors.

Each is a few expressions, which go into the animated table, and which `wgsl/view.wgsl` reads. A
view's matrix gives a point's place on the screen. Its depth is the distance from a *clip plane*,
behind which nothing is drawn: the near plane, or for a mirror the mirror itself, as an oblique near
plane. The camera's own view is worked out on the host, in `spaces/projection.py`.
"""

from dataclasses import dataclass

import numpy as np

from enfilade import maths
from enfilade.gpu.descriptors import Buffer, Slice
from enfilade.live.program import CROP, INTERACTIVE, SNAPSHOTS
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Scalar, Value, lift
from enfilade.maths.operations import MATRIX
from enfilade.maths.table import Layout
from enfilade.maths.values import symbol
from enfilade.spaces.projection import INSIDE_FAR

ROWS_PER_VIEW = 16  # 256 bytes, the step at which a uniform buffer can be bound

# The player supplies the camera as inputs, laid out as a view.
CAMERA_INPUTS = {"@clip_from_render": MATRIX, "@clip_plane": 4, "@eye": 4, "@depth_scale": 1}
# They go on as a `View` does, so they serve as the camera's.
VIEW_INPUTS = CAMERA_INPUTS | {"@is_reflection": 2, "@exit": 4, "@insets": 4}
VIEW_INPUTS |= {CROP: 4, INTERACTIVE: 1, SNAPSHOTS: 1}

# Right, up and forward for each face of a cube map, in WebGPU's order: +x, −x, +y, −y, +z, −z.
_X, _Y, _Z = np.eye(3)
CUBE_FACES = (
    (-_Z, _Y, _X),
    (_Z, _Y, -_X),
    (_X, -_Z, _Y),
    (_X, _Z, -_Y),
    (_X, _Y, _Z),
    (-_X, _Y, -_Z),
)


@dataclass(frozen=True, eq=False)
class Viewpoint:
    clip_from_render: Expr
    clip_plane: Expr
    eye: Expr  # a point (w = 1), or for parallel rays the direction towards the viewer (w = 0)
    scale: Value = (0.0, 0.0, 0.0, 0.0)  # of a shadow map: see shadow_map_scale.wgsl

    def cells(self) -> tuple[Expr, ...]:
        return self.clip_from_render, self.clip_plane, self.eye, lift(self.scale)

    def add_to(self, table: Layout, layer: int | None = None, radius: float = 0) -> int:
        """It is a shadow map's if it has a `layer`, and otherwise a mirror's or a probe's."""
        row = table.add(*self.cells(), maths.vec4(layer or 0, layer is None, radius, 0))
        table.align(ROWS_PER_VIEW)
        return row


def bound(buffer: Buffer, row: int, count: int = 1) -> Slice:
    """The views that start at a row of a buffer, as something to bind."""
    return Slice(buffer, 16 * row, 16 * ROWS_PER_VIEW * count)


def _plane(normal: Value, point: Value) -> Expr:
    return maths.vec4(normal, -maths.dot(normal, point))


def _from_rows(x: Expr, y: Expr, w: Expr) -> Expr:
    return matrices.from_columns(*(maths.vec4(x[i], y[i], 0, w[i]) for i in range(4)))


def axes_along(forward: Expr) -> tuple[Expr, Expr, Expr]:
    helper = maths.where(abs(forward.y) > 0.99, _Z, _Y)
    right = maths.normalize(maths.cross(forward, helper))
    return right, maths.cross(right, forward), forward


def perspective(eye: Expr, axes: tuple[Value, ...], tan_half: Scalar, near: Scalar) -> Viewpoint:
    right, up, forward = (_plane(axis, eye) for axis in axes)
    clip_plane = (forward - maths.vec4(0, 0, 0, near)) * INSIDE_FAR
    clip_from_render = _from_rows(right / tan_half, up / tan_half, forward)
    return Viewpoint(clip_from_render, clip_plane, maths.vec4(eye, 1))


def parallel(
    center: Expr, axes: tuple[Expr, ...], half: Scalar, start: Expr, depth: float
) -> Viewpoint:
    """A square beam round `center`, whose depth runs from the point `start` on."""
    right, up = (_plane(axis, center) / half for axis in axes[:2])
    clip_from_render = _from_rows(right, up, lift((0, 0, 0, 1)))
    return Viewpoint(clip_from_render, _plane(axes[2], start) / depth, maths.vec4(-axes[2], 0))


def mirrored(normal: Expr, point: Expr, half_thickness: Expr, margin: float) -> Viewpoint:
    """The camera's view in whichever face of a slab it can see."""
    clip_from_render, _, eye, depth_scale = (symbol(*entry) for entry in CAMERA_INPUTS.items())
    normal = maths.where(maths.dot(_plane(normal, point), eye) < 0, -normal, normal)
    plane = _plane(normal, point + half_thickness * normal)
    # Each point goes to itself minus twice its height above the plane.
    flip = matrices.from_columns(
        *(axis - 2 * plane[i] * maths.vec4(normal, 0) for i, axis in enumerate(np.eye(4)))
    )
    mirrored_eye = eye - 2 * maths.dot(plane, eye) * maths.vec4(normal, 0)
    clip_plane = (plane - (0, 0, 0, margin)) * depth_scale
    return Viewpoint(matrices.compose(clip_from_render, flip), clip_plane, mirrored_eye)
