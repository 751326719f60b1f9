"""Which of a folder's pictures are models' textures, and so are not hung on its walls."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path, PureWindowsPath

from enfilade.collection.manifest import NAME
from enfilade.io.models import READERS
from enfilade.io.references import images_embedded, images_named
from enfilade.io.source import folded
from enfilade.paths import real
from enfilade.scene.image_files import inspecting

_NAMES_TEXTURES = (".mtl", ".gltf", ".glb", ".ply")
_OTHER_MODELS = (".obj", ".py", ".fbx", ".blend", ".dae", ".3ds", ".usd", ".usda", ".usdc", ".x3d")
_MAP = re.compile(
    r"(.+?)[_ .-](texture|diffuse|albedo|base_?colou?r|normals?|roughness|metallic|metalness"
    r"|specular|emissive|occlusion|ao|bump|height|uv)"
)
_SUSPECTED = f"It seems to be a model's texture. To hang it, name it in {NAME}."


def textures_among(
    top: Path, pictures: Sequence[Path], others: Sequence[Path], hidden: Collection[Path]
) -> dict[Path, str | None]:
    """Each texture, with a note for the folder's owner unless a file is certain to use it."""
    by_file, by_name = defaultdict(list), defaultdict(list)
    for picture in pictures:
        by_file[real(top / picture)].append(picture)
        by_name[folded(picture.name)].append(picture)
    found: dict[Path, str | None] = {}
    certain: list[Path] = []
    models = defaultdict(list)
    for path in others:
        suffix = path.suffix.lower()
        if suffix in READERS:
            models[path.parent].append(path)
        if suffix in _NAMES_TEXTURES or (path in hidden and suffix in _OTHER_MODELS):
            for name, file in images_named(top / path):
                if file:
                    certain += by_file[real(file)]
                else:  # it may have been moved to another subfolder
                    namesakes = by_name[folded(PureWindowsPath(name).name)]
                    found |= {p: _SUSPECTED for p in namesakes if p.is_relative_to(path.parent)}

    # A hidden model's textures are private too, even where it has copies of its own.
    packed = defaultdict(set)
    for image in (
        image for path in others if path in hidden for image in images_embedded(top / path)
    ):
        packed[len(image)].add(hash(image))
    for picture in pictures:
        same_size = packed.get((top / picture).stat().st_size) if packed else None
        is_packed = same_size and hash((top / picture).read_bytes()) in same_size
        near = (*models[picture.parent], *models[picture.parent.parent])
        if is_packed or any(_is_spare_map(top, picture, m, m in hidden) for m in near):
            found[picture] = _SUSPECTED
    return found | dict.fromkeys(certain)


def _is_spare_map(top: Path, picture: Path, model: Path, is_private: bool) -> bool:
    """Such as `chair_normal.png` or `textures/wood.png`, beside `chair.obj`, which lost its name.

    A name is not enough to tell one from a photograph, unless the model is hidden. A map is also
    square, or has a power of two for each side.
    """
    if folded(picture.parent.name) not in ("texture", "textures") or picture.parent == model.parent:
        named = _MAP.fullmatch(folded(picture.stem))
        stems = sorted((named[1], folded(model.stem)), key=len) if named else None
        if not (stems and re.match(rf"{re.escape(stems[0])}(?![^\W_])", stems[1])):
            return False
    if is_private:
        return True
    with inspecting(top / picture) as image:
        width, height = image.size if image else (0, 1)
    return width == height or width.bit_count() == height.bit_count() == 1
