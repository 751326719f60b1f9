"""Reading glTF's scene graph: nodes become groups, and mesh primitives become objects.

Nodes that share a mesh share its arrays, and so are drawn as instances. Morph targets and linear
blend skinning are applied once, in the saved pose. Triangle strips and fans become lists.
"""

from functools import cache

import numpy as np

from enfilade.arrays import Array, finite_rows, unit
from enfilade.io.corners import Corners
from enfilade.io.gltf.animations import Clip
from enfilade.io.gltf.document import Document, Json
from enfilade.io.gltf.materials import read_material
from enfilade.io.source import CLAY, PAINTED, Source
from enfilade.scene.materials import Material
from enfilade.scene.mesh import MAX_TRIANGLES
from enfilade.scene.model import Model
from enfilade.scene.nodes import DEEPEST_NESTING, Group, Object

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_gltf(source: Source) -> Model:
    document = Document(source)
    group = _Reader(document).scene()
    if not group.count:
        raise source.error("", "its scene has no triangles, so nothing to draw.")
    with document.reading("animations"):
        animations = [str(entry.get("name", "")) for entry in document.json.get("animations", [])]
    return Model(group.nodes, duration=group.duration, animations=animations, up="y")


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._clip = Clip(document, document.source.animation)
        self._material = cache(lambda index: read_material(document, index))
        self._still_mesh = cache(self._mesh)  # nodes that share a mesh become instances
        self._scene_from_node: dict[int, Array] = {}

    def scene(self) -> Group:
        document, json = self.document, self.document.json
        self._check_size()
        with document.reading("scene"):
            if json.get("scenes"):
                with document.entry("scenes", json.get("scene", 0)) as scene:
                    return self._roots(scene.get("nodes", []))
            nodes = json.get("nodes", [])
            children = {child for node in nodes for child in node.get("children", [])}
            return self._roots([index for index in range(len(nodes)) if index not in children])

    def _check_size(self) -> None:
        """Before any is read: primitives can share accessors, and so a small file can have many."""
        document = self.document
        corners = 0
        with document.reading("meshes"):
            for mesh in document.json.get("meshes", []):
                for primitive in mesh["primitives"]:
                    index = primitive.get("indices", primitive["attributes"].get("POSITION"))
                    with document.entry("accessors", index) as accessor:
                        corners += accessor["count"]
            if corners > 3 * MAX_TRIANGLES:
                raise ValueError(f"a model can have {MAX_TRIANGLES:,} triangles")

    def _roots(self, roots: list[int]) -> Group:
        # A skin needs the places of joints that may come later, so all are placed first.
        for root in roots:
            self._place(root, np.eye(4), 1)
        return Group(map(self._node, roots), duration=self._clip.duration)

    def _place(self, index: int, scene_from_parent: Array, depth: int) -> None:
        with self.document.entry("nodes", index) as node:
            if index in self._scene_from_node:
                raise ValueError("it has two parents, or is its own ancestor")
            if depth > DEEPEST_NESTING - 10:
                raise ValueError(f"nodes can be nested {DEEPEST_NESTING - 10} deep")
            self._scene_from_node[index] = scene_from_parent @ _matrix(node)
            for child in node.get("children", []):
                self._place(child, self._scene_from_node[index], depth + 1)

    def _node(self, index: int) -> Group:
        with self.document.entry("nodes", index) as node:
            objects: list[Object] = []
            if "mesh" in node:
                weights = tuple(node.get("weights", ()))
                if "skin" in node:
                    objects = self._mesh(node["mesh"], weights, self._joints(node["skin"], index))
                else:
                    objects = self._still_mesh(node["mesh"], weights)
            children = [self._node(child) for child in node.get("children", [])]
            matrix = self._clip.matrix(index, node) if self._clip.moves(index) else _matrix(node)
            return Group(objects, children, matrix=matrix, name=str(node.get("name", "")))

    def _joints(self, skin_index: int, node_index: int) -> Array:
        """The joint matrices, (joints, 4, 4), which take a vertex to the skinned node's space."""
        with self.document.entry("skins", skin_index) as skin:
            if any(map(self._clip.moves, skin["joints"])):
                self.document.source.lack("its skin keeps its saved pose, and does not bend")
            joints = np.array([self._scene_from_node[joint] for joint in skin["joints"]])
            if "inverseBindMatrices" in skin:
                columns = self.document.accessor(skin["inverseBindMatrices"], 16)
                joints = joints @ columns[: len(joints)].reshape(-1, 4, 4).transpose(0, 2, 1)
            return np.linalg.inv(self._scene_from_node[node_index]) @ joints

    def _mesh(
        self, index: int, weights: tuple[float, ...], joints: Array | None = None
    ) -> list[Object]:
        objects = []
        with self.document.entry("meshes", index) as mesh:
            weights = weights or mesh.get("weights", ())
            for number, primitive in enumerate(mesh["primitives"]):
                with self.document.reading(f"meshes[{index}].primitives[{number}]"):
                    if primitive.get("mode", _TRIANGLES) < _TRIANGLES:
                        self.document.source.lack("points and lines are not drawn")
                    elif made := self._primitive(primitive, weights, joints):
                        corners, material = made
                        shape = corners.with_all_normals().mesh()
                        objects.append(Object(shape, material, name=str(mesh.get("name", ""))))
        return objects

    def _primitive(
        self, primitive: Json, weights: tuple[float, ...], joints: Array | None
    ) -> tuple[Corners, Material] | None:
        attributes, accessor = primitive["attributes"], self.document.accessor
        positions = accessor(attributes["POSITION"], 3).astype(float)

        def attribute(name: str, *widths: int) -> Array:
            values = accessor(attributes[name], *widths)
            if len(values) != len(positions):
                raise ValueError(f"it has {len(positions)} positions but {len(values)} of {name}")
            return values

        normals = attribute("NORMAL", 3) if "NORMAL" in attributes else None
        # Morph targets are added by their weights.
        for weight, target in zip(weights, primitive.get("targets", []), strict=False):
            if weight and "POSITION" in target:
                positions = positions + weight * accessor(target["POSITION"], 3)
            if weight and "NORMAL" in target and normals is not None:
                normals = normals + weight * accessor(target["NORMAL"], 3)
        # Linear blend skinning: each vertex is moved by a weighted sum of four joints' matrices.
        if joints is not None and "JOINTS_0" in attributes:
            influence = attribute("WEIGHTS_0", 4)
            blend = np.einsum("vj,vjab->vab", influence, joints[attribute("JOINTS_0", 4), :3])
            positions = np.einsum("vab,vb->va", blend[..., :3], positions) + blend[..., 3]
            normals = None if normals is None else np.einsum("vab,vb->va", blend[..., :3], normals)
        if not (finite := finite_rows(positions)).all():
            raise ValueError(f"vertex {finite.argmin()} is not finite")

        colors = attribute("COLOR_0", 3, 4)[:, :3] if "COLOR_0" in attributes else None
        if colors is not None and colors.dtype.kind != "f":  # some omit the `normalized` flag
            colors = colors / np.iinfo(colors.dtype).max
        material: Material = CLAY if colors is None else PAINTED
        uv_set = 0
        if "material" in primitive and self.document.source.wants_materials:
            material, uv_set = self._material(primitive["material"])
        uvs = None
        if (name := f"TEXCOORD_{uv_set}") in attributes:
            uvs = attribute(name, 2) * (1.0, -1.0) + (0, 1)  # glTF's v runs down the image
        faces = self._faces(primitive, len(positions))
        if not len(faces):
            return None
        return Corners.by_vertex(positions, faces, normals, uvs, colors), material

    def _faces(self, primitive: Json, vertex_count: int) -> Array:
        indices = np.arange(vertex_count)
        if "indices" in primitive:
            indices = self.document.accessor(primitive["indices"], 1)[:, 0]
            if indices.dtype.kind != "u" or indices.max() >= vertex_count:
                raise ValueError(f"it uses vertex {indices.max()}, but has {vertex_count}")
        indices = indices.astype(np.int32)
        mode = primitive.get("mode", _TRIANGLES)
        if mode == _TRIANGLES:
            if len(indices) % 3:
                raise ValueError(f"its {len(indices)} corners do not make whole triangles")
            return indices.reshape(-1, 3)
        # Every other triangle of a strip has two corners swapped, so that all wind the same way.
        i = np.arange(len(indices) - 2)
        corners = {_STRIP: [i, i + 1 + i % 2, i + 2 - i % 2], _FAN: [i + 1, i + 2, 0 * i]}[mode]
        return indices[np.stack(corners, axis=1)]


def _matrix(node: Json) -> Array:
    if "matrix" in node:
        matrix = np.array(node["matrix"], float).reshape(4, 4).T
    else:
        # A unit quaternion (v, w) turns by 1 + 2w[v] + 2[v]², where [v] is "cross with v".
        x, y, z, w = unit(np.array(node.get("rotation", (0, 0, 0, 1)), float))
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        matrix = np.eye(4)
        matrix[:3, :3] += 2 * (w * cross + cross @ cross)
        matrix[:3, :3] *= np.array(node.get("scale", 1), float)
        matrix[:3, 3] = node.get("translation", 0)
    matrix[3] = (0, 0, 0, 1)
    return matrix
