"""Writing GLB, glTF's binary container: meshes and their materials go in, and bytes come out.

`material_encoder` converts each material. Equal buffers and entries are stored once.
"""

import json
import re
import struct
from collections import defaultdict
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from enfilade.arrays import Array, unit
from enfilade.geometry.items import Frame
from enfilade.io.gltf.baking import MAX_ATLAS_TRIANGLES, Baked, Baker
from enfilade.io.gltf.document import Json
from enfilade.io.gltf.material_encoder import MaterialEncoder, Parameters
from enfilade.io.gltf.textures import NEAREST, WRAPS
from enfilade.scene.color import srgb_levels
from enfilade.scene.mesh import Mesh
from enfilade.scene.nodes import Object

# glTF names these by OpenGL's numbers.
_FLOAT, _UNSIGNED, _VERTICES, _INDICES, _LINEAR = 5126, 5125, 34962, 34963, 9729
_WRAP_CODES = {mode: code for code, mode in WRAPS.items()}


class GlbWriter:
    def __init__(self) -> None:
        self.lacks: dict[str, None] = {}  # what the file cannot hold, in order and each once
        self._lists: dict[str, list[Json]] = defaultdict(list)
        self._index_of: dict[Any, int] = {}
        self._data = BytesIO()

    def add(
        self, thing: Object, mesh: Mesh, model: str, given: Parameters, baker: Baker, is_dense: bool
    ) -> None:
        """An object's mesh in the scene's space. If it `is_dense`, vertices can carry a pattern."""
        is_dense = is_dense or len(mesh.faces) > MAX_ATLAS_TRIANGLES
        encoder = MaterialEncoder(mesh, baker, is_dense, self.texture, self.lacks)
        material = encoder.material(model, given)
        is_solid = "KHR_materials_volume" in material.get("extensions", {})  # which has no sides
        material["doubleSided"] = thing.sides == "both" and not is_solid
        attributes = {"POSITION": mesh.vertices, "NORMAL": mesh.normals, "COLOR_0": encoder.colors}
        if mesh.tangents is not None:
            directions = unit(mesh.tangents[:, :3])
            directions[~directions.any(axis=1), 0] = 1
            attributes["TANGENT"] = np.c_[directions, np.where(mesh.tangents[:, 3] < 0, -1, 1)]
        uv_sets: list[Array | None] = list(encoder.uv_sets.values()) or [mesh.uvs]
        faces = mesh.faces
        if None in encoder.uv_sets:  # in an atlas no two triangles share a vertex
            attributes = {key: _by_corner(rows, faces) for key, rows in attributes.items()}
            uv_sets = [_by_corner(rows, faces) for rows in uv_sets]
            faces = np.arange(faces.size)
        for number, uvs in enumerate(uv_sets):  # glTF's v runs down the image
            attributes[f"TEXCOORD_{number}"] = None if uvs is None else uvs * (1, -1) + (0, 1)
        primitive = {
            "attributes": {k: self._floats(v) for k, v in attributes.items() if v is not None},
            "indices": self._accessor(faces.astype("<u4").ravel(), _UNSIGNED, "SCALAR", _INDICES),
            "material": self.entry("materials", material),
        }
        self._add_node(thing.name, primitive)

    def add_bare(self, name: str, ends: Array, colors: Array) -> None:
        """Points, whose `ends` are (n, 1, 3), or lines, (n, 2, 3); with a colour for each end."""
        positions = ends.reshape(-1, 3)
        # A survey's coordinates have more digits than a float32, but a node's translation has them.
        origin = Frame.around(positions[0], float(np.ptp(positions, axis=0).max())).origin
        matte = {"pbrMetallicRoughness": {"metallicFactor": 0}}
        attributes = {"POSITION": self._floats(positions - origin), "COLOR_0": self._floats(colors)}
        primitive = {"attributes": attributes, "mode": ends.shape[1] - 1}
        primitive["material"] = self.entry("materials", matte)
        self._add_node(name, primitive, translation=origin.tolist())

    def _add_node(self, name: str, primitive: Json, **more: Any) -> None:
        named = {"name": name} if name else {}
        mesh = self.entry("meshes", {"primitives": [primitive], **named})
        self._lists["nodes"].append({"mesh": mesh, **named, **more})

    def encoded(self) -> bytes:
        """A header, a chunk of JSON, and a chunk of binary data."""
        root: Json = {"asset": {"version": "2.0", "generator": "Enfilade"}, **self._lists}
        root |= {"scene": 0, "scenes": [{"nodes": list(range(len(root["nodes"])))}]}
        root["buffers"] = [{"byteLength": self._data.tell()}]
        if used := set(re.findall(r"KHR_\w+", json.dumps(root["materials"]))):
            root["extensionsUsed"] = sorted(used)
        text = json.dumps(root, separators=(",", ":")).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self._data.getvalue())]
        body = b"".join(struct.pack("<I4s", len(part), kind) + part for kind, part in chunks)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def entry(self, kind: str, entry: Json) -> int:
        """An entry's place in a top-level list. Equal entries are stored once."""
        key = kind, json.dumps(entry)
        if key not in self._index_of:
            self._index_of[key] = len(self._lists[kind])
            self._lists[kind].append(entry)
        return self._index_of[key]

    def view(self, data: bytes, **options: int) -> int:
        key = data, *options.values()
        if key not in self._index_of:
            view = {"buffer": 0, "byteOffset": self._data.tell(), "byteLength": len(data)}
            self._data.write(data + bytes(-len(data) % 4))
            self._index_of[key] = self.entry("bufferViews", view | options)
        return self._index_of[key]

    def texture(self, baked: Baked, peak: float, *, is_color: bool) -> int:
        """The index of a texture, whose red, green and blue are white at `peak`."""
        texels = baked.texels / np.array([peak, peak, peak, 1], np.float32)
        pixels = (texels.clip(0, 1) * 255 + 0.5).astype(np.uint8)
        if is_color:
            pixels[..., :3] = srgb_levels(texels[..., :3])
        file = BytesIO()
        image = Image.fromarray(pixels).convert("RGB" if pixels[..., 3].min() == 255 else "RGBA")
        image.save(file, "PNG", compress_level=3)
        sampler = {"wrapS": _WRAP_CODES[baked.wrap[0]], "wrapT": _WRAP_CODES[baked.wrap[1]]}
        sampler["magFilter"] = _LINEAR if baked.is_smooth else NEAREST
        if baked.uv is None:  # a mipmap would mix the cells of an atlas
            sampler["minFilter"] = _LINEAR
        png = {"bufferView": self.view(file.getvalue()), "mimeType": "image/png"}
        source, filtering = self.entry("images", png), self.entry("samplers", sampler)
        return self.entry("textures", {"source": source, "sampler": filtering})

    def _floats(self, rows: Array) -> int:
        rows = rows.astype("<f4")
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self._accessor(rows, _FLOAT, f"VEC{rows.shape[1]}", _VERTICES, **limits)

    def _accessor(self, rows: Array, component: int, kind: str, target: int, **more: Any) -> int:
        view = self.view(rows.tobytes(), target=target)
        entry = {"bufferView": view, "componentType": component, "count": len(rows), "type": kind}
        return self.entry("accessors", entry | more)


def _by_corner(rows: Array | None, faces: Array) -> Array | None:
    if rows is None:
        return None
    return (rows if rows.ndim == 3 else rows[faces]).reshape(faces.size, -1)
