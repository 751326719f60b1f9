"""Converting the meshes, clouds, paths and scenes of the trimesh library to plain data.

A scene's graph becomes one node for each use of a mesh. Colours by vertex or by face, uvs, and
simple or physically based materials are kept. Normals are kept if the mesh already has them.
"""

from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
import trimesh

from enfilade.io import clouds
from enfilade.io.interchange.description import (
    Indexed,
    MaterialData,
    MeshData,
    ModelData,
    NodeData,
    ObjectData,
    TextureData,
    roughness_of,
)
from enfilade.io.source import Source
from enfilade.scene.color import as_light
from enfilade.scene.nodes import Object
from enfilade.scene.primitives import Primitives


def describe(geometry: Any, source: Source) -> ModelData:
    scene = geometry if isinstance(geometry, trimesh.Scene) else trimesh.Scene(geometry)
    data, materials = ModelData(), _Materials()
    object_of = cache(lambda name: _object(scene.geometry[name], materials))
    loose_of = cache(lambda name: _points_or_lines(scene.geometry[name], source))
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        if isinstance(scene.geometry[name], trimesh.Trimesh):
            data.add(NodeData(str(node), np.array(matrix), [object_of(name)]), 0)
        else:
            data.add(NodeData(str(node), np.array(matrix), loose=loose_of(name)), 0)
    return data


def _points_or_lines(given: Any, source: Source) -> list[Object]:
    shape: Primitives
    if isinstance(given, trimesh.PointCloud) and len(given.vertices):
        has_colors = np.shape(given.colors) == (len(given.vertices), 4)
        colors = as_light(np.asarray(given.colors))[:, :3] if has_colors else None
        shape = clouds.points(source, np.asarray(given.vertices), colors)
    elif curves := [each for each in getattr(given, "entities", ()) if not hasattr(each, "text")]:
        lines = [each.discrete(given.vertices, scale=given.scale) for each in curves]
        corners, counts = np.concatenate(lines), np.array(list(map(len, lines)))
        corners = np.pad(corners, ((0, 0), (0, 3 - corners.shape[1])))  # a 2D path lies in z = 0
        pairs, colors = clouds.pairs_along(np.arange(len(corners)), counts), None
        if all(each.color is not None for each in curves):
            levels = np.array([trimesh.visual.to_rgba(each.color) for each in curves])
            colors = as_light(levels)[:, :3].repeat(counts, axis=0)[pairs]
        shape = clouds.segments(source, corners[pairs], colors)
    else:
        source.lack(f"a {type(given).__name__} in it is not drawn")
        return []
    return [Object(shape, clouds.matte(shape))]


def _object(given: Any, materials: "_Materials") -> ObjectData:
    corners, visual = np.asarray(given.faces).ravel(), given.visual
    mesh = MeshData(Indexed(np.asarray(given.vertices), corners), np.full(len(corners) // 3, 3))
    # Asking for normals would make trimesh invent some, and round off every edge.
    if "vertex_normals" in given._cache:
        mesh.normals = Indexed(np.asarray(given.vertex_normals), corners)
    if visual.kind == "vertex":
        mesh.colors = Indexed(as_light(np.asarray(visual.vertex_colors)), corners)
    elif visual.kind == "face":
        faces = np.arange(len(corners)) // 3
        mesh.colors = Indexed(as_light(np.asarray(visual.face_colors)), faces)
    if visual.kind != "texture":
        return ObjectData(mesh)
    if visual.uv is not None:
        mesh.uv_sets[""] = Indexed(np.asarray(visual.uv)[:, :2], corners)
    if (colors := visual.vertex_attributes.get("color")) is not None:  # glTF's, which are linear
        full = 1 if colors.dtype.kind == "f" else np.iinfo(colors.dtype).max
        mesh.colors = Indexed(np.asarray(colors)[:, :3] / full, corners)
    if visual.face_materials is not None:
        mesh.slots = np.asarray(visual.face_materials)
    listed = getattr(visual.material, "materials", [visual.material])
    return ObjectData(mesh, tuple(map(materials.convert, listed)))


class _Materials:
    """Converts each material and each image once. They are known by identity: hashing is slow."""

    def __init__(self) -> None:
        self._materials: dict[int, MaterialData] = {}
        self._images: dict[int, bytes] = {}

    def convert(self, material: Any) -> MaterialData:
        if id(material) not in self._materials:
            is_pbr = isinstance(material, trimesh.visual.material.PBRMaterial)
            self._materials[id(material)] = (self._pbr if is_pbr else self._simple)(material)
        return self._materials[id(material)]

    def _simple(self, material: Any) -> MaterialData:
        *color, opacity = material.diffuse / 255
        is_unset = (material.diffuse == trimesh.visual.color.DEFAULT_COLOR).all()
        tint = 1.0 if is_unset and material.image is not None else tuple(color)
        parameters = {"color": self._times(material.image, tint), "opacity": opacity}
        return MaterialData(parameters | {"roughness": roughness_of(material.glossiness)})

    def _pbr(self, material: Any) -> MaterialData:
        def given(name: str, default: Any) -> Any:
            return default if getattr(material, name) is None else getattr(material, name)

        *color, alpha = np.divide(given("baseColorFactor", (255,) * 4), 255)
        packed = material.metallicRoughnessTexture
        parameters = {
            "color": self._times(material.baseColorTexture, tuple(color)),
            "metallic": self._times(packed, given("metallicFactor", float(bool(packed))), "b"),
            "roughness": self._times(packed, given("roughnessFactor", 1.0), "g"),
            "emission": self._times(material.emissiveTexture, given("emissiveFactor", 0.0)),
            "occlusion": self._times(material.occlusionTexture, 1.0, "r"),
            "normal_map": material.normalTexture and self._times(material.normalTexture, 1, "bump"),
        }
        if material.alphaMode in ("BLEND", "MASK"):
            parameters["opacity"] = self._times(material.baseColorTexture, alpha, "a")
        cutoff = given("alphaCutoff", 0.5) if material.alphaMode == "MASK" else 0
        return MaterialData(parameters, cutoff=cutoff)

    def _times(self, image: Any, factor: Any, channels: str = "rgb") -> Any:
        if image is None:
            return factor
        if id(image) not in self._images:
            file = BytesIO()
            image.convert("RGBA").save(file, "PNG", compress_level=0)
            self._images[id(image)] = file.getvalue()
        content, is_color = self._images[id(image)], channels in ("rgb", "a")
        return TextureData("image", content, channels, is_color, scale=factor)
