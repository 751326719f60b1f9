"""The rest of the IR builder: aggregates, which are structs, arrays and matrices; and memory.

An aggregate is kept as its separate parts, so that LLVM can hold each in a register. A *place* is
what can be loaded from and stored to: a variable, a buffer, or a part of one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from enfilade.cpu.ir_builder import IrBuilder, Value, number
from enfilade.cpu.wgsl_types import ArrayType, Struct, Type, Vector


class Aggregate(NamedTuple):
    """A struct, an array or a matrix whose parts are in registers."""

    kind: ArrayType | Struct
    parts: Sequence[Data]


@dataclass(frozen=True)
class Place:
    """A variable, a buffer, or a part of one."""

    kind: Type
    pointer: str
    is_constant: bool = False  # while the shader runs; so LLVM need read it only once
    length: Value | None = None  # of an array that fills its buffer


Data: TypeAlias = Value | Aggregate


class Memory(IrBuilder):
    def variable(self, kind: Type) -> Place:
        """LLVM keeps it in registers if it can."""
        pointer = self.register(f"alloca [{kind.size} x i8], align 16", in_entry_block=True)
        return Place(kind, pointer)

    def holding(self, data: Data, *, stays_uniform: bool = False) -> Place:
        """A new variable. If it `stays_uniform`, threads that start alike keep the same value."""
        self.store(place := self.variable(data.kind), data)
        return place

    def clear(self, place: Place) -> None:
        self.declarations["declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)"] = None
        given = f"ptr {place.pointer}, i8 0, i32 {place.kind.size}, i1 false"
        self.lines.append(f"call void @llvm.memset.p0.i32({given})")

    def part(self, place: Place, index: int) -> Place:
        assert not isinstance(place.kind, Vector)
        kind, offset = place.kind.parts[index]
        return Place(kind, self.stepped(place.pointer, number(offset, "u32"), 1), place.is_constant)

    def element(self, place: Place, index: Value) -> Place:
        row = place.kind
        assert isinstance(row, ArrayType)
        last = self.binary("-", place.length or number(row.count, "u32"), number(1, "u32"))
        pointer = self.stepped(place.pointer, self.clamped_index(index, last), row.stride)
        return Place(row.element, pointer, place.is_constant)

    def stepped(self, pointer: str, index: Value, stride: int) -> str:
        if index.known == 0:
            return pointer
        wide = index.known or self.register(f"zext {index} to i64")
        return self.register(f"getelementptr [{stride} x i8], ptr {pointer}, i64 {wide}")

    def load(self, place: Place) -> Data:
        kind = place.kind
        if isinstance(kind, Vector):
            promise = ", !invariant.load !{}" * place.is_constant
            return self.emit(kind, f"load {kind}, ptr {place.pointer}, align 4{promise}")
        return Aggregate(kind, [self.load(self.part(place, n)) for n in range(len(kind.parts))])

    def store(self, place: Place, data: Data) -> None:
        if isinstance(data, Value):
            value = self.coerced(data, place.kind)
            self.lines.append(f"store {value}, ptr {place.pointer}, align 4")
        elif isinstance(data.kind, ArrayType) and all(_is_constant(part) for part in data.parts):
            # A list is copied from a constant. If it is only read, LLVM then drops the copy.
            name, kind = f"@{self.fresh()}", f"[{data.kind.count} x {data.kind.element}]"
            entries = ", ".join(map(str, data.parts))
            self.declarations[f"{name} = private constant {kind} [{entries}], align 16"] = None
            self.declarations["declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)"] = None
            given = f"ptr {place.pointer}, ptr {name}, i32 {data.kind.size}, i1 false"
            self.lines.append(f"call void @llvm.memcpy.p0.p0.i32({given})")
        else:
            for index, part in enumerate(data.parts):
                self.store(self.part(place, index), part)

    def atomic(self, place: Place, operation: Callable[[Any, Any], Data], value: Value) -> Data:
        """A shader that counts atomically is run on one core, so a plain update will do."""
        before = self.load(place)
        self.store(place, operation(before, value))
        return before

    def coerced(self, data: Data, kind: Type) -> Data:
        """A literal takes the type that is expected of it."""
        if isinstance(data, Value) and isinstance(kind, Vector):
            return self.converted(data, kind.scalar)
        return data

    def zero(self, kind: Type) -> Data:
        if isinstance(kind, Vector):
            return self.vector_of([number(0, kind.scalar)] * kind.count)
        return Aggregate(kind, [self.zero(part) for part, _ in kind.parts])

    def construct(self, kind: Type, arguments: Sequence[Data]) -> Data:
        values = [each for each in arguments if isinstance(each, Value)]
        if not arguments:
            return self.zero(kind)
        if isinstance(kind, Vector):
            values = [self.converted(value, kind.scalar) for value in values]
            if len(values) == 1:
                return self.unified(*values, count=kind.count)[0]
            return self.vector_of([lane for value in values for lane in self.lanes(value)])
        if len(arguments) > len(kind.parts):  # a matrix, number by number
            height = len(arguments) // len(kind.parts)
            columns = (arguments[first : first + height] for first in range(0, len(values), height))
            return Aggregate(kind, [self.construct(kind.parts[0][0], column) for column in columns])
        pairs = zip(arguments, kind.parts, strict=True)
        return Aggregate(kind, [self.coerced(argument, part) for argument, (part, _) in pairs])

    def operate(self, symbol: str, a: Data, b: Data) -> Data:
        """`binary`, and also the arithmetic of matrices."""
        if isinstance(a, Value) and isinstance(b, Value):
            return self.binary(symbol, a, b)
        if symbol != "*":  # a sum or a difference, column by column
            assert isinstance(a, Aggregate) and isinstance(b, Aggregate)
            pairs = zip(columns_of(a), columns_of(b), strict=True)
            return matrix([self.binary(symbol, *pair) for pair in pairs])
        if isinstance(b, Aggregate):
            if isinstance(a, Value) and a.kind.count > 1:
                return self.vector_of([self.dot(a, column) for column in columns_of(b)])
            return matrix([self.operate("*", a, column) for column in b.parts])
        assert isinstance(a, Aggregate)
        if b.kind.count == 1:
            return self.operate("*", b, a)
        # A direction's last number is a plain 0, and costs nothing.
        factors = zip(columns_of(a), self.lanes(b), strict=True)
        terms = [self.binary("*", column, lane) for column, lane in factors if lane.known != 0]
        return self.total("+", terms) if terms else self.zero(a.kind.parts[0][0])


def _is_constant(data: Data) -> bool:
    """Not for bools, which LLVM would pack more tightly than we do."""
    return isinstance(data, Value) and data.is_constant and data.kind.scalar != "bool"


def matrix(columns: Sequence[Data]) -> Aggregate:
    return Aggregate(ArrayType(columns[0].kind, len(columns)), columns)


def columns_of(aggregate: Aggregate) -> list[Value]:
    return [part for part in aggregate.parts if isinstance(part, Value)]
