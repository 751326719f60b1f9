"""The table of actions: each key and gesture, its line of help, where it exists and what it does.

Given a `Context`, `actions` lists them. An input has the name that browsers give it: a character
("f") or a key's name ("Escape") goes by what is printed on the key, and a code ("KeyW") by its
place on the keyboard, so that W, A, S and D form a cross in any layout. Gestures have plain names.
"Shift+" before a name takes that key while Shift is down.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from typing import Literal, NamedTuple

from enfilade import maths
from enfilade.interface import state
from enfilade.interface.arranging import Arrangement
from enfilade.interface.state import AMOUNT, DELTA, SHIFT, Statement, assign, call, require
from enfilade.maths.expression import Expr, Input, Value, lift, with_inputs
from enfilade.maths.values import symbol, time
from enfilade.scene.keys import ARROWS, Key

# "press" fires once, "repeat" again as the keyboard repeats, and "hold" in every frame.
Trigger = Literal["press", "repeat", "hold"]


class When(Flag):
    """Conditions on where an action exists. It needs all that it names."""

    ALWAYS = 0
    WINDOW = auto()
    PAGE = auto()
    WALKING = auto()  # or flying
    ORBITING = auto()
    IN_A_MUSEUM = auto()
    NOT_IN_A_MUSEUM = auto()
    WITH_GROUND = auto()  # a page leaves out the obstacles of a huge model
    WITH_A_SLIDER = auto()
    WITH_SLIDERS = auto()
    INSPECTING = auto()  # a keymap has a variant for while the inspector is open


class Action(NamedTuple):
    help: str  # if empty, the help leaves it out
    inputs: Mapping[str, Sequence[Statement]]
    when: When = When.ALWAYS
    trigger: Trigger = "press"


class SliderView(NamedTuple):
    name: str
    value: Expr
    min: float
    max: Value
    labels: tuple[str, ...] = ()  # if it is a `Choice`


@dataclass(frozen=True)
class Context:
    """All that the actions depend on, and that a frame cannot change without a change of keymap."""

    conditions: When
    is_paused: bool
    duration: float | None
    scene_sliders: tuple[Input, ...]
    scene_keys: tuple[Key, ...] = ()
    rooms: int = 0  # of a museum
    start: int = 0  # the space in which the visit begins
    prefers_path_tracing: bool = False
    arrangement: Arrangement | None = None  # of a 2D scene

    @property
    def sliders(self) -> list[SliderView]:
        """While the clock is stopped, the time is one more."""
        own = [
            SliderView(name, symbol(name, 1), low, high, labels)
            for name, _, low, high, labels in self.scene_sliders
        ]
        return [*own, SliderView("time", time, 0, state.TIMELINE_END)] if self.is_paused else own

    @property
    def chosen_slider(self) -> Expr:
        return maths.min(state.CHOSEN_SLIDER, len(self.sliders) - 1)


def actions(context: Context) -> Iterator[Action]:
    """In the order of the help. Where two have the same input, the earlier keeps it."""
    yield from map(_scene_action, context.scene_keys)
    if context.arrangement:
        yield from _arranging(context.arrangement, context)
    else:
        yield from (*_inspecting(context), *_walking(context), *_orbiting(context))
        yield from _viewing(context)
    yield from (*_clock(context), *_sliders(context), *_general())


def _scene_action(key: Key) -> Action:
    """A scene's own `Key`. The command "aim" tells it what is under the crosshair."""
    values = (with_inputs(value, {"visitor": state.EYE}) for value in key.values)
    change = assign(dict(zip(key.variables, values, strict=True)))
    statements = [call("aim"), change] if key.is_aimed else [change]
    if key.key in ARROWS:
        return Action(key.help, {f"Arrow{key.key.title()}": statements}, trigger="repeat")
    return Action(key.help, {"Enter" if key.key == "enter" else key.key: statements})


# Moving the view.

_STEP = maths.min(state.SECONDS, 0.25)  # so that a stall does not throw the visitor across a room
_SPRINT = maths.where(SHIFT, 4, 1)
_TURN = 80  # degrees a second, for an arrow key
_LOOK, _DRAG_LOOK, _DRAG_ORBIT = 0.12, 0.24, 0.35  # degrees for each point that the pointer moves
_JOYSTICK_RADIUS = 50  # points
_ARROWS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, 1), "ArrowDown": (0, -1)}
_RIGHT_AND_UP = DELTA * (1, -1)
_CLOSE_PLAN = assign({state.PANEL: state.PANEL * (state.PANELS.index("plan") != state.PANEL)})
_HOLDING_TIME = 0.3  # seconds; two fingers that land closer together than this are a pinch
_SLOWEST, _FASTEST = 0.25, 4  # times the usual pace


def _by_arrows(context: Context, command: str) -> dict[str, list[Statement]]:
    """An arrow that the scene has taken still moves the view, with Shift."""
    taken = {f"Arrow{key.key.title()}" for key in context.scene_keys}
    inputs = {}
    for key, direction in _ARROWS.items():
        name, sprint = (f"Shift+{key}", lift(1)) if key in taken else (key, _SPRINT)
        inputs[name] = [call(command, _TURN * sprint * _STEP * direction)]
    return inputs


def _walking(context: Context) -> Iterator[Action]:
    def move(right: int, up: int, forward: int) -> list[Statement]:
        return [assign({state.MOVEMENT: state.MOVEMENT + _SPRINT * lift((right, up, forward))})]

    when = When.WALKING
    capture = [_CLOSE_PLAN, call("capture_mouse")]
    yield Action("capture the mouse, to look round", {"click": capture}, when)
    yield Action("", {"captured mouse": [call("turn", _LOOK * _RIGHT_AND_UP)]}, when)
    yield Action("look round", {"drag": [call("turn", -_DRAG_LOOK * _RIGHT_AND_UP)]}, when)
    push = assign({state.JOYSTICK: maths.clamp(_RIGHT_AND_UP / _JOYSTICK_RADIUS, -1.3, 1.3)})
    yield Action("walk", {"touch on the left": [push]}, when | When.PAGE)
    level = {"KeyW": (0, 1), "KeyA": (-1, 0), "KeyS": (0, -1), "KeyD": (1, 0)}
    steps = {key: move(right, 0, forward) for key, (right, forward) in level.items()}
    yield Action("walk, or with Shift sprint", steps, when, "hold")
    climbs = {key: [call("take_off"), *move(0, up, 0)] for key, up in (("KeyE", 1), ("KeyQ", -1))}
    yield Action("fly up or down", climbs, when, "hold")
    turns = list(_by_arrows(context, "turn").items())
    yield Action("turn", dict(turns[:2]), when, "hold")
    yield Action("look up or down", dict(turns[2:]), when, "hold")
    pace = maths.clamp(state.SPEED * 2 ** (AMOUNT / 4), _SLOWEST, _FASTEST)
    yield Action("change the pace", {"wheel": [assign({state.SPEED: pace})]}, when)

    # The held keys have added up to a movement. A diagonal one is no faster than a straight one.
    is_diagonal = state.MOVEMENT.x * state.MOVEMENT.z != 0
    by_keys = state.MOVEMENT * maths.where(is_diagonal, 0.5**0.5, 1)
    velocity = state.SPEED * (by_keys + maths.vec3(state.JOYSTICK.x, 0, state.JOYSTICK.y))
    leaves_trace_alone = state.TRACING & (maths.length(velocity) == 0)  # no falling, even
    advance = [require(~leaves_trace_alone), call("move", velocity, _STEP)]
    yield Action("", {"frame end": advance}, when)


def _orbiting(context: Context) -> Iterator[Action]:
    def zoom(nearer: Expr) -> list[Statement]:
        return [require(nearer), call("zoom", maths.exp(-nearer))]

    when, stride = When.ORBITING, _SPRINT * _STEP
    pan = -_RIGHT_AND_UP / state.VIEW_HEIGHT  # so that the scene follows the pointer
    yield Action("go round", {"drag": [call("orbit", -_DRAG_ORBIT * _RIGHT_AND_UP)]}, when)
    yield Action("go nearer or farther", {"wheel": zoom(0.12 * AMOUNT)}, when)
    yield Action("slide the view", {"right drag": [call("pan", pan)]}, when)
    # Each of two fingers reports its own movement.
    touches = {"pinch": zoom(maths.log(AMOUNT)), "two fingers": [call("pan", pan / 2)]}
    yield Action("go nearer or farther, and slide", touches, when | When.PAGE)
    yield Action("go round; with Shift, faster", _by_arrows(context, "orbit"), when, "hold")
    zooms = {"KeyW": zoom(stride), "KeyS": zoom(-stride)}
    yield Action("go nearer or farther", zooms, when, "hold")
    across = {"KeyA": (-1, 0), "KeyD": (1, 0), "KeyE": (0, 1), "KeyQ": (0, -1)}
    pans = {key: [call("pan", 0.6 * stride * direction)] for key, direction in across.items()}
    yield Action("slide the view", pans, when, "hold")


def _viewing(context: Context) -> Iterator[Action]:
    def go_to(space: Value, step: int = 0) -> list[Statement]:
        jump = call("go_to", state.SPACE, step, context.rooms)
        return [_CLOSE_PLAN, assign({state.SPACE: space}), jump]

    museum, free_mouse = When.IN_A_MUSEUM, call("release_mouse")
    yield Action("fly or land", {"f": [call("toggle_flying")]}, When.WITH_GROUND)
    orbit = [call("toggle_orbiting"), assign({state.ORBITING: ~state.ORBITING}), free_mouse]
    yield Action("start or stop orbiting", {"o": orbit}, When.NOT_IN_A_MUSEUM)
    plan = [_toggle("plan"), free_mouse]
    yield Action("show the plan, where a click goes to a room", {"m": plan}, museum)
    yield Action("", {"plan button": plan, "room button": go_to(AMOUNT)}, museum)
    digits = {f"Digit{(room + 1) % 10}": go_to(room) for room in range(min(context.rooms, 10))}
    yield Action("go to that room", digits, museum)
    steps = {"PageUp": -1, "PageDown": 1}
    pages = {key: go_to((state.SPACE + n) % max(context.rooms, 1), n) for key, n in steps.items()}
    yield Action("go to the previous or the next room", pages, museum)
    home = go_to(state.SPACE if context.rooms else context.start)
    reset = [call("restore"), assign({state.SPEED: 1}), *home]
    yield Action("reset the view, the pace, the sliders and what keys have moved", {"r": reset})
    yield Action("", {"reset button": reset}, When.PAGE)
    wants_paths = SHIFT | context.prefers_path_tracing
    trace = assign({state.TRACING: ~state.TRACING, state.PATH_TRACING: wants_paths})
    yield Action("ray trace, or with Shift path trace, until you move", {"t": [trace]})
    # A button has the number of its tracer. It starts that one, or stops it if it is running.
    is_running = state.TRACING & (state.PATH_TRACING == AMOUNT)
    switch = assign({state.TRACING: ~is_running, state.PATH_TRACING: AMOUNT})
    yield Action("", {"trace button": [switch]}, When.PAGE)
    inspect = [assign({state.INSPECTING: 1, state.LISTS_RAYS: 1, state.PANEL: 0}), free_mouse]
    yield Action("inspect: a click then shows a pixel's rays", {"i": inspect})
    yield Action("", {"inspect button": inspect}, When.PAGE)
    yield Action("free the mouse, and close panels", {"Escape": [_CLOSE_PANELS, free_mouse]})


def _inspecting(context: Context) -> Iterator[Action]:
    """The command "explain" answers whether the scene moves, and so would leave the rays behind."""
    when = When.INSPECTING
    wants_paths = SHIFT | context.prefers_path_tracing | (state.TRACING & state.PATH_TRACING)
    pause = assign({state.PAUSED: 1, state.TIMELINE_END: _timeline_end(time, context)})
    click = [_CLOSE_PANELS, call("explain", state.POINTER, wants_paths), pause]
    yield Action("show a pixel's rays, or with Shift its paths", {"click": click}, when)
    toggle = assign({state.LISTS_RAYS: ~state.LISTS_RAYS})
    yield Action("hide or show the list of rays", {"l": [toggle]}, when)
    stop = [assign({state.INSPECTING: 0, state.PANEL: 0})]
    yield Action("stop inspecting", {"i": stop, "Escape": stop}, when)
    yield Action("", {"tap": click, "inspect button": stop}, when | When.PAGE)


def _arranging(things: Arrangement, context: Context) -> Iterator[Action]:
    """In a 2D scene. The command "report" shows where a thing has been put."""
    is_hovering, dragging, is_free = state.HOVERED >= 0, require(state.DRAGGING), ~state.DRAGGING
    report = [call("report", things.selected_placement)] * (When.WINDOW in context.conditions)
    select = assign({state.SELECTED: maths.where(state.DRAGGING, state.SELECTED, state.HOVERED)})
    let_go = assign({state.DRAGGING: 0, state.HELD_FOR: 0})
    grab = [let_go, things.hover, require(is_hovering), select, assign({state.DRAGGING: 1})]
    keep_hold = assign({state.DRAGGING: state.DRAGGING & (state.HELD_FOR > _HOLDING_TIME)})
    release = [dragging, let_go, *report]
    yield Action("", {"press": grab, "second finger": [keep_hold], "release": release})
    drag = [things.pan(DELTA * is_free), dragging, things.drag]
    yield Action("move a thing, or a beam by its source; elsewhere, slide the view", {"drag": drag})
    yield Action("turn a thing", {"right drag": [dragging, things.swivel]})
    # Each of two fingers reports its own movement.
    both = [things.pan(DELTA * is_free / 2), dragging, things.turn(-0.3 * DELTA.y)]
    yield Action(
        "slide the view, or turn what the first has held", {"two fingers": both}, When.PAGE
    )
    yield Action(
        "zoom", {"pinch": [require(is_free), things.zoom(AMOUNT, state.POINTER)]}, When.PAGE
    )
    is_on_a_thing = state.DRAGGING | is_hovering
    zoom = things.zoom(1.15 ** (AMOUNT * ~is_on_a_thing), state.POINTER)
    notches = things.turn(AMOUNT * maths.where(SHIFT, 0.1, 2))
    wheel = [things.hover, zoom, require(is_on_a_thing), select, notches, *report]
    yield Action("turn a thing, or with Shift finely; elsewhere, zoom", {"wheel": wheel})
    stride = 0.6 * state.VIEW_HEIGHT * _STEP
    pans = {key: [things.pan(stride * (-x, y))] for key, (x, y) in _ARROWS.items()}
    yield Action("slide the view", pans, trigger="hold")
    zooms = {key: [things.zoom(3 ** (way * _STEP))] for key, way in (("KeyW", 1), ("KeyS", -1))}
    yield Action("zoom in or out", zooms, trigger="hold")
    reset = [let_go, call("restore"), assign({state.CENTER: (0, 0), state.ZOOM: 1})]
    yield Action("reset the things, the sliders and the view", {"r": reset})
    yield Action("", {"reset button": reset}, When.PAGE)
    yield Action("close panels", {"Escape": [_CLOSE_PANELS]})


# The clock, the sliders and the panels.

_SLIDER_STEPS = 40
_CLOSE_PANELS = assign({state.PANEL: 0})


def _timeline_end(moment: Expr, context: Context) -> Expr:
    """The timeline is a whole number of the scene's durations long, or of minutes."""
    period = context.duration or 60
    return period * (maths.floor(moment / period) + 1)


def _clock(context: Context) -> Iterator[Action]:
    def pause_at(moment: Expr) -> list[Statement]:
        end = _timeline_end(moment, context)
        return [assign({time: moment, state.PAUSED: 1, state.TIMELINE_END: end})]

    elapsed = maths.where(state.PAUSED | state.TRACING, 0, state.SECONDS)
    clocks = {time: time + elapsed, state.HELD_FOR: state.HELD_FOR + state.SECONDS}
    yield Action("", {"frame start": [assign({**clocks, state.MOVEMENT: (0, 0, 0)})]})
    resume = [assign({state.PAUSED: 0})]
    toggle = resume if context.is_paused else pause_at(time)
    on_a_page = {"hold time": pause_at(AMOUNT), "resume": resume, "pause button": toggle}
    yield Action("", on_a_page, When.PAGE)
    yield Action("pause or go on", {"Space": toggle})
    step = maths.where(SHIFT, 1, 1 / 30)
    steps = {"Comma": pause_at(maths.max(time - step, 0)), "Period": pause_at(time + step)}
    yield Action("step back or on by 1/30 s, or with Shift by 1 s", steps, trigger="repeat")
    yield Action("rewind", {"Home": [assign({time: 0})]})


def _sliders(context: Context) -> Iterator[Action]:
    sliders, chosen = context.sliders, context.chosen_slider

    def nudge(steps: int) -> list[Statement]:
        changes = {}
        for index, (_, value, low, high, labels) in enumerate(sliders):
            nudged = maths.clamp(value + steps * (lift(high) - low) / _SLIDER_STEPS, low, high)
            if labels:  # the first follows the last
                nudged = (value + steps) % len(labels)
            changes[value] = maths.where(chosen == index, nudged, value)
        return [assign(changes)]

    for index, (_, value, low, high, labels) in enumerate(sliders):
        slid = maths.round(AMOUNT) % len(labels) if labels else maths.clamp(AMOUNT, low, high)
        slide = assign({value: slid, state.CHOSEN_SLIDER: index})
        yield Action("", {f"slider {index}": [slide]})
    # On a page Tab moves the focus, and the slider that has the focus is the chosen one.
    following = (chosen + maths.where(SHIFT, -1, 1)) % max(len(sliders), 1)
    tab = {"Tab": [assign({state.CHOSEN_SLIDER: following})]}
    yield Action("choose a slider", tab, When.WINDOW | When.WITH_SLIDERS)
    nudges = {"-": nudge(-1), "+": nudge(1), "=": nudge(1)}
    yield Action("change the chosen slider", nudges, When.WITH_A_SLIDER, "repeat")


def _general() -> Iterator[Action]:
    screenshot, help = [call("screenshot")], [_toggle("help")]
    yield Action("save a screenshot", {"p": screenshot, "F12": screenshot}, When.WINDOW)
    yield Action("show or hide the help", {"h": help, "F1": help})
    buttons = {f"{panel} button": [_toggle(panel)] for panel in ("help", "text", "adjust")}
    yield Action("", buttons, When.PAGE)
    yield Action("quit", {"Control+q": [call("quit")]}, When.WINDOW)


def _toggle(panel: str) -> Statement:
    index = state.PANELS.index(panel)
    return assign({state.PANEL: maths.where(index == state.PANEL, 0, index)})
