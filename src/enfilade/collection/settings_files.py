"""Manifest discovery: finding every file that is, or was meant to be, a folder's `museum.toml`.

A listing goes in, and one merged manifest comes out. Such a file may hide something private, so the
search fails closed: wherever the file was saved, and under whatever name, it is either obeyed or
stops the command. It is never passed over.
"""

import difflib
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from enfilade.collection.listing import Listing
from enfilade.collection.manifest import NAME, Label, Manifest, key_of
from enfilade.errors import FileError, suggest
from enfilade.io.source import folded, follow
from enfilade.paths import real

_TEXT_SUFFIXES = ".toml .tml .txt .text .md .rtf .ini .cfg .conf .yaml .yml .json"
_NEVER_MANIFESTS = (".html", ".htm", ".py", ".png", ".jpg", ".jpeg")
_BACKUP = re.compile(r"(~|#|\.(bak|old|orig|backup|sw.))$")  # as editors name them
_HIDES = re.compile(r"(?i)\bhidden\W{0,2}\s*[=:]\s*\W?(true|yes)")
_TABLE = re.compile(r"(?i)\[\s*(exhibits?|rooms?)\s*[.\]]")
_MAX_BYTES_READ = 1 << 20


def merged_manifest(listing: Listing) -> tuple[Manifest, list[Path]]:
    """All that the folder's own manifest says, with those in its subfolders and above it.

    Also returns what those hide outside the folder, since its textures may be inside.
    """
    top, merged, beyond = real(listing.top), Manifest(), []
    for folder, names in listing.names.items():  # each comes before those inside it
        if not merged.hides(folder) and (path := _manifest_among(listing.top / folder, names)):
            own = Manifest.of(path).within(folder)
            _check_entries(own, path, listing, merged if folder != Path() else own)
            merged = merged.over(own)

    hidden: list[str] = []
    unshown = [*listing.unentered, *filter(merged.hides, listing.names)]
    for path, manifest in _manifests_in([*top.parents, *(top / folder for folder in unshown)]):
        is_above = top.is_relative_to(path.parent)
        if is_above and manifest.hides(top.relative_to(path.parent)):
            raise FileError(f"{path} hides {listing.top}. To show it, take away `hidden` there.")
        for key in manifest.hidden - {""}:
            target = follow(path.parent, key.split("/"))
            if target and target.is_relative_to(top):
                hidden.append(key_of(str(target.relative_to(top))))
            elif target:
                beyond.append(target)
            elif key in listing.keys:  # the manifest was saved in the wrong folder
                hidden.append(key)
            elif is_above and key_of(str(path.parent / key)).startswith(f"{key_of(str(top))}/"):
                raise FileError(f"{path} hides {key!r}, which is not there.")
    # To hide a link is to hide what it leads to.
    known = listing.keys.keys() & {*merged.hidden, *hidden}
    targets = (real(top / listing.keys[key]) for key in known)
    hidden += [key_of(str(each.relative_to(top))) for each in targets if top in each.parents]
    return merged.over(Manifest(dict.fromkeys(hidden, Label(hidden=True)))), beyond


def hidden_among(files: Iterable[Path]) -> Iterator[tuple[Path, Path]]:
    """Each of some real paths that a manifest in a folder above it hides, with that manifest."""
    files = sorted(files)
    for path, manifest in _manifests_in({folder for file in files for folder in file.parents}):
        below = (file for file in files if file.is_relative_to(path.parent))
        yield from ((file, path) for file in below if manifest.hides(file.relative_to(path.parent)))


def _manifests_in(folders: Iterable[Path]) -> Iterator[tuple[Path, Manifest]]:
    """Those that hide something, under any name. The others are no concern of ours."""
    for folder in folders:
        for path in sorted(folder.glob("*")):
            is_likely = ".toml" in path.name.lower() or _is_named_like_ours(path.name)
            is_backup = _BACKUP.search(path.name) and (folder / NAME).exists()
            if is_likely and not is_backup and _is_manifest(path) and _HIDES.search(_text(path)):
                yield path, Manifest.of(path)


def _manifest_among(folder: Path, names: list[str]) -> Path | None:
    own = sorted(name for name in names if folded(name) == NAME)
    if len(own) > 1:
        raise FileError(f"{folder} has both {own[0]} and {own[1]}. Keep only one of them.")
    for name in sorted(set(names) - set(own)):
        is_backup = own and _BACKUP.search(name.lower())
        if not is_backup and _is_manifest(folder / name):
            advice = f"Move what it says into {NAME}" if own else f"Rename it to {NAME}"
            raise FileError(
                f"{folder / name} looks like a museum's settings, but only {NAME} is read. "
                f"{advice}, or take it out of the folder."
            )
    if own and not (folder / own[0]).is_file():
        raise FileError(f"{folder / own[0]}: it is a folder or a broken link, and not a file.")
    return folder / own[0] if own else None


def _is_manifest(path: Path) -> bool:
    """By its name, or by being TOML with our tables. Prose that only mentions those is not."""
    name = folded(path.name).strip(" .#")
    suffix, is_named_so = Path(name).suffix, _is_named_like_ours(name)
    # macOS keeps a file's attributes in ._NAME.
    if path.name.startswith("._") or suffix in _NEVER_MANIFESTS:
        return False
    if not (is_named_so or suffix in ("", *_TEXT_SUFFIXES.split())) or not (text := _text(path)):
        return False
    if name.startswith(NAME):
        return True
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError):  # a word processor or a slip may have spoilt it
        is_likely = is_named_so or (suffix in (".toml", ".rtf") and bool(_TABLE.search(text)))
        return is_likely and bool(_HIDES.search(text))
    if is_named_so and table.keys() & {"title", "caption", "credit", "walls", "order", "hidden"}:
        return True
    return any(isinstance(table.get(key), dict) for key in ("exhibits", "exhibit", "rooms", "room"))


def _is_named_like_ours(name: str) -> bool:
    return bool(difflib.get_close_matches("museum", re.findall("[a-z]+", name.lower()), 1, 0.75))


def _text(path: Path) -> str:
    """Its start, without all that is not ASCII. That leaves our keys legible in UTF-16 too."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_MAX_BYTES_READ).decode("ascii", "ignore").replace("\0", "")
    return ""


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
