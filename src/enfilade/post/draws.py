"""Image passes as full-screen draws, for a picture that is a texture: in the window and the page.

Each pass becomes a fragment shader that draws to a texture of its own, and the last to the target.
What comes out is plain commands, which either player replays.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from enfilade.gpu import descriptors as d
from enfilade.gpu.shaders import COMMON, constants, generated, shader, wgsl
from enfilade.maths.expression import Expr, lift
from enfilade.post.chain import Scope, passes_for
from enfilade.post.passes import ImagePass, Look, image_loader
from enfilade.shading.inputs import Inputs, function

# The guide "direction" of a 2D scene.
STRAIGHT_AHEAD = generated("fn load_direction(index: vec2i) -> vec3f { return vec3f(0, 0, -1); }")
_BILINEAR = d.Sampler({"mag_filter": "linear", "min_filter": "linear"})
_NO_CROP = lift((1, 1, 0, 0))


def full_screen_pass(code: str, target: d.View, **resources: d.Resource) -> d.RenderPass:
    """Run a fragment shader at every texel of the target."""
    linked = shader(wgsl(*COMMON, "post/full_screen"), code)
    pipeline = d.RenderPipeline(linked, [{"format": target.texture.format}])
    return d.RenderPass((d.Draw(pipeline, linked.bind_all(**resources)),), target)


def draw_passes(
    passes: Sequence[ImagePass],
    inputs: Inputs,
    target: d.View,
    crop: Expr = _NO_CROP,
    has_alpha: bool = False,
    **images: d.Resource | str,
) -> list[d.RenderPass]:
    """A render pass for each image pass. See `wgsl/draw.wgsl` for `crop`.

    Each of the `images` is a texture, or else WGSL that defines its `load_NAME`, and for "color"
    its `color_size` too. The resources which that WGSL binds are given among them by their names.
    """
    commands, squares = [], {each.writes for each in passes if each.side}
    for count, each in enumerate(passes, start=1):
        output = target
        if count < len(passes):
            usage = "RENDER_ATTACHMENT|TEXTURE_BINDING"
            size = (each.side, each.side, 1) if each.side else target.texture.size
            output = d.View(d.Texture(each.format, usage, size))
        parts = [each.source(inputs), function("crop", crop, [], inputs.wgsl_names())]
        for number, name in enumerate(dict.fromkeys(("color", *each.reads))):
            image, template = images[name], "square_texture" if name in squares else "texture"
            parts += [
                image if isinstance(image, str) else image_loader(f"post/{template}", name, number)
            ]
        parts += [constants(HAS_ALPHA=has_alpha), wgsl("post/draw")]
        bound = {name: each for name, each in images.items() if not isinstance(each, str)}
        bound |= {f"{name}_image": resource for name, resource in bound.items()}
        bound |= {"inputs": inputs.buffer, "bilinear": _BILINEAR}
        bound |= {f"{name}_sampler": _BILINEAR for name in squares}
        commands.append(full_screen_pass("".join(parts), output, **bound))
        images[each.writes] = output
    return commands


@dataclass(frozen=True, eq=False)
class ScreenChain:
    """Commands that take a frame to the screen, and the inputs to write before running them."""

    inputs: Inputs
    commands: list[d.RenderPass]
    is_animated: bool

    @staticmethod
    def of(scene: Look, color: d.View, target: d.View, *scopes: Scope) -> "ScreenChain":
        """By default, all that a frame of the rasteriser has left to go through."""
        inputs = Inputs.of(scene.settings)
        passes = passes_for(scene, *scopes or (Scope.PICTURE, Scope.DISPLAY))
        commands = draw_passes(passes, inputs, target, color=color)
        return ScreenChain(inputs, commands, any(each.is_animated for each in passes))
