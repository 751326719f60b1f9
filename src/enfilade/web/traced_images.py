"""What becomes of a page's traced samples, which never leave the device.

They are added up in buffers with an entry for each pixel. The denoiser and the spaces' screen
effects then run as they do for a still, and the result is drawn over the rasteriser's picture. The
page gives those buffers their size, and a dispatch over 0 workgroups a thread for each pixel.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from enfilade.gpu.descriptors import Buffer, Dispatch
from enfilade.gpu.shaders import constants, shader, wgsl
from enfilade.live.targets import RenderTargets
from enfilade.post.chain import Scope, passes_for
from enfilade.post.denoiser import FEATURES, denoiser
from enfilade.post.dispatches import PassKernels, image_buffer
from enfilade.post.draws import full_screen_pass
from enfilade.post.passes import ImagePass, Look
from enfilade.scene.effects import FARTHEST, guides_of
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.trace.kernels import plain_kernel
from enfilade.trace.layout import FEATURE_SUMS
from enfilade.trace.wavefront import Wavefront
from enfilade.trace.world import World


class TracedImages:
    """`guides` are the images that the effects read, each with the debug view that fills it."""

    def __init__(self, graph: PortalGraph, targets: RenderTargets) -> None:
        self._graph, self._targets = graph, targets
        self._effects = [passes_for(scene, Scope.SPACE) for scene in graph.scenes]
        self.guides = {name: name for scene in graph.scenes for name in guides_of(scene.effect)}
        self.guides |= {"direction": "space"} if any(self._effects) else {}
        self._images = {name: image_buffer(1) for name in ("color", *FEATURES, *self.guides)}
        self._shown, self._band = image_buffer(1), Buffer("UNIFORM", 32)
        self._all = [*self._images.values(), self._shown]

    def finish(self, wavefront: Wavefront, world: World, image: str) -> list[Dispatch]:
        """The passes that add a tile's samples to an image, and its features to theirs."""

        def adding(samples: str, name: str, feature: int | None = None) -> Dispatch:
            kernel = plain_kernel(
                "accumulate",
                IS_FEATURE=feature is not None,
                FEATURE=feature or 0,
                FEATURE_SUMS=FEATURE_SUMS,
                SCALE=float(world.scene.frame.unit) if name == "depth" else 1.0,
                CEILING=FARTHEST if name == "depth" else 1e30,
            )
            source = wavefront.queues.bindings[samples]
            return wavefront.over_slots(kernel, samples=source, image=self._images[name])

        passes = [adding("radiance", image)]
        if wavefront.integrator.has_features:
            passes += [wavefront.sum_features]
            passes += [adding("feature_sums", name, n) for n, name in enumerate(FEATURES)]
        return passes

    def described(self) -> dict[str, Any]:
        color, scenes = self._images["color"], self._graph.scenes
        effects = dict(enumerate(self._effects))
        code, picture = wgsl("post/buffer_to_picture"), self._targets.picture
        drawing = full_screen_pass(code, picture, source=self._shown, band=self._band)
        return {
            "plain": [self._copy(color, None)],
            "denoised": self._stage(denoiser(has_alpha=False), self._graph.scene, color, None),
            "effects": [self._stage(p, scenes[n], self._shown, n) for n, p in effects.items() if p],
            "guides": list(self.guides),
            "drawing": replace(drawing, clear=None),
            "band": self._band,
            "color": color,
            "buffers": list(dict.fromkeys(self._all)),
        }

    def _stage(
        self, passes: Sequence[ImagePass], look: Look, color: Buffer, space: int | None
    ) -> dict[str, Any]:
        kernels = PassKernels(passes, look, (1, 1), self._images | {"color": color}, self._band)
        self._all += kernels.outputs
        commands = [replace(each, workgroups=0) for each in kernels.commands]
        commands.append(self._copy(kernels.output, space))
        return {"space": space, "inputs": kernels.inputs, "commands": commands}

    def _copy(self, source: Buffer, space: int | None) -> Dispatch:
        number = constants(SPACE_AND_ONE=0.0 if space is None else space + 1.0)
        directions = source if space is None else self._images["direction"]
        code = shader(wgsl("post/copy_where_seen"), number)
        return Dispatch.of(code, 0, source=source, directions=directions, output=self._shown)
