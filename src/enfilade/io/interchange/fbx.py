"""Reading Autodesk's FBX, binary or text, with ufbx: a file in, plain data out.

ufbx resolves FBX's pivots, units and axes, maps each vendor's materials to one physically based
model, and bakes animation curves into keyframes that can be interpolated linearly.
"""

import ctypes
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import ufbx

from enfilade.arrays import Array
from enfilade.io.interchange.description import (
    CameraData,
    ClipData,
    Indexed,
    Keys,
    MaterialData,
    MeshData,
    ModelData,
    MorphData,
    NodeData,
    ObjectData,
    SkinData,
    TextureData,
    roughness_of,
)
from enfilade.maths.colors import linear_from_srgb


class _Native:
    """One of ufbx's objects, which is never freed, nor is anything that is fetched from it.

    Version 0.0.5 of its binding caches what it returns without counting that reference, and so
    crashes when asked twice. The count is made up here. The process ends with the reading.
    """

    def __init__(self, value: Any) -> None:
        self.value_itself = value

    @staticmethod
    def of(value: Any) -> Any:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))
        is_plain = isinstance(value, int | float | str | bytes | tuple | None)
        return value if is_plain else _Native(value)

    def __getattr__(self, name: str) -> Any:
        return _Native.of(getattr(self.value_itself, name))

    def __len__(self) -> int:
        return len(self.value_itself)

    def __bool__(self) -> bool:
        return not hasattr(self.value_itself, "__len__") or len(self) > 0

    def __iter__(self) -> Iterator[Any]:
        return (_Native.of(self.value_itself[n]) for n in range(len(self)))

    def array(self, kind: type, width: int = 0) -> Array:
        """A list of numbers, or of tuples of so many."""
        if not width:
            return np.fromiter(self.value_itself, kind, len(self))
        return np.fromiter(chain.from_iterable(self.value_itself), kind).reshape(-1, width)


def describe(path: Path) -> ModelData:
    try:
        scene = ufbx.load_memory(
            path.read_bytes(),
            file_format=ufbx.FileFormat.FBX,
            target_axes=ufbx.axes_right_handed_y_up,
            target_camera_axes=ufbx.axes_right_handed_y_up,
            target_unit_meters=1.0,
            # Extra nodes stand for what a plain tree of matrices cannot say.
            geometry_transform_handling=ufbx.GeometryTransformHandling.HELPER_NODES,
            inherit_mode_handling=ufbx.InheritModeHandling.HELPER_NODES,
            index_error_handling=ufbx.IndexErrorHandling.CLAMP,
            use_blender_pbr_material=True,
        )
    except ufbx.OutOfMemoryError:
        raise ValueError("it promises far more data than a file of its size can hold") from None
    except ufbx.UfbxError as error:
        raise ValueError(f"it is not FBX, or is damaged or cut short ({error})") from None
    return _Reader(_Native.of(scene)).model()


class _Reader:
    def __init__(self, scene: Any) -> None:
        self._scene, self._data = scene, ModelData([], up="y")
        meshes, materials = list(scene.meshes), list(scene.materials)
        self._mesh = cache(lambda number: _mesh(meshes[number]))
        self._material = cache(lambda number: _material(materials[number]))

    def model(self) -> ModelData:
        scene, data = self._scene, self._data
        data.nodes = [self._node(node) for node in scene.nodes]
        data.clips = [clip for clip in map(self._clip, scene.anim_stacks) if clip.moves]
        left_out = {
            "lamps": scene.lights,
            "curves and NURBS": [*scene.line_curves, *scene.nurbs_curves, *scene.nurbs_surfaces],
            "geometry caches": scene.cache_deformers,
        }
        data.lacks += [f"its {name} are left out" for name, things in left_out.items() if things]
        return data

    def _node(self, node: Any) -> NodeData:
        children = [child.typed_id for child in node.children]
        if node.attrib_type == ufbx.ElementType.LOD_GROUP:  # the first level has the most detail
            children = children[:1]
        made = NodeData(node.name, _matrix(node.node_to_parent), children=children)
        if node.mesh and node.visible:
            materials = tuple(self._material(each.typed_id) for each in node.materials)
            made.objects.append(ObjectData(self._mesh(node.mesh.typed_id), materials))
        if camera := node.camera:
            if camera.projection_mode == ufbx.ProjectionMode.ORTHOGRAPHIC:
                made.camera = CameraData(None, camera.orthographic_size.y)
            else:
                made.camera = CameraData(camera.field_of_view_deg.y)
        return made

    def _clip(self, stack: Any) -> ClipData:
        scene = self._scene
        baked = _Native.of(
            ufbx.bake_anim(scene.value_itself, stack.anim.value_itself, trim_start_time=True)
        )
        keys_of = partial(_keys, end=baked.playback_duration or np.inf)
        channels = {
            node.typed_id: {
                "translation": keys_of(node.translation_keys),
                "rotation": keys_of(node.rotation_keys),
                "scale": keys_of(node.scale_keys),
            }
            for node in baked.nodes
        }
        percentages = {
            element.element_id: keys_of(prop.keys)
            for element in baked.elements
            for prop in element.props
            if prop.name == "DeformPercent"
        }
        for node in (node for node in scene.nodes if node.mesh) if percentages else ():
            morphs = _blend_channels(node.mesh)
            keyed = {n: percentages.get(each.element_id) for n, each in enumerate(morphs)}
            if curves := {n: keys for n, keys in keyed.items() if keys}:
                times = np.unique(np.concatenate([keys.times for keys in curves.values()]))
                weights = np.tile([each.weight for each in morphs], (len(times), 1))
                for n, keys in curves.items():
                    weights[:, n] = np.interp(times, keys.times, keys.values[:, 0]) / 100
                channels.setdefault(node.typed_id, {})["weights"] = Keys(times, weights)
        return ClipData(stack.name, channels)


def _keys(baked: Any, end: float) -> Keys:
    """Cut to the length of their take."""
    keys = list(baked.value_itself)
    times, values = np.array([key.time for key in keys]), np.array([key.value for key in keys])
    kept = np.unique(times.clip(0, end))
    return Keys(kept, np.column_stack([np.interp(kept, times, column) for column in values.T]))


def _matrix(columns: Any) -> Array:
    return np.vstack([np.transpose(columns), (0, 0, 0, 1)])


def _mesh(mesh: Any) -> MeshData:
    def indexed(attribute: Any, width: int) -> Indexed:
        return Indexed(attribute.values.array(float, width), attribute.indices.array(np.int64))

    made = MeshData(indexed(mesh.vertex_position, 3), mesh.faces.array(np.int64, 2)[:, 1])
    made.uv_sets = {each.name: indexed(each.vertex_uv, 2) for each in mesh.uv_sets}
    if mesh.vertex_normal.exists:
        made.normals = indexed(mesh.vertex_normal, 3)
    if mesh.vertex_color.exists:  # their alpha is as often a mask for some shader as an opacity
        colors, rows = indexed(mesh.vertex_color, 4)
        made.colors = Indexed(linear_from_srgb(colors[:, :3].clip(0, 1)), rows)
    if mesh.face_material:
        made.slots = mesh.face_material.array(np.int64)
    if clusters := [each for skin in list(mesh.skin_deformers)[:1] for each in skin.clusters]:
        made.skin = SkinData(
            [each.bone_node.typed_id for each in clusters],
            np.array([_matrix(each.geometry_to_bone) for each in clusters]),
            np.concatenate([each.vertices.array(np.int64) for each in clusters]),
            np.repeat(np.arange(len(clusters)), [len(each.vertices) for each in clusters]),
            np.concatenate([each.weights.array(float) for each in clusters]),
        )
    for channel in _blend_channels(mesh):
        shape, offsets = channel.target_shape, np.zeros((mesh.num_vertices, 3), np.float32)
        moved = shape.offset_vertices.array(np.int64)
        exists = moved < len(offsets)
        offsets[moved[exists]] = shape.position_offsets.array(float, 3)[exists]
        made.morphs.append(MorphData(offsets, channel.weight))
    return made


def _blend_channels(mesh: Any) -> list[Any]:
    return [each for blend in mesh.blend_deformers for each in blend.channels if each.target_shape]


def _material(material: Any) -> MaterialData:
    pbr, fbx = material.pbr, material.fbx
    is_physical = material.features.pbr.enabled
    base = _number(pbr.base_factor, 1) or 1
    parameters = {
        "color": _color(pbr.base_color, 0.8, base),
        "emission": _color(pbr.emission_color, 0, _number(pbr.emission_factor, 1)),
        "normal_map": _texture(pbr.normal_map, "bump") or _texture(fbx.bump, "bump"),
        "opacity": _opacity(material),
    }
    if is_physical or material.shader_type == ufbx.ShaderType.BLENDER_PHONG:
        roughness = _number(pbr.roughness, 0.5)
        smoothness = _texture(pbr.glossiness, "r", scale=-1, bias=1, fallback=roughness)
        parameters["roughness"] = smoothness or _scalar(pbr.roughness, 0.5)
        parameters["metallic"] = _scalar(pbr.metalness, 0)
        parameters["occlusion"] = _texture(pbr.ambient_occlusion, "r")
    else:  # Lambert's model or Phong's
        highlight = np.max(_value(fbx.specular_color, 0)) * _number(fbx.specular_factor, 1)
        parameters["roughness"] = roughness_of(_number(fbx.specular_exponent, 0))
        parameters["specular"] = _texture(fbx.specular_color, "rgb") or 2 * highlight
    if is_physical:
        parameters["transmission"] = _scalar(pbr.transmission_factor, 0)
        parameters["clearcoat"] = _scalar(pbr.coat_factor, 0)
        parameters["clearcoat_roughness"] = _scalar(pbr.coat_roughness, 0)
    return MaterialData(parameters, is_painted=not isinstance(parameters["color"], TextureData))


def _opacity(material: Any) -> TextureData | float:
    """Exporters disagree on which property means what. No model is meant to be invisible."""
    pbr, fbx = material.pbr, material.fbx
    slots, opacity = [pbr.opacity], float(np.mean(_value(pbr.opacity, 1)))
    if not material.features.pbr.enabled:
        slots += [fbx.transparency_color, fbx.transparency_factor]
        clear = _number(fbx.transparency_factor, 0) * np.mean(_value(fbx.transparency_color, 1))
        opacity = ufbx.find_real(material.props.value_itself, "Opacity", 1 - float(clear))
    masks = (_texture(slot, "alpha or grey") for slot in slots)
    return next(filter(None, masks), opacity if opacity > 0 else 1)


def _value(slot: Any, default: float) -> Array:
    if not slot.has_value:
        return np.full(3, default, float)
    return np.array(slot.value_vec4[:3] if slot.value_components > 1 else slot.value_vec4[:1] * 3)


def _number(slot: Any, default: float) -> float:
    return float(_value(slot, default)[0])


def _scalar(slot: Any, default: float) -> TextureData | float:
    return _texture(slot, "r", fallback=_number(slot, default)) or _number(slot, default)


def _color(slot: Any, default: float, factor: float) -> TextureData | Array:
    """A texture takes the place of the colour."""
    plain = _value(slot, default) * factor
    return _texture(slot, "rgb", scale=factor, fallback=plain) or plain


def _texture(slot: Any, channels: str, **options: Any) -> TextureData | None:
    if not (slot.texture and slot.texture_enabled and slot.texture.file_textures):
        return None
    texture = next(iter(slot.texture.file_textures))  # of several layers, the lowest
    if not (name := texture.relative_filename or texture.filename) and not texture.content:
        return None
    u, v = (
        "clamp" if w == ufbx.WrapMode.CLAMP else "repeat" for w in (texture.wrap_u, texture.wrap_v)
    )
    return TextureData(
        name,
        _shared(texture.content) or None,
        channels,
        is_color=channels == "rgb",
        uv_set=texture.uv_set,
        uv_matrix=_matrix(texture.texture_to_uv)[:2, (0, 1, 3)],
        wrap=(u, v),
        **options,
    )


@cache
def _shared(content: bytes) -> bytes:
    """The first of several equal images, which is then sent to the parent only once."""
    return content
