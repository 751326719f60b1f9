"""The interface's variables, and the statements that read and change them.

A variable is a named input of an expression, as `ef.time` is. Its name begins with "@", which
keeps it apart from the scene's own sliders and variables. A statement either assigns to variables
or calls one of the host's commands, and holds its expressions as a tape that any host can run.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from enfilade import maths
from enfilade.maths.expression import Expr, Value, lift
from enfilade.maths.tape import Tape, record
from enfilade.maths.values import symbol

INITIAL_STATE: dict[str, Any] = {}


def _variable(name: str, initial: float | tuple[float, ...] = 0.0) -> Expr:
    INITIAL_STATE[f"@{name}"] = initial
    return symbol(f"@{name}", lift(initial).size)


# What a host says about an event. Places on the screen are in points (CSS pixels), with y down.
SHIFT = _variable("shift")  # 1 while that key is down
SECONDS = _variable("seconds")  # since the last frame
AMOUNT = _variable("amount")  # notches of the wheel, a pinch's ratio, a slider's value or a room
POINTER = _variable("pointer", (0, 0))  # from the middle of the view
DELTA = _variable("delta", (0, 0))  # how far the pointer has moved
VIEW_SIZE = _variable("size", (1, 1))
VIEW_HEIGHT = _variable(
    "height", 1
)  # of what the scene frames; an upright page shows more than that
REACH = _variable("reach", 12)  # how near the pointer must come to a thing, to take hold of it

# What a host says about a 3D view, after each frame's movement.
SPACE = _variable("space")
ORBITING = _variable("orbiting")
EYE = _variable("eye", (0, 0, 0))
RIGHT = _variable("right", (1, 0, 0))  # the view's x axis
CAMERA_TARGET = _variable("target", (0, 0, 0))  # of the scene's own camera
CAMERA_DISTANCE = _variable("distance", 1)

# What actions remember.
PANELS = ("", "help", "plan", "text", "adjust")  # the last has the sliders, on a small page
PANEL = _variable("panel")  # the one that is open, by its place in PANELS
PAUSED = _variable("paused")
TIMELINE_END = _variable("timeline_end", 1)
CHOSEN_SLIDER = _variable("chosen_slider")
TRACING = _variable("tracing")
PATH_TRACING = _variable("path_tracing")  # rather than Whitted's ray tracing
INSPECTING = _variable("inspecting")  # whether a click explains a pixel
LISTS_RAYS = _variable("lists_rays", 1)  # whether the inspector shows its panel
SPEED = _variable("speed", 1)  # a factor on the usual pace
MOVEMENT = maths.vec3(*(_variable(f"movement.{axis}") for axis in "xyz"))  # right, up and forward
JOYSTICK = maths.vec2(*(_variable(f"joystick.{axis}") for axis in "xy"))  # right and forward
HOVERED = _variable("hovered", -1)  # the 2D thing under the pointer, by its number
SELECTED = _variable("selected")  # the one that was last taken hold of
DRAGGING = _variable("dragging")
HELD_FOR = _variable("held_for")  # seconds since the pointer went down
CENTER = maths.vec2(*(_variable(f"center.{axis}") for axis in "xy"))  # of the view of a 2D scene
ZOOM = _variable("zoom", 1)  # of that view


@dataclass(frozen=True)
class Statement:
    """The tape's outputs, as a flat list of numbers, go to the `command` or else to `targets`."""

    tape: Tape
    targets: tuple[str, ...] = ()
    command: str = ""


def assign(changes: Mapping[Expr, Value]) -> Statement:
    """Give variables new values, all at once. They may be the scene's too, or the time."""
    targets = tuple(part.data.name for variable in changes for part in variable.args or [variable])
    return Statement(record([lift(value) for value in changes.values()]), targets)


def call(command: str, *arguments: Value) -> Statement:
    """Ask the host to do something. If it answers False, the statements after it are skipped."""
    return Statement(record([lift(argument) for argument in arguments]), command=command)


def require(condition: Value) -> Statement:
    """Skip the statements after this one, unless the condition holds."""
    return call("require", condition)
