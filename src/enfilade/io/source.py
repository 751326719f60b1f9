"""A model file while it is being read: its errors, its companion files and what it lacked."""

import unicodedata
from pathlib import Path, PureWindowsPath
from typing import Any, TextIO

from enfilade.errors import FileError
from enfilade.scene.materials import BlinnPhong
from enfilade.scene.texture import Texture, read_image

LARGEST_FILE = 2 << 30

# For a model without materials: terracotta, and white under vertex colours.
CLAY = BlinnPhong((0.8, 0.42, 0.22), specular=0.22, shininess=70)
PAINTED = BlinnPhong(1.0, specular=0.06, shininess=60)


class Source:
    def __init__(
        self, path: Path, *, wants_materials: bool = True, animation: int | str | None = 0
    ) -> None:
        self.path = path
        self.wants_materials, self.animation = wants_materials, animation
        self.lacks: dict[str, None] = {}  # in order, each once
        self._textures: dict[Any, Texture | None] = {}

    def error(self, place: str, problem: str) -> FileError:
        return FileError(f"{self.path}, {place}: {problem}" if place else f"{self.path}: {problem}")

    def lack(self, what: str) -> None:
        """Note something that the model is shown without."""
        self.lacks[what] = None

    def companion(self, name: str, beside: Path | None = None) -> Path | None:
        """The file that a model means by a name, which may have been written on another system.

        A name that leads nowhere, such as a path on the author's disk, is looked for beside the
        model and in a `textures` folder there.
        """
        folder = (beside or self.path).parent
        written = PureWindowsPath(name)  # which takes both kinds of slash
        for parts in (written.parts, [written.name], ["textures", written.name]):
            if found := _follow(folder, [part.replace("\\", "/") for part in parts]):
                return found
        return None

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
            try:
                # A model's uvs refer to the pixels as they are stored, whatever EXIF says.
                pixels = read_image(image if isinstance(image, bytes) else image.absolute())
                self._textures[key] = Texture(pixels, **options)
            except FileError:
                self._textures[key] = None
                self.lack(f"texture {name!r} is damaged, not an image, or over 16,384² pixels")
        return self._textures[key]


def open_text(path: Path) -> TextIO:
    """Open a text file. Bytes that are not UTF-8, as in old material names, are kept."""
    return path.open(encoding="utf-8-sig", errors="surrogateescape")


def folded(name: str) -> str:
    """A name without regard to letter case, or to which way its accents are encoded."""
    return unicodedata.normalize("NFC", name).casefold()


def _follow(folder: Path, parts: list[str]) -> Path | None:
    """Follow a path as Windows and macOS would."""
    try:
        for part in parts:
            exact = folder / part
            alike = (path for path in folder.iterdir() if folded(path.name) == folded(part))
            folder = exact if exact.exists() else min(alike, default=exact)
        return folder if folder.is_file() else None
    except (OSError, ValueError):
        return None
