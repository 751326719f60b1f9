"""A photographer's studio for a lone model: what is called a product shot.

`studio` takes a model and gives a scene. The model stands upright before a seamless backdrop, on a
floor that shows only its shadow, and perhaps on a turntable. `studio_lighting` lights it, and the
camera is framed round all that it does.
"""

import math
import os
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length, unit
from enfilade.errors import SceneError
from enfilade.extract import framing
from enfilade.extract.framing import DEFAULT_CAMERA, FILL, FramingCamera
from enfilade.extract.studio_floor import Footprint, floor_under
from enfilade.extract.studio_lighting import (
    PAPER,
    soft_box_lighting,
)
from enfilade.extract.studio_model import (
    with_balanced_lamps,
    with_surface_reflection,
    without_strays,
)
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.maths.tape import evaluate
from enfilade.maths.values import time
from enfilade.scene import checks, motion
from enfilade.scene.camera import Camera
from enfilade.scene.environment import Environment
from enfilade.scene.eye import DISTANT
from enfilade.scene.instances import Copies
from enfilade.scene.lights import Light
from enfilade.scene.materials import Emissive, Unlit
from enfilade.scene.model import Cameras, Model
from enfilade.scene.nodes import Bounds, Group, Node, Object, leaves, longest
from enfilade.scene.primitives import Lines, Points, Primitives
from enfilade.scene.scene import BOUNCED, Scene, inputs_of

_MOMENTS, _MAX_MOMENTS = 48, 480  # at which a clip is sampled, and all the clips together
_ROOM_SWAY = 15  # degrees to either side, since a room that turned would show its back
_FRONT = np.array([0.0, 0, 1])


def studio(
    model: Node,
    up: str = "auto",
    *,
    environment: Environment | str | os.PathLike[str] | Array | None = None,
    floor: bool = True,
    turntable: float | None = None,
    camera: Camera | str | int | None = None,
    exposure: Scalar = 0,
) -> Scene:
    """A model, lit and framed as a product is: what the command line shows for a model file.

    `up` is its upward axis, "y" or "z". With "auto" it is what its file says; or else y, unless it
    plainly has z up. An `environment` is a panorama that takes the place of the
    soft boxes and the backdrop. The `floor` shows only the model's shadow. `turntable` is the
    seconds for one turn. `camera` is a `Camera`, or the name or number of one in the file.
    `exposure` is in stops. A room with its own light, like the Cornell box, is looked into.
    """
    given = checks.instance(Node, "an Object or a Group")(model, "The model")
    has_floor, seconds = checks.flag(floor, "floor"), checks.duration(turntable, "turntable")
    if not isinstance(environment, Environment | None):
        environment = Environment(environment)
    model = upright(given, up)
    view, box = _chosen_camera(given, camera, is_tipped=not isinstance(model, Model)), model.bounds
    options: dict[str, Any] = {"exposure": exposure, "duration": _duration(model, seconds)}
    if _is_lit_room(model, box):
        return _looked_into(model, view, seconds, background=environment or 0.02, **options)

    # Find all the places that the model reaches: a cloud of points for each of its clips.
    clip, clouds = _clouds(model, box)
    start = clouds[int(_at_start(clip)[0])]
    box = Bounds.around(start)
    side = _side_of(view or DEFAULT_CAMERA, model, start)
    model, strength = with_balanced_lamps(model, start[:: len(start) // 500 + 1], side)
    model = with_surface_reflection(model, environment.ambient(lift(side)) if environment else 1)
    hulls = [framing.extreme_points(cloud) for cloud in clouds]
    if seconds:
        model = _turned(model, box.center, 360 * _turns(seconds))
        hulls = [_revolved(hull, box.center) for hull in hulls]

    nodes: list[Node | Light] = [model]
    if has_floor:
        size = float(box.size.max()) or 1.0
        footprints = [Footprint.under(hull, box.center, size) for hull in hulls]
        nodes.append(floor_under(footprints, clip, box.center, size))
        shadows = (each.shadow_points() * size + box.center for each in footprints)
        hulls = [np.concatenate(both) for both in zip(hulls, shadows, strict=True)]
    if environment:
        options.update(background=environment)
    else:
        sky, ambient, key = soft_box_lighting(side, strength)
        nodes.append(key)
        options.update(background=sky, ambient=ambient, backdrop=PAPER)
    if _gains_from_baking(model):
        options.update(ambient=BOUNCED)
    if view is None or view.position is None:
        view = FramingCamera.like(view or DEFAULT_CAMERA, side, hulls, clip)
    return Scene(nodes, camera=view, display="neutral", **options)


def _gains_from_baking(model: Node) -> bool:
    """Not if it moves or has a map of its own ambient occlusion, nor if it is wires or splats."""
    things = [leaf for leaf, _ in leaves([model], eye=None) if isinstance(leaf, Object)]
    if all(map(_shows_no_occlusion, things)):
        return False
    materials = (thing.material for thing in things)
    has_map = any(not isinstance(getattr(each, "occlusion", 1.0), float) for each in materials)
    return not has_map and all(given.name != "time" for given in inputs_of(model))


def _shows_no_occlusion(thing: Object) -> bool:
    are_splats = isinstance(thing.shape, Points) and isinstance(thing.material, Unlit)
    return are_splats or isinstance(thing.shape, Lines)


# Which way is up.


def upright(model: Node, up: str) -> Node:
    """Standing on y. A scan loses its stray points first, as they would mislead the guess."""
    checks.one_of("auto", "y", "z")(up, "The model's up")
    model = without_strays(model)
    if up == "auto":
        up = _declared_up(model) or _guessed_up(model.bounds)
    return Group(model, rotation=(-90, 0, 0)) if up == "z" else model


def _declared_up(node: Node | Light) -> str | None:
    """What the files under a node say. Whoever turns or mixes them has put them upright."""
    if not isinstance(node, Group):
        return None
    axes = {node.up} if isinstance(node, Model) else set(map(_declared_up, node.nodes))
    if axes <= {None}:
        return None
    is_turned = node.matrix is not None or isinstance(node.rotation, Expr) or any(node.rotation)
    return "y" if is_turned or len(axes) > 1 else axes.pop()


def _guessed_up(box: Bounds) -> str:
    """It is z if it stands on z = 0 and is roughly centred in y, or has a map's coordinates."""
    (_, low_y, low_z), (_, size_y, size_z) = box.low, box.size
    stands_on_z = abs(low_z) < 0.03 * size_z and -0.75 * size_y < low_y < -0.25 * size_y
    east, north, height = np.abs(box.center)
    is_surveyed = min(east, north) > max(10 * box.size.max(), 10 * height, 1000)
    return "z" if stands_on_z or is_surveyed else "y"


# The camera.


def _chosen_camera(model: Node, wanted: Any, is_tipped: bool) -> Camera | None:
    if isinstance(wanted, Camera | None):
        return wanted
    if isinstance(wanted, bool) or not isinstance(wanted, str | int | np.integer):
        raise SceneError(
            f"camera must be a Camera, a name or a number, got {checks.shown(wanted)}."
        )
    camera = (model.cameras if isinstance(model, Model) else Cameras())[wanted]
    if not is_tipped:
        return camera
    vectors = {name: lift(getattr(camera, name)) for name in ("position", "target", "up")}
    return replace(camera, **{name: v.xzy * (1, 1, -1) for name, v in vectors.items()})


def _side_of(camera: Camera, model: Node, points: Array) -> Array:
    """The direction from which a camera first sees the model."""
    center = Bounds.around(points).center
    if camera.position is not None:
        target = center if camera.target is None else _at_start(camera.target)
        return unit(_at_start(camera.position) - target)
    side, normal = framing.broadside(points - center), framing.flat_normal(points - center)
    if normal is not None and _is_hidden_from(side, model):
        return side - 2 * normal * (normal @ side)
    return side


def _is_hidden_from(side: Array, model: Node) -> bool:
    """Whether nearly all of it is single-sided, and faces away."""
    if any(isinstance(leaf, Object) and leaf.sides == "both" for leaf, _ in leaves([model])):
        return False
    a, b, c = model.triangles().swapaxes(0, 1)
    areas = np.cross(b - a, c - a) @ side
    return bool(areas.sum() < -0.9 * np.abs(areas).sum())


def _at_start(value: Any) -> Array:
    return evaluate(lift(value), motion.values_at([lift(value)]))


# Motion.


def _clouds(model: Node, box: Bounds) -> tuple[Expr, list[Array]]:
    """The `Choice` that moves a model, or else 0; and for each of its values, where it goes."""
    objects = [(leaf, to) for leaf, to in leaves([model], eye=DISTANT) if isinstance(leaf, Object)]
    used = [
        value
        for thing, matrix in objects
        for value in (matrix, thing.local_from_mesh, *thing.shape.expressions())
    ]
    choices = [setting for setting in motion.settings_in(used) if setting.labels][:1]
    clips = [{each.name: n} for each in choices for n in range(len(each.labels))] or [{}]
    times = [0.0]
    if motion.depend_on_time(used):
        # Steps of the golden ratio also spread well over a clip that is shorter, and repeats.
        count = max(min(_MOMENTS, _MAX_MOMENTS // len(clips)), 8)
        turns = [*(np.arange(count) * 0.618034 % 1), 1 - 1e-6]
        times = [(longest([model]) or 12) * turn for turn in turns]
    starts = (motion.values_at(used, 0, clip) for clip in clips)
    moments = [[start | {"time": t} for t in times] for start in starts]
    clouds = framing.outlines(objects, moments, len(times))
    if len(times) == len(clips) == 1:  # an outline is only close, and the floor must touch
        heights = clouds[0][:, 1]
        heights[(heights < box.low[1]) | (heights == heights.min())] = box.low[1]
    return Expr("input", (), 1, choices[0]) if choices else lift(0), clouds


def _duration(model: Node, turntable: float | None) -> float | None:
    """Whole turns, and enough of them for the model's own animation."""
    own = longest([model])
    return turntable * max(math.ceil((own or 0) / turntable - 1e-6), 1) if turntable else own


def _turns(seconds: float) -> Expr:
    return maths.fract(time / seconds)


def _turned(model: Node, axis: Array, degrees: Expr) -> Group:
    return Group(Group(model, position=-axis), position=axis, rotation=(0, degrees, 0))


def _revolved(points: Array, axis: Array) -> Array:
    """Points round all that these sweep, in a turn about the upright line through `axis`."""
    radii = length((points - axis)[:, ::2])[:, None]
    turns = np.linspace(0, math.tau, 48, endpoint=False)
    parts = axis[0] + radii * np.cos(turns), points[:, 1:2], axis[2] + radii * np.sin(turns)
    return framing.extreme_points(np.stack(np.broadcast_arrays(*parts), axis=-1).reshape(-1, 3))


# A room.


def _is_lit_room(model: Node, box: Bounds) -> bool:
    parts = [leaf for leaf, _ in leaves([model])]
    glows = any(isinstance(part, Object) and isinstance(part.material, Emissive) for part in parts)
    if not (glows or any(isinstance(part, Light) for part in parts)):
        return False
    if any(isinstance(getattr(part, "shape", None), Primitives | Copies) for part in parts):
        return False  # which could be too many to cut into triangles
    # A room's walls face inwards, which makes the volume that they enclose negative.
    volume = np.linalg.det(model.triangles() - box.center).sum() / 6
    # Each wall adds a sixth of the box. A lamp over only a floor and a wall is a product's set.
    return bool(volume < -(0.2 if glows else 0.55) * box.size.prod())


def _looked_into(
    room: Node, camera: Camera | None, turntable: float | None, **options: Any
) -> Scene:
    box = room.bounds
    corners = framing.corners(np.array(box))
    room, _ = with_balanced_lamps(room, corners, _FRONT)
    if turntable:
        room = _turned(room, box.center, _ROOM_SWAY * maths.sin(math.tau * _turns(turntable)))
        corners = _revolved(corners, box.center)
    if camera is None or camera.position is None:
        # A room needs only half the margin that a model does.
        front = box.center + (corners - box.center) * np.sqrt([FILL, FILL, 1])
        lens = camera or Camera(fov=36)
        camera = FramingCamera.like(lens, _FRONT, [front], lift(0))
    return Scene(room, camera=camera, ambient=BOUNCED, **options)
