"""A film's checkpoint: a folder beside it that keeps finished frames, so that it can be resumed.

Each frame goes in as the bytes of its file, and is written atomically. A later run of the same film
finds it there by its number, and renders only the rest.
"""

import shutil
import warnings
from pathlib import Path

from enfilade.files import write_file, writing


class Checkpoint:
    """Frames are kept under a `key`, the hash of all that they depend on, and so never mix.

    A `Series` may differ from run to run, even late, so a frame's name has the hash of its data.
    """

    def __init__(self, film: Path, key: str, suffix: str) -> None:
        self.root = film.with_name(f"{film.name}.unfinished")
        self._folder = self.root / key[:32]
        self._suffix = suffix
        self._names: dict[int, str] = {}

    def expect(self, number: int, data_digest: str) -> None:
        self._names[number] = f"{number}-{data_digest[:16]}"

    def path(self, number: int) -> Path:
        return self._folder / f"{self._names.get(number, number)}{self._suffix}"

    def keep(self, number: int, data: bytes) -> None:
        with writing(self.root):
            self._folder.mkdir(parents=True, exist_ok=True)
        write_file(self.path(number), data)

    def has(self, number: int) -> bool:
        return self.path(number).is_file() and self.path(number).stat().st_size > 0

    def discard(self) -> None:
        """What another version left is kept: this may have been a preview of a film of hours."""
        with writing(self.root):
            shutil.rmtree(self._folder)
            if not any(self.root.iterdir()):
                self.root.rmdir()
                return
        notice = f"{self.root} still has frames of another version. Delete it if that is abandoned."
        warnings.warn(notice, stacklevel=4)
