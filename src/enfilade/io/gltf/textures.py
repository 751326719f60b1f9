"""Reading glTF's textures: an index goes in, and a `Texture` comes out, or None if it is missing.

A texture is a sampler and an image. Extensions offer the image in newer formats, such as KTX2 and
WebP, and the texture's own `source` is then the fallback.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from enfilade.errors import FileError
from enfilade.io.gltf.document import Document, Json, embedded
from enfilade.io.gltf.extensions import IMAGE_FORMATS, KTX2, extension
from enfilade.paths import opening
from enfilade.scene.image_files import MAX_PIXELS, pixels_promised
from enfilade.scene.ktx2_files import can_read_ktx2
from enfilade.scene.texture import Texture

# glTF names these by OpenGL's numbers.
_REPEAT, _CLAMP, _MIRROR, NEAREST = 10497, 33071, 33648, 9728
WRAPS = {_REPEAT: "repeat", _CLAMP: "clamp", _MIRROR: "mirror"}
_MAX_PIXELS_IN_ALL = 8 * MAX_PIXELS


class Textures:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.get = cache(self._texture)
        if document.source.wants_materials:
            with document.reading("images"):
                self._check_size(len(document.json.get("images", [])))

    def _check_size(self, count: int) -> None:
        """Before any is decoded, since a few kilobytes can hold a vast image of one colour."""
        if count * MAX_PIXELS <= _MAX_PIXELS_IN_ALL:
            return
        pixels, seen = 0, set()
        for index in range(count):
            with suppress(FileError):  # which is reported if the image is used
                if (image := self._image(index)[1]) and (key := hash(image)) not in seen:
                    seen.add(key)
                    pixels += pixels_promised(opening(image) if isinstance(image, Path) else image)
        if pixels > _MAX_PIXELS_IN_ALL:
            raise ValueError(f"they have {pixels:,} pixels, and can have {_MAX_PIXELS_IN_ALL:,}")

    def _texture(self, index: int) -> Texture | None:
        source = self.document.source
        with self.document.entry("textures", index) as texture:
            sampler: Json = {}
            if "sampler" in texture:
                with self.document.entry("samplers", texture["sampler"]) as entry:
                    sampler = entry
            wrap = tuple(WRAPS.get(sampler.get(axis, 0), "repeat") for axis in ("wrapS", "wrapT"))
            smooth = sampler.get("magFilter") != NEAREST
            if not (images := _images_offered(texture)):
                source.lack(f"textures[{index}] has no image")
            for name, image in map(self._image, images):
                if image is None:
                    source.lack(f"texture {name!r} was not found")
                elif decoded := source.decode(image, name, wrap=wrap, smooth=smooth):
                    return decoded
            return None

    def _image(self, index: int) -> tuple[str, Path | bytes | None]:
        """What to call an image, and its file or its bytes."""
        document = self.document
        with document.entry("images", index) as image:
            uri = image.get("uri", "")
            if uri and not uri.startswith("data:"):
                return unquote(uri), document.companion(uri)
            data = embedded(uri) if uri else document.view_bytes(image["bufferView"])
            return f"images[{index}]", data


def _images_offered(texture: Json) -> list[int]:
    """In the order in which to try them. KTX2 comes last if the extra that reads it is absent."""
    offers = {name: extension(texture, name) for name in IMAGE_FORMATS} | {"fallback": texture}
    if offers[KTX2] and not can_read_ktx2():
        offers[KTX2] = offers.pop(KTX2)
    return [offer["source"] for offer in offers.values() if offer.get("source") is not None]
