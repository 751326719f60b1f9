"""The window's frames, one after another."""

import sys
import time
from collections.abc import Callable
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

import pygame

from enfilade.building.suite import Suite
from enfilade.errors import EnfiladeError
from enfilade.gpu.adapters import chosen_adapter
from enfilade.gpu.descriptors import Texture, View
from enfilade.io.picture import Picture
from enfilade.live.present import presentation
from enfilade.outputs.window.chart import Chart, Whereabouts
from enfilade.outputs.window.controls import Controls
from enfilade.outputs.window.easel import Easel, subject_of
from enfilade.outputs.window.navigator import Navigator
from enfilade.outputs.window.overlay import Contents, Overlay
from enfilade.outputs.window.screen import Screen
from enfilade.scene.motion import setting_values
from enfilade.scene.scene import Scene

_REPORT_EVERY = 2.0  # seconds
_NOTICE_LASTS = 4.0
_KEYS_LAST = 12.0  # for which a room's own keys are shown, on entering it
_LONGEST_STEP = 0.25  # so that a stall does not throw the visitor across the scene
_SETTLING = 0.25  # after the last move, before the picture counts as at rest
_IDLE_WORK = 0.1  # seconds a frame that go to other rooms while the visitor stands still
_FASTEST, _RESTING = 240, 30  # frames a second, where the screen sets no limit


class Session:
    def __init__(
        self, screen: Screen, scene: Scene, values: dict[str, float], is_orbiting: bool
    ) -> None:
        self._screen, self._clock = screen, pygame.Clock()
        self._rate, self._error, self._notice, self._notice_ends = "", "", "", 0.0
        self._values: dict[str, Any] = values | {"time": 0.0}
        navigator = Navigator(self._suite_for(scene), self._values, is_orbiting)
        self._adopt(navigator, self._values)
        self._controls = Controls(screen, navigator, values)
        print(f"Drawing with {chosen_adapter()}, {screen.how}. Press H for help.", flush=True)
        self._start = self._entered = self._last_frame = self._last_report = time.perf_counter()
        self._frames, self._is_resting, self._last_steered = 0, True, -_SETTLING
        self._subject, self._space = subject_of(values, navigator.pose), navigator.pose.space

    @property
    def is_open(self) -> bool:
        return not self._controls.wants_to_quit

    def close(self) -> None:
        self._easel.wings.close()

    def reload(self, read: Callable[[], Scene]) -> None:
        """Change to a new version of the scene. If that has an error, the last good one stays."""
        controls, easel = self._controls, self._easel
        try:
            scene, old = read(), controls.navigator
            kept = set(scene.settings) & set(old.suite.scene.settings)
            values = setting_values(scene.settings, {s.name: controls.values[s.name] for s in kept})
            moment = values | {"time": self._values["time"]}
            navigator = Navigator(self._suite_for(scene), moment, old.is_orbiting)
            navigator.take_over(old, moment)
            self._adopt(navigator, moment)
        except Exception as error:  # whatever it is, it must not cost the visitor the window
            self._complain(error, "The last good scene stays on screen.")
            return
        easel.wings.close()
        controls.navigator, controls.values, controls.is_tracing = navigator, values, False
        self._error, self._space = "", navigator.pose.space
        self._tell("Reloaded.")

    def _suite_for(self, scene: Scene) -> Suite:
        width, height = self._screen.size
        return Suite(scene, width / height)

    def _adopt(self, navigator: Navigator, values: dict[str, Any]) -> None:
        # Shaders are compiled at their first draw, so only a drawn frame proves a scene good.
        suite, pose, size = navigator.suite, navigator.pose, self._screen.size
        easel = Easel(suite)
        easel.sketch(values, pose, size, size[0] / size[1], is_hurried=False)
        navigator.flying_pace = easel.wings.ready[pose.space].pace
        self._easel, self._overlay = easel, Overlay(Chart(suite.museum) if suite.museum else None)
        self._shown: Contents | None = None

    def advance(self) -> None:
        """Take in what the visitor did, and show one frame."""
        self._clock.tick(_RESTING if self._is_resting and self._frames > 1 else _FASTEST)
        now, controls, size = time.perf_counter(), self._controls, self._screen.size
        seconds = self._values["time"] if controls.is_tracing else now - self._start
        try:
            targets = self._overlay.targets(self._shown)
            controls.update(min(now - self._last_frame, _LONGEST_STEP), seconds, targets)
            self._values = controls.values | {"time": seconds}
            controls.navigator.follow_camera(self._values)
        except EnfiladeError as error:  # such as a moving camera that passes through its target
            if now > self._notice_ends:
                self._tell(str(error))
        self._last_frame = now

        self._enter_room()
        try:
            self._draw(now, size)
        except EnfiladeError as error:
            controls.is_tracing = False
            self._complain(error)
        self._count_frame(now)
        self._write_overlay(now, size)
        self._screen.show(self._easel.runner, self._last_pass, size)

    def _enter_room(self) -> None:
        navigator = self._controls.navigator
        if (space := navigator.pose.space) != self._space:
            name = navigator.suite.scenes[space].name
            try:
                self._easel.wings.need(space)
            except EnfiladeError as error:
                navigator.suite.closed.add(space)
                self._complain(error)
                navigator.jump(self._space, self._values)
                return
            self._space, self._entered = space, time.perf_counter()
            print(f"Entered {name or 'another scene'}.", flush=True)

    def _draw(self, now: float, size: tuple[int, int]) -> None:
        controls, easel, values = self._controls, self._easel, self._values
        pose = controls.navigator.pose
        if (subject := subject_of(values, pose)) != self._subject:
            self._subject, self._last_steered = subject, now
            controls.is_tracing &= easel.traced is None
        is_steered = now - self._last_steered < _SETTLING
        if controls.is_tracing:
            is_busy = easel.trace(values, pose, size, controls.wants_paths)
        else:
            is_busy = easel.paint(values, pose, size, is_steered)
            is_busy |= easel.wings.work(pose.space, values, 0 if is_steered else _IDLE_WORK)
        self._is_resting &= not is_busy
        if controls.wants_screenshot:
            controls.wants_screenshot = False
            self._save_screenshot(size)

    def _count_frame(self, now: float) -> None:
        self._frames += 1
        elapsed = now - self._last_report
        if elapsed >= _REPORT_EVERY or (not self._rate and elapsed > 0.3):
            rate = self._frames / elapsed
            self._rate = f"{rate:.{1 if rate < 10 else 0}f} fps"
        if elapsed >= _REPORT_EVERY:
            self._rate += " at rest" * self._is_resting
            (width, height), traced = self._easel.size, self._easel.traced
            status = self._rate if traced is None else _tracing(traced)
            print(f"{status}, {width}×{height}", flush=True)
            self._frames, self._last_report, self._is_resting = 0, now, True

    def _write_overlay(self, now: float, size: tuple[int, int]) -> None:
        controls, easel, navigator = self._controls, self._easel, self._controls.navigator
        museum, pose = navigator.suite.museum, navigator.pose
        notice = self._notice if now < self._notice_ends else ""
        contents = Contents(
            size,
            self._screen.density,
            self._rate if easel.traced is None else _tracing(easel.traced),
            navigator.mode,
            controls.shows_help,
            tuple((slider, controls.values[slider.name]) for slider in controls.sliders),
            controls.chosen,
            message=notice or self._error,
            is_error=not notice,
            room=navigator.suite.scenes[pose.space].name if museum else "",
            keys=controls.keys,
            whereabouts=Whereabouts.of(pose, museum, navigator.camera) if museum else None,
            shows_plan=controls.shows_plan,
            shows_keys=now - self._entered < _KEYS_LAST,
        )
        if not self._shown or self._shown.size != size:
            self._sheet = View(Texture("rgba8unorm", "TEXTURE_BINDING|COPY_DST", (*size, 1)))
            target = View(Texture(self._screen.format, "RENDER_ATTACHMENT|COPY_SRC", (*size, 1)))
            self._last_pass = presentation(easel.shown, self._sheet, target)
        if contents != self._shown:
            easel.runner.write_texture(self._sheet.texture, self._overlay.draw(contents))
            self._shown = contents

    def _save_screenshot(self, size: tuple[int, int]) -> None:
        stem = f"enfilade-{datetime.now():%Y%m%d-%H%M%S}"
        names = (
            Path(f"{stem}-{number}.png" if number > 1 else f"{stem}.png") for number in count(1)
        )
        path, navigator = next(n for n in names if not n.exists()), self._controls.navigator
        light = self._easel.light(self._values, navigator.pose, size)
        try:
            Picture(light, navigator.suite.scene.display).save(path)
            self._tell(f"Saved {path}")
        except EnfiladeError as error:
            self._tell(str(error))

    def _tell(self, notice: str) -> None:
        print(notice, flush=True)
        self._notice, self._notice_ends = notice, time.perf_counter() + _NOTICE_LASTS

    def _complain(self, error: Exception, outcome: str = "") -> None:
        if outcome or str(error) != self._error:
            print(f"Error: {error}\n{outcome}".strip(), file=sys.stderr, flush=True)
        self._error, self._notice = str(error), ""


def _tracing(samples: float) -> str:
    if samples < 1:
        return f"Traced {samples:.0%}" if samples else "Preparing to trace"
    return f"Traced with {int(samples)} sample{'s' * (samples >= 2)}"
