"""The light of an `Arrow`: a fan from its tip that just fills the nearest lens or mirror.

It is an expression, so the fan follows when either of them moves.
"""

from collections.abc import Sequence

from enfilade import maths
from enfilade.flat.arranging import gap_to
from enfilade.flat.things import Arrow, Beam, Optic, ThinLens, to_scene
from enfilade.maths.expression import Expr, lift
from enfilade.sdf.parts import LARGEST_BOUND

WIDE = 1.5  # times its height: an optic that is wider faces along y, and not x
_FILLED = 0.96  # of the aperture, so that no light strikes a lens's rim
_WIDEST = 100  # degrees
_RADIANCE = 0.1  # with which the fan shows, where it reaches the aperture


def beam_from(arrow: Arrow, optics: Sequence[Optic]) -> Beam:
    tip = arrow.tip
    nearest, ends = lift(1e30), maths.vec4(0)
    for optic in optics:
        gap = abs(gap_to(optic, tip))
        ends = maths.where(gap < nearest, _aperture(optic, abs(lift(arrow.height))), ends)
        nearest = maths.min(gap, nearest)
    one, other = ends.xy - tip, ends.zw - tip
    between = maths.atan2(one.x * other.y - one.y * other.x, maths.dot(one, other))
    heading = maths.atan2(one.y, one.x) + between / 2
    spread = maths.min(abs(between), maths.radians(_WIDEST))
    width = spread * (maths.length(one) + maths.length(other)) / 2
    power = maths.tau * width * _RADIANCE
    return Beam(tip, maths.degrees(heading), 0, arrow.light, power, spread=maths.degrees(spread))


def _aperture(optic: Optic, size: Expr) -> Expr:
    """The ends of a line along the optic's longer side. An endless side is cut to about `size`."""
    if isinstance(optic, ThinLens):
        middle, half = maths.vec2(0), maths.vec2(0, optic.diameter) / 2
    else:
        box = optic.field.whole
        is_open_below, is_open_above = box.low.xy < -LARGEST_BOUND, box.high.xy > LARGEST_BOUND
        low, high = (
            maths.where(is_open_below, 0, box.low.xy),
            maths.where(is_open_above, 0, box.high.xy),
        )
        middle = (low + high) / 2
        sides = maths.where(is_open_below & is_open_above, 4 * size, high - low)
        half = maths.where(sides.x > WIDE * sides.y, sides * (0.5, 0), sides * (0, 0.5))
    return maths.vec4(*(to_scene(optic, middle + side * _FILLED * half) for side in (-1, 1)))
