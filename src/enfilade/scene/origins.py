"""Provenance: a scene goes in, and the set of the files that it was made from comes out.

Outputs ask this, so that they overwrite none of those files, and so that a page holds none that its
author did not offer. An origin is kept beside an object's fields, and so is no part of its digest.
"""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from enfilade.maths.expression import TEXTURE, Expr
from enfilade.paths import FileRead

Thing = TypeVar("Thing")


class Origin(NamedTuple):
    reads: frozenset[FileRead] = frozenset()
    subject: Path | None = None  # the model, scene file or folder that was opened as the scene

    @property
    def files(self) -> frozenset[Path]:
        return frozenset(read.file for read in self.reads)


def made_from(thing: Thing, reads: Iterable[FileRead], subject: Path | None = None) -> Thing:
    """Note on a texture, a mesh, a node or a scene which files were read to make it."""
    vars(thing)["_origin"] = Origin(frozenset(reads), subject)
    return thing


def origin_of(root: Any) -> Origin:
    """The files of a scene or a node and of all its parts, down to its materials' textures."""
    found: set[frozenset[FileRead]] = set()
    seen: set[int] = set()
    stack = [root]
    while stack:
        value = stack.pop()
        if value is None or isinstance(value, float | str) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, tuple):
            stack += value
        elif isinstance(value, Expr):
            stack += (*value.args, value.data) if TEXTURE in value.inputs else ()
        elif is_dataclass(value):
            stack += (getattr(value, part.name) for part in fields(value))
            found.add(vars(value).get("_origin", Origin()).reads)
    return Origin(frozenset().union(*found), vars(root).get("_origin", Origin()).subject)
