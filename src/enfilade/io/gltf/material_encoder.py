"""Writing glTF materials: a shading model and its parameters go in, and a JSON entry comes out.

Each material is converted to the nearest metallic-roughness one, and `Pbr`'s layers become the
`KHR_materials` extensions. A parameter that varies over the surface is baked into a texture, or
into vertex colours.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.io.gltf.baking import Baker
from enfilade.io.gltf.document import Json
from enfilade.maths.expression import Expr, lift, with_inputs
from enfilade.maths.tape import record
from enfilade.scene.materials import DEFAULTS, SURFACE
from enfilade.scene.mesh import VERTEX_ALPHA, Mesh
from enfilade.scene.texture import Texture

Parameters = dict[str, Expr]  # of a material

# Textures that hold sRGB; and those whose factor may be above 1.
_COLORS = ("baseColor", "emissive", "specularColor", "sheenColor")
_UNBOUNDED = ("emissive", "specularColor", "thickness", "iridescenceThickness")


class MaterialEncoder:
    """One mesh's material as glTF's, with the uvs and the vertex colours that it then needs."""

    def __init__(
        self,
        mesh: Mesh,
        baker: Baker,
        is_dense: bool,
        add_texture: Callable[..., int],
        lacks: dict[str, None],
    ) -> None:
        self._baker, self._is_dense, self._add_texture = baker, is_dense, add_texture
        self._mesh, self._lacks = mesh, lacks
        self.colors = None if mesh.colors is None else mesh.colors.clip(0, 1)
        self.uv_sets: dict[Any, Array] = {}  # by their expressions' tapes; None is the atlas
        for uv in () if mesh.uvs2 is None else (SURFACE.uv, SURFACE.uv2):
            self.uv_sets[record([uv])] = baker.at_vertices(uv)

    def material(self, model: str, given: Parameters) -> Json:
        given = _as_metallic_roughness(model, given)
        get = given.__getitem__
        pbr: Json = {}
        material: Json = {"pbrMetallicRoughness": pbr}

        opacity, cutoff = self._opacity(get("opacity"))
        base = self._slot(pbr, "baseColor", maths.vec4(get("color"), opacity))
        pbr["baseColorFactor"] = base.clip(0, 1).tolist()
        if cutoff is not None:
            material |= {"alphaMode": "MASK", "alphaCutoff": cutoff}
        elif self._baker.varies(opacity) or base[3] < 1 or self._mesh.has_alpha:
            material["alphaMode"] = "BLEND"
        packed = maths.vec4(1, get("roughness"), get("metallic"), 1)
        factors = self._slot(pbr, "metallicRoughness", packed).clip(0, 1)
        pbr["roughnessFactor"], pbr["metallicFactor"] = factors[1:3].tolist()
        emission = self._slot(material, "emissive", maths.vec4(get("emission"), 1))
        strength = max(float(emission[:3].max()), 1)
        material["emissiveFactor"] = (emission[:3].clip(0) / strength).tolist()
        self._slot(material, "occlusion", maths.vec4(maths.vec3(get("occlusion")), 1))
        self._normals(material, "normal", get("normal_map"))

        layers = self._layers(given)
        is_directed = "anisotropy" in layers or "clearcoatNormalTexture" in layers.get(
            "clearcoat", {}
        )
        if is_directed and self._mesh.tangents is None and "normalTexture" not in material:
            # Readers derive tangents only for a material with a normal map, so it gets a flat one.
            flat = Texture(np.array([[(0.5, 0.5, 1)]]))
            self._slot(material, "normal", flat.sample(SURFACE.uv))
        layers |= {"unlit": {}} if model == "UNLIT" else {}
        layers |= {"emissive_strength": {"emissiveStrength": strength}} if strength > 1 else {}
        extensions = {f"KHR_materials_{name}": layer for name, layer in layers.items()}
        return material | ({"extensions": extensions} if extensions else {})

    def _opacity(self, opacity: Expr) -> tuple[Expr, float | None]:
        """The alpha that vertex alpha is to multiply, and a cutoff if it is all or nothing."""
        is_comparison = opacity.op in ("less", "at_most", "equal")
        if not VERTEX_ALPHA.inputs <= opacity.inputs:
            is_mask = is_comparison and self._baker.varies(opacity) and not self._mesh.has_alpha
            return opacity, 0.5 if is_mask else None
        if opacity.op == "at_most" and opacity.args[0].is_constant:
            cutoff, alpha = opacity.args
            return with_inputs(alpha, {"s.alpha": lift(1)}), max(float(cutoff.data[0]), 0)
        self.colors = None if self.colors is None else self.colors[:, :3]  # alpha is baked in
        return opacity, 0.5 if is_comparison else None

    def _layers(self, given: Parameters) -> Json:
        """The extensions, by the ends of their names. A layer that is off is not among `given`."""

        def get(name: str) -> Expr:
            return given.get(name, lift(DEFAULTS[name]))

        layers: Json = {}
        if "ior" in given:
            layers["ior"] = {"ior": max(self._number(get("ior")), 1)}
        if given.keys() & {"specular_weight", "specular_color"}:
            # glTF's weight is one number, so any tint in ours goes to the colour.
            weight = maths.max(*maths.vec3(get("specular_weight")))
            tint = get("specular_color") * get("specular_weight") / maths.max(weight, 1e-9)
            layers["specular"] = self._map("specular", weight) | self._map("specularColor", tint)
        if "clearcoat" in given:
            coat = layers["clearcoat"] = self._map("clearcoat", get("clearcoat"))
            coat |= self._map("clearcoatRoughness", get("clearcoat_roughness"))
            self._normals(coat, "clearcoatNormal", get("clearcoat_normal_map"))
        if "sheen" in given:
            layers["sheen"] = self._map("sheenColor", get("sheen"))
            layers["sheen"] |= self._map("sheenRoughness", get("sheen_roughness"))
        if "iridescence" in given:
            film = layers["iridescence"] = self._map("iridescence", get("iridescence"))
            film |= self._map("iridescenceThickness", get("iridescence_thickness"))
            film["iridescenceThicknessMaximum"] = film.pop("iridescenceThicknessFactor")
            if "iridescenceThicknessTexture" in film:
                film["iridescenceThicknessMinimum"] = 0
            film["iridescenceIor"] = max(self._number(get("iridescence_ior")), 1)
        if "anisotropy" in given:
            angle = maths.radians(get("anisotropy_rotation"))
            direction = maths.vec2(maths.cos(angle), maths.sin(angle))
            direction = self._in_readers_frame(direction, get("normal_map"))
            layers["anisotropy"] = self._anisotropy(get("anisotropy"), direction)
        if "transmission" in given:
            layers["transmission"] = self._map("transmission", get("transmission"))
        if "thickness" in given:
            volume = layers["volume"] = self._map("thickness", get("thickness"))
            absorption = self._baker.constant(maths.vec3(get("absorption"))).clip(0)
            if absorption.any():  # Beer's law: what is left of white light after that distance
                volume["attenuationDistance"] = distance = 1 / float(absorption.max())
                volume["attenuationColor"] = np.exp(-absorption * distance).tolist()
        if any(self._baker.varies(get(name)) for name in ("ior", "iridescence_ior", "absorption")):
            self._lacks["a pattern in an index of refraction or in absorption"] = None
        return layers

    def _anisotropy(self, strength: Expr, direction: Expr) -> Json:
        own: Json = {}
        texel = maths.vec4((direction + 1) / 2, strength, 1)
        x, y, amount, _ = self._slot(own, "anisotropy", texel)
        angle = 0 if own else math.atan2(y - 0.5, x - 0.5)
        return own | {
            "anisotropyStrength": float(np.clip(amount, 0, 1)),
            "anisotropyRotation": angle,
        }

    def _number(self, value: Expr) -> float:
        return float(self._baker.constant(value)[0])

    def _map(self, name: str, value: Expr) -> Json:
        """A factor of this name, and a texture if it varies. Two extensions read only alpha."""
        own: Json = {}
        in_alpha = name in ("specular", "sheenRoughness")
        texel = maths.vec4(1, 1, 1, value) if in_alpha else maths.vec4(maths.vec3(value), 1)
        factor = self._slot(own, name, texel).clip(0, None if name in _UNBOUNDED else 1).tolist()
        return own | {f"{name}Factor": factor[:3] if name in _COLORS else factor[3 * in_alpha]}

    def _normals(self, owner: Json, name: str, normal: Expr) -> None:
        slope = self._in_readers_frame(normal.xy, normal)
        self._slot(owner, name, maths.vec4((maths.vec3(slope, normal.z) + 1) / 2, 1))

    def _in_readers_frame(self, direction: Expr, normal_map: Expr) -> Expr:
        """Without tangents, a reader derives them from the uvs as the normal map turns them."""
        uv = self._baker.lookup_uv(normal_map)
        _, transform = (None, {}) if uv is None else self._as_transform(uv)
        if not transform or self._mesh.tangents is not None:
            return direction
        return maths.rotate(direction * np.sign(transform["scale"]), transform["rotation"])

    def _slot(self, owner: Json, name: str, value: Expr) -> Array:
        """Give `owner` a texture of this name if a vec4 varies, and return its factor."""
        baker = self._baker
        if not baker.varies(value):
            return baker.constant(value)
        baked = baker.by_texel(value)
        # A direction is relative to those of its uvs, which an atlas would change.
        if baked is None and (
            self._is_dense or name in ("normal", "clearcoatNormal", "anisotropy")
        ):
            values = baker.at_vertices(value)
            if name == "baseColor":
                self._paint(values.clip(0, 1))
                return np.ones(4)
            if np.ptp(values, axis=0).max() > 0.01:
                self._lacks["a pattern in a material's roughness, glow, normals or layers"] = None
            return values.mean(axis=0)
        baked = baked or baker.atlas(value)
        uv, transform = (None, {}) if baked.uv is None else self._as_transform(baked.uv)
        key = None if uv is None else record([uv])
        if key not in self.uv_sets:
            self.uv_sets[key] = baker.atlas_uvs() if uv is None else baker.at_vertices(uv)
        peak = float(baked.texels[..., :3].max()) or 1 if name in _UNBOUNDED else 1
        texture = self._add_texture(baked, peak, is_color=name in _COLORS)
        reference = {"index": texture, "texCoord": list(self.uv_sets).index(key)}
        more = {"extensions": {"KHR_texture_transform": transform}} if transform else {}
        owner[f"{name}Texture"] = reference | more
        return np.array([peak, peak, peak, 1], float)

    def _paint(self, colors: Array) -> None:
        if self.colors is not None:
            colors[:, : self.colors.shape[1]] *= self.colors
        self.colors = colors if colors[:, 3].min() < 1 else colors[:, :3]

    def _as_transform(self, uv: Expr) -> tuple[Expr, Json]:
        """One of the mesh's own sets with a scale, a rotation and an offset, if `uv` is that.

        So textures that differ only in their tiling share their uvs.
        """
        names = {given.name for given in uv.inputs if given.name.startswith("s.")}
        if names not in ({"s.uv"}, {"s.uv2"}):
            return uv, {}

        def at(u: float, v: float) -> Array:  # with v running down, as in glTF
            moved = self._baker.constant(with_inputs(uv, dict.fromkeys(names, lift((u, 1 - v)))))
            return moved * (1, -1) + (0, 1)

        offset = at(0, 0)
        along_u, along_v = at(1, 0) - offset, at(0, 1) - offset
        is_affine = np.allclose(at(-3, 7), offset - 3 * along_u + 7 * along_v)
        if abs(along_u @ along_v) > 1e-9 or not is_affine:
            return uv, {}
        own = SURFACE.uv if "s.uv" in names else SURFACE.uv2
        if np.allclose([offset, along_u, along_v], [(0, 0), (1, 0), (0, 1)]):
            return own, {}
        angle = math.atan2(-along_u[1], along_u[0])
        scale = [math.hypot(*along_u), float(along_v @ (math.sin(angle), math.cos(angle)))]
        return own, {"offset": offset.tolist(), "rotation": angle, "scale": scale}


def _as_metallic_roughness(model: str, given: Parameters) -> Parameters:
    """The parameters of a `Pbr` material that looks most like this one."""
    names = ("opacity", "metallic", "roughness", "occlusion", "normal_map")
    found = {name: lift(DEFAULTS[name]) for name in names} | {"emission": maths.vec3(0)} | given
    if model in ("PHONG", "BLINN_PHONG"):
        # Blinn's highlight of exponent n is as wide as GGX's with roughness⁴ = 2 / (n + 2)
        # (Walter et al., 2007). Phong's exponent counts four times.
        exponent = given["shininess"] * (4 if model == "PHONG" else 1)
        found["roughness"] = (2 / (exponent + 2)) ** 0.25
        # What the facets must reflect for as bright a highlight, over glTF's usual 4%.
        shine = given["specular"] * (exponent > 0) * maths.min(4 * found["roughness"] ** 4, 1)
        found["specular_color"] = shine / 0.04
        found["specular_weight"] = lift(int(not shine.is_constant or shine.data.any()))
    elif model == "MIRROR":
        found["metallic"] = lift(1)
    elif model == "GLASS":
        found |= {"transmission": lift(1), "thickness": lift(1)}
    elif model != "PBR":
        found["roughness"] = lift(1)
        found |= {} if model == "UNLIT" else {"specular_weight": lift(0)}
    if model == "EMISSIVE":
        found |= {"color": maths.vec3(0), "emission": given["color"]}
    return found
