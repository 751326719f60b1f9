"""Memory for a gang: its threads' own variables, and the buffers that they reach into.

A variable is laid out as a structure of arrays, with the threads' copies of each word side by
side. A buffer keeps WGSL's layout, so at a varying index it is *gathered* from and *scattered* to,
a thread at a time. Loads need no mask, since every index is clamped. An inactive thread's store is
sent to a scratch place.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from enfilade.cpu.ir_builder import Value, number
from enfilade.cpu.memory import Aggregate, Data, Place
from enfilade.cpu.spmd_masks import GangControlFlow, Scope
from enfilade.cpu.spmd_values import from_plain
from enfilade.cpu.threads import GANG
from enfilade.cpu.wgsl_types import U32, ArrayType, Type, Vector

_ROW = Vector("u32", 4)  # which is moved in one instruction
_WORDS = Vector("u32", GANG)  # a word of each thread
_MAX_IN_REGISTERS = 256  # bytes


@dataclass(frozen=True)
class _Own(Place):
    """A variable that each thread has its own copy of, or a part of one."""

    depth: int = 0  # of the nesting in which it was declared
    word: int | None = 0  # of the variable, at which it begins; None if that is not a constant
    # What was last stored in each of the variable's words, and where. A load that follows can use
    # that value, which may be uniform, or a constant.
    stored: dict[int, tuple[Value, Scope]] = field(default_factory=dict)
    shift: Value | None = None  # if it was indexed by a varying number: bytes further on


@dataclass(frozen=True)
class _Scattered(Place):
    """A part of a buffer or a table, at a varying index."""

    pointers: Sequence[str] = ()


@dataclass(frozen=True)
class _Uniform(Place):
    """A variable that the gang shares, and that is written whichever threads are active."""


class GangBuilder(GangControlFlow):
    def variable(self, kind: Type) -> Place:
        room = self.plain.variable(ArrayType(_WORDS, kind.size // 4))
        return _Own(kind, room.pointer, depth=self.depth)

    def holding(self, data: Data, *, stays_uniform: bool = False) -> Place:
        numbers = (each for _, each in self._numbers(data))  # a plain bool is not a whole word
        if not stays_uniform or any(n.is_varying or n.kind.scalar == "bool" for n in numbers):
            return super().holding(data)
        return _Uniform(data.kind, self.plain.holding(self._as_plain(data)).pointer)

    def clear(self, place: Place) -> None:
        if place.kind.size <= _MAX_IN_REGISTERS:
            self.store(place, self.zero(place.kind))
        else:
            self.plain.clear(Place(ArrayType(_WORDS, place.kind.size // 4), place.pointer))

    def part(self, place: Place, index: int) -> Place:
        assert not isinstance(place.kind, Vector)
        kind, offset = place.kind.parts[index]
        return self._moved(place, kind, number(offset, "u32"), 1)

    def element(self, place: Place, index: Value) -> Place:
        row = place.kind
        assert isinstance(row, ArrayType)
        last = self.binary("-", place.length or number(row.count, "u32"), number(1, "u32"))
        return self._moved(place, row.element, self.clamped_index(index, last), row.stride)

    def _moved(self, place: Place, kind: Type, index: Value, stride: int) -> Place:
        place = replace(place, kind=kind, length=None)
        if isinstance(place, _Own) and place.word is not None:
            word = None if index.known is None else place.word + index.known * stride // 4
            place = replace(place, word=word)
        if isinstance(place, _Own) and index.is_varying:
            shift = self.binary("*", index, number(stride * GANG, "u32"))
            return replace(place, shift=self.binary("+", shift, place.shift or number(0, "u32")))
        if isinstance(place, _Own):
            return replace(place, pointer=self.stepped(place.pointer, index, stride * GANG))
        if not index.is_varying and not isinstance(place, _Scattered):
            return replace(place, pointer=self.stepped(place.pointer, index, stride))
        pairs = zip(self._pointers(place), self._by_thread(index), strict=True)
        pointers = [self.stepped(pointer, each, stride) for pointer, each in pairs]
        return _Scattered(kind, "", place.is_constant, pointers=pointers)

    def load(self, place: Place) -> Data:
        words: dict[int, Value] = {}
        for first, count in _runs(place):
            known = self._last_stored(place, first)
            words |= enumerate([known] if known else self._read(place, first, count), first)
        return self._from_words(place.kind, words, 0)

    def store(self, place: Place, data: Data) -> None:
        data = self.coerced(data, place.kind)
        if isinstance(place, _Uniform):
            return self.plain.store(place, self._as_plain(data))
        numbers = dict(self._numbers(data))
        mask = self.mask(place.depth if isinstance(place, _Own) else 0)
        for first, count in _runs(place):
            run = [numbers.get(at, number(0, "u32")) for at in range(first, first + count)]
            if run != [self._last_stored(place, first)]:
                self._write(place, first, list(map(self._as_word, run)), mask)
        if isinstance(place, _Own) and place.word is not None:
            place.stored.update({place.word + at: (n, self.scope) for at, n in numbers.items()})
        elif isinstance(place, _Own):
            place.stored.clear()

    def _last_stored(self, place: Place, word: int) -> Value | None:
        if isinstance(place, _Own) and place.word is not None and place.word + word in place.stored:
            value, scope = place.stored[place.word + word]
            return value if self.follows_directly(scope) else None
        return None

    def atomic(self, place: Place, operation: Callable[[Any, Any], Data], value: Value) -> Data:
        """The threads take turns."""
        plain, found = self.plain, []
        pointers = self._redirected(self._pointers(place), self.mask())
        for pointer, each in zip(pointers, self._by_thread(value), strict=True):
            found.append(plain.atomic(Place(place.kind, pointer), operation, each))
        return from_plain(plain.vector_of(found))  # type: ignore[arg-type]

    # Runs of words.

    def _read(self, place: Place, first: int, count: int) -> list[Value]:
        plain: Any = self.plain
        if isinstance(place, _Own) and not place.shift:
            return [from_plain(plain.load(self._own_word(place, first)))]
        kind = Vector("u32", count)
        if not isinstance(place, _Own | _Scattered):
            pointer = self.stepped(place.pointer, number(first, "u32"), 4)
            return plain.lanes(plain.load(Place(kind, pointer, place.is_constant)))
        rows = [plain.load(Place(kind, p, place.is_constant)) for p in self._pointers(place, first)]
        columns = self._transposed(rows) if count > 1 else [plain.vector_of(rows)]
        return list(map(from_plain, columns))

    def _write(self, place: Place, first: int, words: list[Value], mask: Value) -> None:
        plain = self.plain
        if isinstance(place, _Own) and not place.shift:
            (word,) = words
            if mask.is_varying:
                word = self.select(self._read(place, first, 1)[0], word, mask)
            return plain.store(self._own_word(place, first), self.spread(word))
        columns = list(map(self.spread, words))
        rows = self._transposed(columns) if len(words) > 1 else plain.lanes(columns[0])
        pointers = self._redirected(self._pointers(place, first), mask)
        for pointer, row in zip(pointers, rows, strict=True):
            plain.store(Place(row.kind, pointer), row)

    def _own_word(self, place: Place, word: int) -> Place:
        return Place(_WORDS, self.stepped(place.pointer, number(word, "u32"), _WORDS.size))

    def _pointers(self, place: Place, word: int = 0) -> list[str]:
        """Each thread's, to one of the words of a place."""
        if isinstance(place, _Own):
            start, shifts = self._own_word(place, word).pointer, place.shift or number(0, "u32")
            starts = (self.stepped(start, number(thread, "u32"), 4) for thread in range(GANG))
            pairs = zip(starts, self._by_thread(shifts), strict=True)
            return [self.stepped(pointer, shift, 1) for pointer, shift in pairs]
        pointers = place.pointers if isinstance(place, _Scattered) else [place.pointer] * GANG
        return [self.stepped(pointer, number(word, "u32"), 4) for pointer in pointers]

    def _redirected(self, pointers: Sequence[str], mask: Value) -> list[str]:
        scratch = self.plain.variable(_ROW).pointer
        pairs = zip(self._by_thread(mask), pointers, strict=True)
        return [self.register(f"select {on}, ptr {own}, ptr {scratch}") for on, own in pairs]

    def _by_thread(self, value: Value) -> list[Value]:
        return self.plain.lanes(self.spread(value)) if value.is_varying else [value] * GANG

    def _transposed(self, rows: list[Value]) -> list[Value]:
        """Four vectors of four, by interleaving their halves twice."""
        for _ in range(2):
            pairs = (rows[0], rows[2]), (rows[1], rows[3])
            orders = (0, 4, 1, 5), (2, 6, 3, 7)
            rows = [self.plain.shuffled(*pair, order) for pair in pairs for order in orders]
        return rows

    # Data as words.

    def _numbers(self, data: Data, first: int = 0) -> Iterator[tuple[int, Value]]:
        """Each of its numbers, with the word in which that is kept."""
        if isinstance(data, Value):
            yield from enumerate(self.lanes(data), first)
        else:
            for part, (_, offset) in zip(data.parts, data.kind.parts, strict=True):
                yield from self._numbers(part, first + offset // 4)

    def _as_word(self, value: Value) -> Value:
        return self.bitcast(self.as_bits(value) if value.kind.scalar == "bool" else value, "u32")

    def _from_words(self, kind: Type, words: dict[int, Value], first: int) -> Data:
        if not isinstance(kind, Vector):
            parts = [self._from_words(part, words, first + at // 4) for part, at in kind.parts]
            return Aggregate(kind, parts)
        own = (words[at] for at in range(first, first + kind.count))
        return self.vector_of([self._from_word(word, kind.scalar) for word in own])

    def _from_word(self, word: Value, scalar: str) -> Value:
        if word.kind.scalar == scalar:
            return word
        return (
            self.as_bool(self.bitcast(word, "i32"))
            if scalar == "bool"
            else self.bitcast(word, scalar)
        )

    def _as_plain(self, data: Data) -> Data:
        if isinstance(data, Value):
            return self.plain.vector_of(self.lanes(data))
        return Aggregate(data.kind, list(map(self._as_plain, data.parts)))


def _runs(place: Place) -> list[tuple[int, int]]:
    """The first word and the length of each piece in which a place is moved."""
    kind = place.kind
    if isinstance(place, _Scattered) and kind.size % _ROW.size == 0:
        return [(first, _ROW.count) for first in range(0, kind.size // 4, _ROW.count)]
    return [(word, 1) for word in _used_words(kind, 0)]


def _used_words(kind: Type, first: int) -> Iterator[int]:
    if isinstance(kind, Vector):
        yield from range(first, first + kind.count)
    else:
        for part, offset in kind.parts:
            yield from _used_words(part, first + offset // U32.size)
