"""The rasteriser's compiler, which declares the passes that draw a space.

A render scene goes in. Its passes (animation, deformation, sorting, drawn images, shadow maps,
contact shadows, probes and mirrors) are added to a render graph, which finds out which of them the
camera's draws need, in what order and how often. Out comes a `Program`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

from enfilade.extract.render_scene import RenderScene
from enfilade.gpu.descriptors import (
    Bindings,
    Bundle,
    Draw,
    Reference,
    RenderPass,
    View,
)
from enfilade.live import culling, views
from enfilade.live.batches import Batch, Batches
from enfilade.live.contact_shadows import contact_passes, map_size, sky_sectors
from enfilade.live.deformers import deformer_passes
from enfilade.live.effects import SpacePasses, space_passes
from enfilade.live.extents import names_in
from enfilade.live.fog import portal_fog
from enfilade.live.passes import (
    SMOOTH,
    ShadowPasses,
    blit,
    downsample,
    prefilter,
    probe_cube,
    shrunk_panorama,
)
from enfilade.live.pipelines import Pipelines
from enfilade.live.plan import Plan
from enfilade.live.playback import image_playback
from enfilade.live.portal_images import impostors_of, mirrors_of
from enfilade.live.program import (
    SNAPSHOTS,
    ClusterDraws,
    GraphCommand,
    Impostors,
    Playback,
    Program,
    Schedule,
    ViewPass,
)
from enfilade.live.reflections import MIRROR_MARGIN, PlanarReflection, ReflectionProbe
from enfilade.live.render_graph import RenderGraph, draws_in
from enfilade.live.scene_draws import SceneDraws, Viewer
from enfilade.live.shadows import ANCHOR
from enfilade.live.stencil_portals import PORTAL_VERTICES, SpaceDraws, view_passes
from enfilade.live.tables import Tables
from enfilade.live.targets import DEPTH_FORMAT, LIGHT_FORMAT, SHADOW_FORMAT, RenderTargets
from enfilade.maths.expression import Expr
from enfilade.maths.table import Table
from enfilade.maths.tape import record
from enfilade.shading.inputs import Inputs

_MARGIN = 0.1  # of the screen round a portal, in which a prepass is drawn for the view through it


def compile_scene(scene: RenderScene, targets: RenderTargets) -> Program:
    return Compiler(scene, targets).program()


class Compiler:
    def __init__(self, scene: RenderScene, targets: RenderTargets) -> None:
        self.scene, self.targets, self.graph = scene, targets, RenderGraph(targets)
        self.plan = Plan(scene, targets)
        self.batches, self.reflections = Batches(self.plan), self.plan.reflections
        self.clusters = culling.clusters_of(self.batches.all)
        self.inputs = Inputs.of(scene.settings, views.VIEW_INPUTS | {ANCHOR.data.name: 3})
        self.camera = views.bound(self.inputs.buffer, 0)
        self.tables = Tables(self.plan, self.inputs)
        self.shadow_passes = ShadowPasses(self.plan.shadows, self.plan.lamps)
        shared = self.tables.bindings | self.shadow_passes.bindings
        shared |= {"smooth_sampler": SMOOTH, "contact_sampler": SMOOTH, "lightmap_sampler": SMOOTH}
        self.pipelines = Pipelines(self.plan, self.batches, self.inputs, shared)

        self._shrunk_panorama = cache(shrunk_panorama)
        self.draws = SceneDraws(self.plan, self.batches, self.pipelines, self.clusters)
        self.impostors: list[Impostors] = []
        self.updates: list[GraphCommand] = []  # of meshes and textures, which tracers need too
        self.outlined = [batch for batch in self.batches.all if batch.use.material.is_outlined]
        self.casters = [batch for batch in self.batches.all if batch.casts_shadows]
        materials = {self.plan.materials.uses[n].material for b in self.casters for n in b.items}
        tints = (value for m in materials if m.is_see_through for value in m.parameters.values())
        self.caster_inputs = self.plan.shadows.input_names | names_in(*tints)

    def program(self) -> Program:
        self._add_animation()
        self._add_drawn_images()
        self._add_shadow_maps()
        if self.reflections.of_item or self.plan.contact_views:
            self._add_probe(self.reflections.sky)
        self._add_contact_shadows()
        for probe in self.reflections.probes:
            self._add_probe(probe)
        images = {mirror: self._add_mirror(mirror) for mirror in self.reflections.mirrors}
        self._add_outline_depths()

        effects = space_passes(self.scene, self.inputs, self.camera, self.targets)
        clearing = RenderPass((), self.targets.color, depth=self.targets.depth)
        resolving = replace(clearing, resolve=self.targets.picture, clear=None)
        if effects and effects.guides:
            draws = {b: self.pipelines.guide_draw(b, self.camera) for b in self.batches.all}
            self.graph.add([ViewPass(effects.guides, tuple(self._by_cluster(draws)), _MARGIN)])
        return Program(
            inputs=self.inputs,
            schedules=self._schedules(effects),
            bounds=culling.bounds_of(self.clusters, self.plan.extents),
            portal_vertices=PORTAL_VERTICES,
            mirrors=mirrors_of(images if self.scene.has_openings else {}, self.targets),
            impostors=tuple(self.impostors),
            clearing=clearing,
            resolving=(resolving,) if self.targets.samples > 1 else (),
            space=self.plan.space,
            anchor=record([self.plan.shadows.anchor]),
            is_animated="time" in self.plan.changes or bool(effects and effects.is_animated),
            follows_visitor="visitor" in self.plan.changes,
            has_series=any(isinstance(each, Playback) for each in self.updates),
            pace=self.plan.pace,
        )

    # The passes that prepare for a view.

    def _add_update(
        self, commands: list[GraphCommand], inputs: Iterable[str], can_wait: bool = False
    ) -> None:
        self.graph.add(commands, inputs, can_wait)
        self.updates += commands

    def _add_animation(self) -> None:
        self.graph.add(self.tables.commands, _inputs_of(self.tables.table))
        meshes, vertices = self.batches.geometry, self.batches.vertices
        for dispatch, input_names in deformer_passes(meshes, vertices, self.inputs):
            self._add_update([dispatch], input_names)
        for playback in self.batches.playbacks:
            self._add_update([playback], ["time"])
        if blending := self.batches.blending:
            self.graph.add([blending], {"@eye", *_inputs_of(blending.balls)})

    def _add_drawn_images(self) -> None:
        for drawn, image in self.pipelines.textures.drawn.items():
            target = View(image.texture, mip=0)
            commands = drawn.commands(self.inputs, target, self.targets.is_low_quality)
            inputs = names_in(*drawn.expressions())
            self._add_update([*commands, *downsample(image.texture)], inputs, can_wait=True)
        for lookup, image in self.pipelines.textures.played.items():
            texels, playback = image_playback(lookup)
            copy = blit(texels, View(image.texture, mip=0))
            self._add_update([playback, copy, *downsample(image.texture)], ["time"])

    def _add_shadow_maps(self) -> None:
        plan = self.plan
        for index, shadow in plan.shadows.of_lamp.items():
            # The first lamps are emitters among the items, which must not shadow their own light.
            itself = list(plan.area_lights)[index] if index < len(plan.area_lights) else -1
            others = [batch for batch in self.casters if batch.area_light != itself]
            is_soft = plan.lamps[index].is_soft
            for layer, viewpoint in enumerate(shadow.maps, shadow.first_layer):
                view = self.tables.shadow_view(layer)
                draws = [self.pipelines.depth_draw(batch, view) for batch in others]
                commands = self.shadow_passes.of(self.graph, layer, view, draws, is_soft)
                inputs = self.caster_inputs | names_in(*viewpoint.cells())
                self.graph.add(commands, inputs, can_wait=True)

    def _add_contact_shadows(self) -> None:
        is_endless = self.plan.extents.is_endless
        casters = [batch for batch in self.casters if not is_endless[batch.items].any()]
        for index, viewpoint in self.plan.contact_views.items():
            view, inputs = self.tables.view_of(viewpoint), names_in(*viewpoint.cells())
            weighing = sky_sectors(view, self.draws.reflected[self.reflections.sky])
            self.graph.add([weighing], inputs, can_wait=True)
            inputs |= self.caster_inputs
            size = map_size(bool(inputs & {"time", "visitor"}), self.targets.is_low_quality)
            draws = [self.pipelines.height_draw(batch, view) for batch in casters]
            passes = list(contact_passes(self.graph, view, draws, weighing, size))
            self.graph.add(passes, inputs, can_wait=True)
            assert passes[-1].color
            self.draws.contacts[index] = {"contact_map": passes[-1].color, "contact_view": view}

    def _add_probe(self, probe: ReflectionProbe) -> None:
        faces = [self.tables.view_of(probe, face) for face in range(6)]
        cube, is_sky = probe_cube(probe), probe is self.reflections.sky
        inputs = names_in(self.scene.reflected_background) if is_sky else self.plan.changes
        sky: Bindings = {}
        if isinstance(panorama := self.tables.bindings.get("panorama"), View):
            sky["panorama"] = self._shrunk_panorama(panorama, probe.size)
        portals: list[list[Draw]] = [[] for _ in faces]
        if self.scene.has_openings and not is_sky and self.reflections.is_sharp(probe):
            impostors, draws = impostors_of(probe, faces, self.targets)
            self.impostors.append(impostors)
            portals, inputs = [[draw] for draw in draws], inputs | {SNAPSHOTS}
        for face, view in enumerate(faces):
            image = self.graph.transient(LIGHT_FORMAT, probe.size)
            drawing: Sequence[GraphCommand]
            if is_sky:
                draw = self.pipelines.sky_draw(sky | {"view": view}, is_reflection=True, alone=True)
                drawing = [RenderPass((draw,), image)]
            else:
                viewer = Viewer(probe, view, self.draws.no_depths)
                drawing = self._reflection_passes(viewer, image, sky, portals[face])
            # A face is not drawn in place, as Mesa's Vulkan driver resolves only into layer 0.
            copy = blit(image, View(cube, layer=face, mip=0))
            self.graph.add([*drawing, copy], inputs, can_wait=True)
        self.graph.add(prefilter(probe, cube, faces), can_wait=True)
        self.draws.reflected[probe] = {"probe_image": View(cube, "cube"), "probe": faces[0]}

    def _add_mirror(self, mirror: PlanarReflection) -> View:
        view, image = self.tables.view_of(mirror), View(replace(self.targets.picture.texture))
        depths = self.graph.transient(SHADOW_FORMAT)
        outlined = Bundle(tuple(self.pipelines.depth_draw(batch, view) for batch in self.outlined))
        prepass = [RenderPass((outlined,), depth=depths)] if self.outlined else []
        passes = self._reflection_passes(Viewer(mirror, view, depths), image, {}, [])
        self.graph.add([*prepass, *passes], mirror=self.reflections.mirrors.index(mirror))
        self.draws.reflected[mirror] = {"mirror_image": image}
        return image

    def _add_outline_depths(self) -> None:
        """A depth prepass of the things that have outlines."""
        draws = {batch: self.pipelines.depth_draw(batch, self.camera) for batch in self.outlined}
        attachments = RenderPass((), depth=self.targets.outline_depths)
        self.graph.add([ViewPass(attachments, tuple(self._by_cluster(draws)), _MARGIN)])

    def _reflection_passes(
        self, viewer: Viewer, image: View, sky: Bindings, portals: list[Draw]
    ) -> list[GraphCommand]:
        """The scene as a mirror or a probe sees it. `sky` may have a panorama of its own."""
        side = viewer.reflector.size if isinstance(viewer.reflector, ReflectionProbe) else None
        samples, background = self.targets.samples, self.scene.reflected_background
        is_small = side is not None and side <= 128
        opaque = self.draws.opaque(viewer)
        draws = [_coarse(batch, draw) if is_small else draw for batch, draw in opaque.items()]
        draws += portals
        if not background.is_constant:
            draws.append(self.pipelines.sky_draw(sky | {"view": viewer.view}, is_reflection=True))
        depth = self.graph.transient(DEPTH_FORMAT, side, samples)
        color = self.graph.transient(LIGHT_FORMAT, side, samples) if samples > 1 else image
        kept = RenderPass((), color, depth=depth, clear=None)
        onto = ViewPass(kept, (), None if side else MIRROR_MARGIN)
        blended, peeled = self.draws.see_through(viewer, onto)

        first = replace(kept, clear=_clear_color(background, 0))
        resolve = image if samples > 1 else None
        drawing = replace(onto, attachments=first, draws=(Bundle(tuple(draws)), *blended))
        if not peeled:
            return [replace(drawing, attachments=replace(first, resolve=resolve))]
        return [drawing, peeled, replace(kept, resolve=resolve)]

    # The passes that draw a view into the picture.

    def _schedules(self, effects: SpacePasses | None) -> list[list[Schedule]]:
        scene, targets = self.scene, self.targets
        camera = Viewer(None, self.camera, targets.outline_depths)
        opaque = tuple(self._by_cluster(self.draws.opaque(camera)))
        kept = RenderPass((), targets.color, depth=targets.depth, clear=None)
        onto = ViewPass(kept, (Reference(0),), margin=0)
        blended, peeled = self.draws.see_through(camera, onto)
        blended = (*portal_fog(scene, self.inputs, {"view": self.camera}, targets), *blended)
        cluster_of = {draw: each.cluster for each in opaque for draw in draws_in([each])}
        cluster_of |= self.draws.cluster_of

        def draws(background: Expr, effects: SpacePasses | None) -> SpaceDraws:
            is_reflection = background is not scene.background
            sky: tuple[Draw, ...] = ()
            if not background.is_constant:
                sky = (self.pipelines.sky_draw({"view": self.camera}, is_reflection=is_reflection),)
            clear = _clear_color(background, targets.is_transparent)
            return SpaceDraws(clear, opaque, sky, blended, peeled, effects, scene.has_openings)

        # The kinds of view: ROOT, CHILD and REFLECTED, which leaves effects to the mirror's space.
        direct, cases = draws(scene.background, effects), [False]
        kinds = [(direct, False)]
        if scene.has_openings:
            kinds += [(direct, True), (draws(scene.reflected_background, None), True)]
            cases += [True]  # whether it has children
        halves = [
            half
            for (space, has_parent), has_children in product(kinds, cases)
            for half in view_passes(space, targets, has_parent, has_children)
        ]
        tasks = iter(self.graph.compile(halves, cluster_of))
        return [[Schedule(next(tasks), next(tasks)) for _ in cases] for _ in kinds]

    def _by_cluster(self, draws: dict[Batch, Draw]) -> Iterator[ClusterDraws]:
        for number, cluster in enumerate(self.clusters):
            if batches := [batch for batch in cluster if batch in draws]:
                coarse = fine = Bundle(tuple(draws[batch] for batch in batches))
                if any(batch.coarse_faces is not batch.faces for batch in batches):
                    coarse = Bundle(tuple(_coarse(batch, draws[batch]) for batch in batches))
                yield ClusterDraws(number, (coarse, fine))


def _clear_color(background: Expr, alpha: float) -> tuple[float, ...]:
    color = background.data.clip(0, 6e4).tolist() if background.is_constant else (0, 0, 0)
    return (*color, float(alpha))  # a 16-bit float holds little more than 6e4


def _coarse(batch: Batch, draw: Draw) -> Draw:
    return replace(draw, count=3 * len(batch.coarse_faces), first=3 * batch.coarse_faces.start)


def _inputs_of(table: Table) -> set[str]:
    return {name for family in table.families for name in family.tape.inputs}
