"""Three-point lighting for a scene with no lights, and a photographer's studio for a lone model.

`studio` takes a model and gives a scene, in which it stands upright on a floor before a backdrop.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, unit
from enfilade.extract.framing import FILL
from enfilade.maths.expression import Expr, Vector
from enfilade.scene import checks
from enfilade.scene.camera import Camera, level_frame
from enfilade.scene.lights import PointLight, SunLight
from enfilade.scene.materials import Emissive, Phong, SurfacePoint
from enfilade.scene.nodes import Bounds, Group, Node, Object, leaves
from enfilade.scene.scene import Scene
from enfilade.scene.shapes import Plane

AMBIENT = (0.17, 0.18, 0.21)
_HORIZON = (0.17, 0.21, 0.28)
_FLOOR = (0.46, 0.48, 0.52)
_Y = np.array([0.0, 1, 0])


def backdrop(direction: Expr, is_physical: bool = False, up: Vector = _Y) -> Expr:
    """A grey-blue cyclorama, bright overhead so that metals have something to reflect."""
    overhead = (0.66, 0.66, 0.7) if is_physical else (1.15, 1.15, 1.2)
    height = maths.dot(direction, maths.normalize(up))
    above = maths.mix(_HORIZON, overhead, maths.smoothstep(0.1, 0.9, height))
    return maths.mix(above, _FLOOR, maths.smoothstep(0.0, 0.8, -height))


def studio_lights(forward: Array, is_physical: bool = False, up: Array = _Y) -> list[SunLight]:
    """Key, fill and rim lights for a view along `forward`. Suns suit a scene of any size.

    In the path tracer the backdrop gives most of the light, and only a dimmer key is needed.
    """
    # The directions are worked out with y up, and then turned.
    basis = level_frame(up)
    forward = forward @ basis
    level = forward * (1, 0, 1)
    ahead = unit(level) if np.abs(level).max() > 1e-6 else np.array([0.0, 0, -1])
    is_from_below = forward[1] > 0.7  # and so must be lit from below
    down = np.array([0.0, 1.0 if is_from_below else -1.0, 0])
    right, down, ahead = np.array([np.cross(ahead, _Y), down, ahead]) @ basis.T
    key = SunLight(0.95 * right + 1.15 * down + 0.5 * ahead, (1, 0.96, 0.9), 0.95, spread=12)
    if is_physical:
        return [replace(key, intensity=0.62)]
    return [
        key,
        SunLight(-0.9 * right + 0.1 * down + 0.7 * ahead, (0.85, 0.92, 1), 0.2, shadows=False),
        SunLight(-0.6 * right + 0.45 * down - ahead, 1, 0.4, shadows=False),
    ]


@dataclass(frozen=True, eq=False, init=False)
class Studio(Scene):
    """A scene whose lamps partly stand in for bounced light, and its twin for the path tracer."""

    physical: Scene
    cutout: Scene  # that twin without its floor, for a transparent background

    def __init__(self, scene: Scene, physical: Scene, cutout: Scene) -> None:
        self.__dict__.update(vars(scene), physical=physical, cutout=cutout)


def studio(model: Node, up: str = "auto") -> Scene:
    """A model on a floor, lit and framed: what the command line shows for a model file.

    `up` is the model's upward axis, "y" or "z". With "auto" it is y, unless the model plainly
    stands on the plane z = 0. A room with its own light, like the Cornell box, is looked into.
    """
    model = upright(checks.instance(Node, "an Object or a Group")(model, "The model"), up)
    box = model.bounds
    if _is_lit_room(model, box):
        # The room's own lamp would bounce about; these stand in for that.
        fill = SunLight((0.25, -0.3, -1), (1, 0.9, 0.75), 0.2, shadows=False)
        middle = box.center + box.size * (0, 0.1, 0.2)
        bounce = PointLight(middle, (1, 0.88, 0.7), 0.25, falloff=False, shadows=False)
        bare = Scene(model, camera=_looking_in(box), background=0.02)
        lit = Scene(model, fill, bounce, camera=bare.camera, ambient=0.05, background=0.02)
        return Studio(lit, bare, bare)
    floor = _floor(box)
    forward = np.array([-0.5, -0.35, -0.87])  # about the direction in which `framing` will look
    key = studio_lights(forward, is_physical=True)
    sky = partial(backdrop, is_physical=True)
    return Studio(
        Scene(model, floor, studio_lights(forward), ambient=AMBIENT, background=backdrop),
        Scene(model, floor, key, background=sky),
        Scene(model, key, background=sky),
    )


def upright(model: Node, up: str) -> Node:
    checks.one_of("auto", "y", "z")(up, "The model's up")
    is_lying = up == "z" or (up == "auto" and _stands_on_z(model.bounds))
    return Group(model, rotation=(-90, 0, 0)) if is_lying else model


def _stands_on_z(box: Bounds) -> bool:
    """Whether it begins at z = 0, and is roughly centred in y."""
    (_, low_y, low_z), (_, size_y, size_z) = box.low, box.size
    return bool(abs(low_z) < 0.03 * size_z and -0.75 * size_y < low_y < -0.25 * size_y)


def _is_lit_room(model: Node, box: Bounds) -> bool:
    things = (leaf for leaf, _ in leaves([model]) if isinstance(leaf, Object))
    if not any(isinstance(thing.material, Emissive) for thing in things):
        return False
    # A room's walls face inwards, which makes the volume that they enclose negative.
    volume = np.linalg.det(model.triangles() - box.center).sum() / 6
    return bool(volume < -0.2 * box.size.prod())


def _looking_in(box: Bounds, fov: float = 36) -> Camera:
    back = box.size[2] / 2 + box.size[1] / 2 / np.tan(np.radians(fov / 2)) / np.sqrt(FILL)
    return Camera(box.center + np.array([0, 0, back]), box.center, fov)


def _floor(box: Bounds) -> Object:
    """A floor that fades into the backdrop, and is not there when seen from below."""
    size = float(box.size.max()) or 1.0

    def far(s: SurfacePoint) -> Expr:
        return maths.smoothstep(-0.6, 4.5, maths.length(s.local.xz))

    paper = Phong(
        lambda s: (1 - far(s)) * _FLOOR,
        shininess=0,
        emission=lambda s: far(s) * _HORIZON,
        opacity=lambda s: s.view.y > 0,
    )
    # A hair below the model, so that a flat underside is not in the same place as the floor.
    position = (box.center[0], box.low[1] - 0.002 * size, box.center[2])
    return Object(Plane(), paper, position=position, scale=size, shadows=False)
