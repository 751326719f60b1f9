"""A tag in a picture's metadata, which says that Enfilade generated it, and in what role.

A folder's museum does not hang such a picture, and a film overwrites only the cover and the frames
that bear its own tag. The tag is in the format's "software" field, which an editor sets to its own
name.
"""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

_MARK = re.compile(rb"Enfilade \([ -~]+?\)")
_SEARCH_BYTES = 2048  # bytes from either end of a file, within which every format keeps its mark


def mark(role: str, film: Path | None = None) -> str:
    """Such as "Enfilade (view)" or "Enfilade (cover of holiday.mp4)"."""
    whose = f" of {quote(os.fsencode(film.name))}" if film else ""
    return f"Enfilade ({role}{whose})"


def mark_of(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                ends = file.read(_SEARCH_BYTES)
                file.seek(max(path.stat().st_size - _SEARCH_BYTES, 0))
                found = _MARK.search(ends + file.read())
            return found[0].decode() if found else None
    return None


def mark_gif(path: Path) -> None:
    """Put a comment block before the semicolon that ends the file (GIF89a, section 24)."""
    text = mark("film").encode()
    with path.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"!\xfe" + bytes([len(text)]) + text + b"\0;")
