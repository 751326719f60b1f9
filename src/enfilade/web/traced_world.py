"""One space, for a page's tracers: what `player/trace_world.js` needs to fill in its tables.

A page holds no tree and no second copy of a mesh or a texture. It takes the vertices from the
rasteriser's own buffers, after running its deformers, and builds the trees there. What changes
from frame to frame is a table of expressions, as it is in Python.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.geometry.items import RenderItem, RenderMesh, RenderPrimitives
from enfilade.geometry.kinds import KINDS
from enfilade.gpu import descriptors as d
from enfilade.gpu.shaders import wgsl
from enfilade.live.compiler import Compiler
from enfilade.maths import matrices
from enfilade.maths.expression import with_inputs
from enfilade.maths.tape import Tape, record
from enfilade.maths.values import symbol
from enfilade.post.draws import full_screen_pass
from enfilade.scene.texture import Lookup
from enfilade.shading.rows import WIDTH, rows_texture, texture_of
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.acceleration import BottomLevel, geometry_of
from enfilade.trace.emitters import axial_areas
from enfilade.trace.light_trees import sky_pyramid
from enfilade.trace.sources import SourceBlock, Sources
from enfilade.trace.texels import directory_rows
from enfilade.trace.world import World
from enfilade.web.archive import Archive

_GEOMETRY_TABLES = ("vertices", "faces", "blas_nodes", "blas_leaves")
_TALLEST_POOL = 2048  # rows in a layer


class SharedGeometry:
    """What both tracers take from the rasteriser, and the tables that they make of it."""

    def __init__(self, live: Compiler) -> None:
        self.tables = live.batches.tables
        own = list(filter(None, map(geometry_of, live.scene.items)))
        self.blas = BottomLevel([*live.batches.geometry.spans, *own], has_trees=False)
        self.geometries = list(dict.fromkeys(own))
        self._views = {name: rows_texture(1) for name in _GEOMETRY_TABLES}
        self.described: Any = None  # once it is packed
        self._pooling: list[d.RenderPass] = []

    def world(self, graph: PortalGraph, space: int, live: Compiler) -> World:
        world = World(graph, space, self.blas)
        if "mip_levels" not in self._views:
            self._views |= self._pools(list(world.materials.textures), live)
        world.views |= self._views
        return world

    def pack(self, live: Compiler, archive: Archive) -> None:
        """After this the compiler is not needed, and its memory can go."""
        batches, meshes = live.batches, self.blas.meshes
        rows, faces = batches.geometry.vertices.size // 4, len(batches.geometry.faces)
        described = {
            "inputs": live.inputs,
            "updates": live.updates,
            "pooling": self._pooling,
            "vertices": d.Slice(batches.vertices, 0, 16 * rows),
            "faces": d.Slice(batches.indices, 0, 12 * faces),
            "rowsPerVertex": meshes.rows_per_vertex,
            "geometries": list(map(self._geometry, self.geometries)),
            "views": {name: view for name, view in self._views.items() if name != "mip_levels"},
        }
        # The rasteriser draws some shapes with simpler meshes, so it lacks their true ones.
        others = meshes.vertices.reshape(-1, 4)[rows:], meshes.faces[faces:]
        more = {"others": [archive.blob(each) for each in others]}
        self.described = archive.part(archive.plain(described) | more)

    def _geometry(self, geometry: RenderMesh | RenderPrimitives) -> dict[str, Any]:
        span, table = self.blas.spans[geometry], None
        if isinstance(geometry, RenderPrimitives):
            table, changes = self.tables[geometry], bool(geometry.data.series)
        else:
            changes = geometry.deformer is not None
        return {
            "first": span.start,
            "count": len(span),
            "step": span.step,
            "table": table,
            "changes": changes,
        }

    def _pools(self, lookups: list[Lookup], live: Compiler) -> dict[str, d.View]:
        """As `pack_textures` gives, and the passes that fill them."""
        sources = [live.pipelines.textures.view_of(lookup) for lookup in lookups]
        directory, spans = directory_rows(lookups, [_level_sizes(s.texture) for s in sources])
        views = {"mip_levels": texture_of(directory)}
        for is_color, name in ((True, "color_texels"), (False, "number_texels")):
            own = [
                (s, span)
                for x, s, span in zip(lookups, sources, spans, strict=True)
                if x.color == is_color
            ]
            rows = -(-max((span.stop for _, span in own), default=1) // WIDTH)
            height = min(1 << (rows - 1).bit_length(), _TALLEST_POOL)
            format = "rgba8unorm-srgb" if is_color else "rgba8unorm"
            size = WIDTH, height, -(-rows // height)
            pool = d.Texture(format, "TEXTURE_BINDING|RENDER_ATTACHMENT", size)
            views[name] = d.View(pool, "2d-array")
            self._pooling += [each for source, span in own for each in _copies(source, pool, span)]
        return views


def _level_sizes(texture: d.Texture) -> list[tuple[int, int]]:
    assert texture.size
    width, height, _ = texture.size
    return [(max(width >> level, 1), max(height >> level, 1)) for level in range(texture.mips)]


def _copies(source: d.View, pool: d.Texture, span: range) -> list[d.RenderPass]:
    """A pass for each layer of the pool that the texture reaches."""
    assert pool.size
    height, passes = pool.size[1], []
    for layer in range(span.start // (WIDTH * height), (span.stop - 1) // (WIDTH * height) + 1):
        first = span.start - layer * WIDTH * height
        top, bottom = max(first // WIDTH, 0), min(-(-(first + len(span)) // WIDTH), height)
        place = d.Buffer.of(np.array([first, 0, 0, 0], np.int32), "UNIFORM")
        target = d.View(pool, layer=layer)
        drawn = full_screen_pass(
            wgsl("trace/pool_texels"), target, source=source, first_texel=place
        )
        passes.append(replace(drawn, clear=None, scissor=(0, top, WIDTH, bottom - top)))
    return passes


def described_world(world: World, shared: SharedGeometry, archive: Archive) -> dict[str, Any]:
    numbers = {geometry: number for number, geometry in enumerate(shared.geometries)}
    instances, emissive = world.instances, {item for item, _ in world.emitters.runs}
    items = []
    for run in instances.runs:
        item, record = world.items[run.start], instances.records[run.start]
        geometry = geometry_of(item)
        areas = (
            axial_areas(item.original.render_mesh) if item in emissive and not geometry else None
        )
        items.append(
            {
                "count": len(run),
                "words": [record[name] for name in ("root", "family", "material_row")],
                "geometry": numbers[geometry] if geometry else None,
                "box": item.original.box,
                "copies": shared.tables[item.copies] if item.copies else None,
                "isEndless": item.is_endless,
                "isEmissive": item in emissive,
                "areas": areas,
                "inside": _inside(item) if instances.flags[run.start] >> 16 else None,
            }
        )
    bindings = world.bindings()
    names = ("instances", "tlas_nodes", "emitters", "links", "lamps", "occluders")
    described = {
        "items": items,
        "table": world.table,
        "parts": world.table_parts,
        "inputs": world.inputs,
        "firstBounded": world.first_bounded,
        "media": world.media.instances,
        "bindings": {name: bindings[name] for name in names},
    }
    flags = archive.blob(instances.flags)
    return archive.plain(described) | {"flags": flags, "geometry": shared.described}


def _inside(item: RenderItem) -> Tape | None:
    """Whether the point "@mesh", of mesh space, is in a solid. Triangles must be asked instead."""
    one, point = item.original, symbol("@mesh", 3)
    if one.part:
        local = matrices.transform_point(one.local_from_mesh, point)
        return record([with_inputs(one.part.distance, {"@p": local}) < 0])
    if one.is_plane or one.object.shape.is_ball:
        return record([point.y < 0 if one.is_plane else maths.length(point) < 1])
    return None


def described_sources(
    world: World, block: SourceBlock, sources: Sources, archive: Archive
) -> dict[str, Any]:
    """For `player/trace_sources.js`. The sky is sampled by its light at the start."""
    scene, sky = world.scene, np.zeros((0, 4))
    if block.has_sky:
        sky = sky_pyramid(scene.sky_light, scene.environment, scene.start)
    emitters: list[tuple[bool, int]] = [
        (block.is_plain(run.start), KINDS.index(item.kind)) for item, run in world.emitters.runs
    ]
    described = {
        "inTree": block.in_tree,
        "emitters": emitters,
        "routes": sources.routes.listed,
        "ends": list(map(sources.routes.end_of, sources.routes.listed)),
        "hasMore": sources.routes.has_more,
        "view": world.views["sources"],
    }
    return {"sources": archive.plain(described) | {"sky": archive.blob(sky.astype(np.float32))}}
