"""A 2D scene as a texture, to hang in a 3D one.

The rasteriser renders to the texture by replaying the 2D passes. The ray tracers get a still.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from enfilade.flat.layout import FlatTable
from enfilade.flat.passes import Options, Passes, job_for
from enfilade.flat.scene import Scene
from enfilade.flat.stills import FlatStills
from enfilade.gpu.descriptors import Command, View
from enfilade.maths.expression import Expr
from enfilade.maths.values import time
from enfilade.post.chain import Scope, passes_for
from enfilade.post.dispatches import PostProcessor
from enfilade.post.display import tone_mapping
from enfilade.scene import checks
from enfilade.scene.texture import Texture
from enfilade.shading.images import Drawn
from enfilade.shading.inputs import Inputs

_LOW_QUALITY_RAYS = 512


@dataclass(frozen=True, eq=False, init=False)
class Screen(Drawn):
    """`Unlit(Screen(scene))` shows a 2D scene, and follows its time and its sliders.

    `size` is in pixels. `samples` is as in `render`, but for a changing scene in a window without a
    GPU, which gets only a few.
    """

    scene: Scene
    size: tuple[int, int]
    samples: int

    def __init__(self, scene: Scene, size: tuple[int, int] = (384, 256), samples: int = 32) -> None:
        self.__dict__.update(scene=scene, size=size, samples=samples, wrap=("clamp", "clamp"))
        checks.validate(
            self,
            scene=checks.instance(Scene, "a flat.Scene"),
            size=lambda value, _: checks.picture_size(value, 1920),
            samples=checks.whole(1, 1024),
        )

    def expressions(self) -> list[Expr]:
        settings = [Expr("input", (), 1, setting) for setting in self.scene.settings]
        return [*settings, time] if "time" in self.scene.input_names else settings

    def commands(self, inputs: Inputs, target: View, is_low_quality: bool) -> list[Command]:
        assert target.texture.size
        scene, size = self.scene, target.texture.size[:2]
        pixels = size[0] * size[1]
        options, count = Options(scene.renderer), self.samples
        if is_low_quality and scene.input_names:
            options = Options(scene.renderer, bounces=8, rays=_LOW_QUALITY_RAYS)
            count = min(count, 1 if scene.renderer == "scatter" else 8)
        passes = Passes(FlatTable(scene), inputs, options, pixels, job_for(scene.height, size))
        chain = [*passes_for(scene, Scope.SPACE, Scope.PICTURE), tone_mapping(scene)]
        shown = passes.post_process(target, chain)
        return [*passes.start(pixels), *passes.add(pixels) * count, *shown]

    def at(self, values: Mapping[str, Any]) -> Texture:

        stills = FlatStills(self.scene, self.size, self.samples, 0, Options(self.scene.renderer))
        post = PostProcessor(self.scene, [self.scene], self.size)
        picture = post.apply(post.in_2d(stills.render(values, lambda _: None), values))
        return Texture(picture.pixels, wrap="clamp")
