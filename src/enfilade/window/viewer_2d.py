"""The window on a 2D scene, drawn by progressive refinement.

Each frame adds samples to an accumulation buffer and shows their mean. Any change starts the sum
again, at a lower resolution for as long as things move.
"""

import time
from dataclasses import replace
from math import prod

from enfilade import flat
from enfilade.flat.passes import Options, job_for, zoomed_job
from enfilade.flat.progressive import ProgressiveRenderer
from enfilade.gpu.descriptors import Texture, View
from enfilade.gpu.runner import Runner
from enfilade.interface.actions import When
from enfilade.interface.arranging import Arrangement
from enfilade.interface.keymap import Keymaps
from enfilade.io.picture import Picture
from enfilade.live.targets import DRAWN_AND_READ
from enfilade.post.chain import Scope, passes_for
from enfilade.post.dispatches import PostProcessor
from enfilade.window.overlay import Contents
from enfilade.window.resolution import Resolution, Size
from enfilade.window.sdl_window import SdlWindow
from enfilade.window.session import Session

MAX_SAMPLES = 2048
_RAYS = 1024  # in each sample of `scatter`
_MAX_PIXELS = 2560 * 1440
_FRAME_TIME = 1 / 40  # seconds of samples, at least, before they are shown
_MIN_SAMPLES = {"gather": 4, "scatter": 1}  # samples in a frame, below which pixels are given up


class Viewer2d(Session):
    def __init__(self, window: SdlWindow, scene: flat.Scene, values: dict[str, float]) -> None:
        self._resolution = Resolution()
        self._present_from(Runner(), View(Texture("rgba8unorm", DRAWN_AND_READ, None)))
        super().__init__(window, scene)
        self._splash.show("Preparing…")
        self._controller.commands["report"] = self._report
        self._change_to(scene, values)

    def close(self) -> None:
        self._runner.wait()

    def _report(self, x: float, y: float, degrees: float) -> None:
        self._notify(f"position=({x:.3f}, {y:.3f}), rotation={degrees:.1f}")

    def _change_to(self, scene: flat.Scene, values: dict[str, float]) -> None:
        arrangement = Arrangement(scene)
        values = values | arrangement.values
        self._compile(arrangement, values, selected=0)
        self._arrangement, self._keymaps = arrangement, Keymaps(When.WINDOW, arrangement)
        self._controller.values = self._controller.start_values = values
        self._controller.set({"@selected": 0, "@dragging": 0})

    def _compile(self, arrangement: Arrangement, values: dict[str, float], selected: int) -> None:
        constants, window = arrangement.constants(values, selected), self._window.size
        scene, size = arrangement.scene(constants), _scaled(window, 1)
        options = Options(scene.renderer, rays=_RAYS)
        renderer = ProgressiveRenderer(scene, options, prod(size), runner=self._runner)
        image_passes = passes_for(scene, Scope.SPACE, Scope.PICTURE, Scope.DISPLAY)
        showing = renderer.passes.post_process(self._displayed, image_passes)
        renderer.start(values, job_for(scene.height, (1, 1)), 1)
        renderer.add(1)
        renderer.share_sums_with(self._runner, 1)
        self._runner.run(showing)
        self._renderer, self._showing, self._compiled_for = renderer, showing, (constants, window)
        self._size, self._samples, self._is_moving = size, 0, False

    def _step(self, seconds: float, size: Size) -> bool:
        self._read_input(seconds)
        controller, values = self._controller, self._controller.values
        selected = int(controller.state["@selected"])
        if (self._arrangement.constants(values, selected), size) != self._compiled_for:
            self._compile(self._arrangement, values, selected)
        *center, zoom = (controller.state[name] for name in ("@center.x", "@center.y", "@zoom"))
        has_changed, is_steered = self._has_changed((center, zoom)), self._is_steered
        scene = self._arrangement.original
        is_animated = "time" in scene.input_names and not controller.is_paused
        self._is_moving = is_steered or is_animated
        scale = self._resolution.scale(is_steered=is_steered, is_animated=is_animated)
        drawn_size = _scaled(size, scale)
        if has_changed or is_animated or drawn_size != self._size or not self._samples:
            self._size, self._samples = drawn_size, 0
            self._runner.resize(self._size)
            job = zoomed_job(scene.height, self._size, center, zoom)
            self._renderer.start(values, job, prod(self._size))
        if self._samples >= MAX_SAMPLES:
            return False
        self._refine(_MIN_SAMPLES[scene.renderer], scale)
        return True

    def _refine(self, fewest: int, scale: float) -> None:
        start, before = time.perf_counter(), self._samples
        while self._samples < fewest or time.perf_counter() - start < _FRAME_TIME:
            self._renderer.add(prod(self._size))
            self._samples += self._renderer.passes.at_once
        each = (time.perf_counter() - start) / max(self._samples - before, 1)
        self._resolution.record(scale, fewest * each)
        self._renderer.share_sums_with(self._runner, prod(self._size))
        self._runner.run(self._showing)

    def _progress(self) -> tuple[str, Size]:
        return "" if self._is_moving else f"{self._samples} samples", self._size

    def _completed(self, contents: Contents) -> Contents:
        return replace(contents, status=("Drag things to move them",))

    def _picture(self, size: Size) -> Picture:
        light = self._renderer.sums(self._size) / max(self._samples, 1)
        post = PostProcessor(self._scene, [self._scene], self._size)
        picture = Picture(light.clip(0), self._scene.display)
        return post.apply(post.in_2d(picture, self._controller.values))


def _scaled(window: Size, scale: float) -> Size:
    scale *= min(_MAX_PIXELS / prod(window), 1) ** 0.5
    return max(int(window[0] * scale), 1), max(int(window[1] * scale), 1)
