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
from typing import Any
from urllib.parse import unquote

import numpy as np

from enfilade.arrays import Array
from enfilade.io.source import Source
from enfilade.paths import opening, real
from enfilade.scene.mesh import MAX_TRIANGLES

Json = dict[str, Any]

EXTENSIONS = {
    "EXT_texture_webp",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
}
# glTF names its types by OpenGL's numbers, from GL_BYTE to GL_FLOAT.
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Document:
    def __init__(self, source: Source) -> None:
        self.source = source
        source.uses_profiles = False  # glTF 2.0, 3.8.3: an image's colour space must be ignored
        self._buffers: dict[int, bytes | memoryview] = {}
        data = source.path.read_bytes()
        text, self._binary_chunk = self._chunks(data) if data[:4] == b"glTF" else (data, None)
        try:
            self.json: Json = json.loads(text.decode("utf-8-sig", "surrogateescape"))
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
            if lacking := sorted(set(self.json.get("extensionsRequired", [])) - EXTENSIONS):
                raise ValueError(
                    f"it needs {', '.join(lacking)}, which Enfilade lacks; export it without"
                )
        with self.reading("images"):
            for uri in (image.get("uri", "data:") for image in self.json.get("images", [])):
                if not uri.startswith("data:"):
                    source.mention(unquote(uri))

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
    def entry(self, kind: str, index: Any) -> Iterator[Json]:
        """An entry of a top-level list. A wrong index is the fault of the place that gave it."""
        entries = self.json.get(kind, [])
        if not isinstance(index, int) or not 0 <= index < len(entries):
            raise ValueError(f"it refers to {kind}[{index!r}], but there are {len(entries)}")
        with self.reading(f"{kind}[{index}]"):
            yield entries[index]

    def accessor(self, index: Any, *widths: int) -> Array:
        """(count, width): an accessor's numbers, as floats unless they are plain integers."""
        with self.entry("accessors", index) as accessor:
            count, width = accessor["count"], _WIDTHS[accessor["type"]]
            if width not in widths:
                raise ValueError(f"a {accessor['type']} does not fit where it is used")
            if not 0 < count <= 3 * MAX_TRIANGLES:
                raise ValueError(f"its count must be from 1 to {3 * MAX_TRIANGLES:,}, got {count}")
            dtype = np.dtype(_COMPONENTS[accessor["componentType"]])
            if "bufferView" in accessor:
                values = self._rows(accessor, dtype, count, width)
            elif count > self._bytes():  # or a line of JSON could ask for gigabytes of zeros
                raise ValueError(f"it has no buffer view, and a count of {count:,}")
            else:
                values = np.zeros((count, width), dtype)
            if sparse := accessor.get("sparse"):
                index_dtype = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
                indices = self._rows(sparse["indices"], index_dtype, sparse["count"], 1)[:, 0]
                values = values.copy()
                values[indices] = self._rows(sparse["values"], dtype, sparse["count"], width)
            if accessor.get("normalized") and dtype.kind != "f":
                return np.maximum(values / np.iinfo(dtype).max, -1)
            with np.errstate(invalid="ignore"):
                return values.astype(float) if dtype.kind == "f" else values

    def _bytes(self) -> int:
        """In all of its buffers."""
        return sum(len(self._buffer(index)) for index in range(len(self.json.get("buffers", []))))

    def view(self, index: Any) -> tuple[memoryview, int]:
        """A buffer view's bytes, and its stride, which is 0 if they are tightly packed."""
        with self.entry("bufferViews", index) as view:
            buffer, start = self._buffer(view["buffer"]), view.get("byteOffset", 0)
            end = start + view["byteLength"]
            if not 0 <= start <= end <= len(buffer):
                raise ValueError(f"it ends at byte {end:,} of a buffer of {len(buffer):,}")
            return memoryview(buffer)[start:end], view.get("byteStride", 0)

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
        path = self.source.companion(unquote(uri)) or self.source.companion(uri)
        if path is None:
            raise ValueError(f"{uri!r} was not found; keep it beside the model")
        # Any bytes make a mesh, so a stranger's model could otherwise show off a private file.
        if not real(path).is_relative_to(self.source.path.parent.resolve()):
            raise ValueError(f"{uri!r} is outside the model's folder; move it in")
        return opening(path).read_bytes()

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


def embedded(uri: str) -> bytes:
    """The bytes of a base64 `data:` URI."""
    return base64.b64decode(uri.partition(",")[2])
