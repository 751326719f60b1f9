"""`Window` and `Niche`: holes in a room's walls. These are descriptions; `walls.py` builds them."""

from dataclasses import KW_ONLY, dataclass
from itertools import combinations

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths.expression import Scalar
from enfilade.scene import checks
from enfilade.scene.color import Color, color

SIDES = ("north", "west", "south", "east")  # each a quarter turn on from the last
OUTWARD = np.array([(0.0, 0, -1), (-1, 0, 0), (0, 0, 1), (1, 0, 0)])
ALONG = np.cross(OUTWARD, (0, 1, 0))  # to the right, for someone who faces that wall
ARCHITRAVE = 0.11  # the width of the frame round a recess
_PLACE = checks.Numbers("a point (x, y, z) that does not move", (3,), fixed=True)
_SIZE = checks.positive("a width and a height", (2,), fixed=True)


@dataclass(frozen=True, eq=False)
class Recess:
    position: tuple[float, float, float]
    size: tuple[float, float]
    _: KW_ONLY
    arched: bool = True

    def __post_init__(self) -> None:
        checks.validate(self, position=_PLACE, size=_SIZE, arched=checks.flag)

    def side(self, room_size: tuple[float, float, float]) -> int:
        """Of the wall that is nearest to it."""
        return int((OUTWARD @ self.position - np.abs(OUTWARD) @ room_size / 2).argmax())

    def box(self, room_size: tuple[float, float, float]) -> Array:
        """(2, 3): round it and its frame, where they meet the wall."""
        half = np.abs(ALONG[self.side(room_size)]) * (self.size[0] / 2 + ARCHITRAVE)
        heights = np.outer((-ARCHITRAVE, self.size[1] + ARCHITRAVE), (0, 1, 0))
        return self.position + np.array([-half, half]) + heights


@dataclass(frozen=True, eq=False)
class Window(Recess):
    """A window for a `Room`, through which come its daylight and any `SunLight`.

    `position` is the middle of its sill, on a wall. `size` is its width and its whole height.
    """

    size: tuple[float, float] = (1.5, 3.0)


@dataclass(frozen=True, eq=False)
class Niche(Recess):
    """A niche for a `Room`, painted in a `color`, with a hidden lamp of the strength `light`.

    `position` is the middle of the front of its sill, on a wall. It goes `depth` metres in.
    """

    size: tuple[float, float] = (1.0, 1.5)
    _: KW_ONLY
    depth: float = 0.6
    color: Color = "#efe6d2"
    light: Scalar = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        metres = checks.positive("a positive number of metres", fixed=True)
        checks.validate(self, depth=metres, color=color, light=checks.not_negative)


def check_recesses(
    recesses: tuple[Recess, ...], size: tuple[float, float, float], wall_height: float
) -> None:
    for each in recesses:
        side, (low, high) = each.side(size), each.box(size)
        what = f"The {type(each).__name__} at {each.position}"
        wall, half = float(np.abs(OUTWARD[side]) @ size) / 2, np.abs(ALONG[side]) @ size / 2
        if abs(OUTWARD[side] @ each.position - wall) > 0.01:
            raise SceneError(
                f"{what} is not on a wall. "
                f"They are at x = ±{size[0] / 2:g} and z = ±{size[2] / 2:g}."
            )
        if low[1] < 0 or high[1] > wall_height or np.abs([low, high] @ ALONG[side]).max() > half:
            raise SceneError(
                f"{what} does not fit the {SIDES[side]} wall, which is {2 * half:g} m long and "
                f"{wall_height:g} m high. Its frame takes {ARCHITRAVE} m all round."
            )
    for one, other in combinations(recesses, 2):
        a, b = one.box(size), other.box(size)
        if (a[0] <= b[1]).all() and (b[0] <= a[1]).all():
            raise SceneError(f"The recesses at {one.position} and {other.position} overlap.")
