"""Baked light on disk, under a hash of all that it depends on.

Processes that want the same bake, as a cluster's workers do, take turns: the first makes it, and
the rest find it there.
"""

import hashlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np

from enfilade.arrays import Array
from enfilade.disk_cache import DiskCache
from enfilade.errors import FileError
from enfilade.files import claiming
from enfilade.version import __version__

ON_DISK = DiskCache("light", most=400)  # of about a megabyte each
_PATIENCE = 120  # seconds for which another process's bake is waited for


def recall(key: str) -> dict[str, Array] | None:
    data = ON_DISK.recall(_hashed(key))
    return dict(np.load(BytesIO(data))) if data else None


def recall_or_make(key: str, make: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    if arrays := recall(key):
        return arrays
    with ExitStack() as stack:
        with suppress(OSError, RuntimeError, FileError):
            ON_DISK.folder().mkdir(parents=True, exist_ok=True)
            stack.enter_context(claiming(ON_DISK.path(_hashed(key)), _PATIENCE))
        if not (arrays := recall(key)):
            arrays, file = make(), BytesIO()
            np.savez(file, allow_pickle=False, **arrays)
            ON_DISK.keep(_hashed(key), file.getvalue())
    return arrays


def _hashed(key: str) -> str:
    return hashlib.sha256(_fingerprint() + key.encode()).hexdigest()


@cache
def _fingerprint() -> bytes:
    """Of the baker itself."""
    folder = Path(__file__).parent
    sources = [*sorted(folder.glob("*.py")), folder.parent / "trace/wgsl/irradiance_meter.wgsl"]
    return b"".join([__version__.encode(), *(path.read_bytes() for path in sources)])
