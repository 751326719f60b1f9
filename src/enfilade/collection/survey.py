"""Which files of a folder are exhibits, and in what order."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from enfilade.collection import manifest
from enfilade.collection.manifest import Manifest, key_of
from enfilade.errors import FileError, suggest
from enfilade.io.models import READERS
from enfilade.io.source import folded, open_text

PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".ppm", ".avif")
MOST_EXHIBITS, MOST_ENTRIES = 4000, 200_000
_UNREAD = ".heic .heif .jxl .svg .psd .dng .cr2 .nef .fbx .blend .dae .3ds .3mf .usdz .step .stp"
_CLUTTER = ("__pycache__", "__macosx", "node_modules", "site-packages")
# Beside a model, these are its textures even if it does not name them.
_TEXTURE = re.compile(
    r"^textures?/|[_ .-](texture|diffuse|albedo|base_?colou?r|normal|roughness|metallic|uv)$", re.I
)
_LONGEST_LOOK = 20_000_000  # letters of a material file in which textures' names are looked for


@dataclass(frozen=True)
class Survey:
    manifest: Manifest
    files: dict[Path, list[Path]]  # by folder, in order; all relative to the top
    keys: set[str]  # of all that is there
    unlisted: list[Path]  # programs that are not to be run
    unread: list[Path]  # pictures and models in formats that we cannot read


def surveyed(top: Path) -> Survey:
    found: dict[Path, list[Path]] = {}
    keys: set[str] = {""}

    def refuse(error: OSError) -> None:
        if Path(error.filename) == top:
            raise FileError(f"{top}: {error.strerror}.")

    for name, folders, files in os.walk(top, onerror=refuse):
        folder = Path(name).relative_to(top)
        folders[:] = (f for f in folders if _is_shown(f) and f.lower() not in _CLUTTER)
        found[folder] = [folder / f for f in files if _is_shown(f) and Path(name, f).is_file()]
        keys.update(key_of(str(folder / entry)) for entry in (*folders, *files))
        if len(keys) > MOST_ENTRIES:
            raise FileError(f"{top}: a folder can hold {MOST_ENTRIES:,} files. Pick a smaller one.")

    own = sorted(path for path in found.get(Path(), []) if folded(path.name) == manifest.NAME)
    said = Manifest.of(top / own[0]) if own else Manifest()
    hidden = said.hidden
    if missing := hidden - keys:  # or a slip of the finger would publish what is private
        key = min(missing)
        hint = suggest(key, sorted(keys))
        raise FileError(f"{top / own[0]} hides {key!r}, which is not there. {hint}")
    found = {
        folder: paths
        for folder, paths in found.items()
        if hidden.isdisjoint(key_of(str(each)) for each in (folder, *folder.parents))
    }
    mentions = {folder: _mentions(top, paths) for folder, paths in found.items()}
    has_models = {f: any(p.suffix.lower() in READERS for p in paths) for f, paths in found.items()}

    def is_exhibit(path: Path) -> bool:
        if (key := key_of(str(path))) in said.listed:
            return key not in hidden
        if path.suffix.lower() not in PICTURES:
            return path.suffix.lower() in READERS
        # A picture is a texture if a model's file has its whole name, after any folders.
        named = re.compile(rf"""(?<![^\s/\\"]){re.escape(folded(path.name))}(?![^\s"])""")
        is_by_a_model = has_models[path.parent] or has_models[path.parent.parent]
        if is_by_a_model and _TEXTURE.search(f"{path.parent.name}/{path.stem}"):
            return False
        return not any(named.search(mentions[folder]) for folder in path.parents)

    def place(path: Path) -> list[Any]:
        """What is listed comes first; then "2" before "10"."""
        steps = [*reversed(path.parents), path][1:]
        last = len(said.listed)
        return [(said.listed.get(key_of(str(p)), last), _natural(p.name)) for p in steps]

    files_by_folder = {
        f: sorted(filter(is_exhibit, found[f]), key=place) for f in sorted(found, key=place)
    }
    if (count := sum(map(len, files_by_folder.values()))) > MOST_EXHIBITS:
        raise FileError(f"{top}: a museum can have {MOST_EXHIBITS:,} exhibits, got {count:,}.")
    unlisted = [p for paths in found.values() for p in paths if key_of(str(p)) not in said.listed]
    return Survey(
        said,
        files_by_folder,
        keys,
        [path for path in unlisted if path.suffix.lower() == ".py"],
        [path for path in unlisted if path.suffix.lower() in _UNREAD.split()],
    )


def _is_shown(name: str) -> bool:
    return not name.startswith(".") and not name.endswith(".unfinished")


def _mentions(top: Path, paths: list[Path]) -> str:
    """The text of the files in which models name their textures, used or not."""
    texts = []
    for path in paths:
        if path.suffix.lower() in (".mtl", ".gltf") and os.access(top / path, os.R_OK):
            with open_text(top / path) as file:
                texts.append(re.sub(r"data:[^\"]*", "", file.read(_LONGEST_LOOK)))
    return folded(unquote("\n".join(texts)))


def _natural(name: str) -> list[Any]:
    """A sort key in which each run of digits counts as a number."""
    parts = re.split("([0-9]+)", folded(name))
    return [int(part) if n % 2 else part for n, part in enumerate(parts)]
