"""The window's frame loop, whatever the scene: read input, draw, add the overlay and present.

A `Session` also counts frames, saves screenshots, swaps in a reloaded scene and reports errors
without closing the window. `Viewer2d` and `Viewer3d` supply the drawing, and their own commands.
"""

import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import pygame

from enfilade import flat
from enfilade.errors import EnfiladeError
from enfilade.files import unused_name
from enfilade.gpu.adapters import chosen_adapter
from enfilade.gpu.descriptors import Texture, View
from enfilade.gpu.runner import Runner
from enfilade.interface.controller import Controller
from enfilade.interface.keymap import Keymap, Keymaps
from enfilade.io.picture import Picture
from enfilade.maths.tape import Tape
from enfilade.post.display import OVERLAY
from enfilade.post.draws import draw_passes
from enfilade.scene.frame_sources import SIMULATING
from enfilade.scene.motion import setting_values
from enfilade.scene.scene import Scene
from enfilade.shading.inputs import Inputs
from enfilade.window.events import EventReader
from enfilade.window.overlay import Contents, Overlay
from enfilade.window.resolution import Size
from enfilade.window.sdl_window import SdlWindow
from enfilade.window.splash import Splash

_SETTLING_TIME = 0.25  # seconds after the last move, before the picture counts as at rest
_REPORT_INTERVAL, _NOTICE_TIME = 2.0, 4.0  # seconds
_SIMULATING_TIME = 0.05  # seconds of a frame that a `Series` may take before the clock waits for it
_HIGHEST_RATE, _RESTING_RATE = 240, 30  # frames a second, where the screen sets no limit


def say(line: str, *, is_error: bool = False) -> None:
    """The window works without a console, and with one that is closed or lacks a letter."""
    if (stream := sys.stderr if is_error else sys.stdout) is not None:
        with suppress(OSError, ValueError):
            print(line, file=stream, flush=True)


class Session(ABC):
    _keymaps: Keymaps

    def __init__(self, window: SdlWindow, scene: Scene | flat.Scene) -> None:
        self._window, self._scene = window, scene
        self._controller = Controller({}, self._keymap_for, Tape.run)
        self._controller.commands |= {
            "capture_mouse": lambda: window.capture_mouse(True),
            "release_mouse": lambda: window.capture_mouse(False),
            "screenshot": lambda: setattr(self, "_wants_screenshot", True),
            "quit": lambda: setattr(window, "is_open", False),
        }
        self._events, self._overlay = EventReader(window, self._controller), Overlay()
        self._clock = pygame.Clock()
        self._rate = self._error = self._notice = ""
        self._notice_ends, self._wants_screenshot = 0.0, False
        say(f"Drawing with {chosen_adapter()}, {window.present_mode}. Press H for help.")
        self._last_frame = self._last_report = time.perf_counter()
        self._simulated = SIMULATING.seconds
        self._frames, self._is_resting = 0, True  # since the last report
        self._subject: object = None  # all that the visitor has set
        self._last_steered = -_SETTLING_TIME
        self._splash = Splash(window, self._overlay)

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _change_to(self, scene: Any, values: dict[str, float]) -> None:
        """Show another version of the scene, or raise an error and leave all as it was."""

    @abstractmethod
    def _step(self, seconds: float, size: Size) -> bool:
        """Call `_read_input`, and draw. Returns whether there was anything to do."""

    @abstractmethod
    def _progress(self) -> tuple[str, Size]:
        """How far the picture is refined, if that is worth saying, and its size."""

    @abstractmethod
    def _completed(self, contents: Contents) -> Contents:
        """The overlay's contents, with what only this kind of scene shows."""

    @abstractmethod
    def _picture(self, size: Size) -> Picture: ...

    def _keymap_for(self, space: int, is_orbiting: bool, is_paused: bool) -> Keymap:
        return self._keymaps.get(space, is_orbiting, is_paused)

    def _present_from(self, runner: Runner, displayed: View) -> None:
        """Say where the finished frames will be."""
        self._runner, self._displayed = runner, displayed
        self._shown: Contents | None = None

    def reload(self, read: Callable[[], Scene | flat.Scene]) -> None:
        """Change to a new version of the scene. If that has an error, the last good one stays."""
        try:
            scene, controller = read(), self._controller
            old, old_start = controller.values, controller.start_values
            if isinstance(scene, Scene) != isinstance(self._scene, Scene):
                raise EnfiladeError("To change between a 2D scene and a 3D one, open it anew.")
            kept = set(scene.settings) & set(self._scene.settings)
            values = setting_values(scene.settings, {each.name: old[each.name] for each in kept})
            self._change_to(scene, values | {"time": old["time"]})
            controller.start_values = controller.values | {e.name: old_start[e.name] for e in kept}
        except Exception as error:  # whatever it is, it must not cost the visitor the window
            self._show_error(error, "The last good scene stays on screen.")
            return
        self._scene, self._error = scene, ""
        self._notify("Reloaded.")

    def advance(self) -> None:
        """Show one frame."""
        self._clock.tick(_RESTING_RATE if self._is_resting and self._frames > 1 else _HIGHEST_RATE)
        now, size = time.perf_counter(), self._window.size
        seconds, self._last_frame = now - self._last_frame, now
        # A simulation that fell behind the clock would have ever more to do for each frame.
        simulated, self._simulated = SIMULATING.seconds - self._simulated, SIMULATING.seconds
        seconds = max(seconds - max(simulated - _SIMULATING_TIME, 0), 0)
        try:
            is_busy = self._step(seconds, size)
            self._is_resting = self._is_resting and not is_busy
            if self._wants_screenshot:
                self._wants_screenshot = False
                self._save_screenshot(size)
        except EnfiladeError as error:
            self._show_error(error)
        self._count_frame(now)
        self._present(now, size)

    def _present(self, now: float, size: Size) -> None:
        self._update_overlay(now, size)
        self._window.present(self._runner, self._last_pass, size)

    def _read_input(self, seconds: float) -> None:
        self._events.read(self._overlay.targets)
        self._controller.advance(seconds)

    def _has_changed(self, view: object = None) -> bool:
        """Whether the visitor has changed the view, or a value, since this was last asked."""
        values = self._controller.values
        # While the clock is stopped, the time is one of the things that the visitor sets.
        settings = values if self._controller.is_paused else values | {"time": -1}
        before, self._subject = self._subject, (view, settings)
        if has_changed := before not in (None, self._subject):
            self._last_steered = self._last_frame
        return has_changed

    @property
    def _is_steered(self) -> bool:
        return self._last_frame - self._last_steered < _SETTLING_TIME

    def _count_frame(self, now: float) -> None:
        self._frames += 1
        elapsed = now - self._last_report
        if elapsed >= _REPORT_INTERVAL or (not self._rate and elapsed > 0.3):
            rate = self._frames / elapsed
            self._rate = f"{rate:.1f} fps" if rate < 10 else f"{rate:.0f} fps"
        if elapsed >= _REPORT_INTERVAL:
            if self._is_resting:
                self._rate += " at rest"
            progress, (width, height) = self._progress()
            say(f"{progress or self._rate}, {width}×{height}")
            self._frames, self._last_report, self._is_resting = 0, now, True

    def _update_overlay(self, now: float, size: Size) -> None:
        controller = self._controller
        keymap, panel = controller.keymap, controller.panel
        notice = self._notice if now < self._notice_ends else ""
        contents = Contents(
            size,
            self._window.pixel_ratio,
            rate=self._progress()[0] or self._rate,
            help=keymap.help if panel == "help" else (),
            sliders=tuple(controller.sliders),
            message=notice or self._error,
            is_error=not notice,
            has_crosshair=keymap.crosshair,
            is_minimap_large=panel == "plan",
        )
        contents = self._completed(contents)
        if not self._shown or self._shown.size != size:
            self._layer = View(Texture("rgba8unorm", "TEXTURE_BINDING|COPY_DST", (*size, 1)))
            target = View(Texture(self._window.format, "RENDER_ATTACHMENT|COPY_SRC", (*size, 1)))
            (self._last_pass,) = draw_passes(
                [OVERLAY], Inputs.of(()), target, color=self._displayed, overlay=self._layer
            )
        if contents != self._shown:
            self._runner.write_texture(self._layer.texture, self._overlay.draw(contents))
            self._shown = contents

    def _save_screenshot(self, size: Size) -> None:
        picture = self._picture(size)
        try:
            with unused_name(Path(f"enfilade-{datetime.now():%Y%m%d-%H%M%S}.png")) as path:
                picture.save(path, exhibit=False)
            self._notify(f"Saved {path}")
        except EnfiladeError as error:
            self._notify(str(error))

    def _notify(self, notice: str) -> None:
        say(notice)
        self._notice, self._notice_ends = notice, time.perf_counter() + _NOTICE_TIME

    def _show_error(self, error: Exception, outcome: str = "") -> None:
        if outcome or str(error) != self._error:
            say(f"Error: {error}\n{outcome}".strip(), is_error=True)
        self._error, self._notice = str(error), ""
