"""Reading 3MF, the 3D Manufacturing Format: a zip archive of XML goes in, and plain data come out.

A *build* places *objects*, each a mesh or a list of *components*, which are other objects and may
lie in other parts of the archive. A triangle's corners take their colours or uvs from a *property
group*. The format's own library has no build for ARM Linux, so the XML is parsed by Expat.
"""

from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

import numpy as np

from enfilade.arrays import Array
from enfilade.io.interchange.archives import opened_archive
from enfilade.io.interchange.description import (
    Indexed,
    MaterialData,
    MeshData,
    ModelData,
    NodeData,
    ObjectData,
    TextureData,
    by_value,
    upright_in_metres,
)
from enfilade.io.interchange.markup import Handler, parse_xml
from enfilade.io.interchange.slicers import Project, hex_color
from enfilade.io.source import TERRACOTTA, Source, folded
from enfilade.scene.mesh import MAX_TRIANGLES

_METRES = {"micron": 1e-6, "millimeter": 1e-3, "centimeter": 0.01, "meter": 1}
_METRES |= {"inch": 0.0254, "foot": 0.3048}
_WRAPS = {"wrap": "repeat", "mirror": "mirror", "clamp": "clamp", "none": "clamp"}
_NOT_READ = {
    "beamlattice": "beam lattices",
    "booleanshape": "Boolean shapes",
    "displacementmesh": "displaced meshes",
    "levelset": "level sets",
}
_NONE = -1
_MAX_MIXED = 256  # materials that a composite can choose from


def describe(source: Source) -> ModelData:
    with opened_archive(source) as archive:
        return _Reader(archive).model()


class _Geometry:
    """One mesh, gathered in compact arrays while it is parsed."""

    def __init__(self) -> None:
        self.vertices, self.faces = array("d"), array("i")
        self.properties = array("i")  # a triangle, its group, and an entry for each corner
        self.painting: dict[int, str] = {}


class _Part:
    """One model file in the archive."""

    def __init__(self, reader: "_Reader", name: str) -> None:
        meshes: list[_Geometry] = []

        def vertex(given: dict[str, str]) -> None:
            meshes[-1].vertices.extend((float(given["x"]), float(given["y"]), float(given["z"])))

        def triangle(given: dict[str, str]) -> None:
            mesh = meshes[-1]
            number = len(mesh.faces) // 3
            mesh.faces.extend((int(given["v1"]), int(given["v2"]), int(given["v3"])))
            if number >= MAX_TRIANGLES:
                raise ValueError(f"a model can have {MAX_TRIANGLES:,} triangles")
            if first := given.get("p1"):
                entries = (
                    given.get("pid", _NONE),
                    first,
                    *(given.get(p, first) for p in ("p2", "p3")),
                )
                mesh.properties.extend((number, *map(int, entries)))
            if code := given.get("paint_color") or given.get("slic3rpe:mmu_segmentation"):
                mesh.painting[number] = code

        def begin(_: dict[str, str]) -> None:
            meshes.append(_Geometry())

        self.root = reader.xml(name, {"vertex": vertex, "triangle": triangle, "vertices": begin})
        self.resources = {each.get("id"): each for each in self.root.iterfind("resources/*")}
        holders = (each for each in self.root.iter() if each.tag in ("mesh", "displacementmesh"))
        self.meshes = dict(zip(holders, meshes, strict=False))

    def resource(self, key: object) -> Element:
        if str(key) not in self.resources:
            raise ValueError(f"it refers to resource {key}, which is not there")
        return self.resources[str(key)]


class _Reader:
    def __init__(self, archive: ZipFile) -> None:
        self._archive, self._data = archive, ModelData(up="z")
        self._names = {_part_key(name): name for name in archive.namelist()}
        self._part = cache(lambda name: _Part(self, name))
        self._textured, self._table = cache(self._textured_material), cache(self._read_table)
        self._bytes, self._triangle_count = cache(self._read_bytes), 0
        self._nodes: dict[tuple[Element, int], int] = {}
        self._unread: list[tuple[int, str, Element, int]] = []

    def xml(self, name: str, handlers: dict[str, Handler]) -> Element:
        if name not in self._names:
            raise ValueError(f"{name!r} is not in the archive")
        try:
            with self._archive.open(self._names[name]) as file:
                return parse_xml(file, handlers)
        except ValueError as error:
            raise ValueError(f"in {self._names[name]}, {error}") from None

    def _read_bytes(self, name: str) -> bytes:
        member = self._names.get(_part_key(name))
        return self._archive.read(member) if member else b""

    def model(self) -> ModelData:
        data, main = self._data, self._main_part()
        root = self._part(main).root
        self._project = Project(self._bytes, data.lacks)
        if (unit := root.get("unit", "millimeter")) not in _METRES:
            raise ValueError(f"{unit[:40]!r} is not one of 3MF's units")
        data.nodes[0].matrix = upright_in_metres("y", _METRES[unit])  # z stays up, as on a printer
        with _reading("the build"):
            for item in root.iterfind("build/item"):
                self._place(item, main, 0, self._project.filament_of(item.get("objectid")))
        while self._unread:
            node, part, element, filament = self._unread.pop()
            with _reading(f"object {element.get('id')}"):
                self._read_object(node, part, element, filament)
        return data

    def _main_part(self) -> str:
        links = list(self.xml("_rels/.rels", {})) if "_rels/.rels" in self._names else []
        targets = (a.get("Target", "") for a in links if a.get("Type", "").endswith("/3dmodel"))
        return _part_key(next(targets, "3D/3dmodel.model"))

    def _place(self, use: Element, part: str, parent: int, filament: int) -> None:
        """An item or a component. Each object is read once for each filament that it comes in."""
        paths = (value for key, value in use.items() if key.endswith(":path"))
        part = _part_key(next(paths, part))
        element = self._part(part).resource(use.attrib["objectid"])
        if (element, filament) not in self._nodes:
            node = self._nodes[element, filament] = self._data.add(
                NodeData(element.get("name", ""))
            )
            self._unread.append((node, part, element, filament))
        matrix = np.eye(4)
        if numbers := use.get("transform", "").split():
            if len(numbers) != 12:
                raise ValueError(f"a transform has 12 numbers, got {len(numbers)}")
            matrix[:3] = np.array(numbers, float).reshape(4, 3).T
        self._data.add(NodeData(matrix=matrix, children=[self._nodes[element, filament]]), parent)

    def _read_object(self, node: int, part: str, element: Element, filament: int) -> None:
        key, project = element.get("id"), self._project
        for component in element.iterfind("components/component"):
            if (own := project.filament_of_part(key, component.get("objectid"))) is not None:
                self._place(component, part, node, own or filament)
        for tag in sorted({each.tag for each in element.iter()} & _NOT_READ.keys()):
            self._data.lacks.append(f"its {_NOT_READ[tag]} are not drawn")
        geometry = self._part(part).meshes.get(element.find("mesh"))  # type: ignore[arg-type]
        if geometry is None or not geometry.faces:
            return
        self._triangle_count += len(geometry.faces) // 3
        if self._triangle_count > MAX_TRIANGLES:
            raise ValueError(f"a model can have {MAX_TRIANGLES:,} triangles")
        positions = Indexed(np.reshape(geometry.vertices, (-1, 3)), np.asarray(geometry.faces))
        mesh = MeshData(positions, np.full(len(geometry.faces) // 3, 3))
        if geometry.properties or "pid" in element.attrib:
            materials = self._apply_properties(mesh, self._part(part), element, geometry)
            self._data.nodes[node].objects.append(ObjectData(mesh, materials))
        else:
            printed = project.printed(mesh, key, filament, geometry.painting)
            self._data.nodes[node].objects.append(printed)

    def _apply_properties(
        self, mesh: MeshData, part: _Part, element: Element, geometry: _Geometry
    ) -> tuple[MaterialData | None, ...]:
        """Give a mesh colours, uvs and slots: the first for colours, and one for each texture."""
        count = len(mesh.counts)
        groups = np.full(count, int(element.get("pid", _NONE)))
        entries = np.full((count, 3), int(element.get("pindex", 0)))
        own = np.reshape(geometry.properties, (-1, 5)).astype(int)
        groups[own[:, 0]] = np.where(own[:, 1] == _NONE, groups[own[:, 0]], own[:, 1])
        entries[own[:, 0]] = own[:, 2:]

        corners = np.tile((*TERRACOTTA, 1, 0, 0), (count, 3, 1))  # r, g, b, a, u and v
        materials: list[MaterialData | None] = [None]
        mesh.slots = np.zeros(count, int)
        for key, triangles in by_value(groups).items():
            if key == _NONE:
                continue
            table, material = self._table(part, part.resource(key))
            if not 0 <= entries[triangles].min() <= entries[triangles].max() < len(table):
                raise ValueError(f"a triangle asks for an entry that resource {key} lacks")
            corners[triangles] = table[entries[triangles]]
            if material:
                mesh.slots[triangles] = len(materials)
                materials.append(material)
        rows, corners = np.arange(3 * count), corners.reshape(-1, 6)
        has_alpha = corners[:, 3].any()  # some write 0 for opaque
        mesh.colors = Indexed(corners[:, : 4 if has_alpha else 3], rows)
        if len(materials) > 1:
            mesh.uv_sets[""] = Indexed(corners[:, 4:], rows)
        return tuple(materials)

    def _read_table(self, part: _Part, group: Element) -> tuple[Array, MaterialData | None]:
        """A property group's colours and uvs, and its material if it has a texture."""
        if group.tag == "texture2dgroup":
            rows = [(1, 1, 1, 1, float(e.attrib["u"]), float(e.attrib["v"])) for e in group]
            return np.reshape(rows, (-1, 6)), self._textured(part.resource(group.attrib["texid"]))
        if group.tag == "multiproperties":  # of its layers, the top one is shown
            keys = group.attrib["pids"].split()
            if (top := part.resource(keys[-1])).tag == group.tag:
                raise ValueError("a layer of properties cannot have layers itself")
            table, material = self._table(part, top)
            tops = (each.attrib["pindices"].split()[len(keys) - 1 :] or ["0"] for each in group)
            return table[[int(entries[0]) for entries in tops]], material
        if group.tag == "compositematerials":
            bases = _colors(part.resource(group.attrib["matid"])[:_MAX_MIXED])
            mixed = bases[[int(n) for n in group.attrib["matindices"].split()]]
            shares = [np.array(each.attrib["values"].split(), float) for each in group]
            return np.array([s @ mixed[: len(s)] / (s.sum() or 1) for s in shares]), None
        return _colors(group), None

    def _textured_material(self, image: Element) -> MaterialData:
        u, v = (_WRAPS[image.get(key, "wrap")] for key in ("tilestyleu", "tilestylev"))
        name = image.attrib["path"]
        texture = TextureData(name, self._bytes(_part_key(name)), fallback=TERRACOTTA, wrap=(u, v))
        return MaterialData({"color": texture, "roughness": 0.7}, is_painted=False)


def _colors(group: Iterable[Element]) -> Array:
    written = (each.get("displaycolor") or each.attrib["color"] for each in group)
    return np.reshape([(*hex_color(text), 0, 0) for text in written], (-1, 6))


def _part_key(name: str) -> str:
    """The names of parts are URIs, in which letter case does not count."""
    return folded(unquote(name)).replace("\\", "/").lstrip("/")


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{place}: {error} is missing or not valid") from None
    except (ValueError, IndexError, OverflowError) as error:
        raise ValueError(f"{place}: {str(error)[:200]}") from None
