"""Materials' textures in `live`: their bindings, and the WGSL that looks them up.

Each texture gets a binding and a sampler of its own while there is room, but WebGPU promises a
shader only 16. The rest of a material's are resampled to one size and become the layers of a
texture array, which `wgsl/texture_array.wgsl` reads.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from enfilade.errors import SceneError
from enfilade.gpu import descriptors as d
from enfilade.gpu.shaders import generated, wgsl
from enfilade.live.batches import Batch
from enfilade.live.passes import SMOOTH, drawn_image
from enfilade.live.plan import Plan
from enfilade.live.solids import Solid
from enfilade.live.targets import RenderTargets
from enfilade.scene.texture import Lookup
from enfilade.shading.images import Drawn, Mipmaps, is_redrawn, mipmapped_layers

MAX_BINDINGS = 16
MAX_LAYERS = 255  # WebGPU allows 256, and one may be a spare
_SCENE_BINDINGS = 6  # two tables, shadow maps and their edges, outlines, and what is reflected
_LARGEST_LAYER = 2048
_WRAPS = {"repeat": "repeat", "clamp": "clamp-to-edge", "mirror": "mirror-repeat"}
_USAGE = "TEXTURE_BINDING|COPY_DST"


@dataclass(frozen=True)
class TextureLayout:
    """Where a shader finds a material's textures. Batches that share a pipeline agree on this."""

    bound: tuple[int, ...]  # the slots that have a binding each
    layers: tuple[tuple[int, Sequence[str]], ...]  # the other slots, and how each wraps

    def declarations(self) -> str:
        lines: list[str] = []
        for slot in self.bound:
            lines += [
                f"@group(2) @binding({len(lines) + 2}) var texture{slot}: texture_2d<f32>;",
                f"@group(2) @binding({len(lines) + 3}) var sampler{slot}: sampler;",
            ]
        return generated(*lines) + (wgsl("live/texture_array") if self.layers else "")

    def lookup(self, function: str, number: int, slot: int, is_color: bool, uv: str) -> str:
        """A call of `sample_first` or `sample_again`, or of its twin for the array."""
        for layer, (layered, (u, v)) in enumerate(self.layers):
            if layered == slot:
                wrap = f"vec2u(WRAP_{u.upper()}, WRAP_{v.upper()})"
                found = f"Layer({layer}u, {wrap}, {str(is_color).lower()})"
                return f"{function}_layer({number}u, {found}, {uv})"
        return f"{function}({number}u, texture{slot}, sampler{slot}, {uv})"


class Textures:
    def __init__(self, plan: Plan) -> None:
        self._targets, textures = plan.targets, (each.texture for each in plan.materials.textures)
        drawn = (each for each in dict.fromkeys(textures) if isinstance(each, Drawn))
        self.drawn = {
            each: drawn_image(_within(each.size, plan.targets.largest_drawn)) for each in drawn
        }
        played = (lookup for lookup in plan.materials.textures if lookup.texture.series)
        self.played = {lookup: drawn_image(lookup.pixels.shape[1::-1]) for lookup in played}
        self._room = MAX_BINDINGS - _SCENE_BINDINGS
        self._room -= (plan.scene.environment is not None) + (plan.ground is not None)
        self._room -= bool(plan.scene.baked_light)
        self._single = cache(partial(_texture_and_sampler, plan.targets))
        self._array = cache(partial(_array_and_sampler, plan.targets))

    def layout(self, batch: Batch) -> TextureLayout:
        lookups, slots = batch.use.textures, range(len(batch.use.textures))
        room = self._room - batch.kind.is_implicit - len(batch.tables)
        # See peeling.py.
        room -= 3 * batch.is_blended + batch.reads_backdrop + (batch.solid is Solid.CLOSED)
        if len(slots) <= room:
            return TextureLayout(tuple(slots), ())

        def need(slot: int) -> tuple[float, ...]:
            """Of a binding: the array cannot be redrawn, is smoothed, and has only one size."""
            lookup = lookups[slot]
            if is_redrawn(lookup.texture):
                return (2,)
            return not lookup.texture.smooth, lookup.pixels.size, lookup.color

        ranked = sorted(slots, key=need, reverse=True)
        bound, layered = sorted(ranked[: room - 1]), sorted(ranked[room - 1 :])
        if len(layered) > MAX_LAYERS or is_redrawn(lookups[ranked[room - 1]].texture):
            raise SceneError(
                f"In `live` a material can use {MAX_LAYERS} images, and {room - 1} textures that "
                f"are drawn; got {len(slots)} in all."
            )
        return TextureLayout(tuple(bound), tuple((n, lookups[n].texture.wrap) for n in layered))

    def view_of(self, lookup: Lookup) -> d.View:
        if isinstance(lookup.texture, Drawn):
            return self.drawn[lookup.texture]
        return self.played.get(lookup) or self._single(lookup)[0]

    def bindings(self, batch: Batch) -> d.Bindings:
        layout, lookups = self.layout(batch), batch.use.textures
        own: d.Bindings = {}
        for slot in layout.bound:
            lookup, texture = lookups[slot], lookups[slot].texture
            if isinstance(texture, Drawn):
                found = self.drawn[texture], SMOOTH
            elif texture.series:
                found = self.played[lookup], _sampler(self._targets, texture.wrap, texture.smooth)
            else:
                found = self._single(lookup)
            own[f"texture{slot}"], own[f"sampler{slot}"] = found
        if layered := tuple(lookups[slot] for slot, _ in layout.layers):
            own["texture_array"], own["array_sampler"] = self._array(layered)
        return own


def _within(size: tuple[int, int], side: int) -> tuple[int, int]:
    scale = min(side / max(size), 1)
    return max(round(scale * size[0]), 1), max(round(scale * size[1]), 1)


def _texture_and_sampler(targets: RenderTargets, lookup: Lookup) -> tuple[d.View, d.Sampler]:
    levels = Mipmaps(lookup, targets.largest_map)
    format = "rgba8unorm-srgb" if lookup.color else "rgba8unorm"
    texture = d.Texture(format, _USAGE, levels.size, levels.count, data=levels)
    return d.View(texture), _sampler(targets, lookup.texture.wrap, lookup.texture.smooth)


def _array_and_sampler(
    targets: RenderTargets, lookups: tuple[Lookup, ...]
) -> tuple[d.View, d.Sampler]:
    levels = mipmapped_layers(lookups, min(targets.largest_map, _LARGEST_LAYER))
    if len(lookups) % 6 == 0:  # Mesa's OpenGL driver would read zeros
        levels = [np.concatenate([level, level[:1]]) for level in levels]
    layers, height, width, _ = levels[0].shape
    texture = d.Texture("rgba8unorm", _USAGE, (width, height, layers), len(levels), data=levels)
    return d.View(texture, "2d-array"), _sampler(targets, ("repeat", "repeat"), is_smooth=True)


def _sampler(targets: RenderTargets, wrap: Sequence[str], is_smooth: bool) -> d.Sampler:
    options: d.Json = {"address_mode_u": _WRAPS[wrap[0]], "address_mode_v": _WRAPS[wrap[1]]}
    options |= {"min_filter": "linear", "mipmap_filter": "linear"}
    if is_smooth:
        options |= {"mag_filter": "linear", "max_anisotropy": 1 if targets.is_low_quality else 8}
    return d.Sampler(options)
