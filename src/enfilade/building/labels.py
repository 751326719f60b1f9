"""Labels: lettering with no plate, which stands at a point and faces the eye."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.building.cutouts import Cutout, shapes_of
from enfilade.building.formulas import typeset
from enfilade.building.inks import Inks
from enfilade.building.signs import checked_text
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Scalar, Vector, lift
from enfilade.scene import checks
from enfilade.scene.color import Color
from enfilade.scene.color import color as checked_color
from enfilade.scene.eye import Eye, typical_scale
from enfilade.scene.materials import Unlit
from enfilade.scene.nodes import Billboard, Object

# The point of a label that is at its position, in halves of its width and height from its centre.
_ACROSS, _UPRIGHT = {"left": -1, "right": 1}, {"bottom": -1, "top": 1}
ANCHORS = {
    "center": (0, 0),
    **{name: (x, 0) for name, x in _ACROSS.items()},
    **{name: (0, y) for name, y in _UPRIGHT.items()},
    **{f"{v} {h}": (x, y) for v, y in _UPRIGHT.items() for h, x in _ACROSS.items()},
}
_MARGIN = 0.3  # ems between the position and the lettering that is anchored beside it
_NEARER = 1.5  # ems by which it comes forward, out of the surface that it may be placed on


class Caption(NamedTuple):
    """Some text, cut out round the origin."""

    text: str
    cutout: Cutout
    half: Array  # of its width and its height, in ems

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(text: str, align: str = "center") -> "Caption | None":
        """None if it is blank."""
        set_text = typeset(text, align)
        if not (shapes := shapes_of(set_text)):
            return None
        low, high = np.reshape(set_text.extent, (2, 2))
        centred = [[polygon - (low + high) / 2 for polygon in shape] for shape in shapes]
        return Caption(text, Cutout.of(centred), (high - low) / 2)

    def inked(self, inks: Inks) -> Object:
        paint = Unlit(self.cutout.color(inks.halo, inks.text))
        return Object(self.cutout.mesh, paint, shadows=False, name=self.text)


@dataclass(frozen=True, eq=False, init=False)
class Label(Billboard):
    """Lettering that faces the eye. `$…$` in it is a formula, and `size` is an em in metres.

    Without a `color` it is dark on a light background, and otherwise white. `anchor` is the part of
    it that is at `position`: "center", "left", "right", "top", "bottom", "top left" and so on.
    """

    text: str
    size: Scalar
    color: Color | None
    anchor: str
    _caption: Caption | None = field(repr=False)

    def __init__(
        self,
        text: str,
        position: Vector = (0.0, 0.0, 0.0),
        size: Scalar = 0.1,
        color: Color | None = None,
        *,
        anchor: str = "center",
        name: str = "",
    ) -> None:
        super().__init__(position=position, name=name)
        checks.store(
            self,
            text=(text, checked_text),
            size=(size, checks.length),
            color=(color, checks.optional(checked_color)),
            anchor=(anchor, checks.one_of(*ANCHORS)),
        )
        align = next((side for side in _ACROSS if side in anchor), "center")
        self.__dict__.update(_caption=Caption.of(text, align))

    def facing(self, eye: Eye, outer_from_local: Expr) -> Iterator[tuple[Object, Expr]]:
        if (caption := self._caption) is None:
            return
        point = matrices.transform_point(outer_from_local, 0)
        view, em = eye.facing(point), typical_scale(outer_from_local) * maths.max(self.size, 0)
        offset = lift(-(caption.half + _MARGIN) * ANCHORS[self.anchor])
        center = point + em * view.along(offset)
        matrix = eye.sheet(center, em * view.right, em * view.up, _NEARER * em)
        yield caption.inked(Inks.of(self.color, eye.backdrop)), matrix
