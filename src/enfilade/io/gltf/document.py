"""Reading the glTF container: its JSON, and the typed arrays in its buffers.

A *buffer* is bytes, a *buffer view* is a strided range of one, and an *accessor* gives a view a
type and a count. A file goes in, and each accessor comes out as a NumPy array. Every index and size
is checked, and a mistake is reported by its place in the JSON.
"""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.io.gltf.compression import MAX_DECOMPRESSED, decode_meshopt
from enfilade.io.gltf.extensions import MESHOPT, extension, not_understood
from enfilade.io.source import LARGEST_FILE, Source
from enfilade.paths import opening, real
from enfilade.scene.mesh import MAX_TRIANGLES

Json = dict[str, Any]

# glTF names its types by OpenGL's numbers, from GL_BYTE to GL_FLOAT.
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Document:
    def __init__(self, source: Source) -> None:
        self.source = source
        source.uses_profiles = False  # glTF 2.0, 3.8.3: an image's colour space must be ignored
        self._buffers: dict[int, bytes | memoryview] = {}
        self._file_bytes = cache(Path.read_bytes)  # several buffers may name one file
        self._meshopt_views: dict[int, memoryview] = {}
        self._extensions: set[str] = set()  # that any object in the JSON has
        self._stored = lru_cache(64)(self._stored_rows)  # a sparse one is a copy, and may be large
        self.view_bytes = cache(self._view_bytes)
        data = source.path.read_bytes()
        text, self._binary_chunk = self._chunks(data) if data[:4] == b"glTF" else (data, None)
        try:
            self.json: Json = json.loads(
                text.decode("utf-8-sig", "surrogateescape"),
                parse_float=_number,
                object_hook=self._note_extensions,
            )
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise source.error(place, f"this is not glTF's JSON: {error.msg}.") from None
        except (RecursionError, ValueError):
            problem = "its JSON is nested too deeply or has an endless number."
            raise source.error("", problem) from None
        with self.reading("asset"):
            if not (version := str(self.json["asset"]["version"])).startswith("2"):
                raise ValueError(f"this is glTF {version}; export it as glTF 2.0")
        with self.reading("extensionsRequired"):
            if names := not_understood(self.json.get("extensionsRequired", [])):
                raise ValueError(f"it needs {names}, which Enfilade lacks; export it without")
        with self.reading("extensionsUsed"):
            if names := not_understood([*self.json.get("extensionsUsed", []), *self._extensions]):
                source.lack(f"it is shown without {names}, which Enfilade lacks")
        with self.reading("bufferViews"):
            layouts = (extension(view, *MESHOPT) for view in self.json.get("bufferViews", []))
            sizes = (abs(int(each["count"]) * int(each["byteStride"])) for each in layouts if each)
            self.decompressed = sum(sizes)  # bytes
            if self.decompressed > MAX_DECOMPRESSED:
                most = f"compressed data can hold {MAX_DECOMPRESSED >> 30} GB"
                raise ValueError(f"they promise {self.decompressed / 2**30:.3g} GB, but {most}")
        with self.reading("images"):
            for uri in (image.get("uri", "data:") for image in self.json.get("images", [])):
                if not uri.startswith("data:"):
                    source.mention(unquote(uri))

    def _note_extensions(self, owner: Json) -> Json:
        if isinstance(owner.get("extensions"), dict):
            self._extensions.update(owner["extensions"])
        return owner

    def companion(self, uri: str) -> Path | None:
        """The file that a URI means. Some exporters do not escape theirs."""
        return self.source.companion(unquote(uri)) or self.source.companion(uri)

    @contextmanager
    def reading(self, place: str) -> Iterator[None]:
        """Report whatever is missing or of the wrong type in the JSON as an error at this place."""
        try:
            yield
        except KeyError as error:
            raise self.source.error(place, f"{error} is missing or not valid.") from None
        except (TypeError, AttributeError, IndexError, OverflowError) as error:
            raise self.source.error(place, f"a value has the wrong form ({error}).") from None
        except ValueError as error:
            raise self.source.error(place, f"{str(error).rstrip('.')}.") from None

    @contextmanager
    def entry(self, kind: str, index: Any, owner: Json | None = None) -> Iterator[Json]:
        """An entry of a top-level list. A wrong index is the fault of the place that gave it."""
        entries = (self.json if owner is None else owner).get(kind, [])
        if not isinstance(index, int) or not 0 <= index < len(entries):
            raise ValueError(f"it refers to {kind}[{index!r}], but there are {len(entries)}")
        with self.reading(f"{kind}[{index}]"):
            yield entries[index]

    def accessor(
        self, index: Any, *widths: int, rows: Array | None = None, decoded: Array | None = None
    ) -> Array:
        """(count, width): an accessor's numbers, as floats unless they are plain integers.

        `rows` picks some of them. Numbers that Draco has `decoded` take the place of its own.
        """
        with self.entry("accessors", index) as accessor:
            width = _WIDTHS[accessor["type"]]
            if width not in widths or (decoded is not None and decoded.shape[1:] != (width,)):
                raise ValueError(f"a {accessor['type']} does not fit where it is used")
            dtype = np.dtype(_COMPONENTS[accessor["componentType"]])
            values = self._stored(index) if decoded is None else decoded
            values = values if rows is None else values[rows]
            with np.errstate(invalid="ignore"):
                if dtype.kind == "f":
                    return values.astype(float)
                if accessor.get("normalized"):
                    return np.maximum(values.astype(dtype) / np.iinfo(dtype).max, -1)
                return values.astype(dtype, copy=False)

    def _stored_rows(self, index: int) -> Array:
        """As they are in the buffer, but for those that a *sparse* accessor replaces."""
        accessor = self.json["accessors"][index]
        count, width = accessor["count"], _WIDTHS[accessor["type"]]
        if not 0 < count <= 3 * MAX_TRIANGLES:
            raise ValueError(f"its count must be from 1 to {3 * MAX_TRIANGLES:,}, got {count}")
        dtype = np.dtype(_COMPONENTS[accessor["componentType"]])
        if "bufferView" in accessor:
            values = self._rows(accessor, dtype, count, width)
        elif count > self._bytes + self.decompressed:  # or a line could ask for gigabytes of zeros
            raise ValueError(f"it has no buffer view, and a count of {count:,}")
        else:
            values = np.broadcast_to(np.zeros(width, dtype), (count, width))
        if sparse := accessor.get("sparse"):
            index_dtype = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            indices = self._rows(sparse["indices"], index_dtype, sparse["count"], 1)[:, 0]
            values = values.copy()
            values[indices] = self._rows(sparse["values"], dtype, sparse["count"], width)
        return values

    @cached_property
    def _bytes(self) -> int:
        """In all of its buffers, but for those that only stand for what meshopt has compressed."""
        numbered = enumerate(self.json.get("buffers", []))
        stored = (n for n, each in numbered if not extension(each, *MESHOPT).get("fallback"))
        return sum(len(self._buffer(index)) for index in stored)

    def view(self, index: Any) -> tuple[memoryview, int]:
        """A buffer view's bytes, and its stride, which is 0 if they are tightly packed."""
        with self.entry("bufferViews", index) as view:
            if not (layout := extension(view, *MESHOPT)):
                return self._range(view), view.get("byteStride", 0)
            if index not in self._meshopt_views:
                self._meshopt_views[index] = decode_meshopt(self._range(layout), layout)
            return self._meshopt_views[index], view.get("byteStride", 0)

    def _view_bytes(self, index: Any) -> bytes:
        return bytes(self.view(index)[0])

    def _range(self, owner: Json) -> memoryview:
        buffer, start = self._buffer(owner["buffer"]), owner.get("byteOffset", 0)
        end = start + owner["byteLength"]
        if not 0 <= start <= end <= len(buffer):
            raise ValueError(f"it ends at byte {end:,} of a buffer of {len(buffer):,}")
        return memoryview(buffer)[start:end]

    def _rows(self, owner: Json, dtype: np.dtype[Any], count: int, width: int) -> Array:
        data, stride = self.view(owner["bufferView"])
        start, row = owner.get("byteOffset", 0), dtype.itemsize * width
        stride = stride or row
        if start < 0 or stride < row or start + (count - 1) * stride + row > len(data):
            raise ValueError(
                f"its {count:,} rows do not fit its buffer view of {len(data):,} bytes"
            )
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))

    def _buffer(self, index: Any) -> bytes | memoryview:
        with self.entry("buffers", index) as buffer:
            if index not in self._buffers:
                self._buffers[index] = self._read_buffer(buffer.get("uri"))
            return self._buffers[index]

    def _read_buffer(self, uri: str | None) -> bytes | memoryview:
        if uri is None:
            if self._binary_chunk is None:
                raise ValueError("it has no uri, and the file has no binary chunk")
            return self._binary_chunk
        if uri.startswith("data:"):
            return embedded(uri)
        if (path := self.companion(uri)) is None:
            raise ValueError(f"{uri!r} was not found; keep it beside the model")
        # Any bytes make a mesh, so a stranger's model could otherwise show off a private file.
        if not real(path).is_relative_to(self.source.path.parent.resolve()):
            raise ValueError(f"{uri!r} is outside the model's folder; move it in")
        if path.stat().st_size > LARGEST_FILE:
            raise ValueError(f"{uri!r} can be {LARGEST_FILE >> 30} GB, and no more")
        return self._file_bytes(real(opening(path)))

    def _chunks(self, data: bytes) -> tuple[bytes, memoryview | None]:
        """A GLB file's JSON and binary. Its header is "glTF", a version and the file's length."""
        chunks: dict[bytes, memoryview] = {}
        offset = 12
        end = int.from_bytes(data[8:12], "little")
        if int.from_bytes(data[4:8], "little") == 1:
            raise self.source.error("header", "this is glTF 1; export it as glTF 2.0.")
        if len(data) < 20:
            raise self.source.error(f"byte {len(data):,}", "the file ends inside its header.")
        if not 20 <= end <= len(data):
            problem = f"the file ends here, but its header promises {end:,} bytes."
            raise self.source.error(f"byte {len(data):,}", problem)
        while offset + 8 <= end and len(chunks) < 2:  # JSON comes first, and any binary second
            size, kind = struct.unpack_from("<I4s", data, offset)
            if offset + 8 + size > end or kind in chunks:
                raise self.source.error(f"byte {offset:,}", "this chunk is damaged or cut short.")
            chunks[kind] = memoryview(data)[offset + 8 : offset + 8 + size]
            offset += 8 + size
        return bytes(chunks.get(b"JSON", b"")).rstrip(b"\0"), chunks.get(b"BIN\0")


def _number(text: str) -> float:
    """glTF allows a whole number to be written as 3.0 or 3e0."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**31 else number


def embedded(uri: str) -> bytes:
    """The bytes of a base64 `data:` URI."""
    return base64.b64decode(uri.partition(",")[2] + "==")  # some omit the padding
