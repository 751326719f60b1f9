"""Assembly: the plain data that a reader gave go in, and a `Model` comes out.

Nodes become groups, and each material's share of a mesh becomes an object. What is used twice is
made once, and so is drawn as instances. The graph is checked first, since a few lines of a file can
describe a cycle, or a tree of a billion leaves.
"""

from functools import cache

import numpy as np

from enfilade.arrays import length
from enfilade.io.cameras import camera_at
from enfilade.io.interchange.description import (
    MAX_OBJECTS,
    MaterialData,
    MeshData,
    ModelData,
    ObjectData,
)
from enfilade.io.interchange.materials import assemble_material, check_pixels, uv_sets_of
from enfilade.io.interchange.motion import Motion
from enfilade.io.interchange.polygons import Triangulation
from enfilade.io.mtl import as_normal_map
from enfilade.io.source import CLAY, PAINTED, Source
from enfilade.paths import opening
from enfilade.scene.materials import Material
from enfilade.scene.mesh import MAX_TRIANGLES
from enfilade.scene.model import Cameras, Model
from enfilade.scene.nodes import DEEPEST_NESTING, Group, Object

_MAX_CAMERAS = 1000
_MAX_DEPTH = DEEPEST_NESTING - 10  # which leaves room for the groups that a model is put in
_MAX_JOINT_DEPTH = 200  # of nodes that may hold nothing
_MAX_PLACED_TRIANGLES = 250_000_000  # counting each use


def assemble(data: ModelData, source: Source) -> Model:
    """Raises a ValueError if the data are not valid, or are beyond a limit."""
    for file in data.files:
        opening(file)
    for lack in data.lacks:
        source.lack(lack)
    motion = Motion(data, _checked_parents(data), source.animation)
    if source.wants_materials:
        lists = {use.materials for node in data.nodes for use in node.objects}
        check_pixels({material for listed in lists for material in listed if material}, source)
    assembler = _Assembler(data, source, motion)
    whole = Group(assembler.group(0) or [], assembler.skinned)
    if not whole.count:
        reasons = "".join(f"; {lack}" for lack in list(source.lacks)[:3])
        raise ValueError(f"there are no triangles in it, so nothing to draw{reasons}")
    cameras = _cameras(data, motion, whole)
    return Model(
        whole.nodes, cameras=cameras, animations=motion.names, duration=motion.duration, up=data.up
    )


def _checked_parents(data: ModelData) -> dict[int, int]:
    """A parent of each node that is in the scene, but the root."""
    parents: dict[int, int] = {}
    ancestors: list[int] = []
    meshes: dict[MeshData, int] = {}

    @cache
    def totals(index: int) -> tuple[int, int]:
        """The objects and triangles at and below a node."""
        node = data.nodes[index]
        if index in ancestors:
            raise ValueError(f"{_named(node.name)} contains itself")
        if len(ancestors) >= _MAX_JOINT_DEPTH:
            raise ValueError(f"nodes can be nested {_MAX_DEPTH} deep, or joints {_MAX_JOINT_DEPTH}")
        for mesh in (use.mesh for use in node.objects if use.mesh not in meshes):
            meshes[mesh] = int(np.maximum(np.asarray(mesh.counts, np.int64) - 2, 0).sum())
        parents.update(dict.fromkeys(node.children, index))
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
    return parents


def _cameras(data: ModelData, motion: Motion, whole: Group) -> Cameras:
    """Each is known by its node's name."""
    holders = [index for index in sorted(motion.parents) if data.nodes[index].camera]
    cameras, names, bounds = [], [], whole.bounds if holders else None
    for index in holders[:_MAX_CAMERAS]:
        node, matrix = data.nodes[index], motion.model_from_node(index)
        assert node.camera and bounds
        metres = float(length(data.nodes[0].matrix[:3, 0]))
        if camera := camera_at(matrix, bounds, node.camera.fov, abs(node.camera.height) * metres):
            cameras.append(camera)
            names.append(node.name)
    return Cameras(cameras, names)


def _named(name: str) -> str:
    return repr(name[:60]) if name else "a node"


class _Assembler:
    def __init__(self, data: ModelData, source: Source, motion: Motion) -> None:
        self._data, self._source, self._motion = data, source, motion
        self.skinned: list[Group] = []  # their joints place them, and their own nodes do not
        self.group = cache(self._group)
        self._triangulation = cache(Triangulation)
        self._mesh = cache(Triangulation.mesh)
        as_normals = cache(as_normal_map)
        self._pbr = cache(lambda material: assemble_material(material, source, as_normals))

    def _group(self, index: int) -> Group | None:
        """None if there is nothing to draw in it."""
        node = self._data.nodes[index]
        children = [group for child in node.children if (group := self.group(child))]
        try:
            objects: list[Object] = list(node.loose)
            for use in node.objects:
                if use.mesh.skin:
                    own, matrix = self._objects(use, index), self._motion.model_from_skin
                    self.skinned.append(Group(own, matrix=matrix, name=node.name))
                else:
                    objects += self._objects(use, index)
            if not (objects or children):
                return None
            if any(child.depth >= _MAX_DEPTH for child in children):
                raise ValueError(f"nodes can be nested {_MAX_DEPTH} deep")
            return Group(objects, children, matrix=self._motion.matrix(index), name=node.name)
        except ValueError as error:
            raise ValueError(f"in {_named(node.name)}, {error}") from None

    def _objects(self, use: ObjectData, node: int) -> list[Object]:
        triangulation, objects = self._triangulation(use.mesh), []
        if triangulation.has_lines:
            self._source.lack("points and lines are not drawn")
        for slot in triangulation.slots:
            given = use.materials[slot] if slot < len(use.materials) else None
            is_painted = given is None or given.is_painted
            mesh, vertices = self._mesh(triangulation, slot, _uv_sets(use.mesh, given), is_painted)
            material: Material = CLAY if mesh.colors is None else PAINTED
            if given and self._source.wants_materials:
                material = self._pbr(given)
            shape = self._motion.shape(node, use.mesh, mesh, vertices)
            objects.append(
                Object(shape, material, name=self._data.nodes[node].name, sides=use.sides)
            )
        return objects


def _uv_sets(mesh: MeshData, material: MaterialData | None) -> tuple[str, ...]:
    """Those that a material reads. A name that the mesh does not know means its first."""
    if not mesh.uv_sets:
        return ()
    first, wanted = next(iter(mesh.uv_sets)), uv_sets_of(material) if material else []
    return tuple(name if name in mesh.uv_sets else first for name in wanted[:2]) or (first,)
