"""Reading STL, binary or as text: a triangle soup goes in, and indexed meshes come out.

STL repeats each vertex for every triangle that uses it, so equal ones are welded. Its facet normals
are ignored, and smooth ones are made from the corners.
"""

import re
from array import array

import numpy as np

from enfilade.arrays import Array, finite_rows
from enfilade.io.corners import Corners
from enfilade.io.source import CLAY, PAINTED, TERRACOTTA, Source, open_text
from enfilade.maths.colors import linear_from_srgb
from enfilade.scene.mesh import MAX_TRIANGLES
from enfilade.scene.nodes import Group, Object

_HEADER_BYTES = 84  # 80 of anything, "solid" included, then the number of triangles
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read_stl(source: Source) -> Group:
    with source.path.open("rb") as file:
        start = file.read(_HEADER_BYTES + _FACET.itemsize)
    # Below 16 million triangles the count's last byte is zero, which no text holds.
    colors = None
    if b"\0" in start:
        facets = _binary(source, start)
        with np.errstate(invalid="ignore"):
            solids = [("", facets["corners"].reshape(-1, 3).astype(float))]
        colors = _colors(start[:80], facets["attribute"])
    else:
        solids = _text(source)
    objects = []
    for name, vertices in solids:
        if not (finite := finite_rows(vertices)).all():
            raise source.error(f"triangle {finite.argmin() // 3 + 1}", "a corner is not finite.")
        if len(vertices):
            faces = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
            corners = Corners.by_vertex(vertices, faces, colors=colors).with_all_normals()
            material = CLAY if colors is None else PAINTED
            objects.append(Object(corners.welded().mesh(), material, name=name))
    if not objects:
        raise source.error("", "there are no triangles in it, so nothing to draw.")
    return Group(objects)


def _binary(source: Source, start: bytes) -> Array:
    promised = int.from_bytes(start[80:_HEADER_BYTES], "little")
    present = max(source.path.stat().st_size - _HEADER_BYTES, 0) // _FACET.itemsize
    if promised > present:
        raise source.error(
            f"triangle {present + 1:,}",
            f"the file ends here, but its header promises {promised:,} triangles. "
            "It is cut short, or neither binary STL nor UTF-8 text.",
        )
    if promised > MAX_TRIANGLES:
        raise source.error("header", f"a model can have {MAX_TRIANGLES:,} triangles.")
    return np.fromfile(source.path, _FACET, promised, offset=_HEADER_BYTES)


def _colors(header: bytes, attributes: Array) -> Array | None:
    """A colour for each corner, if the attribute bytes of the facets hold three times five bits.

    Materialise Magics has red in the lowest, and sets the top bit to mean the colour that follows
    "COLOR=" in the header. VisCAM and SolidView have blue lowest, and set it to mean their own.
    """
    overall = re.search(rb"COLOR=(...)", header, re.S)
    has_own = (attributes >> 15).astype(bool) != bool(overall)
    if not (overall or has_own.any()):
        return None
    own = (attributes[:, None] >> np.array((0, 5, 10) if overall else (10, 5, 0)) & 31) / 31
    default = linear_from_srgb(np.frombuffer(overall[1], np.uint8) / 255) if overall else TERRACOTTA
    if overall and not attributes.any():  # it kept the header, and wrote no colours
        has_own[:] = False
    return np.where(has_own[:, None], linear_from_srgb(own), default).repeat(3, axis=0)


def _text(source: Source) -> list[tuple[str, Array]]:
    solids: list[tuple[str, array[float]]] = []
    corners = 0  # of the facet being read
    keyword, line = "endsolid", 0
    with open_text(source.path) as file:
        for line, text in enumerate(file, start=1):
            if not (words := text.split()):
                continue
            keyword = words[0].lower()
            if keyword != "vertex" and corners not in (0, 3):
                raise source.error(f"line {line}", f"a facet needs 3 vertices, got {corners}.")
            if keyword == "solid":
                solids.append((" ".join(words[1:]), array("d")))
                corners = 0
            elif not solids:
                raise source.error(f"line {line}", "an STL file in text begins with 'solid'.")
            elif keyword == "vertex":
                try:
                    x, y, z = map(float, words[1:])
                except ValueError:
                    problem = f"a vertex needs three numbers, got {text.strip()[:60]!r}."
                    raise source.error(f"line {line}", problem) from None
                solids[-1][1].extend((x, y, z))
                corners += 1
            else:
                corners = 0
    if keyword not in ("endsolid", "end"):
        raise source.error(f"line {line}", "the file ends without 'endsolid'; it is cut short.")
    return [(name, np.frombuffer(numbers).reshape(-1, 3)) for name, numbers in solids]
