"""The expression graph: numbers and vectors whose value is not known until a frame is drawn.

Arithmetic on an `Expr` computes nothing. Its overloaded operators add a node to a directed acyclic
graph, whose leaves are constants and named inputs such as the time. Running a user's function once
on such nodes records all that it does, a technique known as tracing. Operations on constants alone
are carried out at once (constant folding). `tape` then flattens the graph, so that NumPy can
evaluate it or a shader can be written from it.
"""

from __future__ import annotations

import numbers
import operator
import reprlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.maths.colors import parse_color
from enfilade.maths.operations import LARGEST_FLOAT32, MATRIX, OPERATIONS, swizzle

_XYZW_FROM_RGBA = str.maketrans("rgba", "xyzw")
# NumPy's name for each operator, and its name in Python's `operator` module.
_OPERATORS = {"add": "add", "subtract": "sub", "multiply": "mul", "divide": "truediv"}
_OPERATORS |= {"power": "pow", "remainder": "mod", "floor_divide": "floordiv"}
_OPERATORS |= {"less": "lt", "less_equal": "le", "greater": "gt", "greater_equal": "ge"}


class Input(NamedTuple):
    """A value from outside the graph. A *setting* has a default, and a slider a finite range."""

    name: str
    default: float | None = None
    min: float = 0.0
    max: float = 0.0
    labels: tuple[str, ...] = ()  # of a `Choice`: a name for each whole number from 0 to `max`

    @property
    def is_slider(self) -> bool:
        return self.default is not None and self.max < np.inf


TEXTURE = Input("s.texture")  # like the point of a surface, it is there only for a material


class Expr:
    """A number or a vector that depends on time, on a slider, or on a point of a surface."""

    __slots__ = ("args", "data", "inputs", "op", "size")

    op: str
    args: tuple[Expr, ...]
    size: int
    data: Any  # a constant's components, an Input, a swizzle, a texture, a list or a loop's body
    inputs: frozenset[Input]  # its free variables: every input that the value depends on

    def __init__(self, op: str, args: tuple[Expr, ...], size: int, data: Any = None) -> None:
        self.op, self.args, self.size, self.data = op, args, size, data
        self.inputs = frozenset()
        if op == "input":
            self.inputs = frozenset([data])
        elif op == "sample":
            self.inputs = frozenset([TEXTURE])
        for arg in args:  # an argument's own set is shared where it will do, to save memory
            self.inputs = arg.inputs if self.inputs <= arg.inputs else self.inputs | arg.inputs

    @property
    def is_constant(self) -> bool:
        return self.op == "constant"

    def __repr__(self) -> str:
        if self.is_constant:
            return f"<constant {self.data.tolist()}>"
        names = {"the point" if name.startswith("@") else name for name, *_ in self.inputs}
        return f"<{describe_size(self.size)} that depends on {', '.join(sorted(names))}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # A flat list, because pickle would recurse as deep as the graph is.
        nodes = topological_order([self])
        index = {id(node): i for i, node in enumerate(nodes)}
        return _rebuild, ([(n.op, [index[id(a)] for a in n.args], n.size, n.data) for n in nodes],)

    # Python wants a plain value here, and there is none yet.

    def __bool__(self) -> bool:
        if self.is_constant and self.size == 1:
            return bool(self.data[0])
        raise SceneError(
            f"Python's if, and, or, min and max cannot decide on {self!r}. Write "
            "maths.where(condition, a, b), join conditions as (a > 0) & (b > 0), and use "
            "maths.min and maths.max."
        )

    def __float__(self) -> float:
        if self.is_constant and self.size == 1:
            return float(self.data[0])
        raise SceneError(
            f"{self!r} is not a plain number. Use enfilade.maths on it in place of math or NumPy."
        )

    def __array_ufunc__(self, ufunc: Any, method: str, *values: Any, **_: Any) -> Any:
        """NumPy's arithmetic is ours, so that `array * expression` is an expression."""
        if method == "__call__" and (name := _OPERATORS.get(ufunc.__name__)):
            return getattr(operator, name)(*(v if _is_complex(v) else lift(v) for v in values))
        name = ufunc.__name__.replace("arc", "a").removesuffix("imum").replace("matmul", "dot")
        raise SceneError(f"NumPy cannot work on {self!r}. Use enfilade.maths, as in maths.{name}.")

    def __index__(self) -> int:
        raise SceneError(
            f"{self!r} cannot be a count or an index. Use a plain number, or maths.loop and "
            "maths.where."
        )

    # Components, by swizzling: v.xy, v.bgr.

    def __getattr__(self, letters: str) -> Expr:
        if not (set(letters) <= set("xyzw") or set(letters) <= set("rgba")) or len(letters) > 4:
            raise AttributeError(f"An expression has no attribute {letters!r}.")
        xyzw = letters.translate(_XYZW_FROM_RGBA)
        if self.size in (1, MATRIX) or not set(xyzw) <= set("xyzw"[: self.size]):
            raise SceneError(f"{describe_size(self.size).capitalize()} has no .{letters}.")
        if self.is_constant:
            return constant(swizzle(self.data, xyzw))
        return Expr("swizzle", (self,), len(xyzw), xyzw)

    def __getitem__(self, index: int | slice) -> Expr:
        return getattr(self, "xyzw"[: self.size][index])

    def __iter__(self) -> Iterator[Expr]:
        return (self[index] for index in range(self.size))

    # Arithmetic.

    def __add__(self, other: Value) -> Expr:
        return _arithmetic("add", self, other)

    def __radd__(self, other: Value) -> Expr:
        return _arithmetic("add", other, self)

    def __sub__(self, other: Value) -> Expr:
        return _arithmetic("subtract", self, other)

    def __rsub__(self, other: Value) -> Expr:
        return _arithmetic("subtract", other, self)

    def __mul__(self, other: Value) -> Expr:
        return _arithmetic("multiply", self, other)

    def __rmul__(self, other: Value) -> Expr:
        return _arithmetic("multiply", other, self)

    def __truediv__(self, other: Value) -> Expr:
        return _arithmetic("divide", self, other)

    def __rtruediv__(self, other: Value) -> Expr:
        return _arithmetic("divide", other, self)

    def __floordiv__(self, other: Value) -> Expr:
        return _floor_divide(self, lift(other))

    def __rfloordiv__(self, other: Value) -> Expr:
        return _floor_divide(lift(other), self)

    def __mod__(self, other: Value) -> Expr:
        return apply("mod", self, other)

    def __rmod__(self, other: Value) -> Expr:
        return apply("mod", other, self)

    def __pow__(self, other: Value) -> Expr:
        if _is_complex(other):
            return _arithmetic("pow", self, other)
        exponent = lift(other)
        if not (exponent.is_constant and exponent.size == 1 and float(exponent).is_integer()):
            return apply("pow", self, exponent)
        return integer_power(self, int(float(exponent)), one=constant(np.ones(self.size)))

    def __rpow__(self, other: Value) -> Expr:
        return _arithmetic("pow", other, self) if _is_complex(other) else lift(other) ** self

    def __neg__(self) -> Expr:
        return apply("negate", self)

    def __pos__(self) -> Expr:
        return self

    def __round__(self) -> Expr:
        return apply("round", self)

    def __abs__(self) -> Expr:
        return apply("abs", self)

    # Conditions, which are 1 where they hold and 0 elsewhere.

    def __lt__(self, other: Value) -> Expr:
        return apply("less", self, other)

    def __gt__(self, other: Value) -> Expr:
        return apply("less", other, self)

    def __le__(self, other: Value) -> Expr:
        return apply("at_most", self, other)

    def __ge__(self, other: Value) -> Expr:
        return apply("at_most", other, self)

    def __eq__(self, other: Value) -> Expr:  # type: ignore[override]
        return apply("equal", self, other)

    def __ne__(self, other: Value) -> Expr:  # type: ignore[override]
        return ~(self == other)

    def __and__(self, other: Value) -> Expr:
        return apply("min", self, other)

    def __or__(self, other: Value) -> Expr:
        return apply("max", self, other)

    def __xor__(self, other: Value) -> Expr:
        raise SceneError("In Python a power is written with **, as in x**2, and not with ^.")

    def __invert__(self) -> Expr:
        return self == 0

    __rand__, __ror__ = __and__, __or__
    __hash__ = object.__hash__


Scalar: TypeAlias = float | Expr
Vector: TypeAlias = Sequence[Scalar] | Array | Expr
Value: TypeAlias = Scalar | Vector | str


def describe_size(size: int) -> str:
    return {1: "a number", MATRIX: "a matrix"}.get(size, f"a vector of {size}")


def constant(components: Array) -> Expr:
    return Expr("constant", (), len(components), components)


def lift(value: Value) -> Expr:
    """A number, a sequence of numbers and expressions, or a colour's name, as an expression."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, str):
        return constant(parse_color(value))
    parts = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    parts = [parts] if isinstance(parts, numbers.Real) else parts
    if isinstance(parts, list | tuple) and 1 <= len(parts) <= 4:
        if all(isinstance(part, float | int | numbers.Real) for part in parts):
            if not all(abs(part) <= LARGEST_FLOAT32 for part in parts):
                raise SceneError(f"Numbers must be finite, got {reprlib.repr(value)}.")
            return constant(np.array(parts, float))
        lifted = [lift(part) for part in parts]
        if 2 <= (size := sum(part.size for part in lifted)) <= 4:
            return apply(f"vec{size}", *lifted)
    if _is_complex(value):
        raise SceneError("A complex number does not fit here. Take abs(z), z.real, z.imag or z.xy.")
    raise SceneError(f"Expected a number or a vector of 2 to 4 numbers, got {reprlib.repr(value)}.")


def apply(op: str, *values: Value, checked: bool = True) -> Expr:
    """The node for an operation on some values. Constants are folded: it is computed at once.

    If it is `checked`, constants outside the operation's domain, as in sqrt(−1), are an error.
    """
    args = tuple(lift(value) for value in values)
    operation = OPERATIONS[op]
    size = operation.size or max(arg.size for arg in args)
    if operation.size is None and any(arg.size not in (1, size) for arg in args):
        sizes = " with ".join(describe_size(arg.size) for arg in args if arg.size > 1)
        raise SceneError(
            f"Cannot combine {sizes}. Pick components, as in v.xy, or add some with maths.vec3."
        )
    if not all(arg.is_constant for arg in args):
        return Expr(op, args, size)
    operands = [arg.data for arg in args]
    with np.errstate(all="ignore"):
        result = operation.numpy(*operands)
        unguarded = operation.unguarded(*operands) if checked and operation.unguarded else result
    if not np.isfinite(unguarded).all():
        shown = ", ".join(str(arg.data.squeeze().tolist()) for arg in args)
        raise SceneError(f"{op}({shown}) has no finite value.")
    return constant(result)


def integer_power(base: Any, exponent: int, one: Any) -> Any:
    """Exponentiation by squaring, which is also right for a negative or a complex base."""
    if exponent < 0:
        return 1 / integer_power(base, -exponent, one)
    if exponent < 2:
        return base if exponent else one
    half = integer_power(base * base, exponent // 2, one)
    return half * base if exponent % 2 else half


def annotated(value: Expr, about: Expr, note: Any) -> Expr:
    """The value, with a note for code that may rewrite it. A tape leaves the note out."""
    return Expr("note", (value, about), value.size, note)


def _floor_divide(a: Expr, b: Expr) -> Expr:
    """As in Python, it is worked out from the remainder, so that the two always fit together."""
    return apply("round", (a - a % b) / b)


def _is_complex(value: object) -> bool:
    """`Complex` is built on this module and cannot be imported here; it is known by its `angle`."""
    return not isinstance(value, Expr) and (isinstance(value, complex) or hasattr(value, "angle"))


def _arithmetic(op: str, a: Any, b: Any) -> Any:
    """Like `apply`, but beside a complex number an expression becomes one too."""
    if not (_is_complex(a) or _is_complex(b)):
        return apply(op, a, b)
    from enfilade.maths.complexes import Complex  # which is itself made of expressions

    return getattr(operator, _OPERATORS.get(op, op))(Complex.of(a), Complex.of(b))


def topological_order(
    roots: Sequence[Expr], is_leaf: Callable[[Expr], bool] | None = None
) -> list[Expr]:
    """A topological sort: every node under the roots, once, each after its arguments.

    It is a depth-first search with its own stack, since a graph may be deeper than Python's.
    """
    order: list[Expr] = []
    seen: set[int] = set()
    path: list[Expr] = []  # from a root to the node in hand
    unvisited = [iter(roots)]  # the roots, and then the arguments of each node on the path
    while unvisited:
        for node in unvisited[-1]:
            if id(node) not in seen:
                seen.add(id(node))
                path.append(node)
                unvisited.append(iter(() if is_leaf and is_leaf(node) else node.args))
                break
        else:
            unvisited.pop()
            if path:
                order.append(path.pop())
    return order


def substitute(roots: Sequence[Expr], replacement: Callable[[Expr], Expr | None]) -> list[Expr]:
    """Rewrite the graph from its leaves up, swapping each node for any `replacement` of it."""
    new: dict[int, Expr] = {}
    for node in topological_order(roots):
        args = tuple(new[id(arg)] for arg in node.args)
        changed = any(arg is not old for arg, old in zip(args, node.args, strict=True))
        rebuilt = Expr(node.op, args, node.size, node.data) if changed else node
        swapped = replacement(rebuilt)
        new[id(node)] = rebuilt if swapped is None else swapped
    return [new[id(root)] for root in roots]


def all_with_inputs(roots: Sequence[Expr], values: dict[str, Expr]) -> list[Expr]:
    """Expressions with some of their inputs, by name, replaced. What they share stays shared."""
    return substitute(roots, lambda n: values.get(n.data.name) if n.op == "input" else None)


def with_inputs(root: Expr, values: dict[str, Expr]) -> Expr:
    return all_with_inputs([root], values)[0]


def _rebuild(flat: list[tuple[str, list[int], int, Any]]) -> Expr:
    nodes: list[Expr] = []
    for op, args, size, data in flat:
        nodes.append(Expr(op, tuple(nodes[arg] for arg in args), size, data))
    return nodes[-1]
