"""Keys and the mouse, turned into a pose and sliders' values."""

from collections.abc import Callable

import numpy as np
import pygame

from enfilade.maths.expression import Input
from enfilade.outputs.window import steering
from enfilade.outputs.window.screen import Screen
from enfilade.scene.camera import Pose

_SPRINT = 4.0
_TURN = 80.0  # degrees a second
_LOOK, _DRAG = 0.12, 0.35  # degrees for each point that the mouse moves
_SLIDER_STEPS = 40

# Keys that move are known by their place, so that they form the same cross on every keyboard.
_AXES = (
    (pygame.KSCAN_D, pygame.KSCAN_A),
    (pygame.KSCAN_E, pygame.KSCAN_Q),
    (pygame.KSCAN_W, pygame.KSCAN_S),
    (pygame.KSCAN_RIGHT, pygame.KSCAN_LEFT),
    (pygame.KSCAN_UP, pygame.KSCAN_DOWN),
)
_SHIFTS = {pygame.KSCAN_LSHIFT, pygame.KSCAN_RSHIFT}
_NUDGES = {pygame.K_MINUS: -1, pygame.K_KP_MINUS: -1}
_NUDGES |= {pygame.K_EQUALS: 1, pygame.K_PLUS: 1, pygame.K_KP_PLUS: 1}


class Controls:
    def __init__(self, screen: Screen, is_orbiting: bool) -> None:
        self._screen = screen
        self.is_orbiting, self.shows_help = is_orbiting, False
        self.pose: Pose | None = None  # None while the scene's own camera is followed
        self.sliders: tuple[Input, ...] = ()
        self.values: dict[str, float] = {}
        self.chosen = 0
        self.pace = 1.0  # metres a second
        self.wants_screenshot = self.wants_to_quit = False
        self._is_captured = False
        self._held: set[int] = set()
        self._pressed: set[int] = set()
        self._dragging: str | None = None
        pygame.key.set_repeat(350, 40)

    def update(self, seconds: float, camera: Pose, slider_boxes: dict[int, pygame.Rect]) -> None:
        """Take in the events of a frame that lasted so long."""
        self._camera, self._boxes = camera, slider_boxes
        self._pressed = set(self._held)  # a tap between two frames still counts
        for event in pygame.event.get():
            self._handle(event)
        self._move(seconds)

    def _steer(self, change: Callable[..., Pose], *amounts: float) -> None:
        if any(amounts):
            self.pose = change(self.pose or steering.upright(self._camera), *amounts)

    def _move(self, seconds: float) -> None:
        seconds *= _SPRINT if self._pressed & _SHIFTS else 1
        right, up, ahead, turn, tilt = (
            seconds * ((more in self._pressed) - (less in self._pressed)) for more, less in _AXES
        )
        if self.is_orbiting:
            self._steer(steering.circled, _TURN * turn, _TURN * tilt)
            self._steer(steering.panned, 0.6 * right, 0.6 * up)
            self._zoom(ahead)
        else:
            self._steer(steering.turned, _TURN * turn, _TURN * tilt)
            pace = self.pace / (np.sqrt(2) if right and ahead else 1)
            self._steer(steering.walked, pace * right, pace * up, pace * ahead)

    def _zoom(self, amount: float) -> None:
        if amount:
            self._steer(steering.zoomed, np.exp(-amount), self._camera.distance)

    def _handle(self, event: pygame.Event) -> None:
        match event.type:
            case pygame.QUIT | pygame.WINDOWCLOSE:
                self.wants_to_quit = True
            case pygame.KEYDOWN:
                self._press(event)
            case pygame.KEYUP:
                self._held.discard(event.scancode)
            case pygame.WINDOWFOCUSLOST:
                self._held.clear()
                self._capture(False)
            case pygame.MOUSEBUTTONDOWN if event.button <= 3 and not self._is_captured:
                self._click(event)
            case pygame.MOUSEBUTTONUP if event.button <= 3:
                self._dragging = None
            case pygame.MOUSEMOTION:
                self._drag(event)
            case pygame.MOUSEWHEEL if self.is_orbiting:
                self._zoom(0.12 * event.precise_y)
            case pygame.MOUSEWHEEL:
                self.pace *= 1.2**event.precise_y

    def _press(self, event: pygame.Event) -> None:
        is_repeat = event.scancode in self._held
        self._held.add(event.scancode)
        self._pressed.add(event.scancode)
        if event.key in _NUDGES and self.sliders:
            slider = self.sliders[self.chosen]
            share = (self.values[slider.name] - slider.min) / (slider.max - slider.min)
            self._set_slider(share + _NUDGES[event.key] / _SLIDER_STEPS)
        if is_repeat:
            return
        match event.key:
            case pygame.K_q if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_META):
                self.wants_to_quit = True
            case pygame.K_ESCAPE:
                self._capture(False)
                self.shows_help = False
            case pygame.K_h | pygame.K_F1:
                self.shows_help = not self.shows_help
            case pygame.K_p | pygame.K_F12:
                self.wants_screenshot = True
            case pygame.K_o:
                self.is_orbiting = not self.is_orbiting
                self._capture(False)
            case pygame.K_r:
                self.pose = None
            case pygame.K_TAB if self.sliders:
                step = -1 if event.mod & pygame.KMOD_SHIFT else 1
                self.chosen = (self.chosen + step) % len(self.sliders)

    def _click(self, event: pygame.Event) -> None:
        x, y = (self._screen.density * points for points in event.pos)
        for index, box in self._boxes.items():
            if box.inflate(box.height / 2, 0).collidepoint(x, y):
                self.chosen, self._dragging = index, "slider"
                self._set_slider((x - box.left) / box.width)
                return
        if self.is_orbiting:
            self._dragging = "circle" if event.button == pygame.BUTTON_LEFT else "pan"
        else:
            self._capture(True)

    def _drag(self, event: pygame.Event) -> None:
        right, down = event.rel
        if self._is_captured:
            self._steer(steering.turned, _LOOK * right, -_LOOK * down)
        elif self._dragging == "circle":
            self._steer(steering.circled, -_DRAG * right, _DRAG * down)
        elif self._dragging == "pan":
            point = self._screen.density / self._screen.size[1]
            self._steer(steering.panned, -point * right, point * down)
        elif self._dragging == "slider" and (box := self._boxes.get(self.chosen)):
            self._set_slider((self._screen.density * event.pos[0] - box.left) / box.width)

    def _set_slider(self, share: float) -> None:
        slider = self.sliders[self.chosen]
        value = slider.min + share * (slider.max - slider.min)
        self.values[slider.name] = min(max(value, slider.min), slider.max)

    def _capture(self, is_captured: bool) -> None:
        self._is_captured = is_captured
        self._screen.capture_mouse(is_captured)
