"""Keys and the mouse in a 3D scene, turned into steps, turns and the values of variables."""

import numpy as np
import pygame

from enfilade.interface.controls import keys_in, sliders_in
from enfilade.maths.expression import Input
from enfilade.scene.keys import ARROWS, Key
from enfilade.scene.scene import Scene
from enfilade.walking import steering
from enfilade.walking.aiming import aim
from enfilade.window.navigator import Navigator
from enfilade.window.overlay import Targets
from enfilade.window.panel import Panel
from enfilade.window.screen import Screen

_SPRINT = 4.0
_TURN = 80.0  # degrees a second
_LOOK, _DRAG = 0.12, 0.35  # degrees for each point that the mouse moves

# Keys that move are known by their place, so that they form the same cross on every keyboard.
_AXES = (
    (pygame.KSCAN_D, pygame.KSCAN_A),
    (pygame.KSCAN_E, pygame.KSCAN_Q),
    (pygame.KSCAN_W, pygame.KSCAN_S),
    (pygame.KSCAN_RIGHT, pygame.KSCAN_LEFT),
    (pygame.KSCAN_UP, pygame.KSCAN_DOWN),
)
_SHIFTS = {pygame.KSCAN_LSHIFT, pygame.KSCAN_RSHIFT}
_ARROWS = {name: getattr(pygame, f"KSCAN_{name.upper()}") for name in ARROWS}
_DIGITS = [getattr(pygame, f"KSCAN_{digit}") for digit in "1234567890"]
_TURNS = {pygame.K_PAGEDOWN: 1, pygame.K_PAGEUP: -1}


class Controls(Panel):
    def __init__(self, screen: Screen, navigator: Navigator, values: dict[str, float]) -> None:
        super().__init__(screen, values)
        self.navigator = navigator
        self.shows_plan = self.is_tracing = self.wants_paths = False
        self._pressed: set[int] = set()
        self._dragging: str | None = None

    @property
    def _room(self) -> Scene:
        return self.navigator.graph.scenes[self.navigator.pose.space]

    @property
    def _own_sliders(self) -> tuple[Input, ...]:
        return sliders_in(self.navigator.graph, self.navigator.pose.space)

    @property
    def keys(self) -> tuple[Key, ...]:
        return keys_in(self.navigator.graph, self.navigator.pose.space)

    @property
    def _moment(self) -> dict[str, float]:
        return self.values | {"time": self.time}

    def update(self, seconds: float, targets: Targets) -> None:
        """Take in the events of a frame that lasted so many seconds."""
        self._pressed = set(self._held)  # a tap between two frames still counts
        self._take_events(targets)
        self._move(seconds)

    def _move(self, seconds: float) -> None:
        navigator = self.navigator
        haste = _SPRINT if self._pressed & _SHIFTS else 1
        # An arrow that the scene has bound does not also turn the view.
        pressed = self._pressed - {_ARROWS[key.key] for key in self.keys if key.key in _ARROWS}
        right, up, ahead, turn, tilt = (
            haste * ((more in pressed) - (less in pressed)) for more, less in _AXES
        )
        if navigator.is_orbiting:
            navigator.steer(steering.circled, _TURN * turn * seconds, _TURN * tilt * seconds)
            navigator.steer(steering.panned, 0.6 * right * seconds, 0.6 * up * seconds)
            self._zoom(ahead * seconds)
        else:
            navigator.steer(steering.turned, _TURN * turn * seconds, _TURN * tilt * seconds)
            if up and not navigator.is_flying:
                navigator.toggle_flying()
            wish = np.array([right, up, ahead]) / (np.sqrt(2) if right and ahead else 1)
            if wish.any() or not self.is_tracing:
                navigator.move(wish, seconds, self._moment)

    def _zoom(self, amount: float) -> None:
        if amount:
            self.navigator.steer(steering.zoomed, np.exp(-amount), self.navigator.camera.distance)

    def _handle(self, event: pygame.Event) -> None:
        match event.type:
            case pygame.WINDOWFOCUSLOST:
                self._held.clear()
                self._screen.capture_mouse(False)
            case pygame.MOUSEBUTTONDOWN if event.button <= 3 and not self._screen.has_mouse:
                self._click(event)
            case pygame.MOUSEBUTTONUP if event.button <= 3:
                self._dragging = None
            case pygame.MOUSEMOTION:
                self._drag(event)
            case pygame.MOUSEWHEEL if self.navigator.is_orbiting:
                self._zoom(0.12 * event.precise_y)
            case pygame.MOUSEWHEEL:
                self.navigator.haste *= 1.2**event.precise_y

    def _press(self, event: pygame.Event, is_repeat: bool) -> None:
        self._pressed.add(event.scancode)
        name = pygame.key.name(event.key)
        if name == "return":
            name = "enter"
        for key in self.keys:
            if key.key == name and (name in _ARROWS or not is_repeat):
                self._obey(key)
        if is_repeat:
            return
        navigator = self.navigator
        match event.key:
            case pygame.K_ESCAPE:
                self._screen.capture_mouse(False)
                self.shows_plan = False
            case pygame.K_o:
                navigator.toggle_orbiting()
                self._screen.capture_mouse(False)
            case pygame.K_f:
                navigator.toggle_flying()
            case pygame.K_t:
                self.is_tracing = not self.is_tracing
                has_shift = bool(event.mod & pygame.KMOD_SHIFT)
                self.wants_paths = has_shift or self._room.renderer == "path"
            case pygame.K_r:
                graph = navigator.graph
                self._jump(navigator.pose.space if graph.museum else graph.start)
            case _ if navigator.graph.museum:
                self._press_in_museum(event, len(navigator.graph.museum.rooms))

    def _press_in_museum(self, event: pygame.Event, rooms: int) -> None:
        if event.key == pygame.K_m:
            self.shows_plan = not self.shows_plan
            self._screen.capture_mouse(False)
        elif event.key in _TURNS:
            here, step = self.navigator.pose.space, _TURNS[event.key]
            ahead = ((here + step * n) % rooms for n in range(1, rooms + 1))
            self._jump(next(n for n in ahead if n not in self.navigator.graph.closed))
        elif event.scancode in _DIGITS[:rooms]:
            self._jump(_DIGITS.index(event.scancode))

    def _jump(self, space: int) -> None:
        self.navigator.jump(space, self._moment)
        self.shows_plan = False

    def _obey(self, key: Key) -> None:
        pose = self.navigator.pose
        aimed = aim(self.navigator.graph, pose, self._moment) if key.is_aimed else {}
        if aimed is not None:
            changes = key.press(self._moment | aimed | {"visitor": pose.position})
            if np.isfinite(list(changes.values())).all():
                self.values |= changes

    def _click(self, event: pygame.Event) -> None:
        x, y = (self._screen.density * points for points in event.pos)
        for space, box in enumerate(self._targets.rooms):
            if box.collidepoint(x, y):
                self._jump(space)
                return
        if self.navigator.is_orbiting:
            self._dragging = "circle" if event.button == pygame.BUTTON_LEFT else "pan"
        else:
            self.shows_plan = False
            self._screen.capture_mouse(True)

    def _drag(self, event: pygame.Event) -> None:
        right, down = event.rel
        if self._screen.has_mouse:
            self.navigator.steer(steering.turned, _LOOK * right, -_LOOK * down)
        elif self._dragging == "circle":
            self.navigator.steer(steering.circled, -_DRAG * right, _DRAG * down)
        elif self._dragging == "pan":
            point = self._screen.density / self._screen.size[1]
            self.navigator.steer(steering.panned, -point * right, point * down)
