"""Reading Stanford PLY: its tables go in, and a mesh, lines or a cloud of points come out.

`ply_tables` parses the container. Here the properties get their meanings, under the several names
that exporters use for normals, uvs and colours.
"""

import re
from dataclasses import replace

import numpy as np

from enfilade.arrays import Array, finite_rows
from enfilade.io import clouds
from enfilade.io.corners import Corners
from enfilade.io.ply_tables import Element, read_tables
from enfilade.io.source import CLAY, PAINTED, Source
from enfilade.io.splats import read_splats
from enfilade.maths.colors import linear_from_srgb
from enfilade.scene.nodes import Group, Object
from enfilade.scene.polygons import triangulate

_INDEX_NAMES = ("vertex_indices", "vertex_index")
_UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")


def read_ply(source: Source) -> Group:
    elements, comments = read_tables(source)
    vertex, face, edge = (elements.get(n, Element(n, 0)) for n in ("vertex", "face", "edge"))
    if "packed_position" in vertex.values:
        raise source.error("header", "these splats are compressed. Save them as a plain PLY file.")
    if (vertices := vertex.columns("x y z")) is None:
        problem = "the vertices have no x, y and z." if vertex.rows else "there are no vertices."
        raise source.error("header", problem)
    pairs = _pairs(source, edge, len(vertices))
    lines = [_lines(source, vertex, vertices, edge, pairs)] if len(pairs) else []
    if face.rows:
        corners = _corners(source, vertex, vertices, face)
        name = _commented(comments, r"TextureFile\s+(.+)")
        if name and source.wants_materials and (texture := source.texture(name)):
            mesh = replace(corners, colors=None).mesh()
            return Group(Object(mesh, replace(PAINTED, color=texture)), lines)
        return Group(Object(corners.mesh(), CLAY if corners.colors is None else PAINTED), lines)
    if "tristrips" in elements:
        source.lack("its triangle strips are shown as their corners")
    up = _commented(comments, r"Vertical Axis:\s*([yz])").lower()
    if splats := read_splats(source, vertex, up or None):
        return splats

    # Without faces, each vertex that is on no edge is a point.
    is_loose, colors = np.ones(len(vertices), bool), _colors(vertex)
    is_loose[pairs] = False
    if not is_loose.any():
        return Group(lines)
    cloud = clouds.points(source, vertices[is_loose], None if colors is None else colors[is_loose])
    return Group(Object(cloud, clouds.matte(cloud)), lines)


def _commented(comments: list[str], pattern: str) -> str:
    found = (re.fullmatch(pattern, comment, re.IGNORECASE) for comment in reversed(comments))
    return next((match[1] for match in found if match), "")


def _pairs(source: Source, edge: Element, vertex_count: int) -> Array:
    """(n, 2): the vertices at the ends of each edge. Some files list those of a polyline."""
    listed = next((name for name in _INDEX_NAMES if name in edge.counts), "")
    if listed and edge.counts[listed].all():
        pairs = clouds.pairs_along(edge.values[listed], edge.counts[listed])
    elif (found := edge.columns("vertex1 vertex2", "v1 v2", "source target")) is not None:
        pairs = found
    else:
        if edge.rows:
            source.lack("its edges have no vertex1 and vertex2, and are not drawn")
        return np.zeros((0, 2), int)
    if not (known := (pairs >= 0) & (pairs < vertex_count)).all():
        problem = f"there is no vertex {pairs[~known][0]:.0f}; the file has {vertex_count}."
        raise source.error(f"edge {known.all(axis=1).argmin()}", problem)
    return pairs.astype(int)


def _lines(source: Source, vertex: Element, vertices: Array, edge: Element, pairs: Array) -> Object:
    colors = _colors(edge) if len(pairs) == edge.rows else None
    if colors is not None:
        colors = colors[:, None].repeat(2, axis=1)
    elif (colors := _colors(vertex)) is not None:
        colors = colors[pairs]
    shape = clouds.segments(source, vertices[pairs], colors)
    return Object(shape, clouds.matte(shape))


def _corners(source: Source, vertex: Element, vertices: Array, face: Element) -> Corners:
    if not (name := next((name for name in _INDEX_NAMES if name in face.counts), "")):
        raise source.error("header", "the faces have no list of vertex_indices.")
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
