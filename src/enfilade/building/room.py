"""`Room`: a scene with walls, a floor, a ceiling and daylight.

It holds only the description. `shell.py` generates the geometry when the scene is drawn, once it is
known where the doors are.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from enfilade.building.recesses import Recess, check_recesses
from enfilade.errors import SceneError
from enfilade.maths.expression import Scalar, Vector
from enfilade.scene import checks
from enfilade.scene.camera import Camera
from enfilade.scene.color import Color, color
from enfilade.scene.effects import Effect
from enfilade.scene.fog import Fog
from enfilade.scene.keys import Key
from enfilade.scene.lights import Light
from enfilade.scene.materials import Material
from enfilade.scene.nodes import Node, opened
from enfilade.scene.portals import Portal
from enfilade.scene.scene import BOUNCED, Scene

_Part = Node | Light | Portal | Recess

EYE_HEIGHT = 1.65
_SIZE = checks.Numbers("its width, height and depth, all 1 or more", (3,), low=1, fixed=True)
IVORY = "#ebe5d8"
CEILINGS = ("skylight", "coffered", "vaulted")
MAX_RECESSES = 100
_LOWEST_SPRINGING = 4.4  # metres: a vault begins above the doors, if it can
_AXIS = checks.Numbers("a point (x, z) of the floor", (2,), fixed=True)
_FLOOR = checks.optional(checks.instance(Material, "a material, such as ef.Diffuse(...)"))


@dataclass(frozen=True, eq=False, init=False)
class Room(Scene):
    """A gallery round some nodes. Its `size` is the width, height and depth; its floor is y = 0.

    Among the nodes may be `Window`s and `Niche`s. `daylight` is the strength of the light from its
    windows, and from its `ceiling` if that is a "skylight" and not "coffered" or "vaulted". `walls`
    and `trim` are colours; walls that are a material are bare, and so is the ceiling. `floor`
    replaces the parquet. Its doors line up on the point `axis`. Its light is "bounced" unless
    `ambient` is a number or a colour.
    """

    size: tuple[float, float, float]
    walls: Color | Material
    trim: Color
    floor: Material | None
    ceiling: str
    daylight: Scalar
    axis: tuple[float, float]
    recesses: tuple[Recess, ...]

    def __init__(
        self,
        *nodes: _Part | Iterable[_Part],
        name: str = "",
        size: Vector = (10.0, 5.0, 10.0),
        walls: Color | Material = "#d8d0c0",
        trim: Color = IVORY,
        floor: Material | None = None,
        ceiling: str = "skylight",
        daylight: Scalar = 1.0,
        axis: tuple[float, float] = (0.0, 0.0),
        camera: Camera | None = None,
        ambient: Color | None = None,
        display: str = "srgb",
        portal_depth: int = 4,
        keys: Iterable[Key] = (),
        renderer: str = "whitted",
        duration: float | None = None,
        effect: Effect | None = None,
        exposure: Scalar = 0.0,
        bloom: Scalar = 0.0,
        fog: Fog | None = None,
    ) -> None:
        checks.store(
            self,
            size=(size, _SIZE),
            walls=(walls, _FLOOR if isinstance(walls, Material) else color),
            trim=(trim, color),
            floor=(floor, _FLOOR),
            ceiling=(ceiling, checks.one_of(*CEILINGS)),
            daylight=(daylight, checks.not_negative),
            axis=(axis, _AXIS),
        )
        given = list(opened(nodes))
        self.__dict__.update(recesses=tuple(each for each in given if isinstance(each, Recess)))
        if len(self.recesses) > MAX_RECESSES:
            raise SceneError(
                f"A Room can have {MAX_RECESSES} windows and niches, got {len(self.recesses):,}."
            )
        check_recesses(self.recesses, self.size, self.wall_height)
        super().__init__(
            [each for each in given if not isinstance(each, Recess)],
            camera=_from_the_south_wall(self.size) if camera is None else camera,
            ambient=BOUNCED if ambient is None else ambient,
            display=display,
            name=name,
            portal_depth=portal_depth,
            keys=keys,
            renderer=renderer,
            duration=duration,
            effect=effect,
            exposure=exposure,
            bloom=bloom,
            fog=fog,
        )

    @property
    def is_bare(self) -> bool:
        """Whether it is only a box, with no trim and no skylight."""
        return isinstance(self.walls, Material)

    @property
    def paint(self) -> Color:
        """One colour that stands for it, on the plan and from afar."""
        return self.trim if isinstance(self.walls, Material) else self.walls

    @property
    def wall_height(self) -> float:
        """Up to the ceiling, or to where a vault springs."""
        width, height, _ = self.size
        if self.ceiling != "vaulted" or self.is_bare:
            return height
        return max(height - 0.28 * width, min(_LOWEST_SPRINGING, 0.95 * height))


def _from_the_south_wall(size: tuple[float, float, float]) -> Camera:
    """In a small room it looks down a little, to show the floor a metre before the middle."""
    eye, back, fov = min(EYE_HEIGHT, 0.6 * size[1]), 0.46 * size[2], 60
    dip = min(max(math.degrees(math.atan2(eye, back - 1)) - fov / 2, 0), 20)
    return Camera((0, eye, back), (0, eye - back * math.tan(math.radians(dip)), 0), fov=fov)
