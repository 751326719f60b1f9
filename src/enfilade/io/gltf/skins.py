"""Reading glTF's skins and morph targets: a node's primitive goes in, and a shape comes out.

All of a file's skins share one skeleton, whose joints need not be in the scene. A skinned shape is
in the model's space, since the specification ignores the place of the node that holds it.
"""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import count, takewhile

import numpy as np

from enfilade.animation import rigging
from enfilade.animation.clips import Clips, RestPose
from enfilade.arrays import Array
from enfilade.io.gltf.animations import rest_pose
from enfilade.io.gltf.document import Document, Json
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.rigged_mesh import Morphs, Skin
from enfilade.scene.skeleton import Skeleton
from enfilade.scene.tracks import Tracks

# For the whole file. Nodes can share a mesh, and targets an accessor, so a small one can ask much.
LIMITS = {
    "vertices that are skinned or morphed": 8_000_000,
    "joint influences": 64_000_000,
    "vertices times morph targets": 200_000_000,
    "morph offsets that are not zero": rigging.MAX_OFFSETS,
    "joints": 200_000,
}
MAX_TARGETS = 16_384  # of one mesh
MAX_INFLUENCE_SETS = 256  # of four joints each
_MORPHED = ("POSITION", "NORMAL", "TANGENT")


class Rigs:
    def __init__(self, document: Document, clips: Clips) -> None:
        self.document, self._clips = document, clips
        self._spent = dict.fromkeys(LIMITS, 0)
        self._weights = cache(self._read_weights)
        self._shapes: dict[object, Shape] = {}

    def is_skinned(self, node: Json, primitive: Json) -> bool:
        return "skin" in node and "JOINTS_0" in primitive["attributes"]

    def deforms(self, node: Json, primitive: Json) -> bool:
        return self.is_skinned(node, primitive) or bool(primitive.get("targets"))

    def shape(self, index: int, primitive: Json, mesh: Mesh, read: Callable[..., Array]) -> Shape:
        """`mesh` has all the primitive's vertices, in order. `read` gives its other attributes."""
        node = self.document.json["nodes"][index]
        skin = node["skin"] if self.is_skinned(node, primitive) else None
        is_keyed = bool(self._clips.keys_of(index, "weights"))
        key = (mesh, skin, index if is_keyed else tuple(node.get("weights", ())))
        if key not in self._shapes:  # nodes that pose a mesh alike are instances of it
            used, faces = np.unique(mesh.faces, return_inverse=True)
            mesh = mesh if len(used) == len(mesh.vertices) else mesh.reindexed(used, faces)
            self._spend("vertices that are skinned or morphed", len(used))
            morphs = self._morphs(index, primitive.get("targets", []), mesh, used, read)
            bound = None if skin is None else self._skin(skin, primitive, used, read)
            self._shapes[key] = rigging.rigged(mesh, morphs, bound)
        return self._shapes[key]

    def _spend(self, what: str, amount: int) -> None:
        self._spent[what] += amount
        if self._spent[what] > LIMITS[what]:
            raise ValueError(f"a model can have {LIMITS[what]:,} {what}")

    # Morph targets.

    def _morphs(
        self, index: int, targets: list[Json], mesh: Mesh, used: Array, read: Callable[..., Array]
    ) -> Morphs | None:
        if not targets:
            return None
        weights, is_weighted = self._weights(index)
        numbers = np.flatnonzero(is_weighted[: len(targets)]).tolist()
        given = {name for number in numbers for name in targets[number]}
        if given - set(_MORPHED):
            self.document.source.lack("morph targets change only positions, normals and tangents")
        # A flat mesh has no normals to offset.
        present = _MORPHED[: 1 + (mesh.normals is not None) + (mesh.tangents is not None)]
        names = present[
            : 1 + max((n for n, name in enumerate(present) if name in given), default=0)
        ]
        vertex_count = len(read("POSITION", 3))
        self._spend("vertices times morph targets", vertex_count * len(numbers))

        def offsets() -> Iterator[tuple[int, Array]]:
            for number in numbers:
                found = np.zeros((vertex_count, len(names), 3), np.float32)
                for part, name in enumerate(names):
                    if name in targets[number]:
                        rows = self.document.accessor(targets[number][name], 3, 4)[:, :3]
                        if len(rows) != vertex_count:
                            raise ValueError(
                                f"it has {vertex_count} positions, but morph target {number} "
                                f"has {len(rows)} of {name}"
                            )
                        found[:, part] = rows
                yield number, found if len(used) == vertex_count else found[used]

        morphs = rigging.morphs_of(weights, offsets())
        self._spend("morph offsets that are not zero", len(morphs.targets) if morphs else 0)
        return morphs

    def _read_weights(self, index: int) -> tuple[Tracks, Array]:
        """A node's morph weights, and whether each is ever other than zero."""
        node = self.document.json["nodes"][index]
        mesh = self.document.json["meshes"][node["mesh"]]
        width = max(len(primitive.get("targets", [])) for primitive in mesh["primitives"])
        if width > MAX_TARGETS:
            raise ValueError(f"a mesh can have {MAX_TARGETS:,} morph targets")
        rest = np.array(
            [*node.get("weights", mesh.get("weights", ())), *[0] * width][:width], float
        )
        if not (np.abs(rest) < 1e30).all():
            raise ValueError("its morph weights are not finite")
        is_weighted = rest != 0
        for keys in self._clips.keys_of(index, "weights"):
            if (keyed := keys.values.shape[1]) != width:
                raise ValueError(f"it has {width} morph targets, but a clip has {keyed} weights")
            is_weighted |= keys.values.any(axis=0)
        return self._clips.tracks([(index, "weights", rest)]), is_weighted

    # Skins.

    def _skin(self, index: int, primitive: Json, used: Array, read: Callable[..., Array]) -> Skin:
        sets = list(takewhile(lambda n: f"JOINTS_{n}" in primitive["attributes"], count()))
        if len(sets) > MAX_INFLUENCE_SETS:
            raise ValueError(f"a vertex can have {4 * MAX_INFLUENCE_SETS:,} joints")
        self._spend("joint influences", 4 * len(sets) * len(used))
        joints, weights = (
            np.hstack([read(f"{name}_{n}", 4, rows=used) for n in sets])
            for name in ("JOINTS", "WEIGHTS")
        )
        skeleton, joints_of_skin = self._skeleton
        return rigging.skin_of(skeleton, joints_of_skin[index], joints, weights)

    @cached_property
    def _skeleton(self) -> tuple[Skeleton, dict[int, range]]:
        """With which of its joints are each skin's."""
        document, nodes = self.document, self.document.json["nodes"]
        joints: list[int] = []
        inverse_binds, joints_of_skin, parents = [], {}, {}
        for index in range(len(nodes)):
            with document.entry("nodes", index) as node:
                parents |= dict.fromkeys(node.get("children", []), index)
                if "skin" in node and node["skin"] not in joints_of_skin:
                    own, matrices = self._read_skin(node["skin"])
                    joints_of_skin[node["skin"]] = range(len(joints), len(joints) + len(own))
                    joints += own
                    inverse_binds.append(matrices)
        with document.reading("skins"):
            binds = np.concatenate(inverse_binds)
            whole = rigging.skeleton_of(self._clips, parents, self._rest_pose, joints, binds)
        return whole, joints_of_skin

    def _read_skin(self, index: int) -> tuple[list[int], Array]:
        with self.document.entry("skins", index) as skin:
            joints = list(skin["joints"])
            self._spend("joints", len(joints))
            for joint in joints:
                with self.document.entry("nodes", joint):
                    pass  # it must be there
            if "inverseBindMatrices" not in skin:
                return joints, np.tile(np.eye(4), (len(joints), 1, 1))
            columns = self.document.accessor(skin["inverseBindMatrices"], 16)
            if len(columns) < len(joints):
                raise ValueError(f"it has {len(joints)} joints but {len(columns)} bind matrices")
            return joints, columns[: len(joints)].reshape(-1, 4, 4).swapaxes(1, 2)

    def _rest_pose(self, index: int) -> RestPose:
        with self.document.entry("nodes", index) as node:
            return rest_pose(node, self._clips.moves(index))
