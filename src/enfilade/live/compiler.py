"""A stage as a `Program`: animate, then draw shadow maps, probes, mirrors and the picture."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from enfilade import maths
from enfilade.arrays import length
from enfilade.gpu.descriptors import (
    Bundle,
    Draw,
    RenderPass,
    Resource,
    Slice,
    Texture,
    View,
)
from enfilade.live import views
from enfilade.live.animation import AnimatedTable
from enfilade.live.batches import Batch, Batches
from enfilade.live.extents import Extents, names_in
from enfilade.live.lighting import lighting_for
from enfilade.live.painter import DEPTH_FORMAT, LIGHT_FORMAT, SHADOW_FORMAT, Painter
from enfilade.live.panels import panels
from enfilade.live.passes import DRAWN_AND_READ, SMOOTH, ProbePasses, ShadowPasses
from enfilade.live.planes import plane_shadows
from enfilade.live.program import HURRIED, Program, Step
from enfilade.live.reflections import FlatMirror, Probe, Reflections
from enfilade.live.reshaping import reshaping_steps
from enfilade.live.shadows import ANCHOR, Shadows
from enfilade.maths.table import Layout, Table
from enfilade.maths.tape import record
from enfilade.scene.stage import Stage
from enfilade.shading.fields import Fields
from enfilade.shading.geometry import local_rows
from enfilade.shading.inputs import Inputs
from enfilade.shading.lights import ROWS_PER_LAMP, lamps
from enfilade.shading.materials import Materials
from enfilade.shading.rows import texture_of


def compile_stage(stage: Stage, samples: int = 4) -> Program:
    """`samples` is 4 for multisampled edges, or 1 for the centre of each pixel."""
    return _Compiler(stage, samples).program()


class _Compiler:
    def __init__(self, stage: Stage, samples: int) -> None:
        self.stage, self.samples = stage, samples
        self.inputs = Inputs.of(stage, views.CAMERA_INPUTS | {HURRIED: 1, ANCHOR.data.name: 3})
        self.extents, self.materials = Extents(stage), Materials(stage)
        fields = Fields(stage)
        self.panels = panels(self.extents, self.materials)
        self.lamps = [*self.panels.values(), *lamps(stage)]
        self.changes = names_in(
            stage.ambient,
            stage.background,
            *(value for item in stage.items for value in item.motions),
            *(row for lamp in self.lamps for row in lamp.rows()),
            *(
                value
                for use in set(self.materials.uses)
                for value in use.finish.parameters.values()
            ),
        )
        self.is_still = not self.changes & {"time", "visitor"}

        casters = np.array([item.object.shadows for item in stage.items], bool)
        self.planes = list(plane_shadows(self.extents, self.materials))
        casters[[index for index, *_ in self.planes]] = False
        # A lone glowing object casts no shadow in its own light, and need not widen its map.
        casters[list(self.panels)] &= len(self.lamps) > 1
        self.shadows = Shadows(self.extents, self.lamps, casters)
        self.reflections = Reflections(self.extents, self.materials, self.is_still)
        self.batches = Batches(
            self.extents, self.materials, fields, self.reflections, self.panels, casters
        )
        self.near = self._near()

        are_partial = any(b.casts_shadows and b.use.finish.is_see_through for b in self.batches.all)
        lighting = lighting_for(self.lamps, self.shadows, len(self.planes), are_partial)
        self.shadow_passes = ShadowPasses(self.shadows, self.lamps)
        resources = self._lay_out_table(lighting.order) | self.shadow_passes.bindings
        resources |= {
            "field_rows": texture_of(fields.rows),
            "outline_sampler": resources["shadow_sampler"],
        }
        self.outline_depths = [
            View(Texture(SHADOW_FORMAT, DRAWN_AND_READ, size)) for size in (None, (1, 1, 1))
        ]
        self.painter = Painter(
            stage,
            self.inputs,
            self.materials,
            fields,
            self.batches,
            lighting,
            resources,
            samples,
        )
        self.reflected: dict[FlatMirror | Probe | None, dict[str, Resource]] = {None: {}}
        self.targets: dict[int | None, tuple[View | None, View]] = {}

    def program(self) -> Program:
        reshaping = reshaping_steps(self.batches.geometry, self.batches.vertices, self.inputs)
        steps = [*self.table.steps(), *reshaping, *self._shadow_steps()]
        if self.reflections.of_item:
            for probe in (self.reflections.sky, *self.reflections.probes):
                steps += self._probe_steps(probe)
        images = {m: Texture(LIGHT_FORMAT, DRAWN_AND_READ, None) for m in self.reflections.mirrors}
        for mirror, image in images.items():
            steps += self._screen_steps(self._view(self.view_rows[mirror]), View(image), mirror)
        self.reflected |= {
            mirror: {"mirror_image": View(image)} for mirror, image in images.items()
        }
        picture = Texture(LIGHT_FORMAT, f"{DRAWN_AND_READ}|COPY_SRC", None)
        steps += self._screen_steps(views.bound(self.inputs.buffer, 0), View(picture), None)

        center, radius = self.extents.ball_around(np.ones(len(self.stage.items), bool))
        far = 64 * self.stage.reach + 2 * (float(length(center - self.stage.eye)) + radius)
        # The camera's target may be any distance ahead; the size of the scene says more.
        pace = (
            0.45 * float(np.clip(self.stage.reach, radius / 30, 4 * radius)) * self.stage.frame.unit
        )
        anchor, blending = record([self.shadows.anchor]), self.batches.blending
        frame = self.stage.frame
        return Program(
            self.inputs,
            tuple(steps),
            picture,
            blending,
            frame,
            anchor,
            "time" in self.changes,
            pace,
            self.near,
            far,
        )

    def _near(self) -> float:
        """Near enough for the nearest thing, and no nearer, since that costs precision in depth."""
        centers = self.extents.centers[~self.extents.is_endless]
        nearest = length(centers - self.stage.eye).min(initial=self.stage.reach)
        return max(float(nearest), self.stage.reach / 100) / 200

    def _lay_out_table(self, lamp_order: list[int]) -> dict[str, Resource]:
        """All that may move: instances, then lamps, then the views of every pass but the last."""
        table = Layout()
        for item in self.stage.items:
            table.add(item.render_from_mesh, *local_rows(item))
        first_lamp = table.align(views.ROWS_PER_VIEW)
        for index in lamp_order:
            shadow = self.shadows.of_lamp.get(index)
            table.add(*self.lamps[index].rows(shadow.first_layer if shadow else 0))
        first_plane = table.align(views.ROWS_PER_VIEW)
        for _, *rows in self.planes:
            table.add(*rows)
        self.first_map = table.align(views.ROWS_PER_VIEW)
        for shadow in self.shadows.of_lamp.values():
            for layer, view in enumerate(shadow.maps, shadow.first_layer):
                view.add_to(table, layer, is_reflection=False)
        self.view_rows: dict[FlatMirror | Probe, int] = {
            mirror: mirror.view.add_to(table) for mirror in self.reflections.mirrors
        }
        for probe in (self.reflections.sky, *self.reflections.probes):
            faces = [
                views.perspective(probe.center, axes, 1, self.near) for axes in views.CUBE_FACES
            ]
            self.view_rows[probe] = min(
                replace(face, lens=maths.vec4(probe.radius)).add_to(table) for face in faces
            )
        self.table = AnimatedTable(Table.of(table.cells), self.inputs)
        return {
            "inputs": self.inputs.buffer,
            "table": self.table.rows,
            "material_rows": texture_of(self.materials.rows),
            "lamps": Slice(
                self.table.buffer, 16 * first_lamp, 16 * ROWS_PER_LAMP * max(len(self.lamps), 1)
            ),
            "maps": views.bound(self.table.buffer, self.first_map, max(self.shadows.layers, 1)),
            "planes": Slice(self.table.buffer, 16 * first_plane, 32 * max(len(self.planes), 1)),
            "smooth_sampler": SMOOTH,
        }

    def _view(self, row: int, index: int = 0) -> Slice:
        return views.bound(self.table.buffer, row + index * views.ROWS_PER_VIEW)

    def _shadow_steps(self) -> Iterator[Step]:
        casters = [batch for batch in self.batches.all if batch.casts_shadows]
        cut = {
            self.materials.uses[index]
            for b in casters
            if "opacity" in b.use.finish.parameters
            for index in b.items
        }
        watches = self.shadows.watches | names_in(
            *(use.finish.parameters["opacity"] for use in cut)
        )
        for index, shadow in self.shadows.of_lamp.items():
            itself = [*self.panels][index] if index < len(self.panels) else -1
            for layer, viewpoint in enumerate(shadow.maps, shadow.first_layer):
                view = self._view(self.first_map, layer)
                draws = [self.painter.depth_draw(b, view) for b in casters if b.panel != itself]
                for command in self.shadow_passes.of(layer, view, draws, self.lamps[index].is_soft):
                    yield Step(command, watches | names_in(*viewpoint.cells()))

    def _probe_steps(self, probe: Probe) -> list[Step]:
        faces = [self._view(self.view_rows[probe], face) for face in range(6)]
        passes = ProbePasses(probe, faces)
        if probe is self.reflections.sky:
            watches = names_in(self.stage.background)
            draws = [self.painter.sky_draw(view, alone=True) for view in faces]
            drawn = [Step(RenderPass((draw,), passes.sheet)) for draw in draws]
        else:
            watches = self.changes | (names_in(ANCHOR) if self.shadows.follow_visitor else set())
            drawn = [self._scene_step(view, passes.sheet, probe) for view in faces]
        self.reflected[probe] = passes.bindings
        return [replace(step, watches=watches) for step in passes.steps(drawn)]

    def _screen_steps(self, view: Slice, target: View, seer: FlatMirror | None) -> Iterator[Step]:
        outlined = [batch for batch in self.batches.all if batch.use.finish.is_outlined]
        if draws := tuple(self.painter.depth_draw(batch, view) for batch in outlined):
            yield Step(RenderPass((Bundle(draws),), depth=self.outline_depths[0]))
        yield self._scene_step(view, target, seer)

    def _scene_step(self, view: Slice, target: View, seer: FlatMirror | Probe | None) -> Step:
        """The scene as a mirror or a probe sees it, or else the camera."""

        def draw(batch: Batch, *, blended: bool) -> Draw | None:
            source, shared = batch.surroundings, self.reflections.shared
            # Nothing is reflected in itself, nor in the shared probe, which may be inside it.
            is_hidden = source is seer or (seer is shared and source in self.reflections.probes)
            if seer and is_hidden and not (isinstance(seer, Probe) and seer.is_in_the_open):
                return None
            # Probes do not show in probes, nor mirrors in mirrors: they have not all been drawn.
            if source and (isinstance(seer, Probe) or source not in self.reflected):
                source = self.reflections.sky if seer is shared else shared
            has_depths = batch.use.finish.is_outlined and not isinstance(seer, Probe)
            own: dict[str, Resource] = {
                "view": view,
                "outline_depths": self.outline_depths[not has_depths],
            }
            return self.painter.scene_draw(batch, own | self.reflected[source], blended=blended)

        solid = [draw(batch, blended=False) for batch in self.batches.all if batch.has_solid_parts]
        background = self.stage.background
        clear = (*background.data.clip(0, 6e4).tolist(), 0) if background.is_constant else (0,) * 4
        sky = [] if background.is_constant else [self.painter.sky_draw(view)]
        multisampled, depth = self._attachments(target.texture)
        color, resolve = (multisampled, target) if multisampled else (target, None)
        bundle = Bundle(tuple(filter(None, [*solid, *sky])))
        blended = tuple(draw(batch, blended=True) for batch in self.batches.blended)
        return Step(RenderPass((bundle,), color, resolve, depth, clear), None, blended)

    def _attachments(self, target: Texture) -> tuple[View | None, View]:
        """The multisampled colour, if any, and the depth. Passes of one size share them."""
        side = target.size[0] if target.size else None
        if side not in self.targets:
            size = (side, side, 1) if side else None
            color, depth = (
                View(Texture(format, "RENDER_ATTACHMENT", size, samples=self.samples))
                for format in (LIGHT_FORMAT, DEPTH_FORMAT)
            )
            self.targets[side] = color if self.samples > 1 else None, depth
        return self.targets[side]
