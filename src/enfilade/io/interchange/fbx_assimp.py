"""Reading FBX with Assimp, on the versions of Python for which ufbx has no build.

A file goes in, and plain data come out, as in `fbx`. Assimp's binding gives less: no blend shapes
or cameras, and only the names of embedded images, whose bytes are found here by those names.
"""

import base64
import re
from functools import cache
from pathlib import Path
from typing import Any

import assimp_py as assimp
import numpy as np

from enfilade.io.interchange.description import (
    ClipData,
    Indexed,
    Keys,
    MaterialData,
    MeshData,
    ModelData,
    NodeData,
    ObjectData,
    SkinData,
    TextureData,
    roughness_of,
)
from enfilade.maths.colors import linear_from_srgb

_STEPS = assimp.Process_Triangulate | assimp.Process_SortByPType | assimp.Process_GlobalScale
# Our parameters, each with the channels that it reads and the numbers of Assimp's kinds of texture.
_MAPS = {
    "color": ("rgb", (1, 12)),
    "emission": ("rgb", (4, 14)),
    "normal_map": ("bump", (6, 13, 5)),
    "opacity": ("alpha or grey", (8,)),
    "metallic": ("r", (15,)),
    "roughness": ("r", (16,)),
    "occlusion": ("r", (17,)),
}
# An image's content follows its name: in binary after its length, and in text as base64.
_IN_BINARY = re.compile(
    rb"(?s)RelativeFilenameS(.{4})((?:(?!Filename).){1,999}?)\x07ContentR(.{4})"
)
_IN_TEXT = re.compile(rb'RelativeFilename: "([^"]*)"\s*Content:((?:[\s,]*"[^"]*")+)')


def describe(path: Path) -> ModelData:
    try:
        scene = assimp.import_file(str(path), _STEPS | assimp.Process_JoinIdenticalVertices)
    except RuntimeError as error:
        reason = str(error).rpartition("': ")[2][:100]
        raise ValueError(f"it is not FBX, or is damaged or cut short ({reason})") from None
    data, content, nodes = ModelData([], up="y"), path.read_bytes(), [scene.root_node]
    for node in nodes:  # which grows, breadth first
        children = range(len(nodes), len(nodes) + len(node.children))
        data.add(NodeData(node.name, np.array(node.transformation), children=list(children)))
        nodes += node.children
    number_of, images = {node.name: n for n, node in enumerate(nodes)}, _embedded_images(content)
    materials = [_material(each, images) for each in scene.materials]
    mesh_of = cache(lambda number: _mesh(scene.meshes[number], number_of))
    for node, made in zip(nodes, data.nodes, strict=True):
        for number in node.mesh_indices:
            material = materials[scene.meshes[number].material_index]
            made.objects.append(ObjectData(mesh_of(number), (material,)))
    clips = (_clip(each, number_of) for each in scene.animations or [])
    data.clips = [clip for clip in clips if clip.moves]
    if b"BlendShapeChannel" in content:
        data.lacks.append("its blend shapes are left out, on this version of Python")
    return data


def _embedded_images(content: bytes) -> dict[bytes, bytes]:
    images = {
        name: b"".join(map(base64.b64decode, text.split(b",")))  # it may come in several pieces
        for name, text in _IN_TEXT.findall(content)
    }
    for found in _IN_BINARY.finditer(content):
        name_size, size = (int.from_bytes(found[n], "little") for n in (1, 3))
        images[found[2][:name_size]] = content[found.end() : found.end() + size]
    return images


def _mesh(mesh: Any, number_of: dict[str, int]) -> MeshData:
    corners = np.array(mesh.indices, np.int64)

    def indexed(numbers: Any, width: int) -> Indexed:
        return Indexed(np.array(numbers).reshape(mesh.num_vertices, -1)[:, :width], corners)

    counts = np.full(mesh.num_faces, len(corners) // max(mesh.num_faces, 1))
    made = MeshData(indexed(mesh.vertices, 3), counts, mesh.normals and indexed(mesh.normals, 3))
    made.uv_sets = {"": indexed(mesh.texcoords[0], 2)} if mesh.texcoords else {}
    if mesh.colors:
        colors = indexed(mesh.colors[0], 3).values
        made.colors = Indexed(linear_from_srgb(colors.clip(0, 1)), corners)
    if bones := [bone for bone in mesh.bones or [] if bone.num_weights]:
        made.skin = SkinData(
            [number_of[bone.name] for bone in bones],
            np.array([bone.offset_matrix for bone in bones]),
            np.concatenate([bone.weight_vertex_ids for bone in bones]).astype(np.int64),
            np.repeat(np.arange(len(bones)), [bone.num_weights for bone in bones]),
            np.concatenate([bone.weights for bone in bones]),
        )
    return made


def _material(given: dict[str, Any], images: dict[bytes, bytes]) -> MaterialData | None:
    if given.get("NAME") == "DefaultMaterial":
        return None
    highlight = max(given.get("COLOR_SPECULAR", [0])) * given.get("SHININESS_STRENGTH", 1)
    parameters = {
        "color": given.get("COLOR_DIFFUSE", [0.8] * 3)[:3],
        "emission": given.get("COLOR_EMISSIVE", [0] * 3)[:3],
        "opacity": given.get("OPACITY") or 1,
        "roughness": roughness_of(given.get("SHININESS", 0)),
        "specular": 2 * highlight,
    }
    for name, (channels, kinds) in _MAPS.items():
        if files := [file for kind in kinds for file in given["TEXTURES"].get(kind, [])]:
            content, plain = images.get(files[0].encode()) or None, parameters.get(name)
            parameters[name] = TextureData(files[0], content, channels, channels == "rgb")
            parameters[name].fallback = plain
    return MaterialData(parameters, is_painted=not isinstance(parameters["color"], TextureData))


def _clip(animation: Any, number_of: dict[str, int]) -> ClipData:
    channels: dict[int, dict[str, Keys]] = {}
    for channel in (each for each in animation.channels if each.node_name in number_of):
        paths = channels[number_of[channel.node_name]] = {}
        for path, name in (("translation", "position"), ("rotation",) * 2, ("scale", "scaling")):
            if ticks := getattr(channel, f"{name}_key_times"):
                times = np.array(ticks).clip(0) / (animation.ticks_per_second or 24)
                values = np.array(getattr(channel, f"{name}_key_values"), float)
                paths[path] = Keys(times, values.reshape(len(times), -1))
    return ClipData(animation.name, channels)
