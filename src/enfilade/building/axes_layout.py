"""Where the parts of some `Axes` are, as expressions of the eye.

The grids are on the three far sides of the box. Each axis is drawn on an edge of the box's
silhouette, so that nothing inside can hide its numbers, and they stand outside that edge. Where an
axis is too foreshortened for all its numbers, every other one is hidden, and then all but its ends.
A thing is hidden by scaling it to nothing.

Parts of one kind differ only in their constants, whichever axis they are on. So they are one
family, and share their code.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.building.inks import Inks
from enfilade.building.labels import Caption
from enfilade.building.ticks import ticks
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, lift
from enfilade.maths.tape import evaluate
from enfilade.scene import motion
from enfilade.scene.eye import Eye, typical_scale
from enfilade.scene.materials import Unlit
from enfilade.scene.nodes import Object
from enfilade.scene.shapes import Rectangle

EMS_IN_DIAGONAL = 26
# In ems.
_AXIS_WIDTH, _GRID_WIDTH, _TICK, _GAP = 0.085, 0.06, 0.3, 0.25
_TITLE_SIZE = 1.2
_ROOM = np.array([0.45, 0.25])  # between two numbers of an axis: across, or up and down
_CLEARANCE = np.array([0.27, 0.08])  # and between those of two axes
_TICK_SPACING = 2.4  # at the least, when an axis is seen square on
_MAX_TICKS = 7
_END_ON = 0.3  # of its length: an axis that looks shorter than this has no title


class Scale(NamedTuple):
    """What one axis says."""

    first: float
    last: float
    title: str


class _Ribbon(Rectangle):
    is_obstacle = False


class _Placed(NamedTuple):
    caption: Caption
    center: Expr
    size: float  # in ems
    is_shown: Expr


class Box:
    """A box with a corner at the origin, as an eye sees it. `size` is an em in the box's units."""

    def __init__(self, eye: Eye, outer_from_box: Expr, sides: Array, size: float | None) -> None:
        self.outer_from_box, self.sides = outer_from_box, sides
        self.origin = matrices.transform_point(outer_from_box, 0)
        self.center = matrices.transform_point(outer_from_box, sides / 2)
        self.eye = replace(eye, target=self.center) if eye.target is None else eye
        edges = [self.edge(n) for n in range(3)]
        self.em = maths.sqrt(sum(maths.dot(edge, edge) for edge in edges)) / EMS_IN_DIAGONAL
        if size is not None:
            self.em = typical_scale(outer_from_box) * size
        drops = (maths.min(maths.dot(edge, eye.up), 0) for edge in edges)
        self._floor = maths.dot(self.origin, eye.up) + sum(drops)

        # The eye in the box's coordinates, by Cramer's rule.
        position = eye.position
        if eye.is_orthographic:
            position = self.center + 1e4 * self.em * self.eye.facing(self.center).to_eye
        x, y, z = (matrices.transform_vector(outer_from_box, axis) for axis in np.eye(3))
        normals = maths.cross(y, z), maths.cross(z, x), maths.cross(x, y)
        volume = maths.dot(x, normals[0])
        place = maths.vec3(*(maths.dot(position - self.origin, normal) for normal in normals))
        place /= volume + (volume == 0)
        self._is_before, self._is_outside = place < 0, (place < 0) | (place > sides)

    def edge(self, n: int) -> Expr:
        return matrices.transform_vector(self.outer_from_box, np.diag(self.sides)[n])

    def far_side(self, n: int) -> Expr:
        """0 or 1: along an axis, the face whose inside is seen. If both are, it is the first."""
        return maths.dot(self._is_before, np.eye(3)[n])

    def is_seen_from_outside(self, n: int) -> Expr:
        """Whether the other face is."""
        return maths.dot(self._is_outside, np.eye(3)[n])

    def line(self, start: Expr, step: Expr, width: float) -> Expr:
        """A ribbon that turns about its length. The wider it is, the nearer it counts as."""
        middle, width_now = start + step / 2, width * self.em
        across = maths.normalize(maths.cross(self.eye.facing(middle).to_eye, step))
        return self.eye.sheet(middle, step, width_now * across, 1.5 * width_now)

    def above_the_floor(self, center: Expr, x: Expr, y: Expr, drop: float) -> Expr:
        """A sheet that reaches `drop` ems down, slid towards the eye until no floor can hide it."""
        depth = self._floor - maths.dot(center, self.eye.up) + drop * self.em
        rise = maths.dot(self.eye.facing(center).to_eye, self.eye.up)
        climb = (rise > 0) * maths.max(depth, 0) / maths.max(rise, 0.05)
        return self.eye.sheet(center, x, y, climb + self.em / 2)


class _Axis:
    def __init__(self, box: Box, n: int, scale: Scale) -> None:
        self._box, self._n, self.edge = box, n, box.edge(n)
        in_ems = maths.length(self.edge) / maths.max(box.em, 1e-30)
        room = np.max([evaluate(in_ems, moment) for moment in motion.moments_for(in_ems)])
        most = int(np.clip(np.nan_to_num(room) / _TICK_SPACING + 1, 3, _MAX_TICKS))
        self.ticks = ticks(scale.first, scale.last, most)
        self.start, self._outward = self._silhouette_edge()
        self.numbers, self.titles = self._captions(scale.title)

    def _silhouette_edge(self) -> tuple[Expr, Expr]:
        """Where it starts, and the direction in the picture that leads away from the box.

        Of the four edges along it, two lie between a face whose outside is seen and one whose
        inside is. The lower is taken, or if they are upright the left one.
        """
        box, others = self._box, ((self._n + 1) % 3, (self._n + 2) % 3)
        sides = [(box.edge(n), box.far_side(n), box.is_seen_from_outside(n)) for n in others]
        # Seen from its end, an axis is inside the silhouette, and its numbers go above it.
        is_inside = box.is_seen_from_outside(self._n) & ~(sides[0][2] | sides[1][2])
        starts, outwards, scores = [], [], []
        for (one, far, is_seen), (other, far_too, is_seen_too) in (sides, sides[::-1]):
            is_only_other_seen = is_seen_too & ~is_seen
            starts.append(box.origin + (1 - far) * one + (far_too != is_only_other_seen) * other)
            middle = starts[-1] + self.edge / 2
            view = box.eye.facing(middle)
            x, y = maths.normalize(view.projected(self.edge))
            # A lone axis has no side that is away from the rest, and its numbers go below it.
            offset = view.projected(middle - box.center) - 1e-3 * box.em * lift((0.5, 1))
            aside, away = maths.vec2(y, -x), maths.where(is_inside, (0, 1), offset)
            outwards.append(maths.where(maths.dot(aside, away) < 0, -aside, aside))
            scores.append(-maths.dot(maths.where(is_inside, offset, outwards[-1]), (0.4, 1)))
        is_first = scores[0] >= scores[1]
        return maths.where(is_first, *starts), maths.where(is_first, *outwards)

    def tick_marks(self) -> Iterator[Expr]:
        box, outward = self._box, self._outward
        for tick in self.ticks:
            point = self.start + tick.share * self.edge
            view = box.eye.facing(point)
            step = _TICK * box.em * view.along(outward)
            across = _AXIS_WIDTH * box.em * view.along(maths.vec2(-outward.y, outward.x))
            yield box.above_the_floor(point + step / 2, step, across, _TICK)

    def _captions(self, title: str) -> tuple[list[_Placed], list[_Placed]]:
        box, marks = self._box, self.ticks
        numbers = [caption for tick in marks if (caption := Caption.of(tick.text))]
        largest = np.max([caption.half for caption in numbers], axis=0)
        # Each caption has its nearest side or corner towards the axis.
        lean = maths.clamp(self._outward * (3, 1.5), -1, 1)
        past_numbers = maths.dot(abs(self._outward), (1 + abs(lean)) * largest) + 2 * _GAP

        # In perspective, numbers are closest for their size at one end or the other.
        ends = self.start, self.start + self.edge
        spans = [abs(box.eye.facing(end).projected(self.edge)) for end in ends]
        capacity = maths.min(*(maths.max(*span / (2 * largest + _ROOM)) for span in spans))
        step = marks[1].share - marks[0].share
        fit_all, fit_evens, fit_ends = (
            capacity * step * n >= box.em for n in (1, 2, len(marks) - 1)
        )
        fit_evens &= sum(tick.is_even for tick in marks) > 1
        is_end_on = maths.min(*map(maths.length, spans)) < _END_ON * maths.length(self.edge)

        def placed(caption: Caption, share: float, is_even: bool, is_title: bool) -> _Placed:
            size, point = _TITLE_SIZE if is_title else 1, self.start + share * self.edge
            distance = _TICK + _GAP + past_numbers * is_title
            offset = self._outward * distance + lean * (size * caption.half)
            center = point + box.em * box.eye.facing(point).along(offset)
            is_end = share in (marks[0].share, marks[-1].share)
            is_shown = fit_all | maths.where(fit_evens, is_even, fit_ends & is_end)
            return _Placed(caption, center, size, maths.where(is_title, ~is_end_on, is_shown))

        pairs, heading = zip(numbers, marks, strict=True), Caption.of(title)
        titles = [placed(heading, 0.5, False, True)] if heading else []
        return [placed(each, tick.share, tick.is_even, False) for each, tick in pairs], titles


def parts_of(
    box: Box, scales: Sequence[Scale], inks: Inks, has_grid: bool
) -> Iterator[tuple[Object, Expr]]:
    axes = {n: _Axis(box, n, scale) for n, scale in enumerate(scales) if box.sides[n] > 0}
    rule, grid = (Object(_Ribbon(), Unlit(ink), shadows=False) for ink in (inks.axis, inks.grid))
    if has_grid:
        yield from ((grid, matrix) for matrix in _grid(box, axes))
    for n, axis in axes.items():
        yield rule, box.line(axis.start, axis.edge, _AXIS_WIDTH)
        yield from ((rule, matrix) for matrix in axis.tick_marks())
        # Only at their ends can the numbers of two axes meet. There, the later axis gives way.
        others = [m for m in ((n + 1) % 3, (n + 2) % 3) if m in axes]
        ends = [(axes[m].numbers[end], m < n) for m in others for end in (0, -1)]
        first, *between, last = axis.numbers
        for placed, rivals in (
            *((number, ends) for number in (first, last)),
            *((number, []) for number in between),
            *((title, [(end, True) for end, _ in ends]) for title in axis.titles),
        ):
            yield placed.caption.inked(inks), _lettering(box, placed, rivals)


def _grid(box: Box, axes: dict[int, _Axis]) -> Iterator[Expr]:
    """On each far face, a line from each tick, and a border."""
    for face in range(3):
        one, other = (face + 1) % 3, (face + 2) % 3
        if one in axes and other in axes:
            corner = box.origin + box.far_side(face) * box.edge(face)
            for across, along in ((one, other), (other, one)):
                for share in sorted({0, 1, *(round(tick.share, 6) for tick in axes[across].ticks)}):
                    yield box.line(corner + share * box.edge(across), box.edge(along), _GRID_WIDTH)


def _lettering(box: Box, placed: _Placed, rivals: Sequence[tuple[_Placed, bool]]) -> Expr:
    """It is hidden where it would touch a rival that has priority."""
    view, is_shown = box.eye.facing(placed.center), placed.is_shown
    half = placed.size * placed.caption.half
    for rival, has_priority in rivals:
        there, growth = box.eye.at_depth_of(placed.center, rival.center, view.back)
        needed = growth * lift(rival.size * rival.caption.half) + (half + _CLEARANCE)
        touches = maths.min(*(abs(view.projected(there - placed.center)) < box.em * needed))
        is_shown &= ~(touches & rival.is_shown & has_priority)
    em = box.em * placed.size * is_shown
    return box.above_the_floor(placed.center, em * view.right, em * view.up, half[1] + 0.2)
