"""Image passes as compute shaders, for a picture that is an array: a still, or a film's frame.

A renderer's picture goes in, with its guides, and the finished picture comes out. The passes run
where rays are traced: on the GPU, or as machine code. They see the whole picture, however it was
rendered, and work through a large one in bands of rows.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from enfilade.arrays import Array
from enfilade.cpu.choice import traces_on_cpu
from enfilade.gpu.descriptors import WORKGROUP, Buffer, ComputePipeline, Dispatch
from enfilade.gpu.shaders import shader, wgsl
from enfilade.io.picture import Picture
from enfilade.post.chain import CHAIN, Scope
from enfilade.post.passes import ImagePass, Look, image_loader
from enfilade.post.tiles import spans
from enfilade.shading.inputs import Inputs

if TYPE_CHECKING:
    from enfilade.cpu.runner import CpuRunner
    from enfilade.gpu.runner import Runner

BAND_PIXELS = 1 << 18


class Rendering(NamedTuple):
    """What a renderer hands to the chain.

    A guide is (rows, width, samples, channels). The guide "space" has the number of the space that
    each sample sees; without it, no space's own passes are run.
    """

    picture: Picture
    values: Mapping[str, Any]  # the time, the settings and the visitor
    guides: Mapping[str, Array] = {}
    visitors: Mapping[int, Array] = {}  # where the visitor is, in each space within sight


class PostProcessor:
    """The chain's passes on linear light, for pictures of one `size`. It compiles them when due."""

    def __init__(self, scene: Look | None, spaces: Sequence[Look], size: tuple[int, int]) -> None:
        # For each stage, its kernels by the space that they apply to; None is the whole picture.
        self._stages: list[dict[int | None, _Kernels]] = []
        looks: dict[Scope, dict[Any, Look]]
        looks = {
            Scope.SPACE: dict(enumerate(spaces)),
            Scope.PICTURE: {None: scene} if scene else {},
        }
        for scope, stage in CHAIN:
            found = ((space, look, stage(look)) for space, look in looks.get(scope, {}).items())
            if kernels := {n: _Kernels(passes, look, size) for n, look, passes in found if passes}:
                self._stages.append(kernels)
        everything = [item for stage in self._stages for item in stage.items()]
        self._spaces = {space for space, _ in everything}
        # The spaces for whose sake a renderer must make guides.
        self.guided = {n for n, each in everything if n is not None or len(each.sources) > 1}

    def in_2d(self, picture: Picture, values: Mapping[str, Any]) -> Rendering:
        """Each pixel of a 2D scene looks straight at its only space."""
        shape, origin = (*picture.linear.shape[:2], 1), np.zeros(3)
        seen = {"space": [0], "direction": [0, 0, -1]} if self.guided else {}
        guides = {name: np.broadcast_to(each, (*shape, len(each))) for name, each in seen.items()}
        return Rendering(picture, {**values, "visitor": origin}, guides, {0: origin})

    def changes(self, rendering: Rendering) -> bool:
        """Whether any pass may apply to it."""
        return not self._spaces.isdisjoint([None, *rendering.visitors])

    def apply(self, rendering: Rendering) -> Picture:
        picture, values, guides, visitors = rendering
        if not self.changes(rendering):
            return picture
        color = np.empty((*picture.linear.shape[:2], 4), np.float32)
        color[..., :3] = picture.linear
        color[..., 3] = 1 if picture.alpha is None else picture.alpha
        for stage in self._stages:
            # Where a pixel straddles a portal's edge, each space's passes count by its coverage.
            before, color = color, color.copy()
            for space in stage.keys() & {None, *visitors}:
                is_seen = np.ones((len(color), 1, 1, 1), bool)
                if space is not None:
                    is_seen = guides["space"] == space
                if is_seen.any():
                    visitor = values["visitor"] if space is None else visitors[space]
                    given = {**values, "visitor": visitor}
                    stage[space].run(self._runner, given, before, guides, is_seen, color)
        alpha = None if picture.alpha is None else color[..., 3].copy()
        return replace(picture, linear=color[..., :3].copy(), alpha=alpha)

    @cached_property
    def _runner(self) -> "Runner | CpuRunner":
        if traces_on_cpu():  # each is slow to import
            from enfilade.cpu.runner import CpuRunner
            from enfilade.cpu.threads import THREADS

            return CpuRunner(THREADS)
        from enfilade.gpu.runner import Runner

        return Runner()


class _Kernels:
    """One stage's passes as dispatches over a band of rows, each of which writes a buffer."""

    def __init__(self, passes: Sequence[ImagePass], look: Look, size: tuple[int, int]) -> None:
        self._size = width, height = size
        apron = sum(each.radius for each in passes)
        self._bands = spans(height, max(BAND_PIXELS // width, 2 * apron, 1), apron)
        pixels = width * len(self._bands[0].computed)
        self._inputs, self._band = Inputs.of(look.settings), Buffer("UNIFORM", 16)
        self.sources: dict[str, Buffer] = {}  # the images that no pass has written
        self._commands: list[Dispatch] = []
        written: dict[str, Buffer] = {}
        for each in passes:
            bound = {"inputs": self._inputs.buffer, "band": self._band}
            parts = [each.source(self._inputs), wgsl("post/dispatch")]
            for number, name in enumerate(each.reads):
                parts.append(image_loader("post/buffer", name, number))
                image = written.get(name) or self.sources.setdefault(name, _image(pixels))
                bound[f"{name}_image"] = image
            code, written[each.writes] = shader(*parts), _image(pixels)
            groups = (code.bind(**bound, output=written[each.writes]),)
            workgroups = math.ceil(pixels / WORKGROUP)
            self._commands.append(Dispatch(ComputePipeline(code), groups, workgroups))
        self._output = written["color"]

    def run(
        self,
        runner: "Runner | CpuRunner",
        values: Mapping[str, Any],
        color: Array,
        guides: Mapping[str, Array],
        is_seen: Array,
        result: Array,
    ) -> None:
        """In `result`, put the new colour in place of the old for the samples that are seen."""
        runner.write(self._inputs.buffer, self._inputs.pack(values))
        for computed, kept, kept_in_band in self._bands:
            if not is_seen[kept].any():
                continue
            rows = slice(computed.start, computed.stop)
            runner.write(self._band, np.int32([*self._size, computed.start, len(computed)]))
            for name, buffer in self.sources.items():
                image = color[rows] if name == "color" else _mean(guides[name][rows], is_seen[rows])
                runner.write(buffer, image)
            runner.run(self._commands)
            with runner.reading(self._output, self._output.size) as data:
                new = np.frombuffer(data, np.float32).reshape(color[rows].shape)[kept_in_band]
                if is_seen[kept].all():
                    result[kept] = new
                else:
                    coverage = is_seen[kept].mean(axis=2, dtype=np.float32)
                    result[kept] = result[kept] - coverage * color[kept] + coverage * new


def _image(pixels: int) -> Buffer:
    return Buffer("STORAGE|COPY_SRC", 16 * pixels)


def _mean(guide: Array, is_seen: Array) -> Array:
    """A guide as an image: for each pixel, the mean of the samples that are seen."""
    image = np.zeros((*guide.shape[:2], 4), np.float32)
    if guide.shape[2] == 1:
        image[..., : guide.shape[3]] = guide[:, :, 0]
    else:
        weights = np.broadcast_to(is_seen, (*guide.shape[:3], 1))
        image[..., : guide.shape[3]] = (guide * weights).sum(2) / weights.sum(2).clip(1)
    return image
