"""The link between the interface and a 3D view, in portable Python, for both hosts.

`connect` gives a `Controller` the commands that move a `CameraController`. After each frame's
movement, `observe` tells the interface's expressions where the view has got to.
"""

import numpy as np

from enfilade.interface.controller import Controller
from enfilade.maths.tape import Values
from enfilade.walking import steering
from enfilade.walking.aiming import aim
from enfilade.walking.camera_controller import CameraController


def connect(controller: Controller, view: CameraController) -> None:
    controller.commands |= {
        "turn": lambda right, up: view.steer(steering.turned, right, up),
        "orbit": lambda right, up: view.steer(steering.circled, right, up),
        "pan": lambda right, up: view.steer(steering.panned, right, up),
        "zoom": lambda factor: view.steer(steering.zoomed, factor, view.camera.distance),
        "move": lambda x, y, z, seconds: view.move(np.array([x, y, z]), seconds, controller.values),
        "take_off": lambda: None if view.is_flying else view.toggle_flying(),
        "toggle_flying": lambda: view.toggle_flying(),
        "toggle_orbiting": lambda: view.toggle_orbiting(),
        "go_to": lambda space, step, rooms: _go_to(view, controller.values, space, step, rooms),
        "aim": lambda: _aim(controller, view),
    }
    observe(controller, view)


def observe(controller: Controller, view: CameraController) -> None:
    pose, camera = view.pose, view.camera
    if pose.space != controller.state["@space"]:
        controller.set({"@chosen_slider": 0})  # the room's own come first
    controller.set({"@space": pose.space, "@eye": pose.position, "@right": pose.axes()[0]})
    controller.set({"@target": camera.target, "@distance": camera.distance})
    controller.set({"@orbiting": view.is_orbiting})


def _go_to(view: CameraController, values: Values, space: float, step: float, rooms: float) -> None:
    """A room that could not be compiled is closed, and is stepped over."""
    for _ in range(int(rooms)):
        if space in view.graph.closed:
            space = (space + step) % rooms
    view.jump(int(space), values)


def _aim(controller: Controller, view: CameraController) -> bool:
    crosshair = aim(view.graph, view.pose, controller.values)
    controller.set(crosshair or {})
    return crosshair is not None
