"""A builder of LLVM's intermediate representation (IR), for WGSL's numbers and vectors.

Each operation takes values, writes a line of IR, and returns the value of its result. If the
operands are constants it returns a constant instead, which is called constant folding.
"""

import itertools
import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from enfilade.cpu.wgsl_types import Vector

_LOOSE = "nsz contract"  # as in WGSL, zero has no sign and a product may be fused with a sum
_DEFAULTS = {"int": "i32", "float": "f32"}
_LOWEST = {"u32": 0, "i32": -(2**31)}

# Each operator in Python, and in LLVM for f32, for u32 or bool, and for i32.
_OPERATORS: dict[str, tuple[Callable[[Any, Any], Any] | None, str, str, str]] = {
    "+": (operator.add, f"fadd {_LOOSE}", "add", "add"),
    "-": (operator.sub, f"fsub {_LOOSE}", "sub", "sub"),
    "*": (operator.mul, f"fmul {_LOOSE}", "mul", "mul"),
    "/": (None, f"fdiv {_LOOSE}", "udiv", "sdiv"),
    "%": (None, "frem", "urem", "srem"),
    "&": (operator.and_, "", "and", "and"),
    "|": (operator.or_, "", "or", "or"),
    "^": (operator.xor, "", "xor", "xor"),
    "<<": (operator.lshift, "", "shl", "shl"),
    ">>": (operator.rshift, "", "lshr", "ashr"),
    "<": (operator.lt, "fcmp olt", "icmp ult", "icmp slt"),
    ">": (operator.gt, "fcmp ogt", "icmp ugt", "icmp sgt"),
    "<=": (operator.le, "fcmp ole", "icmp ule", "icmp sle"),
    ">=": (operator.ge, "fcmp oge", "icmp uge", "icmp sge"),
    "==": (operator.eq, "fcmp oeq", "icmp eq", "icmp eq"),
    "!=": (operator.ne, "fcmp une", "icmp ne", "icmp ne"),
}


class Value(NamedTuple):
    kind: Vector
    name: str  # a register, or a constant written out
    known: Any = None  # the number, if it is known when compiling
    lanes: "Sequence[Value]" = ()  # of a vector that was just put together
    is_varying: bool = False  # from thread to thread; see `spmd_values`

    @property
    def is_constant(self) -> bool:
        return not self.name.startswith("%")

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


def number(value: float, scalar: str) -> Value:
    if scalar in ("f32", "float"):  # which LLVM wants as the bits of a double
        single = np.float32(np.clip(value, -3.4028234e38, 3.4028234e38))
        known = float(single if scalar == "f32" else value)  # an f32 is rounded at every step
        return Value(Vector(scalar), f"0x{np.float64(single).view(np.uint64):016X}", known)
    integer = int(value != 0) if scalar == "bool" else int(value)
    if scalar in _LOWEST:  # both kinds wrap round
        integer = (integer - _LOWEST[scalar]) % 2**32 + _LOWEST[scalar]
    return Value(Vector(scalar), str(integer), integer)


def _folded(symbol: str, left: Value, right: Value) -> Value:
    """Arithmetic on literals with no suffix. Integers divide towards zero."""
    fold, _, instruction, _ = _OPERATORS[symbol]
    scalar = "float" if "float" in (left.kind.scalar, right.kind.scalar) else "int"
    if fold is None:
        fold = operator.truediv if symbol == "/" else math.fmod
    return number(fold(left.known, right.known), "bool" if "cmp" in instruction else scalar)


class IrBuilder:
    """The text of one function."""

    def __init__(self) -> None:
        self.declarations: dict[str, None] = {}  # in order, and each once
        self.entry_block: list[str] = []  # runs once, before the first thread
        self.lines: list[str] = []
        self._names = itertools.count()

    def fresh(self) -> str:
        return f"n{next(self._names)}"

    def register(self, instruction: str, in_entry_block: bool = False) -> str:
        name = f"%{self.fresh()}"
        (self.entry_block if in_entry_block else self.lines).append(f"{name} = {instruction}")
        return name

    def emit(self, kind: Vector, instruction: str) -> Value:
        return Value(kind, self.register(instruction))

    def jump(self, target: str, then: str | None = None) -> None:
        """Go to a label, and start writing at another."""
        self.lines += [f"br label %{target}", f"{then or self.fresh()}:"]

    def branch_unless(self, condition: Value, otherwise: str) -> None:
        if condition.kind != Vector("bool"):
            raise NotImplementedError("a condition that is not one bool")
        onward = self.fresh()
        self.lines += [f"br {condition}, label %{onward}, label %{otherwise}", f"{onward}:"]

    def intrinsic(self, name: str, result: Vector, *arguments: Value) -> Value:
        """Call one of LLVM's own functions. Their names end with their types; LLVM mends those."""
        kinds = [argument.kind for argument in arguments]
        function = f"{result} @llvm.{name}.{''.join(f'{k.scalar}x{k.count}' for k in kinds)}"
        self.declarations[f"declare {function}({', '.join(map(str, kinds))})"] = None
        return self.emit(result, f"call {function}({', '.join(map(str, arguments))})")

    def converted(self, value: Value, scalar: str) -> Value:
        source, kind = value.kind.scalar, Vector(scalar, value.kind.count)
        if source == scalar:
            return value
        if value.known is not None:
            known = value.known
            if source == "f32" and scalar in _LOWEST:  # a float does not wrap, but saturates
                known = np.clip(known, _LOWEST[scalar], _LOWEST[scalar] + 2**32 - 1)
            return number(known, scalar)
        if scalar == "bool":
            return self.binary("!=", value, number(0, source))
        if scalar == "f32":
            return self.emit(kind, f"{'si' if source == 'i32' else 'ui'}tofp {value} to {kind}")
        if source == "f32":
            return self.intrinsic(f"fpto{'si' if scalar == 'i32' else 'ui'}.sat", kind, value)
        return self.emit(kind, f"{'zext' if source == 'bool' else 'bitcast'} {value} to {kind}")

    def bitcast(self, value: Value, scalar: str) -> Value:
        (bits,), kind = self.unified(value), Vector(scalar, value.kind.count)
        if str(bits.kind) == str(kind) and not bits.is_constant:
            return Value(kind, bits.name)
        return self.emit(kind, f"bitcast {bits} to {kind}")

    def unified(self, *values: Value, count: int = 1) -> list[Value]:
        """The values as one type, with a number spread over a vector's lanes."""
        scalars = [value.kind.scalar for value in values]
        default = _DEFAULTS["float" if "float" in scalars else "int"]
        scalar = next((scalar for scalar in scalars if scalar not in _DEFAULTS), default)
        count = max(count, *(value.kind.count for value in values))
        same = [self.converted(value, scalar) for value in values]
        return [v if v.kind.count == count else self.vector_of([v] * count) for v in same]

    def binary(self, symbol: str, left: Value, right: Value) -> Value:
        fold, *instructions = _OPERATORS[symbol]
        are_literals = {left.kind.scalar, right.kind.scalar} <= _DEFAULTS.keys()
        if are_literals:  # whose result is a literal too, of any size
            return _folded(symbol, left, right)
        if symbol in ("<<", ">>"):  # the count has no say in the type, and only its last five bits
            if left.kind.scalar == "int" and right.known is not None:
                return _folded(symbol, left, number(right.known, "int"))
            left, right = self.unified(left)[0], self.binary("&", right, number(31, "int"))
        a, b = self.unified(left, right)
        scalar = a.kind.scalar
        instruction = instructions[{"f32": 0, "i32": 2}.get(scalar, 1)]
        kind = Vector("bool", a.kind.count) if "cmp" in instruction else a.kind
        if fold and a.known is not None and b.known is not None:
            return number(fold(a.known, b.known), kind.scalar)

        # LLVM leaves a division by zero undefined, and one that overflows. WGSL divides by 1.
        if symbol in ("/", "%") and scalar != "f32":
            is_undefined = self.binary("==", b, number(0, "int"))
            if scalar == "i32":
                is_lowest = self.binary("==", a, number(_LOWEST[scalar], "int"))
                overflows = self.binary("&", is_lowest, self.binary("==", b, number(-1, "int")))
                is_undefined = self.binary("|", is_undefined, overflows)
            b = self.select(b, number(1, "int"), is_undefined)
        return self.emit(kind, f"{instruction} {a}, {b.name}")

    def select(self, if_false: Value, if_true: Value, condition: Value) -> Value:
        no, yes = self.unified(if_false, if_true, count=condition.kind.count)
        if condition.known is not None:
            return yes if condition.known else no
        return self.emit(no.kind, f"select {condition}, {yes}, {no}")

    def vector_of(self, numbers: Sequence[Value]) -> Value:
        if len(numbers) == 1:
            return numbers[0]
        kind = Vector(numbers[0].kind.scalar, len(numbers))

        vector = Value(kind, "zeroinitializer")
        if all(each.known is not None for each in numbers):
            return Value(kind, f"<{', '.join(map(str, numbers))}>", None, numbers)
        if all(each is numbers[0] for each in numbers):
            vector = self.emit(kind, f"insertelement {vector}, {numbers[0]}, i32 0")
            return self.shuffled(vector, vector, [0] * kind.count)._replace(lanes=numbers)
        for lane, each in enumerate(numbers):
            vector = self.emit(kind, f"insertelement {vector}, {each}, i32 {lane}")
        return vector._replace(lanes=numbers)

    def lane(self, vector: Value, index: Value) -> Value:
        """One that is not known is found by selects: LLVM 22 can abort over such an index."""
        if index.known is None:
            found, *others = self.lanes(vector)
            for lane, each in enumerate(others, start=1):
                found = self.select(found, each, self.binary("==", index, number(lane, "int")))
            return found
        if vector.lanes:
            return vector.lanes[index.known]
        return self.emit(Vector(vector.kind.scalar), f"extractelement {vector}, i32 {index.name}")

    def with_lane(self, vector: Any, index: Value, new: Any) -> Value:
        numbers = self.vector_of([number(lane, "u32") for lane in range(vector.kind.count)])
        is_chosen = self.binary("==", numbers, index)
        return self.select(vector, self.converted(new, vector.kind.scalar), is_chosen)

    def lanes(self, vector: Value) -> list[Value]:
        if vector.kind.count == 1:
            return [vector]
        return [self.lane(vector, number(lane, "u32")) for lane in range(vector.kind.count)]

    def swizzled(self, vector: Value, lanes: Sequence[int]) -> Value:
        if len(lanes) == 1:
            return self.lane(vector, number(lanes[0], "u32"))
        return self.shuffled(vector, vector, lanes)

    def shuffled(self, a: Value, b: Value, lanes: Sequence[int]) -> Value:
        """Some lanes of two vectors, which are numbered through both."""
        order = self.vector_of([number(lane, "u32") for lane in lanes])
        return self.emit(Vector(a.kind.scalar, len(lanes)), f"shufflevector {a}, {b}, {order}")

    def total(self, symbol: str, values: Sequence[Value]) -> Value:
        return reduce(lambda a, b: self.binary(symbol, a, b), values)

    def dot(self, a: Value, b: Value) -> Value:
        products = self.binary("*", a, b)
        if products.kind.count == 4 and products.kind.scalar != "f32":
            return self.intrinsic("vector.reduce.add", Vector(products.kind.scalar), products)
        return self.total("+", self.lanes(products))

    def clamped_index(self, index: Value, last: Value) -> Value:
        """Keep an index in range, so that no shader can reach outside its memory."""
        index, last = self.converted(index, "u32"), self.converted(last, "u32")
        if index.known is not None and last.known is not None:
            return number(min(index.known, last.known), "u32")
        return self.intrinsic("umin", index.kind, index, last)
