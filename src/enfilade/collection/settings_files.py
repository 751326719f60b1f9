"""Finding every file that is, or was meant to be, a folder's `museum.toml`.

Such a file may hide something private. So wherever it was saved, and under whatever name, it is
either obeyed or stops the command. It is never passed over.
"""

import difflib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from enfilade.collection.listing import Listing
from enfilade.collection.manifest import NAME, Label, Manifest, key_of
from enfilade.errors import FileError, suggest
from enfilade.io.source import folded
from enfilade.paths import real

_TEXT_SUFFIXES = ".toml .tml .tom .tolm .tmol .txt .text .rtf .ini .cfg .conf .yaml .yml .json"
_BACKUP = re.compile(r"(~|#|\.(bak|old|orig|backup|sw.))$")  # as editors name them
_TABLE = re.compile(rb"(?im)^[\W_]*\[\s*(exhibits?|rooms?)\s*\.")
_KEY = re.compile(rb"(?i)\b(hidden\W{0,2}\s*[=:]|(title|caption|credit|walls|order)\s*=)")
_LONGEST_LOOK = 1 << 20  # bytes


def settings_of(listing: Listing) -> Manifest:
    """All that the folder's own manifest says, with those in its subfolders and above it."""
    whole = Manifest()
    for folder, names in listing.names.items():  # each comes before those inside it
        if not whole.hides(folder) and (path := _manifest_among(listing.top / folder, names)):
            own = Manifest.of(path).within(folder)
            _check_entries(own, path, listing, whole if folder != Path() else own)
            whole = whole.over(own)
    for path in _elsewhere(listing, whole):
        whole = whole.over(_hidden_by(path, listing))
    return whole


def _manifest_among(folder: Path, names: list[str]) -> Path | None:
    own = sorted(name for name in names if folded(name) == NAME)
    if len(own) > 1:
        raise FileError(f"{folder} has both {own[0]} and {own[1]}. Keep only one of them.")
    for name in sorted(set(names) - set(own)):
        is_backup = own and _BACKUP.search(name.lower())
        if not is_backup and _looks_like_settings(folder / name):
            advice = f"Move what it says into {NAME}" if own else f"Rename it to {NAME}"
            raise FileError(
                f"{folder / name} looks like a museum's settings, but only {NAME} is read. "
                f"{advice}, or take it out of the folder."
            )
    if own and not (folder / own[0]).is_file():
        raise FileError(f"{folder / own[0]}: it is a folder or a broken link, and not a file.")
    return folder / own[0] if own else None


def _looks_like_settings(path: Path) -> bool:
    """A text file does if it has our tables; one that is named like ours, if it has our keys."""
    name = folded(path.name).strip(" .#")
    if name.startswith("_") or not path.is_file():  # macOS keeps a file's attributes in ._NAME
        return False
    if name.startswith(NAME):
        return True
    if Path(name).suffix not in ("", *_TEXT_SUFFIXES.split()):
        return False
    with suppress(OSError), path.open("rb") as file:
        text = file.read(_LONGEST_LOOK).replace(b"\0", b"")  # which leaves UTF-16 legible
        words = re.findall("[a-z]+", name)
        is_named_so = difflib.get_close_matches("museum", words, 1, 0.75)
        return bool(_TABLE.search(text) or (is_named_so and _KEY.search(text)))
    return False


def _check_entries(own: Manifest, path: Path, listing: Listing, above: Manifest) -> None:
    for key in own.listed:
        if key in own.hidden and key not in listing.keys:  # or a slip would publish what is private
            hint = suggest(key, sorted(listing.keys))
            raise FileError(f"{path} hides {key!r}, which is not there. {hint}")
        # A subfolder may have been downloaded, and must not be able to run a program.
        if key.endswith(".py") and key not in own.hidden and key not in above.listed:
            raise FileError(
                f"{path} names the program {key!r}, which runs only if {listing.top / NAME} "
                "names it too. Name it there, or hide it."
            )


def _elsewhere(listing: Listing, whole: Manifest) -> Iterator[Path]:
    """The manifests above the folder, and in those parts of it that are not shown."""
    unshown = [*listing.unentered, *filter(whole.hides, listing.names)]
    for folder in (*real(listing.top).parents, *(listing.top / each for each in unshown)):
        for name in (NAME, NAME.capitalize(), f"{NAME}.txt"):
            if os.path.isfile(folder / name):  # noqa: PTH113 (Path's method raises if it may not look)
                yield folder / name


def _hidden_by(path: Path, listing: Listing) -> Manifest:
    """What a manifest from elsewhere hides in this folder. Nothing else of it counts."""
    top, home = real(listing.top), real(path.parent)
    said, found = Manifest.of(path), {}
    is_above = top.is_relative_to(home)
    if is_above and said.hides(top.relative_to(home)):
        raise FileError(f"{path} hides {listing.top}. To show it, take away `hidden` there.")
    start = key_of(str(top.relative_to(home))) + "/" if is_above else None
    for key in said.hidden - {""}:
        if start and key.startswith(start):
            if (inner := key.removeprefix(start)) not in listing.keys:
                raise FileError(f"{path} hides {key!r}, which is not there.")
            found[inner] = Label(hidden=True)
        elif key in listing.keys and not listing.has(home, key):  # it was saved in the wrong folder
            found[key] = Label(hidden=True)
    return Manifest(found, dict.fromkeys(found, len(listing.keys)))
