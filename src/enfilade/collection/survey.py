"""Choosing a folder's exhibits: a folder goes in, and the files to show, in order, come out.

Each file is classified by its suffix or its first bytes. Hidden files, models' textures and
Enfilade's own outputs are left out, with a note where the owner might be surprised. What the
manifest lists comes first, and the rest is in natural sort order.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from enfilade.collection.listing import Listing
from enfilade.collection.manifest import NAME, Manifest, key_of
from enfilade.collection.settings_files import merged_manifest
from enfilade.collection.textures import textures_among
from enfilade.errors import FileError, suggest
from enfilade.io.marks import mark_of
from enfilade.io.models import READERS
from enfilade.io.source import folded
from enfilade.paths import real, record_read
from enfilade.scene.image_files import inspecting

MAX_EXHIBITS = 4000
_PICTURES = ".png .jpg .jpeg .jpe .jfif .webp .gif .bmp .tif .tiff .ppm .avif"
_PICTURE_FORMATS = ("PNG", "JPEG", "MPO", "WEBP", "GIF", "BMP", "TIFF", "PPM", "AVIF")
_UNSUPPORTED = (
    ".heic .heif .jxl .jp2 .svg .psd .xcf .tga .exr .hdr .dng .cr2 .cr3 .nef .arw .orf .raf .rw2 "
    ".pef .srw .blend .3ds .step .stp .iges .igs .wrl .x3d .skp .vrm .pdf .eps .hif .j2k .pcx "
    ".ico .dds .qoi .kra .pfm"
)
# Such as "passport.png~", "passport.bak" or a film's "clip.thm": copies that nobody meant to show.
_COPY_OF_A_PICTURE = re.compile(
    rf"({'|'.join(map(re.escape, _PICTURES.split()))}).*\S|\.[a-z]\w{{1,3}}$|~$", re.I
)
_MAX_HINTS = 20  # for entries that name nothing; each is a search of all names

# The keys that mean something for each kind of thing, besides its label and `hidden`.
_KEYS = {
    "folder": {"walls"},
    "picture": {"turn"},
    "model": {"up", "turn", "room"},
    "scene file": {"up", "turn", "room"},
}


@dataclass(frozen=True)
class Survey:
    """Its paths are relative to the top folder."""

    listing: Listing
    manifest: Manifest
    exhibits: dict[Path, list[Path]] = field(default_factory=dict)  # by folder, in order
    kinds: dict[Path, str] = field(default_factory=dict)  # "picture", "model" or "scene file"
    notes: list[str] = field(default_factory=list)  # of all that is left out without being asked

    def is_hidden(self, file: Path) -> bool:
        """Whether a path from anywhere leads to a file that is hidden, by its name or by a link."""
        top = real(self.listing.top)
        paths = (real(file.parent) / file.name, real(file))
        return any(self.manifest.hides(p.relative_to(top)) for p in paths if p.is_relative_to(top))


def surveyed(top: Path) -> Survey:
    listing = Listing.of(top)
    manifest, hidden_beyond = merged_manifest(listing)
    survey = Survey(listing, manifest)
    kinds = survey.kinds
    paths = [folder / name for folder, names in listing.names.items() for name in names]
    files = [path for path in paths if (top / path).is_file()]
    kinds.update((path, kind) for path in files if (kind := _kind_of(top / path)))
    _check_entries(survey)

    hidden = {path for path in files if manifest.hidden and survey.is_hidden(top / path)}
    unlisted = [*hidden_beyond, *(real(top) / f for f in listing.unentered if manifest.hides(f))]
    hidden.update(file for path in unlisted for file in (path, *path.rglob("*")) if file.is_file())
    pictures = [path for path, kind in kinds.items() if kind == "picture"]
    others = sorted(hidden.union(files).difference(pictures))
    maps = [path for path in files if path.suffix.lower() == ".tga"]  # read only as textures
    textures = textures_among(top, pictures + maps, others, hidden)
    left_out: dict[str, list[Path]] = {}
    shown: dict[Path, list[Path]] = {f: [] for f in listing.names if not manifest.hides(f)}
    for path in paths:
        is_ours = kinds.get(path) == "picture" and mark_of(top / path) is not None
        if path in kinds and not is_ours:  # so that no output replaces it, shown or not
            record_read(top / path)
        if path in hidden or manifest.hides(path) or (path in textures and path not in kinds):
            continue
        if key_of(str(path)) in manifest.listed and path in kinds:
            shown[path.parent].append(path)
        elif reason := _why_not(survey, path, is_ours) or textures.get(path):
            left_out.setdefault(reason, []).append(path)
        elif kinds.get(path) in ("picture", "model") and _is_visible(path) and path not in textures:
            shown[path.parent].append(path)
    if (count := sum(map(len, shown.values()))) > MAX_EXHIBITS:
        raise FileError(f"{top}: a museum can have {MAX_EXHIBITS:,} exhibits, got {count:,}.")

    def rank(path: Path) -> list[Any]:
        """What is listed comes first; then "2" before "10"."""
        steps = [*reversed(path.parents), path][1:]
        last = len(manifest.listed)
        return [(manifest.listed.get(key_of(str(p)), last), _natural(p.name)) for p in steps]

    survey.exhibits.update((f, sorted(shown[f], key=rank)) for f in sorted(shown, key=rank))
    survey.notes.extend(_notes(top, left_out))
    return survey


def _kind_of(path: Path) -> str | None:
    """A picture is known by its suffix, or else by its first bytes."""
    suffix = path.suffix.lower()
    if suffix in READERS:
        return "model"
    if suffix == ".py":
        return "scene file"
    if suffix in _PICTURES.split():
        return "picture"
    if suffix in _UNSUPPORTED.split() or _COPY_OF_A_PICTURE.search(path.name):
        return None
    return "picture" if _is_a_picture(path) else None


def _is_a_picture(path: Path) -> bool:
    with inspecting(path, _PICTURE_FORMATS) as image:
        return image is not None


def _is_visible(path: Path) -> bool:
    return not path.name.startswith(".")


def _why_not(survey: Survey, path: Path, is_ours: bool) -> str | None:
    """What to tell an owner who may have expected to see this file or folder."""
    file, kind = survey.listing.top / path, survey.kinds.get(path)
    if path.name.startswith(("._", ".enfilade-")):  # macOS's attributes, and our drafts
        return None
    if problem := survey.listing.unreadable.get(path):
        return f"{problem}."
    if is_ours:
        return f"Enfilade made it. To hang it, name it in {NAME}."
    if kind in ("picture", "model") and not _is_visible(path):
        return f"A name that begins with a dot is private. To show it, name it in {NAME}."
    if file.is_symlink() and not file.exists():
        return "It is a link that leads nowhere."
    if path.suffix.lower() in _UNSUPPORTED.split() and file.is_file():
        return "Save as JPEG, PNG, glTF or OBJ."
    if kind is None and file.is_file() and _is_a_picture(file):
        return "It looks like a spare copy or a thumbnail. To hang it, end its name as a picture's."
    return None


def _notes(top: Path, left_out: dict[str, list[Path]]) -> Iterator[str]:
    for reason, paths in left_out.items():
        first, *others = sorted(paths)
        names = ", ".join(map(str, (top / first, *others[:9])))
        more = f" and {len(others) - 9:,} more" if len(others) > 9 else ""
        yield f"Left out: {names}{more}. {reason}"


def _check_entries(survey: Survey) -> None:
    """Stop at an entry that asks for something which cannot be done with what it names."""
    listing, given = survey.listing, survey.manifest
    for key in given.listed:
        path, label = listing.keys.get(key), given.label(key)
        if path is None:
            hint = suggest(key, sorted(listing.keys)) if len(survey.notes) < _MAX_HINTS else ""
            survey.notes.append(f"{given.files[key]} names {key!r}, which is not there. {hint}")
        elif not given.hides(path):
            kind = "folder" if path in listing.names else survey.kinds.get(path)
            if kind is None:
                raise FileError(
                    f"{given.files[key]} names {str(path)!r}, which is not a model, a picture, a "
                    "scene file or a folder that can be shown. Remove the entry."
                )
            if misplaced := sorted(label.settings - _KEYS[kind]):
                raise FileError(
                    f"{given.files[key]} gives {str(path)!r} `{misplaced[0]}`, "
                    f"which a {kind} cannot have."
                )


def _natural(name: str) -> list[Any]:
    """A sort key in which each run of digits counts as a number."""
    parts = re.split("([0-9]+)", folded(name))
    return [int(part) if n % 2 else part for n, part in enumerate(parts)]
