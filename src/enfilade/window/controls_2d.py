"""The mouse in a 2D scene: it moves things and turns them."""

import numpy as np
import pygame

from enfilade.arrays import Array
from enfilade.flat.arranging import Arrangement
from enfilade.maths.expression import Input
from enfilade.window.overlay import Targets
from enfilade.window.panel import Panel
from enfilade.window.screen import Screen

_REACH = 8  # points, within which the mouse is on a thing
_NOTCH, _FINE_NOTCH = 2.0, 0.1  # degrees for each notch of the wheel


class Hands(Panel):
    def __init__(self, screen: Screen, arrangement: Arrangement, values: dict[str, float]) -> None:
        super().__init__(screen, values)
        self.arrangement = arrangement
        self.has_let_go = False  # of a thing, in this frame
        self._button: int | None = None

    @property
    def _own_sliders(self) -> tuple[Input, ...]:
        return self.arrangement.original.sliders

    def update(self, targets: Targets) -> None:
        self._moment = self.values | {"time": self.time}
        self.has_let_go = False
        self._take_events(targets)

    def _press(self, event: pygame.Event, is_repeat: bool) -> None:
        if event.key == pygame.K_r and not is_repeat:
            self.arrangement = Arrangement(self.arrangement.original)
            self._button = None

    def _handle(self, event: pygame.Event) -> None:
        match event.type:
            case pygame.MOUSEBUTTONDOWN if event.button <= 3 and self._grab(event.pos):
                self._button, self._last = event.button, self._in_scene(event.pos)
            case pygame.MOUSEBUTTONUP if event.button == self._button:
                self._button, self.has_let_go = None, True
            case pygame.MOUSEMOTION if self._button:
                self._drag(self._in_scene(event.pos))
            case pygame.MOUSEWHEEL if self._button or self._grab(pygame.mouse.get_pos()):
                notch = _FINE_NOTCH if pygame.key.get_mods() & pygame.KMOD_SHIFT else _NOTCH
                self.arrangement.turn += notch * event.precise_y
                self.has_let_go = True

    def _grab(self, mouse: tuple[int, int]) -> bool:
        return self.arrangement.grab(self._in_scene(mouse), _REACH * self._point, self._moment)

    def _drag(self, point: Array) -> None:
        if self._button == pygame.BUTTON_LEFT:
            self.arrangement.shift += point - self._last
        else:
            center = self.arrangement.placing(self._moment)[:2]
            now, before = (complex(*(each - center)) for each in (point, self._last))
            self.arrangement.turn += float(np.angle(now * before.conjugate(), deg=True))
        self._last = point

    @property
    def _point(self) -> float:
        """The size of one of the screen's points, in the scene's metres."""
        return self.arrangement.original.height * self._screen.density / self._screen.size[1]

    def _in_scene(self, mouse: tuple[int, int]) -> Array:
        middle = np.array(self._screen.size) / self._screen.density / 2
        return (mouse - middle) * (self._point, -self._point)
