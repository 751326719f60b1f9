"""WGSL's types, with the sizes, alignments and offsets that its specification gives them.

The processor must lay out a buffer just as a GPU does, since the host fills both alike. For that
the host gets each shared struct as a NumPy type, from `numpy_type`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from enfilade.caching import cached_property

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


def numpy_type(code: str, name: str) -> np.dtype:
    """A struct that some WGSL declares, a member to a line, as a NumPy type with the same bytes."""
    return _as_numpy(_declared(code, name))


def _declared(code: str, name: str) -> Type:
    if match := re.fullmatch(r"array<(.+), (\d+)>", name):
        return ArrayType(_declared(code, match[1]), int(match[2]))
    if kind := builtin_type(name):
        return kind
    (body,) = set(re.findall(rf"(?ms)^struct {name} {{(.*?)^}}", code))
    names, kinds = zip(*re.findall(r"(?m)^ +(\w+): (.+?),(?: +//.*)?$", body), strict=True)
    return Struct(names, tuple(_declared(code, kind) for kind in kinds))


def _as_numpy(kind: Type) -> np.dtype:
    if isinstance(kind, Vector):
        return np.dtype((f"{kind.scalar[0]}4", (kind.count,) if kind.count > 1 else ()))
    if isinstance(kind, ArrayType):
        return np.dtype((_as_numpy(kind.element), kind.count))
    formats, offsets = zip(*((_as_numpy(part), at) for part, at in kind.parts), strict=True)
    fields: Any = {"names": kind.names, "formats": formats, "offsets": offsets}
    return np.dtype(fields | {"itemsize": kind.size})
