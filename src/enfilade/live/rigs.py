"""Skeletal animation and morphs on the GPU: three compute passes for all a scene's rigged meshes.

The first samples every track, the second works out each joint's matrix, and the third morphs and
skins every vertex. Their tables are packed here, once. So the host's work for a frame is the same
for any number of joints, targets, clips and characters.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import TypeVar

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.geometry.items import RenderMesh
from enfilade.gpu.descriptors import Buffer, Command, Copy, Dispatch, Resource, Slice, View
from enfilade.gpu.shaders import constants, shader, wgsl
from enfilade.live.animation import AnimatedTable
from enfilade.maths.table import Table
from enfilade.scene.rigged_mesh import RiggedMesh
from enfilade.scene.skeleton import NO_PARENT, Skeleton
from enfilade.scene.tracks import Tracks
from enfilade.shading.geometry import PackedMeshes
from enfilade.shading.inputs import Inputs
from enfilade.shading.rows import WIDTH, height_for, rows_texture, texture_of

T = TypeVar("T")
_ROWS_PER_JOINT = 3


def rig_passes(
    rigged: Mapping[RenderMesh, RiggedMesh], meshes: PackedMeshes, vertices: Slice, inputs: Inputs
) -> Iterator[Command]:
    all_tracks = {tracks: len(tracks) for each in rigged.values() for tracks in each.tracks}
    skins = (each.skin for each in rigged.values() if each.skin)
    skeletons = {skin.skeleton: len(skin.skeleton.joints) for skin in skins}
    first_tracks, first_joints = _end_to_end(all_tracks), _end_to_end(skeletons)

    clocks = Table.of(maths.vec4(tracks.clip, tracks.time, 0, 0) for tracks in all_tracks)
    playback = AnimatedTable(clocks, inputs)
    yield from playback.dispatches()

    track_values, track_rows = _buffer_and_texture(sum(all_tracks.values()))
    yield _sample_tracks(list(all_tracks), playback=playback.buffer, track_values=track_values)
    if any(each.morphs for each in rigged.values()):
        yield Copy(track_values, track_rows.texture, track_values.size // (16 * WIDTH))

    joint_matrices, joint_rows = _buffer_and_texture(_ROWS_PER_JOINT * sum(skeletons.values()))
    if skeletons:
        bound = {"track_values": track_values, "joint_matrices": joint_matrices}
        yield _pose_joints(skeletons, first_tracks, **bound)
        yield Copy(joint_matrices, joint_rows.texture, joint_matrices.size // (16 * WIDTH))

    yield _move_vertices(
        rigged, meshes, first_tracks, first_joints,
        track_rows=track_rows, joint_rows=joint_rows, vertices=vertices,
    )  # fmt: skip


def _sample_tracks(all_tracks: list[Tracks], **bound: Resource) -> Dispatch:
    jobs, spans, keys = [], [], []
    first_span = first_key = 0
    for number, tracks in enumerate(all_tracks):
        clips = len(tracks.durations)
        jobs.append(_words(number, first_span + clips * np.arange(len(tracks)), clips))
        shifts = (first_key, 0, first_key + len(tracks.times), 0)
        spans.append((tracks.spans.swapaxes(0, 1) + shifts).reshape(-1, 4).astype(np.uint32))
        keys += [_floats(tracks.times), tracks.values]
        first_span, first_key = first_span + len(spans[-1]), shifts[2] + len(tracks.values)
    return _dispatch(
        "tracks", sum(map(len, jobs)), "", {"jobs": jobs, "spans": spans, "keys": keys}, bound
    )


def _pose_joints(
    skeletons: Iterable[Skeleton], first_tracks: Mapping[Tracks, int], **bound: Resource
) -> Dispatch:
    nodes, joints = [], []
    first_node = 0
    for each in skeletons:
        parents = np.where(each.parents == NO_PARENT, NO_PARENT, each.parents + first_node)
        tracks = first_tracks[each.tracks] + 3 * np.arange(len(parents))
        nodes.append(_with_matrices(_words(parents, tracks), each.fixed))
        joints.append(_with_matrices(_words(each.joints + first_node), each.inverse_binds))
        first_node += len(parents)
    return _dispatch(
        "skeleton", sum(map(len, joints)), "", {"nodes": nodes, "joints": joints}, bound
    )


def _move_vertices(
    rigged: Mapping[RenderMesh, RiggedMesh],
    meshes: PackedMeshes,
    first_tracks: Mapping[Tracks, int],
    first_joints: Mapping[Skeleton, int],
    **bound: Resource,
) -> Dispatch:
    """Each vertex has a run of influences and a run of offsets, as in a sparse matrix's row."""
    rows_per_offset = max(
        (m.morphs.offsets.shape[1] for m in rigged.values() if m.morphs), default=1
    )
    at_rest, influences, offsets = (
        [],
        [np.zeros((0, 4), np.float32)],
        [np.zeros((0, 4), np.float32)],
    )
    first_influence = first_offset = 0
    for shared, each in rigged.items():
        rest, count = each.rest, len(each.rest.vertices)
        joint_counts = target_counts = np.zeros(count, int)
        if skin := each.skin:
            is_used = skin.weights > 0
            joint_counts = is_used.sum(axis=1)
            joints = skin.joints[is_used] + first_joints[skin.skeleton]
            influences.append(_floats(joints, skin.weights[is_used]))
        if morphs := each.morphs:
            target_counts = np.bincount(morphs.vertices, minlength=count)
            rows = np.zeros((len(morphs.targets), rows_per_offset, 4), np.float32)
            rows[:, : morphs.offsets.shape[1], :3] = morphs.offsets
            rows[:, 0, 3] = morphs.targets + 4 * first_tracks[morphs.weights]
            offsets.append(rows)

        ends = first_influence + np.cumsum(joint_counts), first_offset + np.cumsum(target_counts)
        first_influence, first_offset = ends[0][-1], ends[1][-1]
        rows = np.zeros((count, 5, 4), np.float32)
        rows.view(np.uint32)[:, 0] = _words(
            ends[0] - joint_counts, ends[0], ends[1] - target_counts, ends[1]
        )
        rows[:, 1] = (*shared.frame.origin, 1 / shared.frame.unit)
        rows[:, 2] = _floats(*rest.vertices.T, meshes.first_vertices[shared] + np.arange(count))
        rows[:, 3, :3] = 0 if rest.normals is None else rest.normals
        rows[:, 4] = 0 if rest.tangents is None else rest.tangents
        at_rest.append(rows)
    switches = meshes.layout_code() + constants(
        ROWS_PER_OFFSET=rows_per_offset, HAS_MORPHS=len(offsets) > 1
    )
    tables = {"at_rest": at_rest, "influences": influences, "offsets": offsets}
    return _dispatch("rigged_mesh", sum(map(len, at_rest)), switches, tables, bound)


def _dispatch(
    name: str,
    threads: int,
    switches: str,
    tables: dict[str, list[Array]],
    bound: dict[str, Resource],
) -> Dispatch:
    """Each table is some arrays of vec4 rows, end to end."""
    code = shader(wgsl("shading/common", f"live/{name}"), constants(THREADS=threads), switches)
    joined = {
        key: np.concatenate([a.reshape(-1, 4) for a in parts]) for key, parts in tables.items()
    }
    return Dispatch.of(
        code, threads, **{key: texture_of(rows) for key, rows in joined.items()}, **bound
    )


def _end_to_end(sizes: Mapping[T, int]) -> dict[T, int]:
    """Where each of some things starts."""
    return dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))


def _buffer_and_texture(rows: int) -> tuple[Buffer, View]:
    """A pass writes the one, and the vertices read the other, which is quicker."""
    return Buffer("STORAGE|COPY_SRC", 16 * WIDTH * height_for(rows)), rows_texture(rows)


def _columns(columns: tuple[Array | int, ...]) -> Array:
    return np.stack(np.broadcast_arrays(*columns, *[0] * (4 - len(columns))), axis=-1)


def _floats(*columns: Array | int) -> Array:
    return _columns(columns).astype(np.float32)


def _words(*columns: Array | int) -> Array:
    return _columns(columns).astype(np.uint32)


def _with_matrices(words: Array, matrices: Array) -> Array:
    """(n, 5, 4): each row of words, and then a matrix's columns."""
    columns = matrices.swapaxes(1, 2).astype(np.float32, order="C").view(np.uint32)
    return np.concatenate([words[:, None], columns], axis=1)
