"""Descriptors, tapes and arrays as text for a page. `player/archive.js` reads it.

The *index* is JSON, in which each dataclass is a numbered entry, with its fields in camelCase, and
is referred to by its number. The *blobs* are arrays and images, each compressed by itself so that
a room's can be unpacked when it is near. A *part* is more of the index, kept as a blob until then.
"""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from enfilade.arrays import Array
from enfilade.errors import SceneError
from enfilade.gpu import descriptors
from enfilade.gpu.dead_branches import without_dead_branches
from enfilade.gpu.shaders import parts_of
from enfilade.live.program import Playback
from enfilade.maths.tape import Step, Tape
from enfilade.web.recordings import record
from enfilade.web.translator import camel_case

LARGEST_BUFFER = 256 << 20  # bytes that every browser allows
LARGEST_PAGE = 350_000_000  # bytes of blobs; in base64 they must stay under a string's 512 MB

_REFERENCE = re.compile(r'\{"@":(\d+)\}')


class Archive:
    def __init__(self) -> None:
        self.duration: float | None = None  # of the scene that is being packed, for its recordings
        self._entries: list[str] = []  # as JSON
        self._parts: list[str] = []
        # By a value's id. The value is kept too, so that no other can be given that id.
        self._places: dict[int, tuple[int, Any]] = {}
        self._texts: dict[str, int] = {}
        self._blobs: dict[bytes, tuple[int, int]] = {}
        self._data = BytesIO()

    def index(self, root: Any) -> str:
        """The index of a root that `plain` gave, in base64."""
        text = _json(root)
        known = self._entries_under(text, set())
        parts = [self._store(self._with_entries(part, known)) for part in self._parts]
        texts = self._store(zlib.compress(_json(list(self._texts)).encode(), 9))
        whole = _json({"root": root, "parts": parts, "texts": texts})
        return base64.b64encode(self._with_entries(whole, set())).decode()

    def part(self, plain: Any) -> dict[str, int]:
        """A reference to what `plain` gave, which the page unpacks only when it is opened."""
        self._parts.append(_json(plain))
        return {"part": len(self._parts) - 1}

    def blobs(self) -> Iterator[str]:
        """In base64, a piece at a time. Three bytes make four letters, so the pieces join."""
        self._data.seek(0)
        while piece := self._data.read(3 << 18):
            yield base64.b64encode(piece).decode()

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
        """Compressed as it is (stride 0) or, if that is smaller, as differences.

        For those, the rows' first bytes are put together, then their second bytes, and so on.
        """
        data = np.frombuffer(array.tobytes(), np.uint8)
        stride = array.itemsize * (array.shape[-1] if array.ndim > 1 and array.size else 1)
        planes = np.diff(data.reshape(-1, stride).T.ravel(), prepend=np.uint8(0))
        packed = {0: zlib.compress(data, 6), stride: zlib.compress(planes, 6)}  # type: ignore[arg-type]
        best = min(packed, key=lambda stride: len(packed[stride]))
        return {"blob": self._store(packed[best]), "stride": best}

    def _entries_under(self, text: str, known: set[int]) -> set[int]:
        """The entries that some JSON refers to, and those that they do, unless they are known."""
        found, waiting = set[int](), [text]
        while waiting:
            new = set(map(int, _REFERENCE.findall(waiting.pop()))) - found - known
            found |= new
            waiting += (self._entries[number] for number in new)
        return found

    def _with_entries(self, text: str, known: set[int]) -> bytes:
        numbers = sorted(self._entries_under(text, known))
        entries = ",".join(self._entries[number] for number in numbers)
        return zlib.compress(f"[{text},{_json(numbers)},[{entries}]]".encode(), 9)

    def _step(self, step: Step) -> list[Any]:
        data = np.frombuffer(step.data) if step.op == "lookup" else step.data
        return [step.op, step.args, step.size, self.plain(data)]

    def _entry(self, value: Any) -> dict[str, int]:
        if id(value) not in self._places:
            parts = {part.name: getattr(value, part.name) for part in fields(value)}
            entry = self._special(value, parts)
            parts = self.plain(parts)
            # The plain dicts in a descriptor are WebGPU's, which spells them in camelCase too.
            is_descriptor = type(value).__module__ == descriptors.__name__
            entry |= _in_camel_case(parts, is_deep=is_descriptor)
            self._places[id(value)] = len(self._entries), value
            self._entries.append(_json(entry | {"kind": type(value).__name__}))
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
            case descriptors.Texture(format=format):
                return {"data": [self._level(texels, format) for texels in parts.pop("data")]}
            case Playback():
                del parts["data"], parts["rows_at"]
                fps, first, columns, ends, words = record(value, self.duration)
                layout = {"fps": fps, "width": first.shape[1], "columns": columns, "ends": ends}
                return layout | {"arrays": [self.blob(first), self.blob(words)]}
            case descriptors.Shader():
                del parts["names"]
                # Shaders share most of their parts.
                pieces = parts_of(without_dead_branches(parts.pop("code")))
                return {"code": [self._texts.setdefault(p, len(self._texts)) for p in pieces]}
        return {}

    def _level(self, texels: Array, format: str) -> dict[str, Any]:
        """A photograph is far smaller as a JPEG."""
        if format == "rgba8unorm-srgb" and texels.size > 20_000 and texels[..., 3].min() == 255:
            jpeg = BytesIO()
            Image.fromarray(texels[..., :3]).save(jpeg, "JPEG", quality=92, subsampling=0)
            if 2 * jpeg.tell() < len(zlib.compress(texels.tobytes(), 1)):
                return {"blob": self._store(jpeg.getvalue()), "image": "image/jpeg"}
        return self.blob(texels)

    def _store(self, data: bytes) -> tuple[int, int]:
        if (key := hashlib.sha256(data).digest()) not in self._blobs:
            start = self._data.tell()
            self._blobs[key] = start, start + self._data.write(data)

        if self._data.tell() > LARGEST_PAGE:
            raise SceneError(f"A page can hold {LARGEST_PAGE // 10**6} MB of meshes and textures.")
        return self._blobs[key]


def _json(plain: Any) -> str:
    return json.dumps(plain, separators=(",", ":"), allow_nan=False)


def _in_camel_case(value: Any, *, is_deep: bool = True) -> Any:
    if isinstance(value, list):
        return list(map(_in_camel_case, value))
    if not isinstance(value, dict):
        return value
    parts = map(_in_camel_case, value.values()) if is_deep else value.values()
    return dict(zip(map(camel_case, value), parts, strict=True))
