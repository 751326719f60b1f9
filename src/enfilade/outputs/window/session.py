"""The window's frames, one after another."""

import sys
import time
from collections.abc import Callable
from datetime import datetime
from itertools import count
from pathlib import Path

import pygame

from enfilade.errors import EnfiladeError
from enfilade.gpu.adapters import chosen_adapter
from enfilade.gpu.descriptors import Texture, View
from enfilade.io.picture import Picture
from enfilade.live.compiler import compile_stage
from enfilade.live.player import Player
from enfilade.live.present import presentation
from enfilade.outputs.window import steering
from enfilade.outputs.window.controls import Controls
from enfilade.outputs.window.overlay import Contents, Overlay
from enfilade.outputs.window.resolution import Resolution
from enfilade.outputs.window.screen import Screen
from enfilade.scene.motion import slider_values
from enfilade.scene.scene import Scene
from enfilade.scene.stage import Stage

_REPORT_EVERY = 2.0  # seconds
_NOTICE_LASTS = 4.0
_LONGEST_STEP = 0.25  # so that a stall does not throw the visitor across the scene
_SETTLING = 0.25  # after the last move, before the picture counts as at rest
_FASTEST, _RESTING = 240, 30  # frames a second, where the screen sets no limit


class Session:
    def __init__(
        self, screen: Screen, scene: Scene, values: dict[str, float], is_orbiting: bool
    ) -> None:
        self._screen, self._overlay = screen, Overlay()
        self._controls = Controls(screen, is_orbiting)
        self._resolution = Resolution()
        self._clock = pygame.Clock()
        self._rate, self._error, self._notice, self._notice_ends = "", "", "", 0.0
        self._adopt(scene, values, 0.0)
        print(f"Drawing with {chosen_adapter()}, {screen.how}. Press H for help.", flush=True)
        self._start = self._last_frame = self._last_report = time.perf_counter()
        self._frames, self._is_resting, self._last_steered = 0, True, -_SETTLING

    @property
    def is_open(self) -> bool:
        return not self._controls.wants_to_quit

    def reload(self, read: Callable[[], Scene]) -> None:
        """Change to a new version of the scene. If that has an error, the last good one stays."""
        controls = self._controls
        try:
            scene = read()
            kept = {s.name: controls.values[s.name] for s in scene.sliders if s in controls.sliders}
            old_camera = self._stage.camera
            self._adopt(
                scene, slider_values(scene.sliders, kept), time.perf_counter() - self._start
            )
        except Exception as error:  # whatever it is, it must not cost the visitor the window
            self._complain(error)
            return
        if scene.camera is not None and self._stage.camera != old_camera:
            controls.pose = None  # it is the camera that was edited, so show that
        self._error = ""
        self._tell("Reloaded.")

    def _adopt(self, scene: Scene, values: dict[str, float], seconds: float) -> None:
        # Shaders are compiled at their first draw, so only a drawn frame proves a scene good.
        width, height = size = self._screen.size
        stage = Stage(scene, width / height)
        player = Player(compile_stage(stage))
        inputs, camera = stage.moment(seconds, values)
        player.draw(inputs, camera, size)

        self._stage, self._player, self._camera = stage, player, camera
        self._shown: Contents | None = None
        self._drawn: tuple[object, ...] = ()  # what the picture on the GPU is a picture of
        self._drawn_size = size
        controls = self._controls
        controls.sliders, controls.values = scene.sliders, values
        controls.pace = player.program.pace
        controls.chosen = min(controls.chosen, max(len(scene.sliders) - 1, 0))

    def advance(self) -> None:
        """Take in what the visitor did, and show one frame."""
        self._clock.tick(_RESTING if self._is_resting and self._frames > 1 else _FASTEST)
        now, controls = time.perf_counter(), self._controls
        boxes = self._shown.slider_boxes() if self._shown else {}
        controls.update(min(now - self._last_frame, _LONGEST_STEP), self._camera, boxes)
        self._last_frame = now

        seconds, size = now - self._start, self._screen.size
        try:
            _, self._camera = self._stage.moment(seconds, controls.values)
        except EnfiladeError as error:  # a moving camera that passes through its target
            if now > self._notice_ends:
                self._tell(str(error))
        self._draw(seconds, size)
        if controls.wants_screenshot:
            controls.wants_screenshot = False
            self._save_screenshot()
        self._count_frame(now)
        self._write_overlay(now, size)
        self._screen.show(self._player.runner, self._last_pass, size)

    def _draw(self, seconds: float, size: tuple[int, int]) -> None:
        """Draw the scene, unless the last picture of it is still right."""
        controls, player = self._controls, self._player
        pose = steering.through_lens(controls.pose, self._camera) if controls.pose else self._camera
        subject = (
            *pose.position,
            *pose.target,
            *pose.up,
            pose.fov,
            pose.height,
            *controls.values.values(),
        )
        is_steered, is_animated = subject != self._drawn, player.program.is_animated
        self._last_steered = seconds if is_steered and self._drawn else self._last_steered
        is_steered = seconds - self._last_steered < _SETTLING
        scale = self._resolution.scale(is_steered=is_steered, is_animated=is_animated)
        scale = 1 if controls.wants_screenshot else scale
        small = (max(round(size[0] * scale), 1), max(round(size[1] * scale), 1))
        if is_animated or (subject, small) != (self._drawn, self._drawn_size):
            start = time.perf_counter()
            player.draw(
                controls.values | {"time": seconds},
                pose,
                small,
                aspect=size[0] / size[1],
                is_hurried=scale < 1,
            )
            player.runner.wait()
            self._resolution.record(scale, time.perf_counter() - start)
            self._drawn, self._drawn_size, self._is_resting = subject, small, False

    def _count_frame(self, now: float) -> None:
        self._frames += 1
        elapsed = now - self._last_report
        if elapsed >= _REPORT_EVERY or (not self._rate and elapsed > 0.3):
            rate = self._frames / elapsed
            self._rate = f"{rate:.{1 if rate < 10 else 0}f} fps"
        if elapsed >= _REPORT_EVERY:
            self._rate += " at rest" * self._is_resting
            print(f"{self._rate}, {self._drawn_size[0]}×{self._drawn_size[1]}", flush=True)
            self._frames, self._last_report, self._is_resting = 0, now, True

    def _write_overlay(self, now: float, size: tuple[int, int]) -> None:
        controls = self._controls
        notice = self._notice if now < self._notice_ends else ""
        contents = Contents(
            size,
            self._screen.density,
            self._rate,
            controls.is_orbiting,
            controls.shows_help,
            tuple((slider, controls.values[slider.name]) for slider in controls.sliders),
            controls.chosen,
            message=notice or self._error,
            is_error=not notice,
        )
        if not self._shown or self._shown.size != size:
            self._sheet = View(Texture("rgba8unorm", "TEXTURE_BINDING|COPY_DST", (*size, 1)))
            target = View(Texture(self._screen.format, "RENDER_ATTACHMENT|COPY_SRC", (*size, 1)))
            self._last_pass = presentation(
                self._player.program, self._stage.display, self._sheet, target
            )
        if contents != self._shown:
            self._player.runner.write_texture(self._sheet.texture, self._overlay.draw(contents))
            self._shown = contents

    def _save_screenshot(self) -> None:
        stem = f"enfilade-{datetime.now():%Y%m%d-%H%M%S}"
        names = (
            Path(f"{stem}-{number}.png" if number > 1 else f"{stem}.png") for number in count(1)
        )
        path = next(name for name in names if not name.exists())
        light = self._player.runner.read_texture(self._player.program.picture)[..., :3]
        try:
            Picture(light, self._stage.display).save(path)
            self._tell(f"Saved {path}")
        except EnfiladeError as error:
            self._tell(str(error))

    def _tell(self, notice: str) -> None:
        print(notice, flush=True)
        self._notice, self._notice_ends = notice, time.perf_counter() + _NOTICE_LASTS

    def _complain(self, error: Exception) -> None:
        print(f"Error: {error}\nThe last good scene stays on screen.", file=sys.stderr, flush=True)
        self._error, self._notice = str(error), ""
