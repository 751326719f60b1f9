"""Telling models' textures from a folder's other pictures, so that they are not hung on its walls.

A picture is certainly a texture if a model names it. It is suspected if its name or its folder
looks like a map's, or if a hidden model embeds a copy. Paths are relative to the top folder, but
for those of hidden files outside it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PureWindowsPath

from enfilade.collection.manifest import NAME
from enfilade.io.models import READERS
from enfilade.io.references import images_embedded, images_named
from enfilade.io.source import folded
from enfilade.paths import real
from enfilade.scene.image_files import inspecting

_NAMES_TEXTURES = (".mtl", ".gltf", ".glb", ".ply", ".fbx", ".dae", ".usd", ".usda", ".usdc")
_OTHER_MODELS = ".obj .py .blend .3ds .x3d .wrl .vrm .max .c4d .ma .mb"
_MAP = re.compile(
    r"(.+?)[_ .-](texture|diffuse|albedo|base_?colou?r|normals?|roughness|metallic|metalness"
    r"|specular|emissive|occlusion|ao|bump|height|uv)"
)
_SUSPECTED = f"It seems to be a model's texture. To hang it, name it in {NAME}."


def textures_among(
    top: Path, pictures: Sequence[Path], others: Sequence[Path], hidden: Collection[Path]
) -> dict[Path, str | None]:
    """Each texture, with a note for the folder's owner unless a model is certain to use it."""
    by_file, by_name = defaultdict(list), defaultdict(list)
    for picture in pictures:
        by_file[real(top / picture)].append(picture)
        by_name[folded(picture.name)].append(picture)
    models = [path for path in others if path.suffix.lower() in READERS]
    has_models = {model.parent for model in models}

    certain: list[Path] = []
    suspected = list(_copies_packed_in(top, pictures, hidden))
    suspected += _spare_maps(top, pictures, models, hidden)
    for path in others:
        suffix, is_hidden = path.suffix.lower(), path in hidden
        if suffix in _NAMES_TEXTURES or (is_hidden and suffix in _OTHER_MODELS.split()):
            is_orphan = not is_hidden and path.parent not in has_models
            for name, file in images_named(top / path, is_thorough=is_hidden):
                if file:
                    (suspected if is_orphan else certain).extend(by_file[real(file)])
                else:  # it may have been moved to another folder
                    namesakes = by_name[folded(PureWindowsPath(name).name)]
                    suspected += (p for p in namesakes if is_hidden or path.parent in p.parents)
    return dict.fromkeys(suspected, _SUSPECTED) | dict.fromkeys(certain)


def _copies_packed_in(
    top: Path, pictures: Sequence[Path], hidden: Collection[Path]
) -> Iterator[Path]:
    """A hidden model's textures are private too, even where it has copies of its own."""
    hashes_by_size = defaultdict(set)
    for image in (image for path in hidden for image in images_embedded(top / path)):
        hashes_by_size[len(image)].add(hash(image))
    for picture in pictures if hashes_by_size else ():
        hashes = hashes_by_size.get((top / picture).stat().st_size)
        if hashes and hash((top / picture).read_bytes()) in hashes:
            yield picture


def _spare_maps(
    top: Path, pictures: Sequence[Path], models: Sequence[Path], hidden: Collection[Path]
) -> Iterator[Path]:
    """Such as `chair_normal.png` or `textures/wood.png`, beside a `chair.obj` that lost its names.

    A name is not enough to tell one from a photograph, unless the model is hidden. A map is also
    square, or has a power of two for each side.
    """
    # Whether any model that is in a folder, or in it and begins with a word, is hidden.
    is_hidden: dict[tuple[Path, str | None], bool] = defaultdict(bool)
    for model in models:
        for word in (None, _first_word(model.stem)):
            is_hidden[model.parent, word] |= model in hidden
    for picture in pictures:
        folder = picture.parent
        owners: list[tuple[Path, str | None]] = []
        if folded(folder.name) in ("texture", "textures"):
            owners.append((folder.parent, None))
        if named := _MAP.fullmatch(folded(picture.stem)):
            owners += [(each, _first_word(named[1])) for each in (folder, folder.parent)]
        found = [is_hidden[owner] for owner in owners if owner in is_hidden]
        if any(found) or (found and _has_a_maps_shape(top / picture)):
            yield picture


def _first_word(stem: str) -> str:
    return re.split(r"[_ .-]", folded(stem))[0]


def _has_a_maps_shape(path: Path) -> bool:
    with inspecting(path) as image:
        width, height = image.size if image else (0, 1)
    return width == height or width.bit_count() == height.bit_count() == 1
