"""Writing GLB, glTF's binary container: meshes and their materials go in, and bytes come out.

Each material is converted to the nearest metallic-roughness one. A parameter that varies over the
surface is baked into a texture or into vertex colours. Equal buffers and entries are stored once.
"""

import json
import math
import re
import struct
from collections import defaultdict
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from enfilade import maths
from enfilade.arrays import Array
from enfilade.io.gltf.baking import MAX_ATLAS_TRIANGLES, Baked, Baker
from enfilade.io.gltf.document import Json
from enfilade.io.gltf.textures import NEAREST, WRAPS
from enfilade.maths.expression import Expr, lift, with_inputs
from enfilade.maths.tape import record
from enfilade.scene.color import srgb_levels
from enfilade.scene.materials import DEFAULTS, SURFACE
from enfilade.scene.mesh import Mesh

# glTF names these by OpenGL's numbers.
_FLOAT, _UNSIGNED, _VERTICES, _INDICES, _LINEAR = 5126, 5125, 34962, 34963, 9729
_WRAP_CODES = {mode: code for code, mode in WRAPS.items()}


Parameters = dict[str, Expr]  # of a material


class GlbWriter:
    def __init__(self) -> None:
        self.lacks: dict[str, None] = {}  # what the file cannot hold, in order and each once
        self._lists: dict[str, list[Json]] = defaultdict(list)
        self._index_of: dict[Any, int] = {}
        self._data = BytesIO()

    def add(
        self, name: str, mesh: Mesh, model: str, given: Parameters, baker: Baker, is_dense: bool
    ) -> None:
        """A mesh in the scene's space. If it `is_dense`, its vertices can carry a pattern."""
        encoder = _MaterialEncoder(self, baker, is_dense or len(mesh.faces) > MAX_ATLAS_TRIANGLES)
        material = encoder.material(model, given)
        attributes = {"POSITION": mesh.vertices, "NORMAL": mesh.normals}
        if colors := [each for each in (mesh.colors, encoder.colors) if each is not None]:
            attributes["COLOR_0"] = np.prod(colors, axis=0).clip(0, 1)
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
        named = {"name": name} if name else {}
        node = {"mesh": self.entry("meshes", {"primitives": [primitive], **named}), **named}
        self._lists["nodes"].append(node)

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


class _MaterialEncoder:
    """One mesh's material as glTF's, with the uvs and the vertex colours that it then needs."""

    def __init__(self, writer: GlbWriter, baker: Baker, is_dense: bool) -> None:
        self._writer, self._baker, self._is_dense = writer, baker, is_dense
        self.uv_sets: dict[Any, Array] = {}  # by their expressions' tapes; None is the atlas
        self.colors: Array | None = None

    def material(self, model: str, given: Parameters) -> Json:
        get = _as_metallic_roughness(model, given).__getitem__
        pbr: Json = {}
        material: Json = {"pbrMetallicRoughness": pbr, "doubleSided": True}
        extensions = self._extensions(model, given)

        base = self._slot(pbr, "baseColorTexture", maths.vec4(get("color"), get("opacity")))
        pbr["baseColorFactor"] = base.clip(0, 1).tolist()
        if self._baker.varies(get("opacity")) or base[3] < 1:
            is_mask = get("opacity").op in ("less", "at_most", "equal")
            material["alphaMode"] = "MASK" if is_mask else "BLEND"
        packed = maths.vec4(1, get("roughness"), get("metallic"), 1)
        factors = self._slot(pbr, "metallicRoughnessTexture", packed).clip(0, 1)
        pbr["roughnessFactor"], pbr["metallicFactor"] = factors[1:3].tolist()
        emission = self._slot(material, "emissiveTexture", maths.vec4(get("emission"), 1))
        strength = max(float(emission[:3].max()), 1)
        material["emissiveFactor"] = (emission[:3].clip(0) / strength).tolist()
        if strength > 1:
            extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": strength}
        self._slot(material, "occlusionTexture", maths.vec4(maths.vec3(get("occlusion")), 1))
        self._slot(material, "normalTexture", maths.vec4((get("normal_map") + 1) / 2, 1))
        return material | ({"extensions": extensions} if extensions else {})

    def _extensions(self, model: str, given: Parameters) -> Json:
        if model == "UNLIT":
            return {"KHR_materials_unlit": {}}
        if model in ("DIFFUSE", "EMISSIVE", "TOON", "SHADED"):
            return {"KHR_materials_specular": {"specularFactor": 0}}
        if model in ("PHONG", "BLINN_PHONG"):
            # What the facets must reflect for as bright a highlight, over glTF's usual 4%.
            width = _as_metallic_roughness(model, given)["roughness"] ** 2
            shine = given["specular"] * (given["shininess"] > 0) * maths.min(4 * width**2, 1)
            tint = self._baker.constant(shine).clip(0) / 0.04
            factors = {"specularFactor": int(tint.any()), "specularColorFactor": tint.tolist()}
            return {"KHR_materials_specular": factors}
        if model != "GLASS":
            return {}
        tint = np.exp(-self._baker.constant(given.get("absorption", maths.vec3(0))).clip(0))
        volume = {"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": tint.tolist()}
        return {
            "KHR_materials_transmission": {"transmissionFactor": 1},
            "KHR_materials_ior": {"ior": max(float(self._baker.constant(given["ior"])[0]), 1)},
            "KHR_materials_volume": volume,
        }

    def _slot(self, owner: Json, name: str, value: Expr) -> Array:
        """Give `owner` a texture of this name if a vec4 varies, and return its factor."""
        baker, lacks = self._baker, self._writer.lacks
        if not baker.varies(value):
            return baker.constant(value)
        baked = baker.by_texel(value)
        # A normal map is relative to the directions of its uvs, which an atlas would change.
        if baked is None and (self._is_dense or name == "normalTexture"):
            if name != "baseColorTexture":
                values = baker.at_vertices(value)
                if np.ptp(values, axis=0).max() > 0.01:
                    lacks["a pattern in a material's roughness, glow or normals"] = None
                return values.mean(axis=0)
            colors = baker.at_vertices(value)
            self.colors = colors[:, :3]
            if np.ptp(colors[:, 3]) > 0.01:
                lacks["a pattern in a material's opacity"] = None
            return np.array([1, 1, 1, colors[:, 3].mean()])
        baked = baked or baker.atlas(value)
        uv, reference = baked.uv, {}
        if uv is not None and (transform := self._as_transform(uv)) is not None:
            uv = SURFACE.uv  # so that textures which differ only in their tiling share uvs
            reference = {"extensions": {"KHR_texture_transform": transform}} if transform else {}
        key = None if uv is None else record([uv])
        if key not in self.uv_sets:
            self.uv_sets[key] = baker.atlas_uvs() if uv is None else baker.at_vertices(uv)
        is_emissive = name == "emissiveTexture"
        peak = max(float(baked.texels[..., :3].max()), 1) if is_emissive else 1
        texture = self._texture(baked, peak, is_color=is_emissive or name == "baseColorTexture")
        owner[name] = {"index": texture, "texCoord": list(self.uv_sets).index(key), **reference}
        return np.full(4, peak, float)

    def _as_transform(self, uv: Expr) -> Json | None:
        """An affine function of the uvs as a scale, a rotation and an offset, if it can be."""
        if any(given.name.startswith("s.") and given.name != "s.uv" for given in uv.inputs):
            return None

        def at(u: float, v: float) -> Array:  # with v running down, as in glTF
            moved = self._baker.constant(with_inputs(uv, {"s.uv": lift((u, 1 - v))}))
            return moved * (1, -1) + (0, 1)

        offset = at(0, 0)
        along_u, along_v = at(1, 0) - offset, at(0, 1) - offset
        is_affine = np.allclose(at(-3, 7), offset - 3 * along_u + 7 * along_v)
        if abs(along_u @ along_v) > 1e-9 or not is_affine:
            return None
        if np.allclose([offset, along_u, along_v], [(0, 0), (1, 0), (0, 1)]):
            return {}
        angle = math.atan2(-along_u[1], along_u[0])
        scale = [math.hypot(*along_u), float(along_v @ (math.sin(angle), math.cos(angle)))]
        return {"offset": offset.tolist(), "rotation": angle, "scale": scale}

    def _texture(self, baked: Baked, peak: float, *, is_color: bool) -> int:
        pixels = (baked.texels.clip(0, 1) * 255 + 0.5).astype(np.uint8)
        if is_color:
            pixels[..., :3] = srgb_levels(baked.texels[..., :3] / np.float32(peak))
        file = BytesIO()
        image = Image.fromarray(pixels).convert("RGB" if pixels[..., 3].min() == 255 else "RGBA")
        image.save(file, "PNG", compress_level=3)
        sampler = {"wrapS": _WRAP_CODES[baked.wrap[0]], "wrapT": _WRAP_CODES[baked.wrap[1]]}
        sampler["magFilter"] = _LINEAR if baked.is_smooth else NEAREST
        if baked.uv is None:  # a mipmap would mix the cells of an atlas
            sampler["minFilter"] = _LINEAR
        writer = self._writer
        png = {"bufferView": writer.view(file.getvalue()), "mimeType": "image/png"}
        source, filtering = writer.entry("images", png), writer.entry("samplers", sampler)
        return writer.entry("textures", {"source": source, "sampler": filtering})


def _as_metallic_roughness(model: str, given: Parameters) -> Parameters:
    """The parameters of a `Pbr` material that looks most like this one."""
    names = ("opacity", "metallic", "roughness", "occlusion", "normal_map")
    found = {name: lift(DEFAULTS[name]) for name in names} | {"emission": maths.vec3(0)} | given
    if model in ("PHONG", "BLINN_PHONG"):
        # Blinn's highlight of exponent n is as wide as GGX's with roughness⁴ = 2 / (n + 2)
        # (Walter et al., 2007). Phong's exponent counts four times.
        exponent = given["shininess"] * (4 if model == "PHONG" else 1)
        found["roughness"] = (2 / (exponent + 2)) ** 0.25
    elif model == "MIRROR":
        found["metallic"] = lift(1)
    elif model not in ("PBR", "GLASS"):
        found["roughness"] = lift(1)
    if model == "EMISSIVE":
        found |= {"color": maths.vec3(0), "emission": given["color"]}
    return found
