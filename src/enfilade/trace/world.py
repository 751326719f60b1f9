"""One space as the tables that rays are traced against."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.cpu.runner import CpuRunner
from enfilade.extract.render_items import RenderItem
from enfilade.extract.render_scene import checked_finite
from enfilade.gpu.descriptors import Buffer, Resource, View
from enfilade.gpu.runner import Runner
from enfilade.gpu.shaders import constants, wgsl
from enfilade.maths.expression import Expr
from enfilade.maths.operations import to_matrices
from enfilade.maths.table import Table
from enfilade.maths.tape import evaluate
from enfilade.scene.shapes import Sphere
from enfilade.scene.texture import Lookup, Texture
from enfilade.shading.fields import Fields
from enfilade.shading.geometry import local_rows
from enfilade.shading.images import Drawn
from enfilade.shading.inputs import Inputs, panorama, surroundings
from enfilade.shading.lights import ROWS_PER_LAMP, lamps, mean_radiance
from enfilade.shading.materials import Materials
from enfilade.shading.rows import as_texels, rows_texture, texture_of
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.spaces.portal_rays import ROWS_PER_LINK
from enfilade.trace import layout
from enfilade.trace.emitters import Emitters
from enfilade.trace.texels import pack_textures, with_footprints
from enfilade.trace.trees import MOST_LISTED, MeshTrees, instance_tree

_PLANE, _SPHERE, _FIELD, _MESH = range(4)
_ROWS_PER_ITEM = 6  # a matrix, and the local scale and offset


def _kind(item: RenderItem) -> int:
    if item.solid:
        return _SPHERE if isinstance(item.object.shape, Sphere) else _MESH
    return _FIELD if item.part else _PLANE


class World:
    """Instances are numbered planes first, then spheres, fields and meshes."""

    def __init__(self, graph: PortalGraph, space: int) -> None:
        self.render_scene = render_scene = graph.render_scene(space)
        self.space = space
        self.link_count, self.portal_depth = len(graph.link_numbers(space)), graph.depth
        with graph.naming(space):
            self.materials, self.fields = (
                Materials(render_scene, with_footprints),
                Fields(render_scene.parts, render_scene.start),
            )
        self.inputs, self.lamps = Inputs.of(render_scene.settings), lamps(render_scene)
        order = sorted(
            range(len(render_scene.items)), key=lambda index: _kind(render_scene.items[index])
        )
        self.items = [render_scene.items[index] for index in order]
        self.uses = [self.materials.uses[index] for index in order]
        firsts = np.searchsorted([_kind(item) for item in self.items], (_SPHERE, _FIELD, _MESH))
        self._first_sphere, self._first_field, self._first_mesh = firsts.tolist()

        self._solids = {
            index: item.solid
            for index, item in enumerate(self.items)
            if item.solid and index >= self._first_mesh
        }
        self.trees = MeshTrees(list(self._solids.values()))
        self._boxes = np.array([item.box for item in self.items]).reshape(-1, 2, 3)
        self._describe_instances()
        self._describe_meshes()
        self._table = Table.of(self._cells())
        self._bind()
        self._textures: dict[str, View] = {}
        self._new_texels: dict[str, View] = {}
        self._drawn_at: object = None

    def _describe_instances(self) -> None:
        self.instances = np.zeros(len(self.items), layout.INSTANCE)
        self.instances["family"] = [use.family for use in self.uses]
        self.instances["material_row"] = [use.row for use in self.uses]
        self.instances["root"] = [
            self.fields.places[i.part][1] if i.part else 0 for i in self.items
        ]
        flags = [
            layout.VISIBLE
            | layout.CASTS_SHADOWS * item.object.shadows
            | layout.SEE_THROUGH * use.material.is_see_through
            | layout.OUTLINED * use.material.is_outlined
            for item, use in zip(self.items, self.uses, strict=True)
        ]
        self._flags = np.array(flags, np.uint32)

    def _describe_meshes(self) -> None:
        """All that changes when a mesh does."""
        trees = self.trees
        for index, solid in self._solids.items():
            self.instances["root"][index], self._boxes[index] = (
                trees.roots[solid],
                trees.boxes[solid],
            )
        glowing = [
            index for index, use in enumerate(self.uses) if "EMISSIVE" in use.material.models
        ]
        solids = [self._solids.get(index) for index in glowing]
        self.emitters = Emitters(
            glowing,
            [trees.geometry.spans[solid] if solid else range(0) for solid in solids],
            [trees.corners(solid) if solid else np.zeros((0, 3, 3)) for solid in solids],
        )

    def _cells(self) -> Iterator[Expr]:
        for item in self.items:
            yield from (item.render_from_mesh, *local_rows(item))
        for lamp in self.lamps:
            yield from lamp.rows()
        for index in self.emitters.instances:
            radiance = mean_radiance(
                self.items[index], self.uses[index].material, self.render_scene
            )
            yield maths.vec4(radiance, 0)

    def _mesh_tables(self) -> dict[str, Array]:
        trees = self.trees
        return {
            "vertices": trees.geometry.rows,
            "faces": np.pad(trees.geometry.faces, ((0, 0), (0, 1))),
            "mesh_nodes": trees.node_rows,
            "mesh_leaves": trees.leaf_rows,
        }

    def _bind(self) -> None:
        self._lamp_buffer = Buffer("UNIFORM", 16 * ROWS_PER_LAMP * max(len(self.lamps), 1))
        self.views = {
            "instances": rows_texture(self.instances.nbytes // 16),
            "top_nodes": rows_texture(layout.ROWS_PER_NODE * len(self.items)),
            "emitters": rows_texture(len(self.emitters)),
            "links": rows_texture(ROWS_PER_LINK * self.link_count),
            "material_rows": texture_of(self.materials.rows),
            "field_rows": texture_of(self.fields.rows),
            **{name: texture_of(table) for name, table in self._mesh_tables().items()},
        }

    def bindings(self) -> dict[str, Resource]:
        buffers = {"inputs": self.inputs.buffer, "lamps": self._lamp_buffer}
        return {
            **buffers,
            **self.views,
            **self._textures,
            **panorama(self.render_scene),
        }

    def notes(self) -> dict[str, str]:
        return {
            "objects": f"{len(self.items):,}",
            "triangles": f"{len(self.trees.geometry.faces):,}",
        }

    def is_mesh(self, instance: int) -> bool:
        return instance >= self._first_mesh

    def has(self, flags: int) -> bool:
        """Whether any instance has all of these flags."""
        return bool((self._flags & flags == flags).any())

    def area_rays(self, soft_rays: int) -> int:
        """From each hit to all glowing objects together."""
        return max(soft_rays, 4) * min(len(self.emitters.instances), 3)

    def shadow_rays(self, soft_rays: int) -> int:
        """From each hit, when each lamp that has a size gets `soft_rays`."""
        counts = (soft_rays if lamp.is_soft else 1 for lamp in self.lamps if lamp.shadows)
        return sum(counts) + self.area_rays(soft_rays)

    def intersection_code(self) -> str:
        return (
            wgsl("trace/instances")
            + self.shape_code()
            + wgsl("trace/traverse", "trace/triangles", "trace/intersect")
        )

    def surface_code(self) -> str:
        shapes = wgsl("trace/instances") + self.shape_code()
        return shapes + self.material_code() + wgsl("trace/surfaces", "trace/textures")

    def emitter_code(self) -> str:
        return constants(EMITTER_COUNT=len(self.emitters))

    def shape_code(self) -> str:
        bounded = len(self.items) - self._first_sphere
        return (
            surroundings(self.render_scene, self.inputs)
            + self.fields.wgsl(range(len(self.fields.families)), self.inputs)
            + constants(
                FIRST_SPHERE=self._first_sphere,
                FIRST_FIELD=self._first_field,
                FIRST_MESH=self._first_mesh,
                INSTANCE_COUNT=len(self.items),
                MOST_PULL=float(max((item.pull for item in self.items), default=0)),
                HAS_TREE=bounded > MOST_LISTED,
                LISTED_NODES=-(-bounded // 4),
                ROWS_PER_VERTEX=self.trees.geometry.rows_per_vertex,
            )
        )

    def material_code(self) -> str:
        def sample(slot: int, is_color: bool, number: str, args: list[str]) -> str:
            texels = "color_texels" if is_color else "number_texels"
            return f"sample_texture({texels}, {number}, {', '.join(args)})"

        return self.materials.wgsl(range(len(self.materials.families)), self.inputs, sample)

    def update(self, values: Mapping[str, Any], links: Array) -> None:
        """Move everything to where it is at these values, and rebuild the trees of instances."""
        tables: dict[str, Array] = {}
        if self.trees.reshape(values):
            self._describe_meshes()
            tables |= self._mesh_tables()
        rows = checked_finite(self._table.evaluate(values), values)
        sizes = [_ROWS_PER_ITEM * len(self.items), ROWS_PER_LAMP * len(self.lamps)]
        item_rows, self.lamp_rows, glows = np.split(rows, np.cumsum(sizes))
        self.radiances = glows[:, :3]
        matrices, visible = self._place_instances(item_rows.reshape(-1, _ROWS_PER_ITEM, 4))

        tables["top_nodes"], self.top_root = instance_tree(
            self._first_sphere, self._boxes, matrices, visible
        )
        tables["links"] = links
        tables["instances"] = self.instances
        if glowing := self.emitters.instances:
            tables["emitters"] = self.emitters.rows(matrices[glowing], self.radiances)
        self._tables, self._values = tables, values
        self._redraw_textures(values)

    def _redraw_textures(self, values: Mapping[str, Any]) -> None:
        lookups = self.materials.textures
        drawn = {lookup.texture for lookup in lookups if isinstance(lookup.texture, Drawn)}
        moment = {
            texture: [evaluate(e, values).tolist() for e in texture.expressions()]
            for texture in drawn
        }
        if self._textures and moment == self._drawn_at:
            return
        now: dict[Texture, Texture] = {texture: texture.at(values) for texture in drawn}
        packed = pack_textures(
            Lookup(now.get(each.texture, each.texture), each.color) for each in lookups
        )
        self._new_texels = packed if self._textures else {}
        self._textures, self._drawn_at = self._textures or packed, moment

    def upload(self, runner: Runner | CpuRunner) -> None:
        for name, view in self._new_texels.items():
            runner.write_texture(self._textures[name].texture, next(iter(view.texture.data)))
        self._new_texels = {}
        for name, table in self._tables.items():
            runner.write_texture(self.views[name].texture, as_texels(table))
        runner.write(self.inputs.buffer, self.inputs.pack(self._values))
        if self.lamps:
            runner.write(self._lamp_buffer, self.lamp_rows.astype(np.float32))

    def _place_instances(self, rows: Array) -> tuple[Array, Array]:
        """Returns their matrices, and which are visible: what is scaled to nothing is not."""
        matrices = to_matrices(rows[:, :4].reshape(-1, 16))
        visible = np.abs(np.linalg.det(matrices)) > 1e-45
        inverses = np.linalg.inv(np.where(visible[:, None, None], matrices, np.eye(4)))
        self.instances["flags"] = self._flags * visible
        self.instances["render_from_mesh"] = matrices.swapaxes(1, 2)
        self.instances["mesh_from_render"] = inverses.swapaxes(1, 2)
        self.instances["local_scale"], self.instances["local_offset"] = rows[:, 4], rows[:, 5]
        return matrices, visible
