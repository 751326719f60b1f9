"""The interpreter of keymaps. `web/player/controller.js` is its twin.

Named inputs go in, from a host. For each, the controller runs the statements that the current
keymap binds to it. What comes out is new values for the scene, a new state of the interface, and
calls of the host's commands. It knows no key and no action by name.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from enfilade.interface.keymap import Keymap
from enfilade.interface.state import INITIAL_STATE, PAUSED, Statement
from enfilade.maths.expression import Expr
from enfilade.maths.tape import Tape

Commands = Mapping[str, Callable[..., object]]


class SliderReading(NamedTuple):
    name: str
    value: float
    min: float
    max: float
    is_chosen: float


class Controller:
    def __init__(
        self, values: dict[str, Any], keymap_for: Callable[[bool], Keymap], commands: Commands
    ) -> None:
        """`keymap_for` is told whether the clock is stopped; the host knows the rest."""
        self.values = values  # the scene's and the time; replaced at each change, never altered
        self.state = dict(INITIAL_STATE)
        self.held: set[str] = set()
        self._tapped: set[str] = set()  # since the last frame, so that a short tap still counts
        self._keymap_for = keymap_for
        self._commands = {"require": bool, **commands}

    def __getitem__(self, variable: Expr) -> Any:
        return self.state[variable.data.name]

    @property
    def keymap(self) -> Keymap:
        return self._keymap_for(bool(self[PAUSED]))

    @property
    def sliders(self) -> tuple[SliderReading, ...]:
        rows = zip(self.keymap.sliders, self.evaluate(self.keymap.readings), strict=True)
        return tuple(SliderReading(name, *numbers) for name, numbers in rows)

    def evaluate(self, tape: Tape) -> list[list[float]]:
        return [output.tolist() for output in tape.run(self.values | self.state)]

    def set(self, **variables: Any) -> None:
        """Set variables of the interface, named without their "@"."""
        self.state |= {f"@{name}": value for name, value in variables.items()}

    def fire(self, name: str, **event: Any) -> bool:
        """Run what an input is bound to. Returns whether it is bound, and ran to its end."""
        self.set(**event)
        binding = self.keymap.bindings.get(name)
        return binding is not None and all(map(self._execute, binding.statements))

    def press(self, key: str, is_repeat: bool) -> None:
        self.held.add(key)
        self._tapped.add(key)
        binding = self.keymap.bindings.get(key)
        if binding and (
            binding.trigger == "repeat" or (binding.trigger == "press" and not is_repeat)
        ):
            self.fire(key)

    def advance(self, seconds: float) -> None:
        """Move on by a frame, in which each key that is held acts once."""
        down, self._tapped = self.held | self._tapped, set()
        self.fire("frame start", seconds=seconds)
        for key, binding in self.keymap.bindings.items():
            if binding.trigger == "hold" and key in down:
                self.fire(key)
        self.fire("frame end")

    def _execute(self, statement: Statement) -> bool:
        numbers = [number for output in self.evaluate(statement.tape) for number in output]
        if not all(map(math.isfinite, numbers)):
            return False
        if statement.command:
            return self._commands[statement.command](*numbers) is not False
        self.values = dict(self.values)
        for name, number in zip(statement.targets, numbers, strict=True):
            (self.state if name.startswith("@") else self.values)[name] = number
        return True
