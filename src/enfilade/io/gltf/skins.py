"""Reading glTF's skins and morph targets: a node's primitive goes in, and a shape comes out.

All of a file's skins share one skeleton, whose joints need not be in the scene. That skeleton
places a skinned shape, since the specification ignores the place of the node that holds it.
"""

from collections.abc import Callable
from functools import cache
from itertools import count, takewhile

import numpy as np

from enfilade.animation import rigging
from enfilade.animation.clips import Clips, RestPose
from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.io.gltf.animations import rest_pose
from enfilade.io.gltf.document import Document, Json
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.rigged_mesh import Morphs, Skin
from enfilade.scene.skeleton import Skeleton
from enfilade.scene.tracks import Tracks

# For the whole file. Nodes can share a mesh, and targets an accessor, so a small one can ask much.
LIMITS = {
    "vertices that are skinned or morphed": 4_000_000,
    "primitives that are skinned or morphed": 10_000,
    "joint influences": 64_000_000,
    "vertices times morph targets": 200_000_000,
    "morph offsets that are not zero": rigging.MAX_OFFSETS,
    "joints": 100_000,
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
        if not self._shapes:
            self._check_size()
        if (key := (mesh, self._posed_by(index))) not in self._shapes:
            (used, faces), total = np.unique(mesh.faces, return_inverse=True), len(mesh.vertices)
            mesh = mesh if len(used) == total else mesh.reindexed(used, faces)
            morphs = self._morphs(index, primitive.get("targets", []), mesh, used, total)
            is_skinned = self.is_skinned(node, primitive)
            skin = self._skin(node["skin"], primitive, used, read) if is_skinned else None
            self._shapes[key] = rigging.rigged(mesh, morphs, skin)
        return self._shapes[key]

    def _posed_by(self, index: int) -> tuple[object, ...]:
        """Nodes that agree in this pose a mesh alike, and so are instances of one shape."""
        node, is_keyed = self.document.json["nodes"][index], self._clips.keys_of(index, "weights")
        return node["mesh"], node.get("skin"), index if is_keyed else tuple(node.get("weights", ()))

    def _check_size(self) -> None:
        """From what the JSON promises, before any of it is read."""
        with self.document.reading("nodes"):
            numbered = enumerate(self.document.json["nodes"])
            distinct = {self._posed_by(index): node for index, node in numbered if "mesh" in node}
        for node in distinct.values():
            with self.document.entry("meshes", node["mesh"]) as mesh:
                for primitive in (each for each in mesh["primitives"] if self.deforms(node, each)):
                    accessors = primitive["attributes"].get("POSITION"), primitive.get("indices")
                    counts = [self._count(each) for each in accessors if each is not None]
                    self._spend("vertices that are skinned or morphed", min(counts, default=0))
                    self._spend("primitives that are skinned or morphed", 1)

    def _count(self, index: int) -> int:
        with self.document.entry("accessors", index) as accessor:
            return max(int(accessor["count"]), 0)

    def _spend(self, what: str, amount: int) -> None:
        self._spent[what] += amount
        if self._spent[what] > LIMITS[what]:
            raise ValueError(f"a model can have {LIMITS[what]:,} {what}")

    # Morph targets.

    def _morphs(
        self, index: int, targets: list[Json], mesh: Mesh, used: Array, total: int
    ) -> Morphs | None:
        """`mesh` has the `used` ones of the primitive's `total` of vertices."""
        if not targets:
            return None
        weights, is_weighted = self._weights(index)
        numbers = np.flatnonzero(is_weighted[: len(targets)]).tolist()
        given = {name for number in numbers for name in targets[number]}
        if given - set(_MORPHED):
            self.document.source.lack("morph targets change only positions, normals and tangents")
        # A flat mesh has no normals to offset.
        present = _MORPHED[: 1 + (mesh.normals is not None) + (mesh.tangents is not None)]
        last = max((n for n, name in enumerate(present) if name in given), default=0)
        names = present[: last + 1]
        # A sparse accessor is spread over all the vertices, though only some may be used.
        self._spend("vertices times morph targets", len(numbers) * max(len(used), total // 8))

        def offsets(number: int) -> Array:
            found = np.zeros((len(used), len(names), 3), np.float32)
            for part, name in enumerate(names):
                if (accessor := targets[number].get(name)) is not None:
                    if (own := self._count(accessor)) != total:
                        problem = f"morph target {number} has {own} of {name}"
                        raise ValueError(f"it has {total} positions, but {problem}")
                    rows = None if len(used) == total else used
                    found[:, part] = self.document.accessor(accessor, 3, 4, rows=rows)[:, :3]
            return found

        morphs = rigging.morphs_of(weights, ((number, offsets(number)) for number in numbers))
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

    @property
    def model_from_skin(self) -> Array:
        return self._skeleton[0].model_from_skin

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
        parents: dict[int, int] = {}
        inverse_binds, joints_of_skin = [], {}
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
