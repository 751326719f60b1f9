"""The window on a 3D scene."""

import sys
import time
from typing import Any

from enfilade.errors import EnfiladeError
from enfilade.io.picture import Picture
from enfilade.scene.camera import Pose
from enfilade.scene.scene import Scene
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.window.chart import Chart, Whereabouts
from enfilade.window.controls import Controls
from enfilade.window.navigator import Navigator
from enfilade.window.overlay import Overlay, Targets
from enfilade.window.screen import Screen
from enfilade.window.session import SETTLING, Session, Size, say
from enfilade.window.viewport import Viewport, subject_of

_KEYS_LAST = 12.0  # seconds for which a room's own keys are shown, on entering it
_IDLE_WORK = 0.1  # seconds a frame that go to other rooms while the visitor stands still


class Visit(Session):
    def __init__(
        self, screen: Screen, scene: Scene, values: dict[str, float], is_orbiting: bool
    ) -> None:
        self._screen = screen
        self._values: dict[str, Any] = values | {"time": 0.0}
        navigator = Navigator(self._graph_for(scene), self._values, is_orbiting)
        self._adopt(navigator, self._values)
        self._controls = Controls(screen, navigator, values)
        super().__init__(screen, self._controls, scene)
        self._entered, self._last_steered = time.perf_counter(), -SETTLING
        self._subject = (*subject_of(values, navigator.pose), False)
        self._space = navigator.pose.space

    def close(self) -> None:
        self._viewport.preloader.close()

    def _change_to(self, scene: Scene, values: dict[str, float]) -> None:
        controls, old_viewport = self._controls, self._viewport
        moment = values | {"time": self._time}
        navigator = Navigator(self._graph_for(scene), moment, controls.navigator.is_orbiting)
        navigator.take_over(controls.navigator, moment)
        self._adopt(navigator, moment)
        old_viewport.preloader.close()
        controls.navigator, controls.is_tracing = navigator, False
        self._space = navigator.pose.space

    def _graph_for(self, scene: Scene) -> PortalGraph:
        width, height = self._screen.size
        return PortalGraph(scene, width / height)

    def _adopt(self, navigator: Navigator, values: dict[str, Any]) -> None:
        # Shaders are compiled at their first draw, so only a drawn frame proves a scene good.
        graph, pose, size = navigator.graph, navigator.pose, self._screen.size
        viewport = Viewport(graph)
        viewport.sketch(values, pose, size, size[0] / size[1], is_interactive=False)
        navigator.flying_pace = viewport.preloader.ready[pose.space].pace
        self._viewport = viewport
        chart = Chart(graph.museum) if graph.museum else None
        self._present(viewport.runner, viewport.shown, Overlay(chart))

    @property
    def _does_time_run(self) -> bool:
        return not (self._controls.is_tracing or self._controls.is_paused)

    def _step(self, seconds: float, targets: Targets, size: Size) -> bool:
        now, controls = time.perf_counter(), self._controls
        try:
            controls.update(seconds, targets)
            self._values = controls.values | {"time": self._time}
            controls.navigator.follow_camera(self._values)
        except EnfiladeError as error:  # such as a moving camera that passes through its target
            if now > self._notice_ends:
                self._tell(str(error))
        self._enter_room()
        try:
            return self._draw(now, size)
        except EnfiladeError:
            controls.is_tracing = False
            raise

    def _enter_room(self) -> None:
        navigator = self._controls.navigator
        if (space := navigator.pose.space) != self._space:
            name = navigator.graph.scenes[space].name
            try:
                self._viewport.preloader.need(space)
            except EnfiladeError as error:
                navigator.graph.closed.add(space)
                self._complain(error)
                navigator.jump(self._space, self._values)
                return
            self._space, self._entered = space, time.perf_counter()
            say(f"Entered {name or 'another scene'}.", sys.stdout)

    def _pose(self, size: Size) -> Pose:
        navigator = self._controls.navigator
        is_ready = self._viewport.preloader.ready.__contains__
        return navigator.graph.cleared(navigator.pose, self._values, size[0] / size[1], is_ready)

    def _draw(self, now: float, size: Size) -> bool:
        controls, viewport, values = self._controls, self._viewport, self._values
        pose = self._pose(size)
        subject = (*subject_of(values, pose), controls.is_paused and controls.time)
        if subject != self._subject:
            self._subject, self._last_steered = subject, now
            if viewport.traced is not None:  # any change ends a trace that has begun
                controls.is_tracing = False
        if controls.is_tracing:
            return viewport.trace(values, pose, size, controls.wants_paths)
        is_steered = now - self._last_steered < SETTLING
        is_busy = viewport.paint(values, pose, size, is_steered, controls.is_paused)
        return (
            viewport.preloader.work(pose.space, values, 0 if is_steered else _IDLE_WORK) or is_busy
        )

    def _status(self) -> tuple[str, Size]:
        traced = self._viewport.traced
        return "" if traced is None else _tracing(traced), self._viewport.size

    def _extras(self) -> dict[str, Any]:
        navigator = self._controls.navigator
        museum, pose = navigator.graph.museum, navigator.pose
        return {
            "mode": navigator.mode,
            "room": navigator.graph.scenes[pose.space].name if museum else "",
            "keys": self._controls.keys,
            "whereabouts": Whereabouts.of(pose, museum, navigator.camera) if museum else None,
            "shows_plan": self._controls.shows_plan,
            "shows_keys": time.perf_counter() - self._entered < _KEYS_LAST,
        }

    def _picture(self, size: Size) -> Picture:
        light = self._viewport.light(self._values, self._pose(size), size)
        return Picture(light, self._scene.display)


def _tracing(samples: float) -> str:
    if samples < 1:
        return f"Traced {samples:.0%}" if samples else "Preparing to trace"
    return "Traced with 1 sample" if samples < 2 else f"Traced with {int(samples)} samples"
