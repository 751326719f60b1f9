"""The representation of a field, and the CSG operations on it.

A field is a list of parts. Each is a distance expression with an axis-aligned bounding box (AABB)
and materials. Union takes the minimum of two distances, or a smooth minimum for a fillet.
Intersection is the same on negated distances, by De Morgan's law. Each operation also carries the
box, the materials' blend weights and what is known of the distance's accuracy.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from enfilade import maths
from enfilade.caching import cached_property
from enfilade.maths.expression import Expr, Scalar, all_with_inputs, lift
from enfilade.maths.tape import Tape, record
from enfilade.maths.values import symbol
from enfilade.scene.materials import Material

POINT = symbol("@p", 3)  # a 2D field is a 3D one that does not depend on z
ENDLESS = 1e9  # a bound that stands for none
LARGEST_BOUND = ENDLESS / 100  # a bound beyond this is ENDLESS, perhaps moved or turned
FARTHEST = 64  # a part is drawn within about half so many times its size of an origin
SHARP_CORNER = 1.75  # √3: the slack of a field whose corners stay sharp when it grows

# Materials and their blend weights, in postfix order: (a, b, weight) is a where the weight is 0 and
# b where it is 1. None is the material of the object that the field is put in.
Paint = tuple[Material | Expr | None, ...]


@dataclass(frozen=True, eq=False)
class Part:
    distance: Expr  # of POINT; negative inside
    low: Expr
    high: Expr
    paint: Paint = (None,)
    is_lipschitz: bool = True  # known to be 1-Lipschitz, so that it never exceeds the true distance
    slack: Scalar = 1.0  # by what factor it can underestimate, for growing the box safely
    has_filaments: bool = False  # whether it has filaments with no inside, as fractals do
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)  # of POINT, in the object's space: see `recentring`

    @cached_property
    def tape(self) -> Tape:
        return record([self.distance])

    @property
    def is_painted(self) -> bool:
        return len(self.paint) > 1 or self.paint[0] is not None

    @property
    def radius(self) -> Expr:
        """How far its box reaches from the origin along each axis."""
        return maths.max(abs(self.low), abs(self.high))

    def rewritten(self, rewrite: Callable[[list[Expr]], list[Expr]]) -> Part:
        """The part with its distance and blend weights rewritten, as one expression graph."""
        weights = [entry for entry in self.paint if isinstance(entry, Expr)]
        distance, *weights = rewrite([self.distance, *weights])
        paint = tuple(weights.pop(0) if isinstance(e, Expr) else e for e in self.paint)
        return replace(self, distance=distance, paint=paint)

    def remapped(self, point: Expr, low: Expr, high: Expr, *, distorts: bool = False) -> Part:
        """The part whose value at POINT is this one's at `point`, in a new box."""
        part = self.rewritten(lambda roots: all_with_inputs(roots, {"@p": point}))
        part = replace(part, low=low, high=high)
        return replace(part, is_lipschitz=False, slack=2 * lift(self.slack)) if distorts else part

    def changed(self, change: Callable[[Expr], Expr], margin: Scalar = 0.0) -> Part:
        """The part with its distance changed, by up to `margin`."""
        margin = lift(margin) * self.slack
        low, high = self.low - margin, self.high + margin
        return replace(self, distance=change(self.distance), low=low, high=high)


def _smooth_min(a: Expr, b: Expr, smooth: Scalar) -> tuple[Expr, Expr]:
    """Íñigo Quílez's quadratic smooth minimum of two distances, and b's blend weight in it."""
    width = lift(smooth)
    if width.is_constant and not float(width):
        return maths.min(a, b), b < a
    width = maths.max(width, 1e-9)
    closeness = maths.max(1 - abs(a - b) / width, 0)
    weight = maths.smoothstep(-width, width, a - b)
    return maths.min(a, b) - closeness * closeness * width / 4, weight


def _mixed(a: Paint, b: Paint, weight: Expr) -> Paint:
    return a if len(a) == len(b) == 1 and a[0] is b[0] else (*a, *b, weight)


def joined(parts: Sequence[Part], smooth: Scalar = 0.0) -> Part:
    """The union of some parts, as one."""
    first, *others = parts
    if not others:
        return first
    distance, paint = first.distance, first.paint
    for part in others:
        distance, weight = _smooth_min(distance, part.distance, smooth)
        paint = _mixed(paint, part.paint, weight)
    # One blend adds at most a quarter of its width, and any number of them at most the whole.
    slack = maths.max(*(part.slack for part in parts))
    margin = slack * smooth * min(len(others) / 4, 1)
    low = maths.min(*(part.low for part in parts)) - margin
    high = maths.max(*(part.high for part in parts)) + margin
    is_lipschitz = all(part.is_lipschitz for part in parts)
    has_filaments = any(part.has_filaments for part in parts)
    return Part(distance, low, high, paint, is_lipschitz, slack, has_filaments)


def _epsilon(a: Part, b: Part) -> Expr:
    """A length too small to see where two parts meet, but well above the rounding errors there."""
    size = maths.max(*(a.high - a.low), *(b.high - b.low))
    extent = maths.min(maths.max(*a.radius), maths.max(*b.radius), FARTHEST * size)
    return 4e-6 * maths.where(extent < ENDLESS / 1000, extent, 1)


def intersected(a: Part, b: Part, smooth: Scalar, *, outside: bool = False) -> Part:
    """The intersection of `a` and `b`; or, with `outside`, the difference `a` − `b`."""
    # A cutter is grown by an epsilon, so that one flush with a face leaves no skin.
    kept = b.distance - _epsilon(a, b) if outside else -b.distance
    negated, weight = _smooth_min(-a.distance, kept, smooth)
    # An unpainted cutter leaves its cut in the colour of what it cuts.
    paint = _mixed(a.paint, b.paint, weight) if b.is_painted else a.paint
    low = a.low if outside else maths.max(a.low, b.low)
    high = a.high if outside else maths.max(maths.min(a.high, b.high), low)
    slack = maths.max(a.slack, b.slack, SHARP_CORNER)
    has_filaments = a.has_filaments or (b.has_filaments and not outside)
    return Part(-negated, low, high, paint, a.is_lipschitz and b.is_lipschitz, slack, has_filaments)
