"""Image passes as compute shaders, for a picture that is an array: a still, or a film's frame.

A renderer's picture goes in, with its guides, and the finished picture comes out. The passes run
where rays are traced: on the GPU, or as machine code. They see the whole picture, however it was
rendered, and work through a large one in bands of rows.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from enfilade.arrays import Array, without_fourth
from enfilade.caching import cached_property
from enfilade.cpu.choice import AnyRunner, new_runner, traces_on_cpu
from enfilade.gpu.descriptors import Buffer, Dispatch
from enfilade.gpu.shaders import constants, shader, wgsl
from enfilade.io.picture import Picture
from enfilade.post.chain import CHAIN, Scope
from enfilade.post.passes import ImagePass, Look, image_loader
from enfilade.post.tiles import Span, spans
from enfilade.shading.inputs import Inputs

BAND_PIXELS = 1 << 18
_MAX_PIXELS = 1 << 23  # that fit the largest buffer that every device can bind


class Rendering(NamedTuple):
    """What a renderer hands to the chain.

    Spaces are known by their numbers, and None stands for the whole picture. A guide's shape is
    (rows, width or 1, samples, channels). The guide "space" says which space each sample sees.
    """

    picture: Picture
    values: Mapping[str, Any]  # the time and the settings
    visitors: Mapping[int | None, Any]  # the visitor's position, in each space within sight
    guides: Mapping[str, Array] = {}


class PostProcessor:
    """The chain's passes on linear light, for pictures of one `size`.

    `spaces` are the scenes whose own passes the renderer has not drawn itself. The `denoiser`'s
    passes come first, and need the path tracer's features among the guides.
    """

    def __init__(
        self,
        scene: Look,
        spaces: Sequence[Look],
        size: tuple[int, int],
        denoiser: Sequence[ImagePass] = (),
    ) -> None:
        looks: dict[Scope, Sequence[tuple[int | None, Look]]]
        looks = {Scope.SPACE: list(enumerate(spaces)), Scope.PICTURE: [(None, scene)]}
        self._stages: list[dict[int | None, PassKernels]] = []  # each has its kernels by space
        for scope, stage in CHAIN:
            found = ((space, look, stage(look)) for space, look in looks.get(scope, ()))
            if kernels := {
                n: PassKernels(passes, look, size) for n, look, passes in found if passes
            }:
                self._stages.append(kernels)
        # The spaces for whose sake a renderer must make guides.
        items = (item for stage in self._stages for item in stage.items())
        self.guided = {n for n, kernels in items if n is not None or len(kernels.sources) > 1}
        if denoiser:
            self._stages.insert(0, {None: PassKernels(denoiser, scene, size)})

    @staticmethod
    def in_2d(picture: Picture, values: Mapping[str, Any]) -> Rendering:
        """Each pixel of a 2D scene looks straight at its only space."""
        zeros = np.zeros((len(picture.linear), 1, 1, 1))
        guides = {"space": zeros, "direction": zeros + (0, 0, -1)}
        return Rendering(picture, values, {None: 0, 0: 0}, guides)

    def changes(self, rendering: Rendering) -> bool:
        """Whether any pass may apply to it."""
        return any(stage.keys() & rendering.visitors.keys() for stage in self._stages)

    def apply(self, rendering: Rendering) -> Picture:
        return next(filter(None, self.steps(rendering)))

    def steps(self, rendering: Rendering) -> Iterator[Picture | None]:
        """Yields None after each dispatch, so that a window can go on; and then the picture."""
        picture, values, visitors, guides = rendering
        if not self.changes(rendering):
            yield picture
            return
        color = np.empty((*picture.linear.shape[:2], 4), np.float32)
        color[..., :3] = picture.linear
        color[..., 3] = 1 if picture.alpha is None else picture.alpha
        everywhere = np.ones((len(color), 1, 1, 1), bool)
        for stage in self._stages:
            # A pass that mixes pixels needs premultiplied colour. Any other gets the surface's own.
            has_alpha = picture.alpha is not None
            is_straight = has_alpha and not any(k.mixes_pixels for k in stage.values())
            if is_straight:
                color[..., :3] /= np.maximum(color[..., 3:], 1e-6)
            before, color = color, color.copy()
            for space in stage.keys() & visitors.keys():
                is_seen = everywhere if space is None else guides["space"] == space
                inputs = {**values, "visitor": visitors[space]}
                images = {**guides, "color": before}
                yield from stage[space].run(self._runner, inputs, images, is_seen, color, has_alpha)
            if is_straight:
                color[..., :3] *= np.maximum(color[..., 3:], 1e-6)
        alpha = None if picture.alpha is None else color[..., 3].copy()
        yield replace(picture, linear=without_fourth(color), alpha=alpha)

    @cached_property
    def _runner(self) -> AnyRunner:
        return new_runner(traces_on_cpu())


class PassKernels:
    """One stage's passes as dispatches over a band of rows, each of which writes a buffer."""

    def __init__(
        self,
        passes: Sequence[ImagePass],
        look: Look,
        size: tuple[int, int],
        sources: Mapping[str, Buffer] = {},
        band: Buffer | None = None,
    ) -> None:
        self._size = size
        self.mixes_pixels = any(each.radius or each.side for each in passes)
        self._bands = _bands(size, apron=sum(each.radius for each in passes))
        pixels = size[0] * len(self._bands[0].computed)
        self.inputs, self._band = Inputs.of(look.settings), band or Buffer("UNIFORM", 32)
        self.sources = dict(sources)  # the images that no pass has written
        self._reductions: dict[Buffer, Dispatch] = {}  # from the picture to a square, by that
        self._on_squares: list[Dispatch] = []
        self.commands: list[Dispatch] = []
        self.outputs: list[Buffer] = []
        sides = {each.writes: each.side for each in passes if each.side}
        written: dict[str, Buffer] = {}
        spares: dict[str, Buffer] = {}
        for each in passes:
            bound = {"inputs": self.inputs.buffer, "band": self._band}
            parts = [each.source(self.inputs), wgsl("post/dispatch")]
            parts.append(constants(OUTPUT_SIDE=each.side, **{f"{n}_SIDE": sides[n] for n in sides}))
            for number, name in enumerate(each.reads):
                template = "post/square_buffer" if name in sides else "post/buffer"
                parts.append(image_loader(template, name, number))
                image = written.get(name) or self.sources.setdefault(name, image_buffer(pixels))
                bound[f"{name}_image"] = image
            # A pass writes where the last but one wrote an image of that name: ping-pong buffers.
            output = spares.pop(each.writes, None) or image_buffer(each.side**2 or pixels)
            if each.writes in written:
                spares[each.writes] = written[each.writes]
            bound["output"] = written[each.writes] = output
            self.outputs.append(output)
            command = Dispatch.of(shader(*parts), each.side**2 or pixels, True, **bound)
            if each.side and "color" in each.reads:
                self._reductions[output] = command
            else:
                (self._on_squares if each.side else self.commands).append(command)
        self.output = written["color"]

    def run(
        self,
        runner: AnyRunner,
        values: Mapping[str, Any],
        images: Mapping[str, Array],
        is_seen: Array,
        result: Array,
        has_alpha: bool,
    ) -> Iterator[None]:
        """In `result`, put the new colour in place of the old for the samples that are seen."""
        runner.write(self.inputs.buffer, self.inputs.pack(values))
        yield from self._fill_squares(runner, images["color"])
        for computed, kept, kept_in_band in (b for b in self._bands if is_seen[b.kept].any()):
            rows = slice(computed.start, computed.stop)
            self._select(runner, rows, has_alpha)
            for name, buffer in self.sources.items():
                image = images[name][rows]
                if name != "color":
                    image = _resolved(image, is_seen[rows], self._size[0])
                runner.write(buffer, image)
            for command in self.commands:
                runner.run([command])
                yield
            texels = runner.read(self.output, np.float32, self.output.size // 4)
            new = texels.reshape(len(computed), -1, 4)[kept_in_band]
            if not is_seen[kept].all():  # a pixel on a portal's edge is partly in each space
                coverage = is_seen[kept].mean(axis=2, dtype=np.float32)
                new = result[kept] - coverage * images["color"][kept] + coverage * new
            result[kept] = new

    def _fill_squares(self, runner: AnyRunner, color: Array) -> Iterator[None]:
        for square, reduction in self._reductions.items():
            total = np.zeros(square.size // 4, np.float32)
            for band in self._bands:
                self._select(runner, band.kept)
                runner.write(self.sources["color"], color[band.kept])
                runner.run([reduction])
                total += runner.read(square, np.float32, len(total))
                yield
            runner.write(square, total)
        for command in self._on_squares:
            runner.run([command])
            yield

    def _select(self, runner: AnyRunner, rows: slice, has_alpha: bool = False) -> None:
        band = [*self._size, rows.start, rows.stop - rows.start, has_alpha]
        runner.write(self._band, np.array(band, np.int32))


def _bands(size: tuple[int, int], apron: int) -> list[Span]:
    width, height = size
    longest, most = max(BAND_PIXELS // width, 8 * apron, 1), _MAX_PIXELS // width
    if min(longest + 2 * apron, height) > most:
        apron = min(apron, most // 3)
        longest = most - 2 * apron
    return spans(height, longest, apron)


def image_buffer(pixels: int) -> Buffer:
    return Buffer("STORAGE|COPY_SRC", 16 * pixels)


def _resolved(guide: Array, is_seen: Array, width: int) -> Array:
    """A guide as an image: for each pixel, the mean of the samples that are seen."""
    if guide.shape[2] > 1:
        weights = np.broadcast_to(is_seen, (*guide.shape[:3], 1))
        guide = (guide * weights).sum(2, keepdims=True) / weights.sum(2, keepdims=True).clip(1)
    if guide.shape[1:] == (width, 1, 4) and guide.dtype == np.float32:
        return guide
    image = np.zeros((len(guide), width, 4), np.float32)
    image[..., : guide.shape[3]] = guide[:, :, 0]
    return image
