"""Bounded loops with an early exit, as nodes of the expression graph.

A Python loop would be unrolled into the graph, and could not stop on a value. `loop` instead calls
the user's step function once, on symbolic variables, and records the body as a tape of its own.
Whatever does not depend on those variables is hoisted out of the body (loop-invariant code motion).
"""

import builtins
import inspect
import itertools
from collections.abc import Callable
from typing import Any

from enfilade.errors import SceneError
from enfilade.maths.complexes import Complex, complex
from enfilade.maths.expression import Expr, describe_size, lift, topological_order
from enfilade.maths.tape import Body, Step, record, step_of
from enfilade.maths.values import symbol

MAX_ITERATIONS = 60_000  # iterations of all loops for one pixel; Mesa's driver stops at 65,535
MAX_USER_ITERATIONS = MAX_ITERATIONS - 5000  # in one field or material; the renderer needs the rest

_serials = itertools.count()


def loop(
    step: Callable[..., Any], start: Any, count: int, until: Callable[..., Any] | None = None
) -> Any:
    """Apply `step` to a state up to `count` times, stopping as soon as `until` holds.

    The state is a number, a vector or a complex number, or a tuple of those, which is then spread
    over the functions' arguments. Returns the last state.

        z, n = maths.loop(lambda z, n: (z * z + c, n + 1), (0j, 0), 100, lambda z, n: abs(z) > 2)
    """
    if not callable(step) or not (until is None or callable(until)):
        raise SceneError("A loop is written maths.loop(step, start, count, until), with functions.")
    if not isinstance(count, int) or not 0 <= count <= MAX_ITERATIONS:
        raise SceneError(
            f"A loop's count must be a plain whole number up to {MAX_ITERATIONS:,}, got {count!r}. "
            "To let a slider shorten it, count in the state and stop with `until`."
        )
    is_tuple = isinstance(start, tuple | list)
    starts = list(start) if is_tuple else [start]
    are_complex = [isinstance(value, Complex | builtins.complex) for value in starts]
    initial = list(map(_packed, starts, are_complex))
    serial = next(_serials)
    variables = [symbol(f"@loop{serial}.{n}", value.size) for n, value in enumerate(initial)]

    def unpacked(values: list[Expr]) -> list[Any]:
        pairs = zip(values, are_complex, strict=True)
        return [complex(value) if is_complex else value for value, is_complex in pairs]

    state = unpacked(variables)
    for function in filter(None, (step, until)):
        try:
            inspect.signature(function).bind(*state)
        except TypeError:
            raise SceneError(
                f"This loop's state has {len(state)} parts, so its functions take {len(state)} "
                "arguments. To start from one vector, write maths.vec2(...) or maths.vec3(...)."
            ) from None
        except ValueError:  # a built-in function, with no signature to check
            pass
    returned = step(*state)
    returned = list(returned) if is_tuple and isinstance(returned, tuple | list) else [returned]
    if len(returned) != len(state):
        raise SceneError(f"A loop's step must return {len(state)} values, got {len(returned)}.")
    updated = list(map(_packed, returned, are_complex))
    is_done = lift(until(*state) if until else 0)
    _check_sizes(initial, updated, is_done)

    node = _loop_node(initial, variables, [is_done, *updated], count)
    results = unpacked([Expr("result", (node,), v.size, n) for n, v in enumerate(initial)])
    return tuple(results) if is_tuple else results[0]


def _packed(value: Any, is_complex: bool) -> Expr:
    if isinstance(value, Complex) and not is_complex:
        raise SceneError("A loop's state became complex. Start it as one: 0j, not 0.")
    return Complex.of(value).xy if is_complex else lift(value)


def _check_sizes(initial: list[Expr], updated: list[Expr], is_done: Expr) -> None:
    if is_done.size != 1:
        raise SceneError("A loop's `until` must give one condition. Join several with & or |.")
    for index, (before, after) in enumerate(zip(initial, updated, strict=True), start=1):
        if before.size != after.size:
            raise SceneError(
                f"Part {index} of a loop's state starts as {describe_size(before.size)}, but the "
                f"step gives {describe_size(after.size)}. Start it at that size: maths.vec3(0)."
            )


def _loop_node(initial: list[Expr], variables: list[Expr], roots: list[Expr], count: int) -> Expr:
    """The loop as one node. Its loop invariants become arguments, and are computed outside it."""
    loop_inputs = frozenset().union(*(variable.inputs for variable in variables))
    index_of = {id(variable): index for index, variable in enumerate(variables)}
    invariants: list[Expr] = []

    def is_invariant(node: Expr) -> bool:
        return node.inputs.isdisjoint(loop_inputs)

    for node in topological_order(roots, is_invariant):
        if is_invariant(node):
            index_of[id(node)] = len(variables) + len(invariants)
            invariants.append(node)
        elif node.op == "sample":
            raise SceneError("A texture cannot be sampled at a place that changes inside a loop.")

    def describe(node: Expr, args: tuple[int, ...]) -> Step:
        if id(node) in index_of:
            return Step("input", (), node.size, str(index_of[id(node)]))
        return step_of(node, args)

    body = Body(record(roots, describe, is_invariant), count)
    return Expr("loop", (*initial, *invariants), 0, body)
