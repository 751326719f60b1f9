"""A scene made ready for a renderer: flattened, framed, lit, and brought near the origin.

GPUs compute in float32, which has seven digits. So renderers work in *render space*: the scene
moved and scaled, in float64, so that what the camera looks at is near the origin and of moderate
size. For most scenes the two spaces are the same.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length, power_of_two
from enfilade.errors import SceneError
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.maths.operations import to_matrices
from enfilade.maths.tape import evaluate
from enfilade.scene import studio
from enfilade.scene.camera import Pose
from enfilade.scene.framing import DEFAULT_CAMERA, framed
from enfilade.scene.lights import Light
from enfilade.scene.materials import Emissive
from enfilade.scene.mesh import MOST_TRIANGLES, Mesh
from enfilade.scene.nodes import FAR, Object, leaves
from enfilade.scene.scene import DIRECTION, Scene, slider_values
from enfilade.scene.shapes import Plane

MOST_LAMPS = 512


@dataclass(frozen=True, eq=False)
class Frame:
    """A shift and a scale: `outer = origin + unit × inner`."""

    origin: Array
    unit: float

    @staticmethod
    def around(center: Array, size: float) -> "Frame":
        """A frame for something of this size, changing only what float32 needs changed."""
        unit = 1.0 if 1 / FAR < size < FAR else power_of_two(size)
        return Frame(center if length(center) > 16 * size else np.zeros(3), unit)

    @staticmethod
    def of(mesh: Mesh) -> "Frame":
        return Frame.around(mesh.box.mean(axis=0), float(np.ptp(mesh.box, axis=0).max()))

    def inward(self, points: Any) -> Any:
        return (points - self.origin) / self.unit

    @cached_property
    def outer_from_inner(self) -> Expr:
        if self.unit == 1 and not self.origin.any():
            return matrices.IDENTITY
        return matrices.placement(self.origin, 0, self.unit)

    @cached_property
    def inner_from_outer(self) -> Expr:
        if self.outer_from_inner is matrices.IDENTITY:
            return matrices.IDENTITY
        return matrices.placement(-self.origin / self.unit, 0, 1 / self.unit)


@dataclass(frozen=True, eq=False)
class Item:
    """One use of an object. *Mesh space* is its shape at unit size, inside `frame`."""

    object: Object
    frame: Frame
    local_from_mesh: Expr
    render_from_mesh: Expr

    @property
    def is_plane(self) -> bool:
        return isinstance(self.object.shape, Plane)


class Stage:
    def __init__(self, scene: Scene, aspect: float) -> None:
        self.display, self.sliders = scene.display, scene.sliders
        defaults = slider_values(scene.sliders, {})
        placed = list(leaves(scene.nodes))
        objects = [(leaf, matrix) for leaf, matrix in placed if isinstance(leaf, Object)]
        self.camera = framed(scene.camera or DEFAULT_CAMERA, objects, aspect, defaults).tape()

        self.start, pose = self.moment(0.0, {})
        self.frame = Frame.around(pose.target, pose.distance)
        self.reach = pose.distance / self.frame.unit  # the scale of the view, in render space
        self.eye, self.target = self.frame.inward(pose.position), self.frame.inward(pose.target)
        if self.frame.inner_from_outer is not matrices.IDENTITY:
            placed = list(leaves(scene.nodes, self.frame.inner_from_outer))

        self._mesh_frames: dict[Mesh, Frame] = {}
        self.items = [self._item(leaf, to) for leaf, to in placed if isinstance(leaf, Object)]
        self.lamps = [(leaf, to) for leaf, to in placed if isinstance(leaf, Light)]
        if (count := sum(len(mesh.faces) for mesh in self._mesh_frames)) > MOST_TRIANGLES:
            raise SceneError(
                f"A scene's meshes can have {MOST_TRIANGLES:,} triangles, got {count:,}."
            )
        if len(self.lamps) > MOST_LAMPS:
            raise SceneError(f"A scene can have {MOST_LAMPS} lamps, got {len(self.lamps):,}.")

        ambient, background = scene.ambient, scene.background
        glows = any(isinstance(thing.material, Emissive) for thing, _ in objects)
        if not (self.lamps or glows) and ambient is None and background is None:
            self.lamps = [(sun, matrices.IDENTITY) for sun in studio.studio_lights(pose.axes()[2])]
            ambient, background = studio.AMBIENT, studio.backdrop(DIRECTION)
        self.ambient, self.background = (
            maths.vec3(0 if value is None else value)  # type: ignore[arg-type]
            for value in (ambient, background)
        )

    def moment(self, time: float, changes: Mapping[str, float]) -> tuple[dict[str, Any], Pose]:
        """The value of every input at a time, and the camera's pose."""
        inputs: dict[str, Any] = {**slider_values(self.sliders, changes), "time": time}
        pose = Pose.of(*self.camera.run(inputs))
        return inputs | {"visitor": pose.position}, pose

    def _item(self, thing: Object, render_from_local: Expr) -> Item:
        if isinstance(thing.shape, Plane):
            frame = self._plane_frame(render_from_local)
        else:
            mesh = thing.shape.mesh
            frame = self._mesh_frames.get(mesh) or self._mesh_frames.setdefault(
                mesh, Frame.of(mesh)
            )
        local_from_mesh = matrices.compose(thing.local_from_mesh, frame.outer_from_inner)
        return Item(
            thing, frame, local_from_mesh, matrices.compose(render_from_local, local_from_mesh)
        )

    def _plane_frame(self, render_from_local: Expr) -> Frame:
        """A plane is measured from under the camera's target, in units near the view's size."""
        matrix = np.nan_to_num(to_matrices(evaluate(render_from_local, self.start)))
        inverse = np.linalg.pinv(matrix[:3, :3])
        under = inverse @ (self.target - matrix[:3, 3]) * (1, 0, 1)
        return Frame(under, power_of_two(self.reach * float(np.abs(inverse[[0, 2]]).max())))


def checked_finite(numbers: Array, values: Mapping[str, Any]) -> Array:
    """Numbers that were worked out from a scene's expressions, unless any is infinite or NaN."""
    if not (np.abs(numbers) < 1e37).all():
        raise SceneError(
            f"At time {values['time']:g} a position, size or light is not finite. Look for a "
            "division by zero, or the root or logarithm of a negative number."
        )
    return numbers
