"""Gesture recognition, in portable Python, for the mouse in the window and any pointer on a page.

Pointers that go down, move and come up go in. Out come the named inputs of `actions`, fired at a
`Controller`: clicks, drags, pinches, and a virtual joystick under a finger on the left of the view.
"""

from dataclasses import dataclass

import numpy as np

from enfilade.arrays import Array, length
from enfilade.interface.controller import Controller

_CLICK_RADIUS, _TAP_RADIUS = 4, 10  # points; a pointer that moves farther is dragging
_MOUSE_REACH, _FINGER_REACH = 12, 22  # points
_JOYSTICK, _JOYSTICK_ZONE = "touch on the left", 0.4  # of the view's width


@dataclass
class _Pointer:
    number: int
    device: str  # "mouse", "touch" or "pen"
    gesture: str  # that it makes by moving alone
    start: Array
    last: Array
    is_click: bool  # so far: it has stayed in its place, and alone


class Gestures:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._down: list[_Pointer] = []
        self.joystick: _Pointer | None = None

    def locate(self, x: float, y: float, width: float, height: float) -> None:
        """Before each event: where it is, in points from the top left of a view of this size."""
        self._at, self._is_on_left = np.array([x, y]), x < _JOYSTICK_ZONE * width
        self._controller.set({"@pointer": self._at - np.array([width, height]) / 2})
        self._controller.set({"@size": [width, height], "@height": height})

    def press(self, number: int, device: str, is_main_button: bool) -> None:
        gesture = "drag" if is_main_button else "right drag"
        pointer = _Pointer(number, device, gesture, self._at, self._at, not self._down)
        could_steer = device == "touch" and self._is_on_left and not self.joystick
        if could_steer and self.drag(_JOYSTICK, np.zeros(2)):
            self.joystick = pointer
            return
        self._down = [*self._others(number), pointer]
        for other in self._others(number):
            other.is_click = False
        self._controller.set({"@reach": _FINGER_REACH if device == "touch" else _MOUSE_REACH})
        self._controller.fire("press" if len(self._down) == 1 else "second finger")

    def move(self, number: int) -> None:
        for pointer in self._numbered(number):
            radius = _CLICK_RADIUS if pointer.device == "mouse" else _TAP_RADIUS
            if length(self._at - pointer.start) >= radius:
                pointer.is_click = False
        if self.joystick and self.joystick.number == number:
            self.drag(_JOYSTICK, self._at - self.joystick.start)
        others = self._others(number)
        for pointer in [each for each in self._down if each.number == number]:
            self.drag("two fingers" if others else pointer.gesture, self._at - pointer.last)
            if others:
                # The pinch is about the point between the fingers.
                to_middle = (others[0].last - self._at) / 2
                self._controller.set({"@pointer": self._controller.state["@pointer"] + to_middle})
                after, before = (length(at - others[0].last) + 1 for at in (self._at, pointer.last))
                self._controller.fire("pinch", float(after / before))
            pointer.last = self._at

    def release(self, number: int) -> None:
        clicks = [pointer for pointer in self._numbered(number) if pointer.is_click]
        if self.joystick and self.joystick.number == number:
            self.joystick = None
            self._controller.set({"@joystick.x": 0, "@joystick.y": 0})
        before, self._down = self._down, self._others(number)
        if before and not self._down:
            self._controller.fire("release")
        for pointer in clicks:
            self._controller.fire("click" if pointer.device == "mouse" else "tap")

    def drag(self, gesture: str, delta: Array) -> bool:
        self._controller.set({"@delta": delta})
        return self._controller.fire(gesture)

    def _numbered(self, number: int) -> list[_Pointer]:
        pointers = [*self._down, self.joystick] if self.joystick else self._down
        return [pointer for pointer in pointers if pointer.number == number]

    def _others(self, number: int) -> list[_Pointer]:
        return [pointer for pointer in self._down if pointer.number != number]
