"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from enfilade.errors import FileError


def check_writable(path: Path) -> None:
    target = Path(os.path.realpath(path))
    try:
        exists = target.exists()
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}.") from None
    if exists and not target.is_file():
        raise FileError(f"Cannot write {path}: it is a folder or a device, not a file.")
    if not target.parent.is_dir():
        raise FileError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(target.parent, os.W_OK) or (exists and not os.access(target, os.W_OK)):
        raise FileError(f"Cannot write {path}: permission denied.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a temporary path to write to, which takes the place of `path` if all goes well."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".enfilade-{secrets.token_hex(6)}{target.suffix}")
    try:
        check_writable(path)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
