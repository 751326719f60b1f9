"""What slicers add to a 3MF file: filaments' colours, painting, and volumes that are not printed.

PrusaSlicer keeps an object as one mesh, whose *volumes* are ranges of triangles. Bambu Studio and
OrcaSlicer make each volume a component. Both list them in files of settings, which say which
filament each takes, and which are only modifiers. Filaments count from 1, and 0 means "inherited".
"""

import json
import re
from collections.abc import Callable, Iterator
from io import BytesIO
from xml.etree.ElementTree import Element

import numpy as np

from enfilade.arrays import Array
from enfilade.io.interchange.description import Indexed, MaterialData, MeshData, ObjectData
from enfilade.io.interchange.markup import parse_xml
from enfilade.maths.colors import linear_from_srgb

_HEX = r"#(?:[0-9a-fA-F]{8}|[0-9a-fA-F]{6})"
_PRINTED = ("ModelPart", "normal_part")
_CUT_AWAY = ("NegativeVolume", "negative_part")
_MAX_PIECES, _MAX_SPLITS = 4_000_000, 30  # of painted triangles; and of one piece, in a row
_Point = tuple[float, ...]


def hex_color(text: str) -> tuple[float, ...]:
    """Linear red, green and blue, and alpha, from "#RRGGBB" or "#RRGGBBAA"."""
    if not re.fullmatch(_HEX, text := text.strip()):
        raise ValueError(f"{text[:40]!r} is not a colour")
    levels = np.frombuffer(bytes.fromhex(text[1:].ljust(8, "f")), np.uint8) / 255
    return (*linear_from_srgb(levels[:3]).tolist(), float(levels[3]))


class Project:
    """A slicer's settings. For a file that has none, everything is printed in no set colour."""

    def __init__(self, read: Callable[[str], bytes], lacks: list[str]) -> None:
        self._lacks, self._pieces = lacks, 0
        self._objects: dict[str | None, Element] = {}
        self._plastics: list[MaterialData] = []
        try:
            if text := read("Metadata/model_settings.config") or read(
                "Metadata/Slic3r_PE_model.config"
            ):
                self._objects = {e.get("id"): e for e in parse_xml(BytesIO(text)).iter("object")}
            colors = (hex_color(color)[:3] for color in _filament_colors(read)[:256])
            self._plastics = [MaterialData({"color": c, "roughness": 0.45}) for c in colors]
        except (ValueError, TypeError, AttributeError, RecursionError):
            lacks.append("its slicer's settings are damaged, so its filaments' colours are lost")
        self._parts = {
            (key, part.get("id")): part
            for key, e in self._objects.items()
            for part in e.iter("part")
        }

    def filament_of(self, key: str | None) -> int:
        return self._filament(self._objects.get(key)) or 1

    def filament_of_part(self, key: str | None, part: str | None) -> int | None:
        return self._filament(self._parts.get((key, part)))

    def _filament(self, entry: Element | None) -> int | None:
        """None for a volume that is not printed."""
        if entry is None:
            return 0
        settings = {each.get("key"): each.get("value", "") for each in entry.iterfind("metadata")}
        kind = entry.get("subtype") or settings.get("volume_type")
        if kind in _CUT_AWAY:
            self._lacks.append("its negative volumes are not cut out")
        if kind not in (None, *_PRINTED) or settings.get("modifier") == "1":
            return None
        return min(max(int(settings.get("extruder") or 0), 0), len(self._plastics))

    def printed(
        self, mesh: MeshData, key: str | None, filament: int, painting: dict[int, str]
    ) -> ObjectData:
        """A mesh without its modifiers, and with a slot for each filament."""
        (vertices, corners), count = mesh.positions, len(mesh.counts)
        filaments, covered = np.full(count, filament), 0
        for volume in self._objects[key].iterfind("volume") if key in self._objects else ():
            own = self._filament(volume)
            span = slice(int(volume.attrib["firstid"]), int(volume.attrib["lastid"]) + 1)
            if (covered := covered + len(filaments[span])) > count:
                raise ValueError("its volumes overlap")
            filaments[span] = -1 if own is None else own or filament
        faces = corners.reshape(-1, 3)
        if painting and self._plastics:
            vertices, faces, filaments = self._painted(vertices, faces, filaments, painting)
        kept = filaments >= 0
        positions = Indexed(vertices, faces[kept].ravel())
        mesh = MeshData(positions, np.full(kept.sum(), 3), slots=filaments[kept])
        return ObjectData(mesh, (None, *self._plastics))

    def _painted(
        self, vertices: Array, faces: Array, filaments: Array, painting: dict[int, str]
    ) -> tuple[Array, Array, Array]:
        """With each painted triangle replaced by its pieces."""
        corners: list[tuple[_Point, ...]] = []
        added: list[int] = []
        for number, code in painting.items():
            if (under := int(filaments[number])) < 0:
                continue
            self._pieces += len(code)  # each piece takes a digit at least
            if self._pieces > _MAX_PIECES:
                raise ValueError(f"its painting can have {_MAX_PIECES:,} pieces")
            digits = [int(digit, 16) for digit in code]
            for piece, paint in _pieces(tuple(vertices[faces[number]].tolist()), digits, 0):
                corners.append(piece)
                added.append(paint or under)
            filaments[number] = -1
        new = len(vertices) + np.arange(3 * len(added)).reshape(-1, 3)
        vertices = np.concatenate([vertices, np.reshape(corners, (-1, 3))])
        return vertices, np.concatenate([faces, new]), np.append(filaments, added).astype(int)


def _filament_colors(read: Callable[[str], bytes]) -> list[str]:
    if text := read("Metadata/project_settings.config"):
        return json.loads(text).get("filament_colour", [])
    # PrusaSlicer shows an extruder's colour, or its filament's if it has none.
    lines = read("Metadata/Slic3r_PE.config").decode(errors="replace")
    lists = dict(re.findall(r"(?m)^; (extruder|filament)_colour = (.*)", lines))
    extruders, filaments = (lists.get(key, "").split(";") for key in ("extruder", "filament"))
    extruders += [""] * (len(filaments) - len(extruders))
    found = (re.search(_HEX, f"{a} {b}") for a, b in zip(extruders, filaments, strict=False))
    return [color[0] for color in found if color]


def _pieces(
    triangle: tuple[_Point, ...], digits: list[int], depth: int
) -> Iterator[tuple[tuple[_Point, ...], int]]:
    """A painted triangle's pieces, each with its filament, from a tree in hexadecimal digits.

    They are read from the end. A digit's low two bits say how many sides are split in half.
    The high two give the corner from which they are counted; or, if there are none, the filament,
    with 3 meaning that further digits are to be added.
    """
    if not digits or depth > _MAX_SPLITS:
        raise ValueError("a triangle's painting is damaged")
    high, splits = divmod(digits.pop(), 4)
    if not splits:
        filament, goes_on = high, high == 3
        while goes_on and digits:
            filament += digits[-1]
            goes_on = digits.pop() == 15
        yield triangle, filament
        return
    a, b, c = triangle[high % 3 :] + triangle[: high % 3]
    ab, bc, ca = _middle(a, b), _middle(b, c), _middle(c, a)
    children = {
        1: [(a, b, bc), (bc, c, a)],
        2: [(a, ab, ca), (ab, b, ca), (b, c, ca)],
        3: [(a, ab, ca), (ab, b, bc), (bc, c, ca), (ab, bc, ca)],
    }
    for child in reversed(children[splits]):
        yield from _pieces(child, digits, depth + 1)


def _middle(a: _Point, b: _Point) -> _Point:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2
