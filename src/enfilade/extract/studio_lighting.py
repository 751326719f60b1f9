"""The studio's light: image-based lighting from a sky of soft boxes, and one key light.

The direction of view goes in. Out come a sky, which lights the model and is what metal and glass
reflect, its irradiance as ambient light, and a soft sun that casts shadows. They are scaled so
that a matte surface which faces the camera shows its own colour.
"""

from typing import NamedTuple

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, unit
from enfilade.maths.expression import Expr, lift
from enfilade.maths.tape import evaluate
from enfilade.scene.environment import Environment
from enfilade.scene.lights import SunLight
from enfilade.scene.panoramas import panorama_directions
from enfilade.scene.scene import DIRECTION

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
SUN_SPREAD = 40  # degrees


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
    facing = _direction(camera_azimuth, np.degrees(np.arcsin(side[1].clip(0, 1))))
    gain = strength / (irradiance(lift(facing)).data.mean() + _KEY_LIGHT * facing @ to_key)
    key = SunLight(-to_key, 1, gain * _KEY_LIGHT, spread=SUN_SPREAD)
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
