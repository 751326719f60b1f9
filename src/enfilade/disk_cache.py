"""A folder of results that are slow to make, in the user's cache, each under a hash of its inputs.

A cache that cannot be read or written costs only time, so nothing here raises but `path`.
"""

import gzip
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from enfilade.errors import FileError
from enfilade.files import write_file


@dataclass
class DiskCache:
    """When it has more than `most` files, the older half is deleted."""

    name: str
    most: int

    def folder(self) -> Path:
        folder = user_cache_path("enfilade") / self.name
        if not folder.is_absolute():  # a "~" is left in it, which would become a folder here
            raise FileNotFoundError("This user has no home.")
        return folder

    def path(self, key: str) -> Path:
        return self.folder() / f"{key}.gz"

    def recall(self, key: str) -> bytes:
        """Nothing, if the file is missing or damaged: gzip checks that it is whole."""
        with suppress(OSError, RuntimeError, EOFError, zlib.error):
            return gzip.decompress(self.path(key).read_bytes())
        return b""

    def keep(self, key: str, data: bytes) -> None:
        with suppress(OSError, RuntimeError, FileError):
            self.folder().mkdir(parents=True, exist_ok=True)
            write_file(self.path(key), gzip.compress(data, 1))
            if len(kept := list(self.folder().glob("*.gz"))) > self.most:
                for old in sorted(kept, key=lambda each: each.stat().st_mtime)[: self.most // 2]:
                    old.unlink(missing_ok=True)
