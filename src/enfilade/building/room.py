"""`Room`: a scene with walls, a floor, a ceiling and daylight.

It holds only the description. `shell` generates the geometry when the scene is drawn, once it is
known where the doors are.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from enfilade.maths.expression import Scalar, Vector
from enfilade.scene import checks
from enfilade.scene.camera import Camera
from enfilade.scene.color import Color, color
from enfilade.scene.effects import Effect
from enfilade.scene.fog import Fog
from enfilade.scene.keys import Key
from enfilade.scene.materials import Material
from enfilade.scene.scene import Contents, Scene

EYE_HEIGHT = 1.65
_SIZE = checks.Numbers("its width, height and depth, all 1 or more", (3,), low=1, fixed=True)
_FLOOR = checks.optional(checks.instance(Material, "a material, such as ef.Diffuse(...)"))


@dataclass(frozen=True, eq=False, init=False)
class Room(Scene):
    """A gallery round some nodes. Its `size` is the width, height and depth; its floor is y = 0.

    `daylight` is the strength of the light from its skylight. `floor` replaces the parquet.
    With `ambient="bounced"` that skylight lights it in every renderer.
    """

    size: tuple[float, float, float]
    walls: Color
    floor: Material | None
    daylight: Scalar

    def __init__(
        self,
        *nodes: Contents,
        name: str = "",
        size: Vector = (10.0, 5.0, 10.0),
        walls: Color = "#d8d0c0",
        floor: Material | None = None,
        daylight: Scalar = 1.0,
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
        self.__dict__.update(size=size, walls=walls, floor=floor, daylight=daylight)
        checks.validate(self, size=_SIZE, walls=color, floor=_FLOOR, daylight=checks.not_negative)
        super().__init__(
            *nodes,
            camera=_from_the_south_wall(self.size) if camera is None else camera,
            ambient=0.1 + 0.26 * self.daylight if ambient is None else ambient,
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


def _from_the_south_wall(size: tuple[float, float, float]) -> Camera:
    """In a small room it looks down a little, to show the floor a metre before the middle."""
    eye, back, fov = min(EYE_HEIGHT, 0.6 * size[1]), 0.46 * size[2], 60
    dip = min(max(math.degrees(math.atan2(eye, back - 1)) - fov / 2, 0), 20)
    return Camera((0, eye, back), (0, eye - back * math.tan(math.radians(dip)), 0), fov=fov)
