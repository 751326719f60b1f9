"""Reading COLLADA, with pycollada: a .dae file goes in, and plain data come out.

The library decodes geometries, effects and skins, each when it is first used, so that a
broken one that nothing uses does no harm. It does not play animations or leave a graph unexpanded,
so the nodes are walked here, and `collada_motion` gives their matrices.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import collada
import numpy as np

from enfilade.arrays import Array
from enfilade.io.interchange.collada_motion import TRANSFORMS, clips_of, matrix_of
from enfilade.io.interchange.description import (
    CameraData,
    Indexed,
    MaterialData,
    MeshData,
    ModelData,
    NodeData,
    ObjectData,
    SkinData,
    TextureData,
    roughness_of,
    upright_in_metres,
)
from enfilade.io.interchange.markup import parse_xml
from enfilade.maths.colors import linear_from_srgb

_OPTICS = {"xfov", "yfov", "xmag", "ymag", "aspect_ratio"}
_NUMBERS = {"float_array", "color", "float", "bind_shape_matrix", *TRANSFORMS, *_OPTICS}


def describe(path: Path) -> ModelData:
    with path.open("rb") as file:
        root = parse_xml(file)
    if root.tag != "COLLADA":
        raise ValueError(f"this is not COLLADA: it begins with <{root.tag[:40]}>")
    _mend(root)
    return _Reader(root).model()


def _mend(root: Element) -> None:
    """Rewrite what pycollada would refuse."""
    for element in root.iter():
        if element.tag in _NUMBERS and element.text:  # 3ds Max follows the locale's decimal comma
            element.text = element.text.replace(",", ".")
    for effect in root.iter("effect"):  # in COLLADA 1.5 a sampler names its image directly
        images = {}
        for parent in effect.iterfind(".//newparam/.."):
            for parameter in parent.findall("newparam"):
                if (image := parameter.find("sampler2D/instance_image")) is not None:
                    images[parameter.get("sid")] = image.get("url", "")[1:]
                    parent.remove(parameter)
        for texture in (each for each in effect.iter("texture") if each.get("texture") in images):
            texture.set("texture", images[texture.get("texture")])


class _Reader:
    def __init__(self, root: Element) -> None:
        self._root, self._data = root, ModelData(up="y")
        # Some exporters give one id to things of different kinds.
        self._by_id = {(e.tag, f"#{e.get('id')}"): e for e in root.iterfind(".//*[@id]")}
        self._index = {e: self._data.add(NodeData()) for e in root.iter("node")}
        self._is_sketchup = "SketchUp" in root.findtext("asset/contributor/authoring_tool", "")
        self._library = collada.Collada()
        self._library.ignoreErrors(collada.common.DaeUnsupportedError)  # such as an odd input
        self._library.tag = str  # our tags have no namespace
        for image in root.iter("image"):
            name = image.findtext("init_from/ref") or image.findtext("init_from", "")
            self._library.images.append(collada.material.CImage(image.get("id", ""), name.strip()))
        self._geometry, self._material = cache(self._read_geometry), cache(self._read_material)

    def model(self) -> ModelData:
        root, data = self._root, self._data
        unit = root.find("asset/unit")
        metres = 1 if unit is None else float(unit.get("meter", "1").replace(",", "."))
        up = root.findtext("asset/up_axis", "Y_UP").strip()[:1]
        data.nodes[0].matrix = upright_in_metres(up, metres)
        chosen = root.find("scene/instance_visual_scene")
        scene = self._by_id.get(("visual_scene", "" if chosen is None else chosen.get("url", "")))
        if scene is None and (scene := root.find(".//visual_scene")) is None:
            raise ValueError("it has no visual scene")
        data.nodes[0].children = [self._index[node] for node in scene.iterfind("node")]
        for element, index in self._index.items():
            try:
                self._fill(data.nodes[index], element)
            except (collada.DaeError, ValueError, LookupError, TypeError, AttributeError) as error:
                name = element.get("name") or element.get("id") or f"number {index}"
                raise ValueError(f"in node {name[:40]!r}, {getattr(error, 'msg', error)}") from None
        data.clips = clips_of(root, self._index, data.lacks)
        return data

    def _find(self, kind: str, url: str) -> Element | None:
        """Only what is in this file: a URL of another is never followed."""
        if (found := self._by_id.get((kind, url), self._by_id.get((kind, unquote(url))))) is None:
            self._data.lacks.append(f"{kind} {url[:60]!r} is not in the file")
        return found

    def _fill(self, node: NodeData, element: Element) -> None:
        node.name, node.matrix = element.get("name") or element.get("id", ""), matrix_of(element)
        for child in element:
            kind = child.tag.removeprefix("instance_")
            if child.tag == "node":
                node.children.append(self._index[child])
            elif kind == "light":
                self._data.lacks.append("its lamps are left out")
            elif kind == child.tag or (used := self._find(kind, child.get("url", ""))) is None:
                continue
            elif kind == "node":
                node.children.append(self._index[used])
            elif kind == "camera":
                node.camera = _camera(used)
            elif kind in ("geometry", "controller"):
                node.objects += self._objects(child, used)

    def _objects(self, instance: Element, used: Element) -> list[ObjectData]:
        """A controller is a skin or a morph of a geometry, and a skin may be of a morph."""
        geometry: Element | None = used
        if (skin := used.find("skin")) is not None:
            url = skin.attrib["source"]
            geometry = self._by_id.get(("controller", url))
            geometry = self._find("geometry", url) if geometry is None else geometry
        if geometry is not None and (morph := geometry.find("morph")) is not None:
            self._data.lacks.append("its morphs are left out")
            geometry = self._find("geometry", morph.attrib["source"])
        if geometry is None:
            return []
        decoded, meshes, sides = self._geometry(geometry)
        bound = {each.get("symbol"): each for each in instance.iter("instance_material")}
        joints = None if skin is None else self._skin(instance, used, decoded)
        objects = []
        for symbol, mesh in meshes:
            material = None
            if (binding := bound.get(symbol)) is not None:
                inputs = binding.iterfind("bind_vertex_input")
                sets = tuple((each.get("semantic"), each.get("input_set", "")) for each in inputs)
                material = self._material(binding.get("target", ""), sets)
            mesh = mesh if joints is None else replace(mesh, skin=joints)
            objects.append(ObjectData(mesh, (material,), sides))
        return objects

    def _read_geometry(self, element: Element) -> tuple[Any, list[tuple[str, MeshData]], str]:
        """The library's object, a mesh for each material's symbol, and which sides are seen."""
        if (shape := element.find("mesh")) is None:
            self._data.lacks.append("its curves and solids are left out")
            return None, [], "both"
        for child in list(shape):
            if child.tag in ("lines", "linestrips"):
                self._data.lacks.append("points and lines are not drawn")
                shape.remove(child)
            elif child.find("ph") is not None:
                self._data.lacks.append("the holes in its polygons are filled")
                child.extend(child.findall("ph/p"))
            elif child.tag not in ("source", "vertices") and not child.findtext("p", "").strip():
                shape.remove(child)
        geometry = collada.geometry.Geometry.load(self._library, {}, element)
        meshes = [(each.material, _mesh(each)) for each in geometry.primitives]
        has_backs = self._is_sketchup and _is_doubled([mesh for _, mesh in meshes])
        return geometry, meshes, "front" if has_backs else "both"

    def _skin(self, instance: Element, controller: Element, geometry: Any) -> SkinData:
        self._library.geometries = [geometry]
        controller.find("skin").set("source", f"#{geometry.id}")  # type: ignore[union-attr]
        skin = collada.controller.Controller.load(self._library, {}, controller)
        # A joint is named by its sid, under one of the skeleton's roots; or else by its id.
        roots = (
            self._by_id.get(("node", (e.text or "").strip())) for e in instance.iter("skeleton")
        )
        near = [node for root in roots if root is not None for node in root.iter("node")]
        nodes = {n.get(key): n for key in ("name", "id", "sid") for n in (*self._index, *near)}
        names = list(skin.weight_joints.data.ravel())
        if lost := [name for name in names if name not in nodes]:
            raise ValueError(f"joint {str(lost[0])[:40]!r} is not in the scene")
        inverse_binds = np.array([skin.joint_matrices[name] for name in names], float)
        joint, weight = np.concatenate(skin.joint_index), np.concatenate(skin.weight_index)
        vertex = np.repeat(np.arange(len(skin.vcounts)), skin.vcounts)
        return SkinData(
            [self._index[nodes[name]] for name in names],
            inverse_binds @ skin.bind_shape_matrix,
            *(each[joint >= 0] for each in (vertex, joint, skin.weights.data.ravel()[weight])),
        )

    def _read_material(self, url: str, sets: tuple[tuple[str, str], ...]) -> MaterialData | None:
        material = self._find("material", url)
        instance = None if material is None else material.find("instance_effect")
        element = None if instance is None else self._find("effect", instance.get("url", ""))
        if element is None:
            return None
        try:
            effect = collada.material.Effect.load(self._library, {}, element)
        except (collada.DaeError, TypeError, AttributeError) as error:
            problem = getattr(error, "msg", "it is damaged")
            self._data.lacks.append(f"material {url[1:60]!r} was left out ({problem[:80]})")
            return None
        return _material(effect, dict(sets), is_srgb=self._is_sketchup)


def _mesh(primitive: Any) -> MeshData:
    rows = primitive.index.reshape(-1, primitive.nindices)

    def inputs(semantic: str, width: int) -> dict[str, Indexed]:
        """By the number of their set."""
        return {
            str(number or ""): Indexed(source.data[:, :width], rows[:, offset])
            for offset, _, _, number, source in primitive.sources.get(semantic, ())
        }

    (positions, *_), normals = inputs("VERTEX", 3).values(), inputs("NORMAL", 3).values()
    counts = getattr(primitive, "vcounts", np.full(len(rows) // 3, 3))
    mesh = MeshData(positions, np.asarray(counts), next(iter(normals), None), inputs("TEXCOORD", 2))
    for colors, color_of in list(inputs("COLOR", 3).values())[:1]:
        mesh.colors = Indexed(linear_from_srgb(colors.clip(0, 1)), color_of)
    return mesh


def _is_doubled(meshes: list[MeshData]) -> bool:
    """Whether each triangle is there twice, as SketchUp writes a front and a back."""
    if not meshes or any((mesh.counts != 3).any() for mesh in meshes):
        return False
    corners = np.concatenate([mesh.positions.values[mesh.positions.rows] for mesh in meshes])
    signatures = np.sort(corners.reshape(-1, 3, 3), axis=1).reshape(-1, 9)
    return 2 * len(np.unique(signatures, axis=0)) <= len(signatures)


def _material(effect: Any, uv_sets: dict[str, str], is_srgb: bool) -> MaterialData:
    def texture(value: Any, channels: str = "rgb", **options: Any) -> TextureData | None:
        if not isinstance(value, collada.material.Map):
            return None
        name = unquote(value.sampler.surface.image.path.removeprefix("file://"))
        return TextureData(name, None, channels, uv_set=uv_sets.get(value.texcoord, ""), **options)

    def color(value: Any, default: float = 0) -> TextureData | Array:
        plain = np.array(value[:3] if isinstance(value, tuple) else [default] * 3)
        return texture(value) or (linear_from_srgb(plain) if is_srgb else plain)

    has_highlight = effect.shadingtype in ("phong", "blinn")
    specular = color(effect.specular if has_highlight else None)
    shininess = effect.shininess if isinstance(effect.shininess, float) else 20
    shininess *= 128 if shininess <= 1 else 1  # some exporters give a share of OpenGL's greatest
    amount = effect.transparency if isinstance(effect.transparency, float) else 1.0
    opacity = 1.0
    if isinstance(clear := effect.transparent, tuple):
        is_inverse = effect.opaque_mode == "RGB_ZERO"
        opacity = 1 - amount * float(np.mean(clear[:3])) if is_inverse else amount * clear[3]
    has_bump = effect.xmlnode.find(".//extra//bump/texture") is not None
    parameters = {
        "color": color(effect.diffuse, 0 if effect.shadingtype == "constant" else 0.8),
        "emission": color(effect.emission),
        "specular": specular if isinstance(specular, TextureData) else 2 * specular.max(),
        "roughness": roughness_of(shininess if has_highlight else 0),
        # Exporters mix up transparency and opacity, and no model is meant to be invisible.
        "opacity": texture(clear, "alpha or grey") or (opacity if opacity > 0 else 1),
        "normal_map": texture(effect.bumpmap, "bump") if has_bump else None,
    }
    return MaterialData(parameters, is_painted=not isinstance(parameters["color"], TextureData))


def _camera(element: Element) -> CameraData:
    given = {e.tag: float(e.text or 0) for e in element.iter() if e.tag in _OPTICS}
    aspect = given.get("aspect_ratio") or 1
    if element.find(".//orthographic") is not None:
        return CameraData(None, 2 * given.get("ymag", given.get("xmag", 1) / aspect))
    across = np.tan(np.radians(given.get("xfov", 50)) / 2)
    return CameraData(given.get("yfov", float(2 * np.degrees(np.arctan(across / aspect)))))
