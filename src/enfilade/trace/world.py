"""A stage as the tables that rays are traced against."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, transformed
from enfilade.gpu.descriptors import Buffer, Resource, View
from enfilade.gpu.runner import Runner
from enfilade.gpu.shaders import constants
from enfilade.maths.expression import Expr
from enfilade.maths.operations import to_matrices
from enfilade.maths.table import Table
from enfilade.scene.framing import corners
from enfilade.scene.mesh import Mesh
from enfilade.scene.shapes import Sphere
from enfilade.scene.stage import Item, Stage, checked_finite
from enfilade.shading.geometry import local_rows, pack_meshes
from enfilade.shading.inputs import Inputs, surroundings
from enfilade.shading.lights import ROWS_PER_LAMP, lamps, mean_radiance
from enfilade.shading.materials import Materials
from enfilade.shading.rows import as_texels, blank_rows, rows_texture, texture_of
from enfilade.trace import layout
from enfilade.trace.emitters import Emitters
from enfilade.trace.texels import pack_textures, with_footprints

LOOSE_SPHERES = 12  # up to so many are simply tried one by one
_TRIANGLES_PER_LEAF = 4
_PLANE, _SPHERE, _MESH = range(3)
_ROWS_PER_ITEM = 6  # a matrix, and the local scale and offset


def _kind(item: Item) -> int:
    return _PLANE if item.is_plane else _SPHERE if isinstance(item.object.shape, Sphere) else _MESH


class World:
    """Instances are numbered planes first, then spheres, then meshes.

    With `on_cpu` the meshes are left out of the shader's tree, and `forest` describes them.
    """

    def __init__(self, stage: Stage, on_cpu: bool) -> None:
        self.stage = stage
        self.materials = Materials(stage, with_footprints)
        self.inputs, self.lamps = Inputs.of(stage), lamps(stage)
        order = sorted(range(len(stage.items)), key=lambda index: _kind(stage.items[index]))
        self.items = [stage.items[index] for index in order]
        self.uses = [self.materials.uses[index] for index in order]
        kinds = [_kind(item) for item in self.items]
        self.planes, self.spheres = kinds.count(_PLANE), kinds.count(_SPHERE)

        # Who looks for which instances: a plain loop, the shader's tree, or the CPU's tree.
        self.first_mesh = self.planes + self.spheres
        self.loose = range(self.first_mesh if self.spheres <= LOOSE_SPHERES else self.planes)
        self.in_shader = range(len(self.loose), self.first_mesh if on_cpu else len(self.items))
        self.on_cpu = range(self.in_shader.stop, len(self.items))

        self._plant_meshes()
        self._describe_instances()
        self._table = Table.of(self._cells())
        self.bindings = self._bind()

    def _plant_meshes(self) -> None:
        """Build a tree for each mesh, and put its faces in the order of the tree's leaves."""
        items = self.items[self.first_mesh :]
        self.geometry = geometry = pack_meshes((i.object.shape.mesh, i.frame) for i in items)
        self._roots: dict[Mesh, int] = {}
        self.triangles = np.empty((len(geometry.faces), 3, 3), np.float32)
        trees = [np.zeros((1, 16), np.float32)]
        planted = 1
        for mesh, span in geometry.spans.items():
            from enfilade.trace import bvh  # Numba is slow to import, and spheres do not need it

            part = slice(span.start, span.stop)
            points = geometry.vertices[:, 0, :3][geometry.faces[part]]
            tree = bvh.build(_boxes(points), _TRIANGLES_PER_LEAF, planted, span.start)
            geometry.faces[part], self.triangles[part] = (
                geometry.faces[part][tree.order],
                points[tree.order],
            )
            self._roots[mesh] = tree.root
            trees.append(tree.nodes)
            planted += len(tree.nodes)
        self.nodes = np.concatenate(trees)

    def _describe_instances(self) -> None:
        """Fill in all that does not change with time."""
        self.instances = np.zeros(len(self.items), layout.INSTANCE)
        self.instances["family"] = [use.family for use in self.uses]
        self.instances["material_row"] = [use.row for use in self.uses]
        self._flags = np.array(
            [
                layout.VISIBLE
                | layout.CASTS_SHADOWS * item.object.shadows
                | layout.SEE_THROUGH * use.finish.is_see_through
                for item, use in zip(self.items, self.uses, strict=True)
            ],
            np.uint32,
        )
        self._boxes = np.tile([(-1.0,) * 3, (1.0,) * 3], (len(self.items), 1, 1))
        for index in range(self.first_mesh, len(self.items)):
            item = self.items[index]
            self.instances["root"][index] = self._roots[item.object.shape.mesh]
            self._boxes[index] = item.frame.inward(item.object.shape.mesh.box)

        glowing = [index for index, use in enumerate(self.uses) if use.finish.model == "EMISSIVE"]
        spans = [
            self.geometry.spans[self.items[i].object.shape.mesh]
            if i >= self.first_mesh
            else range(0)
            for i in glowing
        ]
        self.emitters = Emitters(glowing, spans, [self.triangles[s.start : s.stop] for s in spans])

    def _cells(self) -> Iterator[Expr]:
        for item in self.items:
            yield from (item.render_from_mesh, *local_rows(item.local_from_mesh))
        for lamp in self.lamps:
            yield from lamp.rows()
        for index in self.emitters.instances:
            yield maths.vec4(
                mean_radiance(self.items[index], self.uses[index].finish, self.stage), 0
            )

    def _bind(self) -> dict[str, Resource]:
        faces = blank_rows(len(self.geometry.faces)).view(np.int32)
        faces[: len(self.geometry.faces), :3] = self.geometry.faces
        self._lamp_buffer = Buffer("UNIFORM", 16 * ROWS_PER_LAMP * max(len(self.lamps), 1))
        self._changing: dict[str, View] = {
            "instances": rows_texture(self.instances.nbytes // 16),
            "top_nodes": rows_texture(4 * (len(self.in_shader) + 1)),
            "emitters": rows_texture(len(self.emitters)),
        }
        return {
            "inputs": self.inputs.buffer,
            "lamps": self._lamp_buffer,
            "material_rows": texture_of(self.materials.rows),
            "vertices": texture_of(self.geometry.rows),
            "faces": texture_of(faces),
            "mesh_nodes": texture_of(self.nodes[:1] if self.on_cpu else self.nodes),
            **self._changing,
            **pack_textures(self.materials.textures),
        }

    @property
    def shadows_pass_through(self) -> bool:
        """Whether anything casts a shadow that is less than black."""
        both = layout.CASTS_SHADOWS | layout.SEE_THROUGH
        return bool((self._flags & both == both).any())

    def shape_constants(self) -> str:
        return constants(
            FIRST_SPHERE=self.planes,
            FIRST_MESH=self.first_mesh,
            LOOSE_COUNT=len(self.loose),
            HAS_PLANES=self.planes > 0,
            HAS_SPHERES=self.spheres > 0,
            HAS_MESHES=self.first_mesh < len(self.items),
            HAS_TREE=bool(self.in_shader),
            TREE_HAS_MESHES=self.in_shader.stop > self.first_mesh,
            CPU_WENT_FIRST=bool(self.on_cpu),
            ROWS_PER_VERTEX=self.geometry.rows_per_vertex,
        )

    def material_code(self) -> str:
        def sample(slot: int, is_color: bool, number: str, args: list[str]) -> str:
            texels = "color_texels" if is_color else "number_texels"
            return f"sample_texture({texels}, {number}, {', '.join(args)})"

        families = range(len(self.materials.families))
        return surroundings(self.stage, self.inputs) + self.materials.wgsl(
            families, self.inputs, sample
        )

    def update(self, runner: Runner, values: Mapping[str, Any]) -> None:
        """Move everything to where it is at these values, and rebuild the trees of instances."""
        rows = checked_finite(self._table.evaluate(values), values)
        item_rows, lamp_rows, radiances = np.split(
            rows, np.cumsum([_ROWS_PER_ITEM * len(self.items), ROWS_PER_LAMP * len(self.lamps)])
        )
        item_rows = item_rows.reshape(-1, _ROWS_PER_ITEM, 4)
        matrices = to_matrices(item_rows[:, :4].reshape(-1, 16))
        visible = np.abs(np.linalg.det(matrices)) > 1e-45  # what is scaled to nothing is not there
        inverses = np.linalg.inv(np.where(visible[:, None, None], matrices, np.eye(4)))
        self.instances["flags"] = self._flags * visible
        self.instances["render_from_mesh"] = matrices[:, :3]
        self.instances["mesh_from_render"] = inverses[:, :3]
        self.instances["local_scale"], self.instances["local_offset"] = (
            item_rows[:, 4],
            item_rows[:, 5],
        )

        top, self.top_root = self._top_tree(self.in_shader, matrices, visible)
        self.cpu_tree = self._top_tree(self.on_cpu, matrices, visible)
        tables = {"instances": self.instances, "top_nodes": top}
        if glowing := self.emitters.instances:
            tables["emitters"] = self.emitters.rows(matrices[glowing], radiances[:, :3])
        for name, table in tables.items():
            runner.write_texture(self._changing[name].texture, as_texels(table))
        runner.write(self.inputs.buffer, self.inputs.pack(values))
        if self.lamps:
            runner.write(self._lamp_buffer, lamp_rows.astype(np.float32))

    def _top_tree(self, span: range, matrices: Array, visible: Array) -> tuple[Array, int]:
        """A tree with one instance in each leaf, and the link to its root."""
        chosen = span.start + np.flatnonzero(visible[span.start : span.stop])
        if not len(chosen):
            return np.zeros((1, 16), np.float32), layout.NO_TREE
        from enfilade.trace import bvh

        low, size = self._boxes[chosen, :1], np.ptp(self._boxes[chosen], axis=1, keepdims=True)
        points = transformed(matrices[chosen], low + size * corners(np.array([(0,) * 3, (1,) * 3])))
        boxes = _boxes(points)
        tree = bvh.build(boxes, 1)

        # Above the root goes one more node, so that most rays that miss everything end at one box.
        # Its second child is out of reach.
        nodes = np.concatenate([tree.nodes, np.full((1, 16), 1e37, np.float32)])
        nodes[-1, :3], nodes[-1, 4:7] = boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)
        links = nodes.view(np.int32)[:, 3::8]
        links[-1] = tree.root
        is_leaf = links < 0
        links[is_leaf] = ~(chosen[tree.order][~links[is_leaf] >> 3] << 3 | 1)  # name the instances
        return nodes, len(tree.nodes)


def _boxes(points: Array) -> Array:
    """(n, 6): a box round each group of points, a hair too large so that no ray grazes it."""
    low, high = points[:, 0].copy(), points[:, 0].copy()
    for corner in range(1, points.shape[1]):
        np.minimum(low, points[:, corner], out=low)
        np.maximum(high, points[:, corner], out=high)
    margin = 3e-7 * np.maximum(-low, high) + 1e-20
    return np.hstack([low - margin, high + margin])
