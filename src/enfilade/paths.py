"""Resolving the file names in a scene, and recording which files were read.

Every reader passes its file through `opening`, which refuses a file that `museum.toml` hides and
records any other. The records let an output refuse to overwrite an input, and let `publish` refuse
a file from outside the scene's folder. They are context variables, so threads do not share them.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from enfilade.errors import HiddenFileError


class FileRead(NamedTuple):
    file: Path  # with all links resolved
    # The model that named the file, or the link that led to it. None if the user named it.
    named_by: Path | None = None


scene_folder: ContextVar[Path | None] = ContextVar("scene_folder", default=None)
"""The folder of the scene file that is being run, if one is."""

_records: ContextVar[tuple[set[FileRead], ...]] = ContextVar("records", default=())
_is_hidden: ContextVar[Callable[[Path], bool]] = ContextVar("is_hidden", default=lambda _: False)


def locate(name: str | os.PathLike[str]) -> Path:
    """A relative name means a file beside the scene file, or else in the working folder."""
    path, folder = Path(name).expanduser(), scene_folder.get()
    return folder / path if folder and os.path.lexists(folder / path) else path


def real(path: str | os.PathLike[str]) -> Path:
    """The path from the root with all links resolved. Unlike `Path.resolve` it never raises."""
    return Path(os.path.realpath(path))


def opening(path: Path) -> Path:
    """Every reader passes a file through here before it opens it."""
    if _is_hidden.get()(path):
        raise HiddenFileError(f"{path} is hidden by museum.toml.")
    record_read(path)
    return path


def record_read(path: Path, named_by: Path | None = None) -> None:
    for record in _records.get():
        record.add(FileRead(real(path), named_by and named_by.absolute()))


@contextmanager
def assigned(variable: ContextVar[Any], value: object) -> Iterator[None]:
    """Give a context variable a value for the length of the block."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def recording_reads() -> Iterator[set[FileRead]]:
    """Gives the set of the files that are read inside the block. Such blocks may nest."""
    record: set[FileRead] = set()
    with assigned(_records, (*_records.get(), record)):
        yield record


def hiding(is_hidden: Callable[[Path], bool]) -> AbstractContextManager[None]:
    """Inside the block, no reader opens a file for which `is_hidden` holds."""
    outer = _is_hidden.get()
    return assigned(_is_hidden, lambda path: is_hidden(path) or outer(path))
