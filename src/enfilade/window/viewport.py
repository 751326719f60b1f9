"""The picture in the window: quick while things move, and better and better while they do not."""

import time
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from enfilade.arrays import Array
from enfilade.gpu.adapters import chosen_adapter
from enfilade.gpu.descriptors import Texture, View
from enfilade.live.canvas import Canvas
from enfilade.live.present import displaying, smoothing
from enfilade.live.stills import cropping
from enfilade.scene.camera import Pose
from enfilade.shading.sampling import pixel_offsets
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.window.preloader import Preloader
from enfilade.window.resolution import Resolution

if TYPE_CHECKING:
    from enfilade.trace.path import PathTracer
    from enfilade.trace.whitted import Whitted

MOST_SIGHTS = 48
RESTING_SAMPLES = 8  # for each pixel, where there is no multisampling
_MOST_PATHS = 4096
_SHOWN = "RENDER_ATTACHMENT|TEXTURE_BINDING|COPY_SRC"
Size = tuple[int, int]


class Viewport:
    """Without a GPU, multisampling is too slow, so edges are smoothed afterwards."""

    def __init__(self, graph: PortalGraph) -> None:
        self._graph = graph
        self._is_slow = chosen_adapter().is_software
        self._canvas = Canvas.of(1 if self._is_slow else 4, is_low_quality=self._is_slow)
        self.preloader = Preloader(graph, self._canvas)
        self._player = self.preloader.player
        self.runner = self._player.runner
        picture, display = self._canvas.picture, graph.scene.display
        self.shown, rough = (View(Texture("rgba8unorm", _SHOWN, None)) for _ in range(2))
        self._showing = self._finishing = [displaying(picture, display, self.shown)]
        if self._is_slow:
            self._finishing = [displaying(picture, display, rough), smoothing(rough, self.shown)]
        self._resolution = Resolution()
        self._tracer: tuple[tuple[Size, bool], Whitted | PathTracer] | None = None
        self._refining: Iterator[object] = iter(())
        self._subject: tuple[object, ...] = ()  # what `shown` is a picture of
        self.size: Size = (1, 1)
        self.traced: float | None = None  # samples for each pixel, while a tracer has the view

    @property
    def is_animated(self) -> bool:
        return any(
            self.preloader.ready[space].is_animated or "time" in self._graph.inputs_of_links(space)
            for space in self._player.visible_spaces & self.preloader.ready.keys()
        )

    def paint(
        self, values: Mapping[str, Any], pose: Pose, window: Size, is_steered: bool, is_paused: bool
    ) -> bool:
        """Bring the picture up to date, or improve it. Returns whether there was anything to do."""
        is_animated = self.is_animated and not is_paused
        scale = self._resolution.scale(is_steered=is_steered, is_animated=is_animated)
        size = (max(round(window[0] * scale), 1), max(round(window[1] * scale), 1))
        is_interactive = scale < 1 or (self._is_slow and (is_steered or is_animated))
        arrived = self._player.awaited & self.preloader.ready.keys()
        subject = (*subject_of(values, pose), size, is_interactive, is_paused and values["time"])
        is_stale = subject != self._subject or is_animated or arrived or self.traced is not None
        if not is_stale:
            return self._refine()

        start = time.perf_counter()
        self.sketch(values, pose, size, window[0] / window[1], is_interactive)
        self._resolution.record(scale, time.perf_counter() - start)
        self._subject, self.traced = subject, None
        needs_smoothing = self._is_slow and size == window
        self._refining = self._smoothed(values, pose) if needs_smoothing else iter(())
        return True

    def sketch(
        self, values: Mapping[str, Any], pose: Pose, size: Size, aspect: float, is_interactive: bool
    ) -> None:
        """One frame."""
        self.preloader.need(pose.space)
        self._player.draw(
            values,
            pose,
            size,
            aspect=aspect,
            is_interactive=is_interactive,
            most_sights=MOST_SIGHTS,
        )
        self.runner.run(self._finishing)
        self.runner.wait()
        self.size = size

    def trace(self, values: Mapping[str, Any], pose: Pose, window: Size, is_path: bool) -> bool:
        """Hand the view to a ray tracer, or let it go on. Returns whether it has more to do."""
        if self.traced is None or self.size != window:
            self.sketch(values, pose, window, window[0] / window[1], is_interactive=False)
            self.traced, self._refining = 0.0, self._traced(values, pose, is_path)
            return True
        return self._refine()

    def light(self, values: Mapping[str, Any], pose: Pose, window: Size) -> Array:
        """The view at its best, to be saved."""
        if self.traced is None:
            self.sketch(values, pose, window, window[0] / window[1], is_interactive=False)
            if self._is_slow:
                for _ in self._smoothed(values, pose):
                    pass
        return self._read()

    def _refine(self) -> bool:
        """Take one step towards a better picture. Returns whether there was one to take."""
        return next(self._refining, False) is not False

    def _smoothed(self, values: Mapping[str, Any], pose: Pose) -> Iterator[None]:
        size, total = self.size, np.zeros((1, 1, 3), np.float32)
        for offset in pixel_offsets(RESTING_SAMPLES) - 0.5:
            crop = cropping(size, offset, size)
            self._player.draw(values, pose, size, crop=crop, most_sights=MOST_SIGHTS)
            total = total + self._read()
            yield
        self._put(total / RESTING_SAMPLES)

    def _traced(self, values: Mapping[str, Any], pose: Pose, is_path: bool) -> Iterator[None]:
        from enfilade.trace.effects import Effects

        kind = self.size, is_path
        if not self._tracer or self._tracer[0] != kind:
            self._tracer = kind, self._new_tracer(pose.space, is_path)
        light = self._read().astype(np.float32)
        effects = Effects(self._graph, self.size)
        for samples in self._tracer[1].refine(values, pose, light):
            self.traced = samples
            if not effects:
                self._put(light)
            elif samples % 1 == 0:  # an effect waits for a whole pass over the picture
                self._put(effects.applied(light, values, pose))
            yield

    def _new_tracer(self, space: int, is_path: bool) -> "Whitted | PathTracer":
        from enfilade.trace.path import PathTracer
        from enfilade.trace.whitted import Whitted

        if not is_path:
            return Whitted(self._graph, self.size, 1, space=space)
        graph = PortalGraph(self._graph.scene, self.size[0] / self.size[1], is_physical=True)
        return PathTracer(graph, self.size, _MOST_PATHS, space=space)

    def _read(self) -> Array:
        return self.runner.read_texture(self._canvas.picture.texture)[..., :3]

    def _put(self, light: Array) -> None:
        texels = np.ones((*light.shape[:2], 4), np.float16)
        texels[..., :3] = light.clip(0, 6e4)  # a 16-bit float ends at 65,504
        self.runner.write_texture(self._canvas.picture.texture, texels)
        self.runner.run(self._showing)


def subject_of(values: Mapping[str, Any], pose: Pose) -> tuple[object, ...]:
    """All that a picture depends on, but for the time."""
    settings = (value for name, value in values.items() if name != "time")
    return (*pose.position, *pose.target, *pose.up, pose.fov, pose.height, pose.space, *settings)
