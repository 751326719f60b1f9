"""The window on a 2D scene: rough while things move, and better and better while they do not."""

import time
from typing import Any

import numpy as np

from enfilade import flat
from enfilade.flat.arranging import Arrangement
from enfilade.flat.bench import Bench
from enfilade.flat.passes import Options, job_for
from enfilade.gpu.descriptors import Texture, View
from enfilade.gpu.runner import Runner
from enfilade.io.picture import Picture
from enfilade.live.canvas import DRAWN_AND_READ, LIGHT_FORMAT
from enfilade.live.present import displaying
from enfilade.scene.effects import apply_effect
from enfilade.window.controls_2d import Hands
from enfilade.window.overlay import ARRANGING, Overlay, Targets
from enfilade.window.resolution import Resolution
from enfilade.window.screen import Screen
from enfilade.window.session import SETTLING, Session, Size

MOST_SAMPLES = 2048
_RAYS = 1024  # in each sample of `scatter`
_MOST_PIXELS = 2560 * 1440
_FRAME = 1 / 40  # seconds of samples, at least, before they are shown
_FEWEST = {"gather": 4, "scatter": 1}  # samples in a frame, below which pixels are given up


class LightTable(Session):
    def __init__(self, screen: Screen, scene: flat.Scene, values: dict[str, float]) -> None:
        self._screen = screen
        self._resolution = Resolution()
        self._last_steered = -SETTLING
        self._light = View(Texture(LIGHT_FORMAT, DRAWN_AND_READ, None))
        self._present(Runner(), View(Texture("rgba8unorm", DRAWN_AND_READ, None)), Overlay(None))
        self._hands = Hands(screen, Arrangement(scene), values)
        self._adopt(self._hands.arrangement, values | {"time": 0.0}, screen.size)
        self._settings = values | self._hands.arrangement.values
        super().__init__(screen, self._hands, scene)

    def close(self) -> None:
        self._runner.wait()

    def _change_to(self, scene: flat.Scene, values: dict[str, float]) -> None:
        arrangement = Arrangement(scene)
        self._adopt(arrangement, values | {"time": self._time}, self._screen.size)
        self._hands.arrangement = arrangement

    def _adopt(self, arrangement: Arrangement, values: dict[str, float], window: Size) -> None:
        scene, size = arrangement.scene, _scaled(window, 1)
        options = Options(scene.renderer, rays=_RAYS)
        bench = Bench(scene, options, size[0] * size[1], runner=self._runner)
        showing = [
            bench.passes.finish(self._light),
            displaying(self._light, "srgb", self._displayed),
        ]
        bench.start(values | arrangement.values, job_for(scene.height, (1, 1)), 1)
        bench.add(1)
        bench.hand_over(self._runner, 1)
        self._runner.run(showing)
        self._bench, self._showing, self._window = bench, showing, window
        self._subject: object = None  # what the samples so far are of
        self._size, self._samples, self._is_moving = size, 0, False

    def _step(self, seconds: float, targets: Targets, size: Size) -> bool:
        hands, now = self._hands, time.perf_counter()
        hands.update(targets)
        arrangement, scene = hands.arrangement, hands.arrangement.scene
        settings = hands.values | arrangement.values
        moment = settings | {"time": self._time}
        if hands.is_paused:  # the time is then a slider like the others
            settings = moment
        if hands.has_let_go:
            x, y, turn = arrangement.placing(moment)
            self._tell(f"position=({x:.3f}, {y:.3f}), rotation={turn:.1f}")
        if scene is not self._bench.flat.scene or size != self._window:
            self._adopt(arrangement, moment, size)
        if settings != self._settings:
            self._settings, self._last_steered = settings, now

        is_steered = now - self._last_steered < SETTLING
        is_animated = "time" in scene.input_names and not hands.is_paused
        self._is_moving = is_steered or is_animated
        scale = self._resolution.scale(is_steered=is_steered, is_animated=is_animated)
        drawn_size = _scaled(size, scale)
        subject = (moment if is_animated else settings, drawn_size)
        if subject != self._subject:
            self._subject, self._size, self._samples = subject, drawn_size, 0
            self._runner.resize(self._size)
            self._bench.start(moment, job_for(scene.height, self._size), self._pixels)
        if self._samples >= MOST_SAMPLES:
            return False
        self._refine(_FEWEST[scene.renderer], scale)
        return True

    @property
    def _pixels(self) -> int:
        return self._size[0] * self._size[1]

    def _refine(self, fewest: int, scale: float) -> None:
        start, before = time.perf_counter(), self._samples
        while self._samples < fewest or time.perf_counter() - start < _FRAME:
            self._bench.add(self._pixels)
            self._samples += self._bench.passes.at_once
        each = (time.perf_counter() - start) / max(self._samples - before, 1)
        self._resolution.record(scale, fewest * each)
        self._bench.hand_over(self._runner, self._pixels)
        self._runner.run(self._showing)

    def _status(self) -> tuple[str, Size]:
        return "" if self._is_moving else f"{self._samples} samples", self._size

    def _extras(self) -> dict[str, Any]:
        return {"mode": ARRANGING}

    def _picture(self, size: Size) -> Picture:
        light = self._bench.sums(self._size) / max(self._samples, 1)
        light = light.clip(0)
        if (effect := self._scene.effect) is not None:
            ahead = np.broadcast_to((0, 0, -1), light.shape)
            moment = self._settings | {"time": self._time}
            light = apply_effect(effect, light, ahead, self._size, 0, moment)
        return Picture(light, self._scene.display)


def _scaled(window: Size, scale: float) -> Size:
    scale *= min(_MOST_PIXELS / (window[0] * window[1]), 1) ** 0.5
    return max(int(window[0] * scale), 1), max(int(window[1] * scale), 1)
