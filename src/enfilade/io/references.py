"""Dependency scanning: the images that a file names, found without loading it or running it.

A folder's museum needs this for the models that it does not load, hidden ones and broken ones, so
as not to hang their textures as pictures. Files are mapped into memory and searched by regular
expressions.
"""

import json
import mmap
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

from enfilade.errors import FileError
from enfilade.io import interchange
from enfilade.io.gltf.document import Document, embedded
from enfilade.io.interchange.archives import opened_archive
from enfilade.io.mtl import map_names
from enfilade.io.obj import library_paths
from enfilade.io.source import Source

_URI = re.compile(rb'"uri"\s*:\s*("(?!data:)(?:[^"\\]|\\.){1,2000}")')
_LIBRARY = re.compile(rb"(?i)mtllib[ \t]+([^\r\n]+)")
_TEXTURE_FILE = re.compile(rb"(?i)comment[ \t]+TextureFile[ \t]+([^\r\n]+)")
_IMAGE_SUFFIX = re.compile(rb"(?i)\.(png|jpe?g|webp|gif|bmp|tiff?|tga|ppm|avif)(?![a-z])")
_DELIMITER = re.compile(r"""[\x00-\x1f"<>@]|(?<!\w)'""")  # what may come before a file's name
_LONGEST_NAME = 500  # bytes


def images_named(path: Path, *, is_thorough: bool = False) -> Iterator[tuple[str, Path | None]]:
    """Each name as it is written, and the file that it leads to, if there is one.

    Binary USD compresses its names, so a thorough search starts its library, which takes a second.
    """
    source = Source(path)
    with suppress(OSError, ValueError, FileError):  # what cannot be read names nothing more
        match path.suffix.lower():
            case ".mtl":
                names = map_names(path)
            case ".obj":
                for library in library_paths(source, list(_found(path, _LIBRARY))):
                    yield from ((n, source.companion(n, library)) for n in map_names(library))
                return
            case ".gltf" | ".glb":
                uris = [json.loads(uri) for uri in _found(path, _URI)]
                names = (uri if source.companion(uri) else unquote(uri) for uri in uris)
            case ".ply":
                names = (name.strip() for name in _found(path, _TEXTURE_FILE))
            case ".usd" | ".usdc" if is_thorough:
                names = chain(_names_in_any_file(path), interchange.named_by_usd(path))
            case _:
                names = _names_in_any_file(path)
        yield from ((name, source.companion(name)) for name in names)


def images_embedded(path: Path) -> Iterator[bytes]:
    """The image files that are packed inside a glTF, 3MF or USDZ file."""
    if path.suffix.lower() in (".3mf", ".usdz"):
        with suppress(OSError, FileError), opened_archive(Source(path)) as archive:
            names = archive.namelist()
            yield from (archive.read(name) for name in names if _IMAGE_SUFFIX.search(name.encode()))
    if path.suffix.lower() in (".gltf", ".glb"):
        with suppress(OSError, FileError):
            document = Document(Source(path))
            with document.reading("images"):
                for image in document.json.get("images", []):
                    if "bufferView" in image:
                        yield document.view_bytes(image["bufferView"])
                    elif image.get("uri", "").startswith("data:"):
                        yield embedded(image["uri"])


def _found(path: Path, pattern: re.Pattern[bytes]) -> Iterator[str]:
    with _mapped(path) as data:
        return iter([text.decode(errors="surrogateescape") for text in pattern.findall(data)])


def _names_in_any_file(path: Path) -> Iterator[str]:
    """Programs and most model formats keep a file's name as plain text, whatever surrounds it."""
    with _mapped(path) as data:
        ends = [found.end() for found in _IMAGE_SUFFIX.finditer(data)]
        for end in ends:
            text = data[max(end - _LONGEST_NAME, 0) : end].decode(errors="surrogateescape")
            # Blender begins a relative name with two slashes, and COLLADA writes a URI.
            name = _DELIMITER.split(text)[-1].removeprefix("file://").removeprefix("//")
            yield from {name, unquote(name)}


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
