"""WGSL's types, with the sizes, alignments and offsets that its specification gives them.

The processor must lay out a buffer just as a GPU does, since the host fills both alike.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeAlias

SUFFIXES = {"f": "f32", "u": "u32", "i": "i32"}
_LLVM_NAMES = {"f32": "float", "u32": "i32", "i32": "i32", "bool": "i1"}


def _rounded_up(size: int, step: int) -> int:
    return -(-size // step) * step


@dataclass(frozen=True)
class Vector:
    """A number is a vector of one. A literal with no suffix is an "int" or a "float" until used."""

    scalar: str
    count: int = 1

    @property
    def size(self) -> int:
        return 4 * self.count

    @property
    def alignment(self) -> int:
        return 16 if self.count == 3 else self.size

    def __str__(self) -> str:
        name = _LLVM_NAMES[self.scalar]
        return name if self.count == 1 else f"<{self.count} x {name}>"


@dataclass(frozen=True)
class ArrayType:
    """An array, or a matrix as its columns. A count of 0 stands for as many as fit in a buffer."""

    element: Type
    count: int

    @property
    def alignment(self) -> int:
        return self.element.alignment

    @property
    def stride(self) -> int:
        return _rounded_up(self.element.size, self.alignment)

    @property
    def size(self) -> int:
        return self.stride * self.count

    @cached_property
    def parts(self) -> list[tuple[Type, int]]:
        return [(self.element, self.stride * index) for index in range(self.count)]


@dataclass(frozen=True)
class Struct:
    names: tuple[str, ...]
    members: tuple[Type, ...]

    @cached_property
    def alignment(self) -> int:
        return max(member.alignment for member in self.members)

    @cached_property
    def parts(self) -> list[tuple[Type, int]]:
        """Each member, with its offset."""
        parts, end = [], 0
        for member in self.members:
            parts.append((member, _rounded_up(end, member.alignment)))
            end = parts[-1][1] + member.size
        return parts

    @cached_property
    def size(self) -> int:
        last, offset = self.parts[-1]
        return _rounded_up(offset + last.size, self.alignment)


Type: TypeAlias = Vector | ArrayType | Struct
BOOL, F32, U32 = Vector("bool"), Vector("f32"), Vector("u32")


@cache
def builtin_type(name: str) -> Type | None:
    if name in _LLVM_NAMES:
        return Vector(name)
    if match := re.fullmatch(r"vec(\d)([fui])", name):
        return Vector(SUFFIXES[match[2]], int(match[1]))
    if match := re.fullmatch(r"mat(\d)x(\d)f", name):
        return ArrayType(Vector("f32", int(match[2])), int(match[1]))
    return None
