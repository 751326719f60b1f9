"""Gesture recognition, in portable Python, for the mouse in the window and any pointer on a page.

Pointers that go down, move and come up go in. Out come the named inputs of `actions`, fired at a
`Controller`: clicks, drags, pinches, and a virtual joystick under a finger on the left of the view.
"""

from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, length
from enfilade.interface.controller import Controller

_CLICK_RADIUS = 4  # points; a pointer that moves farther while it is down is dragging
_JOYSTICK, _JOYSTICK_ZONE = "touch on the left", 0.4  # of the view's width


@dataclass
class _Pointer:
    number: int
    device: str  # "mouse", "touch" or "pen"
    gesture: str  # that it makes by moving alone
    start: Array
    last: Array


class Gestures:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._down: list[_Pointer] = []
        self.joystick: _Pointer | None = None

    def locate(self, x: float, y: float, width: float, height: float) -> None:
        """Before each event: where it is, in points from the top left of a view of this size."""
        self._at, self._is_on_left = np.array([x, y]), x < _JOYSTICK_ZONE * width
        self._controller.set({"@pointer": [x - width / 2, y - height / 2], "@height": height})

    def press(self, number: int, device: str, is_main_button: bool) -> None:
        gesture = "drag" if is_main_button else "right drag"
        pointer = _Pointer(number, device, gesture, self._at, self._at)
        could_steer = device == "touch" and self._is_on_left and not self.joystick
        if could_steer and self.drag(_JOYSTICK, np.zeros(2)):
            self.joystick = pointer
            return
        self._down = [*self._others(number), pointer]
        if len(self._down) == 1:
            self._controller.fire("press")

    def move(self, number: int) -> None:
        if self.joystick and self.joystick.number == number:
            self.drag(_JOYSTICK, self._at - self.joystick.start)
        others = self._others(number)
        for pointer in [each for each in self._down if each.number == number]:
            self.drag("two fingers" if others else pointer.gesture, self._at - pointer.last)
            if others:
                after, before = (length(at - others[0].last) + 1 for at in (self._at, pointer.last))
                self._controller.fire("pinch", float(after / before))
            pointer.last = self._at

    def release(self, number: int) -> None:
        if self.joystick and self.joystick.number == number:
            self.joystick = None
            self._controller.set({"@joystick.x": 0, "@joystick.y": 0})
        before, self._down = self._down, self._others(number)
        if before and not self._down:
            self._controller.fire("release")
            if before[0].device == "mouse" and length(self._at - before[0].start) < _CLICK_RADIUS:
                self._controller.fire("click")

    def drag(self, gesture: str, delta: Array) -> bool:
        self._controller.set({"@delta": delta})
        return self._controller.fire(gesture)

    def _others(self, number: int) -> list[_Pointer]:
        return [pointer for pointer in self._down if pointer.number != number]
