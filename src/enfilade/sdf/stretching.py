"""Offsetting a field that was scaled non-uniformly, which needs its true distance.

Dividing the point by the factors keeps the shape, but leaves only a lower bound on the distance: it
is too small along the axes that grew most. Sphere tracing does not mind, but an offset layer comes
out uneven. So `scaled` annotates the expression, and `rounded` and `onion` swap each annotated
distance for a search (see `closest_point`). A field that is never offset pays nothing.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from enfilade import maths
from enfilade.maths.expression import (
    Expr,
    Scalar,
    annotated,
    apply,
    lift,
    substitute,
    topological_order,
    with_inputs,
)
from enfilade.maths.tape import evaluate, record
from enfilade.scene import motion
from enfilade.sdf import probing
from enfilade.sdf.closest_point import to_surface, to_tangent_plane
from enfilade.sdf.parts import POINT, Part

# The budget for each step of a ray. A search takes 100 loop iterations, and it or a gradient writes
# the solid's formula out seven times.
_MAX_SEARCHES, _MAX_ITERATIONS, _MAX_STEPS = 3, 330, 8000


class _Stretch(NamedTuple):
    """A note on a distance. Its node's arguments are that distance, and the point it is from."""

    part: Part  # with its point divided by the factors, and its distance not yet multiplied
    factors: Expr
    unit: Expr  # by how much the field has been scaled since
    radius: Expr  # from the surface, within which the true distance is needed


def rescaled(part: Part, factors: Expr) -> Part:
    """A part whose point has just been divided by one number or three, with its distance to fit."""
    smallest, largest = maths.min(*maths.vec3(factors)), maths.max(*maths.vec3(factors))

    def enlarged(node: Expr, note: _Stretch) -> Expr:
        return annotated(node.args[0], node.args[1], note._replace(unit=note.unit * smallest))

    if factors.size == 1 or (factors.is_constant and smallest == largest):
        distance = _with_notes_swapped(part.distance, enlarged) * smallest
    else:
        distance = annotated(part.distance * smallest, POINT, _note_for(part, factors))
    return replace(part, distance=distance, slack=largest / smallest * part.slack)


def _note_for(part: Part, factors: Expr) -> _Stretch:
    """A stretch of a stretch along the same axes is noted as one."""
    if part.distance.op == "note" and (point := part.distance.args[1]).inputs == POINT.inputs:
        earlier = part.distance.data
        origin, *ends = evaluate(point, {"@p": np.vstack([np.zeros(3), np.eye(3)])})
        slopes = np.diag(ends - origin)
        probe = np.array([-0.7, 1.9, 3.1])
        if slopes.all() and np.allclose(evaluate(point, {"@p": probe}), origin + slopes * probe):
            part = earlier.part.remapped(point, part.low, part.high)
            factors = earlier.factors / np.abs(slopes)
    return _Stretch(part, factors, lift(1), lift(0))


def with_true_distance(part: Part, offset: Scalar) -> Part:
    """The part with a true distance, as far out as its surface is about to be moved."""
    if part.has_filaments or not (notes := _notes_in(part.distance)):
        return part

    def farther(node: Expr, note: _Stretch) -> Expr:
        radius = note.radius + 2 * abs(lift(offset)) / note.unit
        return annotated(node.args[0], node.args[1], note._replace(radius=radius))

    may_search = sum(len(_csg_tree(note.part)[1]) for note in notes) <= _MAX_SEARCHES
    distance = _rewritten(_with_notes_swapped(part.distance, farther), is_quick=not may_search)
    return replace(part, distance=affordable(distance))


def affordable(distance: Expr) -> Expr:
    """The distance with cheaper estimates in place of its searches, if it is over the budget."""
    if not any(map(_is_needed, _notes_in(distance))):
        return distance
    if record([distance]).iterations > _MAX_ITERATIONS:
        distance = _rewritten(distance, is_quick=True)
    if (tape := record([distance])).iterations > _MAX_ITERATIONS or len(tape.steps) > _MAX_STEPS:
        return _with_notes_swapped(distance, lambda node, note: _at(_lower_bound(note), node))
    return distance


def _notes_in(distance: Expr) -> list[_Stretch]:
    outermost = topological_order([distance], lambda node: node.op == "note")
    return [node.data for node in outermost if node.op == "note"]


def _is_needed(note: _Stretch) -> bool:
    return not (note.radius.is_constant and note.radius == 0)


def _rewritten(distance: Expr, is_quick: bool) -> Expr:
    def searched(node: Expr, note: _Stretch) -> Expr:
        if not _is_needed(note):
            return node
        return annotated(_at(_true_distance(note, is_quick), node), node.args[1], note)

    return _with_notes_swapped(distance, searched)


def _at(distance: Expr, node: Expr) -> Expr:
    return with_inputs(distance, {"@p": node.args[1]})


def _lower_bound(note: _Stretch) -> Expr:
    return note.part.distance * maths.min(*note.factors)


def _with_notes_swapped(distance: Expr, swap: Callable[[Expr, _Stretch], Expr]) -> Expr:
    return substitute([distance], lambda n: swap(n, n.data) if n.op == "note" else None)[0]


def _csg_tree(part: Part) -> tuple[list[Expr], set[int]]:
    """The nodes of a distance's sharp CSG tree, in topological order; and the ids of its leaves."""
    box = probing.finite_view(probing.box_at(part, motion.values_at([part.low, part.high])))
    epsilon = 1e-3 * np.ptp(box, axis=0).min()  # by less than this, a cutter is grown

    def is_leaf(node: Expr) -> bool:
        if node.size > 1 or not _has_point(node):
            return True
        if node.op in ("multiply", "subtract") and node.args[1].is_constant:
            return not 0 < float(node.args[1]) < (epsilon if node.op == "subtract" else np.inf)
        return node.op not in ("min", "max", "negate", "note")

    nodes = [node for node in topological_order([part.distance], is_leaf) if node.size == 1]
    return nodes, {id(node) for node in nodes if is_leaf(node) and _has_point(node)}


def _was_exact(solid: Part, factors: Expr) -> bool:
    """Whether, before the stretch, one step down the gradient led to the surface.

    A search relies on that. It does not hold in a fillet, or off a corner that is kept sharp.
    """
    values, box, points = next(probing.random_samples(solid, 2000, factors, spread=1.3))

    distances = partial(probing.distances, solid, values=values)
    here, gradient = probing.value_and_gradient(distances, points, 1e-8 * np.ptp(box, axis=0).min())
    direction = gradient * evaluate(factors, values) ** 2
    with np.errstate(all="ignore"):
        landed = points - direction * (here / (direction * gradient).sum(axis=1))[:, None]
    return bool((np.abs(distances(landed)) < 1e-3 * np.abs(here)).all())


def _has_point(value: Expr) -> bool:
    return POINT.data in value.inputs


def _true_distance(note: _Stretch, is_quick: bool) -> Expr:
    """Each solid is searched alone, since a search would not settle at an edge between two.

    Beyond the search radius it is only the lower bound, which saves the search and keeps rays safe.
    """
    bound, largest = _lower_bound(note), maths.max(*note.factors)
    lower = abs(bound)
    upper = maths.min(abs(note.part.distance) * largest * note.part.slack, note.radius)
    exact: dict[int, Expr] = {}
    nodes, solids = _csg_tree(note.part)
    for node in nodes:
        if not _has_point(node):
            exact[id(node)] = node
        elif node.op in ("min", "max", "negate"):
            exact[id(node)] = apply(node.op, *(exact[id(arg)] for arg in node.args))
        elif id(node) not in solids:
            exact[id(node)] = exact[id(node.args[0])]
        elif is_quick or not _was_exact(replace(note.part, distance=node), note.factors):
            exact[id(node)] = to_tangent_plane(node, note.radius)
        else:
            is_convex = probing.is_convex(replace(note.part, distance=node))
            skip = lower >= upper
            exact[id(node)] = to_surface(node, note.factors, note.radius, is_convex, skip)
    magnitude = maths.max(maths.min(abs(exact[id(note.part.distance)]), upper), lower)
    return maths.where(bound < 0, -magnitude, magnitude)
