"""Skins and morph targets, applied once in the saved pose."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from enfilade.arrays import Array, unit
from enfilade.io.gltf.animations import Clip
from enfilade.io.gltf.document import Document, Json
from enfilade.scene.mesh import Mesh


class Clips(Clip):
    def __init__(self, document: Document, wanted: int | str | None) -> None:
        super().__init__(document, wanted)
        self.names = [str(entry.get("name", "")) for entry in document.json.get("animations", [])]


class Rigs:
    def __init__(self, document: Document, clips: Clips) -> None:
        self.document = document

    def is_skinned(self, node: Json, primitive: Json) -> bool:
        return "skin" in node and "JOINTS_0" in primitive["attributes"]

    def deforms(self, node: Json, primitive: Json) -> bool:
        return self.is_skinned(node, primitive) or "targets" in primitive

    def shape(self, index: int, primitive: Json, mesh: Mesh, read: Callable[..., Array]) -> Mesh:
        document, points = self.document, mesh.vertices
        node = document.json["nodes"][index]
        weights = node.get("weights") or document.json["meshes"][node["mesh"]].get("weights", ())
        for weight, target in zip(weights, primitive.get("targets", []), strict=False):
            if weight and "POSITION" in target:
                points = points + weight * document.accessor(target["POSITION"], 3)
        if self.is_skinned(node, primitive):
            with document.entry("skins", node["skin"]) as skin:
                joints = np.array([self._placed(joint) for joint in skin["joints"]])
                if "inverseBindMatrices" in skin:
                    columns = document.accessor(skin["inverseBindMatrices"], 16)
                    joints = joints @ columns[: len(joints)].reshape(-1, 4, 4).transpose(0, 2, 1)
            blend = np.einsum("vj,vjab->vab", read("WEIGHTS_0", 4), joints[read("JOINTS_0", 4), :3])
            points = np.einsum("vab,vb->va", blend[..., :3], points) + blend[..., 3]
        return replace(mesh, vertices=points)

    def _placed(self, index: int) -> Array:
        nodes = self.document.json["nodes"]
        parents = [n for n, node in enumerate(nodes) if index in node.get("children", [])]
        return (self._placed(parents[0]) if parents else np.eye(4)) @ rest_matrix(nodes[index])


def rest_matrix(node: Json) -> Array:
    if "matrix" in node:
        matrix = np.array(node["matrix"], float).reshape(4, 4).T
    else:
        x, y, z, w = unit(np.array(node.get("rotation", (0, 0, 0, 1)), float))
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        matrix = np.eye(4)
        matrix[:3, :3] += 2 * (w * cross + cross @ cross)
        matrix[:3, :3] *= np.array(node.get("scale", 1), float)
        matrix[:3, 3] = node.get("translation", 0)
    matrix[3] = (0, 0, 0, 1)
    return matrix
