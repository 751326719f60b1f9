"""What the keys and the mouse do in any window: the clock, sliders, help and quitting."""

from abc import ABC, abstractmethod

import pygame

from enfilade.maths.expression import Input
from enfilade.window.overlay import Targets
from enfilade.window.screen import Screen

_SLIDER_STEPS = 40
_MINUTE = 60.0
_SCRUBS = {pygame.K_COMMA: -1, pygame.K_PERIOD: 1}
_NUDGES = {pygame.K_MINUS: -1, pygame.K_KP_MINUS: -1}
_NUDGES |= {pygame.K_EQUALS: 1, pygame.K_PLUS: 1, pygame.K_KP_PLUS: 1}


class Panel(ABC):
    def __init__(self, screen: Screen, values: dict[str, float]) -> None:
        self._screen, self.values = screen, values
        self.shows_help = self.wants_screenshot = self.wants_to_quit = False
        self._chosen, self._is_sliding = 0, False
        self.time, self.is_paused = 0.0, False
        self.duration: float | None = None  # of the scene, if it has one
        self._timeline = Input("time", 0, 0, 1)
        self._held: set[int] = set()  # keys, by their place
        pygame.key.set_repeat(350, 40)  # milliseconds before the first repeat, and between

    @property
    @abstractmethod
    def _own_sliders(self) -> tuple[Input, ...]: ...

    @property
    def sliders(self) -> tuple[Input, ...]:
        """While the clock is stopped, the time is the first."""
        return (self._timeline, *self._own_sliders) if self.is_paused else self._own_sliders

    def value_of(self, slider: Input) -> float:
        return self.time if slider is self._timeline else self.values[slider.name]

    @property
    def chosen(self) -> int:
        return min(self._chosen, max(len(self.sliders) - 1, 0))

    def _take_events(self, targets: Targets) -> None:
        self._targets = targets
        for event in pygame.event.get():
            match event.type:
                case pygame.QUIT | pygame.WINDOWCLOSE:
                    self.wants_to_quit = True
                case pygame.KEYDOWN:
                    is_repeat = event.scancode in self._held
                    self._held.add(event.scancode)
                    self._press_on_panel(event, is_repeat)
                    if not self.wants_to_quit:
                        self._press(event, is_repeat)
                case pygame.KEYUP:
                    self._held.discard(event.scancode)
                case pygame.MOUSEBUTTONDOWN if event.button <= 3 and self._grab_slider(event):
                    pass
                case pygame.MOUSEBUTTONUP if self._is_sliding:
                    self._is_sliding = False
                case pygame.MOUSEMOTION if self._is_sliding:
                    if self.sliders and (box := targets.sliders.get(self.chosen)):
                        self._slide((self._screen.density * event.pos[0] - box.left) / box.width)
                case _:
                    self._handle(event)

    @abstractmethod
    def _press(self, event: pygame.Event, is_repeat: bool) -> None: ...

    @abstractmethod
    def _handle(self, event: pygame.Event) -> None:
        """Any other event."""

    def _press_on_panel(self, event: pygame.Event, is_repeat: bool) -> None:
        if event.key in _NUDGES and self.sliders:
            slider = self.sliders[self.chosen]
            share = (self.value_of(slider) - slider.min) / (slider.max - slider.min)
            self._slide(share + _NUDGES[event.key] / _SLIDER_STEPS)
        if event.key in _SCRUBS:
            step = _SCRUBS[event.key] * (1 if event.mod & pygame.KMOD_SHIFT else 1 / 30)
            self._pause_at(max(self.time + step, 0))
        if is_repeat:
            return
        match event.key:
            case pygame.K_SPACE if self.is_paused:
                self.is_paused = False
            case pygame.K_SPACE:
                self._pause_at(self.time)
            case pygame.K_HOME:
                self.time = 0.0
            case pygame.K_q if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_META):
                self.wants_to_quit = True
            case pygame.K_ESCAPE:
                self.shows_help = False
            case pygame.K_h | pygame.K_F1:
                self.shows_help = not self.shows_help
            case pygame.K_p | pygame.K_F12:
                self.wants_screenshot = True
            case pygame.K_TAB if self.sliders:
                step = -1 if event.mod & pygame.KMOD_SHIFT else 1
                self._chosen = (self.chosen + step) % len(self.sliders)

    def _pause_at(self, time: float) -> None:
        lap = self.duration or _MINUTE
        if not self.is_paused:
            self._chosen = 0  # the timeline
        self.time, self.is_paused = time, True
        self._timeline = Input("time", 0, 0, lap * (time // lap + 1))

    def _grab_slider(self, event: pygame.Event) -> bool:
        if self._screen.has_mouse:
            return False
        x, y = (self._screen.density * points for points in event.pos)
        for index, box in self._targets.sliders.items():
            if box.inflate(box.height / 2, 0).collidepoint(x, y) and index < len(self.sliders):
                self._chosen, self._is_sliding = index, True
                self._slide((x - box.left) / box.width)
                return True
        return False

    def _slide(self, share: float) -> None:
        slider = self.sliders[self.chosen]
        value = slider.min + share * (slider.max - slider.min)
        value = min(max(value, slider.min), slider.max)
        if slider is self._timeline:
            self.time = value
        else:
            self.values[slider.name] = value
