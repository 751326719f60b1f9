"""The context of a model file while it is being read, which all the readers share.

A `Source` words errors with the file's name, and collects warnings about what had to be left out.
It also finds and decodes *companion* files, such as textures, whose names may have been written on
another system, with other slashes or letter case.
"""

import unicodedata
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, TextIO, TypeAlias

from enfilade.errors import FileError, HiddenFileError
from enfilade.maths.expression import Expr
from enfilade.paths import opening, record_read, recording_reads
from enfilade.scene.image_files import Decoded, read_image
from enfilade.scene.ktx2_files import NEEDS_EXTRA
from enfilade.scene.materials import BlinnPhong, Glass, Material
from enfilade.scene.origins import made_from
from enfilade.scene.texture import Texture

LARGEST_FILE = 2 << 30
_MAX_LACKS = 50  # that one warning names

Choice: TypeAlias = int | str | Expr | None  # one of a file's animations or variants

# For a model without materials: terracotta, and white under vertex colours.
TERRACOTTA = (0.8, 0.42, 0.22)
CLAY = BlinnPhong(TERRACOTTA, specular=0.22, shininess=70)
PAINTED = BlinnPhong(1.0, specular=0.06, shininess=60)


class Source:
    def __init__(
        self,
        path: Path,
        *,
        wants_materials: bool = True,
        animation: Choice = 0,
        variant: Choice = None,
    ) -> None:
        self.path = path
        self.wants_materials, self.animation, self.variant = wants_materials, animation, variant
        self.uses_profiles = True  # whether its images' colour profiles count
        self.lacks: dict[str, None] = {}  # in order, each once
        self._images: dict[Path | bytes, Decoded] = {}
        self._textures: dict[Any, Texture | None] = {}

    def error(self, place: str, problem: str) -> FileError:
        return FileError(f"{self.path}, {place}: {problem}" if place else f"{self.path}: {problem}")

    def lack(self, what: str) -> None:
        """Note, for a warning, something that the model is shown without."""
        has_room = what in self.lacks or len(self.lacks) < _MAX_LACKS
        self.lacks[what if has_room else "and more"] = None

    def companion(self, name: str, beside: Path | None = None) -> Path | None:
        """The file that a model means by a name, which may have been written on another system.

        A name that leads nowhere, such as a path on the author's disk, is looked for beside the
        model and in a `textures` folder there.
        """
        folder = (beside or self.path).parent
        written = PureWindowsPath(name)  # which takes both kinds of slash
        for parts in (written.parts, [written.name], ["textures", written.name]):
            found = follow(folder, [part.replace("\\", "/") for part in parts])
            if found and found.is_file():
                return found
        return None

    def mention(self, name: str, beside: Path | None = None) -> None:
        """Note a file as one of the model's own, although we may have no use for it."""
        with suppress(HiddenFileError):
            if path := self.companion(name, beside):
                opening(path)

    def texture(self, name: str, beside: Path | None = None, **options: Any) -> Texture | None:
        """The image with this name, or None if it is missing or unreadable."""
        path = self.companion(name, beside)
        if path is None:
            self.lack(f"texture {name!r} was not found")
            return None
        return self.decode(path, name, **options)

    def decode(self, image: Path | bytes, name: str, **options: Any) -> Texture | None:
        key = (image, *options.items())
        if key not in self._textures:
            self._textures[key] = None
            try:
                self._textures[key] = self._decoded(image, options)
            except HiddenFileError:
                self.lack(f"texture {name!r} is hidden by museum.toml")
            except FileError as error:
                if NEEDS_EXTRA in str(error):
                    raise self.error(name, f"{NEEDS_EXTRA}.") from None
                self.lack(f"texture {name!r} is damaged, not an image, or over 16,384² pixels")
        return self._textures[key]

    def _decoded(self, image: Path | bytes, options: dict[str, Any]) -> Texture:
        # A model's uvs refer to the pixels as they are stored, so they are not turned upright.
        file = image if isinstance(image, bytes) else image.absolute()
        if file not in self._images:
            self._images[file] = read_image(file, use_profile=self.uses_profiles)
        with recording_reads() as reads:
            if isinstance(image, Path):
                record_read(image, named_by=self.path)
        return made_from(Texture(self._images[file], **options), reads)


def is_solid(material: Material) -> bool:
    """Whether light goes into it, and so must be able to leave through the backs of its faces."""
    thickness = getattr(material, "thickness", 0.0)
    return isinstance(material, Glass) or not isinstance(thickness, float) or thickness > 0


def open_text(path: Path) -> TextIO:
    """Open a text file. Bytes that are not UTF-8, as in old material names, are kept."""
    return opening(path).open(encoding="utf-8-sig", errors="surrogateescape")


def folded(name: str) -> str:
    """Case folding and Unicode normalisation, so that two spellings of a name compare equal."""
    return unicodedata.normalize("NFC", name).casefold()


def follow(folder: Path, parts: list[str]) -> Path | None:
    """Resolve a path without regard to letter case, as Windows and macOS would."""
    try:
        for part in parts:
            exact = folder / part
            if not exact.exists():
                names = _names_in(folder.absolute(), folder.stat().st_mtime_ns)
                exact = folder / names.get(folded(part), part)
            folder = exact
        return folder if folder.exists() else None
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=8)
def _names_in(folder: Path, modified: int) -> dict[str, str]:
    """A folder's names, by their folded forms. `modified` is only part of the cache's key."""
    return {folded(path.name): path.name for path in sorted(folder.iterdir(), reverse=True)}
