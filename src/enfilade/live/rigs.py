"""Skeletal animation and morphs on the GPU: three compute passes for all a scene's rigged meshes.

The first samples every track, the second works out each joint's matrix, and the third morphs and
skins every vertex. Their tables are packed here, once. So the host's work for a frame is the same
for any number of joints, targets, clips and characters.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import TypeAlias, TypeVar

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.geometry.items import Frame, RenderMesh
from enfilade.gpu.descriptors import Bindings, Buffer, Command, Copy, Dispatch, Slice, View
from enfilade.gpu.shaders import constants, shader, wgsl
from enfilade.live.animation import AnimatedTable
from enfilade.maths.table import Table
from enfilade.scene.mesh import Mesh
from enfilade.scene.rigged_mesh import RiggedMesh, Skin
from enfilade.scene.skeleton import NO_PARENT, Skeleton
from enfilade.scene.tracks import Tracks
from enfilade.shading.geometry import PackedMeshes
from enfilade.shading.inputs import Inputs
from enfilade.shading.rows import WIDTH, height_for, rows_texture, texture_of

T = TypeVar("T")
# Where each vertex's entries of a table start and end, as for the rows of a sparse matrix.
Runs: TypeAlias = tuple[Array | int, Array | int]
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
    joint_matrices, joint_rows = _buffer_and_texture(_ROWS_PER_JOINT * sum(skeletons.values()))
    bound: Bindings = {"playback": playback.buffer, "vertices": vertices}
    bound |= {"track_values": track_values, "track_rows": track_rows}
    bound |= {"joint_matrices": joint_matrices, "joint_rows": joint_rows}

    def dispatch(name: str, threads: int, tables: Tables, *switches: str) -> Dispatch:
        code = shader(wgsl("shading/common", f"live/{name}"), constants(THREADS=threads), *switches)
        return Dispatch.of(code, threads, **bound, **{n: t.texture() for n, t in tables.items()})

    yield dispatch("tracks", sum(all_tracks.values()), _track_tables(all_tracks))
    if skeletons:
        yield dispatch("skeleton", sum(skeletons.values()), _joint_tables(skeletons, first_tracks))
        yield Copy(joint_matrices, joint_rows.texture, joint_matrices.size // (16 * WIDTH))
    if width := max(each.morphs.offsets.shape[1] if each.morphs else 0 for each in rigged.values()):
        yield Copy(track_values, track_rows.texture, track_values.size // (16 * WIDTH))

    tables = {name: _Rows() for name in ("at_rest", "influences", "offsets")}
    for shared, each in rigged.items():
        influences = _influence_runs(each.skin, first_joints, tables["influences"])
        offsets = _offset_runs(each, first_tracks, width, tables["offsets"])
        numbers = meshes.first_vertices[shared] + np.arange(len(each.rest.vertices))
        tables["at_rest"].add(_at_rest(each.rest, shared.frame, numbers, *influences, *offsets))
    switches = meshes.layout_code(), constants(ROWS_PER_OFFSET=width)
    yield dispatch("rigged_mesh", tables["at_rest"].count, tables, *switches)


class _Rows:
    """A table that is put together from arrays, each of which has some entries of vec4 rows."""

    def __init__(self) -> None:
        self.count, self._arrays = 0, [np.zeros((0, 4), np.uint32)]

    def add(self, entries: Array) -> int:
        """Returns the number of the first."""
        self._arrays.append(entries.view(np.uint32).reshape(-1, 4))
        self.count += len(entries)
        return self.count - len(entries)

    def texture(self) -> View:
        return texture_of(np.concatenate(self._arrays))


Tables: TypeAlias = dict[str, _Rows]  # by their names in the shader


def _track_tables(all_tracks: Iterable[Tracks]) -> Tables:
    jobs, spans, keys = _Rows(), _Rows(), _Rows()
    for number, tracks in enumerate(all_tracks):
        shifts = keys.add(_floats(tracks.times)), 0, keys.add(tracks.values), 0
        first = spans.add((tracks.spans.swapaxes(0, 1).reshape(-1, 4) + shifts).astype(np.uint32))
        clips = len(tracks.durations)
        jobs.add(_words(number, first + clips * np.arange(len(tracks)), clips))
    return {"jobs": jobs, "spans": spans, "keys": keys}


def _joint_tables(skeletons: Iterable[Skeleton], first_tracks: Mapping[Tracks, int]) -> Tables:
    nodes, joints = _Rows(), _Rows()
    for each in skeletons:
        parents = np.where(each.parents == NO_PARENT, NO_PARENT, each.parents + nodes.count)
        tracks = first_tracks[each.tracks] + 3 * np.arange(len(parents))
        first = nodes.add(_with_matrices(_words(parents, tracks), each.fixed))
        joints.add(_with_matrices(_words(each.joints + first), each.inverse_binds))
    return {"nodes": nodes, "joints": joints}


def _influence_runs(skin: Skin | None, first_joints: Mapping[Skeleton, int], table: _Rows) -> Runs:
    if skin is None:
        return 0, 0
    is_used = skin.weights > 0
    joints = skin.joints[is_used] + first_joints[skin.skeleton]
    return _runs(table.add(_floats(joints, skin.weights[is_used])), is_used.sum(axis=1))


def _offset_runs(
    mesh: RiggedMesh, first_tracks: Mapping[Tracks, int], width: int, table: _Rows
) -> Runs:
    if (morphs := mesh.morphs) is None:
        return 0, 0
    rows = np.zeros((len(morphs.targets), width, 4), np.float32)
    rows[:, : morphs.offsets.shape[1], :3] = morphs.offsets
    rows[:, 0, 3] = morphs.targets + 4 * first_tracks[morphs.weights]
    return _runs(table.add(rows), np.bincount(morphs.vertices, minlength=len(mesh.rest.vertices)))


def _runs(first: int, counts: Array) -> Runs:
    ends = first + np.cumsum(counts)
    return ends - counts, ends


def _at_rest(rest: Mesh, frame: Frame, numbers: Array, *runs: Array | int) -> Array:
    rows = np.zeros((len(numbers), 5, 4), np.float32)
    rows.view(np.uint32)[:, 0] = _words(*runs)
    rows[:, 1] = (*frame.origin, 1 / frame.unit)
    rows[:, 2] = _floats(*rest.vertices.T, numbers)
    rows[:, 3, :3] = 0 if rest.normals is None else rest.normals
    rows[:, 4] = 0 if rest.tangents is None else rest.tangents
    return rows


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
