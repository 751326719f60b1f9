"""Origin rebasing: a part far from its object's origin is rewritten about a nearby one.

Shaders compute in float32. For a ball moved by 100,000 m they would get a point near 100,000, with
only a centimetre's precision, and subtract the offset from that: a catastrophic cancellation. So
the renderers give them the point relative to a nearby origin, and (point + origin) − offset is
reassociated here, in float64, as point + (origin − offset).
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from enfilade.arrays import Array, power_of_two
from enfilade.maths.expression import Expr, apply, constant, topological_order
from enfilade.maths.operations import swizzle
from enfilade.scene.materials import SURFACE, Material
from enfilade.sdf import probing
from enfilade.sdf.parts import FARTHEST, POINT, Part

# A value as the sum of an expression and a constant, which may be far larger.
_Sum = tuple[Expr, Array]


def recentred(part: Part, materials: Iterable[Material], start: dict[str, Any]) -> Part:
    """The same part as seen from `origin`, if that is needed."""
    box = probing.finite_view(probing.box_at(part, start))

    def nearest_multiple(sizes: float, least: float = 0) -> Array:
        """Neighbouring parts get the same origin, and so can still share one material."""
        spacing = max(power_of_two(sizes * float(np.ptp(box, axis=0).max())), least)
        return spacing * np.round(box.mean(axis=0) / spacing)

    origin = nearest_multiple(FARTHEST)
    parameters = (value for material in materials for value in material.parameters().values())
    if origin.any() and any(SURFACE.uv.data in value.inputs for value in parameters):
        # A texture is projected from the origin, so that moves only if it must, by whole metres.
        origin = nearest_multiple(16 * FARTHEST, least=1)
    if not origin.any():
        return part
    low, high = _reassociated([part.low - origin, part.high - origin], origin)
    part = part.rewritten(lambda roots: _reassociated(roots, origin))
    return replace(part, low=low, high=high, origin=tuple(origin.tolist()))


def _reassociated(roots: list[Expr], origin: Array) -> list[Expr]:
    """The expressions at POINT + origin, with each constant added as late as it can be."""
    sums: dict[int, _Sum] = {}
    for node in topological_order(roots):
        if node.op == "input":
            is_point = node.data == POINT.data
            sums[id(node)] = node, origin if is_point else np.zeros(node.size)
        elif node.is_constant:
            sums[id(node)] = constant(np.zeros(node.size)), node.data
        else:
            sums[id(node)] = _propagated(node, [sums[id(arg)] for arg in node.args])
    return [_total(sums[id(root)]) for root in roots]


def _propagated(node: Expr, args: list[_Sum]) -> _Sum:
    """The constants pass through an operation that is linear in them; any other gets the totals."""
    op, (parts, offsets) = node.op, zip(*args, strict=True)
    if op == "swizzle":
        return getattr(parts[0], node.data), swizzle(offsets[0], node.data)
    if op in ("add", "subtract", "negate", "vec2", "vec3", "vec4"):
        return _simplified(op, parts), apply(op, *map(constant, offsets)).data
    if op == "multiply" and parts[0].is_constant:
        args = args[::-1]
    if op in ("multiply", "divide", "dot") and args[1][0].is_constant:
        (part, offset), factor = args[0], _total(args[1])
        large = apply(op, constant(offset), factor, checked=False)
        return apply(op, part, factor, checked=False), large.data
    if op in ("min", "max"):  # what both sides have in common is taken out
        common = np.where(np.abs(offsets[0]) < np.abs(offsets[1]), *offsets)
        return apply(op, *(_total((part, offset - common)) for part, offset in args)), common
    return Expr(op, tuple(map(_total, args)), node.size, node.data), np.zeros(node.size)


def _simplified(op: str, parts: tuple[Expr, ...]) -> Expr:
    """Apply an operation, but without adding or subtracting a zero."""
    if op in ("add", "subtract") and parts[1].size <= parts[0].size and parts[1].is_constant:
        return _total((parts[0], parts[1].data if op == "add" else -parts[1].data))
    return apply(op, *parts)


def _total(value: _Sum) -> Expr:
    part, offset = value
    return part + constant(offset) if offset.any() else part
