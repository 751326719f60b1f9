"""SDL's keyboard and mouse events, translated into the named inputs of `interface/actions.py`.

This is the window's half of input handling: it knows how pygame reports a key, and where the
overlay's sliders and rooms are. What each input does is up to the `Controller`.
"""

import pygame

from enfilade.interface.controller import Controller
from enfilade.interface.gestures import Gestures
from enfilade.window.overlay import Targets
from enfilade.window.sdl_window import SdlWindow

_MOUSE = 0  # its number, as a pointer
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
        self._gestures = Gestures(controller)
        self._slider: int | None = None  # that is being dragged
        self.mouse = pygame.Vector2(-1)  # in pixels, where it last was
        pygame.key.set_repeat(350, 40)  # milliseconds before the first repeat, and between

    def read(self, targets: Targets) -> None:
        """Pass on all the events since the last frame."""
        window, controller = self._window, self._controller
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
                    self._locate(pygame.mouse.get_pos())
                    controller.fire("wheel", event.precise_y)
                case pygame.MOUSEMOTION if window.has_mouse:
                    self._gestures.drag("captured mouse", event.rel)
                case pygame.MOUSEMOTION:
                    self._move(self._locate(event.pos), targets)
                case pygame.MOUSEBUTTONDOWN if event.button in _BUTTONS and not window.has_mouse:
                    self._press(self._locate(event.pos), event.button, targets)
                case pygame.MOUSEBUTTONUP if event.button in _BUTTONS:
                    self._slider = None
                    self._gestures.release(_MOUSE)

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

    def _locate(self, position: tuple[int, int]) -> pygame.Vector2:
        """Tell the gestures where the mouse is. Returns that in pixels, as the overlay has it."""
        ratio, (width, height) = self._window.pixel_ratio, self._window.size
        self._gestures.locate(*position, width / ratio, height / ratio)
        self.mouse = pygame.Vector2(position) * ratio
        return self.mouse

    def _press(self, pixel: pygame.Vector2, button: int, targets: Targets) -> None:
        for index, slider in enumerate(self._controller.sliders):
            box = targets.sliders.get(index)
            if not (box and box.inflate(box.height / 2, 0).collidepoint(pixel)):
                continue
            if slider.labels:  # a choice's left end steps back, and the rest of it on
                step = -1 if pixel.x < box.left + box.width / 3 else 1
                self._controller.fire(f"slider {index}", slider.value + step)
            else:
                self._slider = index
                self._move(pixel, targets)
            return
        if rooms := [room for room, box in enumerate(targets.rooms) if box.collidepoint(pixel)]:
            self._controller.fire("room button", rooms[0])
        elif not targets.panel.collidepoint(pixel):
            self._gestures.press(_MOUSE, "mouse", button == pygame.BUTTON_LEFT)

    def _move(self, pixel: pygame.Vector2, targets: Targets) -> None:
        self._gestures.move(_MOUSE)
        sliders = [] if self._slider is None else self._controller.sliders
        for index, slider in enumerate(sliders):
            if index == self._slider and (box := targets.sliders.get(index)):
                value = slider.min + (pixel.x - box.left) / box.width * (slider.max - slider.min)
                self._controller.fire(f"slider {index}", value)
