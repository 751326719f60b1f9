"""A scene with walls."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from enfilade import maths
from enfilade.maths.expression import Expr, Vector
from enfilade.scene import checks
from enfilade.scene.camera import Camera
from enfilade.scene.color import Color, color
from enfilade.scene.lights import Light, SunLight
from enfilade.scene.materials import Diffuse, Material, Phong, SurfacePoint, Unlit
from enfilade.scene.nodes import Group, Node, Object
from enfilade.scene.scene import Scene
from enfilade.scene.shapes import Box, Rectangle

EYE_HEIGHT = 1.65
_TRIM = Phong("#e9e3d6", specular=0.1, shininess=30)


@dataclass(frozen=True, eq=False, init=False)
class Room(Scene):
    """A gallery round some nodes. Its `size` is the width, height and depth; its floor is y = 0.

    `daylight` is the strength of the light from its skylight. `floor` replaces the parquet.
    """

    name: str
    size: tuple[float, float, float]

    def __init__(
        self,
        *nodes: Node | Light | Iterable[Node | Light],
        name: str = "",
        size: Vector = (10.0, 5.0, 10.0),
        walls: Color = "#d8d0c0",
        floor: Material | None = None,
        daylight: float = 1.0,
        camera: Camera | None = None,
        ambient: Color | None = None,
        display: str = "srgb",
    ) -> None:
        self.__dict__.update(name=name, size=size)
        extents = checks.Numbers(
            "its width, height and depth, all 1 or more", (3,), low=1, fixed=True
        )
        checks.settle(self, name=checks.instance(str, "text"), size=extents)
        checks.optional(checks.instance(Material, "a material"))(floor, "Room floor")
        daylight = checks.not_negative(daylight, "Room daylight")
        eye = min(EYE_HEIGHT, 0.6 * self.size[1])
        super().__init__(
            *nodes,
            _shell(self.size, maths.vec3(color(walls, "Room walls")), floor, daylight),
            SunLight((0.3, -1, -0.42), (1, 0.96, 0.9), 0.62 * daylight, spread=14),
            SunLight((-0.75, -0.1, -0.65), (0.92, 0.96, 1), 0.24 * daylight, shadows=False),
            SunLight((0.55, 0.35, 0.75), (1, 0.93, 0.84), 0.26 * daylight, shadows=False),
            camera=camera or Camera((0, eye, 0.46 * self.size[2]), (0, eye, 0), fov=60),
            ambient=0.1 + 0.26 * daylight if ambient is None else ambient,
            display=display,
        )


def _shell(
    size: tuple[float, float, float], paint: Expr, floor: Material | None, daylight: float
) -> Group:
    """The room itself. It casts no shadows, so that the light of the sky gets in."""
    width, height, depth = size

    def shade(s: SurfacePoint) -> Expr:
        """Less light gets into corners. A surface's own plane is not one of its corners."""
        half = maths.vec3(size) / 2
        gaps = half - abs(s.position - (0, height / 2, 0)) + 9 * abs(s.normal)
        x, y, z = 1 - 0.3 / (1 + 2.2 * maths.max(gaps, 0)) ** 2
        return x * y * z

    def parquet(s: SurfacePoint) -> Expr:
        row = maths.floor(s.position.x / 0.22)
        along = s.position.z / 1.7 + maths.random(row)
        tone = maths.random((row, along))
        seam = maths.smoothstep(0.455, 0.5, abs(maths.fract(s.position.x / 0.22) - 0.5))
        return (
            maths.mix((0.31, 0.17, 0.08), (0.44, 0.27, 0.135), tone) * (1 - 0.25 * seam) * shade(s)
        )

    def plaster(length: float, s: SurfacePoint) -> Expr:
        """With pools of light down it, as from lamps in the cornice. They cost no real lamps."""
        bay = length / max(round(length / 3.3), 1)
        aside, down = ((s.local.x + length / 2) % bay - bay / 2), height - s.position.y
        pool = (
            1 - maths.smoothstep(0.3, 1, aside * aside / (0.12 + 0.75 * down))
        ) * maths.smoothstep(0.1, 1.0, down)
        return paint * shade(s) * (0.95 + pool * (1.1, 0.98, 0.78) / (1.3 + 0.25 * down * down))

    def skylight(s: SurfacePoint) -> Expr:
        bars = maths.max(*abs(maths.fract(s.uv * (4, 4)) - 0.5))
        sky = maths.vec3(0.9, 0.95, 1) * (0.1 + daylight)
        return maths.mix(sky, 0.3 * sky, maths.smoothstep(0.465, 0.48, bars))

    def fixture(
        shape: Box | Rectangle, material: Material, *position: float, turn: float = 0
    ) -> Object:
        return Object(shape, material, position=position, rotation=(turn, 0, 0), shadows=False)

    def sides() -> Iterator[Group]:
        for angle, length, distance in (
            (0, width, depth),
            (90, depth, width),
            (180, width, depth),
            (270, depth, width),
        ):
            z = -distance / 2
            yield Group(
                fixture(
                    Rectangle((length, height)), Diffuse(partial(plaster, length)), 0, height / 2, z
                ),
                fixture(Box((length, 0.2, 0.05)), _TRIM, 0, 0.1, z),
                fixture(Box((length, 0.16, 0.12)), _TRIM, 0, height - 0.2, z),
                fixture(Box((length, 0.12, 0.3)), _TRIM, 0, height - 0.06, z),
                rotation=(0, angle, 0),
            )

    ceiling = Phong(
        lambda s: 0.8 * shade(s), shininess=0, emission=lambda s: 0.16 * daylight * shade(s)
    )
    return Group(
        sides(),
        fixture(Rectangle((width, depth)), floor or Phong(parquet, 0.08, 20), 0, 0, 0, turn=-90),
        fixture(Rectangle((width, depth)), ceiling, 0, height, 0, turn=90),
        fixture(Rectangle((width / 2, depth / 2)), Unlit(skylight), 0, height - 0.02, 0, turn=90),
    )
