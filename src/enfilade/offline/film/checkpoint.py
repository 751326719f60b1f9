"""A film's checkpoint: a folder beside it that keeps finished frames, so that it can be resumed."""

import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from enfilade.errors import FileError
from enfilade.io.files import replacing


class Checkpoint:
    """Frames are kept under a `key`, the hash of all that they depend on, and so never mix."""

    def __init__(self, film: Path, key: str, suffix: str) -> None:
        self.root = film.with_name(f"{film.name}.unfinished")
        self._folder = self.root / key[:32]
        self.suffix = suffix

    def path(self, number: int) -> Path:
        return self._folder / f"{number}{self.suffix}"

    def keep(self, number: int, data: bytes) -> None:
        with self.writing():
            self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(self.path(number)) as draft:
            draft.write_bytes(data)

    def has(self, number: int) -> bool:
        return self.path(number).is_file() and self.path(number).stat().st_size > 0

    def discard(self) -> None:
        """What another version left is kept: this may have been a preview of a film of hours."""
        with self.writing():
            shutil.rmtree(self._folder)
            if not any(self.root.iterdir()):
                self.root.rmdir()
                return
        notice = f"{self.root} still has frames of another version. Delete it if that is abandoned."
        warnings.warn(notice, stacklevel=4)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            place = error.filename or self.root
            raise FileError(f"Cannot write {place}: {error.strerror}.") from None
