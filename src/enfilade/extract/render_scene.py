"""A scene made ready for a renderer: flattened, framed, lit, and brought near the origin.

GPUs compute in float32, which has seven digits. So renderers work in *render space*: the scene
moved and scaled, in float64, so that what the camera looks at is near the origin and of moderate
size. For most scenes the two spaces are the same.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, unit
from enfilade.caching import cached_property
from enfilade.errors import SceneError
from enfilade.extract.baked_light import BakedLight
from enfilade.extract.default_lights import AMBIENT, default_sky, three_point_lights
from enfilade.extract.eyes import camera_eye, framing_eye
from enfilade.extract.framing import DEFAULT_CAMERA, framed
from enfilade.extract.setbacks import Occluders
from enfilade.geometry.items import Frame, RenderItem
from enfilade.geometry.kind import FirstView
from enfilade.geometry.kinds import items_of
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, with_inputs
from enfilade.maths.operations import to_matrices
from enfilade.scene.camera import Pose
from enfilade.scene.environment import BLURRED, SEEN
from enfilade.scene.lights import Light
from enfilade.scene.materials import Emissive, ShadowCatcher
from enfilade.scene.mesh import MAX_TRIANGLES
from enfilade.scene.model import Model
from enfilade.scene.motion import setting_values
from enfilade.scene.nodes import Group, Node, Object, has_billboards, leaves
from enfilade.scene.scene import DIRECTION, Scene
from enfilade.scene.sky_lamps import SkyLamp
from enfilade.sdf.parts import Part

MAX_LAMPS = 512
_Y = np.array([0.0, 1, 0])


class RenderScene:
    """One space. `subject` is what a camera that has no position frames, if not everything.

    `has_lens` says that a camera with an aperture may come in through a portal.
    """

    def __init__(
        self,
        scene: Scene,
        aspect: float,
        *,
        has_openings: bool = False,
        has_lens: bool = False,
        is_physical: bool = False,
        subject: Sequence[Node | Light] | None = None,
    ) -> None:
        self.scene, self.settings, self.sliders = scene, scene.settings, scene.sliders
        self.has_openings = has_openings
        defaults = setting_values(scene.settings, {})
        camera = scene.camera or DEFAULT_CAMERA
        eye = framing_eye(camera)
        placed = list(leaves(scene.nodes, eye=eye))
        shown = placed if subject is None else leaves(subject, eye=eye)
        objects = [(leaf, matrix) for leaf, matrix in shown if isinstance(leaf, Object)]
        camera = framed(camera, objects, aspect, defaults)
        self.camera, self.has_lens = camera.tape(), has_lens or camera.has_lens
        self.camera_position = camera.expressions()[0]

        pose = self.pose(defaults | {"time": 0.0})
        self.start: dict[str, Any] = defaults | {"time": 0.0, "visitor": pose.position}
        self.frame = Frame.around(pose.target, pose.distance)
        self.view_scale = pose.distance / self.frame.unit  # the scale of the view, in render space
        self.eye, self.target = self.frame.inward(pose.position), self.frame.inward(pose.target)
        if has_billboards(scene.nodes):
            eye = camera_eye(scene, camera, aspect)
        if eye.is_watching or self.frame.inner_from_outer is not matrices.IDENTITY:
            placed = list(leaves(scene.nodes, self.frame.inner_from_outer, eye))

        view = FirstView(self.start, self.target, self.view_scale)
        things = ((leaf, to) for leaf, to in placed if isinstance(leaf, Object))
        self.items = [item for thing, to in things for item in items_of(thing, to, view)]
        self.lamps = [(leaf, to) for leaf, to in placed if isinstance(leaf, Light)]
        meshes = {item.original.render_mesh for item in self.items}
        if (n := sum(len(shared.mesh.faces) for shared in meshes if shared)) > MAX_TRIANGLES:
            raise SceneError(f"A scene's meshes can have {MAX_TRIANGLES:,} triangles, got {n:,}.")
        if len(self.lamps) > MAX_LAMPS:
            raise SceneError(f"A scene can have {MAX_LAMPS} lamps, got {len(self.lamps):,}.")

        # `bake/` gives a scene that `is_bounced` its light, of which some emitters' is a part.
        is_under_panorama = scene.environment is not None and scene.ambient is None
        self.is_bounced = scene.is_bounced or (is_under_panorama and _things_in(scene.nodes) > 1)
        self.baked_light: Callable[[], BakedLight] | None = None
        self.baked_emitters: frozenset[RenderItem] = frozenset()
        self.baked_lamps: list[tuple[Light, Expr]] = []  # which only the baker has among `lamps`
        self.moving_balls: list[Expr] = []  # centres and radii, of what shades a lightmap

        ambient, background = None if scene.is_bounced else scene.ambient, scene.background
        paints = (paint for item in self.items for paint in item.materials)
        is_lit = bool(self.lamps) or any(isinstance(paint, Emissive) for paint in paints)
        # A plan view's `up` lies along the floor, which must still be lit from above.
        above = _Y if any(map(_is_level_floor, self.items)) else unit(pose.up)
        if not is_lit and ambient is None and background is None:
            has_sky_light = is_physical or scene.is_bounced
            suns = three_point_lights(pose.axes()[2], has_sky_light, above)
            self.lamps = [(sun, matrices.IDENTITY) for sun in suns]
            ambient, background = AMBIENT, default_sky(DIRECTION, has_sky_light, camera.up)
        elif scene.environment and ambient is None:
            ambient = scene.environment.ambient_without_lamps(DIRECTION)
        elif ambient is None and (scene.is_bounced or not is_lit):
            # The background is the only light, so ambient light stands in for it: most from above.
            sky = maths.vec3(0 if background is None else background)
            ambient = sky * (0.7 + 0.3 * maths.dot(DIRECTION, above))
        self.ambient = maths.vec3(0 if ambient is None else ambient)
        # What reflections show, and what the camera sees. They differ if there is a backdrop.
        self.reflected_background = far = maths.vec3(0 if background is None else background)
        self.background = far if scene.backdrop is None else maths.vec3(scene.backdrop)
        # What lights the scene from afar in the path tracer: `ambient`, if nothing else would.
        is_dark = far.is_constant and not far.data.any()
        self.sky_light = self.ambient if is_dark and not is_lit else far
        self.environment, self.fog = scene.environment, scene.fog

        # A panorama's bright parts are lamps, and only a sharp reflection shows them as well.
        self.sharp_background = far
        self.sky_lamps: tuple[SkyLamp, ...] = ()
        if scene.environment and not is_physical and scene.environment.has_bright_parts:
            self.sky_lamps = scene.environment.lamps
            self.lamps += [(lamp, matrices.IDENTITY) for lamp in self.sky_lamps]
            self.reflected_background = with_inputs(far, {SEEN.data.name: BLURRED})
        if scene.fog:  # which hides all that is endlessly far away
            fog = maths.vec3(scene.fog.color)
            self.background = self.reflected_background = self.sharp_background = fog

    @property
    def parts(self) -> list[Part]:
        return list({item.part: None for item in self.items if item.part})

    @cached_property
    def occluders(self) -> Occluders:
        return Occluders.of(self.items, self.frame, self.start)

    def pose(self, values: Mapping[str, Any]) -> Pose:
        return Pose.of(*self.camera.run_with_infinities(values))


def _things_in(nodes: Sequence[Node | Light]) -> int:
    """That could hide the sky from each other. A model is one, and has its own map of occlusion."""
    count = 0
    for node in nodes:
        if isinstance(node, Group):
            count += 1 if isinstance(node, Model) else _things_in(node.nodes)
        elif isinstance(node, Object):
            count += not isinstance(node.material, ShadowCatcher)
    return count


def _is_level_floor(item: RenderItem) -> bool:
    matrix = item.render_from_mesh
    if not (item.is_plane and matrix.is_constant):
        return False
    return bool(np.allclose(unit(to_matrices(matrix.data)[:3, 1]), _Y))


def checked_finite(numbers: Array, values: Mapping[str, Any]) -> Array:
    """Numbers that were worked out from a scene's expressions, unless any is infinite or NaN."""
    if not (np.abs(numbers) < 1e37).all():
        raise SceneError(
            f"At time {values['time']:g} a position, size or light is not finite. Look for a "
            "division by zero, or the root or logarithm of a negative number."
        )
    return numbers
