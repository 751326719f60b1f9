"""A room's materials: its paint, its daylight and its parquet. All shade comes from the light.

Patterns are antialiased analytically, by box-filtering them over the pixel's footprint.
"""

from functools import cache

from enfilade import maths
from enfilade.building.room import Room
from enfilade.building.walls import DADO
from enfilade.maths.expression import Expr, Scalar
from enfilade.scene.materials import SURFACE, Diffuse, Emissive, Material

_NIGHT = (0.02, 0.045, 0.14)  # the sky when there is no daylight
_WINDOW_RADIANCE = 8.0


def paint(room: Room, has_dado: bool) -> Material:
    if isinstance(room.walls, Material):
        return room.walls
    if not has_dado:
        return Diffuse(room.walls)
    lower = maths.mix(maths.vec3(room.trim), maths.vec3(room.walls), 0.15)
    # The change of colour is hidden behind the rail.
    above = maths.smoothstep(DADO - 0.06, DADO - 0.02, SURFACE.position.y)
    return Diffuse(maths.mix(lower, maths.vec3(room.walls), above))


def skylight(room: Room, share: float) -> Material:
    """With a share of the daylight. It is brighter, the more wall there is to light."""
    width, height, depth = room.size
    sky = maths.vec3(0.9, 0.95, 0.94) * room.daylight * share + _NIGHT
    return Emissive(sky, 1.15 + 1.6 * height * (1 / width + 1 / depth), baked=True)


def window_pane(room: Room) -> Material:
    """As in a photograph that is exposed for the room, all that is outside is one bright light."""
    return Emissive(
        maths.vec3(0.88, 0.93, 0.92) * room.daylight + _NIGHT, _WINDOW_RADIANCE, baked=True
    )


@cache
def parquet() -> Material:
    """Oak in chevrons. Where its boards are narrower than a pixel they blend into their mean."""
    s, column_width, board = SURFACE, 0.55, 0.16
    across = s.position.x / column_width
    along = (s.position.z + column_width * abs(across % 2 - 1)) / board
    blur = maths.vec2(s.footprint.x, s.footprint.x + s.footprint.z)
    tone = maths.mix(maths.random((across, along)), 0.5, maths.clamp(blur.y / board))
    offsets = (maths.fract(maths.vec2(across, along) + 0.5) - 0.5) * (column_width, board)
    seam = maths.max(*_stripe(offsets, 0.002, blur))
    return Diffuse(maths.mix((0.33, 0.215, 0.12), (0.45, 0.32, 0.195), tone) * (1 - 0.5 * seam))


def _stripe(offset: Expr, half_width: Scalar, footprint: Expr) -> Expr:
    """A box-filtered stripe: how much of a pixel it covers, when its middle is `offset` away."""
    blur = footprint + 1e-5
    limit = maths.min(2 * half_width / blur, 1)  # a stripe thinner than the pixel cannot fill it
    return maths.clamp((half_width - abs(offset)) / blur + 0.5, 0, limit)
