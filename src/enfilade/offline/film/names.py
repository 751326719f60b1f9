"""The names of the files that a film writes besides the one it was given: its cover and frames.

The user did not type these names, so a file that has one is replaced only if it bears the mark of
an earlier run of the same film.
"""

import os
import re
from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path

from enfilade.errors import FileError
from enfilade.files import check_writable, is_among, unused_name
from enfilade.io.marks import mark, mark_of


def cover_of(film: Path, inputs: Collection[Path]) -> AbstractContextManager[Path]:
    """Claim NAME-cover.jpg, or NAME-cover-2.jpg and so on if that is another's."""

    def is_ours(path: Path) -> bool:
        return mark_of(path) == mark("cover", film) and not is_among(path, inputs)

    return unused_name(film.with_name(f"{film.stem}-cover.jpg"), is_ours)


def numbered(path: Path, number: int, count: int) -> Path:
    """The number takes the place of #### or %04d in the name, or else ends it."""
    marks = re.search(r"##+|%0?(\d?)d", path.stem)
    if marks is None:
        digits = max(len(str(count - 1)), 4)
        return path.with_stem(f"{path.stem}-{number:0{digits}}")
    digits = len(marks[0]) if "#" in marks[0] else int(marks[1] or 1)
    before, after = path.stem[: marks.start()], path.stem[marks.end() :]
    return path.with_stem(f"{before}{number:0{digits}}{after}")


def check_frames(film: Path, count: int, inputs: Collection[Path]) -> None:
    ours = mark("frame", numbered(film, 0, count))
    for frame in filter(os.path.lexists, (numbered(film, n, count) for n in range(count))):
        check_writable(frame, inputs)
        if mark_of(frame) != ours:
            raise FileError(
                f"Cannot write {frame}: it is there already, and is not a frame of this film. "
                "Move it away, or choose another name."
            )
