"""Reading glTF materials: a JSON entry goes in, and a `Pbr` or an `Unlit` comes out.

Each parameter is a factor multiplied by a texture's channel, and each `KHR_materials` extension
adds a few more. Where an image is missing, a *stand-in* is used in place of its texels: factors are
usually 1 beside a texture, and alone they would make a model white, glowing, metal or clear.
"""

import json
import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from enfilade import maths
from enfilade.io.gltf.document import Document, Json
from enfilade.io.gltf.extensions import UNDERSTOOD, extension
from enfilade.io.gltf.textures import Textures
from enfilade.io.source import is_solid
from enfilade.maths.expression import Expr, Value, lift
from enfilade.scene.color import DIELECTRIC_REFLECTANCE
from enfilade.scene.materials import SURFACE, Material, Pbr, Unlit
from enfilade.scene.mesh import VERTEX_ALPHA

Parameters = dict[str, Any]

_DEFAULT = Pbr(1, metallic=1, roughness=1)
_MISSING_GREY = 0.4
_RANKS = {"normalTexture": 0, "baseColorTexture": 1, "diffuseTexture": 1, "occlusionTexture": 3}


class Layout(NamedTuple):
    """What a material needs to know of the primitive that it is on."""

    uv_sets: tuple[int, ...]  # the file's numbers for the mesh's `uvs` and `uvs2`
    has_tangents: bool
    has_alphas: bool


class Surface(NamedTuple):
    material: Material
    sides: str


class Materials:
    """A file's materials, by index. None is the default material: rough, white metal."""

    def __init__(self, document: Document) -> None:
        self.document, self._textures = document, Textures(document)
        self.surface = cache(self._surface)

    def _surface(self, index: int | None, layout: Layout) -> Surface:
        if index is None:
            return Surface(_DEFAULT, "front")
        with self.document.entry("materials", index) as entry:
            reader = _Reader(entry, layout, self._textures)
            material = reader.material() if self.document.source.wants_materials else _DEFAULT
            is_two_sided = entry.get("doubleSided") or is_solid(material)
            return Surface(material, "both" if is_two_sided else "front")

    def uv_sets_for(self, index: int | None, has: Callable[[str], bool]) -> tuple[int, ...]:
        """The two sets that it most needs, of those that a primitive `has`.

        The normal map's is first, since tangents are derived from that.
        """
        wanted = [] if self.document.source.wants_materials else [0, 1]
        if index is not None and not wanted:
            with self.document.entry("materials", index) as entry:
                slots = sorted(_texture_slots(entry), key=lambda slot: _RANKS.get(slot[0], 2))
                wanted = [_uv_set(reference) for _, reference in slots]
        present = [number for number in dict.fromkeys(wanted or [0]) if has(f"TEXCOORD_{number}")]
        return tuple(present[:2])

    def uses_alpha(self, index: int | None) -> bool:
        if index is None:
            return False
        with self.document.entry("materials", index) as entry:
            return bool(entry.get("alphaMode", "OPAQUE") != "OPAQUE")


class _Reader:
    def __init__(self, entry: Json, layout: Layout, textures: Textures) -> None:
        self._entry, self._layout, self._textures = entry, layout, textures
        self._texels: dict[str, Expr] = {}

    def material(self) -> Material:
        entry, extensions = self._entry, self._entry.get("extensions") or {}
        if "KHR_materials_unlit" in extensions:
            return Unlit(**self._color(entry.get("pbrMetallicRoughness", {}), "baseColor"))
        is_old = "KHR_materials_pbrSpecularGlossiness" in extensions
        found = self._specular_glossiness() if is_old else self._metallic_roughness()
        found |= self._emission_and_maps()
        readers = {
            "ior": self._ior,
            "specular": self._specular,
            "clearcoat": self._clearcoat,
            "sheen": self._sheen,
            "iridescence": self._iridescence,
            "anisotropy": self._anisotropy,
            "transmission": self._transmission,
        }
        for name, read in readers.items():
            if own := self._extension(name):
                found = read(own) | found
        return Pbr(**found)

    def _extension(self, name: str) -> Json:
        return extension(self._entry, f"KHR_materials_{name}")

    # The core of glTF.

    def _color(self, owner: Json, name: str) -> Parameters:
        factor = maths.vec4(maths.clamp(owner.get(f"{name}Factor", 1)))
        # The stand-in leaves a colour as it is, and dims a white to grey.
        dimming = _MISSING_GREY / max(_MISSING_GREY, factor.rgb.data.min())
        texel = self._texel(owner, f"{name}Texture", (*[dimming] * 3, 1), color=True)
        has_alphas = not texel.is_constant and texel.data.texture.has_alpha
        alpha = factor.a * texel.a if has_alphas else factor.a
        match self._entry.get("alphaMode", "OPAQUE"):
            case "OPAQUE":
                opacity = lift(1)
            case "BLEND":
                opacity = alpha
            case "MASK":
                alpha = alpha * VERTEX_ALPHA if self._layout.has_alphas else alpha
                opacity = alpha >= self._entry.get("alphaCutoff", 0.5)
            case _:
                raise ValueError("its alphaMode must be OPAQUE, MASK or BLEND")
        return {"color": texel.rgb * factor.rgb, "opacity": opacity}

    def _metallic_roughness(self) -> Parameters:
        pbr, slot = self._entry.get("pbrMetallicRoughness", {}), "metallicRoughnessTexture"
        return self._color(pbr, "baseColor") | {
            "metallic": self._fraction(pbr, "metallicFactor", 1, slot, "b", stand_in=0),
            "roughness": self._fraction(pbr, "roughnessFactor", 1, slot, "g"),
        }

    def _emission_and_maps(self) -> Parameters:
        entry = self._entry
        strength = self._extension("emissive_strength").get("emissiveStrength", 1)
        glow = lift(entry.get("emissiveFactor", 0)) * strength
        occlusion = self._texel(entry, "occlusionTexture").r
        if not occlusion.is_constant:
            occlusion = maths.mix(1, occlusion, entry["occlusionTexture"].get("strength", 1))
        return {
            "emission": self._product(glow, entry, "emissiveTexture", "rgb", stand_in=0),
            "normal_map": self._normal(entry, "normalTexture"),
            "occlusion": occlusion,
        }

    # The extensions.

    def _specular_glossiness(self) -> Parameters:
        """The older model is a plastic whose F0 is given outright."""
        old, slot = self._extension("pbrSpecularGlossiness"), "specularGlossinessTexture"
        texel = self._texel(old, slot, (*[DIELECTRIC_REFLECTANCE] * 3, 0.3), color=True)
        gain = maths.clamp(old.get("specularFactor", 1)) / DIELECTRIC_REFLECTANCE
        return self._color(old, "diffuse") | {
            "specular_color": texel.rgb * gain,
            "roughness": 1 - texel.a * maths.clamp(old.get("glossinessFactor", 1)),
        }

    def _ior(self, own: Json) -> Parameters:
        ior = own.get("ior", 1.5)
        return {"ior": max(ior, 1) if ior else 1e4}  # 0 stands for infinity

    def _specular(self, own: Json) -> Parameters:
        tint = own.get("specularColorFactor", 1)
        return {
            "specular": self._fraction(own, "specularFactor", 1, "specularTexture", "a"),
            "specular_color": self._product(tint, own, "specularColorTexture", "rgb"),
        }

    def _clearcoat(self, own: Json) -> Parameters:
        weight = self._fraction(own, "clearcoatFactor", 0, "clearcoatTexture", "r", stand_in=0)
        if _is_zero(weight):
            return {}
        return {
            "clearcoat": weight,
            "clearcoat_roughness": self._roughness(own, "clearcoat", "g"),
            "clearcoat_normal_map": self._normal(own, "clearcoatNormalTexture"),
        }

    def _sheen(self, own: Json) -> Parameters:
        color = self._fraction(own, "sheenColorFactor", 0, "sheenColorTexture", "rgb", stand_in=0)
        if _is_zero(color):
            return {}
        return {"sheen": color, "sheen_roughness": self._roughness(own, "sheen", "a")}

    def _iridescence(self, own: Json) -> Parameters:
        weight = self._fraction(own, "iridescenceFactor", 0, "iridescenceTexture", "r", stand_in=0)
        if _is_zero(weight):
            return {}
        least = max(own.get("iridescenceThicknessMinimum", 100), 0)
        most = max(own.get("iridescenceThicknessMaximum", 400), 0)
        between = self._texel(own, "iridescenceThicknessTexture").g
        return {
            "iridescence": weight,
            "iridescence_ior": max(own.get("iridescenceIor", 1.3), 1),
            "iridescence_thickness": maths.mix(least, most, between),
        }

    def _anisotropy(self, own: Json) -> Parameters:
        slot = "anisotropyTexture"
        strength = self._fraction(own, "anisotropyStrength", 0, slot, "b", stand_in=0)
        if _is_zero(strength):
            return {}
        texel = self._texel(own, slot)
        direction = lift((1, 0)) if texel.is_constant else 2 * texel.rg - 1
        if angle := own.get("anisotropyRotation", 0):
            direction = maths.rotate(direction, angle)
        x, y = self._in_tangent_space(direction, self._entry.get("normalTexture", {}))
        return {"anisotropy": strength, "anisotropy_rotation": maths.degrees(maths.atan2(y, x))}

    def _transmission(self, own: Json) -> Parameters:
        share = self._fraction(own, "transmissionFactor", 0, "transmissionTexture", "r", stand_in=0)
        if _is_zero(share):
            return {}
        volume = self._extension("volume")
        thickness = self._product(volume.get("thicknessFactor", 0), volume, "thicknessTexture", "g")
        found = {"transmission": share, "thickness": thickness}
        distance = volume.get("attenuationDistance") or math.inf
        if not _is_zero(thickness) and 0 < distance < 1e30:
            # Beer's law: this colour is what is left of white light after that distance.
            remaining = maths.clamp(volume.get("attenuationColor", 1), 1e-9, 1)
            found["absorption"] = abs(maths.log(remaining)) / distance
        return found

    # Factors and textures.

    def _roughness(self, owner: Json, layer: str, channel: str) -> Expr:
        factor, slot = f"{layer}RoughnessFactor", f"{layer}RoughnessTexture"
        return self._fraction(owner, factor, 0, slot, channel)

    def _fraction(
        self, owner: Json, factor: str, default: float, slot: str, channels: str, stand_in: int = 1
    ) -> Expr:
        value = maths.clamp(owner.get(factor, default))
        return self._product(value, owner, slot, channels, stand_in)

    def _product(
        self, factor: Value, owner: Json, slot: str, channels: str, stand_in: int = 1
    ) -> Expr:
        """A factor times some channels of a texture, which is not read if the factor is 0."""
        if _is_zero(factor := maths.max(factor, 0)) or slot not in owner:
            return factor
        texel = self._texel(owner, slot, stand_in, color=channels == "rgb")
        return factor * getattr(texel, channels)

    def _normal(self, owner: Json, slot: str) -> Any:
        if (texel := self._texel(owner, slot)).is_constant:
            return None
        slope = self._in_tangent_space(2 * texel.rg - 1, owner[slot]) * owner[slot].get("scale", 1)
        return maths.vec3(slope, 2 * texel.b - 1)

    def _in_tangent_space(self, direction: Expr, reference: Json) -> Expr:
        """Derived tangents follow the mesh's uvs, against which a map may be turned or flipped."""
        transform = extension(reference, "KHR_texture_transform")
        if self._layout.has_tangents:
            return direction
        if angle := transform.get("rotation", 0):
            direction = maths.rotate(direction, -angle)
        signs = np.sign(transform.get("scale", 1))
        return direction * signs if signs.min() < 0 else direction

    def _texel(self, owner: Json, slot: str, stand_in: Value = 1, *, color: bool = False) -> Expr:
        """What a texture gives at the surface: white if the material names none."""
        if (reference := owner.get(slot)) is None:
            return maths.vec4(1)
        uv_set, known = _uv_set(reference), self._layout.uv_sets or (0,)
        if uv_set not in known:
            self._textures.document.source.lack(
                f"a {slot} was left out: its mesh lacks TEXCOORD_{uv_set}, or uses two other sets"
            )
            return maths.vec4(stand_in)
        if (texture := self._textures.get(reference["index"])) is None:
            return maths.vec4(stand_in)
        # Several parameters may be packed in one texture, which is then looked up once.
        transform = extension(reference, "KHR_texture_transform")
        key = json.dumps([reference["index"], uv_set, transform, color])
        if key not in self._texels:
            uv = (SURFACE.uv, SURFACE.uv2)[known.index(uv_set)]
            self._texels[key] = texture.sample(_transformed(uv, transform), color=color)
        return self._texels[key]


def _is_zero(value: Value) -> bool:
    return lift(value).is_constant and not lift(value).data.any()


def _texture_slots(material: Json) -> Iterator[tuple[str, Json]]:
    """Each reference to a texture, with the name of its slot."""
    extensions = (material.get("extensions") or {}).items()
    own = (owner for name, owner in extensions if name in UNDERSTOOD)
    for owner in (material, material.get("pbrMetallicRoughness", {}), *own):
        yield from ((slot, v) for slot, v in owner.items() if slot.endswith("Texture") and v)


def _uv_set(reference: Json) -> int:
    transform = extension(reference, "KHR_texture_transform")
    return int((reference | transform).get("texCoord", 0))


def _transformed(uv: Expr, transform: Json) -> Expr:
    """KHR_texture_transform. It works in glTF's uvs, where v runs down the image."""
    if not transform:
        return uv
    u, v = maths.vec2(uv.x, 1 - uv.y) * transform.get("scale", (1, 1))
    angle = transform.get("rotation", 0)
    sin, cos = math.sin(angle), math.cos(angle)
    u, v = maths.vec2(cos * u + sin * v, cos * v - sin * u) + transform.get("offset", (0, 0))
    return maths.vec2(u, 1 - v)
