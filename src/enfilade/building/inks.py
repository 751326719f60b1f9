"""The colours of labels, axes and colour bars, which are chosen to stand out from the backdrop."""

from typing import NamedTuple

from enfilade import maths
from enfilade.extract.eyes import LUMINANCE
from enfilade.maths.expression import Expr
from enfilade.maths.tape import evaluate
from enfilade.scene import motion
from enfilade.scene.color import Color
from enfilade.scene.eye import Backdrop

_DARK, _LIGHT = 0.008, 1.0
_MID_GREY = 0.18  # from which black and white stand out equally
_LEAST_CONTRAST = 2.2


class Inks(NamedTuple):
    text: Expr
    halo: Expr
    axis: Expr
    grid: Expr

    @staticmethod
    def of(color: Color | None, backdrop: Backdrop | None) -> "Inks":
        """The halo is the backdrop's own colour if the ink shows on that, or else its opposite."""
        is_on_light = backdrop is not None and backdrop.luminance > _MID_GREY
        ink = maths.vec3((_DARK if is_on_light else _LIGHT) if color is None else color)
        luminance = float(evaluate(ink, motion.values_at([ink])) @ LUMINANCE)
        halo = maths.vec3(_DARK if luminance > _MID_GREY else _LIGHT)
        if backdrop is None:  # then lines must show on walls of any shade
            lines = maths.vec3(0.24) if color is None else ink
            return Inks(ink, halo, lines, _blend(lines, maths.vec3(0.13), 0.7))
        if _contrast(luminance, backdrop.luminance) > _LEAST_CONTRAST:
            halo = backdrop.color
        axis, grid = (_blend(ink, backdrop.color, share) for share in (0.15, 0.64))
        return Inks(ink, halo, axis, grid)


def _contrast(one: float, other: float) -> float:
    """The contrast ratio of two luminances, as the Web Content Accessibility Guidelines have it."""
    return (max(one, other) + 0.05) / (min(one, other) + 0.05)


def _blend(one: Expr, other: Expr, share: float) -> Expr:
    """In gamma space, where equal steps look about equal."""
    return maths.mix(maths.sqrt(one), maths.sqrt(other), share) ** 2
