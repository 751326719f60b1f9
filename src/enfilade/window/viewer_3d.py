"""The window on a 3D scene: it moves a `Navigator` by the interface's commands, and draws its view.

Each frame it gives the visitor's pose and the scene's values to a `Viewport`, which rasterises
them, or ray traces them for as long as nothing changes. An `Inspector` adds one pixel's rays.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from enfilade.bake.lit_graph import LitGraph
from enfilade.errors import EnfiladeError
from enfilade.interface.actions import When
from enfilade.interface.keymap import Keymaps
from enfilade.interface.minimap import Minimap
from enfilade.interface.navigation import connect, observe
from enfilade.io.picture import Picture
from enfilade.scene.camera import Pose
from enfilade.scene.scene import Scene
from enfilade.window.inspector import Inspector, Question
from enfilade.window.navigator import Navigator
from enfilade.window.overlay import Contents
from enfilade.window.resolution import Size
from enfilade.window.sdl_window import SdlWindow
from enfilade.window.session import Session, say
from enfilade.window.viewport import Viewport, view_state

_HINT_TIME = 12.0  # seconds for which a room's own keys are shown, on entering it
_MAX_HINTS = 12
_IDLE_WORK = 0.1  # seconds a frame that go to other rooms while the visitor stands still
_WORK_AT_A_DOOR = 0.4  # and to the room behind one that cannot be passed yet


class Viewer3d(Session):
    def __init__(
        self, window: SdlWindow, scene: Scene, values: dict[str, float], is_orbiting: bool
    ) -> None:
        super().__init__(window, scene)
        self._controller.commands["explain"] = self._explain
        self._is_inspecting = False
        self._awaited: Scene | None = None  # the room that the visitor is waiting for
        self._splash.show("Preparing…")
        navigator = Navigator(self._graph_for(scene, values), values, is_orbiting)
        self._load(
            navigator,
            values,
            partial(self._splash.show, _preparing(navigator.graph.scenes[navigator.pose.space])),
        )
        self._last_frame = self._last_report = self._entered = time.perf_counter()
        self._present(self._entered, window.size)

    def close(self) -> None:
        self._viewport.preloader.close()
        self._inspector.close()

    @property
    def _values(self) -> dict[str, Any]:
        return self._controller.values

    @property
    def _is_listed(self) -> bool:
        return bool(self._controller.state["@lists_rays"])

    def _change_to(self, scene: Scene, values: dict[str, float]) -> None:
        old_viewport, old_inspector = self._viewport, self._inspector
        navigator = Navigator(self._graph_for(scene, values), values, self._navigator.is_orbiting)
        navigator.take_over(self._navigator, values)
        self._load(navigator, values)
        old_viewport.preloader.close()
        old_inspector.close()
        # The same pixel is explained anew, unless its room has gone.
        if (asked := old_inspector.question) and asked.pose.space == navigator.pose.space:
            self._inspector.question = asked

    def _graph_for(self, scene: Scene, values: dict[str, float]) -> LitGraph:
        width, height = self._window.size
        return LitGraph(scene, width / height, values, waits=False)

    def _load(
        self,
        navigator: Navigator,
        values: dict[str, Any],
        on_step: Callable[[], None] = lambda: None,
    ) -> None:
        # Shaders are compiled at their first draw, so only a drawn frame proves a scene good.
        graph, pose, size = navigator.graph, navigator.pose, self._window.size
        viewport = Viewport(graph)
        try:
            for _ in viewport.preloader.steps_to(pose.space, values):
                on_step()
            viewport.draw_frame(values, pose, size, size[0] / size[1], is_interactive=False)
        except BaseException:
            viewport.preloader.close()
            raise
        graph.ready = viewport.preloader.ready
        navigator.flying_pace = viewport.preloader.ready[pose.space].pace
        self._minimap = Minimap(graph.museum) if graph.museum else None
        self._navigator, self._viewport, self._space = navigator, viewport, pose.space
        self._inspector = Inspector(graph, viewport.preloader)
        self._keymaps = Keymaps(When.WINDOW | When.WITH_GROUND, graph)
        self._present_from(viewport.runner, viewport.shown)
        self._controller.values = self._controller.start_values = values
        self._controller.set({"@tracing": 0})
        connect(self._controller, navigator)

    def _step(self, seconds: float, size: Size) -> bool:
        try:
            self._read_input(seconds)
            self._navigator.follow_camera(self._values)
        except EnfiladeError as error:  # such as a moving camera that passes through its target
            if self._last_frame > self._notice_ends:
                self._notify(str(error))
        self._enter_room()
        observe(self._controller, self._navigator)
        try:
            is_busy = self._draw(size)
        except EnfiladeError:
            self._controller.set({"@tracing": 0})
            raise
        return self._inspect(size) or is_busy

    def _explain(self, x: float, y: float, is_path: float) -> bool:
        """A click, in points from the middle. Returns whether the clock should be stopped."""
        size, ratio = self._window.size, self._window.pixel_ratio
        pixel = np.floor(np.array([x, y]) * ratio + np.array(size) / 2 + 1e-3)
        column, row = pixel.clip(0, np.array(size) - 1).astype(int).tolist()
        self._inspector.question = Question(self._pose(size), (column, row), size, bool(is_path))
        return self._viewport.is_animated

    def _inspect(self, size: Size) -> bool:
        """Returns whether the inspector has more to do."""
        inspector, is_inspecting = self._inspector, bool(self._controller.state["@inspecting"])
        if is_inspecting != self._is_inspecting:
            self._is_inspecting = is_inspecting
            self._window.show_crosshair_cursor(is_inspecting)
            if is_inspecting:
                is_path = self._navigator.graph.scenes[self._space].renderer == "path"
                middle = size[0] // 2, size[1] // 2
                inspector.warm_up(Question(self._pose(size), middle, size, is_path), self._values)
            else:
                inspector.clear()
        if not is_inspecting:
            return False
        before = inspector.answered
        is_busy = inspector.update(self._values, self._pose(size), size)
        if inspector.answered is not before:
            say(f"{inspector.shown.tree}\n")
        return is_busy

    def _enter_room(self) -> None:
        navigator = self._navigator
        if navigator.destination is not None:
            navigator.jump(navigator.destination, self._values)
        if (space := navigator.pose.space) != self._space:
            try:
                self._viewport.preloader.need(space)
            except EnfiladeError as error:
                navigator.graph.closed.add(space)
                self._show_error(error)
                navigator.jump(self._space, self._values)
                return
            self._space, self._entered = space, time.perf_counter()
            say(f"Entered {navigator.graph.scenes[space].name or 'another scene'}.")

    def _pose(self, size: Size) -> Pose:
        navigator = self._navigator
        is_ready = self._viewport.preloader.ready.__contains__
        return navigator.graph.cleared(navigator.pose, self._values, size[0] / size[1], is_ready)

    def _draw(self, size: Size) -> bool:
        controller, viewport, values = self._controller, self._viewport, self._values
        pose, wanted = self._pose(size), self._navigator.wanted_space(values)
        self._awaited = None if wanted is None else self._navigator.graph.scenes[wanted]
        if self._has_changed(view_state({}, pose)) and viewport.traced_samples is not None:
            controller.set({"@tracing": 0})  # any change ends a trace that has begun
        if self._navigator.destination is not None:
            controller.set({"@tracing": 0})
        if controller.state["@tracing"]:
            return viewport.trace(values, pose, size, bool(controller.state["@path_tracing"]))
        is_busy = viewport.update(values, pose, size, self._is_steered, controller.is_paused)
        spare_time = 0 if self._is_steered or self._is_inspecting else _IDLE_WORK
        if wanted is not None:
            spare_time = _IDLE_WORK if self._navigator.destination is not None else _WORK_AT_A_DOOR
        return viewport.preloader.work(pose.space, values, spare_time, wanted) or is_busy

    def _progress(self) -> tuple[str, Size]:
        traced = self._viewport.traced_samples
        return "" if traced is None else _tracing_progress(traced), self._viewport.size

    def _completed(self, contents: Contents) -> Contents:
        controller, minimap = self._controller, self._minimap
        if self._is_inspecting:
            is_listed = self._is_listed and not controller.panel
            hovered = self._overlay.inspector.line_at(self._events.mouse) if is_listed else None
            shown = replace(self._inspector.shown, is_listed=is_listed, hovered_line=hovered)
            contents = replace(contents, inspection=shown)
        elif not contents.help and time.perf_counter() - self._entered < _HINT_TIME:
            contents = replace(contents, help=controller.keymap.hints[:_MAX_HINTS])
        if self._awaited is not None and not contents.message:
            contents = replace(contents, message=_preparing(self._awaited), is_error=False)
        room = self._navigator.graph.scenes[self._space].name if minimap else ""
        # Rounded, so that the overlay is not drawn again for a move too small to see.
        marker = tuple(np.round(controller.evaluate(minimap.marker)[0], 2) if minimap else ())
        pace = f"pace ×{controller.state['@speed']:.2g}"
        mode = self._navigator.mode if pace == "pace ×1" else f"{self._navigator.mode}, {pace}"
        status = (room, mode, "inspecting" * self._is_inspecting)
        return replace(contents, status=status, minimap=minimap, space=self._space, marker=marker)

    def _picture(self, size: Size) -> Picture:
        light = self._viewport.final_light(self._values, self._pose(size), size)
        picture = Picture(light, self._scene.display)
        if not self._inspector.shown.tree:
            return picture
        shown = replace(self._inspector.shown, is_listed=self._is_listed)
        layer = self._overlay.draw_rays(Contents(size, self._window.pixel_ratio, inspection=shown))
        alpha = layer[..., 3:] / 255
        return Picture(np.rint((1 - alpha) * picture.pixels + alpha * layer[..., :3]).astype("u1"))


def _preparing(scene: Scene) -> str:
    return f"Preparing {scene.name or 'the scene'}…"


def _tracing_progress(samples: float) -> str:
    if samples < 1:
        return f"Traced {samples:.0%}" if samples else "Preparing to trace"
    return "Traced with 1 sample" if samples < 2 else f"Traced with {int(samples)} samples"
