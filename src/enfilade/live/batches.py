"""Instancing: render items sorted into batches, each of which is one instanced draw.

Items share a batch if they have the same mesh, the same shader and the same textures. What differs
among them is found through each instance's record. All meshes are in one vertex and index buffer.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import length
from enfilade.geometry.items import RenderCopies, RenderMesh, RenderPrimitives
from enfilade.geometry.kind import Detail, Kind
from enfilade.gpu.descriptors import Bindings, Buffer, View
from enfilade.live.back_faces import BackFaces
from enfilade.live.extents import Extents
from enfilade.live.ordering import Ordering
from enfilade.live.plan import Plan
from enfilade.live.playback import mesh_playbacks, table_of
from enfilade.live.program import Blending
from enfilade.live.reflections import Reflector
from enfilade.live.solids import Solid, Solids, transmits
from enfilade.live.visibility import BACK_ONLY
from enfilade.maths.operations import to_matrices
from enfilade.maths.table import Table
from enfilade.maths.tape import evaluate
from enfilade.shading.geometry import PackedMeshes
from enfilade.shading.materials import MaterialSlot

_FINE_MESH = 1000  # triangles, from which a mesh also gets a coarser level of detail


@dataclass(eq=False)
class Batch:
    faces: range
    coarse_faces: range  # the very same, if it has no coarser form
    kind: Kind
    use: MaterialSlot  # of its first item; the others differ only in their constants
    casts_shadows: bool
    may_be_shadowed: bool
    surroundings: Reflector | None
    is_lens: bool
    solid: Solid | None
    surrounding_ior: float
    area_light: int | None  # the item, if it is a lamp as well
    field_family: int | None
    back_faces: BackFaces
    is_inverted_hull: bool
    catcher: int | None  # the item, if it has a map of contact shadows
    has_lightmap: bool
    tables: Bindings  # that its vertex shader reads: of its primitives, its copies or its vertices
    copies: int  # of each item
    items: list[int] = field(default_factory=list)
    first_instance: int = 0

    @property
    def is_cut(self) -> bool:
        """Whether only its fully opaque parts hide what is behind it."""
        return self.use.material.is_see_through and not self.is_lens

    @property
    def has_solid_parts(self) -> bool:
        material = self.use.material
        if material.model == "GLASS":
            return self.is_lens
        if "opacity" in material.parameters and material.fixed("opacity") is not None:
            return False
        return not material.fixed("transmission")

    @property
    def is_blended(self) -> bool:
        material = self.use.material
        is_apart = material.has_holes or self.is_lens or material.model == "SHADOW_CATCHER"
        return material.is_see_through and not is_apart

    @property
    def reads_backdrop(self) -> bool:
        return transmits(self.use.material) and not self.is_lens

    @property
    def is_all_solid(self) -> bool:
        """Whether it refracts everywhere, so that nothing shows straight through it."""
        material = self.use.material
        is_solid = material.model == "GLASS" or bool(material.fixed("thickness"))
        return is_solid and "opacity" not in material.parameters

    @property
    def is_rough(self) -> bool:
        return self.use.material.fixed("roughness") != 0

    @property
    def distorts(self) -> bool:
        """Whether what shows through it may be blurred or bent."""
        return self.is_rough or self.solid is not None

    @property
    def pulls_vertices(self) -> bool:
        """Whether its vertex shader reads them itself, and has no vertex or index buffer."""
        return bool(self.tables.keys() & {"primitives", "vertex_rows"})

    @property
    def instances(self) -> int:
        return len(self.items) * self.copies

    @property
    def unsorted_instances(self) -> int:
        """A fragment that casts a ray shows one surface, so a blended one has a second instance."""
        return self.instances * (2 if self.is_blended and self.kind.is_ray_cast else 1)


class Batches:
    def __init__(self, plan: Plan) -> None:
        extents, materials, reflections = plan.extents, plan.materials, plan.reflections
        items, meshes = extents.scene.items, list(_raster_meshes(extents))
        self.geometry = geometry = PackedMeshes(filter(None, meshes))
        self.vertices = Buffer.of(geometry.rows, "VERTEX|STORAGE|COPY_SRC")
        places = [plan.fields.places[item.part] if item.part else (None, 0) for item in items]
        coarse_spans, faces = dict(geometry.spans), [geometry.faces]
        end = len(geometry.faces)
        for mesh, item in dict(zip(meshes, items, strict=True)).items():
            if not mesh or len(mesh.mesh.faces) < _FINE_MESH:
                continue
            coarse = item.kind.coarse_faces(item.original.object.shape, mesh.mesh)
            if coarse is not None:
                coarse_spans[mesh] = range(end, end + len(coarse))
                end += len(coarse)
                faces.append((coarse + geometry.first_vertices[mesh]).astype(np.int32))
        self.indices = Buffer.of(
            np.concatenate(faces) if len(faces) > 1 else faces[0], "INDEX|STORAGE|COPY_SRC"
        )

        self.playbacks = list(mesh_playbacks(geometry, self.vertices, self.indices))
        self.tables: dict[RenderPrimitives | RenderCopies, View] = {}

        found: dict[Any, Batch] = {}
        solids = Solids(extents, [use.material for use in materials.uses])
        # Floors go last: by then much of them is hidden, and need not be shaded.
        for index in np.argsort(extents.is_endless, kind="stable").tolist():
            kind, use, mesh = items[index].kind, materials.uses[index], meshes[index]
            traits = (
                bool(plan.shadows.casters[index]),
                bool(plan.shadows.receivers[index]),
                reflections.of_item.get(index),
                index in reflections.lenses,
                solids.kinds[index],
                solids.surrounding_ior(index),
                index if index in plan.area_lights else None,
                places[index][0],
                BackFaces.of(items[index]),
                bool(extents.is_inverted_hull[index]),
                index if index in plan.contact_views else None,
                items[index].has_lightmap,
            )
            primitives, copies = items[index].original.primitives, items[index].copies
            key = (
                mesh,
                primitives,
                copies,
                use.material.may_be_gouraud,
                use.family,
                use.textures,
                *traits,
            )
            if key not in found:
                proxies = range(primitives.count * kind.proxy_triangles if primitives else 0)
                fine, rough = (geometry.spans[mesh], coarse_spans[mesh]) if mesh else (proxies,) * 2
                tables = self._tables_of(primitives=primitives, copies=copies)
                if not kind.is_ray_cast and use.material.may_be_gouraud:
                    tables |= {"corner_vertices": self.indices, "vertex_rows": self.vertices}
                found[key] = Batch(fine, rough, kind, use, *traits, tables, items[index].count)
            found[key].items.append(index)
        self.all = list(found.values())

        # An instance's record is described in `wgsl/instances.wgsl`.
        records = [(n, use.row, 0, places[n][1]) for n, use in enumerate(materials.uses)]
        self._records = np.array(records, np.uint32).reshape(-1, 4)
        rows = [self._records[:0]]
        for batch in self.all:
            own = self._records[batch.items].repeat(batch.copies, axis=0)
            own[:, 2] = 4 * (np.arange(len(own)) % batch.copies)
            backs = own + np.array((0, 0, BACK_ONLY, 0), np.uint32)
            rows.append(np.concatenate([own, backs])[: batch.unsorted_instances])
        for batch, first in zip(self.all, accumulate(map(len, rows)), strict=False):
            batch.first_instance = first
        self.instances = Buffer.of(np.concatenate(rows), "VERTEX")

        self.blended = [batch for batch in self.all if batch.is_blended]
        blended_items = [index for batch in self.blended for index in batch.items]
        closed = [batch for batch in self.blended if batch.solid in (Solid.BALL, Solid.CLOSED)]
        self.ordering = Ordering.of(extents, blended_items, {n for b in closed for n in b.items})
        self.blending = self._blending(extents, blended_items) if self.blended else None

    def _tables_of(self, **sources: RenderPrimitives | RenderCopies | None) -> Bindings:
        for source in sources.values():
            if source and source not in self.tables:
                self.tables[source], playback = table_of(source)
                self.playbacks += [playback] if playback else []
        return {name: self.tables[source] for name, source in sources.items() if source}

    def _blending(self, extents: Extents, items: list[int]) -> Blending:
        are_apart = self.ordering.can_sort
        radii = length(extents.halves) if are_apart else extents.halves.min(axis=1)
        balls = [maths.vec4(extents.center(n), radii[n]) for n in items]
        batches = np.repeat(np.arange(len(self.blended)), [len(b.items) for b in self.blended])
        buffer = Buffer("VERTEX", 2 * 16 * len(items))  # a record for each back and each front
        return Blending(Table.of(balls), batches, self._records[items], buffer, are_apart)


def _raster_meshes(extents: Extents) -> Iterator[RenderMesh | None]:
    """What to draw for each item, at the level of detail that its kind chooses.

    Primitives have no mesh: their vertex shader makes up its own.
    """
    scene = extents.scene
    unframed = cache(RenderMesh.unframed)
    groups = [(item.kind, item.original.object.shape.low_poly is None) for item in scene.items]
    counts: Counter[tuple[Kind, bool]] = Counter()
    for group, item in zip(groups, scene.items, strict=True):
        counts[group] += item.count
    for index, given in enumerate(scene.items):
        item, halves, target = given.typical, extents.halves[index], None
        if given.copies:
            matrix = to_matrices(evaluate(item.render_from_mesh, scene.start))
            halves = length(matrix[:3, :3].T) * np.ptp(item.box, axis=0) / 2
        if extents.is_landscape[index]:
            matrix = extents.matrices[index]
            target = np.linalg.pinv(matrix[:3, :3]) @ (scene.target - matrix[:3, 3])
        detail = Detail(halves / scene.view_scale, counts[groups[index]], target)
        mesh = None if item.has_lightmap else item.kind.raster_mesh(item, detail)
        yield None if item.primitives else unframed(mesh) if mesh else item.render_mesh
