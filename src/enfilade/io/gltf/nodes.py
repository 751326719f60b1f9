"""Reading glTF's scene graph: nodes become groups, which hold objects and lamps.

Each primitive of a node's mesh is an object. Nodes that share a mesh share its objects, and so are
drawn as instances. A node with nothing under it, such as a skeleton's joint, is left out.
"""

from dataclasses import replace
from functools import cache
from typing import Any

from enfilade.io import clouds
from enfilade.io.gltf.animations import clip_names, read_clips, rest_pose
from enfilade.io.gltf.cameras import read_camera
from enfilade.io.gltf.document import Document, Json
from enfilade.io.gltf.extensions import extension
from enfilade.io.gltf.instances import Instancer
from enfilade.io.gltf.lights import LIGHTS, free_enclosed_lamps, read_light
from enfilade.io.gltf.materials import Layout, Materials
from enfilade.io.gltf.primitives import Primitive, read_primitives
from enfilade.io.gltf.skins import Rigs
from enfilade.io.gltf.variants import Variants, shown_when
from enfilade.io.source import Source
from enfilade.maths import matrices
from enfilade.maths.expression import Expr
from enfilade.scene.data import channels
from enfilade.scene.lights import Light
from enfilade.scene.materials import Pbr
from enfilade.scene.mesh import MAX_TRIANGLES, Mesh
from enfilade.scene.model import Cameras, Model
from enfilade.scene.nodes import DEEPEST_NESTING, MAX_NODES, Group, Node, Object

_DEEPEST = DEEPEST_NESTING - 10  # which leaves room for the groups that a model is put in


def read_gltf(source: Source) -> Model:
    return _Reader(Document(source)).model()


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._roots, self._parents, self._hidden = _hierarchy(document)
        self._nodes: list[Json] = document.json.get("nodes", [])
        self._clips = read_clips(document)
        self._rigs = Rigs(document, self._clips)
        self._materials, self._variants = Materials(document), Variants(document)
        self._instancer = Instancer(document)
        self._primitives = read_primitives(document, self._meshes_shown())
        self._mesh, self._still_parts = cache(self._read_mesh), cache(self._parts)
        self._loose = cache(Primitive.points_or_lines)
        self._skinned: list[Node] = []
        self._vertex_count = 0

    def model(self) -> Model:
        # Children come before their parents in this order.
        groups: dict[int, Group] = {}
        for index in reversed(self._parents):
            with self.document.entry("nodes", index) as node:
                children = [groups.pop(n) for n in node.get("children", []) if n in groups]
                own = [] if index in self._hidden else self._contents(index, node)
                if own or children:
                    name, matrix = str(node.get("name", "")), self._matrix(index)
                    groups[index] = Group(own, children, matrix=matrix, name=name)
                    if groups[index].depth > _DEEPEST:
                        raise ValueError(f"nodes can be nested {_DEEPEST} deep")
        whole = Group([groups[n] for n in self._roots if n in groups], self._skinned[::-1])
        if not any(self._primitives.values()):
            lacks = "".join(f"; {lack}" for lack in list(self.document.source.lacks)[:3])
            raise self.document.source.error("scene", f"it has nothing to draw{lacks}.")
        if extension(self.document.json, LIGHTS):
            free_enclosed_lamps(whole)
        return Model(
            whole.nodes,
            duration=self._clips.duration,
            cameras=self._cameras(whole),
            animations=clip_names(self.document),
            variants=self._variants.names,
            up="y",
        )

    def _meshes_shown(self) -> dict[int, None]:
        shown: dict[int, None] = {}
        objects = 0
        for index in self._parents:
            with self.document.entry("nodes", index) as node:
                if "mesh" in node and index not in self._hidden:
                    with self.document.entry("meshes", node["mesh"]) as mesh:
                        shown[node["mesh"]] = None
                        objects += len(mesh.get("primitives", []))
                if objects > MAX_NODES:
                    raise ValueError(f"a model can have {MAX_NODES:,} objects")
        return shown

    def _matrix(self, index: int) -> Any:
        moves = self._clips.moves(index)
        rest = rest_pose(self._nodes[index], moves)
        return self._clips.matrix(index, rest) if moves else rest.product()

    def _contents(self, index: int, node: Json) -> list[Node | Light]:
        """A node's own objects and lamp."""
        parts: list[Node] = []
        for primitive in self._primitives[node["mesh"]] if "mesh" in node else ():
            with self.document.reading(primitive.place):
                name = str(self.document.json["meshes"][node["mesh"]].get("name", ""))
                if not self._rigs.deforms(node, primitive.json):
                    parts += self._still_parts(primitive, name)
                elif not primitive.has_faces:
                    self.document.source.lack("its points and lines do not follow skins or morphs")
                    parts += self._still_parts(primitive, name)
                elif self._rigs.is_skinned(node, primitive.json):
                    # Its joints place it in the model, and its own node does not.
                    own, matrix = self._parts(primitive, name, index), self._rigs.model_from_skin
                    self._skinned.append(Group(own, matrix=matrix, name=str(node.get("name", ""))))
                else:
                    parts += self._parts(primitive, name, index)
        if parts and (instancing := extension(node, "EXT_mesh_gpu_instancing")):
            parts = self._instancer.instances(instancing["attributes"], parts)
        lit = extension(node, LIGHTS)
        lamp = read_light(self.document, lit["light"]) if lit else None
        return [*parts, *([lamp] if lamp else [])]

    def _parts(self, primitive: Primitive, name: str, deformed_by: int | None = None) -> list[Node]:
        """A primitive as an object, or as one for each material that a variant may give it."""
        parts, shapes = [], {}
        for material, condition in self._variants.materials(primitive.json).items():
            if not primitive.has_faces:
                parts.append(shown_when(condition, self._loose_part(primitive, material, name)))
                continue
            uv_sets = self._materials.uv_sets_for(material, primitive.has)
            blends = self._materials.uses_alpha(material)
            mesh = self._mesh(primitive, uv_sets, blends, deformed_by is not None)
            if deformed_by is not None and mesh not in shapes:
                read = primitive.attribute
                shapes[mesh] = self._rigs.shape(deformed_by, primitive.json, mesh, read)
            layout = Layout(uv_sets, mesh.tangents is not None, mesh.has_alpha)
            paint, sides = self._materials.surface(material, layout)
            thing = Object(shapes.get(mesh, mesh), paint, name=name, sides=sides)
            parts.append(shown_when(condition, thing))
        return parts

    def _loose_part(self, primitive: Primitive, material: int | None, name: str) -> Object:
        """Points or lines. Without normals they show their base colour, so are never of metal."""
        shape = self._loose(primitive, has_alphas=self._materials.uses_alpha(material))
        if material is None:
            return Object(shape, clouds.matte(shape), name=name)
        paint, _ = self._materials.surface(material, Layout((), False, channels(shape.colors) == 4))
        if isinstance(paint, Pbr) and not primitive.has("NORMAL"):
            paint = replace(paint, metallic=0, roughness=1)
        return Object(shape, paint, name=name)

    def _read_mesh(
        self, primitive: Primitive, uv_sets: tuple[int, ...], has_alphas: bool, deforms: bool
    ) -> Mesh:
        mesh = primitive.mesh(uv_sets, has_alphas=has_alphas, keeps_vertices=deforms)
        self._vertex_count += len(mesh.vertices)
        if self._vertex_count > 3 * MAX_TRIANGLES:
            raise ValueError(f"a model can have {3 * MAX_TRIANGLES:,} vertices")
        return mesh

    def _cameras(self, whole: Group) -> Cameras:
        """In the order of the file's `cameras`. Each is known by its node's name and by its own."""
        holders = [index for index in self._parents if "camera" in self._nodes[index]]
        if not holders:
            return Cameras()
        found, bounds = [], whole.bounds
        for index in holders:
            with self.document.entry("nodes", index) as node:
                matrix = self._model_from_node(index)
                if read := read_camera(self.document, node["camera"], matrix, bounds):
                    camera, name = read
                    found.append((node["camera"], index, camera, str(node.get("name", name)), name))
        return Cameras(*list(zip(*sorted(found), strict=True))[2:])

    def _model_from_node(self, index: int | None) -> Expr:
        product = matrices.IDENTITY
        for _ in range(_DEEPEST):
            if index is None:
                return product
            own, index = self._matrix(index), self._parents[index]
            product = matrices.compose(
                own if isinstance(own, Expr) else matrices.matrix(own), product
            )
        raise ValueError(f"nodes can be nested {_DEEPEST} deep")


def _hierarchy(document: Document) -> tuple[list[int], dict[int, int | None], set[int]]:
    """The scene's roots; each node's parent, with parents first; and the nodes that are hidden."""
    json = document.json
    with document.reading("scene"):
        if json.get("scenes"):
            with document.entry("scenes", json.get("scene", 0)) as scene:
                roots = list(scene.get("nodes", []))
        else:
            nodes = json.get("nodes", [])
            children = {child for node in nodes for child in node.get("children", [])}
            roots = [index for index in range(len(nodes)) if index not in children]
    parents: dict[int, int | None] = {}
    hidden: set[int] = set()
    stack: list[tuple[int, int | None]] = [(root, None) for root in reversed(roots)]
    while stack:
        index, parent = stack.pop()
        place = "scene" if parent is None else f"nodes[{parent}]"
        with document.reading(place), document.entry("nodes", index) as node:
            if index in parents:
                raise ValueError("it has two parents, or is its own ancestor")
            parents[index] = parent
            if parent in hidden or not extension(node, "KHR_node_visibility").get("visible", True):
                hidden.add(index)
            stack += ((child, index) for child in reversed(node.get("children", [])))
    return roots, parents, hidden
