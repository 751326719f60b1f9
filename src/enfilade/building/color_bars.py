"""Colour bars: the key to a colour map, as a strip with numbers, which faces the eye.

Lengths on the sheet are in ems, from the middle of the strip's left side.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.building.axes import Axes, Span, checked_span
from enfilade.building.axes_layout import EMS_IN_DIAGONAL
from enfilade.building.cutouts import Cutout, Shape, rectangle, shapes_of
from enfilade.building.formulas import CAP_HEIGHT, typeset
from enfilade.building.inks import Inks
from enfilade.building.signs import checked_text
from enfilade.building.ticks import ticks
from enfilade.errors import SceneError
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Scalar, Vector
from enfilade.scene import checks
from enfilade.scene.color import Color
from enfilade.scene.color import color as checked_color
from enfilade.scene.colormaps import Name, color_table, widened
from enfilade.scene.eye import Eye, typical_scale
from enfilade.scene.lights import Light
from enfilade.scene.materials import SURFACE, Unlit
from enfilade.scene.nodes import Billboard, Bounds, Group, Node, Object

_WIDTH, _HEIGHT, _RULE, _TICK, _GAP = 1.0, 12.0, 0.06, 0.3, 0.25
_WIDEST_HEADING = 5.0  # a wider title runs along the strip instead
_MAX_TICKS = 7


@dataclass(frozen=True, eq=False, init=False)
class ColorBar(Billboard):
    """The key to `colormap(values, name, range)`: an upright strip that is `size` metres tall.

    Without a `position` it keeps to the right of the other things in its scene or group, from
    whichever side they are seen, and its size suits them.
    """

    table: Array
    range: Span
    label: str
    size: Scalar | None
    color: Color | None
    is_placed: bool
    # If it stands beside other things: half of the box round them, and how many ems clear of it.
    beside: tuple[Array, float] | None
    _cutout: Cutout = field(repr=False)

    def __init__(
        self,
        name: Name,
        range: Sequence[float] | Array,
        label: str = "",
        *,
        position: Vector | None = None,
        size: Scalar | None = None,
        color: Color | None = None,
    ) -> None:
        super().__init__(position=(0, 0, 0) if position is None else position)
        self.__dict__.update(table=color_table(name), is_placed=position is not None, beside=None)
        checks.store(
            self,
            range=(range, _range),
            label=(label, checked_text),
            size=(size, checks.optional(checks.length)),
            color=(color, checks.optional(checked_color)),
        )
        self.__dict__.update(_cutout=_sheet(self.range, label))

    def among(self, others: Sequence[Node | Light]) -> "ColorBar":
        if self.is_placed or (box := _subject(others)) is None:
            return self
        has_axes = any(isinstance(other, Axes) for other in others)
        bars = [other for other in others if isinstance(other, ColorBar) and other.beside]
        clearance = (3.5 if has_axes else 1) + sum(bar._cutout.mesh.box[1, 0] + 1 for bar in bars)
        placed = copy.copy(self)
        placed.__dict__.pop("parent_from_local", None)
        placed.__dict__.update(position=tuple(box.center.tolist()), is_placed=True)
        placed.__dict__.update(beside=(box.size / 2, float(clearance)))
        return placed

    def facing(self, eye: Eye, outer_from_local: Expr) -> Iterator[tuple[Object, Expr]]:
        point = matrices.transform_point(outer_from_local, 0)
        view, scale = eye.facing(point), typical_scale(outer_from_local)
        if self.beside:
            halves, clearance = self.beside
            edges = [matrices.transform_vector(outer_from_local, e) for e in np.diag(halves)]
            fitting = 2 * maths.length(maths.vec3(*map(maths.length, edges))) / EMS_IN_DIAGONAL
            em = fitting if self.size is None else scale * self.size / _HEIGHT
            # Outside the upright cylinder round them, it stays put while the eye goes round.
            level = (maths.length(maths.cross(edge, eye.up)) for edge in edges)
            aside = maths.length(maths.vec3(*level)) + clearance * em
        else:
            em = scale * (1 if self.size is None else self.size) / _HEIGHT
            aside = -em * _WIDTH / 2
        paint = self._paint(Inks.of(self.color, eye.backdrop))
        matrix = eye.sheet(point + aside * view.right, em * view.right, em * view.up, em)
        yield Object(self._cutout.mesh, paint, shadows=False, name=self.label), matrix

    def _paint(self, inks: Inks) -> Unlit:
        x, y, _ = SURFACE.local
        colors = maths.pick(self.table, (y / _HEIGHT + 0.5) * len(self.table))
        is_strip = (abs(x - _WIDTH / 2) < _WIDTH / 2) & (abs(y) < _HEIGHT / 2)
        return Unlit(self._cutout.color(maths.where(is_strip, colors, inks.halo), inks.text))


def _range(value: Any, what: str) -> Span:
    pair = checks.Numbers("two plain, finite numbers (low, high)", (2,), fixed=True)
    return checked_span(widened(*pair(value, what)), what)


def _subject(nodes: Sequence[Node | Light]) -> Bounds | None:
    """The box of the axes among some nodes, or else of all that is finite."""
    if boxes := [axes.placed_box for axes in nodes if isinstance(axes, Axes)]:
        return Bounds.around(np.array(boxes))
    try:
        box = Group([node for node in nodes if not isinstance(node, Billboard)]).bounds
    except SceneError:  # nothing has bounds
        return None
    return box if box.size.any() else None


def _sheet(span: Span, label: str) -> Cutout:
    top, half = _HEIGHT / 2, _RULE / 2
    shapes = [rectangle(-half, y - half, _WIDTH + half, y + half) for y in (-top, top)]
    shapes += [rectangle(x - half, -top, x + half, top) for x in (0, _WIDTH)]
    numbers = [(tick.share, typeset(tick.text)) for tick in ticks(*span, _MAX_TICKS)]
    right = _WIDTH + _TICK + _GAP + max(text.width for _, text in numbers)
    for share, text in numbers:
        y = _HEIGHT * share - top
        shapes.append(rectangle(_WIDTH, y - half, _WIDTH + _TICK, y + half))
        shapes += _moved(shapes_of(text), _WIDTH + _TICK + _GAP, y - CAP_HEIGHT / 2)

    title = typeset(label, "center")
    left, bottom, end, height = title.extent
    if end - left <= _WIDEST_HEADING:
        indent = max((_WIDTH - title.width) / 2, 0)
        shapes += _moved(shapes_of(title), indent, top + 0.8 - bottom)
    else:  # a quarter turn, to be read from below
        turned = [[polygon @ [(0, 1), (-1, 0)] for polygon in shape] for shape in shapes_of(title)]
        shapes += _moved(turned, right + 0.6 + height, -(left + end) / 2)
    return Cutout.of(shapes, blanks=[rectangle(0, -top, _WIDTH, top)])


def _moved(shapes: Sequence[Shape], x: float, y: float) -> list[Shape]:
    return [[polygon + (x, y) for polygon in shape] for shape in shapes]
