"""Three-point lighting and a plain sky, for a scene that has no light of any kind.

The direction of view goes in, and key, fill and rim lights come out.
"""

from dataclasses import replace

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, unit
from enfilade.maths.expression import Expr, Vector
from enfilade.scene.camera import level_frame
from enfilade.scene.lights import SunLight

AMBIENT = (0.17, 0.18, 0.21)
_HORIZON = (0.17, 0.21, 0.28)
_FLOOR = (0.46, 0.48, 0.52)
_Y = np.array([0.0, 1, 0])


def default_sky(direction: Expr, is_physical: bool = False, up: Vector = _Y) -> Expr:
    """A grey-blue cyclorama, bright overhead so that metals have something to reflect."""
    overhead = (0.66, 0.66, 0.7) if is_physical else (1.15, 1.15, 1.2)
    height = maths.dot(direction, maths.normalize(up))
    above = maths.mix(_HORIZON, overhead, maths.smoothstep(0.1, 0.9, height))
    return maths.mix(above, _FLOOR, maths.smoothstep(0.0, 0.8, -height))


def three_point_lights(forward: Array, is_physical: bool, up: Array) -> list[SunLight]:
    """Key, fill and rim lights for a view along `forward`. Suns suit a scene of any size.

    In the path tracer the sky gives most of the light, and only a dimmer key is needed.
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
