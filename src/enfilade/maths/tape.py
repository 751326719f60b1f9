"""Tapes: expression graphs as straight-line programs, in static single assignment form.

`record` sorts a graph into steps, each of which names earlier steps as its arguments, and merges
common subexpressions. The one tape then has three back ends: `run` interprets it with NumPy, `wgsl`
writes it as shader code, and a published page interprets it in `tape.js`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.maths.edge_cases import INFINITY
from enfilade.maths.expression import Expr, topological_order
from enfilade.maths.lowering import (
    DISCONTINUOUS,
    ROUNDING_OPS,
    STEPS_BACK,
    STEPS_BACK_INTO_LOOPS,
    backward_slice,
    literal,
    lowered,
)
from enfilade.maths.operations import MATRIX, OPERATIONS, WGSL_TYPES, join, swizzle

Values: TypeAlias = Mapping[str, Any]  # of the inputs, by name


class Step(NamedTuple):
    op: str
    args: tuple[int, ...]  # earlier steps
    size: int
    data: Any = None  # a constant's components, an input's name, letters, a row or a slot


@dataclass(frozen=True)
class Tape:
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]

    @property
    def inputs(self) -> set[str]:
        return {step.data for step in self.steps if step.op == "input"}

    @property
    def iterations(self) -> int:
        """The most iterations that its loops can make, all together."""
        bodies = (step.data for step in self.steps if step.op == "loop")
        return sum((body.count + 1) * (1 + body.tape.iterations) for body in bodies)

    @cached_property
    def _last_uses(self) -> list[list[int]]:
        """For each step, the earlier values that nothing needs after it."""
        last_user = {arg: n for n, step in enumerate(self.steps) for arg in step.args}
        uses: list[list[int]] = [[] for _ in self.steps]
        for arg in last_user.keys() - self.outputs:
            uses[last_user[arg]].append(arg)
        return uses

    def run(
        self, inputs: Values, rows: Array | None = None, *, guarded: bool = True
    ) -> list[Array]:
        """Evaluate with NumPy. Every value has its components on its last axis.

        `rows` holds the constants of a family's members: see `families`. Unless it is `guarded`,
        what has no value in mathematics is NaN or infinite, so that a mistake can be reported.
        """
        values: list[Any] = []
        with np.errstate(all="ignore"):
            for (op, args, size, data), done_with in zip(self.steps, self._last_uses, strict=True):
                if op == "constant":
                    values.append(np.array(data))
                elif op == "input":
                    values.append(np.atleast_1d(np.asarray(inputs[data], float)))
                elif op == "member":
                    assert rows is not None
                    values.append(rows[..., 4 * data : 4 * data + size])
                elif op == "lookup":
                    entries = np.frombuffer(data).reshape(-1, size)
                    values.append(entries[np.nan_to_num(values[args[0]][..., 0]).astype(int)])
                elif op == "listed":  # the same, in a list that is among a member's rows
                    assert rows is not None
                    first = 4 * (data + np.nan_to_num(values[args[0]]).astype(int))
                    values.append(rows[np.arange(len(rows))[:, None], first + np.arange(size)])
                elif op == "swizzle":
                    values.append(swizzle(values[args[0]], data))
                elif op == "stored":  # a matrix that an earlier wave left in the table
                    first = np.atleast_2d(values[args[0]]).astype(int)
                    matrices = np.asarray(inputs["@table"])[..., first + np.arange(4), :]
                    values.append(matrices.reshape(*matrices.shape[:-2], MATRIX))
                elif op == "loop":
                    values.append(data.run([values[arg] for arg in args], guarded))
                elif op == "result":
                    values.append(values[args[0]][data])
                else:
                    operation = OPERATIONS[op]
                    function = operation.numpy if guarded else operation.unguarded
                    values.append((function or operation.numpy)(*(values[arg] for arg in args)))
                for arg in done_with:  # over a large array, they would take gigabytes together
                    values[arg] = None
        return [np.ascontiguousarray(values[output]) for output in self.outputs]

    def run_with_infinities(self, inputs: Values, rows: Array | None = None) -> list[Array]:
        """Like `run`, but an output that is huge because it stands for infinity is infinite."""
        outputs = self.run(inputs, rows)
        are_huge = [np.abs(output) > 1e-10 * INFINITY for output in outputs]
        if not any(is_huge.any() for is_huge in are_huge):
            return outputs
        unguarded = self.run(inputs, rows, guarded=False)
        return list(map(np.where, are_huge, unguarded, outputs))

    def run_joined(self, inputs: Values, rows: Array | None = None) -> Array:
        """The outputs side by side."""
        return np.ascontiguousarray(join(*self.run(inputs, rows)))

    def wgsl(
        self,
        inputs: Mapping[str, str],
        row: Callable[[int | str], str] | None = None,
        sample: Callable[[int, list[str]], str] | None = None,
        prefix: str = "v",
        exact: set[int] | None = None,
    ) -> tuple[list[str], list[str]]:
        """One WGSL statement a step, and the names that then hold the outputs.

        The caller says how its shader reaches each input, a member's row and a texture slot.
        The `exact` steps are written in their exact form: by default, those that lead to a jump.
        """
        statements = []
        exact = backward_slice(self.steps, DISCONTINUOUS, STEPS_BACK) if exact is None else exact
        for index, (op, args, size, data) in enumerate(self.steps):
            names = [f"{prefix}{arg}" for arg in args]
            if op == "loop":
                rounded = backward_slice(self.steps, ROUNDING_OPS, STEPS_BACK_INTO_LOOPS) & exact
                results = (self.steps[n] for n in rounded if self.steps[n].op == "result")
                exact_state = {result.data for result in results if result.args == (index,)}
                statements += data.wgsl(names, f"{prefix}{index}", exact_state)
                continue
            kind = WGSL_TYPES[size]
            if op == "constant":
                text = literal(data)
            elif op == "lookup":
                entries = list(map(literal, np.frombuffer(data).reshape(-1, size)))
                whole = f"array<{kind}, {len(entries)}>({', '.join(entries)})"
                statements.append(f"var {prefix}{index}_list = {whole};")
                text = f"{prefix}{index}_list[u32({names[0]})]"
            elif op == "listed" and row:
                text = f"{row(f'u32({names[0]}) + {data}')}.{'xyzw'[:size]}"
            elif op == "input":
                text = inputs[data]
            elif op == "member" and row:
                text = from_rows(row, data, size)
            elif op == "sample" and sample:
                text = sample(data, names)
            elif op == "stored":
                text = f"load_matrix(u32({names[0]}))"
            elif op == "result":
                text = f"{names[0]}_state{data}"
            elif op == "swizzle":
                text = f"{names[0]}.{data}"
            else:
                text = lowered(self.steps[index], self.steps, names, index in exact)
            statements.append(f"let {prefix}{index} = {text};")
        return statements, [f"{prefix}{output}" for output in self.outputs]


@dataclass(frozen=True)
class Body:
    """A loop's inside. Its tape's inputs are numbered: the state, then values from outside.

    The first output says whether to stop, and the others are the next state.
    """

    tape: Tape
    count: int

    def run(self, arguments: list[Array], guarded: bool) -> list[Array]:
        shape = np.broadcast_shapes(*(value.shape[:-1] for value in arguments))
        spread = (np.broadcast_to(value, (*shape, value.shape[-1])) for value in arguments)
        flat = [value.reshape(-1, value.shape[-1]) for value in spread]
        final = [value.copy() for value in flat[: len(self.tape.outputs) - 1]]
        active = np.arange(len(flat[0]))
        for _ in range(self.count):
            given = {str(n): value for n, value in enumerate(flat)}
            is_done, *state = self.tape.run(given, guarded=guarded)
            keep = np.broadcast_to(is_done[..., 0] == 0, len(active))
            flat[: len(state)] = (np.broadcast_to(v, (len(active), v.shape[-1])) for v in state)
            if not keep.all():  # go on with only the points that are not done
                active, flat = active[keep], [value[keep] for value in flat]
            if not len(active):
                break
            for result, value in zip(final, flat, strict=False):
                result[active] = value
        return [result.reshape(*shape, result.shape[-1]) for result in final]

    def wgsl(self, arguments: list[str], name: str, exact_state: set[int]) -> list[str]:
        state = [f"{name}_state{n}" for n in range(len(self.tape.outputs) - 1)]
        given = {str(n): value for n, value in enumerate(state + arguments[len(state) :])}
        exact = self._exact_steps(exact_state)
        statements, (is_done, *following) = self.tape.wgsl(given, prefix=f"{name}_", exact=exact)
        starts = zip(state, arguments, strict=False)
        return [
            *(f"var {variable} = {first};" for variable, first in starts),
            f"for (var {name} = 0; {name} < {self.count}; {name}++) {{",
            *statements,
            f"if {is_done} != 0.0 {{ break; }}",
            *(f"{variable} = {value};" for variable, value in zip(state, following, strict=True)),
            "}",
        ]

    def _exact_steps(self, exact_state: set[int]) -> set[int]:
        """Those that lead to some parts of the state, or to a rounding in this iteration or later.

        Comparisons do not count: a test of escape, such as abs(z) > 2, is made every time.
        """
        steps, following = self.tape.steps, self.tape.outputs[1:]
        ends = (following[n] for n in exact_state)
        exact = backward_slice(steps, ROUNDING_OPS, STEPS_BACK_INTO_LOOPS, ends)
        read = {int(steps[n].data) for n in exact if steps[n].op == "input"}
        more = {n for n in read if n < len(following)} - exact_state
        return self._exact_steps(exact_state | more) if more else exact


def from_rows(row: Callable[[int], str], first: int, size: int) -> str:
    """WGSL for a value that is kept in vec4 rows, from the `first` on."""
    if size == MATRIX:
        return f"mat4x4f({', '.join(row(first + column) for column in range(4))})"
    return f"{row(first)}.{'xyzw'[:size]}"


def step_of(node: Expr, args: tuple[int, ...]) -> Step:
    if node.is_constant:
        return Step(node.op, args, node.size, tuple(node.data.tolist()))
    return Step(node.op, args, node.size, node.data.name if node.op == "input" else node.data)


def record(
    roots: Sequence[Expr],
    describe: Callable[[Expr, tuple[int, ...]], Step] = step_of,
    is_leaf: Callable[[Expr], bool] | None = None,
) -> Tape:
    """The tape that computes the roots. Equal subexpressions become one step."""
    steps: dict[Step, int] = {}
    places: dict[int, int] = {}
    for node in topological_order(roots, is_leaf):
        args = () if is_leaf and is_leaf(node) else tuple(places[id(arg)] for arg in node.args)
        if node.op == "note" and args:
            places[id(node)] = args[0]
        else:
            places[id(node)] = steps.setdefault(describe(node, args), len(steps))
    return Tape(tuple(steps), tuple(places[id(root)] for root in roots))


def evaluate(expression: Expr, inputs: Values) -> Array:
    """The value of one expression, by NumPy, with its components on the last axis."""
    return expression.data if expression.is_constant else record([expression]).run(inputs)[0]
