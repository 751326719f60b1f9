"""SDL's keyboard and mouse events, translated into the named inputs of `interface/actions.py`.

This is the window's half of input handling: it knows how pygame reports a key, and where the
overlay's sliders and rooms are. What each input does is up to the `Controller`.
"""

import pygame

from enfilade.interface.controller import Controller
from enfilade.window.overlay import Targets
from enfilade.window.sdl_window import SdlWindow

_CLICK_RADIUS = 4  # points; a pointer that moves farther while pressed is dragging
_BUTTONS = (pygame.BUTTON_LEFT, pygame.BUTTON_MIDDLE, pygame.BUTTON_RIGHT)  # not the wheel
# The browsers' codes for places on the keyboard, by SDL's scancode.
_CODES = {
    getattr(pygame, f"KSCAN_{name.upper()}"): prefix + name
    for prefix, names in (
        ("Key", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
        ("Digit", "0123456789"),
        ("Arrow", ("Left", "Right", "Up", "Down")),
        ("", ("Comma", "Period")),
    )
    for name in names
}


def key_names(event: pygame.Event) -> list[str]:
    """What is printed on a key, and the code for its place."""
    name = pygame.key.name(event.key, use_compat=False).removeprefix("Keypad ")
    name = name.lower() if len(name) == 1 else name.replace("Return", "Enter")
    return [name, _CODES[event.scancode]] if event.scancode in _CODES else [name]


class EventReader:
    def __init__(self, window: SdlWindow, controller: Controller) -> None:
        self._window, self._controller = window, controller
        self._button: int | None = None  # that went down on the picture
        self._pressed_at = self._last_at = pygame.Vector2()
        self._slider: int | None = None  # that is being dragged
        pygame.key.set_repeat(350, 40)  # milliseconds before the first repeat, and between

    def read(self, targets: Targets) -> None:
        """Pass on all the events since the last frame."""
        window, controller = self._window, self._controller
        controller.set({"@height": window.size[1] / window.pixel_ratio})
        for event in pygame.event.get():
            match event.type:
                case pygame.QUIT | pygame.WINDOWCLOSE:
                    window.is_open = False
                case pygame.WINDOWFOCUSLOST:
                    controller.lose_focus()
                    window.capture_mouse(False)
                case pygame.KEYDOWN | pygame.KEYUP:
                    self._key(event)
                case pygame.MOUSEWHEEL:
                    self._point_at(pygame.mouse.get_pos())
                    controller.fire("wheel", event.precise_y)
                case pygame.MOUSEMOTION if window.has_mouse:
                    controller.set({"@delta": event.rel})
                    controller.fire("captured mouse")
                case pygame.MOUSEMOTION:
                    self._move(event.pos, targets)
                case pygame.MOUSEBUTTONDOWN if event.button in _BUTTONS and not window.has_mouse:
                    self._press(event, targets)
                case pygame.MOUSEBUTTONUP if event.button in _BUTTONS:
                    self._release(event)

    def _key(self, event: pygame.Event) -> None:
        controller, names = self._controller, key_names(event)
        controller.set({"@shift": bool(event.mod & pygame.KMOD_SHIFT)})
        for name in names:
            if event.type == pygame.KEYUP:
                controller.key_up(name)
            elif event.mod & (pygame.KMOD_CTRL | pygame.KMOD_META):
                controller.fire(f"Control+{name}")
            elif not event.mod & pygame.KMOD_LALT:  # such as Alt+Tab, which is the desktop's
                controller.key_down(name)

    def _press(self, event: pygame.Event, targets: Targets) -> None:
        pixel = pygame.Vector2(event.pos) * self._window.pixel_ratio
        for index, box in targets.sliders.items():
            if box.inflate(box.height / 2, 0).collidepoint(pixel):
                self._slider = index
                return self._move(event.pos, targets)
        for room, box in enumerate(targets.rooms):
            if box.collidepoint(pixel):
                self._controller.fire("room button", room)
                return None
        self._button, self._pressed_at = event.button, pygame.Vector2(event.pos)
        self._point_at(event.pos)
        self._controller.fire("press")

    def _move(self, position: tuple[int, int], targets: Targets) -> None:
        self._point_at(position)
        if self._button:
            self._controller.fire("drag" if self._button == pygame.BUTTON_LEFT else "right drag")
        elif self._slider is not None and (box := targets.sliders.get(self._slider)):
            fraction = (position[0] * self._window.pixel_ratio - box.left) / box.width
            for slider in self._controller.sliders[self._slider :][:1]:  # unless it has just gone
                value = slider.min + fraction * (slider.max - slider.min)
                self._controller.fire(f"slider {self._slider}", value)

    def _release(self, event: pygame.Event) -> None:
        if self._button:
            self._controller.fire("release")
            if self._pressed_at.distance_to(event.pos) < _CLICK_RADIUS:
                self._controller.fire("click")
        self._button = self._slider = None

    def _point_at(self, position: tuple[int, int]) -> None:
        at, size = pygame.Vector2(position), pygame.Vector2(self._window.size)
        pointer, delta = at - size / self._window.pixel_ratio / 2, at - self._last_at
        self._controller.set({"@pointer": tuple(pointer), "@delta": tuple(delta)})
        self._last_at = at
