"""Rigging: from the plain arrays of a model file to skeletons, skins, morphs and rigged meshes.

Any format's reader can call these. They check what they are given, and keep only what can move a
vertex: the joints' ancestors, the influences that have weight, and the offsets that are not zero.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from enfilade.animation.clips import PATHS, Clips, RestPose
from enfilade.arrays import Array, finite_rows
from enfilade.errors import SceneError
from enfilade.scene.mesh import Mesh, Shape
from enfilade.scene.rigged_mesh import Morphs, RiggedMesh, Skin
from enfilade.scene.skeleton import DEEPEST_SKELETON, NO_PARENT, Skeleton
from enfilade.scene.tracks import Tracks

MAX_OFFSETS = 8_000_000  # that are not zero, in all of a mesh's morph targets
_FARTHEST = 1e18


def skeleton_of(
    clips: Clips,
    parents: Mapping[int, int],
    rest_pose: Callable[[int], RestPose],
    joints: Sequence[int],
    inverse_binds: Array,
) -> Skeleton:
    """`joints` are nodes, and may repeat. A node that is not among `parents` is a root."""
    depths: dict[int | None, int] = {None: 0}
    for joint in joints:
        node: int | None = joint
        line: dict[int, None] = {}
        while node is not None and node not in depths:
            if node in line:
                raise SceneError(f"its joints form a cycle: node {node} is its own ancestor")
            line[node], node = None, parents.get(node)
        depths |= {each: depths[node] + n for n, each in enumerate(reversed(line), start=1)}
    if max(depths.values()) > DEEPEST_SKELETON:
        raise SceneError(f"joints can be nested {DEEPEST_SKELETON:,} deep")

    nodes = [node for node in depths if node is not None]  # parents come first
    numbers = {node: number for number, node in enumerate(nodes)}
    above = np.array([numbers[parents[node]] if node in parents else NO_PARENT for node in nodes])
    poses, joint_nodes = list(map(rest_pose, nodes)), np.array([numbers[n] for n in joints])
    affine = np.array(inverse_binds, float)
    affine[:, 3] = (0, 0, 0, 1)
    if not all(np.abs(part).max() < 1e30 for part in chain(*poses, [affine])):
        raise SceneError("a joint's place, or its inverse bind matrix, is not finite")
    model_from_skin = _rebase(poses, above, list(map(clips.moves, nodes)), joint_nodes, affine)

    wanted = [
        (node, path, value)
        for node, pose in zip(nodes, poses, strict=True)
        for path, value in zip(PATHS, pose[:3], strict=True)
    ]
    tracks, fixed = clips.tracks(wanted), np.array([pose.matrix for pose in poses])
    return Skeleton(tracks, above, fixed, joint_nodes, affine, model_from_skin)


@np.errstate(all="ignore")  # what overflows is refused, once the mesh has been posed
def _rebase(
    poses: list[RestPose], parents: Array, moves: list[bool], joints: Array, inverse_binds: Array
) -> Array:
    """Express a tree in the space of its skins, in place. Gives the matrix back to the model's.

    That space has the origin and the unit that the joints, at rest, give to the vertices. So 32-bit
    numbers stay exact enough far from the model's origin, and a solid's thickness keeps its unit.
    """
    at_rest = np.array([pose.product() for pose in poses])
    is_still = ~np.array(moves)
    for node in np.flatnonzero(parents != NO_PARENT).tolist():
        at_rest[node] = at_rest[parents[node]] @ at_rest[node]
        is_still[node] &= is_still[parents[node]]
    skinning = at_rest[joints] @ inverse_binds
    scale = np.median(np.cbrt(np.abs(np.linalg.det(skinning[:, :3, :3]))))
    model_from_skin = np.diag([scale if 1e-12 < scale < 1e12 else 1] * 3 + [1.0])
    model_from_skin[:3, 3] = np.nan_to_num(np.median(skinning[:, :3, 3], axis=0)).clip(-1e18, 1e18)
    skin_from_model = np.linalg.inv(model_from_skin)

    # The top of the tree that no clip moves is multiplied out here, in 64 bits.
    for node, (pose, parent) in enumerate(zip(poses, parents.tolist(), strict=True)):
        if parent == NO_PARENT or is_still[parent]:
            outer = skin_from_model @ (np.eye(4) if parent == NO_PARENT else at_rest[parent])
            own = pose if moves[node] else RestPose(matrix=pose.product())
            poses[node], parents[node] = own._replace(matrix=outer @ own.matrix), NO_PARENT
    return model_from_skin


def skin_of(skeleton: Skeleton, own: range, joints: Array, weights: Array) -> Skin:
    """Both are (vertices, influences). `joints` count among the skeleton's `own` joints.

    Weights are scaled to add up to 1. A vertex that has none follows its first joint.
    """
    weights = weights.astype(float)
    if not (finite := finite_rows(weights)).all():
        raise SceneError(f"the weights of vertex {finite.argmin()} are not finite")
    weights = weights.clip(0)
    weights[~weights.any(axis=1), 0] = 1
    joints = np.where(weights > 0, joints, 0)  # exporters leave anything where there is no weight
    if (is_wrong := ~((joints >= 0) & (joints < len(own)))).any():
        vertex, joint = is_wrong.any(axis=1).argmax(), joints[is_wrong][0]
        raise SceneError(f"vertex {vertex} uses joint {joint}, but its skin has {len(own)}")
    strongest = np.argsort(-weights, axis=1, kind="stable")[:, : (weights > 0).sum(axis=1).max()]
    joints, weights = (np.take_along_axis(each, strongest, axis=1) for each in (joints, weights))
    weights /= weights.sum(axis=1, keepdims=True)
    return Skin(skeleton, joints.astype(np.int32) + own.start, weights.astype(np.float32))


def morphs_of(weights: Tracks, targets: Iterable[tuple[int, Array]]) -> Morphs | None:
    """Each target is its weight's number, and offsets as in `Morphs`, but for every vertex."""
    found, count = [], 0
    for number, offsets in targets:
        (vertices,) = np.nonzero(offsets.reshape(len(offsets), -1).any(axis=1))
        found.append(
            (vertices, np.full(len(vertices), number), offsets[vertices].astype(np.float32))
        )
        if not (np.abs(found[-1][2]) < 1e30).all():
            raise SceneError(f"morph target {number} has an offset that is not finite")
        if (count := count + len(vertices)) > MAX_OFFSETS:
            raise SceneError(f"its morph targets can move {MAX_OFFSETS:,} vertices in all")
    if not count:
        return None
    vertices, numbers, offsets = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(vertices, kind="stable")
    return Morphs(
        weights, vertices[order].astype(np.int32), numbers[order].astype(np.int32), offsets[order]
    )


def rigged(mesh: Mesh, morphs: Morphs | None, skin: Skin | None) -> Shape:
    """A mesh that moves; or a plain one in its pose, if the clips leave that as it is."""
    if skin:
        # Joints that mirror would turn its faces inside out, so those are wound the other way.
        joints, strongest = np.unique(skin.joints[:, 0], return_inverse=True)
        matrices = skin.skeleton.matrices_over_time[::8, joints, :, :3].astype(float)
        mirrors = np.sign(np.linalg.det(matrices)).sum(axis=0) < 0
        if (is_mirrored := mirrors[strongest[mesh.faces]].sum(axis=1) > 1).any():
            mesh = replace(
                mesh, faces=np.where(is_mirrored[:, None], mesh.faces[:, ::-1], mesh.faces)
            )
    elif not morphs:
        return mesh
    shape = RiggedMesh(mesh, morphs, skin)
    if all(tracks.is_still for tracks in shape.tracks):
        return shape.mesh
    if not (np.abs(shape.swept_box) < _FARTHEST).all():
        raise SceneError(f"its animation takes it more than {_FARTHEST:.0e} m from the origin")
    return shape
