"""One space of a scene as the tracers see it: tables on the device, and the WGSL that reads them.

It gathers the instances, the acceleration structure, the materials, the lamps and the emitters of a
`RenderScene`. The shaders are written once, for what the scene holds. For each frame `update` works
out the tables in NumPy, and `upload` gives them to a runner.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.caching import cached_property
from enfilade.cpu.choice import AnyRunner
from enfilade.extract.inverted_hulls import inverted_hulls
from enfilade.extract.render_scene import checked_finite
from enfilade.geometry import dispatch
from enfilade.gpu.descriptors import Buffer, Resource, View
from enfilade.gpu.shaders import constants, wgsl
from enfilade.maths.expression import Expr
from enfilade.maths.table import Table
from enfilade.maths.tape import evaluate
from enfilade.scene.texture import Lookup, Texture
from enfilade.shading.baked_light import baked_light_bindings
from enfilade.shading.fields import Fields
from enfilade.shading.images import is_redrawn
from enfilade.shading.inputs import Inputs, panorama, surroundings
from enfilade.shading.lights import ROWS_PER_LAMP, lamps, mean_radiance
from enfilade.shading.materials import Materials
from enfilade.shading.rows import as_texels, joined_rows, rows_texture, texture_of
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.spaces.portal_rays import ROWS_PER_LINK
from enfilade.trace.acceleration import MAX_LISTED, BottomLevel, geometry_of, top_level
from enfilade.trace.caustics import Casters
from enfilade.trace.emitters import Emitters
from enfilade.trace.instances import (
    BACKS_TO_PASS,
    BAKED,
    CASTER,
    CULLS_ITS_BACKS,
    INVERTED_HULL,
    LENS,
    Instances,
)
from enfilade.trace.layout import ROWS_PER_NODE
from enfilade.trace.media import Media
from enfilade.trace.texels import pack_textures, with_footprints


class World:
    def __init__(self, graph: PortalGraph, space: int, blas: BottomLevel | None = None) -> None:
        self.scene = scene = graph.render_scene(space)
        self.graph, self.space, self.link_count = graph, space, len(graph.link_numbers(space))
        with graph.naming(space):
            self.materials = Materials(scene, with_footprints)
            self._fields = Fields(scene.parts, scene.start)
        self.inputs, self.lamps = Inputs.of(scene.settings), lamps(scene)

        order = dispatch.instance_order([item.kind for item in scene.items])
        items, uses = [scene.items[n] for n in order], [self.materials.uses[n] for n in order]
        self.instances = Instances(items, uses, inverted_hulls(scene))
        self._runs = list(zip(items, uses, self.instances.runs, strict=True))
        owners = self.instances.owners.tolist()
        self.items, self.uses = [items[n] for n in owners], [uses[n] for n in owners]  # by instance
        self._kinds = [item.kind for item in self.items]
        self.first_bounded = sum(not kind.is_bounded for kind in self._kinds)
        roots = [self._fields.places[item.part][1] if item.part else 0 for item in items]
        self.instances.records["root"] = np.array(roots)[self.instances.owners]
        typical, materials = [i.typical for i in self.items], [use.material for use in self.uses]
        self.media = Media(typical, materials, scene)
        numbers = np.arange(len(self.media.instances), dtype=np.uint32) + 1
        self.instances.flags[self.media.instances] |= numbers << 16
        self.casters = Casters(typical, materials, scene)
        self.instances.flags[self.casters.instances] |= CASTER
        self.instances.flags[self.casters.lenses] |= LENS
        self.instances.flags[[item in scene.baked_emitters for item in self.items]] |= BAKED
        self.bottom_level = blas or BottomLevel(filter(None, map(geometry_of, items)))
        self._follow_meshes()
        self.table = Table.of(self._cells())
        # The rows of each part of that table. The emitters' radiances follow.
        self.table_parts = [
            self.instances.cell_rows,
            ROWS_PER_LAMP * len(self.lamps),
            len(self.media.instances),
            len(scene.moving_balls),
        ]

        self._lamp_buffer = Buffer("UNIFORM", 16 * ROWS_PER_LAMP * max(len(self.lamps), 1))
        self._ball_buffer = Buffer("UNIFORM", 16 * max(len(scene.moving_balls), 1))
        self.views = {
            "instances": rows_texture(self.instances.records.nbytes // 16 + len(numbers)),
            "tlas_nodes": rows_texture(ROWS_PER_NODE * len(self.items)),
            "emitters": rows_texture(len(self.emitters.table)),
            "links": rows_texture(ROWS_PER_LINK * self.link_count),
            "material_rows": texture_of(self.materials.rows),
            "field_rows": texture_of(self._fields.rows),
            **{name: texture_of(table) for name, table in self._mesh_tables().items()},
        }
        self._textures: dict[str, View] = {}
        self._new_texels: dict[str, View] = {}
        self._drawn: dict[Texture, Texture] = {}  # each changing texture, as it last was
        self._drawn_at: dict[Texture, object] = {}  # and what its inputs were then

    def _follow_meshes(self) -> None:
        """Work out all that changes when a mesh is deformed."""
        blas, roots = self.bottom_level, self.instances.records["root"]
        for item, _, run in self._runs:
            if geometry := geometry_of(item):
                roots[run.start : run.stop] = blas.roots[geometry]
                self.instances.boxes[run.start : run.stop] = blas.boxes[geometry]
        emissive = [(i, run) for i, use, run in self._runs if "EMISSIVE" in use.material.models]
        if self.scene.baked_light:
            emissive = [each for each in emissive if each[0] not in self.scene.baked_emitters]
        self.emitters = Emitters(emissive, blas)

    def _cells(self) -> Iterator[Expr]:
        yield from self.instances.cells()
        for lamp in self.lamps:
            yield from lamp.rows()
        yield from self.media.cells()
        yield from self.scene.moving_balls
        for item, run in self.emitters.runs:
            yield maths.vec4(mean_radiance(item, self.uses[run.start].material, self.scene), 0)

    def _mesh_tables(self) -> dict[str, Array]:
        blas = self.bottom_level
        meshes = {
            "vertices": blas.meshes.rows,
            "faces": np.pad(blas.meshes.faces, ((0, 0), (0, 1))),
        }
        return meshes | {"blas_nodes": blas.node_rows, "blas_leaves": blas.leaf_rows}

    def bindings(self) -> dict[str, Resource]:
        buffers = {"inputs": self.inputs.buffer, "lamps": self._lamp_buffer}
        buffers["occluders"] = self._ball_buffer
        light = panorama(self.scene) | baked_light_bindings(self.scene)
        return {**buffers, **self.views, **self._textures, **light}

    def notes(self) -> dict[str, str]:
        triangles = len(self.bottom_level.meshes.faces)
        return {"objects": f"{len(self.items):,}", "triangles": f"{triangles:,}"}

    def has(self, flags: int) -> bool:
        """Whether any instance has all of these flags."""
        return bool((self.instances.flags & flags == flags).any())

    def area_rays(self, soft_rays: int) -> int:
        """From each hit to all emitters together."""
        return max(soft_rays, 4) * min(len(self.emitters.instances), 3)

    def shadow_rays(self, soft_rays: int) -> int:
        """From each hit, when each lamp that has a size gets `soft_rays`."""
        counts = (soft_rays if lamp.is_soft else 1 for lamp in self.lamps if lamp.shadows)
        return sum(counts) + self.area_rays(soft_rays)

    def intersection_code(self) -> str:
        """The WGSL of `closest_hit`."""
        bounded = len(self.items) - self.first_bounded
        top = constants(
            HAS_TLAS=bounded > MAX_LISTED,
            LISTED_NODES=-(-bounded // 4),
            HAS_SINGLE_SIDES=self.has(CULLS_ITS_BACKS) or self.has(BACKS_TO_PASS),
            HAS_BACKS_TO_PASS=self.has(BACKS_TO_PASS),
            HAS_INVERTED_HULLS=self.has(INVERTED_HULL),
        )
        shapes = dispatch.intersection(set(self._kinds)) + dispatch.surfaces(set(self._kinds))
        return self._instance_code + shapes + top + wgsl("trace/intersect")

    def surface_code(self) -> str:
        """The WGSL of `interaction_of`, and of the materials."""

        def sample(slot: int, is_color: bool, number: str, args: list[str]) -> str:
            texels = "color_texels" if is_color else "number_texels"
            return f"sample_texture({texels}, {number}, {', '.join(args)})"

        return (
            self._instance_code
            + dispatch.surfaces(set(self._kinds))
            + self.materials.wgsl(range(len(self.materials.families)), self.inputs, sample)
            + wgsl("trace/surfaces", "trace/textures")
        )

    def emitter_code(self) -> str:
        """What `emitter_table.wgsl` needs."""
        count = constants(EMITTER_COUNT=len(self.emitters.table))
        return dispatch.emitters(self.emitters.kinds) + dispatch.faces(self.emitters.kinds) + count

    @cached_property
    def _instance_code(self) -> str:
        families, media = range(len(self._fields.families)), len(self.media.instances)
        return (
            wgsl("trace/instances")
            + dispatch.instance_kinds(self._kinds)
            + surroundings(self.scene, self.inputs)
            + (self._fields.wgsl(families, self.inputs) if families else "")
            + constants(MAX_DEPTH_BIAS=float(max((i.depth_bias for i in self.items), default=0)))
            + constants(FIRST_BOUNDED=self.first_bounded)
            + constants(HAS_MEDIA=media > 0, HAS_NESTED_MEDIA=media > 1)
            + constants(TOUCHING_GAP=self.media.touching_gap if media > 1 else 0.0)
            + constants(MEDIA_ROW=self.instances.records.nbytes // 16 if media else 0)
            + self.bottom_level.meshes.layout_code()
        )

    def update(self, values: Mapping[str, Any], links: Array) -> None:
        """Move everything to where it is at these values of time and the sliders."""
        instances = self.instances
        tables = {"links": links}
        if self.bottom_level.at_rest:
            self.bottom_level.deform(values)
            self._follow_meshes()
            tables |= self._mesh_tables()
        rows = checked_finite(self.table.evaluate(values), values)
        parts = np.split(rows, np.cumsum(self.table_parts))
        instance_rows, self.lamp_rows, media, self._ball_rows, radiances = parts
        instances.place(instance_rows, values)
        self._media_rows = media.astype("f4")
        tables["tlas_nodes"], self.top_root = top_level(
            self.first_bounded, instances.boxes, instances.matrices, instances.visible
        )
        self.emitters.update(instances.matrices, radiances[:, :3])
        if self.emitters.instances:
            tables["emitters"] = self.emitters.table
        self._tables, self.values = tables, values
        self._redraw_textures(values)

    def media_around(self, point: Array) -> Array:
        """Those that a point of render space is in, as of the last `update`."""
        return self.media.around(point, self.instances.matrices, self.values)

    def _redraw_textures(self, values: Mapping[str, Any]) -> None:
        lookups = self.materials.textures
        drawn = {lookup.texture for lookup in lookups if is_redrawn(lookup.texture)}
        moment: dict[Texture, object] = {
            t: [evaluate(e, values).tolist() for e in t.expressions()] for t in drawn
        }
        if self._textures and moment == self._drawn_at:
            return
        changed = (t for t in drawn if moment[t] != self._drawn_at.get(t))
        now = self._drawn | {texture: texture.at(values) for texture in changed}
        packed = pack_textures(Lookup(now.get(x.texture, x.texture), x.color) for x in lookups)
        self._new_texels = packed if self._textures else {}
        self._textures, self._drawn, self._drawn_at = self._textures or packed, now, moment

    def upload(self, runner: AnyRunner) -> None:
        for name, view in self._new_texels.items():
            runner.write_texture(self._textures[name].texture, next(iter(view.texture.data)))
        self._new_texels = {}
        # The media's rows follow the instances', which are told their emitters' leaves last of all.
        instances = joined_rows([self.instances.records.view("f4"), self._media_rows])
        for name, table in (self._tables | {"instances": instances}).items():
            runner.write_texture(self.views[name].texture, as_texels(table))
        runner.write(self.inputs.buffer, self.inputs.pack(self.values))
        if self.lamps:
            runner.write(self._lamp_buffer, self.lamp_rows.astype(np.float32))
        if self.scene.moving_balls:
            runner.write(self._ball_buffer, self._ball_rows.astype(np.float32))
