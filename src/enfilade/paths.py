"""Where the files that a scene names are looked for, and a record of those that were read."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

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
def recording_reads() -> Iterator[set[FileRead]]:
    """Gives the set of the files that are read inside the block. Such blocks may nest."""
    record: set[FileRead] = set()
    token = _records.set((*_records.get(), record))
    try:
        yield record
    finally:
        _records.reset(token)


@contextmanager
def hiding(is_hidden: Callable[[Path], bool]) -> Iterator[None]:
    """Inside the block, no reader opens a file for which `is_hidden` holds."""
    outer = _is_hidden.get()
    token = _is_hidden.set(lambda path: is_hidden(path) or outer(path))
    try:
        yield
    finally:
        _is_hidden.reset(token)
