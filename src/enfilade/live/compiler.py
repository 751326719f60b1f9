"""A stage as a `Program`: animate, then draw shadow maps, probes, mirrors and the picture."""

from collections.abc import Iterator
from dataclasses import replace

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
from enfilade.live.batches import Batch
from enfilade.live.extents import names_in
from enfilade.live.painter import DEPTH_FORMAT, LIGHT_FORMAT, SHADOW_FORMAT, Painter
from enfilade.live.passes import DRAWN_AND_READ, SMOOTH, ProbePasses, ShadowPasses
from enfilade.live.plan import Plan
from enfilade.live.program import HURRIED, Program, Step
from enfilade.live.reflections import FlatMirror, Probe
from enfilade.live.reshaping import reshaping_steps
from enfilade.live.shadows import ANCHOR
from enfilade.live.tables import Tables
from enfilade.maths.tape import record
from enfilade.scene.stage import Stage
from enfilade.shading.inputs import Inputs


def compile_stage(stage: Stage, samples: int = 4) -> Program:
    """`samples` is 4 for multisampled edges, or 1 for the centre of each pixel."""
    return _Compiler(stage, samples).program()


class _Compiler:
    def __init__(self, stage: Stage, samples: int) -> None:
        self.stage, self.samples, self.plan = stage, samples, Plan(stage)
        self.batches, self.reflections = self.plan.batches, self.plan.reflections
        # The inputs begin as a View does, so they serve as the camera's. Its `purpose.y` is zero.
        self.inputs = Inputs.of(stage, views.CAMERA_INPUTS | {HURRIED: 1, ANCHOR.data.name: 3})
        self.tables = Tables(self.plan, self.inputs)
        self.shadow_passes = ShadowPasses(self.plan.shadows, self.plan.lamps)
        shared = self.tables.bindings | self.shadow_passes.bindings | {"smooth_sampler": SMOOTH}
        self.painter = Painter(self.plan, self.inputs, shared, samples)

        self.outline_depths = View(Texture(SHADOW_FORMAT, DRAWN_AND_READ, None))
        self.no_depths = View(Texture(SHADOW_FORMAT, DRAWN_AND_READ, (1, 1, 1)))
        self.reflected: dict[FlatMirror | Probe | None, dict[str, Resource]] = {None: {}}
        self.targets: dict[int | None, tuple[View | None, View]] = {}

    def program(self) -> Program:
        steps = self.tables.animated.steps()
        steps += reshaping_steps(self.batches.geometry, self.batches.vertices, self.inputs)
        steps += self._shadow_steps()
        if self.reflections.of_item:
            for probe in (self.reflections.sky, *self.reflections.probes):
                steps += self._probe_steps(probe)

        images: dict[FlatMirror | Probe | None, dict[str, Resource]] = {}
        for mirror in self.reflections.mirrors:
            image = View(Texture(LIGHT_FORMAT, DRAWN_AND_READ, None))
            steps += self._screen_steps(self.tables.view_of(mirror), image, mirror)
            images[mirror] = {"mirror_image": image}
        self.reflected |= images

        picture = Texture(LIGHT_FORMAT, f"{DRAWN_AND_READ}|COPY_SRC", None)
        steps += self._screen_steps(views.bound(self.inputs.buffer, 0), View(picture), None)
        return Program(
            inputs=self.inputs,
            steps=tuple(steps),
            picture=picture,
            blending=self.batches.blending,
            frame=self.stage.frame,
            anchor=record([self.plan.shadows.anchor]),
            is_animated="time" in self.plan.changes,
            pace=self.plan.pace,
            near=self.plan.near,
            far=self.plan.far,
        )

    def _shadow_steps(self) -> Iterator[Step]:
        plan = self.plan
        casters = [batch for batch in self.batches.all if batch.casts_shadows]
        finishes = {plan.materials.uses[index].finish for batch in casters for index in batch.items}
        dimming = (value for f in finishes if f.is_see_through for value in f.parameters.values())
        watches = plan.shadows.watches | names_in(*dimming)
        for index, shadow in plan.shadows.of_lamp.items():
            itself = [*plan.panels][index] if index < len(plan.panels) else -1
            for layer, viewpoint in enumerate(shadow.maps, shadow.first_layer):
                view = self.tables.shadow_view(layer)
                draws = [self.painter.depth_draw(b, view) for b in casters if b.panel != itself]
                for command in self.shadow_passes.of(layer, view, draws, plan.lamps[index].is_soft):
                    yield Step(command, watches | names_in(*viewpoint.cells()))

    def _probe_steps(self, probe: Probe) -> list[Step]:
        faces = [self.tables.view_of(probe, face) for face in range(6)]
        passes = ProbePasses(probe, faces)
        if probe is self.reflections.sky:
            watches = names_in(self.stage.background)
            draws = [self.painter.sky_draw(view, alone=True) for view in faces]
            drawn = [Step(RenderPass((draw,), passes.sheet)) for draw in draws]
        else:
            watches = self.plan.changes | names_in(*[ANCHOR] * self.plan.shadows.follow_visitor)
            drawn = [self._scene_step(view, passes.sheet, probe) for view in faces]
        self.reflected[probe] = passes.bindings
        return [replace(step, watches=watches) for step in passes.steps(drawn)]

    def _screen_steps(self, view: Slice, target: View, seer: FlatMirror | None) -> Iterator[Step]:
        outlined = [batch for batch in self.batches.all if batch.use.finish.is_outlined]
        if draws := tuple(self.painter.depth_draw(batch, view) for batch in outlined):
            yield Step(RenderPass((Bundle(draws),), depth=self.outline_depths))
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
                "outline_depths": self.outline_depths if has_depths else self.no_depths,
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
