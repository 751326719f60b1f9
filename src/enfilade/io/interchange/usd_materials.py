"""Reading USD's materials: a network of shaders goes in, and the parameters of a `Pbr` come out.

The network that phones and exporters write is a UsdPreviewSurface. Each of its inputs is a value,
or is connected to a UsdUVTexture, whose own uvs come from a primvar, perhaps through a transform.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Ar, Sdf, UsdShade

from enfilade.io.interchange.description import MaterialData, ModelData, TextureData
from enfilade.io.interchange.usd_layers import file_of, is_inside
from enfilade.io.source import Source
from enfilade.scene.color import DIELECTRIC_REFLECTANCE

# Our parameters, with their names and defaults in a UsdPreviewSurface.
_INPUTS: dict[str, tuple[str, Any]] = {
    "color": ("diffuseColor", (0.18, 0.18, 0.18)),
    "emission": ("emissiveColor", (0, 0, 0)),
    "metallic": ("metallic", 0),
    "roughness": ("roughness", 0.5),
    "opacity": ("opacity", 1),
    "normal_map": ("normal", (0, 0, 1)),
    "occlusion": ("occlusion", 1),
    "clearcoat": ("clearcoat", 0),
    "clearcoat_roughness": ("clearcoatRoughness", 0.01),
}
_SPECULAR_WORKFLOW = {"specular_color": ("specularColor", (0, 0, 0))}  # in place of "metallic"
# MaterialX's surfaces give some of them other names.
_ALIASES = {
    "diffuseColor": ("base_color",),
    "metallic": ("metalness", "base_metalness"),
    "roughness": ("specular_roughness",),
    "clearcoat": ("coat", "coat_weight"),
}
_SURFACES = re.compile("UsdPreviewSurface|standard_surface|open_pbr_surface")
_IMAGES = re.compile("UsdUVTexture|ND_(tiled)?image_")
_WRAPS = {"clamp": "clamp", "black": "clamp", "mirror": "mirror"}
_CHANNELS = {"r": 0, "g": 1, "b": 2, "a": 3, "rgb": slice(3)}


class Materials:
    """If the model is a `package`, which was unpacked there, no image outside it is used."""

    def __init__(self, data: ModelData, package: Path | None, time: Any) -> None:
        self._files, self._lacks, self._package, self._time = data.files, data.lacks, package, time
        self._materials: dict[Any, MaterialData | None] = {}
        self._contents: dict[str, bytes] = {}

    def bound_to(self, prim: Any) -> MaterialData | None:
        material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial("preview")
        if not material:
            return None
        own = material.GetPrim()
        key = (own.GetPrimInPrototype() if own.IsInstanceProxy() else own).GetPath()
        if key not in self._materials:
            self._materials[key] = self._read(material)
        return self._materials[key]

    def _read(self, material: Any) -> MaterialData | None:
        surface = material.ComputeSurfaceSource()[0] or material.ComputeSurfaceSource("mtlx")[0]
        if not surface or not _SURFACES.search(_kind(surface)):
            self._lacks.append("materials for particular renderers are left out")
            return None
        if "UsdPreviewSurface" not in _kind(surface):
            self._lacks.append("its MaterialX materials are simplified")
        parameters: dict[str, Any] = {"ior": max(self._value(surface, "ior", 1.5), 1)}
        is_painted, is_specular = False, self._value(surface, "useSpecularWorkflow", 0)
        for ours, (name, default) in (
            _INPUTS | (_SPECULAR_WORKFLOW if is_specular else {})
        ).items():
            name = next(filter(surface.GetInput, _ALIASES.get(name, ())), name)
            shader, output = _connection(surface, name)
            if shader and _IMAGES.search(_kind(shader)):
                parameters[ours] = self._texture(shader, output, ours, np.size(default))
            elif shader and "PrimvarReader" in _kind(shader) and ours == "color":
                parameters[ours], is_painted = 1.0, True
            else:
                parameters[ours] = self._value(surface, name, default)
                if shader:
                    self._lacks.append(f"shader {_kind(shader)[:60]!r} is left out")
        if is_specular:  # that colour is the reflectance itself, and ours scales a plastic's
            gain, given = 1 / DIELECTRIC_REFLECTANCE, parameters["specular_color"]
            parameters |= {"metallic": 0, "ior": 1.5, "specular_color": _scaled(given, gain)}
        return MaterialData(parameters, is_painted, self._value(surface, "opacityThreshold", 0.0))

    def _value(self, shader: Any, name: str, default: Any) -> Any:
        """An input's own value, or that of the material's input to which it is connected."""
        given = shader.GetInput(name)
        sources = given.GetValueProducingAttributes() if given else []
        value: Any = sources[0].Get(self._time) if sources else None
        if isinstance(default, str | Sdf.AssetPath):
            return value if isinstance(value, type(default)) else default
        is_valid = not isinstance(value, str | Sdf.AssetPath | None)
        if is_valid and np.size(value) in (1, np.size(default)):
            return np.broadcast_to(np.array(value, float), np.shape(default)).tolist()
        return default

    def _texture(self, shader: Any, output: str, parameter: str, width: int) -> TextureData | Any:
        channels = "rgb" if width == 3 else output if output in ("g", "b", "a") else "r"
        is_normal = parameter == "normal_map"
        is_color = width == 3 and not is_normal
        asset = self._value(shader, "file", Sdf.AssetPath())
        if not asset.path and shader.GetInput("fallback"):  # some write plain values in this way
            return self._value(shader, "fallback", (0, 0, 0, 1))[_CHANNELS[channels]]
        # Exporters often leave out the scale and bias that turn a normal map's levels into normals.
        scale = self._value(shader, "scale", (2 if is_normal else 1,) * 4)[_CHANNELS[channels]]
        bias = self._value(shader, "bias", (-1 if is_normal else 0,) * 4)[_CHANNELS[channels]]
        if is_normal and not np.any(bias):
            scale, bias = 2 * np.array(scale), -1
        is_raw = self._value(shader, "sourceColorSpace", "auto") == "raw"
        u, v = (_WRAPS.get(self._value(shader, key, ""), "repeat") for key in ("wrapS", "wrapT"))
        texture = TextureData(
            *self._image(asset),
            channels,
            is_color=(is_color and not is_raw) or channels == "a",
            scale=scale,
            bias=bias,
            wrap=(u, v),
        )
        reader, _ = _connection(shader, "st")
        if reader and "Transform2d" in _kind(reader):
            angle = np.radians(self._value(reader, "rotation", 0.0))
            turn = np.array([(np.cos(angle), -np.sin(angle)), (np.sin(angle), np.cos(angle))])
            linear = turn * self._value(reader, "scale", (1, 1))
            texture.uv_matrix = np.column_stack(
                [linear, self._value(reader, "translation", (0, 0))]
            )
            reader, _ = _connection(reader, "in")
        texture.uv_set = self._value(reader, "varname", "st") if reader else "st"
        return texture

    def _image(self, asset: Any) -> tuple[str, bytes | None]:
        """Its name, and its bytes if it is in a package."""
        found = asset.resolvedPath
        if not self._package and not Ar.IsPackageRelativePath(found):
            return found or asset.path, None
        if self._package and not found:
            found = str(Source(self._package / "layer").companion(asset.path) or "")
        if found not in self._contents:
            content = b""
            if is_inside(found, self._package) if self._package else file_of(found) in self._files:
                with Ar.GetResolver().OpenAsset(Ar.ResolvedPath(found)) as file:
                    content = bytes(file.Read(file.GetSize(), 0))
            self._contents[found] = content
        return asset.path, self._contents[found]


def _scaled(value: TextureData | Any, gain: float) -> TextureData | Any:
    if not isinstance(value, TextureData):
        return np.multiply(value, gain)
    return replace(value, scale=np.multiply(value.scale, gain), bias=np.multiply(value.bias, gain))


def _kind(shader: Any) -> str:
    return str(shader.GetIdAttr().Get() or "")


def _connection(shader: Any, name: str) -> tuple[Any, str]:
    """The shader that feeds an input, if one does, and the name of its output."""
    given = shader.GetInput(name)
    for source in given.GetValueProducingAttributes(True) if given else []:
        return UsdShade.Shader(source.GetPrim()), source.GetBaseName()
    return None, ""
