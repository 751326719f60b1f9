"""Reading glTF materials: a JSON entry goes in, and one of our materials comes out.

glTF's metallic-roughness model is our `Pbr`, with each factor multiplied by its texture. Extensions
make it `Unlit` or `Glass`, and the older specular-glossiness model is converted approximately.
"""

import math
from dataclasses import replace
from urllib.parse import unquote

from enfilade import maths
from enfilade.io.gltf.document import Document, Json, embedded
from enfilade.maths.expression import Expr, lift
from enfilade.scene.materials import SURFACE, Glass, Material, Pbr, Unlit
from enfilade.scene.texture import Texture

# glTF names these by OpenGL's numbers.
_REPEAT, _CLAMP, _MIRROR, NEAREST = 10497, 33071, 33648, 9728
WRAPS = {_REPEAT: "repeat", _CLAMP: "clamp", _MIRROR: "mirror"}


def read_material(document: Document, index: int) -> tuple[Material, int]:
    """A material, and which of the mesh's uv sets it reads."""
    with document.entry("materials", index) as material:
        reader = _Reader(document)
        return reader.convert(material), reader.uv_set or 0


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.uv_set: int | None = None  # our meshes have one: that of the first texture read

    def convert(self, material: Json) -> Material:
        extensions = material.get("extensions", {})
        base, metallic, roughness = self._base(material, extensions)
        mode = material.get("alphaMode", "OPAQUE")
        mask = maths.step(material.get("alphaCutoff", 0.5), base.a)
        opacity = {"OPAQUE": lift(1.0), "MASK": mask, "BLEND": maths.clamp(base.a)}[mode]
        if "KHR_materials_unlit" in extensions:
            return Unlit(base.rgb, opacity=opacity)

        transmitted = extensions.get("KHR_materials_transmission", {}).get("transmissionFactor", 0)
        volume = extensions.get("KHR_materials_volume", {})
        if transmitted > 0.5 and volume.get("thicknessFactor"):
            ior = extensions.get("KHR_materials_ior", {}).get("ior") or 1.5
            # Beer's law: this colour is what is left of white light after that distance.
            remaining = maths.clamp(volume.get("attenuationColor", 1), 1e-9, 1)
            absorption = -maths.log(remaining) / (volume.get("attenuationDistance") or 1e30)
            return Glass(ior, base.rgb, absorption=absorption)
        if transmitted:  # without a volume the wall is thin, and bends no light
            opacity = opacity * (1 - 0.8 * min(transmitted, 1))

        emission = lift(material.get("emissiveFactor", (0, 0, 0)))
        if emission.data.any():
            strength = extensions.get("KHR_materials_emissive_strength", {})
            emission *= strength.get("emissiveStrength", 1)
            emission *= self._texel(material.get("emissiveTexture"), color=True).rgb
        result = Pbr(base.rgb, metallic, roughness, emission=emission, opacity=opacity)
        if not (texel := self._texel(material.get("normalTexture"))).is_constant:
            scale = material["normalTexture"].get("scale", 1)
            result = replace(result, normal_map=lambda _: (2 * texel.rgb - 1) * (scale, scale, 1))
        if not (occlusion := self._texel(material.get("occlusionTexture"))).is_constant:
            strength = material["occlusionTexture"].get("strength", 1)
            result = replace(result, occlusion=maths.mix(1, occlusion.r, strength))
        return result

    def _base(self, material: Json, extensions: Json) -> tuple[Expr, Expr, Expr]:
        """The colour with its alpha, the metallic and the roughness."""
        if (old := extensions.get("KHR_materials_pbrSpecularGlossiness")) is not None:
            base = self._texel(old.get("diffuseTexture"), color=True) * old.get("diffuseFactor", 1)
            spec_gloss = self._texel(old.get("specularGlossinessTexture"), color=True)
            specular = spec_gloss.rgb * old.get("specularFactor", 1)
            # In that model a metal is black, with all of its colour in the specular.
            is_shiny = maths.smoothstep(0.1, 0.6, maths.max(*specular))
            is_black = 1 - maths.smoothstep(0, 0.2, maths.max(*base.rgb))
            metallic = is_shiny * is_black
            color = maths.vec4(maths.mix(base.rgb, specular, metallic), base.a)
            return color, metallic, maths.clamp(1 - spec_gloss.a * old.get("glossinessFactor", 1))
        pbr = material.get("pbrMetallicRoughness", {})
        base = self._texel(pbr.get("baseColorTexture"), color=True) * pbr.get("baseColorFactor", 1)
        packed = self._texel(pbr.get("metallicRoughnessTexture"))
        factors = maths.clamp((pbr.get("metallicFactor", 1), pbr.get("roughnessFactor", 1)))
        return base, packed.b * factors.x, packed.g * factors.y

    def _texel(self, reference: Json | None, *, color: bool = False) -> Expr:
        """What a reference to a texture gives at the surface: white if there is none."""
        if reference is None:
            return maths.vec4(1)
        transform = reference.get("extensions", {}).get("KHR_texture_transform")
        uv_set = (transform or {}).get("texCoord", reference.get("texCoord", 0))
        if self.uv_set not in (None, uv_set):
            self.document.source.lack("a texture on a second set of uvs was left out")
            return maths.vec4(1)
        texture = self._texture(reference["index"])
        if texture is None:
            return maths.vec4(1)
        self.uv_set = uv_set
        return texture.sample(_transformed_uv(transform) if transform else SURFACE.uv, color=color)

    def _texture(self, index: int) -> Texture | None:
        document, source = self.document, self.document.source
        with document.entry("textures", index) as texture:
            sampler: Json = {}
            if "sampler" in texture:
                with document.entry("samplers", texture["sampler"]) as entry:
                    sampler = entry
            options = {
                "wrap": tuple(WRAPS[sampler.get(axis, _REPEAT)] for axis in ("wrapS", "wrapT")),
                "smooth": sampler.get("magFilter") != NEAREST,
            }
            webp = texture.get("extensions", {}).get("EXT_texture_webp", {})
            if (image_index := texture.get("source", webp.get("source"))) is None:
                source.lack(f"textures[{index}] has no image")
                return None
            with document.entry("images", image_index) as image:
                uri = image.get("uri", "")
                if uri and not uri.startswith("data:"):
                    name = uri if source.companion(uri) else unquote(uri)
                    return source.texture(name, None, **options)
                data = embedded(uri) if uri else bytes(document.view(image["bufferView"])[0])
                return source.decode(data, f"images[{image_index}]", **options)


def _transformed_uv(transform: Json) -> Expr:
    """KHR_texture_transform. It works in glTF's uvs, where v runs down the image."""
    u, v = maths.vec2(SURFACE.uv.x, 1 - SURFACE.uv.y) * transform.get("scale", (1, 1))
    angle = transform.get("rotation", 0)
    sin, cos = math.sin(angle), math.cos(angle)
    u, v = maths.vec2(cos * u + sin * v, cos * v - sin * u) + transform.get("offset", (0, 0))
    return maths.vec2(u, 1 - v)
