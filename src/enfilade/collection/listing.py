"""A directory walk: a folder goes in, and the names of all that is in it come out.

Tools' caches and folders whose names begin with a dot are not entered, and links to folders are not
followed.
"""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from enfilade.collection.manifest import key_of
from enfilade.errors import FileError

MAX_ENTRIES = 200_000
# What tools and systems keep for themselves: caches, thumbnails and deleted files.
_IGNORED = (
    *("__pycache__", "__macosx", "node_modules", "site-packages", "@eadir", "lost+found"),
    *("$recycle.bin", "#recycle", "@recycle", "system volume information"),
)
_UNFINISHED_FILM = re.compile(r"\.(mp4|webm|gif|png|exr|pfm)\.unfinished$")  # its frames so far


@dataclass(frozen=True)
class Listing:
    """Every path in it is relative to `top`."""

    top: Path
    names: dict[Path, list[str]] = field(default_factory=dict)  # of what is in each folder
    keys: dict[str, Path] = field(default_factory=dict)  # of all files and folders
    unentered: list[Path] = field(default_factory=list)  # tools' folders, and those with a dot
    unreadable: dict[Path, str] = field(default_factory=dict)  # folders, each with the reason

    @staticmethod
    def of(top: Path) -> "Listing":
        listing = Listing(top, keys={"": Path()})

        def note(error: OSError) -> None:
            if Path(error.filename) == top:
                raise FileError(f"{top}: {error.strerror}.")
            listing.unreadable[Path(error.filename).relative_to(top)] = str(error.strerror)

        for name, folders, files in os.walk(top, onerror=note):
            folder = Path(name).relative_to(top)
            listing.names[folder] = [*folders, *files]
            listing.keys.update((key_of(str(folder / n)), folder / n) for n in (*folders, *files))
            if len(listing.keys) > MAX_ENTRIES:
                raise FileError(
                    f"{top}: a folder can hold {MAX_ENTRIES:,} files. Pick a smaller one."
                )
            listing.unentered.extend(folder / f for f in folders if _is_ignored(f))
            folders[:] = sorted(f for f in folders if not _is_ignored(f))
            for link in (f for f in folders if Path(name, f).is_symlink()):
                listing.unreadable[folder / link] = "It is a link to a folder"
        return listing


def _is_ignored(name: str) -> bool:
    return name.startswith(".") or name.lower() in _IGNORED or bool(_UNFINISHED_FILM.search(name))
