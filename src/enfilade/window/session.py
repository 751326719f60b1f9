"""The window's frames, one after another, whatever the scene."""

import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

import pygame

from enfilade import flat
from enfilade.errors import EnfiladeError
from enfilade.gpu.adapters import chosen_adapter
from enfilade.gpu.descriptors import Texture, View
from enfilade.gpu.runner import Runner
from enfilade.io.files import unused_name
from enfilade.io.picture import Picture
from enfilade.live.present import presentation
from enfilade.scene.motion import setting_values
from enfilade.scene.scene import Scene
from enfilade.window.overlay import Contents, Overlay, Targets
from enfilade.window.panel import Panel
from enfilade.window.screen import Screen

SETTLING = 0.25  # seconds after the last move, before the picture counts as at rest
_REPORT_EVERY = 2.0
_NOTICE_LASTS = 4.0
_LONGEST_STEP = 0.25  # so that a stall does not throw the visitor across the scene
_FASTEST, _RESTING = 240, 30  # frames a second, where the screen sets no limit

Size = tuple[int, int]


def say(line: str, stream: TextIO | None) -> None:
    """The window works without a console, and with one that is closed or lacks a letter."""
    if stream is not None:
        with suppress(OSError, ValueError):
            print(line, file=stream, flush=True)


class Session(ABC):
    def __init__(self, screen: Screen, panel: Panel, scene: Scene | flat.Scene) -> None:
        self._screen, self._panel, self._scene = screen, panel, scene
        self._clock = pygame.Clock()
        self._rate = self._error = self._notice = ""
        self._notice_ends = 0.0
        say(f"Drawing with {chosen_adapter()}, {screen.how}. Press H for help.", sys.stdout)
        self._last_frame = self._last_report = time.perf_counter()
        self._frames, self._is_resting = 0, True  # since the last report
        panel.duration = scene.duration

    @property
    def is_open(self) -> bool:
        return not self._panel.wants_to_quit

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _change_to(self, scene: Any, values: dict[str, float]) -> None:
        """Show another version of the scene, or raise an error and leave all as it was."""

    @abstractmethod
    def _step(self, seconds: float, targets: Targets, size: Size) -> bool:
        """Take in what the visitor did, and draw. Returns whether there was anything to do."""

    @abstractmethod
    def _status(self) -> tuple[str, Size]:
        """How far the picture is refined, if that is worth saying, and its size."""

    @abstractmethod
    def _extras(self) -> dict[str, Any]:
        """What else the overlay shows; see `Contents`."""

    @abstractmethod
    def _picture(self, size: Size) -> Picture: ...

    def _present(self, runner: Runner, displayed: View, overlay: Overlay) -> None:
        """Say where the frames will be."""
        self._runner, self._displayed, self._overlay = runner, displayed, overlay
        self._shown: Contents | None = None

    def reload(self, read: Callable[[], Scene | flat.Scene]) -> None:
        """Change to a new version of the scene. If that has an error, the last good one stays."""
        try:
            scene = read()
            if isinstance(scene, Scene) != isinstance(self._scene, Scene):
                raise EnfiladeError("To change between a 2D scene and a 3D one, open it anew.")
            kept = set(scene.settings) & set(self._scene.settings)
            old_values = {setting.name: self._panel.values[setting.name] for setting in kept}
            values = setting_values(scene.settings, old_values)
            self._change_to(scene, values)
        except Exception as error:  # whatever it is, it must not cost the visitor the window
            self._complain(error, "The last good scene stays on screen.")
            return
        self._scene, self._panel.values, self._error = scene, values, ""
        self._panel.duration = scene.duration
        self._tell("Reloaded.")

    def advance(self) -> None:
        """Show one frame."""
        self._clock.tick(_RESTING if self._is_resting and self._frames > 1 else _FASTEST)
        now, size = time.perf_counter(), self._screen.size
        seconds, self._last_frame = now - self._last_frame, now
        if self._does_time_run:
            self._panel.time += seconds
        targets = self._overlay.targets(self._shown)
        try:
            is_busy = self._step(min(seconds, _LONGEST_STEP), targets, size)
            self._is_resting = self._is_resting and not is_busy
            if self._panel.wants_screenshot:
                self._panel.wants_screenshot = False
                self._save_screenshot(size)
        except EnfiladeError as error:
            self._complain(error)
        self._count_frame(now)
        self._write_overlay(now, size)
        self._screen.show(self._runner, self._last_pass, size)

    @property
    def _time(self) -> float:
        return self._panel.time

    @property
    def _does_time_run(self) -> bool:
        return not self._panel.is_paused

    def _count_frame(self, now: float) -> None:
        self._frames += 1
        elapsed = now - self._last_report
        if elapsed >= _REPORT_EVERY or (not self._rate and elapsed > 0.3):
            rate = self._frames / elapsed
            self._rate = f"{rate:.1f} fps" if rate < 10 else f"{rate:.0f} fps"
        if elapsed >= _REPORT_EVERY:
            if self._is_resting:
                self._rate += " at rest"
            status, (width, height) = self._status()
            say(f"{status or self._rate}, {width}×{height}", sys.stdout)
            self._frames, self._last_report, self._is_resting = 0, now, True

    def _write_overlay(self, now: float, size: Size) -> None:
        panel = self._panel
        notice = self._notice if now < self._notice_ends else ""
        contents = Contents(
            size,
            self._screen.density,
            self._status()[0] or self._rate,
            panel.shows_help,
            tuple((slider, panel.value_of(slider)) for slider in panel.sliders),
            panel.chosen,
            message=notice or self._error,
            is_error=not notice,
            **self._extras(),
        )
        if not self._shown or self._shown.size != size:
            self._sheet = View(Texture("rgba8unorm", "TEXTURE_BINDING|COPY_DST", (*size, 1)))
            target = View(Texture(self._screen.format, "RENDER_ATTACHMENT|COPY_SRC", (*size, 1)))
            self._last_pass = presentation(self._displayed, self._sheet, target)
        if contents != self._shown:
            self._runner.write_texture(self._sheet.texture, self._overlay.draw(contents))
            self._shown = contents

    def _save_screenshot(self, size: Size) -> None:
        picture = self._picture(size)
        try:
            with unused_name(Path(f"enfilade-{datetime.now():%Y%m%d-%H%M%S}.png")) as path:
                picture.save(path, exhibit=False)
            self._tell(f"Saved {path}")
        except EnfiladeError as error:
            self._tell(str(error))

    def _tell(self, notice: str) -> None:
        say(notice, sys.stdout)
        self._notice, self._notice_ends = notice, time.perf_counter() + _NOTICE_LASTS

    def _complain(self, error: Exception, outcome: str = "") -> None:
        if outcome or str(error) != self._error:
            say(f"Error: {error}\n{outcome}".strip(), sys.stderr)
        self._error, self._notice = str(error), ""
