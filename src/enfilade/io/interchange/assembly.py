"""Assembly: the plain data that a reader gave go in, and a `Model` comes out.

Nodes become groups, and each material's share of a mesh becomes an object. What is used twice is
made once, and so is drawn as instances. The graph is checked first, since a few lines of a file can
describe a cycle, or a tree of a billion leaves.
"""

from functools import cache

import numpy as np

from enfilade.io.interchange.description import (
    MAX_OBJECTS,
    MaterialData,
    MeshData,
    ModelData,
    ObjectData,
)
from enfilade.io.interchange.materials import assemble_material, uv_sets_of
from enfilade.io.interchange.polygons import Triangulation
from enfilade.io.source import CLAY, PAINTED, Source
from enfilade.paths import opening
from enfilade.scene.materials import Material
from enfilade.scene.mesh import MAX_TRIANGLES
from enfilade.scene.model import Model
from enfilade.scene.nodes import DEEPEST_NESTING, Group, Object

_MAX_DEPTH = DEEPEST_NESTING - 10
_MAX_PLACED_TRIANGLES = 250_000_000  # counting each use


def assemble(data: ModelData, source: Source) -> Model:
    """Raises a ValueError if the data are not valid, or are beyond a limit."""
    for file in data.files:
        opening(file)
    for lack in data.lacks:
        source.lack(lack)
    _check_graph(data)
    root = _Assembler(data, source).group(0)
    if root is None:
        reasons = "".join(f"; {lack}" for lack in list(source.lacks)[:3])
        raise ValueError(f"there are no triangles in it, so nothing to draw{reasons}")
    return Model(root, up=data.up)


def _check_graph(data: ModelData) -> None:
    ancestors: list[int] = []
    meshes: dict[MeshData, int] = {}

    @cache
    def totals(index: int) -> tuple[int, int]:
        """The objects and triangles at and below a node."""
        node = data.nodes[index]
        if index in ancestors:
            raise ValueError(f"{_named(node.name)} contains itself")
        if len(ancestors) >= _MAX_DEPTH:
            raise ValueError(f"nodes can be nested {_MAX_DEPTH} deep")
        for mesh in (use.mesh for use in node.objects if use.mesh not in meshes):
            meshes[mesh] = int(np.maximum(np.asarray(mesh.counts, np.int64) - 2, 0).sum())
        ancestors.append(index)
        parts = [(1, meshes[use.mesh]) for use in node.objects] + list(map(totals, node.children))
        ancestors.pop()
        return sum(part[0] for part in parts), sum(part[1] for part in parts)

    objects, triangles = totals(0)
    if objects > MAX_OBJECTS:
        raise ValueError(f"a model can place {MAX_OBJECTS:,} objects, and this places more")
    if sum(meshes.values()) > MAX_TRIANGLES or triangles > _MAX_PLACED_TRIANGLES:
        raise ValueError(
            f"a model can have {MAX_TRIANGLES:,} triangles, "
            f"or {_MAX_PLACED_TRIANGLES:,} counting each use"
        )


def _named(name: str) -> str:
    return repr(name[:60]) if name else "a node"


class _Assembler:
    def __init__(self, data: ModelData, source: Source) -> None:
        self._data, self._source = data, source
        self.group = cache(self._group)
        self._triangulation = cache(Triangulation)
        self._mesh = cache(Triangulation.mesh)
        self._pbr = cache(lambda material: assemble_material(material, source))

    def _group(self, index: int) -> Group | None:
        """None if there is nothing to draw in it."""
        node = self._data.nodes[index]
        children = [group for child in node.children if (group := self.group(child))]
        try:
            objects = [each for use in node.objects for each in self._objects(use, node.name)]
            if not (objects or children):
                return None
            matrix = np.vstack([node.matrix[:3], (0, 0, 0, 1)])
            return Group(objects, children, matrix=matrix, name=node.name)
        except ValueError as error:
            raise ValueError(f"in {_named(node.name)}, {error}") from None

    def _objects(self, use: ObjectData, name: str) -> list[Object]:
        triangulation, objects = self._triangulation(use.mesh), []
        if triangulation.has_lines:
            self._source.lack("points and lines are not drawn")
        for slot in triangulation.slots:
            given = use.materials[slot] if slot < len(use.materials) else None
            is_painted = given is None or given.is_painted
            mesh, _ = self._mesh(triangulation, slot, _uv_sets(use.mesh, given), is_painted)
            material: Material = CLAY if mesh.colors is None else PAINTED
            if given and self._source.wants_materials:
                material = self._pbr(given)
            objects.append(Object(mesh, material, name=name, sides=use.sides))
        return objects


def _uv_sets(mesh: MeshData, material: MaterialData | None) -> tuple[str, ...]:
    """Those that a material reads. A name that the mesh does not know means its first."""
    if not mesh.uv_sets:
        return ()
    first, wanted = next(iter(mesh.uv_sets)), uv_sets_of(material) if material else []
    return tuple(name if name in mesh.uv_sets else first for name in wanted[:2]) or (first,)
