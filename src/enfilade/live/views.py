"""Views: the ways in which passes look at the scene. `wgsl/view.wgsl` reads them.

A view's matrix gives a point's place on the screen. Its depth is the distance from a *clip plane*,
and what lies behind that plane is not drawn. For a camera that is the near plane. For a mirror it
is the mirror itself, and for a portal its exit, which is Eric Lengyel's oblique near plane (2005).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length
from enfilade.gpu.descriptors import Buffer, Slice
from enfilade.live.program import Program
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Scalar, Value, lift
from enfilade.maths.operations import MATRIX, to_components
from enfilade.maths.table import Layout
from enfilade.maths.values import symbol
from enfilade.scene.camera import Pose
from enfilade.spaces.portal_links import PortalLink

ROWS_PER_VIEW = 16  # 256 bytes, the step at which a uniform buffer can be bound
_INSIDE_FAR = 1 - 2e-6  # keeps rounding from pushing the horizon out of the range of depths

# The player supplies the camera as inputs, laid out as a view.
CAMERA_INPUTS = {"@clip_from_render": MATRIX, "@clip_plane": 4, "@eye": 4, "@depth_scale": 1}
EXIT = "@exit"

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
    lens: Value = (0.0, 0.0, 0.0, 0.0)

    def cells(self) -> tuple[Expr, ...]:
        return self.clip_from_render, self.clip_plane, self.eye, lift(self.lens)

    def add_to(self, table: Layout, layer: int = 0, *, is_reflection: bool = True) -> int:
        table.align(ROWS_PER_VIEW)
        row = table.add(*self.cells(), maths.vec4(layer, is_reflection, 0, 0))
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
    clip_plane = (forward - maths.vec4(0, 0, 0, near)) * _INSIDE_FAR
    return Viewpoint(
        _from_rows(right / tan_half, up / tan_half, forward), clip_plane, maths.vec4(eye, 1)
    )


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


@dataclass(frozen=True, eq=False)
class Lens:
    """A camera's view of one space, in its render space."""

    matrix: Array  # its rows give x, y, the distance from the clip plane, and w
    eye: Array
    depth_scale: float
    exit: Array  # the plane of the portal that it looks out of, over its thickness; or zeros
    limits: tuple[Array, ...]  # the planes behind which nothing is seen

    def inputs(self) -> dict[str, Any]:
        numbers = (to_components(self.matrix), self.matrix[2], self.eye, self.depth_scale)
        return dict(zip(CAMERA_INPUTS, numbers, strict=True)) | {EXIT: self.exit}

    def pulled(self, points: Array, share: float) -> Array:
        """Homogeneous points, brought nearer by a share of their distance."""
        if self.eye[3]:
            return points + share * (self.eye - points)
        depths = points @ self.matrix[2] / -(self.eye @ self.matrix[2])
        return points + share * np.outer(depths, self.eye)


def lens_for(
    pose: Pose,
    program: Program,
    aspect: float,
    crop: Array,
    link: PortalLink | None,
    near_limit: float = np.inf,
) -> Lens:
    """`crop` is a 4×4 matrix that picks a part of the picture; `link` is what it looks through.

    The near plane is at most `near_limit` metres away.
    """
    frame = program.frame
    eye = frame.inward(pose.position)
    near = min(program.near * pose.scale, min(pose.distance / 20, near_limit) / frame.unit)
    right, up, forward = (np.append(axis, -axis @ eye) for axis in pose.axes())
    if pose.height is None:
        half = pose.tan_half_fov
        w, viewer = forward, np.append(eye, 1)
        clip_plane = (forward - (0, 0, 0, near)) * _INSIDE_FAR
        limits = []
        # Depth may not pass w, even along the longest ray: the one through the picture's corner.
        depth_scale = 0.99 / np.sqrt(1 + half**2 * (1 + aspect**2))
    else:  # orthographic
        half = pose.height / 2 / frame.unit
        w, viewer = np.eye(4)[3], np.append(-forward[:3], 0)
        setback = pose.setback / frame.unit
        far = program.far * max(pose.scale, 1) + setback + float(length(eye))
        forward[3] += setback
        clip_plane = forward / far
        limits = [forward]
        depth_scale = 1 / far

    exit = np.zeros(4)
    if link:
        center, normal = frame.inward(link.exit[:3, 3]), link.exit[:3, 2]
        plane = np.append(normal, -normal @ center)
        thickness = 1e-4 * link.half[1] * link.growth / frame.unit + 2e-6 * np.abs(center).max()
        thickness += program.rounding
        exit = plane / thickness
        limits.append(exit - (0, 0, 0, 1))
        # From an eye on the exit's plane, an oblique near plane gives a whole ray one depth. But
        # then there is nothing between the two for it to hide.
        if pose.height is not None or plane @ viewer < -near / 2:
            clip_plane = plane * depth_scale
    matrix = crop @ np.array([right / (half * aspect), up / half, clip_plane, w])
    return Lens(matrix, viewer, float(depth_scale), exit, tuple(limits))
