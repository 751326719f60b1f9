"""The eyes that a scene's billboards face: one while it is framed, and one while it is drawn."""

from dataclasses import dataclass

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.extract.default_lights import default_sky
from enfilade.maths.expression import Expr, lift, with_inputs
from enfilade.maths.tape import evaluate
from enfilade.maths.values import visitor
from enfilade.scene import motion
from enfilade.scene.camera import Camera, level_frame
from enfilade.scene.environment import SEEN
from enfilade.scene.eye import THREE_QUARTERS, Backdrop, Eye
from enfilade.scene.materials import SURFACE, Emissive, Glass, Mirror
from enfilade.scene.nodes import Group, Object, leaves
from enfilade.scene.scene import DIRECTION, Scene
from enfilade.scene.shapes import Plane

LUMINANCE = (0.2126, 0.7152, 0.0722)
_WIDEST, _WHILE_STEERING = np.cos(np.radians([45, 18]))


@dataclass(frozen=True, eq=False, init=False)
class Surroundings(Group):
    """It shows nothing, but says what colour the walls of its scene look."""

    color: Expr

    def __init__(self, color: Expr) -> None:
        super().__init__()
        self.__dict__.update(color=color)


def framing_eye(camera: Camera) -> Eye:
    up = _at_start(lift(camera.up))
    return Eye.distant(level_frame(up) @ THREE_QUARTERS, maths.normalize(up))


def camera_eye(scene: Scene, camera: Camera, aspect: float) -> Eye:
    """The camera must have been framed."""
    position, target, up, fov, *_ = camera.expressions()
    # Where the camera stands, all its picture is in sight. Elsewhere that is only a guess.
    slope = maths.tan(maths.radians(fov) / 2) * float(np.hypot(1, aspect))
    to_corner = maths.clamp(1 / maths.sqrt(1 + slope**2), _WIDEST, _WHILE_STEERING)
    strayed = maths.distance(visitor, position) / maths.distance(target, position)
    cone = maths.mix(to_corner, _WHILE_STEERING, maths.smoothstep(0, 0.25, strayed))
    backdrop = None
    if (far := _seen_behind(scene, up)) is not None:
        ahead = with_inputs(far, {DIRECTION.data.name: maths.normalize(target - position)})
        color = with_inputs(far, {DIRECTION.data.name: -SURFACE.view})
        backdrop = Backdrop(color, float(_at_start(ahead) @ LUMINANCE))
    return Eye(visitor, maths.normalize(up), target, cone, camera.orthographic, backdrop=backdrop)


def _seen_behind(scene: Scene, up: Expr) -> Expr | None:
    """A colour of the direction; or None for a panorama, and for a scene that has its own walls."""
    found = [leaf for leaf, _ in leaves(scene.nodes, eye=None)]
    objects = [leaf for leaf in found if isinstance(leaf, Object)]
    if walls := [node for node in scene.nodes if isinstance(node, Surroundings)]:
        return walls[0].color
    if floors := [each for each in objects if isinstance(each.shape, Plane)]:
        paint = getattr(floors[0].material, "color", None)
        if isinstance(paint, float | tuple) and not isinstance(floors[0].material, Mirror | Glass):
            return maths.vec3(paint)
    far = scene.background if scene.backdrop is None else scene.backdrop
    if scene.fog:
        far = scene.fog.color
    if far is not None:
        return None if SEEN.inputs <= lift(far).inputs else maths.vec3(far)
    is_lit = len(objects) < len(found) or any(isinstance(o.material, Emissive) for o in objects)
    has_sky = not is_lit and (scene.ambient is None or scene.is_bounced)
    return default_sky(DIRECTION, up=up) if has_sky else None


def _at_start(value: Expr) -> Array:
    return evaluate(value, motion.values_at([value]))
