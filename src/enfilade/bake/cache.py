"""Baked light on disk, under a hash of all that it depends on.

Processes that want the same bake, as a cluster's workers do, take turns: the first makes it, and
the rest find it there. A cache that cannot be read or written costs only time.
"""

import gzip
import hashlib
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from enfilade.arrays import Array
from enfilade.errors import FileError
from enfilade.io.files import claiming, write_file
from enfilade.version import __version__

MAX_KEPT = 400  # files, of about a megabyte
_PATIENCE = 120  # seconds for which another process's bake is waited for


def recall(key: str) -> Array | None:
    with suppress(OSError, RuntimeError, EOFError, zlib.error):
        if data := gzip.decompress(_path(key).read_bytes()):
            return np.frombuffer(data, np.uint32).reshape(-1, 4)
    return None


def recall_or_make(key: str, make: Callable[[], Array]) -> Array:
    if (rows := recall(key)) is not None:
        return rows
    with ExitStack() as stack:
        with suppress(OSError, RuntimeError, FileError):
            _path(key).parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(claiming(_path(key), _PATIENCE))
        if (rows := recall(key)) is None:
            rows = make()
            with suppress(OSError, RuntimeError, FileError):
                _keep(_path(key), rows)
    return rows


def _keep(path: Path, rows: Array) -> None:
    write_file(path, gzip.compress(rows.tobytes(), 1))
    if len(kept := list(path.parent.glob("*.gz"))) > MAX_KEPT:
        for old in sorted(kept, key=lambda each: each.stat().st_mtime)[: MAX_KEPT // 2]:
            old.unlink(missing_ok=True)


def _path(key: str) -> Path:
    name = hashlib.sha256(_fingerprint() + key.encode()).hexdigest()
    path = user_cache_path("enfilade") / "light" / f"{name}.gz"
    if not path.is_absolute():  # a "~" is left in it, which would become a folder here
        raise FileNotFoundError("This user has no home.")
    return path


@cache
def _fingerprint() -> bytes:
    """Of the baker itself."""
    folder = Path(__file__).parent
    sources = [*sorted(folder.glob("*.py")), folder.parent / "trace/wgsl/irradiance_meter.wgsl"]
    return b"".join([__version__.encode(), *(path.read_bytes() for path in sources)])
