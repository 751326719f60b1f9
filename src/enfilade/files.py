"""Atomic writes: a file appears whole or not at all, even beside other runs that write it.

A run first *claims* the name, by taking an advisory lock on a hidden file next to it. It writes to
a temporary file, the *draft*, syncs that to disk, and renames it into place. The system frees the
lock of a run that is killed, which is how a later run knows that a draft is abandoned and may be
removed.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from itertools import count
from pathlib import Path

from enfilade.errors import FileError
from enfilade.paths import real

_PREFIX = ".enfilade-"
_LOCK_TIMEOUT = 5.0  # seconds to wait for another run to finish with a name
_claimed: ContextVar[frozenset[Path]] = ContextVar("claimed", default=frozenset())


class _InUseError(FileError):
    pass


def check_writable(path: Path, inputs: Collection[Path] = ()) -> None:
    """Raise now, and not after an hour of rendering. `inputs` must not be replaced."""
    target = real(path)
    with writing(path):
        exists = target.exists()
    if exists and not target.is_file():
        raise FileError(f"Cannot write {path}: it is a folder or a device, not a file.")
    if not target.parent.is_dir():
        raise FileError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(target.parent, os.W_OK) or (exists and not os.access(target, os.W_OK)):
        raise FileError(f"Cannot write {path}: permission denied.")
    if is_among(path, inputs):
        raise FileError(
            f"Cannot write {path}: it is one of the scene's own files, and would be lost. "
            "Choose another name."
        )


def is_among(path: Path, files: Collection[Path]) -> bool:
    """Whether a name means one of some real paths. Many disks disregard the case of letters."""
    target = real(path)
    alike = (file for file in files if file.name.casefold() == target.name.casefold())
    return target.exists() and any(file.exists() and target.samefile(file) for file in alike)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report the system's errors as ours."""
    try:
        yield
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write, as a file or a folder, which becomes `path` if all goes well."""
    target = real(path)
    with claiming(path) as draft, writing(path):
        yield draft
        if draft.is_file():
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def write_file(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


@contextmanager
def claiming(path: Path, timeout: float = _LOCK_TIMEOUT) -> Iterator[Path]:
    """Keep other runs from writing `path` until the block ends. Gives the name for its draft."""
    check_writable(path)
    target = real(path)
    digest = hashlib.sha256(os.fsencode(target.name.casefold())).hexdigest()
    lock = target.with_name(f"{_PREFIX}{digest[:16]}.lock")
    with ExitStack() as stack:
        if lock not in _claimed.get():
            with writing(path):
                if not stack.enter_context(_locking(lock, timeout)):
                    raise _InUseError(f"Cannot write {path}: another run is writing it.")
            stack.callback(_claimed.reset, _claimed.set(_claimed.get() | {lock}))
            _clear_abandoned(target.parent, int(time.monotonic()))
        yield lock.with_suffix(".draft")


@contextmanager
def unused_name(path: Path, is_ours: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """Claim the first of name, name-2, name-3 and so on that is free, or that `is_ours`."""
    with ExitStack() as stack:
        for number in count(1):
            name = path.with_stem(f"{path.stem}-{number}") if number > 1 else path
            if not os.path.lexists(name) or is_ours(name):
                with suppress(_InUseError):
                    stack.enter_context(claiming(name, timeout=0))
                    if not os.path.lexists(name) or is_ours(name):  # a run may just have ended
                        break
        yield name


@contextmanager
def _locking(path: Path, timeout: float) -> Iterator[bool]:
    """Gives whether the lock was had. Its draft is removed before the block and after it."""
    import filelock

    lock = filelock.FileLock(path, timeout)
    try:
        lock.acquire()
    except filelock.Timeout:
        yield False
        return
    try:
        _remove(path.with_suffix(".draft"))
        yield True
    finally:
        _remove(path.with_suffix(".draft"))
        _remove(path)  # Windows refuses while it is held, and there `release` removes it
        lock.release()


@lru_cache(maxsize=16)
def _clear_abandoned(folder: Path, second: int) -> None:
    """Remove what killed runs left. The cache spares a full folder more than a listing a second."""
    with suppress(OSError):
        for lock in set(folder.glob(f"{_PREFIX}*.lock")) - _claimed.get():
            with suppress(OSError), _locking(lock, timeout=0):
                pass


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
