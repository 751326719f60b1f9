"""How a `Series` reaches the GPU: commands that write its frame to a buffer or a texture.

Python runs those by calling the series. A page has no Python, and is given a recording of what they
write: see `web/recordings.py`.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from enfilade.arrays import Array
from enfilade.geometry.items import RenderCopies, RenderMesh, RenderPrimitives
from enfilade.gpu.descriptors import Buffer, Slice, Texture, View
from enfilade.live.program import Playback
from enfilade.maths.tape import Values
from enfilade.scene.data import Data
from enfilade.scene.series_meshes import SeriesDeformer
from enfilade.scene.texture import Lookup
from enfilade.shading.geometry import PackedMeshes
from enfilade.shading.images import first_level
from enfilade.shading.rows import rows_texture, texture_of


def table_of(source: RenderPrimitives | RenderCopies) -> tuple[View, Playback | None]:
    """A texture with their rows, and the command that keeps it up to date if they change."""
    if not source.data.series:
        return texture_of(source.rows_at({})), None
    table = rows_texture(source.count * source.rows_each)

    def rows_at(values: Values) -> Array:
        return source.rows_at(values).reshape(source.count, -1)

    return table, Playback(table.texture, source.data, rows_at)


def mesh_playbacks(meshes: PackedMeshes, vertices: Buffer, indices: Buffer) -> Iterator[Playback]:
    """For each mesh that is made of a series: one for its vertices, and one for its faces."""

    def vertices_at(shared: RenderMesh, values: Values) -> Array:
        rows = meshes.deform(shared, values)
        return rows.reshape(len(rows), -1)

    def faces_at(shared: RenderMesh, deformer: SeriesDeformer, values: Values) -> Array:
        return (deformer.faces_at(values) + meshes.first_vertices[shared]).astype(np.uint32)

    stride = 16 * meshes.rows_per_vertex
    for shared, span in meshes.spans.items():
        if isinstance(deformer := shared.deformer, SeriesDeformer):
            first, count = meshes.first_vertices[shared], len(shared.mesh.vertices)
            data = deformer.shape.data
            own_vertices = Slice(vertices, stride * first, stride * count)
            yield Playback(own_vertices, data, partial(vertices_at, shared))
            own_faces = Slice(indices, 12 * span.start, 12 * len(span))
            yield Playback(own_faces, data, partial(faces_at, shared, deformer))


def image_playback(lookup: Lookup) -> tuple[View, Playback]:
    """An 8-bit texture, and the command that writes a moving picture's frame to it."""
    height, width, _ = lookup.pixels.shape
    format = "rgba8unorm-srgb" if lookup.color else "rgba8unorm"
    texture = Texture(format, "TEXTURE_BINDING|COPY_DST", (width, height, 1))

    def texels_at(values: Values) -> Array:
        texels = first_level(Lookup(lookup.texture.at(values), lookup.color))
        return np.ascontiguousarray(texels).view(np.uint32).reshape(-1, 1)

    return View(texture), Playback(texture, Data((lookup.texture.series,)), texels_at)
