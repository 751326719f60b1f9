"""Arithmetic for a *gang*: several threads at once, one to each lane of a vector register.

This is the "single program, multiple data" (SPMD) model of ispc (Pharr and Mark, 2012). A number
is *uniform* if it is sure to be the same in all the gang's threads, and is otherwise *varying*: to
LLVM, a vector with a lane for each. One of WGSL's own vectors is kept as its separate components,
so `dot` takes three multiplications for the whole gang, and no shuffles.
"""

from collections.abc import Callable, Sequence
from functools import partial

from enfilade.cpu.control_flow import Builder
from enfilade.cpu.ir_builder import Value, number
from enfilade.cpu.threads import GANG
from enfilade.cpu.wgsl_types import Vector


class GangArithmetic(Builder):
    """It writes through a `plain` builder, to which a varying number is an ordinary vector."""

    width = GANG

    def __init__(self) -> None:
        super().__init__()
        self.plain = plain = Builder()
        self.declarations, self.entry_block = plain.declarations, plain.entry_block
        self.lines, self._names = plain.lines, plain._names

    def thread_id(self) -> Value:
        plain = self.plain
        lanes = plain.vector_of([number(lane, "u32") for lane in range(GANG)])
        return from_plain(plain.binary("+", plain.thread_id(), lanes))

    def spread(self, value: Value) -> Value:
        """A number as a plain vector, even if it is uniform."""
        return self.plain.unified(to_plain(value), count=GANG)[0]

    def _each(self, operation: Callable[..., Value], *values: Value) -> Value:
        """Do a plain operation for each component. A number goes with all of a vector's."""
        count = max(value.kind.count for value in values)
        columns = (value.lanes or [value] * count for value in values)
        rows = zip(*columns, strict=True)
        return self.vector_of([from_plain(operation(*map(to_plain, row))) for row in rows])

    def binary(self, symbol: str, left: Value, right: Value) -> Value:
        return self._each(partial(self.plain.binary, symbol), left, right)

    def converted(self, value: Value, scalar: str) -> Value:
        return self._each(lambda each: self.plain.converted(each, scalar), value)

    def bitcast(self, value: Value, scalar: str) -> Value:
        return self._each(lambda each: self.plain.bitcast(each, scalar), value)

    def select(self, if_false: Value, if_true: Value, condition: Value) -> Value:
        return self._each(self.plain.select, if_false, if_true, condition)

    def intrinsic(self, name: str, result: Vector, *arguments: Value) -> Value:
        def call(*given: Value) -> Value:
            count = max(each.kind.count for each in given)
            numbers = (
                each if each.kind.scalar == "bool" else self.plain.unified(each, count=count)[0]
                for each in given  # a bool is one of LLVM's options
            )
            return self.plain.intrinsic(name, Vector(result.scalar, count), *numbers)

        return self._each(call, *arguments)

    def dot(self, a: Value, b: Value) -> Value:
        return self.total("+", self.lanes(self.binary("*", a, b)))

    def vector_of(self, numbers: Sequence[Value]) -> Value:
        if len(numbers) == 1:
            return numbers[0]
        return Value(Vector(numbers[0].kind.scalar, len(numbers)), "%", lanes=numbers)

    def swizzled(self, vector: Value, lanes: Sequence[int]) -> Value:
        return self.vector_of([vector.lanes[lane] for lane in lanes])


def to_plain(value: Value) -> Value:
    return Value(Vector(value.kind.scalar, GANG), value.name) if value.is_varying else value


def from_plain(value: Value) -> Value:
    if value.kind.count == 1:
        return value
    return Value(Vector(value.kind.scalar), value.name, is_varying=True)
