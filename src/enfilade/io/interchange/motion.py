"""What moves in a reader's plain data: nodes' matrices, skins and morphs, under the chosen clip.

The work is done by `animation.clips` and `animation.rigging`, as it is for glTF. Here the data are
put into their forms. All of a model's skins share one skeleton.
"""

from functools import cache

import numpy as np

from enfilade.animation import rigging
from enfilade.animation.clips import Clip, Clips, Keys, RestPose
from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.io.interchange.description import MAX_KEYS, ClipData, MeshData, ModelData, pose_keys
from enfilade.io.source import Choice
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.model import number_of
from enfilade.scene.rigged_mesh import Skin
from enfilade.scene.skeleton import Skeleton

_MAX_RIGGED_VERTICES = 4_000_000  # counting each use, since each is posed apart
_MAX_INFLUENCES = 8  # joints that move one vertex; weaker ones are dropped


class Motion:
    def __init__(self, data: ModelData, parents: dict[int, int], wanted: Choice) -> None:
        """`parents` has one for each node of the scene but the root."""
        self._data, self.parents = data, parents
        self.names = tuple(clip.name for clip in data.clips)
        if isinstance(wanted, Expr):
            self._clips = Clips(list(map(_clip, data.clips)), wanted)
        elif wanted is None or not (self.names or wanted):
            self._clips = Clips([])
        else:
            self._clips = Clips([_clip(data.clips[number_of(wanted, self.names, "animation")])])
        self.duration = self._clips.duration
        self._influences, self._rigged_vertices = cache(_influences), 0

    def matrix(self, node: int) -> Array | Expr:
        """From a node's space to its parent's."""
        rest = self._rest_pose(node)
        return self._clips.matrix(node, rest) if self._clips.moves(node) else rest.matrix

    def model_from_node(self, node: int) -> Expr:
        own = self.matrix(node)
        own = own if isinstance(own, Expr) else matrices.matrix(own)
        return matrices.compose(self.model_from_node(self.parents[node]), own) if node else own

    def _rest_pose(self, node: int) -> RestPose:
        matrix = np.vstack([self._data.nodes[node].matrix[:3], (0, 0, 0, 1)])
        if not np.isfinite(matrix).all():
            raise ValueError("its matrix is not finite")
        if not self._clips.moves(node):
            return RestPose(matrix=matrix)
        parts = pose_keys(np.zeros(1), matrix[None])
        return RestPose(**{path: keys.values[0] for path, keys in parts.items()})

    def shape(self, node: int, given: MeshData, mesh: Mesh, vertices: Array) -> Shape:
        """The part of a mesh that has these `vertices`. A skin puts it in a space of its own."""
        morphs = skin = None
        self._rigged_vertices += len(vertices) if given.morphs or given.skin else 0
        if self._rigged_vertices > _MAX_RIGGED_VERTICES:
            raise ValueError(f"a model can have {_MAX_RIGGED_VERTICES:,} vertices that bend")
        if given.morphs:
            weights = self._clips.tracks([(node, "weights", [m.weight for m in given.morphs])])
            offsets = (morph.offsets[vertices, None] for morph in given.morphs)
            morphs = rigging.morphs_of(weights, enumerate(offsets))
        if given.skin:
            skin = self._skin(node, given, vertices)
        return rigging.rigged(mesh, morphs, skin) if morphs or skin else mesh

    @property
    def model_from_skin(self) -> Array:
        return self._skeleton[0].model_from_skin

    def _skin(self, node: int, given: MeshData, vertices: Array) -> Skin:
        skeleton, joints_of = self._skeleton
        joints, weights = self._influences(given)
        return rigging.skin_of(
            skeleton, joints_of[node, given], joints[vertices], weights[vertices]
        )

    @cached_property
    def _skeleton(self) -> tuple[Skeleton, dict[tuple[int, MeshData], range]]:
        """With which of its joints are each skin's. The first of those is the skin's own node."""
        joints: list[int] = []
        inverse_binds, joints_of = [], {}
        for node in self.parents:
            for mesh in (use.mesh for use in self._data.nodes[node].objects):
                if mesh.skin:
                    joints_of[node, mesh] = range(
                        len(joints), len(joints) + 1 + len(mesh.skin.joints)
                    )
                    joints += [node, *mesh.skin.joints]
                    inverse_binds += [np.eye(4), *mesh.skin.joint_from_mesh]
        binds = np.array(inverse_binds)
        return rigging.skeleton_of(
            self._clips, self.parents, self._rest_pose, joints, binds
        ), joints_of


def _clip(clip: ClipData) -> Clip:
    channels = {
        (n, path): keys for n, paths in clip.channels.items() for path, keys in paths.items()
    }
    if sum(len(keys.times) for keys in channels.values()) > MAX_KEYS:
        raise ValueError(f"an animation can have {MAX_KEYS:,} keys")
    return {target: Keys.of(target[1], "LINEAR", *keys) for target, keys in channels.items()}


def _influences(mesh: MeshData) -> tuple[Array, Array]:
    """Each vertex's strongest joints and their weights. Joint 0 is the mesh's own node."""
    assert mesh.skin
    count, (_, _, vertex, joint, weight) = len(mesh.positions.values), mesh.skin
    order = np.lexsort([-weight, vertex])
    order = order[(vertex[order] >= 0) & (vertex[order] < count) & (weight[order] > 0)]
    rank = np.arange(len(order)) - np.searchsorted(vertex[order], vertex[order])
    order, rank = order[rank < _MAX_INFLUENCES], rank[rank < _MAX_INFLUENCES]
    joints, weights = np.zeros((2, count, rank.max(initial=0) + 1))
    joints[vertex[order], rank], weights[vertex[order], rank] = joint[order] + 1, weight[order]
    return joints.astype(int), weights
