"""Keymaps: the table of actions, compiled for one situation into what a host needs.

A `Keymap` says which statements each input runs, and which sliders to show. Its help is derived
from those same bindings, so it cannot name a key that is unbound or that the scene has taken over.
`Keymaps` makes one for each space, mode of movement and state of the clock, when first asked.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from enfilade import maths
from enfilade.interface.actions import Action, Context, Trigger, When, actions
from enfilade.interface.arranging import Arrangement
from enfilade.interface.state import Statement
from enfilade.maths.tape import Tape, record
from enfilade.spaces.portal_graph import PortalGraph

_LABELS = {"-": "−", "=": "+", "Escape": "Esc", "Period": "Full stop", "Control+q": "Ctrl+Q"}
_LABELS |= {"PageUp": "Page Up", "PageDown": "Page Down"}
_WELCOMES = {
    When.WALKING: ("Walk with W A S D, and drag to look", "Left thumb walks, right looks"),
    When.ORBITING: ("Drag to go round, and scroll to zoom", "Drag to turn, pinch to zoom"),
    When.ALWAYS: (
        "Drag things to move them, and scroll to zoom",
        "Drag things, pinch to zoom",
    ),  # 2D
}


@dataclass(frozen=True)
class Binding:
    trigger: Trigger
    statements: tuple[Statement, ...]


class HelpRow(NamedTuple):
    label: str
    text: str
    inputs: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Keymap:
    bindings: dict[str, Binding]
    help: tuple[HelpRow, ...]
    hints: tuple[HelpRow, ...]  # the rows for the scene's own keys, which come first
    crosshair: bool  # whether one of those is aimed
    welcome: tuple[str, str]  # how to begin, with a mouse and with a touch screen
    sliders: tuple[str, ...]  # their names
    labels: tuple[tuple[str, ...], ...]  # for each slider; none unless it is a `Choice`
    readings: Tape  # for each slider: its value, minimum and maximum, and whether it is chosen
    while_inspecting: "Keymap | None" = None

    @staticmethod
    def of(context: Context) -> "Keymap":
        sliders, conditions = context.sliders, context.conditions
        conditions |= When.WITH_A_SLIDER if sliders else When.ALWAYS
        conditions |= When.WITH_SLIDERS if len(sliders) > 1 else When.ALWAYS
        table = list(actions(context))
        bindings, rows = _bound(table, conditions)
        readings = [
            maths.vec4(slider.value, slider.min, slider.max, context.chosen_slider == index)
            for index, slider in enumerate(sliders)
        ]
        keymap = Keymap(
            bindings,
            rows,
            rows[: sum(bool(key.help) for key in context.scene_keys)],
            any(key.is_aimed for key in context.scene_keys),
            _WELCOMES[conditions & (When.WALKING | When.ORBITING)],
            tuple(slider.name for slider in sliders),
            tuple(slider.labels for slider in sliders),
            record(readings),
        )
        if context.arrangement:
            return keymap
        bindings, rows = _bound(table, conditions | When.INSPECTING)
        return replace(keymap, while_inspecting=replace(keymap, bindings=bindings, help=rows))


def _bound(table: list[Action], conditions: When) -> tuple[dict[str, Binding], tuple[HelpRow, ...]]:
    """The bindings of the actions that exist under these conditions, and their help."""
    bindings: dict[str, Binding] = {}
    rows = []
    for help, inputs, when, trigger in table:
        free = tuple(name for name in inputs if when in conditions and name not in bindings)
        bindings |= {name: Binding(trigger, tuple(inputs[name])) for name in free}
        if help and free:
            rows.append(HelpRow(label_of(free), help, free))
    return bindings, tuple(rows)


class Keymaps:
    """Those of a scene. Rooms that have no keys or sliders of their own share theirs."""

    def __init__(self, host: When, subject: PortalGraph | Arrangement) -> None:
        """`host` has the conditions that only the host can know."""
        self._host, self._subject = host, subject
        self._compiled = cache(Keymap.of)
        self.get = cache(self._get)

    def _get(self, space: int, is_orbiting: bool, is_paused: bool) -> Keymap:
        if isinstance(self._subject, Arrangement):
            scene = self._subject.original
            context = Context(self._host, is_paused, scene.duration, scene.sliders)
            return self._compiled(replace(context, arrangement=self._subject))
        graph = self._subject
        room, museum = graph.scenes[space], graph.museum
        mode = When.ORBITING if is_orbiting else When.WALKING
        # Where a room and its museum bind the same key, the room wins.
        keys = {key.key: key for key in (*(museum.keys if museum else ()), *room.keys)}
        context = Context(
            self._host | mode | (When.IN_A_MUSEUM if museum else When.NOT_IN_A_MUSEUM),
            is_paused,
            graph.scene.duration,
            (*room.sliders, *museum.own_sliders) if museum else graph.scene.sliders,
            tuple(keys.values()),
            len(museum.rooms) if museum else 0,
            graph.start,
            room.renderer == "path",
        )
        return self._compiled(context)


def label_of(inputs: Iterable[str]) -> str:
    """How the help writes some inputs: "W A S D", "Arrows" or "Right drag"."""
    bare = (re.sub("Key|Digit|Arrow", "", name) for name in inputs)
    labels = list(dict.fromkeys(_LABELS.get(name, name[0].upper() + name[1:]) for name in bare))
    if labels == ["Left", "Right", "Up", "Down"]:
        return "Arrows"
    return (" " if all(len(label) == 1 for label in labels) else ", ").join(labels)
