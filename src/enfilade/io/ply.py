"""Reading Stanford PLY: its tables of vertices and faces go in, and a mesh comes out.

`ply_tables` parses the container. Here the properties get their meanings, under the several names
that exporters use for normals, uvs and colours.
"""

from dataclasses import replace

import numpy as np

from enfilade.arrays import Array, finite_rows
from enfilade.io.corners import Corners
from enfilade.io.ply_tables import Element, read_tables
from enfilade.io.source import CLAY, PAINTED, Source
from enfilade.maths.colors import linear_from_srgb
from enfilade.scene.nodes import Group, Object
from enfilade.scene.polygons import triangulate

_UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")


def read_ply(source: Source) -> Group:
    elements, texture_name = read_tables(source)
    vertex, face = (elements.get(name, Element(name, 0)) for name in ("vertex", "face"))
    corners = _corners(source, vertex, face)
    if texture_name and source.wants_materials and (texture := source.texture(texture_name)):
        mesh = replace(corners, colors=None).mesh()
        return Group(Object(mesh, replace(PAINTED, color=texture)))
    return Group(Object(corners.mesh(), CLAY if corners.colors is None else PAINTED))


def _corners(source: Source, vertex: Element, face: Element) -> Corners:
    name = next((name for name in ("vertex_indices", "vertex_index") if name in face.counts), "")
    if not name or not face.rows:
        raise source.error("header", "there are no faces; a cloud of points cannot be drawn.")
    vertices = vertex.columns("x y z")
    if vertices is None:
        raise source.error("header", "the vertices have no x, y and z.")
    indices, counts = face.values[name], face.counts[name]
    face_of = np.repeat(np.arange(face.rows, dtype=np.int32), counts)
    if counts.min() < 3:
        raise source.error(f"face {counts.argmin()}", "a face needs three or more corners.")
    if not (known := (indices >= 0) & (indices < len(vertices))).all():
        problem = f"there is no vertex {indices[known.argmin()]:.0f}; the file has {len(vertices)}."
        raise source.error(f"face {face_of[known.argmin()]}", problem)
    indices = indices.astype(np.int32)
    if not (finite := finite_rows(vertices)[indices]).all():
        raise source.error(f"vertex {indices[finite.argmin()]}", "its position is not finite.")

    triangles, _ = triangulate(vertices[indices], counts)
    normals, uvs = vertex.columns("nx ny nz"), vertex.columns(*_UV_NAMES)
    corners = Corners.by_vertex(vertices, indices[triangles], normals, uvs, _colors(vertex))
    corners = corners.with_all_normals()
    if np.array_equal(face.counts.get("texcoord", ()), 2 * counts):
        corners = replace(corners, uvs=face.values["texcoord"].reshape(-1, 2), uv_of=triangles)
    if corners.colors is None and (by_face := _colors(face)) is not None:
        corners = replace(
            corners, vertices=vertices[indices], vertex_of=triangles, colors=by_face[face_of]
        )
    return corners


def _colors(element: Element) -> Array | None:
    written = element.columns("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
    if written is None:
        return None
    code = next(p.code for p in element.properties if p.name in ("red", "diffuse_red", "r"))
    if code == "H":  # 16 bits
        full = 65535
    elif code not in "fd" or written.max() > 2:  # whole numbers, or floats that hold levels
        full = 255
    else:
        full = 1
    return linear_from_srgb(np.nan_to_num(written / full).clip(0, 1))
