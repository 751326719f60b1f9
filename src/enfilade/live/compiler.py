"""A scene as a `Program`: animate, draw shadow maps, probes and mirrors, and then the view."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.descriptors import (
    Bundle,
    Draw,
    RenderPass,
    Resource,
    Slice,
    Texture,
    View,
)
from enfilade.live import culling, views
from enfilade.live.batches import Batch
from enfilade.live.canvas import DRAWN_AND_READ, LIGHT_FORMAT, SHADOW_FORMAT, Attachments, Canvas
from enfilade.live.effects import effect_draw
from enfilade.live.extents import names_in
from enfilade.live.passes import SMOOTH, ProbePasses, ShadowPasses, drawn_image, shrinking
from enfilade.live.pipelines import Pipelines
from enfilade.live.plan import Plan
from enfilade.live.program import CROP, INTERACTIVE, Cluster, Program, Step
from enfilade.live.reflections import FlatMirror, Probe
from enfilade.live.reshaping import reshaping_steps
from enfilade.live.shadows import ANCHOR
from enfilade.live.tables import Tables
from enfilade.maths.tape import record
from enfilade.shading.images import Drawn
from enfilade.shading.inputs import Inputs


def compile_scene(render_scene: RenderScene, canvas: Canvas) -> Program:
    return _Compiler(render_scene, canvas).program()


class _Compiler:
    def __init__(self, render_scene: RenderScene, canvas: Canvas) -> None:
        self.render_scene, self.canvas = render_scene, canvas
        self.plan = Plan(render_scene, canvas.is_low_quality, canvas.largest_map)
        self.batches, self.reflections = self.plan.batches, self.plan.reflections
        self.clusters = culling.clusters_of(self.batches.all)
        # The inputs begin as a View does, so they serve as the camera's. Its `purpose.y` is zero.
        own = {INTERACTIVE: 1, views.EXIT: 4, CROP: 4, ANCHOR.data.name: 3}
        self.inputs = Inputs.of(render_scene.settings, views.CAMERA_INPUTS | own)
        self.tables = Tables(self.plan, self.inputs)
        self.shadow_passes = ShadowPasses(self.plan.shadows, self.plan.lamps)
        shared = self.tables.bindings | self.shadow_passes.bindings | {"smooth_sampler": SMOOTH}
        textures = dict.fromkeys(lookup.texture for lookup in self.plan.materials.textures)
        self.drawn = {t: drawn_image(t) for t in textures if isinstance(t, Drawn)}
        self.pipelines = Pipelines(self.plan, self.inputs, shared, self.drawn, canvas.samples)

        self.no_depths = View(Texture(SHADOW_FORMAT, DRAWN_AND_READ, (1, 1, 1)))
        self.reflected: dict[FlatMirror | Probe | None, dict[str, Resource]] = {None: {}}
        self.probe_attachments = cache(partial(Attachments.of, canvas.samples))
        self.clear: tuple[float, ...] = (0, 0, 0, 0)
        if render_scene.background.is_constant:  # a 16-bit float holds little more than 6e4
            self.clear = (*render_scene.background.data.clip(0, 6e4).tolist(), 0)

    def program(self) -> Program:
        steps = self.tables.animated.steps()
        steps += reshaping_steps(self.batches.geometry, self.batches.vertices, self.inputs)
        steps += self._drawn_steps()
        steps += self._shadow_steps()
        if self.reflections.of_item:
            for probe in (self.reflections.sky, *self.reflections.probes):
                steps += self._probe_steps(probe)

        images: dict[FlatMirror | Probe | None, dict[str, Resource]] = {}
        for mirror in self.reflections.mirrors:
            image = View(Texture(LIGHT_FORMAT, DRAWN_AND_READ, None))
            users = self._users(mirror)
            steps += (replace(step, serves=users) for step in self._mirror_steps(mirror, image))
            images[mirror] = {"mirror_image": image}
        self.reflected |= images

        view = views.bound(self.inputs.buffer, 0)
        effect = self.render_scene.effect
        changes = self.plan.changes if effect is None else self.plan.changes | names_in(effect)
        return Program(
            inputs=self.inputs,
            host_table=self.tables.animated.on_host,
            steps=tuple(steps),
            clusters=tuple(self._cluster(batches, view) for batches in self.clusters),
            bounds=culling.bounds_of(self.clusters, self.plan.extents),
            sky=self._sky(view),
            clear=self.clear,
            blended=tuple(self._draw(b, view, None, blended=True) for b in self.batches.blended),
            blending=self.batches.blending,
            effect=None if effect is None else effect_draw(effect, self.inputs, view, self.canvas),
            frame=self.render_scene.frame,
            anchor=record([self.plan.shadows.anchor]),
            is_animated="time" in changes,
            pace=self.plan.pace,
            near=self.plan.near,
            far=self.plan.far,
            rounding=self.plan.rounding,
        )

    def _cluster(self, batches: Sequence[Batch], view: Slice) -> Cluster:
        def both(draws: dict[Batch, Draw | None]) -> tuple[Bundle, Bundle]:
            fine = Bundle(tuple(filter(None, draws.values())))
            if all(batch.coarse_faces is batch.faces for batch in draws):
                return fine, fine
            return fine, Bundle(tuple(_coarse(b, draw) for b, draw in draws.items() if draw))

        solids = {b: self._draw(b, view, None, blended=False) for b in batches if b.has_solid_parts}
        outlined = (batch for batch in batches if batch.use.material.is_outlined)
        return Cluster(
            both(solids), both({b: self.pipelines.depth_draw(b, view) for b in outlined})
        )

    def _users(self, source: FlatMirror | Probe) -> tuple[int, ...] | None:
        """The clusters that show a mirror's or a probe's image, if no other image does."""
        reflections = self.reflections
        shows_in_mirrors = isinstance(source, Probe) and reflections.mirrors
        if source in (reflections.sky, reflections.shared) or shows_in_mirrors:
            return None
        uses = ([batch.surroundings for batch in cluster] for cluster in self.clusters)
        return tuple(number for number, sources in enumerate(uses) if source in sources)

    def _drawn_steps(self) -> Iterator[Step]:
        for drawn, image in self.drawn.items():
            target = View(image.texture, mip=0)
            commands = drawn.commands(self.inputs, target, self.canvas.is_low_quality)
            users = tuple(
                number
                for number, cluster in enumerate(self.clusters)
                if any(lookup.texture is drawn for b in cluster for lookup in b.use.textures)
            )
            serves = None if self.reflections.of_item else users
            for command in (*commands, *shrinking(image.texture)):
                yield Step(command, names_in(*drawn.expressions()), serves=serves, can_wait=True)

    def _shadow_steps(self) -> Iterator[Step]:
        plan = self.plan
        casters = [batch for batch in self.batches.all if batch.casts_shadows]
        material_instances = {
            plan.materials.uses[index].material for batch in casters for index in batch.items
        }
        dimming = (
            value for f in material_instances if f.is_see_through for value in f.parameters.values()
        )
        watches = plan.shadows.watches | names_in(*dimming)
        for index, shadow in plan.shadows.of_lamp.items():
            # The first lamps are glowing items, which must not shadow their own light.
            itself = list(plan.area_lights)[index] if index < len(plan.area_lights) else -1
            for layer, viewpoint in enumerate(shadow.maps, shadow.first_layer):
                view = self.tables.shadow_view(layer)
                draws = [
                    self.pipelines.depth_draw(b, view) for b in casters if b.area_light != itself
                ]
                for command in self.shadow_passes.of(layer, view, draws, plan.lamps[index].is_soft):
                    yield Step(command, watches | names_in(*viewpoint.cells()), can_wait=True)

    def _probe_steps(self, probe: Probe) -> list[Step]:
        faces = [self.tables.view_of(probe, face) for face in range(6)]
        passes = ProbePasses(probe, faces)
        if probe is self.reflections.sky:
            watches = names_in(self.render_scene.background)
            draws = [self.pipelines.sky_draw(view, alone=True) for view in faces]
            drawn = [Step(RenderPass((draw,), passes.sheet)) for draw in draws]
        else:
            watches = self.plan.changes
            if self.plan.shadows.follow_visitor:
                watches |= names_in(ANCHOR)
            attachments = self.probe_attachments(probe.size)
            drawn = [self._scene_step(view, passes.sheet, attachments, probe) for view in faces]
        self.reflected[probe] = passes.bindings
        users = self._users(probe)
        return [
            replace(step, watches=watches, serves=users, can_wait=True)
            for step in passes.steps(drawn)
        ]

    def _mirror_steps(self, mirror: FlatMirror, image: View) -> Iterator[Step]:
        view = self.tables.view_of(mirror)
        outlined = [batch for batch in self.batches.all if batch.use.material.is_outlined]
        if draws := tuple(self.pipelines.depth_draw(batch, view) for batch in outlined):
            yield Step(RenderPass((Bundle(draws),), depth=self.canvas.outline_depths))
        yield self._scene_step(view, image, self.canvas.for_mirrors, mirror)

    def _scene_step(
        self, view: Slice, target: View, attachments: Attachments, seer: FlatMirror | Probe
    ) -> Step:
        """The scene as a mirror or a probe sees it."""
        is_small = isinstance(seer, Probe) and seer.size <= 128
        solid = [
            _coarse(batch, draw) if is_small else draw
            for batch in self.batches.all
            if batch.has_solid_parts and (draw := self._draw(batch, view, seer, blended=False))
        ]
        multisampled = attachments.multisampled
        color, resolve = (multisampled, target) if multisampled else (target, None)
        bundle = Bundle((*solid, *self._sky(view)))
        blended = tuple(self._draw(b, view, seer, blended=True) for b in self.batches.blended)
        drawing = RenderPass((bundle,), color, resolve, attachments.depth, self.clear)
        return Step(drawing, blended=blended)

    def _sky(self, view: Slice) -> tuple[Draw, ...]:
        return () if self.render_scene.background.is_constant else (self.pipelines.sky_draw(view),)

    def _draw(
        self, batch: Batch, view: Slice, seer: FlatMirror | Probe | None, *, blended: bool
    ) -> Draw | None:
        """A batch as a mirror or a probe sees it, or else the camera."""
        source, shared = batch.surroundings, self.reflections.shared
        # Nothing is reflected in itself, nor in the shared probe, which may be inside it.
        is_hidden = source is seer or (seer is shared and source in self.reflections.probes)
        if seer and is_hidden and not (isinstance(seer, Probe) and seer.is_in_the_open):
            return None
        # Probes do not show in probes, nor mirrors in mirrors: they have not all been drawn.
        if source and (isinstance(seer, Probe) or source not in self.reflected):
            source = self.reflections.sky if seer is shared else shared
        has_depths = batch.use.material.is_outlined and not isinstance(seer, Probe)
        own: dict[str, Resource] = {
            "view": view,
            "outline_depths": self.canvas.outline_depths if has_depths else self.no_depths,
        }
        return self.pipelines.scene_draw(batch, own | self.reflected[source], blended=blended)


def _coarse(batch: Batch, draw: Draw) -> Draw:
    return replace(draw, count=3 * len(batch.coarse_faces), first=3 * batch.coarse_faces.start)
