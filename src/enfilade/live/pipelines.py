"""Render pipelines for `live`: each batch becomes a draw, with a shader specialised for it.

A shader is joined from the raster shader of the batch's kind of geometry, its family of materials,
and the code for the scene's lamps. Batches that come to the same shader share a pipeline.
"""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from enfilade.errors import SceneError
from enfilade.gpu import descriptors as d
from enfilade.gpu.shaders import COMMON, constants, generated, shader, wgsl
from enfilade.live.back_faces import BackFaces
from enfilade.live.batches import Batch, Batches
from enfilade.live.lighting import ambient_code
from enfilade.live.plan import Plan
from enfilade.live.program import INTERACTIVE
from enfilade.live.reflections import ReflectionProbe, Reflector, is_chrome
from enfilade.live.solids import Solid
from enfilade.live.tables import ROWS_PER_ITEM
from enfilade.live.targets import LIGHT_FORMAT, SHADOW_FORMAT, TAG_FORMAT, stencil_state
from enfilade.live.textures import TextureLayout, Textures
from enfilade.maths.loops import MAX_ITERATIONS
from enfilade.shading.inputs import Inputs, surroundings

_LAMP_ITERATIONS = 24  # allowed for the loops that look up one lamp's shadow
_DEPTH_ONLY = {"format": SHADOW_FORMAT, "depth_write_enabled": True, "depth_compare": "less"}
_OVER = {"src_factor": "one", "dst_factor": "one-minus-src-alpha", "operation": "add"}
_KEEP = {"src_factor": "zero", "dst_factor": "one", "operation": "add"}
_GREATEST = {"src_factor": "one", "dst_factor": "one", "operation": "max"}


def over(has_coverage: bool) -> d.Json:
    """Porter and Duff's blend, for colours that are premultiplied by their opacity. Unless alpha
    holds coverage, it holds the nearness of the solid things, and is kept.
    """
    return {"color": _OVER, "alpha": _OVER if has_coverage else _KEEP}


class _State(NamedTuple):
    """How a pass draws: what its pipelines have in common."""

    targets: list[d.Json]
    depth: d.Json | None
    samples: int = 1
    is_reflection: bool | None = None  # None if the view is not a viewer's, but a light's
    sees_backs: bool = False  # whether what is behind a front shows through it


class Pipelines:
    def __init__(self, plan: Plan, batches: Batches, inputs: Inputs, shared: d.Bindings) -> None:
        """`shared` has the resources that every shader may name."""
        self.textures = Textures(plan)
        self._plan, self._inputs, self._resources = plan, inputs, shared
        self._materials, self._fields, self._batches = plan.materials, plan.fields, batches
        self._samples = plan.targets.samples
        flag = inputs.wgsl_names()[INTERACTIVE]
        is_interactive = generated(f"fn is_interactive() -> bool {{ return {flag} > 0.0; }}")
        self._surroundings = surroundings(plan.scene, inputs) + is_interactive
        self._pipelines: dict[Any, d.RenderPipeline] = {}
        self._groups: dict[Any, d.BindGroup] = {}

    def scene_draw(
        self,
        batch: Batch,
        bindings: d.Bindings,
        source: Reflector | None,
        is_blended: bool,
        viewer: Reflector | None,
    ) -> d.Draw:
        """`bindings` has the view, the image of the `source` that the batch reflects, and what a
        layer of depth peeling needs. The `viewer` is the mirror or the probe that sees it, if any.
        """
        is_reflection = viewer is not None
        has_coverage = self._plan.targets.is_transparent and not is_reflection
        has_backdrop = "backdrop" in bindings and batch.reads_backdrop
        replaces_pixel = not is_blended or (
            has_backdrop and batch.is_all_solid and not has_coverage
        )
        code = constants(
            HAS_OPENINGS=self._plan.scene.has_openings,
            HAS_COVERAGE=has_coverage,
            MAY_BE_SHADOWED=batch.may_be_shadowed,
        )
        code += wgsl("live/contact_map" if "contact_map" in bindings else "live/no_contact_map")
        if batch.use.material.model == "SHADOW_CATCHER":
            code += wgsl("live/one_layer", "live/catcher")
        else:
            code += wgsl("live/layers" if "own_layer" in bindings else "live/one_layer")
            if has_backdrop:
                # A probe is not worth tracing the screen for, and coverage leaves no distances.
                traces = not (has_coverage or isinstance(viewer, ReflectionProbe))
                code += self._backdrop_code(batch, source) + constants(TRACES_SCREEN=traces)
            else:
                code += wgsl("live/no_transmission")
            code += self._reflection_code(batch, source) + wgsl("live/shade")
            code += constants(
                OUTLINE_TAPS=6 if self._plan.targets.is_low_quality else 12,
                IS_CUT=batch.is_cut,
                IS_LENS=batch.is_lens,
                IS_BLENDED=is_blended,
                READS_BACKDROP=has_backdrop,
                REPLACES_PIXEL=replaces_pixel,
                SURROUNDING_IOR=batch.surrounding_ior,
                HAS_SOLID_PARTS=batch.has_solid_parts,
                PATTERN_SAMPLES=self._pattern_samples(batch, is_blended),
                BLUR_DISTANCE=self._plan.blur_distance * (has_backdrop and batch.is_rough),
            )
        target = {"format": LIGHT_FORMAT} | (
            {} if replaces_pixel else {"blend": over(has_coverage)}
        )
        # What bends or blurs the view also hides the stray edges of things that share its layer.
        depth = stencil_state(
            "less", writes_depth=not is_blended or (has_backdrop and batch.distorts)
        )
        state = _State([target], depth, self._samples, is_reflection, sees_backs=is_blended)
        code += self._plan.lighting_code + ambient_code(self._plan.scene, batch.has_lightmap)
        return self._draw(batch, code, state, bindings)

    def back_face_draw(self, batch: Batch, bindings: d.Bindings, is_peeled: bool) -> d.Draw:
        state = _State([{"format": LIGHT_FORMAT}], _DEPTH_ONLY, sees_backs=True)
        code = wgsl("live/back_faces") + constants(IS_PEELED=is_peeled)
        return self._draw(batch, code, state, bindings)

    def peel_draw(
        self, batch: Batch, bindings: d.Bindings, is_reflection: bool, tags: bool
    ) -> d.Draw:
        targets = [{"format": TAG_FORMAT}] * tags
        state = _State(targets, _DEPTH_ONLY, 1, is_reflection, sees_backs=True)
        code = wgsl("live/peel") + constants(HAS_SOLID_PARTS=batch.has_solid_parts)
        return self._draw(batch, code, state, bindings)

    def depth_draw(self, batch: Batch, view: d.Resource) -> d.Draw:
        """Only its depth. For an opaque mesh that needs no material, and no fragment shader."""
        return self._caster_draw(
            batch, "live/cast", "live/cast_partly", _State([], _DEPTH_ONLY), view
        )

    def guide_draw(self, batch: Batch, view: d.Resource) -> d.Draw:
        """Its normal and its depth, for a screen effect."""
        state = _State([{"format": LIGHT_FORMAT}], _DEPTH_ONLY, is_reflection=False)
        return self._draw(batch, wgsl("live/one_layer", "live/guides"), state, {"view": view})

    def height_draw(self, batch: Batch, view: d.Resource) -> d.Draw:
        """Into the height field of a contact shadow."""
        target = {"format": LIGHT_FORMAT, "blend": {"color": _GREATEST, "alpha": _GREATEST}}
        files = "live/contact_plain", "live/contact_heights"
        return self._caster_draw(batch, *files, _State([target], None), view)

    def sky_draw(self, bindings: d.Bindings, *, is_reflection: bool, alone: bool = False) -> d.Draw:
        """The background, wherever nothing else was drawn; or `alone`, into a plain texture."""
        has_coverage = self._plan.targets.is_transparent and not is_reflection
        switches = constants(IS_REFLECTION=is_reflection, HAS_COVERAGE=has_coverage)
        code = shader(wgsl(*COMMON, "post/full_screen", "live/sky"), self._surroundings, switches)
        depth = None if alone else stencil_state("less-equal", writes_depth=False)
        samples = 1 if alone else self._samples
        pipeline = d.RenderPipeline(code, [{"format": LIGHT_FORMAT}], [], depth, samples)
        return d.Draw(pipeline, self._bind(code, bindings))

    def _backdrop_code(self, batch: Batch, source: Reflector | None) -> str:
        scene, material = self._plan.scene, batch.use.material
        files = (batch.solid.value, "live/refraction") if batch.solid else ("live/no_refraction",)
        is_probe = isinstance(source, ReflectionProbe)
        return wgsl("live/transmission", *files) + constants(
            MAY_BE_THIN=material.is_transmissive and not material.fixed("thickness"),
            MAY_BE_SOLID=batch.solid is not None,
            HAS_LOCAL_PROBE=is_probe and source is not self._plan.reflections.sky,
            HAS_OWN_BACKDROP=scene.background is not scene.reflected_background,
        )

    def _reflection_code(self, batch: Batch, source: Reflector | None) -> str:
        if not isinstance(source, ReflectionProbe):
            return wgsl("live/reflect_mirror" if source else "live/reflect_nothing")
        material, sky = batch.use.material, self._plan.reflections.sky
        is_rough = any(material.fixed(name) != 0 for name in ("roughness", "clearcoat_roughness"))
        is_plain_sky = source is sky and self._plan.scene.reflected_background.is_constant
        return wgsl("live/reflect_probe") + constants(
            PARALLAX_STEPS=3 if source.radius else 0,
            HAS_ROUGH_LOBE=is_rough and not is_plain_sky,
            SHOWS_SKY_ITSELF=source is sky and not is_plain_sky and is_chrome(material),
        )

    def _pattern_samples(self, batch: Batch, blended: bool) -> int:
        """How often a fragment works out its material. All its loops must fit a shader's limit."""
        each = self._materials.families[batch.use.family].tape.iterations
        tracing = self._fields.iterations(batch.field_family)
        traces = 2 if blended or batch.back_faces is BackFaces.DISCARDED else 1  # to pass a side
        per_lamp = _LAMP_ITERATIONS + (each if "SHADED" in batch.use.material.models else 0)
        others = traces * tracing + len(self._plan.lamp_order) * per_lamp
        if others + each > MAX_ITERATIONS:
            raise SceneError(
                f"One pixel could need {others + each:,} iterations of loops, and may have "
                f"{MAX_ITERATIONS:,}. Use fewer iterations in this object's field or material."
            )
        is_worth_it = (
            self._samples > 1
            and not batch.kind.is_ray_cast
            and batch.use.material.has_sharp_pattern
        )
        return 4 if is_worth_it and others + 4 * each <= MAX_ITERATIONS else 1

    def _caster_draw(
        self, batch: Batch, plain: str, partly: str, state: _State, view: d.Resource
    ) -> d.Draw:
        """All the opaque meshes share the shader `plain`. The rest need their material."""
        if batch.kind.is_ray_cast or batch.pulls_vertices or batch.use.material.is_see_through:
            return self._draw(batch, wgsl("live/one_layer", partly), state, {"view": view})
        if (key := (plain, "copies" in batch.tables)) not in self._pipelines:
            code = shader(self._instance_code(batch), wgsl(plain))
            self._pipelines[key] = self._pipeline(batch, code, state, {})
        return self._instanced(batch, self._pipelines[key], {"view": view}, batch.instances)

    def _draw(self, batch: Batch, fragment: str, state: _State, bindings: d.Bindings) -> d.Draw:
        """With the batch's own geometry and material, and this code for its fragments."""
        # Back faces are hidden only from a viewer. They still cast shadows.
        backs = BackFaces.DRAWN if state.is_reflection is None else batch.back_faces
        primitive = backs.primitive_state(bool(state.is_reflection))
        switches = constants(
            SEES_BACKS=state.sees_backs,
            DISCARDS_BACKS=backs is BackFaces.DISCARDED,
            IS_SHEET=batch.solid is Solid.SHEET,
        )
        layout = self.textures.layout(batch)
        geometry = batch.kind.raster_shader, batch.field_family, *batch.tables
        surface = geometry, batch.use.family, layout
        if (
            key := (*surface, fragment, switches, str(state[:2]), *primitive.values())
        ) not in self._pipelines:
            code = shader(self._surface_code(batch, layout), fragment, switches)
            self._pipelines[key] = self._pipeline(batch, code, state, primitive)
        count = batch.unsorted_instances if state.sees_backs else batch.instances
        own = bindings | self.textures.bindings(batch)
        return self._instanced(batch, self._pipelines[key], own, count)

    def _pipeline(
        self, batch: Batch, code: d.Shader, state: _State, primitive: d.Json
    ) -> d.RenderPipeline:
        record = {"shader_location": 3, "offset": 0, "format": "uint32x4"}
        instances = {"array_stride": 16, "step_mode": "instance", "attributes": [record]}
        vertices = [] if batch.pulls_vertices else [self._batches.geometry.buffer_layout()]
        buffers, is_slow = [*vertices, instances], batch.kind.is_implicit
        pipeline = d.RenderPipeline(
            code, state.targets, buffers, state.depth, state.samples, is_slow
        )
        return replace(pipeline, primitive=primitive)

    def _instanced(
        self, batch: Batch, pipeline: d.RenderPipeline, own: d.Bindings, count: int
    ) -> d.Draw:
        batches, is_pulled = self._batches, batch.pulls_vertices
        return d.Draw(
            pipeline,
            self._bind(pipeline.shader, own | batch.tables),
            count=3 * len(batch.faces),
            first=3 * batch.faces.start,
            instances=count,
            first_instance=batch.first_instance,
            vertices=(batches.instances,) if is_pulled else (batches.vertices, batches.instances),
            indices=None if is_pulled else batches.indices,
        )

    def _bind(self, code: d.Shader, own: d.Bindings) -> tuple[d.BindGroup, ...]:
        resources = self._resources | own
        keys = [(*names, *(resources[name] for name in names)) for names in code.names]
        for group, key in enumerate(keys):
            if key not in self._groups:
                self._groups[key] = code.bind(group, **resources)
        return tuple(self._groups[key] for key in keys)

    def _instance_code(self, batch: Batch) -> str:
        code = wgsl(*COMMON, "live/view", "live/instances")
        if "copies" not in batch.tables:
            return code + wgsl("live/one_copy")
        first = ROWS_PER_ITEM * len(self._plan.scene.items)
        return code + wgsl("live/copies") + constants(FIRST_ORIGINAL_ROW=first)

    def _surface_code(self, batch: Batch, layout: TextureLayout) -> str:
        family, field = batch.use.family, batch.field_family

        # The material is written twice: its first evaluation takes the derivatives of its texture
        # lookups, and those inside loops use them again. See seen.wgsl.
        lookups: Counter[str] = Counter()

        def sample(function: str, slot: int, is_color: bool, number: str, args: list[str]) -> str:
            lookups[function] += 1
            return layout.lookup(function, lookups[function] - 1, slot, is_color, args[0])

        first, again = partial(sample, "sample_first"), partial(sample, "sample_again")
        material = self._materials.wgsl([family], self._inputs, again)
        material += self._materials.function("first_material", [family], self._inputs, first)
        entry_point = "live/pulled_vertices" if batch.pulls_vertices else "live/indexed_vertices"
        return (
            self._instance_code(batch)
            + wgsl("live/seen", batch.kind.raster_shader)
            + ("" if batch.kind.is_ray_cast else wgsl(entry_point))
            + ("" if field is None else self._fields.wgsl([field], self._inputs))
            + constants(
                IS_INDOORS=self._plan.shadows.is_indoors,
                SMOOTHS_EDGES=self._samples > 1 and not batch.kind.is_ray_cast,
                TEXTURE_LOOKUPS=max(lookups["sample_first"], 1),
            )
            + self._batches.geometry.layout_code()
            + self._surroundings
            + layout.declarations()
            + material
        )
