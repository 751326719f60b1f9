"""Items sorted into batches, each of which is one instanced draw."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.gpu.descriptors import Buffer
from enfilade.live.extents import Extents
from enfilade.live.meshes import coarse_faces, solids_for
from enfilade.live.program import Blending
from enfilade.live.reflections import FlatMirror, Probe, Reflections
from enfilade.live.shadows import Shadows
from enfilade.maths.table import Table
from enfilade.shading.fields import Fields
from enfilade.shading.geometry import pack_solids
from enfilade.shading.materials import Materials, Use


@dataclass(eq=False)
class Batch:
    faces: range
    coarse_faces: range  # the very same, if it has no coarser form
    use: Use  # of its first item; the others differ only in their constants
    casts_shadows: bool
    may_be_shadowed: bool
    surroundings: FlatMirror | Probe | None
    is_lens: bool
    area_light: int | None  # the item, if it is a lamp as well
    field_family: int | None
    items: list[int] = field(default_factory=list)
    first_instance: int = 0

    @property
    def is_cut(self) -> bool:
        """Whether only its fully opaque parts hide what is behind it."""
        return self.use.material.is_see_through and not self.is_lens

    @property
    def has_solid_parts(self) -> bool:
        if self.use.material.model == "GLASS":
            return self.is_lens
        opacity = self.use.material.parameters.get("opacity")
        return opacity is None or not opacity.is_constant

    @property
    def is_blended(self) -> bool:
        material = self.use.material
        return material.is_see_through and not material.has_holes and not self.is_lens


class Batches:
    def __init__(
        self,
        extents: Extents,
        materials: Materials,
        fields: Fields,
        reflections: Reflections,
        area_lights: Container[int],
        shadows: Shadows,
    ) -> None:
        solids = solids_for(extents)
        self.geometry = geometry = pack_solids(solids)
        self.vertices = Buffer.of(geometry.rows, "VERTEX|STORAGE")
        places = [
            fields.places[item.part] if item.part else (None, 0)
            for item in extents.render_scene.items
        ]
        coarse_spans, faces = dict(geometry.spans), [geometry.faces]
        end = len(geometry.faces)
        for solid, item in dict(zip(solids, extents.render_scene.items, strict=True)).items():
            if (coarse := coarse_faces(item.object.shape, solid.mesh)) is not None:
                coarse_spans[solid] = range(end, end + len(coarse))
                end += len(coarse)
                faces.append((coarse + geometry.first_vertices[solid]).astype(np.int32))
        self.indices = Buffer.of(np.concatenate(faces) if len(faces) > 1 else faces[0], "INDEX")

        found: dict[Any, Batch] = {}
        # Floors go last: by then much of them is hidden, and need not be shaded.
        for index in np.argsort(extents.is_endless, kind="stable").tolist():
            use, solid = materials.uses[index], solids[index]
            traits = (
                bool(shadows.casters[index]),
                bool(shadows.receivers[index]),
                reflections.of_item.get(index),
                index in reflections.lenses,
                index if index in area_lights else None,
                places[index][0],
            )
            key = (solid, use.family, use.textures, *traits)
            if key not in found:
                found[key] = Batch(geometry.spans[solid], coarse_spans[solid], use, *traits)
            found[key].items.append(index)
        self.all = list(found.values())

        # An instance's record: its item, its material's row, the side to draw, and its field's row.
        records: list[tuple[int, ...]] = []
        for batch in self.all:
            batch.first_instance = len(records)
            records += [
                (index, materials.uses[index].row, 0, places[index][1]) for index in batch.items
            ]
        self._records = np.array(records, np.uint32).reshape(-1, 4)
        self.instances = Buffer.of(self._records, "VERTEX")
        self.blended = [batch for batch in self.all if batch.is_blended]
        self.blending = self._blending(extents) if self.blended else None

    def _blending(self, extents: Extents) -> Blending:
        balls = []
        records: list[Array] = []
        for batch in self.blended:
            records.append(self._records[batch.first_instance :][: len(batch.items)])
            for index in batch.items:
                balls.append(maths.vec4(extents.center(index), extents.halves[index].min()))
        batches = np.repeat(np.arange(len(records)), [len(part) for part in records])
        buffer = Buffer("VERTEX", 2 * 16 * len(batches))  # a record for each back and each front
        return Blending(Table.of(balls), batches, np.concatenate(records), buffer)
