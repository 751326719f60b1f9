"""The studio's floor: a shadow catcher whose shadow fades out round the model.

Points round a model go in. Out come the floor, and the points that a camera must frame so as to
hold the whole shadow.
"""

from typing import Any, NamedTuple

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.extract import framing
from enfilade.maths.expression import Expr
from enfilade.maths.tape import evaluate
from enfilade.maths.values import symbol
from enfilade.scene.materials import ShadowCatcher, SurfacePoint
from enfilade.scene.nodes import Object
from enfilade.scene.shapes import Plane

_COMPASS = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(8) * np.pi / 4])


class Footprint(NamedTuple):
    """The octagon under a model, in units of its size from its centre. Each may be an expression.

    The shadow fades out round it, so that the picture's edge never cuts one off.
    """

    level: Any  # of the floor
    margin: Any  # the distance in which the shadow fades
    reaches: Any  # how far it extends along each direction of _COMPASS

    @staticmethod
    def under(points: Array, center: Array, size: float) -> "Footprint":
        points = (points - center) / size
        reaches = (points[:, ::2] @ _COMPASS.T).max(axis=0)
        # A hair below the model, so that a flat underside is not in the same place as the floor.
        return Footprint(points[:, 1].min() - 0.002, 0.1 + 0.2 * np.ptp(points[:, 1]), reaches)

    def opacity(self, point: Expr) -> Expr:
        sides = zip(_COMPASS, self.reaches, strict=True)
        beyond = [maths.max(maths.dot(point, outwards) - reach, 0) for outwards, reach in sides]
        # Two sides' worth of squares add up to the square of the distance, and round the corners.
        distance = maths.sqrt(sum(each * each for each in beyond) / 2)
        return 1 - maths.smoothstep(0, self.margin, distance)

    def shadow_points(self) -> Array:
        """Points to frame the shadow by: drawn in, since it may fill the frame's margin."""
        steps = np.linspace(-1, 1, 81) * (self.reaches.max() + self.margin)
        grid = np.stack(np.meshgrid(steps, [self.level], steps), axis=-1).reshape(-1, 3)
        opacity = evaluate(self.opacity(symbol("point", 2)), {"point": grid[:, ::2]})
        return 0.88 * framing.extreme_points(grid[opacity[:, 0] > 0.05])


def floor_under(footprints: list[Footprint], clip: Expr, center: Array, size: float) -> Object:
    """There is a footprint for each value of `clip`."""
    numbers = np.array([(level, margin, *reaches) for level, margin, reaches in footprints])
    level, margin, *reaches = (maths.pick(column.tolist(), clip) for column in numbers.T)

    def opacity(s: SurfacePoint) -> Expr:
        return Footprint(level, margin, reaches).opacity(s.local.xz)

    position = maths.vec3(0, level * size, 0) + center
    paper = ShadowCatcher(opacity=opacity)
    return Object(Plane(), paper, position=position, scale=size, shadows=False)
