"""Render pipelines for `live`: each batch becomes a draw, with a shader specialised for it.

A shader is joined from the raster shader of the batch's kind of geometry, its family of materials,
and the code for the scene's lamps. Batches that come to the same shader share a pipeline.
"""

from collections import Counter
from dataclasses import replace
from functools import cache, partial
from typing import Any

from enfilade.errors import SceneError
from enfilade.gpu import descriptors as d
from enfilade.gpu.shaders import COMMON, constants, generated, shader, wgsl
from enfilade.live.back_faces import BackFaces
from enfilade.live.batches import Batch, Batches
from enfilade.live.passes import SMOOTH, drawn_image
from enfilade.live.plan import Plan
from enfilade.live.program import INTERACTIVE
from enfilade.live.targets import LIGHT_FORMAT, SHADOW_FORMAT, RenderTargets, stencil_state
from enfilade.maths.loops import MAX_ITERATIONS
from enfilade.scene.texture import Lookup
from enfilade.shading.images import Drawn, Mipmaps
from enfilade.shading.inputs import Inputs, surroundings

MAX_TEXTURES = 10  # in one material; WebGPU allows 16, and the scene needs the rest

_LAMP_ITERATIONS = 24  # allowed for the loops that look up one lamp's shadow
_REFLECTIONS = {"mirror_image": "mirror", "probe": "probe"}  # a binding, and the file that reads it
_WRAPS = {"repeat": "repeat", "clamp": "clamp-to-edge", "mirror": "mirror-repeat"}
_DEPTH_ONLY = {"format": SHADOW_FORMAT, "depth_write_enabled": True, "depth_compare": "less"}
# Colour is premultiplied by opacity. Alpha holds the nearness of the solid things, and is kept.
OVER = {
    "color": {"src_factor": "one", "dst_factor": "one-minus-src-alpha", "operation": "add"},
    "alpha": {"src_factor": "zero", "dst_factor": "one", "operation": "add"},
}


class Pipelines:
    def __init__(self, plan: Plan, batches: Batches, inputs: Inputs, shared: d.Bindings) -> None:
        """`shared` has the resources that every shader may name."""
        textures = (lookup.texture for lookup in plan.materials.textures)
        self.drawn = {t: drawn_image(t) for t in dict.fromkeys(textures) if isinstance(t, Drawn)}
        self._plan, self._inputs, self._resources = plan, inputs, shared
        self._materials, self._fields, self._batches = plan.materials, plan.fields, batches
        self._samples = plan.targets.samples
        flag = inputs.wgsl_names()[INTERACTIVE]
        is_interactive = generated(f"fn is_interactive() -> bool {{ return {flag} > 0.0; }}")
        self._surroundings = surroundings(plan.scene, inputs) + is_interactive
        self._pipelines: dict[Any, d.RenderPipeline] = {}
        self._groups: dict[Any, d.BindGroup] = {}
        self._texture = cache(partial(_texture_and_sampler, plan.targets))

    def scene_draw(
        self, batch: Batch, bindings: d.Bindings, blended: bool, is_reflection: bool
    ) -> d.Draw:
        """`bindings` has the view, and what the batch reflects: a mirror's or a probe's image."""
        source = next((_REFLECTIONS[name] for name in _REFLECTIONS if name in bindings), "nothing")
        switches = constants(
            HAS_OPENINGS=self._plan.scene.has_openings,
            MAY_BE_SHADOWED=batch.may_be_shadowed,
            OUTLINE_TAPS=6 if self._plan.targets.is_low_quality else 12,
            IS_CUT=batch.is_cut,
            IS_LENS=batch.is_lens,
            IS_BLENDED=blended,
            HAS_SOLID_PARTS=batch.has_solid_parts,
            DISCARDS_BACKS=batch.back_faces is BackFaces.DISCARDED,
            PATTERN_SAMPLES=self._pattern_samples(batch, blended),
        )
        primitive = batch.back_faces.primitive_state(is_reflection)
        family = (batch.kind.raster_shader, batch.field_family, batch.use.family)
        if (key := (*family, source, switches, *primitive.values())) not in self._pipelines:
            pipeline = self._scene_pipeline(batch, source, switches, blended)
            self._pipelines[key] = replace(pipeline, primitive=primitive)
        blending = self._batches.blending
        instances = blending.buffer if blending and blended else self._batches.instances
        return self._draw(batch, self._pipelines[key], instances, dict(bindings))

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
        is_worth_it = self._samples > 1 and not tracing and batch.use.material.has_sharp_pattern
        return 4 if is_worth_it and others + 4 * each <= MAX_ITERATIONS else 1

    def depth_draw(self, batch: Batch, view: d.Resource) -> d.Draw:
        """Only its depth. For an opaque mesh that needs no material, and no fragment shader."""
        is_plain = batch.kind.raster_shader == "live/mesh" and not batch.use.material.is_see_through
        key = is_plain or (batch.kind.raster_shader, batch.field_family, batch.use.family)
        if key not in self._pipelines:
            code = wgsl(*COMMON, "live/view", "live/instances", "live/cast")
            if not is_plain:
                code = self._surface_code(batch, False) + wgsl("live/cast_partly")
                code += constants(DISCARDS_BACKS=False)  # they cast shadows too
            layouts, is_slow = self._vertex_layouts(), batch.kind.is_implicit
            pipeline = d.RenderPipeline(shader(code), [], layouts, _DEPTH_ONLY, is_slow=is_slow)
            self._pipelines[key] = pipeline
        return self._draw(batch, self._pipelines[key], self._batches.instances, {"view": view})

    def sky_draw(self, view: d.Resource, *, alone: bool = False) -> d.Draw:
        """The background, wherever nothing else was drawn; or `alone`, into a plain texture."""
        code = shader(wgsl(*COMMON, "post/full_screen", "live/sky"), self._surroundings)
        depth = None if alone else stencil_state("less-equal", writes_depth=False)
        samples = 1 if alone else self._samples
        pipeline = d.RenderPipeline(code, [{"format": LIGHT_FORMAT}], [], depth, samples)
        return d.Draw(pipeline, self._bind(code, {"view": view}))

    def _draw(
        self, batch: Batch, pipeline: d.RenderPipeline, instances: d.Buffer, own: d.Bindings
    ) -> d.Draw:
        for slot, lookup in enumerate(batch.use.textures):
            drawn = self.drawn[lookup.texture] if isinstance(lookup.texture, Drawn) else None
            found = (drawn, SMOOTH) if drawn else self._texture(lookup)
            own[f"texture{slot}"], own[f"sampler{slot}"] = found
        return d.Draw(
            pipeline,
            self._bind(pipeline.shader, own),
            count=3 * len(batch.faces),
            first=3 * batch.faces.start,
            instances=len(batch.items),
            first_instance=batch.first_instance,
            vertices=(self._batches.vertices, instances),
            indices=self._batches.indices,
        )

    def _bind(self, code: d.Shader, own: d.Bindings) -> tuple[d.BindGroup, ...]:
        resources = self._resources | own
        keys = [(*names, *(resources[name] for name in names)) for names in code.names]
        for group, key in enumerate(keys):
            if key not in self._groups:
                self._groups[key] = code.bind(group, **resources)
        return tuple(self._groups[key] for key in keys)

    def _scene_pipeline(
        self, batch: Batch, source: str, switches: str, blended: bool
    ) -> d.RenderPipeline:
        lighting = wgsl("shading/lights", "live/shadows", f"live/reflect_{source}", "live/outline")
        lighting += wgsl("live/shade") + self._plan.lighting_code
        code = shader(self._surface_code(batch, blended), lighting, switches)
        target = {"format": LIGHT_FORMAT} | ({"blend": OVER} if blended else {})
        depth = stencil_state("less", writes_depth=not blended)
        layouts, is_slow = self._vertex_layouts(), batch.kind.is_implicit
        return d.RenderPipeline(code, [target], layouts, depth, self._samples, is_slow)

    def _surface_code(self, batch: Batch, blended: bool) -> str:
        family, field = batch.use.family, batch.field_family
        slots = len(self._materials.families[family].textures[0])
        if slots > MAX_TEXTURES:
            raise SceneError(f"In `live` a material can use {MAX_TEXTURES} textures, got {slots}.")
        declarations = []
        for slot in range(slots):
            declarations += [
                f"@group(2) @binding({2 * slot}) var texture{slot}: texture_2d<f32>;",
                f"@group(2) @binding({2 * slot + 1}) var sampler{slot}: sampler;",
            ]

        # The material is written twice: its first evaluation takes the derivatives of its texture
        # lookups, and those inside loops use them again. See seen.wgsl.
        lookups: Counter[str] = Counter()

        def sample(function: str, slot: int, is_color: bool, number: str, args: list[str]) -> str:
            lookups[function] += 1
            return f"{function}({lookups[function] - 1}u, texture{slot}, sampler{slot}, {args[0]})"

        first, again = partial(sample, "sample_first"), partial(sample, "sample_again")
        material = self._materials.wgsl([family], self._inputs, again)
        material += self._materials.function("first_material", [family], self._inputs, first)
        return (
            wgsl(*COMMON, "live/view", "live/instances", "live/seen", batch.kind.raster_shader)
            + ("" if field is None else self._fields.wgsl([field], self._inputs))
            + constants(
                SEES_BACKS=blended,
                IS_INDOORS=self._plan.shadows.is_indoors,
                SMOOTHS_EDGES=self._samples > 1 and not batch.kind.is_implicit,
                TEXTURE_LOOKUPS=max(lookups["sample_first"], 1),
            )
            + self._batches.geometry.layout_code()
            + self._surroundings
            + generated(*declarations)
            + material
        )

    def _vertex_layouts(self) -> list[d.Json]:
        record = {"shader_location": 3, "offset": 0, "format": "uint32x4"}
        return [
            self._batches.geometry.buffer_layout(),
            {"array_stride": 16, "step_mode": "instance", "attributes": [record]},
        ]


def _texture_and_sampler(targets: RenderTargets, lookup: Lookup) -> tuple[d.View, d.Sampler]:
    levels = Mipmaps(lookup, targets.largest_map)
    format = "rgba8unorm-srgb" if lookup.color else "rgba8unorm"
    texture = d.Texture(format, "TEXTURE_BINDING|COPY_DST", levels.size, levels.count, data=levels)
    u, v = (_WRAPS[mode] for mode in lookup.texture.wrap)
    options: d.Json = {"address_mode_u": u, "address_mode_v": v}
    options |= {"min_filter": "linear", "mipmap_filter": "linear"}
    if lookup.texture.smooth:
        options |= {"mag_filter": "linear", "max_anisotropy": 1 if targets.is_low_quality else 8}
    return d.View(texture), d.Sampler(options)
