"""The rasteriser's compiler, which declares the passes that draw a space.

A render scene goes in. Its passes (animation, deformation, sorting, drawn images, shadow maps,
probes and mirrors) are added to a render graph, which finds out which of them the camera's draws
need, in what order and how often. Out comes a `Program`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.descriptors import Bundle, Draw, RenderPass, Resource, Slice, View
from enfilade.live import culling, views
from enfilade.live.batches import Batch, Batches
from enfilade.live.deformers import deformer_passes
from enfilade.live.effects import SpacePasses, space_passes
from enfilade.live.extents import names_in
from enfilade.live.passes import (
    SMOOTH,
    ShadowPasses,
    blit,
    downsample,
    prefilter,
    probe_cube,
)
from enfilade.live.pipelines import Pipelines
from enfilade.live.plan import Plan
from enfilade.live.program import BlendedDraws, ClusterDraws, Program, Schedule, ViewDraw, ViewPass
from enfilade.live.reflections import PlanarReflection, ReflectionProbe, Reflector
from enfilade.live.render_graph import RenderGraph, draws_in
from enfilade.live.shadows import ANCHOR
from enfilade.live.stencil_portals import PORTAL_VERTICES, SpaceDraws, view_passes
from enfilade.live.tables import Tables
from enfilade.live.targets import DEPTH_FORMAT, LIGHT_FORMAT, SHADOW_FORMAT, RenderTargets
from enfilade.maths.table import Table
from enfilade.maths.tape import record
from enfilade.shading.inputs import Inputs

_MIRROR_MARGIN = 0.1  # of the screen round a view: a rough mirror's blur reads that far


def compile_scene(scene: RenderScene, targets: RenderTargets) -> Program:
    return _Compiler(scene, targets).program()


class _Compiler:
    def __init__(self, scene: RenderScene, targets: RenderTargets) -> None:
        self.scene, self.targets, self.graph = scene, targets, RenderGraph(targets)
        self.plan = Plan(scene, targets)
        self.batches, self.reflections = Batches(self.plan), self.plan.reflections
        self.clusters = culling.clusters_of(self.batches.all)
        self.inputs = Inputs.of(scene.settings, views.VIEW_INPUTS | {ANCHOR.data.name: 3})
        self.camera = views.bound(self.inputs.buffer, 0)
        self.tables = Tables(self.plan, self.inputs)
        self.shadow_passes = ShadowPasses(self.plan.shadows, self.plan.lamps)
        shared = self.tables.bindings | self.shadow_passes.bindings | {"smooth_sampler": SMOOTH}
        self.pipelines = Pipelines(self.plan, self.batches, self.inputs, shared)

        self.outlined = [batch for batch in self.batches.all if batch.use.material.is_outlined]
        self.no_depths = targets.pooled(SHADOW_FORMAT, 1, 1, 0)
        self.reflected: dict[Reflector | None, dict[str, Resource]] = {None: {}}  # their bindings
        self.clear: tuple[float, ...] = (0, 0, 0, 0)
        if scene.background.is_constant:  # a 16-bit float holds little more than 6e4
            self.clear = (*scene.background.data.clip(0, 6e4).tolist(), 0)

    def program(self) -> Program:
        self._add_animation()
        self._add_drawn_images()
        self._add_shadow_maps()
        if self.reflections.of_item:
            for probe in (self.reflections.sky, *self.reflections.probes):
                self._add_probe(probe)
        for mirror in self.reflections.mirrors:
            self._add_mirror(mirror)
        self._add_outline_depths()

        effects = space_passes(self.scene, self.inputs, self.camera, self.targets)
        return Program(
            inputs=self.inputs,
            schedules=self._schedules(effects),
            bounds=culling.bounds_of(self.clusters, self.plan.extents),
            portal_vertices=PORTAL_VERTICES,
            space=self.plan.space,
            anchor=record([self.plan.shadows.anchor]),
            is_animated="time" in self.plan.changes or bool(effects and effects.is_animated),
            pace=self.plan.pace,
        )

    # The passes that prepare for a view.

    def _add_animation(self) -> None:
        self.graph.add(self.tables.commands, _inputs_of(self.tables.table))
        meshes, vertices = self.batches.geometry, self.batches.vertices
        for dispatch, input_names in deformer_passes(meshes, vertices, self.inputs):
            self.graph.add([dispatch], input_names)
        if blending := self.batches.blending:
            self.graph.add([blending], {"@eye", *_inputs_of(blending.balls)})

    def _add_drawn_images(self) -> None:
        for drawn, image in self.pipelines.drawn.items():
            target = View(image.texture, mip=0)
            commands = drawn.commands(self.inputs, target, self.targets.is_low_quality)
            inputs = names_in(*drawn.expressions())
            self.graph.add([*commands, *downsample(image.texture)], inputs, can_wait=True)

    def _add_shadow_maps(self) -> None:
        plan = self.plan
        casters = [batch for batch in self.batches.all if batch.casts_shadows]
        materials = {plan.materials.uses[index].material for b in casters for index in b.items}
        tints = (value for m in materials if m.is_see_through for value in m.parameters.values())
        inputs = plan.shadows.input_names | names_in(*tints)
        for index, shadow in plan.shadows.of_lamp.items():
            # The first lamps are emitters among the items, which must not shadow their own light.
            itself = list(plan.area_lights)[index] if index < len(plan.area_lights) else -1
            others = [batch for batch in casters if batch.area_light != itself]
            is_soft = plan.lamps[index].is_soft
            for layer, viewpoint in enumerate(shadow.maps, shadow.first_layer):
                view = self.tables.shadow_view(layer)
                draws = [self.pipelines.depth_draw(batch, view) for batch in others]
                commands = self.shadow_passes.of(self.graph, layer, view, draws, is_soft)
                self.graph.add(commands, inputs | names_in(*viewpoint.cells()), can_wait=True)

    def _add_probe(self, probe: ReflectionProbe) -> None:
        faces = [self.tables.view_of(probe, face) for face in range(6)]
        cube, is_sky = probe_cube(probe), probe is self.reflections.sky
        inputs = names_in(self.scene.background) if is_sky else self.plan.changes
        for face, view in enumerate(faces):
            image = self.graph.transient(LIGHT_FORMAT, probe.size)
            drawing = (
                RenderPass((self.pipelines.sky_draw(view, alone=True),), image)
                if is_sky
                else self._reflection_pass(probe, view, image, self.no_depths)
            )
            # A face is not drawn in place, as Mesa's Vulkan driver resolves only into layer 0.
            copy = blit(image, View(cube, layer=face, mip=0))
            self.graph.add([drawing, copy], inputs, can_wait=True)
        self.graph.add(prefilter(cube, faces, 12 if probe.serves_rough else 3), can_wait=True)
        self.reflected[probe] = {"probe_image": View(cube, "cube"), "probe": faces[0]}

    def _add_mirror(self, mirror: PlanarReflection) -> None:
        view, image = self.tables.view_of(mirror), View(replace(self.targets.picture.texture))
        depths = self.graph.transient(SHADOW_FORMAT)
        outlined = Bundle(tuple(self.pipelines.depth_draw(batch, view) for batch in self.outlined))
        prepass = [RenderPass((outlined,), depth=depths)] if self.outlined else []
        self.graph.add([*prepass, self._reflection_pass(mirror, view, image, depths)])
        self.reflected[mirror] = {"mirror_image": image}

    def _add_outline_depths(self) -> None:
        """A depth prepass of the things that have outlines."""
        draws = {batch: self.pipelines.depth_draw(batch, self.camera) for batch in self.outlined}
        attachments = RenderPass((), depth=self.targets.outline_depths)
        self.graph.add([ViewPass(attachments, tuple(self._by_cluster(draws)))])

    def _reflection_pass(
        self, viewer: Reflector, view: Slice, image: View, depths: View
    ) -> ViewPass:
        """The scene as a mirror or a probe sees it."""
        side = viewer.size if isinstance(viewer, ReflectionProbe) else None
        samples = self.targets.samples
        opaque, blended = self._scene_draws(viewer, view, depths)
        is_small = side is not None and side <= 128
        draws = [_coarse(batch, draw) if is_small else draw for batch, draw in opaque.items()]
        depth = self.graph.transient(DEPTH_FORMAT, side, samples)
        color = self.graph.transient(LIGHT_FORMAT, side, samples) if samples > 1 else image
        attachments = RenderPass((), color, image if samples > 1 else None, depth, self.clear)
        bundle = Bundle((*draws, *self._sky(view)))
        return ViewPass(attachments, (bundle, blended), None if side else _MIRROR_MARGIN)

    # The passes that draw a view into the picture.

    def _schedules(self, effects: SpacePasses | None) -> list[list[Schedule]]:
        scene, targets = self.scene, self.targets
        opaque, blended = self._scene_draws(None, self.camera, targets.outline_depths)
        culled = list(self._by_cluster(opaque))
        cluster_of = {draw: each.cluster for each in culled for draw in draws_in([each])}
        numbers = {batch: n for n, cluster in enumerate(self.clusters) for batch in cluster}
        pairs = zip(self.batches.blended, blended.draws, strict=True)
        cluster_of |= {draw: numbers[batch] for batch, draw in pairs if draw}

        first: tuple[ViewDraw, ...] = (*culled, *self._sky(self.camera))
        draws = SpaceDraws(self.clear, first, (blended,), effects, scene.has_openings)
        # A view has a parent or not, and children or not.
        cases = [False, True] if scene.has_openings else [False]
        halves = [h for case in product(cases, cases) for h in view_passes(draws, targets, *case)]
        tasks = iter(self.graph.compile(halves, cluster_of))
        return [[Schedule(next(tasks), next(tasks)) for _ in cases] for _ in cases]

    # Draws.

    def _scene_draws(
        self, viewer: Reflector | None, view: Slice, depths: View
    ) -> tuple[dict[Batch, Draw], BlendedDraws]:
        """The opaque and the blended things as a mirror or a probe sees them, or else the camera.

        `depths` are those of the outlined things, from the same view.
        """
        shared, is_probe = self.reflections.shared, isinstance(viewer, ReflectionProbe)
        sees_all = viewer is None or (viewer is shared and shared.is_in_the_open)

        def draw(batch: Batch, *, blended: bool) -> Draw | None:
            source = batch.surroundings
            # Nothing is reflected in itself, nor in the shared probe, which may be inside it.
            is_hidden = source is viewer or (viewer is shared and source in self.reflections.probes)
            if is_hidden and not sees_all:
                return None
            # Probes do not show in probes, nor mirrors in mirrors: the graph may have no cycle.
            if source and (is_probe or (viewer and isinstance(source, PlanarReflection))):
                source = self.reflections.sky if viewer is shared else shared
            own = depths if batch.use.material.is_outlined else self.no_depths
            bindings: dict[str, Resource] = {"view": view, "outline_depths": own}
            bindings |= self.reflected[source]
            return self.pipelines.scene_draw(batch, bindings, blended, viewer is not None)

        solid = (batch for batch in self.batches.all if batch.has_solid_parts)
        opaque = {batch: each for batch in solid if (each := draw(batch, blended=False))}
        return opaque, BlendedDraws(tuple(draw(b, blended=True) for b in self.batches.blended))

    def _by_cluster(self, draws: dict[Batch, Draw]) -> Iterator[ClusterDraws]:
        for number, cluster in enumerate(self.clusters):
            if batches := [batch for batch in cluster if batch in draws]:
                coarse = fine = Bundle(tuple(draws[batch] for batch in batches))
                if any(batch.coarse_faces is not batch.faces for batch in batches):
                    coarse = Bundle(tuple(_coarse(batch, draws[batch]) for batch in batches))
                yield ClusterDraws(number, (coarse, fine))

    def _sky(self, view: Slice) -> Sequence[Draw]:
        return () if self.scene.background.is_constant else (self.pipelines.sky_draw(view),)


def _coarse(batch: Batch, draw: Draw) -> Draw:
    return replace(draw, count=3 * len(batch.coarse_faces), first=3 * batch.coarse_faces.start)


def _inputs_of(table: Table) -> set[str]:
    return {name for family in table.families for name in family.tape.inputs}
