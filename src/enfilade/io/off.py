"""Reading OFF, Geomview's Object File Format: lines of vertices and polygons go in, a mesh out.

Letters before the "OFF" of the header say what follows each vertex's position: N a normal, C a
colour, and ST a uv. A polygon is its count, that many indices, and perhaps a colour. With a count
of 1 or 2 it is a point or a line, and a file with no polygons is a cloud of points.
"""

import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from enfilade.arrays import Array, finite_rows
from enfilade.io import clouds
from enfilade.io.corners import Corners
from enfilade.io.mtl import statements
from enfilade.io.source import CLAY, PAINTED, TERRACOTTA, Source
from enfilade.maths.colors import linear_from_srgb
from enfilade.scene.mesh import MAX_TRIANGLES
from enfilade.scene.nodes import Group, Object
from enfilade.scene.polygons import triangulate
from enfilade.scene.primitives import Primitives

# ModelNet's files have no line break between the header and the first count.
_HEADER = re.compile(r"(?i)((?:ST|C|N)*)OFF(\d*)")
_NO_COLOR = (np.nan,) * 4
_Lines = Iterator[tuple[int, list[str], str]]


def read_off(source: Source) -> Group:
    lines = statements(source.path)
    letters, vertex_count, face_count = _header(source, lines)
    vertices, normals, colors, uvs = _vertices(source, lines, letters, vertex_count)
    loose: dict[int, list[list[int]]] = {1: [], 2: []}
    indices, counts, by_face = _faces(source, lines, vertex_count, face_count, loose)

    def part(make: Callable[..., Primitives], used: Array) -> Object:
        shape = make(source, vertices[used], None if colors is None else colors[used])
        return Object(shape, clouds.matte(shape))

    dots = np.ravel(loose[1]) if face_count else np.arange(vertex_count)
    kinds = (clouds.points, dots), (clouds.segments, np.array(loose[2]))
    parts = [part(make, used) for make, used in kinds if len(used)]
    if not len(counts):
        return Group(parts)

    triangles, _ = triangulate(vertices[indices], counts)
    corners = Corners.by_vertex(vertices, indices[triangles], normals, uvs, colors)
    corners = corners.with_all_normals()
    if colors is None and by_face is not None:
        colors = by_face.repeat(counts, axis=0)
        corners = replace(corners, vertices=vertices[indices], vertex_of=triangles, colors=colors)
        corners = corners.welded()
    return Group(Object(corners.mesh(), CLAY if colors is None else PAINTED), parts)


def _header(source: Source, lines: _Lines) -> tuple[str, int, int]:
    """Its letters, and the numbers of vertices and faces."""
    line, words, _ = next(lines, (1, [""], ""))
    letters = ""
    if header := _HEADER.fullmatch(words[0]):  # it may be left out
        letters, words = header[1].upper(), [*header[2].split(), *words[1:]]
        if not words:
            line, words, _ = next(lines, (line, [], ""))
    if len(words) not in (2, 3) or not all(re.fullmatch("[0-9]{1,18}", word) for word in words):
        problem = "OFF in 3D, as text, begins with 'OFF' and the numbers of vertices and faces"
        raise source.error(f"line {line}", f"{problem}, got {' '.join(words)[:60]!r}.")
    vertices, faces = int(words[0]), int(words[1])
    if not vertices:
        raise source.error(f"line {line}", "there are no vertices, so nothing to draw.")
    if faces > MAX_TRIANGLES or vertices > 3 * MAX_TRIANGLES:
        raise source.error(f"line {line}", f"a model can have {MAX_TRIANGLES:,} triangles.")
    return letters, vertices, faces


def _next(source: Source, lines: _Lines, count: int, things: str) -> _Lines:
    for number in range(count):
        if (line := next(lines, None)) is None:
            problem = f"the file ends after {number:,} {things}, but its header promises {count:,}."
            raise source.error("", problem)
        yield line


def _vertices(
    source: Source, lines: _Lines, letters: str, count: int
) -> tuple[Array, Array | None, Array | None, Array | None]:
    """Positions, normals, colours and uvs."""
    front, back = 6 if "N" in letters else 3, 2 if "ST" in letters else 0
    numbers, colors, line_of = array("d"), array("d"), array("i")
    for line, words, _ in _next(source, lines, count, "vertices"):
        try:
            if len(words) < front + back:
                raise ValueError
            end = len(words) - back
            numbers.extend(map(float, words[:front] + words[end:]))
            if "C" in letters:
                colors.extend(_color(words[front:end]))
        except ValueError:
            problem = f"a vertex needs {front + back} numbers, got {' '.join(words)[:60]!r}."
            raise source.error(f"line {line}", problem) from None
        line_of.append(line)
    rows = np.frombuffer(numbers).reshape(-1, front + back)
    if not (finite := finite_rows(rows[:, :3])).all():
        raise source.error(f"line {line_of[finite.argmin()]}", "this vertex is not finite.")
    normals, uvs = rows[:, 3:6] if front > 3 else None, rows[:, front:] if back else None
    return rows[:, :3], normals, _linear(colors), uvs


def _faces(
    source: Source, lines: _Lines, vertex_count: int, count: int, loose: dict[int, list[list[int]]]
) -> tuple[Array, Array, Array | None]:
    """Polygons' corners, their counts, and their colours. Those of one or two go in `loose`."""
    indices, counts, colors = array("i"), array("i"), array("d")
    for line, words, _ in _next(source, lines, count, "faces"):
        try:
            size = int(words[0])
            if not 0 <= size < len(words):
                raise ValueError
            corners, color = list(map(int, words[1 : size + 1])), _color(words[size + 1 :])
        except ValueError:
            problem = f"a face needs a count and that many indices, got {' '.join(words)[:60]!r}."
            raise source.error(f"line {line}", problem) from None
        if not size:
            continue
        if min(corners) < 0 or max(corners) >= vertex_count:
            wrong = min(corners) if min(corners) < 0 else max(corners)
            problem = f"there is no vertex {wrong}; they are numbered from 0 to {vertex_count - 1}."
            raise source.error(f"line {line}", problem)
        if size in loose:
            loose[size].append(corners)
            continue
        indices.extend(corners)
        counts.append(size)
        colors.extend(color)
    return np.asarray(indices), np.asarray(counts), _linear(colors)


def _color(words: list[str]) -> tuple[float, ...]:
    """Three or four numbers. One alone is an index into a palette that the file does not have."""
    return (*map(float, words), np.nan)[:4] if len(words) >= 3 else _NO_COLOR


def _linear(written: "array[float]") -> Array | None:
    """Colours are sRGB, from 0 to 1 or to 255, and so is alpha."""
    rows = np.frombuffer(written).reshape(-1, 4)
    if not (given := finite_rows(rows[:, :3])).any():
        return None
    rgb, alpha = rows[:, :3], np.nan_to_num(rows[:, 3:], nan=255)
    rgb = linear_from_srgb((rgb / (255 if rgb[given].max() > 1 else 1)).clip(0, 1))
    rgb = np.where(given[:, None], rgb, TERRACOTTA)
    most = np.nan_to_num(rows[:, 3]).max()
    if most <= 0:  # no model is meant to be invisible
        return rgb
    return np.hstack([rgb, (alpha / (255 if most > 1 else 1)).clip(0, 1)])
