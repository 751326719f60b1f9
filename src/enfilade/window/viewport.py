"""The window's picture of a 3D scene, with dynamic resolution and progressive refinement.

While anything moves, each frame is rasterised, at a size that keeps the frame rate up. At rest the
picture improves a step a frame: by supersampling where multisampling is too slow, or by a ray
tracer if the visitor asks for one. What comes out is the texture `shown`, as displayed.
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.adapters import chosen_adapter
from enfilade.gpu.descriptors import Texture, View
from enfilade.io.picture import Picture
from enfilade.live.stills import cropping
from enfilade.live.targets import RenderTargets
from enfilade.maths.tape import Values
from enfilade.post.chain import Scope
from enfilade.post.denoiser import denoiser
from enfilade.post.dispatches import PostProcessor, Rendering
from enfilade.post.draws import ScreenChain
from enfilade.scene.camera import Pose
from enfilade.shading.sampling import pixel_offsets
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.window.preloader import Preloader
from enfilade.window.resolution import Resolution, Size

MAX_VIEWS = 48
SUPERSAMPLES = 8  # for each pixel, where there is no multisampling
_MAX_PATH_SAMPLES = 4096
_DENOISED_AGAIN = 1.2  # when there are so many times as many samples
_LONGEST_STEP = 0.1  # seconds of image passes, between the window's frames
_FAINT_BLOOM = 0.05  # less is not worth a third of a frame's time
_USAGE = "RENDER_ATTACHMENT|TEXTURE_BINDING|COPY_SRC"


class Viewport:
    """Without a GPU, multisampling is too slow, so moving frames get FXAA, and no faint bloom."""

    def __init__(self, graph: PortalGraph) -> None:
        self._graph = graph
        self._is_software = chosen_adapter().is_software
        samples = 1 if self._is_software else 4
        self._targets = RenderTargets.of(samples, is_low_quality=self._is_software)
        self.preloader = Preloader(graph, self._targets)
        self._player = self.preloader.player
        self.runner = self._player.runner
        self.shown = View(Texture("rgba8unorm", _USAGE, None))
        images, look = (self._targets.picture, self.shown), graph.scene
        if self._is_software and isinstance(look.bloom, float) and look.bloom < _FAINT_BLOOM:
            look = look.without_bloom()
        aliased = [Scope.ALIASED] if self._is_software else []
        self._after_frame = ScreenChain.of(look, *images, Scope.PICTURE, Scope.DISPLAY, *aliased)
        self._display = ScreenChain.of(look, *images, Scope.DISPLAY)
        self._resolution = Resolution()
        self._tracers: dict[tuple[object, ...], Any] = {}  # the last one, by what it was made for
        self._refinement: Iterator[object] = iter(())
        self._state: tuple[object, ...] = ()  # what `shown` depends on
        self.size: Size = (1, 1)
        self.traced_samples: float | None = None  # for each pixel, while a tracer has the view

    @property
    def is_animated(self) -> bool:
        spaces = self._player.visible_spaces
        return self._after_frame.is_animated or any(map(self.preloader.is_animated, spaces))

    def update(
        self, values: Values, pose: Pose, window: Size, is_steered: bool, is_paused: bool
    ) -> bool:
        """Bring the picture up to date, or improve it. Returns whether there was anything to do."""
        is_animated = self.is_animated and not is_paused
        scale = self._resolution.scale(is_steered=is_steered, is_animated=is_animated)
        size = (max(round(window[0] * scale), 1), max(round(window[1] * scale), 1))
        is_interactive = scale < 1 or (self._is_software and (is_steered or is_animated))
        newly_ready = self._player.awaited & self.preloader.ready.keys()
        state = (*view_state(values, pose), size, is_interactive, is_paused and values["time"])
        state += (self.preloader.relightings,)
        was_traced = self.traced_samples is not None
        if not (state != self._state or is_animated or newly_ready or was_traced):
            return self._refine()

        start = time.perf_counter()
        self.draw_frame(values, pose, size, window[0] / window[1], is_interactive)
        self._resolution.record(scale, time.perf_counter() - start)
        self._state, self.traced_samples = state, None
        needs_supersampling = self._is_software and size == window
        self._refinement = self._supersampled(values, pose) if needs_supersampling else iter(())
        return True

    def draw_frame(
        self, values: Values, pose: Pose, size: Size, aspect: float, is_interactive: bool
    ) -> None:
        """Rasterise one frame, and display it."""
        self.preloader.need(pose.space)
        self._player.draw(
            values, pose, size, aspect=aspect, is_interactive=is_interactive, max_views=MAX_VIEWS
        )
        self._run(self._after_frame, values, pose)
        self.runner.wait()
        self.size = size

    def trace(self, values: Values, pose: Pose, window: Size, is_path: bool) -> bool:
        """Hand the view to a ray tracer, or let it go on. Returns whether it has more to do."""
        if self.traced_samples is None or self.size != window:
            self.draw_frame(values, pose, window, window[0] / window[1], is_interactive=False)
            self.traced_samples, self._refinement = 0.0, self._traced(values, pose, is_path)
            return True
        return self._refine()

    def final_light(self, values: Values, pose: Pose, window: Size) -> Array:
        """The view in linear light, at its best, to be saved."""
        if self.traced_samples is None:
            self.draw_frame(values, pose, window, window[0] / window[1], is_interactive=False)
            for _ in self._supersampled(values, pose):
                pass
        return self._read()

    def _refine(self) -> bool:
        """Take one step towards a better picture. Returns whether there was one to take."""
        return next(self._refinement, False) is not False

    def _supersampled(self, values: Values, pose: Pose) -> Iterator[None]:
        samples = SUPERSAMPLES if self._is_software else 1
        size, total = self.size, np.zeros((1, 1, 3), np.float32)
        for offset in pixel_offsets(samples) - 0.5:
            crop = cropping(size, offset, size)
            self._player.draw(values, pose, size, crop=crop, max_views=MAX_VIEWS)
            total = total + self._read()
            yield
        rendering = Rendering(Picture(total / samples), values, {None: pose.position})
        self._show(PostProcessor(self._graph.scene, (), size).apply(rendering).linear, values, pose)

    def _traced(self, values: Values, pose: Pose, is_path: bool) -> Iterator[None]:
        from enfilade.trace.guides import GuideTracer, feature_guides
        from enfilade.trace.path import PathTracer
        from enfilade.trace.whitted import Whitted

        graph, size, key = (
            self._graph,
            self.size,
            (self.size, is_path, is_path or self.preloader.relightings),
        )
        if is_path and key not in self._tracers:
            physical = PortalGraph(graph.scene, size[0] / size[1], is_physical=True)
            path = PathTracer(
                physical, size, _MAX_PATH_SAMPLES, space=pose.space, has_features=True
            )
            self._tracers = {key: path}
        elif key not in self._tracers:
            self._tracers = {key: Whitted(graph, size, 1, space=pose.space)}
        picture = Picture(self._read())  # the tracer replaces the rasterised frame bit by bit
        post = PostProcessor(graph.scene, graph.scenes, size, denoiser(has_alpha=False) * is_path)
        rendering = GuideTracer(graph, size, post.guided).with_guides(picture, values, pose)
        tracer, shown_at = self._tracers[key], 0.0
        progress = tracer.refine(values, pose, picture.linear)
        if is_path:
            features = feature_guides(tracer.features, size[0])
            rendering = rendering._replace(guides={**rendering.guides, **features})
        for samples in progress:
            self.traced_samples = samples
            # Passes wait for all the pixels, and the denoiser for enough new samples.
            is_due = samples >= _DENOISED_AGAIN * shown_at or samples == _MAX_PATH_SAMPLES
            if not post.changes(rendering) or (samples % 1 == 0 and (is_due or not is_path)):
                yield from self._show_when_done(post.steps(rendering), values, pose)
                shown_at = samples
            yield

    def _show_when_done(
        self, steps: Iterator[Picture | None], values: Values, pose: Pose
    ) -> Iterator[None]:
        pause = time.perf_counter() + _LONGEST_STEP
        for picture in steps:
            if picture:
                self._show(picture.linear, values, pose)
            elif time.perf_counter() > pause:
                yield
                pause = time.perf_counter() + _LONGEST_STEP

    def _read(self) -> Array:
        return self.runner.read_texture(self._targets.picture.texture)[..., :3]

    def _show(self, light: Array, values: Values, pose: Pose) -> None:
        texels = np.ones((*light.shape[:2], 4), np.float16)
        texels[..., :3] = light.clip(0, 6e4)  # a 16-bit float ends at 65,504
        self.runner.write_texture(self._targets.picture.texture, texels)
        self._run(self._display, values, pose)

    def _run(self, chain: ScreenChain, values: Values, pose: Pose) -> None:
        inputs = chain.inputs.pack({**values, "visitor": pose.position})
        self.runner.write(chain.inputs.buffer, inputs)
        self.runner.run(chain.commands)


def view_state(values: Values, pose: Pose) -> tuple[object, ...]:
    """All that a picture depends on, but for the time."""
    settings = (value for name, value in values.items() if name != "time")
    return (*pose.position, *pose.target, *pose.up, pose.fov, pose.height, pose.space, *settings)
