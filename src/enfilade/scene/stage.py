"""A scene made ready for a renderer: flattened, framed, lit, and brought near the origin.

GPUs compute in float32, which has seven digits. So renderers work in *render space*: the scene
moved and scaled, in float64, so that what the camera looks at is near the origin and of moderate
size. For most scenes the two spaces are the same.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths import matrices
from enfilade.scene import studio
from enfilade.scene.camera import Pose
from enfilade.scene.framing import DEFAULT_CAMERA, framed
from enfilade.scene.items import Frame, Itemiser
from enfilade.scene.lights import Light
from enfilade.scene.materials import Emissive
from enfilade.scene.mesh import MOST_TRIANGLES
from enfilade.scene.motion import slider_values
from enfilade.scene.nodes import Object, leaves
from enfilade.scene.scene import DIRECTION, Scene

MOST_LAMPS = 512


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

        itemiser = Itemiser(self.start, self.target, self.reach)
        things = ((leaf, to) for leaf, to in placed if isinstance(leaf, Object))
        self.items = [item for thing, to in things for item in itemiser.items(thing, to)]
        self.lamps = [(leaf, to) for leaf, to in placed if isinstance(leaf, Light)]
        if (
            count := sum(len(solid.mesh.faces) for solid in itemiser.solids.values())
        ) > MOST_TRIANGLES:
            raise SceneError(
                f"A scene's meshes can have {MOST_TRIANGLES:,} triangles, got {count:,}."
            )
        if len(self.lamps) > MOST_LAMPS:
            raise SceneError(f"A scene can have {MOST_LAMPS} lamps, got {len(self.lamps):,}.")

        ambient, background = scene.ambient, scene.background
        glows = any(isinstance(paint, Emissive) for item in self.items for paint in item.materials)
        if not (self.lamps or glows) and ambient is None and background is None:
            self.lamps = [(sun, matrices.IDENTITY) for sun in studio.studio_lights(pose.axes()[2])]
            ambient, background = studio.AMBIENT, studio.backdrop(DIRECTION)
        elif not (self.lamps or glows) and ambient is None:
            # The background is the only light, so ambient light stands in for it: most from above.
            ambient = maths.vec3(0 if background is None else background) * (
                0.7 + 0.3 * DIRECTION.y
            )
        self.ambient, self.background = (
            maths.vec3(0 if value is None else value) for value in (ambient, background)
        )

    def moment(self, time: float, changes: Mapping[str, float]) -> tuple[dict[str, Any], Pose]:
        """The value of every input at a time, and the camera's pose."""
        inputs: dict[str, Any] = {**slider_values(self.sliders, changes), "time": time}
        pose = Pose.of(*self.camera.run(inputs))
        return inputs | {"visitor": pose.position}, pose


def checked_finite(numbers: Array, values: Mapping[str, Any]) -> Array:
    """Numbers that were worked out from a scene's expressions, unless any is infinite or NaN."""
    if not (np.abs(numbers) < 1e37).all():
        raise SceneError(
            f"At time {values['time']:g} a position, size or light is not finite. Look for a "
            "division by zero, or the root or logarithm of a negative number."
        )
    return numbers
