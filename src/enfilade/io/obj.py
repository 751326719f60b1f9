"""Reading Wavefront OBJ: lists of positions, uvs and normals, and polygons that index them.

The text is parsed into flat arrays, the polygons are triangulated, and missing normals are made by
smoothing groups. A group comes out, with one object for each pair of a name and a material,
and more for its lines and points. A file that has only vertices is a cloud of points.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from enfilade.arrays import Array, finite_rows
from enfilade.io import clouds
from enfilade.io.corners import NONE, Corners
from enfilade.io.mtl import Library, statements
from enfilade.io.source import CLAY, PAINTED, Source
from enfilade.maths.colors import linear_from_srgb
from enfilade.scene.mesh import MAX_TRIANGLES
from enfilade.scene.nodes import Group, Object
from enfilade.scene.normals import NO_GROUP
from enfilade.scene.polygons import triangulate

_EXPECTED = {
    "v": "three numbers",
    "vn": "three numbers",
    "vt": "one to three numbers",
    "f": "three or more corners, each written as v, v/vt, v//vn or v/vt/vn",
    "l": "the numbers of two or more vertices",
    "p": "the numbers of one or more vertices",
}
_NOT_DRAWN = {"curv": "curves", "surf": "free-form surfaces"}
_MICROSOFTS_NAN = re.compile(r"1\.#|nan\(")  # as in 1.#QNAN and -nan(ind)
_LISTS = ("vertex", "uv", "normal")
_NOT_GIVEN = (np.nan,) * 3


class _Lists:
    """What the file lists, in compact arrays: a million Python floats would take ten times more."""

    def __init__(self) -> None:
        self.vertices, self.colors, self.uvs, self.normals = (array("d") for _ in range(4))
        self.vertex_lines = array("i")
        self.corners = array("i")  # v, vt and vn as written; 0 where there is none
        # Corner count, part, smoothing group, line, and the lengths of the three lists.
        self.faces = array("i")
        self.groups = {"off": 0, "0": 0}  # the number of each smoothing group, by its name
        self.parts: dict[tuple[str, str], int] = {}  # by object and material name
        self.libraries: list[str] = []
        # By keyword, name and material: for each point or end of a segment, its vertex and line.
        self.loose: dict[tuple[str, str, str], array[int]] = defaultdict(lambda: array("i"))


def read_obj(source: Source) -> Group:
    lists = _parse(source)
    paths = library_paths(source, lists.libraries) if source.wants_materials else []
    library = Library(source, paths)
    loose = list(_points_and_lines(source, lists, library))
    if not lists.faces:
        return Group(loose)
    corners, part_of, group_of = _triangles(source, lists)
    parts = lists.parts
    del lists  # to free its memory before the normals are made
    corners = corners.with_all_normals(group_of if group_of.max() > NO_GROUP else None)

    default = CLAY if corners.colors is None else PAINTED
    order = np.argsort(part_of, kind="stable")
    by_part = np.split(order, np.cumsum(np.bincount(part_of))[:-1])
    objects = []
    for (name, material), triangles in zip(parts, by_part, strict=True):
        mesh = corners.mesh(triangles)
        objects.append(Object(mesh, library.material(material) or default, name=name))
    return Group(objects, loose)


def _points_and_lines(source: Source, lists: _Lists, library: Library) -> Iterator[Object]:
    if lists.faces and not lists.loose:
        return
    vertices = np.frombuffer(lists.vertices).reshape(-1, 3)
    colors = _colors(np.frombuffer(lists.colors).reshape(-1, 3))
    listed: dict[tuple[str, str, str], Array] = {
        key: np.frombuffer(rows, np.int32).reshape(-1, 2).T for key, rows in lists.loose.items()
    }
    listed = listed or {("p", "", ""): np.arange(len(vertices))[None].repeat(2, axis=0)}
    for (keyword, name, material), (used, lines) in listed.items():
        if (wrong := (used < 0) | (used >= len(vertices))).any():
            problem = f"it uses a vertex that is not there; the file lists {len(vertices)}."
            raise source.error(f"line {lines[wrong.argmax()]}", problem)
        make, used = (
            (clouds.points, used) if keyword == "p" else (clouds.segments, used.reshape(-1, 2))
        )
        shape = make(source, vertices[used], None if colors is None else colors[used])
        yield Object(shape, library.material(material) or clouds.matte(shape), name=name)


def _parse(source: Source) -> _Lists:
    lists = _Lists()
    name = material = ""
    group = NO_GROUP
    for line, words, text in statements(source.path):
        keyword, count = words[0].lower(), len(words) - 1
        try:
            if keyword == "f" and count >= 3:
                for word in words[1:]:
                    vertex, uv, normal = (word + "//").split("/", 3)[:3]
                    lists.corners.extend((int(vertex), int(uv or 0), int(normal or 0)))
                part = lists.parts.setdefault((name, material), len(lists.parts))
                listed = len(lists.vertex_lines), len(lists.uvs) // 2, len(lists.normals) // 3
                lists.faces.extend((count, part, group, line, *listed))
            elif keyword == "v" and count >= 3:
                lists.vertices.extend(map(float, words[1:4]))
                lists.colors.extend(map(float, words[4:7]) if count >= 6 else _NOT_GIVEN)
                lists.vertex_lines.append(line)
            elif keyword == "vn" and _MICROSOFTS_NAN.search(text):
                lists.normals.extend(_NOT_GIVEN)
            elif keyword == "vn" and count >= 3:
                lists.normals.extend(map(float, words[1:4]))
            elif keyword == "vt" and count >= 1:
                lists.uvs.extend((float(words[1]), float(words[2]) if count > 1 else 0.0))
            elif (keyword == "p" and count >= 1) or (keyword == "l" and count >= 2):
                written = (int(word.partition("/")[0]) for word in words[1:])
                used = [n + len(lists.vertex_lines) if n < 0 else n - 1 for n in written]
                for index in used if keyword == "p" else chain(*pairwise(used)):
                    lists.loose[keyword, name, material].extend((index, line))
            elif keyword == "l" and count == 1:  # which draws nothing
                int(words[1].partition("/")[0])
            elif keyword in _EXPECTED:
                raise ValueError
            elif keyword in ("o", "g"):
                name = " ".join(words[1:])
            elif keyword == "s" and count >= 1:
                group = lists.groups.setdefault(words[1].lower(), len(lists.groups))
            elif keyword in _NOT_DRAWN:
                source.lack(f"its {_NOT_DRAWN[keyword]} are not drawn")
            elif keyword == "usemtl":
                material = " ".join(text.split())
            elif keyword == "mtllib":
                lists.libraries.append(text)
        except (ValueError, OverflowError):
            problem = f"{keyword!r} needs {_EXPECTED[keyword]}, got {' '.join(words[1:])[:60]!r}."
            raise source.error(f"line {line}", problem) from None
        if len(lists.corners) > 9 * MAX_TRIANGLES:  # three corners of three indices each
            raise source.error(f"line {line}", f"a model can have {MAX_TRIANGLES:,} triangles.")
    if not (lists.faces or lists.vertices):
        raise source.error("", "there are no vertices ('v' lines) in it, so nothing to draw.")
    return lists


def _triangles(source: Source, lists: _Lists) -> tuple[Corners, Array, Array]:
    """Resolve the indices and cut the polygons up. Also returns each triangle's part and group."""
    vertices = np.frombuffer(lists.vertices).reshape(-1, 3)
    uvs = np.frombuffer(lists.uvs).reshape(-1, 2)
    normals = np.frombuffer(lists.normals).reshape(-1, 3)
    faces = np.frombuffer(lists.faces, np.int32).reshape(-1, 7)
    written = np.frombuffer(lists.corners, np.int32).reshape(-1, 3)
    (counts, parts, groups, lines), listed = faces[:, :4].T, faces[:, 4:]

    # Indices count from 1; negative ones count back from the last that was listed before the face.
    index = np.where(written < 0, np.repeat(listed, counts, axis=0) + written, written - 1)
    totals = np.array([len(vertices), len(uvs), len(normals)])
    # Some exporters write v/vt/vn although they list no uvs or no normals.
    absent = ((written == 0) | (totals == 0)) & (False, True, True)
    wrong = ~absent & ((index < 0) | (index >= totals))
    if wrong.any():
        corner, kind = np.argwhere(wrong)[0]
        raise source.error(
            f"line {np.repeat(lines, counts)[corner]}",
            f"there is no {_LISTS[kind]} {written[corner, kind]}; the file lists {totals[kind]}.",
        )
    index[absent] = NONE
    broken = ~finite_rows(vertices)[index[:, 0]]
    if broken.any():
        line = lists.vertex_lines[index[broken.argmax(), 0]]
        raise source.error(f"line {line}", "this vertex is not finite.")

    triangles, polygon = triangulate(vertices[index[:, 0]], counts)
    vertex_of, uv_of, normal_of = (index[:, kind][triangles] for kind in range(3))
    colors = _colors(np.frombuffer(lists.colors).reshape(-1, 3))
    corners = Corners(vertices, vertex_of, normals, normal_of, uvs, uv_of, colors)
    return corners, parts[polygon], groups[polygon]


def _colors(written: Array) -> Array | None:
    """Scanners and sculpting tools write sRGB after the position, from 0 to 1 or to 255."""
    given = np.isfinite(written)
    if not given.any():
        return None
    full = 255 if written[given].max() > 2 else 1
    return linear_from_srgb(np.where(given, written / full, 1).clip(0, 1))


def library_paths(source: Source, lines: list[str]) -> Iterator[Path]:
    for line in dict.fromkeys(lines):
        # One line may list several files, and a file's name may hold spaces.
        for name in re.split(r"(?i)(?<=\.mtl)\"?\s+", line):
            if name.startswith("#") or not name:
                break
            if path := source.companion(name.strip('"')):
                yield path
            else:
                source.lack(f"material file {name!r} was not found")
