"""The studio's light: image-based lighting from a sky of soft boxes, and one key light.

The direction of view and the model's own lamps go in. Out come a sky, which lights the model and is
what metal and glass reflect, its irradiance as ambient light, and a soft sun that casts shadows.
They are scaled so that a matte surface which faces the camera shows its own colour. The model's
lamps and plain materials are adjusted to suit.
"""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length, unit
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Value, lift
from enfilade.maths.tape import evaluate
from enfilade.scene.color import DIELECTRIC_REFLECTANCE
from enfilade.scene.environment import Environment, panorama_directions
from enfilade.scene.lights import Light, PointLight, SunLight
from enfilade.scene.materials import Diffuse, Material, Pbr, Phong
from enfilade.scene.motion import values_at
from enfilade.scene.nodes import Group, Node, Object, leaves
from enfilade.scene.scene import DIRECTION, inputs_of

PAPER = (0.7, 0.71, 0.73)  # the backdrop: between a white model's lit and shaded sides


class SoftBox(NamedTuple):
    """A glowing rectangle. Its azimuth is in degrees to the right of the camera."""

    azimuth: float
    elevation: float
    half_size: tuple[float, float]  # at a distance of 1
    radiance: float


_KEY = SoftBox(-42, 36, (0.42, 0.34), 4.6)
_SOFT_BOXES = (
    _KEY,
    SoftBox(58, 14, (0.15, 0.45), 1.9),  # the fill light
    SoftBox(180, 78, (0.6, 0.42), 2.2),  # overhead
    SoftBox(128, 22, (0.08, 0.45), 3.0),  # two strips behind, which draw the edges
    SoftBox(-112, 16, (0.11, 0.5), 2.6),
)
# Black cards, which streak upright metal. For these, `radiance` is the fraction that they block.
_FLAGS = (SoftBox(38, -20, (0.16, 0.45), 0.9), SoftBox(-112, -20, (0.14, 0.45), 0.8))
_KEY_LIGHT = 0.3  # the intensity of the sun that shines from the key's soft box
_SUN_SPREAD = 40  # degrees


class Lighting(NamedTuple):
    sky: Expr  # these two are functions of DIRECTION
    ambient: Expr
    key: SunLight


def soft_box_lighting(side: Array, strength: float) -> Lighting:
    """For a camera that looks from the direction `side`."""
    camera_azimuth = float(np.degrees(np.arctan2(side[0], side[2])))
    sky = _walls(camera_azimuth)
    sky *= 1 - sum(_soft_box(flag, camera_azimuth) for flag in _FLAGS)
    sky = sum((_soft_box(box, camera_azimuth) for box in _SOFT_BOXES), sky)
    panorama = evaluate(maths.vec3(sky), {"@direction": panorama_directions(64, 128)})
    irradiance = Environment(panorama).ambient
    to_key = _direction(camera_azimuth + _KEY.azimuth, _KEY.elevation + 14)

    # Expose for white paper that faces the camera, or that is upright if the camera is below.
    facing = _direction(camera_azimuth, max(np.degrees(np.arcsin(side[1])), 0))
    gain = strength / (irradiance(lift(facing)).data.mean() + _KEY_LIGHT * facing @ to_key)
    key = SunLight(-to_key, 1, gain * _KEY_LIGHT, spread=_SUN_SPREAD)
    return Lighting(gain * sky, gain * irradiance(DIRECTION), key)


def _direction(azimuth: float, elevation: float) -> Array:
    turn, rise = np.radians([azimuth, elevation])
    return np.array([np.sin(turn) * np.cos(rise), np.sin(rise), np.cos(turn) * np.cos(rise)])


def _walls(camera_azimuth: float) -> Expr:
    """Paper on the floor and behind the model, and dark walls, which give metal its contrast."""
    height = DIRECTION.y
    walls = 0.1 + 0.3 * maths.smoothstep(0, 0.9, height)
    behind = maths.smoothstep(0.55, 0.9, -maths.dot(DIRECTION, _direction(camera_azimuth, 0)))
    # The key makes a pool of light on the floor, in which a flat side of metal gleams.
    pool = maths.dot(DIRECTION, _direction(camera_azimuth - 68, -18))
    floor = (
        0.42 + 0.18 * maths.smoothstep(0.2, 0.8, -height) + 0.65 * maths.smoothstep(0.7, 1, pool)
    )
    room = maths.mix(walls, floor, maths.smoothstep(0.02, 0.12, -height))
    return maths.mix(room, PAPER[1] + 0.6 * maths.max(height, 0), behind)


def _soft_box(box: SoftBox, camera_azimuth: float) -> Expr:
    """Its radiance in each direction: brightest in the middle, with a soft edge."""
    ahead = _direction(camera_azimuth + box.azimuth, box.elevation)
    across = unit(np.cross((0, 1, 0), ahead))
    axes = np.array([across, np.cross(ahead, across)]) / np.array(box.half_size)[:, None]
    # Intersect the ray with the box's plane, in which the box reaches from −1 to 1.
    depth = maths.dot(DIRECTION, ahead)
    hit = maths.vec2(*(maths.dot(DIRECTION, axis) for axis in axes)) / maths.max(depth, 0.01)
    inside = (depth > 0) * (1 - maths.smoothstep(0.88, 1.08, abs(hit)))
    return box.radiance * inside.x * inside.y * (1 - 0.25 * maths.dot(hit, hit))


def _lamp_light(model: Node, points: Array, side: Array) -> tuple[float, float]:
    """The irradiance from a model's own lamps, without shadows: its median over some points.

    The first is for a surface that faces each lamp, and the second for one that faces `side`.
    """
    full, frontal = np.zeros((2, len(points)))
    for lamp, matrix in leaves([model]):
        if not isinstance(lamp, PointLight | SunLight):
            continue
        values = values_at(Expr("input", (), 1, each) for each in inputs_of((lamp, matrix)))
        light = evaluate(maths.vec3(lamp.color) * lamp.intensity, values).max()
        if isinstance(lamp, SunLight):
            to_lamp = -evaluate(matrices.transform_vector(matrix, lamp.direction), values)
        else:
            to_lamp = evaluate(matrices.transform_point(matrix, lamp.position), values) - points
            light = light / np.maximum(length(to_lamp) ** 2, 1e-30) if lamp.falloff else light
        full += light
        frontal += light * np.maximum(unit(to_lamp) @ side, 0)
    return float(np.median(full)), float(np.median(frontal))


def with_balanced_lamps(model: Node, points: Array, side: Array) -> tuple[Node, float]:
    """The model with its lamps made fit for the studio, and how strong the studio's own may be.

    Files give lamps in physical units, which could burn the model out, and give a sun no size.
    """
    full, frontal = _lamp_light(model, points, side)
    dimming = 1 / max(full, 1)

    def fitted(leaf: Any) -> Any:
        if isinstance(leaf, SunLight):
            leaf = replace(leaf, spread=maths.max(leaf.spread, _SUN_SPREAD))
        return replace(leaf, intensity=dimming * leaf.intensity)

    return _with_leaves(model, Light, fitted), 1 - 0.6 * dimming * frontal


def with_surface_reflection(model: Node, light: Value) -> Node:
    """The model with the faint white that real surfaces reflect, under some `light`.

    The neutral display takes that much from every colour. `Diffuse` and `Phong` lack it, and a
    rough `Pbr` has lost some, so their dark colours would turn black. It is added as emission.
    """
    reflection = DIELECTRIC_REFLECTANCE * maths.vec3(light)

    @cache
    def coated(material: Material) -> Material:
        if type(material) is Diffuse:
            material = Phong(material.color, shininess=0, opacity=material.opacity)
        if not isinstance(material, Phong | Pbr):
            return material
        lacking = _lacking_reflection(material)
        if lacking.is_constant and float(lacking) == 0:
            return material
        emission = material.parameters().get("emission", 0) + lacking * reflection
        return replace(material, emission=emission)

    def changed(thing: Object) -> Object:
        material = coated(thing.material)
        return thing if material is thing.material else _with(thing, material=material)

    return _with_leaves(model, Object, changed)


def _lacking_reflection(material: Phong | Pbr) -> Expr:
    """The fraction of that white which its colour needs, less what it reflects itself."""
    given = material.parameters()
    # The inverse of the display's parabola: it takes all 4% from a colour that has that much.
    darkest = maths.clamp(maths.min(*given["color"]) / DIELECTRIC_REFLECTANCE)
    taken = 2 * maths.sqrt(darkest) - darkest
    if isinstance(material, Phong):
        return taken
    if given.keys() & {"transmission", "clearcoat", "specular_weight"}:  # these say otherwise
        return lift(0)
    # Head on, the roughest GGX lobe reflects 0.31 of what a smooth one does.
    lost = 0.69 * given["roughness"] ** 3 * (1 - given["metallic"])
    return lift(0) if lost.is_constant and float(lost) < 0.1 else maths.max(taken - 1 + lost, 0)


def _with_leaves(root: Node, kind: type, change: Callable[[Any], Any]) -> Node:
    """A tree with its leaves of one kind changed. What was shared in it is still shared."""

    @cache
    def changed(node: Any) -> Any:
        if not isinstance(node, Group):
            return change(node) if isinstance(node, kind) else node
        nodes = tuple(map(changed, node.nodes))
        return node if nodes == node.nodes else _with(node, nodes=nodes)

    return changed(root)


def _with(node: Any, **parts: Any) -> Any:
    node = copy.copy(node)
    node.__dict__.update(parts)
    return node
