"""The interpreter of keymaps, in portable Python, so that the page runs this same code.

Named inputs go in, from a host. For each, the controller runs the statements that the current
keymap binds to it. What comes out is new values for the scene, a new state of the interface, and
calls of the host's commands. It knows no key and no action by name.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.interface.keymap import Keymap
from enfilade.interface.state import INITIAL_STATE, PANELS, Statement
from enfilade.maths.tape import Tape, Values

KeymapFor = Callable[[int, bool, bool], Keymap]  # by space, whether orbited and whether paused
RunTape = Callable[[Tape, Values], list[Array]]


@dataclass(frozen=True)
class SliderReading:
    name: str
    labels: tuple[str, ...]  # if it has any, its value is the number of one
    value: float
    min: float
    max: float
    is_chosen: float


class Controller:
    def __init__(self, values: dict[str, Any], keymap_for: KeymapFor, run_tape: RunTape) -> None:
        self.values = values  # with the time; replaced at each change, never altered
        self.start_values = values  # to which the command "restore" returns
        self.state = {**INITIAL_STATE}
        self.commands: dict[str, Callable[..., object]] = {  # the host adds more
            "require": bool,
            "restore": lambda: self._restore(),
        }
        self._keymap_for, self._run_tape = keymap_for, run_tape
        self._held: dict[str, bool] = {}
        self._tapped: dict[str, bool] = {}  # since the last frame, so that a short tap counts

    @property
    def is_paused(self) -> bool:
        return bool(self.state["@paused"])

    @property
    def panel(self) -> str:
        return PANELS[int(self.state["@panel"])]

    @property
    def keymap(self) -> Keymap:
        space, is_orbiting = int(self.state["@space"]), bool(self.state["@orbiting"])
        keymap = self._keymap_for(space, is_orbiting, self.is_paused)
        return (keymap.while_inspecting or keymap) if self.state["@inspecting"] else keymap

    @property
    def sliders(self) -> list[SliderReading]:
        keymap = self.keymap
        rows = zip(keymap.sliders, keymap.labels, self.evaluate(keymap.readings), strict=True)
        return [SliderReading(name, labels, *numbers) for name, labels, numbers in rows]

    def evaluate(self, tape: Tape) -> list[list[float]]:
        return [output.tolist() for output in self._run_tape(tape, self.values | self.state)]

    def set(self, variables: Values) -> None:
        self.state = {**self.state, **variables}

    def fire(self, name: str, amount: float = 0) -> bool:
        """Run what an input is bound to. Returns whether it is bound, and ran to its end."""
        self.state["@amount"] = amount
        binding = self.keymap.bindings.get(name)
        for statement in binding.statements if binding else []:
            if not self._execute(statement):
                return False
        return binding is not None

    def key_down(self, key: str) -> bool:
        """Also for each repeat of a key that stays down. Returns whether the key is bound."""
        bindings, shifted = self.keymap.bindings, "Shift+" + key
        name = shifted if self.state["@shift"] and shifted in bindings else key
        binding = bindings.get(name)
        triggers = ["repeat"] if self._held.get(name) else ["repeat", "press"]
        self.key_up(key)
        self._held[name] = self._tapped[name] = True
        if binding and binding.trigger in triggers:
            self.fire(name)
        return binding is not None

    def key_up(self, key: str) -> None:
        for name in (key, "Shift+" + key):
            self._held[name] = False

    def lose_focus(self) -> None:
        self._held, self.state["@shift"] = {}, 0

    def advance(self, seconds: float) -> None:
        """Move on by a frame, in which each key that is held acts once."""
        down, self._tapped = self._held | self._tapped, {}
        self.state["@seconds"] = seconds
        self.fire("frame start")
        for key, binding in self.keymap.bindings.items():
            if binding.trigger == "hold" and down.get(key):
                self.fire(key)
        self.fire("frame end")

    def _restore(self) -> None:
        self.values = self.start_values | {"time": self.values["time"]}

    def _execute(self, statement: Statement) -> bool:
        numbers = [number for output in self.evaluate(statement.tape) for number in output]
        if not all(abs(number) < np.inf for number in numbers):
            return False
        if statement.command:
            return self.commands[statement.command](*numbers) is not False
        self.values = {**self.values}
        for name, number in zip(statement.targets, numbers, strict=True):
            variables = self.state if name in self.state else self.values
            variables[name] = number
        return True
