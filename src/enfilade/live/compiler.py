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
    RenderPipeline,
    Resource,
    Sampler,
    Slice,
    Texture,
    View,
)
from enfilade.gpu.shaders import shader, wgsl
from enfilade.live import views
from enfilade.live.animation import AnimatedTable
from enfilade.live.batches import Batch, Batches
from enfilade.live.extents import Extents, names_in
from enfilade.live.painter import DEPTH_FORMAT, LIGHT_FORMAT, SHADOW_FORMAT, Painter, lighting_code
from enfilade.live.panels import panels
from enfilade.live.program import Program, Step
from enfilade.live.reflections import FlatMirror, Probe, Reflections
from enfilade.live.shadows import ANCHOR, Shadows
from enfilade.maths.table import Table
from enfilade.maths.tape import record
from enfilade.scene.stage import Stage
from enfilade.shading.geometry import local_rows
from enfilade.shading.inputs import Inputs
from enfilade.shading.lights import ROWS_PER_LAMP, lamps
from enfilade.shading.materials import Materials
from enfilade.shading.rows import texture_of

_DRAWN_AND_READ = "RENDER_ATTACHMENT|TEXTURE_BINDING"
_LINEAR = {"mag_filter": "linear", "min_filter": "linear"}


def compile_stage(stage: Stage, samples: int = 4) -> Program:
    """`samples` is 4 for multisampled edges, or 1 for the centre of each pixel."""
    return _Compiler(stage, samples).program()


class _Compiler:
    def __init__(self, stage: Stage, samples: int) -> None:
        self.stage, self.samples = stage, samples
        self.inputs = Inputs.of(stage, views.CAMERA_INPUTS | {ANCHOR.data.name: 3})
        self.extents, self.materials = Extents(stage), Materials(stage)
        self.panels = panels(self.extents, self.materials)
        self.lamps = [*self.panels.values(), *lamps(stage)]
        self.changes = names_in(
            stage.ambient,
            stage.background,
            *(item.render_from_mesh for item in stage.items),
            *(row for lamp in self.lamps for row in lamp.rows()),
            *(
                value
                for use in set(self.materials.uses)
                for value in use.finish.parameters.values()
            ),
        )
        self.is_still = not self.changes & {"time", "visitor"}

        casters = np.array([item.object.shadows for item in stage.items], bool)
        # A lone glowing object casts no shadow in its own light, and need not widen its map.
        casters[list(self.panels)] &= len(self.lamps) > 1
        self.shadows = Shadows(self.extents, self.lamps, casters)
        self.reflections = Reflections(self.extents, self.materials, self.is_still)
        self.batches = Batches(self.extents, self.materials, self.reflections, self.panels)
        self.near = self._near()

        lamp_order, lighting = lighting_code(self.lamps, self.shadows)
        resources = self._lay_out_table(lamp_order) | self._shadow_resources()
        self.painter = Painter(
            stage, self.inputs, self.materials, self.batches, lighting, resources, samples
        )
        self.reflected: dict[FlatMirror | Probe | None, dict[str, Resource]] = {None: {}}
        self.targets: dict[int | None, tuple[View | None, View]] = {}

    def program(self) -> Program:
        steps = [*self.table.steps(), *self._shadow_steps()]
        if self.reflections.of_item:
            for probe in (self.reflections.sky, *self.reflections.probes):
                steps += self._probe_steps(probe)
        images = {m: Texture(LIGHT_FORMAT, _DRAWN_AND_READ, None) for m in self.reflections.mirrors}
        for mirror, image in images.items():
            steps.append(self._scene_step(self._view(self.view_rows[mirror]), View(image), mirror))
        self.reflected |= {
            mirror: {"mirror_image": View(image)} for mirror, image in images.items()
        }
        picture = Texture(LIGHT_FORMAT, f"{_DRAWN_AND_READ}|COPY_SRC", None)
        steps.append(self._scene_step(views.bound(self.inputs.buffer, 0), View(picture), None))

        center, radius = self.extents.ball_around(np.ones(len(self.stage.items), bool))
        far = 64 * self.stage.reach + 2 * (float(length(center - self.stage.eye)) + radius)
        anchor, blending = record([self.shadows.anchor]), self.batches.blending
        frame = self.stage.frame
        return Program(self.inputs, tuple(steps), picture, blending, frame, anchor, self.near, far)

    def _near(self) -> float:
        """Near enough for the nearest thing, and no nearer, since that costs precision in depth."""
        centers = self.extents.centers[~self.extents.is_endless]
        nearest = length(centers - self.stage.eye).min(initial=self.stage.reach)
        return max(float(nearest), self.stage.reach / 100) / 200

    def _lay_out_table(self, lamp_order: list[int]) -> dict[str, Resource]:
        """All that may move: instances, then lamps, then the views of every pass but the last."""
        table = Table()
        for item in self.stage.items:
            table.add(item.render_from_mesh, *local_rows(item.local_from_mesh))
        first_lamp = table.align(views.ROWS_PER_VIEW)
        for index in lamp_order:
            shadow = self.shadows.of_lamp.get(index)
            table.add(*self.lamps[index].rows(shadow.first_layer if shadow else 0))
        self.first_map = table.align(views.ROWS_PER_VIEW)
        for shadow in self.shadows.of_lamp.values():
            for view in shadow.maps:
                view.add_to(table)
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
        self.table = AnimatedTable(table, self.inputs)
        return {
            "inputs": self.inputs.buffer,
            "table": self.table.rows,
            "material_rows": texture_of(self.materials.rows),
            "lamps": Slice(
                self.table.buffer, 16 * first_lamp, 16 * ROWS_PER_LAMP * max(len(self.lamps), 1)
            ),
            "maps": views.bound(self.table.buffer, self.first_map, max(self.shadows.layers, 1)),
            "smooth_sampler": Sampler(_LINEAR | {"mipmap_filter": "linear"}),
        }

    def _view(self, row: int, index: int = 0) -> Slice:
        return views.bound(self.table.buffer, row + index * views.ROWS_PER_VIEW)

    # Shadows.

    def _shadow_resources(self) -> dict[str, Resource]:
        # Mesa's OpenGL driver reads zeros from an array of one layer, or of a multiple of six.
        layers = max(self.shadows.layers + (self.shadows.layers % 6 == 0), 2)
        size = self.shadows.size if self.shadows.layers else 1
        self.shadow_maps = Texture(SHADOW_FORMAT, _DRAWN_AND_READ, (size, size, layers))
        whole = View(self.shadow_maps, "2d-array")
        comparer = Sampler(_LINEAR | {"compare": "less-equal"})
        return {"shadow_maps": whole, "shadow_depths": whole, "shadow_sampler": comparer}

    def _shadow_steps(self) -> Iterator[Step]:
        casters = [batch for batch in self.batches.all if batch.casts_shadows]
        see_through = {self.materials.uses[i] for b in casters if b.is_cut for i in b.items}
        watches = self.shadows.watches | names_in(
            *(u.finish.parameters["opacity"] for u in see_through)
        )
        for index, shadow in self.shadows.of_lamp.items():
            itself = [*self.panels][index] if index < len(self.panels) else -1
            for layer, viewpoint in enumerate(shadow.maps, shadow.first_layer):
                view = self._view(self.first_map, layer)
                draws = [self.painter.shadow_draw(b, view) for b in casters if b.panel != itself]
                command = RenderPass(
                    (Bundle(tuple(draws)),), depth=View(self.shadow_maps, layer=layer)
                )
                yield Step(command, watches | names_in(*viewpoint.cells()))

    # Probes.

    def _probe_steps(self, probe: Probe) -> Iterator[Step]:
        is_sky = probe is self.reflections.sky
        size = probe.size
        mips = size.bit_length() - 2 if probe.is_blurred else 1
        cube = Texture(LIGHT_FORMAT, _DRAWN_AND_READ, (size, size, 6), mips)
        faces = [self._view(self.view_rows[probe], face) for face in range(6)]
        shadows = names_in(ANCHOR) if self.shadows.follow_visitor else frozenset()
        watches = names_in(self.stage.background) if is_sky else self.changes | shadows
        # Mesa's Vulkan driver resolves samples into an array's first layer only, whichever is
        # asked for. So each face is drawn to a texture of its own, and pasted in.
        sheet = View(Texture(LIGHT_FORMAT, _DRAWN_AND_READ, (size, size, 1)))
        code = shader(wgsl("live/screen", "live/paste"))
        paste = Draw(RenderPipeline(code, [{"format": LIGHT_FORMAT}]), (code.bind(sheet=sheet),))
        for face, view in enumerate(faces):
            target = View(cube, layer=face, mip=0)
            if is_sky:
                yield Step(RenderPass((self.painter.sky_draw(view, alone=True),), target), watches)
            else:
                yield replace(self._scene_step(view, sheet, probe), watches=watches)
                yield Step(RenderPass((paste,), target), watches)

        # Each level is a blurred copy of the one before, for ever rougher surfaces.
        code = shader(wgsl("shading/common", "live/view", "live/screen", "live/blur_probe"))
        blur, sampler = RenderPipeline(code, [{"format": LIGHT_FORMAT}]), Sampler(_LINEAR)
        for mip in range(1, mips):
            source = code.bind(0, sharper=View(cube, "cube", mip=mip - 1), smooth_sampler=sampler)
            for face, view in enumerate(faces):
                draw = Draw(blur, (source, code.bind(1, view=view)))
                yield Step(RenderPass((draw,), View(cube, layer=face, mip=mip)), watches)
        self.reflected[probe] = {"probe_image": View(cube, "cube"), "probe": faces[0]}

    # The scene, as the camera, a mirror or a probe sees it.

    def _scene_step(self, view: Slice, target: View, seer: FlatMirror | Probe | None) -> Step:
        def draw(batch: Batch, *, blended: bool) -> Draw | None:
            source = batch.surroundings
            if seer is not None and source is seer:  # nothing is reflected in itself
                return None
            # Probes do not show in probes, nor mirrors in mirrors: they have not all been drawn.
            if source is not None and (isinstance(seer, Probe) or source not in self.reflected):
                source = self.reflections.sky
            return self.painter.scene_draw(batch, view, self.reflected[source], blended=blended)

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
