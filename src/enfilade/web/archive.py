"""Descriptors, tapes and arrays as text for a page. `player/archive.js` reads it.

The *index* is JSON, in which each dataclass is a numbered entry, with its fields in camelCase, and
is referred to by its number. The *blobs* are arrays and images, each compressed by itself so that
a room's can be unpacked when it is near. A *part* is more of the index, kept as a blob until then.
Blobs are laid out in the order in which they will be needed, so a page can start as it arrives.
"""

import hashlib
import json
import math
import re
import weakref
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.gpu import descriptors
from enfilade.gpu.shaders import shader, wgsl
from enfilade.live.program import Playback
from enfilade.maths.tape import Step, Tape
from enfilade.shading.images import Mipmaps
from enfilade.web.compression import base85, compressed
from enfilade.web.recordings import record
from enfilade.web.shader_text import used_declarations
from enfilade.web.translator import camel_case

LARGEST_BUFFER = 256 << 20  # bytes that every browser allows
LARGEST_PAGE = 350_000_000  # bytes of blobs; as text they must stay under a string's 512 MB
_PIECE = 1 << 20  # bytes that are made into text at a time
# Any two of these that are alike can be one, which the page then compiles only once.
_STATELESS = (descriptors.Shader, descriptors.RenderPipeline, descriptors.ComputePipeline)

# How JSON refers to an entry, to a blob, and to the texts of a shader.
_ENTRY = re.compile(r'\{"@":(\d+)\}')
_BLOB = re.compile(r'\{"blob":(\d+),"(?:filter|image)"')
_CODE = re.compile(r'\{"code":\[([\d,]+)\],"layouts"')


class Archive:
    def __init__(self) -> None:
        self.duration: float | None = None  # of the scene that is being packed, for its recordings
        self._entries: list[str] = []  # as JSON
        # By a value's id, with a weak reference to tell it from a later one that has that id.
        self._places: dict[int, tuple[int, weakref.ref[Any]]] = {}
        self._alike: dict[str, int] = {}  # the entries of shaders and pipelines, by their JSON
        self._texts: dict[str, int] = {}
        self._parts: list[tuple[float, str]] = []  # each one's rank, and its JSON
        self._blobs: list[bytes] = []
        self._digests: dict[bytes, int] = {}
        self._arrays: dict[tuple[Any, ...], dict[str, Any]] = {}  # so that none is compressed twice
        self._size = 0
        self._order: list[int] = []  # of the blobs in the page

    def plain(self, value: Any) -> Any:
        """A value as JSON can hold it."""
        match value:
            case Tape(steps, outputs):
                return {"steps": [self._step(step) for step in steps], "outputs": outputs}
            case _ if is_dataclass(value):
                return self._entry(value)
            case dict():
                return {name: self.plain(part) for name, part in value.items()}
            case set() | frozenset():
                return sorted(value)
            case np.ndarray():
                finite = np.nan_to_num(value).clip(-1e300, 1e300) if value.dtype == float else value
                return finite.tolist()
            case list() | tuple():
                return [self.plain(part) for part in value]
            case np.generic():
                return value.item()
        return value

    def blob(self, array: Array) -> dict[str, Any]:
        key = hashlib.sha256(array.tobytes()).digest(), array.shape, array.itemsize
        if key not in self._arrays:
            data, chosen = compressed(array)
            self._arrays[key] = {"blob": self._store(data), "filter": chosen}
        return dict(self._arrays[key])

    def part(self, plain: Any, rank: float = math.inf) -> dict[str, int]:
        """A reference to what `plain` gave, which the page unpacks only when it is opened.

        Parts arrive by their `rank`. One that has none may never be asked for, and comes last.
        """
        self._parts.append((rank, _json(plain)))
        return {"part": len(self._parts) - 1}

    def index(self, root: Any) -> str:
        """The index of a root that `plain` gave. Nothing may be added after it."""
        known = self._entries_under(_json(root), set())
        index = self._with_entries(_json(root), known)
        parts = [
            self._with_entries(text, self._entries_under(text, known)) for _, text in self._parts
        ]
        ranks = [rank for rank, _ in self._parts]

        # Shaders' texts compress best together. Those that only unranked parts have are set apart.
        ranked = [text for text, rank in zip(parts, ranks, strict=True) if rank < math.inf]
        early = _texts_in([index, *ranked])
        volumes = self._volume(early), self._volume(_texts_in(parts) - early)

        # Each blob is placed where it is first needed.
        places: dict[int, int] = {}
        described: list[Any] = [None] * len(parts)
        _place([volumes[0], *map(int, _BLOB.findall(index))], places)
        for n in sorted(range(len(parts)), key=ranks.__getitem__):
            blob, texts = self._store(_deflated(parts[n])), volumes[ranks[n] == math.inf]
            last = _place([texts, blob, *map(int, _BLOB.findall(parts[n]))], places)
            described[n] = {"blob": blob, "texts": texts, "last": last}
        _place(range(len(self._blobs)), places)
        self._order = list(places)

        sizes = [[number, len(self._blobs[number])] for number in self._order]
        contents = _json({"sizes": sizes, "parts": described, "texts": volumes[0]})
        packed = _deflated(f"[{contents},{index}]")
        return base85(len(packed).to_bytes(4, "little") + packed)

    def blobs(self) -> Iterator[str]:
        """As text, a piece at a time. Each blob begins a new group of five letters."""
        for blob in map(self._blobs.__getitem__, self._order):
            yield from (base85(blob[at : at + _PIECE]) for at in range(0, len(blob), _PIECE))

    def _entries_under(self, text: str, known: set[int]) -> set[int]:
        """The entries that some JSON refers to, and those that they do, unless they are known."""
        found: set[int] = set()
        waiting = [text]
        while waiting:
            new = set(map(int, _ENTRY.findall(waiting.pop()))) - found - known
            found |= new
            waiting += (self._entries[number] for number in new)
        return found

    def _with_entries(self, text: str, numbers: set[int]) -> str:
        entries = ",".join(self._entries[number] for number in sorted(numbers))
        return f"[{text},{_json(sorted(numbers))},[{entries}]]"

    def _volume(self, numbers: set[int]) -> int:
        """The blob of some texts. Sorting them puts the versions of one function side by side."""
        texts = sorted((text, number) for text, number in self._texts.items() if number in numbers)
        return self._store(_deflated(_json(texts)))

    def _step(self, step: Step) -> list[Any]:
        data = np.frombuffer(step.data) if step.op == "lookup" else step.data
        return [step.op, step.args, step.size, self.plain(data)]

    def _entry(self, value: Any) -> dict[str, int]:
        if id(value) not in self._places or self._places[id(value)][1]() is not value:
            parts = {part.name: getattr(value, part.name) for part in fields(value)}
            entry = self._special(value, parts)
            parts = self.plain(parts)
            # The plain dicts in a descriptor are WebGPU's, which spells them in camelCase too.
            is_descriptor = type(value).__module__ == descriptors.__name__
            entry |= _in_camel_case(parts, is_deep=is_descriptor)
            text, number = _json(entry | {"kind": type(value).__name__}), len(self._entries)
            if isinstance(value, _STATELESS):
                number = self._alike.setdefault(text, number)
            if number == len(self._entries):
                self._entries.append(text)
            self._places[id(value)] = number, weakref.ref(value)
        return {"@": self._places[id(value)][0]}

    def _special(self, value: Any, parts: dict[str, Any]) -> dict[str, Any]:
        """Take the bulky parts out of `parts`, and pack them."""
        match value:
            case descriptors.Buffer(size=size) if size > LARGEST_BUFFER:
                raise SceneError(
                    f"A room's meshes take {size >> 20} MB, and a browser allows "
                    f"{LARGEST_BUFFER >> 20}. Use fewer triangles."
                )
            case descriptors.Buffer(data=data) if data is not None:
                return {"data": self.blob(parts.pop("data"))}
            case descriptors.Texture(format=format, data=Mipmaps()):
                largest = self._level(next(iter(parts.pop("data"))), format)
                return {"data": [largest], "halving": self.plain(halving(format))}
            case descriptors.Texture(format=format):
                return {"data": [self._level(texels, format) for texels in parts.pop("data")]}
            case Playback():
                del parts["data"], parts["rows_at"]
                fps, first, columns, ends, words = record(value, self.duration)
                layout = {"fps": fps, "width": first.shape[1], "columns": columns, "ends": ends}
                return layout | {"arrays": [self.blob(first), self.blob(words)]}
            case descriptors.ComputePipeline():
                del parts["is_vectorised"]
            case descriptors.Shader():
                del parts["names"]
                texts = used_declarations(parts.pop("code"))  # most of which other shaders have too
                return {"code": [self._texts.setdefault(text, len(self._texts)) for text in texts]}
        return {}

    def _level(self, texels: Array, format: str) -> dict[str, Any]:
        """A photograph is far smaller as a JPEG."""
        if format == "rgba8unorm-srgb" and texels.size > 20_000 and texels[..., 3].min() == 255:
            jpeg = BytesIO()
            Image.fromarray(texels[..., :3]).save(jpeg, "JPEG", quality=92, subsampling=0)
            if 2 * jpeg.tell() < len(zlib.compress(texels.tobytes(), 1)):
                return {"blob": self._store(jpeg.getvalue()), "image": "image/jpeg"}
        return self.blob(texels)

    def _store(self, data: bytes) -> int:
        number = self._digests.setdefault(hashlib.sha256(data).digest(), len(self._blobs))
        if number == len(self._blobs):
            self._blobs.append(data)
            self._size += len(data)
        if self._size > LARGEST_PAGE:
            raise SceneError(f"A page can hold {LARGEST_PAGE // 10**6} MB of meshes and textures.")
        return number


@cache
def halving(format: str) -> descriptors.RenderPipeline:
    """What the page draws a texture's smaller mip levels with."""
    return descriptors.RenderPipeline(shader(wgsl("web/mipmap")), [{"format": format}])


def _place(blobs: Sequence[int], places: dict[int, int]) -> int:
    """Give the next places to those that have none. Returns the one that comes last."""
    return max(blobs, key=lambda blob: places.setdefault(blob, len(places)))


def _texts_in(documents: Iterable[str]) -> set[int]:
    lists = {numbers for document in documents for numbers in _CODE.findall(document)}
    return {int(number) for numbers in lists for number in numbers.split(",")}


def _deflated(text: str) -> bytes:
    return zlib.compress(text.encode(), 9)


def _json(plain: Any) -> str:
    return json.dumps(plain, separators=(",", ":"), allow_nan=False)


def _in_camel_case(value: Any, *, is_deep: bool = True) -> Any:
    if isinstance(value, list):
        return list(map(_in_camel_case, value))
    if not isinstance(value, dict):
        return value
    parts = map(_in_camel_case, value.values()) if is_deep else value.values()
    return dict(zip(map(camel_case, value), parts, strict=True))
